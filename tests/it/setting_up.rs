//! Links, clients' configurations, completions, and what a person sees at the start.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Samples, Stdio, toolyard};

#[test]
fn a_link_acts_as_its_command_and_replaces_nothing_unasked() {
    let (samples, suffix) = (Samples::new(), std::env::consts::EXE_SUFFIX);
    samples.write(&format!("bin/godot-mcp{suffix}"), "the old one");
    samples.fails("link bin", 2, "--force");
    assert_eq!(samples.path("bin").read_dir().unwrap().count(), 1);
    assert_eq!(
        [samples.run("link bin --force"), samples.run("link bin")].map(|said| said.lines().count()),
        [4, 4]
    );

    let start = |name: &str, arguments: &[&str]| {
        Stdio::start(samples.host(Command::new(samples.path("bin").join(name)).env_clear().args(arguments)))
    };
    assert_eq!(start("xyd-mcp-server", &["stdio", "openapi.yaml"]).names()[0], "listPets");
    assert_eq!(start("godot-mcp", &["serve", "--project", "my-game"]).names()[0], "health_get");
    let mut design = start("openpencil-mcp", &[]);
    design.call("new_document", json!({}));
    assert_eq!(design.call("eval", json!({"code": "return 6 * 7"}))["result"]["content"][0]["text"], "42");
}

#[test]
fn a_clients_configuration_starts_its_server_from_any_folder() {
    let samples = Samples::new();
    for (words, first) in [
        ("api ./openapi.yaml --files-root . --read-only", "listPets"),
        ("design --root .", "open_file"),
        ("godot serve --project=my-game", "health_get"),
    ] {
        let entry =
            samples.json(&format!("client-config claude-desktop --name it {words}"))["mcpServers"]["it"]
                .take();
        assert_eq!(entry["command"], env!("CARGO_BIN_EXE_toolyard"));
        let arguments: Vec<&str> =
            entry["args"].as_array().unwrap().iter().map(|word| word.as_str().unwrap()).collect();
        let mut command = toolyard(&arguments);
        assert_eq!(
            Stdio::start(samples.host(&mut command).current_dir(std::env::temp_dir())).names()[0],
            first
        );
    }
    samples.fails("client-config cursor design http", 2, "--url");
    samples.fails("client-config cursor api none.yaml", 2, "no file none.yaml");
    samples.fails("client-config cursor design --no-such", 2, "--no-such");
    samples.fails("client-config claude-desktop --url http://127.0.0.1:3000/mcp", 2, "takes no URL");
}

#[test]
fn each_client_is_told_a_variables_name_in_its_own_way_and_never_its_value() {
    let samples = Samples::new();
    let entry = |client: &str, words: &str| {
        let printed = samples
            .command(&format!("client-config {client} --name it {words}"))
            .env("XYD_API_TOKEN", "hunter2")
            .output()
            .unwrap();
        let text = String::from_utf8(printed.stdout).unwrap();
        let all: Value = if client == "codex" {
            toml::from_str(&text).unwrap()
        } else {
            serde_json::from_str(&text).unwrap()
        };
        let (key, servers) = all.as_object().unwrap().iter().next().unwrap();
        (key.clone(), servers["it"].clone())
    };
    for (client, key, stand_in) in [
        ("claude-code", "mcpServers", "${T}"),
        ("cursor", "mcpServers", "${env:T}"),
        ("vscode", "servers", "${env:T}"),
    ] {
        assert_eq!(entry(client, "api openapi.yaml --auth-env Key=T").1["env"], json!({"T": stand_in}));
        let dialled = json!({"type": "http", "url": "http://127.0.0.1:1/mcp", "headers": {"Authorization": format!("Bearer {stand_in}")}});
        assert_eq!(entry(client, "--url http://127.0.0.1:1/mcp --token-env T"), (key.into(), dialled));
    }
    assert_eq!(entry("codex", "api openapi.yaml").1["env_vars"], json!(["XYD_API_TOKEN"]));
    let dialled = json!({"url": "http://127.0.0.1:1/mcp", "bearer_token_env_var": "T"});
    assert_eq!(entry("codex", "--url http://127.0.0.1:1/mcp --token-env T"), ("mcp_servers".into(), dialled));
    assert!(!entry("claude-desktop", "api openapi.yaml").1.to_string().contains("hunter2"));
}

#[test]
fn every_shell_gets_completions() {
    let samples = Samples::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        assert!(samples.run(&format!("completions {shell}")).contains("tool-search"), "{shell}");
    }
}

#[test]
fn under_json_logs_the_last_word_is_json_too() {
    let said = Samples::new().fails("api none.yaml --log-format json", 2, "none.yaml");
    assert_eq!(serde_json::from_str::<Value>(&said).unwrap()["level"], "ERROR");
}
