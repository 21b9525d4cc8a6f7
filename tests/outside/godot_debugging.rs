//! The language server and the debugger of an editor that the server starts.

use serde_json::{Value, json};

use crate::{
    godot::{has, processes, sample, serve},
    support::{Godot, eventually},
};

const COUNTER: &str = "extends Node\n\nfunc _ready():\n\tvar total := add(20, 1)\n\tprint('total ', total)\n\nfunc add(a: int, b: int) -> int:\n\tvar sum := a + b\n\tvar unused := Vector2(1, 2)\n\treturn sum * 2\n";

#[track_caller]
fn order(godot: &mut Godot, command: Value) -> Value {
    godot.call("debug.command", json!({"command": command}))
}

#[test]
#[ignore = "needs Godot"]
fn a_breakpoint_is_hit_and_its_locals_read() {
    let game = sample();
    let (mut godot, files) = (serve(&game), game.files());
    godot.call("editor.session.start", json!({}));
    game.write("counter.gd", COUNTER);
    godot.call("scene.create", json!({"path": "count.tscn", "rootType": "Node", "operations": [{"op": "attach_script", "script": "counter.gd"}]}));
    has(
        &order(&mut godot, json!({"diagnostics": {"path": "counter.gd"}})),
        json!({"diagnostics": [{"severity": "warning", "line": 9}]}),
    );
    assert!(
        order(&mut godot, json!({"symbols": {"path": "counter.gd"}}))["symbols"]
            .as_array()
            .unwrap()
            .iter()
            .any(|one| one["name"] == "add" && one["line"] == 7)
    );
    has(&order(&mut godot, json!({"diagnostics": {"path": "main.gd"}})), json!({"diagnostics": []}));
    game.write("coin.gd", files["coin.gd"].replace("class_name Coin", "class_name Gem"));
    assert_eq!(
        order(&mut godot, json!({"diagnostics": {"path": "main.gd"}}))["diagnostics"][0]["severity"],
        "error"
    );
    game.write("coin.gd", &files["coin.gd"]);

    godot.fails("debug.command", json!({"command": {"stack": {}}}), "has not stopped");
    order(&mut godot, json!({"breakpoints": {"path": "counter.gd", "lines": [4]}}));
    order(&mut godot, json!({"launch": {"scene": "count.tscn"}}));
    has(
        &order(&mut godot, json!({"stopped": {}})),
        json!({"reason": "breakpoint", "frames": [{"path": "counter.gd", "line": 4}]}),
    );
    has(
        &order(&mut godot, json!({"step_in": {}})),
        json!({"frames": [{"function": "add", "line": 8}, {"function": "_ready"}]}),
    );
    let stepped = order(&mut godot, json!({"next": {}}));
    assert!(
        stepped["locals"].as_array().unwrap().iter().any(|one| one["name"] == "sum" && one["value"] == "21"),
        "{stepped}"
    );
    let outer = order(&mut godot, json!({"stack": {}}))["frames"][1]["frame"].take();
    let members = order(&mut godot, json!({"scopes": {"frame": outer}}))["scopes"][1]["reference"].take();
    assert_eq!(
        order(&mut godot, json!({"variables": {"reference": members}}))["variables"][0]["name"],
        "self"
    );
    has(&order(&mut godot, json!({"step_out": {}})), json!({"frames": [{"function": "_ready"}]}));
    order(&mut godot, json!({"continue": {}}));
    eventually(|| godot.call("debug.session.get", json!({})).to_string().contains("total 42").then_some(()));
    has(&order(&mut godot, json!({"pause": {}})), json!({"stopped": true}));
    order(&mut godot, json!({"stop": {}}));
    has(&godot.call("editor.session.stop", json!({})), json!({"state": "exited"}));
    assert!(files.iter().all(|(path, text)| game.read(path) == *text));

    godot.call("editor.session.start", json!({}));
    order(&mut godot, json!({"launch": {}}));
    eventually(|| (processes(&game) == 3).then_some("an editor, its guardian and a game"));
    godot.server.process.child.kill().unwrap();
    eventually(|| (processes(&game) == 0).then_some(()));
}
