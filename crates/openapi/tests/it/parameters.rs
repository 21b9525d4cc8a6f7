use percent_encoding::percent_decode_str;
use proptest::prelude::*;
use serde_json::{Value, json};
use toolyard_openapi::{Document, Values};

use crate::{document, first, request, seeded, target};

/// What a parameter called `p` adds to a request.
fn written(place: &str, mut declaration: Value, value: Value) -> Result<String, String> {
    (declaration["name"], declaration["in"]) = ("p".into(), place.into());
    let path = if place == "path" { "/{p}" } else { "/" };
    let request =
        request(&document(path, json!({"parameters": [declaration]}), json!({})), vec![value], None)?;
    Ok(match request.headers.values().next() {
        Some(header) => String::from_utf8_lossy(header.as_bytes()).into(),
        None => target(&request).trim_start_matches(['/', '?']).into(),
    })
}

#[test]
fn every_style_writes_scalars_arrays_and_objects() {
    let table = [
        ("path", "simple", false, ["x", "x,y", "a,1,b,2"]),
        ("path", "simple", true, ["x", "x,y", "a=1,b=2"]),
        ("path", "label", false, [".x", ".x,y", ".a,1,b,2"]),
        ("path", "label", true, [".x", ".x.y", ".a=1.b=2"]),
        ("path", "matrix", false, [";p=x", ";p=x,y", ";p=a,1,b,2"]),
        ("path", "matrix", true, [";p=x", ";p=x;p=y", ";a=1;b=2"]),
        ("query", "form", false, ["p=x", "p=x,y", "p=a,1,b,2"]),
        ("query", "form", true, ["p=x", "p=x&p=y", "a=1&b=2"]),
        ("query", "spaceDelimited", false, ["p=x", "p=x%20y", "p=a%201%20b%202"]),
        ("query", "pipeDelimited", false, ["p=x", "p=x%7Cy", "p=a%7C1%7Cb%7C2"]),
        ("query", "deepObject", true, ["p=x", "p%5B%5D=x&p%5B%5D=y", "p%5Ba%5D=1&p%5Bb%5D=2"]),
        ("header", "simple", false, ["x", "x,y", "a,1,b,2"]),
        ("header", "simple", true, ["x", "x,y", "a=1,b=2"]),
        ("cookie", "form", false, ["p=x", "p=x,y", "p=a,1,b,2"]),
        ("cookie", "cookie", true, ["p=x", "p=x; p=y", "a=1; b=2"]),
    ];
    for (place, style, explode, expected) in table {
        let values = [json!("x"), json!(["x", "y"]), json!({"a": 1, "b": 2})];
        let got =
            values.map(|value| written(place, json!({"style": style, "explode": explode}), value).unwrap());
        assert_eq!(got, expected, "{place} {style} {explode}");
    }
}

#[test]
fn values_are_written_without_loss() {
    let as_json = json!({"content": {"application/json": {}}});
    let table = [
        ("query", json!({"style": "pipeDelimited"}), json!([1, 2]), "p=1%7C2"),
        ("query", json!({"explode": false}), json!(["a,b", "c"]), "p=a%2Cb,c"),
        ("query", json!({}), json!("a&b=c+d #é"), "p=a%26b%3Dc%2Bd%20%23%C3%A9"),
        ("query", json!({"allowReserved": true}), json!("a/b:c%2F%&#+"), "p=a/b:c%2F%25%26%23%2B"),
        ("query", json!({}), json!(u64::MAX), "p=18446744073709551615"),
        ("query", json!({}), json!([2.1e7, 1e-7]), "p=21000000&p=0.0000001"),
        ("query", json!({}), json!([false, 0, ""]), "p=false&p=0&p="),
        ("query", json!({}), json!(null), ""),
        ("query", json!({"explode": false}), json!([]), ""),
        ("query", as_json.clone(), json!({"a": 1}), "p=%7B%22a%22%3A1%7D"),
        ("query", json!({"style": "deepObject"}), json!({"a": [{"b": 1}]}), "p%5Ba%5D%5B0%5D%5Bb%5D=1"),
        (
            "querystring",
            json!({"content": {"application/x-www-form-urlencoded": {}}}),
            json!({"a": [1, 2]}),
            "a=1&a=2",
        ),
        ("querystring", as_json, json!([1]), "%5B1%5D"),
        ("path", json!({"allowReserved": true}), json!("a/b?"), "a/b%3F"),
        ("path", json!({"x-ms-skip-url-encoding": true}), json!("a/b"), "a/b"),
        (
            "query",
            json!({"type": "array", "collectionFormat": "pipes", "items": {"type": "array"}}),
            json!([[1, 2], [3]]),
            "p=1%2C2%7C3",
        ),
        ("path", json!({}), json!("a/b?%2e"), "a%2Fb%3F%252e"),
        ("header", json!({}), json!(true), "true"),
        ("cookie", json!({}), json!("a; b=c"), "p=a%3B%20b%3Dc"),
    ];
    for (place, declaration, value, expected) in table {
        assert_eq!(written(place, declaration, value).unwrap(), expected);
    }
}

#[test]
fn a_value_that_would_be_misread_is_refused() {
    let table = [
        ("path", json!({}), json!(".."), "another resource"),
        ("path", json!({}), json!(["."]), "another resource"),
        ("path", json!({"style": "label"}), json!("."), "another resource"),
        ("path", json!({}), json!(""), "must not be empty"),
        ("path", json!({}), json!([]), "must not be empty"),
        ("path", json!({}), json!(null), "is required"),
        ("query", json!({"required": true}), json!([]), "an empty one cannot be sent"),
        ("path", json!({}), json!("a\nb"), "control"),
        ("header", json!({}), json!("a\r\nHost: b"), "control"),
        ("header", json!({}), json!(["a,b", "c"]), "separator"),
        ("query", json!({"style": "pipeDelimited"}), json!(["a|b"]), "separator"),
        ("query", json!({"style": "deepObject"}), json!({"a][b": 1}), "separator"),
        ("query", json!({"style": "deepObject", "required": true}), json!({"ids": []}), "empty"),
        ("cookie", json!({"style": "cookie"}), json!("a; admin=1"), "separator"),
    ];
    for (place, declaration, value, expected) in table {
        let error = written(place, declaration, value).unwrap_err();
        assert!(error.starts_with("p ") && error.contains(expected), "{error}");
    }
}

#[test]
fn the_path_decides_which_parameters_it_has() {
    let table = [
        ("/{a}/to/{a}", vec![json!("x")], Ok("/x/to/x")),
        ("no slash/{a}.{b}", vec![json!("x"), json!("y")], Ok("/no%20slash/x.y")),
        ("/v1/{+name}:get", vec![json!("p/1")], Ok("/v1/p/1:get")),
        ("/?comp=list#Action", vec![], Ok("/?comp=list")),
        ("/?at={a},{b}&v=1", vec![json!("x&"), json!(2)], Ok("/?at=x%26,2&v=1")),
        ("/{a}{b}", vec![json!("."), json!(".")], Err(())),
        ("/v1/{+name}", vec![json!("p/../1")], Err(())),
    ];
    for (path, values, expected) in table {
        let request = request(&document(path, json!({}), json!({})), values, None);
        assert_eq!(request.as_ref().map(target).map_err(drop), expected, "{path}");
    }
}

#[test]
fn a_query_in_the_path_yields_to_declared_parameters() {
    let parameters = json!([{"name": "", "in": "header"}, {"name": "Action", "in": "query"}, {"name": "q", "in": "query"}]);
    let document = document("/?Action=List&q={q}", json!({"parameters": parameters}), json!({}));
    assert_eq!(target(&request(&document, vec![], None).unwrap()), "/?Action=List");
    assert_eq!(target(&request(&document, vec![json!("Get"), json!(1)], None).unwrap()), "/?Action=Get&q=1");
    assert!(crate::document("/send/#env/{id}", json!({}), json!({})).reader().operations()[0].is_err());
}

#[test]
fn the_base_keeps_its_path_and_query() {
    let operation =
        first(&document("/pets", json!({"parameters": [{"name": "q", "in": "query"}]}), json!({})));
    let values = Values { parameters: vec![Some(1.into())], body: None };
    let request = operation.request(&"http://api.test/app/v2/?version=3".parse().unwrap(), &values).unwrap();
    assert_eq!(target(&request), "/app/v2/pets?version=3&q=1");
}

#[test]
fn an_operation_inherits_and_overrides_parameters_through_references() {
    let text = "
openapi: 3.1.0
paths: {'/s/{shop}': {$ref: '#/components/pathItems/Shop'}}
components:
  parameters: {Shop: {name: shop, in: path}}
  pathItems:
    Shop:
      parameters: [{$ref: '#/components/parameters/Shop'}, {name: show, in: query}, {name: Authorization, in: header}]
      get: {parameters: [{name: show, in: query, explode: false}, {name: host, in: header}]}";
    let document = Document::parse(text).unwrap();
    assert_eq!(
        first(&document).parameters.len(),
        2,
        "credentials and the connection's headers are not inputs"
    );
    assert_eq!(target(&request(&document, vec![json!("n"), json!([1, 2])], None).unwrap()), "/s/n?show=1,2");
}

#[test]
fn swagger_has_collection_formats() {
    for (format, expected) in
        [("csv", "a,b"), ("multi", "a&p=b"), ("ssv", "a%20b"), ("tsv", "a%09b"), ("pipes", "a%7Cb")]
    {
        let parameter = json!({"name": "p", "in": "query", "type": "array", "collectionFormat": format});
        let text =
            json!({"swagger": "2.0", "paths": {"/": {"get": {"parameters": [parameter]}}}}).to_string();
        let request = request(&Document::parse(&text).unwrap(), vec![json!(["a", "b"])], None).unwrap();
        assert_eq!(target(&request), format!("/?p={expected}"));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn text_arrives_as_the_same_text(segment in "[./%?#\\\\ aé]{1,4}|\\PC{1,12}", items in prop::collection::vec(".{0,8}", 1..4)) {
        let parameters = json!([{"name": "s", "in": "path"}, {"name": "q", "in": "query", "explode": false}]);
        let document = document("/a/{s}/b", json!({"parameters": parameters}), json!({}));
        let sent = request(&document, vec![segment.as_str().into(), items.clone().into()], None);
        prop_assert_eq!(sent.is_err(), segment == "." || segment == "..");
        if let Ok(sent) = sent {
            let decode = |text| percent_decode_str(text).decode_utf8().unwrap().into_owned();
            prop_assert_eq!(sent.url.path_segments().unwrap().map(decode).collect::<Vec<_>>(), ["a", &segment, "b"]);
            let list = sent.url.query().unwrap().strip_prefix("q=").unwrap();
            prop_assert!(!list.contains(['&', '+']));
            prop_assert_eq!(list.split(',').map(decode).collect::<Vec<_>>(), items);
        }
    }
}
