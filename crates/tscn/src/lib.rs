//! Reads and edits Godot's text formats: `.tscn`, `.tres`, `project.godot`, `.import` and export presets.
//!
//! A [`Document`] keeps every byte of its file, so it prints as it was read, and an edit changes its
//! own lines alone. New text is written as Godot 4 writes it, with the file's line ends.
//!
//! ```
//! use toolyard_tscn::{Dialect, Document, Value};
//!
//! let text = "[gd_scene format=3]\n\n[node name=\"Main\" type=\"Node2D\"] ; the root\n";
//! let mut scene = Document::parse(text, Dialect::Resource)?;
//! scene.sections_mut()[1].set("position", &Value::numbers("Vector2", [3.0, 4.5]));
//! assert_eq!(scene.to_string(), format!("{text}position = Vector2(3, 4.5)\n"));
//! # Ok::<(), toolyard_tscn::Error>(())
//! ```

mod cursor;
mod document;
mod entry;
mod error;
mod parse;
mod section;
mod uid;
mod value;

pub use document::{Dialect, Document};
pub use entry::Entry;
pub use error::Error;
pub use section::Section;
pub use uid::Uid;
pub use value::Value;

/// Levels of values within values. Godot itself writes no more than 100.
pub const MAX_NESTING: usize = 128;
