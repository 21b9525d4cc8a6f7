use serde_json::{Value, json};
use toolyard_openapi::{BodyFormat, Document};

use crate::{document, first, request};

const PNG: &str = "iVBORw0KGgo=";

fn taking(content: Value) -> Document {
    document("/", json!({"requestBody": {"content": content}}), json!({}))
}

/// The media type and the body, with a multipart boundary as `B`.
fn sent(document: &Document, value: Value) -> (String, String) {
    let request = request(document, vec![], Some(value)).unwrap();
    let media_type = request.headers["content-type"].to_str().unwrap();
    let body = String::from_utf8_lossy(request.body.as_ref().unwrap());
    let boundary = media_type.split_once("boundary=").map_or("B", |(_, boundary)| boundary);
    (media_type.replace(boundary, "B"), body.replace(boundary, "B"))
}

#[test]
fn the_media_type_that_a_model_fills_in_best_is_chosen() {
    let object = json!({"schema": {"type": "object"}});
    let upload = json!({"schema": {"properties": {"file": {"type": "string", "format": "binary"}}}});
    let table = [
        (
            json!({"application/xml": object, "application/json": object}),
            "application/json",
            BodyFormat::Json,
        ),
        (
            json!({"application/json-patch+json": {"schema": {"type": "array"}}}),
            "application/json-patch+json",
            BodyFormat::Json,
        ),
        (
            json!({"application/json-patch+json": object, "application/merge-patch+json": object}),
            "application/merge-patch+json",
            BodyFormat::Json,
        ),
        (
            json!({"application/x-www-form-urlencoded": {"schema": {"type": "array"}}}),
            "application/json",
            BodyFormat::Json,
        ),
        (json!({"*/*": object}), "application/json", BodyFormat::Json),
        (
            json!({"application/x-www-form-urlencoded": upload, "multipart/form-data": upload}),
            "multipart/form-data",
            BodyFormat::Multipart,
        ),
        (json!({"application/xml": object}), "application/xml", BodyFormat::Text),
        (json!({"application/octet-stream": {}}), "application/octet-stream", BodyFormat::Binary),
    ];
    for (content, media_type, format) in table {
        let body = first(&taking(content)).body.unwrap();
        assert_eq!((body.media_type.as_str(), body.format), (media_type, format));
    }
}

#[test]
fn a_form_follows_its_encodings() {
    let encoding = json!({"deep": {"style": "deepObject"}, "csv": {"explode": false}});
    let document = taking(json!({"application/x-www-form-urlencoded": {"encoding": encoding}}));
    let value = json!({"to": "+1&2", "list": [1, 2], "csv": [1, 2], "deep": {"a": {"b": true}}, "json": {"a": 1}, "none": null});
    assert_eq!(
        sent(&document, value).1,
        "to=%2B1%262&list=1&list=2&csv=1,2&deep%5Ba%5D%5Bb%5D=true&json=%7B%22a%22%3A1%7D"
    );
}

#[test]
fn multipart_has_a_part_for_each_field_and_file() {
    let files = json!({"type": "array", "items": {"type": "string", "format": "binary"}});
    let document = taking(json!({"multipart/form-data": {"schema": {"properties": {"files": files}}}}));
    let named = json!({"base64": "aGk", "filename": "a\"\r\n.txt"});
    let (media_type, body) = sent(&document, json!({"n": 4, "meta": {"a": 1}, "files": [named, PNG]}));
    assert_eq!(media_type, "multipart/form-data; boundary=B");
    let parts: Vec<&str> = body.split("--B\r\nContent-Disposition: form-data; ").collect();
    assert_eq!(
        parts[1..],
        [
            "name=\"n\"\r\n\r\n4\r\n",
            "name=\"meta\"\r\nContent-Type: application/json\r\n\r\n{\"a\":1}\r\n",
            "name=\"files\"; filename=\"a%22%0D%0A.txt\"\r\nContent-Type: text/plain\r\n\r\nhi\r\n",
            "name=\"files\"; filename=\"files.png\"\r\nContent-Type: image/png\r\n\r\n\u{fffd}PNG\r\n\x1a\n\r\n--B--\r\n",
        ]
    );
    let injected = json!({"files": [{"base64": "", "mediaType": "a/b\r\nX: y"}]});
    assert!(request(&document, vec![], Some(injected)).unwrap_err().contains("media type"));
}

#[test]
fn files_are_found_wherever_a_document_puts_them() {
    let (file, text) = (json!({"type": "string", "format": "binary"}), json!({"type": "string"}));
    let either = json!({"properties": {"file": {"anyOf": [file, text]}}});
    let nested = json!({"oneOf": [{"oneOf": [{"properties": {"file": file}}, {"required": ["a"]}]}, {"required": ["b"]}]});
    let table = [
        (file.clone(), json!("aGk="), true),
        (json!({"additionalProperties": file}), json!("aGk="), true),
        (nested, json!("aGk="), true),
        (either.clone(), json!({"base64": "aGk="}), true),
        (either, json!("aGk="), false),
    ];
    for (schema, value, is_file) in table {
        let (_, body) =
            sent(&taking(json!({"multipart/form-data": {"schema": schema}})), json!({"file": value}));
        assert_eq!((body.contains("filename="), body.contains("\r\nhi\r\n")), (is_file, is_file), "{body}");
    }
}

#[test]
fn a_binary_body_is_decoded_and_sent_under_the_type_that_it_has() {
    let document = taking(json!({"image/jpeg": {}, "image/png": {}}));
    let sent = request(&document, vec![], Some(PNG.into())).unwrap();
    assert_eq!(
        (&sent.headers["content-type"], &sent.body.unwrap()[..]),
        (&"image/png".parse().unwrap(), &b"\x89PNG\r\n\x1a\n"[..])
    );
    assert_eq!(self::sent(&document, "data:image/gif;base64,aGk=".into()), ("image/gif".into(), "hi".into()));
    assert!(request(&document, vec![], Some("./photo.png".into())).unwrap_err().contains("base64"));
}

#[test]
fn text_is_sent_as_it_is_in_its_charset() {
    let latin = taking(json!({"text/plain; charset=iso-8859-1": {}}));
    assert_eq!(request(&latin, vec![], Some("é".into())).unwrap().body.unwrap()[..], [0xe9]);
    assert!(request(&latin, vec![], Some("名".into())).unwrap_err().contains("does not have"));
    for (label, bytes) in [("utf-16", &[0xff, 0xfe, 0xe9, 0][..]), ("utf-16be", &[0, 0xe9])] {
        let wide = taking(json!({format!("text/plain; charset={label}"): {}}));
        assert_eq!(request(&wide, vec![], Some("é".into())).unwrap().body.unwrap(), bytes);
    }
    assert_eq!(
        sent(&taking(json!({"text/plain": {}})), "say \"hi\"\n".into()),
        ("text/plain".into(), "say \"hi\"\n".into())
    );
}

#[test]
fn swagger_bodies_come_from_parameters() {
    let swagger = |parameters: Value| {
        Document::parse(
            &json!({"swagger": "2.0", "paths": {"/": {"post": {"parameters": parameters}}}}).to_string(),
        )
        .unwrap()
    };
    let body = swagger(json!([{"name": "b", "in": "body", "schema": {"type": "array"}}]));
    assert_eq!(sent(&body, json!([null])), ("application/json".into(), "[null]".into()));
    let form = swagger(json!([{"name": "a", "in": "formData", "type": "array"}]));
    assert_eq!(
        sent(&form, json!({"a": [1, 2]})),
        ("application/x-www-form-urlencoded".into(), "a=1,2".into())
    );
    let upload = swagger(json!([{"name": "f", "in": "formData", "type": "file"}]));
    assert!(
        sent(&upload, json!({"f": "aGk="}))
            .1
            .contains("filename=\"f\"\r\nContent-Type: application/octet-stream\r\n\r\nhi")
    );
}
