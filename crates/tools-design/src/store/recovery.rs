//! Recovery files. A document with unsaved edits has a folder, named by its id:
//!
//! - `base.fig`, the whole document at its first unsaved edit, or when it last gained an image;
//! - `canvas.fig`, its nodes since then, so that images are copied only once;
//! - `about.json`, an [`About`], without which the folder counts for nothing;
//! - `lock`, which the server that has it open holds.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::json;
use toolyard_fig::{Document, Snapshot};
use toolyard_files::{
    Stamp,
    private::{self, Lock},
};
use toolyard_mcp::Failure;

use super::Held;
use crate::{Json, Outcome, require};

const VERSION: u32 = 1;
/// How long unsaved edits are kept, and how many documents' for one principal.
const KEPT_FOR: Duration = Duration::from_secs(90 * 24 * 3600);
const KEPT: usize = 200;

#[derive(Serialize, Deserialize)]
struct About {
    version: u32,
    /// The document's file, as that was when it was last read or written.
    file: Option<(PathBuf, [u64; 3])>,
    nodes: usize,
    /// In seconds since 1970.
    edited: i64,
}

/// A document's unsaved content.
pub(super) struct Edits {
    state: u64,
    snapshot: Snapshot,
    about: About,
}

pub(super) struct Recovery {
    folder: PathBuf,
    lock: Option<Lock>,
    /// The document's state that the folder holds.
    pub(super) state: Option<u64>,
    /// The hashes of the added images that `base.fig` has.
    images: Vec<Vec<u8>>,
    /// The document is closed, and the folder no longer ours.
    is_released: bool,
    /// See [`Held::trouble`].
    pub(super) trouble: Arc<Mutex<Option<String>>>,
}

impl Held {
    pub(super) fn edits(&self) -> Option<Edits> {
        let file = self.path.as_ref().and_then(|path| Some((path.clone(), self.files.get(path)?.0.parts())));
        let about = About {
            version: VERSION,
            file,
            nodes: self.document.node_count(),
            edited: Timestamp::now().as_second(),
        };
        Some(Edits { state: self.unsaved()?, snapshot: self.document.snapshot(), about })
    }
}

impl Recovery {
    pub(super) fn new(shelf: &Path, id: &str) -> Outcome<Self> {
        require!(
            id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit()),
            "\"{id:.40}\" is not a document_id"
        );
        Ok(Self {
            folder: shelf.join(id),
            lock: None,
            state: None,
            images: Vec::new(),
            is_released: false,
            trouble: Arc::default(),
        })
    }

    /// Makes the folder hold `edits`, or with `None` removes it.
    pub(super) fn keep(&mut self, edits: Option<&Edits>) -> Outcome<()> {
        match edits {
            _ if self.is_released || self.state == edits.map(|edits| edits.state) => return Ok(()),
            None => self.remove()?,
            Some(Edits { snapshot, about, .. }) => {
                private::create_folder(&self.folder)?;
                self.claim()?;
                let images = snapshot.added_images();
                if self.state.is_none() || images.iter().any(|image| !self.images.contains(image)) {
                    let base = |snapshot: &Snapshot| {
                        private::replace(&self.folder.join("base.fig"), |file| snapshot.write(file))
                    };
                    // The nodes are still worth having.
                    base(snapshot).or_else(|error| {
                        if matches!(error, toolyard_fig::Error::ImagesLost) {
                            base(&snapshot.without_images()?)
                        } else {
                            Err(error)
                        }
                    })?;
                    self.images = images;
                }
                if self.state.is_some() {
                    write(&self.folder.join("canvas.fig"), &snapshot.canvas()?)?;
                }
                write(&self.folder.join("about.json"), &serde_json::to_vec(about)?)?;
            }
        }
        self.state = edits.map(|edits| edits.state);
        Ok(())
    }

    pub(super) fn release(&mut self) {
        (self.lock, self.is_released) = (None, true);
    }

    pub(super) fn restore(&mut self) -> Outcome<Held> {
        let about = about(&self.folder).ok_or_else(|| {
            Failure::new("there are no unsaved edits with that document_id; see list_documents")
        })?;
        self.claim()?;
        let (base, canvas) = (File::open(self.folder.join("base.fig"))?, self.folder.join("canvas.fig"));
        let document = if canvas.exists() {
            Document::open_with_canvas(base, &fs::read(canvas)?)
        } else {
            Document::open(base)
        }?;
        self.state = Some(document.state());
        Ok(Held {
            saved: None,
            pictured: None,
            ..Held::new(document, about.file.map(|(path, stamp)| (path, Stamp::from_parts(stamp))))
        })
    }

    /// Removes the folder of a document that is not open; `false` if there is none.
    pub(super) fn discard(&mut self) -> Outcome<bool> {
        let is_there = about(&self.folder).is_some();
        if is_there {
            self.claim()?;
            self.remove()?;
        }
        Ok(is_there)
    }

    fn claim(&mut self) -> Outcome<()> {
        if self.lock.is_none() {
            self.lock = Some(
                Lock::try_take(&self.folder.join("lock"))?
                    .ok_or_else(|| Failure::new("another server has that document open"))?,
            );
        }
        Ok(())
    }

    fn remove(&mut self) -> io::Result<()> {
        self.lock = None;
        fs::remove_dir_all(&self.folder)
            .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
    }
}

fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    private::replace(path, |file| file.write_all(bytes))
}

/// `None` also for a later version's, which is left alone.
fn about(folder: &Path) -> Option<About> {
    serde_json::from_slice(&fs::read(folder.join("about.json")).ok()?)
        .ok()
        .filter(|about: &About| about.version == VERSION)
}

pub(super) fn offer(id: &str, path: Option<&Path>, nodes: usize, edited: Timestamp) -> Json {
    json!({"document_id": id, "path": path, "nodes": nodes, "edited": format!("{edited:.0}")})
}

/// The folders on a shelf that no server holds. Those that are too old or too many go.
pub(super) fn offers(shelf: &Path) -> Vec<Json> {
    let folders = fs::read_dir(shelf).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut found: Vec<_> = folders.filter_map(|folder| Some((about(&folder)?, folder))).collect();
    found.sort_by_key(|(about, _)| -about.edited);
    let offered = found.into_iter().enumerate().filter_map(|(count, (about, folder))| {
        let (_lock, edited) =
            (Lock::try_take(&folder.join("lock")).ok()??, Timestamp::from_second(about.edited).ok()?);
        if count >= KEPT || edited < Timestamp::now() - KEPT_FOR {
            return fs::remove_dir_all(&folder).ok().and(None);
        }
        Some(offer(
            folder.file_name()?.to_str()?,
            about.file.as_ref().map(|(path, _)| path.as_path()),
            about.nodes,
            edited,
        ))
    });
    offered.collect()
}
