//! What is served, with the options of its toolset.

use std::path::PathBuf;

use crate::{
    api, design, godot,
    launch::{Service, Stop},
    settings::{Defaults, Settings, Transport},
};

pub(crate) enum Subject {
    Api(api::Sources, Box<api::Options>),
    Design(design::Options),
    Godot(PathBuf, godot::Options),
}

impl Subject {
    /// What it decides for itself when it is served on `transport`.
    pub(crate) fn defaults(&self, transport: Transport) -> Defaults {
        let own = match self {
            Self::Api(_, options) => options.defaults(),
            Self::Design(_) => Defaults::new(transport, 3000),
            Self::Godot(..) => godot::defaults(),
        };
        Defaults { named: Some(transport), port: 3000, ..own }
    }

    /// Finds the faults that take no fetch and no write to find.
    pub(crate) fn check(self, settings: &Settings) -> Result<(), Stop> {
        match self {
            Self::Api(_, options) => Ok(options.check(settings)?),
            Self::Design(options) => Ok(options.check()?),
            Self::Godot(project, options) => options.check(&project, settings),
        }
    }

    pub(crate) async fn open(self, settings: Settings) -> Result<Service, Stop> {
        match self {
            Self::Api(sources, options) => options.open(sources, settings).await,
            Self::Design(options) => options.open(settings),
            Self::Godot(project, options) => options.open(Some(project), None, settings),
        }
    }
}
