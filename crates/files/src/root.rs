//! A folder that paths cannot leave. The operating system enforces that, links included.

use std::{
    ffi::OsStr,
    fs::{File, Metadata},
    io,
    path::{Component, Path, PathBuf},
};

use cap_std::{ambient_authority, fs::Dir};

use crate::atomic;

/// Why a path cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It leads out of the root.
    #[error("Path {path:?} is outside allowed root {root:?}")]
    Outside {
        /// As it was given.
        path: PathBuf,
        /// The root.
        root: PathBuf,
    },
    /// It leads into the folder that is kept from tools.
    #[error("Path {0:?} is in Toolyard's own state folder")]
    Reserved(PathBuf),
}

/// A folder and all below it.
#[derive(Debug)]
pub struct Root {
    pub(crate) folder: Dir,
    path: PathBuf,
    reserved: Option<PathBuf>,
}

/// A path inside a root, with its links resolved.
#[derive(Clone, Debug)]
pub struct Place<'r> {
    pub(crate) root: &'r Root,
    pub(crate) relative: PathBuf,
}

impl Root {
    /// Opens the folder at `path`. Nothing in `reserved` can be reached through it.
    pub fn open(path: &Path, reserved: Option<&Path>) -> io::Result<Self> {
        let path = dunce::canonicalize(path)?;
        let reserved = reserved.map(std::path::absolute).transpose()?.as_deref().and_then(resolved);
        Ok(Self { folder: Dir::open_ambient_dir(&path, ambient_authority())?, path, reserved })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The place that `path` names: an absolute path, or one from the root. It need not exist.
    pub fn place(&self, path: &Path) -> Result<Place<'_>, Error> {
        let outside = || Error::Outside { path: path.into(), root: self.path.clone() };
        // `folder` keeps every use inside the root, and cannot be raced. Only this look keeps one out of `reserved`.
        let whole = resolved(&self.path.join(path)).ok_or_else(outside)?;
        if self.reserved.as_ref().is_some_and(|reserved| may_be_within(&whole, reserved)) {
            return Err(Error::Reserved(path.into()));
        }
        Ok(Place { root: self, relative: whole.strip_prefix(&self.path).map_err(|_| outside())?.into() })
    }
}

/// Many file systems ignore letter case.
fn may_be_within(path: &Path, folder: &Path) -> bool {
    let mut names = path.iter();
    folder.iter().all(|name| names.next().is_some_and(|own| own.eq_ignore_ascii_case(name)))
}

/// An absolute path without links or dots, as far as it exists. `None` if it holds a link to nowhere.
fn resolved(path: &Path) -> Option<PathBuf> {
    let mut whole = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(whole.pop()),
            other => whole.push(other),
        }
        if whole.is_symlink() {
            whole = dunce::canonicalize(whole).ok()?;
        }
    }
    Some(whole)
}

impl Place<'_> {
    /// Its absolute path.
    pub fn path(&self) -> PathBuf {
        self.root.path.join(&self.relative)
    }

    /// Its path from the root.
    pub fn relative(&self) -> &Path {
        &self.relative
    }

    /// The regular file that is there, or `None` if nothing is.
    pub fn open(&self) -> io::Result<Option<File>> {
        match self.root.folder.metadata(Path::new(".").join(&self.relative)) {
            Ok(found) if found.is_file() => Ok(Some(self.root.folder.open(&self.relative)?.into_std())),
            Ok(found) if found.is_dir() => Err(io::Error::other("it is a folder")),
            Ok(_) => Err(io::Error::other("it is not a regular file")),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Writes the file whole or not at all, with the owner and permissions of any that it replaces.
    /// Returns it, open for reading.
    pub fn replace<E: From<io::Error>>(
        &self,
        write: impl FnOnce(&mut File) -> Result<(), E>,
    ) -> Result<File, E> {
        let (old, (folder, name)) = (self.replaced()?, self.make_folder()?);
        atomic::replace(&folder, name, |file| {
            old.map_or(Ok(()), |old| inherit(file, &old))?;
            write(file)
        })
    }

    /// What is known of the file that a write would replace.
    pub(crate) fn replaced(&self) -> io::Result<Option<Metadata>> {
        let old = self.open()?.map(|file| file.metadata()).transpose()?;
        if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        Ok(old)
    }

    /// Its folder, from the root, and its name there.
    pub(crate) fn parts(&self) -> io::Result<(PathBuf, &OsStr)> {
        let name = self.relative.file_name().ok_or_else(|| io::Error::other("it names no file"))?;
        Ok((Path::new(".").join(self.relative.parent().unwrap_or(Path::new(""))), name))
    }

    pub(crate) fn make_folder(&self) -> io::Result<(Dir, &OsStr)> {
        let (parent, name) = self.parts()?;
        self.root.folder.create_dir_all(&parent)?;
        Ok((self.root.folder.open_dir(parent)?, name))
    }
}

/// Gives a new file the owner and permissions of an old one.
pub(crate) fn inherit(file: &File, old: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, but a member of its group may keep that.
        let _ =
            fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
    }
    file.set_permissions(old.permissions())
}
