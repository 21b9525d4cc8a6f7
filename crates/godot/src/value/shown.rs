//! Values as answers show them.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;
use toolyard_tscn::Value;

use super::{TAGS, packed_item, shape, type_name};
use crate::Json;

/// A value with its tag. One that has no tag, such as a resource, comes as the text that Godot writes.
pub fn tagged(value: &Value) -> Json {
    // As a running engine names an object.
    let named = |constructor| Some([value.unwrapped(constructor)?, value.items().get(1)?.as_str()?]);
    match type_name(value).and_then(|name| TAGS.iter().find(|(_, known)| *known == name)) {
        Some((tag, name)) => json!({"type": tag, "value": payload(name, value)}),
        None if *value == Value::Null => json!({"type": "null"}),
        None if let Some([path, class]) = named("Resource") => {
            json!({"type": "resource", "value": {"resource": path, "resource_type": class}})
        }
        None if let Some([path, class]) = named("Node") => {
            json!({"type": "node", "value": {"path": path, "class": class}})
        }
        None => json!({"type": "other", "value": value.to_string()}),
    }
}

fn payload(name: &str, value: &Value) -> Json {
    match value {
        Value::Bool(flag) => json!(flag),
        Value::Int(number) => json!(number),
        Value::Float(number) => shape::float(*number),
        Value::String(text) | Value::Name(text) => json!(text),
        Value::Array(items) => items.iter().map(tagged).collect(),
        Value::Dictionary(entries) if entries.iter().all(|(key, _)| matches!(key, Value::String(_))) => {
            entries.iter().map(|(key, value)| (key.as_str().unwrap_or_default(), tagged(value))).collect()
        }
        Value::Dictionary(entries) => {
            entries.iter().map(|(key, value)| json!([tagged(key), tagged(value)])).collect()
        }
        Value::Typed(_, content) => payload(name, content),
        Value::Call(_, items) => match (packed_item(name), items.first().and_then(Value::as_str)) {
            (None, Some(path)) => json!(path),
            (None, None) => shape::show(name, &shape::numbers(value), name.ends_with('i')),
            (Some("int"), Some(encoded)) => json!(BASE64_STANDARD.decode(encoded).unwrap_or_default()),
            (Some(item), _) => match shape::width(item) {
                Some(width) => shape::numbers(value)
                    .chunks(width)
                    .map(|numbers| shape::show(item, numbers, false))
                    .collect(),
                None => items.iter().map(|part| payload(item, part)).collect(),
            },
        },
        _ => Json::Null,
    }
}
