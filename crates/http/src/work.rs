//! A request that the kernel is at work on, and its way to the client.

use std::{
    future::poll_fn,
    sync::Arc,
    task::{Context, Poll, ready},
};

use axum::response::{IntoResponse, Response};
use futures_util::{FutureExt, Stream, StreamExt, future::BoxFuture, stream};
use http::{HeaderValue, StatusCode, header};
use tokio::sync::mpsc;
use tokio_util::task::TaskTracker;
use toolyard_mcp::{Frame, Handling, Reply, model::ErrorCode};

use crate::{accept::Accepts, listener::Occupied, response, session};

/// A request in progress. It runs inside the connection's own task, so most calls spawn nothing.
pub(crate) struct Work {
    running: Option<BoxFuture<'static, Option<Reply>>>,
    reply: Option<Reply>,
    frames: Option<mpsc::Receiver<Frame>>,
    /// Where to finish the work if the client hangs up. Without this, it is cancelled.
    pub(crate) if_abandoned: Option<TaskTracker>,
    pub(crate) session: Option<Arc<session::Session>>,
    _occupied: Option<Occupied>,
}

impl Work {
    pub(crate) fn new(
        handling: Handling,
        frames: Option<mpsc::Receiver<Frame>>,
        occupied: Option<Occupied>,
    ) -> Self {
        let (running, reply) = match handling {
            Handling::Done(reply) => (None, reply),
            Handling::Running(work) => (Some(work), None),
        };
        Self { running, reply, frames, if_abandoned: None, session: None, _occupied: occupied }
    }

    pub(crate) async fn respond(
        mut self,
        accepts: Accepts,
        is_stateless: bool,
        wants_reply: bool,
    ) -> Response {
        // What the kernel refuses without running anything is malformed.
        let is_malformed = self.running.is_none() && (is_stateless || !wants_reply);
        if let Some(first) = poll_fn(|cx| self.poll_preceding(cx)).await {
            return response::events(stream::iter([first]).chain(self.into_frames()));
        }
        let Some(reply) = self.reply.take() else {
            // A cancelled request gets no reply, which only a stream can say.
            return if wants_reply && accepts.events {
                response::events(stream::empty())
            } else {
                StatusCode::ACCEPTED.into_response()
            };
        };
        match status(reply.error, is_stateless, is_malformed) {
            StatusCode::OK if !accepts.json => response::events(stream::iter([reply.frame])),
            busy @ StatusCode::SERVICE_UNAVAILABLE => {
                ([(header::RETRY_AFTER, HeaderValue::from(1))], response::json(busy, reply.frame))
                    .into_response()
            }
            status => response::json(status, reply.frame),
        }
    }

    /// What precedes the reply, and then the reply.
    pub(crate) fn into_frames(mut self) -> impl Stream<Item = Frame> + Send {
        stream::poll_fn(move |cx| {
            Poll::Ready(ready!(self.poll_preceding(cx)).or_else(|| Some(self.reply.take()?.frame)))
        })
    }

    /// The next frame that precedes the reply; `None` once the work is done and there are no more.
    fn poll_preceding(&mut self, cx: &mut Context<'_>) -> Poll<Option<Frame>> {
        if let Some(Poll::Ready(reply)) = self.running.as_mut().map(|work| work.poll_unpin(cx)) {
            (self.running, self.reply) = (None, reply);
            self.session.iter().for_each(|session| session.touch());
        }
        match (&mut self.frames, &self.running) {
            (Some(frames), None) => Poll::Ready(frames.try_recv().ok()),
            (Some(frames), Some(_)) => {
                ready!(frames.poll_recv(cx)).map_or(Poll::Pending, |frame| Poll::Ready(Some(frame)))
            }
            (None, None) => Poll::Ready(None),
            (None, Some(_)) => Poll::Pending,
        }
    }
}

impl Drop for Work {
    fn drop(&mut self) {
        if let (Some(work), Some(orphans)) = (self.running.take(), &self.if_abandoned)
            && let Ok(runtime) = tokio::runtime::Handle::try_current()
        {
            let session = self.session.take();
            orphans.spawn_on(work.map(|_| session.map(|session| session.touch())), &runtime);
        }
    }
}

fn status(error: Option<ErrorCode>, is_stateless: bool, is_malformed: bool) -> StatusCode {
    match error {
        None => StatusCode::OK,
        Some(Reply::BUSY) => StatusCode::SERVICE_UNAVAILABLE,
        // In a session, clients take 404 to mean that the session has gone.
        Some(ErrorCode::METHOD_NOT_FOUND) if is_stateless => StatusCode::NOT_FOUND,
        Some(
            ErrorCode::INVALID_REQUEST
            | ErrorCode::MISSING_REQUIRED_CLIENT_CAPABILITY
            | ErrorCode::UNSUPPORTED_PROTOCOL_VERSION,
        ) => StatusCode::BAD_REQUEST,
        Some(ErrorCode::PARSE_ERROR | ErrorCode::INVALID_PARAMS) if is_malformed => StatusCode::BAD_REQUEST,
        Some(_) => StatusCode::OK,
    }
}
