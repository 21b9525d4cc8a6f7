//! Paths in the running game, and moving a node.

use super::*;

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::game("runtime.navigation.path.get", Effect::Read, route),
        Declared::game("runtime.node.move", Effect::Change, relocate),
    ]
}

fn query(node: &str, to: Point, (layers, optimize, sync): (Option<u32>, Option<bool>, Option<Wait>)) -> Json {
    json!({"node": node, "to": to.text(), "layers": layers, "optimize": optimize.unwrap_or(true), "sync_ms": Wait::or(sync, 1000)})
}

/// Find a path over the navigation map of a running node.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Route {
    node: String,
    to: Point,
    from: Option<Point>,
    layers: Option<u32>,
    optimize: Option<bool>,
    sync_timeout_ms: Option<Wait>,
}

fn route(
    game: &Game<'_>,
    Route { node, to, from, layers, optimize, sync_timeout_ms }: Route,
) -> Result<Json> {
    let mut given = query(&node, to, (layers, optimize, sync_timeout_ms));
    given["from"] = from.map(Point::text).into();
    let mut answer = game.ask("route", given, Wait::or(sync_timeout_ms, 1000))?;
    answer["points"] = game.cx.fitted(answer["points"].take(), 1);
    Ok(answer)
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Walk {
    /// In units a second
    speed: f64,
    timeout_ms: Option<Wait>,
    layers: Option<u32>,
    optimize: Option<bool>,
    sync_timeout_ms: Option<Wait>,
}

/// Default: teleport
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Mode {
    teleport: Option<Nothing>,
    along_path: Option<Walk>,
}

/// Put a running node at a global position, or walk it there over its navigation map, past any collision.
#[derive(Deserialize, JsonSchema)]
struct Relocate {
    node: String,
    to: Point,
    mode: Option<Mode>,
}

fn relocate(game: &Game<'_>, Relocate { node, to, mode }: Relocate) -> Result<Json> {
    let Mode { teleport, along_path } = mode.unwrap_or_default();
    let Some(Walk { speed, timeout_ms, layers, optimize, sync_timeout_ms }) = along_path else {
        return game.ask("teleport", json!({"node": node, "to": to.text()}), 0);
    };
    require!(
        teleport.is_none() && speed > 0.0,
        InvalidInput,
        "`along_path` goes alone, with a speed above 0"
    );
    let (mut given, timeout) =
        (query(&node, to, (layers, optimize, sync_timeout_ms)), Wait::or(timeout_ms, 10_000));
    merge(&mut given, json!({"speed": speed, "timeout_ms": timeout}));
    game.ask("walk", given, timeout.max(Wait::or(sync_timeout_ms, 1000)))
}
