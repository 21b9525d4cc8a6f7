//! The kernel, through its stdio transport.
#![allow(clippy::unwrap_used, clippy::needless_pass_by_value)]

mod arguments;
mod asking;
mod calls;
mod changes;
mod protocol;
mod workshop;

use std::time::Duration;

use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, Lines},
    task::JoinHandle,
};
use toolyard_mcp::{Options, Server};

use crate::workshop::Workshop;

struct Client {
    input: DuplexStream,
    output: Lines<BufReader<DuplexStream>>,
    serving: JoinHandle<std::io::Result<()>>,
}

impl Client {
    fn new() -> Self {
        Self::with(|_| {})
    }

    fn with(configure: impl FnOnce(&mut Options)) -> Self {
        let mut options = Options::default();
        configure(&mut options);
        let ((input, its_input), (output, its_output)) =
            (tokio::io::duplex(1 << 16), tokio::io::duplex(1 << 16));
        let server = Server::new(Workshop::default(), options).unwrap();
        let serving = tokio::spawn(toolyard_mcp::stdio::serve_on(server, its_input, its_output));
        Self { input, output: BufReader::new(output).lines(), serving }
    }

    async fn write(&mut self, line: impl AsRef<[u8]>) {
        self.input.write_all(&[line.as_ref(), b"\n"].concat()).await.unwrap();
    }

    async fn send(&mut self, id: impl Into<Value>, method: &str, params: Value) {
        self.write(
            json!({"jsonrpc": "2.0", "id": id.into(), "method": method, "params": params}).to_string(),
        )
        .await;
    }

    async fn receive(&mut self) -> Value {
        let line = tokio::time::timeout(Duration::from_secs(20), self.output.next_line()).await;
        serde_json::from_str(&line.unwrap().unwrap().unwrap()).unwrap()
    }

    async fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(0, method, params).await;
        self.receive().await
    }

    async fn initialize(&mut self, revision: &str, capabilities: Value) -> Value {
        self.request("initialize", json!({"protocolVersion": revision, "capabilities": capabilities})).await
    }

    /// The first text of a tool's answer.
    async fn call(&mut self, name: &str, arguments: Value) -> String {
        text(&self.request("tools/call", json!({"name": name, "arguments": arguments})).await)
    }
}

fn text(reply: &Value) -> String {
    reply["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {reply}")).into()
}

/// `params` as a request of 2026-07-28, from a client that can show forms.
fn stateless(mut params: Value) -> Value {
    params["_meta"]["io.modelcontextprotocol/protocolVersion"] = "2026-07-28".into();
    params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({"elicitation": {}});
    params
}
