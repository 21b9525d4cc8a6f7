//! Starting a game, following it, and ending it.

use toolyard_engine::{Guest, Process, Screen};

use super::*;
use crate::{
    game::Running,
    sessions::{Job, Session},
};

const START_MS: u64 = 60_000;
/// How long a game has to quit by itself.
const QUIT_MS: u64 = 3000;

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::engine("project.run.start", RUNTIME, Effect::Add, start),
        Declared::read::<_, Nothing>("project.run.status", RUNTIME, status),
        Declared::read::<_, Nothing>("project.run.logs", RUNTIME, logs),
        Declared::game("project.run.stop", Effect::Replace, stop),
    ]
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Display {
    Auto,
    Window,
    Headless,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
struct Resolution {
    #[schemars(range(min = 64, max = 7680))]
    width: u32,
    #[schemars(range(min = 64, max = 7680))]
    height: u32,
}

/// Start the game, and answer once it runs. The runtime.* and input.* tools then reach it: `session` is needed only if
/// several run, and a node is a path from the current scene (`.`) or from /root. Each answer tells of new errors.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Start {
    /// Default: the main scene
    scene: Option<String>,
    /// Run this exported pack instead: an artifact's URI, or a path
    pack: Option<String>,
    /// Pictures need a window, which `auto` opens where it can
    display: Option<Display>,
    resolution: Option<Resolution>,
    /// Default: 3600
    #[schemars(range(min = 1, max = 14400))]
    lifetime_seconds: Option<u64>,
}

fn start(
    cx: &mut Context,
    Start { scene, pack, display, resolution, lifetime_seconds }: Start,
) -> Result<Json> {
    let (launch, scene) = cx.launch_game(scene.as_deref(), pack.as_deref())?;
    let (engine, size) = (
        cx.shared.engines.engine(cx)?,
        resolution.map_or_else(|| cx.window_size(), |given| (given.width, given.height)),
    );
    let has_window =
        display == Some(Display::Window) || display != Some(Display::Headless) && Screen::is_possible();
    let own_loop =
        cx.view.setting("application/run/main_loop_type").and_then(|class| class.as_str().map(String::from));
    let main_loop =
        own_loop.as_deref().filter(|class| cx.view.script_class(class).is_some()).unwrap_or("SceneTree");
    let begin = || {
        let screen = if has_window { Screen::open(&engine, size)? } else { Screen::None };
        let sized = resolution
            .map(|_| ["--windowed".into(), "--resolution".into(), format!("{}x{}", size.0, size.1)]);
        let facts = json!({"scene": scene, "display": if has_window { "window" } else { "headless" }, "virtual_display": matches!(screen, Screen::Virtual(..))});
        Ok(Running {
            guest: Guest::game(launch.with(sized.into_iter().flatten()), main_loop, size, screen)?,
            facts,
            told: Default::default(),
        })
    };
    let session = cx.shared.games.start(&cx.principal, lifetime_seconds.unwrap_or(3600), begin, |_| {})?;
    let game = Game::new(cx, &session);
    let hello = game.ask("hello", json!({}), START_MS).inspect_err(|_| _ = session.job.process().stop());
    let mut answer = record(cx, &session);
    merge(&mut answer, hello.map_err(|error| error.at("it drew no first frame"))?);
    Ok(game.sign(answer))
}

fn record(cx: &Context, session: &Session<Running>) -> Json {
    let mut record = session.record();
    merge(&mut record, session.job.facts.clone());
    record["diagnostics"] = cx.diagnostics(&session.job.process().log());
    record
}

/// Give a game's state, the input that it holds, and all its errors with file, line and stack. Without `session`, list them all.
#[derive(Deserialize, JsonSchema)]
struct Status {
    session: Option<String>,
}

fn status(cx: &mut Context, Status { session }: Status) -> Result<Json> {
    let one = |session: &Arc<Session<Running>>| {
        let game = Game { limit: cx.asked.within(1000), ..Game::new(cx, session) };
        let hello = session.is_running().then(|| game.ask("hello", json!({}), 0).ok()).flatten();
        let mut answer = record(cx, session);
        answer["responding"] = hello.is_some().into();
        merge(&mut answer, hello.unwrap_or_default());
        game.sign(answer)
    };
    match session {
        Some(id) => Ok(one(&cx.shared.games.get(&cx.principal, Some(&id))?)),
        None => Ok(json!({"sessions": cx.some(1, cx.shared.games.of(&cx.principal).iter().rev().map(one))})),
    }
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Stream {
    Stdout,
    Stderr,
}

/// Read what a game or an export has printed, also after its end. `stderr` has the errors and warnings.
#[derive(Deserialize, JsonSchema)]
struct Logs {
    session: Option<String>,
    stream: Option<Stream>,
    /// In bytes
    offset: Option<usize>,
    limit: Option<usize>,
}

fn logs(cx: &mut Context, Logs { session, stream, offset, limit }: Logs) -> Result<Json> {
    let page = |process: &Process| {
        let (has_ended, log) = (process.end().is_some(), process.log());
        let kept = if stream == Some(Stream::Stderr) { &log.errors } else { &log.output };
        let (text, total) = (kept.text(), kept.dropped + kept.text().len());
        let start = text.ceil_char_boundary(offset.unwrap_or(0).saturating_sub(kept.dropped));
        let mut shown = cut(&text[start..], limit.unwrap_or(16 << 10).max(4));
        while json!(shown).to_string().len() > cx.room() {
            shown = cut(shown, shown.len() / 2);
        }
        let next = kept.dropped + start + shown.len();
        json!({"text": shown, "offset": kept.dropped + start, "next_offset": next, "total_bytes": total, "eof": has_ended && next == total})
    };
    match session.as_deref() {
        Some(id) if id.starts_with("export_") => {
            Ok(page(cx.shared.exports.get(&cx.principal, Some(id))?.job.process()))
        }
        id => Ok(page(cx.shared.games.get(&cx.principal, id)?.job.process())),
    }
}

/// End a game, and give its errors. One that does not quit is killed.
#[derive(Deserialize, JsonSchema)]
struct Stop {}

fn stop(game: &Game<'_>, Stop {}: Stop) -> Result<Json> {
    let game = Game { limit: game.cx.asked.within(QUIT_MS), ..*game };
    let left = game.ask("leave", json!({}), 0).unwrap_or_default();
    game.session.job.process().finish(&game.limit);
    let mut answer = record(game.cx, game.session);
    answer["released"] = left["released"].clone();
    Ok(answer)
}
