//! Where a node is, and how large.

use toolyard_fig::{Axis, Sizing};

use super::prelude::*;

operations! {
    Replace: [node_move, node_resize, set_rotation, set_layout, set_layout_child, set_constraints, set_minmax],
}

choice!(Direction: Horizontal, Vertical, Grid, None);
choice!(Along: Min, Center, Max, SpaceBetween);
choice!(Across: Min, Center, Max, Stretch, Baseline);
choice!(Side: Fixed, Hug, Fill);
choice!(AlignSelf: Inherit, Stretch);
choice!(Positioning: Auto, Absolute);
choice!(Constraint: Min, Center, Max, Stretch, Scale);

/// Moves a node within its frame or page.
#[derive(Deserialize, JsonSchema)]
struct NodeMove {
    id: String,
    x: f64,
    y: f64,
}

fn node_move(editor: &mut Editor<'_>, NodeMove { id, x, y }: NodeMove) -> Outcome {
    let node = editor.layer(&id)?;
    crate::require!(
        !editor.scene.is_in_flow(node),
        "auto-layout places this node; reorder it with reparent_node, or make it ABSOLUTE with set_layout_child"
    );
    editor.update(&id, &json!({"x": x, "y": y}))
}

/// Gives a node a fixed size, within its limits. Its children follow their constraints.
#[derive(Deserialize, JsonSchema)]
struct NodeResize {
    id: String,
    #[schemars(range(min = 0))]
    width: f64,
    #[schemars(range(min = 0))]
    height: f64,
}

fn node_resize(editor: &mut Editor<'_>, NodeResize { id, width, height }: NodeResize) -> Outcome {
    let node = editor.layer(&id)?;
    editor.set_given(node, &json!({"width": width, "height": height}))?;
    editor.scene.settle()?;
    let size = editor.scene.get(node).size();
    Ok(echo(&editor.id(node), &json!({"width": size.width, "height": size.height})))
}

/// Turns a node about its centre.
#[derive(Deserialize, JsonSchema)]
struct SetRotation {
    id: String,
    /// Degrees anticlockwise, as in Figma
    angle: f64,
}

fn set_rotation(editor: &mut Editor<'_>, SetRotation { id, angle }: SetRotation) -> Outcome {
    editor.update(&id, &json!({"rotation": angle}))
}

/// Turns on a frame's auto-layout. Spacing, padding, alignment and wrapping that are left out are reset.
/// To have the frame hug its children, use set_layout_child.
#[derive(Deserialize, JsonSchema)]
struct SetLayout {
    id: String,
    direction: Direction,
    spacing: Option<f64>,
    #[schemars(range(min = 0))]
    padding: Option<f64>,
    #[schemars(range(min = 0))]
    padding_horizontal: Option<f64>,
    #[schemars(range(min = 0))]
    padding_vertical: Option<f64>,
    /// Along the direction
    align: Option<Along>,
    /// Across it
    counter_align: Option<Across>,
    /// Whether a row goes on in the next line
    wrap: Option<bool>,
    /// Between lines or a grid's rows. Default: as spacing
    #[schemars(range(min = 0))]
    counter_spacing: Option<f64>,
    /// Of a grid
    columns: Option<usize>,
    /// Of a grid; more are added as children need them
    rows: Option<usize>,
}

fn set_layout(editor: &mut Editor<'_>, given: SetLayout) -> Outcome {
    let (node, spacing) = (editor.layer(&given.id)?, given.spacing.unwrap_or(0.0));
    let [sides, ends] = [given.padding_horizontal, given.padding_vertical]
        .map(|padding| padding.or(given.padding).unwrap_or(0.0));
    let (across, lines) = (
        given.counter_align.filter(|align| *align != Across::Stretch).unwrap_or(Across::Min),
        given.counter_spacing.unwrap_or(spacing),
    );
    editor.set_given(node, &json!({"layoutMode": given.direction, "paddingLeft": sides, "paddingRight": sides, "paddingTop": ends, "paddingBottom": ends}))?;
    let rest = match (given.direction, given.wrap.unwrap_or(false)) {
        (Direction::Grid, _) => {
            json!({"gridColumnCount": given.columns, "gridRowCount": given.rows, "gridColumnGap": spacing, "gridRowGap": lines})
        }
        (_, wraps) => json!({
            "itemSpacing": spacing, "primaryAxisAlignItems": given.align.unwrap_or(Along::Min), "counterAxisAlignItems": across,
            "layoutWrap": if wraps { "WRAP" } else { "NO_WRAP" }, "counterAxisSpacing": wraps.then_some(lines),
        }),
    };
    editor.set_given(node, &rest)?;
    // Figma has no stretching frame, only stretching children.
    let axis = Axis::BOTH[1 - editor.scene.get(node).primary_axis() as usize];
    for child in editor.scene.children(node)? {
        if given.counter_align == Some(Across::Stretch) && editor.scene.is_in_flow(child) {
            editor.scene.set_sizing(child, axis, Sizing::Fill)?;
        }
    }
    Ok(echo(&editor.id(node), &json!({"direction": given.direction, "spacing": spacing})))
}

/// Sets how a node is sized and placed by auto-layout. HUG is for text and auto-layout frames, and FILL for their children.
#[derive(Deserialize, JsonSchema)]
struct SetLayoutChild {
    id: String,
    sizing_horizontal: Option<Side>,
    sizing_vertical: Option<Side>,
    /// Its share of the spare room
    #[schemars(range(min = 0))]
    grow: Option<f64>,
    align_self: Option<AlignSelf>,
    positioning: Option<Positioning>,
}

fn set_layout_child(editor: &mut Editor<'_>, given: SetLayoutChild) -> Outcome {
    let fields = json!({
        "layoutPositioning": given.positioning, "layoutSizingHorizontal": given.sizing_horizontal, "layoutSizingVertical": given.sizing_vertical,
        "layoutGrow": given.grow, "layoutAlign": given.align_self,
    });
    editor.update_some(&given.id, &fields)
}

/// Sets how a node follows when its frame is resized.
#[derive(Deserialize, JsonSchema)]
struct SetConstraints {
    id: String,
    horizontal: Option<Constraint>,
    vertical: Option<Constraint>,
}

fn set_constraints(
    editor: &mut Editor<'_>,
    SetConstraints { id, horizontal, vertical }: SetConstraints,
) -> Outcome {
    editor.update_showing(&id, &json!({"constraints": {"horizontal": horizontal, "vertical": vertical}}))
}

/// Sets limits on a node's size. 0 removes one.
#[derive(Deserialize, JsonSchema)]
struct SetMinmax {
    id: String,
    #[schemars(range(min = 0))]
    min_width: Option<f64>,
    #[schemars(range(min = 0))]
    max_width: Option<f64>,
    #[schemars(range(min = 0))]
    min_height: Option<f64>,
    #[schemars(range(min = 0))]
    max_height: Option<f64>,
}

fn set_minmax(
    editor: &mut Editor<'_>,
    SetMinmax { id, min_width, max_width, min_height, max_height }: SetMinmax,
) -> Outcome {
    editor.update_showing(&id, &json!({"minWidth": min_width, "maxWidth": max_width, "minHeight": min_height, "maxHeight": max_height}))
}
