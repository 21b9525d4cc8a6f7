//! Renaming, moving and removing nodes keeps what leads to them right, and changes nothing else.

use serde_json::{Value, json};

use crate::support::Godot;

const GAME: &str = r#"
== enemy.gd
extends Node2D
@onready var eye := $Body/Eye
func look() -> void:
	get_node("Body").show() # $Body stays in a comment
	%Eye.hide()
== enemy.tscn
[gd_scene load_steps=3 format=3 uid="uid://enemy"]

[ext_resource type="Script" path="res://enemy.gd" id="1"]

[sub_resource type="CircleShape2D" id="round"]

[node name="Enemy" type="Node2D"]
script = ExtResource("1")

; The part that is hit.
[node name="Body" type="Area2D" parent="."]

[node name="Eye" type="Sprite2D" parent="Body"]
unique_name_in_owner = true

[node name="Shape" type="CollisionShape2D" parent="Body"]
shape = SubResource("round")

[connection signal="hidden" from="Body/Eye" to="." method="look"]
== boss.tscn
[gd_scene format=3]

[ext_resource type="PackedScene" uid="uid://enemy" path="res://enemy.tscn" id="1"]

[node name="Boss" instance=ExtResource("1")]

[node name="Eye" parent="Body" index="0"]
flip_h = true
== level.gd
extends Node
func _ready() -> void:
	$Boss/Body.hide()
	get_child(0).get_node("Body").hide()
== level.tscn
[gd_scene format=3]

[ext_resource type="PackedScene" path="res://boss.tscn" id="1"]
[ext_resource type="Script" path="res://level.gd" id="2"]
[ext_resource type="PackedScene" path="res://ship.glb" id="3"]

[node name="Level" type="Node"]
script = ExtResource("2")

[node name="Boss" parent="." instance=ExtResource("1")]

[node name="Remote" type="RemoteTransform2D" parent="."]
remote_path = NodePath("../Boss/Body/Eye")

[node name="Ship" parent="." instance=ExtResource("3")]

[connection signal="area_entered" from="Boss/Body" to="." method="_ready"]
== ship.glb
glTF
"#;

fn rename(node: &str, name: &str) -> Value {
    json!({"op": "rename_node", "node": node, "name": name})
}

fn remarks(answer: &Value) -> Vec<String> {
    let all = answer["remarks"].as_array().into_iter().flatten();
    all.map(|remark| {
        format!(
            "{}:{} {}",
            remark["file"].as_str().unwrap(),
            remark["line"],
            remark["message"].as_str().unwrap()
        )
    })
    .collect()
}

#[test]
fn a_rename_reaches_other_scenes_and_scripts_in_any_line_ends() {
    for end in ["\n", "\r\n"] {
        let mut godot = Godot::with(GAME);
        godot.game.files().iter().for_each(|(path, text)| godot.game.write(path, text.replace('\n', end)));
        let mut expected = godot.game.files();
        let answer = godot.edit("enemy.tscn", json!([rename("Body", "Big body")]));
        let changes = [
            ("enemy.tscn", "\"Body", "\"Big body"),
            ("boss.tscn", "\"Body", "\"Big body"),
            ("level.tscn", "/Body", "/Big body"),
            ("enemy.gd", "$Body/Eye", "$\"Big body/Eye\""),
            ("enemy.gd", "(\"Body", "(\"Big body"),
            ("level.gd", "$Boss/Body", "$\"Boss/Big body\""),
        ];
        changes
            .into_iter()
            .for_each(|(path, old, new)| _ = expected.insert(path.into(), expected[path].replace(old, new)));
        assert_eq!(godot.game.files(), expected);
        assert_eq!(remarks(&answer), ["level.gd:4 this may mean the node `Body`; check it"]);
    }
}

#[test]
fn a_script_that_another_scene_needs_as_it_is_is_reported_and_left() {
    let mut godot = Godot::with(GAME);
    godot.game.write("twin.tscn", godot.game.read("enemy.tscn").replace(" uid=\"uid://enemy\"", ""));
    let (before, answer) =
        (godot.game.read("enemy.gd"), godot.edit("enemy.tscn", json!([rename("%Eye", "Lens")])));
    assert_eq!(godot.game.read("enemy.gd"), before);
    assert!(remarks(&answer)[0].starts_with("enemy.gd:5 `%Eye` must become `%Lens` here"), "{answer}");
}

#[test]
fn a_resource_that_two_nodes_share_changes_only_as_both_need() {
    let scene = r#"[gd_scene format=3]
[sub_resource type="Animation" id="a"]
tracks/0/path = NodePath("S:position")
[sub_resource type="AnimationLibrary" id="l"]
_data = {&"go": SubResource("a")}
[node name="Main" type="Node"]
[node name="P" type="Node" parent="."]
metadata/filters = ["S"]
[node name="S" type="Node2D" parent="P"]
[node name="Player" type="AnimationPlayer" parent="P"]
libraries/ = SubResource("l")"#;
    for operation in [rename("P/S", "T"), rename("P2/S", "T"), json!({"op": "remove_node", "node": "P/S"})] {
        let mut godot = Godot::with(&format!("== a.tscn\n{scene}"));
        let answer = godot.edit("a.tscn", json!([{"op": "duplicate_node", "node": "P"}, operation]));
        assert!(
            godot.game.read("a.tscn").contains("NodePath(\"S:position\")")
                && remarks(&answer)[0].contains("others use this resource"),
            "{answer}"
        );
        let answer = godot.edit("a.tscn", json!([{"op": "set_property", "node": "P/Player", "property": "libraries/:resource_name", "value": "x"}]));
        assert!(remarks(&answer)[0].contains("2 nodes or resources share"), "{answer}");
    }
}

#[test]
fn a_move_takes_its_comment_along() {
    let mut godot = Godot::with(GAME);
    godot.edit("enemy.tscn", json!([{"op": "add_node", "name": "Rig", "type": "Node2D"}, {"op": "move_node", "node": "Body", "parent": "Rig"}]));
    assert!(godot.game.read("enemy.tscn").contains(
        "parent=\".\"]\n\n; The part that is hit.\n[node name=\"Body\" type=\"Area2D\" parent=\"Rig\"]\n"
    ));
    assert!(godot.game.read("boss.tscn").contains("parent=\"Rig/Body\""));
    assert!(
        godot.game.read("enemy.gd").contains("$Rig/Body/Eye")
            && godot.game.read("enemy.gd").contains("%Eye.")
    );
    assert_eq!(godot.call("project.validate", json!({}))["valid"], true);
}

#[test]
fn a_removal_takes_overrides_connections_paths_and_resources_with_it() {
    let mut godot = Godot::with(GAME);
    let answer = godot.edit("enemy.tscn", json!([{"op": "remove_node", "node": "Body"}]));
    let all = godot.game.files();
    assert!(all["enemy.tscn"].starts_with("[gd_scene load_steps=2") && !all["enemy.tscn"].contains("round"));
    assert!(all.iter().all(|(path, text)| !path.ends_with(".tscn") || !text.contains("Body")), "{all:?}");
    assert!(
        remarks(&answer).contains(&"enemy.gd:2 `Body/Eye` leads to a node that was removed".into()),
        "{answer}"
    );
}

#[test]
fn what_another_scene_adds_is_never_lost_or_shadowed() {
    let mut godot = Godot::with(GAME);
    godot.edit(
        "level.tscn",
        json!([{"op": "add_node", "parent": "Boss/Body", "name": "Hat", "type": "Node"}]),
    );
    assert!(godot.game.read("level.tscn").ends_with("[editable path=\"Boss\"]\n"));
    godot.refuses(
        "enemy.tscn",
        json!({"op": "remove_node", "node": "Body"}),
        "level.tscn adds `Boss/Body/Hat`",
    );
    godot.refuses("enemy.tscn", rename("Body/Eye", "Hat"), "level.tscn already has a node `Boss/Body/Hat`");
    godot.refuses(
        "enemy.tscn",
        json!({"op": "add_node", "parent": "Body", "name": "Hat", "type": "Node"}),
        "level.tscn already has",
    );
    godot.edit("enemy.tscn", json!([{"op": "add_node", "name": "Other", "type": "Node", "properties": {"unique_name_in_owner": true}}]));
    godot.refuses("enemy.tscn", rename("Other", "Eye"), "already answers to `%Eye`");
    godot.refuses(
        "enemy.tscn",
        json!({"op": "add_node", "parent": "Body", "name": "Eye", "type": "Node"}),
        "already is a node",
    );
}

#[test]
fn what_cannot_be_done_is_refused_with_the_cause() {
    let mut godot = Godot::with(GAME);
    let add = |name: &str, class: &str| json!({"op": "add_node", "name": name, "type": class});
    let cases = [
        (rename("Boss/Body", "X"), "comes from enemy.tscn"),
        (rename("Bos", "X"), "did you mean `Boss`?"),
        (rename("Ship/Hull", "X"), "inside ship.glb"),
        (add("a/b", "Node"), "cannot name a node"),
        (add("A", "Sprite"), "did you mean `Sprite2D`?"),
        (add("A", "CanvasItem"), "is abstract"),
        (add("A", "Theme"), "is not a Node"),
        (json!({"op": "remove_node", "node": "."}), "the root"),
        (json!({"op": "move_node", "node": "Boss", "parent": "Boss/Body"}), "below itself"),
        (json!({"op": "instance_scene", "name": "A", "scene": "level.tscn"}), "contain itself"),
        (json!({"op": "attach_script", "script": "enemy.gd"}), "extends Node2D"),
        (json!({"op": "connect_signal", "signal": "redy", "method": "m"}), "did you mean `ready`?"),
        (
            json!({"op": "connect_signal", "from": "Boss/Body/Eye", "signal": "hidden", "to": "Boss", "method": "look"}),
            "enemy.tscn already makes",
        ),
        (json!({"op": "rename_node", "node": "Boss", "type": "Node", "name": "A"}), "unknown field `type`"),
    ];
    cases.into_iter().for_each(|(operation, cause)| godot.refuses("level.tscn", operation, cause));
    godot.refuses(
        "enemy.tscn",
        json!({"op": "instance_scene", "name": "A", "scene": "level.tscn"}),
        "contain itself",
    );
    godot.refuses("ship.glb", add("A", "Node"), "unsupported: ship.glb is an imported scene");
    godot.game.write("old.scn", "RSRC");
    godot.refuses("old.scn", add("A", "Node"), "unsupported: old.scn is in Godot's binary format");
    godot.game.write("boss.tscn", "[gd_scene format=3]\n<<<<<<< HEAD\n");
    godot.refuses(
        "boss.tscn",
        add("A", "Node"),
        "boss.tscn, line 2, column 1: this is a merge-conflict marker",
    );
    // Neither that nor a model blocks the scene that holds them.
    godot.edit("level.tscn", json!([rename("Boss", "Chief"), {"op": "set_property", "node": "Ship", "property": "position", "value": [1, 2, 3]}]));
}

#[test]
fn a_tree_shows_what_instances_and_base_scenes_bring() {
    let mut godot = Godot::with(GAME);
    let nodes = godot.list(
        "scene.tree.get",
        json!({"scene": "res://level.tscn"}),
        "nodes",
        &["path", "type", "from", "opaque"],
    );
    let inner = ["Boss/Body Area2D", "Boss/Body/Eye Sprite2D", "Boss/Body/Shape CollisionShape2D"]
        .map(|node| format!("{node} enemy.tscn null"));
    assert_eq!(nodes[..2], [". Node null null", "Boss Node2D null null"]);
    assert_eq!((&nodes[2..5], &*nodes[6]), (&inner[..], "Ship null null true"));
    assert_eq!(
        godot.list(
            "scene.tree.get",
            json!({"scene": "uid://enemy", "node": "Body", "offset": 1, "limit": 1}),
            "nodes",
            &["path"]
        ),
        ["Body/Eye"]
    );
}

#[test]
fn a_handle_follows_its_node_through_a_batch_and_no_further() {
    let mut godot = Godot::with(GAME);
    let handle = godot
        .list("scene.tree.get", json!({"scene": "level.tscn", "node": "Remote"}), "nodes", &["handle"])
        .remove(0);
    let group = json!({"op": "add_group", "node": handle, "group": "g"});
    let replaced = json!([{"op": "remove_node", "node": "Remote"}, {"op": "add_node", "name": "Remote", "type": "Node"}, group]);
    godot.fails(
        "scene.batch.apply",
        json!({"path": "level.tscn", "operations": replaced}),
        "an earlier operation removed",
    );
    godot.edit("level.tscn", json!([rename("Remote", "Far"), group]));
    assert!(
        godot
            .game
            .read("level.tscn")
            .contains("name=\"Far\" type=\"RemoteTransform2D\" parent=\".\" groups=[\"g\"]")
    );
    godot.refuses("level.tscn", group, "conflict");
}

/// Seeded, so that a failure can be run again.
#[test]
fn any_run_of_edits_keeps_the_project_whole_and_can_be_undone() {
    for seed in 0..8 {
        let (mut godot, mut random) = (Godot::with(GAME), fastrand::Rng::with_seed(seed));
        let before = godot.game.files();
        for step in 0..30 {
            let path = random.choice(["enemy.tscn", "boss.tscn", "level.tscn"]).unwrap();
            let nodes = godot.list("scene.tree.get", json!({"scene": path}), "nodes", &["path"]);
            let (node, other, name) =
                (random.choice(&nodes), random.choice(&nodes), format!("N {}", step % 7));
            let operation = random.choice([
                json!({"op": "add_node", "parent": node, "name": name, "type": "Timer", "index": random.clone().usize(..2)}),
                json!({"op": "rename_node", "node": node, "name": name}),
                json!({"op": "move_node", "node": node, "parent": other}),
                json!({"op": "move_node", "node": node, "index": 0}),
                json!({"op": "duplicate_node", "node": node}),
                json!({"op": "remove_node", "node": node}),
                json!({"op": "set_property", "node": node, "property": "process_priority", "value": step}),
                json!({"op": "connect_signal", "from": node, "signal": "ready", "to": other, "method": "queue_free"}),
            ]);
            let outcome =
                godot.attempt("scene.batch.apply", json!({"path": path, "operations": [operation]}));
            assert!(!outcome.is_err_and(|error| error.starts_with("internal")), "seed {seed}: {operation:?}");
            assert_eq!(
                godot.call("project.validate", json!({}))["problems"],
                json!([]),
                "seed {seed}: {path} {operation:?}"
            );
        }
        while godot.attempt("project.undo", json!({})).is_ok() {}
        assert_eq!(godot.game.files(), before, "seed {seed}");
    }
}

#[test]
fn removals_and_renames_in_one_batch_do_what_they_do_one_by_one() {
    let nodes = ["A", "B", "A/C", "A/D", "B/E", "A/C/F"];
    let section = |(at, path): (usize, &&str)| {
        let (parent, name) = path.rsplit_once('/').unwrap_or((".", path));
        let far = "../".repeat(path.split('/').count()) + nodes[(at + 2) % nodes.len()];
        format!(
            "[node name=\"{name}\" type=\"RemoteTransform2D\" parent=\"{parent}\"]\nremote_path = NodePath(\"{far}\")\n\n"
        )
    };
    let files = format!(
        "== a.gd\nextends Node\nfunc go():\n\tprint({})\n== a.tscn\n[gd_scene format=3]\n\n[ext_resource type=\"Script\" path=\"res://a.gd\" id=\"1\"]\n\n\
         [node name=\"Top\" type=\"Node\"]\nscript = ExtResource(\"1\")\n\n{}[connection signal=\"ready\" from=\"A/D\" to=\"B/E\" method=\"hide\"]",
        nodes.map(|path| format!("${path}")).join(", "),
        nodes.iter().enumerate().map(section).collect::<String>()
    );
    for seed in 0..25 {
        let (mut random, [mut single, mut batched]) =
            (fastrand::Rng::with_seed(seed), [Godot::with(&files), Godot::with(&files)]);
        let operation = |_| {
            let (node, name) = (
                random.choice([&nodes[..], &["X", "X/C", "A/X"]].concat()),
                random.choice(["A", "B", "C", "X", "Y"]),
            );
            if random.u8(..4) == 0 {
                json!({"op": "remove_node", "node": node})
            } else {
                json!({"op": "rename_node", "node": node, "name": name})
            }
        };
        let mut operations: Vec<_> = (0..10).map(operation).collect();
        operations.retain(|one| {
            single.attempt("scene.batch.apply", json!({"path": "a.tscn", "operations": [one]})).is_ok()
        });
        batched.edit("a.tscn", json!(operations));
        assert_eq!(batched.game.read("a.tscn"), single.game.read("a.tscn"), "{operations:?}");
        // What leads to a removed node is only remarked on, and may or may not have been respelled before that.
        if operations.iter().all(|one| one["op"] == "rename_node") {
            assert_eq!(batched.game.read("a.gd"), single.game.read("a.gd"), "{operations:?}");
        }
    }
}

#[test]
fn a_rename_reaches_long_bone_lists_in_other_scenes() {
    let bones = |name: &str| format!("bones = [\"{name}\", PackedFloat32Array({}1)]", "0.5, ".repeat(900));
    let mut godot = Godot::with(&format!(
        "== rig.tscn\n[gd_scene format=3]\n\n[node name=\"Rig\" type=\"Skeleton2D\"]\n\n[node name=\"Hip\" type=\"Bone2D\" parent=\".\"]\n\
         == doll.tscn\n[gd_scene format=3]\n\n[ext_resource type=\"PackedScene\" path=\"res://rig.tscn\" id=\"1\"]\n\n\
         [node name=\"Doll\" type=\"Node2D\"]\n\n[node name=\"Rig\" parent=\".\" instance=ExtResource(\"1\")]\n\n\
         [node name=\"Skin\" type=\"Polygon2D\" parent=\".\"]\nskeleton = NodePath(\"../Rig\")\n{}",
        bones("Hip")
    ));
    godot.edit("rig.tscn", json!([{"op": "rename_node", "node": "Hip", "name": "Pelvis"}]));
    assert!(godot.game.read("doll.tscn").contains(&bones("Pelvis")));
}

#[test]
fn a_change_of_script_drops_only_what_is_surely_gone() {
    let mut godot = Godot::with(
        r#"== a.gd
extends Node
@export var hp = 1
signal hit
== broken.gd
extends Node
var list = [1, 2
@export var hp = 1
signal hit
== a.tscn
[gd_scene format=3]
[ext_resource type="Script" path="res://a.gd" id="1"]
[node name="A" type="Node"]
script = ExtResource("1")
hp = 5
[node name="C" type="Node" parent="."]
[connection signal="hit" from="." to="." method="queue_free"]
[connection signal="made_by_code" from="C" to="." method="queue_free"]"#,
    );
    let embed = json!({"op": "set_subresource", "node": ".", "property": "script", "class": "GDScript"});
    godot.refuses("a.tscn", embed, "cannot be embedded");
    godot.edit("a.tscn", json!([{"op": "attach_script", "node": ".", "script": "broken.gd"}]));
    let text = godot.game.read("a.tscn");
    assert!(["hp = 5", "\"hit\"", "made_by_code"].iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn long_chains_and_doubled_names_cost_no_stack_and_no_time() {
    let link = |at| {
        format!("[sub_resource type=\"Resource\" id=\"{at}\"]\nmetadata/n = SubResource(\"{}\")\n", at - 1)
    };
    let chain: String = (1..20_000).map(link).collect();
    let mut godot = Godot::with(&format!(
        "== a.tscn\n[gd_scene format=3]\n[sub_resource type=\"Resource\" id=\"0\"]\n{chain}[node name=\"A\" type=\"Node\"]\n\
         metadata/n = SubResource(\"19999\")\n[node name=\"B\" type=\"Node\" parent=\".\"]"
    ));
    godot.edit("a.tscn", json!([rename("B", "C")]));
    let deep = json!({"op": "set_property", "node": ".", "property": "metadata/n:".repeat(19_000) + "x", "value": 1});
    godot.refuses("a.tscn", deep, "128 steps");

    let twice = "[node name=\"N\" parent=\".\" instance=ExtResource(\"1\")]\n".repeat(2);
    for at in 0..50 {
        let next = format!("[ext_resource type=\"PackedScene\" path=\"res://{}.tscn\" id=\"1\"]", at + 1);
        let scene = format!("[gd_scene format=3]\n{next}\n[node name=\"A\" type=\"Node\"]\n{twice}");
        godot.game.write(&format!("{at}.tscn"), scene);
    }
    godot.fails("scene.tree.get", json!({"scene": "0.tscn"}), "too many times");
}
