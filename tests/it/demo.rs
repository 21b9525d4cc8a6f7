//! `toolyard demo`.

use serde_json::{Value, json};

use crate::support::{Document, Http, call, eventually, text, toolyard};

#[test]
fn the_demo_prints_a_configuration_and_every_tool_works() {
    let output = Document::new("");
    let server =
        Http::start(toolyard(&["demo", "--port", "0"]).stdout(std::fs::File::create(&output.path).unwrap()));
    eventually(|| {
        std::fs::read_to_string(&output.path)
            .unwrap()
            .contains(&format!("\"url\": \"{}\"", server.url()))
            .then_some(())
    });
    let run = |name, arguments| text(&server.post(&call(name, arguments), &[]).reply()).to_owned();
    let json = |name, arguments| serde_json::from_str::<Value>(&run(name, arguments)).unwrap();

    let id = json("addItem", json!({"name": "Ladder", "tags": ["tall"]}))["id"].take();
    assert_eq!(json("lendItem", json!({"id": id, "borrower": "next door"}))["borrower"], "next door");
    assert_eq!(json("listItems", json!({"available": false})), json!([json("getItem", json!({"id": id}))]));
    assert_eq!(run("returnItem", json!({"id": id})), "HTTP 204 No Content");
    assert_eq!(json("listItems", json!({"tag": "tall", "available": true}))[0]["name"], "Ladder");
    run("removeItem", json!({"id": id}));
    assert!(run("getItem", json!({"id": id})).starts_with("getItem: HTTP 404"));
}
