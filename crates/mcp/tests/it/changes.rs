use serde_json::{Value, json};

use crate::{Client, stateless};

/// The notifications that `grow` causes.
async fn grow(client: &mut Client, expected: usize) -> Vec<Value> {
    client.send(0, "tools/call", json!({"name": "grow"})).await;
    let mut messages = Vec::new();
    for _ in 0..=expected {
        messages.push(client.receive().await);
    }
    assert_eq!(
        client.call("new", json!({})).await,
        "done",
        "the new tool works at once, and nothing else was sent"
    );
    messages.into_iter().filter(|message| message["id"].is_null()).collect()
}

#[tokio::test]
async fn a_client_that_shook_hands_hears_of_lists_and_of_what_it_subscribed_to() {
    let mut client = Client::new();
    client.initialize("2025-11-25", json!({})).await;
    client.request("resources/subscribe", json!({"uri": "a://b"})).await;
    let heard = grow(&mut client, 3).await;
    let expected = [
        "notifications/prompts/list_changed",
        "notifications/resources/updated",
        "notifications/tools/list_changed",
    ];
    assert_eq!(heard.iter().map(|message| &message["method"]).collect::<Vec<_>>(), expected);
    assert_eq!(heard[1]["params"]["uri"], "a://b");
    client.request("resources/unsubscribe", json!({"uri": "a://b"})).await;
    assert_eq!(grow(&mut client, 2).await.len(), 2);
}

#[tokio::test]
async fn a_listener_hears_only_what_it_asked_for() {
    let mut client = Client::new();
    let wanted = json!({"toolsListChanged": true, "resourceSubscriptions": ["a://b"]});
    client.send("sub", "subscriptions/listen", stateless(json!({"notifications": wanted}))).await;
    let tag = json!({"io.modelcontextprotocol/subscriptionId": "sub"});
    assert_eq!(client.receive().await["params"], json!({"_meta": tag, "notifications": wanted}));
    let heard = grow(&mut client, 2).await;
    assert_eq!(
        heard.iter().map(|message| &message["params"]).collect::<Vec<_>>(),
        [&json!({"_meta": tag, "uri": "a://b"}), &json!({"_meta": tag})]
    );
}
