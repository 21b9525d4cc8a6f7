//! Making nodes.

use super::prelude::*;

operations! {
    Add: [render(Evaluates), create_shape, create_slice, create_page, create_instance],
    Change: [node_replace_with],
}

choice!(Shape: Frame, Rectangle, Ellipse, Text, Line, Star, Polygon, Section);

impl Editor<'_> {
    pub(super) fn create(&mut self, kind: Kind, parent: Option<&str>, fields: &Json) -> Outcome {
        let node = self.scene.create(kind, self.node_or_page(parent)?, None)?;
        self.set_given(node, fields)?;
        Ok(self.brief(node))
    }
}

/// Builds nodes from one JSX expression, and lays them out. JavaScript such as `.map` works in it.
/// Elements: Frame, Text, Rectangle, Ellipse, Line, Star, Polygon, Vector (d: SVG path data), Group, Section, Component.
/// Props: name, x, y, w and h (a number, "hug" or "fill"), minW, maxW, minH, maxH, rotate; bg, stroke, strokeWidth, opacity,
/// rounded, shadow="x y blur colour", blur, overflow="hidden"; flex="row" or "col", gap, wrap, rowGap, p, px, py, pt, pr, pb, pl,
/// justify (start, center, end, between), items (start, center, end, stretch), grow, position="absolute"; columns and rows for a
/// grid, colSpan, rowSpan; size, font, weight, color, textAlign; and any property of Figma's Plugin API.
/// Example: `<Frame flex="col" gap={8} p={16} w={320} bg="#fff"><Text size={18} weight="bold">Title</Text></Frame>`
#[derive(Deserialize, JsonSchema)]
struct Render {
    jsx: String,
    x: Option<f64>,
    y: Option<f64>,
    /// Default: the current page
    parent_id: Option<String>,
}

fn render(editor: &mut Editor<'_>, Render { jsx, x, y, parent_id }: Render) -> Outcome {
    let (root, mut answer) = editor.render(&jsx, editor.node_or_page(parent_id.as_deref())?, None)?;
    editor.set_given(root, &json!({"x": x, "y": y}))?;
    let children = editor.scene.children(root)?;
    answer = editor.paged(answer, "children", &children, None, |&child| editor.id(child).into());
    if let Some(notice) = answer.get_mut("truncated") {
        *notice = format!("there are {} children; list them with node_children", children.len()).into();
    }
    Ok(answer)
}

/// Replaces a node with new ones built from JSX, as for render, in the same place.
#[derive(Deserialize, JsonSchema)]
struct NodeReplaceWith {
    id: String,
    jsx: String,
}

fn node_replace_with(editor: &mut Editor<'_>, NodeReplaceWith { id, jsx }: NodeReplaceWith) -> Outcome {
    let old = editor.layer(&id)?;
    let (parent, corner) =
        (editor.scene.parent(old).unwrap_or(old), editor.scene.placement(old).translation());
    let (new, answer) = editor.render(&jsx, parent, Some(editor.scene.index(old)))?;
    editor.scene.move_to(new, Some(corner.x), Some(corner.y))?;
    editor.scene.take_role(new, old, false)?;
    editor.scene.remove(old)?;
    Ok(answer)
}

/// Creates one node. For several, render is quicker.
#[derive(Deserialize, JsonSchema)]
struct CreateShape {
    #[serde(rename = "type")]
    kind: Shape,
    x: f64,
    y: f64,
    #[schemars(range(min = 0))]
    width: f64,
    #[schemars(range(min = 0))]
    height: f64,
    name: Option<String>,
    /// Default: the current page
    parent_id: Option<String>,
}

fn create_shape(editor: &mut Editor<'_>, given: CreateShape) -> Outcome {
    let kind = json!(given.kind).as_str().and_then(Kind::named).unwrap_or(Kind::Frame);
    editor.create(kind, given.parent_id.as_deref(), &json!({"name": given.name, "x": given.x, "y": given.y, "width": given.width, "height": given.height}))
}

/// Creates a slice: a region to export.
#[derive(Deserialize, JsonSchema)]
struct CreateSlice {
    x: f64,
    y: f64,
    #[schemars(range(min = 1))]
    width: f64,
    #[schemars(range(min = 1))]
    height: f64,
    name: Option<String>,
    /// Default: the current page
    parent_id: Option<String>,
}

fn create_slice(editor: &mut Editor<'_>, given: CreateSlice) -> Outcome {
    editor.create(Kind::Slice, given.parent_id.as_deref(), &json!({"name": given.name, "x": given.x, "y": given.y, "width": given.width, "height": given.height}))
}

/// Adds a page. The current page stays the same.
#[derive(Deserialize, JsonSchema)]
struct CreatePage {
    name: String,
}

fn create_page(editor: &mut Editor<'_>, CreatePage { name }: CreatePage) -> Outcome {
    let page = editor.scene.create(Kind::Page, editor.scene.root(), None)?;
    editor.update(&editor.id(page), &json!({"name": name}))
}

/// Creates an instance of a component.
#[derive(Deserialize, JsonSchema)]
struct CreateInstance {
    component_id: String,
    x: Option<f64>,
    y: Option<f64>,
    /// Default: the current page
    parent_id: Option<String>,
}

fn create_instance(
    editor: &mut Editor<'_>,
    CreateInstance { component_id, x, y, parent_id }: CreateInstance,
) -> Outcome {
    let instance =
        editor.scene.instantiate(editor.node(&component_id)?, editor.node_or_page(parent_id.as_deref())?)?;
    editor.set_given(instance, &json!({"x": x, "y": y}))?;
    Ok(editor.brief(instance))
}
