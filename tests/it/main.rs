//! The binary, as its users meet it.
#![allow(clippy::unwrap_used, clippy::needless_pass_by_value)]

mod access_modes;
mod api_answers;
mod api_credentials;
mod api_docs;
mod api_files;
mod api_security;
mod api_sources;
mod api_tools;
mod config;
mod demo;
mod design_code;
mod design_files;
mod design_http;
mod design_layout;
mod design_pictures;
mod design_scripts;
mod design_tools;
mod godot_analysis;
mod godot_files;
mod godot_journal;
mod godot_nodes;
mod godot_serving;
mod godot_values;
mod http_limits;
mod http_sessions;
mod http_transport;
mod oidc;
mod operations;
mod stdio_transport;
#[path = "../support/mod.rs"]
mod support;
mod tool_search;
