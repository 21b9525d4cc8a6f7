//! The flags that every serving command takes.

use std::{
    net::{IpAddr, SocketAddr, ToSocketAddrs},
    num::{NonZeroU32, NonZeroU64, NonZeroUsize},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Context;

use super::{
    BindSource, LOOPBACK, LogFormat, LogLevel,
    file::{Config, HttpConfig, LimitsConfig, Milliseconds, Mode},
    secret::Secret,
};

#[derive(Clone, Default, clap::Args)]
pub(crate) struct Flags {
    /// A TOML file of settings; flags override it
    #[arg(long, value_name = "FILE", help_heading = None::<&str>)]
    config: Option<PathBuf>,
    #[command(flatten)]
    tools: ToolFlags,
    #[command(flatten)]
    http: HttpFlags,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    operations: OperationFlags,
}

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Tools")]
struct ToolFlags {
    /// Offer only the tools that change nothing
    #[arg(long)]
    read_only: bool,
    /// Offer only these tools (comma-separated)
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    tools: Option<Vec<String>>,
    /// List only four tools, which find, describe and call the others
    #[arg(long)]
    tool_search: bool,
    /// Have the person approve each call that is not read-only
    #[arg(long)]
    confirm_writes: bool,
    /// List longer tool names shortened, for clients that add a prefix [default: 64]
    #[arg(long, value_name = "N")]
    max_name_length: Option<usize>,
    /// The server name that clients are told [default: toolyard]
    #[arg(long)]
    name: Option<String>,
}

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "HTTP")]
struct HttpFlags {
    /// The port; 0 takes any that is free [default: $PORT, else 3000; 3100 for design, 8765 for godot]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// The interface to listen on [default: 127.0.0.1]
    #[arg(long, value_parser = interface)]
    host: Option<IpAddr>,
    /// Listen here in mode `open`, for a network whose machines are yours
    #[arg(long, value_name = "IP:PORT", conflicts_with_all = ["config", "host", "port"])]
    http: Option<SocketAddr>,
    /// The variable that holds a token which every request must bring
    #[arg(long, value_name = "NAME")]
    http_token_env: Option<String>,
    /// A mount path; repeatable or comma-separated [default: /mcp]
    #[arg(long, value_delimiter = ',')]
    path: Option<Vec<String>>,
    /// Keep no sessions, so that any replica can answer any request
    #[arg(long)]
    stateless: bool,
    /// Close a session after this long without a request; 0 never does [default: 1800, or 3600 for godot]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    session_idle_timeout: Option<Milliseconds>,
    /// Close a session this long after it opened; 0 never does [default: 0]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    session_lifetime: Option<Milliseconds>,
    /// The most sessions open at once [default: 1000]
    #[arg(long, value_name = "N")]
    max_sessions: Option<NonZeroUsize>,
    /// Host names to accept besides loopback's (comma-separated)
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    allowed_hosts: Option<Vec<String>>,
    /// Accept any Host, behind a proxy that checks it
    #[arg(long)]
    disable_host_check: bool,
    /// The one web origin that may call, with CORS
    #[arg(long)]
    origin: Option<String>,
}

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Limits")]
struct LimitFlags {
    /// HTTP requests a minute from each caller [default: no limit]
    #[arg(long, value_name = "N")]
    rate_limit: Option<NonZeroU32>,
    /// How many of those may come at once [default: all]
    #[arg(long, value_name = "N")]
    rate_burst: Option<NonZeroU32>,
    /// Calls that each caller may have running [default: 256, or --max-queue if that is less]
    #[arg(long, value_name = "N")]
    max_running: Option<NonZeroUsize>,
    /// Calls that it may have waiting besides [default: 4096]
    #[arg(long, value_name = "N")]
    max_queue: Option<NonZeroUsize>,
    /// Open HTTP connections [default: 4096]
    #[arg(long, value_name = "N")]
    max_connections: Option<NonZeroUsize>,
    /// The largest HTTP request body [default: 4194304]
    #[arg(long, value_name = "N")]
    max_body_bytes: Option<NonZeroUsize>,
    /// How long a body may take to arrive, a call to wait, and its work to run [default: 30, and 10 for a script]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    deadline: Option<Milliseconds>,
    /// How long a connection may take to send a request's headers [default: 20]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    header_deadline: Option<Milliseconds>,
}

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Operation")]
struct OperationFlags {
    /// Append a JSON line for each tool call to this file
    #[arg(long, value_name = "FILE")]
    audit_log: Option<PathBuf>,
    /// Serve /health and /metrics here, with no credential
    #[arg(long, value_name = "IP:PORT")]
    admin_bind: Option<SocketAddr>,
    /// The form of the log [default: text]
    #[arg(long, value_name = "FORMAT")]
    log_format: Option<LogFormat>,
    /// `debug` adds each call, and why a request was refused [default: info]
    #[arg(long, value_name = "LEVEL")]
    log_level: Option<LogLevel>,
    /// Where Toolyard keeps its own files [default: the user's state folder]
    #[arg(long, value_name = "DIR")]
    state_dir: Option<PathBuf>,
    /// The variable with a key that signs approvals in transit; the same on every replica
    #[arg(long, value_name = "NAME")]
    state_key_env: Option<String>,
}

/// Those that mean something for a single command.
#[derive(Clone, clap::Args)]
pub(crate) struct ShellFlags {
    /// A TOML file of settings; flags override it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Offer only the tools that change nothing
    #[arg(long)]
    read_only: bool,
    /// How long a request or a design script may take [default: 30, and 10 for a script]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    deadline: Option<Milliseconds>,
    /// Where Toolyard keeps its own files [default: the user's state folder]
    #[arg(long, value_name = "DIR")]
    state_dir: Option<PathBuf>,
    #[arg(skip)]
    only: Option<Vec<String>>,
}

impl ShellFlags {
    pub(crate) fn narrowed_to(self, only: Option<Vec<String>>) -> Self {
        Self { only, ..self }
    }
}

impl From<ShellFlags> for Flags {
    fn from(ShellFlags { config, read_only, deadline, state_dir, only }: ShellFlags) -> Self {
        Self {
            config,
            tools: ToolFlags { read_only, tools: only, ..ToolFlags::default() },
            limits: LimitFlags { deadline, ..LimitFlags::default() },
            operations: OperationFlags {
                state_dir,
                log_level: Some(LogLevel::Warn),
                ..OperationFlags::default()
            },
            ..Self::default()
        }
    }
}

/// Lays each flag that was given over its key.
macro_rules! overlay {
    ($($key:expr => $flag:expr),+ $(,)?) => {{
        $(if let Some(value) = $flag { $key = value.into(); })+
    }};
}

impl Flags {
    pub(crate) fn only_config(path: PathBuf) -> Self {
        Self { config: Some(path), ..Self::default() }
    }

    pub(crate) fn config(&self) -> Option<&Path> {
        self.config.as_deref()
    }

    /// A flag that was given, and that cannot be right for several toolsets at once.
    pub(super) fn of_one_toolset(&self) -> Option<&'static str> {
        self.http.path.as_ref().map(|_| "--path").or(self.tools.tools.as_ref().map(|_| "--tools"))
    }

    /// Lets OpenPencil's variables stand in for the flags that are not given. `HOST` counts only with
    /// `design http`, since some shells set it to the machine's name.
    pub(crate) fn take_openpencil_variables(&mut self, takes_host: bool) -> anyhow::Result<()> {
        const TOKEN: &str = "OPENPENCIL_MCP_AUTH_TOKEN";
        let (http, given) =
            (&mut self.http, |name| std::env::var(name).ok().filter(|value| !value.is_empty()));
        if let Some(host) = given("HOST").filter(|_| takes_host && http.host.is_none() && http.http.is_none())
        {
            http.host = Some(interface(host.trim()).context("$HOST")?);
        }
        http.http_token_env = http.http_token_env.take().or(given(TOKEN).map(|_| TOKEN.into()));
        http.origin = http.origin.take().or(given("OPENPENCIL_MCP_CORS_ORIGIN"));
        Ok(())
    }

    /// The variables that flags name.
    pub(super) fn variables(&self) -> impl Iterator<Item = &str> {
        self.http.http_token_env.iter().chain(&self.operations.state_key_env).map(String::as_str)
    }

    /// A flag whose author counts on a listener.
    pub(super) fn selects_http(&self) -> Option<&'static str> {
        self.http.http.map(|_| "--http")
    }

    pub(super) fn bind(
        &self,
        in_file: Option<SocketAddr>,
        usual_port: u16,
    ) -> anyhow::Result<(SocketAddr, BindSource)> {
        let HttpFlags { port, host, http, .. } = self.http;
        if let Some(address) = http {
            return Ok((address, BindSource::Http));
        }
        let (port, source) = match (port, in_file, std::env::var("PORT").unwrap_or_default().trim()) {
            (Some(port), ..) => (port, BindSource::Port),
            (None, Some(address), _) => (address.port(), BindSource::File),
            (None, None, "") => (usual_port, BindSource::Port),
            (None, None, text) => (text.parse().context("$PORT is not a port number")?, BindSource::Port),
        };
        Ok((SocketAddr::new(host.or(in_file.map(|address| address.ip())).unwrap_or(LOOPBACK), port), source))
    }

    pub(super) fn apply(self, config: &mut Config) {
        let (ToolFlags { read_only, tools, tool_search, confirm_writes, max_name_length, name }, operations) =
            (self.tools, self.operations);
        config.read_only |= read_only;
        config.tool_search |= tool_search;
        config.confirm_writes |= confirm_writes;
        overlay! {
            config.tools => tools.map(words),
            config.max_name_length => max_name_length,
            config.name => name,
            config.audit_log => operations.audit_log,
            config.log_format => operations.log_format,
            config.log_level => operations.log_level,
            config.state_dir => operations.state_dir,
            config.state_key => operations.state_key_env.map(|var| Secret::Env { var }),
            config.http.get_or_insert_default().admin_bind => operations.admin_bind,
        }
        self.http.apply(config.http.get_or_insert_default());
        self.limits.apply(&mut config.limits);
    }
}

impl HttpFlags {
    fn apply(self, http: &mut HttpConfig) {
        http.stateless |= self.stateless;
        http.disable_host_check |= self.disable_host_check;
        overlay! {
            http.mode => self.http.map(|_| Mode::Open),
            http.token => self.http_token_env.map(|var| Secret::Env { var }),
            http.paths => self.path.map(words),
            http.session_idle_timeout_ms => self.session_idle_timeout,
            http.session_lifetime_ms => self.session_lifetime,
            http.max_sessions => self.max_sessions,
            http.allowed_hosts => self.allowed_hosts.map(words),
            http.origin => self.origin,
        }
    }
}

impl LimitFlags {
    fn apply(self, limits: &mut LimitsConfig) {
        overlay! {
            limits.rate_per_minute => self.rate_limit,
            limits.rate_burst => self.rate_burst,
            limits.max_running => self.max_running,
            limits.max_queue => self.max_queue,
            limits.max_connections => self.max_connections,
            limits.max_body_bytes => self.max_body_bytes,
            limits.deadline_ms => self.deadline,
            limits.header_deadline_ms => self.header_deadline,
        }
    }
}

/// Without blanks or repeats.
fn words(list: Vec<String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    list.into_iter()
        .map(|word| word.trim().to_owned())
        .filter(|word| !word.is_empty() && seen.insert(word.clone()))
        .collect()
}

/// Zero means never.
fn seconds(text: &str) -> anyhow::Result<Milliseconds> {
    let milliseconds = Duration::try_from_secs_f64(text.parse()?)?.as_micros().div_ceil(1000).try_into()?;
    Ok(NonZeroU64::new(milliseconds).map_or(Milliseconds::FOREVER, Milliseconds))
}

/// An address, or a name for one. IPv4 wins, since more clients reach it.
fn interface(text: &str) -> anyhow::Result<IpAddr> {
    let addresses = (text.trim_matches(['[', ']']), 0).to_socket_addrs()?;
    addresses.map(|address| address.ip()).min_by_key(IpAddr::is_ipv6).context("that name has no address")
}
