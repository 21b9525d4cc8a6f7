//! Searching the documentation that an llms.txt lists.

use serde_json::{Value, json};

use crate::support::{Document, MockApi, Stdio, message, text, toolyard};

fn search(server: &mut Stdio, tool: &str, query: &str) -> Value {
    serde_json::from_str(text(&server.call(tool, json!({"query": query})))).unwrap()
}

#[test]
fn pages_come_from_allowed_origins_without_credentials_and_a_dead_one_costs_only_itself() {
    let other = MockApi::with(|_, wire| wire.answer(200, "text/plain", "Zebras live elsewhere."));
    let elsewhere = other.url.clone();
    let site = MockApi::with(move |seen, wire| {
        match &seen.line[4..] {
        "/llms.txt" => wire.answer(
            200,
            "text/plain",
            format!("# Shop\n- [Paying](pay.md)\n- [Keys](/keys)\n- [Dead](dead.md)\n- [Moved](moved)\n- [Zoo]({elsewhere}/zoo)\n- [Local](file:///etc/hostname)"),
        ),
        "/pay.md" => wire.answer(200, "text/markdown", "# Cards\nWe take cards.\n\n# Refunds\nA refund takes five days."),
        "/keys" => wire.answer(200, "text/html", "<script>hidden()</script><p>Rotate keys &amp; tokens.</p>"),
        "/moved" => wire.redirect(302, &format!("{elsewhere}/moved")),
        _ => wire.answer(404, "text/plain", ""),
    }
    });
    let (pets, list, tool) = (Document::pets(), format!("{}/llms.txt", site.url), "search_docs__127-0-0-1");
    let start = |flags: &[&str]| {
        let mut command = toolyard(&["api", "stdio", &pets.path, &list, "--base-url", &site.url]);
        Stdio::start(command.args(flags).env("XYD_API_TOKEN", "secret"))
    };
    let mut server = start(&[]);
    let found = search(&mut server, tool, "how long do refunds take");
    let page = format!("{}/pay.md", site.url);
    assert_eq!(
        found["passages"][0],
        json!({"url": page, "title": "Paying", "heading": "Refunds", "text": "A refund takes five days."})
    );
    assert_eq!(found["pages_unreadable"], 2);
    assert_eq!(search(&mut server, tool, "rotating")["passages"][0]["text"], "Rotate keys & tokens.");
    let read = server.request(&message(1, "resources/read", json!({"uri": page})));
    assert!(read["result"]["contents"][0]["text"].as_str().unwrap().starts_with("# Cards"));
    assert!(
        other.seen().is_empty() && site.seen().iter().all(|seen| seen.header("authorization").is_empty())
    );
    let found = search(&mut start(&["--docs-origin", &other.url]), tool, "zebra");
    assert_eq!(found["passages"].as_array().unwrap().len(), 2);
}

#[test]
fn the_start_waits_for_no_page_and_few_load_at_once() {
    let site = MockApi::with(|_, wire| wire.wait_for_hang_up());
    let links: String = (0..30).map(|at| format!("- [Page]({}/{at})\r\n", site.url)).collect();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("own page.md"), "Otters hold hands.").unwrap();
    std::fs::write(folder.path().join("llms.txt"), format!("\u{feff}- [Own](own%20page.md)\r\n{links}"))
        .unwrap();
    let mut server = Stdio::start(toolyard(&["api", "stdio", "llms.txt"]).current_dir(&folder));
    assert_eq!(server.names(), ["search_docs__127-0-0-1"]);
    let found = search(&mut server, "search_docs__127-0-0-1", "otter");
    assert_eq!((&found["passages"][0]["title"], &found["pages_still_loading"]), (&json!("Own"), &json!(30)));
    assert_eq!(site.seen().len(), 8);
}

#[test]
fn a_token_in_the_lists_address_is_in_no_answer() {
    let site = MockApi::with(|seen, wire| {
        wire.answer(
            200,
            "text/plain",
            if seen.line == "GET /llms.txt" { "- [Zoo](zoo.md)" } else { "Zebras." },
        );
    });
    let list = format!("{}/llms.txt", site.url.replace("//", "//hidden@"));
    let mut server = Stdio::start(&mut toolyard(&["api", "stdio", &list]));
    let found = search(&mut server, "search_docs__127-0-0-1", "zebras");
    assert_eq!(found["passages"][0]["url"], format!("{}/zoo.md", site.url));
}
