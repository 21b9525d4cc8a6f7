//! A log file of bounded size. The crates for this drop lines without a word when a file cannot be
//! reopened, which an audit log must not.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

const MAX_BYTES: u64 = 8 << 20;
/// Older files, as `NAME.1` to `NAME.4`.
const KEPT: usize = 4;

/// Each write is one whole line, and is never split between files.
pub(super) struct RotatingFile {
    path: PathBuf,
    file: File,
    size: u64,
}

impl RotatingFile {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let file = toolyard_files::private::append(path)?;
        Ok(Self { path: path.into(), size: file.metadata()?.len(), file })
    }

    fn rotate(&mut self) -> io::Result<()> {
        // Standard error or a pipe is not ours to move. If the file has gone, a new one starts.
        match fs::symlink_metadata(&self.path) {
            Ok(found) if !found.is_file() => return Ok(()),
            Ok(_) => {
                let numbered = |n: usize| {
                    if n == 0 { self.path.clone() } else { self.path.with_added_extension(n.to_string()) }
                };
                (0..KEPT)
                    .rev()
                    .filter(|&n| numbered(n).exists())
                    .try_for_each(|n| fs::rename(numbered(n), numbered(n + 1)))?;
            }
            Err(_) => {}
        }
        Self::open(&self.path).map(|fresh| *self = fresh)
    }
}

impl Write for RotatingFile {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut rotated = Ok(());
        if self.size + line.len() as u64 > MAX_BYTES {
            // If this fails, the line still goes to the old file, and it is tried again a file's length later.
            self.size = 0;
            rotated = self.rotate();
        }
        self.file.write_all(line)?;
        self.size += line.len() as u64;
        rotated.map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
