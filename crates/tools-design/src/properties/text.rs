//! The properties of text, most of which a range of characters may have too.

use std::ops::Range;

use serde_json::json;
use toolyard_fig::{FontName, Kind, Node, Record, Scene, Value, record};

use super::paints;
use crate::{
    Json, Outcome,
    values::{number, optional, read_choice, read_list, read_number, read_text, read_within},
};

pub(super) fn get(view: &Record, name: &str) -> Option<Json> {
    let (font, field) = (FontName::of(&view["fontName"]), &view[name]);
    let or = |usual: &str| json!(if field.is_absent() { usual } else { field.text() });
    Some(match (name, field["units"].text(), field["value"].or(0.0)) {
        ("characters", ..) => json!(view.characters()),
        ("listItems", ..) => {
            let lines = view["textData"]["lines"]
                .records()
                .enumerate()
                .filter(|(_, line)| line["lineType"].text().ends_with("LIST"));
            lines.map(|(at, line)| json!({"paragraph": at, "ordered": line["lineType"].text() == "ORDERED_LIST", "level": number(line["indentationLevel"].or(1.0))})).collect()
        }
        ("fontName", ..) => json!({"family": font.family.as_str(), "style": font.style.as_str()}),
        ("fontFamily", ..) => json!(font.family.as_str()),
        ("fontWeight", ..) => json!(font.weight()),
        ("fontSize", ..) => number(field.or(12.0)),
        ("maxLines", ..) => field.number().filter(|&lines| lines > 0.0).map(number).into(),
        ("textCase", ..) => or("ORIGINAL"),
        ("textDecoration" | "textAutoResize", ..) => or("NONE"),
        ("lineHeight", "", _) | ("lineHeight", "PERCENT", 100.0) => json!({"unit": "AUTO"}),
        ("lineHeight", "RAW", times) => json!({"unit": "PERCENT", "value": number(times * 100.0)}),
        ("lineHeight" | "letterSpacing", unit, value) => {
            json!({"unit": if unit == "PIXELS" { unit } else { "PERCENT" }, "value": number(value)})
        }
        _ => return None,
    })
}

/// The runs of a text that differ from it, counted in UTF-16 units. `viewed` may fill in their named styles.
pub(crate) fn style_runs(view: &Record, viewed: impl Fn(Record) -> Record) -> Vec<Json> {
    let mut units = vec![0];
    view.characters()
        .chars()
        .for_each(|character| units.push(units[units.len() - 1] + character.len_utf16()));
    let runs = view.runs().into_iter().filter_map(|(range, style)| {
        let own: Vec<_> = run(&viewed(style)).collect();
        (!own.is_empty()).then(|| {
            [("start", json!(units[range.start])), ("end", json!(units[range.end]))]
                .into_iter()
                .chain(own)
                .collect()
        })
    });
    runs.collect()
}

/// The properties in which a run differs from its text.
fn run(style: &Record) -> impl Iterator<Item = (&'static str, Json)> {
    let own = ["fontName", "fontSize", "lineHeight", "letterSpacing", "textCase", "textDecoration"]
        .into_iter()
        .filter(|&name| !style[name].is_absent());
    let fills = (!style["fillPaints"].is_absent())
        .then(|| ("fills", style["fillPaints"].records().map(paints::paint).collect()));
    own.filter_map(|name| Some((name, get(style, name)?))).chain(fills)
}

pub(super) fn set(
    scene: &mut Scene<'_>,
    node: Node,
    range: Option<&Range<usize>>,
    name: &str,
    value: &Json,
) -> Outcome<bool> {
    let read_fills = || {
        read_list(value)?.iter().map(|paint| paints::read_paint(scene, paint)).collect::<Outcome<Vec<_>>>()
    };
    let fills = (name == "fills").then(read_fills).transpose()?;
    let mut restyle = |field: &str, change: &dyn Fn(&Value) -> Value| match range.cloned() {
        Some(range) => scene.restyle_range(node, range, field, change),
        None => scene.restyle(node, field, change),
    };
    let mut refont = |change: &dyn Fn(FontName) -> FontName| {
        restyle("fontName", &|font| (&change(FontName::of(font))).into())
    };
    let named = |value| {
        read_text(value).and_then(|name| {
            if name.trim().is_empty() { Err(crate::values::wrong(value, "a name")) } else { Ok(name) }
        })
    };
    let (field, stored): (_, Value) = match name {
        "fontName" | "fontFamily" | "fontStyle" => {
            let family = optional(if name == "fontFamily" { value } else { &value["family"] }, named)?;
            let style = optional(if name == "fontStyle" { value } else { &value["style"] }, named)?;
            crate::require!(family.or(style).is_some(), "it takes {{family, style}}");
            refont(&|font| FontName {
                family: family.map_or(font.family, Into::into),
                style: style.map_or(font.style, Into::into),
            })?;
            return Ok(true);
        }
        "fontWeight" => {
            let weight = read_within(value, 1.0, 1000.0)?;
            refont(&|font| font.with_weight(weight))?;
            return Ok(true);
        }
        "fontSize" => (name, read_within(value, 1.0, 100_000.0)?.into()),
        "lineHeight" | "letterSpacing" => (name, length(name, value)?.into()),
        "textCase" => (name, read_choice(value, &["ORIGINAL", "UPPER", "LOWER", "TITLE"])?.into()),
        "textDecoration" => (name, read_choice(value, &["NONE", "UNDERLINE", "STRIKETHROUGH"])?.into()),
        "fills" => ("fillPaints", fills.into()),
        _ if range.is_some() => return Ok(false),
        _ => return set_whole(scene, node, name, value),
    };
    restyle(field, &|_| stored.clone())?;
    Ok(true)
}

fn set_whole(scene: &mut Scene<'_>, node: Node, name: &str, value: &Json) -> Outcome<bool> {
    let fields = match name {
        "characters" => return Ok(scene.set_characters(node, read_text(value)?).map(|()| true)?),
        "listItems" => {
            let (text, plain) = (scene.get(node), record! {"lineType": "PLAIN", "indentationLevel": 0});
            let mut lines = vec![plain; text.characters().split('\n').count()];
            for item in read_list(value)? {
                let at = read_within(&item["paragraph"], 0.0, (lines.len() - 1) as f64)? as usize;
                let level = optional(&item["level"], |level| read_within(level, 1.0, 5.0))?.unwrap_or(1.0);
                lines[at] = record! {"lineType": if item["ordered"] == true { "ORDERED_LIST" } else { "UNORDERED_LIST" }, "indentationLevel": level as i32};
            }
            record! {"textData": text["textData"].record().with("lines", lines)}
        }
        "maxLines" => match optional(value, |value| read_within(value, 1.0, 1e6))? {
            Some(lines) => record! {"maxLines": lines as i32, "textTruncation": "ENDING"},
            None => record! {"maxLines": 0},
        },
        "textAutoResize" => match read_choice(value, &["NONE", "WIDTH_AND_HEIGHT", "HEIGHT", "TRUNCATE"])? {
            "TRUNCATE" => record! {"textAutoResize": "NONE", "textTruncation": "ENDING"},
            mode if scene.get(node)["maxLines"].or(0.0) == 0.0
                && scene.get(node)["textTruncation"].text() == "ENDING" =>
            {
                record! {"textAutoResize": mode, "textTruncation": "DISABLED"}
            }
            mode => record! {"textAutoResize": mode},
        },
        _ => return Ok(false),
    };
    scene.expect(node, "a text", |kind| kind == Kind::Text)?;
    // A side that stops following the text keeps the size that it has come to.
    if name == "textAutoResize" && fields[name] != scene.get(node)[name] {
        scene.settle()?;
    }
    scene.set_all(node, &fields)?;
    Ok(true)
}

/// `{unit, value}`, or a number of pixels. The file keeps a line height in percent as a factor, and 100% for automatic.
fn length(name: &str, value: &Json) -> Outcome<Record> {
    let read =
        |value| if name == "lineHeight" { crate::values::read_length(value) } else { read_number(value) };
    let (units, amount) =
        match (name, optional(&value["unit"], |unit| read_choice(unit, &["PIXELS", "PERCENT", "AUTO"]))?) {
            (_, None) => ("PIXELS", read(value)?),
            ("lineHeight", Some("AUTO")) => ("PERCENT", 100.0),
            ("lineHeight", Some("PERCENT")) => ("RAW", read(&value["value"])? / 100.0),
            (_, Some(unit)) => (if unit == "PIXELS" { unit } else { "PERCENT" }, read(&value["value"])?),
        };
    Ok(record! {"value": amount, "units": units})
}
