//! Files as people really save them give the same result as clean ones.

use serde_json::json;

use crate::support::Samples;

fn utf_16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// From Notepad, from git on Windows, and from PowerShell's `>`.
fn forms(text: &str) -> [Vec<u8>; 3] {
    let crlf = text.replace('\n', "\r\n");
    [format!("\u{feff}{text}").into(), crlf.clone().into(), utf_16(&crlf)]
}

#[test]
fn a_document_gives_the_same_tools() {
    let samples = Samples::new();
    let json = json!({"openapi": "3.1.0", "paths": {"/é": {"get": {"summary": "Café"}}}});
    let documents = [
        ("yaml", crate::support::PETS.to_owned()),
        ("json", format!("{json:#}")),
        ("graphql", "type Query {\n  \"\"\"\n  Café\n  au lait\n  \"\"\"\n  cup(size: Int): Int\n}\n".into()),
    ];
    let tools =
        |name: &str| samples.run(&format!("tools api '{name}' --base-url {} --json", samples.api.url));
    for (extension, text) in documents {
        let (clean, odd) =
            (format!("clean.{extension}"), format!("Mes données, 2027/API.{}", extension.to_uppercase()));
        samples.write(&clean, &text);
        for form in forms(&text) {
            samples.write(&odd, form);
            assert_eq!(tools(&odd), tools(&clean));
        }
    }
}

#[test]
fn anchors_merge_keys_and_unquoted_numbers_mean_what_they_say() {
    let samples = Samples::new();
    let page = "{name: page, in: query, schema: {type: integer}}";
    let size = page.replace("page", "size");
    let document = |version: &str, parameters: &str, code: &str| {
        format!(
            "swagger: {version}\ninfo: {{version: 1.10}}\npaths:\n  /a:\n    get:\n      parameters: [{parameters}]\n      responses: {{{code}: {{description: ok}}}}\n"
        )
    };
    samples.write("plain.yaml", document("'2.0'", &format!("{page}, {size}"), "'200'"));
    samples.write("short.yaml", document("2.0", &format!("&page {page}, {{<<: *page, name: size}}"), "200"));
    let tools = |name| samples.run(&format!("tools api {name} --base-url {} --json", samples.api.url));
    assert!(tools("short.yaml").contains("size"));
    assert_eq!(tools("short.yaml"), tools("plain.yaml"));
}

#[test]
fn settings_secrets_and_arguments_are_read_in_each_form() {
    let samples = Samples::new();
    for at in 0..3 {
        samples.write("Réglages du serveur.TOML", &forms("# Café\nread_only = true\n")[at]);
        assert_eq!(
            samples.run("tools api openapi.yaml --config 'Réglages du serveur.TOML'").lines().count(),
            2
        );
        samples.write("given.json", &forms("{\n\"name\": \"é\"}\n")[at]);
        samples.run("call api openapi.yaml getPet --arguments @given.json");
        assert_eq!(samples.api.last().line, "GET /pets/%C3%A9");

        let secret = crate::support::Document::private("");
        std::fs::write(&secret.path, &forms("key\n")[at]).unwrap();
        let scheme =
            "components: {securitySchemes: {K: {type: apiKey, in: header, name: Key}}}\nsecurity: [{K: []}]";
        samples.write(
            "keyed.yaml",
            format!("openapi: 3.1.0\npaths: {{/a: {{get: {{operationId: a}}}}}}\n{scheme}"),
        );
        samples.run(&format!(
            "call api keyed.yaml a --base-url {} --auth-file 'K={}'",
            samples.api.url, secret.path
        ));
        assert_eq!(samples.api.last().header("key"), "key");
    }
}

#[test]
fn a_design_may_have_any_name() {
    let samples = Samples::new();
    samples.draw("Mes maquettes/Écran d’accueil.FIG");
    samples
        .run("call design 'Mes maquettes/Écran d’accueil.FIG' export_image --out 'Mes images/Écran 1.PNG'");
    assert_eq!(image::image_dimensions(samples.path("Mes images/Écran 1.PNG")).unwrap(), (40, 30));
}

/// Godot reads no UTF-16, so that is the one form which is refused.
#[test]
fn a_game_gives_the_same_answers() {
    let samples = Samples::new();
    let questions = [
        "project.info.get",
        "scene.nodes.find type=Node",
        "gdscript.symbols.get script=main.gd",
        "project.signals.get",
    ];
    let answers = |game: &str| {
        let ask = |question| {
            let mut answer = samples.json(&format!("call godot '{game}' {question}"))["data"].take();
            answer.as_object_mut().unwrap().retain(|key, _| !["sha256", "root", "remarks"].contains(&&**key));
            answer
        };
        questions.map(ask)
    };
    for at in 0..2 {
        for (name, text) in crate::support::Game::sample().files() {
            samples.write(&format!("Jeux vidéo/Pièces {at}/{name}"), &forms(&text)[at]);
        }
        assert_eq!(answers(&format!("Jeux vidéo/Pièces {at}")), answers("my-game"));
    }
    let scene = String::from_utf8(samples.read("my-game/main.tscn")).unwrap();
    samples.write("my-game/Niveau été.TSCN", &scene);
    let nodes = |name| {
        samples.json(&format!("call godot my-game scene.tree.get 'scene={name}'"))["data"]["nodes"].take()
    };
    assert!(nodes("main.tscn").is_array() && nodes("Niveau été.TSCN") == nodes("main.tscn"));
    samples.write("my-game/main.tscn", utf_16(&scene));
    samples.fails("call godot my-game scene.tree.get scene=main.tscn", 1, "UTF-16");
    samples.write("my-game/main.gd", "extends Node\rvar a\rvar b\r");
    samples.fails("call godot my-game gdscript.symbols.get script=main.gd", 1, "line ends");
}
