//! How a node looks.

use super::prelude::*;
use crate::{
    properties::{BLEND_MODES, CORNERS},
    values::{color, read_color},
};

operations! {
    Replace: [update_node, set_fill, set_stroke, set_stroke_align, set_opacity, set_radius, set_blend, set_visible, set_locked],
    Add: [set_effects],
}

choice!(Align: Inside, Center, Outside);
choice!(EffectKind: DropShadow, InnerShadow, ForegroundBlur, BackgroundBlur);

/// Sets several of a node's properties at once.
#[derive(Deserialize, JsonSchema)]
struct UpdateNode {
    id: String,
    x: Option<f64>,
    y: Option<f64>,
    #[schemars(range(min = 0))]
    width: Option<f64>,
    #[schemars(range(min = 0))]
    height: Option<f64>,
    #[schemars(range(min = 0, max = 1))]
    opacity: Option<f64>,
    #[schemars(range(min = 0))]
    corner_radius: Option<f64>,
    visible: Option<bool>,
    text: Option<String>,
    #[schemars(range(min = 1))]
    font_size: Option<f64>,
    /// From 100 to 900
    font_weight: Option<f64>,
    name: Option<String>,
}

fn update_node(editor: &mut Editor<'_>, given: UpdateNode) -> Outcome {
    let fields = json!({
        "x": given.x, "y": given.y, "width": given.width, "height": given.height, "opacity": given.opacity, "cornerRadius": given.corner_radius,
        "visible": given.visible, "name": given.name, "characters": given.text, "fontSize": given.font_size, "fontWeight": given.font_weight,
    });
    editor.update_some(&given.id, &fields)
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Direction {
    TopBottom,
    BottomTop,
    LeftRight,
    RightLeft,
    Radial,
}

/// Replaces a node's fills with one colour, or with a gradient from it to color_end.
#[derive(Deserialize, JsonSchema)]
struct SetFill {
    id: String,
    /// A CSS colour, such as #3b82f6; so for every colour
    color: String,
    color_end: Option<String>,
    /// Default: top-bottom
    gradient: Option<Direction>,
}

fn set_fill(editor: &mut Editor<'_>, SetFill { id, color, color_end, gradient }: SetFill) -> Outcome {
    let (node, start) = (editor.layer(&id)?, self::color(read_color(&json!(color))?));
    let Some(end) = color_end else {
        crate::require!(gradient.is_none(), "a gradient needs color_end");
        editor.set(node, "fills", &json!([color]))?;
        return Ok(json!({"id": editor.id(node), "color": start}));
    };
    let (end, gradient) = (self::color(read_color(&json!(end))?), gradient.unwrap_or(Direction::TopBottom));
    let (kind, transform) = match gradient {
        Direction::TopBottom => ("GRADIENT_LINEAR", [[0, 1, 0], [-1, 0, 1]]),
        Direction::BottomTop => ("GRADIENT_LINEAR", [[0, -1, 1], [1, 0, 0]]),
        Direction::LeftRight => ("GRADIENT_LINEAR", [[1, 0, 0], [0, 1, 0]]),
        Direction::RightLeft => ("GRADIENT_LINEAR", [[-1, 0, 1], [0, -1, 1]]),
        Direction::Radial => ("GRADIENT_RADIAL", [[1, 0, 0], [0, 1, 0]]),
    };
    let stops = json!([{"position": 0, "color": start}, {"position": 1, "color": end}]);
    editor.set(
        node,
        "fills",
        &json!([{"type": kind, "gradientStops": stops, "gradientTransform": transform}]),
    )?;
    Ok(json!({"id": editor.id(node), "gradient": gradient, "start": start, "end": end}))
}

/// Replaces a node's strokes with one colour.
#[derive(Deserialize, JsonSchema)]
struct SetStroke {
    id: String,
    color: String,
    /// Default: 1
    #[schemars(range(min = 0))]
    weight: Option<f64>,
    /// Default: INSIDE
    align: Option<Align>,
}

fn set_stroke(editor: &mut Editor<'_>, SetStroke { id, color, weight, align }: SetStroke) -> Outcome {
    let (node, shown, weight) =
        (editor.layer(&id)?, self::color(read_color(&json!(color))?), weight.unwrap_or(1.0));
    editor.set_given(
        node,
        &json!({"strokes": [color], "strokeWeight": weight, "strokeAlign": align.unwrap_or(Align::Inside)}),
    )?;
    Ok(echo(&editor.id(node), &json!({"color": shown, "weight": weight})))
}

/// Sets where a node's stroke lies.
#[derive(Deserialize, JsonSchema)]
struct SetStrokeAlign {
    id: String,
    align: Align,
}

fn set_stroke_align(editor: &mut Editor<'_>, SetStrokeAlign { id, align }: SetStrokeAlign) -> Outcome {
    editor.update(&id, &json!({"strokeAlign": align}))
}

/// Adds a shadow or a blur to those that a node has.
#[derive(Deserialize, JsonSchema)]
struct SetEffects {
    id: String,
    #[serde(rename = "type")]
    kind: EffectKind,
    /// Default: black at 25%
    color: Option<String>,
    offset_x: Option<f64>,
    /// Default: 4
    offset_y: Option<f64>,
    /// Default: 4
    #[schemars(range(min = 0))]
    radius: Option<f64>,
    spread: Option<f64>,
}

fn set_effects(editor: &mut Editor<'_>, given: SetEffects) -> Outcome {
    let node = editor.layer(&given.id)?;
    let offset = json!({"x": given.offset_x.unwrap_or(0.0), "y": given.offset_y.unwrap_or(4.0)});
    let effect = json!({"type": given.kind, "color": given.color, "offset": offset, "radius": given.radius.unwrap_or(4.0), "spread": given.spread});
    Ok(json!({"id": editor.id(node), "effects": editor.add_effect(node, effect)?}))
}

/// Sets a node's opacity.
#[derive(Deserialize, JsonSchema)]
struct SetOpacity {
    id: String,
    #[schemars(range(min = 0, max = 1))]
    value: f64,
}

fn set_opacity(editor: &mut Editor<'_>, SetOpacity { id, value }: SetOpacity) -> Outcome {
    editor.update(&id, &json!({"opacity": value}))
}

/// Rounds all of a node's corners, or some.
#[derive(Deserialize, JsonSchema)]
struct SetRadius {
    id: String,
    #[schemars(range(min = 0))]
    radius: Option<f64>,
    #[schemars(range(min = 0))]
    top_left: Option<f64>,
    #[schemars(range(min = 0))]
    top_right: Option<f64>,
    #[schemars(range(min = 0))]
    bottom_right: Option<f64>,
    #[schemars(range(min = 0))]
    bottom_left: Option<f64>,
}

fn set_radius(editor: &mut Editor<'_>, given: SetRadius) -> Outcome {
    let radii = [given.radius, given.top_left, given.top_right, given.bottom_right, given.bottom_left];
    let node = editor.layer(&given.id)?;
    editor.set_given(node, &["cornerRadius"].into_iter().chain(CORNERS).zip(radii).collect())?;
    let view = editor.scene.get(node);
    let shown = |name| (name, editor.property(node, &view, name));
    let (_, uniform) = shown("cornerRadius");
    Ok(
        json!({"id": editor.id(node), "cornerRadius": uniform.filter(|radius| !radius.is_null()).unwrap_or_else(|| CORNERS.into_iter().map(shown).collect())}),
    )
}

/// Sets a node's blend mode.
#[derive(Deserialize, JsonSchema)]
struct SetBlend {
    id: String,
    #[schemars(extend("enum" = BLEND_MODES))]
    mode: String,
}

fn set_blend(editor: &mut Editor<'_>, SetBlend { id, mode }: SetBlend) -> Outcome {
    editor.update(&id, &json!({"blendMode": mode}))
}

/// Shows or hides a node.
#[derive(Deserialize, JsonSchema)]
struct SetVisible {
    id: String,
    value: bool,
}

fn set_visible(editor: &mut Editor<'_>, SetVisible { id, value }: SetVisible) -> Outcome {
    editor.update(&id, &json!({"visible": value}))
}

/// Locks or unlocks a node for people. Tools can still edit it.
#[derive(Deserialize, JsonSchema)]
struct SetLocked {
    id: String,
    value: bool,
}

fn set_locked(editor: &mut Editor<'_>, SetLocked { id, value }: SetLocked) -> Outcome {
    editor.update(&id, &json!({"locked": value}))
}
