//! Tokens, keys and principals under OIDC.

use serde_json::{Value, json};

use crate::support::{
    Document, Http, Issuer, MockApi, RESOURCE, call, failure, hello, message, stateless, toolyard,
};

fn serve(issuer: &Issuer, api: &MockApi, flags: &[&str]) -> Http {
    Http::configured(&format!("[http]\nmode = 'oidc'\n{}", issuer.settings()), api, flags)
}

fn status(server: &Http, bearer: &str) -> u16 {
    server.post(&hello("2025-11-25"), &[("authorization", bearer)]).status
}

#[test]
fn each_fault_in_a_token_gets_the_same_refusal_and_only_the_log_says_why() {
    let issuer = Issuer::start("http");
    let server = serve(&issuer, &MockApi::new(), &["--log-level", "debug"]);
    let metadata = r#"resource_metadata="https://mcp.example.com/.well-known/oauth-protected-resource/mcp", scope="tools""#;
    let usual = server.post(&hello("2025-11-25"), &[]).body;
    for (case, bearer, status) in issuer.cases() {
        let response = server.post(&hello("2025-11-25"), &[("authorization", &bearer)]);
        assert_eq!(response.status, status, "{case}");
        match status {
            401 => assert_eq!(
                (response.header("www-authenticate"), &response.body),
                (&*format!(r#"Bearer error="invalid_token", {metadata}"#), &usual)
            ),
            403 => assert_eq!(
                response.header("www-authenticate"),
                format!(r#"Bearer error="insufficient_scope", {metadata}"#)
            ),
            _ => {}
        }
    }
    assert_eq!(status(&server, &issuer.bearer(json!({"kid": "for-encryption"}), json!({}))), 401);
    assert!(server.process.log().contains("it has expired") && !server.process.log().contains("eyJ"));
}

#[test]
fn an_unknown_key_is_looked_for_but_not_for_every_request() {
    let mut issuer = Issuer::start("http");
    let (server, elliptic) = (serve(&issuer, &MockApi::new(), &[]), json!({"alg": "ES256"}));
    let old = issuer.bearer(elliptic.clone(), json!({}));
    issuer.rotate();
    assert_eq!(status(&server, &issuer.bearer(elliptic, json!({}))), 200);
    assert!((0..20).all(|_| status(&server, &old) == 401));
    assert!(issuer.server.seen().iter().filter(|seen| seen.line == "GET /keys").count() < 5);
}

#[test]
fn a_stream_of_changes_ends_with_its_token() {
    let issuer = Issuer::start("http");
    let server = serve(&issuer, &MockApi::new(), &[]);
    let session = server.session(&[("authorization", &issuer.bearer(json!({}), json!({})))]);
    let brief = || {
        let soon = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() + 3;
        issuer.bearer(json!({}), json!({"exp": soon}))
    };
    // Each of these returns when its stream has ended.
    let stream = server.bare("GET", "/mcp", &[("authorization", &brief()), ("mcp-session-id", &session)]);
    assert_eq!((stream.status, stream.header("content-type")), (200, "text/event-stream"));
    let listen = stateless(message(1, "subscriptions/listen", json!({"notifications": {}})));
    assert_eq!(
        server.post(&listen, &[("authorization", &brief())]).reply()["result"]["resultType"],
        "complete"
    );
}

#[test]
fn the_metadata_needs_no_token() {
    let issuer = Issuer::start("http");
    let server = serve(&issuer, &MockApi::new(), &[]);
    for path in ["/.well-known/oauth-protected-resource", "/.well-known/oauth-protected-resource/mcp"] {
        let metadata = server.bare("GET", path, &[]).reply();
        assert_eq!(
            [&metadata["resource"], &metadata["authorization_servers"][0], &metadata["scopes_supported"][0]],
            [RESOURCE, &issuer.server.url, "tools"]
        );
    }
}

#[test]
fn each_subject_has_its_own_sessions_and_rate_and_its_token_stays_here() {
    let (issuer, api) = (Issuer::start("http"), MockApi::new());
    let server = serve(&issuer, &api, &["--rate-limit", "1", "--rate-burst", "3"]);
    let [first, second] =
        ["first", "second"].map(|subject| issuer.bearer(json!({}), json!({"sub": subject})));
    let session = server.session(&[("authorization", &first)]);
    let status = |request: &Value, bearer| {
        server.post(request, &[("authorization", bearer), ("mcp-session-id", &session)]).status
    };
    assert_eq!(
        server.bare("DELETE", "/mcp", &[("authorization", &second), ("mcp-session-id", &session)]).status,
        404
    );
    assert_eq!([(); 3].map(|()| status(&call("listPets", json!({})), &first)), [200, 200, 429]);
    assert_eq!(status(&message(1, "ping", json!({})), &second), 404);
    assert_eq!(api.last().header("authorization"), "");
}

#[test]
fn an_issuer_that_is_not_what_it_should_be_refuses_the_launch() {
    let table = [
        (json!({"issuer": "https://other.example.com"}), "it calls its issuer"),
        (json!({"jwks_uri": "http://127.0.0.1:9/keys"}), "not on the issuer's own origin"),
        (json!({"padding": "x".repeat(200_000)}), "over 128 KiB"),
    ];
    for (configuration, expected) in table {
        let issuer = MockApi::with(move |seen, wire| {
            let mut answer = configuration.clone();
            answer
                .as_object_mut()
                .unwrap()
                .entry("issuer")
                .or_insert(format!("http://{}", seen.header("host")).into());
            wire.answer(200, "application/json", answer.to_string());
        });
        let settings = format!(
            "[http]\nmode = 'oidc'\nexternal_resource_url = '{RESOURCE}'\nprincipal = {{issuer = '{}', subject = 'a'}}",
            issuer.url
        );
        let said =
            failure(&mut toolyard(&["demo", "--port", "0", "--config", &Document::new(settings).path]), 70);
        assert!(said.contains(expected), "{said}");
    }
}

#[test]
fn no_subject_can_take_every_session() {
    let issuer = Issuer::start("http");
    let server = serve(&issuer, &MockApi::new(), &["--max-sessions", "2"]);
    let [first, second] =
        ["first", "second"].map(|subject| issuer.bearer(json!({}), json!({"sub": subject})));
    assert_eq!(
        [&first, &first, &first, &second, &second, &first].map(|bearer| status(&server, bearer)),
        [200, 200, 503, 200, 503, 503]
    );
}
