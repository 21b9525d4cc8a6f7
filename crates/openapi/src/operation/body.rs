//! Request bodies: which of the declared media types to send, and what a caller gives for it.

use std::sync::Arc;

use foldhash::HashMap;
use smol_str::SmolStr;

use super::{Location, Serialization};
use crate::{
    Fault, MediaKind, Reader, Shape, Types,
    media::{essence, is_concrete},
    request::file_shape,
    tree::Node,
};

/// How a body's value becomes bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyFormat {
    /// As JSON.
    Json,
    /// An object, as URL-encoded fields.
    Form,
    /// An object, with a part for each field.
    Multipart,
    /// A string, as it is.
    Text,
    /// A file, given in base64.
    Binary,
}

/// The body of an operation, in the one media type that is sent.
#[derive(Clone, Debug)]
pub struct Body {
    /// Whether the API needs it.
    pub required: bool,
    /// How it is written.
    pub format: BodyFormat,
    /// Its media type. For [`BodyFormat::Binary`], all that are allowed, with commas between.
    pub media_type: SmolStr,
    /// What a caller gives. Raw bytes appear here in their base64 form.
    pub shape: Arc<Shape>,
    /// What the document declares.
    pub(crate) declared: Arc<Shape>,
    pub(crate) encodings: Encodings,
}

/// How the fields of a form or multipart body are written.
#[derive(Clone, Debug, Default)]
pub(crate) struct Encodings {
    pub(super) named: HashMap<SmolStr, Encoding>,
    pub(super) others: Encoding,
}

impl Encodings {
    pub(crate) fn of(&self, field: &str) -> &Encoding {
        self.named.get(field).unwrap_or(&self.others)
    }
}

/// How one of them is.
#[derive(Clone, Debug, Default)]
pub(crate) struct Encoding {
    pub(crate) serialization: Option<Serialization>,
    pub(crate) media_type: Option<SmolStr>,
    pub(crate) holds: Option<Holds>,
}

/// What a field that can hold files takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Holds {
    Files,
    /// A string is then text, and only an object is a file.
    FilesOrText,
}

/// One of the media types that an operation takes.
pub(super) struct Offer {
    pub(super) media_type: SmolStr,
    pub(super) shape: Shape,
    pub(super) encodings: Encodings,
}

impl Reader<'_> {
    pub(super) fn request_body(&mut self, written: &Node) -> Result<Option<Body>, Fault> {
        let declaration = self.document.follow(written)?;
        if declaration.as_object().is_none() {
            return Err(Fault::Invalid("`requestBody` is not an object".into()));
        }
        let description =
            written.get("description").prose().or_else(|| declaration.get("description").prose());
        let (mut offers, mut fault) = (Vec::new(), None);
        for (media_type, media) in declaration.get("content").members() {
            match self.offer(media_type, media) {
                Ok(offer) => offers.push(offer),
                Err(error) => fault = fault.or(Some(error)),
            }
        }
        match (self.choose(offers, declaration.get("required").is_true(), description.as_ref()), fault) {
            (None, Some(fault)) => Err(fault),
            (body, _) => Ok(body),
        }
    }

    fn offer(&mut self, media_type: &SmolStr, media: &Node) -> Result<Offer, Fault> {
        let media = self.document.follow(media)?;
        let mut encodings = Encodings::default();
        for (name, declared) in media.get("encoding").members() {
            let styled = ["style", "explode", "allowReserved"].iter().any(|key| !declared.get(key).is_null());
            let serialization = styled.then(|| Serialization::read(declared, Location::Query)).transpose()?;
            let media_type = declared.get("contentType").prose();
            encodings.named.insert(name.clone(), Encoding { serialization, media_type, holds: None });
        }
        Ok(Offer { media_type: media_type.clone(), shape: self.sound_shape(media.get("schema"))?, encodings })
    }

    /// Picks the offer that a model can fill in best.
    pub(super) fn choose(
        &mut self,
        mut offers: Vec<Offer>,
        required: bool,
        description: Option<&SmolStr>,
    ) -> Option<Body> {
        let mut uploads = Vec::new();
        for offer in &mut offers {
            let has_no_fields = !offer.shape.types.is_empty() && !offer.shape.types.contains(Types::OBJECT);
            // A list cannot be a form, whatever the document says.
            if offer.format() == BodyFormat::Form && has_no_fields {
                offer.media_type = SmolStr::new_static("*/*");
            }
            offer.shape.description = description.cloned().or(offer.shape.description.take());
            offer.shape.read_only = false;
            let is_multipart = offer.format() == BodyFormat::Multipart;
            uploads.push(is_multipart.then(|| self.with_uploads(&offer.shape, &mut offer.encodings)));
        }
        let best = (0..offers.len()).min_by_key(|&index| offers[index].rank())?;
        let format = offers[best].format();
        let media_type = match (format, &offers[best].media_type) {
            (BodyFormat::Binary, _) => {
                let binary = offers.iter().filter(|offer| offer.format() == format);
                binary.map(|offer| offer.media_type.as_str()).collect::<Vec<_>>().join(", ").into()
            }
            (_, declared) if is_concrete(declared) => declared.clone(),
            (BodyFormat::Text, _) => SmolStr::new_static("text/plain"),
            (BodyFormat::Multipart, _) => SmolStr::new_static("multipart/form-data"),
            _ => SmolStr::new_static("application/json"),
        };
        let Offer { shape: declared, encodings, .. } = offers.swap_remove(best);
        let declared = Arc::new(declared);
        let shape = match format {
            BodyFormat::Json => Arc::clone(&declared),
            BodyFormat::Form | BodyFormat::Multipart => {
                let fields = uploads.swap_remove(best).unwrap_or_else(|| Shape::clone(&declared));
                Arc::new(Shape { types: Types::OBJECT, nullable: false, ..fields })
            }
            BodyFormat::Binary => Arc::new(file_shape(declared.description.clone())),
            BodyFormat::Text => {
                let mut text =
                    Shape { description: declared.description.clone(), ..Shape::of(Types::STRING) };
                text.add_note(&format!("The text to send as {media_type}."));
                Arc::new(text)
            }
        };
        Some(Body { required, format, media_type, shape, declared, encodings })
    }
}

impl Offer {
    fn format(&self) -> BodyFormat {
        let shape = &self.shape;
        let structured = !shape.unions.is_empty() || shape.types.intersects(Types::OBJECT | Types::ARRAY);
        match MediaKind::of(&self.media_type) {
            MediaKind::Form if shape.types == Types::STRING => BodyFormat::Text,
            MediaKind::Form => BodyFormat::Form,
            MediaKind::Multipart => BodyFormat::Multipart,
            MediaKind::Json if shape.is_binary() => BodyFormat::Text,
            MediaKind::Json => BodyFormat::Json,
            MediaKind::Text => BodyFormat::Text,
            MediaKind::Any if shape.is_binary() => BodyFormat::Binary,
            MediaKind::Any if shape.types == Types::STRING => BodyFormat::Text,
            MediaKind::Any => BodyFormat::Json,
            // A vendor's own type around a described object is JSON far more often than not.
            MediaKind::Binary if structured && essence(&self.media_type).starts_with("application/vnd.") => {
                if self.media_type.contains("protobuf") {
                    BodyFormat::Binary
                } else {
                    BodyFormat::Json
                }
            }
            MediaKind::Binary => BodyFormat::Binary,
        }
    }

    /// Lower is better.
    fn rank(&self) -> u8 {
        let essence = essence(&self.media_type);
        match self.format() {
            BodyFormat::Multipart
                if self.encodings.named.values().any(|encoding| encoding.holds.is_some()) =>
            {
                1
            }
            BodyFormat::Json if essence.eq_ignore_ascii_case("application/json") => 0,
            // A JSON Patch is a list, whatever schema it shares with the other kinds of patch.
            BodyFormat::Json if essence.contains("json-patch") && self.shape.types != Types::ARRAY => 4,
            BodyFormat::Json if is_concrete(essence) => 2,
            BodyFormat::Json => 3,
            BodyFormat::Form => 5,
            BodyFormat::Multipart => 6,
            BodyFormat::Text => 7,
            BodyFormat::Binary => 8,
        }
    }
}
