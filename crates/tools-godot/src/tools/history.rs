//! The changes that were made, and taking them back.

use super::prelude::*;

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::read::<_, Page>("project.history.get", EDITOR, history),
        Declared::change("project.undo", Effect::Change, undo),
    ]
}

/// List the changes that can be taken back, newest first.
#[derive(Deserialize, JsonSchema)]
struct History {}

fn history(cx: &mut Context, History {}: History) -> Result<Json> {
    Ok(cx.paged(json!({}), "changes", &cx.view.project.history(), |entry| {
        let touched = |file: &toolyard_godot::Touched| {
            json!({"path": file.path, "action": if file.before.is_none() { "created" } else if file.after.is_none() { "deleted" } else { "changed" }})
        };
        let files: Json = entry.files.iter().take(20).map(touched).collect();
        json!({"id": entry.id, "time": entry.time, "tool": entry.tool, "mode": entry.mode, "undoes": entry.undoes, "undone": entry.is_undone, "file_count": entry.files.len(), "files": files})
    }))
}

/// Take a change back, unless its files have changed since. Undoing an undo redoes.
#[derive(Deserialize, JsonSchema)]
struct Undo {
    /// Default: the last that stands
    id: Option<u64>,
}

fn undo(cx: &mut Context, Undo { id }: Undo) -> Result<Json> {
    let entry = cx.view.undo(id)?;
    (cx.note.undoes, cx.note.vacated) = (Some(entry.id), entry.made);
    Ok(json!({"undone": entry.id, "tool": entry.tool}))
}
