//! The properties that are one field each.

use serde_json::json;
use toolyard_fig::{Node, Record, Scene, Value};

use self::Form::{Choice, Count, Flag, Number, Text};
use crate::{
    Json, Outcome,
    values::{number, read_choice, read_flag, read_text, read_within},
};

/// A field's type, and what it is when absent. A choice is then its first.
enum Form {
    Flag(bool),
    /// With its least and its greatest value.
    Number(f64, f64, f64),
    Count(u32, u32),
    Choice(&'static [&'static str]),
    Text,
}

const ANY: f64 = f64::MAX;
pub(crate) const BLEND_MODES: [&str; 19] = [
    "PASS_THROUGH",
    "NORMAL",
    "DARKEN",
    "MULTIPLY",
    "LINEAR_BURN",
    "COLOR_BURN",
    "LIGHTEN",
    "SCREEN",
    "LINEAR_DODGE",
    "COLOR_DODGE",
    "OVERLAY",
    "SOFT_LIGHT",
    "HARD_LIGHT",
    "DIFFERENCE",
    "EXCLUSION",
    "HUE",
    "SATURATION",
    "COLOR",
    "LUMINOSITY",
];
const CAPS: [&str; 8] = [
    "NONE",
    "ROUND",
    "SQUARE",
    "ARROW_LINES",
    "ARROW_EQUILATERAL",
    "DIAMOND_FILLED",
    "TRIANGLE_FILLED",
    "CIRCLE_FILLED",
];
const IN_CELL: [&str; 4] = ["AUTO", "MIN", "CENTER", "MAX"];
/// Choices that the file has another name for.
const STORED_AS: [(&str, &str, &str); 3] = [
    ("primaryAxisAlignItems", "SPACE_BETWEEN", "SPACE_EVENLY"),
    ("booleanOperation", "EXCLUDE", "XOR"),
    ("maskType", "VECTOR", "OUTLINE"),
];

/// Each property, its field if that has another name, and its form.
const PLAIN: &[(&str, &str, Form)] = &[
    ("name", "", Text),
    ("description", "", Text),
    ("visible", "", Flag(true)),
    ("locked", "", Flag(false)),
    ("opacity", "", Number(1.0, 0.0, 1.0)),
    ("blendMode", "", Choice(&BLEND_MODES)),
    ("isMask", "mask", Flag(false)),
    ("maskType", "", Choice(&["ALPHA", "VECTOR", "LUMINANCE"])),
    ("strokeWeight", "", Number(1.0, 0.0, ANY)),
    ("strokeAlign", "", Choice(&["CENTER", "INSIDE", "OUTSIDE"])),
    ("strokeCap", "", Choice(&CAPS)),
    ("strokeJoin", "", Choice(&["MITER", "BEVEL", "ROUND"])),
    ("strokeMiterLimit", "miterLimit", Number(4.0, 1.0, ANY)),
    ("cornerSmoothing", "", Number(0.0, 0.0, 1.0)),
    ("pointCount", "count", Count(3, 1000)),
    ("innerRadius", "starInnerScale", Number(0.382, 0.0, 1.0)),
    ("booleanOperation", "", Choice(&["UNION", "INTERSECT", "SUBTRACT", "EXCLUDE"])),
    ("textAlignHorizontal", "", Choice(&["LEFT", "CENTER", "RIGHT", "JUSTIFIED"])),
    ("textAlignVertical", "", Choice(&["TOP", "CENTER", "BOTTOM"])),
    ("textTruncation", "", Choice(&["DISABLED", "ENDING"])),
    ("paragraphIndent", "", Number(0.0, 0.0, ANY)),
    ("paragraphSpacing", "", Number(0.0, 0.0, ANY)),
    ("autoRename", "", Flag(false)),
    ("itemSpacing", "stackSpacing", Number(0.0, -ANY, ANY)),
    ("counterAxisSpacing", "stackCounterSpacing", Number(0.0, 0.0, ANY)),
    ("layoutWrap", "stackWrap", Choice(&["NO_WRAP", "WRAP"])),
    ("primaryAxisAlignItems", "stackPrimaryAlignItems", Choice(&["MIN", "CENTER", "MAX", "SPACE_BETWEEN"])),
    ("counterAxisAlignItems", "stackCounterAlignItems", Choice(&["MIN", "CENTER", "MAX", "BASELINE"])),
    ("counterAxisAlignContent", "stackCounterAlignContent", Choice(&["AUTO", "SPACE_BETWEEN"])),
    ("layoutPositioning", "stackPositioning", Choice(&["AUTO", "ABSOLUTE"])),
    ("itemReverseZIndex", "stackReverseZIndex", Flag(false)),
    ("strokesIncludedInLayout", "bordersTakeSpace", Flag(false)),
    ("gridRowGap", "", Number(0.0, 0.0, ANY)),
    ("gridColumnGap", "", Number(0.0, 0.0, ANY)),
    ("gridRowSpan", "", Count(1, 1000)),
    ("gridColumnSpan", "", Count(1, 1000)),
    ("gridChildHorizontalAlign", "", Choice(&IN_CELL)),
    ("gridChildVerticalAlign", "", Choice(&IN_CELL)),
];

fn find(name: &str) -> Option<(&'static str, &'static Form)> {
    PLAIN
        .iter()
        .find(|(known, ..)| *known == name)
        .map(|(name, field, form)| (*if field.is_empty() { name } else { field }, form))
}

pub(super) fn get(view: &Record, name: &str) -> Option<Json> {
    let (field, form) = find(name)?;
    let value = &view[field];
    Some(match *form {
        Flag(usual) => json!(if value.is_absent() { usual } else { value.is_true() }),
        Number(..) if name == "counterAxisSpacing" => number(value.or(view["stackSpacing"].or(0.0))),
        Number(usual, ..) => number(value.or(usual)),
        Count(least, _) => number(value.or(least.into())),
        Choice(choices) if value.is_absent() => json!(choices[0]),
        Choice(_) | Text => json!(
            STORED_AS
                .iter()
                .find(|(of, _, stored)| (*of, *stored) == (name, value.text()))
                .map_or(value.text(), |(_, shown, _)| shown)
        ),
    })
}

pub(super) fn set(scene: &mut Scene<'_>, node: Node, name: &str, value: &Json) -> Outcome<bool> {
    let Some((field, form)) = find(name) else { return Ok(false) };
    if name.starts_with("text") || name.starts_with("paragraph") {
        scene.expect(node, "a text", |kind| kind == toolyard_fig::Kind::Text)?;
    }
    let value: Value = match *form {
        Flag(_) => read_flag(value)?.into(),
        Number(_, least, most) => read_within(value, least, most)?.into(),
        Count(least, most) => (read_within(value, least.into(), most.into())? as u32).into(),
        Text => read_text(value)?.into(),
        Choice(choices) => {
            let choice = read_choice(value, choices)?;
            STORED_AS
                .iter()
                .find(|(of, shown, _)| (*of, *shown) == (name, choice))
                .map_or(choice, |(.., stored)| stored)
                .into()
        }
    };
    scene.set(node, field, value)?;
    Ok(true)
}
