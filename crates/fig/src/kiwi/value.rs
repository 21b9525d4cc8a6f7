//! Decoded values. Clones share their content until one is changed.

use std::{ops::Index, sync::Arc};

use bytes::Bytes;
use smol_str::SmolStr;

/// The value of a field.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub enum Value {
    /// The field is not there. Every field of a message may be absent.
    #[default]
    Absent,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Float(f32),
    /// A string, or the name of an enum's member.
    Text(SmolStr),
    /// An array of bytes, or a string that is not UTF-8.
    Bytes(Bytes),
    List(Arc<Vec<Value>>),
    Record(Record),
}

/// A message or a struct: its fields by name, in the order in which they came.
#[derive(Clone, Debug, Default)]
pub struct Record(pub(super) Arc<Vec<(SmolStr, Value)>>);

/// Builds a [`Record`]: `record! {"x": 1.0, "y": 2.0}`.
#[macro_export]
macro_rules! record {
    ($($name:literal: $value:expr),* $(,)?) => {
        $crate::Record::of([$(($name, $crate::Value::from($value))),*])
    };
}

impl Record {
    /// A record of those fields that are not absent.
    pub fn of(fields: impl IntoIterator<Item = (&'static str, Value)>) -> Self {
        let present = fields.into_iter().filter(|(_, value)| !value.is_absent());
        Self(Arc::new(present.map(|(name, value)| (SmolStr::new_static(name), value)).collect()))
    }

    /// Its fields.
    pub fn fields(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// Sets a field where it stands, or at the end. [`Value::Absent`] removes it.
    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        match (self.0.iter().position(|(known, _)| known == name), value.into()) {
            (None, Value::Absent) => {}
            (Some(at), Value::Absent) => drop(Arc::make_mut(&mut self.0).remove(at)),
            (Some(at), value) => Arc::make_mut(&mut self.0)[at].1 = value,
            (None, value) => Arc::make_mut(&mut self.0).push((name.into(), value)),
        }
    }

    /// The same, with one field set.
    #[must_use]
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.set(name, value);
        self
    }

    /// Keeps the fields that `keep` accepts.
    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        Arc::make_mut(&mut self.0).retain(|(name, _)| keep(name));
    }

    /// Sets each field that `other` has.
    pub fn overlay(&mut self, other: &Self) {
        other.fields().for_each(|(name, value)| self.set(name, value.clone()));
    }
}

impl Value {
    /// Whether the field is not there.
    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    /// Whether it is there and true.
    pub fn is_true(&self) -> bool {
        matches!(self, Self::Bool(true))
    }

    /// Whether it is there and false.
    pub fn is_false(&self) -> bool {
        matches!(self, Self::Bool(false))
    }

    /// Any finite number. Figma writes the others to mean "not set".
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Float(number) => number.is_finite().then_some(number.into()),
            Self::Int(number) => Some(number as f64),
            Self::Uint(number) => Some(number as f64),
            _ => None,
        }
    }

    /// The number, or `usual`.
    pub fn or(&self, usual: f64) -> f64 {
        self.number().unwrap_or(usual)
    }

    /// An unsigned integer.
    pub fn uint(&self) -> Option<u64> {
        if let Self::Uint(number) = self { Some(*number) } else { None }
    }

    /// An index, such as that of a blob or a character.
    pub fn index(&self) -> Option<usize> {
        self.uint()?.try_into().ok()
    }

    /// The text, or as much as is valid; empty for anything else.
    pub fn text(&self) -> &str {
        match self {
            Self::Text(text) => text,
            Self::Bytes(bytes) => bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()),
            _ => "",
        }
    }

    /// The items; none for anything else.
    pub fn list(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// The items that are records.
    pub fn records(&self) -> impl DoubleEndedIterator<Item = &Record> + Clone {
        self.list()
            .iter()
            .filter_map(|item| if let Self::Record(record) = item { Some(record) } else { None })
    }

    /// The record, or an empty one.
    pub fn record(&self) -> Record {
        if let Self::Record(record) = self { record.clone() } else { Record::default() }
    }

    /// Calls `each` with every field at any depth.
    pub(crate) fn visit(&self, each: &mut impl FnMut(&str, &Self)) {
        self.list().iter().for_each(|item| item.visit(each));
        if let Self::Record(record) = self {
            for (name, value) in record.fields() {
                each(name, value);
                value.visit(each);
            }
        }
    }
}

impl Index<&str> for Record {
    type Output = Value;

    fn index(&self, name: &str) -> &Value {
        static ABSENT: Value = Value::Absent;
        self.0.iter().find(|(known, _)| known == name).map_or(&ABSENT, |(_, value)| value)
    }
}

impl Index<&str> for Value {
    type Output = Self;

    fn index(&self, name: &str) -> &Self {
        static ABSENT: Value = Value::Absent;
        if let Self::Record(record) = self { &record[name] } else { &ABSENT }
    }
}

/// The order of fields does not count.
impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || (self.0.len() == other.0.len() && self.fields().all(|(name, value)| other[name] == *value))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Absent, Self::Absent) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Uint(a), Self::Uint(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a == b || (a.is_nan() && b.is_nan()),
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Bytes(a), Self::Bytes(b)) => a == b,
            (Self::List(a), Self::List(b)) => Arc::ptr_eq(a, b) || a == b,
            (Self::Record(a), Self::Record(b)) => a == b,
            _ => false,
        }
    }
}

macro_rules! conversions {
    ($($from:ty => |$name:ident| $value:expr),+ $(,)?) => {
        $(impl From<$from> for Value {
            fn from($name: $from) -> Self {
                $value
            }
        })+
    };
}

conversions! {
    bool => |flag| Self::Bool(flag),
    i32 => |number| Self::Int(number.into()),
    u32 => |number| Self::Uint(number.into()),
    usize => |number| Self::Uint(number as u64),
    f32 => |number| Self::Float(number),
    f64 => |number| Self::Float(number as f32),
    &str => |text| Self::Text(text.into()),
    String => |text| Self::Text(text.into()),
    SmolStr => |text| Self::Text(text),
    Record => |record| Self::Record(record),
    &Value => |value| value.clone(),
}

impl<T: Into<Self>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map(Into::into).unwrap_or_default()
    }
}

impl<T: Into<Self>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Into<Self>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(Arc::new(items.into_iter().map(Into::into).collect()))
    }
}
