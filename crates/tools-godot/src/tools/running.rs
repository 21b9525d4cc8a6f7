//! Running a caller's own GDScript.

use std::{fs, path::Path};

use toolyard_engine::Log;
use toolyard_godot::{Error, Project};

use walkdir::WalkDir;

use super::prelude::*;
use crate::{game::Game, versions::Versions, worker::Worker};

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::engine("script.run", EDITOR, Effect::Change, script_run),
        Declared::game("runtime.script.run", Effect::Change, runtime_script_run),
    ]
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Place {
    Project,
    Copy,
}

impl Context {
    /// The request that runs a caller's source, if that is allowed.
    pub(super) fn source(&self, source: &str) -> Result<Json> {
        require!(
            self.shared.options.allow_scripts,
            PermissionDenied,
            "scripts are off; start the server with --allow-scripts"
        );
        // Godot keeps scripts by their paths.
        let path = format!("res://<source-{:.8}>", uuid::Uuid::new_v4().simple().to_string());
        Ok(json!({"source": source, "path": path, "method": "run", "arguments": "[]"}))
    }

    /// Reports on a script that `run` runs: what it returned and printed, and the files that changed meanwhile.
    pub(super) fn observe(
        &self,
        project: &Arc<Project>,
        run: impl FnOnce() -> Result<(Json, Log)>,
    ) -> Result<Json> {
        let (before, outcome, after) = (Versions::of(&project.view()), run(), Versions::of(&project.view()));
        let changes = self
            .some(8, before.changes(&after).map(|(change, path, _)| json!({"change": change, "path": path})));
        let (mut found, log) = outcome.map_err(|error| error.with("changes", changes.clone()))?;
        let mut answer = self.report(&log, if found["compiles"] == true { "passed" } else { "failed" });
        (answer["result"], answer["changes"]) = (self.fitted(found["value"].take(), 2), changes.into());
        Ok(answer)
    }
}

/// Copies a folder, but for links and for what `skips` names.
fn copy(from: &Path, to: &Path, skips: impl Fn(&Path) -> bool) -> std::io::Result<()> {
    for entry in WalkDir::new(from).into_iter().filter_entry(|entry| !skips(entry.path())) {
        let entry = entry?;
        let target = to.join(entry.path().strip_prefix(from).map_err(std::io::Error::other)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(target)?;
        } else if entry.file_type().is_file() {
            fs::copy(entry.path(), target)?;
        }
    }
    Ok(())
}

/// Run GDScript that defines `func run()` in a headless Godot, and give what that returns and the files that
/// changed. project.undo cannot take those back. Needs --allow-scripts.
#[derive(Deserialize, JsonSchema)]
struct ScriptRun {
    source: String,
    /// `copy` runs it in a copy of the project, which is then thrown away
    context: Option<Place>,
    /// Default: 30000
    deadline_ms: Option<Wait>,
}

fn script_run(cx: &mut Context, ScriptRun { source, context, deadline_ms }: ScriptRun) -> Result<Json> {
    let request = cx.source(&source)?;
    let (engine, mut project) = (cx.shared.engines.prepared(cx)?, Arc::clone(&cx.view.project));
    let copied = || {
        let folder = toolyard_engine::scratch_folder()?;
        let is_private = |path: &Path| {
            [".git", ".godot/toolyard", "export_credentials.cfg"].iter().any(|end| path.ends_with(end))
        };
        copy(project.folder(), folder.path(), |path| is_private(path) || path == project.state())
            .map(|()| folder)
    };
    let copied = (context == Some(Place::Copy))
        .then(copied)
        .transpose()
        .map_err(|cause| Error::io("the copy", &cause))?;
    if let Some(folder) = &copied {
        project = Project::open(folder.path(), None)?;
    }
    cx.observe(&project, || {
        let mut worker = Worker::start(&engine, project.folder())?;
        let (reply, log) =
            worker.ask(cx, "run", &request, &cx.asked.within(Wait::or(deadline_ms, 30_000)))?;
        Ok((reply.json(), log))
    })
}

/// Run GDScript that defines `func run()` in the running game, and give what that returns. One that extends Node is
/// in the tree meanwhile. Needs --allow-scripts.
#[derive(Deserialize, JsonSchema)]
struct RuntimeScriptRun {
    source: String,
    /// Default: 30000
    deadline_ms: Option<Wait>,
}

fn runtime_script_run(
    game: &Game<'_>,
    RuntimeScriptRun { source, deadline_ms }: RuntimeScriptRun,
) -> Result<Json> {
    let (cx, process) = (game.cx, &game.session.job.guest.process);
    let (request, milliseconds) = (cx.source(&source)?, Wait::or(deadline_ms, 30_000));
    cx.observe(&cx.view.project, || {
        let (start, game) = (process.log().length(), Game { limit: cx.asked.within(milliseconds), ..*game });
        match game.ask("run", request, milliseconds) {
            Ok(found) => Ok((found, process.log().since(start))),
            Err(error) if error.code == Code::Timeout => Err(Error { code: Code::Uncertain, ..error }),
            Err(error) => Err(error),
        }
    })
}
