//! Tokens in the W3C community group's format, 2025.10.

use foldhash::{HashMap, HashSet};
use serde_json::{Value, json};
use toolyard_fig::{Color, FontName, Node, Record, VariableValue};
use toolyard_fig_render::{hex, number};

use super::{Source, Token, Tokens, Unit};
use crate::{MARK, css::numbered};

fn short(value: f64) -> Value {
    serde_json::from_str(&number(value, 4)).unwrap_or_default()
}

fn color(color @ [r, g, b, a]: Color) -> Value {
    let [r, g, b, a] = [r, g, b, a].map(|level| short(level.into()));
    json!({"colorSpace": "srgb", "components": [r, g, b], "alpha": a, "hex": hex(color)[..7]})
}

fn pixels(length: f64) -> Value {
    json!({"value": short(length), "unit": "px"})
}

/// Its `$type` and its `$value`.
fn of_style(token: &Token, style: &Record) -> Option<(&'static str, Value)> {
    Some(match &*token.kind {
        "TEXT" => {
            let (font, size) = (FontName::of(&style["fontName"]), style["fontSize"].or(12.0));
            let [(height_units, height), (spacing_units, spacing)] = ["lineHeight", "letterSpacing"]
                .map(|field| (style[field]["units"].text(), style[field]["value"].or(0.0)));
            let height = match height_units {
                "PIXELS" => height / size,
                "RAW" => height,
                // The format has no automatic height.
                _ => 1.2,
            };
            let spacing = if spacing_units == "PERCENT" { spacing * size / 100.0 } else { spacing };
            let family = font.family.as_str();
            let value = json!({"fontFamily": family, "fontSize": pixels(size), "fontWeight": font.weight(), "letterSpacing": pixels(spacing), "lineHeight": short(height)});
            ("typography", value)
        }
        "EFFECT" => {
            let shadow = |effect: &Record| {
                let [x, y, blur, spread] =
                    [&effect["offset"]["x"], &effect["offset"]["y"], &effect["radius"], &effect["spread"]]
                        .map(|length| pixels(length.or(0.0)));
                json!({"color": color(effect["color"].color()), "offsetX": x, "offsetY": y, "blur": blur, "spread": spread, "inset": effect["type"].text() == "INNER_SHADOW"})
            };
            let effects = style.shown("effects");
            let shadows: Vec<_> = effects
                .iter()
                .rev()
                .filter(|effect| effect["type"].text().ends_with("SHADOW"))
                .map(shadow)
                .collect();
            if shadows.is_empty() {
                ("dimension", pixels(effects.last()?["radius"].or(0.0) / 2.0))
            } else {
                ("shadow", shadows.into())
            }
        }
        _ => match style.shown("fillPaints").last()? {
            paint if paint["type"].text() == "SOLID" => ("color", color(paint.paint_color())),
            paint => (
                "gradient",
                paint
                    .stops()
                    .into_iter()
                    .map(|(at, own)| json!({"color": color(own), "position": short(at.into())}))
                    .collect(),
            ),
        },
    })
}

impl Tokens {
    /// The groups that each is in, and its own name. No token is also a group.
    fn paths(&self) -> HashMap<Node, Vec<String>> {
        const MAX_GROUPS: usize = 32;
        let parts = |token: &Token| {
            let parts = token.collection.iter().map(String::as_str).chain(token.path.splitn(MAX_GROUPS, '/'));
            let part = |part: &str| part.trim().trim_start_matches('$').replace(['.', '{', '}'], "-");
            parts
                .map(part)
                .map(|part| if part.is_empty() { "token".into() } else { part })
                .collect::<Vec<_>>()
        };
        let groups = self
            .wanted()
            .map(parts)
            .flat_map(|parts| (1..parts.len()).map(move |end| parts[..end].join(".")));
        let mut taken: HashSet<_> = groups.collect();
        let path = |token: &Token| {
            let path = numbered(&parts(token).join("."), |path| taken.contains(path));
            taken.insert(path.clone());
            (token.node, path.split('.').map(String::from).collect())
        };
        self.wanted().map(path).collect()
    }

    /// A token file. The values of other modes than the default are under `$extensions`.
    pub fn w3c(&self) -> String {
        let (paths, mut file) = (self.paths(), json!({"$description": MARK}));
        let written = |token: &Token, (mode, value): &(String, VariableValue)| {
            Some(match self.follow(value, mode)? {
                Ok(other) => format!("{{{}}}", paths[&other.node].join(".")).into(),
                Err(VariableValue::Color(own)) => color(*own),
                Err(VariableValue::Number(length)) if token.unit == Unit::Pixels => pixels(*length),
                Err(VariableValue::Number(share)) if token.unit == Unit::Percent => short(share / 100.0),
                Err(VariableValue::Number(plain)) => short(*plain),
                Err(VariableValue::Text(text)) => text.as_str().into(),
                Err(VariableValue::Flag(flag)) => (*flag).into(),
                Err(VariableValue::Alias(_)) => return None,
            })
        };
        let entry = |token: &Token| {
            let (kind, value) = match (&token.source, &*token.kind) {
                (Source::Style(style), _) => of_style(token, style)?,
                (Source::Variable(modes), kind) => {
                    let kind = match kind {
                        "COLOR" => "color",
                        "FLOAT" if token.is_length() => "dimension",
                        "FLOAT" => "number",
                        "BOOLEAN" => "boolean",
                        _ => "string",
                    };
                    (kind, written(token, modes.first()?)?)
                }
            };
            let mut entry = json!({"$type": kind, "$value": value});
            if token.modes().len() > 1 {
                entry["$extensions"]["modes"] =
                    token.modes().iter().map(|mode| (&mode.0, written(token, mode))).collect();
            }
            Some(entry)
        };
        for (token, entry) in self.wanted().filter_map(|token| Some((token, entry(token)?))) {
            *paths[&token.node].iter().fold(&mut file, |group, name| &mut group[name]) = entry;
        }
        format!("{file:#}\n")
    }
}
