//! Declarations as the utilities of Tailwind 4.

use crate::css::Style;

/// Properties whose keywords have utilities, each with what those start with.
const KEYWORDS: [(&str, &str); 17] = [
    ("display", ""),
    ("position", ""),
    ("isolation", ""),
    ("overflow", "overflow-"),
    ("flex-wrap", "flex-"),
    ("justify-content", "justify-"),
    ("align-items", "items-"),
    ("align-content", "content-"),
    ("align-self", "self-"),
    ("justify-self", "justify-self-"),
    ("white-space", "whitespace-"),
    ("text-align", "text-"),
    ("border-style", "border-"),
    ("mix-blend-mode", "mix-blend-"),
    ("background-clip", "bg-clip-"),
    ("list-style-type", "list-"),
    ("z-index", "z-"),
];

/// Properties that take the spacing scale.
const SPACED: [(&str, &str); 19] = [
    ("width", "w"),
    ("height", "h"),
    ("min-width", "min-w"),
    ("min-height", "min-h"),
    ("max-width", "max-w"),
    ("max-height", "max-h"),
    ("left", "left"),
    ("top", "top"),
    ("right", "right"),
    ("bottom", "bottom"),
    ("inset", "inset"),
    ("margin-left", "ml"),
    ("margin-right", "mr"),
    ("margin-top", "mt"),
    ("margin-bottom", "mb"),
    ("text-indent", "indent"),
    ("line-height", "leading"),
    ("gap", "gap"),
    ("padding", "p"),
];

/// Other properties with a utility that takes any value, and the hint that it needs for a custom property.
const VALUED: [(&str, &str, &str); 12] = [
    ("background-color", "bg", ""),
    ("color", "text", ""),
    ("border-color", "border", ""),
    ("font-size", "text", "length:"),
    ("letter-spacing", "tracking", ""),
    ("border-radius", "rounded", ""),
    ("box-shadow", "shadow", ""),
    ("opacity", "opacity", ""),
    ("grid-template-columns", "grid-cols", ""),
    ("grid-template-rows", "grid-rows", ""),
    ("grid-column", "col", ""),
    ("grid-row", "row", ""),
];

const WEIGHTS: [&str; 9] =
    ["thin", "extralight", "light", "normal", "medium", "semibold", "bold", "extrabold", "black"];

pub(crate) fn classes(style: &Style) -> String {
    style.0.iter().map(|(property, value)| utility(property, value)).collect::<Vec<_>>().join(" ")
}

fn joined(value: &str) -> String {
    value.replace(", ", ",").replace(' ', "_")
}

fn valued(start: &str, hint: &str, value: &str) -> String {
    match value.strip_prefix("var(").filter(|name| !name.contains(' ')) {
        Some(name) => format!("{start}-({hint}{name}"),
        None => format!("{start}-[{}]", joined(value)),
    }
}

fn spaced(start: &str, value: &str) -> String {
    match (value, value.strip_suffix("px").unwrap_or(value).parse::<f64>()) {
        ("100%", _) => format!("{start}-full"),
        ("max-content", _) => format!("{start}-max"),
        ("none", _) => format!("{start}-none"),
        (_, Ok(pixels)) if pixels % 2.0 == 0.0 => {
            format!("{}{start}-{}", if pixels < 0.0 { "-" } else { "" }, pixels.abs() / 4.0)
        }
        _ => valued(start, "", value),
    }
}

fn utility(property: &str, value: &str) -> String {
    let sides = |starts: &[&str]| {
        starts
            .iter()
            .zip(value.split(' '))
            .map(|(start, side)| spaced(start, side))
            .collect::<Vec<_>>()
            .join(" ")
    };
    let find = |table: &[(&str, &'static str)]| {
        table.iter().find(|(known, _)| *known == property).map(|(_, start)| *start)
    };
    match (property, value, value.split(' ').count()) {
        ("flex-direction", "column", _) => "flex-col".into(),
        ("flex", "1 1 0", _) => "grow basis-0".into(),
        ("flex", "1 0 auto", _) => "grow shrink-0".into(),
        ("flex-shrink", "0", _) => "shrink-0".into(),
        ("overflow-wrap", "break-word", _) => "wrap-break-word".into(),
        ("font-style", "italic", _) | ("text-transform" | "text-decoration-line", _, _)
            if value != "none" =>
        {
            value.into()
        }
        ("color", "transparent", _) => "text-transparent".into(),
        ("gap", _, 2) => sides(&["gap-y", "gap-x"]),
        ("padding", _, 2) => sides(&["py", "px"]),
        ("padding", _, 3) => sides(&["pt", "px", "pb"]),
        ("padding", _, 4) => sides(&["pt", "pr", "pb", "pl"]),
        ("font-weight", ..)
            if let Some(name) = value
                .parse::<usize>()
                .ok()
                .and_then(|weight| WEIGHTS.get((weight / 100).checked_sub(1)?)) =>
        {
            format!("font-{name}")
        }
        _ if let Some(start) = find(&KEYWORDS).filter(|_| !value.starts_with('-')) => {
            format!("{start}{}", value.replace("flex-", "").replace("space-", ""))
        }
        _ if let Some(start) = find(&SPACED) => spaced(start, value),
        _ if let Some((_, start, hint)) = VALUED.iter().find(|(known, ..)| *known == property) => {
            valued(start, hint, value)
        }
        _ => format!("[{property}:{}]", joined(value)),
    }
}
