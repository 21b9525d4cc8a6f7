//! YAML and JSON to a tree, and references: each operation gives a page, a schema within its size, and a request or a refusal.
#![no_main]

use serde_json::{Value, json};
use toolyard_openapi::{Document, Shape, Types, Values};

const ROOM: usize = 4096;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(document) = Document::parse(text) else { return };
    let (mut reader, base) = (document.reader(), "http://api.test".parse().expect("it is a URL"));
    for operation in reader.operations().into_iter().flatten() {
        let mut root = Shape::of(Types::OBJECT);
        root.properties
            .extend(operation.parameters.iter().map(|one| (one.name.clone(), one.shape.clone().into())));
        root.properties.extend(operation.body.iter().map(|body| ("body".into(), body.shape.clone().into())));
        if let Some(inlined) = reader.inline(&root, ROOM) {
            assert!(inlined.json.len() <= ROOM);
            serde_json::from_str::<Value>(&inlined.json).expect("a schema is JSON");
        }
        let _ = (reader.page(&operation), document.requirements(&operation));
        for value in [json!("a/b"), json!([1, 2]), json!({"a": "b"})] {
            let parameters = vec![Some(value.clone()); operation.parameters.len()];
            if let Ok(request) = operation.request(&base, &Values { parameters, body: Some(value) }) {
                assert_eq!(request.url.origin(), base.origin());
            }
        }
    }
});
