//! Unused files, and cycles.

use super::*;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Audited {
    Unused,
    Cycles,
}

/// List the files that nothing reaches from the settings and export presets (the default), or the cycles
/// among files.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Audit {
    view: Option<Audited>,
    /// Globs
    #[serde(default)]
    include: Vec<String>,
    #[serde(default)]
    exclude: Vec<String>,
}

pub(super) fn audit(cx: &mut Context, Audit { view, include, exclude }: Audit) -> Result<Json> {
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
                ["import", "uid"]
                    .into_iter()
                    .filter_map(|ending| index.position(&format!("{}.{ending}", index.files[at].path))),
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
