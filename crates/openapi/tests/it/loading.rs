use std::{io, sync::Arc};

use serde_json::{Value, json};
use toolyard_openapi::{Document, Fetch, Fetched};
use url::Url;

use crate::first;

/// Serves whatever its function gives for a URL; text that is a URL redirects.
struct Site<F>(F);

impl<F: Fn(&str) -> Option<String> + Send + Sync> Fetch for Site<F> {
    fn fetch(&self, url: &Url, _: usize) -> io::Result<Fetched> {
        let text = self.0(url.as_str()).unwrap_or_else(|| panic!("{url} must not be fetched"));
        Ok(match text.parse() {
            Ok(url) if text.starts_with("http") => Fetched::Redirect(url),
            _ => Fetched::Body(text.into()),
        })
    }
}

fn served(url: &str, document: Value) -> Document {
    Document::load(&url.parse().unwrap(), Arc::new(Site(move |_: &str| Some(document.to_string())))).unwrap()
}

fn faults(document: &Document) -> Vec<String> {
    document
        .reader()
        .operations()
        .into_iter()
        .filter_map(Result::err)
        .map(|broken| broken.to_string())
        .collect()
}

#[test]
fn what_is_not_a_document_is_refused_with_its_place_and_cause() {
    let table = [
        ("{\"openapi\": \"3.0.0\",\n  \"paths\": {]}", "document:2:13: not valid JSON: key must be a string"),
        (
            "{\"openapi\": \"3.0.0\", \"components\": {\"schemas\": {\"A\": {\n\"a\" 1}}}}",
            "document:2:5: not valid JSON: expected `:`",
        ),
        ("openapi: 3.0.0\npaths:\n  a: b: c", "document:3:7: not valid YAML"),
        ("", "not an OpenAPI document: the file is empty"),
        ("<!doctype html>", "it looks like HTML"),
        ("name: x", "no `openapi` or `swagger` key"),
        ("swagger: 1.2", "`swagger` is 1.2; Swagger 2.0 and OpenAPI 3.0 to 3.2 are supported"),
        ("openapi: 3.0\npaths: [a]", "`paths` cannot be used"),
    ];
    for (text, expected) in table {
        let error = Document::parse(text).err().unwrap().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_broken_operation_costs_only_itself() {
    let text = "
openapi: 3.2.0
paths:
  /a:
    get: {operationId: dangling, parameters: [{$ref: '#/nowhere'}]}
    put: {requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/A'}}}}}
    query: {}
    additionalOperations: {PURGE: {}}
  /b: {$ref: ./missing.yaml}
  /{c: {get: {}}
components: {schemas: {A: {$ref: '#/components/schemas/B'}, B: {$ref: '#/components/schemas/A'}}}";
    let document = Document::parse(text).unwrap();
    let sound: Vec<_> =
        document.reader().operations().into_iter().flatten().map(|operation| operation.place()).collect();
    assert_eq!(sound, ["QUERY /a", "PURGE /a"]);
    let expected = [
        "GET /a (dangling): the reference #/nowhere points at nothing",
        "without end",
        "missing.yaml",
        "not closed",
    ];
    let faults = faults(&document);
    assert!(
        faults.len() == 4 && faults.iter().zip(expected).all(|(fault, part)| fault.contains(part)),
        "{faults:?}"
    );
}

#[test]
fn references_cross_files_and_come_back() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().join("my API é");
    std::fs::create_dir_all(root.join("parts")).unwrap();
    let files = [
        (
            "API.YAML",
            "openapi: 3.1.0\npaths: {/a: {$ref: 'parts/a%20b.json#/~1a'}}\nx-shared: {$anchor: id, type: integer}",
        ),
        ("parts/a b.json", r#"{"/a": {"get": {"parameters": [{"$ref": "p.yaml"}]}}}"#),
        ("parts/p.yaml", "{name: id, in: query, schema: {$ref: '../API.YAML#id'}}"),
    ];
    files.iter().for_each(|(name, text)| std::fs::write(root.join(name), text).unwrap());
    let source = root.join("API.YAML").to_str().unwrap().parse().unwrap();
    let document = Document::load(&source, Arc::new(Site(|_: &str| None))).unwrap();
    assert_eq!(first(&document).parameters[0].shape.types, toolyard_openapi::Types::INTEGER);
}

#[test]
fn a_fetched_document_refers_only_to_its_own_origin() {
    let paths = json!({
        "/own": {"$ref": "own.yaml"},
        "/file": {"$ref": format!("file://{}/Cargo.toml", env!("CARGO_MANIFEST_DIR"))},
        "/host": {"$ref": "//b.test/x.yaml"},
        "/port": {"$ref": "http://a.test:81/x.yaml"},
        "/bounce": {"$ref": "bounce.yaml"},
    });
    let site = Site(move |url: &str| match url {
        "http://a.test/v1/api.json" => Some(json!({"openapi": "3.0.0", "paths": paths}).to_string()),
        "http://a.test/v1/own.yaml" => Some("get: {}".into()),
        "http://a.test/v1/bounce.yaml" => Some("http://b.test/x.yaml".into()),
        _ => None,
    });
    let faults =
        faults(&Document::load(&"http://a.test/v1/api.json".parse().unwrap(), Arc::new(site)).unwrap());
    assert!(
        faults.len() == 4 && faults.iter().all(|fault| fault.contains("only to its own origin")),
        "{faults:?}"
    );
}

#[test]
fn files_that_multiply_without_end_are_refused() {
    let site = Site(|url: &str| {
        let next = json!({"allOf": [{"$ref": format!("{url}a")}, {"$ref": format!("{url}b")}]});
        let operation = json!({"parameters": [{"name": "p", "in": "query", "schema": next}]});
        Some(
            if url.ends_with('/') {
                json!({"openapi": "3.0.0", "paths": {"/": {"get": operation}}})
            } else {
                next
            }
            .to_string(),
        )
    });
    let document = Document::load(&"http://a.test/".parse().unwrap(), Arc::new(site)).unwrap();
    assert_eq!(faults(&document).len(), 1);
    assert!(document.check_limits().unwrap_err().to_string().contains("more than 5000 files"));
}

#[test]
fn the_nearest_server_wins_and_is_resolved_against_the_source() {
    let servers = |url: &str| json!([{"url": url, "variables": {"v": {"default": 1.5}, "zone": {"default": "eu", "enum": ["eu", "us"]}}}]);
    let paths = json!({
        "/document": {"get": {}},
        "/path": {"servers": servers("../v{v}"), "get": {}, "put": {"servers": servers("https://{zone}.b.test")}},
    });
    let document =
        served("http://me:pw@a.test/docs/x/api.json?key=k", json!({"openapi": "3.0.0", "paths": paths}));
    let bases = |zone: &str| -> Vec<String> {
        let base = |operation| document.server(&operation, &[("zone".into(), zone.into())]);
        document
            .reader()
            .operations()
            .into_iter()
            .flatten()
            .map(base)
            .map(|url| url.map_or_else(|e| e.to_string(), String::from))
            .collect()
    };
    assert_eq!(bases("us"), ["http://a.test/", "http://a.test/docs/v1.5", "https://us.b.test/"]);
    assert_eq!(bases("mars")[2], "the server variable zone must be one of eu, us");
    assert_eq!(document.source().to_string(), "http://a.test/docs/x/api.json");
}

#[test]
fn swagger_takes_what_it_leaves_out_from_its_source() {
    let table = [
        (json!({"basePath": "/api", "schemes": ["https", "http"]}), "http://a.test:3000/api"),
        (json!({"host": "a.test:3000", "schemes": ["https", "http"]}), "http://a.test:3000/"),
        (json!({"host": "b.test", "basePath": "v1", "schemes": ["http", "https"]}), "https://b.test/v1"),
    ];
    for (mut fields, expected) in table {
        (fields["swagger"], fields["paths"]) = ("2.0".into(), json!({"/": {"get": {}}}));
        let document = served("http://a.test:3000/swagger.json", fields);
        assert_eq!(document.server(&first(&document), &[]).unwrap().as_str(), expected);
    }
}
