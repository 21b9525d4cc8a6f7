//! Writes a shape as self-contained JSON Schema that MCP clients accept, within a size.
//!
//! Whatever is left out makes the schema looser, never stricter, so a value that the API takes
//! always passes. For the same reason `oneOf` becomes `anyOf`: cut alternatives may overlap.

use std::sync::Arc;

use serde::Serialize;
use smol_str::SmolStr;

use super::{OtherProperties, Schema, Shape, Types};
use crate::{Fault, Reader};

/// A schema as JSON text.
#[derive(Debug)]
pub struct Inlined {
    /// The schema.
    pub json: String,
    /// The first part that could not be resolved, and so admits anything.
    pub fault: Option<Fault>,
}

/// How much of a schema to write.
#[derive(Clone, Copy)]
struct Detail {
    /// Levels below the root whose objects keep their properties.
    depth: usize,
    /// Bytes of a description, for the root's own properties and for deeper ones.
    prose: [usize; 2],
    /// The longest enum kept, likewise.
    choices: [usize; 2],
    examples: bool,
}

const ALL: usize = usize::MAX;

const fn brief(depth: usize) -> Detail {
    Detail { depth, prose: [ALL, 100], choices: [ALL, 64], examples: false }
}

/// From most to least. Structure outlasts nested prose, and the inputs' own descriptions outlast both.
const LADDER: [Detail; 11] = [
    Detail { depth: 7, prose: [ALL; 2], choices: [ALL; 2], examples: true },
    brief(7),
    brief(6),
    brief(5),
    brief(4),
    brief(3),
    brief(2),
    brief(1),
    Detail { depth: 1, prose: [300, 0], choices: [64, 16], examples: false },
    Detail { depth: 0, prose: [100, 0], choices: [16, 0], examples: false },
    Detail { depth: 0, prose: [0, 0], choices: [0, 0], examples: false },
];

/// Formats that a model cannot guess. They are named in the description, since some clients refuse
/// the `format` keyword.
const NOTED_FORMATS: [&str; 6] = ["date", "date-time", "time", "duration", "byte", "unix-time"];

impl Reader<'_> {
    /// The object `root` in the most detail that fits in `bytes`. `None` if not even the names and
    /// types of its properties do.
    pub fn inline(&mut self, root: &Shape, bytes: usize) -> Option<Inlined> {
        let mut write = |detail| {
            let out = Vec::with_capacity(1024);
            let mut writer = Writer {
                reader: self,
                detail,
                bytes,
                out,
                within: Vec::new(),
                read_only: Vec::new(),
                fault: None,
            };
            writer.shape(root, Position::default())?;
            Some(Inlined { json: String::from_utf8(writer.out).ok()?, fault: writer.fault })
        };
        write(LADDER[0]).or_else(|| {
            let mut best = None;
            let (mut low, mut high) = (1, LADDER.len());
            while low < high {
                let middle = low.midpoint(high);
                match write(LADDER[middle]) {
                    Some(fitting) => (best, high) = (Some(fitting), middle),
                    None => low = middle + 1,
                }
            }
            best
        })
    }
}

#[derive(Clone, Copy, Default)]
struct Position {
    /// Properties and items between the root and here.
    level: usize,
    /// Unions directly around this shape.
    unions: usize,
    /// Whether a union around it adds properties of its own.
    shared: bool,
}

impl Position {
    fn below(self) -> Self {
        Self { level: self.level + 1, ..Self::default() }
    }
}

/// Its methods return `None` once the text is too long.
struct Writer<'r, 'd> {
    reader: &'r mut Reader<'d>,
    detail: Detail,
    bytes: usize,
    out: Vec<u8>,
    /// The identities of the shapes being written.
    within: Vec<usize>,
    /// Their read-only properties, by level. Not even an alternative may require those.
    read_only: Vec<(usize, SmolStr)>,
    fault: Option<Fault>,
}

impl Writer<'_, '_> {
    fn schema(&mut self, schema: &Schema, at: Position) -> Option<Arc<Shape>> {
        let shape = self.reader.shape(schema);
        self.shape(&shape, at).map(|()| shape)
    }

    fn shape(&mut self, shape: &Shape, at: Position) -> Option<()> {
        if self.fault.is_none() {
            self.fault = shape.fault.as_deref().cloned();
        }
        self.out.push(b'{');
        self.values(shape, at);
        self.annotations(shape, at);
        let recurs = shape.identity != 0 && self.within.contains(&shape.identity);
        self.within.push(shape.identity);
        let inherited = self.read_only.len();
        if shape.types.contains(Types::ARRAY) || shape.items.is_some() {
            self.key("items");
            match &shape.items {
                Some(items) if !recurs && at.level <= self.detail.depth + 1 => {
                    drop(self.schema(items, at.below())?)
                }
                _ => self.out.extend(b"{}"),
            }
        }
        if !recurs && at.level <= self.detail.depth {
            self.members(shape, at)?;
        }
        if !recurs && at.level + at.unions.saturating_sub(2) <= self.detail.depth + 1 && self.detail.depth > 0
        {
            self.unions(shape, at)?;
        }
        self.within.pop();
        self.read_only.truncate(inherited);
        self.out.push(b'}');
        (self.out.len() <= self.bytes).then_some(())
    }

    fn values(&mut self, shape: &Shape, at: Position) {
        let types =
            if shape.nullable && !shape.types.is_empty() { shape.types | Types::NULL } else { shape.types };
        match types.bits().count_ones() {
            0 => {}
            1 => self.member("type", &types.names().next()),
            _ => self.member("type", &types.names().collect::<Vec<_>>()),
        }
        if (1..=self.detail.choices[usize::from(at.level > 1)]).contains(&shape.choices.len()) {
            let null = shape.nullable.then_some(&serde_json::Value::Null);
            self.member("enum", &shape.choices.iter().chain(null).collect::<Vec<_>>());
        }
        if let Some(minimum) = &shape.minimum {
            self.member(if shape.above_minimum { "exclusiveMinimum" } else { "minimum" }, minimum);
        }
        if let Some(maximum) = &shape.maximum {
            self.member(if shape.below_maximum { "exclusiveMaximum" } else { "maximum" }, maximum);
        }
    }

    fn annotations(&mut self, shape: &Shape, at: Position) {
        let room = self.detail.prose[usize::from(at.level > 1)];
        if room == 0 {
            return;
        }
        if let Some(title) = shape.title.as_deref().filter(|_| at.unions > 0) {
            self.member("title", title);
        }
        let whole = shape.description.as_deref().unwrap_or_default().trim();
        let text = &whole[..whole.floor_char_boundary(room)];
        let cut = if text.len() < whole.len() { "…" } else { "" };
        match shape.format.as_deref().filter(|format| NOTED_FORMATS.contains(format)) {
            Some(format) => {
                let format = if format == "byte" { "base64" } else { format };
                self.member("description", format!("{text}{cut} (format: {format})").trim_start());
            }
            None if !cut.is_empty() => self.member("description", &format!("{text}{cut}")),
            None if !text.is_empty() => self.member("description", text),
            None => {}
        }
        if let Some(default) = &shape.default {
            self.member("default", default);
        }
        if let Some(example) = shape.example.as_ref().filter(|_| self.detail.examples) {
            self.member("examples", &[example]);
        }
        for (key, is_set) in [("readOnly", shape.read_only), ("deprecated", shape.deprecated)] {
            if is_set {
                self.member(key, &true);
            }
        }
    }

    fn members(&mut self, shape: &Shape, at: Position) -> Option<()> {
        if !shape.properties.is_empty() || at.level == 0 {
            self.key("properties");
            self.out.push(b'{');
            for (name, schema) in &shape.properties {
                self.key(name);
                if self.schema(schema, at.below())?.read_only {
                    self.read_only.push((at.level, name.clone()));
                }
            }
            self.out.push(b'}');
        }
        let required =
            shape.required.iter().filter(|name| !self.read_only.contains(&(at.level, (*name).clone())));
        let required: Vec<&str> = required.map(|name| name.as_str()).collect();
        if !required.is_empty() {
            self.member("required", &required);
        }
        match &shape.other_properties {
            OtherProperties::Refused
                if !at.shared
                    && shape.unions.is_empty()
                    && required.iter().all(|name| shape.properties.contains_key(*name)) =>
            {
                self.member("additionalProperties", &false);
            }
            OtherProperties::Allowed(schema) if !at.shared && shape.unions.is_empty() => {
                self.key("additionalProperties");
                self.schema(schema, at.below())?;
                if self.out.ends_with(b"\"additionalProperties\":{}") {
                    self.out.truncate(self.out.len() - 2);
                    self.out.extend(b"true");
                }
            }
            _ => {}
        }
        Some(())
    }

    fn unions(&mut self, shape: &Shape, at: Position) -> Option<()> {
        let Some((first, others)) = shape.unions.split_first() else { return Some(()) };
        let shared = at.shared || !shape.properties.is_empty() || !others.is_empty();
        let inside = Position { unions: at.unions + 1, shared, ..at };
        self.alternatives(first, shape.nullable, inside)?;
        if !others.is_empty() {
            self.key("allOf");
            self.out.push(b'[');
            for union in others {
                self.separate();
                self.out.push(b'{');
                self.alternatives(union, shape.nullable, inside)?;
                self.out.push(b'}');
            }
            self.out.push(b']');
        }
        Some(())
    }

    fn alternatives(&mut self, alternatives: &[Schema], nullable: bool, at: Position) -> Option<()> {
        self.key("anyOf");
        self.out.push(b'[');
        for alternative in alternatives {
            self.separate();
            self.schema(alternative, at)?;
        }
        self.out.extend(if nullable { r#",{"type":"null"}]"# } else { "]" }.bytes());
        Some(())
    }

    fn member(&mut self, key: &str, value: &(impl Serialize + ?Sized)) {
        self.key(key);
        self.json(value);
    }

    fn key(&mut self, key: &str) {
        self.separate();
        self.json(key);
        self.out.push(b':');
    }

    fn separate(&mut self) {
        if !matches!(self.out.last(), Some(b'{' | b'[')) {
            self.out.push(b',');
        }
    }

    fn json(&mut self, value: &(impl Serialize + ?Sized)) {
        serde_json::to_writer(&mut self.out, value).expect("strings and JSON values serialise into memory");
    }
}
