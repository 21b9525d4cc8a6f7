//! Careful file handling: a [`Root`] that no path can leave, writes that happen whole or not at all,
//! and [private] files for our own state.

mod atomic;
pub mod private;
mod root;
mod staged;
mod stamp;

pub use root::{Error, Place, Root};
pub use stamp::{Stamp, mode};
