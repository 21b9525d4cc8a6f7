//! Values to and from a running engine. Our scripts there send an object as `{"$object": [constructor, arguments…]}`,
//! and a value that is to be shown with its tag as `{"$value": value}`.

use serde::Deserialize;
use toolyard_tscn::Value;

use super::{Class, Objects, Type, convert, declared::choices, given::tag, shape, tagged, type_name};
use crate::{Json, Object, Result, View, error, require};

fn wrapped<'v>(value: &'v Value, key: &str) -> Option<&'v Value> {
    matches!(value, Value::Dictionary(entries) if entries.len() == 1).then(|| value.member(key))?
}

/// Makes each object a constructor, such as `Resource("res://a.png", "Texture2D")`.
pub fn restore_objects(value: &mut Value) {
    value.visit(&mut |one| {
        if let Some([Value::String(constructor), arguments @ ..]) = wrapped(one, "$object").map(Value::items)
        {
            *one = Value::Call(constructor.clone(), arguments.to_vec());
        }
    });
}

/// The value inside one that is to be shown.
pub fn shown(value: &Value) -> Option<&Value> {
    wrapped(value, "$value")
}

/// A reply as plain JSON, but for the values that are to be shown.
pub fn json(value: &Value) -> Json {
    match value {
        _ if let Some(shown) = shown(value) => tagged(shown),
        Value::Array(items) => items.iter().map(json).collect(),
        Value::Dictionary(entries) => {
            entries.iter().map(|(key, value)| (key.as_str().unwrap_or_default(), json(value))).collect()
        }
        Value::Typed(_, content) => json(content),
        other => tagged(other)["value"].take(),
    }
}

/// What the engine says of a property or a parameter.
#[derive(Debug, Default, Deserialize)]
pub struct Slot {
    /// Its type, as GDScript writes it.
    pub name: String,
    /// The type of the value that it has.
    pub now: Option<String>,
    /// The inspector's names for its numbers.
    pub choices: Option<String>,
}

/// Makes objects as `str_to_var` reads them. A node is only named.
struct Loader<'v>(&'v View);

impl Loader<'_> {
    fn require(&self, object: &Object, classes: &[Class]) -> Result<()> {
        require!(
            self.0.is_of(object, classes),
            InvalidInput,
            "value_type_mismatch: expected {}, but got a {}",
            Class::list(classes),
            object.class
        );
        Ok(())
    }
}

impl Objects for Loader<'_> {
    fn file(&mut self, path: &str, classes: &[Class]) -> Result<Value> {
        let path = self.0.path(path)?;
        self.require(&self.0.loaded(&path)?, classes)?;
        Ok(Value::wrapped("Resource", &format!("res://{path}")))
    }

    fn resource(&mut self, class: &str, properties: &Json, classes: &[Class]) -> Result<Value> {
        let (view, object) = (self.0, Object::of(class));
        let facts = view.classes();
        require!(
            facts.is(class, "Resource") && facts.get(class).is_some_and(|facts| facts.instantiable),
            InvalidInput,
            "unknown_class: `{class}` is no resource that the engine can make"
        );
        require!(
            !facts.is(class, "Script") && class != "GDExtension",
            PermissionDenied,
            "a {class} is code, and cannot be made here"
        );
        self.require(&object, classes)?;
        let mut values = Vec::new();
        for (key, given) in properties.as_object().into_iter().flatten() {
            let declared = view.declared(&object, key).ok_or_else(|| view.unknown_property(&object, key))?;
            values.push((
                declared.rank,
                key.clone(),
                convert(given, &declared.kind, self).map_err(|error| error.at(format_args!("`{key}`")))?,
            ));
        }
        values.sort_by_key(|(rank, ..)| *rank);
        Ok(Value::Object(class.into(), values.into_iter().map(|(_, key, value)| (key, value)).collect()))
    }

    fn node(&mut self, path: &str, _: &[Class]) -> Result<Value> {
        Ok(Value::wrapped("NodePath", path))
    }
}

impl View {
    /// A caller's value as `str_to_var` takes it, and whether it is the path of a node that is meant.
    pub fn live_value(&self, given: &Json, slot: &Slot) -> Result<(String, bool)> {
        let kind = match (&slot.choices, self.type_named(&slot.name, &Object::default())) {
            (Some(list), _) => Type::Choice(choices(list), false),
            (None, Type::Any) if slot.now.is_some() && tag(given).is_none() => {
                let alike = convert(
                    given,
                    &Type::builtin(slot.now.as_deref().unwrap_or_default()),
                    &mut Loader(self),
                );
                // Text is no reason to make text of a number.
                match alike.ok().filter(|value| value.as_str().is_none() || given.is_string()) {
                    Some(value) => return Ok((value.to_string(), false)),
                    None => Type::Unknown,
                }
            }
            (None, Type::Any) => Type::Unknown,
            (None, kind) => kind,
        };
        let value = convert(given, &kind, &mut Loader(self))?;
        Ok((value.to_string(), matches!(kind, Type::Node(_)) && value != Value::Null))
    }
}

/// How far an observed value is from a given one: the distance between numbers or vectors, and otherwise 0 or infinity.
pub fn distance(observed: &Value, given: &Json) -> Result<f64> {
    let (payload, flag) =
        (
            tag(given).map_or(given, |(_, payload)| payload),
            |is_same| if is_same { 0.0 } else { f64::INFINITY },
        );
    // The engine keeps most numbers in 32 bits.
    let apart = |a: f64, b: f64| if a as f32 == b as f32 && a.abs() < 1e7 { 0.0 } else { (a - b).abs() };
    let most = |each: Result<Vec<f64>>| each.map(|each| each.into_iter().fold(0.0, f64::max));
    Ok(match (observed, payload) {
        (Value::Null, _) | (_, Json::Null) => flag(*observed == Value::Null && payload.is_null()),
        (Value::Typed(_, content), _) => distance(content, given)?,
        (Value::Array(items), Json::Array(others)) if items.len() == others.len() => {
            most(items.iter().zip(others).map(|(item, other)| distance(item, other)).collect())?
        }
        (Value::Array(_), Json::Array(_)) => f64::INFINITY,
        (Value::Dictionary(entries), Json::Object(others)) => {
            let each = others.iter().map(|(key, other)| {
                observed.member(key).map_or(Ok(f64::INFINITY), |item| distance(item, other))
            });
            most(each.collect())?.max(flag(entries.len() == others.len()))
        }
        _ if let Some(number) = observed.as_f64() => apart(number, self::number(given)?),
        _ if let Some(name) = type_name(observed) => {
            let expected = convert(given, &Type::builtin(name), &mut super::NoObjects)?;
            let gaps =
                shape::numbers(observed).into_iter().zip(shape::numbers(&expected)).map(|(a, b)| apart(a, b));
            match shape::width(name) {
                Some(_) if name.starts_with("Vector") => gaps.map(|gap| gap * gap).sum::<f64>().sqrt(),
                Some(_) => gaps.fold(0.0, f64::max),
                None => flag(tagged(observed) == tagged(&expected)),
            }
        }
        // A resource or a node goes by its path.
        _ => {
            let path = payload
                .get("resource")
                .or(payload.get("path"))
                .unwrap_or(payload)
                .as_str()
                .map(|path| path.trim_start_matches("res://"));
            flag(
                observed.items().first().and_then(Value::as_str).map(|own| own.trim_start_matches("res://"))
                    == path,
            )
        }
    })
}

/// A caller's number, with or without a tag.
pub fn number(given: &Json) -> Result<f64> {
    shape::number(tag(given).map_or(given, |(_, payload)| payload)).ok_or_else(|| {
        error!(InvalidInput, "value_type_mismatch: expected a number, but got {:.120}", given.to_string())
    })
}

/// Whether a text has a part, an array an item, or a dictionary a key.
pub fn contains(observed: &Value, given: &Json) -> Result<bool> {
    let is_given = |item: &Value| distance(item, given).is_ok_and(|distance| distance == 0.0);
    match observed {
        Value::Typed(_, content) => contains(content, given),
        Value::Dictionary(entries) => Ok(entries.iter().any(|(key, _)| is_given(key))),
        _ if let Some(text) = observed.as_str() => Ok(text.contains(
            convert(given, &Type::builtin("String"), &mut super::NoObjects)?.as_str().unwrap_or_default(),
        )),
        _ if type_name(observed).is_some_and(|name| name.ends_with("Array")) => {
            Ok(observed.items().iter().any(is_given))
        }
        _ => Err(error!(InvalidInput, "`contains` needs a text, an array or a dictionary")),
    }
}
