//! Each account's calls run up to a limit and then queue, so that no caller crowds out another.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::Principal;

/// Idle lanes kept for reuse. Past this they are dropped, since anyone can make up new accounts.
const IDLE_LANES: usize = 256;

pub(crate) struct Queue {
    running: usize,
    waiting: usize,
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
    pub(crate) fn new(running: usize, waiting: usize) -> Self {
        Self { running: running.min(Semaphore::MAX_PERMITS), waiting, lanes: Mutex::default() }
    }

    /// `None` if the account's queue is full.
    pub(crate) fn join<'q>(&'q self, account: &'q Principal) -> Option<Ticket<'q>> {
        let mut lanes = self.lanes.lock();
        let new = || Lane { admitted: 0, slots: Arc::new(Semaphore::new(self.running)) };
        let lane = lanes.entry(account.clone()).or_insert_with(new);
        if lane.admitted >= self.running.saturating_add(self.waiting) {
            return None;
        }
        lane.admitted += 1;
        Some(Ticket { queue: self, account, slots: Arc::clone(&lane.slots) })
    }
}

impl Ticket<'_> {
    /// Waits until the call may run, which it may while the result lives.
    pub(crate) async fn turn(&self) -> Option<SemaphorePermit<'_>> {
        self.slots.acquire().await.ok()
    }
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
