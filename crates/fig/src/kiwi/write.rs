//! Encoding.

use super::{
    Record, Schema, Type, Value,
    schema::{Field, Form},
};
use crate::{Error, Result, error::require};

/// `record` as the definition at `at`. The schema gains any field of ours that it needs.
pub(crate) fn encode(out: &mut Vec<u8>, schema: &mut Schema, at: usize, record: &Record) -> Result<()> {
    if schema.definitions[at].form == Form::Struct {
        for index in 0..schema.definitions[at].fields.len() {
            let field = schema.definitions[at].fields[index].clone();
            write_field(out, schema, &field, &record[&field.name])?;
        }
        return Ok(());
    }
    for (name, value) in record.fields() {
        let field = schema.require(at, name)?;
        write_uint(out, field.id.into());
        write_field(out, schema, &field, value)?;
    }
    out.push(0);
    Ok(())
}

fn write_field(out: &mut Vec<u8>, schema: &mut Schema, field: &Field, value: &Value) -> Result<()> {
    match value {
        _ if !field.is_list => write_value(out, schema, field, value),
        Value::Bytes(bytes) if field.kind == Type::Byte => {
            write_uint(out, bytes.len() as u64);
            out.extend_from_slice(bytes);
            Ok(())
        }
        Value::List(items) => {
            write_uint(out, items.len() as u64);
            items.iter().try_for_each(|item| write_value(out, schema, field, item))
        }
        _ => Err(mismatch(field)),
    }
}

fn write_value(out: &mut Vec<u8>, schema: &mut Schema, field: &Field, value: &Value) -> Result<()> {
    let is_enum = matches!(field.kind, Type::Defined(at) if schema.definitions[at].form == Form::Enum);
    match (field.kind, value) {
        (Type::Bool, Value::Bool(flag)) => out.push((*flag).into()),
        (Type::Byte, Value::Uint(number @ ..256)) => out.push(*number as u8),
        (Type::Int, Value::Int(number)) if i32::try_from(*number).is_err() => return Err(mismatch(field)),
        (Type::Int | Type::Int64, Value::Int(number)) => {
            write_uint(out, ((number << 1) ^ (number >> 63)) as u64)
        }
        (Type::Uint, Value::Uint(number @ ..=0xffff_ffff)) | (Type::Uint64, Value::Uint(number)) => {
            write_uint(out, *number)
        }
        (Type::Float, Value::Float(number)) => match number.to_bits().rotate_left(9).to_le_bytes() {
            [0, ..] => out.push(0),
            bytes => out.extend(bytes),
        },
        (Type::String, Value::Text(text)) => {
            require!(!text.contains('\0'), "{} cannot hold a NUL character", field.name);
            out.extend(text.bytes().chain([0]));
        }
        (Type::String, Value::Bytes(bytes)) if !bytes.contains(&0) => out.extend(bytes.iter().chain(&[0])),
        (Type::Defined(at), Value::Text(member)) if is_enum => {
            write_uint(out, schema.require(at, member)?.id.into())
        }
        (Type::Defined(_), Value::Uint(number)) if is_enum => write_uint(out, *number),
        (Type::Defined(at), Value::Record(record)) if !is_enum => encode(out, schema, at, record)?,
        _ => return Err(mismatch(field)),
    }
    Ok(())
}

fn mismatch(field: &Field) -> Error {
    Error::Invalid(format!("{} cannot hold that kind of value in this file", field.name))
}

/// A ninth byte, if it comes to that, carries eight bits.
pub(crate) fn write_uint(out: &mut Vec<u8>, mut number: u64) {
    for _ in 0..8 {
        if number < 128 {
            break;
        }
        out.push(number as u8 | 128);
        number >>= 7;
    }
    out.push(number as u8);
}
