//! A request's way back to its client while it runs.

mod ask;
mod rounds;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

pub use self::ask::Question;
pub(crate) use self::rounds::{Rounds, Sealer};
use crate::{Caller, Frame, Outbox, Peer, Revision, Selection, message::RequestId, peer::Capabilities};

/// The request that a tool, prompt or resource is answering. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Call(pub(crate) Arc<Context>);

#[derive(Debug)]
pub(crate) struct Context {
    pub(crate) caller: Caller,
    pub(crate) revision: Revision,
    pub(crate) capabilities: Capabilities,
    pub(crate) log_level: Option<LogLevel>,
    pub(crate) progress_token: Option<RequestId>,
    pub(crate) peer: Option<Arc<Peer>>,
    pub(crate) outbox: Option<Outbox>,
    pub(crate) rounds: parking_lot::Mutex<Rounds>,
    /// What `call_tool` was asked to keep of the answer, until someone takes that on.
    pub(crate) selection: parking_lot::Mutex<Option<Selection>>,
    /// The server is stopping.
    pub(crate) closing: Arc<CancellationToken>,
}

/// How much a log message matters, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum LogLevel {
    Debug,
    Info,
    Notice,
    Warning,
    Error,
    Critical,
    Alert,
    Emergency,
}

impl Call {
    /// Who is calling.
    pub fn caller(&self) -> &Caller {
        &self.0.caller
    }

    /// What the toolset keeps for this connection or session, if it has begun to.
    pub fn session<T: Send + Sync + 'static>(&self) -> Option<Arc<T>> {
        Arc::clone(self.0.peer.as_ref()?.kept.get()?).downcast().ok()
    }

    /// Like [`Call::session`], but begins to keep a `T`. `None` if the call has no session and can get none.
    pub fn begin_session<T: Default + Send + Sync + 'static>(&self) -> Option<Arc<T>> {
        self.0.peer.as_ref()?.kept.get_or_init(|| Arc::new(T::default()));
        self.session()
    }

    /// What the caller wants kept of the answer. A tool that cuts its answers takes this and applies it before
    /// the cut; for any other, the server applies it afterwards.
    pub fn take_selection(&self) -> Option<Selection> {
        self.0.selection.lock().take()
    }

    /// Whether the client asked to hear of progress.
    pub fn wants_progress(&self) -> bool {
        self.0.progress_token.is_some() && self.0.outbox.is_some()
    }

    /// Reports progress, if the client asked for that. `done` must grow from one report to the next.
    pub fn progress(&self, done: f64, total: Option<f64>, message: &str) {
        let Some(token) = &self.0.progress_token else { return };
        let mut params = json!({"progressToken": token, "progress": done, "message": message});
        if let Some(total) = total {
            params["total"] = total.into();
        }
        self.notify("notifications/progress", &params);
    }

    /// Sends a log message, if the client asked for those of this level.
    pub fn log(&self, level: LogLevel, data: impl Into<Value>) {
        if self.0.log_level.is_some_and(|least| level >= least) {
            self.notify("notifications/message", &json!({"level": level, "data": data.into()}));
        }
    }

    /// A client that is slow to read misses notifications rather than holding up the work.
    fn notify(&self, method: &str, params: &Value) {
        if let Some(outbox) = &self.0.outbox {
            let _ = outbox.try_send(Frame::notification(method, params));
        }
    }
}
