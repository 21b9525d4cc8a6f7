//! Logs, the audit log, metrics, health, traces and approvals.

use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use crate::support::{Document, Http, MockApi, Stdio, call, message, refusal, stateless, text, toolyard};

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_audit_log_tells_callers_apart_and_holds_nothing_that_they_sent() {
    let audit = Document::new("");
    let server = Http::api(
        &Document::pets(),
        &MockApi::new(),
        &["--audit-log", &audit.path, "--log-format", "json", "--log-level", "debug"],
    );
    for (bearer, name, arguments) in [
        ("a", "getPet", json!({"name": "s3cret"})),
        ("a", "pets/add", json!({"s3cret": 1})),
        ("b", "s3cret", json!({})),
    ] {
        server.post(&call(name, arguments), &[("authorization", &format!("Bearer s3cret-{bearer}"))]);
    }
    let written = std::fs::read_to_string(&audit.path).unwrap();
    let records = lines(&written);
    let summary: Vec<_> = records
        .iter()
        .map(|record| json!([record["v"], record["seq"], record["mode"], record["tool"], record["outcome"]]))
        .collect();
    assert_eq!(
        summary,
        [
            json!([1, 1, "default", "getPet", "ok"]),
            json!([1, 2, "default", "pets_add", "invalid"]),
            json!([1, 3, "default", null, "invalid"])
        ]
    );
    assert!(
        records[0]["who"] == records[1]["who"]
            && records[0]["who"] != records[2]["who"]
            && records[0]["duration_ms"].is_f64()
    );
    assert!(
        lines(&server.process.log()).iter().any(|line| line["level"] == "DEBUG" && line["tool"] == "getPet")
    );
    assert!(!(written + &server.process.log()).contains("s3cret"));
}

#[test]
fn the_audit_log_rotates_and_keeps_four() {
    let audit = Document::new("x".repeat(8 << 20));
    (1..=4).for_each(|n| std::fs::write(format!("{}.{n}", audit.path), n.to_string()).unwrap());
    Stdio::api(&Document::pets(), &MockApi::new(), &["--audit-log", &audit.path]).call("listPets", json!({}));
    let read = |suffix| std::fs::read_to_string(format!("{}{suffix}", audit.path)).ok();
    assert_eq!(lines(&read("").unwrap())[0]["mode"], "stdio");
    assert_eq!((read(".1").unwrap().len(), read(".4").unwrap(), read(".5")), (8 << 20, "3".into(), None));
    assert!(
        refusal(&mut toolyard(&["demo", "--audit-log", "/no/such/folder/audit"])).contains("--audit-log")
    );
}

#[test]
fn metrics_are_behind_the_credential_and_health_is_not() {
    let mut command = toolyard(&["demo", "--port", "0", "--http-token-env", "T"]);
    let (server, token) =
        (Http::start(command.env("T", "t").stdout(std::process::Stdio::null())), [("x-mcp-token", "t")]);
    server.session(&token);
    server.post(&call("getItem", json!({"id": 99})), &token);
    assert_eq!(server.bare("GET", "/metrics", &[]).status, 401);
    let metrics = server.bare("GET", "/metrics", &token).body;
    let expected = [
        r#"mcp_server_operation_duration_seconds_count{mcp_method_name="tools/call",gen_ai_tool_name="getItem",outcome="error"} 1"#,
        r#"toolyard_http_responses_total{status="401"} 1"#,
        "toolyard_sessions 1",
    ];
    assert!(expected.iter().all(|line| metrics.lines().any(|found| found == *line)), "{metrics}");
    assert_eq!(
        server.bare("GET", "/health", &[]).reply(),
        json!({"status": "ok", "version": env!("CARGO_PKG_VERSION"), "authRequired": true})
    );
}

#[test]
fn an_admin_listener_takes_the_metrics() {
    let server = Http::api(&Document::pets(), &MockApi::new(), &["--admin-bind", "127.0.0.1:0"]);
    let admin = server
        .process
        .log()
        .split_once("health and metrics: ")
        .unwrap()
        .1
        .split_once("/health")
        .unwrap()
        .0
        .to_owned();
    let status = |path, host| {
        server.client.get(format!("{admin}{path}")).header("host", host).send().unwrap().status()
    };
    assert_eq!(
        [
            status("/health", "localhost"),
            status("/metrics", "localhost"),
            status("/mcp", "localhost"),
            status("/metrics", "a.example")
        ],
        [200, 200, 404, 403]
    );
    assert_eq!(server.bare("GET", "/metrics", &[]).status, 404);
}

#[test]
fn a_well_formed_trace_context_goes_upstream() {
    let api = MockApi::new();
    let server = Http::api(&Document::pets(), &api, &[]);
    let [outer, inner] = ["1", "2"].map(|digit| format!("00-{}-{}-01", digit.repeat(32), digit.repeat(16)));
    for (header, meta, expected) in
        [(&*outer, Value::Null, &*outer), (&outer, json!(inner), &inner), ("", json!("x\r\ny"), "")]
    {
        server.post(
            &message(1, "tools/call", json!({"name": "listPets", "_meta": {"traceparent": meta}})),
            &[("traceparent", header)],
        );
        assert_eq!(api.last().header("traceparent"), expected);
    }
}

#[test]
fn an_approval_from_one_replica_works_on_another_for_the_same_caller() {
    let api = MockApi::new();
    let [first, second] =
        [(); 2].map(|()| Http::api(&Document::pets(), &api, &["--stateless", "--confirm-writes"]));
    let mut write = stateless(call("pets_add", json!({"name": "Rex"})));
    write["params"]["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({"elicitation": {}});
    let asked = first.post(&write, &[("authorization", "Bearer a")]).reply();
    write["params"]["requestState"] = asked["result"]["requestState"].clone();
    write["params"]["inputResponses"] = json!({"approval": {"action": "accept"}});
    assert_eq!(second.post(&write, &[("authorization", "Bearer b")]).status, 400);
    assert!(
        text(&second.post(&call("pets_add", json!({"name": "Rex"})), &[]).reply()).contains("must approve")
            && api.seen().is_empty()
    );
    assert_eq!(text(&second.post(&write, &[("authorization", "Bearer a")]).reply()), "{}");
}

/// A session whose client can be asked, and the stream of a write in it.
fn start_a_write(server: &Http) -> (String, reqwest::blocking::Response) {
    let opened = server.post(&message(1, "initialize", json!({"capabilities": {"elicitation": {}}})), &[]);
    let session = [("mcp-session-id", opened.header("mcp-session-id"))];
    let stream = server
        .prepare("POST", "/mcp", Some(&call("pets_add", json!({"name": "Rex"}))), &session)
        .send()
        .unwrap();
    (opened.header("mcp-session-id").into(), stream)
}

#[test]
fn in_a_session_the_question_comes_on_the_calls_own_stream() {
    let api = MockApi::new();
    let server = Http::api(&Document::pets(), &api, &["--confirm-writes"]);
    let (session, stream) = start_a_write(&server);
    let mut events = BufReader::new(stream)
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line.unwrap().strip_prefix("data: ")?).ok());
    let approval =
        json!({"jsonrpc": "2.0", "id": events.next().unwrap()["id"], "result": {"action": "accept"}});
    server.post(&approval, &[("mcp-session-id", &server.session(&[]))]);
    assert!(api.seen().is_empty(), "another session's answer does not count");
    assert_eq!(server.post(&approval, &[("mcp-session-id", &session)]).status, 202);
    assert_eq!(text(&events.next().unwrap()), "{}");
}

#[test]
fn a_shutdown_withdraws_an_open_question() {
    let api = MockApi::new();
    let mut server = Http::api(&Document::pets(), &api, &["--confirm-writes"]);
    let (_, stream) = start_a_write(&server);
    server.process.terminate();
    let events = stream.text().unwrap();
    assert!(events.contains("notifications/cancelled") && events.contains("was not run"), "{events}");
    assert!(server.process.wait().success() && api.seen().is_empty());
}

#[test]
fn a_call_that_a_signal_cuts_off_is_in_the_audit_log() {
    let (audit, (api, _held)) = (Document::new(""), crate::http_transport::held_api());
    let mut client = Stdio::api(&Document::pets(), &api, &["--audit-log", &audit.path]);
    client.send(&call("listPets", json!({})));
    api.last();
    client.process.terminate();
    assert!(client.process.wait().success());
    assert_eq!(lines(&std::fs::read_to_string(&audit.path).unwrap())[0]["outcome"], "cancelled");
}

#[test]
fn slips_that_would_lend_or_print_a_secret_are_refused() {
    let pets = Document::pets();
    for (base, flags, expected) in [
        ("/?api_key=s3cret", &["--http", "0.0.0.0:0"][..], "the api_key in the API's URL"),
        ("/", &["--token-env", "T", "--allowed-hosts", "mcp.example.com"], "could use the token"),
        ("/", &["--token-env", "s3cret"], "give its name"),
        ("/", &["--http-token-env", "s3cret"], "give its name"),
        ("/", &["--allowed-hosts", "https://mcp.example.com"], "no scheme"),
    ] {
        let said = refusal(
            toolyard(&["api", &pets.path, "--base-url", &format!("http://127.0.0.1:9{base}")])
                .args(flags)
                .env("T", "s3cret"),
        );
        assert!(said.contains(expected) && !said.contains("s3cret"), "{said}");
    }
}
