//! Request bodies: which of the declared media types to send, and what a caller gives for it.

use std::sync::Arc;

use foldhash::HashMap;
use smol_str::SmolStr;

use super::{Location, Serialization};
use crate::{
    Fault, MediaKind, Reader, Schema, Shape, Types,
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
    pub(crate) encodings: HashMap<SmolStr, Encoding>,
}

/// How one field of a form or multipart body is written.
#[derive(Clone, Debug, Default)]
pub(crate) struct Encoding {
    pub(crate) serialization: Option<Serialization>,
    pub(crate) media_type: Option<SmolStr>,
    pub(crate) is_file: bool,
}

/// One of the media types that an operation takes.
pub(super) struct Offer {
    pub(super) media_type: SmolStr,
    pub(super) shape: Shape,
    pub(super) encodings: HashMap<SmolStr, Encoding>,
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
        match (self.choose(offers, declaration.get("required").is_true(), description), fault) {
            (None, Some(fault)) => Err(fault),
            (body, _) => Ok(body),
        }
    }

    fn offer(&mut self, media_type: &SmolStr, media: &Node) -> Result<Offer, Fault> {
        let media = self.document.follow(media)?;
        let mut encodings = HashMap::default();
        for (name, declared) in media.get("encoding").members() {
            let styled = ["style", "explode", "allowReserved"].iter().any(|key| !declared.get(key).is_null());
            let serialization = styled.then(|| Serialization::read(declared, Location::Query)).transpose()?;
            let media_type = declared.get("contentType").prose();
            encodings.insert(name.clone(), Encoding { serialization, media_type, is_file: false });
        }
        Ok(Offer { media_type: media_type.clone(), shape: self.sound_shape(media.get("schema"))?, encodings })
    }

    /// Picks the offer that a model can fill in best.
    pub(super) fn choose(
        &mut self,
        mut offers: Vec<Offer>,
        required: bool,
        description: Option<SmolStr>,
    ) -> Option<Body> {
        for offer in offers.iter_mut().filter(|offer| offer.format() == BodyFormat::Multipart) {
            self.mark_files(offer);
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
        let Offer { shape: mut declared, encodings, .. } = offers.swap_remove(best);
        declared.description = description.or(declared.description);
        declared.read_only = false;
        let declared = Arc::new(declared);
        let shape = match format {
            BodyFormat::Json => Arc::clone(&declared),
            BodyFormat::Form | BodyFormat::Multipart => Arc::new(self.fields(&declared, &encodings)),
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

    /// Finds the fields that hold files, in the body itself and in the alternatives of a union.
    fn mark_files(&mut self, offer: &mut Offer) {
        let alternatives: Vec<_> =
            offer.shape.unions.iter().flatten().map(|schema| self.shape(schema)).collect();
        for (name, schema) in
            alternatives.iter().flat_map(|shape| &shape.properties).chain(&offer.shape.properties)
        {
            let field = self.shape(schema);
            let declared_binary =
                (offer.encodings.get(name).and_then(|encoding| encoding.media_type.as_deref()))
                    .is_some_and(|media_type| MediaKind::of(media_type) == MediaKind::Binary);
            let mut forms = vec![field];
            forms.extend(forms[0].clone().unions.iter().flatten().map(|schema| self.shape(schema)));
            let items: Vec<_> =
                forms.iter().filter_map(|form| form.items.as_ref()).map(|items| self.shape(items)).collect();
            let is_file = |shape: &Arc<Shape>| {
                shape.is_binary()
                    || (declared_binary && shape.format.is_none() && Types::STRING.contains(shape.types))
            };
            if forms.iter().chain(&items).any(is_file) {
                offer.encodings.entry(name.clone()).or_default().is_file = true;
            }
        }
    }

    /// The shape of a form, with each file in the form that a caller gives it.
    fn fields(&mut self, declared: &Shape, encodings: &HashMap<SmolStr, Encoding>) -> Shape {
        let mut shape = self.with_files(declared, encodings);
        if shape.types.is_empty() && shape.unions.is_empty() {
            shape.types = Types::OBJECT;
        }
        for alternative in shape.unions.iter_mut().flatten() {
            let declared = self.shape(alternative);
            *alternative = self.with_files(&declared, encodings).into();
        }
        shape
    }

    fn with_files(&mut self, declared: &Shape, encodings: &HashMap<SmolStr, Encoding>) -> Shape {
        let mut shape = declared.clone();
        for (name, schema) in &mut shape.properties {
            if !encodings.get(name).is_some_and(|encoding| encoding.is_file) {
                continue;
            }
            let field = self.shape(schema);
            let description = field.description.clone();
            let list = |description| Shape {
                description,
                items: Some(file_shape(None).into()),
                ..Shape::of(Types::ARRAY)
            };
            *schema = Schema::from(if field.types == Types::ARRAY {
                list(description)
            } else if field.unions.is_empty() {
                file_shape(description)
            } else {
                Shape {
                    description,
                    unions: vec![vec![file_shape(None).into(), list(None).into()]],
                    ..Shape::default()
                }
            });
        }
        shape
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
            BodyFormat::Multipart if self.encodings.values().any(|encoding| encoding.is_file) => 1,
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
