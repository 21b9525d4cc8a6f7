//! Decoding, and skipping.

use std::sync::Arc;

use bytes::Bytes;
use smol_str::SmolStr;

use super::{
    Record, Schema, Type, Value,
    schema::{Field, Form},
};
use crate::{Error, Result, error::damaged};

const NESTING: usize = 64;

/// Which fields of which messages to decode. Others are skipped; a message that is not named is decoded whole.
#[derive(Clone, Default)]
pub(crate) struct Projection(Vec<Vec<bool>>);

impl Projection {
    pub(crate) fn new(schema: &Schema, wanted: &[(&str, &[&str])]) -> Self {
        let marks = schema.definitions.iter().map(|definition| {
            let names = wanted.iter().find(|(name, _)| *name == definition.name);
            names.map(|(_, names)| {
                definition.fields.iter().map(|field| names.contains(&field.name.as_str())).collect()
            })
        });
        Self(marks.map(Option::unwrap_or_default).collect())
    }

    fn wants(&self, definition: usize, field: usize) -> bool {
        self.0.get(definition).is_none_or(|marks| marks.is_empty() || marks.get(field) == Some(&true))
    }
}

pub(crate) struct Reader<'b> {
    owner: &'b Bytes,
    rest: &'b [u8],
    depth: usize,
    /// Records inside the outermost one so far.
    parts: usize,
}

#[cold]
fn cut_short() -> Error {
    damaged("its data ends in the middle of a record")
}

impl<'b> Reader<'b> {
    pub(crate) fn new(bytes: &'b Bytes) -> Self {
        Self { owner: bytes, rest: bytes, depth: 0, parts: 0 }
    }

    /// What `read` gives, with the bytes that it went over.
    pub(crate) fn spanned<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Bytes)> {
        let start = self.rest;
        let value = read(self)?;
        Ok((value, self.owner.slice_ref(&start[..start.len() - self.rest.len()])))
    }

    #[inline]
    fn take(&mut self, length: usize) -> Result<&'b [u8]> {
        self.rest.split_off(..length).ok_or_else(cut_short)
    }

    #[inline]
    pub(crate) fn byte(&mut self) -> Result<u8> {
        self.rest.split_off_first().copied().ok_or_else(cut_short)
    }

    #[inline]
    pub(crate) fn uint(&mut self) -> Result<u32> {
        let mut number = 0;
        for shift in [0, 7, 14, 21, 28] {
            let byte = self.byte()?;
            number |= u32::from(byte & 127) << shift;
            if byte < 128 {
                break;
            }
        }
        Ok(number)
    }

    pub(crate) fn int(&mut self) -> Result<i32> {
        self.uint().map(|number| (number >> 1) as i32 ^ -((number & 1) as i32))
    }

    fn uint64(&mut self) -> Result<u64> {
        let mut number = 0;
        for shift in (0..56).step_by(7) {
            let byte = self.byte()?;
            number |= u64::from(byte & 127) << shift;
            if byte < 128 {
                return Ok(number);
            }
        }
        Ok(number | u64::from(self.byte()?) << 56)
    }

    #[inline]
    fn float(&mut self) -> Result<f32> {
        match self.byte()? {
            0 => Ok(0.0),
            exponent => self.take(3).map(|rest| {
                f32::from_bits(u32::from_le_bytes([exponent, rest[0], rest[1], rest[2]]).rotate_right(9))
            }),
        }
    }

    fn string(&mut self) -> Result<&'b [u8]> {
        let length = memchr::memchr(0, self.rest).ok_or_else(cut_short)?;
        self.take(length + 1).map(|text| &text[..length])
    }

    pub(super) fn name(&mut self) -> Result<SmolStr> {
        self.string().map(|text| String::from_utf8_lossy(text).into())
    }

    /// The length of a list. Each item takes a byte at least, so a false one is caught before memory is spent.
    pub(crate) fn count(&mut self) -> Result<usize> {
        Some(self.uint()? as usize).filter(|&count| count <= self.rest.len()).ok_or_else(cut_short)
    }

    pub(crate) fn record(&mut self, schema: &Schema, at: usize, projection: &Projection) -> Result<Record> {
        let mut fields =
            Vec::with_capacity(schema.definitions[at].fields.len().min(if self.depth == 0 { 32 } else { 6 }));
        self.each_field(schema, at, |reader, index, field| match projection.wants(at, index) {
            true => {
                reader.field(schema, field, projection).map(|value| fields.push((field.name.clone(), value)))
            }
            false => reader.skip_field(schema, field),
        })?;
        Ok(Record(Arc::new(fields)))
    }

    #[inline]
    fn each_field(
        &mut self,
        schema: &Schema,
        at: usize,
        mut each: impl FnMut(&mut Self, usize, &Field) -> Result<()>,
    ) -> Result<()> {
        let definition = &schema.definitions[at];
        self.parts = if self.depth == 0 { 0 } else { self.parts + 1 };
        if self.parts > crate::limits::NODE_PARTS {
            return Err(crate::error::too_many_parts());
        }
        self.depth += 1;
        if self.depth > NESTING || (definition.form == Form::Struct && definition.fields.is_empty()) {
            return Err(damaged(format!(
                "a {} is empty by its schema, or nested too deeply",
                definition.name
            )));
        }
        if definition.form == Form::Struct {
            definition.fields.iter().enumerate().try_for_each(|(index, field)| each(self, index, field))?;
        } else {
            while let id @ 1.. = self.uint()? {
                let unknown =
                    || damaged(format!("a {} has the field {id}, which its schema lacks", definition.name));
                let index = definition.position(id).ok_or_else(unknown)?;
                each(self, index, &definition.fields[index])?;
            }
        }
        self.depth -= 1;
        Ok(())
    }

    pub(crate) fn field(&mut self, schema: &Schema, field: &Field, projection: &Projection) -> Result<Value> {
        if !field.is_list {
            return self.value(schema, field.kind, projection);
        }
        match (self.count()?, field.kind) {
            (count, Type::Byte) => Ok(Value::Bytes(self.owner.slice_ref(self.take(count)?))),
            (count, kind) => (0..count).map(|_| self.value(schema, kind, projection)).collect(),
        }
    }

    fn value(&mut self, schema: &Schema, kind: Type, projection: &Projection) -> Result<Value> {
        Ok(match kind {
            Type::Bool => Value::Bool(self.byte()? != 0),
            Type::Byte => Value::Uint(self.byte()?.into()),
            Type::Int => Value::Int(self.int()?.into()),
            Type::Uint => Value::Uint(self.uint()?.into()),
            Type::Float => Value::Float(self.float()?),
            Type::Int64 => {
                self.uint64().map(|number| Value::Int((number >> 1) as i64 ^ -((number & 1) as i64)))?
            }
            Type::Uint64 => Value::Uint(self.uint64()?),
            Type::String => {
                let bytes = self.string()?;
                str::from_utf8(bytes).map_or_else(|_| Value::Bytes(self.owner.slice_ref(bytes)), Value::from)
            }
            Type::Defined(at) if schema.definitions[at].form == Form::Enum => {
                let number = self.uint()?;
                schema.definitions[at]
                    .with_id(number)
                    .map_or(number.into(), |member| member.name.clone().into())
            }
            Type::Defined(at) => self.record(schema, at, projection)?.into(),
        })
    }

    pub(crate) fn skip_field(&mut self, schema: &Schema, field: &Field) -> Result<()> {
        match (if field.is_list { self.count()? } else { 1 }, field.kind) {
            (count, Type::Bool | Type::Byte) => self.take(count).map(drop),
            (count, Type::Float) => (0..count).try_for_each(|_| self.float().map(drop)),
            (count, Type::String) => (0..count).try_for_each(|_| self.string().map(drop)),
            (count, Type::Int64 | Type::Uint64) => (0..count).try_for_each(|_| self.uint64().map(drop)),
            (count, Type::Defined(at)) if schema.definitions[at].form != Form::Enum => (0..count)
                .try_for_each(|_| {
                    self.each_field(schema, at, |reader, _, field| reader.skip_field(schema, field))
                }),
            (count, _) => (0..count).try_for_each(|_| self.uint().map(drop)),
        }
    }
}
