//! The project as a whole: its summary, files and UIDs.

use toolyard_godot::{
    path::{self, SETTINGS},
    settings::{self, MAIN_SCENE, PLUGINS},
};
use toolyard_tscn::{Uid, Value};

use super::prelude::*;

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::read::<_, Nothing>("project.info.get", EVERY, info),
        Declared::read::<_, Page>("project.discover", EVERY, discover),
        Declared::read::<_, Page>("project.uid.get", EVERY, uid_get),
        Declared::change("project.uid.update", Effect::Replace, uid_update),
    ]
}

pub(crate) fn summary(view: &View) -> Result<Json> {
    let file = view.file(SETTINGS)?;
    let document = file.config().ok_or_else(|| file.refusal("a project's settings"))?;
    let text = |name: &str| {
        view.setting(&format!("application/config/{name}"))
            .and_then(|value| value.as_str().map(|text| cut(text, 1000).to_owned()))
    };
    Ok(json!({
        "name": text("name"),
        "description": text("description"),
        "version": text("version"),
        "icon": text("icon"),
        "features": view.features(),
        "config_version": view.setting("config_version").and_then(|version| version.as_f64()).map(|version| version as i64),
        "main_scene": view.setting(MAIN_SCENE).and_then(|scene| view.locate("", scene.as_str()?, None)),
        "autoload_count": settings::autoloads(document).len(),
        "input_action_count": settings::entries(document).filter(|(name, _)| name.starts_with("input/")).count(),
        "enabled_plugin_count": view.setting(PLUGINS).as_ref().map_or(&[][..], Value::items).len(),
    }))
}

/// Summarise the project: its name, Godot version and main scene.
#[derive(Deserialize, JsonSchema)]
struct Info {}

fn info(cx: &mut Context, Info {}: Info) -> Result<Json> {
    summary(&cx.view)
}

/// List the project's files by kind, leaving out .uid and .import files.
#[derive(Deserialize, JsonSchema)]
struct Discover {}

fn discover(cx: &mut Context, Discover {}: Discover) -> Result<Json> {
    let files: Vec<_> = cx.view.index().files.iter().filter(|file| file.kind != Kind::Sidecar).collect();
    Ok(cx.paged(json!({}), "files", &files, |file| json!({"file": file.path, "role": file.kind})))
}

/// A file that records a UID, as the file that it is of.
fn record(view: &View, file: &File) -> Json {
    let owner = path::subject(&file.path);
    let source = match &file.content {
        Content::Scene(_) => "document_header",
        Content::Import(_) => "import_sidecar",
        _ => "uid_sidecar",
    };
    let is_there = |file: &&Arc<File>| view.index().get(path::subject(&file.path)).is_some();
    let status = match (
        view.index().get(owner),
        file.uid.into_iter().flat_map(|uid| view.index().recording(uid)).filter(is_there).count(),
    ) {
        (None, _) => "orphaned",
        (_, 1) => "resolved",
        _ => "conflict",
    };
    json!({"uid": file.uid.map(|uid| uid.to_string()), "path": owner, "source": source, "status": status})
}

/// Look up a UID's file or a file's UID. With neither, list them all.
#[derive(Deserialize, JsonSchema)]
struct UidGet {
    uid: Option<String>,
    path: Option<String>,
}

fn uid_get(cx: &mut Context, UidGet { uid, path }: UidGet) -> Result<Json> {
    let (view, index) = (&cx.view, cx.view.index());
    let records: Vec<_> = match (uid, path) {
        (Some(uid), None) => {
            index.recording(uid.parse::<Uid>().map_err(|cause| error!(InvalidInput, "{cause}"))?).collect()
        }
        (None, Some(given)) => {
            let path = cx.file(&given)?.path.clone();
            [""].into_iter()
                .chain(path::SIDECARS)
                .filter_map(|ending| index.get(&format!("{path}{ending}")))
                .filter(|file| file.uid.is_some())
                .collect()
        }
        (None, None) => {
            return Ok(cx.paged(
                json!({}),
                "entries",
                &index.files.iter().filter(|file| file.uid.is_some()).collect::<Vec<_>>(),
                |file| record(view, file),
            ));
        }
        _ => return Err(error!(InvalidInput, "give `uid` or `path`, not both")),
    };
    let mut records: Vec<_> = records.into_iter().map(|file| record(view, file)).collect();
    records.sort_by_key(|record| record["status"] == "orphaned");
    let mut answer =
        records.first().cloned().unwrap_or(json!({"uid": null, "path": null, "status": "unknown"}));
    let users = answer["path"]
        .as_str()
        .and_then(|path| index.position(path))
        .into_iter()
        .flat_map(|at| index.graph().to(at));
    let users: Vec<_> = users.filter(|edge| edge.link.is_external()).collect();
    answer["records"] = cx.some(4, records).into();
    Ok(cx.paged(answer, "references", &users, |edge| super::dependencies::edge(view, *edge)))
}

/// Give a file a UID if it has none or shares one with another, and mend the scenes that use it.
#[derive(Deserialize, JsonSchema)]
struct UidUpdate {
    target: String,
}

fn uid_update(cx: &mut Context, UidUpdate { target }: UidUpdate) -> Result<Json> {
    let path = cx.file(&target)?.path.clone();
    let uid = cx.view.repair_uid(&path)?;
    cx.subject = Some(path);
    Ok(json!({"uid": uid.to_string()}))
}
