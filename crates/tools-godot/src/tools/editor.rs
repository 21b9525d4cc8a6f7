//! The tools for the editor that a person has open.

mod addon;
mod commands;
mod files;
mod preferences;
mod scenes;
mod views;

use super::prelude::*;
use crate::editor::{Editor, WORK_MS, take_log};

pub(super) fn tools() -> Vec<Declared> {
    let subjects =
        [addon::tools, scenes::tools, files::tools, views::tools, preferences::tools, commands::tools];
    subjects.into_iter().flat_map(|subject| subject()).collect()
}

/// The address of a scene that a caller may name.
fn scene(cx: &Context, given: Option<String>) -> Result<Option<String>> {
    given.map(|given| cx.view.path(&given).map(|path| format!("res://{path}"))).transpose()
}

/// A change that editor.status.get shows.
fn change(cx: &Context, operation: &str, given: Json) -> Result<Json> {
    Editor::current(cx)?.change(operation, given, WORK_MS, "editor.status.get")
}
