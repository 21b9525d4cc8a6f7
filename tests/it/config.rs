//! The settings file, its variables and `check-config`.

use std::process::Command;

use crate::support::{Document, Http, MockApi, Stdio, hello, refusal, toolyard};

const OIDC: &str = "[http]\nmode = 'oidc'\nexternal_resource_url = 'https://mcp.example.com/mcp'\n";

fn check(file: &Document) -> Command {
    toolyard(&["check-config", "--config", &file.path])
}

#[test]
fn a_file_with_godot_mcps_keys_is_valid_however_it_was_saved() {
    let text = "transport = 'http'\nprofile = 'full'\nallow_scripts = true\nlog_sink = 'stderr'\n[limits]\nmax_queue = 64\n\
                [process]\ntrust = 'trusted'\n[http]\nbind = '0.0.0.0:8765'\nmode = 'open'\n[http.token.env]\nvar = 'GODOT_MCP_LAN_TOKEN'\n";
    for saved in [text.into(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let done = check(&Document::new(saved)).env("GODOT_MCP_LAN_TOKEN", "t").output().unwrap();
        assert!(
            done.status.success() && done.stdout.ends_with(b"is valid: HTTP on 0.0.0.0:8765, in mode open\n"),
            "{done:?}"
        );
    }
}

#[test]
fn a_wrong_key_is_refused_by_name_and_no_value_is_shown() {
    let principal = "principal = {issuer = 'https://id.example.com', subject = 'a'}";
    let table = [
        ("[http]\ntokn = 's3cret'".into(), "unknown key `http.tokn`"),
        ("[http]\ntoken = 's3cret'".into(), "`http.token`: a secret is never written in place"),
        ("[http]\ntoken.value = 's3cret'".into(), "`http.token`: a secret is never written in place"),
        ("[http]\n\ntoken = s3cret".into(), "api.yaml:3: not valid TOML"),
        ("[http]\nmode = 's3cret'".into(), "`http.mode` must be one of"),
        ("[http]\nbind = 'localhost:1'".into(), "`http.bind`"),
        ("limits.max_queue = 0".into(), "`limits.max_queue` must be a nonzero"),
        ("transport = 'stdio'\n[http]".into(), "no [http] table"),
        ("process.trust = 'untrusted'".into(), "`process.trust`"),
        (
            "[http]\nmode = 'open'\nlocal_secret.env.var = 'S'".into(),
            "`http.local_secret` does not apply in mode open",
        ),
        (
            "[http]\nmode = 'trusted_local'\ntoken.env.var = 'S'".into(),
            "`http.token` (--http-token-env) does not apply",
        ),
        ("[http]\nmode = 'trusted_local'\nbind = '0.0.0.0:1'".into(), "`http.bind` must be on loopback"),
        ("[http]\nmode = 'trusted_local'".into(), "`http.host` is required"),
        ("allow_scripts = true\n[http]\nmode = 'proxied_oidc'".into(), "`allow_scripts`"),
        (
            format!("{OIDC}{principal}\nproxy_hop.credential_file.path = 'a'"),
            "`http.proxy_hop` does not apply in mode oidc",
        ),
        (
            format!("{OIDC}{principal}\nallowed_algorithms = ['HS256']"),
            "`http.allowed_algorithms[0]` must be one of",
        ),
        (format!("{OIDC}{principal}\nrequired_scopes = []"), "`http.required_scopes` must not be empty"),
        (format!("{OIDC}{principal}\nrequired_scopes = ['a', 'a']"), "names something twice"),
        (
            format!("{OIDC}principal.issuer = 'https://id.example.com'"),
            "`http.principal.subject` is required",
        ),
        (
            format!("{OIDC}{}", principal.replace("https", "http")),
            "`http.principal.issuer` must be an HTTPS URL",
        ),
    ];
    for (text, expected) in table {
        let said = refusal(&mut check(&Document::new(&text as &String)));
        assert!(said.contains(expected) && !said.contains("s3cret"), "{said}");
    }
}

#[test]
fn a_wrong_variable_is_refused_by_name() {
    let table: [(&[(&str, &str)], &str); 4] = [
        (&[("GODOT_MCP_HTTP_TOKN", "x")], "$GODOT_MCP_HTTP_TOKN is not a setting"),
        (&[("TOOLYARD_MAX_QUEUE", "many")], "$TOOLYARD_MAX_QUEUE: it must be a whole number"),
        (&[("GODOT_MCP_HTTP_MODE", "shut")], "$GODOT_MCP_HTTP_MODE: `http.mode` must be"),
        (&[("GODOT_MCP_HTTP_TOKEN_ENV", "A"), ("GODOT_MCP_HTTP_TOKEN_FILE", "b")], "both set `http.token`"),
    ];
    for (variables, expected) in table {
        let said = refusal(check(&Document::new("")).envs(variables.iter().copied()));
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
fn flags_beat_variables_which_beat_the_file() {
    let (document, file) =
        (Document::pets(), Document::new("name = 'file'\n[http]\ntoken.file.path = 'missing'"));
    let mut command = toolyard(&[
        "api",
        &document.path,
        "--base-url",
        "http://127.0.0.1:9",
        "--port",
        "0",
        "--config",
        &file.path,
    ]);
    command.env("GODOT_MCP_HTTP_TOKEN_ENV", "A").env("A", "a").env("TOOLYARD_B", "b");
    let server = Http::start(command.args(["--http-token-env", "TOOLYARD_B"]));
    assert_eq!(server.post(&hello("2025-11-25"), &[("x-mcp-token", "a")]).status, 401);
    assert_eq!(
        server.post(&hello("2025-11-25"), &[("x-mcp-token", "b")]).reply()["result"]["serverInfo"]["name"],
        "file"
    );
    assert!(
        check(&file).env("GODOT_MCP_HTTP_TOKEN_ENV", "A").env("A", "a").output().unwrap().status.success()
    );
}

#[test]
fn the_file_may_choose_stdio_and_without_a_file_no_variable_is_read() {
    let (document, file, api) =
        (Document::pets(), Document::new("transport = 'stdio'\nread_only = true"), MockApi::new());
    assert_eq!(
        Stdio::start(&mut toolyard(&["api", &document.path, "--base-url", &api.url, "--config", &file.path]))
            .names()
            .len(),
        2
    );
    let mut command = toolyard(&["api", "stdio", &document.path, "--base-url", &api.url]);
    assert_eq!(
        Stdio::start(command.env("TOOLYARD_READ_ONLY", "true").env("GODOT_MCP_NONSENSE", "1")).names().len(),
        6
    );
}

#[cfg(unix)]
#[test]
fn a_secret_file_must_be_private_and_reached_without_a_link() {
    let (readable, private) = (Document::private("t"), Document::private("t"));
    std::fs::set_permissions(&readable.path, std::os::unix::fs::PermissionsExt::from_mode(0o640)).unwrap();
    let link = format!("{}.link", private.path);
    std::os::unix::fs::symlink(private.path.trim_end_matches("/api.yaml"), &link).unwrap();
    for (path, expected) in [
        (readable.path.clone(), "chmod 600"),
        (format!("{link}/api.yaml"), "symbolic link"),
        ("/".into(), "not a regular file"),
    ] {
        let said = refusal(&mut check(&Document::new(format!("http.token.file.path = '{path}'"))));
        assert!(said.contains(expected), "{said}");
    }
}
