//! The schema as something to read and to search.

use apollo_compiler::{ast::FieldDefinition, schema::ExtendedType};

use crate::{Field, Schema};

/// A type, or a field of one.
pub struct Part<'s> {
    /// The type's name.
    pub owner: &'s str,
    /// The field's name; empty for the type itself.
    pub field: &'s str,
    /// What the schema says of it.
    pub description: &'s str,
    definition: Option<&'s FieldDefinition>,
}

impl Part<'_> {
    /// Such as `Query.pet(id: ID!): Pet`.
    pub fn signature(&self) -> String {
        let Some(field) = self.definition else { return self.owner.into() };
        let arguments: Vec<_> =
            field.arguments.iter().map(|one| format!("{}: {}", one.name, one.ty)).collect();
        let arguments =
            if arguments.is_empty() { String::new() } else { format!("({})", arguments.join(", ")) };
        format!("{}.{}{arguments}: {}", self.owner, self.field, field.ty)
    }
}

impl Schema {
    /// Each of its own types, followed by that type's fields.
    pub fn parts(&self) -> Vec<Part<'_>> {
        let mut parts = Vec::new();
        for (owner, definition) in self.types.types.iter().filter(|(_, one)| !one.is_built_in()) {
            let description = definition.description().map_or("", |text| text.as_str());
            parts.push(Part { owner, field: "", description, definition: None });
            let fields = match definition {
                ExtendedType::Object(object) => &object.fields,
                ExtendedType::Interface(interface) => &interface.fields,
                _ => continue,
            };
            parts.extend(fields.values().map(|field| Part {
                owner,
                field: &field.name,
                description: field.description.as_deref().unwrap_or_default(),
                definition: Some(&field.node),
            }));
        }
        parts
    }

    /// A type in SDL.
    pub fn definition(&self, name: &str) -> Option<String> {
        self.types.types.get(name).map(ToString::to_string)
    }

    /// Markdown on a type.
    pub fn type_page(&self, name: &str) -> String {
        format!("# {name}\n\n{}", fenced(&self.definition(name).unwrap_or_default()))
    }

    /// Markdown on a root field: its arguments, a query for it, and the types that it names.
    pub fn field_page(&self, field: &Field) -> String {
        let FieldDefinition { arguments, ty, .. } = &*field.definition;
        let given: Vec<_> = arguments.iter().map(|one| one.name.as_str()).collect();
        let mut page =
            format!("# {} {}\n\n{}", field.kind(), field.name(), fenced(&field.definition.to_string()));
        page.extend(
            self.query(field, &given, None).map(|query| format!("\n## Example\n\n{}", fenced(&query))),
        );
        let mut named: Vec<_> =
            arguments.iter().map(|one| &*one.ty).chain([ty]).map(|one| one.inner_named_type()).collect();
        named.sort();
        named.dedup();
        for one in
            named.into_iter().filter_map(|name| self.types.types.get(name)).filter(|one| !one.is_built_in())
        {
            page += &format!("\n#{}", self.type_page(one.name()));
        }
        page
    }
}

/// Descriptions hold fences of their own.
fn fenced(code: &str) -> String {
    format!("`````graphql\n{}\n`````\n", code.trim_end())
}
