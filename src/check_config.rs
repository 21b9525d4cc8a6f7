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
        let defaults =
            Defaults { named: None, transport: Transport::Http, port: 3000, variables: Vec::new() };
        let serves = match Settings::new(Flags::only_config(self.config.clone()), &defaults)?.http {
            Some(http) => format!("HTTP on {}, in mode {}", http.bind, http.endpoint.access.mode),
            None => "stdio".into(),
        };
        println!("{} is valid: {serves}", self.config.display());
        Ok(())
    }
}
