//! The commands in the docs and in `--help` run, their links lead somewhere, and the tool reference is current.

use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::support::{MockApi, Process, Samples, eventually, files_in};

const HOME: &str = env!("CARGO_MANIFEST_DIR");
/// These build and test the project, and are what CI consists of.
const BUILDING: [&str; 3] = ["cargo ", ".ci/run", "UPDATE_EXPECT=1 cargo "];
const SCHEMES: &str = "components: {securitySchemes: {ApiKeyAuth: {type: apiKey, in: header, name: Key}, OAuth: {type: http, scheme: bearer}}}";

fn pages() -> Vec<(PathBuf, String)> {
    let top = Path::new(HOME).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let all = top
        .chain(files_in(&Path::new(HOME).join("docs")))
        .filter(|path| path.extension().is_some_and(|kind| kind == "md"));
    all.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

fn blocks(page: &str, language: &str) -> Vec<String> {
    let events: Vec<_> = Parser::new(page).collect();
    let text = |pair: &[Event<'_>]| match pair {
        [Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(kind))), Event::Text(text)]
            if &**kind == language =>
        {
            Some(text.to_string())
        }
        _ => None,
    };
    events.windows(2).filter_map(text).collect()
}

/// The examples in the help of `command` and of all below it.
fn examples(samples: &Samples, command: &str) -> Vec<String> {
    let help = samples.run(&format!("{command} -h"));
    let section = |title: &str| {
        help.split("\n\n")
            .filter(|part| part.starts_with(title))
            .flat_map(|part| part.lines().skip(1))
            .collect::<Vec<_>>()
    };
    let inner =
        section("Commands:").into_iter().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let inner = inner
        .filter(|name| !["", "help"].contains(name))
        .flat_map(|name| examples(samples, &format!("{command} {name}")));
    section("Example")
        .into_iter()
        .filter(|line| line.contains("toolyard "))
        .map(|line| line.trim().to_owned())
        .chain(inner)
        .collect()
}

/// All the files and servers that the commands name.
fn furnished() -> (Samples, MockApi) {
    let samples = Samples::with(MockApi::with(|seen, wire| match &*seen.line {
        "GET /openapi.json" => {
            wire.answer(200, "application/json", r#"{"openapi": "3.1.0", "paths": {"/a": {"get": {}}}}"#)
        }
        "GET /llms.txt" => wire.answer(200, "text/plain", "# Docs"),
        "POST /graphql" => wire.answer(200, "application/json", include_str!("introspection.json")),
        _ => wire.answer(200, "application/json", "[]"),
    }));
    let other = MockApi::new();
    let document = |url: &str| {
        format!("openapi: 3.1.0\nservers: [{{url: '{url}'}}]\npaths: {{/a: {{get: {{}}}}}}\n{SCHEMES}")
    };
    for name in ["a.yaml", "shop.yaml"] {
        samples.write(name, document(&samples.api.url));
    }
    samples.write("b.yaml", document(&other.url));
    samples.write(
        "github.json",
        format!(
            r#"{{"openapi": "3.1.0", "servers": [{{"url": "{}"}}], "paths": {{"/a": {{"get": {{}}}}}}}}"#,
            samples.api.url
        ),
    );
    samples.write("schema.graphql", "type Query { a: Int }");
    samples.write("card.jsx", "<Frame w={9} h={9} />");
    samples.write(
        "toolyard.toml",
        pages()
            .iter()
            .flat_map(|(_, page)| blocks(page, "toml"))
            .find(|block| block.contains("[api."))
            .unwrap(),
    );
    for folder in ["designs", "games", ".config/fish/completions", ".local/share/bash-completion/completions"]
    {
        std::fs::create_dir_all(samples.path(folder)).unwrap();
    }
    samples.draw("app.fig");
    (samples, other)
}

#[cfg(unix)]
#[test]
fn every_command_in_the_docs_and_the_help_runs() {
    let (samples, other) = furnished();
    let secret = crate::support::Document::private("key");
    let written: Vec<_> = pages().iter().flat_map(|(_, page)| blocks(page, "sh")).collect();
    let mut lines: Vec<String> = written
        .iter()
        .flat_map(|block| block.lines())
        .map(String::from)
        .chain(examples(&samples, ""))
        .collect();
    lines.retain(|line| !line.is_empty() && !BUILDING.iter().any(|start| line.starts_with(start)));
    lines.sort();
    lines.dedup();
    assert!(lines.len() > 40);
    let path =
        format!("{}:/usr/bin:/bin", Path::new(env!("CARGO_BIN_EXE_toolyard")).parent().unwrap().display());
    for line in lines {
        // Everything stays on loopback, and takes a port that is free.
        let local = [
            ("https://b.example.com", &*other.url),
            (":8765", ":0"),
            ("8080", "0"),
            ("0.0.0.0", "127.0.0.1"),
            ("/run/secrets/shop", &secret.path),
        ];
        let hosts = ["api", "docs", "a"].map(|name| format!("https://{name}.example.com"));
        let local = local.into_iter().chain(hosts.iter().map(|host| (&**host, &*samples.api.url)));
        let line = local.fold(line, |line, (from, to)| line.replace(from, to)).replacen(
            "toolyard ",
            "exec toolyard ",
            1,
        );
        assert!(!line.contains("https://"), "{line}");
        let mut shell = std::process::Command::new("bash");
        let tokens =
            ["A_TOKEN", "SHOP_KEY", "PETS_TOKEN", "TEAM_TOKEN", "BRAND_TOKEN"].map(|name| (name, "t"));
        shell.args(["-c", &line]).env_clear().envs(tokens).envs([("PATH", &*path), ("PORT", "0")]);
        let mut process = Process::start(
            samples.host(&mut shell).stdin(std::process::Stdio::null()).stdout(std::process::Stdio::null()),
        );
        if eventually(|| {
            process
                .child
                .try_wait()
                .unwrap()
                .map(|_| false)
                .or(process.log().contains("listening on").then_some(true))
        }) {
            process.terminate();
        }
        assert!(process.wait().success(), "{line}: {}", process.log());
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchors = |page: &str| {
        let (mut all, mut heading) = (Vec::new(), None::<String>);
        for event in Parser::new(page) {
            match (event, &mut heading) {
                (Event::Start(Tag::Heading { .. }), _) => heading = Some(String::new()),
                (Event::Text(text) | Event::Code(text), Some(heading)) => *heading += &text,
                (Event::End(TagEnd::Heading(_)), _) => all.extend(heading.take()),
                _ => {}
            }
        }
        let anchor = |heading: &String| {
            heading
                .to_lowercase()
                .replace(' ', "-")
                .replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), "")
        };
        all.iter().map(anchor).collect::<Vec<_>>()
    };
    for (path, page) in pages() {
        for event in Parser::new(&page) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event else {
                continue;
            };
            let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name("").join(file) };
            let has_heading =
                || anchors(&std::fs::read_to_string(&target).unwrap()).iter().any(|one| one == anchor);
            assert!(
                file.contains("://") || target.exists() && (anchor.is_empty() || has_heading()),
                "{}: {dest_url}",
                path.display()
            );
        }
    }
}

#[test]
fn the_tool_reference_is_current() {
    let (samples, note) = (
        Samples::new(),
        "This page is generated; see [contributing](../../CONTRIBUTING.md#generated-pages).",
    );
    let design = format!("# Design tools\n\n{note}\n\n{}", samples.run("tools design --markdown"));
    expect_test::expect_file!["../../docs/reference/design.md"].assert_eq(&design);
    let godot = format!("# Godot tools\n\n{note}\n\n{}", samples.run("tools godot my-game --markdown"));
    expect_test::expect_file!["../../docs/reference/godot.md"].assert_eq(&godot);
}
