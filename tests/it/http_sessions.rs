//! Sessions over HTTP.

use std::time::Duration;

use serde_json::json;

use crate::{
    http_transport::held_api,
    stdio_transport::silent_api,
    support::{Document, Http, MockApi, call, eventually, hello, message, text},
};

fn ping(server: &Http, session: &str) -> u16 {
    server.post(&message(1, "ping", json!({})), &[("mcp-session-id", session)]).status
}

#[test]
fn a_session_lasts_until_it_is_deleted_and_then_says_to_start_again() {
    let server = Http::api(&Document::pets(), &MockApi::new(), &[]);
    let session = server.session(&[]);
    assert_eq!(ping(&server, &session), 200);
    assert_eq!(server.bare("DELETE", "/mcp", &[("mcp-session-id", &session)]).status, 200);
    for id in [session.as_str(), "never-was"] {
        let response = server.post(&call("listPets", json!({})), &[("mcp-session-id", id)]);
        assert!(
            response.status == 404
                && response.reply()["error"]["message"].as_str().unwrap().contains("`initialize` again")
        );
    }
    assert_eq!(
        text(&server.post(&call("listPets", json!({})), &[]).reply()),
        "{}",
        "a call needs no session"
    );
}

#[test]
fn sessions_are_capped() {
    let server = Http::api(
        &Document::pets(),
        &MockApi::new(),
        &["--max-sessions", "1", "--session-idle-timeout", "0"],
    );
    let session = server.session(&[]);
    let full = server.post(&hello("2025-11-25"), &[]);
    assert_eq!(
        (full.status, full.header("retry-after"), &full.reply()["error"]["code"]),
        (503, "60", &json!(-32000))
    );
    server.bare("DELETE", "/mcp", &[("mcp-session-id", &session)]);
    assert_eq!(server.post(&hello("2025-11-25"), &[]).status, 200);
}

#[test]
fn an_open_stream_does_not_keep_a_session_but_a_running_call_does() {
    let (api, release) = held_api();
    let server = Http::api(&Document::pets(), &api, &["--session-idle-timeout", "1"]);
    let working = server.session(&[]);
    std::thread::scope(|scope| {
        let calling =
            scope.spawn(|| server.post(&call("listPets", json!({})), &[("mcp-session-id", &working)]));
        api.last();
        let listening = server.session(&[]);
        assert_eq!(server.bare("GET", "/mcp", &[("mcp-session-id", &listening)]).status, 200);
        assert_eq!((ping(&server, &listening), ping(&server, &working)), (404, 200));
        release.send(()).unwrap();
        assert_eq!(text(&calling.join().unwrap().reply()), "late");
    });
}

#[test]
fn a_cancellation_reaches_only_its_own_sessions_call() {
    let (api, given_up) = silent_api();
    let server = Http::api(&Document::pets(), &api, &[]);
    let sessions = ["a", "b"].map(|name| (name, server.session(&[])));
    let _calls = sessions.each_ref().map(|(name, id)| {
        server.post_and_hold(&call("getPet", json!({"name": name})), &[("mcp-session-id", id)])
    });
    eventually(|| (api.seen().len() == 2).then_some(()));
    let cancel = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}});
    assert_eq!(server.post(&cancel, &[]).status, 202);
    assert_eq!(server.post(&cancel, &[("mcp-session-id", &sessions[1].1)]).status, 202);
    assert_eq!(given_up.recv_timeout(Duration::from_secs(20)).unwrap(), "GET /pets/b");
    assert!(given_up.recv_timeout(Duration::from_millis(200)).is_err());
}
