//! The scenes that are open. An edit is planned on the text that the editor would save, as it is on a file's.

use toolyard_godot::{Remark, path::has_extension, scene::Head};

use super::*;
use crate::tools::{
    authoring::Operations,
    loaded::Getters,
    scenes::{Tree, tree},
};

/// How often an edit is planned again when the person changes the scene meanwhile.
const ATTEMPTS: usize = 3;

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::read::<_, Page>("editor.scene.tree.get", EDITOR, live_tree),
        Declared::read::<_, Nothing>("editor.node.get", EDITOR, node),
        Declared::read::<_, Nothing>("editor.scene.read", EDITOR, read),
        Declared::engine("editor.scene.edit", EDITOR, Effect::Change, edit),
        Declared::engine("editor.scene.open", EDITOR, Effect::Add, open),
        Declared::engine("editor.scene.save", EDITOR, Effect::Replace, save),
        Declared::engine("editor.scene.close", EDITOR, Effect::Add, close),
        Declared::engine("scene.save", EDITOR, Effect::Replace, resave),
        Declared::engine("editor.undo", EDITOR, Effect::Change, |cx, Undo { save }| {
            history(cx, "Undo", save)
        }),
        Declared::engine("editor.redo", EDITOR, Effect::Change, |cx, Redo { save }| {
            history(cx, "Redo", save)
        }),
        Declared::engine("editor.selection.set", EDITOR, Effect::Add, select),
    ]
}

/// Drafts a scene as the editor has it. Returns the draft's path, and the scene's `scene`, `digest` and `unsaved`.
fn snapshot(cx: &mut Context, scene: Option<&str>) -> Result<(Name, Json)> {
    let mut found = Editor::current(cx)?.fetch("snapshot", json!({"scene": scene}), 5000)?.json();
    let text = found.as_object_mut().and_then(|fields| fields.shift_remove("text")).unwrap_or_default();
    // One that has no file yet, or a binary one, goes by a name that no file has.
    let own = found["scene"].as_str().filter(|path| has_extension(path, &["tscn"]));
    let path = cx.view.path(own.unwrap_or("the scene in the editor.tscn"))?;
    cx.view.write(&path, text.as_str().unwrap_or_default().into())?;
    Ok((path, found))
}

/// Get a scene as the user's editor has it, unsaved changes included, with its digest.
#[derive(Deserialize, JsonSchema)]
struct LiveTree {
    /// An open one. Default: the one being edited
    scene: Option<String>,
    /// Only this and what is below it
    node: Option<String>,
}

fn live_tree(cx: &mut Context, LiveTree { scene, node }: LiveTree) -> Result<Json> {
    let (path, mut answer) = snapshot(cx, self::scene(cx, scene)?.as_deref())?;
    let mut found = tree(cx, Tree { scene: path.to_string(), node, own: true, properties: true })?;
    // Those are of a file.
    for node in found["nodes"].as_array_mut().into_iter().flatten().filter_map(Json::as_object_mut) {
        node.retain(|key, _| key != "handle" && key != "line");
    }
    ["nodes", "page", "connections", "connection_page"]
        .into_iter()
        .for_each(|key| answer[key] = found[key].take());
    Ok(answer)
}

/// Get a node as the user's editor has it: properties, children and connected signals.
#[derive(Deserialize, JsonSchema)]
struct Node {
    node: Option<String>,
    scene: Option<String>,
    /// Default: all
    properties: Option<Vec<String>>,
}

fn node(cx: &mut Context, Node { node, scene, properties }: Node) -> Result<Json> {
    let (editor, scene) = (Editor::current(cx)?, self::scene(cx, scene)?);
    let mut answer = editor.ask(
        "node",
        json!({"scene": scene, "node": node.as_deref().unwrap_or("."), "properties": properties}),
    )?;
    answer["signals"] = cx.some(3, crate::tool::parse::<Vec<Json>>(&answer["signals"])?).into();
    cx.fit_properties(&mut answer);
    Ok(answer)
}

/// Like scene.read, on a scene as the user's editor has it.
#[derive(Deserialize, JsonSchema)]
struct Read {
    calls: Getters,
    scene: Option<String>,
}

fn read(cx: &mut Context, Read { calls, scene }: Read) -> Result<Json> {
    let (editor, scene) = (Editor::current(cx)?, self::scene(cx, scene)?);
    let results = crate::methods::read(cx, &calls.0, |operation, given| {
        let mut given = given.clone();
        merge(&mut given, json!({"scene": scene, "with_log": true}));
        let mut found = editor.ask(operation, given)?;
        let diagnostics = cx.diagnostics(&take_log(&mut found));
        Ok((if operation == "read" { found["value"].take() } else { found }, diagnostics))
    })?;
    Ok(json!({"calls": results}))
}

/// Change a scene as the user's editor has it, unsaved changes included, as one undoable action. Nothing is
/// saved, and no other file changes.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Edit {
    operations: Operations,
    scene: Option<String>,
    expected_digest: Option<String>,
    /// For the undo history
    label: Option<String>,
}

fn edit(cx: &mut Context, Edit { operations, scene, expected_digest, label }: Edit) -> Result<Json> {
    let (scene, mut attempt) = (self::scene(cx, scene)?, 1);
    let label = format!("Toolyard: {}", cut(label.as_deref().unwrap_or("edit"), 200));
    // Other servers wait meanwhile.
    let _turn = cx.view.project.journal()?;
    loop {
        cx.view = cx.view.project.view();
        let (path, before) = snapshot(cx, scene.as_deref())?;
        if expected_digest.as_ref().is_some_and(|expected| before["digest"] != *expected) {
            return Err(error!(Conflict, "the scene has changed in the editor; read it again")
                .with("digest", before["digest"].clone()));
        }
        cx.edit(&path, operations.0.clone())?;
        let (text, drafted) = (cx.view.drafted_text(&path)?, cx.view.scene(&path)?);
        let ids: Vec<_> = drafted
            .heads()
            .iter()
            .filter_map(|head| if let Head::Internal { id, .. } = head { Some(id) } else { None })
            .collect();
        let given =
            json!({"scene": scene, "digest": before["digest"], "text": text, "ids": ids, "label": label});
        let mut answer = match Editor::current(cx)?.change("edit", given, WORK_MS, "editor.scene.tree.get") {
            Err(error) if error.code == Code::Conflict && attempt < ATTEMPTS => {
                attempt += 1;
                continue;
            }
            outcome => outcome?,
        };
        let message = "this refers to what was changed, and was left as it is; scene.batch.apply on a saved scene updates it too";
        let others = cx.view.changes().into_iter().filter(|change| change.path != path);
        let left = others.map(|change| Remark { file: change.path, line: None, message: message.into() });
        answer["remarks"] =
            cx.some(1, left.chain(cx.view.remarks.iter().cloned()).map(|remark| json!(remark))).into();
        return Ok(answer);
    }
}

/// Open a scene in the user's editor, or bring it to the front.
#[derive(Deserialize, JsonSchema)]
struct Open {
    path: String,
    /// Read its file again
    #[serde(default)]
    reload: bool,
}

fn open(cx: &mut Context, Open { path, reload }: Open) -> Result<Json> {
    change(cx, "open", json!({"scene": cx.address(&path, &["tscn", "scn"])?, "reload": reload}))
}

/// Have the user's editor save a scene. It also saves the scripts and resources that were edited there.
#[derive(Deserialize, JsonSchema)]
struct Save {
    scene: Option<String>,
    /// Each that is unsaved
    #[serde(default)]
    all: bool,
    /// A new .tscn path, for a scene that has no file yet
    #[serde(rename = "as")]
    path: Option<String>,
}

fn save(cx: &mut Context, Save { scene, all, path }: Save) -> Result<Json> {
    let path = path.map(|path| cx.view.unlinked_path(&path)).transpose()?;
    if let Some(path) = &path {
        require!(has_extension(path, &["tscn"]), InvalidInput, "{path} is not a .tscn file");
        require!(!cx.view.exists(path), Conflict, "{path} exists already");
    }
    let path = path.map(|path| format!("res://{path}"));
    change(cx, "save", json!({"scene": self::scene(cx, scene)?, "all": all, "as": path}))
}

/// Close a scene that has no unsaved changes in the user's editor.
#[derive(Deserialize, JsonSchema)]
struct Close {
    scene: Option<String>,
}

fn close(cx: &mut Context, Close { scene }: Close) -> Result<Json> {
    change(cx, "close", json!({"scene": self::scene(cx, scene)?}))
}

/// Have the user's editor save a scene in its own way, open or not.
#[derive(Deserialize, JsonSchema)]
struct Resave {
    target: String,
}

fn resave(cx: &mut Context, Resave { target }: Resave) -> Result<Json> {
    let given = json!({"scene": cx.address(&target, &["tscn", "scn"])?, "reload": false});
    let state = Editor::current(cx)?.ask("status", json!({}))?;
    let was_open = state["scenes"].as_array().into_iter().flatten().any(|tab| tab["path"] == given["scene"]);
    let steps: &[_] = if was_open { &["save"] } else { &["open", "save", "close"] };
    steps.iter().try_for_each(|step| change(cx, step, given.clone()).map(drop))?;
    Ok(json!({"saved": [given["scene"]]}))
}

/// Undo the last action in the user's editor, be it the person's or a tool's.
#[derive(Deserialize, JsonSchema)]
struct Undo {
    #[serde(default)]
    save: bool,
}

/// Redo the action that was last undone in the user's editor.
#[derive(Deserialize, JsonSchema)]
struct Redo {
    #[serde(default)]
    save: bool,
}

fn history(cx: &Context, item: &str, saves: bool) -> Result<Json> {
    let mut answer = change(cx, "history", json!({"item": item}))?;
    if saves {
        let unsaved = |error: toolyard_godot::Error| toolyard_godot::Error {
            code: Code::Uncertain,
            ..error.at(format_args!("the {item} is done, but not saved"))
        };
        change(cx, "save", json!({})).map_err(unsaved)?;
        answer["unsaved"] = false.into();
    }
    Ok(answer)
}

/// Select nodes of the scene being edited in the user's editor.
#[derive(Deserialize, JsonSchema)]
struct Select {
    nodes: Vec<String>,
}

fn select(cx: &mut Context, Select { nodes }: Select) -> Result<Json> {
    Ok(json!({"selection": change(cx, "select", json!({"nodes": nodes}))?["selection"]}))
}
