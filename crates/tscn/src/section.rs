//! A `[header]` and the properties under it.

use std::fmt;

use compact_str::CompactString;

use crate::{
    Dialect, Entry, Value,
    document::Style,
    entry::{comments, lead},
    value::Written,
};

/// A node, a resource, a connection or a group of settings.
#[derive(Clone, Debug)]
pub struct Section {
    pub(crate) style: Style,
    pub(crate) before: CompactString,
    /// From the opening bracket to the end of the tag. Empty for the keys ahead of a file's first header.
    pub(crate) opening: CompactString,
    pub(crate) attributes: Vec<Entry>,
    /// From the last attribute to the end of the header's line.
    pub(crate) closing: CompactString,
    pub(crate) properties: Vec<Entry>,
    pub(crate) line: u32,
}

/// The order in which Godot writes the attributes of every kind of header.
const ATTRIBUTES: &str = "signal from to method flags unbinds binds name type script_class load_steps format uid path id \
    parent parent_id_path owner index unique_id node_paths groups instance_placeholder instance";

impl Section {
    pub(crate) fn new(style: Style, opening: &str, closing: &str) -> Self {
        let (before, attributes, properties) = Default::default();
        Self {
            style,
            before,
            opening: opening.into(),
            attributes,
            closing: closing.into(),
            properties,
            line: 0,
        }
    }

    /// The line that its header was read from, counted from 1; 0 if it was added since.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// What it is, such as `node`; or its name in a file of settings, where the keys ahead of the first header have none.
    pub fn tag(&self) -> &str {
        self.opening.get(1..).unwrap_or_default().trim()
    }

    /// The attributes in its header, in their order.
    pub fn attributes(&self) -> &[Entry] {
        &self.attributes
    }

    /// Its properties, in their order.
    pub fn properties(&self) -> &[Entry] {
        &self.properties
    }

    /// An attribute's value.
    pub fn attribute(&self, key: &str) -> Option<Value> {
        find(&self.attributes, key).map(|at| self.attributes[at].value())
    }

    /// A property.
    pub fn property(&self, key: &str) -> Option<&Entry> {
        find(&self.properties, key).map(|at| &self.properties[at])
    }

    /// A property's value.
    pub fn get(&self, key: &str) -> Option<Value> {
        self.property(key).map(Entry::value)
    }

    /// Sets an attribute where it stands, or adds it where Godot would.
    pub fn set_attribute(&mut self, key: &str, value: &Value) {
        let value = Written { value, newline: self.style.newline };
        match find(&self.attributes, key) {
            Some(at) => self.attributes[at].set(value),
            None => {
                let rank = |key: &str| ATTRIBUTES.split(' ').take_while(|known| *known != key).count();
                let at = self.attributes.iter().rposition(|entry| rank(&entry.key) <= rank(key));
                let entry = Entry::new(" ", key, if key == "binds" { "= " } else { "=" }, value);
                self.attributes.insert(at.map_or(0, |last| last + 1), entry);
            }
        }
    }

    /// Removes an attribute.
    pub fn remove_attribute(&mut self, key: &str) {
        self.attributes.retain(|entry| entry.key != key);
    }

    /// Sets a property where it stands, or adds it last.
    pub fn set(&mut self, key: &str, value: &Value) {
        match find(&self.properties, key) {
            Some(at) => self.properties[at].set(Written { value, newline: self.style.newline }),
            None => self.insert(self.properties.len(), key, value),
        }
    }

    /// Adds a property ahead of the one at `index`. Order counts: Godot drops a script's variables that come before `script`.
    pub fn insert(&mut self, index: usize, key: &str, value: &Value) {
        let (Style { newline, dialect }, index) = (self.style, index.min(self.properties.len()));
        let is_config = dialect == Dialect::Config;
        // Settings have an empty line under their header.
        let breaks = if index == 0 && is_config && !self.opening.is_empty() { 2 } else { 1 };
        let mut entry = Entry::new(
            &newline.repeat(breaks),
            key,
            if is_config { "=" } else { " = " },
            Written { value, newline },
        );
        if let Some(first) = self.properties.first_mut().filter(|_| index == 0) {
            let (gap, rest) = first
                .before
                .split_at(first.before.len() - first.before.trim_start_matches(['\r', '\n']).len());
            (entry.before, first.before) = (gap.into(), format!("{newline}{rest}").into());
        }
        self.properties.insert(index, entry);
    }

    /// Removes a property, and says whether there was one. Comments on the lines above it stay.
    pub fn remove(&mut self, key: &str) -> bool {
        let count = self.properties.len();
        while let Some(at) = find(&self.properties, key) {
            let Entry { before, .. } = self.properties.remove(at);
            match self.properties.get_mut(at) {
                // What follows takes its place, and so keeps the empty line under a header.
                Some(next) if next.before.starts_with(self.style.newline) => {
                    next.before
                        .replace_range(..self.style.newline.len(), before.trim_end_matches([' ', '\t']));
                }
                _ => *self.end_of(at) += comments(&before),
            }
        }
        self.properties.len() < count
    }

    /// Gives new keys to the properties of a scene or resource for which `key` has one.
    pub fn rename(&mut self, key: impl Fn(&str) -> Option<String>) {
        for entry in &mut self.properties {
            if let Some(key) = key(&entry.key) {
                (entry.lead, entry.key) = (lead(&key, " = "), key.into());
            }
        }
    }

    /// The end of the line ahead of the property at `index`.
    pub(crate) fn end_of(&mut self, index: usize) -> &mut CompactString {
        match index.checked_sub(1) {
            Some(last) => &mut self.properties[last].after,
            None => &mut self.closing,
        }
    }
}

/// Of two with one key, the later counts.
fn find(entries: &[Entry], key: &str) -> Option<usize> {
    entries.iter().rposition(|entry| entry.key == key)
}

impl fmt::Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.before, self.opening)?;
        self.attributes.iter().try_for_each(|attribute| attribute.fmt(f))?;
        f.write_str(&self.closing)?;
        self.properties.iter().try_for_each(|property| property.fmt(f))
    }
}
