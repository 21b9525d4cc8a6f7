//! Text, with its runs and paragraphs.

use toolyard_fig::{FontName, Fonts, Kind, Record};

use super::{Builder, Element, Layer};
use crate::css::{self, Style, px, quoted};

impl Builder<'_, '_> {
    /// Whether it is a text whose font a browser may well lack too. It then keeps its width, so that the rest stays in place.
    pub(super) fn lacks_font(&self, layer: &Layer) -> bool {
        layer.kind == Kind::Text && !self.scene.fonts().has(&FontName::of(&layer.view["fontName"]))
    }

    /// Rules for the bundled font's files, which become assets.
    pub(super) fn font_faces(&mut self) -> Vec<Style> {
        let uses = self.uses_bundled_font;
        let face = |is_italic: bool| {
            let (mut face, slant) = (Style::default(), if is_italic { "italic" } else { "normal" });
            let source = self.assets.add(
                &format!("{} {slant}", Fonts::BUNDLED),
                "ttf",
                Fonts::bundled(is_italic).into(),
                None,
            );
            face.set("font-family", quoted(Fonts::BUNDLED));
            face.set("font-style", slant);
            face.set("font-weight", "100 900");
            face.set("src", format!("url({source})"));
            face
        };
        [false, true].into_iter().filter(|&is_italic| uses[usize::from(is_italic)]).map(face).collect()
    }

    /// The declarations that a run may have of its own. `layer` has its bindings only if the run is the whole text.
    fn type_style(&mut self, layer: &mut Layer, run: &Record) -> Style {
        let (mut style, font) = (Style::default(), FontName::of(&run["fontName"]));
        if font.family == Fonts::BUNDLED {
            self.uses_bundled_font[usize::from(font.is_italic())] = true;
            // Figma has no optical sizes.
            style.set("font-optical-sizing", "none");
        } else {
            self.problem(&format!("the page does not load the font {:.60}; add it", font.family), layer.node);
        }
        style.set("font-family", self.bound(layer, "fontFamily", css::font_family(&font)));
        style.set("font-size", self.length(layer, "fontSize", run["fontSize"].or(12.0)));
        style.set("font-weight", font.weight().to_string());
        style.set("font-style", if font.is_italic() { "italic" } else { "normal" });
        let stored = run.typeset()["baselines"]
            .records()
            .filter_map(|line| line["lineHeight"].number())
            .reduce(f64::min)
            .or((run.characters().is_empty() && run["textAutoResize"].text().ends_with("HEIGHT"))
                .then(|| run.size().height));
        style.set(
            "line-height",
            self.bound(
                layer,
                "lineHeight",
                css::line_height(run).or(stored.map(px)).unwrap_or("normal".into()),
            ),
        );
        style.set("letter-spacing", self.bound(layer, "letterSpacing", css::letter_spacing(run)));
        let pick = |field: &str, values: &[(&str, &'static str)]| {
            values.iter().find(|(name, _)| *name == run[field].text()).map_or("none", |(_, value)| value)
        };
        style.set(
            "text-transform",
            pick("textCase", &[("UPPER", "uppercase"), ("LOWER", "lowercase"), ("TITLE", "capitalize")]),
        );
        style.set(
            "text-decoration-line",
            pick("textDecoration", &[("UNDERLINE", "underline"), ("STRIKETHROUGH", "line-through")]),
        );
        match &run.shown("fillPaints")[..] {
            [] => style.set("color", "transparent"),
            [.., top] if top["type"].text() == "SOLID" => style.set("color", self.color(layer, "fills", top)),
            paints => {
                style.set("background", self.background(layer, paints));
                style.set("background-clip", "text");
                style.set("color", "transparent");
            }
        }
        style
    }

    pub(super) fn text(&mut self, layer: &mut Layer, element: &mut Element) {
        let view = layer.view.clone();
        let whole = self.type_style(layer, &view);
        let is_initial = |value: &str| matches!(value, "0" | "normal" | "400" | "none");
        let own = whole
            .0
            .iter()
            .filter(|(property, value)| !is_initial(value) || *property == "font-optical-sizing");
        layer.style.0.extend(own.map(|(property, value)| (property.clone(), value.clone())));
        paragraph_style(&view, &mut layer.style);
        let mut unbound =
            Layer { bindings: Vec::new(), style: Style::default(), view: view.clone(), ..*layer };
        let (plain, mut characters) = (self.type_style(&mut unbound, &view), view.characters().chars());
        let (spacing, lines) = (view["paragraphSpacing"].or(0.0), view["textData"]["lines"].list());
        let has_blocks = (spacing > 0.0 && view.characters().contains('\n'))
            || lines.iter().any(|line| list_style(line).is_some());
        let mut paragraphs = vec![Vec::new()];
        for (range, run) in self.scene.styled_runs(&view) {
            let mut style = self.type_style(&mut unbound, &self.scene.view_of(layer.node, unlinked(run)));
            style.0.retain(|property, value| plain.0.get(property) != Some(value));
            let text = characters.by_ref().take(range.len()).collect::<String>();
            for (at, piece) in text.split(|character| has_blocks && character == '\n').enumerate() {
                paragraphs.extend((at > 0).then(Vec::new));
                let (text, tag) = (
                    piece.replace(['\u{2028}', '\u{2029}'], "\n"),
                    if style.0.is_empty() { "" } else { "span" },
                );
                let span = Element {
                    tag,
                    name: format!("{:.16} run", element.name),
                    style: style.clone(),
                    text,
                    ..Element::default()
                };
                paragraphs.last_mut().into_iter().for_each(|paragraph| paragraph.push(span.clone()));
            }
        }
        let count = paragraphs.len();
        let block = |(at, mut children): (usize, Vec<Element>)| {
            let mut style = Style::default();
            style.set("display", "block");
            if let Some((line, marker)) = lines.get(at).and_then(|line| Some((line, list_style(line)?))) {
                style.set("display", "list-item");
                style.set("list-style-type", marker);
                style.set("margin-left", format!("{}em", 1.5 * line["indentationLevel"].or(1.0)));
            }
            style.unless("margin-bottom", px(if at + 1 < count { spacing } else { 0.0 }), "0");
            keep_last_line(&mut children);
            Element {
                tag: "span",
                name: format!("{:.16} paragraph", element.name),
                style,
                children,
                ..Element::default()
            }
        };
        element.children = if has_blocks {
            paragraphs.into_iter().enumerate().map(block).collect()
        } else {
            paragraphs.concat()
        };
        if !has_blocks {
            keep_last_line(&mut element.children);
        }
        if view["textTruncation"].text() == "ENDING" {
            let (name, children) =
                (format!("{:.16} lines", element.name), std::mem::take(&mut element.children));
            element.children.push(Element {
                tag: "span",
                name,
                style: clamped(&view),
                children,
                ..Element::default()
            });
        }
        element.tag = "p";
        if !view.shown("strokePaints").is_empty() {
            self.problem("a text's stroke is left out", layer.node);
        }
    }
}

/// A run has its text's links to named styles, which have been applied already.
fn unlinked(mut run: Record) -> Record {
    run.retain(|field| !field.starts_with("styleIdFor") && !field.starts_with("inherit"));
    run
}

/// HTML shows an empty last line only if it is ended too.
fn keep_last_line(spans: &mut Vec<Element>) {
    if spans.iter().rev().find_map(|span| span.text.chars().last()).is_none_or(|last| last == '\n') {
        spans.push(Element { text: "\n".into(), ..Element::default() });
    }
}

fn list_style(line: &toolyard_fig::Value) -> Option<&'static str> {
    match line["lineType"].text() {
        "UNORDERED_LIST" => Some("disc"),
        "ORDERED_LIST" => Some("decimal"),
        _ => None,
    }
}

fn paragraph_style(view: &Record, style: &mut Style) {
    let wraps = view["textAutoResize"].text() != "WIDTH_AND_HEIGHT" || style.0.contains_key("max-width");
    let is_one_line = view.typeset()["baselines"].list().len() == 1;
    // A font that is a little wider than Figma's must not break a line that was given just its room.
    let is_tight = is_one_line
        && style.0.get("width").is_some_and(|width| width.ends_with("px"))
        && view["textTruncation"].text() != "ENDING";
    style.set("white-space", if wraps && !is_tight { "pre-wrap" } else { "pre" });
    if wraps && !is_tight {
        style.set("overflow-wrap", "break-word");
    }
    let align = view["textAlignHorizontal"].text().replace("JUSTIFIED", "justify").replace("LEFT", "");
    if matches!(&*align, "CENTER" | "RIGHT" | "justify") {
        style.set("text-align", align.to_lowercase());
    }
    match (view["textAutoResize"].text(), view["textAlignVertical"].text()) {
        ("" | "NONE", "CENTER") => style.set("align-content", "center"),
        ("" | "NONE", "BOTTOM") => style.set("align-content", "flex-end"),
        _ => {}
    }
    style.unless("text-indent", px(view["paragraphIndent"].or(0.0)), "0");
}

/// Ends a text after the lines that it has room for. A box of fixed height would show more, so this is for one inside it.
fn clamped(view: &Record) -> Style {
    let (mut style, shown) = (Style::default(), view.typeset()["baselines"].list().len().max(1));
    let lines = view["maxLines"].number().filter(|&lines| lines > 0.0).map_or(shown, |lines| lines as usize);
    style.set("overflow", "hidden");
    style.set("display", "-webkit-box");
    style.set("-webkit-box-orient", "vertical");
    style.set("-webkit-line-clamp", lines.to_string());
    style
}
