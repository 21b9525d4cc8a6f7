//! Finds, runs and supervises the Godot engine, and talks to our scripts in it.
//!
//! Each engine runs under a guardian: a second copy of the program, which calls [`guard`]. When the pipe to that
//! closes, for whatever reason, it kills the engine and, on Unix, all that the engine started.

mod bridge;
mod deadline;
mod find;
mod framed;
mod guardian;
mod guest;
mod launch;
mod link;
mod log;
mod process;
mod screen;
pub mod scripts;

pub use bridge::{Bridge, Hello};
pub use deadline::{Deadline, Withdrawal};
pub use find::Engine;
pub use framed::Framed;
pub use guardian::{guard, scratch_folder};
pub use guest::Guest;
pub use launch::Launch;
pub use link::{Fault, Link, Reply, refusal};
pub use log::{Diagnostic, Frame, Log, Transcript};
pub use process::{End, Process};
pub use screen::Screen;
