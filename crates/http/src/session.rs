//! Sessions, for the revisions that have them. Each belongs to the principal who opened it.

use std::{
    cmp::Reverse,
    sync::{Arc, Once, Weak},
    time::Duration,
};

use foldhash::HashMap;
use http::{HeaderName, HeaderValue, StatusCode};
use parking_lot::Mutex;
use tokio::{sync::oneshot, time::Instant};
use toolyard_mcp::{
    Peer, Principal,
    model::{ErrorCode, ErrorData},
};
use uuid::Uuid;

use crate::{SessionLimits, refusal::Refusal};

pub(crate) const HEADER: HeaderName = HeaderName::from_static("mcp-session-id");
const SWEEP_EVERY: Duration = Duration::from_secs(1);

pub(crate) struct Sessions {
    limits: SessionLimits,
    table: Mutex<HashMap<Uuid, Arc<Session>>>,
    sweeper: Once,
}

pub(crate) struct Session {
    id: Uuid,
    owner: Principal,
    pub(crate) peer: Arc<Peer>,
    opened: Instant,
    seen: Mutex<Instant>,
    /// Dropping this ends the stream that the client holds open with GET.
    stream: Mutex<Option<oneshot::Sender<()>>>,
}

impl Sessions {
    pub(crate) fn new(limits: SessionLimits) -> Arc<Self> {
        Arc::new(Self { limits, table: Mutex::default(), sweeper: Once::new() })
    }

    pub(crate) fn open(
        self: &Arc<Self>,
        owner: &Principal,
        peer: Arc<Peer>,
    ) -> Result<Arc<Session>, Refusal> {
        self.sweeper.call_once(|| drop(tokio::spawn(sweep_while_alive(Arc::downgrade(self)))));
        if self.len() >= self.limits.most {
            self.sweep();
            self.make_room_for(owner);
        }
        let mut table = self.table.lock();
        if table.len() >= self.limits.most {
            let reason = format!(
                "the server has its limit of {} sessions, which --max-sessions sets",
                self.limits.most
            );
            return Err(
                Refusal::new(StatusCode::SERVICE_UNAVAILABLE, reason).retry_after(Duration::from_secs(60))
            );
        }
        let (id, now) = (Uuid::new_v4(), Instant::now());
        let session = Session {
            id,
            owner: owner.clone(),
            peer,
            opened: now,
            seen: now.into(),
            stream: Mutex::default(),
        };
        Ok(Arc::clone(table.entry(id).or_insert(Arc::new(session))))
    }

    /// The caller's session with this id. Past its lifetime, a session takes no new work, but its
    /// running calls can still be answered and cancelled.
    pub(crate) fn find(
        &self,
        id: &HeaderValue,
        caller: &Principal,
        for_new_work: bool,
    ) -> Result<Arc<Session>, Refusal> {
        let session =
            Uuid::try_parse_ascii(id.as_bytes()).ok().and_then(|id| self.table.lock().get(&id).cloned());
        let now = Instant::now();
        let is_open = |session: &Arc<Session>| {
            !(self.has_ended(session, now) || for_new_work && self.is_too_old(session, now))
        };
        // Another principal's session looks like none at all.
        let session =
            session.filter(|session| session.owner == *caller && is_open(session)).ok_or_else(|| {
                let reason =
                    "the session has ended or never was; send `initialize` again, without Mcp-Session-Id";
                Refusal::of(StatusCode::NOT_FOUND, ErrorData::new(ErrorCode(-32001), reason, None))
            })?;
        *session.seen.lock() = now;
        Ok(session)
    }

    pub(crate) fn close(&self, session: &Session) {
        self.table.lock().remove(&session.id);
        session.end();
    }

    pub(crate) fn len(&self) -> usize {
        self.table.lock().len()
    }

    /// In a full table, the principal with the most sessions gives up its idlest to one with fewer.
    fn make_room_for(&self, owner: &Principal) {
        let spare = {
            let table = self.table.lock();
            let mut held = HashMap::<&Principal, usize>::default();
            table.values().for_each(|session| *held.entry(&session.owner).or_default() += 1);
            let fair = held.get(owner).unwrap_or(&0) + 1;
            let can_go = |session: &&Arc<Session>| held[&session.owner] > fair && !session.peer.is_busy();
            let spare = table
                .values()
                .filter(can_go)
                .min_by_key(|session| (Reverse(held[&session.owner]), *session.seen.lock()));
            spare.filter(|_| table.len() >= self.limits.most).cloned()
        };
        spare.inspect(|session| self.close(session));
    }

    fn is_too_old(&self, session: &Session, now: Instant) -> bool {
        self.limits.lifetime.is_some_and(|lifetime| now - session.opened >= lifetime)
    }

    fn has_ended(&self, session: &Session, now: Instant) -> bool {
        let is_idle = self.limits.idle.is_some_and(|idle| now - *session.seen.lock() >= idle);
        (is_idle || self.is_too_old(session, now)) && !session.peer.is_busy()
    }

    fn sweep(&self) {
        let now = Instant::now();
        let ended: Vec<_> = self.table.lock().extract_if(|_, session| self.has_ended(session, now)).collect();
        ended.into_iter().for_each(|(_, session)| session.end());
    }
}

async fn sweep_while_alive(sessions: Weak<Sessions>) {
    while sessions.upgrade().map(|sessions| sessions.sweep()).is_some() {
        tokio::time::sleep(SWEEP_EVERY).await;
    }
}

impl Session {
    pub(crate) fn header(&self) -> HeaderValue {
        HeaderValue::from_str(&self.id.to_string()).expect("a UUID is plain text")
    }

    /// Restarts the idle clock.
    pub(crate) fn touch(&self) {
        *self.seen.lock() = Instant::now();
    }

    /// Resolves when the session ends or opens another stream.
    pub(crate) fn claim_stream(&self) -> oneshot::Receiver<()> {
        let (sender, receiver) = oneshot::channel();
        *self.stream.lock() = Some(sender);
        receiver
    }

    fn end(&self) {
        self.peer.cancel_all();
        self.stream.lock().take();
    }
}
