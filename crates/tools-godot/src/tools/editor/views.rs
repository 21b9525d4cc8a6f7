//! What the editor shows: its screens, cameras, dialogs and monitors, and the game that it plays.

use serde::Serialize;

use super::*;
use crate::{
    pictures::{opaque, picture},
    tools::game::{Point, only_monitors},
};

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::engine("editor.screenshot.capture", EDITOR, Effect::Add, screenshot),
        Declared::engine("editor.resource.preview", EDITOR, Effect::Add, preview),
        Declared::engine("editor.main_screen.set", EDITOR, Effect::Add, show_screen),
        Declared::read::<_, Nothing>("editor.camera.get", EDITOR, cameras),
        Declared::engine("editor.camera.set", EDITOR, Effect::Add, aim),
        Declared::read::<_, Nothing>("editor.dialogs.get", EDITOR, dialogs),
        Declared::engine("editor.dialog.respond", EDITOR, Effect::Change, respond),
        Declared::read::<_, Nothing>("editor.performance.get", EDITOR, performance),
        Declared::engine("editor.play.start", RUNTIME, Effect::Change, play),
        Declared::engine("editor.play.stop", RUNTIME, Effect::Replace, |cx, Stop {}| {
            change(cx, "stop", json!({}))
        }),
    ]
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Seen {
    Window,
    #[serde(rename = "2d")]
    Flat,
    #[serde(rename = "3d")]
    Spatial,
}

/// Look at the user's editor: its whole window, or the 2D or a 3D view if that is shown.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Screenshot {
    view: Option<Seen>,
    /// Which 3D view
    #[schemars(range(max = 3))]
    viewport: Option<u8>,
    #[schemars(range(min = 16))]
    max_width: Option<u32>,
}

fn screenshot(cx: &mut Context, Screenshot { view, viewport, max_width }: Screenshot) -> Result<Json> {
    let view = view.unwrap_or(if viewport.is_some() { Seen::Spatial } else { Seen::Window });
    let reply = Editor::current(cx)?.fetch(
        "capture",
        json!({"view": view, "viewport": viewport.unwrap_or(0)}),
        WORK_MS,
    )?;
    cx.present("editor.png", opaque(picture(reply)?), max_width)
}

/// Get the thumbnail that the user's editor has of a resource or a scene.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Preview {
    path: String,
    timeout_ms: Option<Wait>,
}

fn preview(cx: &mut Context, Preview { path, timeout_ms }: Preview) -> Result<Json> {
    let (given, wait) = (format!("res://{}", cx.file(&path)?.path), Wait::or(timeout_ms, 10_000));
    cx.present(
        "preview.png",
        picture(Editor::current(cx)?.fetch("preview", json!({"path": given, "timeout_ms": wait}), wait)?)?,
        None,
    )
}

#[derive(Serialize, Deserialize, JsonSchema)]
enum Screen {
    #[serde(rename = "2D")]
    Flat,
    #[serde(rename = "3D")]
    Spatial,
    Script,
}

/// Switch the main screen of the user's editor.
#[derive(Deserialize, JsonSchema)]
struct ShowScreen {
    screen: Screen,
}

fn show_screen(cx: &mut Context, ShowScreen { screen }: ShowScreen) -> Result<Json> {
    change(cx, "show_screen", json!({"screen": screen}))
}

/// Get the 2D view's zoom and centre, and the 3D views' cameras, in the user's editor.
#[derive(Deserialize, JsonSchema)]
struct Cameras {
    view: Option<Seen>,
    #[schemars(range(max = 3))]
    viewport: Option<usize>,
}

fn cameras(cx: &mut Context, Cameras { view, viewport }: Cameras) -> Result<Json> {
    let mut found = Editor::current(cx)?.ask("cameras", json!({}))?;
    Ok(match (view, viewport) {
        (Some(Seen::Flat), _) => json!({"2d": found["2d"].take()}),
        (_, Some(at)) => json!({"3d": [found["3d"][at].take()]}),
        (Some(Seen::Spatial), None) => json!({"3d": found["3d"].take()}),
        _ => found,
    })
}

/// Put the camera of a 3D view of the user's editor at `position`, looking at `target`.
#[derive(Deserialize, JsonSchema)]
struct Aim {
    position: Point,
    target: Point,
    #[schemars(range(max = 3))]
    viewport: Option<u8>,
}

fn aim(cx: &mut Context, Aim { position, target, viewport }: Aim) -> Result<Json> {
    require!(
        position.z.and(target.z).is_some() && position.text() != target.text(),
        InvalidInput,
        "give two different points, each with x, y and z"
    );
    let given =
        json!({"position": position.text(), "target": target.text(), "viewport": viewport.unwrap_or(0)});
    Editor::current(cx)?.change("aim", given, WORK_MS, "editor.camera.get")
}

/// List the dialogs that the user's editor shows, with their text and buttons.
#[derive(Deserialize, JsonSchema)]
struct Dialogs {
    limit: Option<usize>,
}

fn dialogs(cx: &mut Context, Dialogs { limit }: Dialogs) -> Result<Json> {
    let all: Vec<Json> = crate::tool::parse(&Editor::current(cx)?.ask("dialogs", json!({}))?["dialogs"])?;
    Ok(json!({"dialogs": cx.some(1, all.into_iter().take(limit.unwrap_or(32)))}))
}

/// Press a button of a dialog in the user's editor. That may save or discard the user's work.
#[derive(Deserialize, JsonSchema)]
struct Respond {
    /// Its id
    dialog: String,
    /// Its name
    button: String,
}

fn respond(cx: &mut Context, Respond { dialog, button }: Respond) -> Result<Json> {
    Editor::current(cx)?.change(
        "respond",
        json!({"dialog": dialog, "button": button}),
        WORK_MS,
        "editor.dialogs.get",
    )
}

/// Read the performance monitors of the user's editor.
#[derive(Deserialize, JsonSchema)]
struct Performance {
    #[serde(default)]
    monitors: Vec<String>,
}

fn performance(cx: &mut Context, Performance { monitors }: Performance) -> Result<Json> {
    only_monitors(Editor::current(cx)?.ask("monitors", json!({}))?, &monitors)
}

/// Press Play in the user's editor, for the user to watch; it saves first. To play it yourself, use
/// project.run.start.
#[derive(Deserialize, JsonSchema)]
struct Play {
    /// A path, or `current`. Default: the main scene
    scene: Option<String>,
}

fn play(cx: &mut Context, Play { scene }: Play) -> Result<Json> {
    let editor = Editor::current(cx)?;
    let has_no_window = cx
        .view
        .setting("editor/run/main_run_args")
        .is_some_and(|given| given.as_str().is_some_and(|given| given.contains("--headless")));
    require!(
        !editor.bridge.hello.headless || has_no_window,
        Unavailable,
        "a headless editor cannot show a game; use project.run.start"
    );
    let scene = scene.filter(|scene| scene != "main");
    let scene =
        (scene.as_deref() != Some("current")).then(|| cx.scene_or_main(scene.as_deref())).transpose()?;
    editor.change("play", json!({"scene": scene}), WORK_MS, "editor.status.get")
}

/// Stop the game that the user's editor plays.
#[derive(Deserialize, JsonSchema)]
struct Stop {}
