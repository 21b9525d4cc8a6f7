//! Input. Each tool makes a list of timed events, which the probe plays.

pub(super) mod recording;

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
                    .take(MAX_EVENTS)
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
    let events: Vec<_> = steps.iter().flat_map(|step| step.events(&mut end)).take(MAX_EVENTS + 1).collect();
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
