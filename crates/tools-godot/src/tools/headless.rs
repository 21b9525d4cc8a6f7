//! What only the engine can say: whether something compiles, imports and runs.

use toolyard_engine::{Launch, Screen};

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

    /// Godot, about to run a scene of the project or of a pack, and that scene.
    pub(super) fn launch_game(
        &self,
        scene: Option<&str>,
        pack: Option<&str>,
    ) -> Result<(Launch, Option<String>)> {
        if let Some(pack) = pack {
            let (engine, scene) =
                (self.shared.engines.engine(self)?, scene.map(|scene| self.view.path(scene)).transpose()?);
            let (file, scene) =
                (self.on_disk(pack, &["pck", "zip"])?, scene.map(|scene| format!("res://{scene}")));
            return Ok((
                engine.launch_other(&engine.path)?.with(["--main-pack".into(), file]).with(&scene),
                scene,
            ));
        }
        let scene = self.scene_or_main(scene)?;
        Ok((
            self.shared.engines.prepared(self)?.launch(self.view.project.folder())?.with([&scene]),
            Some(scene),
        ))
    }

    /// The address of a scene, or else of the main scene.
    pub(super) fn scene_or_main(&self, scene: Option<&str>) -> Result<String> {
        let main = self.view.setting(toolyard_godot::settings::MAIN_SCENE);
        let scene = scene.or(main.as_ref().and_then(|main| main.as_str()).filter(|main| !main.is_empty()));
        let scene = scene.ok_or_else(|| {
            error!(
                InvalidInput,
                "the project has no main scene; name a scene, or set application/run/main_scene"
            )
        })?;
        self.address(scene, &["tscn", "scn"])
    }

    /// The size that the project gives its window.
    pub(super) fn window_size(&self) -> (u32, u32) {
        let number = |key: String| {
            self.view.setting(&format!("display/window/size/{key}"))?.as_f64().filter(|&side| side > 0.0)
        };
        let side = |name, default| {
            number(format!("window_{name}_override"))
                .or(number(format!("viewport_{name}")))
                .map_or(default, |side| side as u32)
        };
        (side("width", 1152).min(7680), side("height", 648).min(7680))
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
