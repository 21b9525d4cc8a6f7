//! What a tool gives back.

use std::fmt::Display;

use rmcp::model::{ContentBlock, ErrorCode, ErrorData, ResourceContents};
use serde::Serialize;
use serde_json::json;

use crate::{Outcome, Reply, Revision};

/// A tool's answer.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    /// What the model sees.
    pub content: Vec<ContentBlock>,
    /// Whether the call failed. Most tools return a [`Failure`] instead.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_error: bool,
}

impl Answer {
    /// One block of text.
    pub fn text(text: impl Into<String>) -> Self {
        ContentBlock::text(text).into()
    }

    /// The same, with another block after it.
    #[must_use]
    pub fn and(mut self, block: ContentBlock) -> Self {
        self.content.push(block);
        self
    }

    /// Leaves only the kinds of block that `revision` has.
    pub(crate) fn adapt(&mut self, revision: Revision) {
        let is_link = |block: &ContentBlock| block.as_resource_link().is_some();
        if revision < Revision::V2025_06_18 && !self.content.iter().all(is_link) {
            self.content.retain(|block| !is_link(block));
        }
        self.content.iter_mut().for_each(|block| adapt_block(block, revision));
    }
}

impl From<ContentBlock> for Answer {
    fn from(block: ContentBlock) -> Self {
        Self { content: vec![block], is_error: false }
    }
}

/// Turns a block into the nearest kind that `revision` has.
pub(crate) fn adapt_block(block: &mut ContentBlock, revision: Revision) {
    match block {
        ContentBlock::ResourceLink(link) if revision < Revision::V2025_06_18 => {
            *block = ContentBlock::text(std::mem::take(&mut link.uri));
        }
        ContentBlock::Audio(audio) if revision < Revision::V2025_03_26 => {
            let blob = ResourceContents::blob(std::mem::take(&mut audio.data), "answer://audio");
            *block = ContentBlock::resource(blob.with_mime_type(&audio.mime_type));
        }
        _ => {}
    }
}

/// Why a tool, a prompt or a resource has no answer. A tool's failure reaches the model as an
/// `isError` result that opens with the tool's name, so it should say what to do next.
///
/// Any error converts into one with `?`.
#[derive(Clone, Debug)]
pub struct Failure(pub(crate) Kind);

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Failed(String),
    Invalid(String),
    NotFound,
    Denied(String),
    /// The call has recorded questions, and the client is to repeat it with the answers.
    InputRequired,
    /// The client cannot be asked. Holds the capability and what it was needed for.
    Incapable(&'static str, &'static str),
    Panicked,
    Protocol(Box<ErrorData>),
}

impl Failure {
    /// The work could not be done.
    pub fn new(message: impl Display) -> Self {
        Self(Kind::Failed(message.to_string()))
    }

    /// The arguments are wrong, and nothing was done.
    pub fn invalid(message: impl Display) -> Self {
        Self(Kind::Invalid(message.to_string()))
    }

    /// There is no such resource or prompt.
    pub fn not_found() -> Self {
        Self(Kind::NotFound)
    }

    pub(crate) fn protocol(error: ErrorData) -> Self {
        Self(Kind::Protocol(Box::new(error)))
    }

    /// What the model or the person is told.
    pub fn message(&self) -> String {
        match &self.0 {
            Kind::Failed(message) | Kind::Denied(message) => message.clone(),
            Kind::Invalid(message) => format!("invalid arguments: {message}"),
            Kind::NotFound => "not found".into(),
            Kind::InputRequired => "the client's answer is needed first".into(),
            Kind::Incapable(capability, purpose) => {
                format!("{purpose}, and this client does not offer {capability}; use a client that does")
            }
            Kind::Panicked => {
                "the server hit an internal error; its log has the details. Other calls still work".into()
            }
            Kind::Protocol(error) => error.message.to_string(),
        }
    }

    /// How a call that fails so has ended.
    pub fn outcome(&self) -> Outcome {
        match &self.0 {
            Kind::Failed(_) | Kind::NotFound => Outcome::Error,
            Kind::Protocol(error) if error.code == Reply::BUSY => Outcome::Busy,
            Kind::Invalid(_) | Kind::Protocol(_) => Outcome::Invalid,
            Kind::Denied(_) | Kind::Incapable(..) => Outcome::Denied,
            Kind::InputRequired => Outcome::InputRequired,
            Kind::Panicked => Outcome::Panicked,
        }
    }

    /// As the JSON-RPC error of a request for `target`.
    pub(crate) fn into_error(self, target: &str, is_resource: bool, revision: Revision) -> ErrorData {
        let message = self.message();
        match self.0 {
            Kind::Protocol(error) => *error,
            Kind::NotFound if is_resource => {
                let code = if revision.is_stateless() {
                    ErrorCode::INVALID_PARAMS
                } else {
                    ErrorCode::RESOURCE_NOT_FOUND
                };
                ErrorData::new(
                    code,
                    format!("no resource at {target}; see resources/list"),
                    Some(json!({"uri": target})),
                )
            }
            Kind::NotFound => ErrorData::invalid_params(format!("{target} was not found"), None),
            Kind::Invalid(_) => ErrorData::invalid_params(message, None),
            Kind::Incapable(capability, _) if revision.is_stateless() => {
                let data = json!({"requiredCapabilities": {capability: {}}});
                ErrorData::new(ErrorCode::MISSING_REQUIRED_CLIENT_CAPABILITY, message, Some(data))
            }
            _ => ErrorData::internal_error(message, None),
        }
    }
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::new(error)
    }
}
