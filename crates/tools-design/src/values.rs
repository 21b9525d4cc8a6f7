//! Numbers, colours and boxes, to and from JSON.

use kurbo::{Point, Rect};
use serde_json::json;
use toolyard_fig::{Color, limits};
use toolyard_mcp::Failure;

use crate::{Json, Outcome, require};

/// With the digits that the file's 32 bits hold, and no more.
pub(crate) fn number(number: f64) -> Json {
    let short: f64 = (number as f32).to_string().parse().unwrap_or_default();
    if (short - short.round()).abs() < 1e-5 { json!(short.round() as i64) } else { json!(short) }
}

pub(crate) fn point(point: Point) -> Json {
    json!({"x": number(point.x), "y": number(point.y)})
}

pub(crate) fn rectangle(bounds: Rect) -> Json {
    json!({"x": number(bounds.x0), "y": number(bounds.y0), "width": number(bounds.width()), "height": number(bounds.height())})
}

pub(crate) fn color(color: Color) -> Json {
    let [r, g, b, a] = color.map(|channel| number(channel.into()));
    json!({"r": r, "g": g, "b": b, "a": a})
}

/// A finite number that the file can hold, perhaps written as text, as in `gap="8"`.
pub(crate) fn read_number(value: &Json) -> Outcome<f64> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim_end_matches("px").parse().ok());
    let number = number.filter(|number| number.abs() <= limits::MAGNITUDE.into());
    number.ok_or_else(|| wrong(value, format_args!("a number within ±{}", limits::MAGNITUDE)))
}

pub(crate) fn read_within(value: &Json, least: f64, most: f64) -> Outcome<f64> {
    let number = read_number(value)?;
    require!(number >= least, "{number} is less than {least}");
    require!(number <= most, "{number} is more than {most}");
    Ok(number)
}

pub(crate) fn read_length(value: &Json) -> Outcome<f64> {
    read_within(value, 0.0, f64::MAX)
}

/// What `read` makes of a value, unless it is null or missing.
pub(crate) fn optional<'v, T>(
    value: &'v Json,
    read: impl FnOnce(&'v Json) -> Outcome<T>,
) -> Outcome<Option<T>> {
    (!value.is_null()).then(|| read(value)).transpose()
}

pub(crate) fn read_index(value: &Json) -> Outcome<usize> {
    value
        .as_u64()
        .and_then(|index| index.try_into().ok())
        .ok_or_else(|| wrong(value, "a whole number from 0"))
}

pub(crate) fn read_flag(value: &Json) -> Outcome<bool> {
    value.as_bool().ok_or_else(|| wrong(value, "true or false"))
}

pub(crate) fn read_text(value: &Json) -> Outcome<&str> {
    value.as_str().ok_or_else(|| wrong(value, "a string"))
}

pub(crate) fn read_list(value: &Json) -> Outcome<&[Json]> {
    value.as_array().map(Vec::as_slice).ok_or_else(|| wrong(value, "an array"))
}

pub(crate) fn read_point(value: &Json) -> Outcome<Point> {
    Ok(Point::new(read_number(&value["x"])?, read_number(&value["y"])?))
}

/// One of `choices`, in any letter case, and with `-` for `_`.
pub(crate) fn read_choice(value: &Json, choices: &[&'static str]) -> Outcome<&'static str> {
    let given = value.as_str().unwrap_or_default().replace('-', "_");
    choices
        .iter()
        .copied()
        .find(|choice| choice.eq_ignore_ascii_case(&given))
        .ok_or_else(|| wrong(value, format_args!("one of {}", choices.join(", "))))
}

/// A CSS colour, or `{r, g, b, a}` from 0 to 1.
pub(crate) fn read_color(value: &Json) -> Outcome<Color> {
    if let Some(text) = value.as_str() {
        let parsed = csscolorparser::parse(text)
            .map(|color| color.clamp().to_array())
            .ok()
            .filter(|color| color.iter().all(|channel| channel.is_finite()));
        return parsed.ok_or_else(|| wrong(value, "a CSS colour, such as #3b82f6 or rgb(59 130 246 / 50%)"));
    }
    let channel = |name: &str| {
        if name == "a" && value["a"].is_null() {
            Some(1.0)
        } else {
            read_within(&value[name], 0.0, 1.0).ok().map(|level| level as f32)
        }
    };
    let channels = || Some([channel("r")?, channel("g")?, channel("b")?, channel("a")?]);
    channels().ok_or_else(|| wrong(value, "a colour: a CSS string, or {r, g, b} from 0 to 1"))
}

pub(crate) fn wrong(value: &Json, expected: impl std::fmt::Display) -> Failure {
    Failure::new(format!("{:.80} is not {expected}", value.to_string()))
}

/// A failure, with where it happened.
pub(crate) fn within<T>(place: impl std::fmt::Display, outcome: Outcome<T>) -> Outcome<T> {
    outcome.map_err(|failure| Failure::new(format!("{place}: {}", failure.message())))
}
