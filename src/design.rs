//! `toolyard design`.

use std::{
    ffi::OsString,
    num::NonZeroUsize,
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow};
use toolyard_http::HostRule;
use toolyard_tools_design::DesignToolset;

use crate::{
    launch::{self, Service, Stop},
    log,
    settings::{Defaults, Flags, Http, Role, Settings, Transport},
    text,
};

/// The hidden command that runs one script.
pub(crate) const WORKER: &str = "design-script-worker";
const EXAMPLES: &str = "\
Examples:
  toolyard design
  toolyard design http --root ~/designs
  OPENPENCIL_MCP_AUTH_TOKEN=... HOST=0.0.0.0 toolyard design http";

/// Serve tools that open, edit and save Figma .fig files
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Command {
    /// How to serve [default: stdio]
    transport: Option<Transport>,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Default, clap::Args)]
#[command(next_help_heading = "Design")]
pub(crate) struct Options {
    /// The folder that no path may leave [default: $OPENPENCIL_MCP_ROOT; else the working folder over HTTP, and none on stdio]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Offer `eval` over HTTP too
    #[arg(long)]
    allow_scripts: bool,
    /// A folder of fonts, besides the system's; repeatable
    #[arg(long, value_name = "DIR")]
    font_dir: Vec<PathBuf>,
    /// Memory for all open documents, in MiB [default: 2048]
    #[arg(long, value_name = "MIB")]
    max_memory: Option<NonZeroUsize>,
    /// The largest answer [default: 65536]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(4096..))]
    max_bytes: Option<u32>,
}

/// The program and arguments that run one script.
pub(crate) fn worker() -> std::io::Result<(PathBuf, Vec<OsString>)> {
    Ok((std::env::current_exe()?, vec![WORKER.into()]))
}

impl Command {
    pub(crate) fn run(mut self) -> Result<(), Stop> {
        self.flags.take_openpencil_variables(self.transport == Some(Transport::Http))?;
        let defaults = Defaults { named: self.transport, ..Defaults::new(Transport::Stdio, 3100) };
        let settings = Settings::new(self.flags, &defaults)?;
        log::start("design", &settings.log)?;
        let from_variable = std::env::var_os("OPENPENCIL_MCP_ROOT").filter(|root| !root.is_empty());
        self.options.root = self.options.root.or(from_variable.map(Into::into));
        let (scripts, service) = (self.options.allow_scripts, self.options.open(settings)?);
        let summary = summary(&service, scripts);
        launch::block_on(
            summary.is_some(),
            launch::serve(vec![service], |urls| welcome(&urls[0], &summary.unwrap_or_default())),
        )
    }
}

impl Options {
    pub(crate) fn within(root: &Path) -> Self {
        Self { root: Some(root.into()), ..Self::default() }
    }

    pub(crate) fn check(&self) -> anyhow::Result<()> {
        let mut folders = self
            .font_dir
            .iter()
            .map(|folder| ("--font-dir", folder))
            .chain(self.root.iter().map(|root| ("the root", root)));
        folders
            .find(|(_, folder)| !folder.is_dir())
            .map_or(Ok(()), |(what, folder)| Err(anyhow!("{what} {} is not a folder", folder.display())))
    }

    pub(crate) fn open(self, mut settings: Settings) -> Result<Service, Stop> {
        self.check()?;
        let is_http = settings.http.is_some();
        let mut options =
            toolyard_tools_design::Options::new(settings.own_state_dir()?.join("design"), worker()?);
        options.reserved = Some(settings.state_dir()?);
        options.root = self.root.or(is_http.then(|| ".".into()));
        options.allow_scripts = self.allow_scripts || !is_http;
        // A command's edits are saved or dropped with it.
        options.keeps_unsaved = settings.role != Role::Shell;
        options.read_only = settings.server.read_only;
        options.font_folders = self.font_dir;
        options.memory =
            self.max_memory.map_or(options.memory, |mebibytes| mebibytes.get().saturating_mul(1 << 20));
        options.max_bytes = self
            .max_bytes
            .map(|bytes| bytes as usize)
            .or(settings.max_output_bytes)
            .unwrap_or(options.max_bytes);
        options.script_deadline = settings.deadline.unwrap_or(options.script_deadline);
        let sessions = settings.http.as_ref().and_then(|http| http.endpoint.sessions?.idle);
        options.idle = sessions.unwrap_or(options.idle);

        let (scripts, root) = (options.allow_scripts, options.root.clone().unwrap_or_default());
        let toolset = DesignToolset::new(options)
            .with_context(|| format!("the root {} cannot be opened", root.display()))?;
        if let Some(http) = &mut settings.http {
            prepare(http, scripts, toolset.root().unwrap_or(&root));
        }
        Ok(Service { designs: Some(toolset.clone()), ..Service::new(toolset, settings)? })
    }
}

/// Makes the listener behave as OpenPencil's does.
fn prepare(http: &mut Http, scripts: bool, root: &Path) {
    let (is_local, is_checked, is_private) =
        (http.bind.ip().is_loopback(), http.gate.is_checked(), !http.is_published());
    let endpoint = &mut http.endpoint;
    (endpoint.prefers_events, endpoint.adopts_calls) = (true, true);
    // A page that rebinds its name has no token, and a server that is open to a network gains nothing from the check.
    if matches!(&endpoint.access.host, HostRule::Names(names) if names.is_empty())
        && (is_checked || !is_local)
    {
        endpoint.access.host = HostRule::Any;
    }
    endpoint.health.insert("evalEnabled".into(), scripts.into());
    // Health needs no token, so the path is told only to this machine.
    if is_private && !is_checked {
        endpoint.health.insert("fileRoot".into(), root.display().to_string().into());
    }
}

/// The lines of OpenPencil's banner that need no URL; `None` on stdio.
fn summary(service: &Service, scripts: bool) -> Option<String> {
    let (http, root) = (service.settings.http.as_ref()?, service.designs.as_ref()?.root()?.display());
    let [auth, eval] =
        [http.gate.is_checked(), scripts].map(|is_on| if is_on { "enabled" } else { "disabled" });
    let cors = http.endpoint.access.origin.allowed.as_deref().unwrap_or("disabled");
    Some(format!("  Auth:    {auth}\n  CORS:    {cors}\n  Eval:    {eval}\n  Root:    {root}"))
}

fn welcome(url: &str, summary: &str) {
    let health =
        url::Url::parse(url).and_then(|url| url.join("/health")).map(String::from).unwrap_or_default();
    let version = env!("CARGO_PKG_VERSION");
    drop(text::print(format!(
        "Toolyard design server v{version}\n  Health:  {health}\n  MCP:     {url}\n{summary}"
    )));
}
