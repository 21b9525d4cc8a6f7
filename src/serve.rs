//! `toolyard serve`.

mod plan;

use anyhow::Context;
use tracing::Instrument;

pub(crate) use self::plan::{Mount, has_mounts, plan};
use crate::{
    launch::{self, Stop},
    log,
    settings::{File, Flags},
};

const EXAMPLES: &str = r#"Example, for `toolyard serve --config toolyard.toml`:
  [api.pets]                     # at /pets/mcp
  source = "openapi.yaml"
  read_only = true

  [design.brand]
  root = "designs"
  http.token.env.var = "BRAND_TOKEN"

  [godot.game]
  project = "my-game""#;

/// Serve several APIs, design folders and Godot projects on one port, each with its own path and access rules
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("config", |config| config.required(true)))]
pub(crate) struct Command {
    #[command(flatten)]
    flags: Flags,
}

impl Command {
    pub(crate) fn run(self) -> Result<(), Stop> {
        let file = File::read(self.flags.config().context("give --config FILE")?)?;
        let mounts = plan(file, &self.flags)?;
        log::start("serve", &mounts[0].settings.log)?;
        launch::block_on(true, serve(mounts, |_| ()))
    }
}

/// Opens each mount, and then serves them all.
pub(crate) async fn serve(mounts: Vec<Mount>, ready: impl FnOnce(&[String])) -> Result<(), Stop> {
    let mut services = Vec::new();
    for Mount { label, subject, settings } in mounts {
        let span = settings.role.span();
        services.push(subject.open(settings).instrument(span).await.map_err(|stop| stop.at(label))?);
    }
    launch::serve(services, ready).await
}
