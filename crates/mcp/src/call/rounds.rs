//! The questions and answers of a call that takes several requests (2026-07-28).
//!
//! The server keeps nothing between rounds. Earlier answers travel in `requestState`, sealed to the
//! caller, the tool and the exact arguments, so any replica can go on from there.

use std::{collections::VecDeque, time::Instant};

use foldhash::HashSet;
use parking_lot::Mutex;
use rmcp::model::{ErrorData, RequestStateCodec, SealOptions};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use super::{Question, ask::PATIENCE};
use crate::{Caller, Request};

#[derive(Debug, Default)]
pub(crate) struct Rounds {
    /// What the client says now, and what it said in earlier rounds.
    given: Map<String, Value>,
    used: Map<String, Value>,
    asked: Map<String, Value>,
    /// Set if the request came with a valid state.
    pub(crate) nonce: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct State {
    version: u8,
    nonce: String,
    answers: Map<String, Value>,
}

const STATE_VERSION: u8 = 1;

impl Rounds {
    pub(super) fn answer(&mut self, key: &str, question: &Question) -> Option<Value> {
        let answer = self.given.get(key).filter(|answer| question.is_answered_by(answer))?;
        self.used.insert(key.into(), answer.clone());
        Some(answer.clone())
    }

    pub(super) fn put(&mut self, key: &str, question: &Question) {
        let (method, params) = question.request();
        self.asked.insert(key.into(), json!({"method": method, "params": params}));
    }

    pub(crate) fn forget(&mut self, key: &str) {
        self.given.remove(key);
    }
}

pub(crate) struct Sealer {
    codec: RequestStateCodec,
    redeemed: Mutex<Redeemed>,
}

#[derive(Default)]
struct Redeemed {
    nonces: HashSet<String>,
    by_age: VecDeque<(Instant, String)>,
}

impl Sealer {
    /// Without a secret the seal binds but does not prove. That loses nothing while the state holds
    /// only the client's own answers, and it lets replicas agree with no set-up.
    pub(crate) fn new(secret: Option<&SecretString>) -> Self {
        let key = Sha256::new()
            .chain_update("toolyard request state\n")
            .chain_update(secret.map_or("", |s| s.expose_secret()));
        Self { codec: RequestStateCodec::new_unchecked(key.finalize().to_vec()), redeemed: Mutex::default() }
    }

    /// The answers that came with `request`.
    pub(crate) fn open(&self, request: &Request, caller: &Caller) -> Result<Rounds, ErrorData> {
        let mut rounds = Rounds::default();
        if let Some(raw) = &request.input_responses {
            let invalid = |_| ErrorData::invalid_params("`inputResponses` must be an object", None);
            rounds.given = serde_json::from_slice(raw).map_err(invalid)?;
        }
        if let Some(sealed) = &request.state {
            let state = self.codec.open_json_with::<State>(sealed, &binding(request, caller)).ok();
            let state = state.filter(|state| state.version == STATE_VERSION).ok_or_else(|| {
                let reason = "`requestState` has expired, was altered or belongs to another call; call again without it";
                ErrorData::invalid_params(reason, None)
            })?;
            rounds.given.extend(state.answers);
            rounds.nonce = Some(state.nonce);
        }
        Ok(rounds)
    }

    /// The result that asks the client for what is missing.
    pub(crate) fn input_required(
        &self,
        rounds: Rounds,
        request: &Request,
        caller: &Caller,
    ) -> Result<Value, ErrorData> {
        let state = State {
            version: STATE_VERSION,
            nonce: uuid::Uuid::new_v4().simple().to_string(),
            answers: rounds.used,
        };
        let binding = binding(request, caller);
        let sealed =
            self.codec.seal_json_with(&state, &SealOptions::new().associated_data(&binding).ttl(PATIENCE));
        let sealed = sealed.map_err(|error| ErrorData::internal_error(error.to_string(), None))?;
        Ok(json!({"inputRequests": rounds.asked, "requestState": sealed}))
    }

    /// Whether this process sees the state with this nonce for the first time.
    pub(crate) fn redeem(&self, nonce: String) -> bool {
        const REMEMBERED: usize = 100_000;
        let Redeemed { nonces, by_age } = &mut *self.redeemed.lock();
        while by_age.len() >= REMEMBERED || by_age.front().is_some_and(|(at, _)| at.elapsed() > PATIENCE) {
            by_age.pop_front().map(|(_, old)| nonces.remove(&old));
        }
        let is_new = nonces.insert(nonce.clone());
        by_age.extend(is_new.then(|| (Instant::now(), nonce)));
        is_new
    }
}

/// What a state is good for. The order of keys and the spacing do not count.
fn binding(request: &Request, caller: &Caller) -> Vec<u8> {
    let raw = request.arguments.as_deref().unwrap_or(b"{}");
    let mut arguments = serde_json::from_slice(raw).unwrap_or(Value::Null);
    arguments.sort_all_objects();
    let bearer = caller.bearer.as_deref().map(ExposeSecret::expose_secret);
    json!([caller.principal.as_str(), bearer, request.method(), request.target(), arguments])
        .to_string()
        .into_bytes()
}
