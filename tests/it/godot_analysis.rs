//! Questions about a whole project.

use serde_json::json;

use crate::support::Godot;

const GAME: &str = r#"
== project.godot
config_version=5
[application]
run/main_scene="uid://main"
[autoload]
Events="*res://events.gd"
== events.gd
extends Node
signal won(score: int)
signal unheard
func cheer() -> void:
	unheard.emit()
== actor.gd
class_name Actor
extends Node2D
signal died
@export var health := 3
@export_range(0, 9) var speed: float
func hit(damage: int) -> void:
	for n in damage:
		if health > 0 and speed > 1:
			health -= 1
	died.emit()
== boss.gd
extends Actor
func hit(damage: int) -> void:
	super.hit(damage)
== main.gd
extends Node
func _ready() -> void:
	$Boss.hit(1)
	var other: Actor = get_child(0)
	other.died.connect(queue_free)
	get_child(0).hit(2)
	Events.won.emit(3)
	Events.won.connect(print)
	var hit := 1
	print(hit, load("res://levels/%d.tscn" % hit), load("res://gone.png"))
== boss.tscn
[gd_scene format=3]

[ext_resource type="Script" path="res://boss.gd" id="1"]

[node name="Boss" type="Node2D" groups=["foes"]]
script = ExtResource("1")
health = 9
== main.tscn
[gd_scene format=3 uid="uid://main"]

[ext_resource type="Script" path="res://main.gd" id="1"]
[ext_resource type="PackedScene" path="res://boss.tscn" id="2"]

[node name="Main" type="Node"]
script = ExtResource("1")

[node name="Boss" parent="." instance=ExtResource("2")]
speed = 2.0

[connection signal="died" from="Boss" to="." method="_on_died"]
[connection signal="vanished" from="Boss" to="." method="queue_free"]
== levels/1.tres
[gd_resource type="Resource" format=3]

[ext_resource type="Resource" path="res://levels/2.tres" id="1"]

[resource]
metadata/next = ExtResource("1")
== levels/2.tres
[gd_resource type="Resource" format=3]

[ext_resource type="Resource" path="1.tres" id="1"]
== ignored/.gdignore
== ignored/old.gd
func hit(:
"#;

#[test]
fn references_follow_types_nodes_and_inheritance() {
    let mut godot = Godot::with(GAME);
    let mut uses = |script, symbol| {
        godot.list(
            "gdscript.references.get",
            json!({"script": script, "symbol": symbol}),
            "references",
            &["file", "line", "kind", "confidence"],
        )
    };
    assert_eq!(uses("boss.gd", Some("hit")), ["main.gd 3 call exact", "main.gd 6 call inferred"]);
    assert_eq!(
        uses("actor.gd", Some("hit")),
        [
            "boss.gd 2 override exact",
            "boss.gd 3 call exact",
            "main.gd 3 call inferred",
            "main.gd 6 call inferred"
        ]
    );
    assert_eq!(
        uses("actor.gd", Some("died")),
        ["actor.gd 10 emit exact", "main.gd 5 connect exact", "main.tscn 12 connect exact"]
    );
    assert_eq!(uses("actor.gd", Some("speed")), ["actor.gd 8 use exact", "main.tscn 10 stored_value exact"]);
    assert_eq!(uses("actor.gd", None), ["boss.gd 1 extends exact", "main.gd 4 class_reference exact"]);
    assert_eq!(
        godot.list("gdscript.impact.get", json!({"script": "boss.gd"}), "impacted", &["file", "through"]),
        ["boss.tscn boss.gd", "main.tscn boss.tscn", "project.godot main.tscn"]
    );
    assert_eq!(
        godot.list("gdscript.symbols.get", json!({"script": "actor.gd"}), "symbols", &["kind", "name"])[..3],
        ["script_class Actor", "signal died", "variable health"]
    );
    godot.fails(
        "gdscript.references.get",
        json!({"script": "actor.gd", "symbol": "helth"}),
        "not_found: actor.gd declares no `helth`; did you mean `health`?",
    );
}

#[test]
fn signals_are_traced_through_instances_and_autoloads() {
    let mut godot = Godot::with(GAME);
    let counts = godot.list(
        "project.signals.get",
        json!({}),
        "signals",
        &["name", "scene_connection_count", "code_connection_count", "emission_count"],
    );
    assert_eq!(counts, ["died 1 1 1", "won 0 1 1", "unheard 0 0 1"]);
    let problems = godot.list(
        "project.signals.get",
        json!({"view": "problems"}),
        "problems",
        &["kind", "signal", "line"],
    );
    assert_eq!(
        problems,
        [
            "emitted_never_connected unheard 5",
            "missing_handler died 12",
            "connected_never_declared vanished 13"
        ]
    );
}

#[test]
fn unused_files_cycles_and_missing_files_are_found() {
    let mut godot = Godot::with(GAME);
    let unused = godot.list(
        "project.dependencies.audit",
        json!({"exclude": ["2.*"]}),
        "unused",
        &["path", "reason", "may_be_loaded_by/0/line"],
    );
    assert_eq!(unused, ["levels/1.tres referenced_only_by_unused 10"]);
    let cycles = godot.list(
        "project.dependencies.audit",
        json!({"view": "cycles"}),
        "cycles",
        &["classification", "witness"],
    );
    assert_eq!(cycles, [r#"resource_load ["levels/1.tres","levels/2.tres","levels/1.tres"]"#]);
    assert_eq!(
        godot.list("project.validate", json!({}), "dangling", &["file", "line", "target"]),
        ["main.gd 10 gone.png"]
    );
    assert_eq!(
        godot.list("scene.dependencies.get", json!({"scene": "boss.tscn"}), "dependents", &["file", "kind"]),
        ["main.tscn scene_instance"]
    );
    assert_eq!(
        godot.list(
            "resource.dependencies.get",
            json!({"resource": "levels/2.tres"}),
            "dependencies",
            &["target"]
        ),
        ["levels/1.tres"]
    );
    assert_eq!(
        godot.list(
            "resource.tree.get",
            json!({"resource": "levels/1.tres"}),
            "properties",
            &["key", "target"]
        ),
        ["metadata/next levels/2.tres"]
    );
    assert_eq!(godot.call("project.dependencies.get", json!({}))["main_scene"], "main.tscn");
}

#[test]
fn faults_inside_scenes_are_found() {
    let scene = "\u{feff}[gd_scene format=3]\n[node name=\"A\" type=\"Nod\"]\nscript = ExtResource(\"9\")\n[node name=\"B\" type=\"Node\" parent=\"X\"]\n[node name=\"C\" parent=\".\"]\n[connection signal=\"ready\" from=\"Y\" to=\".\" method=\"m\"]";
    let mut godot =
        Godot::with(&format!("== a.tscn\n{scene}\n== b.gd\nconst A = preload(\"no.gd\")\nfunc f(:"));
    let expected = [
        "1 byte_order_mark",
        "2 unknown_class",
        "3 undefined_resource",
        "4 missing_parent",
        "5 stale_override",
        "6 missing_node",
        "2 unclosed_bracket",
    ];
    assert_eq!(godot.list("project.validate", json!({}), "problems", &["line", "code"]), expected);
    assert_eq!(
        godot.list("gdscript.diagnostics.get", json!({}), "diagnostics", &["file", "code"]),
        ["b.gd unclosed_bracket", "b.gd missing_file"]
    );
    assert_eq!(godot.call("script.validate", json!({"script": "b.gd"}))["verdict"], "static_errors");
}

#[test]
fn nodes_and_exports_resolve_instances() {
    let mut godot = Godot::with(GAME);
    for query in [
        json!({"type": "Actor"}),
        json!({"type": "Node2D", "name": "B*s"}),
        json!({"group": "foes"}),
        json!({"script": "actor.gd"}),
        json!({"property": "health", "value": 9}),
    ] {
        assert_eq!(
            godot.list("scene.nodes.find", query, "nodes", &["scene", "path"]),
            ["boss.tscn .", "main.tscn Boss"]
        );
    }
    let fields =
        ["exports/0/value", "exports/0/source", "exports/0/default", "exports/1/value", "exports/1/source"];
    assert_eq!(
        godot.list("scene.exports.get", json!({"scene": "main.tscn", "node": "Boss"}), "nodes", &fields),
        ["9 instanced_scene 3 2.0 scene"]
    );
}

#[test]
fn search_and_metrics_see_what_godot_sees() {
    let mut godot = Godot::with(GAME);
    let found = godot.list(
        "project.search",
        json!({"query": "FUNC h.t", "regex": true, "context": 1, "include": ["*.gd"]}),
        "matches",
        &["path", "line", "column", "before/0"],
    );
    assert_eq!(found[1], "boss.gd 2 1 extends Actor");
    assert_eq!(found.len(), 2);
    assert_eq!(
        godot.call("project.search", json!({"query": "hit", "whole_word": true, "max_matches": 2}))["match_limit_reached"],
        true
    );
    assert_eq!(godot.call("project.metrics.get", json!({}))["gdscript"]["functions"], 4);
    assert_eq!(
        godot.list(
            "project.metrics.get",
            json!({"view": "complexity", "min_cyclomatic": 2}),
            "functions",
            &["name", "cyclomatic", "nesting", "lines"]
        ),
        ["hit 4 2 5"]
    );
    godot.fails("project.metrics.get", json!({"view": "complexity", "sort": "depth"}), "functions have");
    assert_eq!(
        godot.list("project.files.list", json!({"glob": "**/1.*"}), "files", &["path", "kind"]),
        ["levels/1.tres resource"]
    );
}

#[test]
fn another_programs_change_shows_at_once() {
    let mut godot = Godot::with(GAME);
    for round in 0..40 {
        // Each is as long as the last, and may be written within one tick of the clock.
        godot.game.write("new.gd", format!("class_name Made{}\n", round % 10));
        assert_eq!(
            godot.list("editor.types.search", json!({"query": "made"}), "classes", &["name"]),
            [format!("Made{}", round % 10)]
        );
    }
    std::fs::remove_file(godot.game.path("new.gd")).unwrap();
    assert!(!godot.list("project.discover", json!({}), "files", &["file"]).contains(&"new.gd".into()));
}

#[test]
fn the_class_reference_has_engine_and_script_classes() {
    let mut godot = Godot::with(GAME);
    assert_eq!(
        godot.list(
            "editor.types.search",
            json!({"query": "body2d", "base": "PhysicsBody2D", "instantiable": true, "limit": 2}),
            "classes",
            &["name"]
        ),
        ["AnimatableBody2D", "CharacterBody2D"]
    );
    assert!(
        godot
            .list("editor.types.get", json!({"class": "Timer"}), "properties", &["name", "type", "default"])
            .contains(&"wait_time float 1.0".into())
    );
    assert_eq!(
        godot.list("editor.types.get", json!({"class": "Actor"}), "methods", &["signature"]),
        ["hit(damage: int) -> void"]
    );
}

#[test]
fn an_undefined_resource_is_found_in_any_kind_of_value() {
    let mut godot = Godot::with(
        "== a.tscn\n[gd_scene format=3]\n[node name=\"A\" type=\"Node\"]\nmetadata/a = {1: SubResource(\"x\")}\nmetadata/b = [ExtResource(\"9\")]",
    );
    assert_eq!(
        godot.list("project.validate", json!({}), "problems", &["line", "code"]),
        ["3 undefined_resource", "4 undefined_resource"]
    );
}

#[test]
fn a_percent_sign_names_the_unique_node() {
    let mut godot = Godot::with(
        r#"== a.gd
func hit(): pass
== b.gd
func hit(): pass
== main.gd
extends Node
func _ready(): %Bar.hit()
== main.tscn
[gd_scene format=3]
[ext_resource type="Script" path="res://main.gd" id="m"]
[ext_resource type="Script" path="res://a.gd" id="a"]
[ext_resource type="Script" path="res://b.gd" id="b"]
[node name="Main" type="Node"]
script = ExtResource("m")
[node name="A" type="Node" parent="."]
[node name="Bar" type="Node" parent="A"]
script = ExtResource("a")
[node name="Bar" type="Node" parent="."]
unique_name_in_owner = true
script = ExtResource("b")"#,
    );
    let asked = json!({"script": "b.gd", "symbol": "hit"});
    assert_eq!(
        godot.list("gdscript.references.get", asked, "references", &["file", "confidence"]),
        ["main.gd exact"]
    );
}

#[test]
fn a_certain_fault_is_on_the_first_page() {
    let loads: String = (0..210).map(|at| format!("var a{at} = load(\"res://no{at}.png\")\n")).collect();
    let mut godot = Godot::with(&format!("== a.gd\n{loads}== z.gd\nextends Nod"));
    assert_eq!(godot.call("gdscript.diagnostics.get", json!({}))["diagnostics"][0]["file"], "z.gd");
}

#[test]
fn an_answer_says_that_a_list_without_pages_was_cut() {
    let game = crate::support::Game::sample();
    let is_cut = |bytes| {
        let mut godot = game.serve(&["--profile", "full", "--max-bytes", bytes]);
        godot.call("editor.types.get", json!({"class": "Control"}))["shortened"].is_string()
    };
    assert_eq!(["8000", "64000"].map(is_cut), [true, false]);
}
