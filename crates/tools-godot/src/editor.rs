//! The editor that a person has open, and asking its plugin.

mod writing;

use std::{ops::ControlFlow, sync::Arc};

use parking_lot::Mutex;
use serde_json::json;
use toolyard_engine::{Bridge, Fault, Log, Reply};
use toolyard_godot::{Code, Error, Result, error, require};

pub(crate) use self::writing::Writing;
use crate::{Json, addon, context::Context};

/// How long an editor may take for a frame, and how long a request waits there for its turn.
const PATIENCE_MS: u64 = 5000;
/// How long it may take to load or save a scene.
pub(crate) const WORK_MS: u64 = 30_000;

#[derive(Default)]
pub(crate) struct Editors(Mutex<Option<Arc<Bridge>>>);

/// An editor as one call has it.
pub(crate) struct Editor<'e> {
    pub(crate) cx: &'e Context,
    pub(crate) bridge: Arc<Bridge>,
}

fn frozen() -> Error {
    error!(
        Timeout,
        "the editor has not answered for {} s, so nothing was done; wait for it, or close it",
        PATIENCE_MS / 1000
    )
}

impl Editors {
    pub(crate) fn is_connected(&self) -> bool {
        self.0.lock().as_ref().is_some_and(|bridge| bridge.link.is_open())
    }
}

impl<'e> Editor<'e> {
    /// The project's editor, if one is open.
    pub(crate) fn find(cx: &'e Context) -> Result<Option<Self>> {
        let known = cx.shared.editors.0.lock().clone().filter(|bridge| bridge.link.is_open());
        let bridge = match known {
            Some(bridge) => Some(bridge),
            None => Bridge::connect(cx.view.project.folder(), &cx.asked.within(PATIENCE_MS))
                .map_err(|_| frozen())?
                .map(Arc::new),
        };
        cx.shared.editors.0.lock().clone_from(&bridge);
        Ok(bridge.map(|bridge| Self { cx, bridge }))
    }

    /// The same, or how to get one.
    pub(crate) fn any(cx: &'e Context) -> Result<Self> {
        Self::find(cx)?
            .ok_or_else(|| error!(Unavailable, "no editor is connected; {}", addon::advice(&cx.view)))
    }

    /// One whose plugin is this server's.
    pub(crate) fn current(cx: &'e Context) -> Result<Self> {
        let editor = Self::any(cx)?;
        require!(
            !editor.is_outdated(),
            Unsupported,
            "the editor's plugin is outdated: it is {}, and this server's is {}; call editor.addon.update, then editor.addon.reload",
            editor.bridge.hello.plugin_version,
            *addon::VERSION
        );
        Ok(editor)
    }

    pub(crate) fn is_outdated(&self) -> bool {
        self.bridge.hello.plugin_version != *addon::VERSION
    }

    fn send(&self, operation: &str, mut given: Json, milliseconds: u64) -> Result<Reply, Fault> {
        crate::schema::without_nulls(&mut given);
        (given["tool"], given["patience_ms"]) = (self.cx.asked.tool.into(), PATIENCE_MS.into());
        let deadline = self.cx.asked.within(PATIENCE_MS + milliseconds);
        self.bridge.link.follow((operation, &given, false), &deadline, |_| ControlFlow::Continue(()))
    }

    /// A request that changes nothing, and takes the editor at most about `milliseconds`.
    pub(crate) fn fetch(&self, operation: &str, given: Json, milliseconds: u64) -> Result<Reply> {
        self.send(operation, given, milliseconds).map_err(|fault| match fault {
            Fault::Refused(error) => error,
            Fault::Lost => error!(Unavailable, "the editor has closed; {}", addon::advice(&self.cx.view)),
            Fault::Late => frozen(),
        })
    }

    pub(crate) fn ask(&self, operation: &str, given: Json) -> Result<Json> {
        self.fetch(operation, given, 1000).map(|reply| reply.json())
    }

    /// A request that changes something. If its reply is lost, `check` is the tool that tells what became of it.
    pub(crate) fn change(
        &self,
        operation: &str,
        given: Json,
        milliseconds: u64,
        check: &str,
    ) -> Result<Json> {
        // An editor that is frozen now is sent nothing that it might do later.
        self.fetch("hello", json!({}), 0)?;
        self.send(operation, given, milliseconds).map(|reply| reply.json()).map_err(|fault| {
            let cause = match fault {
                Fault::Refused(error) => return error,
                Fault::Lost => "closed",
                Fault::Late => "took too long",
            };
            Error { code: Code::Uncertain, ..error!(Internal, "the editor {cause} before it answered, so this may or may not be done; check with {check}") }
        })
    }
}

/// Takes out what the editor logged for a request that was sent `with_log`.
pub(crate) fn take_log(answer: &mut Json) -> Log {
    let (mut log, entries) = (
        Log::default(),
        answer.as_object_mut().and_then(|fields| fields.shift_remove("log")).unwrap_or_default(),
    );
    entries
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Json::as_str)
        .flat_map(str::lines)
        .for_each(|line| log.add(line));
    log
}
