use serde_json::{Value, json};

use crate::{Client, stateless, text};

fn confirming() -> Client {
    Client::with(|options| options.confirm_writes = true)
}

fn write(what: &str) -> Value {
    stateless(json!({"name": "file_write", "arguments": {"what": what}}))
}

/// `call` again, with `action` as the answer to what `asked` wants.
fn answered(mut call: Value, asked: &Value, action: &str) -> Value {
    let questions = asked["result"]["inputRequests"].as_object().unwrap();
    call["inputResponses"] = questions.keys().map(|key| (key.clone(), json!({"action": action}))).collect();
    call["requestState"] = asked["result"]["requestState"].clone();
    call
}

impl Client {
    async fn answer(&mut self, question: &Value, action: &str) -> Value {
        assert_eq!(question["method"], "elicitation/create");
        self.write(json!({"jsonrpc": "2.0", "id": question["id"], "result": {"action": action}}).to_string())
            .await;
        self.receive().await
    }
}

#[tokio::test]
async fn one_tool_asks_in_both_eras() {
    let mut client = Client::new();
    client.initialize("2025-06-18", json!({"elicitation": {}})).await;
    let first = client.request("tools/call", json!({"name": "interview"})).await;
    let second = client.answer(&first, "accept").await;
    assert_eq!(text(&client.answer(&second, "decline").await), r#""accept" "decline""#);

    // Each round reaches another process.
    let call = stateless(json!({"name": "interview"}));
    let first = Client::new().request("tools/call", call.clone()).await;
    let second = Client::new().request("tools/call", answered(call.clone(), &first, "accept")).await;
    assert_eq!(
        text(&Client::new().request("tools/call", answered(call, &second, "decline")).await),
        r#""accept" "decline""#
    );
}

#[tokio::test]
async fn a_write_runs_only_once_the_person_has_seen_and_approved_it() {
    let mut client = confirming();
    client.initialize("2025-11-25", json!({"elicitation": {"form": {}}})).await;
    assert_eq!(client.call("release", json!({})).await, "done");
    for (action, expected) in
        [("decline", "did not approve"), ("cancel", "did not approve"), ("accept", "write 1 of a")]
    {
        let question =
            client.request("tools/call", json!({"name": "file_write", "arguments": {"what": "a"}})).await;
        assert_eq!(
            question["params"]["message"],
            "Allow file_write to run with these arguments?\n{\n  \"what\": \"a\"\n}"
        );
        assert!(text(&client.answer(&question, action).await).contains(expected));
    }
}

#[tokio::test]
async fn a_client_that_cannot_ask_cannot_write() {
    let mut client = confirming();
    for capabilities in [json!({}), json!({"elicitation": {"url": {}}})] {
        client.initialize("2025-11-25", capabilities).await;
        assert!(client.call("file_write", json!({"what": "a"})).await.contains("does not offer elicitation"));
    }
    let mut call = write("a");
    call["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
    assert_eq!(
        client.request("tools/call", call).await["error"]["data"],
        json!({"requiredCapabilities": {"elicitation": {}}})
    );
}

#[tokio::test]
async fn an_approval_covers_those_arguments_once_on_any_replica() {
    let asked = confirming().request("tools/call", write("a")).await;
    let mut replica = confirming();
    assert_eq!(
        replica.request("tools/call", answered(write("b"), &asked, "accept")).await["error"]["code"],
        -32602
    );
    let mut unasked = answered(write("b"), &asked, "accept");
    unasked.as_object_mut().unwrap().remove("requestState");
    assert_eq!(replica.request("tools/call", unasked).await["result"]["resultType"], "input_required");

    let approved = answered(write("a"), &asked, "accept");
    assert_eq!(text(&replica.request("tools/call", approved.clone()).await), "write 1 of a");
    assert_eq!(
        replica.request("tools/call", approved.clone()).await["result"]["resultType"],
        "input_required"
    );
    let mut keyed = Client::with(|options| {
        (options.confirm_writes, options.state_key) = (true, Some("another key".into()))
    });
    assert_eq!(keyed.request("tools/call", approved).await["error"]["code"], -32602);
}
