//! The tools for a running game, mostly on the sample.

use std::{
    fs,
    process::Command,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::{
    godot::{has, place, processes, sample, serve, serve_by},
    output,
    support::{Game, Godot, call, eventually, message, toolyard},
};

const GREEN: [u8; 3] = [51, 204, 102];
const PRESET: &str = "[preset.0]\nname=\"Linux\"\nplatform=\"Linux\"\nrunnable=true\nexport_filter=\"all_resources\"\ninclude_filter=\"\"\nexclude_filter=\"\"\n[preset.0.options]\nbinary_format/architecture=\"x86_64\"\n";

fn playing(game: &Game, display: &str) -> Godot {
    let mut godot = serve(game);
    has(
        &godot.call("project.run.start", json!({"display": display})),
        json!({"state": "running", "diagnostics": []}),
    );
    godot
}

fn x(godot: &mut Godot) -> f64 {
    godot.live("Player", "position:x").as_f64().unwrap()
}

fn put(godot: &mut Godot, x: u32, y: u32) {
    has(
        &godot.call("runtime.node.move", json!({"node": "Player", "to": [x, y]})),
        json!({"position": {"x": x, "y": y}}),
    );
}

#[test]
#[ignore = "needs Godot and Xvfb"]
fn a_game_is_made_played_mended_and_exported_from_an_empty_folder() {
    let game = Game::new("");
    fs::remove_file(game.path("project.godot")).unwrap();
    let mut command = toolyard(&["godot", "serve", "--workspace"]);
    command.arg(game.path(".."));
    let mut godot = serve_by(command, &game);
    godot.call("project.create", json!({"path": "my game", "name": "Walk"}));
    godot.call("project.bind", json!({"path": "my game"}));
    let script = "extends Node2D\n\nfunc _physics_process(_delta):\n\tif Input.is_action_pressed(\"go\"):\n\t\tposition.x += 4\n";
    godot.call("script.create", json!({"path": "player.gd", "content": script}));
    let look = json!({"color": "#33cc66", "polygon": [[-20, -20], [20, -20], [20, 20], [-20, 20]], "position": [100, 100]});
    let operations = json!([
        {"op": "add_node", "name": "Player", "type": "Polygon2D", "properties": look},
        {"op": "attach_script", "node": "Player", "script": "player.gd"},
    ]);
    godot.call("scene.create", json!({"path": "main.tscn", "rootType": "Node2D", "operations": operations}));
    let action = json!({"op": "set_input_action", "name": "go", "events": [{"type": "key", "key": "D"}]});
    godot.call(
        "project.settings.patch",
        json!({"operations": [action, {"op": "set_main_scene", "scene": "main.tscn"}]}),
    );

    has(&godot.call("project.run.start", json!({})), json!({"display": "window", "diagnostics": []}));
    godot.call("input.key.send", json!({"key": "D"}));
    let (moved, (_, picture)) = (x(&mut godot), godot.look("runtime.screenshot.capture", json!({})));
    assert!(
        moved == 220.0
            && picture.get_pixel(moved as u32, 100).0 == GREEN
            && picture.get_pixel(100, 100).0 != GREEN,
        "{moved}"
    );
    godot.call("project.run.stop", json!({}));

    godot.call("script.patch", json!({"path": "player.gd", "change": {"content": script.replace("position.x", "get_node_or_null('No').position.x")}}));
    godot.call("project.run.start", json!({"display": "headless"}));
    has(
        &godot.call("input.action.send", json!({"action": "go", "holdMs": 50})),
        json!({"new_diagnostics": [{"path": "player.gd", "line": 5}]}),
    );
    assert_eq!(place(&godot.call("project.run.stop", json!({}))), ("player.gd", 5));
    godot.call("script.patch", json!({"path": "player.gd", "change": {"content": script}}));

    godot.fails("project.export", json!({"preset": "Linux", "kind": "pack"}), "export_presets.cfg");
    godot.call("file.create", json!({"path": "export_presets.cfg", "content": PRESET}));
    let exported = godot
        .call("project.export", json!({"preset": "Linux", "kind": "pack", "smoke": true, "waitMs": 30_000}));
    has(&exported, json!({"state": "succeeded", "smoke": {"passed": true}, "diagnostics": []}));
    godot.call("file.delete", json!({"path": "player.gd"}));
    godot.call("project.run.start", json!({"pack": exported["outputs"][0]["uri"], "display": "headless"}));
    has(
        &godot.call("input.action.send", json!({"action": "go", "holdMs": 100})),
        json!({"new_diagnostics": null}),
    );
    assert!(x(&mut godot) > 100.0);
}

#[test]
#[ignore = "needs Godot"]
fn a_running_game_is_read_and_written() {
    let game = sample();
    // Our scripts must compile whatever the project makes of warnings.
    let strict = "untyped_declaration inferred_declaration unsafe_property_access unsafe_method_access unsafe_cast unsafe_call_argument return_value_discarded";
    let strict: String = strict.split(' ').map(|name| format!("gdscript/warnings/{name}=2\n")).collect();
    let settings = game.read("project.godot");
    game.write("project.godot", format!("{settings}\n[debug]\n{strict}"));
    game.write("bare.tscn", "[gd_scene format=3]\n[node name=\"Bare\" type=\"Node\"]\n");
    let mut godot = serve(&game);
    has(
        &godot.call("project.run.start", json!({"scene": "bare.tscn", "display": "headless"})),
        json!({"diagnostics": []}),
    );
    has(
        &godot.call("scene.read", json!({"path": "bare.tscn", "calls": [{"method": "get_name"}]})),
        json!({"calls": [{"value": {"value": "Bare"}}]}),
    );
    godot.call("project.run.stop", json!({}));

    game.write("loop.gd", "class_name Loop\nextends SceneTree\nfunc _initialize():\n\tprint('own loop')\n");
    game.write(
        "project.godot",
        settings.replace("[application]", "[application]\nrun/main_loop_type=\"Loop\""),
    );
    let started = godot.call("project.run.start", json!({"display": "headless"}));
    has(&started, json!({"viewport": {"x": 640, "y": 360}, "scene": "res://main.tscn"}));
    has(
        &godot.call("project.run.logs", json!({})),
        json!({"text": "own loop\n", "next_offset": 9, "eof": false}),
    );
    has(&godot.call("health.get", json!({})), json!({"readiness": {"runtime": true}}));
    assert_eq!(
        godot.list("runtime.tree.get", json!({"depth": 1}), "nodes", &["path", "class"]),
        ["/root Window", "/root/Main Node2D"]
    );
    has(
        &godot.call("runtime.tree.get", json!({"root": "Coins", "depth": 1, "limit": 2})),
        json!({"total": 4, "next_offset": 2}),
    );
    let near = json!({"class": "Coin", "group": "coins", "script": "coin.gd", "near": {"node": "Player", "radius": 300}});
    assert_eq!(
        godot.list("runtime.nodes.find", near, "nodes", &["path"]),
        ["/root/Main/Coins/Near", "/root/Main/Coins/High"]
    );
    assert_eq!(
        godot.list("runtime.ui.get", json!({}), "controls", &["text", "rect/position/x"]),
        ["Coins: 0 12.0", "Restart 556.0"]
    );
    has(
        &godot.call("runtime.properties.get", json!({"node": "."})),
        json!({"properties": {"score": {"type": "integer", "value": 0}, "_label": {"type": "node"}}}),
    );
    let targets = json!([{"node": "Player/Shape", "properties": ["shape:size"]}, {"node": "Nobody"}, {"singleton": "Engine"}]);
    let expected = json!([{"properties": {"shape:size": {"value": {"x": 24}}}}, {"error": {"code": "not_found"}}, {"properties": {"time_scale": {"value": 1}}}]);
    has(
        &godot.call("runtime.properties.batch.get", json!({"targets": targets})),
        json!({"targets": expected}),
    );
    godot.fails(
        "runtime.properties.get",
        json!({"node": "Player", "properties": ["sped"]}),
        "the nearest is `speed`",
    );
    assert!(godot.call("runtime.performance.get", json!({"monitors": ["OBJECT_NODE_COUNT"]}))["monitors"]["OBJECT_NODE_COUNT"].as_f64() > Some(20.0));

    let set = |node: &str, properties: Value| json!({"target": {"node": node, "properties": properties}});
    let written = godot.call(
        "runtime.properties.set",
        set(
            "Player",
            json!({"speed": "120", "position": [90, 180], "motion_mode": "Floating", "z_index": 1}),
        ),
    );
    has(
        &written,
        json!({"properties": {"speed": {"before": {"value": 200}, "after": {"value": 120}, "holds": true}}}),
    );
    godot.fails(
        "runtime.properties.set",
        set("Player", json!({"speed": 5, "position": "left"})),
        "expected Vector2",
    );
    let code = json!({"type": "new_resource", "value": {"class": "GDScript"}});
    godot.fails("runtime.properties.set", set("Player", json!({"script": code})), "permission_denied");
    godot.fails(
        "runtime.properties.set",
        set("Player", json!({"script:source_code": ""})),
        "permission_denied",
    );
    let circle =
        json!({"type": "new_resource", "value": {"class": "CircleShape2D", "properties": {"radius": 7}}});
    godot.call("runtime.properties.set", set("Player/Shape", json!({"shape": circle})));
    let awkward = "\"a\"\\ \u{1}\u{b} é\n$value";
    godot.call("runtime.properties.set", set("%Score", json!({"text": awkward})));
    assert_eq!(
        [
            godot.live("Player", "speed"),
            godot.live("Player/Shape", "shape:radius"),
            godot.live("%Score", "text")
        ],
        [json!(120.0), json!(7.0), json!(awkward)]
    );

    let route =
        godot.call("runtime.navigation.path.get", json!({"node": "Player", "to": {"x": 540, "y": 180}}));
    assert!(route["reaches"] == true && route["length"].as_f64() > Some(470.0), "{route}");
    godot.call("runtime.signals.get", json!({"node": ".", "watch": true}));
    let walk = json!({"node": "Player", "to": [540, 180], "mode": {"along_path": {"speed": 1500}}});
    has(
        &godot.call("runtime.node.move", walk),
        json!({"outcome": "arrived", "position": {"x": 540, "y": 180}}),
    );
    has(
        &godot.call("runtime.wait", json!({"condition": {"node_gone": {"node": "Coins/Far"}}})),
        json!({"held": true}),
    );
    assert!(
        godot
            .list("runtime.signals.get", json!({"node": "."}), "signals", &["name", "emissions"])
            .contains(&"scored 1".into())
    );
    let ran = godot.call("runtime.script.run", json!({"source": "extends Node\nfunc run():\n\tprint('hi')\n\treturn get_tree().current_scene.score"}));
    has(&ran, json!({"verdict": "passed", "result": {"value": 1}, "output": "hi\n", "changes": []}));

    has(
        &godot.call("project.run.stop", json!({})),
        json!({"state": "exited", "exit": {"code": 0}, "diagnostics": []}),
    );
    has(
        &godot.call("project.run.status", json!({"session": started["session"]})),
        json!({"state": "exited"}),
    );
    godot.fails("runtime.tree.get", json!({}), "the game quit, with status 0");
}

#[test]
#[ignore = "needs Godot"]
fn input_arrives_in_its_frame_and_is_let_go() {
    let mut godot = playing(&sample(), "headless");
    has(&godot.call("runtime.frames.step", json!({"frames": 0})), json!({"held": true, "paused": true}));
    godot.call("input.action.send", json!({"action": "move_right", "state": "press", "holdMs": 60_000}));
    has(
        &godot.call("runtime.frames.step", json!({"frames": 6})),
        json!({"outcome": "completed", "frames_advanced": 6}),
    );
    has(&json!(x(&mut godot)), json!(100));
    has(&godot.call("project.run.status", json!({})), json!({"sessions": [{"held": ["action move_right"]}]}));
    godot.call("input.action.send", json!({"action": "move_right", "state": "release"}));
    godot.call("runtime.frames.step", json!({"frames": 3, "then": "resume"}));
    has(&json!(x(&mut godot)), json!(100));

    put(&mut godot, 40, 300);
    godot.call("input.recording.start", json!({}));
    let steps = json!([{"kind": "key", "key": "S", "state": "press"}, {"kind": "wait", "ms": 50}, {"kind": "key", "key": "Right", "holdMs": 100}]);
    has(&godot.call("input.sequence.send", json!({"steps": steps})), json!({"held": []}));
    let (recording, reached) =
        (godot.call("input.recording.stop", json!({})), godot.live("Player", "position"));
    has(
        &recording,
        json!({"injected": 4, "events": [{"key": "S", "pressed": true}, {"key": "Right"}, {"key": "Right"}, {"key": "S", "pressed": false}]}),
    );
    put(&mut godot, 40, 300);
    godot
        .call("input.replay", json!({"artifact": recording["artifact"]["uri"], "schedule": "physics_frame"}));
    assert!(godot.live("Player", "position") == reached && reached["x"].as_f64() > Some(45.0), "{reached}");
    has(&godot.call("input.replay", json!({"events": recording["events"]})), json!({"sent": 4, "held": []}));

    put(&mut godot, 80, 180);
    godot.call("input.key.send", json!({"key": "d", "state": "press", "holdMs": 900}));
    let series = json!([{"node": "Player", "property": "position:x"}, {"monitor": "TIME_FPS"}]);
    let sampled =
        godot.call("runtime.sample", json!({"series": series, "cadence": "physics_frame", "maxSamples": 4}));
    has(
        &json!(sampled["series"][0]["max"].as_f64().unwrap() - sampled["series"][0]["min"].as_f64().unwrap()),
        json!(10),
    );
    for condition in [
        json!({"signal": {"node": ".", "signal": "scored"}}),
        json!({"ui_text": {"text": "Coins: 1"}}),
        json!({"property": {"node": "Player", "property": "velocity", "op": "==", "value": [0, 0]}}),
    ] {
        has(&godot.call("runtime.wait", json!({"condition": condition})), json!({"held": true}));
    }
    let never = json!({"property": {"node": ".", "property": "score", "op": ">", "value": 1}});
    has(
        &godot.call("runtime.wait", json!({"condition": never, "timeoutMs": 50})),
        json!({"held": false, "observed": {"value": 1}}),
    );
    has(&godot.call("runtime.ui.press", json!({"target": {"text": "Restart"}})), json!({"fired": true}));
    has(
        &godot.call("runtime.wait", json!({"condition": {"node_exists": {"node": "Coins/Near"}}})),
        json!({"held": true}),
    );
    put(&mut godot, 40, 40);
    godot.call("input.mouse.send", json!({"event": {"button": {"position": [590, 20], "holdMs": 20}}}));
    has(&json!(x(&mut godot)), json!(80));

    has(&godot.call("runtime.time_scale.set", json!({"timeScale": 0})), json!({"before": 1, "after": 0}));
    godot.call("input.action.send", json!({"action": "move_right", "holdMs": 50}));
    has(&json!(x(&mut godot)), json!(80));
    godot.fails("input.action.send", json!({"action": "jump"}), "the game has move_left");
    godot.fails("input.key.send", json!({"key": "Hyper9"}), "no key");
    godot.call("runtime.script.run", json!({"source": "extends Node\nfunc run():\n\tvar edit = LineEdit.new()\n\tedit.name = 'Edit'\n\tget_tree().root.add_child(edit)\n\tedit.grab_focus()"}));
    godot.call(
        "input.sequence.send",
        json!({"steps": [{"kind": "text", "text": "Zoë 1"}, {"kind": "key", "key": "A", "holdMs": 1}]}),
    );
    assert_eq!(godot.live("/root/Edit", "text"), "Zoë 1a");
    godot.call(
        "runtime.properties.set",
        json!({"target": {"node": "Hud/Restart", "properties": {"position": [0, 0]}}}),
    );
    godot.call("runtime.script.run", json!({"source": "extends Node\nfunc run():\n\tvar edit = get_node('/root/Edit')\n\tedit.size = Vector2(200, 99)\n\tedit.reparent(get_node('/root/Main/Hud'))"}));
    godot.fails("runtime.ui.press", json!({"target": {"text": "Restart"}}), "covered by /root/Main/Hud/Edit");
}

#[test]
#[ignore = "needs Godot and Xvfb"]
fn a_game_is_pictured_compared_and_tested() {
    let game = sample();
    let mut godot = serve(&game);
    godot.call("project.run.start", json!({"resolution": {"width": 1600, "height": 900}}));
    let (shot, shown) = godot.look("runtime.screenshot.capture", json!({}));
    has(&shot, json!({"width": 1600, "shown": {"width": 1280}, "viewport": {"x": 640}}));
    assert_eq!(shown.get_pixel(160, 360).0, GREEN);
    let uri = shot["artifact"]["uri"].as_str().unwrap();
    godot.call("asset.put", json!({"path": "start.png", "artifact": uri}));
    has(
        &godot.call("runtime.image.compare", json!({"reference": {"path": "start.png"}})),
        json!({"matches": true}),
    );
    put(&mut godot, 80, 280);
    let (compared, _) = godot.look("runtime.image.compare", json!({"reference": {"path": uri}}));
    has(
        &compared,
        json!({"matches": false, "differing_pixels": 7200, "bounds": {"x": 170, "y": 420, "width": 60, "height": 310}}),
    );
    godot.call("input.mouse.send", json!({"event": {"move": {"position": [100, 50]}}}));
    let mouse = godot.call(
        "runtime.script.run",
        json!({"source": "extends Node2D\nfunc run(): return get_global_mouse_position()"}),
    );
    has(&mouse, json!({"result": {"value": {"x": 100, "y": 50}}}));
    has(&godot.call("runtime.ui.press", json!({"target": {"node": "Hud/Restart"}})), json!({"fired": true}));

    let (film, _) =
        godot.look("runtime.recording.capture", json!({"durationMs": 1500, "fps": 4, "maxWidth": 160}));
    let bytes = godot.artifact(film["artifact"]["uri"].as_str().unwrap());
    let frames = image::AnimationDecoder::into_frames(
        image::codecs::png::PngDecoder::new(std::io::Cursor::new(bytes)).unwrap().apng().unwrap(),
    );
    assert!(
        film["frames"] == frames.count() && film["frames"].as_u64() > Some(1) && film["height"] == 90,
        "{film}"
    );

    let steps = json!([
        {"kind": "screenshot", "id": "before"},
        {"kind": "time_scale", "timeScale": 1},
        {"kind": "set_property", "target": {"node": "Player", "properties": {"position:x": 170}}},
        {"kind": "input", "steps": [{"kind": "action", "action": "move_right", "holdMs": 300}]},
        {"kind": "wait", "condition": {"node_gone": {"node": "Coins/Near"}}},
        {"kind": "assert_ui_text", "node": "%Score", "op": "contains", "text": "1"},
        {"kind": "press", "target": {"text": "Rest", "match": "contains"}},
        {"kind": "stress", "scene": "coin.tscn", "count": 20, "durationMs": 100},
        {"kind": "assert_property", "target": {"node": "Player", "property": "position"}, "op": "approx", "value": [81, 180], "tolerance": 2},
        {"kind": "compare_image", "reference": {"step": "before"}},
        {"kind": "assert_property", "target": {"node": ".", "property": "score"}, "op": "greater", "value": 0},
        {"kind": "screenshot"},
    ]);
    let report = godot.call("test.scenario.run", json!({"steps": steps}));
    let mut expected = vec![json!({"status": "passed"}); 10];
    expected.extend([json!({"status": "failed", "actual": {"value": 0}}), json!({"status": "skipped"})]);
    has(&report, json!({"verdict": "failed", "steps": expected}));

    drop(godot);
    let mut godot = game.serve(&["--profile", "runtime"]);
    assert_eq!(godot.artifact(uri), fs::read(game.path("start.png")).unwrap());
    assert_eq!(godot.artifact(&format!("{uri}?offset=1&length=3")), b"PNG");
    assert!(godot.server.request(&message(1, "resources/list", json!({}))).to_string().contains(uri));
    let long_ago = std::time::SystemTime::now() - Duration::from_secs(25 * 3600);
    crate::support::files_in(&game.path(".godot-mcp/artifacts"))
        .iter()
        .for_each(|file| fs::File::open(file).unwrap().set_modified(long_ago).unwrap());
    assert!(godot.server.request(&message(1, "resources/read", json!({"uri": uri})))["error"].is_object());
    assert!(crate::support::files_in(&game.path(".godot-mcp/artifacts")).is_empty());
}

#[test]
#[ignore = "needs Godot"]
fn a_game_that_goes_wrong_gives_its_cause_and_the_next_starts() {
    let game = sample();
    let (mut godot, main) = (playing(&game, "headless"), game.read("main.gd"));
    godot.fails("runtime.screenshot.capture", json!({}), "headless");
    let later = |code: &str| json!({"source": format!("extends Node\nfunc run():\n\tawait get_tree().process_frame\n\t{code}\n\tawait ready"), "deadline_ms": 1000});
    for (code, cause) in [
        ("get_tree().quit(3)", "quit, with status 3"),
        ("OS.crash('on purpose')", "crashed"),
        ("while true: pass", "uncertain"),
    ] {
        godot.fails("runtime.script.run", later(code), cause);
        has(&godot.call("project.run.stop", json!({})), json!({"state": "exited"}));
        godot.call("project.run.start", json!({"display": "headless"}));
    }
    game.write("main.gd", main.replace("score += 1", "score += = 1"));
    let broken = godot.call("project.run.start", json!({"display": "headless"}));
    assert_eq!(place(&broken), ("main.gd", 18));
    godot.fails("runtime.tree.get", json!({}), "several are running");
    assert!(
        godot.call("project.run.logs", json!({"session": broken["session"], "stream": "stderr"}))["text"]
            .to_string()
            .contains("Parse Error")
    );
    game.write("main.gd", "extends Node\nfunc _ready():\n\twhile true: pass\n");
    godot.fails(
        "project.run.start",
        json!({"display": "headless", "lifetimeSeconds": 1}),
        "drew no first frame",
    );
}

#[test]
#[ignore = "needs Godot and Xvfb"]
fn nothing_is_left_of_a_server_that_is_killed_in_mid_game() {
    let game = sample();
    let git =
        |arguments: &str| output(Command::new("git").args(arguments.split(' ')).current_dir(game.path("")));
    game.write(".gitignore", ".godot/\n");
    _ = ["init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm start"].map(git);
    let mut godot = playing(&game, "window");
    godot.look("runtime.screenshot.capture", json!({}));
    godot.server.send(&call("input.action.send", json!({"action": "move_down", "holdMs": 60_000})));
    assert_eq!(processes(&game), 4, "Godot and Xvfb, each with its guardian");
    godot.server.process.child.kill().unwrap();
    let killed = Instant::now();
    eventually(|| (processes(&game) == 0).then_some(()));
    assert!(killed.elapsed() < Duration::from_secs(5));
    assert_eq!(
        (git("status --porcelain"), game.beside("tmp").read_dir().unwrap().count()),
        (String::new(), 0)
    );
}
