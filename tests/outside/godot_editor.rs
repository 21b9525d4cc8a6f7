//! The tools for an open editor. What a person would do there, a script does.

mod harness;

use std::{
    io::{BufRead, BufReader},
    os::unix::process::CommandExt,
    process::{Child, Command, Stdio},
};

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};

use self::harness::{Group, editor, installed};
use crate::{
    godot::{has, isolate, program, sample, serve},
    support::{Godot, call, eventually, text},
};

fn add(name: &str) -> Value {
    json!([{"op": "add_node", "name": name, "type": "Marker2D"}])
}

#[test]
#[ignore = "needs Godot"]
fn the_editor_and_an_agent_overwrite_nothing_of_each_other() {
    let mut godot = installed();
    let (_editor, game) = (editor(&mut godot, None), godot.game.clone());
    let (before, unsaved) = (
        game.read("main.tscn"),
        |is_so: bool| json!({"scenes": [{"unsaved": is_so, "changed_on_disk": false}]}),
    );
    godot.call("editor.selection.set", json!({"nodes": ["Player"]}));
    std::thread::sleep(std::time::Duration::from_secs(1));
    godot.call("project.settings.patch", json!({"operations": [{"op": "set_autoload", "name": "Rules", "path": "coin.gd"}, {"op": "set_setting", "setting": "own/lives", "value": 3}]}));
    assert!(game.read("project.godot").starts_with("; Ours."));
    has(&godot.edit("main.tscn", add("Agents")), json!({"editor": {"reloaded": ["res://main.tscn"]}}));
    assert_eq!(
        game.read("main.tscn").replace("[node name=\"Agents\" type=\"Marker2D\" parent=\".\"]\n\n", ""),
        before
    );
    let status = godot.call("editor.status.get", json!({}));
    has(&status, json!({"selection": ["Player"], "history": {"action": "Toolyard: project.batch.apply"}}));
    has(&status, unsaved(false));
    godot.person("get_tree().root.propagate_notification(NOTIFICATION_APPLICATION_FOCUS_IN); await get_tree().create_timer(0.1).timeout");
    has(&godot.call("editor.dialogs.get", json!({})), json!({"dialogs": []}));

    godot.drags_player(7);
    godot.refuses("main.tscn", add("Refused")[0].take(), "conflict: res://main.tscn has unsaved changes");
    godot.fails("editor.scene.close", json!({}), "conflict");
    let digest = godot.call("editor.scene.tree.get", json!({}))["digest"].take();
    let edited =
        godot.call("editor.scene.edit", json!({"operations": add("Live"), "expectedDigest": digest}));
    godot.fails(
        "editor.scene.edit",
        json!({"operations": add("Stale"), "expectedDigest": digest}),
        "conflict",
    );
    has(&godot.call("editor.undo", json!({})), json!({"digest": digest, "action": "Toolyard: edit"}));
    has(&godot.call("editor.undo", json!({})), json!({"action": "Move"}));
    has(&godot.call("editor.undo", json!({})), json!({"unsaved": true}));
    godot.fails("editor.node.get", json!({"node": "Agents"}), "not_found");
    has(&[(); 3].map(|()| godot.call("editor.redo", json!({})))[2], json!({"digest": edited["digest"]}));
    godot.saves();
    let (saved, settings) = (game.read("main.tscn"), game.read("project.godot"));
    assert!(
        ["\"Agents\"", "\"Live\"", "Vector2(7, 9)", "id=\"RectangleShape2D_n5gdu\"", "uid://bcpt2l4vuig65"]
            .iter()
            .all(|part| saved.contains(part)),
        "{saved}"
    );
    assert!(settings.contains("lives=3") && settings.contains("Rules="), "{settings}");

    // A scene, a resource and a script that the open scene uses.
    godot.call("resource.create", json!({"path": "box.tres", "class": "CircleShape2D", "operations": [{"op": "set_property", "property": "radius", "value": 3}]}));
    godot.edit(
        "main.tscn",
        json!([{"op": "set_property", "node": "Player/Shape", "property": "shape", "value": "box.tres"}]),
    );
    godot.edit("box.tres", json!([{"op": "clear_property", "property": "radius"}]));
    godot.edit("coin.tscn", json!([{"op": "set_property", "property": "z_index", "value": 4}]));
    assert_eq!(
        [godot.shown("Player/Shape", "shape:radius"), godot.shown("Coins/Near", "z_index")],
        [json!(10.0), json!(4)]
    );
    has(
        &godot.call("editor.script.open", json!({"path": "player.gd", "line": 5, "column": 3})),
        json!({"line": 5, "column": 3}),
    );
    let patch = |speed: &str| json!({"path": "player.gd", "change": {"content": game.read("player.gd").replace("speed := ", &format!("speed := {speed} + "))}});
    godot.call("script.patch", patch("1"));
    let tab = "var tab = EditorInterface.get_script_editor().get_current_editor().get_base_editor()";
    assert_eq!(godot.person(&format!("{tab}; return tab.text")), game.read("player.gd"));
    godot.person(&format!(
        "{tab}; tab.insert_line_at(0, '# Typed.'); root.get_node('Player/Shape').shape.set('radius', 5)"
    ));
    godot.fails("script.patch", patch("2"), "conflict");
    godot.fails("editor.script.close", json!({"path": "player.gd"}), "conflict");
    godot.refuses("box.tres", json!({"op": "set_property", "property": "radius", "value": 6}), "conflict");
    godot.call("editor.scene.save", json!({}));
    assert!(
        game.read("player.gd").starts_with("# Typed.")
            && game.read("player.gd").contains(":= 1 + ")
            && game.read("box.tres").contains("radius = 5")
    );
    assert!(!game.read("main.tscn").contains("z_index"));
    godot.call("file.move", json!({"from": "player.gd", "to": "actors/player.gd"}));
    godot.call("file.move", json!({"from": "main.tscn", "to": "level.tscn"}));
    godot.saves();
    assert!(
        !game.path("player.gd").exists()
            && !game.path("main.tscn").exists()
            && game.read("level.tscn").contains("res://actors/player.gd")
    );

    // Another program's change.
    game.write("level.tscn", game.read("level.tscn").replace("Agents", "Others"));
    godot.fails("editor.scene.save", json!({}), "a save would overwrite");
    has(&godot.call("editor.filesystem.scan", json!({})), json!({"reloaded": ["res://level.tscn"]}));
    has(
        &godot.call("editor.scene.read", json!({"calls": [{"node": "Others", "method": "get_class"}]})),
        json!({"calls": [{"value": {"value": "Marker2D"}}]}),
    );
    godot.call("scene.save", json!({"target": "coin.tscn"}));
    assert!(game.read("coin.tscn").contains("unique_id"));
    has(&godot.call("editor.scene.close", json!({})), json!({"scenes": []}));
    has(&godot.call("editor.log.get", json!({"kinds": ["script_error"]})), json!({"entries": []}));
}

#[test]
#[ignore = "needs Godot"]
fn what_is_unsaved_stays_marked_and_open_texts_stay_saveable() {
    let mut godot = installed();
    let game = godot.game.clone();
    game.write("inner.tscn", "[gd_scene format=3]\n\n[sub_resource type=\"GDScript\" id=\"GDScript_a\"]\nscript/source = \"extends Node\n\"\n\n[node name=\"Inner\" type=\"Node\"]\nscript = SubResource(\"GDScript_a\")\n");
    game.write("tint.gdshader", "shader_type canvas_item;\n");
    let _editor = editor(&mut godot, None);

    // A scene that the unsaved one uses is changed, or would be removed.
    godot.call("editor.scene.open", json!({"path": "coin.tscn"}));
    godot.call("editor.scene.open", json!({"path": "main.tscn"}));
    let instance = json!([{"op": "instance_scene", "name": "Inner", "scene": "inner.tscn"}]);
    has(&godot.call("editor.scene.edit", json!({"operations": instance})), json!({"unsaved": true}));
    godot.fails("file.delete", json!({"path": "inner.tscn"}), "main.tscn uses res://inner.tscn");
    // Godot tells changes apart by the second.
    std::thread::sleep(std::time::Duration::from_millis(1100));
    godot.edit("coin.tscn", add("Shine"));
    godot.refuses("main.tscn", add("Refused")[0].take(), "unsaved changes");
    godot.call("editor.scene.save", json!({}));
    assert!(game.read("main.tscn").contains("inner.tscn"));

    godot.edit("main.tscn", add("Again"));
    godot.call("editor.undo", json!({"save": true}));
    has(&godot.call("editor.redo", json!({})), json!({"unsaved": true}));
    godot.call("editor.scene.save", json!({}));
    let both = ["main.tscn", "coin.tscn"].map(|path| json!({"path": path, "operations": add("Both")}));
    godot.call("project.batch.apply", json!({"files": both}));
    godot.fails("editor.undo", json!({}), "project.undo");

    godot.call("editor.scene.open", json!({"path": "inner.tscn"}));
    godot.person("EditorInterface.edit_script(root.get_script()); await get_tree().process_frame");
    let types = "EditorInterface.get_script_editor().get_current_editor().get_base_editor().insert_line_at(0, '# TEXT')";
    for (tool, key, word) in [("scene.batch.apply", "path", "Filed"), ("editor.scene.edit", "scene", "Live")]
    {
        godot.call(tool, json!({key: "inner.tscn", "operations": add(word)}));
        godot.person(&types.replace("TEXT", word));
        godot.saves();
        assert!(game.read("inner.tscn").contains(&format!("# {word}")), "{}", game.read("inner.tscn"));
    }

    godot
        .person("EditorInterface.edit_resource(load('res://tint.gdshader')); await get_tree().process_frame");
    for turn in 0..3 {
        let content = format!("shader_type canvas_item;\n// {turn}\n");
        let patch = json!({"path": "tint.gdshader", "change": {"content": content}});
        has(&godot.call("file.patch", patch), json!({"editor": {"reloaded": ["res://tint.gdshader"]}}));
        assert_eq!(godot.person("return load('res://tint.gdshader').code"), content);
    }

    godot.call("script.create", json!({"path": "rules.gd", "content": "extends Node\n"}));
    godot.call("file.move", json!({"from": "rules.gd", "to": "logic/rules.gd"}));
    let autoload = json!([{"op": "set_autoload", "name": "Rules", "path": "logic/rules.gd"}]);
    godot.call("project.settings.patch", json!({"operations": autoload}));
    let log = godot.call("editor.log.get", json!({"kinds": ["error"]})).to_string();
    assert!(!log.contains("UID"), "{log}");

    game.write("inner.tscn", game.read("inner.tscn").replace("name=\"Live\"", "name=\"Others\""));
    godot.call("editor.addon.reload", json!({}));
    godot.fails("editor.scene.save", json!({}), "a save would overwrite");

    godot.person("preload('res://addons/toolyard/windows.gd').choose(EditorInterface.get_base_control(), 'New Scene', 'Save Scene'); await get_tree().create_timer(0.2).timeout; EditorInterface.add_root_node(Node2D.new())");
    godot.edit("coin.tscn", add("Meanwhile"));
    has(&godot.call("editor.status.get", json!({})), json!({"scene": "", "scenes_without_file": 1}));
    godot.fails("editor.scene.save", json!({"as": "coin.tscn"}), "exists already");
    has(&godot.call("editor.scene.save", json!({"as": "new/first.tscn"})), json!({"scenes_without_file": 0}));
    assert!(game.read("new/first.tscn").contains("Node2D"));
    has(&godot.call("editor.log.get", json!({"kinds": ["script_error"]})), json!({"entries": []}));
}

#[test]
#[ignore = "needs Godot"]
fn each_operation_gives_the_same_scene_in_the_editor_as_in_the_file() {
    let mut godot = installed();
    let (_editor, game) = (editor(&mut godot, None), godot.game.clone());
    godot.call("scene.create", json!({"path": "gem.tscn", "rootType": "coin.tscn"}));
    let main = game.read("main.tscn");
    godot.call(
        "file.create",
        json!({"path": "twin.tscn", "content": main.replacen(" uid=\"uid://bcpt2l4vuig65\"", "", 1)}),
    );
    let restart = |op: &str, method: &str| json!({"op": op, "from": "Hud/Restart", "signal": "pressed", "method": method});
    let operations = [
        json!({"op": "add_node", "name": "Trail", "type": "Line2D", "index": 0}),
        json!({"op": "instance_scene", "parent": "Coins", "name": "Extra", "scene": "coin.tscn"}),
        json!({"op": "remove_node", "node": "Coins/High"}),
        json!({"op": "rename_node", "node": "Floor/Wall", "name": "Rock"}),
        json!({"op": "move_node", "node": "Floor/Rock", "parent": "."}),
        json!({"op": "duplicate_node", "node": "Rock", "name": "Stone"}),
        json!({"op": "replace_instance", "node": "Coins/Far", "scene": "gem.tscn"}),
        json!({"op": "set_property", "node": "Player/Shape", "property": "shape:size:x", "value": 5}),
        json!({"op": "clear_property", "node": "Player", "property": "motion_mode"}),
        json!({"op": "set_subresource", "node": "Trail", "property": "gradient", "class": "Gradient"}),
        json!({"op": "detach_script", "node": "Player"}),
        json!({"op": "attach_script", "node": "Player", "script": "player.gd"}),
        restart("connect_signal", "queue_free"),
        restart("disconnect_signal", "_on_restart_pressed"),
        json!({"op": "add_group", "node": "Rock", "group": "a"}),
        json!({"op": "add_group", "node": "Stone", "group": "a"}),
        json!({"op": "remove_group", "node": "Rock", "group": "a"}),
        json!({"op": "call_method", "node": "Trail", "method": "add_point", "arguments": [[1, 2]]}),
    ];
    // Ids are random, so each goes by the order in which it first appears.
    let describe = "var scene = PackedScene.new(); scene.pack(SUBJECT); ResourceSaver.save(scene, 'user://a.tscn'); \
        var text = FileAccess.get_file_as_string('user://a.tscn'); \
        text = RegEx.create_from_string(' (uid|unique_id)=[^ \\\\]]+').sub(text, '', true); \
        var ids = RegEx.create_from_string(' id=(\".+?\")').search_all(text); \
        for at in ids.size(): text = text.replace(ids[at].get_string(1), str(at)); return text";
    let from_file = "ResourceLoader.load('res://twin.tscn', '', ResourceLoader.CACHE_MODE_IGNORE).instantiate(PackedScene.GEN_EDIT_STATE_MAIN)";
    let mut last = Value::Null;
    for operation in operations {
        godot.call("editor.scene.edit", json!({"operations": [operation]}));
        godot.edit("twin.tscn", json!([operation]));
        let [live, filed] =
            ["root", from_file].map(|subject| godot.person(&describe.replace("SUBJECT", subject)));
        assert!(
            live == filed && live != last,
            "{operation}\n{}\n{}",
            live.as_str().unwrap(),
            filed.as_str().unwrap()
        );
        last = live;
    }
    assert_eq!(game.read("main.tscn"), main);
}

#[test]
#[ignore = "needs Godot"]
fn servers_share_an_editor_that_freezes_asks_and_dies() {
    let mut godot = installed();
    let game = godot.game.clone();
    game.write(
        "addons/toolyard/plugin.cfg",
        game.read("addons/toolyard/plugin.cfg").replace("version=\"", "version=\"old "),
    );
    let mut command = Command::new(program());
    isolate(&mut command, &game).args(["--editor", "--headless", "--path"]).arg(game.path(""));
    let first = Group::start(&mut command);
    eventually(|| {
        godot.attempt("editor.status.get", json!({})).ok().filter(|status| status["scanning"] == false)
    });
    godot.fails("editor.scene.open", json!({"path": "main.tscn"}), "outdated");
    godot.call("editor.addon.update", json!({}));
    has(&godot.call("editor.addon.reload", json!({})), json!({"plugin_outdated": false}));
    godot.call("editor.scene.open", json!({"path": "main.tscn"}));
    // The editor saves its list of plugins a moment later.
    eventually(|| (!game.read("project.godot").starts_with("; Ours.")).then_some(()));

    for (tool, prefix) in [("scene.batch.apply", "File"), ("editor.scene.edit", "Live")] {
        std::thread::scope(|scope| {
            for server in 0..2 {
                let mut own = serve(&game);
                let key = if prefix == "File" { "path" } else { "scene" };
                scope.spawn(move || {
                    (0..5).for_each(|at| {
                        _ = own.call(
                            tool,
                            json!({key: "main.tscn", "operations": add(&format!("{prefix}{server}{at}"))}),
                        )
                    })
                });
            }
        });
    }
    godot.call("editor.scene.save", json!({"all": true}));
    assert_eq!(game.read("main.tscn").matches("Marker2D").count(), 20);

    godot.person("var dialog = ConfirmationDialog.new(); dialog.title = 'Sure?'; dialog.dialog_text = 'Really.'; EditorInterface.popup_dialog_centered(dialog)");
    godot.fails(
        "editor.scene.edit",
        json!({"operations": add("Modal")}),
        "timeout: the dialog `Sure?` is open",
    );
    godot.call("file.create", json!({"path": "meanwhile.txt", "content": ""}));
    let dialog = godot.call("editor.dialogs.get", json!({}))["dialogs"][0].take();
    has(&dialog, json!({"text": "Really.", "modal": true}));
    has(
        &godot.call("editor.dialog.respond", json!({"dialog": dialog["id"], "button": "cancel"})),
        json!({"closed": true, "dialogs": []}),
    );

    first.signal(Signal::STOP);
    godot.refuses("main.tscn", add("Frozen")[0].take(), "timeout");
    first.signal(Signal::CONT);
    godot.call("script.create", json!({"path": "fatal.gd", "content": "@tool\nextends Node\nfunc _enter_tree():\n\tOS.kill(OS.get_process_id())\n"}));
    let fatal = json!([{"op": "attach_script", "node": "Coins", "script": "fatal.gd"}]);
    let reply = godot.server.request(&call("editor.scene.edit", json!({"operations": fatal})));
    assert!(
        text(&reply).contains("uncertain") && text(&reply).contains("check with editor.scene.tree.get"),
        "{reply}"
    );
    drop(first);
    godot.edit("main.tscn", add("After"));
    let _second = editor(&mut godot, None);
    assert_eq!(
        godot.call("editor.scene.tree.get", json!({}))["nodes"].to_string().matches("Marker2D").count(),
        21
    );
}

const COMMANDS: &str = r#"{"version": 1, "providers": [{"id": "maths", "script": "res://maths.gd", "commands": [
  {"name": "double", "title": "Double", "description": "Doubles.", "mutates": false,
   "input_schema": {"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}}]}]}"#;

#[test]
#[ignore = "needs Godot and Xvfb"]
fn an_editor_with_a_window_is_seen_set_up_played_and_restarted() {
    let mut screen = Group::start(Command::new("Xvfb").args([
        "-displayfd",
        "1",
        "-nolisten",
        "tcp",
        "-screen",
        "0",
        "1024x640x24",
    ]));
    let number = BufReader::new(screen.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let mut godot = installed();
    godot.game.write("godot_mcp_commands.json", COMMANDS);
    godot.game.write("maths.gd", "@tool\nfunc mcp_call(_command, given):\n\tprint('doubling')\n\treturn {'ok': given.n > 0, 'value': given.n * 2, 'error': 'too small'}\n");
    let _editor = editor(&mut godot, Some(&format!(":{number}")));

    has(&godot.call("editor.main_screen.set", json!({"screen": "2D"})), json!({"main_screen": "2D"}));
    let (_, window) = godot.look("editor.screenshot.capture", json!({}));
    let (_, view) = godot.look("editor.screenshot.capture", json!({"view": "2d"}));
    assert!(
        [&window, &view]
            .iter()
            .all(|picture| picture.pixels().any(|pixel| pixel[1] > 200 && pixel[0] < 100 && pixel[2] < 180))
            && view.width() < window.width()
    );
    godot.call("resource.create", json!({"path": "ramp.tres", "class": "Gradient"}));
    let (_, ramp) = godot.look("editor.resource.preview", json!({"path": "ramp.tres"}));
    assert!(ramp.get_pixel(0, 0).0[0] < ramp.get_pixel(ramp.width() - 1, 0).0[0]);
    let aim = json!({"position": [0, 0, 9], "target": [0, 0, 0]});
    godot.fails("editor.camera.set", aim.clone(), "not shown");
    godot.call("editor.main_screen.set", json!({"screen": "3D"}));
    godot.call("editor.camera.set", aim);
    has(
        &godot.call("editor.camera.get", json!({"viewport": 0})),
        json!({"3d": [{"position": {"z": 9}, "forward": {"z": -1}}]}),
    );
    godot.call("editor.script.open", json!({"path": "coin.gd"}));
    assert!(!godot.call("editor.script.close", json!({"path": "coin.gd"})).to_string().contains("coin.gd"));

    let after = godot.call("editor.log.get", json!({}))["next"].take();
    has(
        &godot.call("editor.commands.list", json!({})),
        json!({"providers": [{"commands": [{"available": true}]}]}),
    );
    let double = |n: Value| json!({"provider": "maths", "command": "double", "arguments": {"n": n}});
    has(
        &godot.call("editor.commands.call", double(json!(4))),
        json!({"verdict": "passed", "result": {"type": "integer", "value": 8}}),
    );
    has(
        &godot.call("editor.commands.call", double(json!(0))),
        json!({"verdict": "failed", "error": "too small"}),
    );
    godot.fails("editor.commands.call", double(json!("four")), "invalid_input");
    has(
        &godot.call("editor.log.get", json!({"after": after, "limit": 1})),
        json!({"entries": [{"message": "doubling"}]}),
    );
    has(
        &godot.call("editor.script.run", json!({"source": "func run():\n\treturn [][1]"})),
        json!({"diagnostics": [{"line": 2}]}),
    );
    assert!(
        godot.call("editor.performance.get", json!({}))["monitors"]["OBJECT_NODE_COUNT"].as_f64()
            > Some(1000.0)
    );

    let size = "text_editor/behavior/indent/size";
    has(
        &godot.call("editor.preferences.set", json!({"settings": {size: 7}})),
        json!({"settings": [{"before": {"value": 4}, "after": {"value": 7}}]}),
    );
    godot.fails("editor.preferences.set", json!({"settings": {size: 999}}), "outside the range");
    godot.fails(
        "editor.preferences.set",
        json!({"settings": {"text_editor/external/exec_flags": "x"}}),
        "permission_denied",
    );
    has(
        &godot.call("editor.preferences.get", json!({"settings": ["network/http_proxy/host"]})),
        json!({"settings": [{"withheld": true, "value": null}]}),
    );
    godot.call(
        "editor.shortcuts.set",
        json!({"shortcuts": {"editor/save_scene": [{"key": "F7", "alt": true}], "ui_copy": [{"key": "F8"}]}}),
    );
    godot.call("editor.shortcuts.set", json!({"shortcuts": {"ui_copy": "default"}}));

    has(&godot.call("editor.play.start", json!({"scene": "current"})), json!({"playing": "res://main.tscn"}));
    godot.fails("editor.restart", json!({}), "a game is running");
    has(&godot.call("editor.play.stop", json!({})), json!({"was_playing": true}));
    godot.drags_player(3);
    godot.fails("editor.restart", json!({}), "unsaved changes");
    let id = godot.person("return OS.get_process_id()");
    godot.call("editor.restart", json!({"save": true}));
    let restarted = eventually(|| {
        godot.attempt("editor.script.run", json!({"source": "func run(): return OS.get_process_id()"})).ok()
    });
    let restarted = restarted["result"]["value"].as_i64().unwrap();
    let kept = [
        godot.call("editor.preferences.get", json!({"settings": [size]})),
        godot.call("editor.shortcuts.get", json!({"changedOnly": true})),
    ];
    rustix::process::kill_process(Pid::from_raw(restarted as i32).unwrap(), Signal::KILL).unwrap();
    has(
        &json!(kept),
        json!([{"settings": [{"value": {"value": 7}}]}, {"shortcuts": [{"name": "editor/save_scene", "events": [{"text": "Alt+F7"}]}]}]),
    );
    assert!(id != restarted && godot.game.read("main.tscn").contains("Vector2(3, 9)"));
    screen.signal(Signal::TERM);
}
