//! The short props of JSX, as the properties that they stand for.

use serde_json::json;

use crate::{
    Json, Outcome,
    values::{read_choice, read_number, wrong},
};

/// Props that are other names for properties, in the order in which they are applied.
pub(super) const ALIASES: &[(&str, &[&str])] = &[
    ("p", &["paddingTop", "paddingRight", "paddingBottom", "paddingLeft"]),
    ("padding", &["paddingTop", "paddingRight", "paddingBottom", "paddingLeft"]),
    ("px", &["paddingLeft", "paddingRight"]),
    ("py", &["paddingTop", "paddingBottom"]),
    ("pt", &["paddingTop"]),
    ("pr", &["paddingRight"]),
    ("pb", &["paddingBottom"]),
    ("pl", &["paddingLeft"]),
    ("rounded", &["cornerRadius"]),
    ("cornerRadius", &["cornerRadius"]),
    ("roundedTL", &["topLeftRadius"]),
    ("roundedTR", &["topRightRadius"]),
    ("roundedBL", &["bottomLeftRadius"]),
    ("roundedBR", &["bottomRightRadius"]),
    ("minW", &["minWidth"]),
    ("maxW", &["maxWidth"]),
    ("minH", &["minHeight"]),
    ("maxH", &["maxHeight"]),
    ("strokeWidth", &["strokeWeight"]),
    ("size", &["fontSize"]),
    ("font", &["fontFamily"]),
    ("points", &["pointCount"]),
    ("textAlign", &["textAlignHorizontal"]),
    ("colSpan", &["gridColumnSpan"]),
    ("rowSpan", &["gridRowSpan"]),
];

/// The properties that a prop stands for, unless it is one itself.
pub(super) fn translate(name: &str, value: &Json, is_grid: bool) -> Outcome<Option<Json>> {
    let pick = |names: &[&'static str], meanings: &[&'static str]| {
        read_choice(value, names).map(|name| meanings[crate::properties::position(names, name).unwrap_or(0)])
    };
    let paints = || if value == "none" { json!([]) } else { json!([value]) };
    Ok(Some(match name {
        "bg" | "fill" | "color" => json!({"fills": paints()}),
        "stroke" => json!({"strokes": paints()}),
        "overflow" => json!({"clipsContent": value == "hidden"}),
        "gap" if is_grid => json!({"gridRowGap": value, "gridColumnGap": value}),
        "gap" => json!({"itemSpacing": value}),
        "rowGap" => json!({if is_grid { "gridRowGap" } else { "counterAxisSpacing" }: value}),
        "wrap" => json!({"layoutWrap": if *value == false { "NO_WRAP" } else { "WRAP" }}),
        "grow" => {
            json!({"layoutGrow": value.as_bool().map_or(value.clone(), |grows| u8::from(grows).into())})
        }
        "justify" => {
            json!({"primaryAxisAlignItems": pick(&["start", "center", "end", "between"], &["MIN", "CENTER", "MAX", "SPACE_BETWEEN"])?})
        }
        "items" => {
            json!({"counterAxisAlignItems": pick(&["start", "center", "end", "stretch", "baseline"], &["MIN", "CENTER", "MAX", "MIN", "BASELINE"])?})
        }
        // As in CSS.
        "lineHeight" if let Some(times @ ..4.0) = value.as_f64() => {
            json!({name: {"unit": "PERCENT", "value": times * 100.0}})
        }
        "textAutoResize" if value == "width" => json!({name: "WIDTH_AND_HEIGHT"}),
        "weight" | "fontWeight" if read_number(value).is_ok() => json!({"fontWeight": value}),
        "weight" | "fontWeight" => {
            json!({"fontWeight": pick(&["light", "normal", "medium", "semibold", "bold"], &["300", "400", "500", "600", "700"])?})
        }
        "columns" | "rows" => {
            let (count, sizes) = if name == "rows" {
                ("gridRowCount", "gridRowSizes")
            } else {
                ("gridColumnCount", "gridColumnSizes")
            };
            match value {
                Json::Number(_) => json!({count: value}),
                Json::String(tracks) => json!({sizes: tracks.split_whitespace().collect::<Vec<_>>()}),
                _ => json!({sizes: value}),
            }
        }
        _ => return Ok(None),
    }))
}

/// From `x y blur colour`, perhaps with a spread before the colour.
pub(super) fn shadow(value: &Json) -> Outcome {
    let words: Vec<_> = value.as_str().unwrap_or_default().split_whitespace().collect();
    let lengths: Vec<_> = words.iter().take(4).map_while(|word| read_number(&json!(word)).ok()).collect();
    let [x, y, radius, ..] = lengths[..] else {
        return Err(wrong(value, "a shadow, such as \"0 4 12 #0004\""));
    };
    let color = Some(words[lengths.len()..].join(" ")).filter(|color| !color.is_empty());
    Ok(
        json!({"type": "DROP_SHADOW", "offset": {"x": x, "y": y}, "radius": radius, "spread": lengths.get(3), "color": color}),
    )
}
