//! `toolyard demo`.

mod samples;
mod shed;

use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::json;
use toolyard_http::{Limits, Listener};
use toolyard_tools_godot::Profile;

use crate::{
    api, design, godot,
    launch::{self, Stop},
    log,
    serve::{self, Mount},
    settings::{File, Flags, LOOPBACK, Settings, Transport},
    subject::Subject,
    text,
};

const EXAMPLES: &str = "\
Examples:
  toolyard demo
  toolyard demo --dir samples --profile full";

/// Serve a sample API, a sample design and a sample game, on loopback
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Command {
    /// Keep the samples here; those that are there already stay as they are [default: a folder that goes when it stops]
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    /// `full` lets callers change and run the game, and so run code as you [default: core]
    #[arg(long)]
    profile: Option<Profile>,
    #[command(flatten)]
    flags: Flags,
}

impl Command {
    pub(crate) fn run(self) -> Result<(), Stop> {
        let scratch = tempfile::Builder::new().prefix("toolyard-demo-").tempdir()?;
        let folder = std::path::absolute(self.dir.as_deref().unwrap_or(&scratch.path().join("samples")))?;
        launch::block_on(true, async {
            let shed = Listener::bind((LOOPBACK, 0).into(), Limits::default())
                .context("cannot start the sample API")?;
            let document = format!("http://{}/openapi.yaml", shed.address());
            tokio::spawn(shed.serve(shed::router(), std::future::pending()));
            let mounts = self.mounts(&document, &folder, scratch.path())?;
            log::start("demo", &mounts[0].settings.log)?;
            let written = samples::write(&folder, scratch.path()).await;
            written.with_context(|| format!("cannot write the samples in {}", folder.display()))?;
            let is_checked = mounts[0].settings.http.as_ref().is_some_and(|http| http.gate.is_checked());
            let advice = if is_checked {
                "\nEach request also needs your token, as `Authorization: Bearer`."
            } else {
                ""
            };
            serve::serve(mounts, |urls| drop(text::print(self.welcome(urls, &folder) + advice))).await
        })
    }

    fn mounts(&self, document: &str, folder: &Path, scratch: &Path) -> anyhow::Result<Vec<Mount>> {
        let file = self.flags.config().map(File::read).transpose()?;
        let subjects = [
            (
                "api",
                Subject::Api(api::Sources::listed(&[document.into()])?, Box::new(api::Options::for_sample())),
            ),
            ("design", Subject::Design(design::Options::within(folder))),
            ("godot", Subject::Godot(folder.join(samples::GAME), godot::Options::with(self.profile))),
        ];
        let mount = |(name, subject): (&str, Subject)| {
            let defaults = subject.defaults(Transport::Http);
            let mut settings = Settings::mounted(name, file.clone(), self.flags.clone(), &defaults)?;
            if self.dir.is_none() {
                settings.state_dir.get_or_insert_with(|| scratch.join("state"));
            }
            if let Some(http) = settings.http.as_mut().filter(|_| name == "api") {
                http.move_to_root();
            }
            Ok(Mount { label: name.into(), subject, settings })
        };
        subjects.into_iter().map(mount).collect()
    }

    fn welcome(&self, urls: &[String], folder: &Path) -> String {
        let entry = |(name, url)| (name, json!({"type": "http", "url": url}));
        let servers: serde_json::Value =
            ["shed-api", "shed-design", "coin-run"].into_iter().zip(urls).map(entry).collect();
        let configuration = json!({"mcpServers": servers});
        let call =
            json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "listItems"}});
        let (url, folder, design) = (&urls[0], folder.display(), samples::DESIGN);
        let fate = if self.dir.is_some() { "" } else { ", which goes when this stops; --dir keeps them" };
        let more = if self.profile.is_some() {
            ""
        } else {
            "\n    (with --profile full, it can change and play the game too)"
        };
        format!(
            "
Give your MCP client this configuration:

{configuration:#}

Then ask it:
  - What is in the shed? Lend the drill to next door.
  - Open {design}, make the button green, and show me.
  - What happens in the game when the player touches a coin?{more}

Or call a tool from another terminal:

curl {url} -H 'content-type: application/json' -d '{call}'

The samples are in {folder}{fate}. Ctrl-C stops it."
        )
    }
}
