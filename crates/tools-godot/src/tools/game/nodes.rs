//! The running game's nodes, properties, signals and controls.

use std::collections::BTreeMap;

use toolyard_godot::value::live::Slot;

use super::*;

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::game("runtime.tree.get", Effect::Read, tree),
        Declared::game("runtime.nodes.find", Effect::Read, find),
        Declared::game("runtime.ui.get", Effect::Read, controls),
        Declared::game("runtime.signals.get", Effect::Read, signals),
        Declared::game("runtime.properties.get", Effect::Read, get),
        Declared::game("runtime.properties.batch.get", Effect::Read, get_many),
        Declared::game("runtime.properties.set", Effect::Replace, set),
    ]
}

/// A page of what the probe lists, under `key`.
fn listed(
    game: &Game<'_>,
    operation: &str,
    mut given: Json,
    key: &str,
    (offset, limit): (Option<usize>, Option<usize>),
) -> Result<Json> {
    let offset = offset.unwrap_or(0).min(1 << 30);
    (given["offset"], given["limit"]) = (offset.into(), limit.unwrap_or(200).min(2000).into());
    let mut answer = game.ask(operation, given, 0)?;
    let items = answer.as_object_mut().and_then(|fields| fields.shift_remove("items"));
    let shown = game
        .cx
        .some(1, items.and_then(|items| serde_json::from_value::<Vec<_>>(items).ok()).unwrap_or_default());
    let next = Some(offset + shown.len()).filter(|&next| Some(next as u64) < answer["total"].as_u64());
    (answer[key], answer["truncated"], answer["next_offset"]) =
        (shown.into(), next.is_some().into(), next.into());
    Ok(answer)
}

/// List the running game's nodes, with class, script, groups and global position.
#[derive(Deserialize, JsonSchema)]
struct Tree {
    /// Default: /root
    root: Option<String>,
    /// Default: 8
    depth: Option<u8>,
    offset: Option<usize>,
    limit: Option<usize>,
}

fn tree(game: &Game<'_>, Tree { root, depth, offset, limit }: Tree) -> Result<Json> {
    listed(game, "nodes", json!({"root": root, "depth": depth.unwrap_or(8)}), "nodes", (offset, limit))
}

/// Within `radius` of a node or a point, the nearest first
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Near {
    node: Option<String>,
    point: Option<Point>,
    radius: f64,
}

/// Find the running game's nodes that match every filter.
#[derive(Deserialize, JsonSchema)]
struct Find {
    root: Option<String>,
    /// Or one that extends it
    class: Option<String>,
    script: Option<String>,
    group: Option<String>,
    /// With * and ?
    name: Option<String>,
    near: Option<Near>,
    offset: Option<usize>,
    limit: Option<usize>,
}

fn find(game: &Game<'_>, given: Find) -> Result<Json> {
    let near = given.near.map(|Near { node, point, radius }| {
        require!(node.is_some() != point.is_some(), InvalidInput, "`near` takes either `node` or `point`");
        Ok(json!({"node": node, "point": point.map(Point::text), "radius": radius}))
    });
    let script = given
        .script
        .map(|script| game.cx.view.path(&script))
        .transpose()?
        .map(|path| format!("res://{path}"));
    let filters = json!({"root": given.root, "class": given.class, "script": script, "group": given.group, "name": given.name, "near": near.transpose()?});
    listed(game, "nodes", filters, "nodes", (given.offset, given.limit))
}

/// List the running game's visible controls, with their text, state and rectangle in the viewport.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Controls {
    #[serde(default)]
    include_hidden: bool,
    offset: Option<usize>,
    limit: Option<usize>,
}

fn controls(game: &Game<'_>, Controls { include_hidden, offset, limit }: Controls) -> Result<Json> {
    listed(game, "controls", json!({"includeHidden": include_hidden}), "controls", (offset, limit))
}

/// List a running node's signals and their connections.
#[derive(Deserialize, JsonSchema)]
struct Signals {
    node: String,
    /// Count emissions from now on, for later calls to report
    #[serde(default)]
    watch: bool,
}

fn signals(game: &Game<'_>, Signals { node, watch }: Signals) -> Result<Json> {
    listed(game, "signals", json!({"node": node, "watch": watch}), "signals", (None, None))
}

/// A node, or the Engine's time_scale, physics_ticks_per_second and max_fps
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Read {
    node: Option<String>,
    singleton: Option<Singleton>,
    #[serde(default)]
    properties: Vec<String>,
}

/// The answer, with each target's values in as much room as is left.
fn read(game: &Game<'_>, targets: &[Read]) -> Result<Json> {
    let named = targets.iter().map(|Read { node, singleton, properties }| {
        let mut named = target(node.as_deref(), *singleton, properties.iter())?;
        named["properties"] =
            if properties.is_empty() { json!(singleton.map(|_| ENGINE)) } else { json!(properties) };
        Ok(named)
    });
    let mut answer = game.ask("values", json!({"targets": named.collect::<Result<Vec<_>>>()?}), 0)?;
    for (found, asked) in answer["targets"].as_array_mut().into_iter().flatten().zip(targets) {
        found["node"] = json!(asked.node);
        game.cx.fit_properties(found);
    }
    Ok(answer)
}

/// Read a running node's properties.
#[derive(Deserialize, JsonSchema)]
struct Get {
    node: String,
    /// Each may nest, as in `position:x`. Default: all that are saved, shown or a script's
    #[serde(default)]
    properties: Vec<String>,
}

fn get(game: &Game<'_>, Get { node, properties }: Get) -> Result<Json> {
    let mut answer = read(game, &[Read { node: Some(node), singleton: None, properties }])?;
    let found = answer.as_object_mut().and_then(|fields| fields.shift_remove("targets")).unwrap_or_default()
        [0]
    .take();
    if let Some(refusal) = found.get("error") {
        return Err(toolyard_engine::refusal(refusal));
    }
    merge(&mut answer, found);
    Ok(answer)
}

/// Read properties of several running nodes, all in one frame.
#[derive(Deserialize, JsonSchema)]
struct GetMany {
    #[schemars(length(max = 256))]
    targets: Vec<Read>,
}

fn get_many(game: &Game<'_>, GetMany { targets }: GetMany) -> Result<Json> {
    read(game, &targets)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Written {
    pub(super) node: Option<String>,
    pub(super) singleton: Option<Singleton>,
    /// Values as scene.batch.apply takes them, by name
    pub(super) properties: serde_json::Map<String, Json>,
}

/// Nothing is written unless every value is of its property's type.
pub(super) fn write(game: &Game<'_>, Written { node, singleton, properties }: &Written) -> Result<Json> {
    let named = target(node.as_deref(), *singleton, properties.keys())?;
    for (name, given) in properties.iter().filter(|_| singleton.is_some()) {
        let range = match name.as_str() {
            "time_scale" => 0.0..=100.0,
            "max_fps" => 0.0..=1000.0,
            _ => 1.0..=1000.0,
        };
        require!(
            range.contains(&toolyard_godot::value::live::number(given)?),
            InvalidInput,
            "{name} goes from {} to {}",
            range.start(),
            range.end()
        );
    }
    let types =
        game.ask("types", json!({"target": named, "properties": properties.keys().collect::<Vec<_>>()}), 0)?;
    let slots: BTreeMap<String, Slot> = crate::tool::parse(&types["types"])?;
    let values = properties.iter().map(|(name, given)| {
        let (text, is_node) = game
            .cx
            .view
            .live_value(given, slots.get(name).unwrap_or(&Slot::default()))
            .map_err(|error| error.at(format_args!("`{name}`")))?;
        Ok(json!([name, text, is_node]))
    });
    let mut answer =
        game.ask("assign", json!({"target": named, "values": values.collect::<Result<Vec<_>>>()?}), 0)?;
    for written in answer["properties"].as_object_mut().into_iter().flat_map(|all| all.values_mut()) {
        ["before", "after"].into_iter().for_each(|key| written[key] = game.cx.fitted(written[key].take(), 8));
    }
    Ok(answer)
}

/// Set properties of a running node or of the Engine, and read each back. Nothing is saved.
#[derive(Deserialize, JsonSchema)]
struct Set {
    target: Written,
}

fn set(game: &Game<'_>, Set { target }: Set) -> Result<Json> {
    write(game, &target)
}
