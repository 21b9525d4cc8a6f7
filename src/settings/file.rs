//! The keys of `--config`. They include all of godot-mcp's.

use std::{
    net::SocketAddr,
    num::{NonZeroU32, NonZeroU64, NonZeroUsize},
    path::PathBuf,
    time::Duration,
};

use anyhow::{bail, ensure};
use serde::Deserialize;
use toolyard_http::Algorithm;
use toolyard_tools_godot::Profile;

use super::secret::Secret;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Config {
    pub(super) transport: Option<Transport>,
    pub(super) name: Option<String>,
    pub(super) read_only: bool,
    pub(super) tools: Option<Vec<String>>,
    pub(super) tool_search: bool,
    pub(super) max_name_length: Option<usize>,
    pub(super) confirm_writes: bool,
    pub(super) state_key: Option<Secret>,
    pub(super) state_dir: Option<PathBuf>,
    pub(super) audit_log: Option<PathBuf>,
    pub(super) log_sink: LogSink,
    pub(super) log_format: LogFormat,
    pub(super) log_level: LogLevel,
    pub(super) limits: LimitsConfig,
    pub(super) http: Option<HttpConfig>,

    // A Godot project's keys. They are checked, so that one file can serve every command.
    project_root: Option<PathBuf>,
    profile: Option<Profile>,
    godot_binary: Option<PathBuf>,
    allow_scripts: bool,
    project_commands: Option<bool>,
    disposable: bool,
    bridge: Bridge,
    process: Process,
    android: Android,
}

#[derive(Clone, Copy, PartialEq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Transport {
    Stdio,
    Http,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum LogSink {
    #[default]
    Stderr,
    File {
        path: PathBuf,
    },
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LogFormat {
    #[default]
    Text,
    Json,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub(crate) enum LogLevel {
    Error,
    Warn,
    #[default]
    Info,
    Debug,
}

/// A time that is not zero.
#[derive(Clone, Copy, Deserialize)]
pub(super) struct Milliseconds(pub(super) NonZeroU64);

impl Milliseconds {
    /// Longer than anything runs, and short enough for any clock's arithmetic.
    pub(super) const FOREVER: Self = Self(NonZeroU64::new(1 << 40).expect("not zero"));

    pub(super) fn get(self) -> Duration {
        Duration::from_millis(self.0.min(Self::FOREVER.0).get())
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct LimitsConfig {
    pub(super) deadline_ms: Option<Milliseconds>,
    pub(super) header_deadline_ms: Option<Milliseconds>,
    pub(super) max_output_bytes: Option<NonZeroUsize>,
    pub(super) max_body_bytes: Option<NonZeroUsize>,
    pub(super) max_queue: Option<NonZeroUsize>,
    pub(super) max_running: Option<NonZeroUsize>,
    pub(super) max_connections: Option<NonZeroUsize>,
    pub(super) rate_per_minute: Option<NonZeroU32>,
    pub(super) rate_burst: Option<NonZeroU32>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct HttpConfig {
    pub(super) bind: Option<SocketAddr>,
    pub(super) admin_bind: Option<SocketAddr>,
    pub(super) mode: Mode,
    pub(super) paths: Option<Vec<String>>,
    pub(super) stateless: bool,
    pub(super) max_sessions: Option<NonZeroUsize>,
    pub(super) session_idle_timeout_ms: Option<Milliseconds>,
    pub(super) session_lifetime_ms: Option<Milliseconds>,
    pub(super) host: Option<String>,
    pub(super) allowed_hosts: Option<Vec<String>>,
    pub(super) disable_host_check: bool,
    pub(super) origin: Option<String>,
    pub(super) token: Option<Secret>,
    /// godot-mcp requires this and never reads it. The launch secret is always new.
    pub(super) local_secret: Option<Secret>,
    pub(super) proxy_hop: Option<ProxyHop>,
    pub(super) principal: Option<Principal>,
    pub(super) external_resource_url: Option<String>,
    pub(super) allowed_algorithms: Option<Vec<Algorithm>>,
    pub(super) required_scopes: Option<Vec<String>>,
    pub(super) required_capabilities: Option<Vec<Capability>>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Mode {
    #[default]
    Default,
    Open,
    TrustedLocal,
    ProxiedOidc,
    Oidc,
}

impl Mode {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Open => "open",
            Self::TrustedLocal => "trusted_local",
            Self::ProxiedOidc => "proxied_oidc",
            Self::Oidc => "oidc",
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum ProxyHop {
    CredentialFile { path: PathBuf },
    SocketPath(serde::de::IgnoredAny),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Principal {
    pub(super) issuer: String,
    pub(super) subject: Option<String>,
    pub(super) subjects: Option<Vec<String>>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Capability {
    Read,
    ProjectWrite,
    EditorMutate,
    RuntimeExecute,
    ExportDestructive,
}

/// The keys that are about a Godot project.
pub(crate) struct ProjectKeys {
    pub(crate) root: Option<PathBuf>,
    pub(crate) profile: Option<Profile>,
    pub(crate) godot: Option<PathBuf>,
    pub(crate) allow_scripts: bool,
    pub(crate) project_commands: Option<bool>,
    pub(crate) has_android: bool,
    /// What the profile must grant.
    pub(crate) capabilities: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Bridge {
    endpoint: Option<SocketAddr>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Process {
    boundary: Option<String>,
    trust: Option<String>,
    adapter: Option<serde::de::IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Android {
    sdk: Option<PathBuf>,
    java_home: Option<PathBuf>,
}

impl Config {
    /// Refuses what would promise a protection that there is not.
    pub(super) fn project_keys(&self) -> anyhow::Result<ProjectKeys> {
        let Process { boundary, trust, adapter } = &self.process;
        if trust.as_deref().is_some_and(|trust| trust != "trusted") {
            bail!(
                "`process.trust` can only be \"trusted\": Toolyard does not confine a project's code; run it in a container"
            );
        }
        if adapter.is_some() || boundary.as_deref().is_some_and(|boundary| boundary != "weak") {
            bail!(
                "`process.boundary` can only be \"weak\", with no `process.adapter`; run Toolyard in a container"
            );
        }
        ensure!(!self.disposable, "`disposable` cannot be true when serving");
        ensure!(
            self.bridge.endpoint.is_none_or(|endpoint| endpoint.ip().is_loopback()),
            "`bridge.endpoint` must be on loopback"
        );
        let is_proxied = self.http.as_ref().is_some_and(|http| http.mode == Mode::ProxiedOidc);
        ensure!(!(self.allow_scripts && is_proxied), "`allow_scripts` cannot be true in mode proxied_oidc");
        let capabilities = self.http.iter().flat_map(|http| &http.required_capabilities).flatten();
        Ok(ProjectKeys {
            root: self.project_root.clone(),
            profile: self.profile,
            godot: self.godot_binary.clone(),
            allow_scripts: self.allow_scripts,
            project_commands: self.project_commands,
            has_android: self.android.sdk.is_some() || self.android.java_home.is_some(),
            capabilities: capabilities
                .filter_map(|it| serde_json::json!(it).as_str().map(Into::into))
                .collect(),
        })
    }
}
