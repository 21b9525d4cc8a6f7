//! One running engine.

use std::{
    io::{self, BufRead, BufReader, Read},
    path::Path,
    process::{Child, Stdio},
    sync::{Arc, OnceLock},
    time::Duration,
};

use parking_lot::{Condvar, MappedMutexGuard, Mutex, MutexGuard};
use tempfile::TempDir;

use crate::{Deadline, Launch, Log, Screen, guardian::apart};

/// A script of ours prints this once all that a request printed is out.
const MARK: &str = "\u{1e}toolyard";
/// A longer line is taken in pieces.
const LINE_BYTES: u64 = 1 << 20;
/// How long its last lines may take to come.
const LAG: Duration = Duration::from_millis(500);

/// It is killed when this is dropped.
pub struct Process {
    guardian: Mutex<Child>,
    output: Arc<(Mutex<Output>, Condvar)>,
    end: OnceLock<End>,
    screen: Screen,
    scratch: TempDir,
}

#[derive(Default)]
struct Output {
    log: Log,
    marks: usize,
    is_closed: bool,
}

/// How an engine came to an end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// By itself, with this status. Past 128 that is a crash.
    Exited(i32),
    /// We ended it.
    Stopped,
}

impl std::fmt::Display for End {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Exited(status @ 129..) => write!(f, "crashed, with signal {}", status - 128),
            Self::Exited(status) => write!(f, "quit, with status {status}"),
            Self::Stopped => f.write_str("was stopped"),
        }
    }
}

impl Process {
    pub(crate) fn spawn(Launch { mut command, scratch, .. }: Launch, screen: Screen) -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        let guardian =
            apart(&mut command).stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
        let output = Arc::<(Mutex<Output>, Condvar)>::default();
        let (shared, mut reader, mut line) = (Arc::clone(&output), BufReader::new(reader), Vec::new());
        std::thread::Builder::new().name("engine output".into()).spawn(move || {
            while reader.by_ref().take(LINE_BYTES).read_until(b'\n', &mut line).is_ok_and(|length| length > 0)
            {
                let (text, mut output) = (String::from_utf8_lossy(&line), shared.0.lock());
                match text.trim_end().strip_suffix(MARK) {
                    Some(rest) => {
                        rest.lines().for_each(|rest| output.log.add(rest));
                        output.marks += 1;
                        shared.1.notify_all();
                    }
                    None => output.log.add(text.trim_end()),
                }
                line.clear();
            }
            shared.0.lock().is_closed = true;
            shared.1.notify_all();
        })?;
        Ok(Self { guardian: guardian.into(), output, end: OnceLock::new(), screen, scratch })
    }

    /// The folder of its [`Launch`].
    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// What it has printed. It can print no more while this is held.
    pub fn log(&self) -> MappedMutexGuard<'_, Log> {
        MutexGuard::map(self.output.0.lock(), |output| &mut output.log)
    }

    pub(crate) fn marks(&self) -> usize {
        self.output.0.lock().marks
    }

    /// Waits a moment for its output to have more marks than these, or to end.
    pub(crate) fn catch_up(&self, marks: usize) {
        self.output.1.wait_while_for(
            &mut self.output.0.lock(),
            |output| output.marks <= marks && !output.is_closed,
            LAG,
        );
    }

    /// `None` while it runs.
    pub fn end(&self) -> Option<End> {
        let status = self.guardian.lock().try_wait().ok()??;
        Some(self.settle(End::Exited(status.code().unwrap_or(-1))))
    }

    /// Waits for its end, and leaves it running if the deadline comes first.
    pub fn wait(&self, deadline: &Deadline) -> Option<End> {
        loop {
            let (slice, mut output) = (deadline.slice(), self.output.0.lock());
            let nap =
                slice.map(|slice| if output.is_closed { slice.min(Duration::from_millis(1)) } else { slice });
            self.output.1.wait_for(&mut output, nap.unwrap_or_default());
            drop(output);
            if self.end().is_some() || slice.is_none() {
                return self.end();
            }
        }
    }

    /// Waits for its end, and ends it at the deadline.
    pub fn finish(&self, deadline: &Deadline) -> End {
        self.wait(deadline).unwrap_or_else(|| self.stop())
    }

    /// Ends it, unless it has ended.
    pub fn stop(&self) -> End {
        self.end().unwrap_or_else(|| {
            let mut guardian = self.guardian.lock();
            // This closes its input first, which is what ends it.
            _ = guardian.wait();
            self.settle(End::Stopped)
        })
    }

    fn settle(&self, end: End) -> End {
        *self.end.get_or_init(|| {
            self.catch_up(usize::MAX);
            if let Screen::Virtual(server, _) = &self.screen {
                server.stop();
            }
            end
        })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stop();
    }
}
