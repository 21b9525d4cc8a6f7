//! Paints and effects.

use serde_json::json;
use toolyard_fig::{Record, Scene, Value, record, solid};
use toolyard_fig_render::Images;

use super::{BLEND_MODES, matrix, read_matrix};
use crate::{
    Json, Outcome,
    values::{
        color, number, optional, point, read_choice, read_color, read_flag, read_length, read_list,
        read_number, read_point, read_within, wrong,
    },
};

const PAINTS: [&str; 6] =
    ["SOLID", "IMAGE", "GRADIENT_LINEAR", "GRADIENT_RADIAL", "GRADIENT_ANGULAR", "GRADIENT_DIAMOND"];
const EFFECTS: [&str; 5] =
    ["DROP_SHADOW", "INNER_SHADOW", "FOREGROUND_BLUR", "LAYER_BLUR", "BACKGROUND_BLUR"];

fn with_blend(mut shown: Json, record: &Record) -> Json {
    shown["visible"] = record.is_visible().into();
    if !matches!(record["blendMode"].text(), "" | "NORMAL") {
        shown["blendMode"] = record["blendMode"].text().into();
    }
    shown
}

pub(crate) fn paint(paint: &Record) -> Json {
    let kind = paint["type"].text();
    let mut shown = match (kind, &paint["image"]["hash"]) {
        ("SOLID", _) => json!({"type": kind, "color": color(paint["color"].color())}),
        (_, Value::Bytes(hash)) => {
            let mode = paint["imageScaleMode"].text();
            let mut shown = json!({"type": kind, "imageHash": format!("{hash:x}"), "scaleMode": mode});
            match mode {
                "TILE" => shown["scalingFactor"] = number(paint["scale"].or(1.0)),
                "FILL" | "FIT" => {}
                _ => shown["imageTransform"] = matrix(paint["transform"].affine()),
            }
            if paint["rotation"].or(0.0) != 0.0 {
                shown["rotation"] = number(paint["rotation"].or(0.0));
            }
            shown
        }
        _ if kind.starts_with("GRADIENT") => {
            let stops: Vec<_> = paint["stops"].records().map(|stop| json!({"color": color(stop["color"].color()), "position": number(stop["position"].or(0.0))})).collect();
            json!({"type": kind, "gradientStops": stops, "gradientTransform": matrix(paint["transform"].affine())})
        }
        _ => json!({"type": kind}),
    };
    shown["opacity"] = number(paint["opacity"].or(1.0));
    with_blend(shown, paint)
}

pub(crate) fn effect(effect: &Record) -> Json {
    let mut shown = json!({"type": effect["type"].text(), "radius": number(effect["radius"].or(0.0))});
    if effect["type"].text().ends_with("SHADOW") {
        (shown["color"], shown["offset"], shown["spread"]) = (
            color(effect["color"].color()),
            point(effect["offset"].point()),
            number(effect["spread"].or(0.0)),
        );
    }
    if effect["type"].text() == "DROP_SHADOW" && !effect["showShadowBehindNode"].is_false() {
        shown["showShadowBehindNode"] = true.into();
    }
    with_blend(shown, effect)
}

fn read_blend(value: &Json) -> Outcome<Record> {
    let mode = optional(&value["blendMode"], |mode| read_choice(mode, &BLEND_MODES))?;
    Ok(
        record! {"visible": optional(&value["visible"], read_flag)?.unwrap_or(true), "blendMode": mode.unwrap_or("NORMAL")},
    )
}

/// As [`paint`] writes it, or a colour. An image must be in the document.
pub(super) fn read_paint(scene: &Scene<'_>, value: &Json) -> Outcome<Record> {
    if value.is_string() {
        return Ok(solid(read_color(value)?).record());
    }
    let mut paint = match optional(&value["type"], |kind| read_choice(kind, &PAINTS))?.unwrap_or("SOLID") {
        "SOLID" => solid(read_color(&value["color"])?).record(),
        "IMAGE" => read_image(scene, value)?,
        kind => {
            let stop = |stop: &Json| {
                Ok(
                    record! {"color": read_color(&stop["color"])?, "position": read_within(&stop["position"], 0.0, 1.0)?},
                )
            };
            let stops = read_list(&value["gradientStops"])?.iter().map(stop).collect::<Outcome<Vec<_>>>()?;
            record! {"type": kind, "stops": stops, "transform": optional(&value["gradientTransform"], read_matrix)?.unwrap_or_default()}
        }
    };
    paint.set(
        "opacity",
        paint["opacity"].or(1.0)
            * optional(&value["opacity"], |opacity| read_within(opacity, 0.0, 1.0))?.unwrap_or(1.0),
    );
    paint.overlay(&read_blend(value)?);
    Ok(paint)
}

fn read_image(scene: &Scene<'_>, value: &Json) -> Outcome<Record> {
    let hash = value["imageHash"].as_str().and_then(|hash| hex::decode(hash).ok());
    let image = hash.map(|hash| scene.find_image(&hash)).transpose()?.flatten();
    let image = image.ok_or_else(|| {
        wrong(&value["imageHash"], "the hash of an image in this document; add one with set_image_fill")
    })?;
    let mode =
        optional(&value["scaleMode"], |mode| read_choice(mode, &["FILL", "FIT", "CROP", "TILE", "STRETCH"]))?
            .unwrap_or("FILL");
    let file = scene.image(&image.clone().into()).and_then(|image| Images::default().kind(&image).ok());
    Ok(record! {
        "type": "IMAGE", "image": image, "imageScaleMode": if mode == "CROP" { "STRETCH" } else { mode },
        "transform": optional(&value["imageTransform"], read_matrix)?.unwrap_or_default(),
        "scale": optional(&value["scalingFactor"], |scale| read_within(scale, 0.001, 1000.0))?.unwrap_or(1.0),
        "rotation": optional(&value["rotation"], read_number)?.unwrap_or(0.0),
        "originalImageWidth": file.map(|file| file.size.width as u32), "originalImageHeight": file.map(|file| file.size.height as u32),
    })
}

pub(super) fn read_effect(value: &Json) -> Outcome<Record> {
    let kind = read_choice(&value["type"], &EFFECTS)?;
    let mut effect = record! {
        "type": if kind == "LAYER_BLUR" { "FOREGROUND_BLUR" } else { kind },
        "color": optional(&value["color"], read_color)?.unwrap_or([0.0, 0.0, 0.0, 0.25]),
        "offset": optional(&value["offset"], read_point)?.unwrap_or_default(),
        "radius": optional(&value["radius"], read_length)?.unwrap_or(0.0),
        "spread": optional(&value["spread"], read_number)?.unwrap_or(0.0),
        "showShadowBehindNode": optional(&value["showShadowBehindNode"], read_flag)?.unwrap_or(false),
    };
    effect.overlay(&read_blend(value)?);
    Ok(effect)
}

/// A list of paints or effects. One that is given back as it was shown keeps all that was not shown, such as its image or its variable.
pub(super) fn read_all(
    given: &Json,
    present: &Value,
    show: fn(&Record) -> Json,
    read: impl Fn(&Json) -> Outcome<Record>,
) -> Outcome<Value> {
    let mut known = foldhash::HashMap::default();
    present.records().for_each(|old| _ = known.entry(show(old)).or_insert(old));
    let one = |item: &Json| known.get(item).map_or_else(|| read(item), |&old| Ok(old.clone()));
    Ok(read_list(given)?.iter().map(one).collect::<Outcome<Vec<_>>>()?.into())
}
