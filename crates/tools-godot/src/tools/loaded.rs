//! Scenes and resources as the engine loads them.

use toolyard_godot::Operation;

use super::prelude::*;
use crate::methods::{self, Getter, WORK_MS};

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::engine("scene.read", RUNTIME, Effect::Add, scene_read),
        Declared::engine("resource.read", RUNTIME, Effect::Add, resource_read),
        Declared::change("resource.update", Effect::Replace, resource_update),
    ]
}

/// Calls whose schema another tool shows.
#[derive(Deserialize, JsonSchema)]
#[schemars(with = "Vec<serde_json::Map<String, Json>>", description = "As scene.read takes them")]
pub(super) struct Getters(pub(super) Vec<Getter>);

fn read(cx: &Context, path: &str, calls: &[Getter]) -> Result<Json> {
    cx.shared.workers.lend(cx, WORK_MS, |worker, deadline| {
        let (_, log) =
            worker.ask(cx, "open", &json!({"path": path}), deadline).map_err(|error| error.at(path))?;
        let diagnostics = cx.diagnostics(&log);
        let results = methods::read(cx, calls, |operation, given| {
            worker
                .ask(cx, operation, given, deadline)
                .map(|(reply, log)| (reply.json(), cx.diagnostics(&log)))
        })?;
        Ok(json!({"path": path.trim_start_matches("res://"), "calls": results, "diagnostics": diagnostics}))
    })
}

/// Have Godot load a scene and call getters on its nodes or their resources: painted cells, animation keys,
/// baked polygons, bones. Binary and imported scenes work too.
#[derive(Deserialize, JsonSchema)]
struct SceneRead {
    path: String,
    #[schemars(length(max = 256))]
    calls: Vec<Getter>,
}

fn scene_read(cx: &mut Context, SceneRead { path, calls }: SceneRead) -> Result<Json> {
    read(cx, &cx.address(&path, &["tscn", "scn", "glb", "gltf", "blend", "fbx", "dae", "escn"])?, &calls)
}

/// Have Godot load a resource and call getters on it.
#[derive(Deserialize, JsonSchema)]
struct ResourceRead {
    path: String,
    calls: Getters,
}

fn resource_read(cx: &mut Context, ResourceRead { path, calls }: ResourceRead) -> Result<Json> {
    let file = cx.file(&path)?;
    require!(file.kind != Kind::Scene, InvalidInput, "{} is a scene; use scene.read", file.path);
    read(cx, &format!("res://{}", file.path), &calls.0)
}

/// Bring a .tres or .tscn file up to date as a re-save would, but line by line: its UID, the paths and UIDs
/// of what it uses, and in a .tres the properties that Godot has renamed.
#[derive(Deserialize, JsonSchema)]
struct ResourceUpdate {
    target: String,
    resource_name: Option<String>,
}

fn resource_update(
    cx: &mut Context,
    ResourceUpdate { target, resource_name }: ResourceUpdate,
) -> Result<Json> {
    let path = cx.view.path(&target)?;
    let stored = (!cx.view.scene(&path)?.is_scene()).then(|| {
        cx.shared.workers.lend(cx, WORK_MS, |worker, deadline| {
            let log = methods::open_draft(cx, &cx.view, &path, worker, deadline)?;
            if log.diagnostics().iter().any(|one| one.is_error()) {
                return Err(cx.with_diagnostics(
                    error!(InvalidInput, "{path} loads with errors; mend those first"),
                    &log,
                ));
            }
            Ok(worker.ask(cx, "stored", &json!({}), deadline)?.0.value)
        })
    });
    cx.view.renew(&path, stored.transpose()?.as_ref())?;
    let name = resource_name.map(|name| Operation::SetProperty {
        node: ".".into(),
        property: "resource_name".into(),
        value: name.into(),
    });
    cx.view.edit(&path, name.into_iter().collect())?;
    Ok(json!({"uid": cx.view.uid(cx.subject.insert(path)).map(|uid| uid.to_string())}))
}
