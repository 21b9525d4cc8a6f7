//! The official clients, through Toolyard, to a real Gitea, by the document that it serves.

use std::{
    os::unix::{fs::chown, process::CommandExt},
    process::{Command, Stdio},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use crate::{
    installed, node, output,
    support::{self, Http, Process, free_port, text, toolyard},
};

const NOBODY: u32 = 65534;

struct Gitea {
    _process: Process,
    _home: tempfile::TempDir,
    url: String,
    token: String,
}

impl Gitea {
    fn start() -> Self {
        let (home, port) = (tempfile::tempdir().unwrap(), free_port());
        let (path, url) = (home.path(), format!("http://127.0.0.1:{port}"));
        let settings = format!(
            "[server]\nHTTP_ADDR=127.0.0.1\nHTTP_PORT={port}\nROOT_URL={url}\nOFFLINE_MODE=true\nDISABLE_SSH=true\n\
             [database]\nDB_TYPE=sqlite3\n[security]\nINSTALL_LOCK=true\n[cron.update_checker]\nENABLED=false\n"
        );
        std::fs::write(path.join("app.ini"), settings).unwrap();
        // Gitea will not run as root, and another user may not reach the installed copy.
        std::fs::copy(installed("conda/bin/gitea"), path.join("gitea")).unwrap();
        let user = rustix::process::geteuid().is_root().then_some(NOBODY);
        [path, &path.join("app.ini")].iter().for_each(|path| chown(path, user, user).unwrap());
        let gitea = |arguments: &str| {
            let mut command = Command::new(path.join("gitea"));
            command
                .env_clear()
                .env("PATH", "/usr/local/bin:/usr/bin:/bin")
                .env("HOME", path)
                .env("USER", "gitea")
                .current_dir(path);
            command
                .arg("--work-path")
                .arg(path)
                .arg("--config")
                .arg(path.join("app.ini"))
                .args(arguments.split(' '));
            if let Some(user) = user {
                command.uid(user).gid(user);
            }
            command
        };
        output(&mut gitea("migrate"));
        output(&mut gitea(
            "admin user create --username owner --email owner@example.com --random-password --must-change-password=false",
        ));
        let token =
            output(&mut gitea("admin user generate-access-token --username owner --scopes all --raw"))
                .trim()
                .to_owned();
        let mut process = Process::start(gitea("web").stdout(Stdio::null()));
        process.until(|_| std::net::TcpStream::connect(("127.0.0.1", port)).ok());
        Self { _process: process, _home: home, url, token }
    }

    /// Has `client` make the journey over each transport, in each `(era, revision)`.
    fn journeys(&self, client: impl Fn() -> Command, eras: &[(&str, &str)]) {
        let document = format!("{}/swagger.v1.json", self.url);
        let server = Http::start(&mut toolyard(&["api", &document, "--port", "0"]));
        let bytes: Vec<u8> = (0..=255).cycle().take(70_000).collect();
        for (era, revision) in eras {
            for url in [None, Some(server.url())] {
                let repo = format!("{era}-{}", if url.is_some() { "http" } else { "stdio" });
                let issue = json!({"owner": "owner", "repo": repo, "index": 1});
                let and = |more: Value| {
                    issue
                        .as_object()
                        .unwrap()
                        .clone()
                        .into_iter()
                        .chain(more.as_object().unwrap().clone())
                        .collect::<Value>()
                };
                let calls = json!([
                    ["createCurrentUserRepo", {"name": repo, "private": true}],
                    ["issueCreateIssue", {"owner": "owner", "repo": repo, "title": "Café \"menu\"", "body": "a & b\n"}],
                    ["issueCreateIssueAttachment", and(json!({"attachment": {"base64": BASE64_STANDARD.encode(&bytes), "filename": "all bytes.zip"}}))],
                    ["repoGet", {"owner": "owner", "repo": repo}],
                    ["issueGetIssue", issue],
                    ["issueListIssueAttachments", issue],
                ]);
                let plan = json!({"era": era, "url": url, "command": env!("CARGO_BIN_EXE_toolyard"), "args": ["api", "stdio", document], "token": self.token, "calls": calls});
                let report: Value =
                    serde_json::from_str(&output(client().env("PLAN", plan.to_string()))).unwrap();
                assert_eq!((&report["revision"], &report["tools"]), (&json!(revision), &json!(467)));
                assert!(
                    report["page"]
                        .as_str()
                        .unwrap()
                        .contains("`GET /repos/{owner}/{repo}/issues/{index}/assets`")
                );

                let answer = |n: usize| {
                    serde_json::from_str::<Value>(report["answers"][n].as_str().unwrap())
                        .unwrap_or_else(|_| panic!("{report}"))
                };
                assert_eq!((&answer(3)["name"], &answer(3)["private"]), (&json!(repo), &json!(true)));
                assert_eq!(
                    (&answer(4)["title"], &answer(4)["body"]),
                    (&json!("Café \"menu\""), &json!("a & b\n"))
                );
                assert_eq!(answer(5)[0]["name"], "all bytes.zip");
                let download = server
                    .client
                    .get(answer(5)[0]["browser_download_url"].as_str().unwrap())
                    .bearer_auth(&self.token);
                assert!(download.send().unwrap().bytes().unwrap() == bytes);
            }
        }
    }
}

#[test]
#[ignore = "needs Gitea and Node"]
fn the_typescript_clients_create_and_read_back() {
    let client = || {
        let mut node = node();
        node.args(["--input-type=module", "--eval", include_str!("clients/journey.mjs")]);
        node
    };
    Gitea::start()
        .journeys(client, &[("sdk1", "2025-11-25"), ("legacy", "2025-11-25"), ("auto", "2026-07-28")]);
}

#[test]
#[ignore = "needs Gitea and Python"]
fn the_python_client_creates_and_reads_back() {
    let client = || {
        let mut python = Command::new(installed("python/bin/python"));
        python.args(["-c", include_str!("clients/journey.py")]);
        python
    };
    Gitea::start().journeys(client, &[("legacy", "2025-11-25"), ("auto", "2026-07-28")]);
}

#[test]
#[ignore = "needs Gitea"]
fn tool_search_alone_creates_and_reads_back() {
    let gitea = Gitea::start();
    let mut command = toolyard(&["api", "stdio", &format!("{}/swagger.v1.json", gitea.url), "--tool-search"]);
    let mut server = support::Stdio::start(command.env("XYD_API_TOKEN", &gitea.token));
    let mut ask = |tool: &str, arguments: Value| {
        let reply = server.call(tool, arguments);
        serde_json::from_str::<Value>(text(&reply)).unwrap_or_else(|_| panic!("{reply}"))
    };
    let mut step = |query: &str, name: &str, arguments: Value, select: &str| {
        let found = ask("search_tools", json!({"query": query}));
        let tool = found["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == name);
        let caller = if tool.expect(query)["read_only"] == true { "call_read_tool" } else { "call_tool" };
        let inputs = ask("describe_tool", json!({"name": name}))["inputSchema"]["properties"].take();
        assert!(arguments.as_object().unwrap().keys().all(|key| inputs[key].is_object()));
        ask(caller, json!({"name": name, "arguments": arguments, "select": select}))
    };
    let (repo, issue) =
        (json!({"name": "menu", "private": true}), json!({"owner": "owner", "repo": "menu", "index": 1}));
    assert_eq!(step("create a repository", "createCurrentUserRepo", repo, "private"), true);
    let new = json!({"owner": "owner", "repo": "menu", "title": "Café", "body": "a & b\n"});
    assert_eq!(step("open a new issue", "issueCreateIssue", new, "number"), 1);
    let mut upload = issue.clone();
    upload["attachment"] = json!({"base64": BASE64_STANDARD.encode([0, 255, 7]), "filename": "a.zip"});
    step("attach a file to an issue", "issueCreateIssueAttachment", upload, "id");
    assert_eq!(
        step("get an issue", "issueGetIssue", issue.clone(), "[title, body]"),
        json!(["Café", "a & b\n"])
    );
    let listed =
        step("list the attachments of an issue", "issueListIssueAttachments", issue, "[].[name, size]");
    assert_eq!(listed, json!([["a.zip", 3]]));
}
