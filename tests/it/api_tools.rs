//! What the tools are, and the requests that they make.

use serde_json::{Value, json};

use crate::support::{Document, MockApi, Stdio, message, text};

fn taking(schema: Value, parameters: Value) -> Document {
    let body = json!({"required": true, "content": {"application/json": {"schema": schema}}});
    Document::with_paths(
        json!({"/t": {"post": {"operationId": "run", "parameters": parameters, "requestBody": body}}}),
    )
}

fn inputs(server: &mut Stdio) -> Vec<String> {
    server.tools()[0]["inputSchema"]["properties"].as_object().unwrap().keys().cloned().collect()
}

#[test]
fn the_tools_in_both_layouts() {
    for (layout, flags) in [("flat", &[][..]), ("grouped", &["--grouped"])] {
        let mut server = Stdio::api(&Document::pets(), &MockApi::new(), flags);
        insta::assert_snapshot!(
            layout,
            server.tools().iter().map(|tool| format!("{tool}\n")).collect::<String>()
        );
        assert!(server.process.log().contains("6 tools: 2 read, 4 write"));
    }
}

#[test]
fn names_are_safe_and_distinct_and_the_originals_still_work() {
    let (long, api) = ("x".repeat(89), MockApi::new());
    let ids = [
        "same".into(),
        "same".into(),
        "Same".into(),
        "a b/c".into(),
        format!("{long}1"),
        format!("{long}2"),
        "名前".into(),
    ];
    let paths = ids
        .iter()
        .enumerate()
        .map(|(n, id): (_, &String)| (format!("/{n}"), json!({"get": {"operationId": id}})));
    let document = Document::with_paths(paths.collect());
    let mut server = Stdio::api(&document, &api, &["--max-name-length", "20"]);
    let names = server.names();
    assert_eq!(names[..4], ["same", "same_2", "Same", "a_b_c"]);
    assert!(names[4] != names[5] && names[4].len() == 20 && names[6] == "get_6", "{names:?}");
    for (n, name) in names.iter().enumerate().chain(ids.iter().enumerate().skip(2)) {
        let link = server.call(name, json!({}))["result"]["content"][1]["uri"].take();
        assert_eq!(api.last().line, format!("GET /{n}"));
        let page = server.request(&message(1, "resources/read", json!({"uri": link})));
        assert!(page["result"]["contents"][0]["text"].as_str().unwrap().contains(&format!("`GET /{n}`")));
    }
}

#[test]
fn each_input_goes_to_its_one_place() {
    let api = MockApi::new();
    let mut server = Stdio::api(&Document::pets(), &api, &[]);
    for before in ["born_lt", "born<"] {
        server.call("listPets", json!({before: "2020", "limit": null, "X-Version": 2, "shop": "n"}));
        let seen = api.last();
        assert_eq!(
            [&seen.line, seen.header("x-version"), seen.header("cookie")],
            ["GET /pets?born%3C=2020", "2", "shop=n"]
        );
    }
    server.call("changePet", json!({"name": "old", "name_body": "new", "owner": null}));
    assert_eq!([&api.last().line, api.last().text()], ["PATCH /pets/old", r#"{"name":"new","owner":null}"#]);
    server.call("changePet", json!({"name": "old"}));
    assert_eq!(
        [api.last().header("content-type"), api.last().header("accept"), api.last().text()],
        ["application/json", "application/json", "{}"]
    );
    server.call("replace-a-pets-photo", json!({"name": "a", "body": "AP8="}));
    assert_eq!((api.last().header("content-type"), &api.last().body[..]), ("image/png", &[0, 255][..]));

    let mut grouped = Stdio::api(&Document::pets(), &api, &["--grouped"]);
    grouped.call("changePet", json!({"pathParams": {"name": "old"}, "requestBody": {"name": "new"}}));
    assert_eq!([&api.last().line, api.last().text()], ["PATCH /pets/old", r#"{"name":"new"}"#]);
}

#[test]
fn a_name_that_is_taken_gains_its_place() {
    let parameters = json!([{"name": "id", "in": "header"}, {"name": "id", "in": "query"}, {"name": "id_body", "in": "query"}, {"name": "id[]", "in": "query"}]);
    let document = taking(json!({"properties": {"id": {}}}), parameters);
    assert_eq!(
        inputs(&mut Stdio::api(&document, &MockApi::new(), &[])),
        ["id", "id_body", "id_2", "id_body_2", "id_header"]
    );
}

#[test]
fn a_list_a_union_or_a_map_is_one_input_and_is_sent_bare() {
    let cat_or_dog = json!({"oneOf": [{"properties": {"purr": {}}}, {"properties": {"bark": {}}}]});
    let table = [
        (json!({"type": "array"}), json!([1])),
        (cat_or_dog, json!({"purr": 1})),
        (json!({"additionalProperties": {"type": "string"}}), json!({"a": "b"})),
    ];
    let api = MockApi::new();
    for (schema, value) in table {
        let mut server = Stdio::api(&taking(schema, json!([{"name": "body", "in": "query"}])), &api, &[]);
        assert_eq!(inputs(&mut server), ["body", "requestBody"]);
        server.call("run", json!({"requestBody": value}));
        assert_eq!(api.last().text(), value.to_string());
    }
}

#[test]
fn bad_arguments_send_nothing() {
    let api = MockApi::new();
    let mut server = Stdio::api(&Document::pets(), &api, &[]);
    let table = [
        ("getPet", json!({}), "`name` is required"),
        ("getPet", json!({"name": ".."}), "another resource"),
        ("listPets", json!({"limit": "many"}), "`limit` must be an integer"),
        ("listPets", json!({"X-Version": "1\r\nHost: b"}), "control characters"),
        ("listPets", json!({"born<": "a", "born_lt": "b"}), "the same argument"),
        ("pets_add", json!({"name": "a", "colour": "red"}), "unknown: `colour`"),
        ("replace-a-pets-photo", json!({"name": "a", "body": "photo.png"}), "base64"),
    ];
    for (name, arguments, expected) in table {
        let reply = server.call(name, arguments);
        assert!(
            text(&reply).starts_with(&format!("{name}: invalid arguments: "))
                && text(&reply).contains(expected),
            "{reply}"
        );
        assert_eq!(reply["result"]["isError"], true);
    }
    assert!(api.seen().is_empty());
}

#[test]
fn an_open_body_takes_unknown_inputs_and_whole_numbers_keep_their_form() {
    let (api, schema) =
        (MockApi::new(), json!({"properties": {"n": {"type": "integer"}}, "additionalProperties": true}));
    Stdio::api(&taking(schema, json!([])), &api, &[])
        .call("run", json!({"n": 5.0, "more": 9007199254740993u64}));
    assert_eq!(api.last().text(), r#"{"n":5,"more":9007199254740993}"#);
}

#[test]
fn a_limit_is_clamped_and_the_cap_lowers_the_default_too() {
    let api = MockApi::new();
    let table = [
        (&[][..], json!({"limit": 999}), "?limit=100"),
        (&[], json!({"limit": "-1"}), "?limit=1"),
        (&[], json!({}), ""),
        (&["--limit-cap", "5"], json!({"limit": 6}), "?limit=5"),
        (&["--limit-cap", "5"], json!({}), "?limit=5"),
    ];
    for (flags, arguments, query) in table {
        Stdio::api(&Document::pets(), &api, flags).call("listPets", arguments);
        assert_eq!(api.last().line, format!("GET /pets{query}"));
    }
    let document = taking(json!({"properties": {"limit": {"type": "integer"}}}), json!([]));
    let mut server = Stdio::api(&document, &api, &["--limit-cap", "5", "--grouped"]);
    let listed = server.tools()[0]["inputSchema"]["properties"]["requestBody"]["properties"]["limit"].take();
    assert_eq!(
        listed,
        json!({"type": "integer", "maximum": 5, "description": "Capped at 5 by this server."})
    );
    server.call("run", json!({"requestBody": {"limit": 50}}));
    assert_eq!(api.last().text(), r#"{"limit":5}"#);
}

#[test]
fn a_limit_that_is_data_to_store_is_never_changed_or_invented() {
    let schema = json!({"properties": {"limit": {"type": "integer", "minimum": 100, "default": 500}}});
    let operation =
        |id| json!({"operationId": id, "requestBody": {"content": {"application/json": {"schema": schema}}}});
    let (api, document) = (
        MockApi::new(),
        Document::with_paths(json!({"/": {"put": operation("put"), "post": operation("post")}})),
    );
    let mut server = Stdio::api(&document, &api, &["--limit-cap", "150"]);
    assert!(text(&server.call("put", json!({"limit": 5}))).contains("at least 100"));
    for (name, arguments) in [("put", json!({"limit": 200})), ("post", json!({}))] {
        server.call(name, arguments.clone());
        assert_eq!(api.last().text(), arguments.to_string());
    }
}

#[test]
fn slashes_stay_only_in_the_path_parameters_named() {
    let api = MockApi::new();
    for (flags, expected) in [(&[][..], "GET /pets/a%2Fb"), (&["--keep-slashes", "name"], "GET /pets/a/b")] {
        Stdio::api(&Document::pets(), &api, flags).call("getPet", json!({"name": "a/b"}));
        assert_eq!(api.last().line, expected);
    }
}

#[test]
fn a_required_header_that_needs_no_choice_is_filled_in() {
    let header =
        |name: &str, schema: Value| json!({"name": name, "in": "header", "required": true, "schema": schema});
    let parameters = json!([header("X-A", json!({"default": "a"})), header("X-B", json!({})), header("Content-Type", json!({"default": "a/b"})),
        {"name": "c", "in": "cookie"}, {"name": "s", "in": "cookie", "required": true}]);
    let (api, document) = (MockApi::new(), taking(json!({"properties": {"n": {}}}), parameters));
    let mut server = Stdio::api(&document, &api, &["--header", "X-B: ours", "--header", "Cookie: s=1"]);
    for arguments in [json!({"c": 2}), json!({"c": 2, "X-B": "theirs"})] {
        server.call("run", arguments);
        assert_eq!(
            ["x-a", "x-b", "cookie", "content-type"].map(|name| api.last().header(name).to_owned()),
            ["a", "ours", "s=1; c=2", "application/json"]
        );
    }
}

#[test]
fn a_tool_with_thousands_of_inputs_fits_and_takes_them_all() {
    let properties: Value = (0..3000)
        .map(|n| (format!("field_{n}"), json!({"type": "string", "description": "x".repeat(200)})))
        .collect();
    let api = MockApi::new();
    let mut server = Stdio::api(
        &taking(json!({"properties": properties, "required": ["field_2999"]}), json!([])),
        &api,
        &[],
    );
    let tool = server.tools().remove(0);
    assert!(tool.to_string().len() <= 32 << 10 && tool["inputSchema"]["required"] == json!(["field_2999"]));
    server.call("run", json!({"field_2999": "a", "field_2998": "b"}));
    assert_eq!(api.last().text(), r#"{"field_2999":"a","field_2998":"b"}"#);
}

#[test]
fn filters_and_the_name_apply() {
    let api = MockApi::new();
    let mut server = Stdio::api(
        &Document::pets(),
        &api,
        &["--read-only", "--tools", "getPet, pets/add", "--name", "zoo", "--skip-resources"],
    );
    assert_eq!(server.names(), ["getPet"]);
    assert!(server.call("pets_add", json!({"name": "a"}))["error"].is_object() && api.seen().is_empty());
    assert_eq!(
        server.call("getPet", json!({"name": "a"}))["result"],
        json!({"content": [{"type": "text", "text": "{}"}]})
    );
    assert_eq!(server.request(&message(1, "resources/list", json!({})))["result"]["resources"], json!([]));
    assert_eq!(server.request(&message(1, "initialize", json!({})))["result"]["serverInfo"]["name"], "zoo");
}

#[test]
fn start_up_warns_of_more_tools_than_clients_take() {
    let document = Document::with_paths((0..129).map(|n| (format!("/{n}"), json!({"get": {}}))).collect());
    let mut server = Stdio::api(&document, &MockApi::new(), &[]);
    assert!(
        server.names().len() == 129 && server.process.log().contains("128 tools or fewer; add --tool-search")
    );
}
