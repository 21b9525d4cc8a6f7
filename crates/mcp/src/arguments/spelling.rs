//! Models misspell types: `"4.5"` for a number, JSON text for an object. A spelling that loses
//! nothing is put right. Anything else is left for the check to refuse.

use serde_json::Value;

use super::number::parse_exactly;

pub(super) fn respell(value: &mut Value, schema: &Value) {
    match (schema["type"].as_str(), &*value) {
        (Some("string"), Value::String(_))
        | (Some("boolean"), Value::Bool(_))
        | (Some("number"), Value::Number(_)) => return,
        (Some("integer"), Value::Number(number)) if !number.is_f64() => return,
        _ => {}
    }
    if !admits(schema, value)
        && let Some(meant) = other_spelling(value).filter(|meant| admits(schema, meant))
    {
        *value = meant;
    }
    match value {
        // A server that reads an integer may refuse `5.0`.
        Value::Number(number)
            if number.is_f64() && !has_type(schema, "number") && has_type(schema, "integer") =>
        {
            if let Some(whole) = whole(number) {
                *value = whole.into();
            }
        }
        Value::Array(items) if schema["items"].is_object() => {
            items.iter_mut().for_each(|item| respell(item, &schema["items"]));
        }
        Value::Object(members) => {
            for (name, member) in members {
                let declared = schema["properties"].get(name).unwrap_or(&schema["additionalProperties"]);
                if declared.is_object() {
                    respell(member, declared);
                }
            }
        }
        _ => {}
    }
    // With several alternatives to choose from, a change could turn one meaning into another.
    let mut fitting = alternatives(schema).filter(|alternative| fits(alternative, value));
    if let (Some(only), None) = (fitting.next(), fitting.next()) {
        respell(value, only);
    }
}

fn other_spelling(value: &Value) -> Option<Value> {
    match value {
        Value::String(text) => {
            parse_exactly(text.as_bytes()).ok().filter(|meant| !meant.is_string() && !meant.is_null())
        }
        // Not other numbers: the text of 1.10 is gone.
        Value::Number(number) if !number.is_f64() => Some(number.to_string().into()),
        Value::Bool(flag) => Some(flag.to_string().into()),
        _ => None,
    }
}

fn whole(number: &serde_json::Number) -> Option<i64> {
    number.as_f64().filter(|float| float.fract() == 0.0)?.to_string().parse().ok()
}

pub(super) fn alternatives(schema: &Value) -> impl Iterator<Item = &Value> {
    ["anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten()
}

pub(super) fn types(schema: &Value) -> impl Iterator<Item = &str> {
    let declared = &schema["type"];
    declared.as_array().map_or(std::slice::from_ref(declared), Vec::as_slice).iter().filter_map(Value::as_str)
}

fn has_type(schema: &Value, name: &str) -> bool {
    types(schema).any(|declared| declared == name)
}

/// Whether the schema takes values of this one's type.
pub(super) fn admits(schema: &Value, value: &Value) -> bool {
    let is = |name| match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => {
            name == "number" || (name == "integer" && number.as_f64().is_some_and(|n| n.fract() == 0.0))
        }
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    };
    let (mut names, mut options) = (types(schema).peekable(), alternatives(schema).peekable());
    (names.peek().is_none() || names.any(is))
        && (options.peek().is_none() || options.any(|option| admits(option, value)))
}

/// Whether an alternative is one that `value` may be meant as, going by its type, keys and tags.
fn fits(alternative: &Value, value: &Value) -> bool {
    if !admits(alternative, value) {
        return false;
    }
    let Some(members) = value.as_object() else { return true };
    let mut required = alternative["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let agrees = |(name, member): (&String, &Value)| match alternative["properties"][name]["enum"].as_array()
    {
        Some(tags) if tags.len() == 1 => tags.contains(member),
        _ => true,
    };
    required.all(|name| members.contains_key(name)) && members.iter().all(agrees)
}
