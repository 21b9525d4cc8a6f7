//! Files, scripts, assets and settings.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;
use toolyard_godot::sha256;

use crate::support::Godot;

const GAME: &str = r#"
== project.godot
; Keep me.
config_version=5

[application]

run/main_scene="res://code/main.tscn"

[autoload]

Base="*res://code/base.gd"

[rendering]

a/b=1
== code/base.gd
extends Node
== code/base.gd.uid
uid://base
== code/hero.gd
extends "base.gd"
const MAIN = preload('./main.tscn')
const OTHER = "res://code/base.gd.txt" # res://code/base.gd
func go(n):
	load("res://code/%d.tscn" % n)
== code/main.tscn
[gd_scene format=3]

[ext_resource type="Script" uid="uid://base" path="res://stale.gd" id="1"]

[node name="Main" type="Node"]
script = ExtResource("1")
"#;

#[test]
fn a_move_takes_sidecars_and_rewrites_what_names_the_file() {
    let mut godot = Godot::with(GAME);
    let entry = |uid: &str, path: &str| {
        [
            &uid.parse::<toolyard_tscn::Uid>().unwrap().bits().to_le_bytes()[..],
            &(path.len() as u32).to_le_bytes(),
            path.as_bytes(),
        ]
        .concat()
    };
    let cache = |path| {
        [&2u32.to_le_bytes()[..], &entry("uid://other", "res://other"), &entry("uid://base", path)].concat()
    };
    godot.game.write(".godot/uid_cache.bin", cache("res://code/base.gd"));
    godot.call("file.move", json!({"from": "code/base.gd", "to": "it's here/root.gd"}));
    assert_eq!(godot.game.read("it's here/root.gd.uid"), "uid://base\n");
    assert!(godot.game.read("project.godot").contains("Base=\"*res://it's here/root.gd\""));
    assert!(godot.game.read("code/main.tscn").contains("path=\"res://it's here/root.gd\""));
    assert!(godot.game.read("code/hero.gd").starts_with("extends \"../it's here/root.gd\"\nconst MAIN = preload('./main.tscn')\nconst OTHER = \"res://code/base.gd.txt\" # res://code/base.gd\n"));
    assert_eq!(
        std::fs::read(godot.game.path(".godot/uid_cache.bin")).unwrap(),
        cache("res://it's here/root.gd")
    );
    godot.call("project.undo", json!({}));
    assert_eq!(std::fs::read(godot.game.path(".godot/uid_cache.bin")).unwrap(), cache("res://code/base.gd"));
    assert!(!godot.game.path("it's here").exists());

    godot.call("file.move", json!({"from": "code/hero.gd", "to": "hero.gd"}));
    assert!(
        godot
            .game
            .read("hero.gd")
            .starts_with("extends \"code/base.gd\"\nconst MAIN = preload('code/main.tscn')")
    );
    godot.call("file.move", json!({"from": "code", "to": "src/game"}));
    assert!(
        godot.game.read("hero.gd").contains("res://src/game/%d.tscn") && !godot.game.path("code").exists()
    );
    assert_eq!(godot.call("project.validate", json!({}))["valid"], true);
    godot.fails("file.move", json!({"from": "hero.gd", "to": "src/game/base.gd"}), "already exists");
}

#[test]
fn a_move_rewrites_only_paths_and_reports_what_may_be_one() {
    let script = "const A = preload(\"b.gd\"); var name = \"b.gd\"\nconst PATH = \"b.gd\"\nvar text = \"[img]res://m.png[/img]\"";
    let mut godot = Godot::with(&format!(
        "== a.gd\n{script}\n== b.gd\n== m.png\n== m.gltf\n{{\"images\": [{{\"uri\": \"m.png\"}}]}}"
    ));
    let answer = godot.call("file.move", json!({"from": "b.gd", "to": "c.gd"}));
    assert_eq!(
        answer["remarks"],
        json!([{"file": "a.gd", "line": 2, "message": "this may mean b.gd; check it"}])
    );
    godot.call("file.move", json!({"from": "m.png", "to": "art/m.png"}));
    godot.call("file.move", json!({"from": "m.gltf", "to": "models/m.gltf"}));
    assert_eq!(
        godot.game.read("a.gd").trim(),
        script.replacen("b.gd", "c.gd", 1).replace("m.png", "art/m.png")
    );
    assert!(godot.game.read("models/m.gltf").contains("\"../art/m.png\""));
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("a.gd", godot.game.path("link.gd")).unwrap();
        godot.fails("file.delete", json!({"path": "link.gd"}), "is a link");
    }
}

#[test]
fn patches_keep_a_files_line_ends_and_mark() {
    let mut godot = Godot::with("");
    let edits = json!({"edits": [{"startLine": 3, "endLine": 3, "text": ""}, {"startLine": 1, "endLine": 1, "text": "A\nB"}, {"startLine": 3, "endLine": 2, "text": "x\n"}]});
    for change in [edits, json!({"unifiedDiff": "--- a/t\n+++ b/t\n@@ -1,3 +1,4 @@\n-a\n+A\n+B\n b\n-c\n+x"})]
    {
        godot.game.write("t.txt", "\u{feff}a\r\nb\r\nc\r\n");
        godot.call("file.patch", json!({"path": "t.txt", "change": change}));
        assert_eq!(godot.game.read("t.txt"), "\u{feff}A\r\nB\r\nb\r\nx\r\n");
    }
    let patch = |change| json!({"path": "t.txt", "change": change});
    godot.fails(
        "file.patch",
        patch(json!({"unifiedDiff": "@@ -3,1 +3,2 @@\n-b\n+1\n+2\n+3\n x\n"})),
        "more lines",
    );
    godot.game.write("gap.txt", "a\n\n");
    let ends_in_a_gap = json!({"unifiedDiff": "@@ -1,2 +1,2 @@\n-a\n+b\n\n"});
    godot.call("file.patch", json!({"path": "gap.txt", "change": ends_in_a_gap}));
    assert_eq!(godot.game.read("gap.txt"), "b\n\n");
    godot.fails("file.patch", patch(json!({"unifiedDiff": "@@ -1 +1 @@\n-gone\n+new\n"})), "conflict");
    godot.fails(
        "file.patch",
        patch(json!({"edits": [{"startLine": 9, "endLine": 9, "text": ""}]})),
        "which has 4",
    );
    godot.fails("file.patch", json!({"path": "project.godot", "change": {"content": "[oops"}}), "line 1");
}

#[test]
fn a_script_is_refused_only_where_godot_is_sure_to() {
    let mut godot = Godot::with("");
    let broken = [
        "func f(:\n\tpass",
        "func f():\npass",
        "var x =",
        "var s = \"a",
        "func f():\n\tif a\n\t\tpass",
        "onready var a",
        "var a\nvar a",
        "extends Nod",
        "print(1)",
        "```gdscript",
        "def f():\n\tpass",
        "const X",
        "extends Node\nextends Node",
        "func f():\n\tlet x = 1",
        "func f():\n\t// note",
        "func f(a):\n\tif a = 1: pass",
        "func f():\n\ta()\n    b()",
    ];
    for content in broken {
        godot.fails("script.create", json!({"path": "a.gd", "content": content}), "allowParseErrors");
    }
    godot.call("script.create", json!({"path": "a.gd", "content": "var x =", "allowParseErrors": true}));
    assert!(godot.game.read("a.gd.uid").starts_with("uid://"));
    let mut verdict = |content: &str| {
        godot.call("script.patch", json!({"path": "a.gd", "change": {"content": content}}))["static_check"]["verdict"].take()
    };
    assert_eq!(
        verdict("\u{feff}extends Node\r\nfunc f():\r\n\tprint($%A, \"\"\"x\r\n  y(\"\"\")\r\n"),
        "valid_static"
    );
    // The grammar cannot read this, and Godot can.
    assert_eq!(verdict("func f(x):\n\tx.connect(func(): if x: print(1))\n"), "static_errors");
    verdict("enum State\n{\n\tA,\n}\nvar a\n");
    assert_eq!(verdict("var größe := $A/%B\nfunc export():\n\texport()\n"), "valid_static");
    assert_eq!(
        godot.list("gdscript.symbols.get", json!({"script": "a.gd"}), "symbols", &["name"]),
        ["größe", "export"]
    );
}

#[test]
fn a_file_comes_in_pages_that_fit() {
    let mut godot = crate::support::Game::new("").serve(&["--profile", "runtime", "--max-bytes", "4096"]);
    for bytes in ["é\"\n\u{1}".repeat(3000).into_bytes(), (0..=255).cycle().take(9000).collect()] {
        godot.game.write("f.dat", &bytes);
        let (mut offset, mut read) = (json!(0), Vec::new());
        while !offset.is_null() {
            let mut page = godot.call("file.get", json!({"path": "f.dat", "offset": offset}));
            let content = page["content"].as_str().unwrap();
            read.extend(if page["encoding"] == "base64" {
                BASE64_STANDARD.decode(content).unwrap()
            } else {
                content.into()
            });
            assert_eq!(page["sha256"], sha256(&bytes));
            offset = page["next_offset"].take();
        }
        assert_eq!(read, bytes);
    }
}

#[test]
fn an_asset_appears_only_once_it_is_whole_and_right() {
    let (mut godot, bytes) = (Godot::with(""), [0, 1, 2, 3, 255]);
    let chunk = |range: std::ops::Range<usize>, upload| json!({"path": "a.png", "contentBase64": BASE64_STANDARD.encode(&bytes[range]), "sha256": sha256(&bytes), "totalBytes": 5, "upload": upload});
    let id = godot.call("asset.put", chunk(0..2, json!(null)))["upload_id"].take();
    godot.fails("asset.put", chunk(3..5, json!({"id": id, "offset": 3})), "starts at 2");
    assert!(!godot.game.path("a.png").exists());
    assert_eq!(godot.call("asset.put", chunk(2..5, json!({"id": id, "offset": 2})))["complete"], true);
    let status = godot.call("asset.status", json!({"path": "a.png"}));
    assert_eq!(
        (&status["sha256"], &status["import"]["state"]),
        (&json!(sha256(&bytes)), &json!("not_imported"))
    );
    godot.fails(
        "asset.put",
        json!({"path": "b.png", "contentBase64": "AA==", "sha256": sha256(&bytes)}),
        "SHA-256",
    );
}

#[test]
fn settings_change_in_place_and_can_be_changed_back() {
    let mut godot = Godot::with(&format!("{GAME}== addons/tool/plugin.cfg\n[plugin]"));
    let (before, patch) = (godot.game.read("project.godot"), |operations| json!({"operations": operations}));
    let operations = json!([
        {"op": "set_input_action", "name": "jump", "events": [{"type": "key", "key": "space"}]},
        {"op": "set_value", "setting": "display/window/size/mode", "value": "Fullscreen"},
        {"op": "enable_plugin", "plugin": "tool"},
    ]);
    godot.call("project.settings.patch", patch(operations));
    let text = godot.game.read("project.godot");
    assert!(text.contains("\n\n[display]\n\nwindow/size/mode=3\n\n[editor_plugins]\n\nenabled=PackedStringArray(\"res://addons/tool/plugin.cfg\")\n\n[input]\n\njump={\n"), "{text}");
    let read = godot.call("project.settings.get", json!({"prefix": "display/"}));
    assert_eq!(
        (&read["input_actions"][0]["events"][0]["key"], &read["settings"][0]["value"]["value"]),
        (&json!("Space"), &json!(3))
    );
    let back = json!([{"op": "remove_input_action", "name": "jump"}, {"op": "clear_setting", "setting": "display/window/size/mode"}, {"op": "disable_plugin", "plugin": "tool"}]);
    godot.call("project.settings.patch", patch(back));
    assert_eq!(godot.game.read("project.godot"), before);
    let cases = [
        (
            json!({"op": "set_value", "setting": "display/window/size/viewport_widht", "value": 1}),
            "viewport_width`?",
        ),
        (
            json!({"op": "set_value", "setting": "display/window/size/viewport_width", "value": "wide"}),
            "expected int",
        ),
        (json!({"op": "set_main_scene", "scene": "code/base.gd"}), "is not a scene"),
        (json!({"op": "set_autoload", "name": "Node", "path": "code/base.gd"}), "is a class"),
        (
            json!({"op": "set_input_action", "name": "a", "events": [{"type": "key", "key": "Spcae"}]}),
            "`Space`?",
        ),
    ];
    cases.into_iter().for_each(|(operation, cause)| {
        godot.fails("project.settings.patch", patch(json!([operation])), cause)
    });
}

#[test]
fn no_path_leaves_the_project_or_reaches_what_is_private() {
    let mut godot = Godot::with(
        "== .git/config\nsecret\n== .godot/export_credentials.cfg\nsecret\n== export_credentials.cfg\nsecret\n== ../outside.txt\nsecret\n== a.txt\na",
    );
    godot.game.write(".godot-mcp/http-launch-secret", "secret");
    let outside = godot.game.path("../outside.txt").display().to_string();
    let mut paths = vec![
        ".git/config",
        "res://x/../.GIT/config",
        ".godot-mcp/http-launch-secret",
        ".godot/export_credentials.cfg",
        "export_credentials.cfg",
        "../outside.txt",
        "..\\outside.txt",
        &outside,
    ];
    #[cfg(unix)]
    for (link, target) in [("out.txt", "../outside.txt"), ("in.txt", ".git/config")] {
        std::os::unix::fs::symlink(target, godot.game.path(link)).unwrap();
        paths.push(link);
    }
    for path in paths {
        godot.fails("file.get", json!({"path": path}), "permission_denied");
        godot.fails("file.patch", json!({"path": path, "change": {"content": ""}}), "permission_denied");
        godot.fails("file.move", json!({"from": "a.txt", "to": path}), "permission_denied");
        godot.fails("file.delete", json!({"path": path}), "permission_denied");
    }
    assert_eq!(godot.call("project.search", json!({"query": "secret"}))["matches"], json!([]));
}

#[test]
fn a_copy_gets_a_uid_of_its_own() {
    let mut godot =
        Godot::with(&format!("{GAME}== code/copy.gd\nextends Node\n== code/copy.gd.uid\nuid://base"));
    assert_eq!(godot.call("project.uid.get", json!({"uid": "uid://base"}))["status"], "conflict");
    assert_eq!(
        godot.list("project.validate", json!({}), "problems", &["file", "code"]),
        ["code/copy.gd.uid duplicate_uid"]
    );
    let uid = godot.call("project.uid.update", json!({"target": "code/copy.gd"}))["uid"].take();
    assert_eq!(godot.call("project.uid.get", json!({"path": "code/copy.gd"}))["uid"], uid);
    assert_eq!(
        godot.call("project.uid.update", json!({"target": "code/base.gd", "dry_run": true}))["changed"],
        false
    );
}

#[test]
fn a_move_reads_and_writes_a_gltfs_paths_as_uris() {
    let mut godot =
        Godot::with("== a.gltf\n{\"images\": [{\"uri\": \"%C3%A9t%C3%A9.png\"}]}\n== été.png\npixels");
    godot.call("file.move", json!({"from": "été.png", "to": "my art/50%.png"}));
    assert_eq!(godot.game.read("a.gltf"), "{\"images\": [{\"uri\": \"my%20art/50%25.png\"}]}\n");
}

#[test]
fn a_chunk_cannot_be_a_dry_run() {
    let chunk = json!({"path": "a.bin", "contentBase64": "AAAA", "sha256": "0".repeat(64), "totalBytes": 6, "dryRun": true});
    Godot::with("").fails("asset.put", chunk, "cannot be a dry run");
}

#[test]
fn a_move_keeps_the_part_of_a_path_and_names_what_it_could_not_read() {
    let mut godot = Godot::with(
        "== a.tres\n[gd_resource type=\"Curve\" format=3]\n[resource]\n== a.gd\nvar a = load(\"res://a.tres::Part\")",
    );
    godot.game.write("large.json", " ".repeat(9 << 20));
    let answer = godot.call("file.move", json!({"from": "a.tres", "to": "b.tres"})).to_string();
    assert!(godot.game.read("a.gd").contains("\"res://b.tres::Part\""));
    assert!(answer.contains("large.json") && answer.contains("too large to read"), "{answer}");
}
