//! Says what is wrong with arguments, in words that a model can act on. Values are never quoted:
//! they may be long or secret.

use jsonschema::{ValidationError, Validator, error::ValidationErrorKind as Kind, paths::LocationSegment};
use serde_json::Value;

use super::spelling::{admits, alternatives, types};

const PROBLEMS_SHOWN: usize = 8;
const NAMES_SHOWN: usize = 30;

pub(super) fn explain(validator: &Validator, schema: &Value, value: &Value) -> String {
    let mut problems = Vec::new();
    for error in validator.iter_errors(value).take(4 * PROBLEMS_SHOWN) {
        describe(&error, schema, &mut problems);
    }
    problems.dedup();
    listed(problems.into_iter(), PROBLEMS_SHOWN, "; ")
}

fn describe(error: &ValidationError<'_>, root: &Value, problems: &mut Vec<String>) {
    let keyword_at = error.schema_path().as_str();
    let schema = keyword_at.rsplit_once('/').and_then(|(at, _)| root.pointer(at)).unwrap_or(&Value::Null);
    let path = path(error);
    let below = |name: &str| {
        let name = &name[..name.floor_char_boundary(80)];
        if path.is_empty() { format!("`{name}`") } else { format!("`{path}.{name}`") }
    };
    let subject = if path.is_empty() { "the arguments".into() } else { format!("`{path}`") };
    let mismatch = || match error.instance().as_ref() {
        given if admits(schema, given) => format!("{subject} must be {}", expected(schema)),
        given => format!("{subject} must be {}, not {}", expected(schema), kind_of(given)),
    };
    problems.push(match error.kind() {
        Kind::Required { property } => {
            let name = property.as_str().unwrap_or_default();
            match schema["properties"].get(name) {
                Some(declared) => format!("{} is required ({})", below(name), expected(declared)),
                None => format!("{} is required", below(name)),
            }
        }
        Kind::AdditionalProperties { unexpected } => {
            let unknown = listed(unexpected.iter().map(|name| below(name)), PROBLEMS_SHOWN, ", ");
            match schema["properties"].as_object().filter(|known| !known.is_empty()) {
                Some(known) => format!(
                    "unknown: {unknown} (known: {})",
                    listed(known.keys().cloned(), NAMES_SHOWN, ", ")
                ),
                None => format!("unknown: {unknown} (it takes none)"),
            }
        }
        Kind::FalseSchema if keyword_at.ends_with("/additionalProperties") => {
            format!("{subject} must be empty")
        }
        // The alternative that came closest says the most.
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
            let right_type =
                alternatives(schema).zip(context).filter(|(option, _)| admits(option, error.instance()));
            let closest = right_type.map(|(_, errors)| errors).min_by_key(|errors| errors.len());
            match closest.filter(|_| error.instance().is_object() || error.instance().is_array()) {
                Some(errors) => {
                    return errors
                        .iter()
                        .take(PROBLEMS_SHOWN)
                        .for_each(|error| describe(error, root, problems));
                }
                None => mismatch(),
            }
        }
        Kind::Type { .. }
        | Kind::Enum { .. }
        | Kind::Constant { .. }
        | Kind::Minimum { .. }
        | Kind::Maximum { .. }
        | Kind::ExclusiveMinimum { .. }
        | Kind::ExclusiveMaximum { .. } => mismatch(),
        _ => error.masked_with(subject).to_string(),
    });
}

fn path(error: &ValidationError<'_>) -> String {
    let mut path = String::new();
    for segment in error.instance_path() {
        match segment {
            LocationSegment::Index(index) => path.extend(["[", &index.to_string(), "]"]),
            LocationSegment::Property(name) => {
                path.extend([if path.is_empty() { "" } else { "." }, &name[..name.floor_char_boundary(80)]]);
            }
        }
    }
    path
}

/// The values that a schema takes, in a few words.
fn expected(schema: &Value) -> String {
    if let Some(only) = schema.get("const") {
        return only.to_string();
    }
    if let Some(choices) = schema["enum"].as_array() {
        return format!("one of {}", listed(choices.iter().map(Value::to_string), NAMES_SHOWN, ", "));
    }
    let named = types(schema).map(|name| match (name, schema["properties"].as_object()) {
        ("array", _) if types(&schema["items"]).next().is_some() => {
            format!("an array, each item {}", expected(&schema["items"]))
        }
        ("object", Some(known)) if !known.is_empty() => {
            format!("an object with {}", listed(known.keys().cloned(), 12, ", "))
        }
        ("array" | "object" | "integer", _) => format!("an {name}"),
        ("null", _) => name.into(),
        _ => format!("a {name}"),
    });
    let mut options: Vec<String> = named.collect();
    if options.is_empty() {
        options.extend(alternatives(schema).map(expected));
        options.dedup();
    }
    let mut text = if options.is_empty() {
        "any value".into()
    } else {
        listed(options.into_iter(), NAMES_SHOWN, " or ")
    };
    let bounds = [
        ("minimum", "at least"),
        ("exclusiveMinimum", "above"),
        ("maximum", "at most"),
        ("exclusiveMaximum", "below"),
    ];
    for (keyword, words) in bounds {
        text.extend(schema.get(keyword).map(|bound| format!(", {words} {bound}")));
    }
    text
}

fn kind_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(number) if number.is_f64() => "a decimal number",
        Value::Number(_) => "an integer",
        Value::String(_) => "a string",
        Value::Array(_) => "an array",
        Value::Object(_) => "an object",
    }
}

fn listed(items: impl ExactSizeIterator<Item = String>, most: usize, separator: &str) -> String {
    let more = items.len().checked_sub(most).filter(|&more| more > 0).map(|more| format!("{more} more"));
    items.take(most).chain(more).collect::<Vec<_>>().join(separator)
}
