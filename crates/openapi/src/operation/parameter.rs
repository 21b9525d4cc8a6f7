//! Parameters: where each goes and how it is written.

use std::sync::Arc;

use http::HeaderName;
use indexmap::IndexMap;
use smol_str::{SmolStr, StrExt};

use crate::{Fault, MediaKind, Reader, Schema, Shape, schema::sample, tree::Node};

/// Headers that belong to the connection or to the operator's credentials, never to a caller.
const RESERVED_HEADERS: [&str; 11] = [
    "accept-encoding",
    "authorization",
    "connection",
    "content-length",
    "expect",
    "host",
    "keep-alive",
    "proxy-authorization",
    "te",
    "transfer-encoding",
    "upgrade",
];

/// The ways in which documents say that a path parameter holds a path of its own.
const SLASH_MARKERS: [&str; 3] = ["allowReserved", "x-ms-skip-url-encoding", "x-multi-segment"];

/// The part of a request that carries a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// A placeholder in the path.
    Path,
    /// A field of the query string.
    Query,
    /// The whole query string (OpenAPI 3.2).
    QueryString,
    /// A header.
    Header,
    /// A cookie.
    Cookie,
}

impl Location {
    const ALL: [Self; 5] = [Self::Path, Self::Query, Self::QueryString, Self::Header, Self::Cookie];

    /// Its name in OpenAPI.
    pub fn name(self) -> &'static str {
        match self {
            Self::Path => "path",
            Self::Query => "query",
            Self::QueryString => "querystring",
            Self::Header => "header",
            Self::Cookie => "cookie",
        }
    }
}

/// A value that a request carries outside its body.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// The name that the API knows.
    pub name: SmolStr,
    /// Where it goes.
    pub location: Location,
    /// Whether the API needs it.
    pub required: bool,
    /// Its schema, with the parameter's own description.
    pub shape: Arc<Shape>,
    /// Whether a value in the path may span several segments. Otherwise its slashes are escaped.
    pub keeps_slashes: bool,
    pub(crate) serialization: Serialization,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Style {
    Simple,
    Label,
    Matrix,
    Form,
    /// Form, with this between items in place of a comma.
    Delimited(char),
    DeepObject,
    /// Form without percent-encoding (OpenAPI 3.2).
    Cookie,
    /// Described by `content` rather than by a style.
    Content(MediaKind),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Serialization {
    pub(crate) style: Style,
    pub(crate) explode: bool,
    pub(crate) allow_reserved: bool,
    /// What joins the items of an array within an array, in Swagger.
    pub(crate) nested: Option<char>,
}

impl Serialization {
    pub(crate) fn default_for(location: Location) -> Self {
        let style =
            if matches!(location, Location::Path | Location::Header) { Style::Simple } else { Style::Form };
        Self::of(style)
    }

    pub(crate) fn of(style: Style) -> Self {
        Self { style, explode: style == Style::Form, allow_reserved: false, nested: None }
    }

    /// From the fields that Parameter and Encoding Objects share.
    pub(super) fn read(declaration: &Node, location: Location) -> Result<Self, Fault> {
        let named = declaration.get("style").text().map(SmolStr::as_str);
        let style = match (named, location) {
            (Some("label"), Location::Path) => Style::Label,
            (Some("matrix"), Location::Path) => Style::Matrix,
            (Some("cookie"), Location::Cookie) => Style::Cookie,
            (Some("deepObject"), Location::Query) => Style::DeepObject,
            (Some("spaceDelimited"), _) => Style::Delimited(' '),
            (Some("pipeDelimited"), _) => Style::Delimited('|'),
            // A style that does not suit its location has only the location's own to mean.
            (None | Some("simple" | "form" | "label" | "matrix" | "cookie" | "deepObject"), _) => {
                Self::default_for(location).style
            }
            (Some(other), _) => return Err(Fault::Invalid(format!("{other} is not a parameter style"))),
        };
        let explodes = matches!(style, Style::Form | Style::Cookie) && named != Some("simple");
        Ok(Self {
            style,
            explode: declaration.get("explode").flag().unwrap_or(explodes),
            allow_reserved: declaration.get("allowReserved").is_true(),
            nested: None,
        })
    }
}

/// A parameter's declaration, with its reference followed.
pub(super) struct Declared {
    pub(super) name: SmolStr,
    /// Its `in`, in lower case.
    pub(super) place: SmolStr,
    pub(super) node: Node,
    pub(super) description: Option<SmolStr>,
}

impl Reader<'_> {
    /// The path's parameters, replaced by name and location with the operation's.
    pub(super) fn declared_parameters(&self, item: &Node, operation: &Node) -> Result<Vec<Declared>, Fault> {
        let mut merged = IndexMap::<_, _, foldhash::fast::FixedState>::default();
        for owner in [item, operation] {
            let list = self.document.follow(owner.get("parameters"))?;
            if !matches!(list, Node::Array(_) | Node::Null) {
                return Err(Fault::Invalid("`parameters` is not a list".into()));
            }
            for written in list.items() {
                let node = self.document.follow(written)?;
                let place = node.get("in").text().map(|place| place.trim().to_ascii_lowercase_smolstr());
                let name = node.get("name").prose().or_else(|| place.clone().filter(|place| place == "body"));
                if name.is_none() && place.is_some() && !node.get("required").is_true() {
                    continue;
                }
                let (Some(name), Some(place)) = (name, place) else {
                    return Err(Fault::Invalid("a parameter lacks its `name` or its `in`".into()));
                };
                let key = if place == "header" { name.to_ascii_lowercase_smolstr() } else { name.clone() };
                let description =
                    written.get("description").prose().or_else(|| node.get("description").prose());
                merged.insert((place.clone(), key), Declared { name, place, node, description });
            }
        }
        Ok(merged.into_values().collect())
    }

    /// `None` for what is part of the body, or not a caller's to set.
    pub(super) fn parameter(&mut self, declared: &Declared) -> Result<Option<Parameter>, Fault> {
        let Declared { name, place, node, .. } = declared;
        if place == "body" || place == "formdata" {
            return Ok(None);
        }
        let location =
            (Location::ALL.into_iter().find(|location| location.name() == place)).ok_or_else(|| {
                Fault::Invalid(format!("the parameter {name} is in `{place}`, which is not a location"))
            })?;
        if location == Location::Header {
            let header = HeaderName::try_from(name.as_str())
                .map_err(|_| Fault::Invalid(format!("{name:?} is not a header name")))?;
            if RESERVED_HEADERS.contains(&header.as_str()) {
                return Ok(None);
            }
        }
        let (schema, serialization) = match (node.get("content").members(), node.get("schema")) {
            ([(media_type, media), ..], Node::Null) => {
                let style = Style::Content(MediaKind::of(media_type));
                let schema = self.document.follow(media)?.get("schema").clone();
                (schema, Serialization::of(style))
            }
            // Swagger puts the schema's keywords on the parameter itself.
            ([], Node::Null) if !node.get("type").is_null() => {
                (node.clone(), Serialization::swagger(node, location)?)
            }
            (_, schema) if self.document.is_swagger => {
                (schema.clone(), Serialization::swagger(node, location)?)
            }
            (_, schema) => (schema.clone(), Serialization::read(node, location)?),
        };
        Ok(Some(Parameter {
            name: name.clone(),
            location,
            required: location == Location::Path || node.get("required").is_true(),
            shape: Arc::new(self.described(&schema, declared)?),
            keeps_slashes: SLASH_MARKERS.iter().any(|marker| node.get(marker).is_true()),
            serialization,
        }))
    }

    /// The shape of `schema`, with what the parameter says about itself laid over it.
    pub(super) fn described(&mut self, schema: &Node, declared: &Declared) -> Result<Shape, Fault> {
        let mut shape = self.sound_shape(schema)?;
        shape.description = declared.description.clone().or(shape.description);
        shape.example = sample(declared.node.get("example"), shape.types).map(Box::new).or(shape.example);
        shape.deprecated |= declared.node.get("deprecated").is_true();
        // An id's schema is often shared with responses, where it is read-only.
        shape.read_only = false;
        Ok(shape)
    }

    /// The shape of a whole parameter or body, without which no request can be built.
    pub(super) fn sound_shape(&mut self, schema: &Node) -> Result<Shape, Fault> {
        let shape = self.shape(&Schema::declared(schema));
        shape.fault.as_deref().cloned().map_or_else(|| Ok(Shape::clone(&shape)), Err)
    }
}
