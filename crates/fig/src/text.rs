//! Text: its characters and their styles, and the glyphs that the file stores for it.

mod fonts;
mod letters;
mod lines;
mod shape;

use std::{ops::Range, rc::Rc};

use kurbo::Size;

pub(crate) use self::shape::Shaped;
pub use self::{
    fonts::{FontName, Fonts},
    letters::Letter,
};
use crate::{Kind, Node, Record, Result, Scene, Value, error::require, limits, record, scene::Needs};

/// The fields of `textData` that a person sets. Old files keep the glyphs there too.
const CONTENT: [&str; 4] = ["characters", "characterStyleIDs", "styleOverrideTable", "lines"];
/// Characters of a text that its layer is named after.
const NAME_LENGTH: usize = 100;

/// How much of the spare room an alignment puts ahead of the content.
pub(crate) fn share(alignment: &str) -> f64 {
    match alignment {
        "CENTER" => 0.5,
        "MAX" | "RIGHT" | "BOTTOM" => 1.0,
        _ => 0.0,
    }
}

impl Record {
    /// A text's characters.
    pub fn characters(&self) -> &str {
        self["textData"]["characters"].text()
    }

    /// A text's glyphs and baselines, wherever this file keeps them.
    pub fn typeset(&self) -> &Value {
        if self["derivedTextData"].is_absent() { &self["textData"] } else { &self["derivedTextData"] }
    }

    /// The runs of a text's characters, counted in code points, each with the fields in which it differs from the text.
    pub fn runs(&self) -> Vec<(Range<usize>, Self)> {
        let mut start = 0;
        let run = |ids: &[u32]| {
            start += ids.len();
            let style = self["textData"]["styleOverrideTable"]
                .records()
                .find(|style| ids[0] != 0 && style["styleID"].uint() == Some(ids[0].into()));
            (start - ids.len()..start, style.cloned().unwrap_or_default())
        };
        self.style_ids().chunk_by(u32::eq).map(run).collect()
    }

    /// Its `textData` with other characters. Those at its start and its end that stay the same keep their styles, and
    /// paragraphs keep their places in lists.
    pub(crate) fn retyped(&self, characters: &str) -> Self {
        let (old, new): (Vec<_>, Vec<_>) =
            (self.characters().chars().collect(), characters.chars().collect());
        let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
        let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
        let (gone, come) = (head..old.len() - tail, head..new.len() - tail);
        let mut ids = self.style_ids();
        let inherited =
            ids.get(if gone.is_empty() { head.saturating_sub(1) } else { head }).copied().unwrap_or(0);
        ids.splice(gone.clone(), std::iter::repeat_n(inherited, come.len()));

        let mut data = self["textData"].record().with("characters", characters);
        if let Some(last) = data["lines"].list().last().cloned() {
            let breaks = |part: &[char]| part.iter().filter(|&&character| character == '\n').count();
            let starts = |all: &[char], at: usize| at == 0 || all[at - 1] == '\n';
            let lines = data["lines"].list().iter().cloned().chain(std::iter::repeat(last));
            let mut lines: Vec<_> = lines.take(breaks(&old) + 1).collect();
            // Paragraphs come and go after those that are rewritten, and before one that the edit leaves whole.
            let is_before = tail > 0 && starts(&old, gone.end) && starts(&new, come.end);
            let (removed, added) = (breaks(&old[gone]), breaks(&new[come]));
            let model = breaks(&old[..head]) + removed.min(added);
            let (at, like) = (model + usize::from(!is_before), lines[model].clone());
            lines.splice(
                at..at + removed.saturating_sub(added),
                std::iter::repeat_n(like, added.saturating_sub(removed)),
            );
            data.set("lines", lines.into_iter().collect::<Value>());
        }
        styled(data, ids, self["textData"]["styleOverrideTable"].records().cloned().collect())
    }

    fn style_ids(&self) -> Vec<u32> {
        let ids = self["textData"]["characterStyleIDs"].list().iter().map(|id| id.uint().unwrap_or(0) as u32);
        ids.chain(std::iter::repeat(0)).take(self.characters().chars().count()).collect()
    }
}

impl Scene<'_> {
    /// Replaces a text's characters. What stays the same keeps its style.
    pub fn set_characters(&mut self, node: Node, characters: &str) -> Result<()> {
        self.expect(node, "a text", |kind| kind == Kind::Text)?;
        let (record, characters) = (self.get(node), characters.replace("\r\n", "\n"));
        require!(
            characters.chars().count() <= limits::CHARACTERS,
            "a text may have {} characters",
            limits::CHARACTERS
        );
        if record.characters() == characters {
            return Ok(());
        }
        self.set(node, "textData", record.retyped(&characters))?;
        let name =
            |characters: &str| characters.replace('\n', " ").chars().take(NAME_LENGTH).collect::<String>();
        let is_unnamed = if record.characters().is_empty() {
            record["name"].text() == "Text"
        } else {
            name(record["name"].text()) == name(record.characters())
        };
        if record["autoRename"].is_true() && is_unnamed && !self.is_layer(node) && !characters.is_empty() {
            self.assign(node, "name", name(&characters).into())?;
        }
        Ok(())
    }

    /// Changes a field of all of a text, runs with a value of their own included. `change` is given each present value.
    pub fn restyle(&mut self, node: Node, field: &str, change: impl Fn(&Value) -> Value) -> Result<()> {
        self.expect(node, "a text", |kind| kind == Kind::Text)?;
        let record = self.styled(self.get(node));
        let value = change(&record[field]);
        let table = &record["textData"]["styleOverrideTable"];
        if table.records().any(|style| !style[field].is_absent()) {
            let own = |style: &Record| {
                Some(&style[field]).filter(|own| !own.is_absent()).map(&change).filter(|own| *own != value)
            };
            let table =
                table.records().map(|style| unlinked(style.clone(), field).with(field, own(style))).collect();
            self.assign(
                node,
                "textData",
                styled(record["textData"].record(), record.style_ids(), table).into(),
            )?;
        }
        self.set(node, field, value)
    }

    /// Like [`Scene::restyle`], for the characters in a range of UTF-16 units, as JavaScript counts them.
    pub fn restyle_range(
        &mut self,
        node: Node,
        range: Range<usize>,
        field: &str,
        change: impl Fn(&Value) -> Value,
    ) -> Result<()> {
        self.expect(node, "a text", |kind| kind == Kind::Text)?;
        let record = self.styled(self.get(node));
        let length = record.characters().encode_utf16().count();
        require!(
            range.start < range.end && range.end <= length,
            "{} to {} is not a range in the text's {length} characters",
            range.start,
            range.end
        );
        let starts = record
            .characters()
            .chars()
            .scan(0, |at, character| Some(std::mem::replace(at, *at + character.len_utf16())));
        let (mut ids, mut table) = (
            record.style_ids(),
            record["textData"]["styleOverrideTable"].records().cloned().collect::<Vec<_>>(),
        );
        let (mut successors, mut next) = (
            foldhash::HashMap::default(),
            table.iter().filter_map(|style| style["styleID"].uint()).max().unwrap_or(0) as u32,
        );
        for (id, _) in ids.iter_mut().zip(starts).filter(|(_, start)| range.contains(start)) {
            *id = *successors.entry(*id).or_insert_with(|| {
                let style = table
                    .iter()
                    .find(|style| style["styleID"].uint() == Some((*id).into()))
                    .cloned()
                    .unwrap_or_default();
                let value = change(if style[field].is_absent() { &record[field] } else { &style[field] });
                next += 1;
                table.push(unlinked(style, field).with("styleID", next).with(field, value));
                next
            });
        }
        self.assign(node, "textData", styled(record["textData"].record(), ids, table).into())
    }

    pub(crate) fn measure_text(&self, node: Node, width: Option<f64>) -> Result<Size> {
        let record = self.styled(self.get(node));
        if let Some(size) = self
            .entry(node)
            .borrowed
            .filter(|size| width.is_none_or(|width| (width - size.width).abs() < 0.1))
        {
            return Ok(size);
        }
        let size = |width| lines::Lines::new(&self.shaped(node, &record), &record, width).size();
        let (natural, most) = (size(width), record.limit("maxSize", crate::Axis::Horizontal));
        Ok(if width.is_none() && most.is_some_and(|most| natural.width > most) {
            Size::new(natural.width, size(most).height)
        } else {
            natural
        })
    }

    /// Stores where each glyph stands in the text's box.
    pub(crate) fn typeset(&mut self, node: Node) -> Result<()> {
        let record = self.styled(self.get(node));
        self.entry_mut(node).borrowed.take_if(|size| (*size - record.size()).to_vec2().length() > 0.1);
        if self.entry(node).borrowed.is_some() {
            return Ok(());
        }
        let shaped = self.shaped(node, &record);
        let typeset = lines::Lines::new(&shaped, &record, Some(record.size().width))
            .stored(|outline| self.document.add_blob(outline.to_vec()));
        self.keep_typeset(node, typeset)
    }

    fn keep_typeset(&mut self, node: Node, mut typeset: Record) -> Result<()> {
        if self.document.knows("derivedTextData") {
            return self.derive(node, "derivedTextData", typeset);
        }
        typeset.overlay(&content(self.get(node)["textData"].record()));
        self.derive(node, "textData", typeset)
    }

    /// Like [`Record::runs`], but each has all the fields of the text as they hold there.
    pub fn styled_runs(&self, text: &Record) -> Vec<(Range<usize>, Record)> {
        let run = |(range, own)| {
            let mut style = text.clone();
            style.overlay(&self.styled(own));
            (range, style)
        };
        text.runs().into_iter().map(run).collect()
    }

    /// Figma's own glyphs are used again while they last, since its fonts may not be here.
    fn shaped(&self, node: Node, record: &Record) -> Rc<Shaped> {
        let (known, needs) = (self.entry(node).shaped.clone(), self.entry(node).needs);
        let shaped = known.unwrap_or_else(|| {
            let runs = self.styled_runs(record);
            let stored = if needs.contains(Needs::GLYPHS) { None } else { Shaped::stored(record, &runs) };
            Rc::new(stored.unwrap_or_else(|| {
                Shaped::new(record, &runs, self.fonts, &mut self.substituted.borrow_mut())
            }))
        });
        self.entry_mut(node).shaped = Some(Rc::clone(&shaped));
        shaped
    }
}

fn content(mut data: Record) -> Record {
    data.retain(|field| CONTENT.contains(&field));
    data
}

/// `textData` with these styles, less those that no character has.
fn styled(data: Record, mut ids: Vec<u32>, mut table: Vec<Record>) -> Record {
    table.retain(|style| style["styleID"].uint().is_some_and(|id| ids.contains(&(id as u32))));
    ids.truncate(ids.iter().rposition(|&id| id != 0).map_or(0, |last| last + 1));
    content(data)
        .with("characterStyleIDs", (!ids.is_empty()).then_some(ids))
        .with("styleOverrideTable", (!table.is_empty()).then_some(table))
}

/// A run's style, without a named style that would hide a value of its own for `field`.
fn unlinked(mut style: Record, field: &str) -> Record {
    let sign = if field == "fillPaints" { "Fill" } else { "Text" };
    style.retain(|link| {
        !((link.starts_with("styleIdFor") || link.starts_with("inherit")) && link.contains(sign))
    });
    style
}

impl From<&FontName> for Value {
    fn from(font: &FontName) -> Self {
        record! {"family": font.family.clone(), "style": font.style.clone(), "postscript": ""}.into()
    }
}
