//! Reading scenes and resources.

use toolyard_gdscript::Kind as Member;
use toolyard_godot::{
    Layer, Placed, handle, nearest,
    node_path::{is_within, parent, walk},
    scene::{Head, Scene},
};
use toolyard_tscn::{Entry, Section};

use super::{prelude::*, search::Selection};

/// Bytes of a value that are shown.
const MAX_VALUE: usize = 1000;

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::read::<_, Page>("scene.tree.get", EVERY, tree),
        Declared::read::<_, Page>("scene.exports.get", EVERY, exports),
        Declared::read::<_, Page>("scene.nodes.find", EVERY, find),
        Declared::read::<_, Page>("resource.tree.get", EVERY, resource_tree),
    ]
}

fn target(path: Option<Name>) -> Json {
    path.map_or(Json::Null, |path| json!({"target": {"path": path}}))
}

/// A value in a list, with a mark if it is cut.
fn gist(text: &str) -> String {
    let shown = cut(text, 300);
    format!("{shown}{}", if shown.len() < text.len() { "…" } else { "" })
}

fn property(view: &View, scene: &Scene, entry: &Entry) -> Json {
    let mut shown =
        json!({"key": entry.key(), "raw_value": cut(entry.text(), MAX_VALUE), "line": entry.line()});
    if entry.text().len() > MAX_VALUE {
        shown["truncated"] = true.into();
    } else if let Some(file) =
        entry.text().starts_with("ExtResource").then(|| view.named(scene, &entry.value())).flatten()
    {
        shown["target"] = json!(file);
    }
    shown
}

/// As many of a section's properties as fit in a few kilobytes.
fn properties(view: &View, scene: &Scene, section: &Section) -> Json {
    let mut used = 0;
    let fits = |entry: &&Entry| {
        used += entry.text().len().min(MAX_VALUE) + 80;
        used < 8000
    };
    let mut shown: Vec<_> =
        section.properties().iter().take_while(fits).map(|entry| property(view, scene, entry)).collect();
    if let left_out @ 1.. = section.properties().len() - shown.len() {
        shown.push(json!({"key": "…", "raw_value": format!("{left_out} more; file.get has them all"), "truncated": true}));
    }
    shown.into()
}

/// The file of a node's script; for a built-in one, that of its scene.
fn script(view: &View, placed: &Placed) -> Option<Name> {
    let (value, layer) = placed.get("script")?;
    view.named(&layer.scene, &value)
        .or_else(|| layer.scene.internal(&value).map(|_| layer.scene.path.clone()))
}

fn instance(view: &View, placed: &Placed) -> Option<Name> {
    let instanced = |layer: &Layer| {
        Some(view.external(&layer.scene, layer.scene.external(layer.node().instance.as_ref()?)?))
    };
    placed.layers.iter().rev().find_map(instanced).or_else(|| placed.opaque.clone())
}

/// Get a scene's nodes and connections, with those of the scenes that it instances or inherits.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Tree {
    pub(super) scene: String,
    /// Only this and what is below it
    pub(super) node: Option<String>,
    /// Only the nodes that this file names
    #[serde(default)]
    pub(super) own: bool,
    /// Add what this file sets on each
    #[serde(default)]
    pub(super) properties: bool,
}

pub(super) fn tree(cx: &mut Context, Tree { scene, node, own, properties }: Tree) -> Result<Json> {
    let ((file, scene), view) = (cx.document(&scene, Kind::Scene)?, &cx.view);
    let (tree, hash, top) =
        (view.tree(&scene)?, view.project.sha256(&file)?, walk("", node.as_deref().unwrap_or_default()));
    let start = tree.get_index_of(&top).ok_or_else(|| {
        error!(NotFound, "there is no node `{}`{}", shown(&top), nearest(&top, tree.keys()))
    })?;
    let (children, mut stack, mut order) = (View::children(&tree), vec![start], Vec::new());
    while let Some((at, (path, placed))) = stack.pop().and_then(|at| Some((at, tree.get_index(at)?))) {
        order.extend((!own || placed.top().scene.path == scene.path).then_some(at));
        stack.extend(children.get(path.as_str()).into_iter().flatten().rev());
    }
    let show = |&at: &usize| {
        let Some((path, placed)) = tree.get_index(at) else { return Json::Null };
        let (origin, is_here) = (placed.origin(), placed.top().scene.path == scene.path);
        let mut shown = json!({
            "name": origin.node().name,
            "type": placed.class(),
            "path": shown(path),
            "parent": (!path.is_empty()).then(|| shown(parent(path))),
            "instance": target(instance(view, placed)),
            "script": target(script(view, placed)),
            "groups": placed.groups().take(50).collect::<Vec<_>>(),
            "line": is_here.then(|| placed.top().section().line()),
            "handle": handle(hash, path),
        });
        if origin.scene.path != scene.path {
            shown["from"] = json!(origin.scene.path);
        }
        if placed.opaque.is_some() {
            shown["opaque"] = true.into();
        }
        if properties && is_here {
            shown["properties"] = self::properties(view, &scene, placed.top().section());
        }
        shown
    };
    let connections: Vec<_> = scene
        .connections()
        .filter(|(_, found)| is_within(&found.from, &top) || is_within(&found.to, &top))
        .collect();
    let mut answer = json!({"file": file.path, "sha256": hash, "uid": scene.uid().map(|uid| uid.to_string()), "format_version": scene.format(), "root_type": tree[0].class()});
    answer["root"] = json!({"name": tree[0].top().node().name, "type": tree[0].class(), "path": ".", "handle": handle(hash, "")});
    (answer["connections"], answer["connection_page"]) = cx.page_in(3, &connections, |(at, found)| {
        json!({"signal": found.signal, "from": shown(&found.from), "to": shown(&found.to), "method": found.method, "line": scene.sections()[*at].line()})
    });
    Ok(cx.paged(answer, "nodes", &order, show))
}

/// List the @export variables of a scene's nodes, with the value that applies to each and where it is from.
#[derive(Deserialize, JsonSchema)]
struct Exports {
    scene: String,
    node: Option<String>,
}

fn exports(cx: &mut Context, Exports { scene, node }: Exports) -> Result<Json> {
    let ((file, scene), view) = (cx.document(&scene, Kind::Scene)?, &cx.view);
    let (tree, only) = (view.tree(&scene)?, node.map(|node| walk("", &node)));
    if let Some(path) = only.as_ref().filter(|path| !tree.contains_key(*path)) {
        return Err(error!(NotFound, "there is no node `{path}`{}", nearest(path, tree.keys())));
    }
    let scripted = tree.iter().filter(|(path, placed)| {
        only.as_ref().is_none_or(|only| only == *path) && script(view, placed).is_some()
    });
    Ok(cx.paged(json!({"file": file.path}), "nodes", &scripted.collect::<Vec<_>>(), |(path, placed)| {
        let object = view.object(placed);
        let members = object.scripts.iter().rev().flat_map(|source| source.script.members().map(move |symbol| (source, symbol)));
        let export = |(source, symbol): (&toolyard_godot::Source, &toolyard_gdscript::Symbol)| {
            let Member::Variable(variable) = &symbol.kind else { return None };
            let stored = placed.text(&symbol.name).map(|(text, layer)| (text, &layer.scene.path));
            let from = match stored {
                Some((_, file)) if *file == scene.path => "scene",
                Some(_) => "instanced_scene",
                None if variable.value.is_some() => "script_default",
                None => "none",
            };
            let value = stored.map(|(text, _)| text).or(variable.value.as_deref()).map(gist);
            Some(json!({"name": symbol.name, "annotation": variable.export.as_deref()?, "type": variable.type_name(), "script": source.path, "default": variable.value.as_deref().map(gist), "value": value, "source": from}))
        };
        json!({"node": shown(path), "script": script(view, placed), "unread_script": object.unread, "exports": members.filter_map(export).take(100).collect::<Json>()})
    }))
}

/// Find nodes in all scenes. Each criterion that is given must hold.
#[derive(Deserialize, JsonSchema)]
struct Find {
    /// An engine class exactly, or a class_name
    #[serde(rename = "type")]
    class: Option<String>,
    group: Option<String>,
    /// With * and ?
    name: Option<String>,
    script: Option<String>,
    property: Option<String>,
    /// As the file spells it
    value: Option<String>,
    /// Globs
    #[serde(default)]
    include: Vec<String>,
    #[serde(default)]
    exclude: Vec<String>,
}

fn find(cx: &mut Context, given: Find) -> Result<Json> {
    require!(given.value.is_none() || given.property.is_some(), InvalidInput, "`value` needs `property`");
    let selection = Selection::new(&given.include, &given.exclude)?;
    let wild = |name: &String| {
        regex::Regex::new(&format!("^{}$", regex::escape(name).replace(r"\*", ".*").replace(r"\?", ".")))
    };
    let pattern =
        given.name.as_ref().map(wild).transpose().map_err(|error| error!(InvalidInput, "`name`: {error}"))?;
    let by_class = given.class.as_ref().and_then(|class| cx.view.script_class(class));
    let scripts: Vec<_> = given
        .script
        .map(|script| cx.file(&script))
        .transpose()?
        .map(|file| file.path.clone())
        .into_iter()
        .chain(by_class.clone())
        .collect();
    let answer = cx.coverage(json!({}));
    let found = cx.gather(|view, file, found| {
        let Some(scene) = file.scene().filter(|_| selection.has(&file.path)) else { return };
        let is_class =
            |class: &Name| by_class.is_some() || given.class.as_ref().is_none_or(|wanted| wanted == class);
        for (at, node) in scene.nodes().filter(|(_, node)| {
            node.class.as_ref().is_none_or(is_class)
                && pattern.as_ref().is_none_or(|pattern| pattern.is_match(&node.name))
        }) {
            let Ok(placed) = view.node_at(scene, at) else { continue };
            let stored = |key: &String| placed.text(key).map(|(text, _)| text);
            let is_spelled = |text: &str| {
                given.value.as_deref().map(str::trim).is_none_or(|value| {
                    value == text || value == text.trim_start_matches('&').trim_matches('"')
                })
            };
            if (given.class.is_none() || placed.class().is_some_and(is_class))
                && given.group.as_ref().is_none_or(|group| placed.groups().any(|own| own == group))
                && given.property.as_ref().is_none_or(|key| stored(key).is_some_and(is_spelled))
                && scripts.iter().all(|script| view.object(&placed).runs(script))
            {
                found.push((Arc::clone(scene), at, node.path.clone()));
            }
        }
    });
    if let Some(class) =
        given.class.as_ref().filter(|_| found.is_empty() && !cx.view.may_have_other_classes())
    {
        super::types::known(&cx.view, class)?;
    }
    Ok(cx.paged(answer, "nodes", &found, |(scene, at, path)| {
        let placed = cx.view.node_at(scene, *at).unwrap_or_default();
        let value = given.property.as_ref().and_then(|key| placed.text(key)).map(|(text, _)| gist(text));
        json!({"scene": scene.path, "path": shown(path), "type": placed.class(), "script": script(&cx.view, &placed), "instance": instance(&cx.view, &placed), "line": scene.sections()[*at].line(), "value": value})
    }))
}

/// Get a .tres file's class, properties and sub-resources; or a scene's sub-resources.
#[derive(Deserialize, JsonSchema)]
struct ResourceTree {
    resource: String,
}

fn resource_tree(cx: &mut Context, ResourceTree { resource }: ResourceTree) -> Result<Json> {
    let (file, view) = (cx.file(&resource)?, &cx.view);
    let scene = file.scene().ok_or_else(|| file.refusal("a resource"))?;
    let body = scene.body().map(|at| &scene.sections()[at]);
    let script = body.and_then(|body| view.named(scene, &body.get("script")?));
    let mut answer = json!({"file": file.path, "sha256": view.project.sha256(&file)?, "uid": scene.uid().map(|uid| uid.to_string()), "format_version": scene.format(), "root_type": scene.class(), "script": target(script)});
    (answer["properties"], answer["page"]) =
        cx.page_in(2, body.map_or(&[], Section::properties), |entry| property(view, scene, entry));
    let internal = scene.heads().iter().zip(scene.sections()).filter_map(|(head, section)| {
        if let Head::Internal { id, class } = head { Some((id, class, section)) } else { None }
    });
    (answer["sub_resources"], answer["sub_resource_page"]) = cx.page_in(1, &internal.collect::<Vec<_>>(), |(id, class, section)| {
        json!({"id": id, "type": class, "line": section.line(), "property_count": section.properties().len(), "properties": properties(view, scene, section)})
    });
    Ok(answer)
}
