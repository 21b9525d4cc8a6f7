//! The real engine reads back what was written with none. A clean load alone would prove nothing.

use std::process::Command;

use serde_json::{Value, json};
use toolyard_godot::classes::{Classes, DUMP_SCRIPT};

use crate::support::{Game, Godot};

const GAME: &str = r#"
== main.gd
extends Node2D
enum Mood { CALM, ANGRY = 5 }
@export var target: Node
@export var others: Array[Node2D]
@export var mood := Mood.CALM
@export var scores: Dictionary[String, int]
@export var stats: Array[Resource]
var heard := []
func clock() -> Node:
	return $Rig/Clock
func sign() -> Node:
	return %Sign
func _on_timeout(word := "") -> void:
	heard.append(word)
== stats.gd
extends Resource
@export var health := 1
== gun.tscn
[gd_scene format=3]

[node name="Gun" type="Node2D"]

[node name="Muzzle" type="Marker2D" parent="."]

[node name="Stock" type="Node2D" parent="."]
== bow.tscn
[gd_scene format=3]

[node name="Bow" type="Sprite2D"]

[node name="Muzzle" type="Marker2D" parent="."]
== main.tscn
[gd_scene format=3]

[ext_resource type="Script" path="res://main.gd" id="1"]
[ext_resource type="PackedScene" path="res://gun.tscn" id="2"]

[sub_resource type="Animation" id="a"]
tracks/0/type = "value"
tracks/0/path = NodePath("Sign:text")
tracks/0/keys = {"times": PackedFloat32Array(0), "transitions": PackedFloat32Array(1), "update": 1, "values": ["played"]}
tracks/1/type = "value"
tracks/1/path = NodePath("Rig/Clock:wait_time")
tracks/1/keys = {"times": PackedFloat32Array(0), "transitions": PackedFloat32Array(1), "update": 1, "values": [7.0]}

[sub_resource type="AnimationLibrary" id="l"]
_data = {&"go": SubResource("a")}

[node name="Main" type="Node2D" node_paths=PackedStringArray("target")]
script = ExtResource("1")
target = NodePath("Rig/Clock")

[node name="Rig" type="Node2D" parent="." groups=["old"]]
position = Vector2(5, 6)

[node name="Clock" type="Timer" parent="Rig"]

[node name="Sign" type="Label" parent="."]
unique_name_in_owner = true

[node name="Gun" parent="." instance=ExtResource("2")]

[node name="Player" type="AnimationPlayer" parent="."]
libraries = {&"": SubResource("l")}

[connection signal="timeout" from="Rig/Clock" to="." method="_on_timeout"]
== tint.gdshader
shader_type canvas_item;
uniform float strength = 0.0;
uniform vec4 tint : source_color;
void fragment() { COLOR = mix(COLOR, tint, strength); }
"#;

fn engine(game: &Game, arguments: &[&str]) -> (String, String) {
    let mut command =
        Command::new(std::env::var_os("GODOT").expect("$GODOT is not set; run `cargo xtask outside`"));
    for kind in ["CONFIG", "DATA", "CACHE"] {
        command.env(format!("XDG_{kind}_HOME"), game.path("..").join(kind));
    }
    let done = command
        .env("GODOT_SILENCE_ROOT_WARNING", "1")
        .env_remove("DISPLAY")
        .args(["--headless", "--path"])
        .arg(game.path(""))
        .args(arguments)
        .output()
        .unwrap();
    (String::from_utf8_lossy(&done.stdout).into(), String::from_utf8_lossy(&done.stderr).into())
}

/// Each claim is an expression that must be true of `it`, which is the file, and running if it is a scene.
#[track_caller]
fn holds(game: &Game, file: &str, claims: &[&str]) {
    let prints: String =
        claims.iter().enumerate().map(|(at, claim)| format!("\tprint('claim {at} ', {claim})\n")).collect();
    let script = format!(
        "extends SceneTree\nvar it\nfunc n(path): return it.get_node(path)\nfunc names(node): return node.get_children().map(func(child): return str(child.name))\n\
         func fire(timer):\n\ttimer.timeout.emit()\n\treturn it.heard\nfunc play(player):\n\tplayer.play('go')\n\tplayer.advance(0.1)\n\treturn true\n\
         func _initialize():\n\tit = load('res://{file}')\n\tif it is PackedScene:\n\t\tit = it.instantiate()\n\t\troot.add_child(it)\n\tawait process_frame\n{prints}\tquit()\n"
    );
    game.write("../read.gd", script);
    let (out, errors) =
        engine(game, &["--script", game.path("../read.gd").to_str().unwrap(), "--quit-after", "30"]);
    let text = game.files().remove(file).unwrap_or_default();
    assert!(
        !errors.lines().any(|line| line.contains("ERROR") && !line.contains("at exit")),
        "{errors}\n{text}"
    );
    for (at, claim) in claims.iter().enumerate() {
        assert!(out.contains(&format!("claim {at} true")), "{claim}\n{out}{errors}\n{text}");
    }
}

fn set(node: &str, property: &str, value: Value) -> Value {
    json!({"op": "set_property", "node": node, "property": property, "value": value})
}

fn add(name: &str, class: &str, properties: Value) -> Value {
    json!({"op": "add_node", "name": name, "type": class, "properties": properties})
}

#[test]
#[ignore = "needs Godot"]
fn every_operation_means_to_the_engine_what_it_says() {
    let cases: &[(Value, &[&str])] = &[
        (
            json!([{"op": "add_node", "name": "New", "type": "Sprite2D", "index": 1}]),
            &["names(it) == ['Rig', 'New', 'Sign', 'Gun', 'Player']", "n('New') is Sprite2D"],
        ),
        (
            json!([{"op": "add_node", "parent": "Gun", "name": "Sight", "type": "Node", "index": 1}]),
            &["names(n('Gun')) == ['Muzzle', 'Sight', 'Stock']"],
        ),
        (
            json!([{"op": "add_node", "parent": "Gun/Muzzle", "name": "Flash", "type": "Node"}, set("Gun/Muzzle", "position:y", json!(3))]),
            &["n('Gun/Muzzle/Flash') != null", "n('Gun/Muzzle').position == Vector2(0, 3)"],
        ),
        (
            json!([{"op": "instance_scene", "parent": "Rig", "name": "Bow", "scene": "res://bow.tscn"}]),
            &["n('Rig/Bow') is Sprite2D", "n('Rig/Bow/Muzzle') is Marker2D"],
        ),
        (
            json!([{"op": "remove_node", "node": "Sign"}]),
            &[
                "not it.has_node('Sign')",
                "n('Player').get_animation('go').get_track_count() == 1",
                "play(n('Player')) and n('Rig/Clock').wait_time == 7",
            ],
        ),
        (
            json!([{"op": "remove_node", "node": "Rig"}]),
            &["it.target == null", "play(n('Player')) and n('Sign').text == 'played'"],
        ),
        (
            json!([{"op": "rename_node", "node": "Rig", "name": "A rig"}, {"op": "rename_node", "node": "%Sign", "name": "Board"}]),
            &[
                "it.clock() == n('A rig/Clock')",
                "it.sign() == n('Board')",
                "it.target == it.clock()",
                "fire(it.clock()) == ['']",
                "play(n('Player')) and it.clock().wait_time == 7 and n('Board').text == 'played'",
            ],
        ),
        (
            json!([{"op": "move_node", "node": "Rig/Clock", "parent": "Gun"}, {"op": "move_node", "node": "Player", "parent": "Rig"}, {"op": "move_node", "node": "Gun", "index": 0}]),
            &[
                "names(it) == ['Gun', 'Rig', 'Sign']",
                "it.clock() == n('Gun/Clock')",
                "it.target == it.clock()",
                "fire(it.clock()) == ['']",
                "play(n('Rig/Player')) and it.clock().wait_time == 7",
            ],
        ),
        (
            json!([{"op": "duplicate_node", "node": "Rig"}]),
            &[
                "names(it).slice(0, 2) == ['Rig', 'Rig2']",
                "n('Rig2').position == Vector2(5, 6)",
                "fire(n('Rig2/Clock')) == ['']",
            ],
        ),
        (
            json!([set("Gun/Muzzle", "position", json!([1, 2])), set("Gun/Stock", "visible", json!(false)), {"op": "replace_instance", "node": "Gun", "scene": "bow.tscn"}]),
            &["n('Gun') is Sprite2D", "n('Gun/Muzzle').position == Vector2(1, 2)"],
        ),
        (
            json!([{"op": "clear_property", "node": "Rig", "property": "position"}]),
            &["n('Rig').position == Vector2.ZERO"],
        ),
        (
            json!([{"op": "attach_script", "node": "Rig", "script": "main.gd"}, set("Rig", "mood", json!("angry")), set("Rig", "z_index", json!(2))]),
            &["n('Rig').mood == 5", "n('Rig').z_index == 2"],
        ),
        (json!([{"op": "detach_script"}]), &["it.get_script() == null"]),
        (
            json!([add("Bell", "Timer", json!({})), {"op": "connect_signal", "from": "Bell", "signal": "timeout", "to": ".", "method": "_on_timeout", "binds": ["ding"]}]),
            &["fire(n('Bell')) == ['ding']"],
        ),
        (
            json!([{"op": "disconnect_signal", "from": "Rig/Clock", "signal": "timeout", "to": ".", "method": "_on_timeout"}]),
            &["fire(n('Rig/Clock')) == []"],
        ),
        (
            json!([{"op": "add_group", "node": "Gun/Stock", "group": "new \"one\""}, {"op": "remove_group", "node": "Rig", "group": "old"}]),
            &["n('Gun/Stock').is_in_group('new \"one\"')", "not n('Rig').is_in_group('old')"],
        ),
        (
            json!([add("Shape", "CollisionShape2D", json!({})), {"op": "set_subresource", "node": "Shape", "property": "shape", "class": "RectangleShape2D", "properties": {"size": [3, 4]}}, set("Shape", "shape:size:x", json!(9))]),
            &["n('Shape').shape.size == Vector2(9, 4)"],
        ),
        (
            json!([
                set(".", "others", json!(["Rig", "Gun"])),
                set(".", "scores", json!({"a": 1})),
                set(
                    ".",
                    "stats",
                    json!([{"type": "new_resource", "value": {"class": "Resource", "properties": {"script": "stats.gd", "health": 9}}}])
                )
            ]),
            &["it.others == [n('Rig'), n('Gun')]", "it.scores == {'a': 1}", "it.stats[0].health == 9"],
        ),
        (
            json!([
                add("Sheet", "Sprite2D", json!({})),
                set("Sheet", "frame", json!(3)),
                set("Sheet", "hframes", json!(4))
            ]),
            &["n('Sheet').frame == 3"],
        ),
        (
            json!([
                add("Box", "Node3D", json!({})),
                set("Box", "scale", json!([1, 2, 3])),
                set("Box", "rotation_degrees", json!([10, 20, 30])),
                set("Box", "position", json!([4, 5, 6])),
                set("Box", "rotation_degrees:y", json!(-40))
            ]),
            &[
                "n('Box').scale.is_equal_approx(Vector3(1, 2, 3))",
                "n('Box').rotation_degrees.distance_to(Vector3(10, -40, 30)) < 0.001",
                "n('Box').position == Vector3(4, 5, 6)",
            ],
        ),
        (
            json!([
                add(
                    "Box",
                    "Node3D",
                    json!({"transform": {"basis": {"x": [0, 1, 0], "y": [-1, 0, 0], "z": [0, 0, 1]}, "origin": [1, 2, 3]}})
                ),
                set("Rig", "transform", json!([0, 2, -3, 0, 7, 8]))
            ]),
            &[
                "n('Box').basis.x == Vector3(0, 1, 0)",
                "n('Rig').transform.is_equal_approx(Transform2D(Vector2(0, 2), Vector2(-3, 0), Vector2(7, 8)))",
            ],
        ),
        (
            json!([add("Page", "Control", json!({"position": [10, 20], "size": [200, 100]})), {"op": "add_node", "parent": "Page", "name": "Tile", "type": "Control", "properties": {"size": [20, 10]}}, set("Page/Tile", "anchors_preset", json!("Center"))]),
            &[
                "n('Page').get_rect() == Rect2(10, 20, 200, 100)",
                "n('Page/Tile').get_rect() == Rect2(90, 45, 20, 10)",
            ],
        ),
        (
            json!([
                add(
                    "Line",
                    "Line2D",
                    json!({"points": [[1, 2], {"x": 3, "y": 4}], "default_color": "green", "metadata/note": {"a": [1, 2.5, null]}})
                ),
                set("Sign", "theme_override_font_sizes/font_size", json!(31))
            ]),
            &[
                "n('Line').points == PackedVector2Array([Vector2(1, 2), Vector2(3, 4)])",
                "n('Line').default_color == Color.GREEN",
                "n('Line').get_meta('note') == {'a': [1, 2.5, null]}",
                "n('Sign').get_theme_font_size('font_size') == 31",
            ],
        ),
    ];
    for (operations, claims) in cases {
        let mut godot = Godot::with(GAME);
        godot.call("scene.batch.apply", json!({"path": "main.tscn", "operations": operations}));
        holds(&godot.game, "main.tscn", claims);
    }
}

#[test]
#[ignore = "needs Godot"]
fn every_recipe_builds_what_it_says() {
    let mut godot = Godot::with(GAME);
    let silence = [&b"RIFF\x28\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x22\x56\0\0\x44\xac\0\0\x02\0\x10\0data\x04\0\0\0"[..], &[0; 4]].concat();
    godot.game.write("step.wav", silence);
    engine(&godot.game, &["--import"]);
    assert_eq!(godot.call("asset.status", json!({"path": "step.wav"}))["import"]["state"], "imported");
    let prompt = godot.server.request(&crate::support::message(
        1,
        "prompts/get",
        json!({"name": "godot-mcp.recipe.theme"}),
    ));
    let operations: Value = serde_json::from_str(
        prompt["result"]["messages"][0]["content"]["text"].as_str().unwrap().lines().last().unwrap(),
    )
    .unwrap();
    godot.call("resource.create", json!({"path": "theme.tres", "class": "Theme", "operations": operations}));
    holds(
        &godot.game,
        "theme.tres",
        &[
            "it.get_font_size('font_size', 'Label') == 20",
            "it.get_stylebox('panel', 'Panel').corner_radius_top_left == 8",
        ],
    );
    godot.call("resource.create", json!({"path": "default_bus_layout.tres", "class": "AudioBusLayout", "operations": [set(".", "bus/1/name", json!("SFX"))]}));

    let mut cases: Vec<(&str, Value, Vec<&str>)> = vec![
        (
            "Node2D",
            json!({"body-2d": {"radius": 12, "height": 48, "collision_mask": 5, "ground_ray": true, "ray_length": 32}}),
            vec![
                "n('Player') is CharacterBody2D",
                "n('Player').collision_mask == 5",
                "n('Player/Shape').shape.radius == 12",
                "n('Player/Shape').shape.height == 48",
                "n('Player/GroundRay').target_position.y == 32",
            ],
        ),
        (
            "Node2D",
            json!({"body-2d": {"body": "area", "shape": "rectangle", "size": {"x": 3, "y": 4}}}),
            vec!["n('Area') is Area2D", "n('Area/Shape').shape.size == Vector2(3, 4)"],
        ),
        (
            "Node3D",
            json!({"body-3d": {"shape": "cylinder", "radius": 2, "mass": 3, "bounce": 0.5, "color": {"red": 1, "green": 0, "blue": 0, "alpha": 1}}}),
            vec![
                "n('RigidBody').mass == 3",
                "n('RigidBody').physics_material_override.bounce == 0.5",
                "n('RigidBody/Mesh').mesh.top_radius == 2",
                "n('RigidBody/Shape').shape.radius == 2",
                "n('RigidBody/Mesh').material_override.albedo_color == Color.RED",
            ],
        ),
        (
            "Node3D",
            json!({"light-3d": {"sun_rotation": [-50, 30, 0], "lamp_range": 6, "sky_top_color": "#0000ff", "camera_position": [0, 2, 6]}}),
            vec![
                "n('Sun').rotation_degrees.distance_to(Vector3(-50, 30, 0)) < 0.001",
                "n('Lamp').omni_range == 6",
                "n('Environment').environment.background_mode == Environment.BG_SKY",
                "n('Environment').environment.sky.sky_material.sky_top_color == Color.BLUE",
                "n('Camera').current and n('Camera').position.z == 6",
            ],
        ),
        (
            "Node2D",
            json!({"particles-2d": {"preset": "rain", "width": 100}}),
            vec![
                "n('Rain').amount == 200",
                "n('Rain').process_material.emission_box_extents.x == 50",
                "n('Rain').process_material.initial_velocity_max == 620",
            ],
        ),
        (
            "Node2D",
            json!({"particles-2d": {"preset": "smoke"}}),
            vec![
                "n('Smoke').process_material.scale_curve.curve.sample(1) == 1",
                "n('Smoke').process_material.scale_curve.curve.sample(0) < 0.5",
            ],
        ),
        (
            "Node2D",
            json!({"audio-2d": {"stream": "res://step.wav", "bus": "SFX", "volume_db": -6}}),
            vec![
                "n('Sound').stream is AudioStreamWAV",
                "n('Sound').bus == 'SFX'",
                "n('Sound').volume_db == -6",
            ],
        ),
        (
            "Node2D",
            json!({"shader-2d": {"shader": "tint.gdshader", "size": [64, 32], "uniforms": {"strength": 0.5, "tint": "#ff0000"}}}),
            vec![
                "n('ShaderRect').size == Vector2(64, 32)",
                "n('ShaderRect').material.get_shader_parameter('tint') == Color.RED",
                "n('ShaderRect').material.get_shader_parameter('strength') == 0.5",
            ],
        ),
        (
            "Control",
            json!({"hud": {"theme": "theme.tres", "score_font_size": 28}}),
            vec![
                "it.size == it.get_viewport_rect().size",
                "n('Score').get_rect().end.x == it.size.x and n('Score').position.y == 0",
                "n('Pause').get_rect().end == it.size",
                "n('Score').get_theme_font_size('font_size') == 28",
                "n('Score').get_theme_constant('outline_size') == 2",
            ],
        ),
    ];
    for preset in ["fire", "sparks", "snow", "explosion"] {
        cases.push((
            "Node2D",
            json!({"particles-2d": {"preset": preset, "name": "P"}}),
            vec!["n('P').process_material.color_ramp.gradient.get_point_count() == 3"],
        ));
    }
    for (at, (root, recipe, claims)) in cases.into_iter().enumerate() {
        let path = format!("made/{at}.tscn");
        godot.call("scene.create", json!({"path": path, "rootType": root}));
        godot.call("scene.recipe.apply", json!({"path": path, "recipe": recipe}));
        holds(&godot.game, &path, &claims);
    }
}

#[test]
#[ignore = "needs Godot"]
fn after_an_import_moved_files_and_new_classes_are_found_with_no_other() {
    let mut godot = Godot::with(GAME);
    godot.game.write("dot.svg", r#"<svg xmlns="http://www.w3.org/2000/svg" width="3" height="2"/>"#);
    engine(&godot.game, &["--import"]);
    godot.call("script.create", json!({"path": "hero.gd", "content": "class_name Hero\nextends Sprite2D\nconst GUN = preload(\"gun.tscn\")\n"}));
    godot.call("script.create", json!({"path": "boss.gd", "content": "extends Hero\n"}));
    godot.call("project.uid.update", json!({"target": "gun.tscn"}));
    godot.edit("main.tscn", json!([add("Boss", "Hero", json!({"texture": "dot.svg", "script": "boss.gd"}))]));
    for file in ["hero.gd", "dot.svg", "gun.tscn"] {
        godot.call("file.move", json!({"from": file, "to": format!("{} folder/{file}", &file[..3])}));
    }
    godot.call("file.move", json!({"from": "gun folder", "to": "arms"}));
    let claims = [
        "n('Boss').texture.get_width() == 3",
        "n('Boss').GUN.resource_path == 'res://arms/gun.tscn'",
        "n('Gun').scene_file_path == 'res://arms/gun.tscn'",
    ];
    holds(&godot.game, "main.tscn", &claims);
}

#[test]
#[ignore = "needs Godot"]
fn settings_mean_to_the_engine_what_they_say() {
    let mut godot = Godot::with(GAME);
    let events = json!([{"type": "key", "key": "space", "ctrl": true}, {"type": "mouse_button", "button": "right"}, {"type": "joypad_button", "buttonIndex": 2}, {"type": "joypad_motion", "axis": 1, "axisValue": -1}]);
    let operations = json!([
        {"op": "set_main_scene", "scene": "main.tscn"},
        {"op": "set_autoload", "name": "Arms", "path": "gun.tscn"},
        {"op": "set_input_action", "name": "jump high", "events": events},
        {"op": "set_value", "setting": "display/window/size/viewport_width", "value": "640"},
        {"op": "set_setting", "setting": "game/tint", "value": {"type": "color", "value": "#ff0000"}},
    ]);
    godot.call("project.settings.patch", json!({"operations": operations}));
    let claims = [
        "ProjectSettings.get_setting('application/run/main_scene') == 'res://main.tscn'",
        "root.has_node('Arms/Muzzle')",
        "InputMap.action_get_events('jump high')[0].physical_keycode == KEY_SPACE and InputMap.action_get_events('jump high')[0].ctrl_pressed",
        "InputMap.action_get_events('jump high')[1].button_index == MOUSE_BUTTON_RIGHT",
        "InputMap.action_get_events('jump high')[2].button_index == 2 and InputMap.action_get_events('jump high')[3].axis_value == -1",
        "ProjectSettings.get_setting('display/window/size/viewport_width') == 640",
        "ProjectSettings.get_setting('game/tint') == Color.RED",
    ];
    holds(&godot.game, "main.tscn", &claims);
}

#[test]
#[ignore = "needs Godot"]
fn the_engine_gives_class_facts_like_the_embedded_ones() {
    let game = Game::new("");
    game.write("../dump.gd", DUMP_SCRIPT);
    engine(
        &game,
        &["--script", game.path("../dump.gd").to_str().unwrap(), "--", game.path("facts").to_str().unwrap()],
    );
    let (theirs, ours) = (Classes::parse(game.read("facts")).unwrap(), Classes::embedded());
    assert!(
        theirs.engine.version >= ours.engine.version,
        "the embedded facts are of a newer Godot than this"
    );
    for name in ours.names().filter(|name| ours.is(name, "Node2D") || ours.is(name, "Control")) {
        assert_eq!(theirs.lineage(name).count().min(1), 1, "{name} is gone");
        assert_eq!(ours.default(name, "modulate"), theirs.default(name, "modulate"));
    }
    assert_eq!(theirs.default("Timer", "wait_time"), Some("1.0"));
}
