//! `toolyard godot`: its commands, profiles, resources and prompts.

use serde_json::{Value, json};

use crate::support::{Game, Godot, Stdio, failure, files_in, message, refusal, toolyard};

#[test]
fn the_tools_are_as_reviewed_and_small() {
    let game = Game::new("");
    let [core, editor, runtime, full] = ["core", "editor", "runtime", "full"]
        .map(|profile| game.serve(&["--profile", profile]).server.tools());
    assert_eq!(core.len(), 22);
    assert!(core.iter().all(|tool| tool["annotations"]["readOnlyHint"] == true));
    assert!(editor.iter().chain(&runtime).all(|tool| full.contains(tool)));
    assert!(json!(core).to_string().len() < 15_000 && json!(full).to_string().len() < 110_000);
    insta::assert_json_snapshot!(full);
}

#[test]
fn each_of_godot_mcps_tools_is_listed_but_for_android() {
    let game = Game::new("");
    let mut listed = game.serve(&["--profile", "full"]).server.names();
    listed.extend(
        Stdio::start(toolyard(&["godot", "serve", "--profile", "full", "--workspace"]).arg(game.path("")))
            .names(),
    );
    let theirs: Vec<_> = include_str!("godot-mcp-tools.txt").lines().collect();
    let lacking: Vec<_> =
        theirs.iter().copied().filter(|name| !listed.contains(&name.replace('.', "_"))).collect();
    assert_eq!((theirs.len(), lacking), (136, vec!["android.deploy", "android.devices.list"]));
}

#[test]
fn with_no_engine_and_no_editor_the_tools_say_how_to_get_one() {
    let mut godot =
        Game::new("== a.gd\nextends Node").serve(&["--profile", "full", "--godot", "no-such-godot"]);
    godot.fails(
        "script.check",
        json!({"script": "a.gd"}),
        "unavailable: no-such-godot is not a program; install Godot 4",
    );
    godot.fails("runtime.tree.get", json!({}), "install Godot 4");
    godot.fails(
        "editor.scene.tree.get",
        json!({}),
        "unavailable: no editor is connected; call editor.addon.install",
    );
    godot.call("editor.addon.install", json!({"enable": false}));
    godot.fails("editor.undo", json!({}), "enable Toolyard in the editor");
}

#[test]
fn the_plugin_is_managed_without_losing_an_edit() {
    let (mut godot, plugin) = (Godot::with(""), "addons/toolyard/panel.gd");
    let (game, before) = (godot.game.clone(), godot.game.files());
    let command = |action: &str| {
        let done = toolyard(&["godot", "addon", action, "--project"]).arg(game.path("")).output().unwrap();
        String::from_utf8(done.stdout).unwrap()
    };
    game.write(plugin, "mine");
    godot.fails("editor.addon.install", json!({}), "in its way");
    std::fs::remove_file(game.path(plugin)).unwrap();
    assert_eq!(command("install"), "plugin: current\nenabled: true\n");
    let bundled = game.read(plugin);
    game.write(plugin, bundled.replace('\n', "\r\n"));
    assert_eq!(godot.call("editor.addon.status", json!({}))["state"], "current");
    game.write(plugin, "edited");
    assert_eq!(command("status"), "plugin: differs\nenabled: true\npanel.gd: edited\n");
    godot.call("editor.addon.update", json!({}));
    assert_eq!(
        [game.read(plugin), game.read(&format!("{plugin}.toolyard-backup-1"))],
        [bundled, "edited".into()]
    );
    game.write(plugin, "edited again");
    godot.call("editor.addon.remove", json!({}));
    let left: Vec<_> = game.files().into_keys().filter(|path| !before.contains_key(path)).collect();
    assert_eq!(left, ["", ".toolyard-backup-1", ".uid"].map(|ending| format!("{plugin}{ending}")));
    assert!(!game.read("project.godot").contains("toolyard"));
}

#[test]
fn a_plugin_from_a_later_release_is_left_alone() {
    let mut godot = Godot::with("");
    godot.call("editor.addon.install", json!({}));
    godot.game.write("addons/toolyard/install-manifest.json", r#"{"format": 2, "files": []}"#);
    let before = godot.game.files();
    for tool in ["editor.addon.update", "editor.addon.remove"] {
        godot.fails(tool, json!({}), "a later Toolyard installed the plugin");
    }
    assert_eq!(godot.game.files(), before);
}

#[test]
fn the_core_profile_leaves_no_trace() {
    let game = Game::new("== a.gd\nextends Node");
    let mut godot = game.serve(&[]);
    godot.call("project.validate", json!({}));
    assert!(godot.server.call("file.create", json!({"path": "b", "content": ""}))["error"].is_object());
    assert_eq!(files_in(&game.path("")).len(), 2);
}

#[test]
fn resources_and_prompts_can_all_be_read() {
    let mut godot = Godot::with("");
    let mut ask =
        |method: &str, params: Value| godot.server.request(&message(1, method, params))["result"].take();
    for resource in ask("resources/list", json!({}))["resources"].as_array().unwrap() {
        let text = ask("resources/read", json!({"uri": resource["uri"]}))["contents"][0]["text"].take();
        assert!(serde_json::from_str::<Value>(text.as_str().unwrap()).unwrap().is_object());
    }
    let prompts = ask("prompts/list", json!({}))["prompts"].take();
    assert!(prompts.as_array().unwrap().len() > 9);
    for prompt in prompts.as_array().unwrap() {
        let text =
            ask("prompts/get", json!({"name": prompt["name"]}))["messages"][0]["content"]["text"].take();
        assert!(text.as_str().unwrap().contains(if prompt["name"] == "godot-mcp.profile-guide" {
            "scene.tree.get"
        } else {
            "\"op\""
        }));
    }
    assert_eq!(
        godot.call("capabilities.get", json!({"profile": "core"}))["profiles"][0]["capabilities"],
        json!(["read"])
    );
    godot.fails("scene.tree.get", json!({"scen": "a"}), "invalid_input");
    assert!(
        godot
            .game
            .read(".godot-mcp/audit.jsonl")
            .contains(r#""mode":"stdio","tool":"scene_tree_get","outcome":"invalid""#)
    );
}

#[test]
fn a_workspace_offers_the_tools_of_the_project_that_is_bound() {
    let game = Game::new("");
    let server = Stdio::start(
        toolyard(&["godot", "serve", "--profile", "editor", "--workspace"]).arg(game.path("..")),
    );
    let mut godot = Godot { server, game };
    assert_eq!(
        godot.server.names(),
        ["health_get", "capabilities_get", "workspace_projects_list", "project_bind", "project_create"]
    );
    godot.call(
        "project.create",
        json!({"path": "new/one", "name": "A \"game\"", "renderer": "gl_compatibility"}),
    );
    godot.fails("project.create", json!({"path": "my game", "name": "B"}), "conflict");
    godot.fails("project.bind", json!({"path": ".."}), "outside the workspace");
    assert_eq!(
        godot.list("workspace.projects.list", json!({}), "projects", &["path", "name"]),
        ["my game Game", "new/one A \"game\""]
    );
    godot.server.send(&crate::support::call("project.bind", json!({"path": "new/one"})));
    while godot.server.receive()["id"].is_null() {}
    assert!(godot.server.names().contains(&"scene_create".into()));
}

#[test]
fn a_godot_3_project_is_refused_by_each_tool() {
    let mut godot = Godot::with("== project.godot\nconfig_version=4");
    godot.fails("file.create", json!({"path": "a", "content": ""}), "unsupported: this is a Godot 3 project");
    godot.fails("project.info.get", json!({}), "Godot 3");
    assert_eq!(godot.call("health.get", json!({}))["status"], "unavailable");
}

#[test]
fn what_is_not_offered_exits_saying_what_replaces_it() {
    let game = Game::new("");
    for command in ["self-check", "assets", "transaction", "skill"] {
        assert!(refusal(&mut toolyard(&["godot", command, "--project", "."])).contains("is not needed: "));
    }
    assert!(refusal(&mut game.command(&["--android-sdk", "/sdk"])).contains("adb install"));
    assert!(refusal(&mut toolyard(&["godot", "serve"])).contains("--project"));
    assert!(
        failure(toolyard(&["godot", "serve", "--project"]).arg(game.path("..")), 69)
            .contains("no project.godot")
    );
    for (text, cause) in
        [("[process]\ntrust = \"untrusted\"", "container"), ("[android]\nsdk = \"/sdk\"", "android")]
    {
        game.write("c.toml", text);
        assert!(refusal(game.command(&["--config"]).arg(game.path("c.toml"))).contains(cause));
        assert!(
            refusal(toolyard(&["godot", "check-config", "--config"]).arg(game.path("c.toml")))
                .contains(cause)
        );
    }
    assert!(
        String::from_utf8(toolyard(&["godot"]).output().unwrap().stdout)
            .unwrap()
            .ends_with("\nserver-contract 0.5.0\n")
    );
}

#[test]
fn a_file_and_its_variables_choose_the_project_and_profile() {
    let game = Game::new("");
    game.write("c.toml", "profile = \"editor\"\n");
    let mut command = toolyard(&["godot", "serve", "--config"]);
    command
        .arg(game.path("c.toml"))
        .env("GODOT_MCP_PROJECT_ROOT", game.path(""))
        .arg("--state-dir")
        .arg(game.path("../state"));
    let mut godot = Godot { server: Stdio::start(&mut command), game };
    godot.call("file.create", json!({"path": "a.txt", "content": ""}));
    assert!(!godot.game.path(".godot-mcp").exists() && godot.game.path("../state/godot").exists());
}

#[test]
fn engine_tools_say_what_they_lack() {
    let game = Game::new("== a.gd\nextends Node");
    for (program, cause) in [
        ("no-such-godot", "unavailable: no-such-godot is not a program; install Godot 4"),
        ("/bin/true", "is not Godot 4"),
    ] {
        let mut godot = game.serve(&["--profile", "full", "--godot", program]);
        godot.fails("script.check", json!({"script": "a.gd"}), cause);
        godot.fails("script.run", json!({"source": "func run(): pass"}), "permission_denied");
        godot.fails("project.run", json!({}), "no main scene");
    }
}
