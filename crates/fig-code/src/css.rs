//! CSS declarations, and the values that pages and tokens share.

use indexmap::IndexMap;
use kurbo::{Point, Size, Vec2};
use toolyard_fig::{FontName, Record};
use toolyard_fig_render::{gradient_space, hex, number};

/// Declarations, in their order.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Style(pub(crate) IndexMap<String, String>);

impl Style {
    pub(crate) fn set(&mut self, property: impl Into<String>, value: impl Into<String>) {
        self.0.insert(property.into(), value.into());
    }

    /// Sets it, unless the value is `usual`.
    pub(crate) fn unless(&mut self, property: &str, value: impl Into<String>, usual: &str) {
        let value = value.into();
        if value != usual {
            self.set(property, value);
        }
    }

    pub(crate) fn rule(&self, selector: &str) -> String {
        let lines: String =
            self.0.iter().map(|(property, value)| format!("  {property}: {value};\n")).collect();
        format!("{selector} {{\n{lines}}}\n")
    }
}

pub(crate) fn px(length: f64) -> String {
    match number(length, 2) {
        zero if zero == "0" => zero,
        other => other + "px",
    }
}

pub(crate) fn percent(share: f64) -> String {
    number(share * 100.0, 2) + "%"
}

/// Four sides or corners, as briefly as CSS allows.
pub(crate) fn shorthand(sides: &[String; 4]) -> String {
    let [top, right, bottom, left] = sides;
    let count = match (right == left, top == bottom, top == right) {
        (true, true, true) => 1,
        (true, true, _) => 2,
        (true, ..) => 3,
        _ => 4,
    };
    sides[..count].join(" ")
}

/// A string that can end neither itself, nor a style element or attribute.
pub(crate) fn quoted(text: &str) -> String {
    let safe = |character: char| match character {
        ' ' | '-' | '.' | ',' => character.into(),
        _ if character.is_alphanumeric() => character.into(),
        _ => format!("\\{:06x}", u32::from(character)),
    };
    format!("'{}'", text.chars().map(safe).collect::<String>())
}

/// A name that is safe as a class, a custom property and a file: lower-case words with hyphens between.
pub(crate) fn slug(name: &str, otherwise: &str) -> String {
    let words: Vec<_> =
        name.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let slug: String = words.join("-").to_lowercase().chars().take(48).collect();
    match slug.trim_end_matches('-') {
        "" => otherwise.into(),
        slug => slug.into(),
    }
}

/// `name`, with a number after it if that is needed for it to be free.
pub(crate) fn numbered(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut names = [name.into()].into_iter().chain((2..).map(|count| format!("{name}-{count}")));
    names.find(|name: &String| !is_taken(name)).unwrap_or_default()
}

pub(crate) fn font_family(font: &FontName) -> String {
    format!("{}, sans-serif", quoted(&font.family))
}

/// `None` if it is automatic.
pub(crate) fn line_height(style: &Record) -> Option<String> {
    match (style["lineHeight"]["units"].text(), style["lineHeight"]["value"].or(100.0)) {
        ("PIXELS", pixels) => Some(px(pixels)),
        ("RAW", times) => Some(px((times * style["fontSize"].or(12.0)).round())),
        _ => None,
    }
}

pub(crate) fn letter_spacing(style: &Record) -> String {
    match (style["letterSpacing"]["units"].text(), style["letterSpacing"]["value"].or(0.0)) {
        ("PERCENT", share) if share != 0.0 => number(share / 100.0, 4) + "em",
        (_, pixels) => px(pixels),
    }
}

/// A drop or inner shadow, for `box-shadow`, or without its spread for `text-shadow` and `drop-shadow()`.
pub(crate) fn shadow(effect: &Record, has_spread: bool) -> String {
    let (offset, spread) = (
        effect["offset"].point(),
        Some(effect["spread"].or(0.0)).filter(|spread| has_spread && *spread != 0.0),
    );
    let lengths: Vec<_> =
        [offset.x, offset.y, effect["radius"].or(0.0)].into_iter().chain(spread).map(px).collect();
    let inset = if effect["type"].text() == "INNER_SHADOW" { "inset " } else { "" };
    format!("{inset}{} {}", lengths.join(" "), hex(effect["color"].color()))
}

/// A gradient paint in a box of this size. CSS has no diamond, and cannot turn an ellipse.
pub(crate) fn gradient(paint: &Record, size: Size) -> String {
    let space = gradient_space(paint, size);
    let stops = |place: &dyn Fn(f64) -> f64| {
        let stops = paint
            .stops()
            .into_iter()
            .map(|(at, color)| format!("{} {}", hex(color), percent(place(at.into()))));
        stops.collect::<Vec<_>>().join(", ")
    };
    let bearing = |way: Vec2| number(way.x.atan2(-way.y).to_degrees().rem_euclid(360.0), 1);
    let (origin, [a, b, c, d, ..]) = (space * Point::ORIGIN, space.as_coeffs());
    let at = format!("at {} {}", percent(origin.x / size.width), percent(origin.y / size.height));
    match paint["type"].text() {
        "GRADIENT_LINEAR" => {
            // The way in which the colour changes, and how fast.
            let [across, _, down, ..] = space.inverse().as_coeffs();
            let (way, centre) = (Vec2::new(across, down), (space.inverse() * size.to_rect().center()).x);
            let span = (way.x * size.width).abs() + (way.y * size.height).abs();
            format!("linear-gradient({}deg, {})", bearing(way), stops(&|at| 0.5 + (at - centre) / span))
        }
        "GRADIENT_ANGULAR" => {
            format!("conic-gradient(from {}deg {at}, {})", bearing(Vec2::new(a, b)), stops(&|at| at))
        }
        _ => {
            let [across, down] = [a.hypot(c) / size.width, b.hypot(d) / size.height].map(percent);
            format!("radial-gradient({across} {down} {at}, {})", stops(&|at| at))
        }
    }
}
