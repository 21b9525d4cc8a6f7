//! GraphQL, against graphql-js and GitHub's schema.

use serde_json::{Value, json};

use crate::{
    installed, node, output,
    support::{Process, Stdio, free_port, message, text, toolyard},
};

const SCHEMA: &str = r#"
    enum Genre { FACT FICTION }
    type Author { id: ID!, name: String }
    "Something to read."
    type Book { id: ID!, title: String!, genre: Genre, author: Author, page(number: Int!): String }
    input Filter { genre: Genre, not: Filter }
    input NewBook { title: String!, genre: Genre }
    type Added { book: Book }
    type Query { "Lists the shelf." books(filter: Filter, first: Int! = 10): [Book!]!, book(id: ID!): Book, broken: String }
    type Mutation { addBook(input: NewBook!): Added }
"#;

fn data(server: &mut Stdio, tool: &str, arguments: Value) -> Value {
    let reply = server.call(tool, arguments);
    assert!(reply["result"]["isError"].is_null(), "{reply}");
    serde_json::from_str::<Value>(text(&reply)).unwrap()["data"].take()
}

#[test]
#[ignore = "needs Node"]
fn queries_and_mutations_reach_a_real_server() {
    let (port, mut node) = (free_port(), node());
    node.args(["--input-type=module", "--eval", include_str!("clients/graphql.mjs")]);
    let mut library = Process::start(node.env("SCHEMA", SCHEMA).env("PORT", port.to_string()));
    library.until(|_| std::net::TcpStream::connect(("127.0.0.1", port)).ok());
    let url = format!("http://127.0.0.1:{port}/graphql");
    let start =
        |words: &[&str]| Stdio::start(toolyard(&["api", "stdio"]).args(words).env("XYD_API_TOKEN", "secret"));

    let mut reader = start(&[&url]);
    assert_eq!(reader.names(), ["graphql_search_schema", "graphql_query", "books", "book", "broken"]);
    let tides =
        json!({"id": "1", "title": "Tides", "genre": "FACT", "author": {"id": "a", "name": "Anonymous"}});
    assert_eq!(
        data(&mut reader, "books", json!({"filter": {"genre": "FACT"}, "first": null})),
        json!({"books": [tides]})
    );
    assert_eq!(
        data(&mut reader, "book", json!({"id": 1, "fields": "author { name }"}))["book"]["author"]["name"],
        "Anonymous"
    );
    let own = json!({"query": "query($id: ID!) { book(id: $id) { title } }", "variables": {"id": "1"}});
    assert_eq!(data(&mut reader, "graphql_query", own), json!({"book": {"title": "Tides"}}));
    let partial =
        reader.call("graphql_query", json!({"query": "{ broken books { id } }", "select": "data.books"}));
    assert_eq!((text(&partial), &partial["result"]["isError"]), (r#"[{"id":"1"}]"#, &json!(true)));
    assert!(partial["result"]["content"][1]["text"].as_str().unwrap().contains("out of order"));
    assert!(
        text(&reader.call("graphql_search_schema", json!({"query": "shelf"})))
            .starts_with("Query.books(filter")
    );
    assert!(
        text(&reader.call("graphql_search_schema", json!({"query": "Book"}))).contains("page(number: Int!)")
    );
    let page = reader.request(&message(1, "resources/read", json!({"uri": "api-reference://addbook"})));
    assert!(page["result"]["contents"][0]["text"].as_str().unwrap().contains("input NewBook"));

    let add = r#"mutation M { addBook(input: {title: "x"}) { book { id } } }"#;
    for (tool, arguments, cause) in [
        ("graphql_query", json!({"query": add}), "no mutation"),
        (
            "graphql_query",
            json!({"query": format!("query Q {{ broken }} {add}"), "operationName": "Q"}),
            "no mutation",
        ),
        (
            "graphql_query",
            json!({"query": "{ books { isbn } }"}),
            "1:11: type `Book` does not have a field `isbn`",
        ),
        ("books", json!({"fields": format!("id }} }} {add} query Z {{ books {{ id")}), "invalid arguments"),
        ("books", json!({"fields": "id } broken again: books { id"}), "inside its field"),
        ("books", json!({"filter": {"genre": "VERSE"}}), "invalid arguments"),
    ] {
        let reply = reader.call(tool, arguments);
        assert!(text(&reply).contains(cause), "{reply}");
    }
    assert!(reader.call("addBook", json!({}))["error"].is_object());

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("Library.GraphQL");
    std::fs::write(&file, format!("\u{feff}{}", SCHEMA.replace('\n', "\r\n"))).unwrap();
    let mut writer = start(&[file.to_str().unwrap(), "--base-url", &url, "--allow-mutations"]);
    assert_eq!(writer.tools()[3..6], reader.tools()[2..]);
    let title = "\") { id } } # é\n";
    let added = data(&mut writer, "addBook", json!({"input": {"title": title, "genre": null}}));
    assert_eq!(added["addBook"]["book"], json!({"id": "2", "title": title, "genre": null, "author": null}));
    assert_eq!(data(&mut writer, "graphql_mutate", json!({"query": add}))["addBook"]["book"]["id"], "3");
    assert_eq!(start(&[file.to_str().unwrap()]).names(), ["graphql_search_schema"]);
}

const VALIDATE: &str = r#"
    import { readFileSync } from "node:fs";
    import { buildSchema, parse, validate } from "graphql";
    const [sdl, queries] = process.argv.slice(1).map((path) => readFileSync(path, "utf8"));
    const schema = buildSchema(sdl, { assumeValid: true });
    console.log(JSON.stringify(JSON.parse(queries).flatMap((query) => validate(schema, parse(query)))));
"#;

#[test]
#[ignore = "needs Node"]
fn every_query_for_github_is_valid() {
    let (folder, mut queries) = (installed("node/node_modules/@octokit/graphql-schema"), Vec::new());
    for file in ["schema.graphql", "schema.json"] {
        let path = folder.join(file);
        let schema = toolyard_graphql::Schema::parse(&std::fs::read_to_string(&path).unwrap()).unwrap();
        let fields = schema.fields();
        let flags = ["--base-url", "http://127.0.0.1:9", "--allow-mutations"];
        let listed = Stdio::start(toolyard(&["api", "stdio"]).arg(path).args(flags)).names();
        assert!(fields.len() > 250 && listed.len() == fields.len() + 3);
        for field in fields {
            let inputs = schema.inputs(&field, usize::MAX).unwrap();
            let given: Vec<_> =
                inputs["properties"].as_object().unwrap().keys().map(String::as_str).collect();
            let query = schema
                .query(&field, &given, None)
                .unwrap_or_else(|error| panic!("{}: {error}", field.name()));
            queries.extend((file == "schema.graphql").then_some(query));
        }
    }
    let list = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&list, json!(queries).to_string()).unwrap();
    let mut node = node();
    node.args(["--input-type=module", "--eval", VALIDATE])
        .arg(folder.join("schema.graphql"))
        .arg(list.path());
    assert_eq!(output(&mut node).trim(), "[]");
}
