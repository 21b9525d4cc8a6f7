//! Taking the operator's secrets out of what an API says. APIs repeat them, in errors and in links.

use std::borrow::Cow;

use memchr::memmem;
use regex::bytes::Regex;
use secrecy::{ExposeSecret, SecretString};

/// A shorter one would be found in text that has nothing to do with it.
const SHORTEST: usize = 6;
/// The most bytes that a character's escape takes for each of its own.
const ESCAPE_BYTES: usize = 6;

/// How far past a cut to read, so that a secret across it is seen whole.
pub(crate) fn margin(secrets: &[SecretString]) -> usize {
    secrets.iter().map(|secret| secret.expose_secret().len() * ESCAPE_BYTES).max().unwrap_or(0)
}

pub(crate) fn in_bytes(bytes: &mut Vec<u8>, secrets: &[SecretString]) {
    for secret in secrets.iter().map(ExposeSecret::expose_secret).filter(|secret| secret.len() >= SHORTEST) {
        // No encoding changes letters and digits, so most answers need no pattern.
        let plain = secret.split(|c: char| !c.is_ascii_alphanumeric()).max_by_key(|run| run.len());
        if memmem::find(bytes, plain.unwrap_or_default().as_bytes()).is_some()
            && let Ok(pattern) = Regex::new(&secret.chars().map(spellings).collect::<String>())
            && let Cow::Owned(clean) = pattern.replace_all(bytes, &b"[secret]"[..])
        {
            *bytes = clean;
        }
    }
}

pub(crate) fn in_text(text: String, secrets: &[SecretString]) -> String {
    let mut bytes = text.into_bytes();
    in_bytes(&mut bytes, secrets);
    String::from_utf8_lossy(&bytes).into_owned()
}

/// A character as it is, and as a URL or JSON may have it.
fn spellings(character: char) -> String {
    if character.is_ascii_alphanumeric() {
        return character.into();
    }
    let text = character.to_string();
    let in_url: String = text.bytes().map(|byte| format!("%{byte:02x}")).collect();
    let in_form = if character == ' ' { r"|\+" } else { "" };
    format!(r"(?i:\\?{}|{in_url}|\\u{:04x}{in_form})", regex::escape(&text), u32::from(character))
}
