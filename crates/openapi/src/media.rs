//! What a media type says about its content.

/// The kinds of content that are written or read differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MediaKind {
    /// `application/json`, or any `+json` type.
    Json,
    /// `application/x-www-form-urlencoded`.
    Form,
    /// Any `multipart` type.
    Multipart,
    /// Other text, XML and YAML included.
    Text,
    /// `*/*` or `application/*`, which say nothing.
    Any,
    /// Everything else.
    Binary,
}

impl MediaKind {
    /// The kind of a media type, with or without parameters.
    pub fn of(media_type: &str) -> Self {
        const TEXTS: &[&str] = &[
            "csv",
            "ecmascript",
            "graphql",
            "javascript",
            "json-seq",
            "jsonl",
            "jsonlines",
            "jwt",
            "ndjson",
            "sparql-query",
            "sql",
            "toml",
            "xml",
            "yaml",
        ];
        let essence = essence(media_type);
        let essence = if essence.contains(char::is_uppercase) { &essence.to_lowercase() } else { essence };
        let (family, subtype) = essence.split_once('/').unwrap_or((essence, ""));
        let syntax = subtype.rsplit('+').next().unwrap_or(subtype).trim_start_matches("x-");
        match (family, syntax) {
            (_, "json") => Self::Json,
            ("application", _) if syntax.starts_with("amz-json") => Self::Json,
            (_, "www-form-urlencoded") => Self::Form,
            ("multipart", _) => Self::Multipart,
            ("*", _) | ("application", "*") => Self::Any,
            _ if family == "text" || TEXTS.contains(&syntax) => Self::Text,
            _ => Self::Binary,
        }
    }
}

/// A media type without its parameters.
pub(crate) fn essence(media_type: &str) -> &str {
    media_type.split(';').next().unwrap_or_default().trim()
}

/// Whether a request can carry this as its `Content-Type`.
pub(crate) fn is_concrete(media_type: &str) -> bool {
    media_type.contains('/') && !essence(media_type).contains(['*', ','])
}
