//! A play-test: steps that act and assert, with one report.

use std::time::Instant;

use image::DynamicImage;

use super::{
    conditions::{Condition, Op, observe},
    input::{Pressed, Steps},
    nodes::Written,
    *,
};

const MAX_PICTURES: usize = 32;
/// Of those, the last are in the answer too.
const SHOWN_PICTURES: usize = 1;

pub(super) fn tools() -> Vec<Declared> {
    vec![Declared::game("test.scenario.run", Effect::Change, scenario)]
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Asserted {
    node: Option<String>,
    singleton: Option<Singleton>,
    property: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Reference {
    Path(String),
    Step(String),
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", rename_all_fields = "camelCase", deny_unknown_fields)]
enum Step {
    Input {
        steps: Steps,
    },
    Wait {
        condition: Box<Condition>,
        timeout_ms: Option<Wait>,
    },
    SetProperty {
        target: Written,
    },
    Press {
        target: Pressed,
        hold_ms: Option<Wait>,
    },
    TimeScale {
        time_scale: f64,
    },
    AssertProperty {
        target: Asserted,
        op: Option<Op>,
        value: Json,
        tolerance: Option<f64>,
    },
    AssertUiText {
        node: String,
        op: Option<Op>,
        text: String,
    },
    Screenshot {},
    CompareImage {
        reference: Reference,
        tolerance: Option<u8>,
        difference_image: Option<bool>,
    },
    Stress {
        scene: String,
        count: u16,
        parent: Option<String>,
        duration_ms: Option<Wait>,
        interval_ms: Option<Wait>,
    },
}

/// The screenshots so far, by their steps' ids.
type Shots = Vec<(String, DynamicImage)>;

fn assert(
    game: &Game<'_>,
    what: Json,
    op: Option<Op>,
    expected: &Json,
    tolerance: Option<f64>,
) -> Result<(bool, Json)> {
    let mut found =
        observe(game, what, 0, |observed| op.unwrap_or_default().holds(observed, expected, tolerance))?;
    require!(!found["observed"].is_null(), NotFound, "node_not_found: its node is not in the game");
    Ok((found["held"] == true, json!({"expected": expected, "actual": found["observed"].take()})))
}

impl Step {
    /// Whether it passed, and what it found.
    fn run(&self, game: &Game<'_>, id: &str, shots: &mut Shots) -> Result<(bool, Json)> {
        let by = |key: &str, found: Json| (found[key] == true, found);
        Ok(match self {
            Self::Input { steps } => (true, input::play(game, &steps.0, true)?),
            Self::Wait { condition, timeout_ms } => by("held", condition.wait(game, *timeout_ms)?),
            Self::SetProperty { target } => {
                let found = nodes::write(game, target)?;
                (
                    found["properties"]
                        .as_object()
                        .into_iter()
                        .flatten()
                        .all(|(_, written)| written["holds"] == true),
                    found,
                )
            }
            Self::Press { target, hold_ms } => {
                let found = input::click(game, target, *hold_ms)?;
                (found["fired"] != false, found)
            }
            Self::TimeScale { time_scale } => (true, time::set_speed(game, *time_scale)?),
            Self::AssertProperty { target: Asserted { node, singleton, property }, op, value, tolerance } => {
                let mut what = target(node.as_deref(), *singleton, [property].into_iter())?;
                merge(&mut what, json!({"what": "property", "property": property}));
                assert(game, what, *op, value, *tolerance)?
            }
            Self::AssertUiText { node, op, text } => {
                assert(game, json!({"what": "text", "node": node}), *op, &json!(text), None)?
            }
            Self::Screenshot {} => {
                let (picture, _) = captures::capture(game)?;
                let kept = game.cx.keep_picture(&format!("{id}.png"), &picture)?;
                shots.push((id.into(), picture));
                (true, json!({"artifact": kept}))
            }
            Self::CompareImage { reference, tolerance, difference_image } => {
                let picture = match reference {
                    Reference::Path(path) => captures::reference(game.cx, path)?,
                    Reference::Step(step) => {
                        let earlier = shots.iter().find(|(id, _)| id == step);
                        earlier
                            .ok_or_else(|| error!(InvalidInput, "no earlier screenshot has the id `{step}`"))?
                            .1
                            .clone()
                    }
                };
                by("matches", captures::compare(game, &picture, *tolerance, *difference_image)?.0)
            }
            Self::Stress { scene, count, parent, duration_ms, interval_ms } => {
                let (scene, duration) =
                    (game.cx.address(scene, &["tscn", "scn"])?, Wait::or(*duration_ms, 1000));
                let interval = Wait::or(*interval_ms, 100).max(duration / 100);
                let given = json!({"scene": scene, "count": count, "parent": parent.as_deref().unwrap_or("."), "duration_ms": duration, "interval_ms": interval});
                let found = game.ask("stress", given, duration + 30_000)?;
                (found["not_freed"] == 0, found)
            }
        })
    }
}

/// Play-test the running game: run steps in order, and give one report. A step during which the game raises
/// an error fails.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Scenario {
    /// Each has an optional `id` and a `kind`: input(steps), wait(condition, timeoutMs?), set_property(target), press(target) and time_scale(timeScale), as their tools take them; assert_property(target: {node, property}, op, value, tolerance?); assert_ui_text(node, text, op?); screenshot; compare_image(reference: {path} or {step}, tolerance?); stress(scene, count, parent?, durationMs?)
    #[schemars(length(max = 256))]
    steps: Vec<serde_json::Map<String, Json>>,
    /// Default: true
    stop_on_failure: Option<bool>,
    /// Default: 60000
    max_duration_ms: Option<Wait>,
}

fn scenario(game: &Game<'_>, Scenario { steps, stop_on_failure, max_duration_ms }: Scenario) -> Result<Json> {
    let read = |(at, mut fields): (usize, serde_json::Map<String, Json>)| {
        let id = fields
            .shift_remove("id")
            .and_then(|id| id.as_str().map(String::from))
            .unwrap_or_else(|| format!("step-{}", at + 1));
        let (kind, fields) = (fields.get("kind").cloned(), fields.into());
        Ok((crate::tool::parse::<Step>(&fields).map_err(|error| error.at(&id))?, id, kind))
    };
    let steps = steps.into_iter().enumerate().map(read).collect::<Result<Vec<_>>>()?;
    let pictures = steps
        .iter()
        .filter(|(step, ..)| matches!(step, Step::Screenshot {} | Step::CompareImage { .. }))
        .count();
    require!(pictures <= MAX_PICTURES, InvalidInput, "a scenario takes at most {MAX_PICTURES} pictures");
    let (cx, mut shots, mut reports, mut verdict) = (game.cx, Shots::new(), Vec::new(), "passed");
    let game = Game { limit: cx.asked.within(Wait::or(max_duration_ms, 60_000)), ..*game };
    let (log, mut goes_on) = (|| game.session.job.guest.process.log(), true);
    for (step, id, kind) in steps {
        let (started, printed, mut report) =
            (Instant::now(), log().length(), json!({"id": id, "kind": kind, "status": "skipped"}));
        if goes_on {
            let outcome = step.run(&game, &id, &mut shots);
            let raised: Vec<_> =
                log().since(printed).diagnostics().into_iter().filter(|one| one.is_error()).take(3).collect();
            let (status, found) = match outcome {
                Ok((has_passed, found)) => {
                    (if has_passed && raised.is_empty() { "passed" } else { "failed" }, found)
                }
                Err(error) => ("error", json!({"error": {"code": error.code, "message": error.message}})),
            };
            merge(&mut report, found);
            merge(
                &mut report,
                json!({"status": status, "elapsed_ms": started.elapsed().as_millis(), "diagnostics": raised}),
            );
            verdict = if verdict == "passed" { status } else { verdict };
            goes_on = status == "passed"
                || stop_on_failure == Some(false)
                    && game.limit.slice().is_some()
                    && game.session.is_running();
        }
        reports.push(report);
    }
    for (_, picture) in shots.drain(shots.len().saturating_sub(SHOWN_PICTURES)..) {
        cx.show(picture, None)?;
    }
    let artifact = cx
        .artifacts()
        .keep("scenario.json", json!({"verdict": verdict, "steps": reports}).to_string().as_bytes())?;
    let count = reports.len();
    // A long report keeps its details where something went wrong.
    if json!(reports).to_string().len() > cx.room() {
        let passed = reports.iter_mut().filter(|report| report["status"] == "passed");
        passed.for_each(|report| *report = json!({"id": report["id"], "status": "passed"}));
    }
    let shown = cx.some(1, reports);
    Ok(json!({"verdict": verdict, "truncated": shown.len() < count, "steps": shown, "artifact": artifact}))
}
