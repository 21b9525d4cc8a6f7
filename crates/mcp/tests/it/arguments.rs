use serde_json::json;

use crate::{Client, text};

#[tokio::test]
async fn a_lossless_spelling_is_taken() {
    let table = [
        (
            json!({"text": 12, "count": "7", "ratio": "4.5", "loud": "true"}),
            r#"{"text":"12","count":7,"ratio":4.5,"loud":true}"#,
        ),
        (json!({"text": "1", "points": "[{\"x\": \"2\"}]"}), r#"{"text":"1","points":[{"x":2}]}"#),
        (json!({"text": "", "count": 5.0, "side": null}), r#"{"text":"","count":5}"#),
        (json!({"text": "", "id": "18446744073709551615"}), r#"{"text":"","id":18446744073709551615}"#),
        (json!("{\"text\": \"a\"}"), r#"{"text":"a"}"#),
    ];
    let mut client = Client::new();
    for (arguments, expected) in table {
        assert_eq!(client.call("echo", arguments).await, expected);
    }
}

#[tokio::test]
async fn anything_else_is_refused_by_name_with_the_shape_expected() {
    let table = [
        (json!({}), "`text` is required (a string)"),
        (json!({"text": 1.10}), "`text` must be a string, not a decimal number"),
        (
            json!({"text": "", "count": "007"}),
            "`count` must be an integer, at least 0, at most 255, not a string",
        ),
        (json!({"text": "", "count": 256}), "`count` must be an integer, at least 0, at most 255"),
        (json!({"text": "", "side": "up"}), r#"`side` must be one of "left", "right""#),
        (
            json!({"text": "", "points": [{"x": 1.5}]}),
            "`points[0].x` must be an integer, not a decimal number",
        ),
        (
            json!({"text": "", "points": {"x": 1}}),
            "`points` must be an array, each item an object with x, not an object",
        ),
        (
            json!({"text": "", "colour": 1}),
            "unknown: `colour` (known: text, count, id, ratio, loud, points, side)",
        ),
    ];
    let mut client = Client::new();
    for (arguments, expected) in table {
        let reply = client.request("tools/call", json!({"name": "echo", "arguments": arguments})).await;
        assert_eq!(
            (text(&reply), &reply["result"]["isError"]),
            (format!("echo: invalid arguments: {expected}"), &json!(true))
        );
    }
    assert!(client.call("release", json!({"x": 1})).await.contains("unknown: `x` (it takes none)"));
}

#[tokio::test]
async fn a_number_is_never_rounded() {
    let table = [
        ("18446744073709551616", false),
        ("0.1234567890123456789", false),
        ("9007199254740993.0", false),
        ("1e-999", false),
        ("1.5e300", true),
        ("0.10", true),
        ("-0.0", true),
    ];
    let mut client = Client::new();
    for (number, is_exact) in table {
        let params = format!(
            r#"{{"name":"echo","arguments":{{"text":"\"1234567890123456789012","ratio":{number}}}}}"#
        );
        client.write(format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{params}}}"#)).await;
        assert_eq!(
            !text(&client.receive().await).contains("more digits than can be carried"),
            is_exact,
            "{number}"
        );
    }
}
