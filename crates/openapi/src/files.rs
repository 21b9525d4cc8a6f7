//! The files of one document, each read once, when something first refers to it.

use std::{
    fs,
    io::{self, Read},
    path::Path,
    sync::{Arc, OnceLock},
};

use foldhash::HashMap;
use parking_lot::{Mutex, RwLock};
use smol_str::SmolStr;

use crate::{
    Error, Fetch, Fetched, Source,
    error::Cause,
    limits,
    tree::{self, FileId, Node},
};

pub(crate) struct File {
    /// Where it really came from, after redirects.
    pub(crate) source: Source,
    pub(crate) root: Node,
    /// Schemas by their `$id` and `#$anchor`.
    pub(crate) named: OnceLock<HashMap<SmolStr, Node>>,
}

pub(crate) struct Files {
    fetch: Option<Arc<dyn Fetch>>,
    files: RwLock<Vec<Arc<File>>>,
    loading: Mutex<Loading>,
}

#[derive(Default)]
struct Loading {
    tried: HashMap<Source, Result<FileId, String>>,
    bytes: usize,
}

impl Files {
    pub(crate) fn new(fetch: Option<Arc<dyn Fetch>>) -> Self {
        Self { fetch, files: RwLock::default(), loading: Mutex::default() }
    }

    pub(crate) fn get(&self, id: FileId) -> Arc<File> {
        Arc::clone(&self.files.read()[id.0])
    }

    /// Reads the document's first file, from `text` if that is given.
    pub(crate) fn open_entry(&self, source: &Source, text: Option<&str>) -> Result<Arc<File>, Error> {
        let mut loading = self.loading.lock();
        let (found, bytes) = match text {
            Some(text) => (source.clone(), text.into()),
            None => self.read(source, None, limits::BYTES).map_err(|cause| Error::new(source, cause))?,
        };
        let id = self.add(&mut loading, found.clone(), bytes)?;
        let absolute = match &found {
            Source::Path(path) => std::path::absolute(path).map_or(found, Source::Path),
            Source::Url(_) => found,
        };
        loading.tried.insert(absolute, Ok(id));
        Ok(self.get(id))
    }

    /// The file at `source`, which `referrer` names.
    pub(crate) fn open(&self, source: &Source, referrer: &Source) -> Result<Arc<File>, String> {
        if !referrer.may_refer_to(source) {
            return Err(Cause::ForeignOrigin.to_string());
        }
        let mut loading = self.loading.lock();
        if let Some(tried) = loading.tried.get(source) {
            return tried.clone().map(|id| self.get(id));
        }
        let loaded =
            (loading.check().and_then(|()| self.read(source, Some(referrer), limits::BYTES - loading.bytes)))
                .map_err(|cause| Error::new(source, cause))
                .and_then(|(found, bytes)| self.add(&mut loading, found, bytes))
                .map_err(|error| error.to_string());
        loading.tried.insert(source.clone(), loaded.clone());
        loaded.map(|id| self.get(id))
    }

    pub(crate) fn tried(&self) -> Vec<Source> {
        self.loading.lock().tried.keys().cloned().collect()
    }

    pub(crate) fn check_limits(&self) -> Result<(), Cause> {
        self.loading.lock().check()
    }

    fn add(&self, loading: &mut Loading, source: Source, bytes: Vec<u8>) -> Result<FileId, Error> {
        loading.bytes += bytes.len();
        loading.check().map_err(|cause| Error::new(&source, cause))?;
        let id = FileId(self.files.read().len());
        let named_json = source.extension().is_some_and(|extension| extension == "json");
        let root = tree::parse(bytes, id, named_json).map_err(|error| Error::syntax(&source, error))?;
        self.files.write().push(Arc::new(File { source, root, named: OnceLock::new() }));
        Ok(id)
    }

    /// Where the file was found, and its bytes; of a file past `limit`, only enough to show that.
    fn read(
        &self,
        source: &Source,
        referrer: Option<&Source>,
        limit: usize,
    ) -> Result<(Source, Vec<u8>), Cause> {
        let mut url = match source {
            Source::Path(path) => return Ok((source.clone(), read_local(path, referrer.is_some(), limit)?)),
            Source::Url(url) => url.clone(),
        };
        let fetch = self.fetch.as_ref().ok_or_else(|| io::Error::other("fetching is not enabled"))?;
        for _ in 0..10 {
            match fetch.fetch(&url, limit)? {
                Fetched::Body(bytes) => return Ok((Source::Url(url), bytes)),
                Fetched::Redirect(next) => url = next,
            }
            if referrer.is_some_and(|referrer| !referrer.may_refer_to(&Source::Url(url.clone()))) {
                return Err(Cause::ForeignOrigin);
            }
        }
        Err(Cause::Redirects)
    }
}

impl Source {
    /// Reads a text of any kind, as a document is read. Also returns where it was found, after redirects.
    pub fn read_text(&self, fetch: Arc<dyn Fetch>) -> Result<(Self, String), Error> {
        let (found, bytes) = Files::new(Some(fetch))
            .read(self, None, limits::BYTES)
            .map_err(|cause| Error::new(self, cause))?;
        match encoding_rs::UTF_8.decode(&bytes) {
            _ if bytes.len() > limits::BYTES => Err(Error::new(self, Cause::TooLarge)),
            (text, _, false) => Ok((found, text.into_owned())),
            _ => Err(Error::new(self, Cause::Syntax("not valid UTF-8; save the file as UTF-8".into()))),
        }
    }
}

impl Loading {
    fn check(&self) -> Result<(), Cause> {
        match self {
            Self { bytes, .. } if *bytes > limits::BYTES => Err(Cause::TooLarge),
            Self { tried, .. } if tried.len() > limits::FILES => Err(Cause::TooManyFiles),
            _ => Ok(()),
        }
    }
}

/// A person may name a pipe, but a reference may not: opening one can block for ever.
fn read_local(path: &Path, regular_only: bool, limit: usize) -> Result<Vec<u8>, Cause> {
    let metadata = fs::metadata(path)?;
    if regular_only && !metadata.is_file() {
        return Err(io::Error::other("not a regular file").into());
    }
    let size = usize::try_from(metadata.len()).ok().filter(|&size| size <= limit).ok_or(Cause::TooLarge)?;
    let mut bytes = Vec::with_capacity(size + 1);
    fs::File::open(path)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
