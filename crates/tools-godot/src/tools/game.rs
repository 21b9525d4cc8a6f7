//! The tools for a running game.

mod captures;
mod conditions;
mod input;
mod lifecycle;
mod movement;
mod nodes;
mod scenario;
mod time;

use serde::Serialize;

pub(super) use self::time::only_monitors;
use super::prelude::*;
use crate::game::Game;

pub(super) fn tools() -> Vec<Declared> {
    let subjects = [
        lifecycle::tools,
        nodes::tools,
        input::tools,
        input::recording::tools,
        conditions::tools,
        time::tools,
        movement::tools,
        captures::tools,
        scenario::tools,
    ];
    subjects.into_iter().flat_map(|subject| subject()).collect()
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
enum Singleton {
    Engine,
}

/// The request's name for a node, or for the `Engine` singleton, of which only these properties are for callers.
fn target<'p>(
    node: Option<&str>,
    singleton: Option<Singleton>,
    mut properties: impl Iterator<Item = &'p String>,
) -> Result<Json> {
    require!(node.is_some() != singleton.is_some(), InvalidInput, "give either `node` or `singleton`");
    let is_known = |name: &String| ENGINE.contains(&name.as_str());
    require!(
        node.is_some() || properties.all(is_known),
        InvalidInput,
        "the Engine's properties here are {}",
        ENGINE.join(", ")
    );
    Ok(node.map_or_else(|| json!({"singleton": singleton}), |node| json!({"node": node})))
}

const ENGINE: [&str; 3] = ["time_scale", "physics_ticks_per_second", "max_fps"];

/// `{x, y}` or `{x, y, z}`, or a list of those numbers.
#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[schemars(with = "Json", description = "{x, y}, or in 3D {x, y, z}")]
#[serde(deny_unknown_fields, expecting = "{x, y} or {x, y, z}")]
pub(super) struct Point {
    x: f64,
    y: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) z: Option<f64>,
}

impl Point {
    /// As Godot writes it.
    pub(super) fn text(self) -> String {
        let constructor = if self.z.is_some() { "Vector3" } else { "Vector2" };
        toolyard_tscn::Value::numbers(constructor, [self.x, self.y].into_iter().chain(self.z)).to_string()
    }
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Match {
    Exact,
    Contains,
}
