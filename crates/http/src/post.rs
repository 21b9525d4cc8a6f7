//! POST: a message in, and its reply out as JSON or as the last of a stream of events.

use std::sync::Arc;

use axum::{body::Body, response::Response};
use http::{HeaderName, StatusCode, request::Parts};
use tokio::sync::mpsc;
use toolyard_mcp::{Caller, Exchange, Incoming, Message, Peer, Revision};

use crate::{
    Endpoint,
    accept::Accepts,
    body, guard,
    listener::{Occupied, Purpose},
    mirror,
    refusal::Refusal,
    response, session,
    work::Work,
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
            let is_handshake = peer.revision().is_some();
            match sessions.open(&owner, peer) {
                Ok(session) => drop(response.headers_mut().insert(session::HEADER, session.header())),
                Err(refusal) if is_handshake => return Err(refusal),
                // A call has run by now, and its answer has a handle that needs no session.
                Err(_) => {}
            }
        }
        Ok(response)
    }
}
