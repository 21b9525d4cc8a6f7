//! Writing a page.

use foldhash::{HashMap, HashSet};
use html_escape::{encode_double_quoted_attribute, encode_text};

use crate::{
    MARK, Page,
    css::{Style, slug},
    page::Element,
    tailwind,
};

/// How a page's elements get their looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Styling {
    /// From a class each, named after the layer. Layers that look the same share one.
    Css,
    /// From Tailwind 4's utilities. The page does not load Tailwind itself.
    Tailwind,
}

struct Writer {
    styling: Styling,
    rules: String,
    body: String,
    /// By their declarations.
    classes: HashMap<String, String>,
    names: HashSet<String>,
    counts: HashMap<String, usize>,
}

impl Page {
    /// A whole HTML document.
    pub fn html(&self, styling: Styling) -> String {
        let (rules, body, classes, names, counts) = Default::default();
        let mut writer = Writer { styling, rules, body, classes, names, counts };
        writer.rules.extend(self.font_faces.iter().map(|face| face.rule("@font-face")));
        writer.rules.extend((!self.variables.0.is_empty()).then(|| self.variables.rule(":root")));
        if styling == Styling::Css {
            writer.rules += "* {\n  box-sizing: border-box;\n  margin: 0;\n}\n";
        }
        writer.element(&self.root, Some(0));
        let (title, Writer { rules, body, .. }) = (encode_text(&self.title), writer);
        format!(
            "<!doctype html>\n<!-- {MARK} -->\n<html>\n<head>\n<meta charset=\"utf-8\">\n<title>{title}</title>\n<style>\n{rules}</style>\n</head>\n<body>{body}\n</body>\n</html>\n"
        )
    }
}

impl Writer {
    fn class(&mut self, name: &str, style: &Style) -> String {
        if self.styling == Styling::Tailwind {
            return tailwind::classes(style);
        }
        let name = || {
            let stem = slug(&format!("{name:.24}"), "layer");
            let stem = if stem.starts_with(|first: char| first.is_ascii_digit()) {
                format!("layer-{stem}")
            } else {
                stem
            };
            let (count, mut name) = (self.counts.entry(stem.clone()).or_insert(1), stem.clone());
            while !self.names.insert(name.clone()) {
                *count += 1;
                name = format!("{stem}-{count}");
            }
            self.rules += &style.rule(&format!(".{name}"));
            name
        };
        self.classes.entry(style.rule("")).or_insert_with(name).clone()
    }

    /// `level` is `None` inside text, where white space counts.
    fn element(&mut self, element: &Element, level: Option<usize>) {
        let Element { tag, name, attributes, style, text, children } = element;
        if tag.is_empty() {
            return self.body += &encode_text(text);
        }
        let indent = level.map(|level| format!("\n{}", "  ".repeat(level))).unwrap_or_default();
        let class = (!style.0.is_empty()).then(|| ("class", self.class(name, style)));
        let attributes = class
            .iter()
            .chain(attributes)
            .map(|(name, value)| format!(r#" {name}="{}""#, encode_double_quoted_attribute(value)));
        self.body += &format!("{indent}<{tag}{}>{}", attributes.collect::<String>(), encode_text(text));
        let inner = level.filter(|_| *tag != "p").map(|level| level + 1);
        children.iter().for_each(|child| toolyard_fig::deeper(|| self.element(child, inner)));
        if *tag != "img" {
            self.body +=
                &format!("{}</{tag}>", if children.is_empty() || inner.is_none() { "" } else { &indent });
        }
    }
}
