//! Where documents come from, and how the API is reached.

use serde_json::json;

use crate::support::{Document, MockApi, PETS, Seen, Stdio, Wire, message, refusal, text, toolyard};

/// Serves a document in two files, with a relative server, and echoes calls.
fn site(seen: &Seen, wire: &mut Wire) {
    let document = "openapi: 3.1.0\nservers: [{url: '../{v}', variables: {v: {default: v1}}}]\npaths: {/a: {$ref: a.yaml}}";
    match seen.line.as_str() {
        "GET /latest" => wire.redirect(302, "/docs/api.yaml"),
        "GET /docs/api.yaml" => wire.answer(200, "text/plain", document),
        "GET /docs/a.yaml" => {
            wire.answer(200, "text/plain", "get: {operationId: a, responses: {200: {$ref: ok.yaml}}}")
        }
        "GET /docs/ok.yaml" => wire.answer(200, "text/plain", "description: All well."),
        line if line.ends_with("/a") => wire.answer(200, "text/plain", line),
        _ => wire.answer(404, "text/plain", ""),
    }
}

#[test]
fn a_document_at_a_url_brings_its_files_and_its_server() {
    let api = MockApi::with(site);
    for (flags, expected) in [(&[][..], "GET /v1/a"), (&["--server-var", "v=v2"], "GET /v2/a")] {
        let mut server = Stdio::start(
            toolyard(&["api", "stdio", &format!("{}/latest", api.url)]).args(flags).env("XYD_API_TOKEN", "t"),
        );
        assert_eq!(text(&server.call("a", json!({}))), expected);
        assert!(
            server
                .request(&message(1, "resources/read", json!({"uri": "api-reference://a"})))
                .to_string()
                .contains("All well.")
        );
    }
    assert!(
        api.seen().iter().all(|seen| seen.line.ends_with("/a") != seen.header("authorization").is_empty())
    );
}

#[test]
fn https_trusts_the_systems_roots_and_no_others() {
    let (api, certificate) = MockApi::with_tls(site);
    let (roots, source) = (Document::new(certificate), format!("{}/latest", api.url));
    let mut server = Stdio::start(toolyard(&["api", "stdio", &source]).env("SSL_CERT_FILE", &roots.path));
    assert_eq!(text(&server.call("a", json!({}))), "GET /v1/a");
    assert!(refusal(&mut toolyard(&["api", "stdio", &source])).contains("certificate"));
}

#[test]
fn proxy_variables_are_obeyed() {
    let (proxy, api, document) = (MockApi::new(), MockApi::new(), Document::pets());
    for (exempt, receiver, line) in
        [("", &proxy, format!("GET {}/pets", api.url)), ("127.0.0.1", &api, "GET /pets".into())]
    {
        let mut command = toolyard(&["api", "stdio", &document.path, "--base-url", &api.url]);
        Stdio::start(command.env("HTTP_PROXY", &proxy.url).env("NO_PROXY", exempt))
            .call("listPets", json!({}));
        assert_eq!((receiver.seen().len(), receiver.last().line), (1, line));
    }
}

#[test]
fn each_source_may_have_its_own_base_url() {
    let (a, b, document) = (MockApi::new(), MockApi::new(), Document::pets());
    let sources = format!("{0},{0}", document.path);
    let mut server = Stdio::start(&mut toolyard(&[
        "api",
        "stdio",
        &sources,
        "--base-url",
        &a.url,
        "--base-url",
        &format!("{}/b/", b.url),
    ]));
    server.call("listPets_2", json!({}));
    assert_eq!((a.seen().len(), b.last().line.as_str()), (0, "GET /b/pets"));
}

#[test]
fn a_broken_operation_is_reported_and_costs_only_itself() {
    let broken = PETS
        .replace("get: {operationId: getPet}", "get: {operationId: getPet, parameters: [$ref: '#/gone']}");
    let mut server = Stdio::api(
        &Document::new(broken.replace("owner: {", "owner: {$ref: '#/lost', ")),
        &MockApi::new(),
        &[],
    );
    assert_eq!(server.names().len(), 5);
    let log = server.process.log();
    assert!(
        log.contains(
            "api.yaml: no tool for GET /pets/{name} (getPet): the reference #/gone points at nothing"
        ),
        "{log}"
    );
    assert!(
        log.contains("POST /pets (pets/add): part of its input is unchecked: the reference #/lost"),
        "{log}"
    );
}

#[test]
fn a_launch_that_cannot_work_says_why() {
    let (api, pets) = (MockApi::with(site), Document::pets());
    let [malformed, other, empty] =
        ["openapi: 3.0.0\npaths:\n\t/a: b", "name: x", "openapi: 3.1.0"].map(Document::new);
    let absent = format!("{}/absent.json?token=s3cret", api.url);
    let table: [(&[&str], &str); 12] = [
        (&[], "name the API's document"),
        (&["missing.yaml"], "missing.yaml: cannot be read: "),
        (&[&absent], "/absent.json: cannot be read: the server answered HTTP 404 Not Found"),
        (&[&malformed.path], "api.yaml:3:"),
        (&[&other.path], "api.yaml: not an OpenAPI document"),
        (&[&empty.path], "no operations"),
        (&["schema.graphql"], "schema.graphql: cannot be read"),
        (&[&pets.path], "the document names no server; give --base-url"),
        (&[&pets.path, &pets.path], "commas"),
        (&[&pets.path, "--base-url", "localhost:9"], "--base-url"),
        (&[&pets.path, "--base-url", &api.url, "--tools", "nope"], "--tools: there is no tool called nope"),
        (&[&pets.path, "--base-url", &api.url, "--server-var", "a=b"], "--server-var"),
    ];
    for (arguments, expected) in table {
        let said = refusal(toolyard(&["api", "stdio"]).args(arguments));
        assert!(said.contains(expected) && !said.contains("s3cret"), "{said}");
    }
}
