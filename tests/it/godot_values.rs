//! Values are checked against what is declared, and written as Godot writes them.

use serde_json::{Value, json};

use crate::support::Godot;

const GAME: &str = r#"
== item.gd
class_name Item
extends Resource
@export var weight := 1.5
== hero.gd
extends Sprite2D
enum Side { LEFT, RIGHT = 4 }
@export var side: Side
@export var friend: Timer
@export var bag: Array[Item]
@export var names: Array[StringName]
@export var anything = null
@export var key: Key
@export_enum("One", "Two") var word: String
var hidden_speed := 1
== main.tscn
[gd_scene format=3]

[ext_resource type="Script" path="res://hero.gd" id="1"]

[node name="Hero" type="Sprite2D"]
script = ExtResource("1")

[node name="Clock" type="Timer" parent="."]

[node name="Box" type="VBoxContainer" parent="."]

[node name="Menu" type="ItemList" parent="Box"]
== icon.svg
<svg/>
== icon.svg.import
[remap]

type="CompressedTexture2D"
uid="uid://icon"
"#;

fn set(node: &str, property: &str, value: Value) -> Value {
    json!({"op": "set_property", "node": node, "property": property, "value": value})
}

#[test]
fn values_are_taken_plain_tagged_or_respelled() {
    let mut godot = Godot::with(GAME);
    let cases = [
        ("position", json!([1, 2.5]), "position = Vector2(1, 2.5)"),
        ("position", json!({"type": "vector2", "value": {"x": 3, "y": 4}}), "position = Vector2(3, 4)"),
        ("position", json!("Vector2(5, 6)"), "position = Vector2(5, 6)"),
        ("position", json!("[7, 8]"), "position = Vector2(7, 8)"),
        ("position:y", json!("-1"), "position = Vector2(7, -1)"),
        ("modulate", json!("#ff000080"), "modulate = Color(1, 0, 0, 0.5019608)"),
        ("modulate:a", json!(1), "modulate = Color(1, 0, 0, 1)"),
        ("rotation", json!(2), "rotation = 2.0"),
        ("rotation_degrees", json!(180), "rotation = 3.1415927"),
        ("z_index", json!(3.0), "z_index = 3"),
        ("process_mode", json!("when paused"), "process_mode = 2"),
        ("region_rect", json!({"position": [1, 2], "size": [3, 4]}), "region_rect = Rect2(1, 2, 3, 4)"),
        ("editor_description", json!("a \"b\"\n[node]"), "editor_description = \"a \\\"b\\\"\n[node]\""),
        (
            "texture",
            json!("res://icon.svg"),
            "[ext_resource type=\"Texture2D\" uid=\"uid://icon\" path=\"res://icon.svg\" id=\"2_",
        ),
        ("side", json!("RIGHT"), "side = 4"),
        ("friend", json!("Clock"), "node_paths=PackedStringArray(\"friend\")"),
        ("names", json!(["a"]), "names = Array[StringName]([&\"a\"])"),
        (
            "anything",
            json!({"type": "transform2_d", "value": [1, 0, 0, 1, 2, 3]}),
            "anything = Transform2D(1, 0, 0, 1, 2, 3)",
        ),
        (
            "bag",
            json!([{"type": "new_resource", "value": {"class": "Item", "properties": {"weight": 2}}}]),
            "bag = Array[ExtResource(\"3_",
        ),
    ];
    for (property, value, written) in cases {
        godot.edit("main.tscn", json!([set(".", property, value)]));
        assert!(
            godot.game.read("main.tscn").contains(written),
            "{written}\n{}",
            godot.game.read("main.tscn")
        );
    }
    let keys = godot.call("scene.tree.get", json!({"scene": "main.tscn", "properties": true}))["nodes"][0]["properties"].take();
    let keys: Vec<_> =
        keys.as_array().unwrap().iter().map(|property| property["key"].as_str().unwrap()).collect();
    assert_eq!(
        keys.join(" "),
        "process_mode editor_description modulate z_index position rotation texture region_rect script side friend bag names anything"
    );
}

#[test]
fn a_value_that_godot_would_drop_or_misread_is_refused() {
    let mut godot = Godot::with(GAME);
    let cases = [
        (set(".", "position", json!("left")), "expected Vector2 (a list of 2 numbers"),
        (set(".", "position", json!([1, 2, 3])), "value_type_mismatch"),
        (set(".", "position", json!([1e60, 0])), "value_type_mismatch"),
        (set(".", "position", json!({"type": "color", "value": "#fff"})), "value_type_mismatch"),
        (set(".", "position", Value::Null), "value_type_mismatch"),
        (set(".", "postion", json!([1, 2])), "did you mean `position`?"),
        (set(".", "position:q", json!(1)), "no part `q`"),
        (set(".", "z_index", json!(1.5)), "expected int"),
        (set(".", "side", json!(1)), "0 (LEFT), 4 (RIGHT)"),
        (set(".", "texture", json!("hero.gd")), "expected Texture2D, but hero.gd is a GDScript"),
        (set(".", "texture", json!("icom.svg")), "did you mean `icon.svg`?"),
        (set(".", "friend", json!("Box")), "expected Timer"),
        (set(".", "bag", json!([{"type": "new_resource", "value": {"class": "Theme"}}])), "expected item.gd"),
        (set(".", "hidden_speed", json!(2)), "`@export`"),
        (set(".", "global_position", json!([1, 2])), "does not save"),
        (set(".", "material:x", json!(1)), "use set_subresource first"),
        (set(".", "z_index", json!(99_999)), "at most 4096"),
        (set(".", "frame", json!(3)), "needs more `hframes`"),
        (set(".", "metadata/a b", json!(1)), "an identifier"),
        (set(".", "key", json!("KEY_A")), "expected int"),
        (set(".", "word", json!("Three")), "one of One, Two"),
        (set("Clock", "wait_time", json!(-1)), "value_not_kept"),
        (set("Box/Menu", "size", json!([1, 2])), "its container decides"),
        (set("Box/Menu", "item_0/text", json!("a")), "raise `item_count` first"),
        (set("Box/Menu", "theme_override_colors/font_colour", json!("red")), "font_color`?"),
    ];
    cases.into_iter().for_each(|(operation, cause)| godot.refuses("main.tscn", operation, cause));
}

#[test]
fn a_mirrored_node_keeps_its_mirror_and_can_lose_it() {
    let mut godot = Godot::with("== a.tscn\n[gd_scene format=3]\n[node name=\"A\" type=\"Node3D\"]");
    for (property, value, basis) in [
        ("scale:x", json!(-1), "-1, 0, 0, 0, 1"),
        ("scale:y", json!(2), "-1, 0, 0, 0, 2"),
        ("rotation", json!([0, 0, 0]), "-1, 0, 0, 0, 2"),
    ] {
        godot.edit("a.tscn", json!([set(".", property, value)]));
        assert!(godot.game.read("a.tscn").contains(&format!("Transform3D({basis}, 0, 0, 0, 1, 0, 0, 0)")));
    }
    godot.edit("a.tscn", json!([{"op": "clear_property", "property": "scale"}]));
    assert!(!godot.game.read("a.tscn").contains("transform"));
}

#[test]
fn what_is_unknown_is_taken_only_where_it_may_exist_and_only_tagged() {
    let (add, tagged) = (
        json!({"op": "add_node", "name": "Land", "type": "Terrain3D"}),
        json!({"type": "integer", "value": 2}),
    );
    for extra in [
        "== bin/land.gdextension\n[configuration]",
        "== project.godot\n[application]\nconfig/features=PackedStringArray(\"4.99\")",
    ] {
        let mut godot = Godot::with(&format!("{GAME}{extra}"));
        godot.edit("main.tscn", json!([add, set("Land", "detail", tagged.clone())]));
        godot.refuses("main.tscn", set("Land", "other", json!(2)), "tag the value");
    }
    let mut godot = Godot::with(&format!("{GAME}== Foe.cs\npublic partial class Foe : Area2D {{}}"));
    godot.edit("main.tscn", json!([{"op": "add_node", "name": "Foe", "type": "Foe", "properties": {"Speed": tagged, "position": [1, 2]}}]));
    assert!(
        godot
            .game
            .read("main.tscn")
            .contains("type=\"Area2D\" parent=\".\"]\nposition = Vector2(1, 2)\nscript = ")
    );
    godot.refuses("main.tscn", set("Clock", "Speed", tagged), "unknown_property");
    Godot::with(GAME).refuses("main.tscn", add, "unknown_class");
}

#[test]
fn new_files_have_uids_and_their_scripts() {
    let mut godot = Godot::with(GAME);
    let made = godot.call("resource.create", json!({"path": "a/Sword.tres", "class": "Item", "operations": [{"op": "set_property", "property": "weight", "value": 3}]}));
    let (text, uid) = (godot.game.read("a/Sword.tres"), made["uid"].as_str().unwrap());
    assert!(
        text.starts_with(&format!(
            "[gd_resource type=\"Resource\" script_class=\"Item\" format=3 uid=\"{uid}\"]\n\n[ext_resource"
        )) && text.ends_with("\nweight = 3.0\n"),
        "{text}"
    );
    godot.edit(
        "main.tscn",
        json!([set(
            ".",
            "anything",
            json!({"type": "resource", "value": {"resource": uid, "resource_type": "Resource"}})
        )]),
    );
    godot.refuses("main.tscn", set(".", "anything:weight", json!(1)), "external_resource");
    godot.call("scene.create", json!({"path": "big_hero.tscn", "rootType": "res://main.tscn", "operations": [set("Clock", "one_shot", json!(true))]}));
    assert_eq!(
        godot.list(
            "scene.tree.get",
            json!({"scene": "big_hero.tscn", "own": true}),
            "nodes",
            &["name", "type"]
        ),
        ["BigHero Sprite2D", "Clock Timer"]
    );
    godot.fails(
        "scene.create",
        json!({"path": "main.tscn", "rootType": "Node"}),
        "conflict: main.tscn already exists",
    );
}

#[test]
fn a_recipe_names_what_it_used_and_refuses_what_would_do_nothing() {
    let mut godot = Godot::with(GAME);
    let apply = |recipe: Value| json!({"path": "main.tscn", "parent": "Clock", "recipe": recipe});
    let answer =
        godot.call("scene.recipe.apply", apply(json!({"body-2d": {"shape": "circle", "radius": 4}})));
    assert_eq!(
        answer["parameters"],
        json!({"name": "Player", "body": "character", "shape": "circle", "radius": 4.0, "ground_ray": false})
    );
    assert!(
        godot
            .game
            .read("main.tscn")
            .contains("[node name=\"Shape\" type=\"CollisionShape2D\" parent=\"Clock/Player\"]")
    );
    godot.fails("scene.recipe.apply", apply(json!({"body-2d": {"mass": 4}})), "`mass` applies only if");
    godot.fails(
        "scene.recipe.apply",
        apply(json!({"body-2d": {"name": "B", "shape": "circle", "height": 4}})),
        "`shape` is capsule",
    );
    godot.fails("scene.recipe.apply", apply(json!({"joystick": {}})), "Godot 4.7");
    godot.fails("scene.recipe.apply", apply(json!({})), "takes one key");
    godot.game.write("project.godot", "[application]\nconfig/features=PackedStringArray(\"4.7\")\n");
    godot.call(
        "scene.recipe.apply",
        apply(json!({"joystick": {"mode": "dynamic", "actions": {"left": "go"}}})),
    );
    assert!(godot.game.read("main.tscn").contains("joystick_mode = 1\naction_left = &\"go\"\n"));
}

#[test]
fn names_that_differ_only_in_a_sign_are_told_apart() {
    let mut godot =
        Godot::with("== a.tscn\n[gd_scene format=3]\n[node name=\"A\" type=\"LookAtModifier3D\"]");
    godot.edit("a.tscn", json!([set(".", "forward_axis", json!("-z"))]));
    assert!(godot.game.read("a.tscn").contains("forward_axis = 5"));
    godot.refuses("a.tscn", set(".", "forward_axis", json!("z")), "expected one of");
}
