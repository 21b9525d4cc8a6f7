//! What is wrong with a project, as far as its files show.

use foldhash::HashSet;
use toolyard_gdscript::Base;
use toolyard_godot::{
    Link, nearest,
    node_path::parent,
    path,
    scene::{Head, Scene, id},
};

use super::prelude::*;

pub(super) fn tools() -> Vec<Declared> {
    vec![Declared::read::<_, Page>("project.validate", EVERY, validate)]
}

/// One thing that is wrong.
#[derive(serde::Serialize)]
pub(super) struct Problem {
    file: Name,
    line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    column: Option<u32>,
    code: &'static str,
    message: String,
    /// Whether Godot is sure to mind.
    pub(super) certain: bool,
}

/// What is wrong in one file, apart from files that it names and that are not there.
pub(super) fn problems(view: &View, file: &File, found: &mut Vec<Problem>) {
    let mut report = |line, code, message| {
        found.push(Problem { file: file.path.clone(), line, column: None, code, message, certain: true })
    };
    match &file.content {
        Content::Broken(error) => {
            let line =
                error.details.iter().find(|(key, _)| *key == "line").and_then(|(_, line)| line.as_u64());
            // Godot 4 converts most of Godot 3's files as it loads them.
            let (line, certain) = (line.unwrap_or(1) as u32, !error.message.contains("Godot 3"));
            found.push(Problem {
                file: file.path.clone(),
                line,
                column: None,
                code: "unreadable",
                message: error.message.clone(),
                certain,
            });
        }
        Content::Scene(scene) => scene_problems(view, scene, &mut report),
        Content::Script(script) => {
            let line =
                |name: &str| script.uses.iter().find(|used| used.name == name).map_or(1, |used| used.line);
            if let Some(Base::Class(base)) = &script.extends
                && let Some(base) = base.split('.').next().filter(|base| script.member(base).is_none())
                && !view.classes().is(base, "Object")
                && view.script_class(base).is_none()
                && !view.may_have_other_classes()
            {
                report(
                    line(base),
                    "unknown_class",
                    format!("there is no class `{base}`{}", nearest(base, view.classes().names())),
                );
            }
            if let Some((name, other)) = script
                .class_name
                .as_ref()
                .and_then(|name| Some((name, &view.index().files[*view.index().classes().get(name)?].path)))
                && *other != file.path
            {
                report(1, "duplicate_class", format!("{other} is called `{name}` too"));
            }
            let diagnostics = script.diagnostics.iter().cloned();
            found.extend(diagnostics.map(|it| Problem {
                file: file.path.clone(),
                line: it.line,
                column: Some(it.column),
                code: it.code,
                message: it.message,
                certain: it.is_certain,
            }));
        }
        _ => {}
    }
}

/// Those, and each `extends` or `preload` of a file that is not there.
pub(super) fn script_problems(view: &View, file: &File, found: &mut Vec<Problem>) {
    problems(view, file, found);
    for named in file
        .references
        .iter()
        .filter(|named| matches!(named.link, Link::Extends | Link::Preload) && !named.is_name)
    {
        if view
            .locate(&file.path, &named.written, None)
            .is_none_or(|path| view.find(&path).is_ok_and(|file| file.is_none()))
        {
            let message = format!("there is no file {}", named.written);
            found.push(Problem {
                file: file.path.clone(),
                line: named.line,
                column: None,
                code: "missing_file",
                message,
                certain: false,
            });
        }
    }
}

fn scene_problems(view: &View, scene: &Arc<Scene>, report: &mut impl FnMut(u32, &'static str, String)) {
    if scene.document().has_bom() {
        report(1, "byte_order_mark", "Godot cannot load a file that starts with a byte order mark".into());
    }
    let (mut paths, mut resources) = (HashSet::default(), HashSet::default());
    let is_there = |paths: &HashSet<&str>, path: &str| {
        let is_inside = |branch: toolyard_godot::Tree| {
            branch.contains_key(path) || branch.values().any(|placed| placed.opaque.is_some())
        };
        paths.contains(path) || view.branch(scene, Some(path)).map_or(true, is_inside)
    };
    for (head, section) in scene.heads().iter().zip(scene.sections()) {
        let mut class = None;
        match head {
            Head::External(external) => _ = resources.insert(("ExtResource", external.id.clone())),
            Head::Internal { id, class: own } => {
                (_, class) = (resources.insert(("SubResource", id.clone())), Some(own))
            }
            Head::Node(node) => {
                if !node.path.is_empty() && !is_there(&paths, parent(&node.path)) {
                    report(
                        section.line(),
                        "missing_parent",
                        format!("the parent of `{}` is not there", node.path),
                    );
                } else if !node.is_declared()
                    && view.branch(scene, Some(&node.path)).is_ok_and(|branch| {
                        branch.values().all(|placed| placed.opaque.is_none())
                            && branch.get(&node.path).is_none_or(|placed| placed.layers.len() < 2)
                    })
                {
                    report(
                        section.line(),
                        "stale_override",
                        format!("this changes `{}`, which its scene no longer has", shown(&node.path)),
                    );
                }
                if !paths.insert(&node.path) {
                    report(
                        section.line(),
                        "duplicate_node",
                        format!("there are two nodes `{}`", shown(&node.path)),
                    );
                }
                class = node.class.as_ref();
            }
            Head::Connection(connection) => {
                for end in [&connection.from, &connection.to].into_iter().filter(|end| !is_there(&paths, end))
                {
                    report(
                        section.line(),
                        "missing_node",
                        format!("this connects `{end}`, which is not there"),
                    );
                }
            }
            _ => {}
        }
        if let Some(class) = class
            .filter(|class| view.classes().lineage(class).next().is_none() && !view.may_have_other_classes())
        {
            report(
                section.line(),
                "unknown_class",
                format!("there is no class `{class}`{}", nearest(class, view.classes().names())),
            );
        }
        for entry in section
            .attributes()
            .iter()
            .chain(section.properties())
            .filter(|entry| entry.text().contains("Resource("))
        {
            entry.value().visit(&mut |part| {
                for key in ["ExtResource", "SubResource"]
                    .into_iter()
                    .filter_map(|kind| Some((kind, id(part, kind)?)))
                    .filter(|key| !resources.contains(key))
                {
                    report(
                        entry.line().max(section.line()),
                        "undefined_resource",
                        format!("{}(\"{}\") is not defined above", key.0, key.1),
                    );
                }
            });
        }
    }
}

/// Find what is broken: files that do not parse, missing files and nodes, unknown classes, shared UIDs. It
/// does not run the engine.
#[derive(Deserialize, JsonSchema)]
struct Validate {}

fn validate(cx: &mut Context, Validate {}: Validate) -> Result<Json> {
    let (view, index) = (&cx.view, Arc::clone(cx.view.index()));
    let dangling = super::dependencies::broken(view);
    let problems = cx.gather(|view, file, found| {
        problems(view, file, found);
        let is_owned = |other: &&Arc<File>| index.get(path::subject(&other.path)).is_some();
        if let Some(other) = file
            .uid
            .and_then(|uid| index.recording(uid).take_while(|other| other.path != file.path).find(is_owned))
            .filter(|_| is_owned(&file))
        {
            let message =
                format!("{} has the same UID; project.uid.update gives this one its own", other.path);
            found.push(Problem {
                file: file.path.clone(),
                line: 1,
                column: None,
                code: "duplicate_uid",
                message,
                certain: true,
            });
        }
    });
    let verdict = if dangling.is_empty() { "no_absent_targets" } else { "absent_targets_found" };
    let mut answer = json!({"verdict": verdict, "valid": dangling.is_empty() && !problems.iter().any(|problem| problem.certain), "absent_target_count": dangling.len()});
    (answer["problems"], answer["problem_page"]) = cx.page_in(2, &problems, |problem| json!(problem));
    Ok(cx.paged(answer, "dangling", &dangling, |edge| super::dependencies::edge(view, *edge)))
}
