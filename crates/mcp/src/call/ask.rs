//! Asking the client. Before 2026-07-28 the server sends a request and waits; since then it ends
//! the call with its questions, and the client repeats the call with the answers. A tool writes
//! `call.ask(key, question).await?` for both.

use std::time::Duration;

use serde_json::{Value, json};

use super::Call;
use crate::{Failure, Frame, answer::Kind, peer::Capabilities};

/// How long a person has to answer.
pub(super) const PATIENCE: Duration = Duration::from_secs(600);

/// Something to ask of the client.
#[derive(Clone, Debug)]
pub enum Question {
    /// Asks the person to fill in a form. The answer has `action`, and `content` if that is `accept`.
    Form {
        /// What the person reads.
        message: String,
        /// A flat object schema for the form's fields.
        schema: Value,
    },
    /// Asks the client's model, with the params of `sampling/createMessage`. The answer has `content`.
    Sampling(Value),
    /// Asks for the client's folders. The answer has `roots`.
    Roots,
}

impl Question {
    fn capability(&self) -> &'static str {
        match self {
            Self::Form { .. } => "elicitation",
            Self::Sampling(_) => "sampling",
            Self::Roots => "roots",
        }
    }

    fn is_understood(&self, capabilities: Capabilities) -> bool {
        match self {
            Self::Form { .. } => capabilities.shows_forms(),
            Self::Sampling(_) => capabilities.sampling.is_some(),
            Self::Roots => capabilities.roots.is_some(),
        }
    }

    /// The method and its params.
    pub(super) fn request(&self) -> (&'static str, Value) {
        match self {
            Self::Form { message, schema } => {
                ("elicitation/create", json!({"message": message, "requestedSchema": schema}))
            }
            Self::Sampling(params) => ("sampling/createMessage", params.clone()),
            Self::Roots => ("roots/list", json!({})),
        }
    }

    pub(super) fn is_answered_by(&self, answer: &Value) -> bool {
        match self {
            Self::Form { .. } => matches!(answer["action"].as_str(), Some("accept" | "decline" | "cancel")),
            Self::Sampling(_) => !answer["content"].is_null(),
            Self::Roots => answer["roots"].is_array(),
        }
    }
}

impl Call {
    /// Whether the client can be asked this.
    pub fn can_ask(&self, question: &Question) -> bool {
        let reachable = self.0.revision.is_stateless() || (self.0.peer.is_some() && self.0.outbox.is_some());
        reachable && question.is_understood(self.0.capabilities)
    }

    /// The client's answer to `question`. `key` tells this call's questions apart.
    ///
    /// Pass a failure on with `?`: the tool may then be run again from the start, and get the answer
    /// at once. So ask before changing anything. Questions that are awaited together go out together.
    pub async fn ask(&self, key: &str, question: Question) -> Result<Value, Failure> {
        self.ask_for("this needs an answer from the client", key, question).await
    }

    pub(crate) async fn ask_for(
        &self,
        purpose: &'static str,
        key: &str,
        question: Question,
    ) -> Result<Value, Failure> {
        if let Some(answer) = self.0.rounds.lock().answer(key, &question) {
            return Ok(answer);
        }
        if self.0.peer.is_none() && !self.0.revision.is_stateless() {
            let reason = "a client older than 2026-07-28 can be asked only in a session; use a newer one, or a server without --stateless";
            return Err(Failure(Kind::Denied(format!("{purpose}, and {reason}"))));
        }
        if !self.can_ask(&question) {
            return Err(Failure(Kind::Incapable(question.capability(), purpose)));
        }
        let (Some(peer), Some(outbox), false) =
            (&self.0.peer, &self.0.outbox, self.0.revision.is_stateless())
        else {
            self.0.rounds.lock().put(key, &question);
            return Err(Failure(Kind::InputRequired));
        };
        let (entry, answered) = peer.expect_answer();
        let (method, params) = question.request();
        let exchange = async {
            outbox.send(Frame::request(entry.serial, method, &params)).await.ok()?;
            let mut open = OpenQuestion { call: self, id: Some(entry.serial) };
            tokio::select! {
                biased;
                answer = answered => open.id.take().and(answer.ok()),
                () = outbox.closed() => None,
                () = self.0.closing.cancelled() => None,
            }
        };
        match tokio::time::timeout(PATIENCE, exchange).await {
            Ok(Some(Ok(answer))) if question.is_answered_by(&answer) => Ok(answer),
            Ok(Some(Ok(_))) => Err(Failure::new(format!("the client's answer to {method} is malformed"))),
            Ok(Some(Err(reason))) => Err(Failure::new(format!("the client refused {method}: {reason}"))),
            Ok(None) | Err(_) => Err(Failure::new(format!("the client did not answer {method}"))),
        }
    }
}

/// Withdraws a question that is dropped unanswered, so that the client can close its prompt.
struct OpenQuestion<'c> {
    call: &'c Call,
    id: Option<u64>,
}

impl Drop for OpenQuestion<'_> {
    fn drop(&mut self) {
        self.id.inspect(|id| self.call.notify("notifications/cancelled", &json!({"requestId": id})));
    }
}
