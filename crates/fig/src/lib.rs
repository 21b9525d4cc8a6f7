//! Reads, edits and writes Figma `.fig` files without loss.
//!
//! A [`Document`] is its records, kept as the bytes that they came in, under the file's own schema. A
//! [`Scene`] is one transaction on it: it decodes what it touches, expands instances, keeps layout,
//! text and geometry in step with each edit, and writes back only what changed.
//!
//! ```
//! use toolyard_fig::{Document, Fonts, Kind};
//!
//! let (mut document, fonts) = (Document::blank(), Fonts::default());
//! let mut scene = document.scene(&fonts);
//! let page = scene.pages()?[0];
//! let label = scene.create(Kind::Text, page, None)?;
//! scene.set_characters(label, "Hello")?;
//! scene.commit()?;
//!
//! let mut file = std::io::Cursor::new(Vec::new());
//! document.snapshot().write(&mut file)?;
//! assert!(Document::from_bytes(file.into_inner())?.node_count() > 2);
//! # Ok::<(), toolyard_fig::Error>(())
//! ```
//!
//! Fields have the names that they have in the file; `figma.kiwi` lists those that this crate writes.

mod canvas;
mod container;
mod document;
mod error;
mod fields;
mod geometry;
mod id;
mod image;
mod instance;
mod kind;
mod kiwi;
mod layout;
mod position;
mod scene;
mod text;
mod variables;

pub use container::is_figma_file;
pub use document::{Document, Snapshot};
pub use error::{Error, Result};
pub use fields::{Color, solid};
pub use geometry::{Area, Network, Region, Segment, Vertex, closed};
pub use id::{Guid, NodeId};
pub use image::{Image, Thumbnail};
pub use kind::Kind;
pub use kiwi::{Record, Value};
pub use layout::{Axis, Sizing, Track};
pub use scene::{Node, Scene};
pub use text::{FontName, Fonts, Letter};
pub use variables::{Binding, Variable, VariableValue};

/// Runs one level of a walk down a tree, on more stack if need be: how deep that goes is up to the file.
pub fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, level)
}

/// The most that a document may hold. Past these it is refused.
pub mod limits {
    /// Bytes of a canvas, packed or unpacked. Images outside it do not count.
    pub const CANVAS_BYTES: usize = 1 << 30;
    /// Bytes of one image.
    pub const IMAGE_BYTES: usize = 128 << 20;
    /// Bytes of a schema.
    pub const SCHEMA_BYTES: usize = 4 << 20;
    /// Nodes in a document, and layers that one transaction may reach, those inside instances included.
    pub const NODES: usize = 2_000_000;
    /// Parts of one node, such as glyphs and overrides. Decoded, each takes far more room than in the file.
    pub const NODE_PARTS: usize = 1_000_000;
    /// Layers inside one instance.
    pub const INSTANCE_LAYERS: usize = 100_000;
    /// Levels of nodes within nodes.
    pub const DEPTH: usize = 256;
    /// Characters in a text that is edited.
    pub const CHARACTERS: usize = 100_000;
    /// Vertices or segments in a network that is given.
    pub const PATH_POINTS: usize = 100_000;
    /// The size of any number that is written.
    pub const MAGNITUDE: f32 = 1e9;
}
