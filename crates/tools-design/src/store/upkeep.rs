//! What goes on between calls: recovery files, expiry and the memory budget.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use super::{Open, Store};

const EVERY: Duration = Duration::from_secs(1);

pub(super) async fn while_alive(store: Weak<Store>) {
    loop {
        tokio::time::sleep(EVERY).await;
        let Some(store) = store.upgrade() else { return };
        store.protect(false).await;
        for open in store.all() {
            let summary = open.summary.lock().clone();
            if summary.used.elapsed() >= store.options.idle
                && summary.desk.is_none_or(|desk| desk.strong_count() == 0)
            {
                store.evict(open).await;
            }
        }
        store.keep_to_budget(None).await;
    }
}

impl Store {
    /// Brings every recovery file up to date, once the calls in progress have ended.
    pub(crate) async fn flush(self: &Arc<Self>) {
        self.protect(true).await;
    }

    /// The open documents, from the one that has gone unused for longest.
    fn all(&self) -> Vec<Arc<Open>> {
        let mut all: Vec<_> = self.open.lock().values().cloned().collect();
        all.sort_by_cached_key(|open| open.summary.lock().used);
        all
    }

    async fn protect(self: &Arc<Self>, is_last: bool) {
        let mut writing = tokio::task::JoinSet::new();
        for open in self.all() {
            // If the recovery file is being written, the next round will see to it.
            let kept = open.recovery.try_lock().map(|recovery| recovery.state);
            if is_last || kept.is_some_and(|kept| kept != open.summary.lock().unsaved) {
                writing.spawn_blocking(move || {
                    // The document is free again while the file is written.
                    let held = open.held.blocking_lock();
                    let (edits, mut recovery) = (held.edits(), open.recovery.lock());
                    drop(held);
                    recovery.keep(edits.as_ref()).unwrap_or_else(|failure| {
                        tracing::warn!("unsaved edits have no recovery file: {}", failure.message())
                    });
                });
            }
        }
        if is_last {
            drop(writing.join_all().await)
        } else {
            drop(tokio::time::timeout(EVERY, async { while writing.join_next().await.is_some() {} }).await)
        }
    }

    /// Closes the documents that have gone unused for longest, but never `spared` or the last one.
    pub(super) async fn keep_to_budget(self: &Arc<Self>, spared: Option<&str>) {
        let mut all = self.all();
        let mut total: usize = all.iter().map(|open| open.summary.lock().memory).sum();
        all.pop();
        for open in all.into_iter().filter(|open| Some(&*open.id) != spared) {
            if total > self.options.memory {
                total = total.saturating_sub(open.summary.lock().memory);
                self.evict(open).await;
            }
        }
    }

    async fn evict(self: &Arc<Self>, open: Arc<Open>) {
        if let Err(failure) = self.retire(open, false).await {
            tracing::warn!("a document stays open: {}", failure.message());
        }
    }
}
