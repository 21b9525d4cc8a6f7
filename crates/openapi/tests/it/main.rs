//! The crate through its public interface.
#![allow(clippy::unwrap_used, clippy::needless_pass_by_value)]

mod bodies;
mod loading;
mod pages;
mod parameters;
mod schemas;

use serde_json::{Value, json};
use toolyard_openapi::{Document, Operation, Request, Values};

fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}

/// An OpenAPI 3 document with one POST.
fn document(path: &str, operation: Value, schemas: Value) -> Document {
    let text =
        json!({"openapi": "3.1.0", "paths": {path: {"post": operation}}, "components": {"schemas": schemas}});
    Document::parse(&text.to_string()).unwrap()
}

fn first(document: &Document) -> Operation {
    document.reader().operations().remove(0).unwrap()
}

fn request(document: &Document, parameters: Vec<Value>, body: Option<Value>) -> Result<Request, String> {
    let values = Values { parameters: parameters.into_iter().map(Some).collect(), body };
    first(document).request(&"http://api.test".parse().unwrap(), &values).map_err(|error| error.to_string())
}

fn target(request: &Request) -> &str {
    &request.url[url::Position::BeforePath..]
}
