//! `toolyard design`.

use std::{num::NonZeroUsize, path::PathBuf};

use anyhow::Context;
use toolyard_http::HostRule;
use toolyard_tools_design::{DesignToolset, Options};

use crate::{
    launch::{self, Stop},
    log,
    settings::{Defaults, Flags, Http, Settings, Transport},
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

    /// The folder that no path may leave [default: $OPENPENCIL_MCP_ROOT; else the working folder over HTTP, and none on stdio]
    #[arg(long, value_name = "DIR", help_heading = "Design")]
    root: Option<PathBuf>,
    /// Offer `eval` over HTTP too
    #[arg(long, help_heading = "Design")]
    allow_scripts: bool,
    /// A folder of fonts, besides the system's; repeatable
    #[arg(long, value_name = "DIR", help_heading = "Design")]
    font_dir: Vec<PathBuf>,
    /// Memory for all open documents, in MiB [default: 2048]
    #[arg(long, value_name = "MIB", help_heading = "Design")]
    max_memory: Option<NonZeroUsize>,
    /// The largest answer [default: 65536]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(4096..), help_heading = "Design")]
    max_bytes: Option<u32>,

    #[command(flatten)]
    flags: Flags,
}

impl Command {
    pub(crate) fn run(mut self) -> Result<(), Stop> {
        self.flags.take_openpencil_variables(self.transport == Some(Transport::Http))?;
        let defaults = Defaults { named: self.transport, ..Defaults::new(Transport::Stdio, 3100) };
        let mut settings = Settings::new(self.flags, &defaults)?;
        log::start("design", &settings.log)?;
        if let Some(folder) = self.font_dir.iter().find(|folder| !folder.is_dir()) {
            return Err(anyhow::anyhow!("--font-dir: {} is not a folder", folder.display()).into());
        }
        let is_http = settings.http.is_some();
        let named_root = self
            .root
            .or(std::env::var_os("OPENPENCIL_MCP_ROOT").filter(|root| !root.is_empty()).map(Into::into));
        let mut options = Options::new(
            settings.state_dir()?.join("design"),
            (std::env::current_exe()?, vec![WORKER.into()]),
        );
        options.reserved = Some(settings.state_dir()?);
        options.root = named_root.or(is_http.then(|| ".".into()));
        options.allow_scripts = self.allow_scripts || !is_http;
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
        let root = toolset.root().map(|root| root.display().to_string()).unwrap_or_default();
        let summary = settings.http.as_mut().map(|http| prepare(http, scripts, &root)).unwrap_or_default();
        launch::block_on(is_http, async {
            let ended = launch::serve(toolset.clone(), settings, |url| welcome(url, &summary)).await;
            toolset.flush().await;
            ended
        })
    }
}

/// Makes the listener behave as OpenPencil's does, and returns the banner's lines on that.
fn prepare(http: &mut Http, scripts: bool, root: &str) -> String {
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
        endpoint.health.insert("fileRoot".into(), root.into());
    }
    let switch = |is_on| if is_on { "enabled" } else { "disabled" };
    let cors = endpoint.access.origin.allowed.as_deref().unwrap_or("disabled");
    format!(
        "  Auth:    {}\n  CORS:    {cors}\n  Eval:    {}\n  Root:    {root}",
        switch(is_checked),
        switch(scripts)
    )
}

fn welcome(url: &str, summary: &str) {
    let health =
        url::Url::parse(url).and_then(|url| url.join("/health")).map(String::from).unwrap_or_default();
    println!(
        "Toolyard design server v{}\n  Health:  {health}\n  MCP:     {url}\n{summary}",
        env!("CARGO_PKG_VERSION")
    );
}
