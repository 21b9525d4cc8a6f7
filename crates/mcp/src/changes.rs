//! How a toolset says that what it offers has changed.

use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::broadcast;

/// Something that clients may have asked to hear of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// The list of tools.
    Tools,
    /// The list of prompts.
    Prompts,
    /// The list of resources or resource templates.
    Resources,
    /// The content of the resource at this URI.
    Resource(String),
}

/// Carries a toolset's changes to the server and on to its clients. See [`Toolset::changes`](crate::Toolset::changes).
#[derive(Debug)]
pub struct Changes {
    /// Counts changes to the lists.
    generation: AtomicU64,
    sender: broadcast::Sender<Change>,
}

impl Default for Changes {
    fn default() -> Self {
        Self { generation: AtomicU64::new(0), sender: broadcast::Sender::new(256) }
    }
}

impl Changes {
    /// Call this once the change is made. The next request sees it.
    pub fn announce(&self, change: Change) {
        if !matches!(change, Change::Resource(_)) {
            self.generation.fetch_add(1, Ordering::Release);
        }
        // That nobody listens is no fault.
        let _ = self.sender.send(change);
    }

    pub(crate) fn generation(&self) -> u64 {
        self.generation.load(Ordering::Acquire)
    }

    pub(crate) fn subscribe(&self) -> broadcast::Receiver<Change> {
        self.sender.subscribe()
    }
}
