//! Mixed load on all three toolsets in one process, with what the process holds at the end of each minute.

use std::{
    fs,
    time::{Duration, Instant},
};

use anyhow::ensure;
use futures_util::future::try_join_all;
use serde_json::{Value, json};

use super::{
    client::Client,
    godot,
    process::{Process, free_port},
    server::Caller,
};

const STAGES: u32 = 10;
const CARD: &str = r##"<Frame flex="col" p={12} gap={4} bg="#fff" shadow="0 2 8 #0003">{[1, 2, 3].map(n => <Text>Line {n}</Text>)}</Frame>"##;

pub(super) async fn run(bench: &godot::Bench, length: Duration) -> anyhow::Result<()> {
    let (port, mut command) = (free_port()?, bench.command(&bench.toolyard));
    fs::write(bench.folder.join("soak.toml"), format!("godot_binary = {:?}\n", bench.godot))?;
    command.current_dir(&bench.folder).args([
        "demo",
        "--dir",
        "samples",
        "--profile",
        "full",
        "--config",
        "soak.toml",
    ]);
    command.args(["--state-dir", "state", "--session-idle-timeout", "5", "--port", &port.to_string()]);
    let process = Process::listening(command, port).await?;
    println!(
        "\n| Mixed load, after | Calls, none failed | Resident MiB | Descriptors | Threads | Child processes |\n|---|{}",
        "--:|".repeat(5)
    );
    let mut calls = 0;
    for stage in 1..=STAGES {
        let end = Instant::now() + length / STAGES;
        let each = ["/mcp", "/mcp", "/design/mcp", "/design/mcp", "/godot/mcp", "/godot/mcp"]
            .into_iter()
            .enumerate();
        calls += try_join_all(each.map(|(worker, path)| work(port, path, worker, end)))
            .await?
            .iter()
            .sum::<usize>();
        let (memory, threads) = (process.memory("VmRSS")?, process.count("task")?);
        println!(
            "| {:?} | {calls} | {memory:.1} | {} | {threads} | {} |",
            length / STAGES * stage,
            process.count("fd")?,
            process.children()?
        );
    }
    Ok(())
}

/// Visits in a session of its own each time, as clients that come and go do.
async fn work(port: u16, path: &'static str, worker: usize, end: Instant) -> anyhow::Result<usize> {
    let mut calls = 0;
    while Instant::now() < end {
        let mut caller = Caller::greet(Client::http_at(port, path, None).await?).await?;
        match worker {
            0 | 1 => api(&mut caller).await?,
            2 | 3 => design(&mut caller, worker).await?,
            4 => edit(&mut caller).await?,
            _ => play(&mut caller).await?,
        }
        calls += caller.calls;
        // Or the callers of the API would use up the sessions.
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    Ok(calls)
}

async fn api(caller: &mut Caller) -> anyhow::Result<()> {
    for _ in 0..25 {
        let id = caller.call("addItem", json!({"name": "Rake"})).await?["id"].take();
        caller.call("listItems", json!({})).await?;
        caller.timed("removeItem", json!({"id": id})).await?;
    }
    Ok(())
}

async fn design(caller: &mut Caller, worker: usize) -> anyhow::Result<()> {
    caller.call("open_file", json!({"path": "shed.fig"})).await?;
    let id = caller.call("render", json!({"jsx": CARD})).await?["id"].take();
    let calls: [(&str, Value); 5] = [
        ("set_fill", json!({"id": id, "color": "#0af"})),
        ("export_image", json!({})),
        ("get_html", json!({"id": id})),
        ("undo", json!({})),
        ("save_file", json!({"path": format!("copy-{worker}.fig")})),
    ];
    for (tool, arguments) in calls {
        caller.call(tool, arguments).await?;
    }
    // Half of the documents are left for the server to close.
    if worker == 2 {
        caller.call("close_document", json!({})).await?;
    }
    Ok(())
}

async fn edit(caller: &mut Caller) -> anyhow::Result<()> {
    for z_index in [1, 2] {
        let operation =
            json!({"op": "set_property", "node": "Player", "property": "z_index", "value": z_index});
        caller.call("scene.batch.apply", json!({"path": "main.tscn", "operations": [operation]})).await?;
        ensure!(
            caller.call("project.validate", json!({})).await?["data"]["valid"] == true,
            "the game is broken"
        );
    }
    Ok(())
}

async fn play(caller: &mut Caller) -> anyhow::Result<()> {
    caller.call("script.check", json!({"script": "main.gd"})).await?;
    caller.call("project.run.start", json!({"display": "headless"})).await?;
    caller.call("input.action.send", json!({"action": "move_right", "holdMs": 100})).await?;
    caller.call("runtime.tree.get", json!({})).await?;
    caller.call("project.run.stop", json!({})).await.map(drop)
}
