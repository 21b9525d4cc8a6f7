//! Running a script in a process of its own. The engine there has no files, network or processes,
//! and reaches the document only by asking us, one line of JSON at a time.

mod host;
mod worker;

use std::{
    io::{BufRead, BufReader, Read, Write},
    process::{ChildStdin, ChildStdout, Command, Stdio},
    sync::mpsc::{self, RecvTimeoutError},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use toolyard_mcp::Failure;

pub use self::worker::run_script_worker;
use crate::{Json, Outcome, editor::Editor, require};

/// The longest line in either direction.
const MAX_LINE_BYTES: u64 = 32 << 20;

#[derive(Serialize, Deserialize)]
struct Job {
    source: String,
    is_jsx: bool,
    deadline: Duration,
}

/// What the worker says.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Said {
    /// An object, its member, and arguments if it is called.
    Ask(Json, String, Option<Vec<Json>>),
    Done(Json),
    Failed(String),
}

fn send(out: &mut impl Write, message: &impl Serialize) -> std::io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    out.write_all(&line)?;
    out.flush()
}

impl Editor<'_> {
    /// What a script returns, or the elements that JSX comes to.
    pub(crate) fn run_script(&mut self, source: &str, is_jsx: bool) -> Outcome {
        let ((program, arguments), deadline) = (&self.options.script_worker, self.options.script_deadline);
        let started = Command::new(program)
            .args(arguments)
            .env_clear()
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn();
        let mut child =
            started.map_err(|error| Failure::new(format!("the script engine cannot be started: {error}")))?;
        let (pipes, (finished, watching)) =
            (child.stdin.take().zip(child.stdout.take()), mpsc::channel::<()>());
        let watchdog = std::thread::spawn(move || {
            let is_late = watching.recv_timeout(deadline) == Err(RecvTimeoutError::Timeout);
            // It may have ended already.
            drop(child.kill().and_then(|()| child.wait()));
            is_late
        });
        let outcome =
            pipes.and_then(|pipes| self.converse(pipes, &Job { source: source.into(), is_jsx, deadline }));
        drop(finished);
        outcome.unwrap_or_else(|| {
            require!(
                !watchdog.join().unwrap_or(false),
                "the script ran for more than {deadline:?}, and was stopped"
            );
            Err(Failure::new("the script crashed its engine; it may nest too deeply, or use too much memory"))
        })
    }

    /// `None` if the worker went.
    fn converse(&mut self, (mut input, output): (ChildStdin, ChildStdout), job: &Job) -> Option<Outcome> {
        send(&mut input, job).ok()?;
        let (mut output, mut line) = (BufReader::new(output), Vec::new());
        loop {
            line.clear();
            output
                .by_ref()
                .take(MAX_LINE_BYTES)
                .read_until(b'\n', &mut line)
                .ok()
                .filter(|&length| length > 0)?;
            let reply = match serde_json::from_slice(&line) {
                Ok(Said::Ask(..)) if job.is_jsx => Err(Failure::new("JSX cannot reach the document")),
                Ok(Said::Ask(target, member, arguments)) => {
                    self.answer_script(&target, &member, arguments.as_deref())
                }
                Ok(Said::Done(value)) => return Some(Ok(value)),
                Ok(Said::Failed(reason)) => return Some(Err(Failure::new(format!("{reason:.2000}")))),
                Err(error) => {
                    return Some(Err(Failure::new(format!(
                        "a value from the script is too large or too deeply nested: {error}"
                    ))));
                }
            };
            send(&mut input, &reply.map_err(|failure| failure.message())).ok()?;
        }
    }
}
