//! Multipart bodies.

use serde_json::Value;

use super::{Reason, file::File, style};
use crate::{
    media::{essence, is_concrete},
    operation::{Encoding, Holds, Style},
};

pub(super) struct Multipart<'m> {
    media_type: &'m str,
    boundary: String,
    bytes: Vec<u8>,
}

impl<'m> Multipart<'m> {
    pub(super) fn new(media_type: &'m str) -> Self {
        let boundary = std::iter::repeat_with(fastrand::alphanumeric).take(40).collect();
        Self { media_type: essence(media_type), boundary, bytes: Vec::new() }
    }

    pub(super) fn push_field(
        &mut self,
        name: &str,
        value: &Value,
        encoding: &Encoding,
    ) -> Result<(), Reason> {
        let declared = encoding.media_type.as_deref();
        match (value, encoding.serialization) {
            (Value::Null, _) => Ok(()),
            (Value::Array(files), _) if encoding.holds.is_some() => {
                files.iter().try_for_each(|file| self.push_field(name, file, encoding))
            }
            (Value::String(_), _) if encoding.holds == Some(Holds::FilesOrText) => {
                self.push_value(name, value, None)
            }
            // A string that is JSON already is what the document's author had in mind.
            (Value::String(text), None)
                if encoding.holds.is_none() && encoding.is_json() && !is_json_container(text) =>
            {
                self.push_value(name, &value.to_string().into(), declared)
            }
            _ if encoding.holds.is_some() => {
                let file = File::read(value)?;
                let media_type = file.media_type(declared.unwrap_or("*/*"));
                self.push(name, Some(&file.name(name)), Some(&media_type), &file.bytes)
            }
            (_, Some(how)) if how.style == Style::DeepObject => {
                style::flatten(name, value, &mut |name, leaf| self.push_value(name, leaf, None))
            }
            (Value::Array(_) | Value::Object(_), Some(how)) if !how.explode => {
                let separator = if let Style::Delimited(separator) = how.style { separator } else { ',' };
                self.push(name, None, None, style::joined(value, separator, false)?.as_bytes())
            }
            (Value::Object(members), Some(_)) => {
                members.iter().try_for_each(|(key, member)| self.push_value(key, member, None))
            }
            (Value::Array(items), _) if !encoding.is_json() => {
                items.iter().try_for_each(|item| self.push_value(name, item, declared))
            }
            _ => self.push_value(name, value, declared),
        }
    }

    fn push_value(&mut self, name: &str, value: &Value, declared: Option<&str>) -> Result<(), Reason> {
        let implied = (value.is_object() || value.is_array()).then_some("application/json");
        match value {
            Value::Null => Ok(()),
            _ => self.push(
                name,
                None,
                declared.filter(|name| is_concrete(name)).or(implied),
                style::text(value).as_bytes(),
            ),
        }
    }

    fn push(
        &mut self,
        name: &str,
        file: Option<&str>,
        media_type: Option<&str>,
        content: &[u8],
    ) -> Result<(), Reason> {
        let mut head =
            format!("--{}\r\nContent-Disposition: form-data; name=\"{}\"", self.boundary, quoted(name));
        if let Some(file) = file {
            head.extend(["; filename=\"", &quoted(file), "\""]);
        }
        if let Some(media_type) = media_type {
            if media_type.contains(char::is_control) {
                return Err(Reason::MediaType);
            }
            head.extend(["\r\nContent-Type: ", media_type]);
        }
        for piece in [head.as_bytes(), b"\r\n\r\n", content, b"\r\n"] {
            self.bytes.extend_from_slice(piece);
        }
        Ok(())
    }

    /// The `Content-Type` and the bytes.
    pub(super) fn finish(mut self) -> (String, Vec<u8>) {
        self.bytes.extend(format!("--{}--\r\n", self.boundary).bytes());
        (format!("{}; boundary={}", self.media_type, self.boundary), self.bytes)
    }
}

fn is_json_container(text: &str) -> bool {
    serde_json::from_str::<Value>(text).is_ok_and(|value| value.is_object() || value.is_array())
}

/// Escapes as browsers do, and the backslash too, which some servers take to escape the closing quote.
fn quoted(text: &str) -> String {
    text.replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A").replace('\\', "%5C")
}
