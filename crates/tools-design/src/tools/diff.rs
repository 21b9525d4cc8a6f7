//! Differences between nodes, as unified diffs.

use std::time::Duration;

use toolyard_fig::Node;
use toolyard_mcp::Failure;

use super::prelude::*;

operations! {
    Read: [diff_create, diff_show(TakesBack), diff_jsx],
}

impl Editor<'_> {
    /// A line for each property of a node, and of those inside it, each after the names on the way there.
    fn property_lines(&self, top: Node, depth: usize, has_place: bool) -> Outcome<String> {
        let (mut text, mut left) = (String::new(), vec![(top, String::new(), 0)]);
        while let Some((node, way, level)) = left.pop() {
            let details = self.details(node, 0, usize::MAX);
            let counts =
                |name: &str| name != "id" && (has_place || level > 0 || !matches!(name, "x" | "y" | "name"));
            let lines = details.as_object().into_iter().flatten().filter(|(name, _)| counts(name));
            text.extend(lines.map(|(name, value)| format!("{way}{name}: {value}\n")));
            if self.scene.kind(node) == Kind::Vector {
                text +=
                    &format!("{way}d: {}\n", toolyard_fig_render::path_data(&self.scene.stroke_line(node)?));
            }
            let children = if level < depth { self.scene.children(node)? } else { Vec::new() };
            let step =
                |child| format!("{way}{} > ", format!("{:.40}", self.scene.name(child)).escape_debug());
            left.extend(children.into_iter().rev().map(|child| (child, step(child), level + 1)));
        }
        Ok(text)
    }

    fn difference(&self, nodes: [Node; 2], [old, new]: &[String; 2]) -> Json {
        if old == new {
            return json!({"diff": null, "message": "No differences"});
        }
        let lines = similar::TextDiff::configure().timeout(Duration::from_secs(2)).diff_lines(old, new);
        let diff =
            lines.unified_diff().context_radius(1).header(&self.id(nodes[0]), &self.id(nodes[1])).to_string();
        let mut room = self.room();
        let fits =
            |line: &&str| room.checked_sub(json!(line).to_string().len()).map(|rest| room = rest).is_some();
        let shown: String = diff.split_inclusive('\n').take_while(fits).collect();
        let mut answer = json!({"diff": shown});
        if shown.len() < diff.len() {
            answer["truncated"] = "there are more differences; compare smaller parts".into();
        }
        answer
    }
}

/// How two nodes, and all inside them, differ in their properties. Their own names and places do not count.
#[derive(Deserialize, JsonSchema)]
struct DiffCreate {
    from: String,
    to: String,
    /// Default: 10
    depth: Option<usize>,
}

fn diff_create(editor: &mut Editor<'_>, DiffCreate { from, to, depth }: DiffCreate) -> Outcome {
    let nodes = [editor.node(&from)?, editor.node(&to)?];
    let [old, new] = nodes.map(|node| editor.property_lines(node, depth.unwrap_or(10), false));
    Ok(editor.difference(nodes, &[old?, new?]))
}

/// What setting properties would change in a node and inside it, layout included. Nothing is changed.
#[derive(Deserialize, JsonSchema)]
struct DiffShow {
    id: String,
    /// An object, or one as JSON text: {"fill":"#f00","width":200}, or any property of get_node
    props: Json,
}

fn diff_show(editor: &mut Editor<'_>, DiffShow { id, props }: DiffShow) -> Outcome {
    let (node, props) = (editor.layer(&id)?, props.as_str().map_or(Ok(props.clone()), serde_json::from_str));
    let Ok(Json::Object(props)) = props else { return Err(Failure::new("props is not a JSON object")) };
    let old = editor.property_lines(node, usize::MAX, true)?;
    editor.is_trial = true;
    for (name, value) in &props {
        match &**name {
            "fill" | "stroke" => editor.set(node, &format!("{name}s"), &json!([value])),
            "text" => editor.set(node, "characters", value),
            "radius" => editor.set(node, "cornerRadius", value),
            _ => editor.set(node, name, value),
        }?;
    }
    editor.scene.settle()?;
    Ok(editor.difference([node; 2], &[old, editor.property_lines(node, usize::MAX, true)?]))
}

/// How two nodes differ as JSX.
#[derive(Deserialize, JsonSchema)]
struct DiffJsx {
    from: String,
    to: String,
}

fn diff_jsx(editor: &mut Editor<'_>, DiffJsx { from, to }: DiffJsx) -> Outcome {
    let nodes = [editor.layer(&from)?, editor.layer(&to)?];
    Ok(editor.difference(nodes, &[editor.jsx(nodes[0], false)?, editor.jsx(nodes[1], false)?]))
}
