//! The tools, by subject. Each is an argument type, whose doc comments the model reads, and a function.
#![allow(clippy::needless_pass_by_value, reason = "every tool has one signature")]

mod assets;
mod authoring;
mod debugging;
mod dependencies;
mod editor;
mod exports;
mod files;
mod game;
mod headless;
mod history;
mod loaded;
mod metrics;
mod project;
mod running;
mod scenes;
mod scripts;
mod search;
mod settings;
mod signals;
mod testing;
mod types;
mod validate;

use std::sync::LazyLock;

pub(crate) use self::{assets::Uploads, debugging::Managed, exports::Export, project::summary};
use crate::{
    Profile,
    tool::{Declared, Stage},
};

/// What every subject needs.
mod prelude {
    pub(super) use std::sync::Arc;

    pub(super) use schemars::JsonSchema;
    pub(super) use serde::Deserialize;
    pub(super) use serde_json::json;
    pub(super) use toolyard_godot::{
        Code, Content, File, Kind, Name, Result, View, error, node_path::shown, require,
    };
    pub(super) use toolyard_mcp::Effect;

    pub(super) use crate::{
        Json,
        context::{Context, Page, cut, merge},
        schema::Wait,
        tool::{BEYOND_CORE, Declared, EDITOR, EVERY, Nothing, RUNTIME},
    };
}

/// The tools of a profile, with or without a project.
pub(crate) fn offered(profile: Profile, is_bound: bool) -> impl Iterator<Item = &'static Declared> {
    static ALL: LazyLock<Vec<Declared>> = LazyLock::new(|| {
        let subjects = [
            crate::status::tools,
            crate::workspace::tools,
            project::tools,
            validate::tools,
            search::tools,
            dependencies::tools,
            metrics::tools,
            signals::tools,
            scenes::tools,
            scripts::tools,
            types::tools,
            files::tools,
            assets::tools,
            settings::tools,
            authoring::tools,
            history::tools,
            headless::tools,
            loaded::tools,
            testing::tools,
            exports::tools,
            game::tools,
            running::tools,
            editor::tools,
            debugging::tools,
        ];
        subjects.into_iter().flat_map(|subject| subject()).collect()
    });
    let other = if is_bound { Stage::Unbound } else { Stage::Bound };
    ALL.iter().filter(move |tool| {
        tool.stage != other && (profile == Profile::Full || tool.profiles.contains(&profile))
    })
}
