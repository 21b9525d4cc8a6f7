//! The open documents: whose each is, and one call at a time on each.

mod backup;
mod opening;
mod recovery;
mod saving;
mod upkeep;

use std::{
    io,
    path::{Path, PathBuf},
    sync::{Arc, Once, Weak},
    time::Instant,
};

use foldhash::HashMap;
use parking_lot::Mutex;
use serde_json::json;
use toolyard_fig::{Document, Fonts};
use toolyard_fig_render::Images;
use toolyard_files::{Place, Root, Stamp};
use toolyard_mcp::{Call, Failure, Principal};

pub(crate) use self::opening::Source;
use self::recovery::{Edits, Recovery};
use crate::{Json, Options, Outcome, editor::View};

pub(crate) struct Store {
    pub(crate) options: Options,
    pub(crate) root: Root,
    pub(crate) fonts: Fonts,
    open: Mutex<HashMap<String, Arc<Open>>>,
    /// Held from a look at a file until it is replaced.
    saving: Mutex<()>,
    upkeep: Once,
}

/// An open document.
pub(crate) struct Open {
    pub(crate) id: String,
    owner: Principal,
    /// Tokio's, because that serves calls in their order.
    held: Arc<tokio::sync::Mutex<Held>>,
    /// Whether the document's unsaved edits have a recovery file, and how far that has got.
    recovery: Mutex<Recovery>,
    summary: Mutex<Summary>,
    /// Its unsaved edits from before the call in progress, if that may take long.
    waiting: Mutex<Option<Edits>>,
}

/// What a call has to itself.
pub(crate) struct Held {
    pub(crate) document: Document,
    pub(crate) view: View,
    pub(crate) images: Images,
    /// The state that the thumbnail which it came with shows.
    pictured: Option<u64>,
    /// Where it was opened or last saved.
    path: Option<PathBuf>,
    /// Each file that it was opened from or saved to, as that then was, and whether we wrote it.
    files: HashMap<PathBuf, (Stamp, bool)>,
    /// The document's state when it was last the same as its file.
    saved: Option<u64>,
    is_closed: bool,
    /// Why its recovery file cannot be written, while that lasts.
    pub(crate) trouble: Arc<Mutex<Option<String>>>,
}

/// What is known of a document without waiting for it.
#[derive(Clone)]
struct Summary {
    path: Option<PathBuf>,
    /// Its state, if that is not saved.
    unsaved: Option<u64>,
    nodes: usize,
    memory: usize,
    used: Instant,
    /// The session that opened it, if one did.
    desk: Option<Weak<Desk>>,
}

/// What a session keeps: the ids of its documents, the current one last.
#[derive(Default)]
struct Desk(Mutex<Vec<String>>);

impl Held {
    fn unsaved(&self) -> Option<u64> {
        Some(self.document.state()).filter(|&state| Some(state) != self.saved)
    }

    fn summary(&self, desk: Option<Weak<Desk>>) -> Summary {
        let document = &self.document;
        Summary {
            path: self.path.clone(),
            unsaved: self.unsaved(),
            nodes: document.node_count(),
            memory: document.memory(),
            used: Instant::now(),
            desk,
        }
    }
}

impl Open {
    /// Lets the edits so far reach their recovery file while a long call has the document.
    pub(crate) fn before_long_work(&self, held: &Held) {
        if self.recovery.try_lock().is_none_or(|recovery| recovery.state != held.unsaved()) {
            *self.waiting.lock() = held.edits();
        }
    }
}

fn not_open(id: &str) -> Failure {
    Failure::new(format!(
        "document {id:.40} is not open; open its file again or, if it had unsaved edits, call recover_document"
    ))
}

impl Store {
    pub(crate) fn start(options: Options) -> io::Result<Arc<Self>> {
        let root = match &options.root {
            Some(root) => root.clone(),
            None => std::env::current_dir()?.ancestors().last().unwrap_or(Path::new("/")).into(),
        };
        let (root, fonts) = (
            Root::open(&root, Some(options.reserved.as_ref().unwrap_or(&options.state_dir)))?,
            Fonts::with_folders(options.font_folders.clone()),
        );
        Ok(Arc::new(Self {
            options,
            root,
            fonts,
            open: Mutex::default(),
            saving: Mutex::default(),
            upkeep: Once::new(),
        }))
    }

    /// The caller's document with this id, or else its session's current one.
    pub(crate) fn find(&self, id: Option<&str>, call: &Call) -> Outcome<Arc<Open>> {
        let id = id.map(String::from).or_else(|| call.session::<Desk>()?.0.lock().last().cloned());
        let id = id.ok_or_else(|| Failure::new("no document is open; call open_file or new_document, and if there is no session pass on its document_id"))?;
        // Another principal's document looks like none at all.
        self.open
            .lock()
            .get(&id)
            .filter(|open| open.owner == call.caller().principal)
            .cloned()
            .ok_or_else(|| not_open(&id))
    }

    /// Runs `work` when the document's earlier calls are done, off the async threads.
    pub(crate) async fn work<T: Send + 'static>(
        self: &Arc<Self>,
        open: Arc<Open>,
        work: impl FnOnce(&Self, &mut Held) -> Outcome<T> + Send + 'static,
    ) -> Outcome<T> {
        let mut held = Arc::clone(&open.held).lock_owned().await;
        self.blocking(move |store| {
            let outcome = if held.is_closed { Err(not_open(&open.id)) } else { work(store, &mut held) };
            open.waiting.lock().take();
            let mut summary = open.summary.lock();
            *summary = held.summary(summary.desk.take());
            outcome
        })
        .await
    }

    async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Outcome<T> + Send + 'static,
    ) -> Outcome<T> {
        let store = Arc::clone(self);
        tokio::task::spawn_blocking(move || work(&store)).await.map_err(|error| {
            error.try_into_panic().map_or_else(Failure::new, |panic| std::panic::resume_unwind(panic))
        })?
    }

    /// This session's documents, as answers show them.
    pub(crate) fn listed(&self, call: &Call) -> Vec<Json> {
        let ids = call.session::<Desk>().map(|desk| desk.0.lock().clone()).unwrap_or_default();
        let show = |id: &String| {
            let Summary { path, unsaved, nodes, .. } = self.open.lock().get(id)?.summary.lock().clone();
            Some(
                json!({"document_id": id, "path": path, "nodes": nodes, "unsaved": unsaved.is_some(), "current": Some(id) == ids.last()}),
            )
        };
        ids.iter().filter_map(show).collect()
    }

    pub(crate) fn place(&self, path: &Path) -> Outcome<Place<'_>> {
        Ok(self.root.place(&if self.options.root.is_some() {
            path.into()
        } else {
            std::path::absolute(path)?
        })?)
    }
}
