//! Godot's values.

mod read;
mod write;

use std::{fmt, str::FromStr};

pub(crate) use self::{
    read::{string, value},
    write::{Written, quoted},
};
use crate::{Error, cursor::Cursor};

/// A value, as the text has it.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// `7`.
    Int(i64),
    /// `7.0`, `1e-07`, `inf` or `nan`.
    Float(f64),
    /// `"text"`.
    String(String),
    /// A `StringName`: `&"text"`.
    Name(String),
    /// `[1, 2]`.
    Array(Vec<Value>),
    /// `{"key": 1}`. A key may be of any type.
    Dictionary(Vec<(Value, Value)>),
    /// A constructor and its arguments: `Vector2(1, 2)`, `NodePath("a/b")`, `ExtResource("1")` or a packed array.
    Call(String, Vec<Value>),
    /// An object's class and its properties: `Object(InputEventKey,"keycode":32)`.
    Object(String, Vec<(String, Value)>),
    /// An array or a dictionary with the types of its members: `Array[int]([1])`. A type is a
    /// [`Value::Class`] or a script's resource.
    Typed(Vec<Value>, Box<Value>),
    /// The name of a type, as [`Value::Typed`] has it.
    Class(String),
}

impl Value {
    /// A constructor of numbers, such as `Vector2` or `Color`.
    pub fn numbers(constructor: &str, numbers: impl IntoIterator<Item = f64>) -> Self {
        Self::Call(constructor.into(), numbers.into_iter().map(Self::Float).collect())
    }

    /// A constructor of one string, such as `NodePath` or `ExtResource`.
    pub fn wrapped(constructor: &str, text: &str) -> Self {
        Self::Call(constructor.into(), vec![text.into()])
    }

    /// The string in such a constructor.
    pub fn unwrapped(&self, constructor: &str) -> Option<&str> {
        match self {
            Self::Call(name, arguments) if name == constructor => arguments.first()?.as_str(),
            _ => None,
        }
    }

    /// An integer or a float.
    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Self::Int(number) => Some(*number as f64),
            Self::Float(number) => Some(*number),
            _ => None,
        }
    }

    /// The items of an array of any kind, or the arguments of a constructor.
    pub fn items(&self) -> &[Self] {
        match self {
            Self::Array(items) | Self::Call(_, items) => items,
            Self::Typed(_, content) => content.items(),
            _ => &[],
        }
    }

    /// A dictionary's entry or an object's property.
    pub fn member(&self, name: &str) -> Option<&Self> {
        match self {
            Self::Dictionary(entries) => {
                entries.iter().find(|(key, _)| key.as_str() == Some(name)).map(|(_, value)| value)
            }
            Self::Object(_, properties) => {
                properties.iter().find(|(key, _)| key == name).map(|(_, value)| value)
            }
            Self::Typed(_, content) => content.member(name),
            _ => None,
        }
    }

    /// Calls `visit` on it, and then on every value inside it, keys and types included.
    pub fn visit(&mut self, visit: &mut impl FnMut(&mut Self)) {
        visit(self);
        match self {
            Self::Array(items) => items.iter_mut().for_each(|item| item.visit(visit)),
            Self::Dictionary(entries) => {
                entries.iter_mut().flat_map(|(key, value)| [key, value]).for_each(|item| item.visit(visit))
            }
            Self::Object(_, properties) => properties.iter_mut().for_each(|(_, value)| value.visit(visit)),
            Self::Typed(types, content) => {
                types.iter_mut().chain([&mut **content]).for_each(|item| item.visit(visit))
            }
            _ => {}
        }
    }

    /// The text of a string or a name.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) | Self::Name(text) = self { Some(text) } else { None }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
}

impl FromStr for Value {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut cursor = Cursor::new(text);
        let value = value(&mut cursor)?;
        cursor.trivia();
        if cursor.rest().is_empty() { Ok(value) } else { Err(cursor.expected("the end of the value")) }
    }
}

/// As Godot 4 writes it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Written { value: self, newline: "\n" }.fmt(f)
    }
}
