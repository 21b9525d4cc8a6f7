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
