//! A client of Godot's debug adapter.

use std::{
    collections::{BTreeMap, VecDeque},
    path::{Path, PathBuf},
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use dap_types::{ScopesResponse, StackTraceResponse, VariablesResponse};
use parking_lot::Mutex;
use serde::Serialize;
use toolyard_engine::{Deadline, Fault, Framed};

use super::language::typed;
use crate::tools::prelude::*;

const KEPT_LINES: usize = 40;
const VALUE_BYTES: usize = 200;
/// Of a frame's locals, in the answer that tells of a stop.
const SHOWN_LOCALS: usize = 40;
const PAUSE: Duration = Duration::from_millis(5);

pub(super) struct Adapter {
    framed: Framed,
    folder: PathBuf,
    last_id: AtomicU64,
    state: Arc<Mutex<State>>,
}

#[derive(Default, Serialize)]
struct State {
    running: bool,
    /// Why, while it is.
    stopped: Option<Json>,
    breakpoints: BTreeMap<String, Vec<u32>>,
    output: VecDeque<String>,
}

impl State {
    /// `false` for an event, which nobody else needs.
    fn observe(&mut self, message: &Json) -> bool {
        let body = &message["body"];
        match message["event"].as_str() {
            None => return true,
            Some("stopped") => self.stopped = Some(json!({"reason": body["reason"], "text": body["text"]})),
            Some("continued") => self.stopped = None,
            Some("terminated" | "exited") => (self.running, self.stopped) = (false, None),
            Some("output") => {
                self.output.push_back(
                    cut(body["output"].as_str().unwrap_or_default().trim_end(), VALUE_BYTES).into(),
                );
                self.output.drain(..self.output.len().saturating_sub(KEPT_LINES));
            }
            Some(_) => {}
        }
        false
    }
}

/// Of an object Godot shows only the address of a stand-in, which changes at each stop.
fn shown(value: &str) -> &str {
    if value.starts_with("<EncodedObjectAsID") { "<object>" } else { cut(value, VALUE_BYTES) }
}

fn conflict(message: &str) -> Fault {
    Fault::Refused(error!(Conflict, "{message}"))
}

impl Adapter {
    pub(super) fn connect(port: u16, folder: &Path) -> std::io::Result<Self> {
        let state = Arc::<Mutex<State>>::default();
        let shared = Arc::clone(&state);
        Ok(Self {
            framed: Framed::connect(port, move |message| shared.lock().observe(message))?,
            folder: folder.into(),
            last_id: 0.into(),
            state,
        })
    }

    pub(super) fn state(&self) -> Json {
        json!(*self.state.lock())
    }

    fn send(&self, command: &str, arguments: &Json) -> Result<u64, Fault> {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        self.framed
            .send(&json!({"seq": id, "type": "request", "command": command, "arguments": arguments}))
            .map(|()| id)
    }

    fn reply(&self, id: u64, deadline: &Deadline) -> Result<Json, Fault> {
        let mut reply = self.framed.take(deadline, |message| message["request_seq"] == id)?;
        let cause =
            reply["body"]["error"]["format"].as_str().or(reply["message"].as_str()).unwrap_or_default();
        if reply["success"] == true {
            Ok(reply["body"].take())
        } else {
            Err(Fault::Refused(error!(InvalidInput, "the debugger says: {cause}")))
        }
    }

    fn ask(&self, command: &str, arguments: &Json, deadline: &Deadline) -> Result<Json, Fault> {
        self.reply(self.send(command, arguments)?, deadline)
    }

    fn require_stop(&self) -> Result<(), Fault> {
        self.state
            .lock()
            .stopped
            .as_ref()
            .map(drop)
            .ok_or_else(|| conflict("the game has not stopped; use `stopped` or `pause`"))
    }

    pub(super) fn initialize(&self, deadline: &Deadline) -> Result<(), Fault> {
        let arguments = json!({"clientID": "toolyard", "adapterID": "godot", "linesStartAt1": true, "columnsStartAt1": true, "supportsVariableType": true});
        self.ask("initialize", &arguments, deadline).map(drop)
    }

    pub(super) fn set_breakpoints(
        &self,
        path: &str,
        lines: &[u32],
        deadline: &Deadline,
    ) -> Result<Json, Fault> {
        let breakpoints: Json = lines.iter().map(|line| json!({"line": line})).collect();
        self.ask(
            "setBreakpoints",
            &json!({"source": {"path": self.folder.join(path)}, "breakpoints": breakpoints}),
            deadline,
        )?;
        self.state.lock().breakpoints.insert(path.into(), lines.into());
        Ok(json!({"path": path, "lines": lines}))
    }

    pub(super) fn launch(&self, scene: &str, deadline: &Deadline) -> Result<Json, Fault> {
        if std::mem::replace(&mut self.state.lock().running, true) {
            return Err(conflict("a game is running; use `stop`"));
        }
        // It answers once it has been told that nothing more is to be set.
        let launched =
            self.send("launch", &json!({"project": self.folder, "scene": scene, "playArgs": ["--headless"]}));
        let launched = launched.and_then(|id| {
            self.ask("configurationDone", &json!({}), deadline).and_then(|_| self.reply(id, deadline))
        });
        launched
            .inspect_err(|_| self.state.lock().running = false)
            .map(|_| json!({"running": true, "scene": scene}))
    }

    /// Waits until `wait` for the game to stop or end, and says where it is.
    pub(super) fn stopped(&self, wait: &Deadline, deadline: &Deadline) -> Result<Json, Fault> {
        wait.poll(PAUSE, || {
            Some(self.state.lock()).filter(|state| state.stopped.is_some() || !state.running).map(drop)
        });
        let state = self.state();
        let mut answer = state["stopped"].clone();
        if answer.is_null() {
            return Ok(json!({"stopped": false, "running": state["running"], "output": state["output"]}));
        }
        let frames = self.stack(deadline)?;
        let scopes = frames
            .first()
            .and_then(|top| top["frame"].as_u64())
            .map(|top| self.scopes(top, deadline))
            .transpose()?
            .unwrap_or_default();
        let locals = scopes
            .first()
            .and_then(|scope| scope["reference"].as_u64())
            .map(|own| self.variables(own, deadline))
            .transpose()?
            .unwrap_or_default();
        merge(
            &mut answer,
            json!({"stopped": true, "frames": frames[..frames.len().min(32)], "scopes": scopes, "locals": locals[..locals.len().min(SHOWN_LOCALS)]}),
        );
        Ok(answer)
    }

    pub(super) fn stack(&self, deadline: &Deadline) -> Result<Vec<Json>, Fault> {
        self.require_stop()?;
        let frames =
            typed::<StackTraceResponse>(self.ask("stackTrace", &json!({"threadId": 1}), deadline)?)?
                .stack_frames;
        let own = |path: String| {
            Path::new(&path)
                .strip_prefix(&self.folder)
                .map_or_else(|_| path.clone(), |own| own.to_string_lossy().replace('\\', "/"))
        };
        Ok(frames.into_iter().map(|one| json!({"frame": one.id, "function": one.name, "path": one.source.and_then(|source| source.path).map(own), "line": one.line})).collect())
    }

    pub(super) fn scopes(&self, frame: u64, deadline: &Deadline) -> Result<Vec<Json>, Fault> {
        self.require_stop()?;
        let scopes =
            typed::<ScopesResponse>(self.ask("scopes", &json!({"frameId": frame}), deadline)?)?.scopes;
        Ok(scopes
            .into_iter()
            .map(|one| json!({"name": one.name, "reference": one.variables_reference}))
            .collect())
    }

    pub(super) fn variables(&self, reference: u64, deadline: &Deadline) -> Result<Vec<Json>, Fault> {
        self.require_stop()?;
        // The editor refuses until the game has sent them.
        let ask = || self.ask("variables", &json!({"variablesReference": reference}), deadline);
        let found = deadline
            .within(Duration::from_secs(2))
            .poll(PAUSE, || Some(ask()).filter(|found| !matches!(found, Err(Fault::Refused(_)))));
        let found = found.ok_or_else(|| {
            Fault::Refused(error!(
                NotFound,
                "there is no reference {reference}; they last until the game goes on"
            ))
        })?;
        let show = |one: dap_types::Variable| json!({"name": one.name, "type": one.type_, "value": shown(&one.value), "reference": Some(one.variables_reference).filter(|&inner| inner > 0)});
        Ok(typed::<VariablesResponse>(found?)?.variables.into_iter().map(show).collect())
    }

    pub(super) fn resume(&self, command: &str, deadline: &Deadline) -> Result<Json, Fault> {
        self.require_stop()?;
        let stop = self.state.lock().stopped.take();
        self.ask(command, &json!({"threadId": 1}), deadline)
            .inspect_err(|_| self.state.lock().stopped = stop)
            .map(|_| json!({"stopped": false}))
    }

    pub(super) fn step(&self, command: &str, deadline: &Deadline) -> Result<Json, Fault> {
        self.resume(command, &deadline.within(Duration::from_secs(5)))?;
        self.stopped(&deadline.within(Duration::from_secs(5)), deadline)
    }

    /// Godot has no such request, so this steps until the function has returned.
    pub(super) fn step_out(&self, deadline: &Deadline) -> Result<Json, Fault> {
        let depth = self.stack(deadline)?.len();
        loop {
            let stop = self.step("next", deadline)?;
            if stop["stopped"] != true
                || stop["reason"] == "breakpoint"
                || self.stack(deadline)?.len() < depth
            {
                return Ok(stop);
            }
        }
    }

    pub(super) fn pause(&self, deadline: &Deadline) -> Result<Json, Fault> {
        self.state
            .lock()
            .running
            .then_some(())
            .ok_or_else(|| conflict("no game is running; use `launch`"))?;
        self.ask("pause", &json!({"threadId": 1}), deadline)?;
        self.stopped(&deadline.within(Duration::from_secs(5)), deadline)
    }

    pub(super) fn stop(&self, deadline: &Deadline) -> Result<Json, Fault> {
        if self.state.lock().running {
            self.ask("terminate", &json!({}), deadline)?;
            deadline.poll(PAUSE, || (!self.state.lock().running).then_some(())).ok_or(Fault::Late)?;
        }
        Ok(json!({"running": false}))
    }
}
