//! Runs a list of calls, and times each.
//!
//! A line is `TOOL ARGUMENTS`, in which `$NAME` stands for a value. Before it, `+` marks one that is not timed, `!` one
//! that cannot be repeated, and `NAME=/POINTER` keeps a part of its answer; `*` as the name keeps every member.

use std::{collections::HashMap, path::Path, process::Stdio};

use anyhow::{Context, ensure};
use serde_json::{Map, Value, json};
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, Command},
};

use crate::bench::{godot, server::Server, table::median};

const RUNS: usize = 3;

pub(super) struct Script<'b> {
    server: Server,
    values: Map<String, Value>,
    /// Whether each listed tool only reads. A tool leaves this once it is timed.
    untimed: HashMap<String, bool>,
    reads: HashMap<String, bool>,
    /// Whether `undo` takes an edit back, so that it can be timed again.
    undoes: bool,
    bench: &'b godot::Bench,
    folder: &'b Path,
    programs: Vec<Child>,
}

impl<'b> Script<'b> {
    pub(super) async fn new(
        mut server: Server,
        values: Value,
        bench: &'b godot::Bench,
        folder: &'b Path,
        undoes: bool,
    ) -> anyhow::Result<Self> {
        let reads = server.tools().await?;
        let values = serde_json::from_value(values)?;
        Ok(Self {
            server,
            values,
            untimed: reads.clone(),
            reads,
            undoes,
            bench,
            folder,
            programs: Vec::new(),
        })
    }

    pub(super) async fn run(mut self, text: &str) -> anyhow::Result<Vec<(String, f64)>> {
        let (mut times, mut faults) = (Vec::new(), Vec::new());
        for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            match line {
                "OPEN THE EDITOR" => self.open_editor().await?,
                _ => match self.step(line).await {
                    Ok(time) => times.extend(time),
                    Err(error) => faults.push(format!("{line}: {error:#}")),
                },
            }
        }
        ensure!(faults.is_empty(), "{}", faults.join("\n"));
        self.untimed.retain(|tool, _| !tool.starts_with("filler"));
        ensure!(self.untimed.is_empty(), "these tools have no line: {:?}", self.untimed.keys());
        Ok(times)
    }

    async fn step(&mut self, line: &str) -> anyhow::Result<Option<(String, f64)>> {
        let (is_timed, is_single) = (!line.starts_with('+'), line.starts_with(['+', '!']));
        let (head, arguments) =
            line.trim_start_matches(['+', '!']).split_once(" {").context("no arguments")?;
        let (kept, tool) =
            head.split_once(' ').map_or((None, head), |(kept, tool)| (kept.split_once('='), tool));
        let arguments = self.filled(serde_json::from_str(&format!("{{{arguments}"))?)?;
        let listed = tool.replace('.', "_");
        let reads = self.reads.get(&listed) == Some(&true);
        let mut times = Vec::new();
        for _ in 0..if !is_single && (reads || self.undoes) { RUNS } else { 1 } {
            let (took, answer) = self.server.timed(tool, arguments.clone()).await?;
            times.push(took);
            match kept.map(|(name, pointer)| (name, answer.pointer(pointer).cloned())) {
                Some(("*", Some(Value::Object(members)))) => self.values.extend(members),
                Some((name, part)) => drop(
                    self.values
                        .insert(name.into(), part.with_context(|| format!("no such part in {answer}"))?),
                ),
                None => {}
            }
            if self.undoes && !is_single && !reads {
                // It fails after a call that changed nothing.
                let _ = self.server.call("undo", json!({})).await;
            }
        }
        self.untimed.retain(|name, _| !is_timed || *name != listed);
        Ok(is_timed.then(|| (tool.into(), median(times))))
    }

    fn filled(&self, value: Value) -> anyhow::Result<Value> {
        Ok(match value {
            Value::String(ref text) if let Some(name) = text.strip_prefix('$') => {
                self.values.get(name).context(text.clone())?.clone()
            }
            Value::Array(items) => {
                items.into_iter().map(|item| self.filled(item)).collect::<Result<_, _>>()?
            }
            Value::Object(members) => {
                let each = members.into_iter().map(|(key, value)| anyhow::Ok((key, self.filled(value)?)));
                Value::Object(each.collect::<Result<_, _>>()?)
            }
            other => other,
        })
    }

    /// In a window, on a display of its own. It ends when that does.
    async fn open_editor(&mut self) -> anyhow::Result<()> {
        let mut screen = Command::new("Xvfb");
        screen
            .args(["-displayfd", "1", "-screen", "0", "1024x640x24"])
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let screen = self.programs.push_mut(screen.kill_on_drop(true).spawn().context("Xvfb is needed")?);
        let display = BufReader::new(screen.stdout.take().context("no pipe")?).lines().next_line().await?;
        let mut editor = self.bench.command(&self.bench.godot);
        editor.args(["--editor", "--audio-driver", "Dummy", "--path"]).arg(self.folder);
        editor.env("DISPLAY", format!(":{}", display.context("Xvfb has ended")?));
        self.programs.push(editor.stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true).spawn()?);
        self.server.await_editor().await
    }
}
