//! `--files-root`, `--watch` and `--timeout`.

use std::fs;

use serde_json::json;

use crate::support::{Document, MockApi, Stdio, eventually, hello, message, text, toolyard};

const DOCUMENT: &str = "
openapi: 3.0.3
paths:
  /raw: {put: {operationId: raw, requestBody: {content: {application/octet-stream: {schema: {type: string, format: binary}}}}}}
  /form:
    post:
      operationId: form
      requestBody:
        content: {multipart/form-data: {schema: {properties: {note: {type: string}, scan: {type: string, format: binary}}}}}
  /download: {get: {operationId: download}}
";

#[test]
fn files_go_up_and_come_down_inside_the_root_only() {
    let bytes: Vec<u8> = (0..=255).cycle().take(1 << 20).collect();
    let served = bytes.clone();
    let api = MockApi::with(move |seen, wire| {
        wire.answer(200, "application/zip", if seen.line == "GET /download" { &served[..] } else { b"" });
    });
    let (root, document) = (tempfile::tempdir().unwrap(), Document::new(DOCUMENT));
    let mut server = Stdio::api(&document, &api, &["--files-root", root.path().to_str().unwrap()]);
    let mut says = |tool: &str, arguments| text(&server.call(tool, arguments)).to_owned();
    assert!(
        says("download", json!({"save_to": "new/all é.zip"}))
            .contains("saved 1048576 bytes of application/zip")
    );
    assert!(fs::read(root.path().join("new/all é.zip")).unwrap() == bytes);
    says("raw", json!({"body": "file:new/all é.zip"}));
    assert!(api.last().body == bytes);
    fs::write(root.path().join("a.txt"), "content").unwrap();
    says("form", json!({"note": "file:a.txt", "scan": "file:a.txt"}));
    let form = api.last();
    assert!(form.text().contains("\r\n\r\nfile:a.txt\r\n") && form.text().contains("filename=\"a.txt\""));
    assert!(form.text().contains("\r\n\r\ncontent\r\n"));

    let sent = api.seen().len();
    assert!(says("raw", json!({"body": format!("file:{}", document.path)})).contains("outside"));
    assert!(says("raw", json!({"body": "file:none"})).contains("no such file"));
    fs::write(root.path().join(".env"), "KEY=1").unwrap();
    assert!(says("raw", json!({"body": "file:.env"})).contains("hidden"));
    for (path, cause) in [("a.txt", "exists already"), ("../out", "outside"), (".git/hooks/x", "hidden")] {
        assert!(says("download", json!({"save_to": path})).contains(cause), "{path}");
    }
    let mut without = Stdio::api(&document, &api, &[]);
    assert!(text(&without.call("raw", json!({"body": "file:a.txt"}))).contains("base64"));
    assert_eq!(api.seen().len(), sent);
}

#[test]
fn a_changed_document_is_read_again_and_a_broken_one_is_not() {
    let (api, document) = (MockApi::new(), Document::new("openapi: 3.0.3\npaths: {/a: {$ref: a.yaml}}"));
    let item = std::path::Path::new(&document.path).with_file_name("a.yaml");
    fs::write(&item, "get: {operationId: first}").unwrap();
    let mut server = Stdio::api(&document, &api, &["--watch"]);
    server.request(&hello("2025-06-18"));
    server.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    server.request(&message(2, "ping", json!({})));
    fs::write(&item, "get: {operationId: second}").unwrap();
    let told = [server.receive(), server.receive()].map(|mut one| one["method"].take());
    assert_eq!(told, ["notifications/tools/list_changed", "notifications/resources/list_changed"]);
    assert_eq!(server.names(), ["second"]);
    fs::write(&document.path, "paths: [").unwrap();
    eventually(|| server.process.log().contains("the tools stay as they were").then_some(()));
    assert_eq!(text(&server.call("second", json!({}))), "{}");
}

#[test]
fn a_change_during_the_first_load_is_not_missed() {
    let document = Document::new("openapi: 3.0.3\npaths: {/a: {get: {operationId: first}}}");
    let path = document.path.clone();
    // The second source is fetched after the first has been read.
    let api = MockApi::with(move |_, wire| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        if fs::read_to_string(&path).unwrap().contains("first") {
            fs::write(&path, "openapi: 3.0.3\npaths: {/a: {get: {operationId: second}}}").unwrap();
        }
        wire.answer(200, "application/yaml", "openapi: 3.0.3\npaths: {/b: {get: {operationId: other}}}");
    });
    let sources = format!("{},{}/more.yaml", document.path, api.url);
    let mut server =
        Stdio::start(&mut toolyard(&["api", "stdio", &sources, "--base-url", &api.url, "--watch"]));
    eventually(|| server.process.log().contains("was read again").then_some(()));
    assert!(server.names().contains(&"second".into()));
}

#[test]
fn a_call_ends_at_the_timeout_and_is_not_repeated() {
    let api = MockApi::with(|_, wire| wire.wait_for_hang_up());
    let mut server = Stdio::api(&Document::new(DOCUMENT), &api, &["--timeout", "0.5"]);
    assert!(text(&server.call("download", json!({}))).contains("timed out after 500ms"));
    assert!(api.seen().len() <= 1);
}
