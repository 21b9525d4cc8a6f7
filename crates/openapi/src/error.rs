//! What can be wrong with a document, or with one part of it.

use std::io;

use crate::{Source, limits};

/// A file that cannot be used at all.
#[derive(Debug, thiserror::Error)]
#[error("{file}{}: {cause}", place.map(|(line, column)| format!(":{line}:{column}")).unwrap_or_default())]
pub struct Error {
    file: Box<Source>,
    place: Option<(usize, usize)>,
    cause: Cause,
}

impl Error {
    pub(crate) fn new(file: &Source, cause: impl Into<Cause>) -> Self {
        Self { file: Box::new(file.clone()), place: None, cause: cause.into() }
    }

    /// Whether the file is well-formed, but of another kind.
    pub fn is_other_kind(&self) -> bool {
        matches!(self.cause, Cause::NotOpenApi(_))
    }

    pub(crate) fn syntax(file: &Source, error: SyntaxError) -> Self {
        Self { place: Some((error.line, error.column)), ..Self::new(file, Cause::Syntax(error.cause)) }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("cannot be read: {0}")]
    Unreadable(#[from] io::Error),
    #[error("{0}")]
    Syntax(String),
    #[error("not an OpenAPI document: {0}")]
    NotOpenApi(&'static str),
    #[error("`{key}` is {version}; Swagger 2.0 and OpenAPI 3.0 to 3.2 are supported")]
    Version { key: &'static str, version: String },
    #[error("`paths` cannot be used: {0}")]
    Paths(Fault),
    #[error("the document and the files that it refers to hold more than {} MiB", limits::BYTES >> 20)]
    TooLarge,
    #[error("the document refers to more than {} files", limits::FILES)]
    TooManyFiles,
    #[error("a document fetched from a URL may refer only to its own origin")]
    ForeignOrigin,
    #[error("too many redirects")]
    Redirects,
}

/// Where and why a text is not JSON or YAML. Lines and columns count from 1.
#[derive(Debug)]
pub(crate) struct SyntaxError {
    pub(crate) line: usize,
    pub(crate) column: usize,
    pub(crate) cause: String,
}

/// A part of a document that cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// A `$ref` leads nowhere.
    #[error("the reference {0} points at nothing")]
    Dangling(String),
    /// A `$ref` leads only to further references.
    #[error("the reference {0} leads to other references without end")]
    Loop(String),
    /// A `$ref` leads to a file that cannot be used.
    #[error("the reference {reference} cannot be followed: {cause}")]
    File {
        /// The reference as written.
        reference: String,
        /// What is wrong with the file.
        cause: String,
    },
    /// Something is not what the specification calls for.
    #[error("{0}")]
    Invalid(String),
}

/// An operation, or a whole path, that cannot be called.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {fault}")]
pub struct BrokenOperation {
    /// The method and path, with the operationId if there is one.
    pub place: String,
    /// What is wrong there.
    pub fault: Fault,
}
