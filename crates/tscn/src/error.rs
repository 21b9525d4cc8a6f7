//! What is wrong with a file, and where.

/// Text that Godot would refuse, or misread.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {cause}")]
#[non_exhaustive]
pub struct Error {
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
    /// What is wrong there.
    pub cause: String,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;
