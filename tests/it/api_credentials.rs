//! Who is sent which credential.

use serde_json::json;

use crate::support::{Document, Http, MockApi, Stdio, call, refusal, text, toolyard};

fn echoing() -> MockApi {
    MockApi::with(|seen, wire| {
        wire.answer(200, "text/plain", format!("{}|{}", seen.header("authorization"), seen.header("x-key")))
    })
}

/// A document whose one tool, `name`, calls `api`.
fn at(api: &MockApi, name: &str) -> Document {
    Document::new(
        json!({"openapi": "3.0.0", "servers": [{"url": api.url}], "paths": {"/": {"get": {"operationId": name}}}}),
    )
}

#[test]
fn over_stdio_the_bearer_comes_from_a_variable() {
    let (api, document) = (echoing(), Document::pets());
    for (flags, variable) in [(&[][..], "XYD_API_TOKEN"), (&["--token-env", "MINE"], "MINE")] {
        let mut command = toolyard(&[
            "api",
            "stdio",
            &document.path,
            "--base-url",
            &api.url,
            "--header",
            "Authorization: weaker",
        ]);
        let mut server = Stdio::start(command.args(flags).env(variable, "s3cret\n"));
        assert_eq!(text(&server.call("listPets", json!({}))), "Bearer [secret]|");
        assert_eq!(api.last().header("authorization"), "Bearer s3cret");
        assert!(server.process.log().contains(variable) && !server.process.log().contains("s3cret"));
    }
    assert!(Stdio::api(&document, &api, &[]).process.log().contains("warning: $XYD_API_TOKEN is not set"));
}

#[test]
fn overlapping_callers_each_keep_their_own_bearer() {
    let together = std::sync::Barrier::new(8);
    let api = MockApi::with(move |seen, wire| {
        together.wait();
        wire.answer(200, "text/plain", seen.header("authorization"));
    });
    let server = Http::api(&Document::pets(), &api, &[]);
    let session = server.session(&[("authorization", "Bearer at-initialize")]);
    std::thread::scope(|scope| {
        for n in 0..8 {
            let (server, session, bearer) = (&server, &session, format!("Bearer caller-{n}"));
            scope.spawn(move || {
                let headers = [("authorization", bearer.as_str()), ("mcp-session-id", session)];
                assert_eq!(text(&server.post(&call("listPets", json!({})), &headers).reply()), bearer);
            });
        }
    });
    assert!(!server.process.log().contains("caller-"));
}

#[test]
fn over_http_a_token_is_taken_only_from_a_variable_that_is_named() {
    let (api, document) = (echoing(), Document::pets());
    for (flags, bearer, expected) in
        [(&[][..], "", "|"), (&["--token-env", "XYD_API_TOKEN"], "Bearer theirs", "Bearer ours|")]
    {
        let mut command = toolyard(&["api", &document.path, "--base-url", &api.url, "--port", "0"]);
        let server = Http::start(command.args(flags).env("XYD_API_TOKEN", "ours"));
        assert_eq!(
            text(&server.post(&call("listPets", json!({})), &[("authorization", bearer)]).reply()),
            expected
        );
    }
    assert!(
        refusal(&mut toolyard(&["api", &document.path, "--token-env", "UNSET"]))
            .contains("$UNSET is not set")
    );
}

#[test]
fn a_credential_is_not_lent_to_a_whole_network() {
    let document = Document::pets();
    for flags in
        [["--token-env", "T"], ["--header", "X-Api-Key: s3cret"], ["--header", "Authorization: s3cret"]]
    {
        let mut command =
            toolyard(&["api", &document.path, "--base-url", "http://127.0.0.1:9", "--host", "0.0.0.0"]);
        let said = refusal(command.args(flags).env("T", "s3cret"));
        assert!(said.contains("anyone who can reach") && !said.contains("s3cret"), "{said}");
    }
}

#[test]
fn a_refused_flag_does_not_print_its_secret() {
    for flags in [["--header", "Authorization s3cret"], ["--base-url", "http://me:s3cret@127.0.0.1"]] {
        let said = refusal(toolyard(&["api", "stdio", "api.yaml"]).args(flags));
        assert!(said.contains(flags[0]) && !said.contains("s3cret"), "{said}");
    }
}

#[test]
fn a_redirect_takes_credentials_only_within_the_origin() {
    let other = echoing();
    let (elsewhere, by_name) = (other.url.clone(), other.url.replace("127.0.0.1", "localhost"));
    let api = MockApi::with(move |seen, wire| match seen.line.as_str() {
        "GET /pets/near" => wire.redirect(302, "/pets/here"),
        "GET /pets/here" => wire.answer(200, "text/plain", seen.header("x-key")),
        "GET /pets/plain" => wire.redirect(302, &by_name),
        _ => wire.redirect(307, &elsewhere),
    });
    let mut server =
        Stdio::api(&Document::pets(), &api, &["--header", "X-Key: k", "--header", "Authorization: a"]);
    assert_eq!(text(&server.call("getPet", json!({"name": "near"}))), "k");
    assert_eq!(text(&server.call("getPet", json!({"name": "far"}))), "|");
    assert!(text(&server.call("getPet", json!({"name": "plain"}))).contains("was not followed"));
    assert!(text(&server.call("pets_add", json!({"name": "a"}))).contains("was not followed"));
    assert_eq!(other.seen().len(), 1);
}

#[test]
fn with_several_origins_a_credential_names_its_own() {
    let (a, b) = (echoing(), echoing());
    let documents = [at(&a, "a"), at(&b, "b")];
    let sources = format!("{},{}", documents[0].path, documents[1].path);
    let launch = |flags: &[&str]| {
        let mut command = toolyard(&["api", "stdio", &sources]);
        command.args(flags).env("T", "t");
        command
    };
    assert!(refusal(launch(&[]).env("XYD_API_TOKEN", "t")).contains("must name the one that it is for"));
    assert!(refusal(&mut launch(&["--header", "X-Key: k"])).contains("--header ORIGIN="));
    assert!(refusal(&mut launch(&["--token-env", "http://127.0.0.1:9=T"])).contains("but the API is at"));
    let mut server = Stdio::start(&mut launch(&[
        "--token-env",
        &format!("{}=T", a.url),
        "--header",
        &format!("{}=X-Key: k=", b.url),
    ]));
    assert_eq!(["a", "b"].map(|name| text(&server.call(name, json!({}))).to_owned()), ["Bearer t|", "|k="]);

    for (flags, expected) in [(&[][..], ["|", "|"]), (&["--bearer-origin", &b.url], ["|", "Bearer mine|"])] {
        let server = Http::start(toolyard(&["api", &sources, "--port", "0"]).args(flags));
        let sent = |name| {
            text(&server.post(&call(name, json!({})), &[("authorization", "Bearer mine")]).reply()).to_owned()
        };
        assert_eq!(["a", "b"].map(sent), expected);
    }
}
