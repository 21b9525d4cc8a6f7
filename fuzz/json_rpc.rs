//! The JSON-RPC envelope: whatever lines come in, what goes out is JSON-RPC on one line, and no tool panics.
#![no_main]

use std::sync::{Arc, LazyLock};

use bytes::Bytes;
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};
use toolyard_mcp::{Answer, Caller, Effect, Exchange, Incoming, Options, Server, Tool, Toolset};

struct Echo;

/// Repeats its arguments.
#[derive(serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
struct Arguments {
    text: String,
    count: Option<u32>,
    sizes: Option<Vec<f64>>,
    other: Option<Value>,
}

impl Toolset for Echo {
    fn tools(self: Arc<Self>) -> Vec<Tool> {
        let echo = async |(), given: Arguments, _| Ok(Answer::text(serde_json::to_string(&given)?));
        vec![Tool::new("echo", Effect::Read, &(), echo)]
    }
}

static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| Builder::new_current_thread().enable_time().build().expect("a runtime"));
static SERVER: LazyLock<Server> = LazyLock::new(|| {
    let mut options = Options::default();
    options.tool_search = true;
    let server = Server::new(Echo, options).expect("no tool is named");
    // Or a subscription would wait for ever.
    server.close();
    server
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let peer = Some(Arc::default());
    for line in input.split(|&byte| byte == b'\n') {
        let exchange = Exchange { caller: Caller::local(), peer: peer.clone(), outbox: None, revision: None };
        let incoming = Incoming::parse(&Bytes::copy_from_slice(line));
        let Some(reply) = RUNTIME.block_on(async { SERVER.handle(incoming, exchange).reply().await }) else {
            continue;
        };
        let bytes: Vec<u8> = reply.frame.into_parts().flatten().collect();
        assert!(!bytes.contains(&b'\n'));
        serde_json::from_slice::<&serde_json::value::RawValue>(&bytes).expect("a reply is JSON");
    }
});
