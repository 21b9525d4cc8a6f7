//! Kiwi, the binary format of a canvas. Values have no length, so nothing can be read or even
//! skipped without the schema that the file brings.

mod read;
mod schema;
mod value;
mod write;

pub use self::value::{Record, Value};
pub(crate) use self::{
    read::{Projection, Reader},
    schema::{Field, Schema, Type},
    write::{encode, write_uint},
};

#[cfg(test)]
mod tests;
