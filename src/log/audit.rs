//! The audit log: a JSON line for each tool call, written before the call's reply is sent.

use std::{io::Write, path::Path};

use parking_lot::Mutex;
use serde_json::json;
use toolyard_mcp::{CallRecord, Observer};

use super::RotatingFile;

/// The version of a line's format.
const VERSION: u8 = 1;

pub(crate) struct AuditLog(Mutex<State>);

struct State {
    file: RotatingFile,
    sequence: u64,
    is_failing: bool,
}

impl AuditLog {
    pub(crate) fn open(path: &Path) -> std::io::Result<Self> {
        Ok(Self(Mutex::new(State { file: RotatingFile::open(path)?, sequence: 0, is_failing: false })))
    }
}

impl Observer for AuditLog {
    fn observe(&self, record: &CallRecord<'_>) {
        let mut state = self.0.lock();
        state.sequence += 1;
        let line = json!({
            "v": VERSION,
            "time": format!("{:.3}", jiff::Timestamp::now()),
            "seq": state.sequence,
            "who": record.caller.account.as_str(),
            "mode": record.caller.mode,
            "tool": record.tool,
            "outcome": record.outcome.as_str(),
            "duration_ms": (record.duration.as_secs_f64() * 1e6).round() / 1e3,
        });
        let written = state.file.write_all(format!("{line}\n").as_bytes());
        if let (Err(error), false) = (&written, state.is_failing) {
            tracing::error!("the audit log cannot be written, from record {} on: {error}", state.sequence);
        }
        state.is_failing = written.is_err();
    }
}
