//! The two examples of the library, run.

use serde_json::json;

use crate::{
    example,
    support::{Document, Http, MockApi, Response, Stdio, call, text},
};

#[test]
#[ignore = "needs the examples built"]
fn a_toolset_of_ones_own() {
    let mut server = Stdio::start(&mut example("own_toolset"));
    server.call("write_note", json!({"title": "a", "text": "b"}));
    assert_eq!(text(&server.call("read_note", json!({"title": "a"}))), "b");
}

#[test]
#[ignore = "needs the examples built"]
fn a_toolset_in_an_app_of_ones_own() {
    let (document, api) = (Document::pets(), MockApi::new());
    let server = Http::start(example("own_app").args([&document.path, &api.url, "0"]));
    assert_eq!(server.bare("GET", "/", &[]).body, "My own page");
    let request = server.prepare(
        "POST",
        "/agents/mcp",
        Some(&call("listPets", json!({}))),
        &[("authorization", "Bearer a")],
    );
    assert_eq!(
        (text(&Response::from(request).reply()), api.last().header("authorization")),
        ("{}", "Bearer a")
    );
}
