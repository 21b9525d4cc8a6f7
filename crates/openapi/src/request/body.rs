//! A body's value as bytes.

use std::borrow::Cow;

use serde_json::Value;

use super::{InvalidValue, Reason, file::File, multipart::Multipart, style::Pairs};
use crate::{
    Body, BodyFormat, MediaKind,
    operation::{Encoding, Holds, Serialization, Style},
};

impl Body {
    /// The parts of `value` that can only be files.
    pub fn files<'v>(&self, value: &'v mut Value) -> Vec<&'v mut Value> {
        match (self.format, value) {
            (BodyFormat::Binary, value) => vec![value],
            (BodyFormat::Multipart, Value::Object(fields)) => (fields.iter_mut())
                .filter(|(name, _)| self.is_file(name))
                .flat_map(|(_, field)| match field {
                    Value::Array(files) => files.iter_mut().collect(),
                    file => vec![file],
                })
                .collect(),
            _ => Vec::new(),
        }
    }

    /// Whether it has such parts.
    pub fn has_files(&self) -> bool {
        self.format == BodyFormat::Binary
            || self.format == BodyFormat::Multipart
                && self.shape.properties.keys().any(|name| self.is_file(name))
    }

    fn is_file(&self, field: &str) -> bool {
        self.encodings.of(field).holds.is_some_and(|holds| holds != Holds::FilesOrText)
    }

    /// The `Content-Type` and the bytes.
    pub(super) fn write(&self, value: &Value) -> Result<(Cow<'_, str>, Vec<u8>), InvalidValue> {
        let whole = |reason: Reason| reason.about("the body");
        let fields = || value.as_object().ok_or_else(|| whole(Reason::NotObject));
        let encoding = |name: &str| self.encodings.of(name);
        let bytes = match self.format {
            BodyFormat::Json => value.to_string().into_bytes(),
            BodyFormat::Text => value
                .as_str()
                .ok_or(Reason::NotText)
                .and_then(|text| encode(text, &self.media_type))
                .map_err(whole)?,
            BodyFormat::Binary => {
                let file = File::read(value).map_err(whole)?;
                return Ok((file.media_type(&self.media_type).into(), file.bytes));
            }
            BodyFormat::Form => {
                let mut form = Pairs::query();
                for (name, value) in fields()? {
                    form.push_field(name, value, encoding(name).in_form())
                        .map_err(|reason| reason.about(name))?;
                }
                form.text.into_bytes()
            }
            BodyFormat::Multipart => {
                let mut parts = Multipart::new(&self.media_type);
                for (name, value) in fields()? {
                    parts.push_field(name, value, encoding(name)).map_err(|reason| reason.about(name))?;
                }
                let (media_type, bytes) = parts.finish();
                return Ok((media_type.into(), bytes));
            }
        };
        Ok((self.media_type.as_str().into(), bytes))
    }
}

/// Text in the charset that its media type names.
fn encode(text: &str, media_type: &str) -> Result<Vec<u8>, Reason> {
    let label = media_type
        .split_once("charset=")
        .map(|(_, rest)| rest.split(';').next().unwrap_or(rest).trim_matches('"'));
    let charset = label
        .and_then(|label| encoding_rs::Encoding::for_label(label.as_bytes()))
        .unwrap_or(encoding_rs::UTF_8);
    // The library writes UTF-8 in place of these. Where the label names no order, a mark does.
    if [encoding_rs::UTF_16LE, encoding_rs::UTF_16BE].contains(&charset) {
        let mark = label.is_some_and(|label| label.eq_ignore_ascii_case("utf-16")).then_some(0xfeff);
        let bytes = if charset == encoding_rs::UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes };
        return Ok(mark.into_iter().chain(text.encode_utf16()).flat_map(bytes).collect());
    }
    match charset.encode(text) {
        (bytes, _, false) => Ok(bytes.into_owned()),
        (_, _, true) => Err(Reason::Charset(charset.name())),
    }
}

impl Encoding {
    pub(super) fn is_json(&self) -> bool {
        self.media_type.as_deref().is_some_and(|media_type| MediaKind::of(media_type) == MediaKind::Json)
    }

    fn in_form(&self) -> Option<Serialization> {
        let json = Serialization::of(Style::Content(MediaKind::Json));
        self.serialization.or(self.is_json().then_some(json))
    }
}
