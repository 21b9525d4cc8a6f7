//! Where a secret comes from: a variable or a protected file, never the configuration itself.

use std::{io::Read, path::PathBuf};

use anyhow::{Context, ensure};
use secrecy::SecretString;
use serde::{Deserialize, Deserializer, de::Error};

use crate::{platform, text};

const MAX_BYTES: u64 = 64 << 10;

#[derive(Clone, Deserialize)]
#[serde(remote = "Self", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Secret {
    Env { var: String },
    File { path: PathBuf },
}

impl<'de> Deserialize<'de> for Secret {
    /// The derived message would quote a secret that was written in place.
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::deserialize(deserializer).map_err(|_| {
            D::Error::custom(
                "a secret is never written in place; give `env.var` or `file.path` under this key",
            )
        })
    }
}

impl Secret {
    pub(crate) fn read(&self) -> anyhow::Result<SecretString> {
        let (source, text) = match self {
            Self::Env { var } => (variable_name(var), std::env::var(var).unwrap_or_default()),
            Self::File { path } => {
                let text = platform::open_secret(path).and_then(|file| text::read(file.take(MAX_BYTES)));
                (path.display().to_string(), text.with_context(|| path.display().to_string())?)
            }
        };
        let secret = text.trim_start_matches('\u{feff}').trim();
        ensure!(!secret.is_empty(), "{source} is not set, or is blank");
        ensure!(!secret.contains(char::is_control), "{source} holds more than one line");
        Ok(secret.into())
    }
}

/// How to name a variable in a message. What does not look like a name may be the secret itself.
pub(crate) fn variable_name(given: &str) -> String {
    let is_name = given.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
    if is_name || std::env::var_os(given).is_some() {
        format!("${given}")
    } else {
        "the variable (give its name, not its value)".into()
    }
}
