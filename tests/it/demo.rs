//! `toolyard demo`.

use serde_json::{Value, json};

use crate::support::{Document, Http, Response, Samples, call, eventually, outcome, text, toolyard};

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

#[test]
fn the_sample_design_and_game_are_served_and_a_folder_keeps_them() {
    let samples = Samples::new();
    let start = || {
        Http::start(
            samples.command("demo --port 0 --dir kept --profile editor").stdout(std::process::Stdio::null()),
        )
    };
    let server = start();
    let run = |path, name, arguments| {
        outcome(&Response::from(server.prepare("POST", path, Some(&call(name, arguments)), &[])).reply())
            .unwrap()
    };
    let id = run("/design/mcp", "open_file", json!({"path": "shed.fig"}))["document_id"].take();
    assert_eq!(run("/design/mcp", "find_nodes", json!({"type": "INSTANCE", "document_id": id}))["count"], 1);
    assert_eq!(run("/godot/mcp", "project.validate", json!({}))["data"]["valid"], true);
    assert_eq!(
        crate::support::Game::copy_of(&samples.path("kept/coin-run")).files(),
        crate::support::Game::sample().files()
    );

    run("/godot/mcp", "file.delete", json!({"path": "coin.gd"}));
    let (design, _again) = (samples.read("kept/shed.fig"), start());
    assert!(samples.read("kept/shed.fig") == design && !samples.path("kept/coin-run/coin.gd").exists());
}
