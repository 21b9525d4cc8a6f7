//! What Swagger 2.0 says differently: collection formats, and bodies given as parameters.

use smol_str::SmolStr;

use super::{
    Body, Encoding, Location, Serialization, Style,
    body::{Encodings, Offer},
    parameter::Declared,
};
use crate::{Document, Fault, MediaKind, Reader, Shape, Types, tree::Node};

impl Serialization {
    pub(super) fn swagger(declaration: &Node, location: Location) -> Result<Self, Fault> {
        let items = declaration.get("items");
        let nested = items
            .get("type")
            .text()
            .is_some_and(|kind| kind == "array")
            .then(|| Self::swagger(items, location));
        let nested = nested
            .transpose()?
            .map(|inner| if let Style::Delimited(separator) = inner.style { separator } else { ',' });
        let usual = Self { explode: false, nested, ..Self::default_for(location) };
        Ok(match declaration.get("collectionFormat").text().map(SmolStr::as_str) {
            None | Some("csv") => usual,
            Some("multi") => Self { explode: true, ..usual },
            Some("brackets") => Self { style: Style::DeepObject, ..usual },
            Some("ssv") => Self { style: Style::Delimited(' '), ..usual },
            Some("tsv") => Self { style: Style::Delimited('\t'), ..usual },
            Some("pipes") => Self { style: Style::Delimited('|'), ..usual },
            Some(other) => return Err(Fault::Invalid(format!("{other} is not a collection format"))),
        })
    }
}

impl Document {
    /// An operation's `consumes` or `produces`, or else the document's.
    pub(super) fn media_types<'n>(
        &'n self,
        operation: &'n Node,
        key: &str,
    ) -> impl Iterator<Item = &'n SmolStr> + use<'n> {
        let own = operation.get(key).items();
        if own.is_empty() { self.root.get(key).items() } else { own }.iter().filter_map(Node::text)
    }
}

impl Reader<'_> {
    pub(super) fn swagger_body(
        &mut self,
        parameters: &[Declared],
        operation: &Node,
    ) -> Result<Option<Body>, Fault> {
        let consumes = self.document.media_types(operation, "consumes");
        if let Some(declared) = parameters.iter().rfind(|declared| declared.place == "body") {
            let shape = self.sound_shape(declared.node.get("schema"))?;
            let mut media_types: Vec<_> = consumes.cloned().collect();
            if shape.is_binary() {
                media_types.retain(|media_type| MediaKind::of(media_type) != MediaKind::Json);
            }
            if media_types.is_empty() {
                media_types.push(
                    if shape.is_binary() { "application/octet-stream" } else { "application/json" }.into(),
                );
            }
            let offer =
                |media_type| Offer { media_type, shape: shape.clone(), encodings: Encodings::default() };
            let offers = media_types.into_iter().map(offer).collect();
            return Ok(self.choose(
                offers,
                declared.node.get("required").is_true(),
                declared.description.as_ref(),
            ));
        }

        let (mut form, mut encodings, mut has_file) = (Shape::of(Types::OBJECT), Encodings::default(), false);
        for declared in parameters.iter().filter(|declared| declared.place == "formdata") {
            let field = self.described(&declared.node, declared)?;
            has_file |=
                field.is_binary() || field.items.as_ref().is_some_and(|items| self.shape(items).is_binary());
            if field.types == Types::ARRAY {
                let serialization = Some(Serialization::swagger(&declared.node, Location::Query)?);
                encodings
                    .named
                    .insert(declared.name.clone(), Encoding { serialization, ..Encoding::default() });
            }
            if declared.node.get("required").is_true() {
                form.required.insert(declared.name.clone());
            }
            form.properties.insert(declared.name.clone(), field.into());
        }
        if form.properties.is_empty() {
            return Ok(None);
        }
        let kinds: Vec<_> = consumes.map(|media_type| MediaKind::of(media_type)).collect();
        let multipart =
            has_file || (kinds.contains(&MediaKind::Multipart) && !kinds.contains(&MediaKind::Form));
        let media_type =
            if multipart { "multipart/form-data" } else { "application/x-www-form-urlencoded" }.into();
        let required = !form.required.is_empty();
        Ok(self.choose(vec![Offer { media_type, shape: form, encodings }], required, None))
    }
}
