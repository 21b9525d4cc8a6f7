//! Waiting until something holds. The probe sends each change, and it is judged here.

use std::ops::ControlFlow;

use toolyard_godot::value::live;
use toolyard_tscn::Value;

use super::*;

pub(super) fn tools() -> Vec<Declared> {
    vec![Declared::game("runtime.wait", Effect::Read, wait)]
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(with = "String", description = "==, !=, <, <=, >, >=, contains, or approx within `tolerance`")]
pub(super) enum Op {
    #[default]
    #[serde(alias = "==")]
    Equals,
    #[serde(alias = "!=")]
    NotEquals,
    #[serde(alias = "<")]
    Less,
    #[serde(alias = "<=")]
    LessOrEqual,
    #[serde(alias = ">")]
    Greater,
    #[serde(alias = ">=")]
    GreaterOrEqual,
    Contains,
    Approx,
}

impl Op {
    pub(super) fn holds(self, observed: &Value, expected: &Json, tolerance: Option<f64>) -> Result<bool> {
        let Some(observed) = live::shown(observed) else { return Ok(false) };
        let order = || {
            let number = observed.as_f64().ok_or_else(|| {
                error!(InvalidInput, "{observed:.80} is no number; name a part, as in `position:x`")
            })?;
            Ok(if live::distance(observed, expected)? == 0.0 {
                0.0
            } else {
                number - live::number(expected)?
            })
        };
        match self {
            Self::Equals => Ok(live::distance(observed, expected)? == 0.0),
            Self::NotEquals => Ok(live::distance(observed, expected)? != 0.0),
            Self::Approx => Ok(live::distance(observed, expected)? <= tolerance.unwrap_or(0.0)),
            Self::Contains => live::contains(observed, expected),
            Self::Less => order().map(|gap| gap < 0.0),
            Self::LessOrEqual => order().map(|gap| gap <= 0.0),
            Self::Greater => order().map(|gap| gap > 0.0),
            Self::GreaterOrEqual => order().map(|gap| gap >= 0.0),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Named {
    node: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Compared {
    node: String,
    property: String,
    op: Option<Op>,
    value: Json,
    tolerance: Option<f64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Emitted {
    node: String,
    signal: String,
    count: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Shown {
    text: String,
    r#match: Option<Match>,
}

/// One of these
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Condition {
    node_exists: Option<Named>,
    node_gone: Option<Named>,
    property: Option<Compared>,
    signal: Option<Emitted>,
    ui_text: Option<Shown>,
}

/// Observes until `holds` or for `milliseconds`, and says whether it `held` and what was `observed` last.
pub(super) fn observe(
    game: &Game<'_>,
    mut what: Json,
    milliseconds: u64,
    holds: impl Fn(&Value) -> Result<bool>,
) -> Result<Json> {
    what["timeout_ms"] = milliseconds.into();
    let (mut last, mut verdict) = (Json::Null, Ok(false));
    let reply = game.follow("observe", what, milliseconds, |part| {
        (last, verdict) =
            (part.json()["observed"].take(), holds(part.value.member("observed").unwrap_or(&Value::Null)));
        if matches!(verdict, Ok(false)) { ControlFlow::Continue(()) } else { ControlFlow::Break(part) }
    })?;
    let mut answer = reply.json();
    (answer["held"], answer["observed"]) = (verdict?.into(), game.cx.fitted(last, 4));
    Ok(answer)
}

impl Condition {
    pub(super) fn wait(&self, game: &Game<'_>, timeout: Option<Wait>) -> Result<Json> {
        let milliseconds = Wait::or(timeout, 5000);
        let until =
            |what, is_so| observe(game, what, milliseconds, |observed| Ok(*observed == Value::Bool(is_so)));
        match (&self.node_exists, &self.node_gone, &self.property, &self.signal, &self.ui_text) {
            (Some(Named { node }), None, None, None, None) => {
                until(json!({"what": "node", "node": node}), true)
            }
            (None, Some(Named { node }), None, None, None) => {
                until(json!({"what": "node", "node": node}), false)
            }
            (None, None, Some(Compared { node, property, op, value, tolerance }), None, None) => {
                let what = json!({"what": "property", "node": node, "property": property});
                observe(game, what, milliseconds, |observed| {
                    op.unwrap_or_default().holds(observed, value, *tolerance)
                })
            }
            (None, None, None, Some(Emitted { node, signal, count }), None) => {
                let what = json!({"what": "signal", "node": node, "signal": signal});
                observe(game, what, milliseconds, |observed| {
                    Ok(observed.as_f64() >= Some(count.unwrap_or(1).into()))
                })
            }
            (None, None, None, None, Some(Shown { text, r#match })) => {
                until(json!({"what": "ui_text", "text": text, "match": r#match}), true)
            }
            _ => Err(error!(
                InvalidInput,
                "`condition` takes one key, of node_exists, node_gone, property, signal and ui_text"
            )),
        }
    }
}

/// Wait until a condition holds in the running game, looking every frame. The answer says whether it `held`.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Until {
    condition: Condition,
    /// Default: 5000
    timeout_ms: Option<Wait>,
}

fn wait(game: &Game<'_>, Until { condition, timeout_ms }: Until) -> Result<Json> {
    condition.wait(game, timeout_ms)
}
