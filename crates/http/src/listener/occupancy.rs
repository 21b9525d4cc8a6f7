//! Which connections are doing something, so that those which are not can make way.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use foldhash::HashMap;
use http::request::Parts;
use parking_lot::Mutex;
use tokio::{sync::Notify, time::Instant};

const WORKING: u64 = u64::MAX;

pub(super) struct Occupancy {
    seats: usize,
    epoch: Instant,
    /// By their addresses in memory.
    connections: Mutex<HashMap<usize, Arc<Connection>>>,
}

pub(super) struct Connection {
    epoch: Instant,
    /// Microseconds from the epoch to when it last had no whole request; or [`WORKING`].
    waiting_since: AtomicU64,
    evicted: Notify,
}

/// A connection's place under the cap, given up on drop.
pub(super) struct Seat {
    occupancy: Arc<Occupancy>,
    connection: Arc<Connection>,
}

impl Occupancy {
    pub(super) fn new(seats: usize) -> Arc<Self> {
        Arc::new(Self { seats, epoch: Instant::now(), connections: Mutex::default() })
    }

    /// `None` if every seat is taken by a request in progress.
    pub(super) fn seat(self: &Arc<Self>) -> Option<Seat> {
        let is_full = self.connections.lock().len() >= self.seats;
        if is_full && !self.evict() {
            return None;
        }
        let connection = Arc::new(Connection {
            epoch: self.epoch,
            waiting_since: AtomicU64::new(0),
            evicted: Notify::new(),
        });
        connection.start_waiting();
        self.connections.lock().insert(Arc::as_ptr(&connection).addr(), Arc::clone(&connection));
        Some(Seat { occupancy: Arc::clone(self), connection })
    }

    /// Closes the connection that has waited longest, if any is waiting.
    pub(super) fn evict(&self) -> bool {
        let mut connections = self.connections.lock();
        let ages = connections.iter().map(|(key, connection)| (connection.waiting_since.load(Relaxed), *key));
        let oldest = ages.min().filter(|(since, _)| *since != WORKING);
        oldest
            .and_then(|(_, key)| connections.remove(&key))
            .map(|connection| connection.evicted.notify_one())
            .is_some()
    }
}

impl Connection {
    fn now(&self) -> u64 {
        u64::try_from(self.epoch.elapsed().as_micros()).unwrap_or(0)
    }

    fn start_waiting(&self) {
        self.waiting_since.store(self.now(), Relaxed);
    }
}

impl Seat {
    pub(super) fn connection(&self) -> Arc<Connection> {
        Arc::clone(&self.connection)
    }

    pub(super) async fn evicted(&self) {
        self.connection.evicted.notified().await;
        // A request may have arrived whole since the choice was made.
        while self.connection.waiting_since.load(Relaxed) == WORKING {
            self.stalled().await;
        }
    }

    /// Resolves once the connection has gone two seconds with no request in progress.
    pub(super) async fn stalled(&self) {
        while self.connection.now().saturating_sub(self.connection.waiting_since.load(Relaxed)) < 2_000_000 {
            tokio::time::sleep(Duration::from_millis(250)).await;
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
    pub(crate) fn by(request: &Parts) -> Option<Self> {
        let connection = request.extensions.get::<Arc<Connection>>()?;
        connection.waiting_since.store(WORKING, Relaxed);
        Some(Self(Arc::clone(connection)))
    }
}

impl Drop for Occupied {
    fn drop(&mut self) {
        self.0.start_waiting();
    }
}
