//! The types that are a fixed run of numbers, such as `Vector2` and `Transform3D`.

use serde_json::json;
use toolyard_tscn::Value;

use crate::{Json, Result, error};

/// The parts of such a type, each with its own type.
fn parts(name: &str) -> Option<&'static [(&'static str, &'static str)]> {
    const XYZW: &[(&str, &str)] = &[("x", "float"), ("y", "float"), ("z", "float"), ("w", "float")];
    Some(match name {
        "Vector2" | "Vector2i" => &XYZW[..2],
        "Vector3" | "Vector3i" => &XYZW[..3],
        "Vector4" | "Vector4i" | "Quaternion" => XYZW,
        "Color" => &[("red", "float"), ("green", "float"), ("blue", "float"), ("alpha", "float")],
        "Rect2" | "Rect2i" => &[("position", "Vector2"), ("size", "Vector2")],
        "AABB" => &[("position", "Vector3"), ("size", "Vector3")],
        "Plane" => &[("normal", "Vector3"), ("distance", "float")],
        "Transform2D" => &[("x", "Vector2"), ("y", "Vector2"), ("origin", "Vector2")],
        "Basis" => &[("x", "Vector3"), ("y", "Vector3"), ("z", "Vector3")],
        "Transform3D" => &[("basis", "Basis"), ("origin", "Vector3")],
        "Projection" => &[("x", "Vector4"), ("y", "Vector4"), ("z", "Vector4"), ("w", "Vector4")],
        _ => return None,
    })
}

/// How many numbers a value of this type has. `None` if it is not such a type.
pub(super) fn width(name: &str) -> Option<usize> {
    Some(parts(name)?.iter().map(|(_, part)| width(part).unwrap_or(1)).sum())
}

/// Whether `given` names the part `own`. Godot's `r`, `g`, `b`, `a` and `d` do too.
fn is_named(given: &str, own: &str) -> bool {
    given == own || (matches!(own, "red" | "green" | "blue" | "alpha" | "distance") && given == &own[..1])
}

/// A basis has its axes as parts, and its rows in text.
fn turned(name: &str, numbers: Vec<f64>) -> Vec<f64> {
    if name == "Basis" && numbers.len() == 9 {
        (0..9).map(|at| numbers[at % 3 * 3 + at / 3]).collect()
    } else {
        numbers
    }
}

pub(super) fn number(given: &Json) -> Option<f64> {
    match given {
        Json::String(text) => match text.trim() {
            "inf_neg" => Some(f64::NEG_INFINITY),
            text => text
                .parse()
                .ok()
                .filter(|number: &f64| number.is_finite() || !text.contains(|c: char| c.is_ascii_digit())),
        },
        other => other.as_f64(),
    }
}

/// The numbers in `given`, in the order of Godot's text.
pub(super) fn read(name: &str, given: &Json) -> Option<Vec<f64>> {
    let Some(parts) = parts(name) else { return Some(vec![number(given)?]) };
    let by_part = |part: &dyn Fn(usize, &str) -> Option<Json>| {
        let each = parts
            .iter()
            .enumerate()
            .map(|(at, (own, kind))| read(kind, &part(at, own).or((*own == "alpha").then_some(json!(1)))?));
        Some(turned(name, each.collect::<Option<Vec<_>>>()?.concat()))
    };
    match given {
        Json::Array(items) if Some(items.len()) == width(name) => items.iter().map(number).collect(),
        Json::Array(items) if items.len() <= parts.len() => by_part(&|at, _| items.get(at).cloned()),
        Json::Object(fields) if name == "Projection" && fields.len() == 1 => {
            read(name, fields.get("matrix")?.get("rows")?)
        }
        Json::Object(fields) if fields.keys().all(|key| parts.iter().any(|(own, _)| is_named(key, own))) => {
            by_part(&|_, own| fields.iter().find(|(key, _)| is_named(key, own)).map(|(_, part)| part.clone()))
        }
        Json::String(text)
            if name == "Color"
                && let Some(color) = color(text) =>
        {
            Some(color)
        }
        _ => None,
    }
}

/// `#rgb`, `#rrggbb`, either with alpha, or a name. Godot's names are X11's, where four differ from those of CSS.
fn color(text: &str) -> Option<Vec<f64>> {
    let name = text.trim().to_lowercase().replace(['_', ' '], "");
    let spelled = match name.as_str() {
        "green" => "#00ff00",
        "gray" => "#bebebe",
        "maroon" => "#b03060",
        "purple" => "#a020f0",
        "transparent" => "#ffffff00",
        other if other.contains('(') => return None,
        other => other,
    };
    Some(
        csscolorparser::parse(spelled)
            .ok()?
            .to_rgba8()
            .map(|channel| f64::from(f32::from(channel) / 255.0))
            .into(),
    )
}

/// The reverse of [`read`].
pub(super) fn show(name: &str, numbers: &[f64], is_whole: bool) -> Json {
    let Some(parts) = parts(name) else {
        let number = numbers.first().copied().unwrap_or_default();
        return if is_whole { json!(number as i64) } else { float(number) };
    };
    let numbers = turned(name, numbers.to_vec());
    let mut rest = numbers.as_slice();
    let mut next = |kind: &str| rest.split_off(..width(kind).unwrap_or(1)).unwrap_or_default();
    if name == "Projection" {
        let rows: Vec<_> =
            parts.iter().map(|(_, kind)| next(kind).iter().copied().map(float).collect::<Json>()).collect();
        return json!({"matrix": {"rows": rows}});
    }
    parts.iter().map(|(own, kind)| (*own, show(kind, next(kind), is_whole))).collect()
}

/// JSON has no infinity, so that goes as Godot's word for it.
pub(super) fn float(number: f64) -> Json {
    if number.is_finite() { json!(number) } else { Value::Float(number).to_string().into() }
}

/// What a value of this type looks like, for messages.
pub(super) fn example(name: &str) -> String {
    let count = width(name).unwrap_or(1);
    let hex = if name == "Color" { "\"#ff8000\", " } else { "" };
    format!("{hex}a list of {count} numbers or {}", show(name, &vec![0.0; count], true))
}

/// The numbers in a constructor.
pub(crate) fn numbers(value: &Value) -> Vec<f64> {
    value.items().iter().filter_map(Value::as_f64).collect()
}

/// `whole` as JSON, with the part at a path such as `size:x` replaced.
pub(crate) fn with_component(whole: &Value, path: &str, part: &Json) -> Result<Json> {
    let name = super::type_name(whole).filter(|name| parts(name).is_some());
    let mut shown = name.map_or(Json::Null, |name| show(name, &numbers(whole), false));
    let slot = path.split(':').try_fold(&mut shown, |outer, step| {
        outer.as_object_mut()?.iter_mut().find(|(own, _)| is_named(step, own)).map(|(_, slot)| slot)
    });
    *slot.ok_or_else(|| {
        error!(
            InvalidInput,
            "unknown_property: a {} has no part `{path}`",
            name.unwrap_or("value of this type")
        )
    })? = super::given::tag(part).map_or(part, |(_, payload)| payload).clone();
    Ok(shown)
}
