//! `toolyard serve`.

use serde_json::{Value, json};

use crate::support::{Http, Issuer, Response, Samples, call, hello, message, outcome};

const MOUNTS: &str = r#"
audit_log = "audit.jsonl"
http.token.env.var = "TOOLYARD_TEAM"

[api.pets]
source = "openapi.yaml"
read_only = true
limit_cap = 3
header = ["X-Version: 2"]
http.stateless = true

[design.one]
root = "designs"
http.token.env.var = "TOOLYARD_ONE"

[design.two]
root = "designs"
http.paths = ["/second"]

[godot.game]
project = "my-game"
profile = "editor"
"#;

fn start(samples: &Samples, file: &str) -> Http {
    samples.write("designs/.keep", "");
    samples.write("all.toml", file);
    let mut command = samples.command("serve --config all.toml --port 0");
    Http::start(command.envs([
        ("TOOLYARD_TEAM", "team"),
        ("TOOLYARD_ONE", "one"),
        ("OPENPENCIL_MCP_AUTH_TOKEN", "old"),
    ]))
}

fn post(server: &Http, path: &str, token: &str, message: &Value) -> Response {
    let bearer = format!("Bearer {}", token.trim_start_matches("Bearer "));
    server.prepare("POST", path, Some(message), &[("authorization", &bearer)]).into()
}

#[test]
fn each_mount_has_its_own_tools_and_credential() {
    let samples = Samples::new();
    let server = start(&samples, MOUNTS);
    let checked = samples
        .command("check-config --config all.toml")
        .envs([("TOOLYARD_TEAM", "a"), ("TOOLYARD_ONE", "b")])
        .output()
        .unwrap();
    assert!(
        String::from_utf8(checked.stdout)
            .unwrap()
            .contains("[design.two] at /second: HTTP on 127.0.0.1:3000, in mode default\n")
    );
    for (path, token, has, lacks) in [
        ("/pets/mcp", "team", "listPets", "pets_add"),
        ("/one/mcp", "one", "open_file", "eval"),
        ("/second", "team", "open_file", "listPets"),
        ("/game/mcp", "team", "scene_create", "project_run"),
    ] {
        let list = message(1, "tools/list", json!({}));
        let tools = post(&server, path, token, &list).reply()["result"]["tools"].take();
        let lists = |name: &str| tools.as_array().unwrap().iter().any(|tool| tool["name"] == name);
        assert!(lists(has) && !lists(lacks), "{path}");
        for other in ["team", "one", "old", ""].into_iter().filter(|other| *other != token) {
            assert_eq!(post(&server, path, other, &list).status, 401, "{path} {other}");
        }
    }
    post(&server, "/pets/mcp", "team", &call("listPets", json!({"limit": 50}))).reply();
    let seen = samples.api.last();
    assert_eq!(
        (&*seen.line, seen.header("x-version"), seen.header("authorization")),
        ("GET /pets?limit=3", "2", "")
    );

    post(&server, "/game/mcp", "team", &call("project.validate", json!({}))).reply();
    let audit = String::from_utf8(samples.read("audit.jsonl")).unwrap();
    let lines: Vec<Value> = audit.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(json!([lines[0]["mount"], lines[1]["mount"], lines[1]["seq"]]), json!(["pets", "game", 2]));
    let statuses = ["/health", "/one/health", "/one/metrics", "/mcp", "/two/mcp"]
        .map(|path| server.bare("GET", path, &[]).status);
    assert_eq!(statuses, [200, 200, 401, 404, 404]);
    assert!(server.process.log().contains("toolyard serve: game: listening on"));
}

#[cfg(unix)]
#[test]
fn unsaved_edits_outlive_a_stop_and_stay_with_their_mount() {
    let samples = Samples::new();
    let mut server = start(&samples, MOUNTS);
    let new = |server: &Http, path, token| {
        outcome(&post(server, path, token, &call("new_document", json!({}))).reply()).unwrap()
    };
    let id = new(&server, "/one/mcp", "one")["document_id"].take();
    let edit = call("create_page", json!({"name": "Kept", "document_id": id}));
    assert!(outcome(&post(&server, "/second", "team", &edit).reply()).is_err());
    outcome(&post(&server, "/one/mcp", "one", &edit).reply()).unwrap();
    server.process.terminate();
    assert!(server.process.wait().success());

    let server = start(&samples, MOUNTS);
    assert_eq!(new(&server, "/second", "team")["recoverable"], Value::Null);
    assert_eq!(new(&server, "/one/mcp", "one")["recoverable"][0]["document_id"], id);
}

#[test]
fn mounts_under_oidc_each_publish_their_own_metadata() {
    let (samples, issuer) = (Samples::new(), Issuer::start("http"));
    let mount = |name: &str| {
        let own = issuer.settings().replace("[http.", &format!("[api.{name}.http."));
        let own = if name == "b" { own.replace("example.com/mcp", "example.com/b/mcp") } else { own };
        format!("[api.{name}]\nsource = 'openapi.yaml'\n[api.{name}.http]\nmode = 'oidc'\n{own}\n")
    };
    let server = start(&samples, &["a", "b", "c"].map(mount).concat().replace("[api.a]", "[api.open]\nsource = 'openapi.yaml'\ntoken_env = 'TOOLYARD_ONE'\nhttp.token.env.var = 'TOOLYARD_TEAM'\n[api.a]"));
    let bearer = issuer.bearer(json!({}), json!({}));
    assert_eq!(
        ["/a/mcp", "/b/mcp", "/c/mcp", "/open/mcp"].map(|path| post(
            &server,
            path,
            &bearer,
            &hello("2025-11-25")
        )
        .status),
        [200, 401, 200, 401]
    );
    let described = server.bare("GET", "/.well-known/oauth-protected-resource/b/mcp", &[]).body;
    assert!(described.contains(r#""resource":"https://mcp.example.com/b/mcp""#), "{described}");
}

#[test]
fn a_wrong_file_is_refused_by_its_mount_and_key() {
    let samples = Samples::new();
    let pets = "[api.pets]\nsource = 'openapi.yaml'\n";
    for (file, cause) in [
        (String::new(), "names nothing to serve"),
        ("[api]\nsource = 'openapi.yaml'".into(), "each api needs a name"),
        ("[api.pets]".into(), "[api.pets]: `source` is required"),
        ("[design.all]".into(), "`root` is required"),
        ("[godot.'a/b']\nproject = '.'".into(), "a name holds only"),
        (format!("{pets}[godot.Pets]\nproject = '.'"), "another mount has that name"),
        (format!("{pets}header = 'hunter2'"), "--header"),
        (format!("{pets}token_env = 'UNSET'"), "$UNSET is not set"),
        ("[design.all]\nroot = 'none'".into(), "none is not a folder"),
        (format!("{pets}root = '.'"), "unknown key `root`"),
        (format!("{pets}watch = 'hunter2'"), "`watch` must be true or false"),
        (format!("{pets}limit_cap = 'hunter2'"), "`limit_cap`: invalid digit"),
        (format!("{pets}http.bind = '127.0.0.1:1'"), "`http.bind` holds for every mount"),
        (format!("transport = 'stdio'\n{pets}"), "need HTTP"),
        (
            format!("{pets}[api.more]\nsource = 'openapi.yaml'\nhttp.paths = ['/pets/mcp']"),
            "two mounts would answer at /pets/mcp",
        ),
        (format!("{pets}http.paths = ['/pets/health']"), "two mounts would answer at /pets/health"),
    ] {
        samples.write("all.toml", &file);
        // An empty file is a valid one for a single toolset.
        for command in ["serve", "check-config"].into_iter().take(if file.is_empty() { 1 } else { 2 }) {
            assert!(!samples.fails(&format!("{command} --config all.toml"), 2, cause).contains("hunter2"));
        }
    }
    samples.write("all.toml", format!("{pets}[godot.game]\nproject = 'nowhere'"));
    samples.fails("check-config --config all.toml", 69, "[godot.game]");
    samples.fails("serve --config all.toml --port 0", 69, "[godot.game]");
    samples.fails("api openapi.yaml --config all.toml", 2, "only `toolyard serve`");
}
