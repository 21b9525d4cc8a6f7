//! A whole file.

use std::fmt;

use crate::{Error, Section, entry::comments};

/// The order in which Godot needs the sections of a scene or a resource.
const ORDER: [&str; 8] =
    ["gd_scene", "gd_resource", "ext_resource", "sub_resource", "resource", "node", "connection", "editable"];

/// Which of Godot's two kinds of text a file is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// `.tscn` and `.tres`: headers with attributes, and `key = value`.
    Resource,
    /// `project.godot`, `.import` and `.cfg`: headers that are names, and `key=value`.
    Config,
}

/// How new text is written.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    pub(crate) dialect: Dialect,
    pub(crate) newline: &'static str,
}

/// A file. It prints as it was read, but for what was edited.
#[derive(Clone, Debug)]
pub struct Document {
    pub(crate) style: Style,
    pub(crate) has_bom: bool,
    pub(crate) sections: Vec<Section>,
    /// White space and comments after the last section.
    pub(crate) end: String,
}

impl Document {
    /// Reads a file's text, of Godot 3 or 4.
    pub fn parse(text: &str, dialect: Dialect) -> Result<Self, Error> {
        crate::parse::document(text, dialect)
    }

    /// A file with nothing in it yet.
    pub fn new(dialect: Dialect) -> Self {
        Self {
            style: Style { dialect, newline: "\n" },
            has_bom: false,
            sections: Vec::new(),
            end: "\n".into(),
        }
    }

    /// Whether it starts with a byte order mark, with which Godot does not load a scene.
    pub fn has_bom(&self) -> bool {
        self.has_bom
    }

    /// Its sections, in their order.
    pub fn sections(&self) -> &[Section] {
        &self.sections
    }

    /// Its sections, to edit.
    pub fn sections_mut(&mut self) -> &mut [Section] {
        &mut self.sections
    }

    /// Adds an empty section where Godot would: after the last of its kind in a scene, and last among settings.
    /// `None` if `tag` is not one that the file can have.
    pub fn add(&mut self, tag: &str) -> Option<&mut Section> {
        let rank = |tag: &str| {
            ORDER.iter().position(|known| *known == tag).filter(|_| self.style.dialect == Dialect::Resource)
        };
        let index = self
            .sections
            .iter()
            .rposition(|section| rank(section.tag()) <= rank(tag))
            .map_or(0, |last| last + 1);
        self.insert(index, tag)
    }

    /// Like [`Document::add`], but ahead of the section at `index`.
    pub fn insert(&mut self, index: usize, tag: &str) -> Option<&mut Section> {
        let is_valid = match self.style.dialect {
            Dialect::Resource => ORDER.contains(&tag),
            Dialect::Config => !tag.is_empty() && tag == tag.trim() && !tag.contains([']', '\n', '\r', '\\']),
        };
        // Keys with no header have to stay first.
        let first = usize::from(self.sections.first().is_some_and(|first| first.opening.is_empty()));
        let (index, style) = (is_valid.then_some(index)?.clamp(first, self.sections.len()), self.style);
        let (before, attributes, properties) = Default::default();
        self.sections.insert(
            index,
            Section {
                style,
                before,
                opening: format!("[{tag}"),
                attributes,
                closing: "]".into(),
                properties,
            },
        );
        self.sections[index].before = self.gap(index);
        self.respace(index + 1);
        self.sections.get_mut(index)
    }

    /// Removes the section at `index`. Comments on the lines above it stay.
    pub fn remove(&mut self, index: usize) -> Option<Section> {
        let section = (index < self.sections.len()).then(|| self.sections.remove(index))?;
        self.respace(index);
        let following = self.sections.get_mut(index).map_or(&mut self.end, |next| &mut next.before);
        match comments(&section.before) {
            "" => {}
            kept if following.starts_with(['\r', '\n']) || following.is_empty() => {
                following.insert_str(0, kept)
            }
            kept => following.insert_str(0, &format!("{kept}{}", self.style.newline)),
        }
        Some(section)
    }

    /// What Godot puts ahead of the section at `index`: an empty line, but for runs of those that are one line each.
    fn gap(&self, index: usize) -> String {
        let (tag, previous) =
            (self.sections[index].tag(), index.checked_sub(1).map(|last| self.sections[last].tag()));
        let is_run = previous == Some(tag) && matches!(tag, "ext_resource" | "connection" | "editable");
        self.style.newline.repeat(previous.map_or(0, |_| if is_run { 1 } else { 2 }))
    }

    /// Mends the gap ahead of a section whose neighbour has changed, unless a person put something there.
    fn respace(&mut self, index: usize) {
        let Some(Section { before, .. }) = self.sections.get(index) else { return };
        if (0..=2).any(|breaks| *before == self.style.newline.repeat(breaks)) {
            self.sections[index].before = self.gap(index);
        } else if index > 0 && !before.starts_with(['\r', '\n']) {
            self.sections[index].before.insert_str(0, self.style.newline);
        }
    }
}

impl fmt::Display for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.has_bom { "\u{feff}" } else { "" })?;
        self.sections.iter().try_for_each(|section| section.fmt(f))?;
        f.write_str(&self.end)
    }
}
