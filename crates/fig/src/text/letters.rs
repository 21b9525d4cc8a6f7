//! A text's glyphs, as something to draw.

use std::rc::Rc;

use foldhash::HashMap;
use kurbo::{Affine, BezPath, Rect, Shape};

use super::lines::Lines;
use crate::{FontName, Kind, Node, Record, Result, Scene, Value, geometry::read_path, scene::Needs};

/// A glyph, an underline or a strike.
pub struct Letter {
    /// A glyph's is in ems, with y up. It is empty for a space, and for an emoji.
    pub outline: Rc<BezPath>,
    /// From there to the text's own coordinates.
    pub place: Affine,
    /// If not 0, its entry in the text's `styleOverrideTable`.
    pub style: u32,
    /// The first character that it shows, counted in code points.
    pub character: Option<usize>,
    /// Whether Figma draws it from a picture that the file lacks.
    pub is_emoji: bool,
}

impl Scene<'_> {
    /// A text's stored glyphs. One that has none is shaped with the fonts that are here.
    pub fn letters(&self, node: Node) -> Vec<Letter> {
        let (text, mut new) = (self.get(node), Vec::new());
        let is_stored = !text.typeset()["glyphs"].list().is_empty() || text.characters().is_empty();
        let typeset = if is_stored {
            text.typeset().record()
        } else {
            let text = self.styled(text.clone());
            Lines::new(&self.shaped(node, &text), &text, Some(text.size().width)).stored(|outline| {
                new.push(Rc::new(read_path(outline)));
                new.len() - 1
            })
        };
        let outline = |blob: &Value| {
            let read = || Rc::new(read_path(self.document.blob(blob)));
            let new = blob.index().and_then(|at| new.get(at)).cloned();
            new.unwrap_or_else(|| {
                Rc::clone(self.glyphs.borrow_mut().entry(blob.index()).or_insert_with(read))
            })
        };
        let (styles, cut) =
            (&text["textData"]["characterStyleIDs"], typeset["truncationStartIndex"].or(-1.0));
        let glyph = |glyph: &Record| {
            let (size, character) = (glyph["fontSize"].or(0.0), glyph["firstCharacter"].index());
            let style = character.map_or(Some(&glyph["styleID"]), |at| styles.list().get(at));
            Letter {
                outline: outline(&glyph["commandsBlob"]),
                place: Affine::scale_non_uniform(size, -size)
                    .then_rotate(-glyph["rotation"].or(0.0))
                    .then_translate(glyph["position"].point().to_vec2()),
                style: style.map_or(0, |id| id.or(0.0) as u32),
                character,
                is_emoji: !glyph["emojiCodePoints"].list().is_empty(),
            }
        };
        let rules = typeset["decorations"].records().flat_map(|decoration| {
            decoration["rects"].records().map(|rule| {
                let [x, y, width, height] = ["x", "y", "w", "h"].map(|name| rule[name].or(0.0));
                Letter {
                    outline: Rc::new(Rect::new(x, y, x + width, y + height).to_path(0.0)),
                    place: Affine::IDENTITY,
                    style: decoration["styleID"].or(0.0) as u32,
                    character: None,
                    is_emoji: false,
                }
            })
        });
        let is_shown = |glyph: &&Record| cut <= 0.0 || glyph["firstCharacter"].or(0.0) < cut;
        typeset["glyphs"].records().filter(is_shown).map(glyph).chain(rules).collect()
    }

    /// Gives a text the glyphs of `source`, whose fonts need not be here, if it says the same in the same type.
    pub fn borrow_glyphs(&mut self, node: Node, source: Node) -> Result<()> {
        let (own, other) = (self.view(node), self.view(source));
        let is_text = [node, source].map(|text| self.kind(text)) == [Kind::Text; 2];
        if !is_text
            || node == source
            || own.characters() != other.characters()
            || self.type_of_each(&own) != self.type_of_each(&other)
        {
            return Ok(());
        }
        let mut typeset = other.typeset().record();
        typeset.retain(|field| !super::CONTENT.contains(&field));
        let successors: HashMap<_, _> = other.style_ids().into_iter().zip(own.style_ids()).collect();
        for list in ["glyphs", "decorations"] {
            let renumbered = |part: &Record| {
                part.clone().with("styleID", successors.get(&(part["styleID"].or(0.0) as u32)).copied())
            };
            typeset.set(list, typeset[list].records().map(renumbered).collect::<Value>());
        }
        self.keep_typeset(node, typeset)?;
        self.entry_mut(node).borrowed = (self.setting(&own) == self.setting(&other)).then(|| other.size());
        self.entry_mut(node).shaped = None;
        self.entry_mut(node).needs.remove(Needs::GLYPHS);
        Ok(())
    }

    /// What else decides where glyphs and rules stand.
    fn setting(&self, text: &Record) -> impl PartialEq {
        let choice = |value: &Value| {
            Some(value.clone())
                .filter(|value| !matches!(value.text(), "" | "NONE" | "LEFT" | "TOP" | "DISABLED" | "PLAIN"))
        };
        let choices =
            ["textAlignHorizontal", "textAlignVertical", "textTruncation"].map(|field| choice(&text[field]));
        let lengths = ["paragraphSpacing", "paragraphIndent", "maxLines"].map(|field| text[field].or(0.0));
        let mut rules: Vec<_> = self
            .styled_runs(text)
            .into_iter()
            .map(|(range, run)| (range.start, choice(&run["textDecoration"])))
            .collect();
        rules.dedup_by(|(_, next), (_, last)| next == last);
        let markers: Vec<_> = text["textData"]["lines"]
            .records()
            .enumerate()
            .filter_map(|(at, line)| Some((at, choice(&line["lineType"])?)))
            .collect();
        (choices, lengths, rules, markers, text["textAutoResize"].text() == "WIDTH_AND_HEIGHT")
    }

    /// For each stretch of characters, what decides their glyphs and their spacing.
    fn type_of_each(&self, text: &Record) -> Vec<(usize, impl PartialEq)> {
        let mut runs: Vec<_> = (self.styled_runs(text).into_iter())
            .map(|(range, style)| {
                let length = |field: &str, usual: f64| {
                    let (value, units) = (style[field]["value"].or(usual), style[field]["units"].text());
                    // The Plugin API has one percentage for both of the file's.
                    (value != usual).then(|| {
                        ((value * if units == "RAW" { 1e4 } else { 1e2 }).round(), units == "PIXELS")
                    })
                };
                let case =
                    Some(style["textCase"].clone()).filter(|case| !matches!(case.text(), "" | "ORIGINAL"));
                let lengths = [length("lineHeight", 100.0), length("letterSpacing", 0.0)];
                (range.start, (FontName::of(&style["fontName"]), style["fontSize"].or(12.0), case, lengths))
            })
            .collect();
        runs.dedup_by(|(_, next), (_, last)| next == last);
        runs
    }
}
