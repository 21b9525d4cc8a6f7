//! What a model is shown of the API's response.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::{Document, MockApi, Stdio, Wire, free_port, text, toolyard};

fn reply(flags: &[&str], respond: impl Fn(&mut Wire) + Send + Sync + 'static) -> Value {
    Stdio::api(&Document::pets(), &MockApi::with(move |_, wire| respond(wire)), flags)
        .call("listPets", json!({}))
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn text_is_passed_on_untouched_whatever_the_document_says() {
    let table: [(_, _, Vec<u8>, _); 6] = [
        (200, "application/json", "{ \"n\": 1.10 , not json".into(), "{ \"n\": 1.10 , not json"),
        (200, "text/plain; charset=iso-8859-1", b"caf\xe9".into(), "café"),
        (200, "application/vnd.github.diff", "+é\n".into(), "+é\n"),
        (200, "image/svg+xml", "<svg/>".into(), "<svg/>"),
        (200, "application/json\r\ncontent-encoding: gzip", gzip(b"[1]"), "[1]"),
        (204, "application/json", vec![], "HTTP 204 No Content"),
    ];
    for (status, media_type, body, expected) in table {
        let reply = reply(&[], move |wire| wire.answer(status, media_type, &body));
        let link = json!({"type": "resource_link", "uri": "api-reference://listpets", "name": "listPets", "mimeType": "text/markdown"});
        assert_eq!(reply["result"], json!({"content": [{"type": "text", "text": expected}, link]}));
    }
}

#[test]
fn pictures_sound_and_other_bytes_come_as_such() {
    let block = |media_type: &'static str| {
        let mut result = reply(&[], move |wire| wire.answer(200, media_type, [0, 255]))["result"].take();
        assert!(result.get("structuredContent").is_none());
        result["content"][0].take()
    };
    assert_eq!(block("image/png"), json!({"type": "image", "data": "AP8=", "mimeType": "image/png"}));
    assert_eq!(block("audio/wav"), json!({"type": "audio", "data": "AP8=", "mimeType": "audio/wav"}));
    assert_eq!(block("application/octet-stream")["resource"]["blob"], "AP8=");
    let too_large = reply(&["--max-bytes", "1"], |wire| wire.answer(200, "image/png", [0, 255]));
    assert!(text(&too_large).starts_with("[truncated: 0 of 2 bytes shown;"));
}

#[test]
fn a_long_answer_is_cut_between_characters() {
    let expected = "éé\n[truncated: 4 of 200000 bytes shown; ask for less, with a filter or a smaller page]";
    let body = || "é".repeat(100_000);
    assert_eq!(
        text(&reply(&["--max-bytes", "5"], move |wire| wire.answer(200, "text/plain", body()))),
        expected
    );
    let zipped = move |wire: &mut Wire| {
        wire.answer(200, "text/plain\r\ncontent-encoding: gzip", gzip(body().as_bytes()))
    };
    assert_eq!(text(&reply(&["--max-bytes", "5"], zipped)), expected);
}

#[test]
fn an_endless_answer_is_cut_while_it_streams() {
    let reply = reply(&[], |wire| {
        wire.write("HTTP/1.1 200 OK\r\ncontent-type: text/plain\r\n\r\n");
        while wire.write([b'x'; 8192]) {}
    });
    let (shown, marker) = text(&reply).split_once('\n').unwrap();
    assert!(
        shown.len() == 262_144
            && marker.starts_with("[truncated: 262144 of ")
            && marker.contains("longer still"),
        "{marker}"
    );
}

#[test]
fn a_failure_says_what_happened() {
    let missing = reply(&[], |wire| wire.answer(404, "application/json", r#"{"why":"gone"}"#));
    assert_eq!(
        missing["result"],
        json!({"content": [{"type": "text", "text": "listPets: HTTP 404 Not Found\n{\"why\":\"gone\"}"}], "isError": true})
    );
    let long = reply(&[], |wire| wire.answer(500, "text/html", "x".repeat(9000)));
    assert_eq!(text(&long), format!("listPets: HTTP 500 Internal Server Error\n{} […]", "x".repeat(8192)));
    let broken = reply(&[], |wire| {
        wire.write("HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\n[1,");
        wire.hang_up();
    });
    assert!(text(&broken).starts_with(
        "listPets: the request failed: the API answered HTTP 200 OK, but its body broke off after 3"
    ));
}

#[test]
fn a_network_fault_shows_no_secret_and_a_write_is_not_repeated() {
    let (document, nowhere) = (Document::pets(), format!("http://127.0.0.1:{}/?key=s3cret", free_port()));
    let mut server = Stdio::start(
        toolyard(&["api", "stdio", &document.path, "--base-url", &nowhere]).env("XYD_API_TOKEN", "s3cret"),
    );
    let reply = server.call("listPets", json!({}));
    assert!(text(&reply).starts_with("listPets: the request failed: could not connect"));
    assert!(!format!("{reply}{}", server.process.log()).contains("s3cret"));

    let api = MockApi::with(|_, wire| wire.hang_up());
    let reply = Stdio::api(&document, &api, &[]).call("pets_add", json!({"name": "a"}));
    assert!(text(&reply).contains("may have acted on it") && api.seen().len() == 1);
}

#[test]
fn a_redirect_never_turns_a_write_into_a_silent_read() {
    let table = [(307, Some("POST /moved")), (303, Some("GET /moved")), (301, None)];
    for (status, followed) in table {
        let api = MockApi::with(move |seen, wire| match seen.line.ends_with("/moved") {
            true => wire.answer(200, "text/plain", &seen.line),
            false => wire.redirect(status, "/moved"),
        });
        let reply = Stdio::api(&Document::pets(), &api, &[]).call("pets_add", json!({"name": "a"}));
        let refusal = format!(
            "pets_add: HTTP 301 Moved Permanently\nThe redirect to {}/moved was not followed.",
            api.url
        );
        assert_eq!(text(&reply), followed.unwrap_or(&refusal));
    }
    assert!(text(&reply(&[], |wire| wire.redirect(302, "/again"))).contains("redirected more than 10 times"));
}
