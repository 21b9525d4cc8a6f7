//! An MCP toolset that reads and edits a Godot project, with godot-mcp's tools and more.
//!
//! Each call takes a fresh look at the project. Each change is one transaction, so a call that fails changes
//! nothing, unless its error is `uncertain`.

pub mod addon;
mod artifacts;
mod asked;
mod change;
mod context;
mod editor;
mod engine;
mod game;
mod launching;
mod methods;
mod options;
mod pictures;
mod prompts;
mod recipes;
mod repeats;
mod rewriting;
mod schema;
mod sessions;
mod status;
mod tool;
mod tools;
mod toolset;
mod usage;
mod verdict;
mod versions;
mod worker;
mod workspace;

pub use options::{Options, Profile, Start};
pub use toolset::GodotToolset;
pub use verdict::has_passed;

type Json = serde_json::Value;

/// The version of godot-mcp's contract that names and shapes follow.
pub const CONTRACT: &str = "0.5.0";
