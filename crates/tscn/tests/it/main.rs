//! The crate, through its public interface.
#![allow(clippy::unwrap_used)]

mod editing;
mod generated;
mod reading;
