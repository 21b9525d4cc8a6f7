//! Which connections are doing something, so that those which are not can make way.

use std::{sync::Arc, time::Duration};

use foldhash::HashMap;
use http::request::Parts;
use parking_lot::Mutex;
use tokio::{sync::Notify, time::Instant};

/// How long a client may take none of its answer before its connection may be closed.
const UNREAD: Duration = Duration::from_secs(20);
/// How long a request may pause in transit once its connection is to close.
const STALL: Duration = Duration::from_secs(2);

pub(super) struct Occupancy {
    seats: usize,
    /// By their addresses in memory.
    connections: Mutex<HashMap<usize, Arc<Connection>>>,
}

/// What a connection is used for, from what matters least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Purpose {
    /// It has no whole request.
    Waiting,
    /// It carries news of changes, and its client can open another.
    Listening,
    Working,
}

pub(super) struct Connection {
    state: Mutex<State>,
    evicted: Notify,
}

struct State {
    purpose: Purpose,
    since: Instant,
    bytes_read: usize,
    /// Since when the socket has had no room for more of an answer.
    blocked: Option<Instant>,
}

/// A connection's place under the cap, given up on drop.
pub(super) struct Seat {
    occupancy: Arc<Occupancy>,
    connection: Arc<Connection>,
}

impl Occupancy {
    pub(super) fn new(seats: usize) -> Arc<Self> {
        Arc::new(Self { seats, connections: Mutex::default() })
    }

    /// `None` if every seat is taken by a request in progress.
    pub(super) fn seat(self: &Arc<Self>) -> Option<Seat> {
        let is_full = self.connections.lock().len() >= self.seats;
        if is_full && !self.evict() {
            return None;
        }
        let state = State { purpose: Purpose::Waiting, since: Instant::now(), bytes_read: 0, blocked: None };
        let connection = Arc::new(Connection { state: state.into(), evicted: Notify::new() });
        self.connections.lock().insert(Arc::as_ptr(&connection).addr(), Arc::clone(&connection));
        Some(Seat { occupancy: Arc::clone(self), connection })
    }

    /// Closes the connection that matters least, if any can be spared.
    pub(super) fn evict(&self) -> bool {
        let mut connections = self.connections.lock();
        let least = connections.iter().filter_map(|(key, connection)| Some((connection.rank()?, *key))).min();
        least
            .and_then(|(_, key)| connections.remove(&key))
            .map(|connection| connection.evicted.notify_one())
            .is_some()
    }
}

impl Connection {
    /// `None` while it works on a request or sends an answer.
    fn rank(&self) -> Option<(Purpose, Instant)> {
        let state = self.state.lock();
        let is_sending = state.blocked.is_some_and(|since| since.elapsed() < UNREAD);
        (state.purpose != Purpose::Working && !is_sending).then_some((state.purpose, state.since))
    }

    fn turn_to(&self, purpose: Purpose) {
        let mut state = self.state.lock();
        (state.purpose, state.since) = (purpose, Instant::now());
    }

    pub(super) fn note_read(&self, bytes: usize) {
        let mut state = self.state.lock();
        state.bytes_read = state.bytes_read.wrapping_add(bytes);
    }

    pub(super) fn note_write(&self, is_blocked: bool) {
        let mut state = self.state.lock();
        state.blocked = is_blocked.then(|| state.blocked.unwrap_or_else(Instant::now));
    }
}

impl Seat {
    pub(super) fn connection(&self) -> Arc<Connection> {
        Arc::clone(&self.connection)
    }

    pub(super) async fn evicted(&self) {
        self.connection.evicted.notified().await;
        // A request may have arrived whole since the choice was made.
        if self.connection.rank().is_none() {
            self.stalled().await;
        }
    }

    /// Resolves once the connection can be spared, and nothing has arrived on it for a while.
    pub(super) async fn stalled(&self) {
        let progress = || (self.connection.rank(), self.connection.state.lock().bytes_read);
        loop {
            let before = progress();
            tokio::time::sleep(STALL).await;
            if before.0.is_some() && before == progress() {
                return;
            }
        }
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.occupancy.connections.lock().remove(&Arc::as_ptr(&self.connection).addr());
    }
}

/// Marks a connection as having a request in progress, while this lives.
pub(crate) struct Occupied(Arc<Connection>);

impl Occupied {
    /// `None` if the request came through another listener than ours.
    pub(crate) fn by(request: &Parts, purpose: Purpose) -> Option<Self> {
        let connection = request.extensions.get::<Arc<Connection>>()?;
        connection.turn_to(purpose);
        Some(Self(Arc::clone(connection)))
    }
}

impl Drop for Occupied {
    fn drop(&mut self) {
        self.0.turn_to(Purpose::Waiting);
    }
}
