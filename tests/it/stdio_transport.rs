//! The process on its standard streams.

use std::sync::mpsc;

use serde_json::json;

use crate::support::{Document, MockApi, Process, Stdio, call, message, toolyard};

/// An API that never answers, and reports each request that is given up.
pub(crate) fn silent_api() -> (MockApi, mpsc::Receiver<String>) {
    let (sender, given_up) = mpsc::channel();
    let api = MockApi::with(move |seen, wire| {
        wire.wait_for_hang_up();
        let _ = sender.send(seen.line.clone());
    });
    (api, given_up)
}

#[test]
fn cancelling_a_call_stops_its_request() {
    let (api, given_up) = silent_api();
    let mut server = Stdio::api(&Document::pets(), &api, &[]);
    server.send(&message(7, "tools/call", json!({"name": "listPets", "_meta": {"progressToken": 1}})));
    assert_eq!(server.receive()["params"]["message"], "waiting for the API");
    server.send(&json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 7}}));
    assert_eq!(given_up.recv_timeout(std::time::Duration::from_secs(20)).unwrap(), "GET /pets");
    assert_eq!(server.request(&message(8, "ping", json!({})))["id"], 8);
}

#[test]
fn the_process_ends_when_its_client_goes_even_in_mid_call() {
    let (api, _) = silent_api();
    let mut server = Stdio::api(&Document::pets(), &api, &[]);
    server.send(&call("listPets", json!({})));
    api.last();
    drop(server.process.child.stdin.take());
    assert!(server.process.wait().success());
}

#[test]
fn requests_from_a_file_are_answered_into_a_file_with_nothing_else() {
    let (api, document) = (MockApi::new(), Document::pets());
    let (input, output) = (Document::new(call("listPets", json!({}))), Document::new(""));
    let mut command = toolyard(&["api", "stdio", &document.path, "--base-url", &api.url]);
    command
        .stdin(std::fs::File::open(&input.path).unwrap())
        .stdout(std::fs::File::create(&output.path).unwrap());
    assert!(Process::start(&mut command).wait().success());
    let reply: serde_json::Value =
        serde_json::from_str(&std::fs::read_to_string(&output.path).unwrap()).unwrap();
    assert_eq!(crate::support::text(&reply), "{}");
}
