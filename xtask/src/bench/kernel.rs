//! The kernel and its HTTP transport beside rmcp's, serving the same tools.

use std::path::Path;

use tokio::process::Command;

use super::{
    Arguments,
    client::{self, Client},
    echo::TOKEN,
    process::{Process, free_port},
    table::{Table, median},
};

const SUBJECTS: [&str; 2] = ["echo_toolyard", "echo_rmcp"];
const CONNECTIONS: usize = 16;
const RUNS: usize = 3;
const SESSIONS: u32 = 5000;
const CALL: (&str, &str) = ("tools/call", r#"{"name":"echo_0","arguments":{"text":"echo_me"}}"#);

pub(super) async fn run(built: &Path, arguments: &Arguments) -> anyhow::Result<()> {
    let subjects = &SUBJECTS[..if arguments.alone { 1 } else { 2 }];
    let table = Table::start("Over HTTP", &["Toolyard", "rmcp"][..subjects.len()], 1);
    let jobs = [("Echo call", 1, CALL), ("List of 1,000 tools", 1000, ("tools/list", "{}"))];
    for ((job, tools, request), mode) in
        jobs.into_iter().flat_map(|job| [(job, "stateless"), (job, "sessions")])
    {
        let mut runs = vec![Vec::new(); subjects.len()];
        for _ in 0..RUNS {
            for (subject, runs) in subjects.iter().zip(&mut runs) {
                let (process, mut clients) = start(&built.join(subject), tools, mode, CONNECTIONS).await?;
                let load = async |end| client::repeat(&mut clients, request, "echo_", end).await;
                runs.push(process.cpu_per_call(arguments.window() / 2, load).await?);
            }
        }
        table.row(
            &format!("{job}, {mode}, CPU µs"),
            &runs.into_iter().map(|runs| Some(median(runs))).collect::<Vec<_>>(),
        );
    }
    let mut sizes = Vec::new();
    for subject in subjects {
        let (process, mut clients) = start(&built.join(subject), 1, "sessions", 1).await?;
        let before = process.memory("VmRSS")?;
        for _ in 0..SESSIONS {
            clients[0].initialize().await?;
            clients[0].request(CALL.0, CALL.1).await?;
        }
        sizes.push(Some((process.memory("VmRSS")? - before) * 1024.0 / f64::from(SESSIONS)));
    }
    table.row("Idle session, KiB", &sizes);
    Ok(())
}

async fn start(
    program: &Path,
    tools: usize,
    mode: &str,
    connections: usize,
) -> anyhow::Result<(Process, Vec<Client>)> {
    let (port, mut command) = (free_port()?, Command::new(program));
    command.args([&port.to_string(), &tools.to_string(), mode]);
    let (process, mut clients) = (Process::listening(command, port).await?, Vec::new());
    for _ in 0..connections {
        let mut client = Client::http(port, Some(TOKEN)).await?;
        client.initialize().await?;
        clients.push(client);
    }
    Ok((process, clients))
}
