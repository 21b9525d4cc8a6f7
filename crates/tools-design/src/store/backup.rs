//! Copies of the files that a save replaces.

use std::{
    fs::{self, File},
    io::{self, Seek},
    path::{Path, PathBuf},
};

use crate::Outcome;

/// The newest is kept whatever its size.
const MAX_BYTES: u64 = 4 << 30;
const MAX_FILES: usize = 200;

/// Copies `file`, which is at `path`, into `folder`, and drops the oldest copies there if they are too many.
pub(super) fn keep(folder: &Path, path: &Path, file: &mut File) -> Outcome<PathBuf> {
    let name: String = path.file_stem().unwrap_or_default().to_string_lossy().chars().take(48).collect();
    let copy = folder.join(format!("{}-{name}.fig", jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.6f")));
    file.rewind()?;
    toolyard_files::private::replace(&copy, |out| io::copy(file, out).map(drop))?;

    let mut all: Vec<_> =
        fs::read_dir(folder)?.flatten().map(|entry| entry.path()).filter(|other| *other != copy).collect();
    all.sort_by(|a, b| b.cmp(a));
    let mut bytes = 0;
    for (count, older) in all.iter().enumerate() {
        bytes += older.metadata().map_or(0, |older| older.len());
        if count + 1 >= MAX_FILES || bytes > MAX_BYTES {
            // Another server may have got there first.
            drop(fs::remove_file(older));
        }
    }
    Ok(copy)
}
