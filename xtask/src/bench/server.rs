//! A server with a client, for timing single calls.

use std::time::Instant;

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use tokio::process::Command;

use super::{
    client::{self, Client},
    process::{Process, free_port},
    table::median,
};

pub(super) struct Server {
    pub(super) process: Process,
    client: Client,
}

pub(super) fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1e3
}

impl Server {
    /// On stdio; or over HTTP, with the arguments that `http` gives for a port.
    pub(super) async fn start<const N: usize>(
        mut command: Command,
        http: Option<impl FnOnce(u16) -> [String; N]>,
    ) -> anyhow::Result<Self> {
        let (process, mut client) = if let Some(arguments) = http {
            let port = free_port()?;
            command.args(arguments(port));
            (Process::listening(command, port).await?, Client::http(port, None).await?)
        } else {
            let mut process = Process::start(command)?;
            let client = Client::stdio(&mut process)?;
            (process, client)
        };
        client.initialize().await?;
        Ok(Self { process, client })
    }

    async fn ask(&mut self, tool: &str, arguments: Value) -> anyhow::Result<(f64, Value)> {
        let (params, started) = (json!({"name": tool, "arguments": arguments}).to_string(), Instant::now());
        let reply = self.client.request("tools/call", &params).await?;
        let (took, result) = (milliseconds(started), client::result(&reply)?);
        ensure!(
            result.is_object() && result["isError"] != true,
            "{tool} failed: {}",
            String::from_utf8_lossy(&reply)
        );
        Ok((took, result))
    }

    pub(super) async fn call(&mut self, tool: &str, arguments: Value) -> anyhow::Result<Value> {
        let (_, result) = self.ask(tool, arguments).await?;
        Ok(serde_json::from_str(result["content"][0]["text"].as_str().context("no text")?)?)
    }

    /// The median time of `runs` calls, in milliseconds.
    pub(super) async fn time(
        &mut self,
        runs: usize,
        tool: &str,
        arguments: impl Fn(usize) -> Value,
    ) -> anyhow::Result<f64> {
        let mut times = Vec::new();
        for run in 0..runs {
            times.push(self.ask(tool, arguments(run)).await?.0);
        }
        Ok(median(times))
    }
}
