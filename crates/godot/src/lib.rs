//! Reads and edits a Godot 4 project with no engine.
//!
//! A [`Project`] caches what it has parsed. Each piece of work takes a [`View`] of it, which notices what other
//! programs have changed. Edits are drafted in the view, and [`Journal::commit`] writes them all or none.
//!
//! ```no_run
//! use toolyard_godot::{Note, Project};
//!
//! let project = Project::open("my-game".as_ref(), None)?;
//! let journal = project.journal()?;
//! let mut view = project.view();
//! let rename = serde_json::json!({"op": "rename_node", "node": "Player", "name": "Hero"});
//! view.edit("main.tscn", vec![serde_json::from_value(rename)?])?;
//! journal.commit(view.changes(), &Note::default())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod caches;
pub mod classes;
mod draft;
mod edit;
mod error;
mod file;
mod graph;
mod index;
mod journal;
mod moving;
pub mod node_path;
mod object;
pub mod path;
mod project;
mod reference;
pub mod scene;
pub mod settings;
mod tree;
mod uid;
pub mod value;
mod view;

pub use draft::{Change, Remark};
pub use edit::{Compute, Invocation, Operation, Root, Selector, handle};
pub use error::{Code, Error, Result, nearest};
pub use file::{Content, File, Import, Kind, digest, sha256};
pub use graph::{Edge, Graph};
pub use index::{Ignored, Index};
pub use journal::{Entry, Journal, Note, Repeatable, Touched};
pub use object::{Object, Source};
pub use project::Project;
pub use reference::{Link, Reference};
pub use toolyard_gdscript::Name;
pub use tree::{Layer, Placed, Tree};
pub use view::View;

type Json = serde_json::Value;

/// The largest file that is read whole or written.
pub const MAX_FILE_BYTES: u64 = 256 << 20;
