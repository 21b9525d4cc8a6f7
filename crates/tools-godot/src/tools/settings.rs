//! The project's settings.

use toolyard_godot::{
    path::SETTINGS,
    settings::{self, MAIN_SCENE, Operation, PLUGINS},
    value::tagged,
};
use toolyard_tscn::Value;

use super::prelude::*;

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::read::<_, Page>("project.settings.get", BEYOND_CORE, get),
        Declared::change("project.settings.patch", Effect::Replace, patch),
    ]
}

/// Get the main scene, autoloads, input actions and plugins, and the other settings that project.godot holds.
#[derive(Deserialize, JsonSchema)]
struct Get {
    /// Only these others
    settings: Option<Vec<String>>,
    prefix: Option<String>,
}

fn get(cx: &mut Context, Get { settings, prefix }: Get) -> Result<Json> {
    let (view, file) = (&cx.view, cx.view.file(SETTINGS)?);
    let document = file.config().ok_or_else(|| file.refusal("a project's settings"))?;
    let text = |name: &str| view.setting(name).and_then(|value| value.as_str().map(String::from));
    let actions = settings::entries(document).filter_map(|(name, entry)| {
        Some(settings::action(name.strip_prefix("input/")?, &entry.value(), view.classes()))
    });
    let mut answer = json!({"sha256": view.project.sha256(&file)?, "name": text("application/config/name"), "main_scene": text(MAIN_SCENE)});
    answer["autoloads"] =
        cx.some(4, settings::autoloads(document).iter().map(|autoload| json!(autoload))).into();
    answer["enabled_plugins"] = cx
        .some(
            4,
            view.setting(PLUGINS)
                .as_ref()
                .map_or(&[][..], Value::items)
                .iter()
                .map(|plugin| json!(plugin.as_str())),
        )
        .into();
    answer["input_actions"] = cx.some(2, actions).into();
    let is_chosen = |name: &str| match (&settings, &prefix) {
        (None, None) => name.contains('/') && !name.starts_with("input/") && !name.starts_with("autoload/"),
        _ => {
            settings.iter().flatten().any(|wanted| wanted == name)
                || prefix.as_ref().is_some_and(|prefix| name.starts_with(prefix))
        }
    };
    let mut chosen: Vec<_> = settings::entries(document)
        .filter(|(name, _)| is_chosen(name))
        .map(|(name, entry)| (name, Some(entry)))
        .collect();
    let absent: Vec<_> =
        settings.iter().flatten().filter(|wanted| !chosen.iter().any(|(name, _)| name == wanted)).collect();
    chosen.extend(absent.into_iter().map(|name| (name.into(), None)));
    Ok(cx.paged(answer, "settings", &chosen, |(name, entry)| {
        let value = entry.filter(|entry| entry.text().len() <= 2000).map(|entry| tagged(&entry.value()));
        json!({"name": name, "present": entry.is_some(), "text": entry.map(|entry| cut(entry.text(), 2000)), "value": value})
    }))
}

/// Change project.godot, keeping its comments and all other lines.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Patch {
    operations: Vec<Operation>,
    expected_sha256: Option<String>,
}

fn patch(cx: &mut Context, Patch { operations, expected_sha256 }: Patch) -> Result<Json> {
    cx.view.expect(SETTINGS, expected_sha256.as_deref())?;
    cx.view.change_settings(&operations)?;
    cx.subject = Some(SETTINGS.into());
    Ok(json!({}))
}
