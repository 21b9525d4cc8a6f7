//! `toolyard tools` and `toolyard call`: a toolset in this process, for shells and CI.

mod arguments;
mod call;
mod design;
mod files;
mod godot;
mod request;
mod session;
mod table;
mod tools;

pub(crate) use self::{call::Call, session::Session, tools::Tools};
