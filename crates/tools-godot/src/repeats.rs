//! The answers of calls that ran the engine, for a caller who repeats one. Changes have theirs in the journal.

use std::collections::VecDeque;

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;
use toolyard_godot::{Result, error, require};
use toolyard_mcp::Principal;

use crate::{Json, asked::Asked};

const KEPT: usize = 100;

// The server's instructions say what it is for, once for all tools.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Once {
    idempotency_id: Option<String>,
}

/// The newest last.
#[derive(Default)]
pub(crate) struct Repeats(Mutex<VecDeque<Answered>>);

struct Answered {
    key: (Principal, String),
    request: Json,
    /// `None` while it runs.
    answer: Option<Json>,
}

impl Repeats {
    /// The answer that this request had, or else that of `run`.
    pub(crate) fn answer(
        &self,
        asked: &Asked,
        once: Once,
        request: Json,
        run: impl FnOnce() -> Result<Json>,
    ) -> Result<Json> {
        let Some(key) = once.idempotency_id.map(|id| (asked.caller().principal.clone(), id)) else {
            return run();
        };
        let mut all = self.0.lock();
        if let Some(first) = all.iter().find(|first| first.key == key) {
            require!(first.request == request, Conflict, "that idempotencyId was used for another request");
            let mut answer = first
                .answer
                .clone()
                .ok_or_else(|| error!(Unavailable, "that request is still running; repeat it later"))?;
            answer["replayed"] = true.into();
            return Ok(answer);
        }
        all.push_back(Answered { key: key.clone(), request: request.clone(), answer: None });
        drop(all);
        let (outcome, mut all) = (run(), self.0.lock());
        all.retain(|other| other.key != key);
        // A run that was cut short because its caller gave up is what the id is there to repeat.
        let is_cut_short =
            |answer: &&Json| asked.withdrawal.is_withdrawn() && answer["verdict"] == "timed_out";
        all.extend(outcome.as_ref().ok().filter(|answer| !is_cut_short(answer)).map(|answer| Answered {
            key,
            request,
            answer: Some(answer.clone()),
        }));
        if all.len() > KEPT {
            all.pop_front();
        }
        outcome
    }
}
