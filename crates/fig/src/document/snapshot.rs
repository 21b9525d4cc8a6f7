//! Writing a document.

use std::{
    io::{Seek, Write},
    sync::Arc,
};

use bytes::Bytes;

use super::{
    Document,
    message::{self, Outline},
};
use crate::{
    Result, Thumbnail,
    canvas::{Envelope, deflate},
    container::Container,
    error::damaged,
    image,
    kiwi::Schema,
};

/// A document's content at one moment. It is cheap to take, and can be written while edits go on.
#[derive(Clone)]
pub struct Snapshot {
    container: Container,
    envelope: Envelope,
    /// If it has been extended.
    schema: Option<Arc<Schema>>,
    outline: Outline,
    nodes: Vec<Bytes>,
    blobs: Vec<Bytes>,
    /// Those that were added and are in use, each after its hash.
    images: Vec<(Bytes, Bytes)>,
}

impl Document {
    /// Its content as it is now.
    pub fn snapshot(&self) -> Snapshot {
        // An unused blob of ours becomes empty, so that the others keep their numbers.
        let mut blobs = self.blobs[..self.file_blobs].to_vec();
        for &index in self.slots.iter().flatten().filter_map(|slot| slot.blobs.as_deref()).flatten() {
            blobs.resize(blobs.len().max(index + 1), Bytes::new());
            blobs[index] = self.blobs.get(index).cloned().unwrap_or_default();
        }
        let images = self.images.iter().filter(|(hash, _)| !self.mentioning(&[hash.to_vec()]).is_empty());
        Snapshot {
            images: images.map(|(hash, bytes)| (hash.clone(), bytes.clone())).collect(),
            container: self.container.clone(),
            envelope: self.envelope.clone(),
            schema: (self.schema.revision > 0).then(|| Arc::clone(&self.schema)),
            outline: self.outline.clone(),
            nodes: self.slots.iter().flatten().map(|slot| slot.bytes.clone()).collect(),
            blobs,
        }
    }
}

impl Snapshot {
    /// The canvas alone: everything but the images and the thumbnail. It is read back and compared
    /// before it is handed out.
    pub fn canvas(&self) -> Result<Vec<u8>> {
        let (mut envelope, data) =
            (self.envelope.clone(), message::join(&self.outline, &self.nodes, &self.blobs));
        if let Some(schema) = &self.schema {
            envelope.schema = deflate(&schema.encode())?.into();
        }
        let canvas = envelope.seal(&data)?;
        let (_, schema, unpacked) = Envelope::open(&canvas, usize::MAX)?;
        let (_, slots, _) = message::split(&Schema::decode(&schema)?, &unpacked)?;
        if unpacked != data || slots.len() != self.nodes.len() {
            return Err(damaged("what was about to be written did not read back the same"));
        }
        Ok(canvas)
    }

    /// The same nodes, in a new container.
    pub fn without_images(&self) -> Result<Self> {
        Ok(Self { container: Container::blank()?, ..self.clone() })
    }

    /// The whole file, in the container and the version that it came in.
    pub fn write(&self, out: impl Write + Seek) -> Result<()> {
        self.write_with(out, || None)
    }

    /// Like [`Snapshot::write`], with a new thumbnail if `draw` gives one. It runs while the canvas is packed.
    pub fn write_with(&self, out: impl Write + Seek, draw: impl FnOnce() -> Option<Thumbnail>) -> Result<()> {
        let (thumbnail, canvas) = std::thread::scope(|scope| {
            let canvas = scope.spawn(|| self.canvas());
            (draw(), canvas.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let mut canvas = canvas?;
        let mut entries: Vec<_> =
            self.images.iter().map(|(hash, bytes)| (image::entry_name(hash), bytes.clone())).collect();
        match (thumbnail, &self.container) {
            (None, _) => {}
            (Some(thumbnail), Container::Bare) => {
                self.envelope.replace_thumbnail(&mut canvas, &thumbnail.png)?
            }
            (Some(thumbnail), zip) => entries.extend(thumbnail.entries(zip)),
        }
        self.container.write(&canvas, &entries, out)
    }

    /// The hashes of the images that [`Snapshot::canvas`] needs, and the file that was opened lacks.
    pub fn added_images(&self) -> Vec<Vec<u8>> {
        self.images.iter().map(|(hash, _)| hash.to_vec()).collect()
    }
}
