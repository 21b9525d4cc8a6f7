//! A project's folder, and what has been read from it.

use std::{
    fs::Metadata,
    io::Read,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::{Duration, SystemTime},
};

use foldhash::HashMap;
use parking_lot::Mutex;
use sha2::Sha256;
use toolyard_files::{Place, Root, Stamp};

use crate::{
    Content, Error, File, Index, MAX_FILE_BYTES, Name, Result, classes::Classes, error, path, require,
};

/// A Godot project.
#[derive(Debug)]
pub struct Project {
    root: Root,
    state: PathBuf,
    classes: Mutex<Option<Arc<Classes>>>,
    pub(crate) files: Mutex<HashMap<Name, Arc<File>>>,
    pub(crate) index: Mutex<Option<Arc<Index>>>,
    revision: AtomicU64,
    opened: SystemTime,
}

impl Project {
    /// Opens the project at or above `path`. Nothing is written. Our own files will go in `state`, or else in the project.
    pub fn open(path: &Path, state: Option<&Path>) -> Result<Arc<Self>> {
        let failed = |error| Error::io(&path.display().to_string(), &error);
        let start = dunce::canonicalize(path).map_err(failed)?;
        let folder = start.ancestors().find(|folder| folder.join(path::SETTINGS).is_file());
        let folder = folder.ok_or_else(|| {
            error!(NotFound, "there is no {} at or above {}", path::SETTINGS, start.display())
        })?;
        // Several projects may be given one folder.
        let own = |shared: &Path| {
            shared.join("godot").join(&crate::sha256(folder.as_os_str().as_encoded_bytes())[..16])
        };
        Ok(Arc::new(Self {
            root: Root::open(folder, state).map_err(failed)?,
            state: state.map_or_else(|| folder.join(path::STATE), own),
            classes: Mutex::default(),
            files: Mutex::default(),
            index: Mutex::default(),
            revision: AtomicU64::new(1),
            opened: SystemTime::now(),
        }))
    }

    /// Its folder.
    pub fn folder(&self) -> &Path {
        self.root.path()
    }

    /// Our own folder, which may not exist yet.
    pub fn state(&self) -> &Path {
        &self.state
    }

    /// Our own folder, made if need be. It is private, and hidden from git.
    pub fn make_state(&self) -> Result<&Path> {
        let (failed, ignore) = (|error| Error::io(path::STATE, &error), self.state.join(".gitignore"));
        // A project from elsewhere could bring a link that leads our writes out of it.
        require!(
            !self.state.is_symlink(),
            PermissionDenied,
            "{} is a link; remove it, or give --state-dir",
            path::STATE
        );
        if ignore.symlink_metadata().is_err() {
            toolyard_files::private::replace(&ignore, |file| std::io::Write::write_all(file, b"*\n"))
                .map_err(failed)?;
        }
        Ok(&self.state)
    }

    /// The engine's classes.
    pub fn classes(&self) -> Arc<Classes> {
        Arc::clone(self.classes.lock().get_or_insert_with(Classes::embedded))
    }

    /// Takes the facts of the user's own engine for those that are built in.
    pub fn set_classes(&self, classes: Classes) {
        *self.classes.lock() = Some(classes.into());
    }

    /// A number that grows whenever a change to the project is made or noticed.
    pub fn revision(&self) -> u64 {
        self.revision.load(Ordering::Relaxed)
    }

    pub(crate) fn advance(&self) {
        self.revision.fetch_add(1, Ordering::Relaxed);
    }

    /// Where `path` leads, if a tool may go there.
    pub(crate) fn place(&self, path: &str) -> Result<Place<'_>> {
        path::guard(path)?;
        let place = self.unguarded(path)?;
        path::guard(&place.relative().to_string_lossy())?;
        Ok(place)
    }

    pub(crate) fn unguarded(&self, path: &str) -> Result<Place<'_>> {
        self.root.place(path.as_ref()).map_err(|error| match error {
            toolyard_files::Error::Reserved(_) => {
                error!(PermissionDenied, "{path} is in Toolyard's own state folder")
            }
            _ => error!(PermissionDenied, "{path} is outside the project"),
        })
    }

    /// The file at `path`, open for reading.
    pub fn open_file(&self, path: &str) -> Result<Option<std::fs::File>> {
        self.place(path)?.open().map_err(|error| Error::io(path, &error))
    }

    /// A file that the engine made from an asset.
    pub fn open_product(&self, path: &str) -> Option<std::fs::File> {
        self.unguarded(path)
            .ok()
            .filter(|place| place.relative().starts_with(".godot/imported"))?
            .open()
            .ok()?
    }

    /// The bytes of the file at `path`.
    pub(crate) fn read(&self, path: &str) -> Result<Option<(Vec<u8>, Metadata)>> {
        let Some(mut file) = self.open_file(path)? else { return Ok(None) };
        let (metadata, mut bytes) = (file.metadata().map_err(|error| Error::io(path, &error))?, Vec::new());
        require!(
            metadata.len() <= MAX_FILE_BYTES,
            Unsupported,
            "{path} is larger than {} MiB",
            MAX_FILE_BYTES >> 20
        );
        file.read_to_end(&mut bytes).map_err(|error| Error::io(path, &error))?;
        Ok(Some((bytes, metadata)))
    }

    /// The hash of a file's bytes.
    pub fn sha256<'f>(&self, file: &'f File) -> Result<&'f str> {
        if file.sha256.get().is_none() {
            let hash = if let Some(text) = &file.text {
                crate::sha256(text.as_bytes())
            } else if let Some(opened) = self.open_file(&file.path)? {
                crate::digest::<Sha256>(opened).map_err(|error| Error::io(&file.path, &error))?.0
            } else {
                crate::sha256(&[])
            };
            let _ = file.sha256.set(hash);
        }
        Ok(file.sha256.get().map_or("", String::as_str))
    }

    /// The file at `path` as it is now. It is parsed again only if it has changed.
    pub(crate) fn load(&self, path: &str) -> Result<Option<Arc<File>>> {
        let failed = |error| Error::io(path, &error);
        let Some(mut opened) = self.open_file(path)? else {
            self.files.lock().remove(path).inspect(|_| self.advance());
            return Ok(None);
        };
        let (now, stamp) = (SystemTime::now(), Stamp::of(&opened).map_err(failed)?);
        let old = self.files.lock().get(path).cloned();
        if old.as_ref().is_some_and(|old| old.stamp == Some(stamp)) {
            return Ok(old);
        }
        let mut file = match File::unread(path, stamp.size()) {
            Some(file) => file,
            None => {
                let mut bytes = Vec::new();
                opened.read_to_end(&mut bytes).map_err(failed)?;
                File::parse(path, &bytes)
            }
        };
        // A clock ticks in steps, so a write just after this read might leave the stamp as it is.
        let tick = Duration::from_millis(if stamp.parts()[2] % 1_000_000 == 0 { 2000 } else { 12 });
        let is_fresh = now.duration_since(stamp.modified()).unwrap_or_else(|ahead| ahead.duration()) < tick;
        file.stamp = (!is_fresh).then_some(stamp);
        let is_news = match &old {
            Some(old) if old.stamp.is_none() || old.text.is_some() => {
                (old.size, &old.text) != (file.size, &file.text)
            }
            Some(_) => true,
            None => stamp.modified() > self.opened,
        };
        if is_news {
            self.advance();
        }
        let file = Arc::new(file);
        self.files.lock().insert(path.into(), Arc::clone(&file));
        Ok(Some(file))
    }

    /// Like [`Self::load`], but a file that cannot be read is a broken one.
    pub(crate) fn load_anyway(&self, path: &str, stamp: Stamp) -> Option<Arc<File>> {
        let broken = |error| {
            Some(File { stamp: None, ..File::new(path, stamp.size(), Content::Broken(error)) }.into())
        };
        self.load(path).unwrap_or_else(broken)
    }
}
