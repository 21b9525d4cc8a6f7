//! Command lines with fixed ports and public addresses, each in a network of its own that nothing can reach.
#![cfg(target_os = "linux")]

use std::process::{Command, Stdio};

use crate::{
    output,
    support::{MockApi, Process, Samples},
};

const HELLO: &str = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}"#;

/// A server whose machine has loopback and the address 192.0.2.10.
struct Isolated(Process);

impl Isolated {
    fn start(samples: &Samples, line: &str) -> Self {
        let path = format!("{}:{}", samples.path("bin").display(), std::env::var("PATH").unwrap());
        let script = format!("ip link set lo up && ip address add 192.0.2.10/32 dev lo && exec env {line}");
        let mut command = Command::new("unshare");
        command.args(["-rn", "sh", "-c", &script]).env_clear().env("PATH", path).stdout(Stdio::null());
        let mut process = Process::start(samples.host(&mut command).stdin(Stdio::piped()));
        process.until(|process| {
            (process.log().contains("/mcp") || line.contains(" stdio ") && process.log().contains("tools"))
                .then_some(())
        });
        Self(process)
    }

    /// The status line, headers and body that curl gets.
    fn curl(&self, arguments: &str) -> String {
        let mut command = Command::new("nsenter");
        command.args(["-U", "-n", "--preserve-credentials", "-t", &self.0.child.id().to_string()]);
        output(command.args(["curl", "-si", "--noproxy", "*"]).args(shlex::split(arguments).unwrap()))
    }

    fn post(&self, arguments: &str, body: &str) -> String {
        self.curl(&format!("-X POST {arguments} -H 'Content-Type: application/json' -d '{body}'"))
    }
}

fn linked() -> Samples {
    let samples = Samples::new();
    samples.run("link bin");
    samples.write("designs/.keep", "");
    samples
}

#[track_caller]
fn holds(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no {part} in {text}"));
}

#[test]
#[ignore = "needs unshare, ip and curl"]
fn xyds_command_lines_work() {
    let samples = linked();
    holds(
        &Isolated::start(&samples, "xyd-mcp-server ./openapi.yaml").post("http://localhost:3000/mcp", HELLO),
        &["200 OK", "mcp-session-id"],
    );
    let server = Isolated::start(
        &samples,
        "xyd-mcp-server http ./openapi.yaml --stateless --path /mcp --path /v1/mcp",
    );
    for answer in ["/mcp", "/v1/mcp"].map(|path| server.post(&format!("http://localhost:3000{path}"), HELLO))
    {
        assert!(
            answer.contains("200 OK")
                && answer.contains("application/json")
                && !answer.contains("mcp-session-id")
        );
    }
    let server = Isolated::start(&samples, "XYD_API_TOKEN=t xyd-mcp-server stdio ./openapi.yaml --read-only");
    holds(&server.0.log(), &["$XYD_API_TOKEN", "2 read, 0 write"]);
}

#[test]
#[ignore = "needs unshare, ip and curl"]
fn openpencils_command_lines_work() {
    let samples = linked();
    let (designs, usual) = (samples.path("designs").display().to_string(), "http://localhost:3100");
    let (root, token) =
        (format!("OPENPENCIL_MCP_ROOT={designs}"), "OPENPENCIL_MCP_AUTH_TOKEN=my-secret-token");
    let unit = format!("PORT=3100 HOST=127.0.0.1 {root} {token}");
    for (variables, asked, said) in [
        ("", format!("{usual}/health"), r#""authRequired":false,"evalEnabled":false"#),
        ("PORT=8080", "http://localhost:8080/health".into(), "200 OK"),
        ("PORT=3200", "http://localhost:3200/health".into(), "200 OK"),
        ("HOST=0.0.0.0", "http://192.0.2.10:3100/health".into(), "200 OK"),
        ("HOST=0.0.0.0 PORT=3100", "http://192.0.2.10:3100/health".into(), "200 OK"),
        (&root, format!("{usual}/health"), &designs),
        (token, format!("{usual}/mcp -d '{HELLO}'"), "401"),
        (token, format!("{usual}/mcp --json '{HELLO}' -H 'Authorization: Bearer my-secret-token'"), "200 OK"),
        (token, format!("{usual}/mcp --json '{HELLO}' -H 'x-mcp-token: my-secret-token'"), "200 OK"),
        (
            &unit,
            format!("{usual}/health -H 'Host: mcp.example.com' -H 'X-Real-IP: 192.0.2.1'"),
            r#""authRequired":true"#,
        ),
        (
            "OPENPENCIL_MCP_CORS_ORIGIN=https://app.example.com",
            format!("{usual}/health -H 'Origin: https://app.example.com'"),
            "access-control-allow-origin: https://app.example.com",
        ),
    ] {
        holds(&Isolated::start(&samples, &format!("{variables} openpencil-mcp-http")).curl(&asked), &[said]);
    }

    samples.draw("design.fig");
    let (server, url) = (Isolated::start(&samples, "openpencil-mcp-http"), format!("{usual}/mcp"));
    let call = |name, arguments| crate::support::call(name, arguments).to_string();
    holds(&server.post(&url, &call("new_document", serde_json::json!({}))), &["document_id"]);
    let greeted = server.post(&url, HELLO);
    let session = greeted.lines().find(|line| line.starts_with("mcp-session-id: ")).unwrap();
    let open = call("open_file", serde_json::json!({"path": samples.path("design.fig")}));
    holds(&server.post(&format!("{url} -H '{session}'"), &open), &["200 OK", "currentPage"]);
}

#[test]
#[ignore = "needs unshare, ip and curl"]
fn godot_mcps_command_lines_work() {
    let (samples, serve) = (linked(), "godot-mcp serve --project my-game --profile full");
    let (url, token) = ("http://192.0.2.10:8765/mcp", "GODOT_MCP_LAN_TOKEN=chosen");
    let server = Isolated::start(&samples, &format!("{serve} --http 0.0.0.0:8765"));
    holds(&server.post(url, HELLO), &["200 OK"]);
    holds(
        &server.0.log(),
        &[
            "listening on 0.0.0.0:8765, every interface",
            "this host: http://127.0.0.1:8765/mcp",
            "other hosts: http://",
            "warning: no token",
        ],
    );

    let open = "transport = 'http'\n[http]\nbind = '0.0.0.0:8765'\nmode = 'open'\n";
    samples.write("lan.toml", format!("{open}host = '192.0.2.10:8765'\norigin = 'http://192.0.2.10:8765'\n[http.token.env]\nvar = 'GODOT_MCP_LAN_TOKEN'"));
    for flags in ["--http 0.0.0.0:8765 --http-token-env GODOT_MCP_LAN_TOKEN", "--config lan.toml"] {
        let server = Isolated::start(&samples, &format!("{token} {serve} {flags}"));
        holds(&server.post(url, HELLO), &["401"]);
        holds(
            &server.post(
                &format!(
                    "{url} -H 'authorization: Bearer chosen' -H 'accept: application/json, text/event-stream'"
                ),
                HELLO,
            ),
            &["200 OK"],
        );
        assert!(!server.0.log().contains("warning"));
    }
    samples.write("mixed.toml", format!("{open}[http.local_secret.env]\nvar = 'GODOT_MCP_LAUNCH_SECRET'"));
    samples.fails("godot serve --project my-game --config mixed.toml", 2, "local_secret");
}

#[test]
#[ignore = "needs script"]
fn a_slow_start_shows_progress_on_a_terminal_alone() {
    let samples = Samples::with(MockApi::with(|_, wire| {
        std::thread::sleep(std::time::Duration::from_secs(1));
        wire.answer(200, "application/yaml", crate::support::PETS);
    }));
    let line = format!("tools api {}/slow.yaml", samples.api.url);
    let mut terminal = Command::new("script");
    terminal.args([
        "-qec",
        &format!("stty cols 120; {} {line}", env!("CARGO_BIN_EXE_toolyard")),
        "/dev/null",
    ]);
    holds(
        &output(terminal.env_clear().env("TERM", "xterm").env("PATH", "/usr/bin:/bin")),
        &["reading http://", "listPets"],
    );
    assert_eq!(samples.attempt(&line).2, "");
}
