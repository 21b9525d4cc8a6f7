//! What the tests of the binary share: the process, a client for each transport, and a mock API.
#![allow(dead_code, unreachable_pub, unused_imports, reason = "each test crate uses a part")]

mod api;
mod design;
mod godot;
mod http;
mod issuer;
pub mod pictures;
mod process;
mod samples;
mod stdio;

use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub use self::{
    api::{MockApi, Seen, Wire},
    design::{Design, design, outcome},
    godot::{Game, Godot, files_in},
    http::{Http, Response},
    issuer::{Issuer, RESOURCE},
    process::{Process, failure, free_port, refusal, toolyard},
    samples::Samples,
    stdio::Stdio,
};

/// Polls until `check` gives something. The deadline only turns a hang into a failure.
#[track_caller]
pub fn eventually<T>(mut check: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = check() {
            return found;
        }
        assert!(started.elapsed() < Duration::from_secs(30), "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub fn message(id: u64, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

pub fn call(name: &str, arguments: Value) -> Value {
    message(1, "tools/call", json!({"name": name, "arguments": arguments}))
}

pub fn hello(revision: &str) -> Value {
    message(
        1,
        "initialize",
        json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}),
    )
}

/// A request as 2026-07-28 has it.
pub fn stateless(mut request: Value) -> Value {
    request["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"] = "2026-07-28".into();
    request["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
    request
}

#[track_caller]
pub fn text(reply: &Value) -> &str {
    reply["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {reply}"))
}

/// A document on disk, for as long as this lives.
pub struct Document {
    _folder: tempfile::TempDir,
    pub path: String,
}

impl Document {
    pub fn new(text: impl ToString) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().canonicalize().unwrap().join("api.yaml").display().to_string();
        std::fs::write(&path, text.to_string()).unwrap();
        Self { _folder: folder, path }
    }

    /// A file that only this user can read.
    pub fn private(text: &str) -> Self {
        let file = Self::new(text);
        #[cfg(unix)]
        std::fs::set_permissions(&file.path, std::os::unix::fs::PermissionsExt::from_mode(0o600)).unwrap();
        file
    }

    pub fn with_paths(paths: Value) -> Self {
        Self::new(json!({"openapi": "3.1.0", "paths": paths}))
    }

    pub fn pets() -> Self {
        Self::new(PETS)
    }
}

pub const PETS: &str = include_str!("pets.yaml");
