//! Schemas of every OpenAPI version, resolved one level at a time into a [`Shape`].

mod inline;
mod merge;
mod subtypes;

use std::sync::Arc;

use foldhash::HashMap;
use indexmap::{IndexMap, IndexSet};
use serde_json::{Number, Value};
use smallvec::SmallVec;
use smol_str::SmolStr;

pub use self::inline::Inlined;
pub(crate) use self::merge::sample;
use crate::{Fault, Reader, tree::Node};

/// A schema that has not been looked into. [`Reader::shape`] opens it. The default admits anything.
#[derive(Clone, Debug)]
pub struct Schema(Parts);

#[derive(Clone, Debug)]
enum Parts {
    /// Schemas in the document, all of which apply.
    Declared(SmallVec<[Node; 1]>),
    Made(Arc<Shape>),
}

impl Schema {
    pub(crate) fn declared(node: &Node) -> Self {
        Self(Parts::Declared([node.clone()].into()))
    }

    /// Adds a declaration that must hold as well.
    fn and(&mut self, node: &Node) {
        if let Parts::Declared(nodes) = &mut self.0 {
            nodes.push(node.clone());
        }
    }
}

impl Default for Schema {
    fn default() -> Self {
        Self(Parts::Declared(SmallVec::new()))
    }
}

impl From<Shape> for Schema {
    fn from(shape: Shape) -> Self {
        Arc::new(shape).into()
    }
}

impl From<Arc<Shape>> for Schema {
    fn from(shape: Arc<Shape>) -> Self {
        Self(Parts::Made(shape))
    }
}

bitflags::bitflags! {
    /// The JSON types that a value may have, null aside. None means any.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Types: u8 {
        /// A string.
        const STRING = 1;
        /// A whole number.
        const INTEGER = 1 << 1;
        /// Any number.
        const NUMBER = 1 << 2;
        /// True or false.
        const BOOLEAN = 1 << 3;
        /// An array.
        const ARRAY = 1 << 4;
        /// An object.
        const OBJECT = 1 << 5;
        /// Nothing but null.
        const NULL = 1 << 6;
    }
}

impl Types {
    const NAMED: [(Self, &str); 7] = [
        (Self::STRING, "string"),
        (Self::INTEGER, "integer"),
        (Self::NUMBER, "number"),
        (Self::BOOLEAN, "boolean"),
        (Self::ARRAY, "array"),
        (Self::OBJECT, "object"),
        (Self::NULL, "null"),
    ];

    /// Their names in JSON Schema.
    pub(crate) fn names(self) -> impl Iterator<Item = &'static str> {
        Self::NAMED.into_iter().filter(move |(kind, _)| self.contains(*kind)).map(|(_, name)| name)
    }
}

/// What an object may hold besides its declared properties.
#[derive(Clone, Debug, Default)]
pub enum OtherProperties {
    /// The schema does not say.
    #[default]
    Unstated,
    /// Nothing.
    Refused,
    /// Values of this schema.
    Allowed(Schema),
}

/// One level of a schema, with references followed, `allOf` merged and the dialects' differences gone.
#[derive(Clone, Debug, Default)]
pub struct Shape {
    /// The declared types, or those that the other keywords imply.
    pub types: Types,
    /// Whether null is allowed besides.
    pub nullable: bool,
    /// Its `title`.
    pub title: Option<SmolStr>,
    /// Its `description`.
    pub description: Option<SmolStr>,
    /// Its `format`; `binary` also for the other ways to declare raw bytes.
    pub format: Option<SmolStr>,
    /// The allowed values; empty if any.
    pub choices: Vec<Value>,
    /// Its `default`.
    pub default: Option<Box<Value>>,
    /// Its first example.
    pub example: Option<Box<Value>>,
    /// The least number allowed.
    pub minimum: Option<Number>,
    /// The greatest number allowed.
    pub maximum: Option<Number>,
    /// Whether `minimum` itself is excluded.
    pub above_minimum: bool,
    /// Whether `maximum` itself is excluded.
    pub below_maximum: bool,
    /// Limits that are reported but not enforced, by keyword: patterns, lengths and counts.
    pub advice: Vec<(&'static str, SmolStr)>,
    /// The schema of an array's items.
    pub items: Option<Schema>,
    /// An object's declared properties.
    pub properties: IndexMap<SmolStr, Schema, foldhash::fast::FixedState>,
    /// The properties that must be present.
    pub required: IndexSet<SmolStr, foldhash::fast::FixedState>,
    /// What else an object may hold.
    pub other_properties: OtherProperties,
    /// Each `oneOf` and `anyOf`: the value must match an alternative of every one.
    pub unions: Vec<Vec<Schema>>,
    /// Whether it was written as a union, even one that came down to a single alternative.
    pub written_as_union: bool,
    /// Whether only responses carry it.
    pub read_only: bool,
    /// Whether only requests carry it.
    pub write_only: bool,
    /// Whether it is deprecated.
    pub deprecated: bool,
    /// Why a part of it is unknown.
    pub fault: Option<Box<Fault>>,
    /// The same for shapes with the same children, so that a cycle can be seen; 0 if it has none.
    pub identity: usize,
}

impl Shape {
    /// A shape with nothing but a type.
    pub fn of(types: Types) -> Self {
        Self { types, ..Self::default() }
    }

    /// Whether it stands for raw bytes.
    pub fn is_binary(&self) -> bool {
        self.format.as_deref() == Some("binary")
    }

    /// Adds a sentence to the description.
    pub fn add_note(&mut self, note: &str) {
        self.description = Some(match self.description.as_deref().map(str::trim_end) {
            None => note.into(),
            Some(text) if text.ends_with(['.', '!', '?']) => format!("{text} {note}").into(),
            Some(text) => format!("{text}. {note}").into(),
        });
    }
}

/// What a [`Reader`] remembers about schemas.
#[derive(Default)]
pub(crate) struct Shapes {
    /// By the identity of the declarations, which the entry keeps alive.
    known: HashMap<SmallVec<[usize; 1]>, (Schema, Arc<Shape>)>,
    subtypes: Option<subtypes::Index>,
}

impl Reader<'_> {
    /// The top level of a schema.
    pub fn shape(&mut self, schema: &Schema) -> Arc<Shape> {
        let nodes = match &schema.0 {
            Parts::Made(shape) => return Arc::clone(shape),
            Parts::Declared(nodes) => nodes,
        };
        let key = nodes.iter().map(Node::identity).collect();
        if let Some((_, shape)) = self.shapes.known.get(&key) {
            return Arc::clone(shape);
        }
        let shape = match self.plain_reference(nodes) {
            Some(target) => self.shape(&Schema::declared(&target)),
            None => Arc::new(self.merge(nodes)),
        };
        self.shapes.known.insert(key, (schema.clone(), Arc::clone(&shape)));
        shape
    }

    /// The target of a lone `$ref` to a schema proper, so that all who use it share one shape.
    fn plain_reference(&self, nodes: &[Node]) -> Option<Node> {
        let [node] = nodes else { return None };
        let target = self.document.target(node).ok()?.filter(|_| node.members().len() == 1)?;
        target.get("$ref").is_null().then_some(target)
    }
}
