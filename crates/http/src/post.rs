//! POST: a message in, and its reply out as JSON or as the last of a stream of events.

use std::{
    future::poll_fn,
    sync::Arc,
    task::{Context, Poll, ready},
};

use axum::{
    body::Body,
    response::{IntoResponse, Response},
};
use futures_util::{FutureExt, Stream, StreamExt, future::BoxFuture, stream};
use http::{HeaderName, HeaderValue, StatusCode, header, request::Parts};
use tokio::sync::mpsc;
use tokio_util::task::TaskTracker;
use toolyard_mcp::{
    Caller, Exchange, Frame, Handling, Incoming, Message, Peer, Reply, Revision, model::ErrorCode,
};

use crate::{
    Endpoint,
    accept::Accepts,
    body, guard,
    listener::{Occupied, Purpose},
    mirror,
    refusal::Refusal,
    response, session,
};

static TRACE: [HeaderName; 2] =
    [HeaderName::from_static("traceparent"), HeaderName::from_static("tracestate")];

impl Endpoint {
    pub(crate) async fn post(
        &self,
        request: &Parts,
        body: Body,
        mut caller: Caller,
    ) -> Result<Response, Refusal> {
        let (shared, headers) = (&*self.0, &request.headers);
        let mut accepts = Accepts::read(headers)?;
        accepts.json &= !(accepts.events && shared.settings.prefers_events);
        let incoming = Incoming::parse(&body::read(body, headers, &shared.settings).await?);
        // Answers and cancellations end work, so they must get through.
        let is_work =
            |message: &&Message| !matches!(message, Message::Response(_) | Message::Cancellation(_));
        shared.guards.charge(&caller, incoming.messages().iter().filter(is_work).count())?;

        let single = match &incoming {
            Incoming::Single(Message::Request(request)) => Some(request),
            _ => None,
        };
        let listens = single.is_some_and(|single| single.method() == "subscriptions/listen");
        let occupied = Occupied::by(request, if listens { Purpose::Listening } else { Purpose::Working });
        let agreed = single.map_or(Ok(()), |single| mirror::check(headers, single));
        let revision = match (agreed.and_then(|()| mirror::revision(headers)), single) {
            (Ok(revision), _) => revision,
            (Err(error), Some(single)) => {
                return Ok(response::json(StatusCode::BAD_REQUEST, single.refuse(&error).frame));
            }
            (Err(error), None) => return Err(Refusal::of(StatusCode::BAD_REQUEST, error)),
        };
        let is_stateless = revision.is_some_and(Revision::is_stateless);
        let wants_reply = incoming.messages().iter().any(|message| matches!(message, Message::Request(_)));

        let sessions = shared.sessions.as_ref().filter(|_| !is_stateless);
        let adopts = shared.settings.adopts_calls && !headers.contains_key(session::HEADER);
        let opens = sessions.filter(|_| {
            single.is_some_and(|single| {
                single.method() == "initialize" || (adopts && single.method() == "tools/call")
            })
        });
        let session = match (sessions, headers.get(session::HEADER)) {
            (Some(sessions), Some(id)) if opens.is_none() => {
                Some(sessions.find(id, &caller.principal, wants_reply)?)
            }
            _ => None,
        };
        let opening = opens.map(|sessions| (sessions, caller.principal.clone(), Arc::new(Peer::default())));
        let peer = opening
            .as_ref()
            .map(|(_, _, peer)| peer)
            .or(session.as_ref().map(|session| &session.peer))
            .cloned();

        (caller.traceparent, caller.tracestate) =
            TRACE.each_ref().map(|name| guard::text(headers, name).map(Into::into)).into();
        let (outbox, frames) = (accepts.events && wants_reply).then(|| mpsc::channel(256)).unzip();
        let handling = shared.server.handle(incoming, Exchange { caller, peer, outbox, revision });
        let mut work = Work::new(handling, frames, occupied);
        // Before 2026-07-28 a lost connection is not a cancellation.
        work.if_abandoned = (!is_stateless).then(|| shared.orphans.clone());
        work.session = session;

        let mut response = work.respond(accepts, is_stateless, wants_reply).await;
        if let Some((sessions, owner, peer)) = opening.filter(|(_, _, peer)| peer.has_state()) {
            response.headers_mut().insert(session::HEADER, sessions.open(&owner, peer)?.header());
        }
        Ok(response)
    }
}

/// A request in progress. It runs inside the connection's own task, so most calls spawn nothing.
pub(crate) struct Work {
    running: Option<BoxFuture<'static, Option<Reply>>>,
    reply: Option<Reply>,
    frames: Option<mpsc::Receiver<Frame>>,
    /// Where to finish the work if the client hangs up. Without this, it is cancelled.
    if_abandoned: Option<TaskTracker>,
    session: Option<Arc<session::Session>>,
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

    async fn respond(mut self, accepts: Accepts, is_stateless: bool, wants_reply: bool) -> Response {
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
