//! Pictures of the running game.

use std::ops::ControlFlow;

use image::{DynamicImage, imageops::FilterType};

use super::*;
use crate::pictures::{self, opaque, picture, within};

/// Of a recording's frames together. They are made smaller to fit.
const MAX_PIXELS: f64 = 80e6;
const SHEET_FRAMES: usize = 6;

pub(super) fn tools() -> Vec<Declared> {
    vec![
        Declared::game("runtime.screenshot.capture", Effect::Add, screenshot),
        Declared::game("runtime.recording.capture", Effect::Add, film),
        Declared::game("runtime.image.compare", Effect::Add, comparison),
    ]
}

/// The next frame, and what the probe says of it.
pub(super) fn capture(game: &Game<'_>) -> Result<(DynamicImage, Json)> {
    let reply = game.follow("capture", json!({}), 0, |_| ControlFlow::Continue(()))?;
    let facts = reply.json();
    Ok((opaque(picture(reply)?), facts))
}

/// Look at the running game. The artifact has the full size. Input goes by `viewport`, which may be another
/// size than the picture.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Screenshot {
    /// Of the picture in the answer. Default: 1280
    #[schemars(range(min = 16))]
    max_width: Option<u32>,
}

fn screenshot(game: &Game<'_>, Screenshot { max_width }: Screenshot) -> Result<Json> {
    let (picture, mut answer) = capture(game)?;
    merge(&mut answer, game.cx.present("screenshot.png", picture, max_width)?);
    Ok(answer)
}

/// Record the running game as an animated PNG artifact, and show six of its frames.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Film {
    /// Default: 1000
    #[schemars(range(min = 1, max = 10000))]
    duration_ms: Option<u64>,
    /// Default: 10
    #[schemars(range(min = 1, max = 30))]
    fps: Option<u64>,
    /// Default: 640
    #[schemars(range(min = 16))]
    max_width: Option<u32>,
}

fn film(game: &Game<'_>, Film { duration_ms, fps, max_width }: Film) -> Result<Json> {
    let (duration, interval) = (duration_ms.unwrap_or(1000), 1000 / fps.unwrap_or(10));
    let (mut frames, area) =
        (Vec::<(u64, DynamicImage)>::new(), MAX_PIXELS / (duration / interval + 1) as f64);
    let reply =
        game.follow("film", json!({"duration_ms": duration, "interval_ms": interval}), duration, |part| {
            let time = part.json()["t_ms"].as_u64().unwrap_or_default();
            let sized = picture(part).map(opaque).map(|frame| match frames.first() {
                Some((_, first)) => frame.resize_exact(first.width(), first.height(), FilterType::Triangle),
                None => {
                    let widest = (area * f64::from(frame.width()) / f64::from(frame.height())).sqrt() as u32;
                    within(frame, max_width.unwrap_or(640).min(widest), u32::MAX)
                }
            });
            frames.extend(sized.map(|frame| (time, frame)));
            ControlFlow::Continue(())
        })?;
    let (mut answer, bytes) = (reply.json(), pictures::animation(&frames, interval)?);
    let count = frames.len().min(SHEET_FRAMES);
    let (times, chosen): (Vec<u64>, Vec<&DynamicImage>) = (0..count)
        .map(|at| &frames[at * (frames.len() - 1) / (count - 1).max(1)])
        .map(|(time, frame)| (time, frame))
        .unzip();
    game.cx.show(pictures::sheet(&chosen)?, None)?;
    let artifact = game.cx.artifacts().keep("recording.png", &*bytes)?;
    merge(
        &mut answer,
        json!({"artifact": artifact, "frames": frames.len(), "width": chosen[0].width(), "height": chosen[0].height(), "shown_t_ms": times}),
    );
    Ok(answer)
}

/// The picture at a path, or with an artifact's URI.
pub(super) fn reference(cx: &Context, given: &str) -> Result<DynamicImage> {
    image::load_from_memory(&cx.bytes(given)?)
        .map_err(|cause| error!(InvalidInput, "{given} is no picture: {cause}"))
}

/// How the next frame differs from a picture. With it, if it does, a picture of that.
pub(super) fn compare(
    game: &Game<'_>,
    reference: &DynamicImage,
    tolerance: Option<u8>,
    marks: Option<bool>,
) -> Result<(Json, Option<DynamicImage>)> {
    let (actual, _) = capture(game)?;
    let (mut found, marked) = pictures::compare(&actual, reference, tolerance.unwrap_or(0));
    let marked = marked.filter(|_| marks != Some(false));
    found["capture"] = game.cx.keep_picture("screenshot.png", &actual)?;
    found["difference"] =
        marked.as_ref().map(|marked| game.cx.keep_picture("difference.png", marked)).transpose()?.into();
    Ok((found, marked))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Reference {
    /// A picture in the project, or a screenshot's artifact URI
    path: String,
}

/// Compare the running game's next frame with a picture of the same size, and show where they differ.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Comparison {
    reference: Reference,
    /// For each channel
    tolerance: Option<u8>,
    difference_image: Option<bool>,
}

fn comparison(
    game: &Game<'_>,
    Comparison { reference, tolerance, difference_image }: Comparison,
) -> Result<Json> {
    let (found, marked) =
        compare(game, &self::reference(game.cx, &reference.path)?, tolerance, difference_image)?;
    marked.map(|marked| game.cx.show(marked, None)).transpose()?;
    Ok(found)
}
