//! The images of paints, and the thumbnail.

use bytes::Bytes;
use kurbo::Rect;
use serde_json::json;
use sha1::{Digest, Sha1};

use crate::{Color, Error, Record, Result, Scene, Value, container::Container, limits, record};

const META: &str = "meta.json";

/// An image's file, which is read only when it is asked for.
#[derive(Clone)]
pub struct Image {
    hash: Bytes,
    in_memory: Option<Bytes>,
    container: Container,
}

pub(crate) fn entry_name(hash: &Bytes) -> String {
    format!("images/{hash:x}")
}

impl Image {
    /// The SHA-1 of its file.
    pub fn hash(&self) -> &[u8] {
        &self.hash
    }

    /// Its file; `None` if the document lacks that.
    pub fn bytes(&self) -> Result<Option<Bytes>> {
        match &self.in_memory {
            Some(bytes) => Ok(Some(bytes.clone())),
            None => self.container.read(&entry_name(&self.hash)),
        }
    }
}

impl Scene<'_> {
    /// What a paint's `image` or `imageThumbnail` names.
    pub fn image(&self, image: &Value) -> Option<Image> {
        let (Value::Bytes(hash), document) = (&image["hash"], &self.document) else { return None };
        let in_memory =
            document.shared_blob(&image["dataBlob"]).or_else(|| document.images.get(hash).cloned());
        Some(Image { hash: hash.clone(), in_memory, container: document.container.clone() })
    }

    /// Adds an image file to the document, and returns a paint's `image` for it.
    pub fn add_image(&mut self, bytes: Vec<u8>) -> Result<Record> {
        if bytes.len() > limits::IMAGE_BYTES {
            return Err(Error::TooLarge(format!("an image may have {} MiB", limits::IMAGE_BYTES >> 20)));
        }
        let hash = Bytes::copy_from_slice(&Sha1::digest(&bytes));
        let image = record! {"hash": Value::Bytes(hash.clone()), "name": ""};
        match self.document.container {
            Container::Bare => {
                let blob = self.document.add_blob(bytes);
                self.document.image_blobs.insert(hash, blob);
                Ok(image.with("dataBlob", blob))
            }
            Container::Zip(_) => self.document.add_image(hash, bytes).map(|()| image),
        }
    }

    /// A paint's `image` for the one in the document that has this hash.
    pub fn find_image(&self, hash: &[u8]) -> Result<Option<Record>> {
        let (added, hash) =
            (self.document.image_blobs.get(hash).copied(), Value::Bytes(Bytes::copy_from_slice(hash)));
        let mut image = record! {"hash": &hash, "name": "", "dataBlob": added};
        if let (Container::Bare, Value::Bytes(sign)) = (&self.document.container, &hash) {
            let users =
                self.document.mentioning(&[sign.to_vec()]).into_iter().map(|guid| self.get(self.node(guid)));
            users.collect::<Value>().visit(&mut |_, value| {
                if value["hash"] == hash && !value["dataBlob"].is_absent() {
                    image = value.record();
                }
            });
        }
        let file = self.image(&image.clone().into()).map(|image| image.bytes()).transpose()?;
        Ok(file.flatten().map(|_| image))
    }
}

/// The picture by which a file is shown in lists.
pub struct Thumbnail {
    /// A PNG file.
    pub png: Vec<u8>,
    /// Its width and height.
    pub size: (u32, u32),
    /// The part of a page that it shows.
    pub region: Rect,
    /// That page's colour.
    pub background: Color,
}

impl Thumbnail {
    /// Its file, and the zip's metadata with its place. Metadata that cannot be read stays as it is.
    pub(crate) fn entries(self, zip: &Container) -> Vec<(String, Bytes)> {
        let (Self { png, size: (width, height), region, background: [r, g, b, a] }, old) =
            (self, zip.read(META));
        let meta = old.ok().flatten().and_then(|old| {
            let mut meta: serde_json::Value = serde_json::from_slice(&old).ok()?;
            meta.get_mut("client_meta")?.as_object_mut()?.extend([
                ("background_color".into(), json!({"r": r, "g": g, "b": b, "a": a})),
                ("thumbnail_size".into(), json!({"width": width, "height": height})),
                (
                    "render_coordinates".into(),
                    json!({"x": region.x0, "y": region.y0, "width": region.width(), "height": region.height()}),
                ),
            ]);
            Some((META.into(), meta.to_string().into()))
        });
        [("thumbnail.png".into(), png.into())].into_iter().chain(meta).collect()
    }
}
