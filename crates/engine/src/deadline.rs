//! How long a caller waits.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

/// How long a wait goes without looking whether it is still wanted.
const SLICE: Duration = Duration::from_millis(25);

/// Ends waits early. Its clones are one.
#[derive(Clone, Debug, Default)]
pub struct Withdrawal(Arc<AtomicBool>);

impl Withdrawal {
    /// Makes each of its deadlines pass.
    pub fn withdraw(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether that was done.
    pub fn is_withdrawn(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// A deadline this long from now.
    pub fn after(&self, length: Duration) -> Deadline {
        Deadline { length, end: Instant::now() + length, withdrawal: self.clone() }
    }
}

/// The end of a wait.
#[derive(Clone, Debug)]
pub struct Deadline {
    /// How long it was from its start.
    pub length: Duration,
    end: Instant,
    withdrawal: Withdrawal,
}

impl Deadline {
    /// One that nobody can withdraw.
    pub fn after(length: Duration) -> Self {
        Withdrawal::default().after(length)
    }

    /// Another, this long from now, that ends no later.
    #[must_use]
    pub fn within(&self, length: Duration) -> Self {
        self.withdrawal.after(length.min(self.end.saturating_duration_since(Instant::now())))
    }

    /// How long to sleep before asking again. `None` once it has passed.
    pub fn slice(&self) -> Option<Duration> {
        let left = self.end.checked_duration_since(Instant::now());
        left.filter(|_| !self.withdrawal.is_withdrawn()).map(|left| left.min(SLICE))
    }

    /// Asks until there is an answer, or until it passes.
    pub fn poll<T>(&self, pause: Duration, mut ask: impl FnMut() -> Option<T>) -> Option<T> {
        loop {
            match ask() {
                None => std::thread::sleep(self.slice()?.min(pause)),
                found => return found,
            }
        }
    }
}
