use serde_json::json;

use crate::{document, first};

#[test]
fn a_page_has_the_parameters_the_body_and_the_responses() {
    let pet = json!({"$ref": "#/components/schemas/Pet"});
    let operation = json!({
        "summary": "Add a pet",
        "description": "It joins the shop.",
        "parameters": [{"name": "shop", "in": "path", "description": "Which\nshop.", "schema": {"type": "string", "pattern": "^s"}}],
        "requestBody": {"required": true, "content": {"application/json": {"schema": pet}}},
        "responses": {"201": {"description": "Added.", "content": {"application/json": {"schema": pet}}}, "404": {"description": "No shop."}},
    });
    let properties = json!({
        "id": {"type": "integer", "format": "int64", "readOnly": true},
        "mood": {"enum": ["calm", "wild"], "default": "calm"},
        "young": {"type": "array", "items": pet},
    });
    let document = document(
        "/shops/{shop}/pets",
        operation,
        json!({"Pet": {"properties": properties, "required": ["mood"]}}),
    );
    insta::assert_snapshot!(document.reader().page(&first(&document)));
}

#[test]
fn a_page_is_bounded_however_wide_the_schema() {
    let to = |n: usize| json!({"$ref": format!("#/components/schemas/{n}")});
    let level = |n: usize| {
        (
            n.to_string(),
            json!({"properties": serde_json::Value::from_iter((0..50).map(|key| (key.to_string(), to(n + 1))))}),
        )
    };
    let responses = (200..260)
        .map(|status| (status.to_string(), json!({"content": {"application/json": {"schema": to(0)}}})));
    let document = document(
        "/",
        json!({"responses": serde_json::Value::from_iter(responses)}),
        (0..20).map(level).collect(),
    );
    let page = document.reader().page(&first(&document));
    assert!(
        page.len() < 128 << 10 && page.contains("left out for length") && page.contains("### 259"),
        "{}",
        page.len()
    );
}

#[test]
fn accept_is_json_unless_the_operation_has_none() {
    let table = [
        (json!({}), "application/json"),
        (json!({"application/xml": {}, "application/json": {}}), "application/json"),
        (json!({"application/hal+json": {}}), "application/hal+json, application/json;q=0.9"),
        (json!({"image/png": {}}), "image/png, */*;q=0.8"),
    ];
    for (content, expected) in table {
        let responses = json!({"200": {"content": content}, "400": {"content": {"application/json": {}}}});
        let document = document("/", json!({"responses": responses}), json!({}));
        assert_eq!(document.accept(&first(&document)), expected);
    }
}
