//! Input. Each tool makes a list of timed events, which the probe plays.

use super::*;

const HOLD_MS: u64 = 500;
/// Of a sequence, a recording or a replay.
const LONGEST_MS: u64 = 120_000;
/// How much longer than it should input may take on a slow machine.
const SLOWNESS: u64 = 8;
const MAX_EVENTS: usize = 20_000;

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::game("input.action.send", Effect::Add, action),
        Declared::game("input.key.send", Effect::Add, key),
        Declared::game("input.mouse.send", Effect::Add, mouse),
        Declared::game("input.sequence.send", Effect::Add, sequence),
        Declared::game("runtime.ui.press", Effect::Add, press),
        Declared::game("input.recording.start", Effect::Add, record),
        Declared::game("input.recording.stop", Effect::Add, recorded),
        Declared::game("input.replay", Effect::Add, replay),
    ]
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum State {
    Press,
    Release,
    #[default]
    Tap,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(with = "std::collections::BTreeMap<String, bool>", description = "shift, ctrl, alt, meta")]
pub(super) struct Modifiers {
    shift: bool,
    ctrl: bool,
    alt: bool,
    meta: bool,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Button {
    #[default]
    Left = 1,
    Right,
    Middle,
    WheelUp,
    WheelDown,
}

/// Press, release or tap an input action. A tap answers after its hold; a press answers at once, and lasts until its
/// hold is over or it is released.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Action {
    action: String,
    state: Option<State>,
    #[schemars(range(min = 0, max = 1))]
    strength: Option<f64>,
    /// Default: 500
    hold_ms: Option<Wait>,
}

/// Press, release or tap a key, as input.action.send does an action.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Key {
    /// Such as A, Space, Enter, Left, F1
    key: String,
    state: Option<State>,
    modifiers: Option<Modifiers>,
    hold_ms: Option<Wait>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Click {
    button: Option<Button>,
    position: Option<Point>,
    state: Option<State>,
    hold_ms: Option<Wait>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Motion {
    position: Option<Point>,
    /// For a captured mouse
    relative: Option<Point>,
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Step {
    Action(Action),
    Key(Key),
    MouseButton(Click),
    MouseMotion(Motion),
    Text { text: String },
    Wait { ms: Wait },
}

impl Step {
    /// Its events from the millisecond `at`, which it moves to its end.
    fn events(&self, at: &mut u64) -> Vec<Json> {
        let (mut event, state, hold) = match self {
            Self::Action(Action { action, state, strength, hold_ms }) => {
                (json!({"kind": "action", "action": action, "strength": strength}), state, hold_ms)
            }
            Self::Key(Key { key, state, modifiers, hold_ms }) => {
                (json!({"kind": "key", "key": key, "modifiers": modifiers}), state, hold_ms)
            }
            Self::MouseButton(Click { button, position, state, hold_ms }) => (
                json!({"kind": "mouse_button", "button": button.unwrap_or_default() as u8, "position": position}),
                state,
                hold_ms,
            ),
            Self::MouseMotion(Motion { position, relative }) => {
                return vec![
                    json!({"kind": "mouse_motion", "position": position, "relative": relative, "at": at}),
                ];
            }
            Self::Text { text } => {
                let stroke = |character: char, is_down: bool| {
                    let key = match character {
                        '\n' => Some("Enter"),
                        '\t' => Some("Tab"),
                        _ => None,
                    };
                    json!({"kind": "key", "key": key, "unicode": key.is_none().then_some(character as u32), "pressed": is_down, "at": at})
                };
                return text
                    .chars()
                    .flat_map(|character| [stroke(character, true), stroke(character, false)])
                    .collect();
            }
            Self::Wait { ms } => {
                *at += ms.0;
                return Vec::new();
            }
        };
        let (state, hold) = (state.unwrap_or_default(), Wait::or(*hold, HOLD_MS));
        merge(&mut event, json!({"pressed": state != State::Release, "hold_ms": hold, "at": at}));
        *at += if state == State::Tap { hold } else { 0 };
        vec![event]
    }
}

/// With `releases`, whatever they still hold at their end is let go.
pub(super) fn play(game: &Game<'_>, steps: &[Step], releases: bool) -> Result<Json> {
    let mut end = 0;
    let events: Vec<_> = steps.iter().flat_map(|step| step.events(&mut end)).collect();
    require!(
        end <= LONGEST_MS && events.len() <= MAX_EVENTS,
        InvalidInput,
        "input may last {LONGEST_MS} ms, with {MAX_EVENTS} events"
    );
    game.deliver("play", json!({"events": events, "until_ms": end, "releases": releases}), end * SLOWNESS)
}

fn action(game: &Game<'_>, given: Action) -> Result<Json> {
    play(game, &[Step::Action(given)], false)
}

fn key(game: &Game<'_>, given: Key) -> Result<Json> {
    play(game, &[Step::Key(given)], false)
}

/// One of these
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct MouseEvent {
    r#move: Option<Motion>,
    button: Option<Click>,
}

/// Move the mouse, or press, release or tap a button. Positions are in the viewport, as runtime.ui.get has
/// them.
#[derive(Deserialize, JsonSchema)]
struct Mouse {
    event: MouseEvent,
}

fn mouse(game: &Game<'_>, Mouse { event }: Mouse) -> Result<Json> {
    let steps: Vec<_> =
        event.r#move.map(Step::MouseMotion).into_iter().chain(event.button.map(Step::MouseButton)).collect();
    require!(!steps.is_empty(), InvalidInput, "`event` takes `move` or `button`");
    play(game, &steps, false)
}

/// Each has a `kind`: action, key, mouse_button or mouse_motion, with the fields of the tool that sends one; text(text), which
/// types it; or wait(ms)
#[derive(Deserialize, JsonSchema)]
#[schemars(with = "Vec<serde_json::Map<String, Json>>")]
pub(super) struct Steps(pub(super) Vec<Step>);

/// Send input steps in order. Presses overlap, and are let go at the end.
#[derive(Deserialize, JsonSchema)]
struct Sequence {
    steps: Steps,
}

fn sequence(game: &Game<'_>, Sequence { steps }: Sequence) -> Result<Json> {
    let mut answer = play(game, &steps.0, true)?;
    answer["steps"] = steps.0.len().into();
    Ok(answer)
}

/// By its path, or by the text that it shows
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Pressed {
    node: Option<String>,
    text: Option<String>,
    r#match: Option<Match>,
}

pub(super) fn click(game: &Game<'_>, target: &Pressed, hold: Option<Wait>) -> Result<Json> {
    require!(target.node.is_some() != target.text.is_some(), InvalidInput, "give either `node` or `text`");
    let hold = Wait::or(hold, 100);
    game.deliver("press", json!({"target": target, "hold_ms": hold}), hold * SLOWNESS)
}

/// Click a button of the running game with the mouse, and say whether it `fired`.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Press {
    target: Pressed,
    hold_ms: Option<Wait>,
}

fn press(game: &Game<'_>, Press { target, hold_ms }: Press) -> Result<Json> {
    click(game, &target, hold_ms)
}

/// Begin to record the input that the game gets, from these tools or a person.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Record {
    /// Default: 3000
    max_events: Option<usize>,
    /// Default: 30000
    max_duration_ms: Option<Wait>,
}

fn record(game: &Game<'_>, Record { max_events, max_duration_ms }: Record) -> Result<Json> {
    let given = json!({"most": max_events.unwrap_or(3000).min(MAX_EVENTS), "duration_ms": Wait::or(max_duration_ms, 30_000).min(LONGEST_MS)});
    game.ask("record", given, 0)
}

/// End the recording, and give its events and an artifact of them, for input.replay.
#[derive(Deserialize, JsonSchema)]
struct Recorded {}

fn recorded(game: &Game<'_>, Recorded {}: Recorded) -> Result<Json> {
    let mut answer = game.ask("recorded", json!({}), 0)?;
    let events: Vec<Json> = crate::tool::parse(&answer["events"])?;
    let (count, injected) = (events.len(), events.iter().filter(|event| event["source"] == "probe").count());
    let artifact = game.cx.artifacts().keep("input.json", answer.to_string().as_bytes())?;
    let shown = game.cx.some(1, events);
    merge(
        &mut answer,
        json!({"truncated": shown.len() < count, "events": shown, "injected": injected, "external": count - injected, "artifact": artifact}),
    );
    Ok(answer)
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Schedule {
    Time,
    PhysicsFrame,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "a button's name or number")]
enum Numbered {
    Number(u8),
    Name(#[serde(serialize_with = "number")] Button),
}

fn number<S: serde::Serializer>(button: &Button, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u8(*button as u8)
}

/// As `events.gd` takes it.
#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Event {
    Action {
        action: String,
        #[serde(default = "yes")]
        pressed: bool,
        strength: Option<f64>,
    },
    Key {
        key: Option<String>,
        physical: Option<String>,
        unicode: Option<u32>,
        #[serde(default = "yes")]
        pressed: bool,
        echo: Option<bool>,
        modifiers: Option<Modifiers>,
    },
    MouseButton {
        button: Numbered,
        position: Option<Point>,
        #[serde(default = "yes")]
        pressed: bool,
        double_click: Option<bool>,
        modifiers: Option<Modifiers>,
    },
    MouseMotion {
        position: Option<Point>,
        relative: Option<Point>,
    },
    JoypadButton {
        device: Option<u8>,
        button: u8,
        #[serde(default = "yes")]
        pressed: bool,
    },
    JoypadMotion {
        device: Option<u8>,
        axis: u8,
        value: f64,
    },
    Other,
}

fn yes() -> bool {
    true
}

#[derive(Deserialize)]
struct Timed {
    t_ms: Option<u64>,
    frame: Option<u64>,
    #[serde(flatten)]
    event: Event,
}

/// As input.recording.stop gives them: `t_ms` or `frame`, and a `kind` of action(action, pressed), key(key, pressed),
/// mouse_button(button, position, pressed), mouse_motion(position), joypad_button(button, pressed) or joypad_motion(axis, value)
#[derive(Default, Deserialize, JsonSchema)]
#[schemars(with = "Vec<serde_json::Map<String, Json>>")]
struct Events(Vec<Timed>);

/// Play input events at their times, or exactly in their physics frames.
#[derive(Deserialize, JsonSchema)]
struct Replay {
    #[serde(default)]
    events: Events,
    /// A recording's URI, in their place
    artifact: Option<String>,
    schedule: Option<Schedule>,
}

fn replay(game: &Game<'_>, Replay { events, artifact, schedule }: Replay) -> Result<Json> {
    let kept = artifact.map(|uri| {
        let recording: Json = serde_json::from_slice(&game.cx.bytes(&uri)?)
            .map_err(|_| error!(InvalidInput, "{uri} is no recording of input"))?;
        crate::tool::parse::<Events>(&recording["events"])
    });
    let (all, by_frame) = (kept.transpose()?.unwrap_or(events).0, schedule == Some(Schedule::PhysicsFrame));
    require!((1..=MAX_EVENTS).contains(&all.len()), InvalidInput, "give 1 to {MAX_EVENTS} events");
    let rate = game
        .cx
        .view
        .setting("physics/common/physics_ticks_per_second")
        .and_then(|rate| rate.as_f64())
        .unwrap_or(60.0);
    let (mut played, mut end) = (Vec::new(), 0);
    for Timed { t_ms, frame, event } in all.iter().filter(|timed| !matches!(timed.event, Event::Other)) {
        let at = if by_frame { frame } else { t_ms }.ok_or_else(|| {
            error!(InvalidInput, "each event needs `{}`", if by_frame { "frame" } else { "t_ms" })
        })?;
        end = end.max(if by_frame { (at as f64 * 1000.0 / rate) as u64 } else { at });
        played.push(json!(event));
        played.last_mut().into_iter().for_each(|event| event["at"] = at.into());
    }
    require!(end <= LONGEST_MS, InvalidInput, "a replay may last {LONGEST_MS} ms");
    played.sort_by_key(|event| event["at"].as_u64());
    let skipped = all.len() - played.len();
    let mut answer = game.ask(
        "play",
        json!({"events": played, "until_ms": 0, "releases": true, "by_frame": by_frame}),
        end * SLOWNESS,
    )?;
    answer["skipped"] = skipped.into();
    Ok(answer)
}
