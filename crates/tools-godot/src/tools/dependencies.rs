//! Which file uses which.

mod audit;

use std::collections::BTreeMap;

use petgraph::{algo::kosaraju_scc, graph::DiGraph};
use toolyard_gdscript::Loading;
use toolyard_godot::{
    Edge, Index, Link,
    path::{self, SETTINGS, has_extension},
    settings::entries,
};

use super::{prelude::*, search::Selection};

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::read::<_, Page>("project.dependencies.get", EVERY, all),
        Declared::read::<_, Page>("scene.dependencies.get", EVERY, of_scene),
        Declared::read::<_, Page>("resource.dependencies.get", EVERY, of_resource),
        Declared::read::<_, Page>("project.dependencies.audit", EVERY, audit::audit),
    ]
}

fn is_resolved(view: &View, edge: Edge) -> bool {
    edge.to.is_some() || edge.reference(view.index()).path.as_ref().is_some_and(|path| view.exists(path))
}

pub(super) fn edge(view: &View, edge: Edge) -> Json {
    let (index, named) = (view.index(), edge.reference(view.index()));
    let target = edge.to.map_or(named.path.as_ref().unwrap_or(&named.written), |to| &index.files[to].path);
    let confidence = if edge.link.is_exact() { "exact" } else { "inferred" };
    json!({"kind": edge.link, "file": index.files[edge.from].path, "line": named.line, "target": cut(target, 500), "resolved": is_resolved(view, edge), "confidence": confidence})
}

/// The files that Godot would try to load, and not find.
pub(super) fn broken(view: &View) -> Vec<Edge> {
    // These settings name files that are only made on import, or folders.
    let is_made = |edge: &Edge| {
        edge.reference(view.index())
            .path
            .as_ref()
            .is_some_and(|path| has_extension(path, &["translation"]) || path.is_empty())
    };
    view.index()
        .graph()
        .edges
        .iter()
        .copied()
        .filter(|edge| edge.link.is_exact() && !is_resolved(view, *edge) && !is_made(edge))
        .collect()
}

/// List every use of one file by another.
#[derive(Deserialize, JsonSchema)]
struct All {}

fn all(cx: &mut Context, All {}: All) -> Result<Json> {
    let view = &cx.view;
    let autoloads =
        view.file(SETTINGS)?.config().map(toolyard_godot::settings::autoloads).unwrap_or_default();
    let answer = json!({"main_scene": super::summary(view)?["main_scene"], "autoloads": cx.some(4, autoloads.iter().map(|autoload| json!(autoload)))});
    Ok(cx.paged(answer, "edges", &view.index().graph().edges, |found| edge(view, *found)))
}

fn both_ways(cx: &Context, given: &str, kind: Kind) -> Result<Json> {
    let (path, index) = (&cx.document(given, kind)?.0.path, cx.view.index());
    let at = cx.position(path)?;
    let (uses, users) = (index.graph().from(at), index.graph().to(at).collect::<Vec<_>>());
    let mut answer = json!({"file": path, "dependency_total": uses.len()});
    (answer["dependents"], answer["dependent_page"]) = cx.page_in(2, &users, |found| edge(&cx.view, *found));
    Ok(cx.paged(answer, "dependencies", uses, |found| edge(&cx.view, *found)))
}

/// List the files that a scene uses, and those that use it.
#[derive(Deserialize, JsonSchema)]
struct OfScene {
    scene: String,
}

fn of_scene(cx: &mut Context, OfScene { scene }: OfScene) -> Result<Json> {
    both_ways(cx, &scene, Kind::Scene)
}

/// List the files that a resource uses, and those that use it.
#[derive(Deserialize, JsonSchema)]
struct OfResource {
    resource: String,
}

fn of_resource(cx: &mut Context, OfResource { resource }: OfResource) -> Result<Json> {
    both_ways(cx, &resource, Kind::Resource)
}
