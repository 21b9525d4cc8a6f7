//! One `key = value`, with the text around it.

use std::fmt;

use compact_str::{CompactString, ToCompactString};

use crate::{
    Value,
    value::{Written, quoted},
};

/// A property, or an attribute in a header.
#[derive(Clone, Debug)]
pub struct Entry {
    /// White space and comments since what came before.
    pub(crate) before: CompactString,
    pub(crate) key: CompactString,
    /// The key as it is spelled, up to the value.
    pub(crate) lead: CompactString,
    pub(crate) text: CompactString,
    /// The rest of its last line.
    pub(crate) after: CompactString,
    pub(crate) line: u32,
}

impl Entry {
    pub(crate) fn new(before: &str, key: &str, equals: &str, value: Written<'_>) -> Self {
        let (lead, text) = (lead(key, equals), value.to_compact_string());
        Self { before: before.into(), key: key.into(), lead, text, after: CompactString::default(), line: 0 }
    }

    /// The line that it was read from, counted from 1; 0 if it was added since.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// Its key.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// Its value, as the file spells it.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Its value, which is read on each call: most are never asked for, and some are megabytes long.
    /// One that was set and that Godot would refuse, such as a `Color` of three numbers, is null.
    pub fn value(&self) -> Value {
        self.text.parse().unwrap_or(Value::Null)
    }

    /// A value that is the same, however it is spelled, stays as it is.
    pub(crate) fn set(&mut self, value: Written<'_>) {
        if (Written { value: &self.value(), ..value }).to_string() != value.to_string() {
            self.text = value.to_compact_string();
        }
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        [&self.before, &self.lead, &self.text, &self.after].into_iter().try_for_each(|part| f.write_str(part))
    }
}

/// The comment lines in the trivia ahead of something that goes. They stay, since they may be about more than it.
pub(crate) fn comments(before: &str) -> &str {
    let end = before.rfind(';').map(|start| start + before[start..].lines().next().map_or(0, str::len));
    &before[..end.unwrap_or(0)]
}

/// A key as it is spelled, up to its value.
pub(crate) fn lead(key: &str, equals: &str) -> CompactString {
    let is_plain = !key.is_empty()
        && key.chars().all(|character| character.is_ascii_graphic() && !"=\";[]<>|".contains(character));
    if is_plain { format!("{key}{equals}") } else { format!("{}{equals}", quoted(key, &['\n'])) }.into()
}
