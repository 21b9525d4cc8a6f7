//! The ids by which Godot finds a file that has moved.

use std::{fmt, str::FromStr};

/// Godot's digits. It has no `z` and no `9`.
const DIGITS: &[u8; 34] = b"abcdefghijklmnopqrstuvwxy012345678";

/// A file's id: `uid://`, and a number of 63 bits in base 34.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Uid(u64);

impl Uid {
    /// The id with the low 63 of these bits.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits & (u64::MAX >> 1))
    }

    /// Its number.
    pub fn bits(self) -> u64 {
        self.0
    }
}

impl fmt::Display for Uid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rests = std::iter::successors(Some(self.0), |rest| Some(rest / 34).filter(|&rest| rest > 0));
        let digits: Vec<_> = rests.map(|rest| char::from(DIGITS[(rest % 34) as usize])).collect();
        write!(f, "uid://{}", digits.iter().rev().collect::<String>())
    }
}

impl FromStr for Uid {
    type Err = &'static str;

    /// As in Godot, a `z` or a `9` carries into the digit before it, and too many digits wrap around.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let add = |number: u64, digit: u8| {
            let worth = if digit.is_ascii_lowercase() {
                digit - b'a'
            } else {
                digit.is_ascii_digit().then(|| digit - b'0' + 25)?
            };
            Some(number.wrapping_mul(34).wrapping_add(worth.into()))
        };
        let digits = text.strip_prefix("uid://").filter(|digits| !digits.is_empty());
        digits
            .and_then(|digits| digits.bytes().try_fold(0, add))
            .map(Self::from_bits)
            .ok_or("a UID is `uid://`, then lower-case letters and digits")
    }
}
