//! Many edits in one call.

use toolyard_mcp::Failure;

use super::prelude::*;
use crate::{require, values::within};

const MAX_SHOWN: usize = 16;

operations! {
    Change: [batch_update(Batches), eval(RunsScripts)],
}

/// Either a tool and its arguments, or a node and properties to set.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Step {
    tool: Option<String>,
    arguments: Option<serde_json::Map<String, Json>>,
    id: Option<String>,
    /// By their names in get_node, such as {"fills":["#fff"],"paddingLeft":8}
    props: Option<serde_json::Map<String, Json>>,
}

/// Runs steps in order as one edit: if any fails, none takes effect. Wherever an id goes, "$0" is the id in the first step's answer, and so on.
#[derive(Deserialize, JsonSchema)]
struct BatchUpdate {
    #[schemars(length(min = 1, max = 5000))]
    operations: Vec<Step>,
}

fn batch_update(editor: &mut Editor<'_>, BatchUpdate { operations }: BatchUpdate) -> Outcome {
    let (mut results, mut steps) = (Vec::new(), operations.into_iter().enumerate().peekable());
    while let Some((at, step)) = steps.next() {
        let result = within(format_args!("step {at}"), run(editor, step, &results))?;
        results.push(result);
        require!(
            editor.attachments.len() <= MAX_SHOWN,
            "a batch can show {MAX_SHOWN} pictures; give the others a path"
        );
        // Or a step for each row of a column would lay out all the rows each time.
        if !steps.peek().is_some_and(|(_, next)| needs_no_layout(editor, next, &results)) {
            within(format_args!("step {at}"), editor.scene.settle().map_err(Into::into))?;
        }
    }
    Ok(editor.done_to(json!({"count": results.len()}), "results", &results, Json::clone))
}

/// Whether a step does the same before the earlier ones are laid out as after.
fn needs_no_layout(editor: &Editor<'_>, step: &Step, earlier: &[Json]) -> bool {
    const TOOLS: [&str; 8] = [
        "set_text",
        "set_font",
        "set_fill",
        "set_stroke",
        "set_effects",
        "set_opacity",
        "set_radius",
        "rename_node",
    ];
    const PROPERTIES: [&str; 9] = [
        "name",
        "characters",
        "fontSize",
        "fontName",
        "fills",
        "strokes",
        "effects",
        "opacity",
        "cornerRadius",
    ];
    let stored = |mut id: Json| {
        resolve(&mut id, earlier).ok()?;
        // Finding a layer would expand its instance, which may be due to change.
        editor.node(id.as_str().filter(|id| !id.contains(';'))?).ok()
    };
    let given = |name: &str| stored(step.arguments.as_ref()?.get(name)?.clone());
    match (step.tool.as_deref(), &step.props) {
        (Some("create_shape"), _) => given("parent_id").is_some_and(|parent| {
            matches!(editor.scene.get(parent)["stackMode"].text(), "HORIZONTAL" | "VERTICAL")
        }),
        (Some(tool), _) => TOOLS.contains(&tool) && given("id").is_some(),
        (None, props) => {
            stored(json!(step.id)).is_some()
                && props.iter().flatten().all(|(name, _)| PROPERTIES.contains(&&**name))
        }
    }
}

fn run(editor: &mut Editor<'_>, step: Step, earlier: &[Json]) -> Outcome {
    match step {
        Step { tool: Some(tool), arguments, id: None, props: None } => {
            let operation =
                super::operations().iter().find(|operation| operation.name == tool && operation.is_step());
            let mut arguments = arguments.unwrap_or_default();
            for (_, value) in arguments.iter_mut().filter(|(name, _)| {
                matches!(name.rsplit('_').next(), Some("id" | "ids" | "page" | "from" | "to"))
            }) {
                resolve(value, earlier)?;
            }
            operation
                .ok_or_else(|| Failure::new(format!("{tool:.80} is not a tool that a batch can run")))?
                .step(editor, arguments.into())
        }
        Step { tool: None, arguments: None, id: Some(id), props: Some(props) } => {
            let mut id = id.into();
            resolve(&mut id, earlier)?;
            let node = editor.node(id.as_str().unwrap_or_default())?;
            props.iter().try_for_each(|(name, value)| editor.set(node, name, value))?;
            Ok(json!({"id": editor.id(node), "updated": props.keys().collect::<Vec<_>>()}))
        }
        _ => Err(Failure::new("a step has `tool` and `arguments`, or `id` and `props`")),
    }
}

/// Replaces `$n` with the id in that step's answer.
fn resolve(value: &mut Json, earlier: &[Json]) -> Outcome<()> {
    if let Some(step) = value.as_str().and_then(|text| text.strip_prefix('$')?.parse::<usize>().ok()) {
        *value = earlier
            .get(step)
            .and_then(|answer| answer.get("id"))
            .cloned()
            .ok_or_else(|| Failure::new(format!("no earlier step {step} has an id")))?;
    }
    value.as_array_mut().into_iter().flatten().try_for_each(|item| resolve(item, earlier))
}

/// Runs JavaScript as the body of an async function, with `figma`: a part of Figma's Plugin API. Answers with what it returns.
/// It has no files, network or timers. If it throws, nothing changes.
#[derive(Deserialize, JsonSchema)]
struct Eval {
    code: String,
}

fn eval(editor: &mut Editor<'_>, Eval { code }: Eval) -> Outcome {
    editor.run_script(&code, false)
}
