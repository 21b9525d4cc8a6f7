//! A request that is turned away before it reaches the kernel.

use std::{borrow::Cow, time::Duration};

use axum::response::{IntoResponse, Response};
use http::{HeaderName, HeaderValue, StatusCode, header};
use toolyard_mcp::{
    Reply, Revision,
    model::{ErrorCode, ErrorData},
};

use crate::response;

/// The code that the official SDKs give to a transport's refusals.
const REFUSED: ErrorCode = ErrorCode(-32000);

#[derive(Debug)]
pub(crate) struct Refusal(Box<Details>);

#[derive(Debug)]
struct Details {
    status: StatusCode,
    error: ErrorData,
    header: Option<(HeaderName, HeaderValue)>,
    revision: Option<Revision>,
}

impl Refusal {
    pub(crate) fn new(status: StatusCode, reason: impl Into<Cow<'static, str>>) -> Self {
        Self::of(status, ErrorData::new(REFUSED, reason, None))
    }

    pub(crate) fn of(status: StatusCode, error: ErrorData) -> Self {
        Self(Box::new(Details { status, error, header: None, revision: None }))
    }

    pub(crate) fn with(mut self, name: HeaderName, value: HeaderValue) -> Self {
        self.0.header = Some((name, value));
        self
    }

    pub(crate) fn retry_after(self, wait: Duration) -> Self {
        self.with(header::RETRY_AFTER, (wait.as_secs() + u64::from(wait.subsec_nanos() > 0)).max(1).into())
    }

    pub(crate) fn speaking(mut self, revision: Option<Revision>) -> Self {
        self.0.revision = revision;
        self
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Details { status, error, header, revision } = *self.0;
        tracing::debug!(status = status.as_u16(), reason = %error.message, "refused a request");
        let mut response = response::json(status, Reply::refusal(&error, revision).frame);
        response.headers_mut().extend(header);
        response
    }
}
