//! The steps of a change to several files: stage every new one, publish them all, and sync their folders.
//!
//! A staged file's name follows from its place, so that it can be cleared away after a crash. Writers must therefore
//! take turns.

use std::{
    ffi::OsString,
    io::{self, Write},
    path::PathBuf,
};

use cap_std::fs::OpenOptions;

use crate::{Place, root::inherit};

impl Place<'_> {
    fn staged(&self) -> io::Result<PathBuf> {
        let (folder, name) = self.parts()?;
        Ok(folder.join([".".as_ref(), name, ".staged~".as_ref()].into_iter().collect::<OsString>()))
    }

    /// Writes `bytes` durably to a hidden file beside this place. It gets the owner and permissions of any file that
    /// is there, or else the Unix `mode`.
    pub fn stage(&self, bytes: &[u8], mode: Option<u32>) -> io::Result<()> {
        let old = self.replaced()?;
        self.make_folder()?;
        self.unstage()?;
        let mut file = self
            .root
            .folder
            .open_with(self.staged()?, OpenOptions::new().write(true).create_new(true))?
            .into_std();
        match (old, mode) {
            (Some(old), _) => inherit(&file, &old)?,
            #[cfg(unix)]
            (None, Some(mode)) => {
                file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(mode & 0o777))?
            }
            _ => {}
        }
        file.write_all(bytes)?;
        file.sync_all()
    }

    /// Puts the staged file in place.
    pub fn publish(&self) -> io::Result<()> {
        self.root.folder.rename(self.staged()?, &self.root.folder, &self.relative)
    }

    /// Removes the staged file, if there is one.
    pub fn unstage(&self) -> io::Result<()> {
        match self.root.folder.remove_file(self.staged()?) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            other => other,
        }
    }

    /// Removes the file, unless it is read-only.
    pub fn remove(&self) -> io::Result<()> {
        self.replaced()?;
        self.root.folder.remove_file(&self.relative)
    }

    /// Removes the folder that is here, if it is empty.
    pub fn remove_folder(&self) -> io::Result<()> {
        self.root.folder.remove_dir(&self.relative)
    }

    /// Makes the changes in its folder last. Not every system can do that.
    pub fn sync_folder(&self) {
        let _ = self.parts().and_then(|(folder, _)| self.root.folder.open(folder)?.sync_all());
    }
}
