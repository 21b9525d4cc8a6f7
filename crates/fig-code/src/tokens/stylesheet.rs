//! Tokens as custom properties, plain or in Tailwind 4's theme.

use indexmap::IndexMap;
use kurbo::Size;
use toolyard_fig::{FontName, Record, VariableValue};
use toolyard_fig_render::hex;

use super::{Source, Token, Tokens};
use crate::{
    MARK, Styling,
    css::{self, Style, px, slug},
};

/// In a theme, the start of a name decides which utilities it gives.
pub(super) fn space(token: &Token) -> &'static str {
    let has = |words: &[&str]| words.iter().any(|word| token.name.contains(word));
    match &*token.kind {
        "COLOR" => "color",
        "TEXT" => "text",
        "EFFECT" => "shadow",
        "FLOAT" if has(&["radius", "rounded"]) => "radius",
        "FLOAT" if has(&["font-size", "text-size"]) => "text",
        "FLOAT" if has(&["line-height", "leading"]) => "leading",
        "FLOAT" if has(&["letter-spacing", "tracking"]) => "tracking",
        "FLOAT" if token.is_length() => "spacing",
        "FLOAT" if has(&["weight"]) => "font-weight",
        _ => "",
    }
}

pub(super) fn in_theme(name: &str, space: &str) -> String {
    if space.is_empty() || name.starts_with(&format!("{space}-")) {
        name.into()
    } else {
        format!("{space}-{name}")
    }
}

fn property(token: &Token, space: &str, is_theme: bool) -> String {
    format!("--{}", in_theme(&token.name, if is_theme { space } else { "" }))
}

fn variable_name(token: &Token, is_theme: bool) -> String {
    property(token, space(token), is_theme)
}

pub(super) fn of_style(token: &Token, style: &Record, is_theme: bool) -> Vec<(String, String)> {
    let named = |space, value| (property(token, space, is_theme), value);
    match (&*token.kind, style.shown("fillPaints").last()) {
        ("TEXT", _) => {
            let (font, size) = (FontName::of(&style["fontName"]), px(style["fontSize"].or(12.0)));
            let (start, height) =
                (property(token, "text", is_theme), css::line_height(style).unwrap_or("normal".into()));
            let (family, weight, spacing) =
                (css::font_family(&font), font.weight().to_string(), css::letter_spacing(style));
            if is_theme {
                let parts = [("line-height", height), ("letter-spacing", spacing), ("font-weight", weight)];
                let parts = parts.map(|(part, value)| (format!("{start}--{part}"), value));
                [(start, size)].into_iter().chain(parts).chain([named("font", family)]).collect()
            } else {
                let slant = if font.is_italic() { "italic " } else { "" };
                let spacing = (spacing != "0").then(|| (format!("{start}-letter-spacing"), spacing));
                [(start, format!("{slant}{weight} {size}/{height} {family}"))]
                    .into_iter()
                    .chain(spacing)
                    .collect()
            }
        }
        ("EFFECT", _) => {
            let (shadows, blurs): (Vec<_>, Vec<_>) = style
                .shown("effects")
                .into_iter()
                .rev()
                .partition(|effect| effect["type"].text().ends_with("SHADOW"));
            let shadows: Vec<_> = shadows.iter().map(|effect| css::shadow(effect, true)).collect();
            let blur = blurs
                .iter()
                .find(|effect| effect["type"].text().ends_with("BLUR"))
                .map(|blur| px(blur["radius"].or(0.0) / 2.0));
            let blur = blur.map(|radius| {
                if is_theme || shadows.is_empty() {
                    named("blur", radius)
                } else {
                    (format!("--{}-blur", token.name), radius)
                }
            });
            (!shadows.is_empty())
                .then(|| named("shadow", shadows.join(", ")))
                .into_iter()
                .chain(blur)
                .collect()
        }
        (_, Some(paint)) if paint["type"].text() == "SOLID" => vec![named("color", hex(paint.paint_color()))],
        (_, Some(paint)) if paint["type"].text().starts_with("GRADIENT") => {
            vec![named("background-image", css::gradient(paint, Size::new(100.0, 100.0)))]
        }
        _ => Vec::new(),
    }
}

impl Tokens {
    /// A stylesheet. Each mode but the default is a rule such as `[data-theme='dark']`, after its collection.
    pub fn stylesheet(&self, styling: Styling) -> String {
        let (is_theme, mut defaults, mut modes) =
            (styling == Styling::Tailwind, Style::default(), IndexMap::<_, Style>::new());
        let written = |token: &Token, value: &VariableValue, mode: &str| {
            let value = self.follow(value, mode)?;
            Some(value.map_or_else(
                |value| token.css(value),
                |other| format!("var({})", variable_name(other, is_theme)),
            ))
        };
        for token in self.wanted() {
            if let Source::Style(style) = &token.source {
                defaults.0.extend(of_style(token, style, is_theme));
            }
            for (at, (mode, value)) in token.modes().iter().enumerate() {
                let collection = slug(token.collection.as_deref().unwrap_or_default(), "mode");
                let selector = format!("[data-{collection}='{}']", slug(mode, &at.to_string()));
                let rule = if at == 0 { &mut defaults } else { modes.entry(selector).or_default() };
                written(token, value, mode)
                    .into_iter()
                    .for_each(|value| rule.set(variable_name(token, is_theme), value));
            }
        }
        // An alias is worked out where it is declared, so each mode declares again those that have no modes of their own.
        let is_steady = |token: &&Token| matches!(token.modes(), [(_, first @ VariableValue::Alias(_)), rest @ ..] if rest.iter().all(|(_, value)| value == first));
        for name in self.wanted().filter(is_steady).map(|token| variable_name(token, is_theme)) {
            let Some(value) = defaults.0.get(&name).filter(|value| value.starts_with("var(")) else {
                continue;
            };
            modes.values_mut().for_each(|rule| rule.set(&name, value));
        }
        let rules: String = modes.iter().map(|(selector, rule)| rule.rule(selector)).collect();
        format!("/* {MARK} */\n{}{rules}", defaults.rule(if is_theme { "@theme" } else { ":root" }))
    }
}
