//! `toolyard api` beside three other servers for OpenAPI documents.

use std::{
    path::{Path, PathBuf},
    process::Stdio,
    time::Instant,
};

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use tokio::process::Command;

use super::{
    Arguments,
    client::{self, Client},
    process::{Process, free_port},
    server::milliseconds,
    table::{Table, median},
    upstream,
};
use crate::programs::Programs;

/// Among the Node packages.
pub(super) const GITHUB: &str = "@octokit/openapi/generated/api.github.com.json";
const STARTS: usize = 7;
const CONNECTIONS: usize = 8;

enum Server {
    Toolyard(PathBuf),
    Ivotoby { node: PathBuf, script: PathBuf },
    FastMcp(PathBuf),
    RmcpOpenApi(PathBuf),
}

struct Document {
    name: &'static str,
    path: PathBuf,
    operations: usize,
    /// The operation to call, by the letters of its id.
    operation: &'static str,
    arguments: Value,
}

struct Start {
    milliseconds: f64,
    mebibytes: f64,
    list_bytes: f64,
}

pub(super) async fn run(built: &Path, programs: &Programs<'_>, arguments: &Arguments) -> anyhow::Result<()> {
    let modules = programs.node_peers()?;
    let documents = [
        Document {
            name: "Petstore",
            path: modules.join("@readme/oas-examples/3.0/json/petstore.json"),
            operations: 20,
            operation: "getpetbyid",
            arguments: json!({"petId": 1}),
        },
        Document {
            name: "GitHub",
            path: modules.join(GITHUB),
            operations: 1234,
            operation: "gitignoregettemplate",
            arguments: json!({"name": "Rust"}),
        },
    ];
    let mut servers = vec![Server::Toolyard(built.join("toolyard"))];
    if !arguments.alone {
        let script = modules.join("@ivotoby/openapi-mcp-server/bin/mcp-server.js");
        servers.push(Server::Ivotoby { node: programs.conda()?.join("node"), script });
        servers.push(Server::FastMcp(programs.python()?.join("python")));
        servers.push(Server::RmcpOpenApi(programs.rust_peers()?.join("rmcp-openapi-server")));
    }
    let (names, api): (Vec<_>, _) = (servers.iter().map(Server::name).collect(), upstream::start().await?);

    let table = Table::start("Start to first `tools/list`", &names, 2);
    for document in &documents {
        let mut starts = Vec::new();
        for server in &servers {
            starts.push(server.start(document, &api).await.context(server.name())?);
        }
        let column =
            |figure: fn(&Start) -> f64| starts.iter().map(|start| Some(figure(start))).collect::<Vec<_>>();
        table.row(&format!("{}, ms", document.name), &column(|start| start.milliseconds));
        table.row(&format!("{}, peak MiB", document.name), &column(|start| start.mebibytes));
        table.row(&format!("{}, list kB", document.name), &column(|start| start.list_bytes / 1e3));
    }
    let table = Table::start("Server CPU for a call, µs", &names, 2);
    for (transport, over_http) in [("stdio", false), ("HTTP", true)] {
        for document in &documents {
            let mut figures = Vec::new();
            for server in &servers {
                figures.push(match server.has_stdio() || over_http {
                    true => Some(
                        server
                            .cpu_per_call(document, &api, over_http, arguments)
                            .await
                            .context(server.name())?,
                    ),
                    false => None,
                });
            }
            table.row(&format!("{}, {transport}", document.name), &figures);
        }
    }
    Ok(())
}

impl Server {
    fn name(&self) -> &'static str {
        match self {
            Self::Toolyard(_) => "Toolyard",
            Self::Ivotoby { .. } => "ivotoby",
            Self::FastMcp(_) => "FastMCP",
            Self::RmcpOpenApi(_) => "rmcp-openapi",
        }
    }

    fn has_stdio(&self) -> bool {
        !matches!(self, Self::RmcpOpenApi(_))
    }

    /// With a port it serves HTTP, statelessly if it can; without, stdio.
    fn command(&self, document: &Path, api: &str, port: Option<u16>) -> Command {
        let port = port.map(|port| port.to_string());
        let (Self::Toolyard(program)
        | Self::Ivotoby { node: program, .. }
        | Self::FastMcp(program)
        | Self::RmcpOpenApi(program)) = self;
        let mut command = Command::new(program);
        match (self, port.as_deref()) {
            (Self::Toolyard(_), None) => {
                command.args(["api", "stdio"]).arg(document).args(["--base-url", api])
            }
            (Self::Toolyard(_), Some(port)) => {
                command.arg("api").arg(document).args(["--base-url", api, "--stateless", "--port", port])
            }
            (Self::Ivotoby { script, .. }, port) => (command.arg(script).arg("--openapi-spec").arg(document))
                .args(["--api-base-url", api, "--disable-abbreviation", "--verbose", "false"])
                .args(
                    port.iter()
                        .flat_map(|port| ["--transport", "http", "--host", "127.0.0.1", "--port", port]),
                ),
            (Self::FastMcp(_), port) => (command
                .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/fastmcp_server.py")))
            .arg(document)
            .arg(api)
            .args(port)
            .envs([("FASTMCP_CHECK_FOR_UPDATES", "off"), ("FASTMCP_TELEMETRY_MODE", "off")]),
            (Self::RmcpOpenApi(_), port) => command
                .arg(document)
                .args(["--base-url", api, "--bind-address", "127.0.0.1", "--port"])
                .args(port),
        };
        command
    }

    async fn connect(
        &self,
        document: &Document,
        api: &str,
        connections: Option<usize>,
    ) -> anyhow::Result<(Process, Vec<Client>)> {
        let port = connections.map(|_| free_port()).transpose()?;
        let mut command = self.command(&document.path, api, port);
        let mut clients = Vec::new();
        let process = if let Some((port, connections)) = port.zip(connections) {
            let process = Process::listening(command, port).await?;
            for _ in 0..connections {
                clients.push(Client::http(port, None).await?);
            }
            process
        } else {
            command.stdout(Stdio::piped());
            let mut process = Process::start(command)?;
            clients.push(Client::stdio(&mut process)?);
            process
        };
        for client in &mut clients {
            client.initialize().await?;
        }
        Ok((process, clients))
    }

    async fn start(&self, document: &Document, api: &str) -> anyhow::Result<Start> {
        let (mut times, mut peaks, mut list_bytes) = (Vec::new(), Vec::new(), 0.0);
        for _ in 0..STARTS {
            let started = Instant::now();
            let (mut process, mut clients) =
                self.connect(document, api, (!self.has_stdio()).then_some(1)).await?;
            let list = clients[0].request("tools/list", "{}").await?;
            times.push(milliseconds(started));
            peaks.push(process.memory("VmHWM")?);
            process.0.kill().await?;
            list_bytes = list.len() as f64;
            let listed = client::result(&list)?["tools"].as_array().map_or(0, Vec::len);
            ensure!(listed == document.operations, "{listed} tools for {} operations", document.operations);
        }
        Ok(Start { milliseconds: median(times), mebibytes: median(peaks), list_bytes })
    }

    async fn cpu_per_call(
        &self,
        document: &Document,
        api: &str,
        over_http: bool,
        arguments: &Arguments,
    ) -> anyhow::Result<f64> {
        let (process, mut clients) = self.connect(document, api, over_http.then_some(CONNECTIONS)).await?;
        let list = client::result(&clients[0].request("tools/list", "{}").await?)?;
        let mut names =
            list["tools"].as_array().into_iter().flatten().filter_map(|tool| tool["name"].as_str());
        let is_wanted = |name: &&str| {
            name.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase() == document.operation
        };
        let call =
            json!({"name": names.find(is_wanted).context("no such tool")?, "arguments": document.arguments})
                .to_string();
        let load = async |end| client::repeat(&mut clients, ("tools/call", &call), upstream::MARK, end).await;
        process.cpu_per_call(arguments.window(), load).await
    }
}
