//! The editor's own settings and shortcuts, which all of the user's projects share.

use std::collections::BTreeMap;

use serde::Serialize;
use toolyard_godot::{nearest, value::live::Slot};

use super::*;

/// These hold paths, hosts or credentials.
const WITHHELD: [&str; 5] = ["export/", "filesystem/file_server/", "network/", "version_control/", "dotnet/"];
const SECRETS: [&str; 5] = ["password", "secret", "token", "api_key", "credential"];
/// These choose programs to start or places to download from, or have the editor import by itself.
const FIXED: [&str; 9] = [
    "asset_library/",
    "asset_store/",
    "docks/filesystem/other_file_extensions",
    "docks/filesystem/textfile_extensions",
    "filesystem/external_programs/",
    "filesystem/import/",
    "filesystem/tools/",
    "import_resources_when_unfocused",
    "text_editor/external/",
];

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::read::<_, Page>("editor.preferences.get", EDITOR, get),
        Declared::engine("editor.preferences.set", EDITOR, Effect::Replace, set),
        Declared::read::<_, Page>("editor.shortcuts.get", EDITOR, shortcuts),
        Declared::engine("editor.shortcuts.set", EDITOR, Effect::Replace, bind),
    ]
}

fn items(found: &Json) -> Result<Vec<Json>> {
    crate::tool::parse(&found["items"])
}

/// A setting as a caller may see it.
fn vetted(setting: &Json) -> Json {
    let (name, mut shown) = (setting["name"].as_str().unwrap_or_default(), setting.clone());
    let is_text = matches!(
        setting["type"].as_str(),
        Some("String" | "StringName" | "Dictionary" | "Array" | "PackedStringArray")
    ) && setting["choices"].is_null();
    let is_secret = is_text && (name.ends_with("key") || SECRETS.iter().any(|word| name.contains(word)));
    if setting["is_place"] == true || is_secret || WITHHELD.iter().any(|start| name.starts_with(start)) {
        return json!({"name": name, "withheld": true, "writable": false});
    }
    shown.as_object_mut().map(|fields| fields.shift_remove("is_place"));
    merge(
        &mut shown,
        json!({"changed": setting["value"] != setting["default"], "writable": !FIXED.iter().any(|part| name.contains(part))}),
    );
    shown
}

/// A page of what was found, and the names that were not.
fn page(cx: &Context, key: &str, found: &[Json], names: Option<Vec<String>>) -> Json {
    let unknown: Vec<_> =
        names.into_iter().flatten().filter(|name| found.iter().all(|one| one["name"] != *name)).collect();
    cx.paged(json!({"unknown": unknown}), key, found, Json::clone)
}

/// Read the settings of the user's editor, but for paths and secrets.
#[derive(Deserialize, JsonSchema)]
struct Get {
    settings: Option<Vec<String>>,
    prefix: Option<String>,
}

fn get(cx: &mut Context, Get { settings, prefix }: Get) -> Result<Json> {
    let found =
        items(&Editor::current(cx)?.ask("preferences", json!({"names": settings, "prefix": prefix}))?)?;
    Ok(page(cx, "settings", &found.iter().map(vetted).collect::<Vec<_>>(), settings))
}

/// The entry of this name, or the nearest name.
fn named<'a>(all: &'a [Json], name: &str) -> Result<&'a Json> {
    let found = all.iter().find(|one| one["name"] == name);
    found.ok_or_else(|| {
        error!(
            NotFound,
            "the editor has no `{name}`{}",
            nearest(name, all.iter().filter_map(|one| one["name"].as_str()))
        )
    })
}

/// Refuses what the editor's own dialog would not take.
fn check_hint(setting: &Json, value: &str) -> Result<()> {
    let (range, number) = (setting["range"].as_str().unwrap_or_default(), value.parse::<f64>().ok());
    let bound = |at: usize, unless: &str| {
        range.split(',').nth(at).filter(|_| !range.contains(unless))?.trim().parse::<f64>().ok()
    };
    let is_outside = number.is_some_and(|number| {
        bound(0, "or_less").is_some_and(|low| number < low)
            || bound(1, "or_greater").is_some_and(|high| number > high)
    });
    require!(!is_outside, InvalidInput, "{value} is outside the range {range}");
    let words = setting["choices"].as_str().filter(|_| number.is_none());
    require!(
        words.is_none_or(|words| words
            .split(',')
            .any(|word| word.split('/').any(|part| format!("{part:?}") == value)
                || format!("{word:?}") == value)),
        InvalidInput,
        "it is one of {}",
        words.unwrap_or_default()
    );
    Ok(())
}

/// Change settings of the user's editor, for every project. None changes unless all are valid.
#[derive(Deserialize, JsonSchema)]
struct Set {
    /// Values by name
    settings: BTreeMap<String, Json>,
}

fn set(cx: &mut Context, Set { settings }: Set) -> Result<Json> {
    let editor = Editor::current(cx)?;
    let all = items(&editor.ask("preferences", json!({}))?)?;
    let text = |name: &String, given: &Json| {
        let setting = named(&all, name)?;
        require!(
            vetted(setting)["writable"] == true,
            PermissionDenied,
            "it is a path, a program, a host or a secret, for the user alone to change"
        );
        let choices = setting["choices"].as_str().filter(|_| setting["type"] == "int").map(Into::into);
        let (text, _) = cx.view.live_value(
            given,
            &Slot { name: setting["type"].as_str().unwrap_or_default().into(), choices, now: None },
        )?;
        require!(
            !text.contains("Resource(") && !text.contains("Object(") || text.starts_with('"'),
            InvalidInput,
            "a setting holds no resource"
        );
        check_hint(setting, &text).map(|()| text)
    };
    let values = settings
        .iter()
        .map(|(name, given)| Ok((name, text(name, given).map_err(|error| error.at(name))?)))
        .collect::<Result<BTreeMap<_, _>>>()?;
    let after = items(&editor.change(
        "set_preferences",
        json!({"values": values}),
        WORK_MS,
        "editor.preferences.get",
    )?)?;
    let changed = after.iter().filter_map(|new| {
        let (old, name) = (all.iter().find(|old| old["name"] == new["name"])?, new["name"].as_str()?);
        let is_told = settings.contains_key(name) || old["value"] != new["value"] && vetted(new)["withheld"] != true;
        is_told.then(|| json!({"name": name, "asked": settings.contains_key(name), "before": old["value"], "after": new["value"], "restart_required": new["restart_required"]}))
    });
    Ok(json!({"settings": cx.some(1, changed)}))
}

/// Read the shortcuts and built-in actions of the user's editor.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Shortcuts {
    shortcuts: Option<Vec<String>>,
    prefix: Option<String>,
    #[serde(default)]
    changed_only: bool,
}

fn shortcuts(cx: &mut Context, Shortcuts { shortcuts, prefix, changed_only }: Shortcuts) -> Result<Json> {
    let mut found =
        items(&Editor::current(cx)?.ask("shortcuts", json!({"names": shortcuts, "prefix": prefix}))?)?;
    found.retain(|one| !changed_only || one["changed"] == true);
    Ok(page(cx, "shortcuts", &found, shortcuts.filter(|_| !changed_only)))
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Way {
    Keycode,
    Physical,
    Label,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stroke {
    key: String,
    r#match: Option<Way>,
    shift: Option<bool>,
    alt: Option<bool>,
    ctrl: Option<bool>,
    meta: Option<bool>,
    command_or_control: Option<bool>,
    text: Option<String>,
}

/// Bind shortcuts of the user's editor, for every project.
#[derive(Deserialize, JsonSchema)]
struct Bind {
    /// By name: "default", or a list of {key, shift?, alt?, ctrl?, meta?, command_or_control?}
    shortcuts: BTreeMap<String, Json>,
}

fn bind(cx: &mut Context, Bind { shortcuts }: Bind) -> Result<Json> {
    let (editor, names): (_, Vec<_>) = (Editor::current(cx)?, shortcuts.keys().collect());
    let all = items(&editor.ask("shortcuts", json!({}))?)?;
    for (name, given) in &shortcuts {
        named(&all, name)?;
        (*given != "default")
            .then(|| crate::tool::parse::<Vec<Stroke>>(given))
            .transpose()
            .map_err(|error| error.at(name))?;
    }
    let after = items(&editor.change(
        "set_shortcuts",
        json!({"values": shortcuts, "names": names}),
        WORK_MS,
        "editor.shortcuts.get",
    )?)?;
    let told = |name: &&String| {
        Ok(
            json!({"name": name, "before": named(&all, name)?["events"], "after": named(&after, name)?["events"]}),
        )
    };
    Ok(json!({"shortcuts": names.iter().map(told).collect::<Result<Json>>()?}))
}
