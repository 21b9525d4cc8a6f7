//! What the engine computes is spliced into the text, and read back.

use serde_json::{Value, json};

use crate::{
    godot::{has, serve},
    support::{Game, Godot},
};

const GAME: &str = r#"
== tiles.svg
<svg xmlns="http://www.w3.org/2000/svg" width="32" height="16"><rect width="32" height="16"/></svg>
== loud.gd
extends Node2D
func _ready():
	FileAccess.open("res://ran.txt", FileAccess.WRITE)
== level.tscn
[gd_scene format=3 uid="uid://bcpt2l4vuig65"]

[ext_resource type="Script" path="loud.gd" id="1"]

; Kept as it is.
[node name="Level" type="Node2D"]
position = Vector2( 1,2 )
script = ExtResource("1")

[node name="Ground" type="TileMapLayer" parent="."]

[node name="Player" type="AnimationPlayer" parent="."]

[node name="Box" type="ColorRect" parent="."]
== old.tres
[gd_resource type="BoxShape3D" format=3]

[resource]
extents = Vector3(1, 2, 3)
margin = 0.50
"#;

fn new(class: &str, properties: Value) -> Value {
    json!({"type": "new_resource", "value": {"class": class, "properties": properties}})
}

fn call(node: &str, resource: Value, method: &str, arguments: Value) -> Value {
    json!({"op": "call_method", "node": node, "resource": resource, "method": method, "arguments": arguments})
}

#[track_caller]
fn read(godot: &mut Godot, path: &str, mut call: Value) -> Value {
    call.as_object_mut().unwrap().remove("op");
    let tool = if path.ends_with(".tscn") { "scene.read" } else { "resource.read" };
    let mut answer = godot.call(tool, json!({"path": path, "calls": [call]}));
    has(&answer, json!({"diagnostics": [], "calls": [{"diagnostics": []}]}));
    answer["calls"][0]["value"]["value"].take()
}

#[test]
#[ignore = "needs Godot"]
fn engine_methods_change_their_own_lines_alone() {
    let (mut godot, none) = (serve(&Game::new(GAME)), || Value::Null);
    let before = godot.game.read("level.tscn");
    godot.call("resource.create", json!({"path": "set.tres", "class": "TileSet"}));
    let tiles = [
        call(
            ".",
            none(),
            "add_source",
            json!([new("TileSetAtlasSource", json!({"texture": "tiles.svg"})), 0]),
        ),
        call(".", json!({"property": "sources/0"}), "create_tile", json!([[1, 0]])),
    ];
    let (walk, library) = (json!({"animation": "walk"}), json!({"library": ""}));
    let place = |x| json!({"type": "vector2", "value": [x, 0]});
    let level = [
        json!({"op": "set_property", "node": "Ground", "property": "tile_set", "value": "set.tres"}),
        json!({"op": "call_method", "node": "Ground", "method": "set_cell", "repeat": [[[0, 0], 0, [1, 0]], [[5, -2], 0, [1, 0]]]}),
        call("Ground", none(), "erase_cell", json!([[0, 0]])),
        call("Player", none(), "add_animation_library", json!(["", new("AnimationLibrary", json!({}))])),
        call("Player", library, "add_animation", json!(["walk", new("Animation", json!({"length": 2}))])),
        json!({"op": "call_method", "node": "Player", "resource": walk, "method": "add_track", "repeat": [["TYPE_METHOD"], [0]]}),
        call("Player", walk.clone(), "track_set_path", json!([1, "Box:position"])),
        json!({"op": "call_method", "node": "Player", "resource": walk, "method": "track_insert_key", "repeat": [[1, 0, place(0)], [1, 1.5, place(9)]]}),
        call("Player", walk.clone(), "remove_track", json!([0])),
        call("Box", none(), "set_anchors_and_offsets_preset", json!([15])),
        json!({"op": "rename_node", "node": "Box", "name": "Crate"}),
    ];
    godot.call("project.batch.apply", json!({"files": [{"path": "set.tres", "operations": tiles}, {"path": "level.tscn", "operations": level}]}));
    let after = godot.game.read("level.tscn");
    assert!(
        before.lines().all(|line| after.contains(&line.replace("Box", "Crate")))
            && !after.contains("tracks/1"),
        "{after}"
    );
    assert!(!godot.game.path("ran.txt").exists());
    has(
        &read(&mut godot, "level.tscn", call("Ground", none(), "get_used_cells", json!([]))),
        json!([{"value": {"x": 5, "y": -2}}]),
    );
    has(
        &read(&mut godot, "level.tscn", call("Player", walk.clone(), "track_get_key_value", json!([0, 1]))),
        json!({"x": 9}),
    );
    assert_eq!(
        read(&mut godot, "level.tscn", call("Player", walk.clone(), "track_get_path", json!([0]))),
        "Crate:position"
    );
    assert_eq!(read(&mut godot, "level.tscn", call("Crate", none(), "get_anchor", json!([2]))), 1.0);
    assert_eq!(
        read(
            &mut godot,
            "set.tres",
            call(".", json!({"property": "sources/0"}), "has_tile", json!([[1, 0]]))
        ),
        true
    );

    for (operation, cause) in [
        (
            call("Ground", json!({"property": "tile_set"}), "add_physics_layer", json!([])),
            "belongs to res://set.tres",
        ),
        (call("Ground", none(), "set_cell", json!([[70000, 0], 0, [1, 0]])), "32767"),
        (call("Ground", none(), "set_cell", json!([[1, 1], 0, [5, 0]])), "has no tile"),
        (call("Ground", none(), "set_cel", json!([])), "did you mean `set_cell`"),
        (call("Ground", none(), "set_cell", json!(["here"])), "expected Vector2i"),
        (call("Ground", none(), "set_script", json!([null])), "cannot be called"),
        (call("Player", walk.clone(), "remove_track", json!([7])), "Godot refused"),
        (call("Player", walk, "track_insert_key", json!([0, 1, [1, 2]])), "tag the value"),
    ] {
        godot.refuses("level.tscn", operation, cause);
    }
    let calls = json!([{"method": "queue_free"}, {"node": "Nobody", "method": "get_name"}, {"method": "get_child", "arguments": [9]}]);
    let expected = json!([{"error": {"code": "invalid_input"}}, {"error": {"code": "not_found"}}, {"diagnostics": [{"severity": "error"}]}]);
    has(&godot.call("scene.read", json!({"path": "level.tscn", "calls": calls})), json!({"calls": expected}));

    let style = new("StyleBoxFlat", json!({"bg_color": "#ff0000"}));
    let theme = [
        call(".", none(), "set_stylebox", json!(["panel", "Panel", style])),
        call(".", none(), "set_font_size", json!(["font_size", "Label", 22])),
    ];
    godot.call("resource.create", json!({"path": "theme.tres", "class": "Theme", "operations": theme}));
    godot.edit("theme.tres", json!([call(".", none(), "clear_stylebox", json!(["panel", "Panel"]))]));
    assert!(
        godot.game.read("theme.tres").ends_with("]\n\n[resource]\nLabel/font_sizes/font_size = 22\n"),
        "{}",
        godot.game.read("theme.tres")
    );

    godot.call(
        "scene.recipe.apply",
        json!({"path": "level.tscn", "recipe": {"navigation-2d": {"agent_radius": 8}}}),
    );
    let vertices = read(
        &mut godot,
        "level.tscn",
        call("Floor", json!({"property": "navigation_polygon"}), "get_vertices", json!([])),
    );
    assert!(vertices.as_array().unwrap().contains(&json!({"x": 632.0, "y": 352.0})), "{vertices}");
    godot.call("scene.create", json!({"path": "blocks.tscn", "rootType": "Node3D"}));
    godot.call("scene.recipe.apply", json!({"path": "blocks.tscn", "recipe": {"gridmap-3d": {"cells": [[0, 0, 0], {"x": 2, "y": 1, "z": 0}]}}}));
    assert_eq!(
        read(&mut godot, "blocks.tscn", call("GridMap", none(), "get_cell_item", json!([[2, 1, 0]]))),
        0
    );
    assert_eq!(
        read(
            &mut godot,
            "blocks.tscn",
            call("GridMap", json!({"property": "mesh_library"}), "get_item_name", json!([0]))
        ),
        "Block"
    );

    let uid = godot.call("resource.update", json!({"target": "old.tres"}))["uid"].take();
    let renewed = format!(
        "[gd_resource type=\"BoxShape3D\" format=3 uid={uid}]\n\n[resource]\nmargin = 0.50\nsize = Vector3(2, 4, 6)\n"
    );
    assert_eq!(godot.game.read("old.tres"), renewed);
    has(&godot.call("resource.update", json!({"target": "set.tres"})), json!({"changed": false}));

    let segments = format!("segments = PackedVector2Array({}0, 0, 1, 1)\n", "100, 200, ".repeat(1000));
    godot.game.write(
        "long.tres",
        format!("[gd_resource type=\"ConcavePolygonShape2D\" format=3]\n\n[resource]\n{segments}"),
    );
    godot.call("resource.update", json!({"target": "long.tres"}));
    assert!(godot.game.read("long.tres").ends_with(&segments));
}
