//! Reads Swagger 2.0 and OpenAPI 3.0 to 3.2 documents, and turns their operations into HTTP requests.
//!
//! Every version resolves to one [`Operation`]. Reading is lenient and lazy, since real documents
//! are large and seldom wholly valid: a part is parsed when it is first needed, and a broken part
//! costs only the operations that use it.
//!
//! ```
//! use toolyard_openapi::{Document, Values};
//!
//! let document = Document::parse(
//!     "openapi: 3.1.0\npaths:\n  /pets/{id}:\n    get: {operationId: getPet}",
//! )?;
//! let operation = document.reader().operations().remove(0)?;
//! let values = Values { parameters: vec![Some("a/b".into())], body: None };
//! let request = operation.request(&"https://api.example.com/v1".parse()?, &values)?;
//! assert_eq!(request.url.as_str(), "https://api.example.com/v1/pets/a%2Fb");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The crate does no networking: the caller lends a [`Fetch`] for documents at URLs. The sizes that
//! it accepts are in [`limits`].

mod document;
mod error;
mod files;
mod media;
mod operation;
mod page;
mod reference;
mod request;
mod schema;
mod security;
mod source;
mod tree;

pub use document::{Document, Reader};
pub use error::{BrokenOperation, Error, Fault};
pub use media::MediaKind;
pub use operation::{Body, BodyFormat, Location, Operation, Parameter};
pub use request::{InvalidValue, Request, Values};
pub use schema::{Inlined, OtherProperties, Schema, Shape, Types};
pub use security::{Requirement, Scheme};
pub use source::{Fetch, Fetched, Source, redacted};

/// The most that a document may hold. Past these it is refused.
pub mod limits {
    /// Bytes in a document and all the files that it refers to.
    pub const BYTES: usize = 256 << 20;
    /// Files in a document.
    pub const FILES: usize = 5_000;
    /// Levels of nested objects and arrays in a file.
    pub const NESTING: usize = 128;
    /// Values that YAML aliases may add to a file.
    pub const ALIASED_VALUES: usize = 5_000_000;
    /// References that may lead straight from one to the next.
    pub const REFERENCE_CHAIN: usize = 64;
}
