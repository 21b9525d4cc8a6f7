//! Writing files while the editor is open: nothing that is unsaved there is written over, and it takes in all that is.

use std::collections::BTreeMap;

use serde_json::json;
use toolyard_engine::Fault;
use toolyard_godot::{Change, Code, Kind, Name, Result, error, path, require, settings};
use toolyard_tscn::{Dialect, Document};

use super::{Editor, PATIENCE_MS};
use crate::{Json, context::Context, engine::IMPORT_MS};

pub(crate) struct Writing<'e> {
    editor: Editor<'e>,
    /// For the plugin's `refresh`.
    request: Json,
    /// The request that takes back what `request` did.
    undoing: Json,
}

fn address(path: &str) -> String {
    format!("res://{path}")
}

/// The settings that differ, each with its new text or none.
fn changed_settings(before_and_after: [&Option<Vec<u8>>; 2]) -> Vec<(Name, Option<String>)> {
    let [before, after] = before_and_after.map(|bytes| {
        let document =
            Document::parse(&String::from_utf8_lossy(bytes.as_deref().unwrap_or_default()), Dialect::Config)
                .ok();
        document
            .iter()
            .flat_map(settings::entries)
            .map(|(name, entry)| (name, entry.text().to_owned()))
            .collect::<Vec<_>>()
    });
    let gone = before
        .iter()
        .filter(|(name, _)| after.iter().all(|(other, _)| other != name))
        .map(|(name, _)| (name.clone(), None));
    gone.chain(
        after
            .iter()
            .filter(|entry| !before.contains(entry))
            .map(|(name, text)| (name.clone(), Some(text.clone()))),
    )
    .collect()
}

/// The files that are removed, and the new ones that have their UIDs or else their content.
fn moves(cx: &Context, changes: &[Change]) -> BTreeMap<String, String> {
    let (on_disk, own) =
        (cx.view.project.view(), || changes.iter().filter(|change| path::owner(&change.path).is_none()));
    let mark = |uid: Option<_>, bytes: &Option<Vec<u8>>| {
        uid.map_or_else(
            || toolyard_godot::sha256(bytes.as_deref().unwrap_or_default()),
            |uid: toolyard_tscn::Uid| uid.to_string(),
        )
    };
    let gone: BTreeMap<_, _> = own()
        .filter(|change| change.after.is_none())
        .map(|change| (mark(on_disk.uid(&change.path), &change.before), &change.path))
        .collect();
    let new = own().filter(|change| change.before.is_none() && !gone.is_empty());
    new.filter_map(|change| {
        Some((address(gone.get(&mark(cx.view.uid(&change.path), &change.after))?), address(&change.path)))
    })
    .collect()
}

impl<'e> Writing<'e> {
    /// Asks the editor, if there is one, whether these changes may be written.
    pub(crate) fn begin(cx: &'e Context, changes: &[Change]) -> Result<Option<Self>> {
        let Some(editor) = (!changes.is_empty()).then(|| Editor::find(cx)).transpose()?.flatten() else {
            return Ok(None);
        };
        let paths: Vec<_> = changes.iter().map(|change| address(&change.path)).collect();
        let moves = moves(cx, changes);
        let gone = changes.iter().filter(|change| change.after.is_none()).map(|change| address(&change.path));
        let removed: Vec<_> = gone.filter(|path| !moves.contains_key(path)).collect();
        let deadline = cx.asked.within(PATIENCE_MS);
        let found = loop {
            let found = match editor.ask("unsaved", json!({"paths": paths, "removed": removed})) {
                Err(error) if error.code == Code::Unavailable => return Ok(None),
                found => found?,
            };
            let Some(title) = found["modal"].as_str().filter(|_| found["open"][0].is_string()) else {
                break found;
            };
            let pause = deadline.slice().ok_or_else(|| {
                error!(
                    Timeout,
                    "the editor's dialog `{title}` is open, so nothing was written; see editor.dialogs.get"
                )
            })?;
            std::thread::sleep(pause);
        };
        if let Some(path) = found["unsaved"][0].as_str() {
            let advice = if Kind::of(path) == Kind::Scene {
                "edit it there with editor.scene.edit, or save it with editor.scene.save"
            } else {
                "have them saved first"
            };
            return Err(error!(Conflict, "{path} has unsaved changes in the editor; {advice}")
                .with("unsaved", found["unsaved"].clone()));
        }
        if let (Some(scene), Some(path)) = (found["needed"][0].as_str(), found["needed"][1].as_str()) {
            return Err(error!(
                Conflict,
                "{scene} uses {path} and has unsaved changes in the editor; save it first"
            ));
        }
        let [settings, old_settings] = changes
            .iter()
            .find(|change| change.path == path::SETTINGS)
            .map_or_else(Default::default, |change| {
                [[&change.before, &change.after], [&change.after, &change.before]].map(changed_settings)
            });
        let imports = changes
            .iter()
            .any(|change| Kind::of(&change.path) == Kind::Asset || change.path.ends_with(".import"));
        let label = format!("Toolyard: {}", cx.asked.tool);
        let request =
            json!({"paths": paths, "moves": moves, "settings": settings, "imports": imports, "label": label});
        let moves_back: Json = request["moves"]
            .as_object()
            .into_iter()
            .flatten()
            .filter_map(|(from, to)| Some((to.as_str()?, json!(from))))
            .collect();
        let undoing = json!({"paths": paths, "moves": moves_back, "settings": old_settings, "imports": false, "label": label});
        Ok(Some(Self { editor, request, undoing }))
    }

    fn refresh(&self, is_checked: bool) -> Result<Json, Fault> {
        let mut request = self.request.clone();
        request["is_checked"] = is_checked.into();
        self.editor
            .send(
                "refresh",
                request.clone(),
                if request["imports"] == true { IMPORT_MS } else { super::WORK_MS },
            )
            .map(|reply| reply.json())
    }

    /// Has the editor take in the journal's change `id`. If it cannot, that is taken back.
    pub(crate) fn end(self, id: u64) -> Result<Json> {
        let refusal = match self.refresh(true) {
            Ok(done) => match done["failed"][0].as_str() {
                Some(path) => error!(
                    InvalidInput,
                    "the editor cannot load {path} so changed, and would save over it; see editor.log.get"
                ),
                None => return Ok(done),
            },
            // Someone began to type just now.
            Err(Fault::Refused(error)) if error.code == Code::Conflict => error,
            // A closed editor has nothing to overwrite the files with.
            Err(Fault::Lost) => return Ok(Json::Null),
            Err(_) => {
                return Err(error!(
                    Uncertain,
                    "the files are written, but the editor has not said that it has them; check with editor.status.get, and call editor.filesystem.scan"
                ));
            }
        };
        let project = &self.editor.cx.view.project;
        let take_back = || {
            let (journal, mut view) = (project.journal()?, project.view());
            let entry = view.undo(Some(id))?;
            journal.commit(
                view.changes(),
                &toolyard_godot::Note {
                    tool: toolyard_godot::Journal::TAKING_BACK.into(),
                    undoes: Some(id),
                    vacated: entry.made,
                    ..Default::default()
                },
            )
        };
        let taken_back = take_back();
        require!(
            taken_back.is_ok(),
            Uncertain,
            "{refusal}; and the files could not be put back. Check with project.history.get"
        );
        if refusal.code != Code::Conflict {
            _ = Self { request: self.undoing.clone(), ..self }.refresh(false);
        }
        Err(refusal)
    }
}
