//! Every change is all or nothing, can be previewed, repeated and taken back, and outlives a kill.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::{Game, Godot, call, files_in};

const SCENE: &str = "[gd_scene format=3]\n\n[ext_resource type=\"Script\" path=\"res://a/base.gd\" id=\"1\"]\n\n[node name=\"Main\" type=\"Node\"]\nscript = ExtResource(\"1\")\n";

fn game(scenes: usize) -> Game {
    let game = Game::new("== a/base.gd\nextends Node\n== a/base.gd.uid\nuid://base");
    (0..scenes).for_each(|at| game.write(&format!("s{at}.tscn"), SCENE));
    game
}

fn serve(game: &Game) -> Godot {
    game.serve(&["--profile", "editor"])
}

fn add(name: &str) -> Value {
    json!({"path": "s0.tscn", "operations": [{"op": "add_node", "name": name, "type": "Node"}]})
}

fn with(mut arguments: Value, key: &str, value: impl Into<Value>) -> Value {
    arguments[key] = value.into();
    arguments
}

#[test]
fn a_change_can_be_previewed_guarded_and_repeated() {
    let mut godot = serve(&game(2));
    let preview = godot.call("scene.batch.apply", with(add("A"), "dryRun", true));
    assert!(
        preview["diff"].as_str().unwrap().ends_with("+\n+[node name=\"A\" type=\"Node\" parent=\".\"]\n"),
        "{preview}"
    );
    assert_eq!(godot.game.read("s0.tscn"), SCENE);
    let guarded =
        with(with(add("A"), "expectedSha256", preview["before_sha256"].clone()), "idempotencyId", "one");
    let made = godot.call("scene.batch.apply", guarded.clone());
    assert_eq!(made["after_sha256"], preview["after_sha256"]);
    let repeated = serve(&godot.game).call("scene.batch.apply", guarded.clone());
    assert_eq!((&repeated["replayed"], &repeated["after_sha256"]), (&json!(true), &made["after_sha256"]));
    godot.fails("scene.batch.apply", with(add("B"), "idempotencyId", "one"), "conflict: this idempotencyId");
    godot.fails("scene.batch.apply", with(guarded, "idempotencyId", "two"), "conflict: s0.tscn has changed");

    let revision = godot
        .call("scene.batch.apply", with(add("B"), "expectedRevision", made["workspace"]["revision"].clone()))
        ["workspace"]["revision"]
        .take();
    godot.game.write("a/base.gd", "extends Node # changed\n");
    godot.fails(
        "scene.batch.apply",
        with(add("C"), "expectedRevision", revision),
        "conflict: the project is at revision",
    );
}

#[test]
fn a_batch_that_fails_in_its_last_file_changes_none() {
    let mut godot = serve(&game(2));
    let second = |operations| json!({"files": [add("A"), {"path": "s1.tscn", "operations": operations}]});
    godot.fails(
        "project.batch.apply",
        second(json!([{"op": "remove_node", "node": "Gone"}])),
        "s1.tscn, operation 0",
    );
    let mut permissions = godot.game.path("s1.tscn").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(godot.game.path("s1.tscn"), permissions).unwrap();
    godot.fails(
        "project.batch.apply",
        second(add("A")["operations"].take()),
        "permission_denied: s1.tscn: the file is read-only",
    );
}

#[test]
fn undo_takes_back_any_change_but_never_the_work_of_others() {
    let mut godot = serve(&game(2));
    let before = godot.game.files();
    godot.call("scene.batch.apply", add("A"));
    let deleted = godot.call("file.delete", json!({"path": "a/base.gd"}));
    assert_eq!((&deleted["remark_count"], godot.game.path("a/base.gd.uid").exists()), (&json!(2), false));
    godot.call("scene.batch.apply", add("B"));
    godot.fails("project.undo", json!({"id": 1}), "take back change 3 first");
    godot.call("project.undo", json!({"id": 2}));
    (0..2).for_each(|_| _ = godot.call("project.undo", json!({})));
    assert_eq!(godot.game.files(), before);
    godot.call("project.undo", json!({"id": 6}));
    let history = godot.list("project.history.get", json!({}), "changes", &["id", "tool", "mode", "undone"]);
    assert_eq!(
        history[4..],
        ["3 scene.batch.apply stdio true", "2 file.delete stdio true", "1 scene.batch.apply stdio false"]
    );
    godot.game.write("s0.tscn", format!("{SCENE}; mine\n"));
    godot.fails("project.undo", json!({}), "another program's work");
    assert_eq!(godot.game.read(".godot-mcp/.gitignore"), "*\n");
}

#[test]
fn the_journal_is_bounded() {
    let mut godot = serve(&game(0));
    (0..530).for_each(|at| {
        _ = godot.call("file.patch", json!({"path": "a/base.gd", "change": {"content": format!("# {at}")}}))
    });
    assert!(files_in(&godot.game.path(".godot-mcp/journal")).len() <= 517);
}

#[test]
fn servers_that_share_a_project_lose_none_of_each_others_edits() {
    let game = game(1);
    std::thread::scope(|threads| {
        for (server, mut godot) in (0..3).map(|server| (server, serve(&game))) {
            threads.spawn(move || {
                (0..15).for_each(|at| _ = godot.call("scene.batch.apply", add(&format!("N{server}_{at}"))))
            });
        }
    });
    assert_eq!(game.read("s0.tscn").matches("[node ").count(), 46);
}

/// The journal as a kill leaves it, by a record that is made pending again. Its name is part of the format.
#[test]
fn recovery_leaves_what_a_person_changed_since() {
    let game = game(3);
    serve(&game).call("file.move", json!({"from": "a/base.gd", "to": "b/base.gd"}));
    std::fs::rename(
        game.path(".godot-mcp/journal/00000001-.done"),
        game.path(".godot-mcp/journal/00000001-.pending"),
    )
    .unwrap();
    game.write("s1.tscn", "mine");
    game.write("s2.tscn", SCENE);
    let cut_off = game.files();
    assert_eq!(game.serve(&[]).call("health.get", json!({}))["journal"]["pending"], true);
    assert_eq!(game.files(), cut_off, "the core profile changes nothing");
    serve(&game);
    let mut expected = self::game(3).files();
    expected.insert("s1.tscn".into(), "mine".into());
    assert_eq!(game.files(), expected);
}

#[test]
fn two_hundred_kills_each_leave_the_project_wholly_before_or_after() {
    let (game, mut random) = (game(12), fastrand::Rng::with_seed(5));
    let shift = |is_there| {
        if is_there {
            json!({"from": "b/c/base.gd", "to": "a/base.gd"})
        } else {
            json!({"from": "a/base.gd", "to": "b/c/base.gd"})
        }
    };
    let (mut godot, before) = (serve(&game), game.files());
    godot.call("file.move", shift(false));
    let (after, mut took, mut cut_off) = (game.files(), Duration::ZERO, 0);
    let is_pending = || {
        files_in(&game.path(".godot-mcp/journal"))
            .iter()
            .any(|file| file.extension().is_some_and(|it| it == "pending"))
    };
    for kill in 0..200 {
        let is_there = game.path("b/c/base.gd").exists();
        if kill % 20 == 0 {
            let started = Instant::now();
            [is_there, !is_there]
                .into_iter()
                .for_each(|is_there| _ = godot.call("file.move", shift(is_there)));
            took = started.elapsed() / 2;
        }
        godot.call("project.validate", json!({}));
        godot.server.send(&call("file.move", shift(is_there)));
        std::thread::sleep(took.mul_f64(random.f64()));
        drop(godot);
        cut_off += usize::from(is_pending());
        godot = serve(&game);
        assert!(
            [&before, &after].contains(&&game.files()) && !is_pending(),
            "kill {kill}: {:?}",
            game.files().keys()
        );
    }
    assert!(cut_off >= 10, "only {cut_off} kills fell inside a transaction");
}
