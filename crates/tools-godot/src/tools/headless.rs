//! What only the engine can say: whether something compiles, imports and runs.

use std::time::Duration;

use toolyard_engine::{End, Log, Process, Request, Worker};
use toolyard_godot::{Error, Project, path::has_extension, value::tagged};

use super::prelude::*;
use crate::{engine, tool::RUNTIME, versions::Versions};

const CHECK_DEADLINE: Duration = Duration::from_secs(60);
/// What a caller's script is called in errors.
const SOURCE: &str = "res://<source>";

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::engine("project.import.run", EDITOR, Effect::Add, project_import_run),
        Declared::engine("script.check", RUNTIME, Effect::Add, script_check),
        Declared::engine("shader.check", RUNTIME, Effect::Add, shader_check),
        Declared::engine("project.run", RUNTIME, Effect::Add, project_run),
        Declared::engine("script.run", EDITOR, Effect::Change, script_run),
    ]
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Place {
    Project,
    Copy,
}

impl Context {
    /// A verdict, the diagnostics, and the end of the output. An error fails whatever else happened.
    fn report(&self, log: &mut Log, otherwise: &str) -> Json {
        let all = log.diagnostics();
        let verdict = if all.iter().any(|one| one.severity == "error") { "failed" } else { otherwise };
        let (diagnostics, output) = (self.diagnostics(log), log.output());
        let tail = &output[output.ceil_char_boundary(output.len().saturating_sub(self.room() / 8))..];
        let is_cut = log.is_truncated
            || tail.len() < output.len()
            || diagnostics.as_array().is_some_and(|shown| shown.len() < all.len());
        json!({"verdict": verdict, "diagnostics": diagnostics, "output": tail, "truncated": is_cut})
    }

    fn report_end(&self, (end, mut log): (End, Log)) -> Json {
        let (verdict, status) = match end {
            End::Exited(status) => (if status == 0 { "passed" } else { "failed" }, Some(status)),
            End::Stopped => ("timed_out", None),
        };
        let mut answer = self.report(&mut log, verdict);
        answer["exit_code"] = json!(status);
        answer
    }

    /// The address of a file that must have this extension.
    fn address(&self, given: &str, extensions: &[&str]) -> Result<String> {
        let file = self.file(given)?;
        require!(
            has_extension(&file.path, extensions),
            InvalidInput,
            "{} is not a .{} file",
            file.path,
            extensions[0]
        );
        Ok(format!("res://{}", file.path))
    }

    fn check(&self, request: &Request<'_>) -> Result<(Json, Json)> {
        let (found, mut log) = self.shared.engines.ask(self, request, CHECK_DEADLINE)?;
        Ok((self.report(&mut log, if found["compiles"] == true { "passed" } else { "failed" }), found))
    }
}

/// Have Godot import the project's assets and register its named classes. The other engine tools do so by
/// themselves when it is due.
#[derive(Deserialize, JsonSchema)]
struct ProjectImportRun {
    /// Also give the import state of these
    #[serde(default)]
    assets: Vec<String>,
    /// Files that must exist afterwards
    #[serde(default)]
    expected_artifacts: Vec<String>,
}

fn project_import_run(
    cx: &mut Context,
    ProjectImportRun { assets, expected_artifacts }: ProjectImportRun,
) -> Result<Json> {
    assets.iter().try_for_each(|asset| cx.file(asset).map(drop))?;
    let mut answer = cx.report_end(cx.shared.engines.import(cx)?);
    cx.view = cx.view.project.view();
    let is_there = |path: &&String| {
        let path = path.trim_start_matches("res://");
        cx.view.project.open_product(path).is_some() || cx.file(path).is_ok()
    };
    let missing: Vec<_> = expected_artifacts.iter().filter(|path| !is_there(path)).collect();
    if !missing.is_empty() && answer["verdict"] == "passed" {
        answer["verdict"] = "inconclusive".into();
    }
    answer["missing_artifacts"] = json!(missing);
    answer["assets"] =
        assets.iter().map(|asset| super::assets::status_of(cx, asset)).collect::<Result<_>>()?;
    Ok(answer)
}

/// Compile a script with Godot, and give its errors with file and line. Unlike gdscript.diagnostics.get, this
/// checks types and names.
#[derive(Deserialize, JsonSchema)]
struct ScriptCheck {
    script: String,
}

fn script_check(cx: &mut Context, ScriptCheck { script }: ScriptCheck) -> Result<Json> {
    Ok(cx.check(&Request::CheckScript { path: &cx.address(&script, &["gd"])? })?.0)
}

/// Compile a shader with Godot, and give its errors or its uniforms.
#[derive(Deserialize, JsonSchema)]
struct ShaderCheck {
    path: String,
}

fn shader_check(cx: &mut Context, ShaderCheck { path }: ShaderCheck) -> Result<Json> {
    let path = cx.address(&path, &["gdshader"])?;
    let (mut answer, mut found) = cx.check(&Request::CheckShader { path: &path })?;
    // The engine names no file for an error in the shader itself.
    let unplaced = answer["diagnostics"]
        .as_array_mut()
        .into_iter()
        .flatten()
        .filter(|one| one["path"].is_null() && !one["line"].is_null());
    unplaced.for_each(|one| one["path"] = path.trim_start_matches("res://").into());
    answer["uniforms"] = found["uniforms"].take();
    Ok(answer)
}

/// Run the game headless until it quits or the deadline comes, and give its output and its errors with file,
/// line and stack. One that ran cleanly until then is `timed_out`.
#[derive(Deserialize, JsonSchema)]
struct ProjectRun {
    /// Default: the project's
    main_scene: Option<String>,
    /// Default: 5000
    #[schemars(range(min = 1, max = 600_000))]
    deadline_ms: Option<u64>,
}

fn project_run(cx: &mut Context, ProjectRun { main_scene, deadline_ms }: ProjectRun) -> Result<Json> {
    let scene = main_scene.map(|scene| cx.address(&scene, &["tscn", "scn"])).transpose()?;
    require!(
        scene.is_some() || cx.view.setting("application/run/main_scene").is_some(),
        InvalidInput,
        "the project has no main scene; give main_scene, or set application/run/main_scene"
    );
    let (engine, folder) = (cx.shared.engines.prepared(cx)?, cx.view.project.folder());
    let arguments: Vec<_> = ["--path".as_ref(), folder.as_os_str()]
        .into_iter()
        .chain(scene.iter().map(|scene| scene.as_ref()))
        .collect();
    Ok(cx.report_end(
        Process::start(&engine, &arguments)?.finish(Duration::from_millis(deadline_ms.unwrap_or(5000))),
    ))
}

/// Run GDScript that defines `func run()` in a headless Godot, and give what that returns and the files that
/// changed. project.undo cannot take those back. Needs --allow-scripts.
#[derive(Deserialize, JsonSchema)]
struct ScriptRun {
    source: String,
    /// `copy` runs it in a copy of the project, which is then thrown away
    context: Option<Place>,
    /// Default: 30000
    #[schemars(range(min = 1, max = 600_000))]
    deadline_ms: Option<u64>,
}

fn script_run(cx: &mut Context, ScriptRun { source, context, deadline_ms }: ScriptRun) -> Result<Json> {
    require!(
        cx.shared.options.allow_scripts,
        PermissionDenied,
        "scripts are off; start the server with --allow-scripts"
    );
    let (engine, mut project) = (cx.shared.engines.prepared(cx)?, Arc::clone(&cx.view.project));
    let copy = || {
        let (folder, skips) = (tempfile::tempdir()?, |path: &std::path::Path| {
            path.ends_with(".git") || path == project.state()
        });
        engine::copy(project.folder(), folder.path(), &skips).map(|()| folder)
    };
    let copy = (context == Some(Place::Copy))
        .then(copy)
        .transpose()
        .map_err(|cause| Error::io("the copy", &cause))?;
    if let Some(folder) = &copy {
        project = Project::open(folder.path(), None)?;
    }
    let (before, request) = (Versions::of(&project), Request::RunScript { path: SOURCE, source: &source });
    let asked = Worker::start(&engine, project.folder())?
        .ask(&request, Duration::from_millis(deadline_ms.unwrap_or(30_000)));
    let after = Versions::of(&project);
    let changes = before.changes(&after).map(|(change, path, _)| json!({"change": change, "path": path}));
    let changes = cx.some(8, changes);
    let (found, mut log) = cx.answer_of(asked).map_err(|error| error.with("changes", changes.clone()))?;
    require!(
        found["compiles"] == false || found["value"].is_string(),
        InvalidInput,
        "the source must define `func run()`"
    );
    let value = found["value"].as_str().map(|text| {
        text.parse().map_or_else(|_| json!({"type": "other", "value": text}), |value| tagged(&value))
    });
    let (mut answer, most) =
        (cx.report(&mut log, if value.is_some() { "passed" } else { "failed" }), cx.room() / 4);
    let is_large = value.as_ref().is_some_and(|value| value.to_string().len() > most);
    answer["value"] = if is_large {
        json!({"type": "other", "value": format!("left out, since it is over {most} bytes")})
    } else {
        value.into()
    };
    answer["changes"] = changes.into();
    Ok(answer)
}
