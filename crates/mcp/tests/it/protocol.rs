use bytes::Bytes;
use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::{Value, json};
use toolyard_mcp::{Incoming, Message};

use crate::{Client, stateless};

#[tokio::test]
async fn initialize_agrees_on_a_revision() {
    let table = [
        ("2024-11-05", "2024-11-05"),
        ("2025-06-18", "2025-06-18"),
        ("2026-07-28", "2025-11-25"),
        ("1999", "2025-11-25"),
    ];
    for (wanted, agreed) in table {
        assert_eq!(Client::new().initialize(wanted, json!({})).await["result"]["protocolVersion"], agreed);
    }
    assert_eq!(
        Client::new().request("initialize", json!({})).await["result"]["serverInfo"]["name"],
        "toolyard"
    );
}

#[tokio::test]
async fn a_tool_is_listed_from_its_declaration_in_one_page() {
    let result = Client::new().request("tools/list", json!({})).await["result"].take();
    assert_eq!(result.as_object().unwrap().len(), 1);
    insta::assert_snapshot!(format!("{:#}", json!(result["tools"].as_array().unwrap()[..2])));
}

#[tokio::test]
async fn stateless_results_carry_their_extra_fields_and_older_ones_do_not() {
    let mut client = Client::new();
    let cacheable = [
        "server/discover",
        "tools/list",
        "prompts/list",
        "resources/list",
        "resources/templates/list",
        "resources/read",
    ];
    for method in cacheable {
        let result = client.request(method, stateless(json!({"uri": "a://b"}))).await["result"].take();
        assert_eq!(
            [&result["resultType"], &result["ttlMs"], &result["cacheScope"]],
            [&json!("complete"), &json!(0), &json!("private")]
        );
        assert_eq!(result["_meta"]["io.modelcontextprotocol/serverInfo"]["name"], "toolyard");
    }
    assert_eq!(client.request("ping", json!({})).await["result"], json!({}));
    assert_eq!(client.request("resources/list", json!({})).await["result"], json!({"resources": []}));
}

#[tokio::test]
async fn faults_get_their_codes() {
    let unknown_version = json!({"_meta": {"io.modelcontextprotocol/protocolVersion": "2030-01-01"}});
    let table = [
        ("nope", json!({}), -32601),
        ("ping", stateless(json!({})), -32601),
        ("server/discover", json!({}), -32602),
        ("tools/list", unknown_version, -32022),
        ("tools/call", json!({}), -32602),
        ("tools/call", json!([]), -32602),
        ("tools/call", json!({"name": "nope"}), -32602),
        ("resources/read", json!({"uri": "a://c"}), -32002),
        ("resources/read", stateless(json!({"uri": "a://c"})), -32602),
        ("prompts/get", json!({"name": "nope"}), -32602),
        ("prompts/get", json!({"name": "greet"}), -32602),
    ];
    let mut client = Client::new();
    for (method, params, code) in table {
        let reply = client.request(method, params).await;
        assert_eq!((&reply["id"], &reply["error"]["code"]), (&json!(0), &json!(code)), "{method}");
    }
}

#[tokio::test]
async fn a_bad_line_costs_only_itself() {
    let table: [(&[u8], i32); 8] = [
        (b"{nope", -32700),
        (b"{\"method\":\"\xff\"}", -32700),
        (&[b'['; 100_000], -32700),
        (b"3", -32600),
        (b"[]", -32600),
        (br#"{"id":1,"method":"ping"}"#, -32600),
        (br#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#, -32600),
        (&vec![b'x'; toolyard_mcp::stdio::MAX_LINE_BYTES + 1], -32600),
    ];
    let mut client = Client::new();
    for (line, code) in table {
        client.write(line).await;
        assert_eq!(client.receive().await["error"]["code"], code);
    }
    client.write("\r\n\u{feff}{\"jsonrpc\":\"2.0\",\"id\":\"é\",\"method\":\"ping\"}\r").await;
    assert_eq!(client.receive().await, json!({"jsonrpc": "2.0", "id": "é", "result": {}}));
}

#[tokio::test]
async fn only_the_revisions_with_batches_take_them() {
    let ping = |id| json!({"jsonrpc": "2.0", "id": id, "method": "ping"});
    let batch =
        json!([ping(1), {"jsonrpc": "2.0", "method": "notifications/initialized"}, ping(2)]).to_string();
    let mut client = Client::new();
    client.initialize("2025-03-26", json!({})).await;
    client.write(&batch).await;
    assert_eq!(
        client.receive().await.as_array().unwrap().iter().map(|reply| &reply["id"]).collect::<Vec<_>>(),
        [1, 2]
    );
    client.initialize("2025-06-18", json!({})).await;
    client.write(&batch).await;
    assert_eq!(client.receive().await["error"]["code"], -32600);
}

#[tokio::test]
async fn an_answer_has_only_the_blocks_that_its_revision_knows() {
    let table = [
        ("2024-11-05", vec!["resource"]),
        ("2025-03-26", vec!["audio"]),
        ("2025-06-18", vec!["audio", "resource_link"]),
    ];
    for (revision, expected) in table {
        let mut client = Client::new();
        client.initialize(revision, json!({})).await;
        let reply = client.request("tools/call", json!({"name": "media"})).await;
        assert_eq!(
            reply["result"]["content"]
                .as_array()
                .unwrap()
                .iter()
                .map(|block| &block["type"])
                .collect::<Vec<_>>(),
            expected
        );
    }
}

#[tokio::test]
async fn prompts_are_filled_in_and_completed() {
    let mut client = Client::new();
    let reply = client.request("prompts/get", json!({"name": "greet", "arguments": {"who": "you"}})).await;
    assert_eq!(reply["result"]["messages"][0]["content"]["text"], "Hello, you");
    let typing =
        json!({"ref": {"type": "ref/prompt", "name": "greet"}, "argument": {"name": "who", "value": "y"}});
    let completion = client.request("completion/complete", typing).await["result"]["completion"].take();
    assert_eq!(
        [&completion["values"][99], &completion["values"][100], &completion["hasMore"]],
        [&json!("y99"), &Value::Null, &json!(true)]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_request_is_never_taken_for_valid_unless_it_is(at in 0..90usize, length in 0..6usize, patch in "[\\[\\]{}\",:0\\\\n ]{0,4}") {
        let mut text = r#"{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"a","arguments":{"b":[1]},"_meta":{}}}"#.to_owned();
        text.replace_range(at..at + length, &patch);
        let parsed = Incoming::parse(&Bytes::from(text.clone()));
        match (parsed.messages(), serde_json::from_str::<Value>(&text)) {
            ([Message::Request(request)], Ok(value)) => prop_assert_eq!(Some(request.method()), value["method"].as_str()),
            ([message], Err(_)) => prop_assert!(matches!(message, Message::Invalid(_))),
            (messages, _) => prop_assert_eq!(messages.len(), 1),
        }
    }
}
