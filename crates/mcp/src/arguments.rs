//! A tool's input schema, and the check of a call's arguments against it.

mod explain;
mod number;
mod spelling;

use std::sync::OnceLock;

use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde_json::{Map, Value, json, value::RawValue};

use crate::{Failure, Handler};

/// The arguments of a call, by name.
pub type Arguments = Map<String, Value>;

/// The JSON Schema of a tool's arguments. It is kept as text, and compiled on the first call.
#[derive(Debug)]
pub struct InputSchema {
    json: Box<RawValue>,
    /// Other names for inputs, each with the listed name.
    aliases: Vec<(String, String)>,
    compiled: OnceLock<Result<Box<Compiled>, String>>,
}

#[derive(Debug)]
struct Compiled {
    schema: Value,
    validator: jsonschema::Validator,
}

impl InputSchema {
    /// From JSON text: an object schema with no `$ref`, and no union at its root.
    pub fn new(json: String) -> serde_json::Result<Self> {
        // A message is one line.
        let json = if json.contains('\n') { json.replace(['\r', '\n'], " ") } else { json };
        RawValue::from_string(json).map(Self::from_raw)
    }

    fn from_raw(json: Box<RawValue>) -> Self {
        Self { json, aliases: Vec::new(), compiled: OnceLock::new() }
    }

    /// Accepts each `(alias, listed)` pair's first name for the second.
    #[must_use]
    pub fn with_aliases(self, aliases: Vec<(String, String)>) -> Self {
        Self { aliases, ..self }
    }

    /// The schema of a struct, and its doc comment.
    pub fn of<A: JsonSchema>() -> (Self, String) {
        let settings = SchemaSettings::draft2020_12()
            .with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None))
            .with_transform(RecursiveTransform(portable));
        let mut schema = settings.into_generator().into_root_schema_for::<A>();
        let root = schema.ensure_object();
        debug_assert!(!root.contains_key("$defs"), "{} contains itself", A::schema_name());
        root.shift_remove("title");
        let description = root.shift_remove("description").and_then(|text| text.as_str().map(String::from));
        root.insert("type".into(), "object".into());
        root.entry("additionalProperties").or_insert(false.into());
        let properties = root.entry("properties").or_insert_with(|| json!({}));
        properties.as_object_mut().into_iter().flat_map(Map::values_mut).for_each(without_null);
        let json = serde_json::value::to_raw_value(&schema).expect("a JSON value serialises");
        (Self::from_raw(json), description.unwrap_or_default())
    }

    /// Its text.
    pub fn json(&self) -> &RawValue {
        &self.json
    }

    /// The arguments in `raw`, in the schema's own names and types, if they pass it.
    pub(crate) fn check(&self, raw: Option<&[u8]>, handler: &dyn Handler) -> Result<Arguments, Failure> {
        let value = raw.map_or_else(|| Ok(json!({})), number::parse_exactly).map_err(Failure::invalid)?;
        self.accept(value, |arguments| handler.adjust(arguments))
    }

    /// The arguments in `value`, once `adjust` has mended them, if they pass. The kernel does this for each call.
    pub fn accept(
        &self,
        mut value: Value,
        adjust: impl FnOnce(&mut Arguments),
    ) -> Result<Arguments, Failure> {
        let compiled = self.compiled.get_or_init(|| self.compile()).as_ref();
        let Compiled { schema, validator } = &**compiled.map_err(Failure::new)?;
        if let Value::Object(arguments) = &mut value {
            self.rename(arguments)?;
        }
        spelling::respell(&mut value, schema);
        if let Value::Object(arguments) = &mut value {
            adjust(arguments);
        }
        match value {
            _ if !validator.is_valid(&value) => {
                Err(Failure::invalid(explain::explain(validator, schema, &value)))
            }
            Value::Object(arguments) => Ok(arguments),
            _ => Err(Failure::invalid("the arguments must be an object")),
        }
    }

    fn rename(&self, arguments: &mut Arguments) -> Result<(), Failure> {
        for (alias, listed) in &self.aliases {
            if let Some(value) = arguments.shift_remove(alias)
                && arguments.insert(listed.clone(), value).is_some()
            {
                return Err(Failure::invalid(format!(
                    "`{alias}` and `{listed}` are the same argument; give one"
                )));
            }
        }
        Ok(())
    }

    fn compile(&self) -> Result<Box<Compiled>, String> {
        let unusable = |cause: &dyn std::fmt::Display| format!("its input schema cannot be used: {cause}");
        let schema = serde_json::from_str(self.json.get()).map_err(|error| unusable(&error))?;
        let validator = jsonschema::draft202012::new(&schema).map_err(|error| unusable(&error))?;
        Ok(Box::new(Compiled { schema, validator }))
    }
}

/// Drops what clients stumble over, and joins the lines of doc comments.
fn portable(schema: &mut Schema) {
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.shift_remove("format");
    if keywords.get("default").is_some_and(Value::is_null) {
        keywords.shift_remove("default");
    }
    if let Some(Value::String(text)) = keywords.get_mut("description") {
        *text =
            text.split("\n\n").map(|paragraph| paragraph.replace('\n', " ")).collect::<Vec<_>>().join("\n");
    }
    for child in
        keywords.get_mut("properties").and_then(Value::as_object_mut).into_iter().flat_map(Map::values_mut)
    {
        if child == &Value::Bool(true) {
            *child = json!({});
        }
    }
}

/// An optional argument needs no null in its type: a null is dropped before the check.
fn without_null(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    for (key, null) in [("type", json!("null")), ("enum", Value::Null), ("anyOf", json!({"type": "null"}))] {
        let Some(Value::Array(options)) = keywords.get_mut(key) else { continue };
        options.retain(|option| *option != null);
        match (key, options.as_slice()) {
            ("type", [only]) => keywords[key] = only.clone(),
            ("anyOf", [Value::Object(only)]) => {
                let only = only.clone();
                keywords.shift_remove(key);
                for (keyword, value) in only {
                    keywords.entry(keyword).or_insert(value);
                }
            }
            _ => {}
        }
    }
}
