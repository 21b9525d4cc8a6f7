//! A short account of a design, with a line for each layer.

use toolyard_fig::Node;

use super::prelude::*;

operations! {
    Read: [describe],
}

/// With no depth given, an outline goes as deep as fits in this many lines.
const LINES: usize = 120;

impl Editor<'_> {
    /// The children that show. A boolean's are parts of one shape.
    pub(crate) fn shown_children(&self, node: Node) -> Outcome<Vec<Node>> {
        let mut children =
            if self.scene.kind(node) == Kind::Boolean { Vec::new() } else { self.scene.children(node)? };
        children.retain(|&child| self.scene.get(child).is_visible());
        Ok(children)
    }

    fn fitting_depth(&self, tops: &[Node]) -> Outcome<usize> {
        let (mut level, mut lines, mut depth) = (tops.to_vec(), tops.len(), 0);
        while !level.is_empty() {
            level =
                level.iter().map(|&node| self.shown_children(node)).collect::<Outcome<Vec<_>>>()?.concat();
            lines += level.len();
            if lines > LINES {
                break;
            }
            depth += 1;
        }
        Ok(depth.max(1))
    }

    fn outline_line(&self, node: Node, grid: Option<f64>) -> String {
        let (scene, view) = (&self.scene, self.scene.view(node));
        let mut words = vec![
            self.id(node),
            scene.kind(node).name().into(),
            json!(format!("{:.60}", scene.name(node))).to_string(),
        ];
        if !scene.kind(node).is_layer() {
            return words.join(" ");
        }
        words.push(format!("{}x{}", short(view.size().width), short(view.size().height)));
        if scene.kind(node) == Kind::Text && view.characters() != scene.name(node) {
            words.push(format!("text={}", json!(format!("{:.200}", view.characters()))));
        }
        for (name, value) in self.props(node, &view) {
            let is_space = matches!(&*name, "gap" | "rowGap" | "p" | "px" | "py" | "pt" | "pr" | "pb" | "pl");
            let is_off =
                is_space && grid.zip(value.as_f64()).is_some_and(|(grid, space)| space % grid != 0.0);
            words.extend(match &value {
                Json::Number(_) if matches!(&*name, "w" | "h") => None,
                _ if matches!(&*name, "name" | "constraints") => None,
                _ if name == "relativeTransform" => {
                    let (corner, degrees) =
                        (scene.placement(node).translation(), short(scene.rotation(node)));
                    let mirrored = if scene.placement(node).determinant() < 0.0 { " mirrored" } else { "" };
                    Some(format!("x={} y={} rotate={degrees}{mirrored}", short(corner.x), short(corner.y)))
                }
                Json::Array(items) if items.iter().all(Json::is_number) && !items.is_empty() => {
                    Some(format!("{name}={value:.60}"))
                }
                Json::Bool(true) => Some(name),
                Json::Number(number) => Some(format!(
                    "{name}={}{}",
                    short(number.as_f64().unwrap_or_default()),
                    if is_off { "(off grid)" } else { "" }
                )),
                Json::String(text) if !text.contains(char::is_whitespace) => {
                    Some(format!("{name}={text:.60}"))
                }
                Json::String(text) => Some(format!("{name}={}", json!(format!("{text:.60}")))),
                Json::Array(items)
                    if items.iter().all(|item| item["type"].is_string()) && !items.is_empty() =>
                {
                    Some(format!(
                        "{name}={}",
                        items.iter().filter_map(|item| item["type"].as_str()).collect::<Vec<_>>().join("+")
                    ))
                }
                Json::Array(items) if items.is_empty() => None,
                _ => Some(name),
            });
        }
        let styles = scene.styles(node).into_iter().map(|(what, style)| (format!("{what}Style"), style));
        let links = styles.chain(
            scene.bindings(node).into_iter().map(|(field, variable)| (format!("var({field})"), variable)),
        );
        words.extend(
            links.map(|(what, source)| format!("{what}={}", json!(format!("{:.60}", scene.name(source))))),
        );
        words.join(" ")
    }
}

fn short(length: f64) -> String {
    toolyard_fig_render::number(length, 1)
}

/// A compact outline with a line for each layer that shows: id, type, name, size, then layout and looks as in JSX. Start here to understand a frame.
#[derive(Deserialize, JsonSchema)]
struct Describe {
    /// Default: the current page
    id: Option<String>,
    ids: Option<Vec<String>>,
    /// Default: as many levels as make about 120 lines
    depth: Option<usize>,
    /// Mark gaps and padding that are not multiples of this
    #[schemars(range(min = 1))]
    grid: Option<f64>,
}

fn describe(editor: &mut Editor<'_>, Describe { id, ids, depth, grid }: Describe) -> Outcome {
    let mut tops: Vec<_> =
        id.iter().chain(ids.iter().flatten()).map(|id| editor.node(id)).collect::<Outcome<_>>()?;
    if tops.is_empty() {
        tops.push(editor.page()?);
    }
    let depth = depth.map_or_else(|| editor.fitting_depth(&tops), Ok)?;
    let (mut left, mut room, mut answer) =
        (tops.iter().rev().map(|&top| (top, 0)).collect::<Vec<_>>(), editor.room(), json!({}));
    let mut outline = String::new();
    while let Some((node, level)) = left.pop() {
        let (children, mut line) =
            (editor.shown_children(node)?, " ".repeat(level) + &editor.outline_line(node, grid));
        if level < depth {
            left.extend(children.into_iter().rev().map(|child| (child, level + 1)));
        } else if !children.is_empty() {
            line += &format!(" +{} inside", children.len());
        }
        let Some(rest) = room.checked_sub(json!(line).to_string().len()) else {
            answer["truncated"] = format!(
                "it stops before {}; describe that or its parent, or give less depth",
                editor.id(node)
            )
            .into();
            break;
        };
        room = rest;
        outline.extend([&line, "\n"]);
    }
    answer["outline"] = outline.into();
    Ok(answer)
}
