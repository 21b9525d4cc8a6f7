use proptest::prelude::*;
use serde_json::{Value, json};
use toolyard_openapi::{Shape, Types};

use crate::{document, first, seeded};

fn to(name: &str) -> Value {
    json!({"$ref": format!("#/components/schemas/{name}")})
}

/// `schema` as a client is shown it, under a property of a root that fits in `bytes`.
fn inlined_within(bytes: usize, schema: Value, schemas: Value) -> Value {
    let document =
        document("/", json!({"requestBody": {"content": {"application/json": {"schema": schema}}}}), schemas);
    let mut root = Shape::of(Types::OBJECT);
    root.properties.insert("body".into(), first(&document).body.unwrap().shape.into());
    let text = document.reader().inline(&root, bytes).unwrap().json;
    assert!(text.len() <= bytes && !text.contains("$ref"));
    serde_json::from_str::<Value>(&text).unwrap()["properties"]["body"].take()
}

fn inlined(schema: Value, schemas: Value) -> Value {
    inlined_within(32_000, schema, schemas)
}

#[test]
fn every_dialect_becomes_portable_json_schema() {
    let table = [
        (
            json!({"type": "string", "nullable": true, "enum": ["a"]}),
            json!({"type": ["string", "null"], "enum": ["a", null]}),
        ),
        (json!({"anyOf": [{"type": "integer"}, {"type": "null"}]}), json!({"type": ["integer", "null"]})),
        (
            json!({"oneOf": [{"type": "integer"}, {"type": "string"}]}),
            json!({"anyOf": [{"type": "integer"}, {"type": "string"}]}),
        ),
        (
            json!({"type": "number", "minimum": 1, "exclusiveMinimum": true}),
            json!({"type": "number", "exclusiveMinimum": 1}),
        ),
        (json!({"type": "array"}), json!({"type": "array", "items": {}})),
        (
            json!({"prefixItems": [{"type": "number"}], "maxItems": 1}),
            json!({"type": "array", "items": {"type": "number"}}),
        ),
        (json!({"prefixItems": [{"type": "string"}]}), json!({"type": "array", "items": {}})),
        (
            json!({"then": {"properties": {"a": {"type": "string"}}}}),
            json!({"type": "object", "properties": {"a": {}}}),
        ),
        (json!({"unevaluatedProperties": true}), json!({"type": "object", "additionalProperties": true})),
        (json!({"const": "a"}), json!({"type": "string", "enum": ["a"]})),
        (json!({"type": "string", "enum": [1, true]}), json!({"type": "string", "enum": ["1", "true"]})),
        (
            json!({"type": "array", "enum": ["a"]}),
            json!({"type": "array", "items": {"type": "string", "enum": ["a"]}}),
        ),
        (
            json!({"type": "string", "format": "date", "pattern": "(", "maxLength": 1}),
            json!({"type": "string", "description": "(format: date)"}),
        ),
        (
            json!({"allOf": [{"type": "number", "maximum": 9}, {"type": "integer", "maximum": 5}]}),
            json!({"type": "integer", "maximum": 5}),
        ),
        (json!({"type": "whatever", "required": true}), json!({})),
    ];
    for (declared, expected) in table {
        assert_eq!(inlined(declared, json!({})), expected);
    }
}

#[test]
fn all_of_merges_and_read_only_properties_are_not_required() {
    let named = json!({"properties": {"id": {"readOnly": true}, "name": {"type": "string"}}, "required": ["id", "name"]});
    let schema =
        inlined(json!({"allOf": [to("Named"), {"properties": {"age": {}}}]}), json!({"Named": named}));
    assert_eq!(schema["properties"].as_object().unwrap().keys().collect::<Vec<_>>(), ["id", "name", "age"]);
    assert_eq!(schema["required"], json!(["name"]));
}

#[test]
fn a_discriminator_offers_its_subtypes_fields_but_a_subtype_not_its_siblings() {
    let subtype = |base: &str, field: &str| json!({"allOf": [to(base), {"properties": {field: {"type": "string"}}, "required": [field]}]});
    let pet = json!({"properties": {"kind": {"type": "string"}}, "discriminator": {"propertyName": "kind"}});
    let schemas = json!({"Pet": pet, "Cat": subtype("Pet", "purr"), "Dog": subtype("Pet", "bark"), "Pug": subtype("Dog", "snore")});
    let keys = |name| {
        inlined(to(name), schemas.clone())["properties"]
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect::<Vec<_>>()
    };
    assert_eq!(keys("Pet"), ["kind", "purr", "bark", "snore"]);
    assert_eq!(keys("Cat"), ["kind", "purr"]);
    assert!(inlined(to("Pet"), schemas)["required"].is_null());
}

#[test]
fn a_subtype_does_not_inherit_the_union_that_lists_it() {
    let names = (0..8).map(|n| format!("S{n}"));
    let base = json!({"properties": {"id": {"readOnly": true}}, "oneOf": names.clone().map(|name| to(&name)).collect::<Value>()});
    let subtypes = names.map(|name| {
        (name.clone(), json!({"allOf": [to("Pet")], "properties": {&name: {}}, "required": ["id", name]}))
    });
    let schema = inlined(to("Pet"), subtypes.chain([("Pet".into(), base)]).collect());
    assert_eq!(
        schema["anyOf"][7],
        json!({"type": "object", "properties": {"S7": {}, "id": {"readOnly": true}}, "required": ["S7"]})
    );
    let branches = json!({"properties": {"id": {"readOnly": true}}, "anyOf": [{"required": ["id", "a"]}, {"required": ["b"]}]});
    assert!(jsonschema::is_valid(&inlined(branches, json!({})), &json!({"a": 1})));
}

#[test]
fn a_cycle_is_cut_and_deeper_values_still_pass() {
    let node =
        json!({"properties": {"next": to("Node"), "n": {"type": "integer"}}, "additionalProperties": false});
    let schema = inlined(to("Node"), json!({"Node": node}));
    assert_eq!(schema["properties"]["next"], json!({"type": "object"}));
    assert!(jsonschema::is_valid(&schema, &(0..20).fold(json!({}), |next, n| json!({"n": n, "next": next}))));
}

#[test]
fn references_that_multiply_stay_within_the_size() {
    for keyword in ["properties", "allOf", "anyOf", "oneOf"] {
        let level = |n: usize| {
            let next = (0..10).map(|key| (key.to_string(), to(&format!("L{}", n + 1))));
            let parts = if keyword == "properties" {
                next.collect()
            } else {
                next.map(|(_, next)| next).collect::<Value>()
            };
            (format!("L{n}"), json!({keyword: parts}))
        };
        let schemas = (0..40).map(level).chain([("L40".into(), json!({"type": "string"}))]).collect();
        let schema = inlined(to("L0"), schemas);
        assert!(
            jsonschema::is_valid(&schema, &if keyword == "properties" { json!({}) } else { json!("a") }),
            "{keyword}"
        );
    }
}

/// A strict schema, with a value that it admits.
fn schemas_with_values() -> impl Strategy<Value = (Value, Value)> {
    let scalar = prop_oneof![
        any::<i32>().prop_map(|n| (
            json!({"type": "integer", "minimum": n, "description": "é".repeat(80)}),
            json!(n)
        )),
        "[a-z]{1,5}".prop_map(|word| (json!({"type": "string", "enum": [word]}), json!(word))),
        Just((json!({"type": "boolean", "nullable": true}), Value::Null)),
    ];
    scalar.prop_recursive(10, 80, 4, |inner| {
        prop_oneof![
            inner.clone().prop_map(|(schema, value)| (json!({"type": "array", "items": schema}), json!([value]))),
            (inner.clone(), inner.clone()).prop_map(|((a, _), (b, value))| (json!({"oneOf": [a, b]}), value)),
            inner.clone().prop_map(|(schema, value)| (json!({"allOf": [schema], "description": "d"}), value)),
            prop::collection::btree_map("[a-d]", inner, 1..4).prop_map(|fields| {
                let properties: Value = fields.iter().map(|(name, (schema, _))| (name.clone(), schema.clone())).collect();
                let schema = json!({"properties": properties, "required": Vec::from_iter(fields.keys()), "additionalProperties": false});
                (schema, fields.into_iter().map(|(name, (_, value))| (name, value)).collect())
            }),
        ]
    })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn however_a_schema_is_cut_it_admits_what_it_did((schema, value) in schemas_with_values(), bytes in 150..3000usize) {
        let cut = inlined_within(bytes, schema, json!({}));
        prop_assert!(jsonschema::is_valid(&cut, &value), "{cut} refuses {value}");
    }
}
