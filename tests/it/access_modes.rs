//! What each access mode lets in.

use serde_json::json;

use crate::support::{Document, Http, Issuer, MockApi, call, hello, refusal, toolyard};

const PAGE: &str = "https://app.example.com";

/// Checks the status of a request with `good` headers, and with each change to them.
#[track_caller]
fn admits(server: &Http, good: &[(&str, &str)], changes: &[(&str, &str, u16)]) {
    assert_eq!(server.post(&hello("2025-11-25"), good).status, 200);
    for &(name, value, status) in changes {
        let headers: Vec<_> =
            good.iter().copied().filter(|(other, _)| *other != name).chain([(name, value)]).collect();
        assert_eq!(server.post(&hello("2025-11-25"), &headers).status, status, "{name}: {value}");
    }
    assert_eq!(server.bare("POST", "/mcp?token=t", good).status, 400);
}

/// What the three modes that name one Host and one Origin have in common.
const STRICT: &[(&str, &str, u16)] = &[
    ("host", "MCP.example.com:8765", 200),
    ("host", "mcp.example.com", 403),
    ("host", "localhost", 403),
    ("origin", "https://APP.example.com/", 200),
    ("origin", "http://app.example.com", 403),
    ("forwarded", "for=192.0.2.1", 400),
    ("x-forwarded-proto", "https", 400),
    ("x-real-ip", "192.0.2.1", 400),
    ("mcp-protocol-version", "1999-01-01", 400),
    ("authorization", "", 401),
    ("authorization", "Bearer wrong", 401),
];
const NAMED: &str = "host = 'mcp.example.com:8765'\norigin = 'https://app.example.com'\n";
const HOST: (&str, &str) = ("host", "mcp.example.com:8765");

#[test]
fn the_default_mode_with_a_token() {
    let (api, document) = (MockApi::new(), Document::pets());
    let mut command =
        toolyard(&["api", &document.path, "--base-url", &api.url, "--port", "0", "--http-token-env", "T"]);
    let server = Http::start(command.env("T", "t0k"));
    let changes = [
        ("authorization", "bearer  t0k", 200),
        ("authorization", "Bearer t0", 401),
        ("authorization", "Basic t0k", 401),
        ("x-real-ip", "192.0.2.1", 200),
        ("host", "a.example", 403),
    ];
    admits(&server, &[("authorization", "Bearer t0k")], &changes);
    admits(&server, &[("x-mcp-token", "t0k")], &[("x-mcp-token", "t0kk", 401)]);
    assert_eq!(server.post(&hello("2025-11-25"), &[]).header("www-authenticate"), "Bearer");
    server.post(&call("listPets", json!({})), &[("authorization", "Bearer t0k")]);
    assert_eq!(api.last().header("authorization"), "", "the listener's token is not the API's");
}

#[test]
fn open_from_one_flag() {
    let server =
        Http::start(toolyard(&["demo", "--http", "127.0.0.1:0"]).stdout(std::process::Stdio::null()));
    let own = format!("http://{}", server.address);
    admits(
        &server,
        &[],
        &[("host", "a.example", 200), ("origin", &own, 403), ("x-forwarded-for", "192.0.2.1", 400)],
    );
    let log = server.process.log();
    assert!(
        log.contains(&format!("HTTP (open) listening on {}\n", server.address)) && !log.contains("warning"),
        "{log}"
    );
}

#[test]
fn open_from_a_file() {
    let token = Document::private("t0k\r\n");
    let server = Http::configured(
        &format!("[http]\nmode = 'open'\n{NAMED}token.file.path = '{}'", token.path),
        &MockApi::new(),
        &[],
    );
    admits(&server, &[HOST, ("authorization", "Bearer t0k")], STRICT);
}

#[cfg(unix)]
#[test]
fn trusted_local_makes_a_secret_that_no_other_launch_replaces() {
    use std::os::unix::fs::PermissionsExt;
    let (state, api) = (tempfile::tempdir().unwrap(), MockApi::new());
    let settings = format!(
        "state_dir = '{}/own'\n[http]\nmode = 'trusted_local'\n{NAMED}local_secret.env.var = 'S'",
        state.path().display()
    );
    let bearer = |server: &Http| {
        let log = server.process.log();
        let path = log.split_once("the secret in ").unwrap().1.split_once(" as their").unwrap().0.to_owned();
        assert_eq!(std::fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
        let secret = std::fs::read_to_string(&path).unwrap();
        assert!(secret.len() >= 43 && !log.contains(&secret));
        (path, format!("Bearer {secret}"))
    };
    let first = Http::configured(&settings, &api, &[]);
    let (path, secret) = bearer(&first);
    assert!(path.ends_with("/own/http-launch-secret"));
    let second = Http::configured(&settings, &api, &[]);
    assert_eq!(bearer(&first).1, secret);
    admits(&first, &[HOST, ("authorization", &secret)], STRICT);
    admits(&second, &[HOST, ("authorization", &bearer(&second).1)], &[("authorization", &secret, 401)]);

    drop(first);
    let mut third = Http::configured(&settings, &api, &[]);
    assert!(bearer(&third).0 == path && bearer(&third).1 != secret, "a killed launch's secret is replaced");
    third.process.terminate();
    assert!(third.process.wait().success() && !std::fs::exists(path).unwrap());
}

#[test]
fn proxied_oidc() {
    let (issuer, hop) = (Issuer::start("http"), Document::private("h0p"));
    let settings = format!(
        "[http]\nmode = 'proxied_oidc'\n{NAMED}{}proxy_hop.credential_file.path = '{}'",
        issuer.settings(),
        hop.path
    );
    let (server, bearer) =
        (Http::configured(&settings, &MockApi::new(), &[]), issuer.bearer(json!({}), json!({})));
    let changes =
        [STRICT, &[("x-godot-mcp-proxy-hop", "", 401), ("x-godot-mcp-proxy-hop", "h0", 401)]].concat();
    admits(&server, &[HOST, ("authorization", &bearer), ("x-godot-mcp-proxy-hop", "h0p")], &changes);
}

#[test]
fn oidc() {
    let issuer = Issuer::start("http");
    let server =
        Http::configured(&format!("[http]\nmode = 'oidc'\n{}", issuer.settings()), &MockApi::new(), &[]);
    let changes = [
        ("host", "mcp.example.com", 200),
        ("host", "a.example", 403),
        ("x-forwarded-for", "192.0.2.1", 200),
        ("origin", PAGE, 403),
        ("authorization", "", 401),
    ];
    admits(&server, &[("authorization", &issuer.bearer(json!({}), json!({})))], &changes);
}

#[test]
fn the_configured_origin_gets_cors_and_its_preflight_skips_only_the_credential() {
    let mut command = toolyard(&["demo", "--port", "0", "--origin", PAGE, "--http-token-env", "T"]);
    let server = Http::start(command.env("T", "t").stdout(std::process::Stdio::null()));
    let preflight =
        server.bare("OPTIONS", "/mcp", &[("origin", PAGE), ("access-control-request-method", "POST")]);
    assert_eq!((preflight.status, preflight.header("access-control-allow-origin")), (204, PAGE));
    assert!(
        preflight.header("access-control-allow-methods").contains("DELETE")
            && preflight.header("access-control-allow-headers").contains("mcp-name")
    );
    for refused in
        [[("origin", "https://a.example"), ("host", "localhost")], [("origin", PAGE), ("host", "a.example")]]
    {
        assert_eq!(server.bare("OPTIONS", "/mcp", &refused).status, 403);
    }
    let response = server.post(&hello("2025-11-25"), &[("origin", PAGE)]);
    assert_eq!(
        (response.status, response.header("access-control-allow-origin"), response.header("vary")),
        (401, PAGE, "origin")
    );
    assert!(response.header("access-control-expose-headers").contains("mcp-session-id"));
}

#[test]
fn flags_that_contradict_each_other_are_refused() {
    let table: [(&[&str], &str); 6] = [
        (&["--http", "localhost:1"], "--http"),
        (&["--http", "127.0.0.1:0", "--config", "a.toml"], "--config"),
        (&["--http", "127.0.0.1:0", "--allowed-hosts", "a"], "(--allowed-hosts) does not apply in mode open"),
        (&["--http-token-env", "UNSET"], "$UNSET is not set"),
        (&["--http-token-env", "BLANK"], "$BLANK is not set, or is blank"),
        (&["--origin", "https://a.example/path"], "--origin"),
    ];
    for (flags, expected) in table {
        let said = refusal(toolyard(&["demo"]).args(flags).env("BLANK", "  "));
        assert!(said.contains(expected), "{said}");
    }
    assert!(
        refusal(&mut toolyard(&["api", "stdio", "a", "--http", "127.0.0.1:0"]))
            .contains("does not apply to stdio")
    );
}
