//! Tool search on four large APIs: how often a task finds its operation, and how fast. Also the start on
//! a large GraphQL schema.

use std::{path::Path, process::Stdio, time::Instant};

use anyhow::Context;
use serde_json::{Value, json};
use tokio::process::Command;

use super::{
    api::GITHUB,
    client::{self, Client},
    process::Process,
    server::milliseconds,
    table::median,
    upstream,
};
use crate::programs::Programs;

const TASKS: &str = include_str!("search-tasks.tsv");

pub(super) async fn run(built: &Path, programs: &Programs<'_>, apis: &Path) -> anyhow::Result<()> {
    let documents = [
        ("GitHub", programs.node_peers()?.join(GITHUB)),
        ("Stripe", apis.join("stripe/spec3.yaml")),
        ("Kubernetes", apis.join("kubernetes/swagger.json")),
        ("Gitea", apis.join("gitea/swagger.v1.json")),
    ];
    let tasks = TASKS.lines().filter(|line| !line.starts_with('#')).map(|line| line.split('\t').collect());
    let (tasks, api): (Vec<Vec<_>>, _) = (tasks.collect(), upstream::start().await?);
    println!("\n| Tool search | In the first five, tuned on | Held out | Median ms |\n|---|--:|--:|--:|");
    for (name, document) in documents {
        let (_process, mut server) = start(built, &document, &api, "--tool-search").await?;
        let (mut hits, mut asked, mut times) = ([0; 2], [0; 2], Vec::new());
        for (at, task) in tasks.iter().enumerate().filter(|(_, task)| task[0] == name) {
            let started = Instant::now();
            let found = ask(&mut server, "search_tools", json!({"query": task[1], "limit": 5})).await?;
            times.push(milliseconds(started));
            let mut is_hit = false;
            for id in task[2].split(' ') {
                let meant = ask(&mut server, "describe_tool", json!({"name": id})).await?;
                is_hit |=
                    found["tools"].as_array().into_iter().flatten().any(|one| one["name"] == meant["name"]);
            }
            hits[at % 2] += usize::from(is_hit);
            asked[at % 2] += 1;
        }
        println!(
            "| {name} | {} of {} | {} of {} | {:.2} |",
            hits[0],
            asked[0],
            hits[1],
            asked[1],
            median(times)
        );
    }
    let (schema, mut times) = (programs.node()?.join("@octokit/graphql-schema/schema.graphql"), Vec::new());
    for _ in 0..7 {
        let started = Instant::now();
        let (_process, mut server) = start(built, &schema, &api, "--allow-mutations").await?;
        server.request("tools/list", "{}").await?;
        times.push(milliseconds(started));
    }
    println!("\nGitHub's GraphQL schema is listed {:.0} ms after the start.", median(times));
    Ok(())
}

async fn start(built: &Path, document: &Path, api: &str, flag: &str) -> anyhow::Result<(Process, Client)> {
    let mut command = Command::new(built.join("toolyard"));
    command.args(["api", "stdio", flag, "--base-url", api]).arg(document);
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut process = Process::start(command)?;
    let mut server = Client::stdio(&mut process)?;
    server.initialize().await?;
    Ok((process, server))
}

async fn ask(server: &mut Client, tool: &str, arguments: Value) -> anyhow::Result<Value> {
    let params = json!({"name": tool, "arguments": arguments}).to_string();
    let result = client::result(&server.request("tools/call", &params).await?)?;
    let text = result["content"][0]["text"].as_str().unwrap_or_default();
    serde_json::from_str(text).with_context(|| text.to_owned())
}
