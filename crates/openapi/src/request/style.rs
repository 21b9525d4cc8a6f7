//! OpenAPI's parameter styles.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::Reason;
use crate::{
    MediaKind,
    operation::{Serialization, Style},
};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
/// Under `allowReserved`. `&`, `+` and `#` stay encoded, or the value would not stay one value.
#[rustfmt::skip]
const DELIMITING: &AsciiSet = &RESERVED
    .remove(b':').remove(b'/').remove(b'?').remove(b'[').remove(b']').remove(b'@').remove(b'!').remove(b'$')
    .remove(b'\'').remove(b'(').remove(b')').remove(b'*').remove(b',').remove(b';').remove(b'=');
const RESERVED_BUT_SLASH: &AsciiSet = &RESERVED.remove(b'/');

/// How the text of a value is kept from being read as syntax.
#[derive(Clone, Copy)]
enum Escape {
    Percent(&'static AsciiSet),
    /// `allowReserved`: what is already percent-encoded stays.
    Lightly,
    /// Where there is no encoding, what would break the syntax is refused.
    Refuse(&'static [char]),
}

impl Escape {
    fn write(self, out: &mut String, text: &str) -> Result<(), Reason> {
        match self {
            Self::Percent(set) => out.extend(utf8_percent_encode(text, set)),
            Self::Lightly => {
                for (index, part) in text.split('%').enumerate() {
                    let escaped =
                        part.as_bytes().get(..2).is_some_and(|pair| pair.iter().all(u8::is_ascii_hexdigit));
                    out.push_str(if index == 0 {
                        ""
                    } else if escaped {
                        "%"
                    } else {
                        "%25"
                    });
                    out.extend(utf8_percent_encode(part, DELIMITING));
                }
            }
            Self::Refuse(separators) => {
                if let Some(found) = text.chars().find(|c| separators.contains(c)) {
                    return Err(Reason::Separator(found));
                }
                out.push_str(text);
            }
        }
        Ok(())
    }
}

/// A scalar as text, without an exponent. What is nested deeper than a style can say goes as JSON.
pub(super) fn text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or_default().to_string().into(),
        other => other.to_string().into(),
    }
}

/// The items of an array or the members of an object, without nulls. A scalar is its own only item.
fn entries(value: &Value) -> impl Iterator<Item = (Option<&str>, &Value)> {
    let items = match value {
        Value::Array(items) => items.as_slice(),
        Value::Object(_) => &[],
        scalar => std::slice::from_ref(scalar),
    };
    let members = value.as_object().into_iter().flatten().map(|(key, value)| (Some(key.as_str()), value));
    items.iter().map(|item| (None, item)).chain(members).filter(|(_, value)| !value.is_null())
}

fn is_container(value: &Value) -> bool {
    value.is_array() || value.is_object()
}

/// Whether a style writes nothing at all for `value`.
pub(super) fn is_void(value: &Value, how: Serialization) -> bool {
    match how.style {
        Style::Content(_) => false,
        Style::DeepObject if is_container(value) => entries(value).all(|(_, item)| is_void(item, how)),
        _ => entries(value).next().is_none(),
    }
}

/// `value` with each array within it joined, where Swagger says how.
pub(super) fn unnested(value: &Value, how: Serialization) -> Result<Cow<'_, Value>, Reason> {
    let (Some(separator), Value::Array(items)) = (how.nested, value) else { return Ok(Cow::Borrowed(value)) };
    items.iter().map(|item| joined(item, separator, false)).collect::<Result<Value, _>>().map(Cow::Owned)
}

/// Writes the entries of `value` with `between` between them, and `within` between a key and its value.
fn join(out: &mut String, value: &Value, between: &str, within: &str, escape: Escape) -> Result<(), Reason> {
    for (index, (key, item)) in entries(value).enumerate() {
        out.push_str(if index == 0 { "" } else { between });
        if let Some(key) = key {
            escape.write(out, key)?;
            out.push_str(within);
        }
        escape.write(out, &text(item))?;
    }
    Ok(())
}

/// The whole value as one text, for the styles that escape their separator as they do the items.
fn whole(value: &Value, style: Style) -> Result<Option<Cow<'_, str>>, Reason> {
    Ok(match style {
        Style::Content(MediaKind::Json) => Some(value.to_string().into()),
        Style::Content(_) => Some(text(value)),
        Style::Delimited(separator) if is_container(value) => Some(joined(value, separator, false)?.into()),
        _ => None,
    })
}

/// The entries of `value` in plain text.
pub(super) fn joined(value: &Value, separator: char, explode: bool) -> Result<String, Reason> {
    let refused: &[char] = match separator {
        ' ' => &[' '],
        '|' => &['|'],
        '\t' => &['\t'],
        _ => &[','],
    };
    let (mut out, between) = (String::new(), separator.to_string());
    join(&mut out, value, &between, if explode { "=" } else { &between }, Escape::Refuse(refused))?;
    Ok(out)
}

pub(super) fn header(value: &Value, how: Serialization) -> Result<Cow<'_, str>, Reason> {
    match whole(value, how.style)? {
        Some(text) => Ok(text),
        None if is_container(value) => joined(value, ',', how.explode).map(Cow::Owned),
        None => Ok(text(value)),
    }
}

/// Appends a path parameter to `out`. With `spans`, slashes in it stay.
pub(super) fn segment(
    out: &mut String,
    name: &str,
    value: &Value,
    how: Serialization,
    spans: bool,
) -> Result<(), Reason> {
    let mut texts = entries(value).flat_map(|(key, item)| key.map(Cow::from).into_iter().chain([text(item)]));
    if texts.any(|text| text.contains(char::is_control)) {
        return Err(Reason::Control);
    }
    if entries(value).all(|(_, item)| item.as_str() == Some("")) {
        return Err(Reason::EmptySegment);
    }
    let escape = Escape::Percent(if spans { RESERVED_BUT_SLASH } else { RESERVED });
    if let Some(text) = whole(value, how.style)? {
        return escape.write(out, &text);
    }
    let within = if how.explode { "=" } else { "," };
    match how.style {
        Style::Label => {
            out.push('.');
            join(out, value, if how.explode { "." } else { "," }, within, escape)
        }
        Style::Matrix => {
            let mut pairs = Pairs { text: String::new(), separator: ";" };
            pairs.push(name, value, how)?;
            out.extend([";", &pairs.text]);
            Ok(())
        }
        _ => join(out, value, ",", within, escape),
    }
}

/// A list of `name=value`: a query string, a form body or a Cookie header.
pub(super) struct Pairs {
    pub(super) text: String,
    separator: &'static str,
}

impl Pairs {
    pub(super) fn query() -> Self {
        Self { text: String::new(), separator: "&" }
    }

    pub(super) fn cookies() -> Self {
        Self { text: String::new(), separator: "; " }
    }

    /// Adds text that is already encoded.
    pub(super) fn push_written(&mut self, written: &str) {
        self.text.extend([if self.text.is_empty() { "" } else { self.separator }, written]);
    }

    fn push_name(&mut self, name: &str) -> Result<(), Reason> {
        self.push_written("");
        Escape::Percent(RESERVED).write(&mut self.text, name)?;
        self.text.push('=');
        Ok(())
    }

    pub(super) fn push(&mut self, name: &str, value: &Value, how: Serialization) -> Result<(), Reason> {
        let escape = match how.style {
            Style::Cookie if is_container(value) && !how.explode => Escape::Refuse(&[';', ',']),
            Style::Cookie => Escape::Refuse(&[';']),
            _ if how.allow_reserved && self.separator == "&" => Escape::Lightly,
            _ => Escape::Percent(RESERVED),
        };
        if how.style == Style::DeepObject {
            flatten(name, value, &mut |name, leaf| {
                self.push_name(name)?;
                escape.write(&mut self.text, &text(leaf))
            })?;
        } else if how.explode {
            for (key, item) in entries(value) {
                self.push_name(key.unwrap_or(name))?;
                escape.write(&mut self.text, &text(item))?;
            }
        } else if !is_void(value, how) {
            self.push_name(name)?;
            match whole(value, how.style)? {
                Some(text) => escape.write(&mut self.text, &text)?,
                None => join(&mut self.text, value, ",", ",", escape)?,
            }
        }
        Ok(())
    }

    /// Adds a parameter that stands for the whole query string.
    pub(super) fn push_whole(&mut self, value: &Value, how: Serialization) -> Result<(), Reason> {
        if let (Style::Content(MediaKind::Form) | Style::Form, Some(fields)) = (how.style, value.as_object())
        {
            return fields.iter().try_for_each(|(name, value)| self.push_field(name, value, None));
        }
        self.push_written("");
        Escape::Percent(RESERVED)
            .write(&mut self.text, &whole(value, how.style)?.unwrap_or_else(|| text(value)))
    }

    /// Adds a field of a form. Without a style, an array repeats the name and an object goes as JSON.
    pub(super) fn push_field(
        &mut self,
        name: &str,
        value: &Value,
        how: Option<Serialization>,
    ) -> Result<(), Reason> {
        let style = if value.is_object() { Style::Content(MediaKind::Json) } else { Style::Form };
        match value {
            Value::Null => Ok(()),
            _ => self.push(name, value, how.unwrap_or(Serialization::of(style))),
        }
    }
}

/// Hands `each` every scalar in `value` under a bracketed name. The specification stops at one level;
/// below that this follows Rails, PHP and Stripe: `tags[]`, `items[0][price]`.
pub(super) fn flatten(
    name: &str,
    value: &Value,
    each: &mut impl FnMut(&str, &Value) -> Result<(), Reason>,
) -> Result<(), Reason> {
    if !is_container(value) {
        return each(name, value);
    }
    let indexed = entries(value).any(|(_, item)| is_container(item));
    entries(value).enumerate().try_for_each(|(index, (key, item))| {
        let name = match key {
            Some(key) => match key.chars().find(|c| "[]".contains(*c)) {
                Some(bracket) => return Err(Reason::Separator(bracket)),
                None => format!("{name}[{key}]"),
            },
            None if indexed => format!("{name}[{index}]"),
            None if name.ends_with("[]") => name.to_owned(),
            None => format!("{name}[]"),
        };
        flatten(&name, item, each)
    })
}
