use std::sync::{Arc, Mutex};

use serde_json::json;
use tokio::io::AsyncWriteExt;
use toolyard_mcp::{CallRecord, Observer, Options, Server};

use crate::{Client, text, workshop::Workshop};

#[derive(Default)]
struct Records(Mutex<Vec<String>>);

impl Observer for Records {
    fn observe(&self, record: &CallRecord<'_>) {
        self.0.lock().unwrap().push(format!("{} {}", record.tool.unwrap_or("?"), record.outcome.as_str()));
    }
}

impl Client {
    /// Starts `wait`, and returns once it runs.
    async fn start_waiting(&mut self, id: u32) {
        self.send(id, "tools/call", json!({"name": "wait", "_meta": {"progressToken": "p"}})).await;
        assert_eq!(
            self.receive().await["params"],
            json!({"progressToken": "p", "progress": 1.0, "message": "waiting", "total": 2.0})
        );
    }

    async fn cancel(&mut self, id: u32) {
        self.write(
            json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}})
                .to_string(),
        )
        .await;
    }
}

#[tokio::test]
async fn calls_run_side_by_side_and_a_cancelled_one_gets_no_reply() {
    let mut client = Client::new();
    client.start_waiting(1).await;
    client.start_waiting(2).await;
    client.cancel(1).await;
    assert_eq!(client.call("release", json!({})).await, "done");
    assert_eq!(client.receive().await["id"], 2);
    assert_eq!(client.request("ping", json!({})).await["id"], 0);
}

#[tokio::test]
async fn a_panic_costs_one_call() {
    let mut client = Client::new();
    client.start_waiting(1).await;
    assert!(client.call("panic", json!({})).await.starts_with("panic: the server hit an internal error"));
    client.call("release", json!({})).await;
    assert_eq!(text(&client.receive().await), "released");
}

#[tokio::test]
async fn calls_queue_up_to_a_limit() {
    let mut client = Client::with(|options| (options.max_running, options.max_queue) = (1, 1));
    client.start_waiting(1).await;
    client.send(2, "tools/call", json!({"name": "echo", "arguments": {"text": ""}})).await;
    assert_eq!(client.request("tools/call", json!({"name": "release"})).await["error"]["code"], -32000);
    client.cancel(1).await;
    assert_eq!(client.receive().await["id"], 2);
}

#[tokio::test]
async fn observers_hear_how_each_call_ended() {
    let records = Arc::new(Records::default());
    let mut client = Client::with(|options| options.observers.push(records.clone()));
    client.start_waiting(1).await;
    client.cancel(1).await;
    for name in ["release", "echo", "panic", "secret-name"] {
        client.request("tools/call", json!({"name": name})).await;
    }
    assert_eq!(
        *records.0.lock().unwrap(),
        ["wait cancelled", "release ok", "echo invalid", "panic panicked", "? invalid"]
    );
}

#[tokio::test(start_paused = true)]
async fn the_server_ends_with_its_input_after_answering_what_it_can() {
    let mut client = Client::new();
    client.start_waiting(1).await;
    client
        .input
        .write_all(br#"{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"media"}}"#)
        .await
        .unwrap();
    client.input.shutdown().await.unwrap();
    assert_eq!(client.receive().await["id"], 2);
    client.serving.await.unwrap().unwrap();
}

#[tokio::test]
async fn a_tool_answers_to_its_original_name_and_filters_hold_for_both() {
    for name in ["file.write", "file_write"] {
        assert_eq!(Client::new().call(name, json!({"what": "a"})).await, "write 1 of a");
        let reply = Client::with(|options| options.read_only = true)
            .request("tools/call", json!({"name": name}))
            .await;
        assert!(reply["error"]["message"].as_str().unwrap().contains("switched off"));
        let list = Client::with(|options| options.tools = Some(vec![name.into()]))
            .request("tools/list", json!({}))
            .await;
        assert_eq!(list["result"]["tools"].as_array().unwrap().len(), 1);
    }
    let mut options = Options::default();
    options.tools = Some(vec!["nope".into()]);
    assert_eq!(
        Server::new(Workshop::default(), options).err().unwrap().to_string(),
        "there is no tool called nope"
    );
}

#[tokio::test]
async fn log_messages_go_only_to_a_client_that_asked_for_their_level() {
    let mut client = Client::new();
    assert!(client.request("tools/call", json!({"name": "media"})).await["result"].is_object());
    client.request("logging/setLevel", json!({"level": "debug"})).await;
    assert_eq!(
        client.request("tools/call", json!({"name": "media"})).await["params"],
        json!({"level": "debug", "data": "detail"})
    );
    client.receive().await;
    let mut call = crate::stateless(json!({"name": "media"}));
    assert!(client.request("tools/call", call.clone()).await["result"].is_object());
    call["_meta"]["io.modelcontextprotocol/logLevel"] = "debug".into();
    assert_eq!(client.request("tools/call", call).await["method"], "notifications/message");
}
