//! The top-level message, split into nodes and blobs and joined again.

use std::sync::Arc;

use bytes::Bytes;

use super::{Header, Slot};
use crate::{
    Error, Result, Value,
    error::damaged,
    kiwi::{Projection, Reader, Schema, Type, write_uint},
    limits,
};

/// The message without its nodes and blobs.
#[derive(Clone)]
pub(super) struct Outline {
    parts: Vec<Part>,
    /// The position of `NodeChange` in the schema.
    pub(super) node: usize,
    nodes_id: u32,
    /// Absent from a schema that has no blobs.
    blobs_id: Option<u32>,
}

#[derive(Clone, PartialEq)]
enum Part {
    /// A field with its id.
    Other(u32, Bytes),
    Nodes,
    Blobs,
}

pub(super) fn split(schema: &Schema, data: &Bytes) -> Result<(Outline, Vec<Option<Slot>>, Vec<Bytes>)> {
    let message = schema.find("Message").map(|at| &schema.definitions[at]);
    let listed = message.and_then(|message| message.field("nodeChanges")).filter(|field| field.is_list);
    let (Some(message), Some((Type::Defined(node), nodes_id))) =
        (message, listed.map(|field| (field.kind, field.id)))
    else {
        return Err(Error::NotFigma("its schema has no Message with nodeChanges"));
    };
    let mut outline =
        Outline { parts: Vec::new(), node, nodes_id, blobs_id: message.field("blobs").map(|field| field.id) };
    let (mut reader, mut slots, mut blobs) = (Reader::new(data), Vec::new(), Vec::new());
    let projection = Projection::new(schema, Header::FIELDS);
    while let id @ 1.. = reader.uint()? {
        let field = message
            .with_id(id)
            .ok_or_else(|| damaged(format!("it has the field {id}, which its schema lacks")))?;
        let part = if id == nodes_id {
            let count = reader.count()?;
            if count > limits::NODES {
                return Err(Error::TooLarge(format!(
                    "it has {count} nodes, over the limit of {}",
                    limits::NODES
                )));
            }
            slots.reserve(count);
            for _ in 0..count {
                let (record, bytes) = reader.spanned(|reader| reader.record(schema, node, &projection))?;
                slots.push(Some(Slot { bytes, header: Arc::new(Header::of(&record)), blobs: None }));
            }
            Part::Nodes
        } else if Some(id) == outline.blobs_id {
            let count = Some(reader.count()?).filter(|&count| count <= 8 * limits::NODES);
            let one = crate::kiwi::Field { is_list: false, ..field.clone() };
            for _ in 0..count.ok_or_else(|| Error::TooLarge("it has too many blobs".into()))? {
                let (blob, span) = reader.spanned(|reader| reader.field(schema, &one, &projection))?;
                match &blob["bytes"] {
                    Value::Bytes(bytes) if span.ends_with(bytes) => blobs.push(bytes.clone()),
                    _ => return Err(damaged("its blobs are not plain bytes")),
                }
            }
            Part::Blobs
        } else {
            Part::Other(id, reader.spanned(|reader| reader.skip_field(schema, field))?.1)
        };
        if outline.parts.len() > 1024 || (!matches!(part, Part::Other(..)) && outline.parts.contains(&part)) {
            return Err(damaged("it has a field twice"));
        }
        outline.parts.push(part);
    }
    Ok((outline, slots, blobs))
}

pub(super) fn join(outline: &Outline, nodes: &[Bytes], blobs: &[Bytes]) -> Vec<u8> {
    let mut data =
        Vec::with_capacity(nodes.iter().chain(blobs).map(|bytes| bytes.len() + 4).sum::<usize>() + 1024);
    let missing = (!blobs.is_empty() && !outline.parts.contains(&Part::Blobs)).then_some(&Part::Blobs);
    for part in outline.parts.iter().chain(missing) {
        match part {
            Part::Other(id, bytes) => {
                write_uint(&mut data, (*id).into());
                data.extend_from_slice(bytes);
            }
            Part::Nodes => {
                [outline.nodes_id.into(), nodes.len() as u64]
                    .into_iter()
                    .for_each(|number| write_uint(&mut data, number));
                nodes.iter().for_each(|node| data.extend_from_slice(node));
            }
            Part::Blobs => {
                [outline.blobs_id.unwrap_or_default().into(), blobs.len() as u64]
                    .into_iter()
                    .for_each(|number| write_uint(&mut data, number));
                for blob in blobs {
                    write_uint(&mut data, blob.len() as u64);
                    data.extend_from_slice(blob);
                }
            }
        }
    }
    data.push(0);
    data
}

impl Outline {
    /// Extends a schema that has no blobs.
    pub(super) fn allow_blobs(&mut self, schema: &mut Arc<Schema>) -> Result<()> {
        if let (None, Some(message)) = (self.blobs_id, schema.find("Message")) {
            self.blobs_id = Some(Arc::make_mut(schema).require(message, "blobs")?.id);
        }
        Ok(())
    }
}
