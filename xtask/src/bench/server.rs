//! A server with a client, for timing single calls.

use std::{
    collections::HashMap,
    ops::{Deref, DerefMut},
    time::{Duration, Instant},
};

use anyhow::ensure;
use serde_json::{Value, json};
use tokio::process::Command;

use super::{
    client::{self, Client},
    process::{Process, free_port},
    table::median,
};

pub(super) struct Server {
    pub(super) process: Process,
    caller: Caller,
}

/// A client that has shaken hands.
pub(super) struct Caller {
    client: Client,
    pub(super) calls: usize,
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
        let (process, client) = if let Some(arguments) = http {
            let port = free_port()?;
            command.args(arguments(port));
            (Process::listening(command, port).await?, Client::http(port, None).await?)
        } else {
            let mut process = Process::start(command)?;
            let client = Client::stdio(&mut process)?;
            (process, client)
        };
        Ok(Self { process, caller: Caller::greet(client).await? })
    }
}

impl Deref for Server {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.caller
    }
}

impl DerefMut for Server {
    fn deref_mut(&mut self) -> &mut Caller {
        &mut self.caller
    }
}

impl Caller {
    pub(super) async fn greet(mut client: Client) -> anyhow::Result<Self> {
        client.initialize().await?;
        Ok(Self { client, calls: 0 })
    }

    /// Whether each tool only reads.
    pub(super) async fn tools(&mut self) -> anyhow::Result<HashMap<String, bool>> {
        let listed = client::result(&self.client.request("tools/list", "{}").await?)?;
        let entry =
            |tool: &Value| Some((tool["name"].as_str()?.into(), tool["annotations"]["readOnlyHint"] == true));
        Ok(listed["tools"].as_array().into_iter().flatten().filter_map(entry).collect())
    }

    /// The milliseconds that a call takes, and its answer if that is JSON.
    pub(super) async fn timed(&mut self, tool: &str, arguments: Value) -> anyhow::Result<(f64, Value)> {
        let (params, started) = (json!({"name": tool, "arguments": arguments}).to_string(), Instant::now());
        let reply = self.client.request("tools/call", &params).await?;
        let (took, result) = (milliseconds(started), client::result(&reply)?);
        ensure!(
            result.is_object() && result["isError"] != true,
            "{tool} failed: {:.600}",
            String::from_utf8_lossy(&reply)
        );
        self.calls += 1;
        Ok((
            took,
            serde_json::from_str(result["content"][0]["text"].as_str().unwrap_or_default())
                .unwrap_or_default(),
        ))
    }

    pub(super) async fn call(&mut self, tool: &str, arguments: Value) -> anyhow::Result<Value> {
        Ok(self.timed(tool, arguments).await?.1)
    }

    /// Waits until Godot's editor has connected and scanned the project.
    pub(super) async fn await_editor(&mut self) -> anyhow::Result<()> {
        let started = Instant::now();
        while !self.call("editor.status.get", json!({})).await.is_ok_and(|status| status["scanning"] == false)
        {
            ensure!(started.elapsed().as_secs() < 300, "the editor did not connect");
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
        Ok(())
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
            times.push(self.timed(tool, arguments(run)).await?.0);
        }
        Ok(median(times))
    }
}
