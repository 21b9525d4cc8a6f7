//! Names that every client accepts.

use sha2::{Digest, Sha256};

/// The longest name of a tool or an input that every client accepts.
pub const MAX_NAME_LENGTH: usize = 64;

/// `name` in at most `length` bytes. A longer one ends in a hash of the whole, so that names which
/// differ only at the end stay apart, and each stays the same from one launch to the next.
pub fn shorten(name: &str, length: usize) -> String {
    if name.len() <= length { name.to_owned() } else { with_hash(name, name, length) }
}

/// The name under which a tool is listed. `is_taken` says which names other tools hold.
pub(crate) fn listed(name: &str, length: usize, is_taken: impl Fn(&str) -> bool) -> String {
    let safe = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    let short = shorten(&safe, length);
    if short != name && is_taken(&short) { with_hash(&safe, name, length) } else { short }
}

fn with_hash(stem: &str, hashed: &str, length: usize) -> String {
    let digest = Sha256::digest(hashed);
    let stem = &stem[..stem.floor_char_boundary(length.saturating_sub(9))];
    format!(
        "{}_{:08x}",
        stem.trim_end_matches(['_', '-']),
        u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]])
    )
}
