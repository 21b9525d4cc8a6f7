//! Parsing that never rounds a number unnoticed.

use serde_json::Value;

/// A double tells apart numbers of up to this many significant digits, as far as it can at all.
const DIGITS: usize = 17;

/// The JSON in `text`, unless it holds a number that would come out as another.
pub(super) fn parse_exactly(text: &[u8]) -> Result<Value, String> {
    let value = serde_json::from_slice(text).map_err(|error| error.to_string())?;
    match has_float(&value).then(|| numbers(text).find(|number| !is_exact(number))).flatten() {
        None => Ok(value),
        Some(number) => Err(format!(
            "the number {} has more digits than can be carried exactly (whole numbers of 64 bits, others of \
             {DIGITS} digits); round it, or give it as a string where one is allowed",
            &number[..number.len().min(40)]
        )),
    }
}

fn has_float(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.is_f64(),
        Value::Array(items) => items.iter().any(has_float),
        Value::Object(members) => members.values().any(has_float),
        _ => false,
    }
}

fn is_exact(number: &str) -> bool {
    let mantissa = number.split(['e', 'E']).next().unwrap_or(number);
    if mantissa == number && !number.contains('.') {
        return number.parse::<i64>().is_ok() || number.parse::<u64>().is_ok();
    }
    let significant = |text: &str| text.replace(['-', '.'], "").trim_matches('0').to_owned();
    let (given, parsed) = (significant(mantissa), number.parse::<f64>().unwrap_or_default());
    // Above 2^53 even whole numbers are rounded, and those may be ids.
    if parsed.abs() >= 2f64.powi(53) || parsed == 0.0 {
        return given == significant(&parsed.to_string());
    }
    given.len() <= DIGITS
}

/// The numbers in well-formed JSON, as written.
fn numbers(mut json: &[u8]) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        loop {
            let start = json.iter().position(|byte| matches!(byte, b'"' | b'-' | b'0'..=b'9'))?;
            let mut tokens =
                serde_json::Deserializer::from_slice(&json[start..]).into_iter::<serde::de::IgnoredAny>();
            tokens.next()?.ok()?;
            let token;
            (token, json) = json[start..].split_at(tokens.byte_offset());
            if !token.starts_with(b"\"") {
                return str::from_utf8(token).ok();
            }
        }
    })
}
