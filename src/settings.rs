//! The one settings type that every command fills: from defaults, then a file, then variables,
//! then flags.

mod access;
mod file;
mod flags;
mod secret;
mod source;
mod variables;

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr},
    path::PathBuf,
    time::Duration,
};

use anyhow::{Context, bail, ensure};
use toolyard_http::{HostRule, Rate, SessionLimits};

use self::file::{HttpConfig, LimitsConfig, Milliseconds, Mode};
pub(crate) use self::{
    access::Gate,
    file::{LogFormat, LogLevel, LogSink, ProjectKeys, Transport},
    flags::{Flags, ShellFlags},
    secret::{Secret, variable_name},
    source::File,
};

pub(crate) const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
const SHELL_OUTPUT_BYTES: usize = 256 << 20;

/// How to serve a toolset, whichever it is.
pub(crate) struct Settings {
    pub(crate) role: Role,
    pub(crate) server: toolyard_mcp::Options,
    /// `None` for stdio.
    pub(crate) http: Option<Http>,
    pub(crate) log: Log,
    pub(crate) audit_log: Option<PathBuf>,
    /// How long a call's work may take, if that was set.
    pub(crate) deadline: Option<Duration>,
    /// The largest answer, if that was set.
    pub(crate) max_output_bytes: Option<usize>,
    /// The state folder, if that was set.
    pub(crate) state_dir: Option<PathBuf>,
    pub(crate) project: ProjectKeys,
}

/// Whom a toolset works for.
#[derive(PartialEq)]
pub(crate) enum Role {
    /// The process's clients.
    Alone,
    /// Those who come to one named part of a listener.
    Mounted(String),
    /// One command of a person or a script.
    Shell,
}

impl Role {
    pub(crate) fn mount(&self) -> Option<&str> {
        if let Self::Mounted(name) = self { Some(name) } else { None }
    }

    /// Puts a mount's name before what is logged within.
    pub(crate) fn span(&self) -> tracing::Span {
        self.mount().map_or_else(tracing::Span::none, |name| tracing::error_span!("mount", message = name))
    }
}

pub(crate) struct Http {
    /// What its `/health` and `/metrics` are under: nothing, or `/NAME`.
    pub(crate) prefix: String,
    pub(crate) bind: SocketAddr,
    /// What to tell someone whose port is taken to change.
    pub(crate) bind_source: BindSource,
    pub(crate) admin_bind: Option<SocketAddr>,
    /// All but the credential, which `gate` provides at launch.
    pub(crate) endpoint: toolyard_http::Settings,
    pub(crate) gate: Gate,
    pub(crate) limits: toolyard_http::Limits,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BindSource {
    Port,
    Http,
    File,
}

pub(crate) struct Log {
    pub(crate) sink: LogSink,
    pub(crate) format: LogFormat,
    pub(crate) level: LogLevel,
}

/// What a command decides for itself.
pub(crate) struct Defaults {
    /// The transport that its command line names, if any.
    pub(crate) named: Option<Transport>,
    pub(crate) transport: Transport,
    pub(crate) port: u16,
    /// Variables that it reads for its own ends.
    pub(crate) variables: Vec<String>,
    /// How long a session may be idle, where that is not the usual.
    pub(crate) idle: Option<Duration>,
}

impl Defaults {
    pub(crate) fn new(transport: Transport, port: u16) -> Self {
        Self { named: None, transport, port, variables: Vec::new(), idle: None }
    }
}

impl Settings {
    pub(crate) fn new(flags: Flags, defaults: &Defaults) -> anyhow::Result<Self> {
        let file = flags.config().map(File::read).transpose()?;
        if let Some(file) = file.as_ref().filter(|file| crate::serve::has_mounts(file)) {
            bail!("{} has [api], [design] or [godot] tables, which only `toolyard serve` takes", file.name);
        }
        Self::of(Role::Alone, file, flags, defaults)
    }

    /// For one of several toolsets on a listener. Unless it has paths of its own, it is at `/NAME/mcp`.
    pub(crate) fn mounted(
        name: &str,
        file: Option<File>,
        flags: Flags,
        defaults: &Defaults,
    ) -> anyhow::Result<Self> {
        if let Some(flag) = flags.of_one_toolset() {
            bail!(
                "{flag} cannot hold for several toolsets; set it for one in its table, under `toolyard serve`"
            );
        }
        let key = |key| source::at(&file.as_ref()?.table, key);
        ensure!(
            key("transport").is_none_or(|given| given.as_str() == Some("http")),
            "several toolsets need HTTP; remove `transport`"
        );
        let (has_paths, mut settings) =
            (key("http.paths").is_some(), Self::of(Role::Mounted(name.into()), file, flags, defaults)?);
        if let Some(http) = &mut settings.http {
            http.prefix = format!("/{name}");
            if !has_paths {
                http.endpoint.paths = vec![format!("/{name}/mcp").parse().map_err(anyhow::Error::msg)?];
            }
        }
        Ok(settings)
    }

    /// For one command, whose answer no model has to read.
    pub(crate) fn for_shell(flags: ShellFlags, defaults: &Defaults) -> anyhow::Result<Self> {
        let mut settings = Self { role: Role::Shell, ..Self::new(flags.into(), defaults)? };
        settings.max_output_bytes.get_or_insert(SHELL_OUTPUT_BYTES);
        settings.server.tool_search = false;
        Ok(settings)
    }

    fn of(role: Role, file: Option<File>, flags: Flags, defaults: &Defaults) -> anyhow::Result<Self> {
        let own: Vec<&str> = defaults.variables.iter().map(String::as_str).chain(flags.variables()).collect();
        let mut config = file.map(|file| file.check(&own)).transpose()?.unwrap_or_default();
        if config.transport == Some(Transport::Stdio) {
            ensure!(config.http.is_none(), "`transport` is \"stdio\", so there can be no [http] table");
        }
        let transport = match (defaults.named, flags.selects_http()) {
            (Some(Transport::Stdio), Some(flag)) => bail!("{flag} does not apply to stdio"),
            (None, Some(_)) => Transport::Http,
            (named, _) => named.or(config.transport).unwrap_or(defaults.transport),
        };
        let bind = match transport {
            Transport::Http => {
                Some(flags.bind(config.http.as_ref().and_then(|http| http.bind), defaults.port)?)
            }
            Transport::Stdio => None,
        };
        flags.apply(&mut config);
        let project = config.project_keys()?;

        let mut server = toolyard_mcp::Options::default();
        server.name = config.name.unwrap_or(server.name);
        server.read_only = config.read_only;
        server.tools = config.tools;
        server.tool_search = config.tool_search;
        server.max_name_length = config.max_name_length.unwrap_or(server.max_name_length);
        ensure!(
            (16..=64).contains(&server.max_name_length),
            "`max_name_length` (--max-name-length) must be from 16 to 64"
        );
        server.confirm_writes = config.confirm_writes;
        server.state_key = config.state_key.map(|secret| secret.read().context("`state_key`")).transpose()?;
        let limits = config.limits;
        server.max_queue = limits.max_queue.map_or(server.max_queue, Into::into);
        // Someone who asks for a short queue does not expect hundreds of calls ahead of it.
        server.max_running = limits.max_running.map_or(server.max_running.min(server.max_queue), Into::into);
        let deadline = limits.deadline_ms.map(Milliseconds::get);
        server.queue_deadline = deadline.unwrap_or(server.queue_deadline);

        let http = config.http.unwrap_or_default();
        Ok(Self {
            role,
            server,
            http: bind
                .map(|(bind, source)| Http::new(bind, source, http, &limits, defaults.idle))
                .transpose()?,
            log: Log { sink: config.log_sink, format: config.log_format, level: config.log_level },
            audit_log: config.audit_log,
            deadline,
            max_output_bytes: limits.max_output_bytes.map(Into::into),
            state_dir: config.state_dir,
            project,
        })
    }

    /// Where this toolset's files go. Mounts have different callers, so none may be offered another's.
    pub(crate) fn own_state_dir(&self) -> anyhow::Result<PathBuf> {
        let all = self.state_dir()?;
        Ok(self.role.mount().map_or(all.clone(), |name| all.join("mounts").join(name)))
    }

    /// Where our own files go.
    pub(crate) fn state_dir(&self) -> anyhow::Result<PathBuf> {
        let usual = || {
            let folders = directories::ProjectDirs::from("", "", "toolyard")?;
            Some(folders.state_dir().unwrap_or(folders.data_local_dir()).to_owned())
        };
        Ok(std::path::absolute(
            self.state_dir
                .clone()
                .or_else(usual)
                .context("this user has no home folder; give --state-dir")?,
        )?)
    }
}

impl Http {
    fn new(
        bind: SocketAddr,
        bind_source: BindSource,
        http: HttpConfig,
        given: &LimitsConfig,
        idle: Option<Duration>,
    ) -> anyhow::Result<Self> {
        let (mut endpoint, mut limits) =
            (toolyard_http::Settings::default(), toolyard_http::Limits::default());
        let (access, gate) = access::resolve(&http, bind)?;
        endpoint.access = access;
        if let Some(paths) = http.paths {
            let parse = |path: &String| {
                path.parse().map_err(|reason| anyhow::anyhow!("`http.paths` (--path): {reason}"))
            };
            endpoint.paths = paths.iter().map(parse).collect::<Result<_, _>>()?;
        }
        let usual = SessionLimits::default();
        endpoint.sessions = (!http.stateless).then(|| SessionLimits {
            most: http.max_sessions.map_or(usual.most, Into::into),
            idle: http.session_idle_timeout_ms.map(Milliseconds::get).or(idle).or(usual.idle),
            lifetime: http.session_lifetime_ms.map(Milliseconds::get),
        });
        ensure!(
            given.rate_burst.is_none() || given.rate_per_minute.is_some(),
            "`limits.rate_burst` (--rate-burst) needs a rate limit"
        );
        endpoint.rate = given
            .rate_per_minute
            .map(|per_minute| Rate { per_minute, burst: given.rate_burst.unwrap_or(per_minute) });
        endpoint.max_body_bytes = given.max_body_bytes.map_or(endpoint.max_body_bytes, Into::into);
        if let Some(deadline) = given.deadline_ms.map(Milliseconds::get) {
            endpoint.body_deadline = deadline;
            limits.header_deadline = limits.header_deadline.min(deadline);
            limits.drain_deadline = limits.drain_deadline.max(deadline + Duration::from_secs(5));
        }
        limits.header_deadline = given.header_deadline_ms.map_or(limits.header_deadline, Milliseconds::get);
        limits.connections = given.max_connections.map_or(limits.connections, Into::into);
        Ok(Self {
            prefix: String::new(),
            bind,
            bind_source,
            admin_bind: http.admin_bind,
            endpoint,
            gate,
            limits,
        })
    }

    /// Gives a mount the paths of a server that is alone.
    pub(crate) fn move_to_root(&mut self) {
        (self.prefix, self.endpoint.paths) = (String::new(), toolyard_http::Settings::default().paths);
    }

    /// Whether other machines can reach it, directly or through a proxy that it expects.
    pub(crate) fn is_published(&self) -> bool {
        let is_proxied = match &self.endpoint.access.host {
            HostRule::Names(names) => !names.is_empty(),
            _ => !self.is_open(),
        };
        is_proxied || !self.bind.ip().is_loopback()
    }

    pub(crate) fn is_open(&self) -> bool {
        self.endpoint.access.mode == Mode::Open.name()
    }
}
