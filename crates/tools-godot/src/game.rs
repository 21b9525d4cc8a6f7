//! A running game, and asking its probe.

use std::ops::ControlFlow;

use serde_json::json;
use toolyard_engine::{Deadline, End, Fault, Guest, Process, Reply};
use toolyard_godot::{Error, Result, error};

use crate::{
    Json,
    context::Context,
    sessions::{Job, Session},
};

/// How long a game may take for a frame. With no GPU, one in which shaders are compiled takes seconds.
const PATIENCE_MS: u64 = 15_000;

pub(crate) struct Running {
    pub(crate) guest: Guest,
    /// Its `scene` and `display`.
    pub(crate) facts: Json,
    /// The diagnostics that answers have told of.
    pub(crate) told: parking_lot::Mutex<[usize; 2]>,
}

impl Job for Running {
    const KIND: (&str, &str) = ("run", "project.run.start");

    fn process(&self) -> &Process {
        &self.guest.process
    }
}

/// A game as one call has it.
pub(crate) struct Game<'g> {
    pub(crate) cx: &'g Context,
    pub(crate) session: &'g Session<Running>,
    /// No request outlasts it.
    pub(crate) limit: Deadline,
}

impl<'g> Game<'g> {
    pub(crate) fn new(cx: &'g Context, session: &'g Session<Running>) -> Self {
        Self { cx, session, limit: cx.asked.within(3_600_000) }
    }

    /// The result of a request that takes the probe about `milliseconds`.
    pub(crate) fn ask(&self, operation: &str, given: Json, milliseconds: u64) -> Result<Json> {
        self.follow(operation, given, milliseconds, |_| ControlFlow::Continue(())).map(|reply| reply.json())
    }

    /// The same for input, which has done its work if the game quits on it.
    pub(crate) fn deliver(&self, operation: &str, given: Json, milliseconds: u64) -> Result<Json> {
        let was_running = self.session.is_running();
        self.ask(operation, given, milliseconds).or_else(|error| match self.session.job.process().end() {
            Some(end @ End::Exited(0)) if was_running => Ok(json!({"game": end.to_string()})),
            _ => Err(error),
        })
    }

    #[allow(clippy::needless_pass_by_value, reason = "callers write it in place")]
    pub(crate) fn follow(
        &self,
        operation: &str,
        mut given: Json,
        milliseconds: u64,
        on_part: impl FnMut(Reply) -> ControlFlow<Reply>,
    ) -> Result<Reply> {
        crate::schema::without_nulls(&mut given);
        let deadline = self.limit.within(std::time::Duration::from_millis(milliseconds + PATIENCE_MS));
        self.session
            .job
            .guest
            .follow((operation, &given, true), &deadline, on_part)
            .map_err(|fault| self.explain(fault, &deadline))
    }

    fn explain(&self, fault: Fault, deadline: &Deadline) -> Error {
        let process = self.session.job.process();
        let error = match fault {
            Fault::Refused(error) => return error,
            Fault::Lost => {
                error!(Unavailable, "the game {}; project.run.start starts another", process.stop())
            }
            Fault::Late => error!(
                Timeout,
                "the game did not answer in {} ms; a script may loop forever, and project.run.stop ends it",
                deadline.length.as_millis()
            ),
        };
        self.cx.with_diagnostics(error, &process.log()).with("session", self.session.id.as_str())
    }

    /// Adds the session, and the errors that no answer has had yet.
    pub(crate) fn sign(&self, mut answer: Json) -> Json {
        let new = {
            let (mut told, log) = (self.session.job.told.lock(), self.session.job.process().log());
            log.since(std::mem::replace(&mut *told, log.length())).diagnostics()
        };
        if !new.is_empty() && answer.get("diagnostics").is_none() {
            answer["new_diagnostics"] = self.cx.some(8, new.iter().map(|one| json!(one))).into();
        }
        answer["session"] = self.session.id.as_str().into();
        answer
    }
}
