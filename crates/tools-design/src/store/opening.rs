//! Opening documents, and closing them.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use foldhash::HashMap;
use serde_json::json;
use toolyard_fig::Document;
use toolyard_files::Stamp;
use toolyard_mcp::{Call, Failure};

use super::{Desk, Held, Open, Recovery, Store, Summary, not_open, recovery};
use crate::{Json, Outcome, editor::View, require, values::within};

/// Documents that one session may have open. Past this, it lets go of the one that it opened first.
const PER_SESSION: usize = 32;

pub(crate) enum Source {
    Blank,
    File(PathBuf),
    /// The id of a document that is open, or has a recovery file.
    Kept(String),
}

impl Held {
    pub(super) fn new(document: Document, file: Option<(PathBuf, Stamp)>) -> Self {
        let (path, saved) = (file.as_ref().map(|(path, _)| path.clone()), Some(document.state()));
        let files: HashMap<_, _> = file.into_iter().map(|(path, stamp)| (path, (stamp, false))).collect();
        Self {
            document,
            view: View::default(),
            images: Default::default(),
            pictured: saved,
            path,
            files,
            saved,
            is_closed: false,
            trouble: Arc::default(),
        }
    }
}

impl Store {
    /// Opens a document, and makes it the session's current one.
    pub(crate) async fn open(self: &Arc<Self>, source: Source, call: &Call) -> Outcome<Arc<Open>> {
        self.upkeep.call_once(|| drop(tokio::spawn(super::upkeep::while_alive(Arc::downgrade(self)))));
        let open = match &source {
            Source::Kept(id) if let Ok(open) = self.find(Some(id), call) => open,
            _ => self.load(source, call).await?,
        };
        if let Some(desk) = call.begin_session::<Desk>() {
            open.summary.lock().desk = Some(Arc::downgrade(&desk));
            let mut ids = desk.0.lock();
            ids.retain(|id| *id != open.id);
            ids.push(open.id.clone());
            let first = (ids.len() > PER_SESSION).then(|| ids.remove(0));
            first
                .and_then(|id| self.find(Some(&id), call).ok())
                .inspect(|first| first.summary.lock().desk = Some(std::sync::Weak::new()));
        }
        self.keep_to_budget(Some(&open.id)).await;
        Ok(open)
    }

    async fn load(self: &Arc<Self>, source: Source, call: &Call) -> Outcome<Arc<Open>> {
        let (owner, shelf) = (call.caller().principal.clone(), self.shelf(call));
        let id = if let Source::Kept(id) = &source {
            id.clone()
        } else {
            uuid::Uuid::new_v4().simple().to_string()
        };
        let mut recovery = Recovery::new(&shelf, &id)?;
        let (held, recovery) = self
            .blocking(move |store| {
                let is_file = matches!(source, Source::File(_));
                let mut held = match source {
                    Source::Blank => Held::new(Document::blank(), None),
                    Source::File(path) => store.read(&path)?,
                    Source::Kept(_) => recovery.restore()?,
                };
                let (needed, budget) = (held.document.memory(), store.options.memory);
                require!(
                    needed <= budget || !is_file,
                    "the document needs {} MiB, and --max-memory allows {}",
                    needed.div_ceil(1 << 20),
                    budget >> 20
                );
                held.document.limit_memory(budget);
                recovery.trouble = Arc::clone(&held.trouble);
                Ok((held, recovery))
            })
            .await?;
        let open = Arc::new(Open {
            id,
            owner,
            summary: held.summary(None).into(),
            held: Arc::new(held.into()),
            recovery: recovery.into(),
            waiting: None.into(),
        });
        self.open.lock().insert(open.id.clone(), Arc::clone(&open));
        Ok(open)
    }

    fn read(&self, path: &Path) -> Outcome<Held> {
        let place = self.place(path)?;
        let read = || {
            let file = place.open()?.ok_or_else(|| Failure::new("there is no such file"))?;
            let stamp = Stamp::of(&file)?;
            Ok(Held::new(Document::open_within(file, self.options.memory)?, Some((place.path(), stamp))))
        };
        within(place.path().display(), read())
    }

    /// Closes an open document, or with `discard` also drops a recovery file.
    pub(crate) async fn close(self: &Arc<Self>, id: Option<String>, discard: bool, call: &Call) -> Outcome {
        let (id, is_kept) = match (self.find(id.as_deref(), call), id) {
            (Ok(open), _) => (open.id.clone(), self.retire(open, discard).await?),
            (Err(_), Some(id)) if discard => {
                let mut recovery = Recovery::new(&self.shelf(call), &id)?;
                require!(self.blocking(move |_| recovery.discard()).await?, "{}", not_open(&id).message());
                (id, false)
            }
            (Err(failure), _) => return Err(failure),
        };
        call.session::<Desk>().inspect(|desk| desk.0.lock().retain(|other| *other != id));
        Ok(json!({"closed": id, "recoverable": is_kept}))
    }

    /// Takes a document out of memory, and says whether it has a recovery file. If that cannot be written, it stays.
    pub(super) async fn retire(self: &Arc<Self>, open: Arc<Open>, discard: bool) -> Outcome<bool> {
        self.work(Arc::clone(&open), move |store, held| {
            let (mut recovery, edits) = (open.recovery.lock(), held.edits().filter(|_| !discard));
            within("its unsaved edits cannot be kept", recovery.keep(edits.as_ref()))?;
            recovery.release();
            held.is_closed = true;
            store.open.lock().remove(&open.id);
            Ok(edits.is_some())
        })
        .await
    }

    /// The caller's unsaved work, newest first: in documents that it has turned away from, and in recovery files that no server holds.
    pub(crate) async fn recoverable(self: &Arc<Self>, call: &Call) -> Outcome<Vec<Json>> {
        if !self.options.keeps_unsaved {
            return Ok(Vec::new());
        }
        let ids = call.session::<Desk>().map(|desk| desk.0.lock().clone()).unwrap_or_default();
        let left = |open: &Arc<Open>| {
            let Summary { path, unsaved, nodes, desk, used, .. } = open.summary.lock().clone();
            let is_left = ids.iter().rev().skip(1).any(|id| *id == open.id)
                || desk.is_some_and(|desk| desk.strong_count() == 0);
            let is_offered = is_left && unsaved.is_some() && open.owner == call.caller().principal;
            is_offered.then(|| {
                recovery::offer(&open.id, path.as_deref(), nodes, jiff::Timestamp::now() - used.elapsed())
            })
        };
        let (mut offers, shelf): (Vec<_>, _) =
            (self.open.lock().values().filter_map(left).collect(), self.shelf(call));
        offers.extend(self.blocking(move |_| Ok(recovery::offers(&shelf))).await?);
        offers.sort_by(|a, b| b["edited"].as_str().cmp(&a["edited"].as_str()));
        Ok(offers)
    }

    /// The folder of a principal's recovery files. Each root has its own, so that none leads out of another.
    fn shelf(&self, call: &Call) -> PathBuf {
        use sha2::Digest;
        let hash =
            sha2::Sha256::digest(format!("{}\0{}", call.caller().principal, self.root.path().display()));
        self.options.state_dir.join("recovery").join(hex::encode(&hash[..16]))
    }
}
