//! Design documents over HTTP: whose they are, with a session and without.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Document, Http, Issuer, call, design, eventually, message, outcome, stateless};

fn start(flags: &[&str]) -> (Http, TempDir) {
    let folder = TempDir::new().unwrap();
    (
        Http::start(
            design(folder.path(), &["http", "--port", "0"]).args(flags).stdout(std::process::Stdio::null()),
        ),
        folder,
    )
}

fn in_session(server: &Http, session: &str, tool: &str, arguments: Value) -> Result<Value, String> {
    outcome(&server.post(&call(tool, arguments), &[("mcp-session-id", session)]).reply())
}

#[test]
fn a_call_that_opens_a_document_gets_a_session_and_others_do_not() {
    let (server, _folder) = start(&[]);
    let (refused, opened) = (
        server.post(&call("list_pages", json!({})), &[]),
        server.post(&call("new_document", json!({})), &[]),
    );
    assert!(
        outcome(&refused.reply()).unwrap_err().contains("document_id")
            && refused.header("mcp-session-id").is_empty()
    );
    assert_eq!(opened.header("content-type"), "text/event-stream");
    assert!(in_session(&server, opened.header("mcp-session-id"), "list_pages", json!({})).is_ok());
    assert_eq!(
        in_session(&server, &server.session(&[]), "list_documents", json!({})).unwrap()["documents"],
        json!([])
    );
}

#[test]
fn without_sessions_a_document_goes_by_its_id_and_is_offered_to_nobody() {
    let (server, _folder) = start(&[]);
    let send = |tool, arguments| outcome(&server.post(&stateless(call(tool, arguments)), &[]).reply());
    let id = send("new_document", json!({})).unwrap()["document_id"].clone();
    send("create_page", json!({"name": "Two", "document_id": id})).unwrap();
    assert_eq!(send("list_pages", json!({"document_id": id})).unwrap()["pages"][1]["name"], "Two");
    assert!(
        send("new_document", json!({})).unwrap()["recoverable"].is_null()
            && send("list_pages", json!({})).is_err()
    );
}

#[test]
fn edits_outlive_their_session() {
    let (server, _folder) = start(&["--session-idle-timeout", "1"]);
    let session = server.session(&[]);
    in_session(&server, &session, "new_document", json!({})).unwrap();
    in_session(&server, &session, "create_page", json!({"name": "Two"})).unwrap();
    let offered = || {
        outcome(&server.post(&call("list_documents", json!({})), &[]).reply()).unwrap()["recoverable"]
            .get(0)
            .cloned()
    };
    let id = eventually(offered)["document_id"].clone();
    assert_eq!(
        outcome(&server.post(&call("recover_document", json!({"document_id": id})), &[]).reply()).unwrap()["pages"]
            [1]["name"],
        "Two"
    );
}

#[test]
fn eval_is_there_only_when_allowed() {
    for (flags, is_allowed) in [(&[][..], false), (&["--allow-scripts"], true)] {
        let (server, _folder) = start(flags);
        assert_eq!(
            server.post(&message(1, "tools/list", json!({})), &[]).body.contains("\"name\":\"eval\""),
            is_allowed
        );
        assert_eq!(server.bare("GET", "/health", &[]).reply()["evalEnabled"], is_allowed);
        let session = server.post(&call("new_document", json!({})), &[]);
        let batch = json!({"operations": [{"tool": "eval", "arguments": {"code": "1"}}]});
        assert!(
            in_session(&server, session.header("mcp-session-id"), "batch_update", batch)
                .unwrap_err()
                .contains("not a tool that a batch can run")
        );
    }
}

#[test]
fn a_document_and_its_recovery_file_belong_to_their_principal() {
    let issuer = Issuer::start("http");
    let settings = Document::new(format!("[http]\nmode = 'oidc'\n{}", issuer.settings()));
    let (server, _folder) = start(&["--config", &settings.path]);
    let send = |subject, tool, arguments| {
        let bearer = issuer.bearer(json!({}), json!({"sub": subject}));
        outcome(&server.post(&stateless(call(tool, arguments)), &[("authorization", &bearer)]).reply())
    };
    let id = send("first", "new_document", json!({})).unwrap()["document_id"].clone();
    send("first", "create_page", json!({"name": "Two", "document_id": id})).unwrap();
    assert!(send("second", "list_pages", json!({"document_id": id})).unwrap_err().contains("is not open"));
    send("first", "close_document", json!({"document_id": id})).unwrap();
    assert!(send("second", "recover_document", json!({"document_id": id})).is_err());
    assert_eq!(send("first", "list_documents", json!({})).unwrap()["recoverable"][0]["document_id"], id);
}

#[test]
fn a_call_that_finds_no_room_for_a_session_still_gets_its_document() {
    let folder = tempfile::tempdir().unwrap();
    let mut command = design(folder.path(), &["http", "--port", "0", "--max-sessions", "1"]);
    let server = Http::start(command.stdout(std::process::Stdio::null()));
    server.session(&[]);
    let response = server.post(&call("new_document", json!({})), &[]);
    assert!(
        outcome(&response.reply()).unwrap()["document_id"].is_string()
            && !response.headers.contains_key("mcp-session-id")
    );
}
