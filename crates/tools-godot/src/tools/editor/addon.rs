//! The plugin, and the editor's state as a whole.

use std::time::Duration;

use super::*;
use crate::addon::{self, Action};

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::read::<_, Nothing>("editor.status.get", EDITOR, status),
        Declared::read::<_, Nothing>("editor.addon.status", EDITOR, |cx, Compare {}| {
            addon::draft(&mut cx.view, Action::Status)
        }),
        Declared::change("editor.addon.install", Effect::Add, install),
        Declared::change("editor.addon.update", Effect::Replace, |cx, Update {}| {
            addon::draft(&mut cx.view, Action::Update)
        }),
        Declared::change("editor.addon.remove", Effect::Replace, |cx, Remove {}| {
            addon::draft(&mut cx.view, Action::Remove)
        }),
        Declared::engine("editor.addon.reload", EDITOR, Effect::Add, reload),
        Declared::engine("editor.restart", EDITOR, Effect::Change, restart),
    ]
}

/// Compare the editor plugin in addons/toolyard with this server's.
#[derive(Deserialize, JsonSchema)]
struct Compare {}

/// Make the editor plugin this server's. An edited file is kept as a backup.
#[derive(Deserialize, JsonSchema)]
struct Update {}

/// Disable the editor plugin and remove its files, but for edited ones.
#[derive(Deserialize, JsonSchema)]
struct Remove {}

/// Add the plugin that connects the user's editor. Without it, an open editor goes unnoticed and may save
/// over changes.
#[derive(Deserialize, JsonSchema)]
struct Install {
    /// Default: true
    enable: Option<bool>,
}

fn install(cx: &mut Context, Install { enable }: Install) -> Result<Json> {
    addon::draft(&mut cx.view, Action::Install { enable: enable.unwrap_or(true) })
}

/// Say whether the user's editor is connected, with its open scenes and scripts, what is unsaved, and the selection.
#[derive(Deserialize, JsonSchema)]
struct Status {}

fn status(cx: &mut Context, Status {}: Status) -> Result<Json> {
    let Some(editor) = Editor::find(cx)? else {
        return Ok(json!({"connected": false, "next": addon::advice(&cx.view)}));
    };
    let hello = &editor.bridge.hello;
    let mut answer = json!({"connected": true, "godot_version": hello.godot_version, "plugin_version": hello.plugin_version, "plugin_outdated": editor.is_outdated(), "headless": hello.headless});
    merge(&mut answer, editor.ask("status", json!({}))?);
    Ok(answer)
}

/// The status, once another plugin than this one's answers.
fn await_next(cx: &mut Context, old: &str, milliseconds: u64) -> Result<Json> {
    let is_new = || Editor::find(cx).ok()?.filter(|editor| editor.bridge.hello.instance != old).map(drop);
    let found = cx.asked.within(milliseconds).poll(Duration::from_millis(25), is_new);
    found.ok_or_else(|| error!(Uncertain, "the editor has not come back in {milliseconds} ms; check with editor.status.get and editor.dialogs.get"))?;
    status(cx, Status {})
}

/// Have the editor load its plugin again, after an update.
#[derive(Deserialize, JsonSchema)]
struct Reload {}

fn reload(cx: &mut Context, Reload {}: Reload) -> Result<Json> {
    let (editor, scripts): (_, Vec<_>) =
        (Editor::any(cx)?, toolyard_engine::scripts::plugin().map(|(name, _)| name).collect());
    editor.change("reload", json!({"scripts": scripts}), 0, "editor.status.get")?;
    let old = editor.bridge.hello.instance.clone();
    await_next(cx, &old, WORK_MS)
}

/// Restart the user's editor, and answer once it is back.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Restart {
    /// Save what is unsaved first; otherwise that is a conflict
    #[serde(default)]
    save: bool,
    /// Default: 120000
    timeout_ms: Option<Wait>,
}

fn restart(cx: &mut Context, Restart { save, timeout_ms }: Restart) -> Result<Json> {
    let editor = Editor::current(cx)?;
    let state = editor.ask("status", json!({}))?;
    let having = |flag: &'static str| {
        ["scenes", "scripts"]
            .into_iter()
            .filter_map(|kind| state[kind].as_array())
            .flatten()
            .filter(move |tab| tab[flag] == true)
    };
    let (unsaved, old) = (having("unsaved").next(), editor.bridge.hello.instance.clone());
    require!(!editor.bridge.hello.headless, Unsupported, "a headless editor would come back with a window");
    require!(state["playing"].is_null(), Conflict, "a game is running; call editor.play.stop");
    require!(
        save || unsaved.is_none(),
        Conflict,
        "{} has unsaved changes; give `save`",
        unsaved.unwrap_or(&state)["path"]
    );
    require!(
        state["scenes_without_file"].as_u64().unwrap_or_default() == 0,
        Conflict,
        "a scene in the editor has no file yet; call editor.scene.save with `as`"
    );
    // The editor's own saving would write every scene, changed or not.
    if unsaved.is_some() {
        editor.change("save", json!({"all": true, "scripts": true}), WORK_MS, "editor.status.get")?;
    }
    editor.change("restart", json!({}), 0, "editor.status.get")?;
    await_next(cx, &old, Wait::or(timeout_ms, 120_000))
}
