//! `toolyard check-config`.

use std::path::PathBuf;

use crate::{
    launch::Stop,
    settings::{Defaults, Flags, Settings, Transport},
};

/// Check a settings file, its variables and its secrets, without listening or fetching anything
#[derive(clap::Args)]
pub(crate) struct Command {
    /// The TOML file
    #[arg(long, value_name = "FILE")]
    config: PathBuf,
}

impl Command {
    pub(crate) fn run(self) -> Result<(), Stop> {
        self.check(Transport::Http, |_| Ok(()))
    }

    /// For a command that serves on `usual` unless the file says otherwise, and that has checks of its own.
    pub(crate) fn check(
        self,
        usual: Transport,
        more: impl FnOnce(&Settings) -> anyhow::Result<()>,
    ) -> Result<(), Stop> {
        let settings = Settings::new(Flags::only_config(self.config.clone()), &Defaults::new(usual, 3000))?;
        more(&settings)?;
        let serves = match settings.http {
            Some(http) => format!("HTTP on {}, in mode {}", http.bind, http.endpoint.access.mode),
            None => "stdio".into(),
        };
        println!("{} is valid: {serves}", self.config.display());
        Ok(())
    }
}
