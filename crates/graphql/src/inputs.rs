//! A field's arguments as JSON Schema.

use apollo_compiler::{
    ast::{InputValueDefinition, Type},
    schema::ExtendedType,
};
use serde_json::{Map, Value, json};

use crate::{Field, Schema};

const DEEPEST: usize = 5;
/// Filters that nest into each other multiply at each level. Past this many, fewer levels are tried.
const MOST_MEMBERS: usize = 400;
const DESCRIPTION_BYTES: usize = 300;

struct Writer<'s> {
    schema: &'s Schema,
    /// The input types that are being written.
    open: Vec<&'s str>,
    depth: usize,
    members: usize,
    /// In a mutation, null clears a value.
    takes_null: bool,
}

impl Schema {
    /// The schema of the field's arguments, with input types written out as deep as `bytes` allows. Values below
    /// that are left for the server to check. `None` if not even the arguments themselves fit.
    pub fn inputs(&self, field: &Field, bytes: usize) -> Option<Value> {
        (0..=DEEPEST).rev().find_map(|depth| {
            let mut writer =
                Writer { schema: self, open: Vec::new(), depth, members: 0, takes_null: field.mutates() };
            let written = writer.object(&mut field.definition.arguments.iter().map(|one| &**one));
            ((depth == 0 || writer.members <= MOST_MEMBERS) && written.to_string().len() <= bytes)
                .then_some(written)
        })
    }
}

impl<'s> Writer<'s> {
    fn object(&mut self, members: &mut dyn Iterator<Item = &InputValueDefinition>) -> Value {
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for member in members {
            self.members += 1;
            let mut written = self.value(&member.ty);
            let text = member.description.as_deref().unwrap_or_default();
            let mut notes = vec![text[..text.floor_char_boundary(DESCRIPTION_BYTES)].to_owned()];
            notes.extend(written["description"].as_str().map(String::from));
            notes.extend(
                member
                    .default_value
                    .iter()
                    .map(|value| format!("Default: {}", value.serialize().no_indent())),
            );
            if let notes @ [_, ..] = notes.join(" ").trim().as_bytes() {
                written["description"] = String::from_utf8_lossy(notes).into();
            }
            required.extend(member.is_required().then(|| member.name.to_string()));
            properties.insert(member.name.to_string(), written);
        }
        let mut object = json!({"type": "object", "properties": properties, "additionalProperties": false});
        if !required.is_empty() {
            object["required"] = required.into();
        }
        object
    }

    fn value(&mut self, of: &Type) -> Value {
        let mut written = match of {
            Type::List(item) | Type::NonNullList(item) => json!({"type": "array", "items": self.value(item)}),
            Type::Named(name) | Type::NonNullNamed(name) => self.named(name),
        };
        if self.takes_null && !of.is_non_null() && written["type"].is_string() {
            written["type"] = json!([written["type"], "null"]);
            written
                .get_mut("enum")
                .and_then(Value::as_array_mut)
                .into_iter()
                .for_each(|all| all.push(Value::Null));
        }
        written
    }

    fn named(&mut self, name: &str) -> Value {
        let schema: &'s Schema = self.schema;
        match (name, schema.types.types.get(name)) {
            ("Int", _) => json!({"type": "integer"}),
            ("Float", _) => json!({"type": "number"}),
            ("Boolean", _) => json!({"type": "boolean"}),
            ("String" | "ID", _) => json!({"type": "string"}),
            (_, Some(ExtendedType::Enum(choices))) if self.depth > 0 => {
                json!({"type": "string", "enum": choices.values.keys().map(|one| one.as_str()).collect::<Value>()})
            }
            (_, Some(ExtendedType::InputObject(input)))
                if self.open.len() < self.depth
                    && !self.open.contains(&name)
                    && self.members <= MOST_MEMBERS =>
            {
                self.open.push(&input.name);
                let mut written = self.object(&mut input.fields.values().map(|one| &*one.node));
                self.open.pop();
                if input.directives.has("oneOf") {
                    (written["minProperties"], written["maxProperties"]) = (1.into(), 1.into());
                    written["description"] = "Give exactly one.".into();
                }
                written
            }
            (_, Some(ExtendedType::InputObject(_))) => {
                json!({"type": "object", "description": format!("({name})")})
            }
            _ => json!({"description": format!("({name})")}),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::Schema;

    #[test]
    fn a_one_of_input_takes_one_member() {
        let sdl = "type Query { pet(by: By!): ID } input By @oneOf { id: ID, name: String }";
        let schema = Schema::parse(sdl).unwrap();
        let inputs = schema.inputs(&schema.fields()[0], 10_000).unwrap();
        let by = &inputs["properties"]["by"];
        assert_eq!([&by["minProperties"], &by["maxProperties"]], [1, 1]);
    }
}
