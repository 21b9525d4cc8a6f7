//! The tools that run the engine.

use std::time::Duration;

use serde_json::{Value, json};

use crate::{
    godot::{place, processes, serve},
    support::{Game, Godot, eventually},
};

const GAME: &str = r#"
== project.godot
config_version=5

[application]

run/main_scene="res://main.tscn"

[autoload]

Score="*res://score.gd"
== score.gd
extends Node
var points := 3
== actor.gd
class_name Actor
extends Node
func speed() -> int:
	return 2
== limits.gd
const TOP := 9
== icon.svg
<svg xmlns="http://www.w3.org/2000/svg" width="4" height="4"><rect width="4" height="4"/></svg>
== main.gd
extends Actor
const Limits := preload("res://limits.gd")
const ICON := preload("res://icon.svg")
func _ready() -> void:
	print("total ", speed() + Score.points + Limits.TOP + ICON.get_width())
	get_tree().quit()
== main.tscn
[gd_scene format=3]

[ext_resource type="Script" path="res://main.gd" id="1"]

[node name="Main" type="Node"]
script = ExtResource("1")
"#;

#[test]
#[ignore = "needs Godot"]
fn a_game_runs_and_a_planted_bug_has_its_line_and_stack() {
    let mut godot = serve(&Game::new(GAME));
    let clean = godot.call("project.run", json!({}));
    assert_eq!(
        (&clean["verdict"], &clean["output"], &clean["diagnostics"]),
        (&json!("passed"), &json!("total 18\n"), &json!([]))
    );
    let imported = godot.call(
        "project.import.run",
        json!({"assets": ["icon.svg"], "expected_artifacts": ["icon.svg.import", "none.txt"]}),
    );
    assert_eq!(
        (&imported["verdict"], &imported["missing_artifacts"]),
        (&json!("inconclusive"), &json!(["none.txt"])),
        "{imported}"
    );

    godot.game.write(
        "main.gd",
        "extends Node\nfunc _process(_delta):\n\thurt(null)\nfunc hurt(enemy):\n\tenemy.health -= 1\n",
    );
    let buggy = godot.call("project.run", json!({"deadline_ms": 2500}));
    assert_eq!(
        (&buggy["verdict"], place(&buggy), &buggy["exit_code"]),
        (&json!("failed"), ("main.gd", 5), &Value::Null)
    );
    let [only] = &buggy["diagnostics"].as_array().unwrap()[..] else { panic!("{buggy}") };
    assert!(
        only["count"].as_u64() > Some(1)
            && only["stack"][1] == json!({"function": "_process", "path": "main.gd", "line": 3}),
        "{only}"
    );
}

#[test]
#[ignore = "needs Godot"]
fn a_warm_engine_follows_each_kind_of_change() {
    let mut godot = serve(&Game::new(GAME));
    let check = |godot: &mut Godot| godot.call("script.check", json!({"script": "main.gd"}));
    for (path, old, new) in [
        ("actor.gd", "speed", "pace"),
        ("actor.gd", "class_name Actor", "class_name Player"),
        ("project.godot", "Score=", "Tally="),
        ("score.gd", "points := 3", "points := '3'"),
        ("limits.gd", "TOP", "MOST"),
        ("main.gd", "get_tree().quit()", "var _wrong: int = 'text'"),
    ] {
        assert_eq!(
            [check(&mut godot), check(&mut godot)].map(|answer| answer["diagnostics"].clone()),
            [json!([]), json!([])]
        );
        eventually(|| (processes(&godot.game) == 2).then_some("an engine and its guardian stay"));
        if path != "limits.gd" {
            // By then it is one that has not been used.
            std::thread::sleep(Duration::from_millis(900));
        }
        let text = godot.game.read(path);
        godot.game.write(path, text.replace(old, new));
        let (warm, fresh) = (check(&mut godot), check(&mut serve(&godot.game)));
        assert_eq!(
            (&warm["verdict"], place(&warm).0, &warm["diagnostics"]),
            (&json!("failed"), "main.gd", &fresh["diagnostics"]),
            "{new}"
        );
        godot.game.write(path, text);
    }
}

#[test]
#[ignore = "needs Godot"]
fn a_shader_has_its_uniforms_or_its_error() {
    let mut godot = serve(&Game::new(
        "== a.gdshader\nshader_type canvas_item;\nuniform float glow;\nvoid fragment() { COLOR.r = glow; }",
    ));
    let good = godot.call("shader.check", json!({"path": "a.gdshader"}));
    assert_eq!(
        (&good["verdict"], &good["uniforms"]),
        (&json!("passed"), &json!([{"name": "glow", "type": "float"}]))
    );
    godot.game.write("a.gdshader", godot.game.read("a.gdshader").replace("= glow", "= gloom"));
    assert_eq!(place(&godot.call("shader.check", json!({"path": "a.gdshader"}))), ("a.gdshader", 3));
    godot.fails("script.check", json!({"script": "a.gdshader"}), "not a .gd file");
}

#[test]
#[ignore = "needs Godot"]
fn a_script_that_goes_wrong_costs_its_call_alone() {
    let mut godot = serve(&Game::new(GAME));
    let write = "func run():\n\tFileAccess.open('res://made.txt', FileAccess.WRITE).store_line('x')\n\treturn Vector2(Score.points, 1)";
    let copied = godot.call("script.run", json!({"source": write, "context": "copy"}));
    assert_eq!(copied["changes"], json!([{"change": "added", "path": "made.txt"}]), "{copied}");
    assert!(!godot.game.path("made.txt").exists());
    assert_eq!(place(&godot.call("script.run", json!({"source": "func run():\n\treturn nothing"}))).1, 2);
    for (source, cause) in [
        ("func run():\n\twhile true: print('again')", "timeout"),
        ("func run():\n\tOS.crash('on purpose')", "crashed"),
        ("extends Node\nfunc run():\n\tget_tree().quit(3)\n\tawait ready", "status 3"),
        ("var idle", "func run()"),
    ] {
        godot.fails("script.run", json!({"source": source, "deadline_ms": 3000}), cause);
    }
    assert_eq!(
        godot.call("script.run", json!({"source": write}))["result"],
        json!({"type": "vector2", "value": {"x": 3.0, "y": 1.0}})
    );
    assert_eq!(godot.game.read("made.txt"), "x\n");
    let once = json!({"source": "func run(): return [OS.get_environment('API_SECRET'), OS.get_process_id()]", "idempotencyId": "a"});
    let [first, second] = [(); 2].map(|()| godot.call("script.run", once.clone()));
    assert!(
        first["result"] == second["result"]
            && second["replayed"] == true
            && !first.to_string().contains("hidden"),
        "{first}"
    );
    assert_eq!(processes(&godot.game), 0);
}

#[test]
#[ignore = "needs Godot"]
fn a_cancelled_run_ends_its_engine() {
    let mut godot = serve(&Game::new(GAME));
    godot.game.write("main.gd", "extends Node\nfunc _ready():\n\twhile true: pass\n");
    godot.call("project.import.run", json!({}));
    let call = crate::support::call("project.run", json!({"deadline_ms": 600_000}));
    godot.server.send(&call);
    eventually(|| (processes(&godot.game) == 2).then_some(()));
    godot.server.send(
        &json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": call["id"]}}),
    );
    eventually(|| (processes(&godot.game) == 0).then_some(()));
}

#[test]
#[ignore = "needs Godot"]
fn an_import_leaves_the_settings_as_they_are() {
    let plugin = "== addons/meddle/plugin.cfg\n[plugin]\nname=\"a\"\ndescription=\"\"\nauthor=\"\"\nversion=\"1\"\nscript=\"a.gd\"\n\
        == addons/meddle/a.gd\n@tool\nextends EditorPlugin\nfunc _enter_tree():\n\tProjectSettings.set_setting('a/b', 0)\n\tProjectSettings.save()\n\
        == project.godot\n; Mine.\nconfig_version=5\n[a]\nb=1\n[editor_plugins]\nenabled=PackedStringArray(\"res://addons/meddle/plugin.cfg\")";
    let mut godot = serve(&Game::new(plugin));
    let before = godot.game.read("project.godot");
    godot.call("project.import.run", json!({}));
    assert!(
        godot.game.read("project.godot") == before
            && godot.game.read(".godot-mcp/project.godot.rewritten").contains("b=0")
    );
}

/// It stands in for both frameworks: it reports its own arguments, in the report that each would write.
const RUNNER: &str = r#"extends SceneTree
func _initialize():
	var given := OS.get_cmdline_args()
	var file := ProjectSettings.globalize_path(given[given.find("-rd") + 1]) + "/results.xml"
	for argument in given:
		if argument.begins_with("-gjunit_xml_file="):
			file = argument.get_slice("=", 1)
	var failure := "<failure message='no'>%s</failure>" % " ".join(given) if "bad.gd" in str(given) else ""
	var cases := "<testcase name='a' classname='s'>%s</testcase><testcase name='b'><skipped/></testcase>" % failure
	FileAccess.open(file, FileAccess.WRITE).store_string("<testsuites><testsuite>%s</testsuite></testsuites>" % cases)
	quit(1 if failure else 0)
"#;

#[test]
#[ignore = "needs Godot"]
fn a_test_framework_is_found_and_its_report_read() {
    let mut godot = serve(&Game::new("== test/bad.gd\nextends Node"));
    godot.fails("project.test", json!({}), "unsupported");
    for (runner, name, selected) in [
        ("addons/gdUnit4/bin/GdUnitCmdTool.gd", "gdunit4", "-a res://test/bad.gd"),
        ("addons/gut/gut_cmdln.gd", "gut", "-gtest=res://test/bad.gd"),
    ] {
        godot.game.write(runner, RUNNER);
        let all = godot.call("project.test", json!({}));
        assert_eq!(
            [&all["verdict"], &all["framework"], &all["summary"]],
            [&json!("passed"), &json!(name), &json!({"total": 2, "passed": 1, "failed": 0, "skipped": 1})]
        );
        let one = godot.call("project.test", json!({"selection": ["test/bad.gd"]}));
        assert!(
            one["verdict"] == "failed" && one["failures"][0]["message"].as_str().unwrap().contains(selected),
            "{one}"
        );
    }
}
