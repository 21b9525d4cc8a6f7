//! An input for each limit.

use std::{fmt::Display, fs, io::Write, path::Path};

use serde_json::{Value, json};

use super::Case;

const MIB: usize = 1 << 20;
const DEEP: usize = 200_000;

#[rustfmt::skip]
pub(super) const ALL: &[Case] = &[
    ("api: bytes of a document", 255 * MIB, 2048 * MIB, |at, n| { padded(at, "api.yaml", &document("{}", ""), n)?; Ok(call_a("api.yaml")) }),
    ("api: files", 4990, 50_000, |at, n| {
        (0..n).try_for_each(|file| fs::write(at.join(format!("{file}.json")), "{}"))?;
        api(at, &document(&format!(r#"{{"allOf": [{}]}}"#, joined(n, |file| format!(r#"{{"$ref": "{file}.json"}}"#))), ""))
    }),
    ("api: nesting in JSON", 118, DEEP, |at, n| api(at, &document(&nested(r#"{"items":"#, "{}", "}", n), ""))),
    ("api: nesting in YAML", 118, DEEP, |at, n| api(at, &format!("# YAML\n{}", document(&nested("{items: ", "{}", "}", n), "")))),
    ("api: nesting in YAML blocks", 125, DEEP, |at, n| api(at, &format!("openapi: 3.1.0\npaths: {{/a: {{post: {{operationId: a}}}}}}\nx:\n{}1", "- ".repeat(n)))),
    ("api: doublings by aliases", 19, 60, |at, n| {
        let levels = joined(n, |level| format!(r#""x{level}": &a{} [*a{level}, *a{level}]"#, level + 1));
        api(at, &format!("# YAML\n{}", document("{}", &format!(r#", "x": &a0 [], {levels}"#))))
    }),
    ("api: references to references", 62, DEEP, |at, n| api(at, &chain(n, |next| next))),
    ("api: references through allOf", 62, DEEP, |at, n| api(at, &chain(n, |next| format!(r#"{{"allOf": [{next}]}}"#)))),
    ("api: references that multiply", 62, DEEP, |at, n| api(at, &chain(n, |next| format!(r#"{{"properties": {{"a": {next}, "b": {next}}}}}"#)))),
    ("api: nesting in arguments", 124, DEEP, |at, n| given(at, &api(at, &document("{}", ""))?, format!(r#"{{"body": {}}}"#, nested("[", "", "]", n)))),
    ("api: bytes of `select`", 1000, DEEP, |at, n| given(at, &(api(at, &document("{}", ""))? + " --select"), json!({"select": nested("(", "id", ")", n / 2 - 1)}))),
    ("api: bytes of a file that is sent", 255 * MIB, 2048 * MIB, |at, n| {
        fs::File::create(at.join("big"))?.set_len(n as u64)?;
        Ok(api(at, &document("{}", "").replace("application/json", "image/png"))? + " body=file:big --files-root .")
    }),
    ("api: levels of a GraphQL query", 98, 30_000, |at, n| graphql(at, "type Query { q: Query, n: Int }", &format!("{{{}}}", nested("q{", "n", "}", n)))),
    ("api: bytes of a GraphQL query", 99_000, 50 * MIB, |at, n| graphql(at, "type Query { n: Int }", &format!("{{{}}}", "n ".repeat(n / 2)))),
    ("api: nesting in a GraphQL schema", 50, DEEP, |at, n| graphql(at, &format!("type Query {{ n(a: {}): Int }}", nested("[", "Int", "]", n)), "{n}")),
    ("api: pages of an llms.txt", 1999, 50_000, |at, n| pages(at, n, "word")),
    ("api: nesting in a page", 100, DEEP, |at, n| pages(at, 1, &format!("{0} word\n\n{1}", "> ".repeat(n), nested("[<b>", "a", "</b>](a)", n)))),

    ("design: bytes of a canvas", MIB, 8192 * MIB, |at, n| {
        if n == MIB { return design(at, "list_pages", json!({})); }
        let mut packed = zstd::Encoder::new(Vec::new(), 1)?;
        (0..n / MIB).try_for_each(|_| packed.write_all(&[0; MIB]))?;
        let chunks = [vec![3, 0], packed.finish()?].map(|chunk| [&(chunk.len() as u32).to_le_bytes()[..], &chunk].concat());
        fs::write(at.join("a.fig"), [&b"fig-kiwi\x65\0\0\0"[..], &chunks.concat()].concat())?;
        Ok("design a.fig list_pages".into())
    }),
    ("design: doublings of nodes", 20, 40, |at, n| {
        let step = |round| [json!({"tool": "clone_node", "arguments": {"id": format!("${}", round * 2)}}),
            json!({"tool": "group_nodes", "arguments": {"ids": [format!("${}", round * 2), format!("${}", round * 2 + 1)]}})];
        let first = json!({"tool": "create_slice", "arguments": {"x": 0, "y": 0, "width": 1, "height": 1}});
        design(at, "batch_update", json!({"operations": ([first].into_iter().chain((1..n).flat_map(|round| step(round - 1))).collect::<Value>())}))
    }),
    ("design: doublings within an instance", 15, 40, |at, n| script(at, format!(
        "let inner = figma.createComponent(); for (let n = 0; n < {n}; n++) {{ const outer = figma.createComponent(); outer.appendChild(inner.createInstance()); outer.appendChild(inner.createInstance()); inner = outer }} return inner.createInstance().findAll().length"))),
    ("design: nesting", 250, DEEP, |at, n| script(at, format!("let at = figma.currentPage; for (let n = 0; n < {n}; n++) {{ const frame = figma.createFrame(); at.appendChild(frame); frame.layoutMode = 'VERTICAL'; at = frame }}"))),
    ("design: nesting in JSX", 58, DEEP, |at, n| design(at, "render", json!({"jsx": nested("<Frame>", "", "</Frame>", n)}))),
    ("design: nesting in a script", 100, DEEP, |at, n| script(at, format!("return {}", nested("[", "", "]", n)))),
    ("design: nesting in a colour", 1, DEEP, |at, n| design(at, "render", json!({"jsx": format!("<Frame bg='rgb(from red {} g b)' />", nested("calc(", "r + 1", ")", n))}))),
    ("design: characters", 99_999, 10_000_000, |at, n| design(at, "render", json!({"jsx": format!("<Text w={{300}}>{}</Text>", "a b".repeat(n / 3))}))),
    ("design: points in a path", 99_000, 5_000_000, |at, n| vectors(at, &[format!("M0 0{}", (0..n).map(|x| format!("L{x} {}", x % 2)).collect::<String>())])),
    ("design: crossings in a boolean", 300, 30_000, |at, n| {
        let comb = |place: fn(usize, usize) -> String| format!("M0 0{}Z", (0..n).map(|step| place(step, step % 2 * n)).collect::<String>());
        vectors(at, &[comb(|a, b| format!("L{a} {b}")), comb(|a, b| format!("L{b} {a}"))])
    }),
    ("design: a number", 999_999_999, 1 << 60, |at, n| design(at, "create_shape", json!({"type": "ELLIPSE", "x": n, "y": 0, "width": n, "height": 1}))),
    ("design: the side of a picture", 5600, 900_000_000, |at, n| design(at, "batch_update", json!({"operations": [
        {"tool": "render", "arguments": {"jsx": format!("<Ellipse w={{{n}}} h={{{n}}} bg='#f00' shadow='0 0 90 #000' />")}},
        {"tool": "export_image", "arguments": {"path": "a.png"}}]}))),
    ("design: shapes in an SVG", 19_990, 1_000_000, |at, n| svg(at, &"<circle r='1'/>".repeat(n))),
    ("design: levels in an SVG", 97, DEEP, |at, n| svg(at, &nested("<g opacity='.9'>", "<circle r='1'/>", "</g>", n))),
    ("design: doublings in an SVG", 11, 60, |at, n| svg(at, &format!("<circle id='a0' r='1'/>{}", joined(n, |level| format!("<g id='a{}'><use href='#a{level}'/><use href='#a{level}'/></g>", level + 1))))),
    ("design: parts of a selector", 40, DEEP, |at, n| design(at, "query_nodes", json!({"selector": format!("//*[{}]", nested("(", "1", ")", n))}))),
    ("design: steps in a batch", 5000, 1_000_000, |at, n| design(at, "batch_update", json!({"operations": vec![json!({"tool": "create_page", "arguments": {"name": "a"}}); n]}))),
    ("design: seconds of a script", 8, 1_000_000, |at, n| script(at, format!("for (const end = Date.now() + {n}e3; Date.now() < end;);"))),
    ("design: MiB of a script", 230, 100_000, |at, n| script(at, format!("return Array.from({{length: {n}}}, () => new Uint8Array(1 << 20).fill(1)).length"))),

    ("godot: bytes of a scene", 255 * MIB, 2048 * MIB, |at, n| { padded(at, "a.tscn", SCENE, n)?; game(at, "scene.tree.get scene=a.tscn") }),
    ("godot: bytes of a script", 8 * MIB - 99, 200 * MIB, |at, n| gdscript(at, &format!("func a():\n{}", "\tprint(1 + 2)\n".repeat(n / 14)))),
    ("godot: nesting in a script", 100, DEEP, |at, n| gdscript(at, &format!("var a = {}\nvar b = 1{}\nvar c = a{}", nested("[(", "1", ")]", n), " + 1".repeat(n), ".b()".repeat(n)))),
    ("godot: classes within classes", 50, 3000, |at, n| gdscript(at, &((0..n).map(|level| format!("{}class A:\n", "\t".repeat(level))).collect::<String>() + &"\t".repeat(n) + "pass\n"))),
    ("godot: scripts that extend each other", 100, 20_000, |at, n| {
        (0..n).try_for_each(|file| fs::write(at.join(format!("{file}.gd")), format!("extends '{}.gd'\n@export var a{file} = 1\n", file + 1)))?;
        fs::write(at.join(format!("{n}.gd")), "extends Node\n")?;
        fs::write(at.join("a.tscn"), "[gd_scene format=3]\n[ext_resource type=\"Script\" path=\"res://0.gd\" id=\"1\"]\n[node name=\"A\" type=\"Node\"]\nscript = ExtResource(\"1\")\n")?;
        game(at, "scene.exports.get scene=a.tscn")
    }),
    ("godot: folders within folders", 63, 1500, |at, n| { fs::create_dir_all(at.join("a/".repeat(n)))?; game(at, "project.discover") }),
    ("godot: nodes in a scene", 499_000, 4_000_000, |at, n| scene(at, &(0..n).map(|node| format!("[node name=\"N{node}\" type=\"Node\" parent=\".\"]\n")).collect::<String>())),
    ("godot: nodes within nodes", 1000, 8000, |at, n| scene(at, &(0..n).map(|depth| format!("[node name=\"a\" type=\"Node\" parent=\"{}\"]\n", if depth == 0 { ".".into() } else { vec!["a"; depth].join("/") })).collect::<String>())),
    ("godot: scenes within scenes", 598, 20_000, |at, n| instances(at, n, 1)),
    ("godot: doublings by instances", 17, 60, |at, n| instances(at, n, 2)),
    ("godot: values within values", 126, DEEP, |at, n| scene(at, &format!("metadata/a = {}\n", nested("[", "", "]", n)))),
    ("godot: nesting in a search", 50, DEEP, |at, n| given(at, &game(at, "project.search")?, json!({"regex": true, "query": nested("(", "a", ")", n)}))),
    ("godot: operations in a batch", 10_000, 500_000, |at, n| {
        let operations: Value = (0..n).map(|node| json!({"op": "add_node", "name": format!("N{node}"), "type": "Node"})).collect();
        given(at, &game(at, "scene.create")?, json!({"path": "a.tscn", "rootType": "Node", "operations": operations}))
    }),
    ("godot: files in a batch", 256, 20_000, |at, n| {
        (0..n).try_for_each(|file| fs::write(at.join(format!("{file}.tscn")), SCENE))?;
        let change = |file| json!({"path": format!("{file}.tscn"), "operations": [{"op": "add_node", "name": "B", "type": "Node"}]});
        given(at, &game(at, "project.batch.apply")?, json!({"files": (0..n).map(change).collect::<Value>()}))
    }),
    ("godot: files in a move", 9999, 60_000, |at, n| {
        fs::create_dir(at.join("a"))?;
        (0..n).try_for_each(|file| fs::write(at.join(format!("a/{file}.tscn")), SCENE))?;
        game(at, "file.move from=a to=b")
    }),
];

const SCENE: &str = "[gd_scene format=3]\n\n[node name=\"A\" type=\"Node\"]\n";

fn nested(open: &str, inner: &str, close: &str, levels: usize) -> String {
    format!("{}{inner}{}", open.repeat(levels), close.repeat(levels))
}

fn joined(count: usize, each: impl Fn(usize) -> String) -> String {
    (0..count).map(each).collect::<Vec<_>>().join(", ")
}

/// `text`, and then empty lines up to `size`.
fn padded(folder: &Path, name: &str, text: &str, size: usize) -> std::io::Result<()> {
    let mut file = fs::File::create(folder.join(name))?;
    file.write_all(text.as_bytes())?;
    (0..size / MIB).try_for_each(|_| file.write_all(&[b'\n'; MIB]))
}

fn given(folder: &Path, words: &str, arguments: impl Display) -> anyhow::Result<String> {
    fs::write(folder.join("arguments.json"), format!("{arguments}"))?;
    Ok(format!("{words} --arguments @arguments.json"))
}

/// One operation, `a`, with `schema` as its body; and `more` members at the top.
fn document(schema: &str, more: &str) -> String {
    let body = format!(r#"{{"content": {{"application/json": {{"schema": {schema}}}}}}}"#);
    format!(
        r#"{{"openapi": "3.1.0", "paths": {{"/a": {{"post": {{"operationId": "a", "requestBody": {body}}}}}}}{more}}}"#
    )
}

/// Schemas that each lead to the next.
fn chain(length: usize, around: fn(String) -> String) -> String {
    let to = |at| format!(r##"{{"$ref": "#/components/schemas/{at}"}}"##);
    let schemas = joined(length, |at| format!(r#""{at}": {}"#, around(to(at + 1))));
    document(&to(0), &format!(r#", "components": {{"schemas": {{{schemas}, "{length}": {{}}}}}}"#))
}

fn call_a(source: &str) -> String {
    format!("api {source} a --base-url API")
}

fn api(folder: &Path, text: &str) -> anyhow::Result<String> {
    fs::write(folder.join("api.yaml"), text)?;
    Ok(call_a("api.yaml"))
}

fn graphql(folder: &Path, schema: &str, query: &str) -> anyhow::Result<String> {
    fs::write(folder.join("a.graphql"), schema)?;
    given(folder, "api a.graphql graphql_query --base-url API", json!({"query": query}))
}

fn pages(folder: &Path, count: usize, text: &str) -> anyhow::Result<String> {
    (0..count).try_for_each(|page| fs::write(folder.join(format!("{page}.md")), text))?;
    fs::write(
        folder.join("llms.txt"),
        (0..count).map(|page| format!("- [Page]({page}.md)\n")).collect::<String>(),
    )?;
    Ok("api llms.txt search_docs__local query=word".into())
}

fn design(folder: &Path, tool: &str, arguments: impl Display) -> anyhow::Result<String> {
    given(folder, &format!("design a.fig {tool} --new"), arguments)
}

fn script(folder: &Path, code: String) -> anyhow::Result<String> {
    design(folder, "eval", json!({"code": Value::String(code)}))
}

fn svg(folder: &Path, content: &str) -> anyhow::Result<String> {
    let svg = format!("<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'>{content}</svg>");
    design(folder, "import_svg", json!({"svg": svg}))
}

/// A vector for each path, and their union if there are two.
fn vectors(folder: &Path, paths: &[String]) -> anyhow::Result<String> {
    let steps = paths.iter().map(
        |path| json!({"tool": "create_vector", "arguments": {"x": 0, "y": 0, "path": path, "fill": "#000"}}),
    );
    let union =
        (paths.len() == 2).then(|| json!({"tool": "boolean_union", "arguments": {"ids": ["$0", "$1"]}}));
    design(folder, "batch_update", json!({"operations": steps.chain(union).collect::<Value>()}))
}

fn game(folder: &Path, call: &str) -> anyhow::Result<String> {
    fs::write(folder.join("project.godot"), "config_version=5\n")?;
    Ok(format!("godot . {call}"))
}

fn gdscript(folder: &Path, text: &str) -> anyhow::Result<String> {
    fs::write(folder.join("a.gd"), text)?;
    game(folder, "gdscript.symbols.get script=a.gd")
}

fn scene(folder: &Path, more: &str) -> anyhow::Result<String> {
    fs::write(folder.join("a.tscn"), format!("{SCENE}{more}"))?;
    game(folder, "scene.tree.get scene=a.tscn properties=true")
}

/// Scenes that each hold the next, `each` times.
fn instances(folder: &Path, depth: usize, each: usize) -> anyhow::Result<String> {
    let nodes: String = (0..each)
        .map(|at| format!("[node name=\"N{at}\" parent=\".\" instance=ExtResource(\"1\")]\n"))
        .collect();
    for at in 0..depth {
        let next = format!("\n[ext_resource type=\"PackedScene\" path=\"res://{}.tscn\" id=\"1\"]\n", at + 1);
        fs::write(folder.join(format!("{at}.tscn")), SCENE.replacen('\n', &next, 1) + &nodes)?;
    }
    fs::write(folder.join(format!("{depth}.tscn")), SCENE)?;
    game(folder, "scene.tree.get scene=0.tscn")
}
