//! The fields of a multipart body that hold files, and the form in which a caller gives them.

use std::sync::Arc;

use smol_str::SmolStr;

use super::body::{Encodings, Holds};
use crate::{
    MediaKind, OtherProperties, Reader, Schema, Shape, Types,
    request::{file_shape, named_file_shape},
};

/// Unions within unions that are looked through, and alternatives in all.
const NESTING: usize = 3;
const ALTERNATIVES: usize = 256;

impl Reader<'_> {
    /// `body` with its files in base64. Each field that holds any is marked in `encodings`.
    pub(super) fn with_uploads(&mut self, body: &Shape, encodings: &mut Encodings) -> Shape {
        // A body that is declared as just a file still needs a part, and this is that part's usual name.
        let mut body = body.clone();
        if !body.types.is_empty() && !body.types.contains(Types::OBJECT) {
            let file = self
                .holds(&body, None)
                .is_some()
                .then(|| (SmolStr::new_static("file"), Schema::from(body.clone())));
            body = Shape {
                description: body.description,
                required: file.iter().map(|(name, _)| name.clone()).collect(),
                properties: file.into_iter().collect(),
                ..Shape::of(Types::OBJECT)
            };
        }
        self.replace_files(body, encodings, NESTING, &mut { ALTERNATIVES })
    }

    fn replace_files(
        &mut self,
        mut shape: Shape,
        encodings: &mut Encodings,
        nesting: usize,
        room: &mut usize,
    ) -> Shape {
        for (name, schema) in &mut shape.properties {
            let encoding = encodings.named.entry(name.clone()).or_default();
            encoding.holds = self.replace_file(schema, encoding.media_type.as_deref()).or(encoding.holds);
        }
        if let OtherProperties::Allowed(schema) = &mut shape.other_properties {
            encodings.others.holds = self.replace_file(schema, None).or(encodings.others.holds);
        }
        for alternative in shape.unions.iter_mut().flatten().filter(|_| nesting > 0) {
            let Some(left) = room.checked_sub(1) else { break };
            *room = left;
            let declared = Shape::clone(&self.shape(alternative));
            *alternative = self.replace_files(declared, encodings, nesting - 1, room).into();
        }
        shape
    }

    fn replace_file(&mut self, schema: &mut Schema, media_type: Option<&str>) -> Option<Holds> {
        let field = self.shape(schema);
        let holds = self.holds(&field, media_type)?;
        let (description, list) = (field.description.clone(), |items: Shape| Shape {
            items: Some(items.into()),
            ..Shape::of(Types::ARRAY)
        });
        let one = match holds {
            Holds::Files => file_shape(None),
            Holds::FilesOrText => {
                let mut either = Shape {
                    unions: vec![vec![Shape::of(Types::STRING).into(), named_file_shape().into()]],
                    ..Shape::default()
                };
                either.add_note(
                    "A string is sent as text. Give a file as an object, with its bytes in base64.",
                );
                either
            }
        };
        let takes_list = self.forms(&field).iter().any(|form| form.types == Types::ARRAY);
        let mut replaced = match field.types {
            Types::ARRAY => list(one),
            _ if takes_list => {
                Shape { unions: vec![vec![one.clone().into(), list(one).into()]], ..Shape::default() }
            }
            _ => one,
        };
        if let Some(note) = std::mem::replace(&mut replaced.description, description) {
            replaced.add_note(&note);
        }
        *schema = replaced.into();
        Some(holds)
    }

    fn holds(&mut self, field: &Shape, media_type: Option<&str>) -> Option<Holds> {
        let mut forms = self.forms(field);
        for items in forms.clone().iter().filter_map(|form| form.items.as_ref()) {
            let items = self.shape(items);
            forms.extend(self.forms(&items));
        }
        let is_declared_binary = media_type.is_some_and(|name| MediaKind::of(name) == MediaKind::Binary);
        let is_plain = |form: &Shape| {
            form.format.is_none() && form.unions.is_empty() && Types::STRING.contains(form.types)
        };
        let is_file = |form: &Arc<Shape>| form.is_binary() || (is_declared_binary && is_plain(form));
        let has_text = forms.iter().any(|form| form.types == Types::STRING && !is_file(form));
        forms.iter().any(is_file).then_some(if has_text { Holds::FilesOrText } else { Holds::Files })
    }

    /// A shape's alternatives, or else the shape.
    fn forms(&mut self, shape: &Shape) -> Vec<Arc<Shape>> {
        match shape.unions.first() {
            Some(alternatives) => {
                alternatives.iter().take(ALTERNATIVES).map(|schema| self.shape(schema)).collect()
            }
            None => vec![Arc::new(shape.clone())],
        }
    }
}
