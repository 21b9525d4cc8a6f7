//! Files that go to and come from an API without passing through the model.

use std::{
    io::{self, Read, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use toolyard_files::{Place, Root};
use toolyard_mcp::Failure;

/// How a file input says that it is a path. Base64 has no colon.
pub(crate) const PREFIX: &str = "file:";
/// In either direction.
pub(crate) const MAX_BYTES: usize = 256 << 20;

/// Puts the content of the file that `input` names in its place.
pub(crate) async fn load(root: &Arc<Root>, input: &mut Value) -> Result<(), Failure> {
    let Some(path) = input.as_str().and_then(|text| text.strip_prefix(PREFIX)).map(PathBuf::from) else {
        return Ok(());
    };
    let (root, name) =
        (Arc::clone(root), path.file_name().unwrap_or_default().to_string_lossy().into_owned());
    let encode = move || match read(&root, &path, MAX_BYTES) {
        Ok(bytes) => Ok(BASE64_STANDARD.encode(bytes)),
        Err(error) => Err(Failure::invalid(format!("{}: {error}", path.display()))),
    };
    *input = json!({"filename": name});
    input["base64"] = tokio::task::spawn_blocking(encode).await??.into();
    Ok(())
}

/// Hidden files hold secrets, as .env does, and a new one in .git or .vscode can have another program run it.
fn visible<'r>(root: &'r Root, path: &Path) -> io::Result<Place<'r>> {
    let place = root.place(path).map_err(io::Error::other)?;
    match place.relative().iter().any(|part| part.as_encoded_bytes().starts_with(b".")) {
        true => Err(io::Error::other("hidden files and folders are out of reach")),
        false => Ok(place),
    }
}

pub(crate) fn read(root: &Root, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
    let file = visible(root, path)?.open()?;
    let file = file.ok_or_else(|| io::Error::other("there is no such file"))?;
    if file.metadata()?.len() > limit as u64 {
        return Err(io::Error::other(format!("it is over {} MiB", limit >> 20)));
    }
    let mut bytes = Vec::new();
    file.take(limit as u64).read_to_end(&mut bytes).map(|_| bytes)
}

/// Where an answer is to be saved. No file is ever replaced, since a call that only reads may save one too.
pub(crate) struct Destination {
    root: Arc<Root>,
    path: PathBuf,
}

impl Destination {
    /// Checks the path before the call is made.
    pub(crate) fn new(root: &Arc<Root>, path: &str) -> Result<Self, Failure> {
        let destination = Self { root: Arc::clone(root), path: path.into() };
        destination.vacant().map_err(|error| Failure::invalid(format!("cannot save to {path}: {error}")))?;
        Ok(destination)
    }

    fn vacant(&self) -> io::Result<Place<'_>> {
        let place = visible(&self.root, &self.path)?;
        match place.open()? {
            Some(_) => Err(io::Error::other("it exists already; choose a new name")),
            None => Ok(place),
        }
    }

    /// Returns the path.
    pub(crate) async fn save(self, bytes: Vec<u8>) -> io::Result<PathBuf> {
        let write = move || {
            let place = self.vacant()?;
            place.replace(|file| file.write_all(&bytes)).map(|_| place.path())
        };
        tokio::task::spawn_blocking(write).await?
    }
}
