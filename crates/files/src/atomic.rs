//! Replacing a file so that a crash leaves the old one or the new one, and nothing else.

use std::{ffi::OsStr, fs::File, io};

use cap_std::fs::Dir;
use cap_tempfile::TempFile;

/// Has `write` fill a temporary file, syncs it and renames it to `name`. Returns that file, open for reading.
pub(crate) fn replace<E: From<io::Error>>(
    folder: &Dir,
    name: &OsStr,
    write: impl FnOnce(&mut File) -> Result<(), E>,
) -> Result<File, E> {
    let temporary = TempFile::new(folder)?;
    let mut file = temporary.as_file().try_clone()?.into_std();
    write(&mut file)?;
    file.sync_all()?;
    temporary.replace(name)?;
    // The rename lasts only once the folder is synced too. Not every system can do that.
    let _ = folder.open(".").and_then(|folder| folder.sync_all());
    Ok(file)
}
