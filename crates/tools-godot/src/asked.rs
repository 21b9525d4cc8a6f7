//! One call, as the thread that answers it sees it.

use std::{sync::atomic::AtomicBool, time::Duration};

use parking_lot::Mutex;
use toolyard_engine::{Deadline, Withdrawal};
use toolyard_mcp::{Call, Caller, model::ContentBlock};

pub(crate) struct Asked {
    pub(crate) tool: &'static str,
    pub(crate) call: Call,
    /// The client has cancelled, or is gone.
    pub(crate) withdrawal: Withdrawal,
    /// What follows the answer's text.
    pub(crate) pictures: Mutex<Vec<ContentBlock>>,
    /// A list that has no pages did not fit in the answer.
    pub(crate) is_shortened: AtomicBool,
}

/// Withdraws a call when the future that waits for it is dropped.
pub(crate) struct Waiting(Withdrawal);

impl Drop for Waiting {
    fn drop(&mut self) {
        self.0.withdraw();
    }
}

impl Asked {
    pub(crate) fn new(tool: &'static str, call: Call) -> (Self, Waiting) {
        let withdrawal = Withdrawal::default();
        let (pictures, is_shortened) = Default::default();
        (Self { tool, call, withdrawal: withdrawal.clone(), pictures, is_shortened }, Waiting(withdrawal))
    }

    pub(crate) fn caller(&self) -> &Caller {
        self.call.caller()
    }

    /// A deadline this many milliseconds from now.
    pub(crate) fn within(&self, milliseconds: u64) -> Deadline {
        self.withdrawal.after(Duration::from_millis(milliseconds))
    }
}
