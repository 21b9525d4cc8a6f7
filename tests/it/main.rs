//! The binary, as its users meet it.
#![allow(clippy::unwrap_used, clippy::needless_pass_by_value)]

mod api_answers;
mod api_credentials;
mod api_sources;
mod api_tools;
mod demo;
mod http_sessions;
mod http_transport;
mod stdio_transport;
#[path = "../support/mod.rs"]
mod support;
