//! `toolyard check-config`.

use std::path::PathBuf;

use crate::{
    launch::Stop,
    serve::{self, Mount},
    settings::{Defaults, File, Flags, Http, Settings, Transport},
    text,
};

/// Check a settings file, its variables and its secrets, without listening or fetching anything
#[derive(clap::Args)]
#[command(after_help = "Example:\n  toolyard check-config --config toolyard.toml")]
pub(crate) struct Command {
    /// The TOML file
    #[arg(long, value_name = "FILE")]
    config: PathBuf,
}

impl Command {
    pub(crate) fn run(self) -> Result<(), Stop> {
        let file = File::read(&self.config)?;
        if !serve::has_mounts(&file) {
            return self.check(Transport::Http, |_| Ok(()));
        }
        let mut report = format!("{} is valid:", self.config.display());
        for Mount { label, subject, settings } in serve::plan(file, &Flags::default())? {
            subject.check(&settings).map_err(|stop| stop.at(label.clone()))?;
            let paths: Vec<_> =
                settings.http.iter().flat_map(|http| &http.endpoint.paths).map(ToString::to_string).collect();
            report += &format!("\n  {label} at {}: {}", paths.join(" and "), serves(&settings));
        }
        text::print(report)
    }

    /// For a command that serves on `usual` unless the file says otherwise, and that has checks of its own.
    pub(crate) fn check(
        self,
        usual: Transport,
        more: impl FnOnce(&Settings) -> anyhow::Result<()>,
    ) -> Result<(), Stop> {
        let settings = Settings::new(Flags::only_config(self.config.clone()), &Defaults::new(usual, 3000))?;
        more(&settings)?;
        text::print(format!("{} is valid: {}", self.config.display(), serves(&settings)))
    }
}

fn serves(settings: &Settings) -> String {
    let on_http = |http: &Http| {
        let gate = if http.gate.is_checked() { "" } else { ", with no credential" };
        format!("HTTP on {}, in mode {}{gate}", http.bind, http.endpoint.access.mode)
    };
    settings.http.as_ref().map_or_else(|| "stdio".into(), on_http)
}
