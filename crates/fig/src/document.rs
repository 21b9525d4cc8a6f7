//! A document: its records as bytes, and an index of how they hang together.

mod history;
mod index;
mod message;
mod snapshot;
#[cfg(test)]
mod tests;

use std::{collections::BTreeMap, fs::File, sync::Arc};

use bytes::Bytes;
use foldhash::HashMap;

pub use self::snapshot::Snapshot;
use self::{history::History, index::Index, message::Outline};
pub(crate) use self::{history::Step, index::Header};
use crate::{
    Fonts, Guid, Kind, Record, Result, Scene,
    canvas::Envelope,
    container::Container,
    kiwi::{self, Projection, Reader, Schema},
    record,
};

/// A Figma document.
pub struct Document {
    pub(crate) container: Container,
    /// Images that were added to a zip, by their hashes. They are saved only while a node uses them.
    pub(crate) images: BTreeMap<Bytes, Bytes>,
    /// The blobs of those that were added to a bare file.
    pub(crate) image_blobs: HashMap<Bytes, usize>,
    envelope: Envelope,
    schema: Arc<Schema>,
    outline: Outline,
    /// In the file's order. A deleted node leaves its place empty, so that an undo can put it back.
    slots: Vec<Option<Slot>>,
    pub(crate) index: Index,
    blobs: Vec<Bytes>,
    /// How many blobs the file had. The others are ours, and are saved only while a node uses them.
    file_blobs: usize,
    added_blobs: HashMap<Bytes, usize>,
    next_guid: Guid,
    history: History,
    /// Of its nodes and blobs.
    bytes: usize,
    container_bytes: usize,
    budget: usize,
}

#[derive(Clone)]
pub(crate) struct Slot {
    bytes: Bytes,
    header: Arc<Header>,
    /// The blobs of ours that it uses.
    blobs: Option<Arc<[usize]>>,
}

impl Document {
    /// Opens a `.fig` file. A large one is read from again when it is saved, for its images.
    pub fn open(file: File) -> Result<Self> {
        Self::open_within(file, usize::MAX)
    }

    /// Like [`Document::open`], but refuses a canvas that unpacks to more than `bytes`, before it does.
    pub fn open_within(file: File, bytes: usize) -> Result<Self> {
        Container::open(file).and_then(|(container, canvas)| Self::new(container, &canvas, bytes))
    }

    /// Opens a `.fig` file with another canvas in place of its own; see [`Snapshot::canvas`].
    pub fn open_with_canvas(file: File, canvas: &[u8]) -> Result<Self> {
        Self::new(Container::open(file)?.0, canvas, usize::MAX)
    }

    /// Reads a `.fig` file from memory.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        Container::from_bytes(bytes.into())
            .and_then(|(container, canvas)| Self::new(container, &canvas, usize::MAX))
    }

    /// A document with one empty page.
    pub fn blank() -> Self {
        let made = || {
            let (mut schema, mut data) = (Schema::own().clone(), Vec::new());
            let root = record! {"guid": Guid(0, 0), "phase": "CREATED", "type": "DOCUMENT", "name": "Document", "visible": true, "opacity": 1.0, "documentColorProfile": "SRGB"};
            let place = record! {"guid": Guid(0, 0), "position": "!"};
            let page = crate::scene::usual(Kind::Page)
                .with("guid", Guid(0, 1))
                .with("parentIndex", place)
                .with("name", "Page 1");
            let message = record! {"type": "NODE_CHANGES", "sessionID": 0u32, "ackID": 0u32, "nodeChanges": vec![root, page], "blobs": Vec::<Record>::new()};
            let definition = schema.find("Message").unwrap_or_default();
            kiwi::encode(&mut data, &mut schema, definition, &message)?;
            Self::assemble(Container::blank()?, Envelope::new(&schema.encode())?, schema, &data.into())
        };
        made().expect("a blank document fits our own schema")
    }

    fn new(container: Container, canvas: &[u8], limit: usize) -> Result<Self> {
        let (envelope, schema, data) = Envelope::open(canvas, limit)?;
        Self::assemble(container, envelope, Schema::decode(&schema)?, &data)
    }

    fn assemble(container: Container, envelope: Envelope, schema: Schema, data: &Bytes) -> Result<Self> {
        let (outline, slots, blobs) = message::split(&schema, data)?;
        let index = Index::new(&slots)?;
        // A session of our own, since references may remain to deleted nodes of the file's sessions.
        let sessions =
            slots.iter().flatten().map(|slot| slot.header.guid.0).filter(|&session| session < 1 << 31);
        Ok(Self {
            next_guid: Guid(sessions.max().unwrap_or_default() + 1, 1),
            bytes: data.len(),
            container_bytes: container.memory(),
            budget: usize::MAX,
            file_blobs: blobs.len(),
            images: BTreeMap::new(),
            image_blobs: HashMap::default(),
            added_blobs: HashMap::default(),
            history: History::default(),
            schema: Arc::new(schema),
            container,
            envelope,
            outline,
            slots,
            index,
            blobs,
        })
    }

    /// Begins a transaction. Unless it is committed, it changes nothing.
    pub fn scene<'d>(&'d mut self, fonts: &'d Fonts) -> Scene<'d> {
        Scene::new(self, fonts)
    }

    /// How many nodes it has. Layers inside instances are not nodes of their own.
    pub fn node_count(&self) -> usize {
        self.index.len()
    }

    /// Roughly the bytes of memory that it takes.
    pub fn memory(&self) -> usize {
        self.content_memory() + self.history.memory() + 100 * (self.slots.len() - self.node_count())
    }

    /// Refuses edits from now on that would have its content take more memory than this.
    pub fn limit_memory(&mut self, bytes: usize) {
        self.budget = bytes;
    }

    fn content_memory(&self) -> usize {
        const SCHEMA: usize = 256 << 10;
        SCHEMA + self.bytes + self.container_bytes + 300 * self.node_count() + 64 * self.blobs.len()
    }

    /// Every record, in the file's order.
    pub fn records(&self) -> impl Iterator<Item = Record> {
        self.slots.iter().flatten().map(|slot| self.decode(slot))
    }

    /// The blob that a field such as `commandsBlob` names.
    pub fn blob(&self, index: &crate::Value) -> &[u8] {
        index.index().and_then(|index| self.blobs.get(index)).map_or(&[], |blob| blob)
    }

    pub(crate) fn shared_blob(&self, index: &crate::Value) -> Option<Bytes> {
        self.blobs.get(index.index()?).cloned()
    }

    pub(crate) fn add_image(&mut self, hash: Bytes, bytes: Vec<u8>) -> Result<()> {
        if !self.images.contains_key(&hash) {
            self.check_memory(bytes.len())?;
            self.container_bytes += bytes.len();
            self.images.insert(hash, bytes.into());
        }
        Ok(())
    }

    fn check_memory(&self, more: usize) -> Result<()> {
        // With a margin for the lengths that stand between blobs.
        let most = self.budget.min(crate::limits::CANVAS_BYTES / 16 * 15);
        if self.content_memory() + more > most {
            return Err(crate::Error::TooLarge(format!(
                "the document would take more than its limit of {} MiB",
                most >> 20
            )));
        }
        Ok(())
    }

    /// Blobs are shared between nodes, so they are only ever added.
    pub(crate) fn add_blob(&mut self, bytes: Vec<u8>) -> usize {
        *self.added_blobs.entry(bytes.into()).or_insert_with_key(|bytes| {
            self.bytes += bytes.len();
            self.blobs.push(bytes.clone());
            self.blobs.len() - 1
        })
    }

    /// An id that no node has, and none of `taken`. Modes and tracks have ids too, and a session may have made only those.
    pub(crate) fn new_guid(&mut self, taken: &[Guid]) -> Guid {
        loop {
            self.next_guid.1 += 1;
            if self.header(self.next_guid).is_none() && !taken.contains(&self.next_guid) {
                return self.next_guid;
            }
        }
    }

    fn slot(&self, guid: Guid) -> Option<&Slot> {
        self.slots[self.index.slot(guid)?].as_ref()
    }

    pub(crate) fn header(&self, guid: Guid) -> Option<&Header> {
        self.slot(guid).map(|slot| &*slot.header)
    }

    pub(crate) fn record(&self, guid: Guid) -> Option<Record> {
        self.slot(guid).map(|slot| self.decode(slot))
    }

    /// A slot's bytes were checked when they were read or written, so this does not fail.
    fn decode(&self, slot: &Slot) -> Record {
        Reader::new(&slot.bytes)
            .record(&self.schema, self.outline.node, &Projection::default())
            .unwrap_or_default()
    }

    /// Whether the file's own Figma knew this field of a node.
    pub(crate) fn knows(&self, field: &str) -> bool {
        self.schema.definitions[self.outline.node].field(field).is_some()
    }

    /// The nodes whose bytes hold any of `signs`: a quick way to the few that may refer to something.
    pub(crate) fn mentioning(&self, signs: &[Vec<u8>]) -> Vec<Guid> {
        // With too many signs for one automaton, any node may hold one.
        let finder = aho_corasick::AhoCorasick::new(signs).ok();
        let mentions = |slot: &&Slot| finder.as_ref().is_none_or(|finder| finder.is_match(&slot.bytes[..]));
        self.slots.iter().flatten().filter(mentions).map(|slot| slot.header.guid).collect()
    }

    /// Writes a node, or with `None` deletes it. `step` remembers what was there.
    pub(crate) fn put(&mut self, guid: Guid, record: Option<&Record>, step: &mut Step) -> Result<()> {
        let slot = record.map(|record| self.encode(record)).transpose()?;
        let at = self.index.slot(guid).unwrap_or(self.slots.len());
        if at == self.slots.len() {
            if self.node_count() >= crate::limits::NODES {
                return Err(crate::Error::TooLarge(format!(
                    "a document may have {} nodes",
                    crate::limits::NODES
                )));
            }
            self.slots.push(None);
        }
        if self.slots[at].as_ref().map(|old| &old.bytes) != slot.as_ref().map(|new| &new.bytes) {
            let before = self.bytes;
            let old = self.swap(at, slot);
            step.remember(at, old);
            if self.bytes > before {
                self.check_memory(0)?;
            }
        }
        Ok(())
    }

    fn encode(&mut self, record: &Record) -> Result<Slot> {
        let (mut bytes, mut blobs) = (Vec::with_capacity(256), Vec::new());
        let mut parts = 0;
        kiwi::encode(&mut bytes, Arc::make_mut(&mut self.schema), self.outline.node, record)?;
        crate::Value::from(record.clone()).visit(&mut |name, value| {
            parts += 1;
            blobs.extend(value.index().filter(|&index| index >= self.file_blobs && name.ends_with("Blob")));
        });
        if parts > crate::limits::NODE_PARTS {
            return Err(crate::error::too_many_parts());
        }
        if !blobs.is_empty() {
            self.outline.allow_blobs(&mut self.schema)?;
        }
        let blobs = (!blobs.is_empty()).then(|| blobs.into());
        Ok(Slot { bytes: bytes.into_boxed_slice().into(), header: Arc::new(Header::of(record)), blobs })
    }

    fn swap(&mut self, at: usize, new: Option<Slot>) -> Option<Slot> {
        let size = |slot: &Option<Slot>| slot.as_ref().map_or(0, |slot| slot.bytes.len());
        self.bytes = (self.bytes + size(&new)).saturating_sub(size(&self.slots[at]));
        let old = std::mem::replace(&mut self.slots[at], new);
        self.index.replace(
            at,
            old.as_ref().map(|slot| &slot.header),
            self.slots[at].as_ref().map(|slot| &slot.header),
        );
        old
    }
}
