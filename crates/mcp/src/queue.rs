//! Each account's calls run up to a limit and then queue, so that no caller crowds out another.

use std::{sync::Arc, time::Duration};

use foldhash::HashMap;
use futures_util::FutureExt;
use parking_lot::Mutex;
use rmcp::model::ErrorData;
use tokio::{
    sync::{Semaphore, SemaphorePermit},
    time::sleep,
};
use tokio_util::sync::CancellationToken;

use crate::{Failure, Principal, Reply};

/// Idle lanes kept for reuse. Past this they are dropped, since anyone can make up new accounts.
const IDLE_LANES: usize = 256;
/// How long into a shutdown a waiting call may still start. A later one could be cut off half done.
const LAST_START: Duration = Duration::from_secs(4);

pub(crate) struct Queue {
    running: usize,
    waiting: usize,
    deadline: Duration,
    lanes: Mutex<HashMap<Principal, Lane>>,
}

struct Lane {
    admitted: usize,
    slots: Arc<Semaphore>,
}

/// A call's place in its lane, given up on drop.
pub(crate) struct Ticket<'q> {
    queue: &'q Queue,
    account: &'q Principal,
    slots: Arc<Semaphore>,
}

impl Queue {
    pub(crate) fn new(running: usize, waiting: usize, deadline: Duration) -> Self {
        Self { running: running.min(Semaphore::MAX_PERMITS), waiting, deadline, lanes: Mutex::default() }
    }

    /// Fails if the account's queue is full.
    pub(crate) fn join<'q>(&'q self, account: &'q Principal) -> Result<Ticket<'q>, Failure> {
        let mut lanes = self.lanes.lock();
        let new = || Lane { admitted: 0, slots: Arc::new(Semaphore::new(self.running)) };
        let lane = lanes.entry(account.clone()).or_insert_with(new);
        if lane.admitted >= self.running.saturating_add(self.waiting) {
            return Err(busy());
        }
        lane.admitted += 1;
        Ok(Ticket { queue: self, account, slots: Arc::clone(&lane.slots) })
    }
}

impl Ticket<'_> {
    /// Waits until the call may run, which it may while the result lives.
    pub(crate) async fn turn(&self, closing: &CancellationToken) -> Result<SemaphorePermit<'_>, Failure> {
        if let Ok(permit) = self.slots.try_acquire() {
            return Ok(permit);
        }
        let waiting = Box::pin(async {
            tokio::select! {
                permit = self.slots.acquire() => permit.ok(),
                () = sleep(self.queue.deadline) => None,
                () = closing.cancelled().then(|()| sleep(LAST_START)) => None,
            }
        });
        waiting.await.ok_or_else(busy)
    }
}

fn busy() -> Failure {
    Failure::protocol(ErrorData::new(
        Reply::BUSY,
        "too many calls are waiting; retry when some have ended",
        None,
    ))
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        let mut lanes = self.queue.lanes.lock();
        let crowded = lanes.len() > IDLE_LANES;
        if let Some(lane) = lanes.get_mut(self.account) {
            lane.admitted -= 1;
            if lane.admitted == 0 && crowded {
                lanes.remove(self.account);
            }
        }
    }
}
