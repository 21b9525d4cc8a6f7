//! A whole file.

use std::fmt;

use compact_str::CompactString;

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
    pub(crate) end: CompactString,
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
        self.insert(self.place_for(tag), tag)
    }

    /// The index that [`Document::add`] would give a section.
    pub fn place_for(&self, tag: &str) -> usize {
        let rank = |tag: &str| {
            ORDER.iter().position(|known| *known == tag).filter(|_| self.style.dialect == Dialect::Resource)
        };
        self.sections.iter().rposition(|section| rank(section.tag()) <= rank(tag)).map_or(0, |last| last + 1)
    }

    /// Like [`Document::add`], but ahead of the section at `index`.
    pub fn insert(&mut self, index: usize, tag: &str) -> Option<&mut Section> {
        let is_valid = match self.style.dialect {
            Dialect::Resource => ORDER.contains(&tag),
            Dialect::Config => !tag.is_empty() && tag == tag.trim() && !tag.contains([']', '\n', '\r', '\\']),
        };
        is_valid.then(|| self.put(index, Section::new(self.style, &format!("[{tag}"), "]")))
    }

    /// Puts a section of this file, or a copy of one, ahead of the section at `index`.
    pub fn put(&mut self, index: usize, section: Section) -> &mut Section {
        // Keys with no header have to stay first.
        let first = usize::from(self.sections.first().is_some_and(|first| first.opening.is_empty()));
        let index = index.clamp(first, self.sections.len());
        self.sections.insert(index, section);
        self.respace(index);
        self.respace(index + 1);
        &mut self.sections[index]
    }

    /// Takes out the section at `index`, with the comments above it.
    pub fn take(&mut self, index: usize) -> Option<Section> {
        let section = (index < self.sections.len()).then(|| self.sections.remove(index))?;
        self.respace(index);
        Some(section)
    }

    /// Removes the section at `index`. Comments on the lines above it stay.
    pub fn remove(&mut self, index: usize) -> Option<Section> {
        let section = self.take(index)?;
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

    /// Cuts each property's text to about `bytes`, unless `keeps` wants all of it. That saves the memory of meshes and
    /// images in a file that is only looked at; such a document must not be written back.
    pub fn abridge(&mut self, bytes: usize, keeps: impl Fn(&crate::Entry) -> bool) {
        let entries = self.sections.iter_mut().flat_map(|section| &mut section.properties);
        for entry in entries.filter(|entry| entry.text.len() > bytes && !keeps(entry)) {
            entry.text = entry.text[..entry.text.ceil_char_boundary(bytes)].into();
        }
    }

    /// What Godot puts ahead of the section at `index`: an empty line, but for runs of those that are one line each.
    fn gap(&self, index: usize) -> CompactString {
        let (tag, previous) =
            (self.sections[index].tag(), index.checked_sub(1).map(|last| self.sections[last].tag()));
        let is_run = previous == Some(tag) && matches!(tag, "ext_resource" | "connection" | "editable");
        self.style.newline.repeat(previous.map_or(0, |_| if is_run { 1 } else { 2 })).into()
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
