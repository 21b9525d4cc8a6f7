//! What only the engine can say: whether something compiles, imports and runs.

use toolyard_engine::Screen;

use super::prelude::*;
use crate::engine::IMPORT_MS;

const CHECK_MS: u64 = 60_000;

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::engine("project.import.run", EDITOR, Effect::Add, project_import_run),
        Declared::engine("script.check", RUNTIME, Effect::Add, script_check),
        Declared::engine("shader.check", RUNTIME, Effect::Add, shader_check),
        Declared::engine("project.run", RUNTIME, Effect::Add, project_run),
    ]
}

impl Context {
    fn check(&self, operation: &str, path: &str, milliseconds: Option<u64>) -> Result<(Json, Json)> {
        self.shared.workers.lend(self, milliseconds.unwrap_or(CHECK_MS), |worker, deadline| {
            let (found, log) = worker.ask(self, operation, &json!({"path": path}), deadline)?;
            let (found, opening) =
                (found.json(), worker.opening.as_ref().filter(|log| !log.diagnostics().is_empty()));
            let verdict = if found["compiles"] == true { "passed" } else { "failed" };
            // The errors of a script that an autoload needs may have come at the start.
            let is_told_earlier = verdict == "failed" && log.diagnostics().is_empty();
            let mut answer = self.report(opening.filter(|_| is_told_earlier).unwrap_or(&log), verdict);
            if let Some(opening) = opening.filter(|_| !is_told_earlier) {
                answer["startup_diagnostics"] = self.diagnostics(opening);
            }
            Ok((answer, found))
        })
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
    deadline_ms: Option<Wait>,
}

fn project_import_run(
    cx: &mut Context,
    ProjectImportRun { assets, expected_artifacts, deadline_ms }: ProjectImportRun,
) -> Result<Json> {
    assets.iter().try_for_each(|asset| cx.file(asset).map(drop))?;
    let (end, log) = cx.shared.engines.import(cx, Wait::or(deadline_ms, IMPORT_MS))?;
    let mut answer = cx.report_end(end, &log);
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
    deadline_ms: Option<Wait>,
}

fn script_check(cx: &mut Context, ScriptCheck { script, deadline_ms }: ScriptCheck) -> Result<Json> {
    Ok(cx.check("check_script", &cx.address(&script, &["gd"])?, deadline_ms.map(|wait| wait.0))?.0)
}

/// Compile a shader with Godot, and give its errors or its uniforms.
#[derive(Deserialize, JsonSchema)]
struct ShaderCheck {
    path: String,
}

fn shader_check(cx: &mut Context, ShaderCheck { path }: ShaderCheck) -> Result<Json> {
    let path = cx.address(&path, &["gdshader"])?;
    let (mut answer, mut found) = cx.check("check_shader", &path, None)?;
    // The engine names no file for an error in the shader itself.
    let unplaced = answer["diagnostics"]
        .as_array_mut()
        .into_iter()
        .flatten()
        .filter(|one| one["path"].is_null() && !one["line"].is_null());
    unplaced.for_each(|one| one["path"] = path.trim_start_matches("res://").into());
    (answer["compiled"], answer["uniforms"]) =
        ((answer["verdict"] == "passed").into(), found["uniforms"].take());
    Ok(answer)
}

/// Run the game until it quits or the deadline comes, and give its output and its errors with file, line and
/// stack. One that ran cleanly until then is `timed_out`. To play it, use project.run.start.
#[derive(Deserialize, JsonSchema)]
struct ProjectRun {
    /// Default: the project's
    main_scene: Option<String>,
    /// Run this exported pack instead: an artifact's URI, or a path
    pack: Option<String>,
    /// Default: true
    headless: Option<bool>,
    /// Default: 5000
    deadline_ms: Option<Wait>,
}

fn project_run(
    cx: &mut Context,
    ProjectRun { main_scene, pack, headless, deadline_ms }: ProjectRun,
) -> Result<Json> {
    let (launch, _) = cx.launch_game(main_scene.as_deref(), pack.as_deref())?;
    let screen = if headless == Some(false) {
        Screen::open(&cx.shared.engines.engine(cx)?, cx.window_size())?
    } else {
        Screen::None
    };
    let process = launch.on(screen)?;
    let end = process.finish(&cx.asked.within(Wait::or(deadline_ms, 5000)));
    Ok(cx.report_end(end, &process.log()))
}
