//! One cheaply shared tree for JSON and YAML.

mod json;
mod yaml;

use std::{
    borrow::Cow,
    sync::{Arc, OnceLock},
};

use bytes::Bytes;
use foldhash::HashMap;
use serde_json::{Number, Value};
use smol_str::SmolStr;

use crate::error::SyntaxError;

/// Which of a document's files something stands in.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct FileId(pub(crate) usize);

#[derive(Clone, Debug, Default)]
pub(crate) enum Node {
    #[default]
    Null,
    Bool(bool),
    /// As written, since YAML authors leave versions such as `1.10` unquoted.
    Number(SmolStr),
    String(SmolStr),
    Array(Arc<[Node]>),
    Object(Arc<Object>),
    /// A JSON object that is parsed when it is first read.
    Deferred(Arc<json::Deferred>),
}

#[derive(Debug)]
pub(crate) struct Object {
    members: Box<[(SmolStr, Node)]>,
    index: OnceLock<Box<HashMap<SmolStr, usize>>>,
    /// What a `$ref` in this object is relative to.
    pub(crate) file: FileId,
}

/// Parses a file in UTF-8, or in UTF-16 with a byte order mark.
pub(crate) fn parse(bytes: Vec<u8>, file: FileId, named_json: bool) -> Result<Node, SyntaxError> {
    let bytes = Bytes::from(bytes);
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        return Err(SyntaxError {
            line: before.split('\n').count(),
            column: before.chars().rev().take_while(|&c| c != '\n').count() + 1,
            cause: "not valid UTF-8; save the file as UTF-8".into(),
        });
    }
    // YAML cannot open with a comment of JavaScript's, so that is JSON's fault to report.
    if !text.trim_start().starts_with(['{', '[', '/']) {
        return yaml::parse(&text, file);
    }
    let owner = match &text {
        Cow::Borrowed(text) => bytes.slice_ref(text.as_bytes()),
        Cow::Owned(text) => Bytes::copy_from_slice(text.as_bytes()),
    };
    match json::parse(&text, &owner, file) {
        // YAML may open with a brace too.
        Err(error) if !named_json => yaml::parse(&text, file).map_err(|_| error),
        parsed => parsed,
    }
}

impl Node {
    pub(crate) fn object(members: impl IntoIterator<Item = (SmolStr, Self)>, file: FileId) -> Self {
        Self::Object(Arc::new(Object {
            members: members.into_iter().collect(),
            index: OnceLock::new(),
            file,
        }))
    }

    pub(crate) fn as_object(&self) -> Option<&Object> {
        match self {
            Self::Object(object) => Some(object),
            Self::Deferred(deferred) => deferred.parsed().as_object(),
            _ => None,
        }
    }

    /// A member, or null.
    pub(crate) fn get(&self, key: &str) -> &Self {
        self.as_object().and_then(|object| object.get(key)).unwrap_or(&Self::Null)
    }

    /// An object's members in order; none for anything else.
    pub(crate) fn members(&self) -> &[(SmolStr, Self)] {
        self.as_object().map_or(&[], |object| &object.members)
    }

    /// An array's items; none for anything else.
    pub(crate) fn items(&self) -> &[Self] {
        match self {
            Self::Array(items) => items,
            _ => &[],
        }
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// A scalar as it was written.
    pub(crate) fn text(&self) -> Option<&SmolStr> {
        static TRUE: SmolStr = SmolStr::new_static("true");
        static FALSE: SmolStr = SmolStr::new_static("false");
        match self {
            Self::String(text) | Self::Number(text) => Some(text),
            Self::Bool(flag) => Some(if *flag { &TRUE } else { &FALSE }),
            _ => None,
        }
    }

    /// The text, unless it is blank.
    pub(crate) fn prose(&self) -> Option<SmolStr> {
        self.text().filter(|text| !text.trim().is_empty()).cloned()
    }

    /// A boolean, also when quoted or spelled as in YAML 1.1.
    pub(crate) fn flag(&self) -> Option<bool> {
        let text = self.text()?;
        let spelled = |words: [&str; 2]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
        spelled(["true", "yes"]).then_some(true).or_else(|| spelled(["false", "no"]).then_some(false))
    }

    pub(crate) fn is_true(&self) -> bool {
        self.flag() == Some(true)
    }

    /// A number, also when quoted.
    pub(crate) fn number(&self) -> Option<Number> {
        parse_number(self.text()?)
    }

    /// Tells this object from every other that is alive.
    pub(crate) fn identity(&self) -> usize {
        self.as_object().map_or(0, |object| std::ptr::from_ref(object).addr())
    }

    /// The same data as JSON, unless it holds more than `budget` values.
    pub(crate) fn to_value(&self, budget: &mut usize) -> Option<Value> {
        *budget = budget.checked_sub(1)?;
        Some(match self {
            Self::Null => Value::Null,
            Self::Bool(flag) => Value::Bool(*flag),
            Self::Number(_) => self.number()?.into(),
            Self::String(text) => text.as_str().into(),
            Self::Array(items) => items.iter().map(|item| item.to_value(budget)).collect::<Option<_>>()?,
            Self::Object(_) | Self::Deferred(_) => self
                .members()
                .iter()
                .map(|(key, value)| Some((key.as_str(), value.to_value(budget)?)))
                .collect::<Option<_>>()?,
        })
    }
}

impl Object {
    /// Up to this many members, a scan beats a hash.
    const SCANNED: usize = 24;

    /// The last member called `key`, as in JavaScript.
    pub(crate) fn get(&self, key: &str) -> Option<&Node> {
        if self.members.len() <= Self::SCANNED {
            return self.members.iter().rev().find(|(name, _)| name == key).map(|(_, value)| value);
        }
        let positions =
            || self.members.iter().enumerate().map(|(at, (name, _))| (name.clone(), at)).collect();
        let index = self.index.get_or_init(|| Box::new(positions()));
        Some(&self.members[*index.get(key)?].1)
    }
}

/// A number as YAML's core schema spells it, which takes in JSON's spelling.
fn parse_number(text: &str) -> Option<Number> {
    if !text.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
        return None;
    }
    let in_radix = |prefix, radix| u64::from_str_radix(text.strip_prefix(prefix)?, radix).ok();
    (text.parse::<i64>().ok().map(Number::from))
        .or_else(|| text.parse().ok().or(in_radix("0x", 16)).or(in_radix("0o", 8)).map(Number::from))
        .or_else(|| Number::from_f64(text.parse().ok()?))
}

#[cfg(test)]
mod tests;
