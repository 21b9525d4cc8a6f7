//! The audit log: a JSON line for each tool call, written before the call's reply is sent.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    io::Write,
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::Mutex;
use serde_json::json;
use toolyard_mcp::{CallRecord, Observer};

use super::RotatingFile;

/// The version of a line's format.
const VERSION: u8 = 1;

/// Mounts that name one file share it, or each would rotate it from under the others.
static OPEN: Mutex<BTreeMap<PathBuf, Arc<Mutex<State>>>> = Mutex::new(BTreeMap::new());

pub(crate) struct AuditLog {
    state: Arc<Mutex<State>>,
    mount: Option<String>,
}

struct State {
    file: RotatingFile,
    sequence: u64,
    is_failing: bool,
}

impl AuditLog {
    pub(crate) fn open(path: &Path, mount: Option<&str>) -> std::io::Result<Self> {
        let state = match OPEN.lock().entry(std::path::absolute(path)?) {
            Entry::Occupied(open) => Arc::clone(open.get()),
            Entry::Vacant(free) => {
                let state = State { file: RotatingFile::open(path)?, sequence: 0, is_failing: false };
                Arc::clone(free.insert(Arc::new(state.into())))
            }
        };
        Ok(Self { state, mount: mount.map(String::from) })
    }
}

impl Observer for AuditLog {
    fn observe(&self, record: &CallRecord<'_>) {
        let mut state = self.state.lock();
        state.sequence += 1;
        let mut line = json!({
            "v": VERSION,
            "time": format!("{:.3}", jiff::Timestamp::now()),
            "seq": state.sequence,
            "who": record.caller.account.as_str(),
            "mode": record.caller.mode,
            "tool": record.tool,
            "outcome": record.outcome.as_str(),
            "duration_ms": (record.duration.as_secs_f64() * 1e6).round() / 1e3,
        });
        self.mount.iter().for_each(|mount| line["mount"] = json!(mount));
        let written = state.file.write_all(format!("{line}\n").as_bytes());
        if let (Err(error), false) = (&written, state.is_failing) {
            tracing::error!("the audit log cannot be written, from record {} on: {error}", state.sequence);
        }
        state.is_failing = written.is_err();
    }
}
