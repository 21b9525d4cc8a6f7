//! What the two echo servers and their benchmark agree on.
#![allow(dead_code, reason = "each of the three uses a part")]

use serde_json::{Value, json};

pub(crate) const TOKEN: &str = "a-token-of-the-usual-length-0123456789abcdef";

pub(crate) struct Launch {
    pub(crate) port: u16,
    pub(crate) tools: usize,
    pub(crate) has_sessions: bool,
}

impl Launch {
    pub(crate) fn read() -> anyhow::Result<Self> {
        let [_, port, tools, mode] = &std::env::args().collect::<Vec<_>>()[..] else {
            anyhow::bail!("usage: PORT TOOLS stateless|sessions");
        };
        Ok(Self { port: port.parse()?, tools: tools.parse()?, has_sessions: mode == "sessions" })
    }
}

/// The name, description and schema of each tool: about a kilobyte, as in a real API.
pub(crate) fn tools(count: usize) -> impl Iterator<Item = (String, String, Value)> {
    (0..count).map(|n| {
        let optional = (1..8).map(|field| {
            let description = format!("Option {field} of tool {n}. It changes nothing, and may be left out.");
            (format!("option_{field}"), json!({"type": "integer", "description": description}))
        });
        let properties: Value =
            [("text".into(), json!({"type": "string"}))].into_iter().chain(optional).collect();
        let schema = json!({"type": "object", "properties": properties, "required": ["text"]});
        (format!("echo_{n}"), "Answers with the text that it is given.".into(), schema)
    })
}
