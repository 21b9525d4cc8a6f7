//! A thousand callers at once for a minute, each with its own session and bearer. Every answer must
//! show its own caller's bearer and argument.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use futures_util::future::try_join_all;
use serde_json::json;
use tokio::process::Command;

use super::{
    client::{self, Client},
    process::{Process, free_port},
    upstream,
};

const CALLERS: usize = 1000;
const STAGES: u32 = 6;
const STAGE: Duration = Duration::from_secs(10);

pub(super) async fn run(built: &Path) -> anyhow::Result<()> {
    let (port, mut command) = (free_port()?, Command::new(built.join("toolyard")));
    let document = concat!(env!("CARGO_MANIFEST_DIR"), "/../src/demo/openapi.yaml");
    command.args(["api", document, "--base-url", &upstream::start().await?, "--port", &port.to_string()]);
    let (process, mut callers) = (Process::listening(command, port).await?, Vec::new());
    for n in 1..=CALLERS {
        let mut client = Client::http(port, Some(&format!("caller-{n}"))).await?;
        client.initialize().await?;
        let call = json!({"name": "getItem", "arguments": {"id": n}}).to_string();
        callers.push(([client], call, format!("<Bearer caller-{n} /items/{n}>")));
    }
    println!(
        "\n| {CALLERS} connections, after | Calls, none failed or crossed | Resident MiB |\n|---|--:|--:|"
    );
    let mut calls = 0;
    for stage in 1..=STAGES {
        let end = Instant::now() + STAGE;
        let each = callers
            .iter_mut()
            .map(|(client, call, own)| client::repeat(client, ("tools/call", call), own, end));
        calls += try_join_all(each).await?.into_iter().sum::<u32>();
        println!("| {:?} | {calls} | {:.1} |", STAGE * stage, process.memory("VmRSS")?);
    }
    Ok(())
}
