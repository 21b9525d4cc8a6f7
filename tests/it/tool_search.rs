//! Large APIs: tool search, filters, selections, and what a model needs to page and wait.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::support::{Document, MockApi, Stdio, eventually, message, text, toolyard};

const DOCUMENT: &str = "
openapi: 3.0.3
info: {title: Shop, version: '1'}
paths:
  /orders:
    get: {operationId: listOrders, summary: List orders, tags: [Orders]}
    post: {operationId: createOrder, summary: Create an order, tags: [Orders]}
  /orders/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: integer}}]
    get: {operationId: getOrder, summary: Retrieve an order, tags: [Orders]}
    delete: {operationId: deleteOrder, summary: Delete an order, tags: [Orders]}
  /stock:
    get:
      operationId: stock
      tags: [Store]
      parameters: [{name: select, in: query, schema: {type: string}}]
";

struct Shop(Stdio);

impl Shop {
    fn new(api: &MockApi, flags: &[&str]) -> Self {
        Self(Stdio::api(&Document::new(DOCUMENT), api, flags))
    }

    fn says(&mut self, tool: &str, arguments: Value) -> String {
        text(&self.0.call(tool, arguments)).to_string()
    }

    fn list(&mut self) -> Value {
        self.0.request(&message(1, "tools/list", json!({})))["result"].take()
    }

    fn found(&mut self, query: &str) -> Vec<String> {
        names(&serde_json::from_str(&self.says("search_tools", json!({"query": query}))).unwrap())
    }
}

fn names(list: &Value) -> Vec<String> {
    list["tools"].as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap().into()).collect()
}

#[test]
fn four_tools_find_describe_and_call_the_others() {
    let api = MockApi::new();
    let audit = Document::private("");
    let mut shop = Shop::new(&api, &["--tool-search", "--audit-log", &audit.path]);
    let list = shop.list();
    assert_eq!(names(&list), ["search_tools", "describe_tool", "call_read_tool", "call_tool"]);
    assert!(list.to_string().len() < 4000);
    assert_eq!(shop.found("get rid of an order")[0], "deleteOrder");
    assert_eq!(shop.found("make a new order")[0], "createOrder");
    assert_eq!(shop.found("getorder")[0], "getOrder");
    assert!(shop.found("zebra").is_empty());
    assert!(shop.says("describe_tool", json!({"name": "getOrder"})).contains(r#""required":["id"]"#));

    let delete = json!({"name": "deleteOrder", "arguments": {"id": 9007199254740993_u64}});
    assert!(shop.says("call_read_tool", delete.clone()).contains("use call_tool"));
    assert!(shop.says("call_tool", json!({"name": "getOrder"})).starts_with("getOrder: invalid arguments"));
    assert!(shop.says("call_tool", json!({"name": "getOrder", "id": 1})).contains("unknown field `id`"));
    assert!(shop.says("call_tool", json!({"name": "call_tool"})).contains("not a tool here"));
    assert!(api.seen().is_empty());
    shop.says("call_tool", delete);
    assert_eq!(api.last().line, "DELETE /orders/9007199254740993");
    shop.says("call_read_tool", json!({"name": "getOrder", "arguments": "{\"id\": 4}"}));
    assert_eq!(api.last().line, "GET /orders/4");
    eventually(|| {
        let log = std::fs::read_to_string(&audit.path).unwrap();
        (log.matches("deleteOrder").count() == 2 && log.matches("getOrder").count() == 2).then_some(())
    });
}

#[test]
fn filters_and_confirmation_hold_for_the_tool_that_is_really_called() {
    let api = MockApi::new();
    let create = json!({"name": "createOrder"});
    for flags in [&["--read-only"][..], &["--tools", "listOrders"], &["--methods", "get"]] {
        let mut shop = Shop::new(&api, &[flags, &["--tool-search"]].concat());
        assert!(!shop.found("create an order").contains(&"createOrder".into()));
        for tool in ["call_tool", "describe_tool"] {
            assert_eq!(shop.0.call(tool, create.clone())["result"]["isError"], true);
        }
    }
    let reply = Shop::new(&api, &["--tool-search", "--confirm-writes"]).0.call("call_tool", create);
    assert!(reply.to_string().contains("approve"), "{reply}");
    assert!(api.seen().is_empty());
}

#[test]
fn operations_are_chosen_by_tag_method_and_path() {
    let api = MockApi::new();
    let listed = |flags: &[&str]| names(&Shop::new(&api, flags).list());
    assert_eq!(listed(&["--tags", "store"]), ["stock"]);
    assert_eq!(listed(&["--tags", "orders", "--methods", "post,DELETE"]), ["createOrder", "deleteOrder"]);
    assert_eq!(listed(&["--paths", "/orders/{id}"]), ["getOrder", "deleteOrder"]);
    assert_eq!(listed(&["--paths", "/*", "--methods", "GET"]), ["listOrders", "stock"]);
    assert_eq!(listed(&["--paths", "/orders/**"]).len(), 4);
    let document = Document::new(DOCUMENT);
    for (flags, cause) in [
        (["--tags", "order"], "the tags are [Orders, Store]"),
        (["--paths", "orders"], "no operation's path"),
        (["--methods", "get,put"], "the method PUT"),
    ] {
        let output =
            toolyard(&["api", "stdio", &document.path, "--base-url", &api.url]).args(flags).output().unwrap();
        assert!(output.status.code() == Some(2) && String::from_utf8_lossy(&output.stderr).contains(cause));
    }
}

#[test]
fn a_selection_comes_before_the_cut_and_never_loses_an_answer() {
    let orders: Value = (0..5000).map(|id| json!({"id": id, "note": "x".repeat(100)})).collect();
    let api = MockApi::with(move |seen, wire| match &seen.line[..] {
        "GET /orders" => wire.answer(200, "application/json", orders.to_string()),
        _ => wire.answer(200, "text/plain", "made"),
    });
    let mut shop = Shop::new(&api, &["--select", "--tool-search", "--max-bytes", "100"]);
    assert!(shop.says("createOrder", json!({"select": "a["})).contains("invalid arguments: `select`"));
    assert!(shop.says("createOrder", json!({"select": "size(@)"})).contains("no function `size`"));
    assert!(api.seen().is_empty());
    assert_eq!(shop.says("listOrders", json!({"select": "[-2:].id"})), "[4998,4999]");
    assert_eq!(shop.says("call_read_tool", json!({"name": "listOrders", "select": "length(@)"})), "5000");
    assert!(shop.says("listOrders", json!({"select": "[].id"})).contains("[truncated: 100 of 23891 bytes"));
    let content = shop.0.call("createOrder", json!({"select": "id"}))["result"]["content"].take();
    assert_eq!(content[0]["text"], "made");
    assert_eq!(content[1]["text"], "[`select` was not applied: the answer is not JSON]");
    shop.says("stock", json!({"select": "own", "select_": "id"}));
    assert_eq!(api.last().line, "GET /stock?select=own");
}

#[test]
fn paging_and_waiting_headers_reach_the_model_without_secrets() {
    let api = MockApi::with(|seen, wire| {
        match seen.line.starts_with("GET /orders") {
        true => wire.answer(
            200,
            "application/json\r\nlink: <http://shop.test/orders?key=k%2B1&page=2>; rel=\"next\"\r\nx-total-count: 70\r\nset-cookie: a=b",
            "[]",
        ),
        false => wire.answer(429, "text/plain\r\nretry-after: 30", "slow down"),
    }
    });
    let document = Document::new(DOCUMENT);
    let base = format!("{}?key=k%2B1", api.url);
    let mut shop = Shop(Stdio::start(&mut toolyard(&["api", "stdio", &document.path, "--base-url", &base])));
    let content = shop.0.call("listOrders", json!({}))["result"]["content"].take();
    assert_eq!(content[0]["text"], "[]");
    assert_eq!(content[1]["text"], "link: <http://shop.test/orders?page=2>; rel=\"next\"\nx-total-count: 70");
    assert_eq!(
        shop.says("stock", json!({})),
        "stock: HTTP 429 Too Many Requests\nretry-after: 30\nslow down"
    );
}

#[test]
fn only_an_idempotent_call_is_repeated_on_a_broken_connection_and_only_once() {
    for (tool, arguments, breaks, sent, succeeds) in [
        ("listOrders", json!({}), 1, 2, true),
        ("deleteOrder", json!({"id": 1}), 1, 2, true),
        ("listOrders", json!({}), 9, 2, false),
        ("createOrder", json!({}), 1, 1, false),
    ] {
        let count = AtomicUsize::new(0);
        let api = MockApi::with(move |_, wire| match count.fetch_add(1, Ordering::Relaxed) < breaks {
            true => wire.hang_up(),
            false => wire.answer(200, "application/json", "{}"),
        });
        let said = Shop::new(&api, &[]).says(tool, arguments);
        assert_eq!((api.seen().len(), said == "{}"), (sent, succeeds), "{tool}: {said}");
    }
}
