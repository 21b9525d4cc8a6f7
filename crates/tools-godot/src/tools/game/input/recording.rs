//! Recording a person's input, and playing it again.

use super::*;

pub(in crate::tools::game) fn tools() -> Vec<Declared> {
    vec![
        Declared::game("input.recording.start", Effect::Add, record),
        Declared::game("input.recording.stop", Effect::Add, recorded),
        Declared::game("input.replay", Effect::Add, replay),
    ]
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
