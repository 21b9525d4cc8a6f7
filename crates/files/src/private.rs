//! Files that only their owner may use.

use std::{
    fs::{DirBuilder, File, OpenOptions, TryLockError},
    io,
    path::Path,
};

use cap_std::{ambient_authority, fs::Dir};

use crate::atomic;

/// Creates a folder, and any above it.
pub fn create_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Opens a file to add to its end, and creates it if need be.
pub fn append(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.append(true).create(true).open(path)
}

/// Writes a file whole or not at all, and creates its folder if need be. A link there is replaced, not followed.
pub fn replace<E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut File) -> Result<(), E>,
) -> Result<(), E> {
    let (folder, name) =
        path.parent().zip(path.file_name()).ok_or_else(|| io::Error::other("it names no file"))?;
    create_folder(folder)?;
    let written = atomic::replace(&Dir::open_ambient_dir(folder, ambient_authority())?, name, |file| {
        #[cfg(unix)]
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        write(file)
    });
    written.map(drop)
}

/// Shows other processes that something is in use. It is let go on drop, and when the process ends in any way.
#[derive(Debug)]
pub struct Lock(File);

impl Lock {
    /// `None` if someone holds the lock file at `path`.
    pub fn try_take(path: &Path) -> io::Result<Option<Self>> {
        let file = append(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // A child that is being started shares the descriptor for a moment, so closing is not enough.
        let _ = self.0.unlock();
    }
}
