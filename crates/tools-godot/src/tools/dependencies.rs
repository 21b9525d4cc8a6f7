//! Which file uses which: lists, unused files and cycles.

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
        Declared::read::<_, Page>("project.dependencies.audit", EVERY, audit),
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
    let at = index.position(path).ok_or_else(|| {
        error!(NotFound, "Godot does not look at {path}: it is hidden, or under a .gdignore")
    })?;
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

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Audited {
    Unused,
    Cycles,
}

/// List the files that nothing reaches from the settings and export presets (the default), or the cycles
/// among files.
#[derive(Deserialize, JsonSchema)]
struct Audit {
    view: Option<Audited>,
    /// Globs
    #[serde(default)]
    include: Vec<String>,
    #[serde(default)]
    exclude: Vec<String>,
}

fn audit(cx: &mut Context, Audit { view, include, exclude }: Audit) -> Result<Json> {
    let (selection, answer) = (Selection::new(&include, &exclude)?, cx.coverage(json!({})));
    match view {
        Some(Audited::Cycles) => Ok(cycles(cx, &selection, answer)),
        _ => Ok(unused(cx, &selection, answer)),
    }
}

/// The files that are used whatever else is.
fn roots(view: &View) -> Vec<usize> {
    let index = view.index();
    let presets =
        index.get("export_presets.cfg").and_then(|file| file.config()).into_iter().flat_map(entries);
    let filters: Vec<_> = presets
        .filter(|(name, _)| name.ends_with("/include_filter"))
        .filter_map(|(_, entry)| entry.value().as_str().map(String::from))
        .collect();
    // Here `*` crosses folders, and case does not count.
    let glob = |glob: &str| {
        globset::GlobBuilder::new(glob.trim().trim_start_matches("res://"))
            .case_insensitive(true)
            .build()
            .ok()
    };
    let globs = filters
        .iter()
        .flat_map(|list| list.split(','))
        .filter(|glob| !glob.trim().is_empty())
        .filter_map(glob);
    let exported =
        globs.fold(&mut globset::GlobSet::builder(), |set, glob| set.add(glob)).build().unwrap_or_default();
    let has_layout = view.setting("audio/buses/default_bus_layout").is_some();
    let is_root = |file: &File| {
        matches!(&*file.path, SETTINGS | "export_presets.cfg" | "override.cfg")
            || (file.path == "default_bus_layout.tres" && !has_layout)
            || has_extension(&file.path, &["gdextension"])
            || file.script().is_some_and(|script| matches!(&script.extends, Some(toolyard_gdscript::Base::Class(base)) if base == "EditorScript"))
            || exported.is_match(&file.path)
    };
    (0..index.files.len()).filter(|&at| is_root(&index.files[at])).collect()
}

fn unused(cx: &mut Context, selection: &Selection, mut answer: Json) -> Json {
    cx.is_inferred = true;
    let (view, index) = (&cx.view, cx.view.index());
    let (graph, roots) = (index.graph(), roots(view));
    let (mut is_used, mut queue) = (vec![false; index.files.len()], roots.clone());
    // An import's products stand for its source.
    let products = index.files.iter().filter_map(|file| {
        if let Content::Import(import) = &file.content {
            Some((import, index.position(path::owner(&file.path)?)?))
        } else {
            None
        }
    });
    let sources: foldhash::HashMap<_, _> = products
        .flat_map(|(import, source)| import.products.iter().map(move |product| (product, source)))
        .collect();
    while let Some(at) = queue.pop() {
        if !std::mem::replace(&mut is_used[at], true) {
            queue.extend(graph.from(at).iter().filter_map(|edge| edge.to));
            queue.extend(
                graph.from(at).iter().filter_map(|edge| sources.get(edge.reference(index).path.as_ref()?)),
            );
            queue.extend(
                index
                    .files
                    .get(at + 1)
                    .filter(|next| path::owner(&next.path) == Some(&index.files[at].path))
                    .map(|_| at + 1),
            );
        }
    }
    let scripts = index.files.iter().filter_map(|file| Some((&file.path, file.script()?)));
    let computed: Vec<_> = scripts
        .flat_map(|(file, script)| {
            script.loads.iter().filter(|load| load.how == Loading::Computed).map(move |load| (file, load))
        })
        .collect();
    let site = |(file, load): &(&Name, &toolyard_gdscript::Load)| json!({"file": file, "line": load.line, "prefix": cut(&load.path, 200)});
    let broken = broken(view);
    answer["roots"] = cx.some(8, roots.iter().map(|&at| json!(index.files[at].path))).into();
    (answer["dynamic_loads"], answer["dynamic_load_count"]) =
        (cx.some(8, computed.iter().map(site)).into(), computed.len().into());
    (answer["broken_references"], answer["broken_reference_count"]) =
        (cx.some(8, broken.iter().map(|found| edge(view, *found))).into(), broken.len().into());
    let is_listed = |file: &File| {
        !matches!(file.kind, Kind::Sidecar | Kind::Settings | Kind::Other) && selection.has(&file.path)
    };
    let unused: Vec<_> =
        (0..index.files.len()).filter(|&at| !is_used[at] && is_listed(&index.files[at])).collect();
    cx.paged(answer, "unused", &unused, |&at| {
        let file = &index.files[at];
        let users: Vec<_> = graph.to(at).map(|edge| &index.files[edge.from].path).filter(|user| path::owner(user).is_none()).take(10).collect();
        let may_load = |(_, load): &&(&Name, &toolyard_gdscript::Load)| load.path.strip_prefix("res://").is_some_and(|start| file.path.starts_with(start));
        let reason = if users.is_empty() { "unreferenced" } else { "referenced_only_by_unused" };
        json!({"path": file.path, "kind": file.kind, "reason": reason, "referrers": users, "may_be_loaded_by": computed.iter().filter(may_load).take(10).map(site).collect::<Json>()})
    })
}

type Follows = fn(Link) -> bool;

/// The sets of files that all reach one another by the links that `follows` takes.
fn knots(index: &Index, follows: Follows) -> Vec<Vec<usize>> {
    let links = index
        .graph()
        .edges
        .iter()
        .filter(|edge| follows(edge.link))
        .filter_map(|edge| Some((edge.from as u32, edge.to? as u32)));
    let graph = DiGraph::<(), ()>::from_edges(links.filter(|(from, to)| from != to));
    kosaraju_scc(&graph)
        .into_iter()
        .filter(|set| set.len() > 1)
        .map(|set| set.iter().map(|node| node.index()).collect())
        .collect()
}

fn cycles(cx: &Context, selection: &Selection, answer: Json) -> Json {
    let index = cx.view.index();
    let kinds: [(_, Follows); 3] = [
        ("inheritance", |link| link == Link::Extends),
        ("resource_load", Link::is_external),
        ("tolerated", |_| true),
    ];
    let mut found = BTreeMap::new();
    for (kind, follows) in kinds {
        for mut members in knots(index, follows)
            .into_iter()
            .filter(|members| members.iter().any(|&at| selection.has(&index.files[at].path)))
        {
            members.sort_unstable();
            found.entry(members).or_insert((kind, follows));
        }
    }
    let mut found: Vec<_> = found.into_iter().collect();
    found.sort_by_key(|(_, (kind, _))| *kind);
    cx.paged(answer, "cycles", &found, |(members, (kind, follows))| {
        // Following users from one member leads back to it by a shortest ring.
        let (first, path) = (members[0], |at: usize| &index.files[at].path);
        let found_by: foldhash::HashMap<_, _> = index.graph().dependents(&[first], follows).into_iter().enumerate().map(|(order, edge)| (edge.from, (order, edge.to))).collect();
        let next = index.graph().from(first).iter().filter(|edge| follows(edge.link)).filter_map(|edge| Some((found_by.get(&edge.to?)?.0, edge.to?))).min().map(|(_, next)| next);
        let ring = std::iter::successors(next, |at| found_by.get(at)?.1);
        let witness: Vec<_> = [first].into_iter().chain(ring).take(50).map(path).collect();
        let named: Vec<_> = members.iter().take(50).map(|&at| path(at)).collect();
        json!({"classification": kind, "breaks_loading": *kind != "tolerated", "member_count": members.len(), "members": named, "witness": witness})
    })
}
