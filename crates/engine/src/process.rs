//! One running engine.

use std::{
    ffi::OsStr,
    io::{self, BufRead, BufReader, Read, Write},
    process::{Child, Command, Stdio},
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use toolyard_godot::{Result, error};

use crate::{Engine, Log, guardian::apart};

/// Starts a line that a script of ours prints for us.
const MESSAGE: &str = "\u{1e}toolyard ";
/// A longer line is taken in pieces.
const LINE_BYTES: u64 = 1 << 20;
/// How often a wait looks whether the engine has ended while something else still holds its output.
const POLL: Duration = Duration::from_millis(200);

/// A project's code could print the server's secrets, so an engine has only these variables, and those that start so.
/// `DISPLAY` is not among them: with one, Godot shows a dialog for some errors, headless or not.
const VARIABLES: [&str; 14] = [
    "APPDATA",
    "HOME",
    "LANG",
    "LD_LIBRARY_PATH",
    "LOCALAPPDATA",
    "PATH",
    "PROGRAMFILES",
    "SYSTEMROOT",
    "TEMP",
    "TMP",
    "TMPDIR",
    "TZ",
    "USER",
    "USERPROFILE",
];
const FAMILIES: [&str; 3] = ["DOTNET_ROOT", "LC_", "XDG_"];

fn is_passed_on(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_uppercase();
    VARIABLES.contains(&&*name) || FAMILIES.iter().any(|start| name.starts_with(start))
}

/// It is killed when this is dropped.
pub struct Process {
    guardian: Child,
    messages: Receiver<String>,
    log: Arc<Mutex<Log>>,
}

/// How an engine came to an end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// By itself, with this status. Past 128 that is a crash.
    Exited(i32),
    /// It was still running at the deadline.
    Stopped,
}

impl Process {
    /// Starts it headless.
    pub fn start(engine: &Engine, arguments: &[&OsStr]) -> Result<Self> {
        Self::spawn(engine, arguments)
            .map_err(|cause| error!(Unavailable, "{} cannot be started: {cause}", engine.path.display()))
    }

    fn spawn(engine: &Engine, arguments: &[&OsStr]) -> io::Result<Self> {
        let ((output, writer), mut command) = (io::pipe()?, Command::new(&engine.guardian.0));
        command
            .args(&engine.guardian.1)
            .arg(&engine.path)
            .args(["--headless", "--no-header"])
            .args(arguments);
        command
            .env_clear()
            .envs(std::env::vars_os().filter(|(name, _)| is_passed_on(name)))
            .env("GODOT_SILENCE_ROOT_WARNING", "1");
        let guardian =
            apart(&mut command).stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
        let ((sender, messages), log) = (mpsc::sync_channel(16), Arc::<Mutex<Log>>::default());
        let (shared, mut output, mut line) = (Arc::clone(&log), BufReader::new(output), Vec::new());
        std::thread::Builder::new().name("engine output".into()).spawn(move || {
            while output.by_ref().take(LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|length| length > 0)
            {
                let text = String::from_utf8_lossy(&line);
                match text.split_once(MESSAGE) {
                    Some((_, message)) => _ = sender.try_send(message.into()),
                    None => shared.lock().add(text.trim_end()),
                }
                line.clear();
            }
        })?;
        Ok(Self { guardian, messages, log })
    }

    /// Writes a line to its input. If it has ended, [`Process::receive`] says so.
    pub(crate) fn send(&mut self, line: &str) {
        _ = self.guardian.stdin.as_mut().map(|input| writeln!(input, "{line}"));
    }

    /// Its next message, unless it ends first or is stopped at the deadline.
    pub(crate) fn receive(&mut self, deadline: Duration) -> Result<String, End> {
        let (started, mut has_ended) = (Instant::now(), false);
        loop {
            match self.messages.recv_timeout(deadline.saturating_sub(started.elapsed()).min(POLL)) {
                Ok(message) => return Ok(message),
                Err(RecvTimeoutError::Timeout) if !has_ended && started.elapsed() >= deadline => {
                    self.stop();
                    return Err(End::Stopped);
                }
                Err(RecvTimeoutError::Timeout) if !has_ended => has_ended = !self.is_running(),
                Err(_) => return Err(End::Exited(self.stop())),
            }
        }
    }

    pub(crate) fn is_running(&mut self) -> bool {
        self.guardian.try_wait().is_ok_and(|status| status.is_none())
    }

    /// What it has printed since this was last called.
    pub(crate) fn take_log(&self) -> Log {
        std::mem::take(&mut self.log.lock())
    }

    /// Waits for its end.
    pub fn finish(mut self, deadline: Duration) -> (End, Log) {
        let started = Instant::now();
        loop {
            if let Err(end) = self.receive(deadline.saturating_sub(started.elapsed())) {
                return (end, self.take_log());
            }
        }
    }

    /// Returns its status.
    fn stop(&mut self) -> i32 {
        // This closes its input first, which is what ends it.
        let status = self.guardian.wait().ok().and_then(|status| status.code()).unwrap_or(-1);
        // Its last lines may still be on their way.
        _ = self.messages.recv_timeout(POLL);
        status
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stop();
    }
}
