//! Turning what a caller gives into a value of a declared type. Nothing is guessed, and nothing is lost.

use toolyard_tscn::Value;

use super::{Class, TAGS, Type, packed_item, shape, tagged, type_name};
use crate::{Error, Json, Result, error, nearest, require};

/// Where the objects in a value come from.
pub(crate) trait Objects {
    /// A reference to the file at `path`, which must be of one of `classes`.
    fn file(&mut self, path: &str, classes: &[Class]) -> Result<Value>;
    /// A reference to a new resource.
    fn resource(&mut self, class: &str, properties: &Json, classes: &[Class]) -> Result<Value>;
    /// A reference to the node at `path`.
    fn node(&mut self, path: &str, classes: &[Class]) -> Result<Value>;
}

/// For places that hold no objects.
pub(crate) struct NoObjects;

impl Objects for NoObjects {
    fn file(&mut self, _: &str, _: &[Class]) -> Result<Value> {
        Err(error!(InvalidInput, "a resource cannot go here; give its path as a string"))
    }

    fn resource(&mut self, _: &str, _: &Json, classes: &[Class]) -> Result<Value> {
        self.file("", classes)
    }

    fn node(&mut self, path: &str, _: &[Class]) -> Result<Value> {
        Ok(Value::wrapped("NodePath", path))
    }
}

/// A value whose type only it tells.
pub fn untyped(given: &Json) -> Result<Value> {
    convert(given, &Type::Any, &mut NoObjects)
}

/// The name of a tagged value's type, and its payload.
pub(super) fn tag(given: &Json) -> Option<(&'static str, &Json)> {
    let fields =
        given.as_object().filter(|fields| fields.keys().all(|key| key == "type" || key == "value"))?;
    let plain = |name: &str| name.replace('_', "").to_lowercase();
    let tag = plain(fields.get("type")?.as_str()?);
    let others = [("null", "null"), ("resource", "resource"), ("new_resource", "new_resource")];
    let (_, name) =
        TAGS.iter().chain(&others).find(|(known, name)| plain(known) == tag || plain(name) == tag)?;
    (fields.len() == 2 || *name == "null").then(|| (*name, &given["value"]))
}

/// Types that may stand for one another, where the value allows.
fn family(name: &str) -> &str {
    match name {
        "int" | "float" => "number",
        "String" | "StringName" | "NodePath" => "text",
        _ if name.ends_with("Array") => "Array",
        _ => name.strip_suffix('i').unwrap_or(name),
    }
}

fn mismatch(wanted: &Type, given: &Json) -> Error {
    let shape = match wanted {
        Type::Builtin(name) if shape::width(name).is_some() => format!(" ({})", shape::example(name)),
        Type::Resource(_) => {
            r#" (a res:// path, null, or {"type":"new_resource","value":{"class":…,"properties":{…}}})"#
                .into()
        }
        Type::Node(_) => " (a path from this node)".into(),
        _ => String::new(),
    };
    error!(InvalidInput, "value_type_mismatch: expected {wanted}{shape}, but got {:.120}", given.to_string())
}

pub(crate) fn convert(given: &Json, wanted: &Type, objects: &mut dyn Objects) -> Result<Value> {
    let wrong = || mismatch(wanted, given);
    let Some((name, payload)) = tag(given) else { return plain(given, wanted, objects)?.ok_or_else(wrong) };
    let classes = match wanted {
        Type::Resource(classes) => Some(classes.as_slice()),
        _ => wanted.is_free().then_some(&[][..]),
    };
    let converted = match name {
        "null" => plain(&Json::Null, if wanted.is_free() { &Type::Any } else { wanted }, objects)?,
        "resource" => classes
            .zip(payload.get("resource").unwrap_or(payload).as_str())
            .map(|(classes, path)| objects.file(path, classes))
            .transpose()?,
        "new_resource" => classes
            .zip(payload["class"].as_str())
            .map(|(classes, class)| objects.resource(class, &payload["properties"], classes))
            .transpose()?,
        _ if wanted.is_free() => Some(
            plain(payload, &Type::builtin(name), objects)?
                .ok_or_else(|| mismatch(&Type::builtin(name), payload))?,
        ),
        _ if family(name) == family(wanted.stored_as()) => plain(payload, wanted, objects)?,
        _ => None,
    };
    converted.ok_or_else(wrong)
}

/// `None` if `given` is not of the type at all.
fn plain(given: &Json, wanted: &Type, objects: &mut dyn Objects) -> Result<Option<Value>> {
    Ok(match (wanted, given) {
        (Type::Undeclared, _) | (Type::Unknown, Json::Array(_) | Json::Object(_)) => {
            return Err(error!(
                InvalidInput,
                r#"its type is not known here, so tag the value, as in {{"type":"vector2","value":[1,2]}}"#
            ));
        }
        (Type::Any | Type::Unknown | Type::Resource(_) | Type::Node(_), Json::Null) => Some(Value::Null),
        (Type::Any | Type::Unknown, _) => {
            let name = match given {
                Json::Bool(_) => "bool",
                Json::Number(number) if number.is_f64() => "float",
                Json::Number(_) => "int",
                Json::String(_) => "String",
                Json::Array(_) => "Array",
                _ => "Dictionary",
            };
            plain(given, &Type::builtin(name), objects)?
        }
        (Type::Builtin(name), _) if let Some(value) = scalar(name, given) => Some(value),
        (Type::Choice(choices, is_closed), _) => Some(choice(choices, *is_closed, given)?),
        (Type::Node(classes), Json::String(path)) => Some(objects.node(path, classes)?),
        (_, Json::String(text)) if let Some(meant) = respelled(text) => {
            Some(convert(&meant, wanted, objects)?)
        }
        (Type::Resource(classes), Json::String(path)) => Some(objects.file(path, classes)?),
        (Type::Builtin(name), Json::Array(items)) if let Some(item) = packed_item(name) => {
            packed(name, item, items)?
        }
        (Type::Array(item), Json::Array(items)) => {
            let each = items.iter().enumerate().map(|(at, given)| {
                convert(given, item, objects).map_err(|error| error.at(format_args!("item {at}")))
            });
            let content = Value::Array(each.collect::<Result<_>>()?);
            Some(typed(&[item], content, objects)?)
        }
        (Type::Dictionary(key, item), Json::Object(_) | Json::Array(_)) => {
            let mut entries = Vec::new();
            let named = given
                .as_object()
                .into_iter()
                .flatten()
                .map(|(name, value)| Some((name.as_str().into(), value)));
            let paired = given.as_array().into_iter().flatten().map(|pair| {
                pair.get(1).filter(|_| pair.get(2).is_none()).map(|value| (pair[0].clone(), value))
            });
            for entry in named.chain(paired) {
                let Some((name, value)): Option<(Json, _)> = entry else { return Ok(None) };
                entries.push((
                    convert(&name, key, objects)?,
                    convert(value, item, objects).map_err(|error| error.at(&name))?,
                ));
            }
            Some(typed(&[key, item], Value::Dictionary(entries), objects)?)
        }
        _ => None,
    })
}

/// What a model meant by a string where none is wanted: JSON, or a constructor as Godot writes it.
fn respelled(text: &str) -> Option<Json> {
    let as_json =
        serde_json::from_str(text).ok().filter(|meant: &Json| meant.is_array() || meant.is_object());
    as_json.or_else(|| {
        text.parse()
            .ok()
            .filter(|value| matches!(value, Value::Call(..)) && type_name(value).is_some())
            .map(|value| tagged(&value))
    })
}

fn integer(given: &Json) -> Option<i64> {
    let whole = || {
        shape::number(given)
            .filter(|number| number.fract() == 0.0 && number.abs() <= 9e15)
            .map(|number| number as i64)
    };
    given.as_i64().or_else(|| given.as_str()?.trim().parse().ok()).or_else(whole)
}

fn scalar(name: &str, given: &Json) -> Option<Value> {
    // Not a float, whose spelling is gone.
    let text = || {
        given
            .as_str()
            .map(String::from)
            .or_else(|| (given.is_i64() || given.is_boolean()).then(|| given.to_string()))
    };
    Some(match name {
        "bool" => Value::Bool(given.as_bool().or_else(|| given.as_str()?.parse().ok())?),
        "int" => Value::Int(integer(given)?),
        "float" => Value::Float(shape::number(given)?),
        "String" => Value::String(text()?),
        "StringName" => Value::Name(text()?),
        "NodePath" => Value::wrapped(name, given.as_str()?),
        _ => {
            let numbers = shape::width(name).and_then(|_| shape::read(name, given))?;
            let part = |number: f64| match name.ends_with('i') {
                true => (f64::from(number as i32) == number).then_some(Value::Int(number as i64)),
                false => ((number as f32).is_finite() == number.is_finite()).then_some(Value::Float(number)),
            };
            Value::Call(name.into(), numbers.into_iter().map(part).collect::<Option<_>>()?)
        }
    })
}

fn choice(choices: &[(crate::Name, i64)], is_closed: bool, given: &Json) -> Result<Value> {
    let plain = |name: &str| {
        name.chars()
            .filter(|character| character.is_alphanumeric())
            .flat_map(char::to_lowercase)
            .collect::<String>()
    };
    // Names such as `+Z` and `-Z` differ only in their signs.
    let named = || {
        let given = given.as_str()?.trim();
        let exact = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(given));
        let mut alike = choices.iter().filter(|(name, _)| plain(name) == plain(given));
        let only = alike.next().filter(|(_, first)| alike.all(|(_, other)| other == first));
        exact.or(only).map(|(_, number)| *number)
    };
    let number = integer(given)
        .filter(|number| !is_closed || choices.iter().any(|(_, known)| known == number))
        .or_else(named);
    number.map(Value::Int).ok_or_else(|| {
        let listed: Vec<_> =
            choices.iter().take(40).map(|(name, number)| format!("{number} ({name})")).collect();
        let hint = nearest(given.as_str().unwrap_or("?"), choices.iter().map(|(name, _)| name));
        error!(
            InvalidInput,
            "value_type_mismatch: expected one of {}, but got {:.120}{hint}",
            listed.join(", "),
            given.to_string()
        )
    })
}

fn packed(name: &str, item: &str, items: &[Json]) -> Result<Option<Value>> {
    let range = match name {
        "PackedByteArray" => 0..=255,
        "PackedInt32Array" => i32::MIN.into()..=i32::MAX.into(),
        _ => i64::MIN..=i64::MAX,
    };
    let mut flat = Vec::new();
    for (at, given) in items.iter().enumerate() {
        match convert(given, &Type::builtin(item), &mut NoObjects)
            .map_err(|error| error.at(format_args!("item {at}")))?
        {
            Value::Call(_, numbers) => flat.extend(numbers),
            value => {
                require!(
                    !matches!(value, Value::Int(number) if !range.contains(&number)),
                    InvalidInput,
                    "item {at}: {value} does not fit in a {name}"
                );
                flat.push(value);
            }
        }
    }
    Ok(Some(Value::Call(name.into(), flat)))
}

/// A container with the types of its members, where Godot writes those.
fn typed(types: &[&Type], content: Value, objects: &mut dyn Objects) -> Result<Value> {
    let mut written = Vec::new();
    for member in types {
        written.push(match member {
            Type::Resource(classes) if let [Class::Script(path)] = &classes[..] => objects.file(path, &[])?,
            Type::Resource(classes) if let [Class::Engine(name)] = &classes[..] => {
                Value::Class(name.to_string())
            }
            Type::Any | Type::Builtin(_) | Type::Choice(..) | Type::Array(_) | Type::Dictionary(..) => {
                Value::Class(member.stored_as().into())
            }
            _ => return Ok(content),
        });
    }
    Ok(if types.iter().all(|member| matches!(member, Type::Any)) {
        content
    } else {
        Value::Typed(written, content.into())
    })
}
