//! Why something was not done, in godot-mcp's codes.

use std::{fmt, io};

use crate::Json;

/// The kind of a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    /// The request is wrong.
    InvalidInput,
    /// What it names is not there.
    NotFound,
    /// Something changed since it was read, or is in the way.
    Conflict,
    /// It cannot be done to a file of this kind.
    Unsupported,
    /// It is not allowed.
    PermissionDenied,
    /// It took too long.
    Timeout,
    /// What it needs cannot be reached now.
    Unavailable,
    /// It may or may not have happened.
    Uncertain,
    /// A fault of ours.
    Internal,
}

/// A failure. Unless its code is [`Code::Uncertain`], nothing was changed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// Its kind.
    pub code: Code,
    /// The cause, and what to do about it.
    pub message: String,
    /// Facts for a program.
    pub details: Vec<(&'static str, Json)>,
}

/// The result of most functions here.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// An [`Error`] with this code and message.
#[macro_export]
macro_rules! error {
    ($code:ident, $($message:tt)+) => {
        $crate::Error { code: $crate::Code::$code, message: format!($($message)+), details: Vec::new() }
    };
}

/// Returns such an error, unless the condition holds.
#[macro_export]
macro_rules! require {
    ($condition:expr, $($error:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error!($($error)+));
        }
    }};
}

impl Error {
    /// The same, with a fact for a program.
    #[must_use]
    pub fn with(mut self, key: &'static str, value: impl Into<Json>) -> Self {
        self.details.push((key, value.into()));
        self
    }

    /// The same, saying where it happened.
    #[must_use]
    pub fn at(self, place: impl fmt::Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    /// What the system said about `path`.
    pub fn io(path: &str, error: &io::Error) -> Self {
        let code = match error.kind() {
            io::ErrorKind::NotFound => Code::NotFound,
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => Code::PermissionDenied,
            io::ErrorKind::Other | io::ErrorKind::NotADirectory | io::ErrorKind::InvalidFilename => {
                Code::InvalidInput
            }
            _ => Code::Unavailable,
        };
        Self { code, message: format!("{path}: {error}"), details: Vec::new() }
    }
}

/// The end of a message about a name that is not among `known`: the nearest of them, if one is near.
pub fn nearest<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> String {
    let wanted: String = name.chars().take(200).flat_map(char::to_lowercase).collect();
    let score = |other: &str| {
        let other = other.to_lowercase();
        let is_part = other.starts_with(&wanted) || other.ends_with(&wanted);
        strsim::normalized_damerau_levenshtein(&wanted, &other) + if is_part { 0.3 } else { 0.0 }
    };
    let scored = known.into_iter().map(|other| (score(other.as_ref()), other));
    let best = scored.filter(|(score, _)| *score > 0.55).min_by(|a, b| b.0.total_cmp(&a.0));
    best.map(|(_, other)| format!("; did you mean `{}`?", other.as_ref())).unwrap_or_default()
}
