//! What can go wrong.

use std::io;

/// A file that cannot be used, or an edit that cannot be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file is something else.
    #[error("not a Figma file: {0}")]
    NotFigma(&'static str),
    /// The file is cut short or corrupt.
    #[error("the file is damaged: {0}")]
    Damaged(String),
    /// Something is past one of the [`limits`](crate::limits).
    #[error("{0}")]
    TooLarge(String),
    /// A large file's images stay on disk, and that file was overwritten; see [`Snapshot::without_images`](crate::Snapshot::without_images).
    #[error(
        "another program overwrote the file that this document's images were in; put that file back, or save without the images"
    )]
    ImagesLost,
    /// No node has this id.
    #[error("Node \"{0}\" not found")]
    NotFound(String),
    /// The edit makes no sense.
    #[error("{0}")]
    Invalid(String),
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A result with this crate's error.
pub type Result<T> = std::result::Result<T, Error>;

pub(crate) fn damaged(cause: impl Into<String>) -> Error {
    Error::Damaged(cause.into())
}

#[cold]
pub(crate) fn too_many_parts() -> Error {
    Error::TooLarge(format!(
        "one node may have {} parts, such as glyphs and overrides",
        crate::limits::NODE_PARTS
    ))
}

/// Returns [`Error::Invalid`] with the message, unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    }};
}
pub(crate) use require;
