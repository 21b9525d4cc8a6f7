//! What the server remembers about one client: a stdio connection or an HTTP session.

use std::{
    any::Any,
    sync::{Arc, OnceLock},
};

use foldhash::{HashMap, HashSet};
use futures_util::future::{AbortHandle, AbortRegistration};
use parking_lot::{Mutex, MutexGuard};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::Value;
use smol_str::SmolStr;
use tokio::sync::oneshot;

use crate::{
    LogLevel, Revision,
    message::{RequestId, Response},
};

/// One client. A transport makes one for each connection or session, and passes it with each message.
#[derive(Debug, Default)]
pub struct Peer {
    state: Mutex<State>,
    /// What the toolset keeps for this client.
    pub(crate) kept: OnceLock<Arc<dyn Any + Send + Sync>>,
}

#[derive(Debug, Default)]
pub(crate) struct State {
    pub(crate) revision: Option<Revision>,
    pub(crate) capabilities: Capabilities,
    pub(crate) log_level: Option<LogLevel>,
    pub(crate) subscribed: HashSet<SmolStr>,
    /// By serial number, since a client may use one id twice.
    running: HashMap<u64, (RequestId, AbortHandle)>,
    asked: HashMap<u64, oneshot::Sender<Result<Value, String>>>,
    serial: u64,
}

/// What a client can be asked.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
pub(crate) struct Capabilities {
    elicitation: Option<Elicitation>,
    pub(crate) sampling: Option<IgnoredAny>,
    pub(crate) roots: Option<IgnoredAny>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
struct Elicitation {
    form: Option<IgnoredAny>,
    url: Option<IgnoredAny>,
}

impl Capabilities {
    /// A client that names no mode means forms.
    pub(crate) fn shows_forms(self) -> bool {
        self.elicitation.is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
    }
}

/// An entry in a peer's tables, removed on drop.
pub(crate) struct Entry {
    peer: Arc<Peer>,
    pub(crate) serial: u64,
}

impl Drop for Entry {
    fn drop(&mut self) {
        let mut state = self.peer.state();
        state.running.remove(&self.serial);
        state.asked.remove(&self.serial);
        // A burst of calls must not leave an idle session large.
        if state.running.is_empty() && state.running.capacity() > 8 {
            (state.running, state.asked) = Default::default();
        }
    }
}

impl Peer {
    /// The revision that `initialize` agreed on.
    pub fn revision(&self) -> Option<Revision> {
        self.state().revision
    }

    /// Whether there is anything to remember: a handshake, or something that the toolset keeps.
    pub fn has_state(&self) -> bool {
        self.revision().is_some() || self.kept.get().is_some()
    }

    /// Whether a request of its is being worked on.
    pub fn is_busy(&self) -> bool {
        !self.state().running.is_empty()
    }

    /// Stops all its requests.
    pub fn cancel_all(&self) {
        self.state().running.values().for_each(|(_, handle)| handle.abort());
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    pub(crate) fn start(self: &Arc<Self>, id: &RequestId) -> (Entry, AbortRegistration) {
        let (handle, registration) = AbortHandle::new_pair();
        (self.enter(|state, serial| drop(state.running.insert(serial, (id.clone(), handle)))), registration)
    }

    pub(crate) fn cancel(&self, id: &RequestId) {
        self.state()
            .running
            .values()
            .filter(|(running, _)| running == id)
            .for_each(|(_, handle)| handle.abort());
    }

    /// Makes room for the answer to a request of ours, whose id is the entry's serial number.
    pub(crate) fn expect_answer(self: &Arc<Self>) -> (Entry, oneshot::Receiver<Result<Value, String>>) {
        let (sender, receiver) = oneshot::channel();
        (self.enter(|state, serial| drop(state.asked.insert(serial, sender))), receiver)
    }

    pub(crate) fn deliver(&self, response: Response) {
        if let Some(sender) = response.id.and_then(|id| self.state().asked.remove(&id)) {
            // The call that asked may have ended since.
            let _ = sender.send(response.outcome);
        }
    }

    fn enter(self: &Arc<Self>, insert: impl FnOnce(&mut State, u64)) -> Entry {
        let mut state = self.state();
        state.serial += 1;
        let serial = state.serial;
        insert(&mut state, serial);
        Entry { peer: Arc::clone(self), serial }
    }
}
