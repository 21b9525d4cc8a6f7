//! Reads a GraphQL schema, and gives each of its root fields typed inputs and a query.
//!
//! ```
//! let schema = toolyard_graphql::Schema::parse("type Query { pet(id: ID!): Pet } type Pet { name: String }")?;
//! let query = schema.query(&schema.fields()[0], &["id"], None)?;
//! assert_eq!(query, "query($id: ID!) { pet(id: $id) { name } }");
//! # Ok::<(), toolyard_graphql::Error>(())
//! ```
//!
//! The crate does no networking.

mod inputs;
mod introspection;
mod query;
mod reference;
mod selection;

use apollo_compiler::{
    Node,
    ast::{FieldDefinition, OperationType},
    parser::Parser,
    validation::{DiagnosticList, Valid},
};
pub use introspection::INTROSPECTION;
pub use reference::Part;

/// Levels of nesting in a schema or a query.
const MAX_NESTING: usize = 100;
const SHOWN_FAULTS: usize = 5;

/// What is wrong with a schema or a query, with lines and columns.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

impl From<&DiagnosticList> for Error {
    fn from(list: &DiagnosticList) -> Self {
        let faults = list.iter().take(SHOWN_FAULTS).map(|fault| match fault.line_column_range() {
            Some(range) => format!("{}:{}: {}", range.start.line, range.start.column, fault.error),
            None => fault.error.to_string(),
        });
        Self(faults.collect::<Vec<_>>().join("; "))
    }
}

/// A schema.
pub struct Schema {
    types: Valid<apollo_compiler::Schema>,
    flaws: Option<Error>,
}

/// A field of the query or the mutation type.
#[derive(Clone)]
pub struct Field {
    kind: OperationType,
    definition: Node<FieldDefinition>,
}

fn parser() -> Parser {
    Parser::new().recursion_limit(MAX_NESTING)
}

impl Schema {
    /// From SDL, or from the JSON that [`INTROSPECTION`] is answered with. Published schemas often break a rule
    /// of the specification, so only its syntax must be right.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let converted =
            text.trim_start().starts_with('{').then(|| introspection::to_sdl(text)).transpose()?;
        let document = parser().parse_ast(converted.as_deref().unwrap_or(text), "schema");
        let document = document.map_err(|broken| Error::from(&broken.errors))?;
        let (types, flaws) = match document.to_schema_validate() {
            Ok(types) => (types, None),
            Err(flawed) => (Valid::assume_valid(flawed.partial), Some(Error::from(&flawed.errors))),
        };
        let schema = Self { types, flaws };
        match schema.fields().is_empty() {
            true => Err(Error("the schema has no Query or Mutation fields".into())),
            false => Ok(schema),
        }
    }

    /// The first of the specification's rules that it breaks.
    pub fn flaws(&self) -> Option<&Error> {
        self.flaws.as_ref()
    }

    /// The queries, then the mutations.
    pub fn fields(&self) -> Vec<Field> {
        let of = |kind| {
            let root = self.types.root_operation(kind).and_then(|name| self.types.get_object(name));
            let fields = root.into_iter().flat_map(|root| root.fields.values());
            fields.map(move |field| Field { kind, definition: field.node.clone() })
        };
        [OperationType::Query, OperationType::Mutation].into_iter().flat_map(of).collect()
    }
}

impl Field {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.definition.name
    }

    /// Its description.
    pub fn description(&self) -> &str {
        self.definition.description.as_deref().unwrap_or_default()
    }

    /// Whether it is a mutation.
    pub fn mutates(&self) -> bool {
        self.kind == OperationType::Mutation
    }

    /// `query` or `mutation`.
    pub fn kind(&self) -> &'static str {
        self.kind.name()
    }
}
