//! The running game over time: its speed, its frames, samples and monitors.

use super::{nodes::Written, *};

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::game("runtime.time_scale.set", Effect::Replace, speed),
        Declared::game("runtime.frames.step", Effect::Add, step),
        Declared::game("runtime.sample", Effect::Read, sample),
        Declared::game("runtime.performance.get", Effect::Read, performance),
    ]
}

pub(super) fn set_speed(game: &Game<'_>, scale: f64) -> Result<Json> {
    let properties = [("time_scale".into(), scale.into())].into_iter().collect();
    let answer = nodes::write(game, &Written { node: None, singleton: Some(Singleton::Engine), properties })?;
    let written = &answer["properties"]["time_scale"];
    Ok(json!({"before": written["before"]["value"], "requested": scale, "after": written["after"]["value"]}))
}

/// Set the running game's speed. 1 is real time.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Speed {
    #[schemars(range(min = 0, max = 100))]
    time_scale: f64,
}

fn speed(game: &Game<'_>, Speed { time_scale }: Speed) -> Result<Json> {
    set_speed(game, time_scale)
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Then {
    Hold,
    Resume,
}

/// Advance the game by exactly this many physics frames, then hold it paused, or resume. 0 only holds or
/// resumes. Input sent during a hold arrives in the next frame.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Step {
    #[schemars(range(max = 36000))]
    frames: u32,
    then: Option<Then>,
    /// Default: 20000
    timeout_ms: Option<Wait>,
}

fn step(game: &Game<'_>, Step { frames, then, timeout_ms }: Step) -> Result<Json> {
    let timeout = Wait::or(timeout_ms, 20_000);
    game.ask(
        "step",
        json!({"frames": frames, "then": then.unwrap_or(Then::Hold), "timeout_ms": timeout}),
        timeout,
    )
}

/// A node's or the Engine's property, or a monitor
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Series {
    node: Option<String>,
    singleton: Option<Singleton>,
    property: Option<String>,
    monitor: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Cadence {
    Interval,
    PhysicsFrame,
}

/// Sample values of the running game over time, with the least, most and mean of each number.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Sample {
    #[schemars(length(max = 32))]
    series: Vec<Series>,
    /// Default: 1000
    duration_ms: Option<Wait>,
    /// Default: 100
    interval_ms: Option<Wait>,
    cadence: Option<Cadence>,
    #[schemars(range(min = 1, max = 3600))]
    max_samples: Option<usize>,
}

fn sample(
    game: &Game<'_>,
    Sample { series, duration_ms, interval_ms, cadence, max_samples }: Sample,
) -> Result<Json> {
    for Series { node, singleton, property, monitor } in &series {
        require!(
            property.is_some() != monitor.is_some(),
            InvalidInput,
            "a series takes either `property` or `monitor`"
        );
        property.as_ref().map(|_| target(node.as_deref(), *singleton, property.iter())).transpose()?;
    }
    let by_frame = cadence == Some(Cadence::PhysicsFrame);
    require!(
        !by_frame || interval_ms.is_none(),
        InvalidInput,
        "the cadence physics_frame takes no intervalMs"
    );
    let (duration, interval) =
        (Wait::or(duration_ms, 1000), if by_frame { 0 } else { Wait::or(interval_ms, 100).max(1) });
    let given = json!({"series": series, "duration_ms": duration, "interval_ms": interval, "most": max_samples.unwrap_or(600)});
    let mut answer = game.ask("sample", given, duration)?;
    let rows: Vec<Json> = crate::tool::parse(
        &answer.as_object_mut().and_then(|fields| fields.shift_remove("rows")).unwrap_or_default(),
    )?;
    // Where they do not all fit, every so many are shown. The figures are of them all.
    let stride = json!(rows).to_string().len().div_ceil(game.cx.room() / 2).max(1);
    let column = |pick: &dyn Fn(&Json) -> Json| rows.iter().step_by(stride).map(pick).collect::<Json>();
    let summary = |(at, named): (usize, &Series)| {
        let (mut found, last) = (json!(named), rows.last().map(|row| &row["values"][at]));
        let small = |value: &Json| {
            Some(value).filter(|value| value.to_string().len() <= 512).cloned().unwrap_or_default()
        };
        (found["type"], found["values"]) =
            (rows[0]["values"][at]["type"].clone(), column(&|row| small(&row["values"][at]["value"])));
        found["last"] = last.map(|last| small(&last["value"])).into();
        let numbers: Vec<_> = rows.iter().filter_map(|row| row["values"][at]["value"].as_f64()).collect();
        if let Some((min, max)) =
            numbers.iter().copied().reduce(f64::min).zip(numbers.iter().copied().reduce(f64::max))
        {
            merge(
                &mut found,
                json!({"min": min, "max": max, "mean": numbers.iter().sum::<f64>() / numbers.len() as f64}),
            );
        }
        crate::schema::without_nulls(&mut found);
        found
    };
    let (times, frames) = (column(&|row| row["t_ms"].clone()), column(&|row| row["physics_frame"].clone()));
    let series: Json = series.iter().enumerate().map(summary).collect();
    merge(
        &mut answer,
        json!({"samples": rows.len(), "stride": stride, "t_ms": times, "physics_frames": frames, "series": series}),
    );
    Ok(answer)
}

/// Read the running game's performance monitors, such as TIME_FPS and OBJECT_NODE_COUNT.
#[derive(Deserialize, JsonSchema)]
struct Performance {
    /// Default: all
    #[serde(default)]
    monitors: Vec<String>,
}

fn performance(game: &Game<'_>, Performance { monitors }: Performance) -> Result<Json> {
    only_monitors(game.ask("monitors", json!({}), 0)?, &monitors)
}

pub(in crate::tools) fn only_monitors(mut answer: Json, wanted: &[String]) -> Result<Json> {
    if let Some(all) = answer["monitors"].as_object_mut().filter(|_| !wanted.is_empty()) {
        if let Some(unknown) = wanted.iter().find(|name| !all.contains_key(*name)) {
            return Err(error!(
                InvalidInput,
                "there is no monitor `{unknown}`{}",
                toolyard_godot::nearest(unknown, all.keys())
            ));
        }
        all.retain(|name, _| wanted.contains(name));
    }
    Ok(answer)
}
