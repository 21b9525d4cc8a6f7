//! Streamable HTTP.

use std::{sync::mpsc, time::Duration};

use serde_json::{Value, json};

use crate::{
    stdio_transport::silent_api,
    support::{
        Document, Http, MockApi, Response, call, eventually, free_port, hello, message, refusal, stateless,
        text, toolyard,
    },
};

fn pets(flags: &[&str]) -> Http {
    Http::api(&Document::pets(), &MockApi::new(), flags)
}

fn list() -> Value {
    message(1, "tools/list", json!({}))
}

/// An API that answers each request when the test lets it.
pub(crate) fn held_api() -> (MockApi, mpsc::Sender<()>) {
    let (release, released) = mpsc::channel();
    let released = std::sync::Mutex::new(released);
    let api = MockApi::with(move |_, wire| {
        let _ = released.lock().unwrap().recv();
        wire.answer(200, "text/plain", "late");
    });
    (api, release)
}

#[test]
fn any_accept_that_admits_an_answer_gets_one_in_its_type() {
    let (server, json, events) = (pets(&[]), "application/json", "text/event-stream");
    for (accept, expected) in
        [("*/*", json), (json, json), ("text/html, application/*;q=0.1", json), (events, events)]
    {
        let response = server.post(&hello("2025-11-25"), &[("accept", accept)]);
        assert_eq!((response.status, response.header("content-type")), (200, expected));
        assert_eq!(response.reply()["result"]["protocolVersion"], "2025-11-25");
    }
    let mut status = [0; 12];
    std::io::Read::read_exact(&mut server.post_and_hold(&list(), &[("accept", "")]), &mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 200");
    assert_eq!(server.post(&list(), &[("accept", "text/html, application/json;q=0")]).status, 406);
}

#[test]
fn host_and_origin_are_checked() {
    let table: [(&[&str], _, _, _); 10] = [
        (&[], "LOCALHOST:1", "", 200),
        (&[], "[::1]:1", "", 200),
        (&[], "localhost:1", "http://localhost:1", 200),
        (&[], "localhost:1", "http://localhost:2", 403),
        (&[], "localhost", "null", 403),
        (&[], "localhost.a.example", "", 403),
        (&["--allowed-hosts", "b.example, a.example:8443"], "a.example", "", 200),
        (&["--allowed-hosts", "a.example"], "a.example", "http://a.example", 403),
        (&["--disable-host-check"], "a.example", "", 200),
        (&["--disable-host-check"], "a.example", "http://a.example", 403),
    ];
    for (flags, host, origin, status) in table {
        assert_eq!(
            pets(flags).post(&list(), &[("host", host), ("origin", origin)]).status,
            status,
            "{host} {origin}"
        );
    }
    let refused = pets(&[]).post(&list(), &[("host", "a.example"), ("x-real-ip", "192.0.2.1")]).body;
    assert!(refused.contains("a.example") && refused.contains("--allowed-hosts"), "{refused}");
}

#[test]
fn bad_requests_get_their_status_and_code() {
    let server = pets(&[]);
    let sent = |path, body: String| {
        let response = Response::from(server.prepare("POST", path, None, &[]).body(body));
        (response.status, response.reply()["error"]["code"].as_i64().unwrap())
    };
    assert_eq!(sent("/mcp", "{nope".into()), (400, -32700));
    assert_eq!(sent("/mcp", "{}".into()), (400, -32600));
    assert_eq!(sent("/mcp", " ".repeat(5 << 20)), (413, -32000));
    assert_eq!(sent("/mcp?token=x", list().to_string()), (400, -32000));
    assert_eq!(sent("/mcp", message(1, "nope", json!({})).to_string()), (200, -32601));
    let chunked = reqwest::blocking::Body::new(std::io::Cursor::new(vec![b' '; 5 << 20]));
    assert_eq!(Response::from(server.prepare("POST", "/mcp", None, &[]).body(chunked)).status, 413);
    assert_eq!(
        server.post(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}), &[]).status,
        202
    );
}

#[test]
fn since_2026_headers_must_agree_with_the_body() {
    let (server, get) = (pets(&[]), stateless(call("getPet", json!({"name": "a"}))));
    let table = [
        (&get, ("mcp-session-id", "ignored"), 200, Value::Null),
        (&get, ("mcp-name", "=?base64?Z2V0UGV0?="), 200, Value::Null),
        (&get, ("mcp-name", "listPets"), 400, json!(-32020)),
        (&get, ("mcp-method", ""), 400, json!(-32020)),
        (&get, ("mcp-protocol-version", "2025-11-25"), 400, json!(-32020)),
        (&list(), ("mcp-protocol-version", "2026-07-28"), 400, json!(-32602)),
        (&list(), ("mcp-protocol-version", "2030-01-01"), 400, json!(-32022)),
        (&stateless(message(1, "ping", json!({}))), ("a", "b"), 404, json!(-32601)),
        (&stateless(call("nope", json!({}))), ("a", "b"), 200, json!(-32602)),
    ];
    for (request, header, status, code) in table {
        let response = server.post(request, &[header]);
        assert_eq!(
            (response.status, &response.reply()["error"]["code"], &response.reply()["id"]),
            (status, &code, &json!(1)),
            "{header:?}"
        );
    }
}

#[test]
fn a_stateless_server_answers_on_each_path_and_keeps_nothing() {
    let server = pets(&["--stateless", "--path", "/mcp,/a/", "--path", "/v1/mcp"]);
    for path in ["/mcp", "/a", "/v1/mcp/"] {
        let response = Response::from(server.prepare("POST", path, Some(&hello("2025-06-18")), &[]));
        assert_eq!(
            (response.status, response.header("content-type"), response.header("mcp-session-id")),
            (200, "application/json", "")
        );
    }
    for method in ["GET", "DELETE"] {
        let response = server.bare(method, "/mcp", &[("mcp-session-id", "x")]);
        assert_eq!((response.status, response.header("allow")), (405, "POST"));
    }
    assert!(refusal(&mut toolyard(&["api", "x", "--path", "/a b"])).contains("--path"));
}

#[test]
fn progress_streams_ahead_of_the_result() {
    let (api, release) = held_api();
    let server = Http::api(&Document::pets(), &api, &[]);
    let slow = message(1, "tools/call", json!({"name": "listPets", "_meta": {"progressToken": "p"}}));
    let response = server.prepare("POST", "/mcp", Some(&slow), &[]).send().unwrap();
    assert_eq!(response.headers()["x-accel-buffering"], "no");
    release.send(()).unwrap();
    let body = response.text().unwrap();
    assert!(body.find("notifications/progress").unwrap() < body.find("late").unwrap());
}

#[test]
fn hanging_up_cancels_only_since_2026() {
    let (api, given_up) = silent_api();
    let server = Http::api(&Document::pets(), &api, &[]);
    let old = server.post_and_hold(&call("getPet", json!({"name": "old"})), &[]);
    let new = server.post_and_hold(&stateless(call("getPet", json!({"name": "new"}))), &[]);
    eventually(|| (api.seen().len() == 2).then_some(()));
    drop((old, new));
    assert_eq!(given_up.recv_timeout(Duration::from_secs(20)).unwrap(), "GET /pets/new");
    assert!(given_up.recv_timeout(Duration::from_millis(200)).is_err());
}

#[cfg(unix)]
#[test]
fn sigterm_finishes_the_calls_in_progress_and_ends_the_streams() {
    let (api, release) = held_api();
    let mut server = Http::api(&Document::pets(), &api, &[]);
    let stream =
        server.prepare("GET", "/mcp", None, &[("mcp-session-id", &server.session(&[]))]).send().unwrap();
    std::thread::scope(|scope| {
        let calling = scope.spawn(|| server.post(&call("listPets", json!({})), &[]));
        api.last();
        server.process.terminate();
        eventually(|| std::net::TcpStream::connect(&server.address).err());
        release.send(()).unwrap();
        assert_eq!(text(&calling.join().unwrap().reply()), "late");
    });
    assert!(stream.text().is_ok() && server.process.wait().success());
}

#[test]
fn the_port_comes_from_the_variable_and_a_taken_one_says_how_to_choose_another() {
    let (port, document) = (free_port().to_string(), Document::pets());
    let mut command = toolyard(&["api", &document.path, "--base-url", "http://127.0.0.1:9"]);
    let server = Http::start(command.env("PORT", &port));
    assert_eq!(server.address, format!("127.0.0.1:{port}"));
    assert!(
        refusal(&mut command).contains(&format!("port {port} is already in use; choose another with --port"))
    );
}
