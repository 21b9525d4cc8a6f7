//! The files and values that the lists of calls work on, at a given size.

use std::{
    fs,
    path::{Path, PathBuf},
};

use serde_json::{Map, Value, json};

use crate::bench::{godot, upstream};

const WORDS: [&str; 7] = ["harbour", "lantern", "quietly", "of", "eleven", "market", "rain"];

pub(super) struct Input {
    /// The command that serves it.
    pub(super) arguments: Vec<String>,
    pub(super) values: Value,
}

pub(super) fn stdio_settings(folder: &Path) -> anyhow::Result<PathBuf> {
    let path = folder.join("stdio.toml");
    fs::write(&path, "transport = \"stdio\"\n")?;
    Ok(path)
}

fn prose(words: usize) -> String {
    (0..words).map(|at| WORDS[(at * at + at / 7) % 7]).collect::<Vec<_>>().join(" ")
}

fn repeated(count: usize, each: impl Fn(usize) -> String) -> String {
    (0..count).map(each).collect()
}

fn list(count: usize, each: impl Fn(usize) -> Value) -> Value {
    (0..count).map(each).collect()
}

impl Input {
    pub(super) async fn write(name: &str, folder: &Path, size: usize) -> anyhow::Result<Self> {
        fs::create_dir_all(folder)?;
        let at = folder.display().to_string();
        let (arguments, values) = match name {
            "api" | "search" => {
                let (sources, base) =
                    (format!("{at}/api.json,{at}/schema.graphql,{at}/llms.txt"), upstream::start().await?);
                let listing = if name == "api" { "--select" } else { "--tool-search" };
                let words = ["api", &sources, "--base-url", &base, "--files-root", &at, listing];
                (words.map(String::from).into(), api(folder, size)?)
            }
            "design" => (["design", "--allow-scripts", "--root", &at].map(String::from).into(), design(size)),
            "workspace" => {
                (0..size / 50 + 1)
                    .try_for_each(|game| godot::write_project(&folder.join(format!("game{game}")), 2, 8))?;
                (
                    ["godot", "serve", "--profile", "editor", "--workspace", &at].map(String::from).into(),
                    json!({}),
                )
            }
            _ => {
                let words = ["godot", "serve", "--profile", "full", "--allow-scripts", "--project", &at];
                (words.map(String::from).into(), game(folder, size)?)
            }
        };
        Ok(Self { arguments, values })
    }
}

/// `size` operations, GraphQL fields and paragraphs of documentation; and `size` items in a body or an answer.
fn api(folder: &Path, size: usize) -> anyhow::Result<Value> {
    let item =
        json!({"type": "object", "properties": {"id": {"type": "integer"}, "name": {"type": "string"}}});
    let sent = |id, media: &str, schema| json!({"post": {"operationId": id, "requestBody": {"content": {media: {"schema": schema}}}}});
    let holding = |name: &str, schema| json!({"type": "object", "properties": {name: schema}});
    let count = json!({"name": "count", "in": "path", "required": true, "schema": {"type": "integer"}});
    let mut paths = json!({
        "/many/{count}": {"get": {"operationId": "list", "parameters": [count]}},
        "/json": sent("sendJson", "application/json", holding("items", json!({"type": "array", "items": item}))),
        "/form": sent("sendForm", "application/x-www-form-urlencoded", holding("words", json!({"type": "array", "items": {"type": "string"}}))),
        "/file": sent("upload", "multipart/form-data", holding("file", json!({"type": "string", "format": "binary"}))),
    });
    for at in 0..size {
        paths[format!("/filler/{at}")] =
            json!({"get": {"operationId": format!("filler{at}"), "summary": prose(at % 9 + 2)}});
    }
    fs::write(folder.join("api.json"), json!({"openapi": "3.1.0", "paths": paths}).to_string())?;
    let types = repeated(size, |at| format!("type T{at} {{ id: ID, next: T{} }}\n", (at + 1) % size));
    fs::write(folder.join("schema.graphql"), format!("type Query {{ things(ids: [ID!]): [T0] }}\n{types}"))?;
    fs::write(
        folder.join("guide.md"),
        repeated(size, |at| format!("## Part {at}\n\n{}\n\n", prose(40 + at % 9))),
    )?;
    fs::write(folder.join("llms.txt"), "# Harbour\n\n## Docs\n\n- [Guide](guide.md): all of it\n")?;
    Ok(json!({
        "size": size,
        "items": list(size, |id| json!({"id": id, "name": WORDS[id % 7]})),
        "words": list(size, |at| WORDS[at % 7].into()),
        "bytes": "AAAA".repeat(size * 20),
        "query": format!("{{ {} }}", repeated(size / 5, |at| format!("a{at}: things {{ id }} "))),
    }))
}

/// `size` cards of nine layers in one column, and as many instances, variables, words, points and steps.
fn design(size: usize) -> Value {
    let cards = format!(
        r##"<Frame name="List" flex="col" w={{360}} gap={{4}} p={{8}} bg="#eee">{{Array.from({{length: {size}}}, (_, n) =>
          <Frame name={{`Card ${{n}}`}} flex="row" w="fill" p={{8 + n % 5}} gap={{8}} rounded={{8}} bg={{`hsl(${{n % 360}} ${{40 + n % 50}}% 90%)`}}>
            <Ellipse w={{32}} h={{32}} bg="#c84" /><Frame flex="col" w="fill"><Text size={{14 + n % 3}}>Name {{n}}</Text><Text w="fill" color="#555">A line about it</Text></Frame>
            <Frame flex="row" p={{4}} stroke="#999"><Star w={{12}} h={{12}} bg="#fa0" /><Text>{{n % 5}}</Text></Frame><Rectangle w={{2}} h={{20}} bg="#000" />
          </Frame>)}}</Frame>"##
    );
    let rest = format!(
        "const page = figma.currentPage, list = page.children[0], many = make => Array.from({{length: {size}}}, make);
        const placed = (node, n) => {{ node.x = 1000 + n % 70 * 30; node.y = Math.floor(n / 70) * 30; return node; }};
        const shapes = many((_, n) => {{ const shape = figma.createEllipse(); shape.resize(34, 34); return placed(shape, n); }});
        const group = figma.group(shapes, page), master = figma.createComponent(), other = figma.createComponent(), text = figma.createText();
        other.name = 'Other'; master.appendChild(figma.createRectangle()); many(() => master.createInstance());
        const collection = figma.createVariableCollection('Theme');
        const variables = many((_, n) => figma.createVariable(`colour/${{n}}`, 'COLOR', collection.id, '#123456'));
        list.children.forEach(card => figma.bindVariable(card.children[0].id, 'fills/0/color', variables[0].id));
        text.characters = {:?}; text.resize(300, 10); text.textAutoResize = 'HEIGHT';
        return {{list: list.id, card: list.children[0].id, label: list.children[0].children[1].children[0].id, dot: list.children[0].children[0].id,
          group: group.id, master: master.id, other: other.id, paragraph: text.id, collection: collection.id, variable: variables[0].id, some: shapes.slice(0, {size} / 5).map(shape => shape.id)}};",
        prose(size)
    );
    let turn = |at: usize| (at as f64 / size as f64 * std::f64::consts::TAU).sin_cos();
    let points = repeated(size, |at| {
        format!("L{:.2} {:.2}", turn(at).0 * 500.0, turn(at).1 * (490 + at % 2 * 10) as f64)
    });
    let circles = repeated(size, |at| {
        format!(r##"<circle cx="{}" cy="{}" r="4" fill="#48c"/>"##, at % 70 * 10, at / 70 * 10)
    });
    let step = |at| match at {
        0 => json!({"tool": "render", "arguments": {"jsx": "<Frame flex='col' />"}}),
        _ => {
            json!({"tool": "create_shape", "arguments": {"type": "RECTANGLE", "x": 0, "y": 0, "width": 9, "height": 9, "parent_id": "$0"}})
        }
    };
    json!({
        "steps": list(size, step), "jsx": cards, "rest": rest, "text": prose(size + 1), "path": format!("M0 490{points}Z"),
        "svg": format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="700" height="800">{circles}</svg>"#),
    })
}

/// A fifth of `size` scenes with a script each, and one scene, resource and script that have `size` parts.
fn game(folder: &Path, size: usize) -> anyhow::Result<Value> {
    godot::write_project(folder, size / 5, 8)?;
    let nodes = repeated(size, |at| {
        format!(
            "\n[node name=\"Part{at}\" type=\"Sprite2D\" parent=\"Parts\"]\nposition = Vector2({at}, 1)\n"
        )
    });
    let script = format!(
        "extends Node2D\n\nsignal done\n@export var speed := 1.0\n{}",
        repeated(size / 5, |at| {
            format!("\nfunc move_{at}() -> void:\n\t$Parts/Part{at}.position.x += speed\n\tdone.emit()\n")
        })
    );
    let points = repeated(size, |at| format!("{at}, 0, "));
    let files = [
        ("level.tscn", include_str!("level.tscn").to_owned() + &nodes),
        ("level.gd", script.clone()),
        ("shape.tres", format!("[gd_resource type=\"ConcavePolygonShape2D\" format=3]\n\n[resource]\nsegments = PackedVector2Array({points}0, 0, 1, 1)\n")),
        ("glow.gdshader", format!("shader_type canvas_item;\n{}", repeated(size / 50 + 1, |at| format!("uniform float glow{at};\n")))),
        ("project.godot", include_str!("project.godot").to_owned() + &repeated(size / 5, |at| format!("value{at}={at}\n"))),
        ("export_presets.cfg", "[preset.0]\nname=\"Pack\"\nplatform=\"Linux\"\nexport_filter=\"all_resources\"\ninclude_filter=\"\"\nexclude_filter=\"\"\nexport_path=\"out/game\"\n\n[preset.0.options]\n".into()),
        ("echo.gd", "@tool\nextends RefCounted\n\nfunc mcp_call(_command: String, given: Dictionary) -> Dictionary:\n\treturn {\"ok\": true, \"value\": given.size()}\n".into()),
        ("godot_mcp_commands.json", json!({"version": 1, "providers": [{"id": "own", "script": "res://echo.gd", "commands": [
            {"name": "count", "title": "Count", "description": "Counts.", "mutates": false, "input_schema": {"type": "object"}}]}]}).to_string()),
        ("addons/gut/gut_cmdln.gd", "extends SceneTree\n\nfunc _initialize() -> void:\n\tquit()\n".into()),
        ("test/test_level.gd", "extends Node\n".into()),
    ];
    for (name, text) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.with_file_name(""))?;
        fs::write(path, text)?;
    }
    let each = |operation: &dyn Fn(usize) -> Value| list(size / 5, operation);
    let settings: Map<_, _> = (0..size / 5).map(|at| (format!("a{at}"), at.into())).collect();
    Ok(json!({
        "script": script, "text": prose(size * 10), "members": settings, "bytes": "AAAA".repeat(size * 20),
        "adding": each(&|at| json!({"op": "add_node", "name": format!("New{at}"), "type": "Marker2D"})),
        "setting": each(&|at| json!({"op": "set_property", "node": format!("Parts/Part{at}"), "property": "z_index", "value": 2})),
        "nudging": each(&|at| json!({"op": "set_property", "node": format!("Parts/Part{at}"), "property": "z_index", "value": 3})),
        "renaming": list(size / 50 + 1, |at| json!({"op": "rename_node", "node": format!("Parts/Part{at}"), "name": format!("Bit{at}")})),
        "removing": each(&|at| json!({"op": "remove_node", "node": format!("New{at}")})),
        "settings": each(&|at| json!({"op": "set_setting", "setting": format!("own/value{at}"), "value": -1})),
        "files": list(size / 25 + 1, |at| json!({"path": format!("set{}/actor{at}.tscn", at / 100), "operations": [{"op": "add_node", "name": "Mark", "type": "Marker2D"}]})),
        "selection": each(&|at| format!("Parts/Part{at}").into()),
    }))
}
