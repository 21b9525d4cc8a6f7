//! Small input schemas. A model reads the whole tool list in every conversation.

use std::{borrow::Cow, marker::PhantomData};

use schemars::{
    JsonSchema, Schema, SchemaGenerator,
    transform::{RecursiveTransform, Transform},
};
use serde_json::{Map, json};
use toolyard_mcp::Arguments;

use crate::Json;

/// Arguments that hold a caller's own data, in which null means null.
const DATA: [&str; 7] = ["settings", "value", "properties", "uniforms", "binds", "arguments", "repeat"];

/// The schema of a tool's own arguments, with some that it shares with other tools.
pub(crate) struct With<A, B>(PhantomData<(A, B)>);

impl<A: JsonSchema, B: JsonSchema> JsonSchema for With<A, B> {
    fn schema_name() -> Cow<'static, str> {
        A::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let (mut own, mut shared) = (A::json_schema(generator), B::json_schema(generator));
        let properties = own.ensure_object().entry("properties").or_insert(json!({}));
        if let (Json::Object(all), Some(Json::Object(more))) = (properties, shared.remove("properties")) {
            all.extend(more);
        }
        RecursiveTransform(shrink).transform(&mut own);
        own
    }
}

/// Milliseconds, up to ten minutes.
#[derive(Clone, Copy, serde::Deserialize, JsonSchema)]
#[serde(try_from = "u64")]
#[schemars(with = "i64", description = "")]
pub(crate) struct Wait(pub(crate) u64);

impl Wait {
    pub(crate) fn or(given: Option<Self>, default: u64) -> u64 {
        given.map_or(default, |given| given.0)
    }
}

impl TryFrom<u64> for Wait {
    type Error = &'static str;

    fn try_from(milliseconds: u64) -> Result<Self, Self::Error> {
        (milliseconds <= 600_000).then_some(Self(milliseconds)).ok_or("it may be at most 600000 ms")
    }
}

/// Drops each field that is null, at any depth.
pub(crate) fn without_nulls(value: &mut Json) {
    match value {
        Json::Object(fields) => fields.retain(|_, field| {
            without_nulls(field);
            !field.is_null()
        }),
        Json::Array(items) => items.iter_mut().for_each(without_nulls),
        _ => {}
    }
}

/// Models write null for what they mean to leave out.
pub(crate) fn drop_nulls(arguments: &mut Arguments) {
    fn inside(value: &mut Json) {
        match value {
            Json::Object(fields) => drop_nulls(fields),
            Json::Array(items) => items.iter_mut().for_each(inside),
            _ => {}
        }
    }
    arguments.retain(|key, value| key == "value" || !value.is_null());
    arguments
        .iter_mut()
        .filter(|(key, _)| !DATA.contains(&key.as_str()))
        .for_each(|(_, value)| inside(value));
}

fn shrink(schema: &mut Schema) {
    let Some(keywords) = schema.as_object_mut() else { return };
    if let Some(Json::Array(options)) = keywords.get("anyOf")
        && let [Json::Object(only), null] = &options[..]
        && null["type"] == "null"
    {
        let only = only.clone();
        keywords.shift_remove("anyOf");
        only.into_iter().for_each(|(key, value)| _ = keywords.entry(key).or_insert(value));
    }
    for (key, null) in [("type", json!("null")), ("enum", Json::Null)] {
        if let Some(Json::Array(options)) = keywords.get_mut(key) {
            options.retain(|option| *option != null);
            if let ("type", [only]) = (key, &options[..]) {
                keywords[key] = only.clone();
            }
        }
    }
    keywords.retain(|key, value| {
        !(key == "description" && value == ""
            || key == "default" && [json!(false), json!([]), json!({}), json!(".")].contains(value))
    });
    if let Some(Json::Array(variants)) =
        keywords.get("oneOf").filter(|variants| variants[0]["type"] == "object").cloned()
    {
        keywords.shift_remove("oneOf");
        merge(keywords, &variants);
    }
}

/// Makes one object of an enum's variants, with a line for each that says which fields it takes. That is a fraction
/// of their size, and the enum itself still refuses what does not go together.
fn merge(keywords: &mut Map<String, Json>, variants: &[Json]) {
    let (mut properties, mut lines, mut names, mut tag) = (Map::new(), Vec::new(), Vec::new(), "");
    for variant in variants {
        let fields = || variant["properties"].as_object().into_iter().flatten();
        let Some((key, name)) = fields().find_map(|(key, field)| Some((key, field["const"].as_str()?)))
        else {
            continue;
        };
        let is_required = |field: &str| {
            variant["required"].as_array().is_some_and(|required| required.iter().any(|other| other == field))
        };
        let own = || fields().filter(|(field, _)| *field != key);
        let listed: Vec<_> =
            own().map(|(field, _)| format!("{field}{}", if is_required(field) { "" } else { "?" })).collect();
        let note = variant["description"].as_str().map(|note| format!(": {note}")).unwrap_or_default();
        lines.push(format!("{name}({}){note}", listed.join(", ")));
        own().for_each(|(field, schema)| _ = properties.entry(field).or_insert(schema.clone()));
        names.push(name);
        tag = key;
    }
    properties.shift_insert(
        0,
        tag.into(),
        json!({"type": "string", "enum": names, "description": lines.join("; ")}),
    );
    keywords.extend(
        [("type", json!("object")), ("properties", properties.into()), ("required", json!([tag]))]
            .map(|(key, value)| (key.into(), value)),
    );
}
