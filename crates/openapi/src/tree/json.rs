//! JSON to a tree. Most of a large document is responses, examples and the schemas behind them,
//! which a tool list never reads, so those are only scanned until something asks for them.

use std::{
    fmt,
    sync::{Arc, OnceLock},
};

use bytes::Bytes;
use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use smol_str::{SmolStr, ToSmolStr};

use super::{FileId, Node};
use crate::error::SyntaxError;

/// The text of an object, known to be well-formed.
#[derive(Debug)]
pub(crate) struct Deferred {
    text: Bytes,
    file: FileId,
    parsed: OnceLock<Node>,
}

impl Deferred {
    /// The object; null in the rare case that the scan let through what a parse refuses (nesting
    /// past the limit, half a surrogate pair), which then reads as a missing part.
    pub(super) fn parsed(&self) -> &Node {
        self.parsed.get_or_init(|| {
            let text = str::from_utf8(&self.text).unwrap_or_default();
            read(text, &self.text, self.file, Level::Inside).unwrap_or_default()
        })
    }
}

/// Parses `text`, of which `owner` holds the same bytes.
pub(super) fn parse(text: &str, owner: &Bytes, file: FileId) -> Result<Node, SyntaxError> {
    read(text, owner, file, Level::Root).map_err(|error| {
        let (line, column, whole) = (error.line(), error.column(), error.to_string());
        let cause = whole.rsplit_once(" at line ").map_or(&*whole, |(cause, _)| cause);
        SyntaxError { line, column: column.max(1), cause: format!("not valid JSON: {cause}") }
    })
}

fn read(text: &str, owner: &Bytes, file: FileId, level: Level) -> serde_json::Result<Node> {
    let mut deserializer = serde_json::Deserializer::from_str(text);
    let mut state = State { text, owner, file, members: Vec::new() };
    let node = Seed { state: &mut state, level }.deserialize(&mut deserializer)?;
    deserializer.end().map(|()| node)
}

/// Where in an API document a value stands, as far as that decides what is deferred.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    Root,
    Paths,
    PathItem,
    Operation,
    Components,
    /// A map of named schemas, responses or the like.
    Named,
    Deferred,
    Inside,
}

impl Level {
    fn of_member(self, key: &str) -> Self {
        match (self, key) {
            (Self::Root, "paths") => Self::Paths,
            (Self::Root, "components") => Self::Components,
            (Self::Root, "definitions" | "responses") | (Self::Components, _) => Self::Named,
            (Self::Root, _) if key.ends_with("webhooks") => Self::Deferred,
            (Self::Paths, _) => Self::PathItem,
            (Self::PathItem, _) => Self::Operation,
            (Self::Named, _) | (Self::Operation, "responses" | "callbacks") => Self::Deferred,
            (Self::Operation, _) if key.starts_with("x-") => Self::Deferred,
            _ => Self::Inside,
        }
    }
}

struct State<'t> {
    text: &'t str,
    owner: &'t Bytes,
    file: FileId,
    /// The members of every open object, so that each is allocated once, at its final size.
    members: Vec<(SmolStr, Node)>,
}

struct Seed<'s, 't> {
    state: &'s mut State<'t>,
    level: Level,
}

impl<'t> DeserializeSeed<'t> for Seed<'_, 't> {
    type Value = Node;

    fn deserialize<D: Deserializer<'t>>(self, deserializer: D) -> Result<Node, D::Error> {
        if self.level != Level::Deferred {
            return deserializer.deserialize_any(self);
        }
        let State { text, owner, file, .. } = *self.state;
        let raw = <&RawValue>::deserialize(deserializer)?.get();
        let start = raw.as_ptr().addr() - text.as_ptr().addr();
        let text = owner.slice(start..start + raw.len());
        if raw.starts_with('{') {
            Ok(Node::Deferred(Arc::new(Deferred { text, file, parsed: OnceLock::new() })))
        } else {
            read(raw, &text, file, Level::Inside).map_err(de::Error::custom)
        }
    }
}

impl<'t> Visitor<'t> for Seed<'_, 't> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Node, E> {
        Ok(Node::Bool(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Node, E> {
        Ok(Node::Number(number.to_smolstr()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Node, E> {
        Ok(Node::Number(number.to_smolstr()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Node, E> {
        Ok(Node::Number(smol_str::format_smolstr!("{number:?}")))
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        Ok(Node::String(text.into()))
    }

    fn visit_seq<A: SeqAccess<'t>>(self, mut access: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(Seed { state: self.state, level: Level::Inside })? {
            items.push(item);
        }
        Ok(Node::Array(items.into()))
    }

    fn visit_map<A: MapAccess<'t>>(self, mut access: A) -> Result<Node, A::Error> {
        let first = self.state.members.len();
        while let Some(key) = access.next_key::<SmolStr>()? {
            let value =
                access.next_value_seed(Seed { state: self.state, level: self.level.of_member(&key) })?;
            self.state.members.push((key, value));
        }
        Ok(Node::object(self.state.members.drain(first..), self.state.file))
    }
}
