//! What goes on between calls: recovery files, expiry and the memory budget.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use tokio::{
    sync::OwnedMutexGuard,
    task::{JoinSet, spawn_blocking},
    time::timeout,
};

use super::{Held, Open, Store};

const EVERY: Duration = Duration::from_secs(1);
/// For recovery files, when the program ends.
const LAST_WAIT: Duration = Duration::from_secs(30);

pub(super) async fn while_alive(store: Weak<Store>) {
    loop {
        tokio::time::sleep(EVERY).await;
        let Some(store) = store.upgrade() else { return };
        store.protect(false).await;
        for open in store.all() {
            let summary = open.summary.lock().clone();
            if summary.used.elapsed() >= store.options.idle
                && open.held.try_lock().is_ok()
                && summary.desk.is_none_or(|desk| desk.strong_count() == 0)
            {
                store.evict(open).await;
            }
        }
        store.keep_to_budget(None).await;
    }
}

impl Store {
    /// Brings every recovery file up to date.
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
        let mut writing = JoinSet::new();
        for open in self.all().into_iter().filter(|_| self.options.keeps_unsaved) {
            // If the recovery file is being written, the next round will see to it.
            let kept = open.recovery.try_lock().map(|recovery| recovery.state);
            if is_last || kept.is_some_and(|kept| kept != open.summary.lock().unsaved) {
                writing.spawn(async move {
                    let held = timeout(EVERY / 2, Arc::clone(&open.held).lock_owned()).await.ok();
                    spawn_blocking(move || open.protect(held)).await
                });
            }
        }
        let written = async { while writing.join_next().await.is_some() {} };
        drop(timeout(if is_last { LAST_WAIT } else { EVERY }, written).await);
    }

    /// Closes the documents that have gone unused for longest, but never `spared`, the last one or one in use.
    pub(super) async fn keep_to_budget(self: &Arc<Self>, spared: Option<&str>) {
        let mut all = self.all();
        let mut total: usize = all.iter().map(|open| open.summary.lock().memory).sum();
        all.pop();
        for open in all.into_iter().filter(|open| Some(&*open.id) != spared) {
            if total > self.options.memory && open.held.try_lock().is_ok() {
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

impl Open {
    /// Writes the recovery file: from the document, or without `held` from what a long call left waiting.
    fn protect(&self, held: Option<OwnedMutexGuard<Held>>) {
        let mut recovery = self.recovery.lock();
        // The document is free again while the file is written.
        let Some(edits) = held.map(|held| held.edits()).or_else(|| self.waiting.lock().take().map(Some))
        else {
            return;
        };
        let trouble = recovery.keep(edits.as_ref()).err().map(|failure| {
            format!("unsaved edits have no recovery file, so save soon: {}", failure.message())
        });
        let mut known = recovery.trouble.lock();
        trouble.iter().filter(|_| known.is_none()).for_each(|trouble| tracing::warn!("{trouble}"));
        *known = trouble;
    }
}
