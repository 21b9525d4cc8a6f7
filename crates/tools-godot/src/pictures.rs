//! What an engine draws: kept whole as an artifact, and shown at a size that a model can afford.

use std::io::Cursor;

use base64::{Engine, prelude::BASE64_STANDARD};
use image::{DynamicImage, GenericImage, ImageFormat, Rgb, RgbImage, RgbaImage, imageops::FilterType};
use serde_json::json;
use toolyard_engine::Reply;
use toolyard_godot::{Error, Result, error};
use toolyard_mcp::model::ContentBlock;

use crate::{Json, context::Context};

/// The longer side of a picture in an answer, unless the caller gives a width.
const SHOWN_SIDE: u32 = 1280;
/// The most that a caller can make of it.
const LARGEST_SIDE: u32 = 2000;
/// As base64 that stays under 1 MB, past which some clients refuse an answer.
const SHOWN_BYTES: usize = 700_000;

fn failed(cause: impl std::fmt::Display) -> Error {
    error!(Internal, "the picture cannot be encoded: {cause}")
}

/// The pixels that came with a reply.
pub(crate) fn picture(reply: Reply) -> Result<DynamicImage> {
    let side =
        |key| reply.value.member(key).and_then(toolyard_tscn::Value::as_f64).unwrap_or_default() as u32;
    let pixels =
        RgbaImage::from_raw(side("width"), side("height"), reply.bytes).filter(|pixels| !pixels.is_empty());
    pixels.map(Into::into).ok_or_else(|| error!(Unavailable, "Godot drew nothing"))
}

/// Without the alpha that a window ignores.
pub(crate) fn opaque(picture: DynamicImage) -> DynamicImage {
    picture.into_rgb8().into()
}

/// No larger than this.
pub(crate) fn within(picture: DynamicImage, width: u32, height: u32) -> DynamicImage {
    if picture.width() <= width && picture.height() <= height {
        picture
    } else {
        picture.resize(width, height, FilterType::Triangle)
    }
}

fn encode(picture: &DynamicImage, format: ImageFormat) -> Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    picture.write_to(&mut bytes, format).map_err(failed)?;
    Ok(bytes.into_inner())
}

impl Context {
    /// Keeps a picture, and describes it.
    pub(crate) fn keep_picture(&self, name: &str, picture: &DynamicImage) -> Result<Json> {
        let mut kept = self.artifacts().keep(name, &*encode(picture, ImageFormat::Png)?)?;
        (kept["width"], kept["height"]) = (picture.width().into(), picture.height().into());
        Ok(kept)
    }

    /// Puts a picture in the answer, and returns the size that it has there.
    pub(crate) fn show(&self, picture: DynamicImage, max_width: Option<u32>) -> Result<Json> {
        let (width, height) =
            max_width.map_or((SHOWN_SIDE, SHOWN_SIDE), |width| (width.min(LARGEST_SIDE), LARGEST_SIDE));
        let (mut picture, mut format) = (within(picture, width, height), ImageFormat::Png);
        let mut bytes = encode(&picture, format)?;
        while bytes.len() > SHOWN_BYTES {
            let side =
                picture.width().max(picture.height()) * if format == ImageFormat::Png { 4 } else { 3 } / 4;
            (picture, format) = (within(opaque(picture), side, side), ImageFormat::Jpeg);
            bytes = encode(&picture, format)?;
        }
        self.asked
            .pictures
            .lock()
            .push(ContentBlock::image(BASE64_STANDARD.encode(bytes), format.to_mime_type()));
        Ok(json!({"width": picture.width(), "height": picture.height()}))
    }

    /// Does both.
    pub(crate) fn present(&self, name: &str, picture: DynamicImage, max_width: Option<u32>) -> Result<Json> {
        Ok(json!({"artifact": self.keep_picture(name, &picture)?, "shown": self.show(picture, max_width)?}))
    }
}

/// An animated PNG of frames that have one size, each with the millisecond at which it was drawn.
pub(crate) fn animation(frames: &[(u64, DynamicImage)], last_ms: u64) -> Result<Vec<u8>> {
    let (first, mut bytes) = (&frames.first().ok_or_else(|| failed("it has no frame"))?.1, Vec::new());
    let mut encoder = png::Encoder::new(&mut bytes, first.width(), first.height());
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_animated(frames.len() as u32, 0).map_err(failed)?;
    let mut writer = encoder.write_header().map_err(failed)?;
    for (at, (time, frame)) in frames.iter().enumerate() {
        let shown = frames.get(at + 1).map_or(last_ms, |(next, _)| next - time);
        writer
            .set_frame_delay(shown.try_into().unwrap_or(u16::MAX), 1000)
            .and_then(|()| writer.write_image_data(frame.as_bytes()))
            .map_err(failed)?;
    }
    writer.finish().map_err(failed)?;
    Ok(bytes)
}

/// Frames of one size in rows of three, since a model sees only the first of an animation.
pub(crate) fn sheet(frames: &[&DynamicImage]) -> Result<DynamicImage> {
    const GAP: u32 = 4;
    let (width, height) = frames.first().map_or((1, 1), |first| (first.width() + GAP, first.height() + GAP));
    let count = frames.len() as u32;
    let mut sheet =
        RgbImage::from_pixel(width * count.min(3) - GAP, height * count.div_ceil(3) - GAP, Rgb([255; 3]));
    for (at, frame) in (0..).zip(frames) {
        sheet.copy_from(&frame.to_rgb8(), at % 3 * width, at / 3 * height).map_err(failed)?;
    }
    Ok(sheet.into())
}

/// How two pictures differ. With it, where they do, the first dimmed and with those pixels in red.
pub(crate) fn compare(
    actual: &DynamicImage,
    reference: &DynamicImage,
    tolerance: u8,
) -> (Json, Option<DynamicImage>) {
    let size = |picture: &DynamicImage| json!({"width": picture.width(), "height": picture.height()});
    let mut found = json!({"matches": false, "size": size(actual), "reference_size": size(reference)});
    if found["size"] != found["reference_size"] {
        return (found, None);
    }
    let (mut marked, mut count, mut most, mut low, mut high) =
        (actual.to_rgb8(), 0_u64, 0, (u32::MAX, u32::MAX), (0, 0));
    for ((x, y, pixel), other) in marked.enumerate_pixels_mut().zip(reference.to_rgb8().pixels()) {
        let gap = pixel.0.iter().zip(other.0).map(|(a, b)| a.abs_diff(b)).max().unwrap_or_default();
        most = most.max(gap);
        *pixel = Rgb(if gap > tolerance { [255, 0, 0] } else { pixel.0.map(|channel| channel / 3) });
        if gap > tolerance {
            (count, low, high) = (count + 1, (low.0.min(x), low.1.min(y)), (high.0.max(x), high.1.max(y)));
        }
    }
    (found["matches"], found["differing_pixels"], found["max_channel_difference"]) =
        ((count == 0).into(), count.into(), most.into());
    found["differing_ratio"] = (count as f64 / f64::from(marked.width()) / f64::from(marked.height())).into();
    found["bounds"] =
        json!((count > 0).then(
            || json!({"x": low.0, "y": low.1, "width": high.0 - low.0 + 1, "height": high.1 - low.1 + 1})
        ));
    (found, (count > 0).then(|| marked.into()))
}
