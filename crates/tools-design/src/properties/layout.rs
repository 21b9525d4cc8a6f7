//! The properties of auto-layout and constraints that are more than one field.

use serde_json::json;
use toolyard_fig::{Axis, Node, Record, Scene, Sizing, Track};

use super::{axis_of, position};
use crate::{
    Json, Outcome,
    values::{number, optional, read_choice, read_length, read_list, read_within},
};

const PADDING: [&str; 4] = ["paddingTop", "paddingRight", "paddingBottom", "paddingLeft"];
const SIZING: [&str; 2] = ["layoutSizingHorizontal", "layoutSizingVertical"];
const SIZINGS: [(&str, Sizing); 3] = [("FIXED", Sizing::Fixed), ("HUG", Sizing::Hug), ("FILL", Sizing::Fill)];
const LIMITS: [&str; 4] = ["minWidth", "minHeight", "maxWidth", "maxHeight"];
const TRACKS: [&str; 2] = ["gridColumnSizes", "gridRowSizes"];
const TRACK_COUNTS: [&str; 2] = ["gridColumnCount", "gridRowCount"];
const ANCHORS: [&str; 2] = ["gridColumnAnchorIndex", "gridRowAnchorIndex"];
const CONSTRAINTS: [(&str, &str); 2] =
    [("horizontal", "horizontalConstraint"), ("vertical", "verticalConstraint")];
/// Along the direction of a frame's layout, and across it.
const MODES: [&str; 2] = ["primaryAxisSizingMode", "counterAxisSizingMode"];

fn limit(at: usize) -> (&'static str, Axis) {
    (["minSize", "maxSize"][at / 2], Axis::BOTH[at % 2])
}

/// The axis along a frame's layout for 0, and across it for 1.
fn relative(frame: &Record, at: usize) -> Axis {
    Axis::BOTH[(frame.primary_axis() as usize + at) % 2]
}

fn parent(scene: &Scene<'_>, node: Node) -> Record {
    scene.parent(node).map(|parent| scene.get(parent)).unwrap_or_default()
}

pub(super) fn get(scene: &Scene<'_>, node: Node, view: &Record, name: &str) -> Option<Json> {
    let or = |field: &str, usual: &'static str| {
        json!(Some(view[field].text()).filter(|text| !text.is_empty()).unwrap_or(usual))
    };
    Some(match name {
        "layoutMode" => or("stackMode", "NONE"),
        "layoutGrow" => number(view["stackChildPrimaryGrow"].or(0.0)),
        "layoutAlign" => {
            json!(if view["stackChildAlignSelf"].text() == "STRETCH" { "STRETCH" } else { "INHERIT" })
        }
        "constraints" => CONSTRAINTS.into_iter().map(|(axis, field)| (axis, or(field, "MIN"))).collect(),
        _ if let Some(at) = position(&PADDING, name) => number(view.padding()[at]),
        _ if let Some(at) = position(&LIMITS, name) => {
            view.limit(limit(at).0, limit(at).1).map(number).into()
        }
        _ if let Some(at) = position(&MODES, name) => {
            json!(if scene.sizing(node, relative(view, at)) == Sizing::Hug { "AUTO" } else { "FIXED" })
        }
        _ if let Some(axis) = axis_of(&SIZING, name) => {
            json!(SIZINGS.iter().find(|(_, sizing)| *sizing == scene.sizing(node, axis))?.0)
        }
        _ if let Some(axis) = axis_of(&TRACK_COUNTS, name) => json!(view.tracks(axis).len()),
        _ if let Some(axis) = axis_of(&ANCHORS, name) => json!(view.cell(&parent(scene, node), axis).0),
        _ if let Some(axis) = axis_of(&TRACKS, name) => view.tracks(axis).into_iter().map(track).collect(),
        _ => return None,
    })
}

pub(super) fn set(scene: &mut Scene<'_>, node: Node, name: &str, value: &Json) -> Outcome<bool> {
    let record = scene.get(node);
    match name {
        "layoutMode" => {
            scene.set_layout_mode(node, read_choice(value, &["NONE", "HORIZONTAL", "VERTICAL", "GRID"])?)?
        }
        "layoutGrow" | "layoutAlign" => {
            let (field, stored, fills): (_, toolyard_fig::Value, _) = if name == "layoutGrow" {
                read_length(value).map(|grow| ("stackChildPrimaryGrow", grow.into(), grow > 0.0))?
            } else {
                let choice = read_choice(value, &["INHERIT", "STRETCH", "MIN", "CENTER", "MAX"])?;
                (
                    "stackChildAlignSelf",
                    if choice == "INHERIT" { "AUTO" } else { choice }.into(),
                    choice == "STRETCH",
                )
            };
            if fills && scene.is_in_flow(node) {
                scene.set_sizing(
                    node,
                    relative(&parent(scene, node), usize::from(name == "layoutAlign")),
                    Sizing::Fill,
                )?;
            }
            scene.set(node, field, stored)?;
        }
        "constraints" => {
            crate::require!(value.is_object(), "it takes {{horizontal, vertical}}");
            for (axis, field) in CONSTRAINTS.into_iter().filter(|(axis, _)| !value[axis].is_null()) {
                scene.set(
                    node,
                    field,
                    read_choice(&value[axis], &["MIN", "CENTER", "MAX", "STRETCH", "SCALE"])?,
                )?;
            }
        }
        _ if let Some(at) = position(&PADDING, name) => {
            scene.set(node, Record::PADDING[at], read_length(value)?)?
        }
        _ if let Some(at) = position(&LIMITS, name) => {
            scene.set_limit(node, limit(at).0, limit(at).1, optional(value, read_length)?)?
        }
        _ if let Some(at) = position(&MODES, name) => {
            let hugs = read_choice(value, &["FIXED", "AUTO"])? == "AUTO";
            if hugs != (scene.sizing(node, relative(&record, at)) == Sizing::Hug) {
                scene.set_sizing(
                    node,
                    relative(&record, at),
                    if hugs { Sizing::Hug } else { Sizing::Fixed },
                )?;
            }
        }
        _ if let Some(axis) = axis_of(&SIZING, name) => {
            let choice = read_choice(value, &SIZINGS.map(|(name, _)| name))?;
            SIZINGS
                .iter()
                .filter(|(name, _)| *name == choice)
                .try_for_each(|(_, sizing)| scene.set_sizing(node, axis, *sizing))?;
        }
        _ if let Some(axis) = axis_of(&TRACK_COUNTS, name) => {
            let mut tracks = record.tracks(axis);
            tracks.resize(read_within(value, 1.0, 1000.0)? as usize, Track::Flex(1.0));
            scene.set_tracks(node, axis, &tracks)?;
        }
        _ if let Some(axis) = axis_of(&ANCHORS, name) => {
            let mut cell = Axis::BOTH.map(|axis| record.cell(&parent(scene, node), axis).0.unwrap_or(0));
            cell[axis as usize] = crate::values::read_index(value)?;
            scene.set_cell(node, cell)?;
        }
        _ if let Some(axis) = axis_of(&TRACKS, name) => scene.set_tracks(
            node,
            axis,
            &read_list(value)?.iter().map(read_track).collect::<Outcome<Vec<_>>>()?,
        )?,
        _ => return Ok(false),
    }
    Ok(true)
}

fn track(track: Track) -> Json {
    match track {
        Track::Flex(share) => json!({"type": "FLEX", "value": number(share)}),
        Track::Fixed(pixels) => json!({"type": "FIXED", "value": number(pixels)}),
        Track::Hug => json!({"type": "HUG"}),
    }
}

/// As [`track`] writes it, or as CSS does: `120`, `"2fr"` or `"auto"`.
fn read_track(value: &Json) -> Outcome<Track> {
    Ok(match (value.as_str().unwrap_or_default(), value["type"].as_str()) {
        ("auto" | "hug", _) | (_, Some("HUG")) => Track::Hug,
        (_, Some("FLEX")) => Track::Flex(optional(&value["value"], read_length)?.unwrap_or(1.0)),
        (_, Some("FIXED")) => Track::Fixed(read_length(&value["value"])?),
        (text, _) if let Some(share) = text.strip_suffix("fr") => Track::Flex(read_length(&json!(share))?),
        _ => Track::Fixed(read_length(value)?),
    })
}
