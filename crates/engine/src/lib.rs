//! Finds, runs and supervises the Godot engine.
//!
//! Each engine runs under a guardian: a second copy of the program, which calls [`guard`]. When the pipe to that
//! closes, for whatever reason, it kills the engine and all that the engine started.

mod find;
mod guardian;
mod log;
mod process;
mod worker;

pub use find::Engine;
pub use guardian::guard;
pub use log::{Diagnostic, Frame, Log};
pub use process::{End, Process};
pub use worker::{Request, Worker};
