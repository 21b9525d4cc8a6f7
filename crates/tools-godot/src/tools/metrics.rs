//! How large and how complex a project is.

use std::collections::BTreeMap;

use toolyard_gdscript::Kind as Member;
use toolyard_godot::scene::Scene;

use super::prelude::*;

pub(super) fn tools() -> Vec<Declared> {
    vec![Declared::read::<_, Page>("project.metrics.get", EVERY, metrics)]
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Measured {
    Statistics,
    Complexity,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Subject {
    Functions,
    Scenes,
}

/// Three measures of functions, then three of scenes.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(description = "")]
enum Sort {
    Cyclomatic,
    Lines,
    Nesting,
    Nodes,
    Depth,
    Instances,
}

/// Count files, lines and nodes (the default), or rank functions or scenes by complexity.
#[derive(Deserialize, JsonSchema)]
struct Metrics {
    view: Option<Measured>,
    subject: Option<Subject>,
    sort: Option<Sort>,
    min_cyclomatic: Option<u32>,
    min_lines: Option<u32>,
    min_nesting: Option<u32>,
    min_nodes: Option<u32>,
    min_depth: Option<u32>,
}

fn metrics(cx: &mut Context, given: Metrics) -> Result<Json> {
    let answer = cx.coverage(json!({}));
    let minimums =
        [given.min_cyclomatic, given.min_lines, given.min_nesting, given.min_nodes, given.min_depth, None];
    if !matches!(given.view, Some(Measured::Complexity)) {
        require!(
            given.subject.is_none() && given.sort.is_none() && minimums == [None; 6],
            InvalidInput,
            "that needs `view` to be complexity"
        );
        return Ok(statistics(cx, answer));
    }
    let (is_scenes, files) = (matches!(given.subject, Some(Subject::Scenes)), &cx.view.index().files);
    let own = if is_scenes { 3..6 } else { 0..3 };
    let sort = given.sort.map_or(own.start, |sort| sort as usize);
    let is_apt = own.contains(&sort)
        && minimums.iter().enumerate().all(|(at, minimum)| minimum.is_none() || own.contains(&at));
    require!(
        is_apt,
        InvalidInput,
        "functions have cyclomatic, lines and nesting; scenes have nodes, depth and instances"
    );
    let mut ranked: Vec<_> = if is_scenes {
        files
            .iter()
            .filter_map(|file| {
                Some((measures(file.scene().filter(|scene| scene.is_scene())?), &file.path, None))
            })
            .collect()
    } else {
        let symbols = files
            .iter()
            .filter_map(|file| Some((&file.path, file.script()?)))
            .flat_map(|(path, script)| script.symbols.iter().map(move |symbol| (path, symbol)));
        symbols
            .filter_map(|(path, symbol)| {
                if let Member::Function(it) = &symbol.kind {
                    Some(([it.cyclomatic, it.lines, it.nesting], path, Some((symbol, it.is_damaged))))
                } else {
                    None
                }
            })
            .collect()
    };
    ranked.retain(|(measures, ..)| {
        measures.iter().zip(&minimums[own.clone()]).all(|(measure, minimum)| Some(*measure) >= *minimum)
    });
    ranked.sort_by_key(|(measures, ..)| std::cmp::Reverse(measures[sort - own.start]));
    Ok(cx.paged(answer, if is_scenes { "scenes" } else { "functions" }, &ranked, |([first, second, third], path, function)| match function {
        Some((it, is_damaged)) => json!({"file": path, "name": it.name, "owner": it.owner, "line": it.line, "cyclomatic": first, "lines": second, "nesting": third, "damaged": is_damaged}),
        None => json!({"file": path, "nodes": first, "depth": second, "instances": third}),
    }))
}

/// Its nodes, their greatest depth, and its instances.
fn measures(scene: &Scene) -> [u32; 3] {
    scene.nodes().fold([0; 3], |[nodes, depth, instances], (_, node)| {
        [
            nodes + 1,
            depth.max(node.path.split_terminator('/').count() as u32),
            instances + u32::from(node.instance.is_some()),
        ]
    })
}

fn statistics(cx: &Context, mut answer: Json) -> Json {
    let (mut kinds, mut extensions) = (BTreeMap::<_, [u64; 2]>::new(), BTreeMap::<_, [u64; 2]>::new());
    let (mut code, mut text, files) =
        (BTreeMap::<_, u32>::new(), BTreeMap::<_, u32>::new(), &cx.view.index().files);
    for file in files {
        let extension = toolyard_godot::node_path::name(&file.path)
            .rsplit_once('.')
            .map_or("", |(_, extension)| extension);
        for [count, bytes] in [
            kinds.entry(file.kind).or_default(),
            extensions.entry(Name::from_str_to_lowercase(extension)).or_default(),
        ] {
            (*count, *bytes) = (*count + 1, *bytes + file.size);
        }
        if let Some(script) = file.script() {
            let count = |is: fn(&Member) -> bool| {
                script.symbols.iter().filter(|symbol| is(&symbol.kind)).count() as u32
            };
            let counts = [
                ("files", 1),
                ("code_lines", script.lines.code),
                ("comment_lines", script.lines.comment),
                ("blank_lines", script.lines.blank),
                ("class_names", script.class_name.is_some().into()),
                ("tool_scripts", script.is_tool.into()),
                ("inner_classes", count(|kind| matches!(kind, Member::Class(_)))),
                ("functions", count(|kind| matches!(kind, Member::Function(_)))),
                ("signals", count(|kind| matches!(kind, Member::Signal(_)))),
                ("members", count(|kind| matches!(kind, Member::Variable(_) | Member::Constant(_)))),
                (
                    "exported_variables",
                    count(|kind| matches!(kind, Member::Variable(variable) if variable.export.is_some())),
                ),
            ];
            counts.into_iter().for_each(|(key, count)| *code.entry(key).or_default() += count);
        } else if let Some(scene) = file.scene() {
            let ([nodes, _, instances], scripted) = (
                measures(scene),
                scene.nodes().filter(|(at, _)| scene.sections()[*at].property("script").is_some()).count(),
            );
            let counts = [
                (if scene.is_scene() { "scenes" } else { "resources" }, 1),
                ("nodes", nodes),
                ("instances", instances),
                ("scripted_nodes", scripted as u32),
                ("connections", scene.connections().count() as u32),
            ];
            counts.into_iter().for_each(|(key, count)| *text.entry(key).or_default() += count);
        }
    }
    (answer["files"], answer["bytes"]) =
        (files.len().into(), files.iter().map(|file| file.size).sum::<u64>().into());
    answer["by_kind"] = kinds
        .iter()
        .map(|(kind, [files, bytes])| json!({"kind": kind, "files": files, "bytes": bytes}))
        .collect();
    (answer["gdscript"], answer["documents"]) = (json!(code), json!(text));
    cx.paged(
        answer,
        "by_extension",
        &Vec::from_iter(extensions),
        |(extension, [files, bytes])| json!({"extension": extension, "files": files, "bytes": bytes}),
    )
}
