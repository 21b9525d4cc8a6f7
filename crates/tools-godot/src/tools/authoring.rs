//! Making and changing scenes and resources.

use toolyard_godot::{Operation, Root, handle, sha256};

use super::prelude::*;
use crate::recipes::{self, Recipe};

/// Files in one batch.
const MAX_FILES: usize = 256;

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::change("scene.create", Effect::Add, scene_create),
        Declared::change("scene.batch.apply", Effect::Change, scene_batch),
        Declared::change("scene.recipe.apply", Effect::Add, recipe_apply),
        Declared::change("resource.create", Effect::Add, resource_create),
        Declared::change("resource.batch.apply", Effect::Change, resource_batch),
        Declared::change("project.batch.apply", Effect::Change, project_batch),
    ]
}

/// Operations whose schema another tool shows.
#[derive(Default, Deserialize, JsonSchema)]
#[schemars(with = "Vec<serde_json::Map<String, Json>>", description = "As scene.batch.apply takes them")]
pub(super) struct Operations(pub(super) Vec<Operation>);

/// The drafted file in short.
fn outcome(cx: &Context, path: &str, share: usize) -> Result<Json> {
    let (scene, hash) = (cx.view.scene(path)?, sha256(&cx.view.bytes(path)?));
    let nodes = scene.nodes().take(50).map(|(_, node)| json!({"path": shown(&node.path), "type": node.class, "handle": handle(&hash, &node.path)}));
    let (uid, count) = (scene.uid().map(|uid| uid.to_string()), scene.nodes().count());
    Ok(
        json!({"path": path, "after_sha256": hash, "uid": uid, "tree": {"uid": uid, "node_count": count, "nodes": cx.some(share, nodes)}}),
    )
}

fn edit(cx: &mut Context, path: Name, operations: Vec<Operation>) -> Result<Json> {
    cx.edit(&path, operations)?;
    outcome(cx, &path, 4).inspect(|_| cx.subject = Some(path))
}

/// The path of a file that is about to be changed, once it is known to be as expected.
fn existing(cx: &mut Context, given: &str, kind: Option<Kind>, expected: Option<&str>) -> Result<Name> {
    let path = cx.view.path(given)?;
    if !toolyard_godot::path::has_extension(&path, &["tscn", "tres"]) {
        return Err(cx.view.file(&path)?.refusal("a text scene or resource"));
    }
    let (noun, tool) = if Kind::of(&path) == Kind::Scene {
        ("scene", "scene.batch.apply")
    } else {
        ("resource", "resource.batch.apply")
    };
    require!(kind.is_none_or(|kind| kind == Kind::of(&path)), InvalidInput, "{path} is a {noun}; use {tool}");
    cx.view.expect(&path, expected).map(|()| path)
}

/// Make a .tscn scene.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SceneCreate {
    path: String,
    /// A class, or the path of a scene to inherit
    root_type: String,
    root_name: Option<String>,
    #[serde(default)]
    operations: Operations,
}

fn scene_create(
    cx: &mut Context,
    SceneCreate { path, root_type, root_name, operations }: SceneCreate,
) -> Result<Json> {
    let path = cx.view.path(&path)?;
    cx.view.create_scene(&path, &Root::Scene(&root_type, root_name.as_deref()))?;
    edit(cx, path, operations.0)
}

/// Change a .tscn scene, by all of the operations or none. Only their lines change. Renaming, moving or
/// removing a node also updates connections, node paths, animations, other scenes and `$Path` in scripts;
/// `remarks` lists what it could not.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct SceneBatch {
    path: String,
    operations: Vec<Operation>,
    expected_sha256: Option<String>,
}

fn scene_batch(
    cx: &mut Context,
    SceneBatch { path, operations, expected_sha256 }: SceneBatch,
) -> Result<Json> {
    let path = existing(cx, &path, Some(Kind::Scene), expected_sha256.as_deref())?;
    edit(cx, path, operations)
}

/// Add a common setup to a scene. `recipe` has one key, with its parameters; `{}` takes the defaults.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct RecipeApply {
    path: String,
    recipe: Recipe,
    parent: Option<String>,
    expected_sha256: Option<String>,
}

fn recipe_apply(
    cx: &mut Context,
    RecipeApply { path, recipe, parent, expected_sha256 }: RecipeApply,
) -> Result<Json> {
    let path = existing(cx, &path, Some(Kind::Scene), expected_sha256.as_deref())?;
    let recipes::Expanded { name, parameters, operations } =
        recipe.expand(parent.as_deref().unwrap_or("."))?;
    require!(
        name != "theme",
        InvalidInput,
        "a theme is a resource; give the operations of its prompt to resource.create"
    );
    require!(
        name != "joystick" || cx.view.version() >= (4, 7),
        Unsupported,
        "VirtualJoystick came with Godot 4.7; use a TouchScreenButton for each action"
    );
    let mut answer = edit(cx, path, crate::tool::parse(&json!(operations))?)?;
    (answer["recipe"], answer["parameters"], answer["operations"]) =
        (name.into(), parameters, cx.some(3, operations).into());
    Ok(answer)
}

/// Make a .tres resource.
#[derive(Deserialize, JsonSchema)]
struct ResourceCreate {
    path: String,
    /// An engine class or a class_name
    class: String,
    #[serde(default)]
    operations: Operations,
}

fn resource_create(
    cx: &mut Context,
    ResourceCreate { path, class, operations }: ResourceCreate,
) -> Result<Json> {
    let path = cx.view.path(&path)?;
    cx.view.create_scene(&path, &Root::Resource(&class))?;
    edit(cx, path, operations.0)
}

/// Change a .tres resource, by set_property, clear_property, set_subresource, attach_script and
/// detach_script, with no `node`.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ResourceBatch {
    path: String,
    operations: Operations,
    expected_sha256: Option<String>,
}

fn resource_batch(
    cx: &mut Context,
    ResourceBatch { path, operations, expected_sha256 }: ResourceBatch,
) -> Result<Json> {
    let path = existing(cx, &path, Some(Kind::Resource), expected_sha256.as_deref())?;
    edit(cx, path, operations.0)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Batched {
    Scene,
    Resource,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Batch {
    path: String,
    operations: Operations,
    kind: Option<Batched>,
    expected_sha256: Option<String>,
}

/// Change several scenes and resources in order, all or none.
#[derive(Deserialize, JsonSchema)]
struct ProjectBatch {
    files: Vec<Batch>,
}

fn project_batch(cx: &mut Context, ProjectBatch { files }: ProjectBatch) -> Result<Json> {
    require!(files.len() <= MAX_FILES, InvalidInput, "a batch takes at most {MAX_FILES} files");
    let mut paths = Vec::new();
    for Batch { path, operations, kind, expected_sha256 } in files {
        let kind = kind.map(|kind| if matches!(kind, Batched::Scene) { Kind::Scene } else { Kind::Resource });
        paths.push(existing(cx, &path, kind, expected_sha256.as_deref())?);
        cx.edit(&paths[paths.len() - 1], operations.0)?;
    }
    let outcomes = paths.iter().map(|path| outcome(cx, path, 4 * paths.len())).collect::<Result<Vec<_>>>()?;
    Ok(json!({"files": cx.some(2, outcomes)}))
}
