//! Every kind of reply, against the published schema of each revision, on both transports.

use serde_json::{Value, json};

use crate::{
    provided,
    support::{Document, Http, MockApi, Stdio, call, hello, message, stateless},
};

struct Published(Value);

impl Published {
    #[track_caller]
    fn check(&self, name: &str, value: &Value) {
        let (mut schema, key) =
            (self.0.clone(), if self.0["$defs"].is_object() { "$defs" } else { "definitions" });
        schema["$ref"] = format!("#/{key}/{name}").into();
        let faults: Vec<_> = jsonschema::validator_for(&schema)
            .unwrap()
            .iter_errors(value)
            .map(|error| error.to_string())
            .collect();
        assert!(faults.is_empty(), "not a {name}: {value}\n{faults:#?}");
    }
}

fn requests() -> Vec<(&'static str, Value)> {
    let method = |name| message(1, name, json!({}));
    let typing = json!({"ref": {"type": "ref/prompt", "name": "a"}, "argument": {"name": "b", "value": ""}});
    let mut requests = vec![
        ("ListToolsResult", method("tools/list")),
        ("ListPromptsResult", method("prompts/list")),
        ("ListResourcesResult", method("resources/list")),
        ("ListResourceTemplatesResult", method("resources/templates/list")),
        ("ReadResourceResult", message(1, "resources/read", json!({"uri": "api-reference://getpet"}))),
        ("CompleteResult", message(1, "completion/complete", typing)),
        ("CallToolResult", call("getPet", json!({}))),
        (
            "CallToolResult",
            message(1, "tools/call", json!({"name": "listPets", "_meta": {"progressToken": 1}})),
        ),
        ("error", call("nope", json!({}))),
        ("error", method("nope")),
        ("error", message(1, "resources/read", json!({"uri": "api-reference://nope"}))),
    ];
    let media = ["text.plain", "image.png", "audio.wav", "application.pdf"];
    requests.extend(media.map(|name| ("CallToolResult", call("getPet", json!({"name": name})))));
    requests
}

#[test]
#[ignore = "needs the protocol's published schemas"]
fn replies_validate_in_every_revision() {
    let api = MockApi::with(|seen, wire| match seen.line.strip_prefix("GET /pets/") {
        Some(media_type) => wire.answer(200, &media_type.replace('.', "/"), "ab"),
        None => {
            // Long enough for a report of progress.
            std::thread::sleep(std::time::Duration::from_millis(1500));
            wire.answer(500, "text/plain", "no");
        }
    });
    let (document, mut progress_reports) = (Document::pets(), 0);
    let http = Http::api(&document, &api, &[]);
    for revision in ["2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"] {
        let published = Published(
            serde_json::from_slice(
                &std::fs::read(provided("MCP_SCHEMA_DIR", &format!("{revision}.json"))).unwrap(),
            )
            .unwrap(),
        );
        let (mut stdio, mut session, mut requests) =
            (Stdio::api(&document, &api, &[]), String::new(), requests());
        if revision == "2026-07-28" {
            requests.push(("DiscoverResult", message(1, "server/discover", json!({}))));
            requests = requests.into_iter().map(|(name, request)| (name, stateless(request))).collect();
        } else {
            session = http.post(&hello(revision), &[]).header("mcp-session-id").into();
            requests.splice(
                0..0,
                [("InitializeResult", hello(revision)), ("EmptyResult", message(1, "ping", json!({})))],
            );
        }
        for (name, request) in requests {
            let mut messages = http.post(&request, &[("mcp-session-id", &session)]).messages();
            let over_http = messages.pop().unwrap();
            let mut over_stdio = stdio.request(&request);
            while over_stdio["id"].is_null() {
                messages.push(std::mem::replace(&mut over_stdio, stdio.receive()));
            }
            assert_eq!(over_http, over_stdio);
            published.check("JSONRPCMessage", &over_http);
            match name {
                "error" => assert!(over_http["error"].is_object()),
                _ => published.check(name, &over_http["result"]),
            }
            messages.iter().for_each(|report| published.check("ProgressNotification", report));
            progress_reports += messages.len();
        }
    }
    assert!(progress_reports >= 4);
}
