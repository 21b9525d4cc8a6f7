//! Every file that Godot sees, at one moment.
//!
//! Each use looks at the stamps of all files, and parses those that changed. A watcher would spare that look, but
//! it hears late, and not at all on shared folders.

use std::{
    path::Path,
    sync::{Arc, OnceLock},
};

use foldhash::HashMap;
use rayon::prelude::*;
use smallvec::SmallVec;
use toolyard_files::Stamp;
use toolyard_tscn::Uid;

use crate::{File, Graph, Name, Project, Reference, node_path::join, path};

/// Levels of folders that are entered.
const MAX_DEPTH: usize = 64;

/// The project's files.
#[derive(Debug)]
pub struct Index {
    /// In the order of their paths.
    pub files: Vec<Arc<File>>,
    /// What was left out.
    pub ignored: Ignored,
    uids: OnceLock<HashMap<Uid, SmallVec<[usize; 1]>>>,
    classes: OnceLock<HashMap<Name, usize>>,
    graph: OnceLock<Graph>,
}

/// Counts of the files and folders that are not looked into.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
pub struct Ignored {
    /// Those whose names start with a dot.
    pub hidden: usize,
    /// Folders with a `.gdignore`, or with a project of their own.
    pub gdignore: usize,
    /// Links, and what cannot be listed.
    pub unread: usize,
}

#[derive(Default)]
struct Listing {
    files: Vec<(Name, Stamp)>,
    ignored: Ignored,
}

impl Listing {
    fn and(mut self, mut other: Self) -> Self {
        self.files.append(&mut other.files);
        self.ignored.hidden += other.ignored.hidden;
        self.ignored.gdignore += other.ignored.gdignore;
        self.ignored.unread += other.ignored.unread;
        self
    }

    fn of(root: &Path, folder: &str, depth: usize) -> Self {
        let mut own = Self::default();
        let Some(entries) = root.join(folder).read_dir().ok().filter(|_| depth < MAX_DEPTH) else {
            own.ignored.unread = 1;
            return own;
        };
        let entries: Vec<_> = entries.flatten().map(|entry| (entry.file_name(), entry)).collect();
        if depth > 0 && entries.iter().any(|(name, _)| name == ".gdignore" || name == path::SETTINGS) {
            own.ignored.gdignore = 1;
            return own;
        }
        let add = |mut listing: Self, (name, entry): &(std::ffi::OsString, std::fs::DirEntry)| {
            match (name.to_str(), entry.metadata()) {
                (Some(name), _) if path::guard(name).is_err() => {}
                (Some(name), _) if name.starts_with('.') => listing.ignored.hidden += 1,
                (Some(name), Ok(found)) if found.is_dir() => {
                    return listing.and(Self::of(root, &join(folder, name), depth + 1));
                }
                (Some(name), Ok(found))
                    if found.is_file()
                        && let Ok(stamp) = Stamp::from_metadata(&found) =>
                {
                    listing.files.push((join(folder, name), stamp));
                }
                _ => listing.ignored.unread += 1,
            }
            listing
        };
        entries.par_iter().fold(Self::default, add).reduce(Self::default, Self::and)
    }
}

impl Project {
    pub(crate) fn index(&self) -> Arc<Index> {
        let mut kept = self.index.lock();
        let Listing { mut files, ignored } = Listing::of(self.folder(), "", 0);
        if let Some(state) = self.state().strip_prefix(self.folder()).ok().and_then(Path::to_str) {
            files.retain(|(path, _)| !path.starts_with(state));
        }
        files.par_sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let is_current =
            |file: &File, (path, stamp): &(Name, Stamp)| file.stamp == Some(*stamp) && file.path == *path;
        let is_whole = |old: &&Arc<Index>| old.ignored == ignored && old.files.len() == files.len();
        if let Some(old) = kept
            .as_ref()
            .filter(is_whole)
            .filter(|old| old.files.iter().zip(&files).all(|(old, now)| is_current(old, now)))
        {
            return Arc::clone(old);
        }
        let current = |now: &(Name, Stamp)| {
            let old = kept.as_ref().and_then(|old| old.get(&now.0)).filter(|old| is_current(old, now));
            old.cloned().or_else(|| self.load_anyway(&now.0, now.1))
        };
        let (uids, classes, graph) = Default::default();
        let index =
            Index { files: files.par_iter().filter_map(current).collect(), ignored, uids, classes, graph };
        for gone in kept.iter().flat_map(|old| &old.files).filter(|old| index.get(&old.path).is_none()) {
            self.files.lock().remove(&gone.path).inspect(|_| self.advance());
        }
        Arc::clone(kept.insert(index.into()))
    }
}

impl Index {
    /// The position of the file at `path`.
    pub fn position(&self, path: &str) -> Option<usize> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()
    }

    /// The file at `path`.
    pub fn get(&self, path: &str) -> Option<&Arc<File>> {
        self.position(path).map(|at| &self.files[at])
    }

    /// The files that record `uid`: scenes and resources for themselves, and sidecars for their owners.
    pub fn recording(&self, uid: Uid) -> impl Iterator<Item = &Arc<File>> {
        let table = self.uids.get_or_init(|| {
            let mut table = HashMap::<_, SmallVec<_>>::default();
            for (at, uid) in self.files.iter().enumerate().filter_map(|(at, file)| Some((at, file.uid?))) {
                table.entry(uid).or_default().push(at);
            }
            table
        });
        table.get(&uid).into_iter().flatten().map(|&at| &self.files[at])
    }

    /// The position of the file with this UID. Of several, that is the one at `likely`.
    pub fn by_uid(&self, uid: Uid, likely: Option<&str>) -> Option<usize> {
        let owners = self.recording(uid).map(|file| path::subject(&file.path));
        owners
            .filter_map(|owner| Some((Some(owner) != likely, self.position(owner)?)))
            .min()
            .map(|(_, at)| at)
    }

    /// The positions of the scripts that have a `class_name`.
    pub fn classes(&self) -> &HashMap<Name, usize> {
        let named = |(at, file): (usize, &Arc<File>)| Some((file.script()?.class_name.clone()?, at));
        self.classes.get_or_init(|| self.files.iter().enumerate().rev().filter_map(named).collect())
    }

    /// The position of the file that a path or UID leads Godot to.
    pub fn target(&self, reference: &Reference) -> Option<usize> {
        let path = reference.path.as_deref();
        reference.uid.and_then(|uid| self.by_uid(uid, path)).or_else(|| self.position(path?))
    }

    /// Which file uses which.
    pub fn graph(&self) -> &Graph {
        self.graph.get_or_init(|| Graph::new(self))
    }
}
