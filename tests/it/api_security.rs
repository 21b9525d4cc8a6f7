//! Secrets for a document's security schemes.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use serde_json::json;

use crate::support::{Document, MockApi, Stdio, refusal, text, toolyard};

const DOCUMENT: &str = "
openapi: 3.0.3
security: [{header: []}]
components:
  securitySchemes:
    header: {type: apiKey, in: header, name: X-Key}
    query: {type: apiKey, in: query, name: key}
    cookie: {type: apiKey, in: cookie, name: sid}
    basic: {type: http, scheme: Basic}
    bearer: {type: http, scheme: bearer}
    oauth: {type: oauth2, flows: {clientCredentials: {tokenUrl: /token, scopes: {}}}}
paths:
  /header: {get: {operationId: header, parameters: [{name: x-key, in: header, required: true}]}}
  /query: {get: {operationId: query, security: [{query: []}], parameters: [{name: q, in: query}]}}
  /both: {get: {operationId: both, security: [{}, {oauth: []}, {cookie: [], basic: []}], parameters: [{name: c, in: cookie}]}}
  /bearer: {get: {operationId: bearer, security: [{bearer: []}]}}
  /public: {get: {operationId: public, security: []}}
  /oauth: {post: {operationId: oauth, security: [{oauth: [read, write]}]}}
";

fn command(document: &Document, api: &MockApi, secrets: &[(&str, &str)]) -> std::process::Command {
    let mut command = toolyard(&["api", "stdio", &document.path, "--base-url", &api.url]);
    for (scheme, secret) in secrets {
        let variable = scheme.to_uppercase();
        command.args(["--auth-env", &format!("{scheme}={variable}")]).env(variable, secret);
    }
    command
}

#[test]
fn each_operation_is_sent_what_its_schemes_need_and_no_answer_repeats_it() {
    let api = MockApi::with(|seen, wire| {
        wire.answer(if seen.line == "GET /bearer" { 403 } else { 200 }, "text/plain", format!("{seen:?}"));
    });
    let (document, file) = (Document::new(DOCUMENT), Document::private("token-secret\r\n"));
    let secrets = [
        ("header", "head-secret"),
        ("query", "a&b=query-secret"),
        ("cookie", "jar-secret"),
        ("basic", "ann:p:secret"),
    ];
    let mut command = command(&document, &api, &secrets);
    let mut server = Stdio::start(command.args(["--auth-file", &format!("bearer={}", file.path)]));
    assert_eq!(server.tools()[0]["inputSchema"]["properties"].as_object().map_or(0, |all| all.len()), 0);
    let mut sent = |tool: &str, arguments| {
        let said = text(&server.call(tool, arguments)).to_owned();
        assert!(!said.contains("-secret") && !said.contains("YW5u"), "{said}");
        let seen = api.last();
        [&seen.line, seen.header("x-key"), seen.header("cookie"), seen.header("authorization")].join("|")
    };
    assert_eq!(sent("header", json!({})), "GET /header|head-secret||");
    assert_eq!(sent("query", json!({"q": "x y"})), "GET /query?q=x%20y&key=a%26b%3Dquery-secret|||");
    assert_eq!(sent("both", json!({"c": "1"})), "GET /both||sid=jar-secret; c=1|Basic YW5uOnA6c2VjcmV0");
    assert_eq!(sent("bearer", json!({})), "GET /bearer|||Bearer token-secret");
    assert_eq!(sent("public", json!({})), "GET /public|||");
    assert!(!server.process.log().contains("-secret"));
}

#[test]
fn a_token_is_shared_and_renewed_when_it_ends_or_is_refused() {
    let (issued, oldest) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let accepted = Arc::clone(&oldest);
    let api = MockApi::with(move |seen, wire| {
        if seen.line == "POST /token" {
            let number = issued.fetch_add(1, Ordering::Relaxed);
            let token = json!({"access_token": format!("token-{number}"), "expires_in": if number == 0 { 0 } else { 3600 }});
            return wire.answer(200, "application/json", token.to_string());
        }
        let number: usize = seen.header("authorization").trim_start_matches("Bearer token-").parse().unwrap();
        wire.answer(
            if number < accepted.load(Ordering::Relaxed) { 401 } else { 200 },
            "text/plain",
            number.to_string(),
        );
    });
    let mut server = Stdio::start(&mut command(&Document::new(DOCUMENT), &api, &[("oauth", "my id:s&cret")]));
    let mut used = || text(&server.call("oauth", json!({}))).to_owned();
    assert_eq!([used(), used(), used()], ["0", "1", "1"]);
    let asked = &api.seen()[0];
    assert_eq!(asked.text(), "grant_type=client_credentials&scope=read+write");
    assert_eq!(asked.header("authorization"), "Basic bXkraWQ6cyUyNmNyZXQ=");
    oldest.store(2, Ordering::Relaxed);
    assert_eq!(used(), "2");
    oldest.store(99, Ordering::Relaxed);
    assert_eq!(used(), "oauth: HTTP 401 Unauthorized\n3");
}

#[test]
fn a_refused_client_is_told_so_without_its_secret() {
    let api = MockApi::with(|seen, wire| {
        let error = json!({"error": "invalid_client", "error_description": seen.text()});
        wire.answer(401, "application/json", error.to_string());
    });
    let mut server = Stdio::start(&mut command(&Document::new(DOCUMENT), &api, &[("oauth", "id:hidden")]));
    let said = text(&server.call("oauth", json!({}))).to_owned();
    assert!(said.contains("HTTP 401, invalid_client") && !said.contains("hidden"), "{said}");
    assert!(api.seen().iter().all(|seen| seen.line == "POST /token"));
    assert!(api.last().text().ends_with("client_id=id&client_secret=hidden"));
}

#[test]
fn a_secret_that_cannot_be_used_safely_stops_the_start() {
    let (api, document) = (MockApi::new(), Document::new(DOCUMENT));
    let plain = Document::new(DOCUMENT.replace("/token", "'http://elsewhere.invalid/token'"));
    for (document, scheme, cause) in [
        (&document, "other", "they have [header, query"),
        (&document, "oauth", "client_id:client_secret"),
        (&plain, "oauth", "not HTTPS"),
    ] {
        let secret = if cause == "not HTTPS" { "id:hidden" } else { "hidden" };
        let said = refusal(&mut command(document, &api, &[(scheme, secret)]));
        assert!(said.contains(cause) && !said.contains("hidden"), "{said}");
    }
    let mut open = toolyard(&["api", &document.path, "--base-url", &api.url, "--http", "0.0.0.0:0"]);
    let said = refusal(open.args(["--auth-env", "header=KEY"]).env("KEY", "hidden"));
    assert!(said.contains("could use the secret for header"), "{said}");
}

#[test]
fn a_secret_is_gone_before_an_answer_is_selected_from_cut_or_saved() {
    let api = MockApi::with(|_, wire| {
        wire.answer(
            200,
            "application/json",
            r#"{"k": "hidden\/a\u002Bb", "t": "hidden-token", "h": "hidden-h3"}"#,
        );
    });
    let (document, root) = (Document::new(DOCUMENT), tempfile::tempdir().unwrap());
    let mut command = command(&document, &api, &[("header", "hidden/a+b")]);
    command.args([
        "--select",
        "--max-bytes",
        "13",
        "--token-env",
        "TOKEN",
        "--header",
        "X-Secret: hidden-h3",
    ]);
    let mut server = Stdio::start(command.env("TOKEN", "hidden-token").arg("--files-root").arg(root.path()));
    assert_eq!(text(&server.call("header", json!({"select": "reverse(k)"}))), "\"]terces[\"");
    assert!(text(&server.call("header", json!({}))).starts_with("{\"k\": \"[secre\n[truncated"));
    server.call("header", json!({"save_to": "a.json"}));
    let saved = std::fs::read_to_string(root.path().join("a.json")).unwrap();
    assert_eq!(saved, r#"{"k": "[secret]", "t": "[secret]", "h": "[secret]"}"#);
}

#[test]
fn a_secret_is_concealed_in_any_error_body_and_from_any_kind_of_header() {
    let api = MockApi::with(|seen, wire| {
        let echo = format!("\u{1b}[1m {} {}", seen.header("cookie"), seen.header("x-shop"));
        match &*seen.line {
            "GET /bytes" => wire.answer(401, "application/octet-stream", echo),
            _ => wire.answer(
                200,
                "text/plain; charset=utf-16le",
                echo.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
            ),
        }
    });
    let document = Document::new(json!({
        "openapi": "3.1.0",
        "paths": {"/bytes": {"get": {"operationId": "bytes"}}, "/wide": {"get": {"operationId": "wide"}}},
        "components": {"securitySchemes": {"Shop": {"type": "apiKey", "in": "header", "name": "X-Shop"}}},
    }));
    let mut server = Stdio::api(
        &document,
        &api,
        &["--header", "Cookie: id=abc12345; lang=en", "--header", "X-Shop: xyz98765"],
    );
    for tool in ["bytes", "wide"] {
        let reply = server.call(tool, json!({}));
        assert!(text(&reply).ends_with("id=[secret]; lang=en [secret]"), "{reply}");
    }
}

#[test]
fn a_cut_answer_shows_no_part_of_a_secret() {
    const KEY: &str = "hidden-0123456789-0123456789-0123456789";
    let api = MockApi::with(|_, wire| {
        let body = KEY.repeat(40) + &KEY[..30];
        wire.write(format!(
            "HTTP/1.1 200 OK\r\ncontent-type: text/plain\r\ncontent-length: 9999\r\n\r\n{body}"
        ));
        wire.wait_for_hang_up();
    });
    let document = Document::new(DOCUMENT);
    let mut server = Stdio::start(command(&document, &api, &[("header", KEY)]).args(["--max-bytes", "500"]));
    let reply = server.call("header", json!({}));
    assert!(text(&reply).starts_with("[secret]") && !text(&reply).contains("hidden"), "{reply}");
}

#[test]
fn a_key_in_the_apis_url_is_a_credential_like_any_other() {
    let api = MockApi::with(|seen, wire| wire.answer(200, "text/plain", &seen.line));
    let (document, base) = (Document::new(DOCUMENT), format!("{}/?api_key=hidden-key", api.url));
    let mut server = Stdio::start(&mut toolyard(&["api", "stdio", &document.path, "--base-url", &base]));
    assert_eq!(text(&server.call("public", json!({}))), "GET /public?api_key=[secret]");

    let graph =
        MockApi::with(|_, wire| wire.answer(200, "application/json", include_str!("introspection.json")));
    let endpoint = format!("{}/graphql?api_key=hidden-key", graph.url);
    let said = refusal(&mut toolyard(&["api", &endpoint, "--port", "0", "--allowed-hosts", "mcp.test"]));
    assert!(said.contains("could use the api_key") && !said.contains("hidden"), "{said}");
}

#[test]
fn a_request_that_was_redirected_is_not_sent_again_with_a_new_token() {
    let api = MockApi::with(|seen, wire| match &*seen.line {
        "POST /token" => wire.answer(200, "application/json", r#"{"access_token": "token-0"}"#),
        "POST /oauth" => wire.redirect(303, "/oauth?id=1"),
        _ => wire.answer(401, "text/plain", ""),
    });
    let mut server = Stdio::start(&mut command(&Document::new(DOCUMENT), &api, &[("oauth", "id:hidden")]));
    assert!(text(&server.call("oauth", json!({}))).contains("HTTP 401"));
    assert_eq!(api.seen().iter().filter(|seen| seen.line == "POST /oauth").count(), 1);
}
