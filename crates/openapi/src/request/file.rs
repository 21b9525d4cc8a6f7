//! Raw bytes as a caller gives them: base64, alone or with a file name and a media type.

use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use data_url::DataUrl;
use serde_json::Value;
use smol_str::SmolStr;

use super::Reason;
use crate::{
    OtherProperties, Shape, Types,
    media::{essence, is_concrete},
};

const CONFIG: GeneralPurposeConfig =
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
const STANDARD: GeneralPurpose = GeneralPurpose::new(&alphabet::STANDARD, CONFIG);

/// The shape of what [`File::read`] takes.
pub(crate) fn file_shape(description: Option<SmolStr>) -> Shape {
    let unions = vec![vec![Shape::of(Types::STRING).into(), named_file_shape().into()]];
    let mut shape = Shape { description, unions, written_as_union: true, ..Shape::default() };
    shape.add_note("The file's bytes in base64, alone or in an object that also names the file.");
    shape
}

pub(crate) fn named_file_shape() -> Shape {
    let text = |name: &str| (name.into(), Shape::of(Types::STRING).into());
    Shape {
        properties: ["base64", "filename", "mediaType"].into_iter().map(text).collect(),
        required: ["base64".into()].into_iter().collect(),
        other_properties: OtherProperties::Refused,
        ..Shape::of(Types::OBJECT)
    }
}

pub(super) struct File<'v> {
    pub(super) bytes: Vec<u8>,
    name: Option<&'v str>,
    media_type: Option<String>,
}

impl<'v> File<'v> {
    pub(super) fn read(value: &'v Value) -> Result<Self, Reason> {
        let invalid = |cause: &dyn std::fmt::Display| Reason::NotFile(cause.to_string());
        let text =
            value.as_str().or(value["base64"].as_str()).ok_or_else(|| invalid(&"a string is expected"))?;
        let (name, media_type) = (value["filename"].as_str(), value["mediaType"].as_str().map(String::from));
        if let Ok(url) = DataUrl::process(text) {
            let (bytes, _) = url.decode_to_vec().map_err(|error| invalid(&error))?;
            return Ok(Self { bytes, name, media_type: media_type.or(Some(url.mime_type().to_string())) });
        }
        // Tools wrap base64 in lines. The URL-safe alphabet is not taken: file names are often valid in it.
        let unwrapped: Vec<u8> = text.bytes().filter(|byte| !b"\r\n".contains(byte)).collect();
        Ok(Self { bytes: STANDARD.decode(unwrapped).map_err(|error| invalid(&error))?, name, media_type })
    }

    /// The caller's name for it, or `field` with the extension that its content has.
    pub(super) fn name(&self, field: &str) -> String {
        match (self.name, infer::get(&self.bytes)) {
            (Some(name), _) => name.into(),
            (None, Some(kind)) => format!("{field}.{}", kind.extension()),
            (None, None) => field.into(),
        }
    }

    /// The caller's media type; else what the content or name shows, if `allowed` (a list of media
    /// ranges) has it; else the first that is allowed.
    pub(super) fn media_type(&self, allowed: &str) -> String {
        let ranges = || allowed.split(',').map(str::trim);
        let admits = |found: &&str| {
            let covers =
                |range: &str| range.strip_suffix('*').is_some_and(|family| found.starts_with(family));
            ranges().map(essence).any(|range| range == "*/*" || range == *found || covers(range))
        };
        let sniffed = infer::get(&self.bytes).map(|kind| kind.mime_type());
        let named = self.name.and_then(|name| mime_guess::from_path(name).first_raw());
        (self.media_type.as_deref())
            .or_else(|| sniffed.into_iter().chain(named).find(admits))
            .or_else(|| ranges().find(|range| is_concrete(range)))
            .unwrap_or("application/octet-stream")
            .into()
    }
}
