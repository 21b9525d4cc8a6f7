//! Exports. The editor's own program stands in for a template, since it runs a pack as one does.

use std::fs;

use serde_json::json;

use crate::{
    godot::{has, processes, program, sample, serve},
    support::{eventually, message},
};

const PRESETS: &str = r#"[preset.0]
name="Linux build"
platform="Linux"
runnable=true
export_filter="all_resources"
include_filter=""
exclude_filter=""
export_path="out/coins.x86_64"

[preset.0.options]
ssh_remote_deploy/password="hunter2"
"#;

#[test]
#[ignore = "needs Godot"]
fn a_build_a_pack_and_a_patch_become_artifacts() {
    let game = sample();
    game.write("export_presets.cfg", PRESETS);
    let (mut godot, files) = (serve(&game), game.files());
    let listed = godot.call("export.presets.list", json!({}));
    has(
        &listed,
        json!({"presets": [{"name": "Linux build", "template": {"installed": false}, "secret_options": ["ssh_remote_deploy/password"]}]}),
    );
    assert!(!listed.to_string().contains("hunter2"));
    godot.fails("project.export", json!({"preset": "Linux build"}), "templates");

    let started = godot.call("project.export", json!({"preset": "Linux build", "kind": "pack"}));
    has(
        &godot.call("project.export.cancel", json!({"export": started["export"]})),
        json!({"state": "cancelled", "outputs": null}),
    );
    eventually(|| (processes(&game) == 0).then_some(()));

    let started = godot.call("project.export", json!({"preset": "Linux build", "kind": "pack"}));
    let arguments = json!({"export": started["export"], "waitMs": 30_000});
    godot.server.send(&message(
        1,
        "tools/call",
        json!({"name": "project.export.status", "arguments": arguments, "_meta": {"progressToken": 1}}),
    ));
    assert!(
        std::iter::repeat_with(|| godot.server.receive())
            .take_while(|frame| frame["method"] == "notifications/progress")
            .count()
            > 0
    );
    let pack = godot.call("project.export.status", arguments);
    has(&pack, json!({"state": "succeeded", "outputs": [{"name": "coins.pck"}]}));
    assert!(pack["pack"]["files"].as_array().unwrap().contains(&json!("player.gdc")), "{pack}");
    assert!(godot.artifact(pack["outputs"][0]["uri"].as_str().unwrap()).starts_with(b"GDPC"));
    assert!(files.iter().all(|(path, text)| game.read(path) == *text) && !game.path("out").exists());

    game.write("player.gd", game.read("player.gd").replace("200.0", "300.0"));
    let patch = json!({"preset": "Linux build", "kind": "patch", "patches": [pack["outputs"][0]["uri"]], "waitMs": 30_000});
    let patch = godot.call("project.export", patch)["pack"]["files"].to_string();
    assert!(patch.contains("player.gdc") && !patch.contains("coin.gdc"), "{patch}");

    let template = &listed["presets"][0]["template"];
    let folder = game.beside("DATA/godot/export_templates").join(template["label"].as_str().unwrap());
    let engine = Some(program().with_file_name("../root/usr/bin/godot"))
        .filter(|unwrapped| unwrapped.exists())
        .unwrap_or_else(program);
    fs::create_dir_all(&folder).unwrap();
    std::os::unix::fs::symlink(engine, folder.join(template["file"].as_str().unwrap())).unwrap();
    let build =
        godot.call("project.export", json!({"preset": "Linux build", "smoke": true, "waitMs": 35_000}));
    has(
        &build,
        json!({"state": "succeeded", "outputs": [{"name": "coins.x86_64"}, {"name": "coins.pck"}], "smoke": {"passed": true}}),
    );
    assert_eq!(
        godot.list("project.export.status", json!({}), "exports", &["state"]),
        ["succeeded", "succeeded", "succeeded", "cancelled"]
    );
}

#[test]
#[ignore = "needs Godot"]
fn one_command_exports_a_pack() {
    let game = sample();
    game.write("export_presets.cfg", PRESETS);
    let mut command = crate::support::toolyard(&[
        "call",
        "godot",
        ".",
        "project.export",
        "preset=Linux build",
        "kind=pack",
        "--out",
        "../a.pck",
    ]);
    crate::output(
        crate::godot::isolate(&mut command, &game).current_dir(game.path("")).arg("--godot").arg(program()),
    );
    assert!(fs::read(game.beside("a.pck")).unwrap().starts_with(b"GDPC"));
}
