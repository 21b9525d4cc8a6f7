//! Telling whether a file has changed.

use std::{
    fs::{File, Metadata},
    io,
    time::SystemTime,
};

/// One state of a file: which file it is, how long, and when it was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp {
    inode: u64,
    size: u64,
    modified: SystemTime,
}

impl Stamp {
    /// The state that `file` is in now.
    pub fn of(file: &File) -> io::Result<Self> {
        Self::from_metadata(&file.metadata()?)
    }

    /// The state that `metadata` tells of.
    pub fn from_metadata(metadata: &Metadata) -> io::Result<Self> {
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(metadata);
        #[cfg(not(unix))]
        let inode = 0;
        Ok(Self { inode, size: metadata.len(), modified: metadata.modified()? })
    }

    /// Its length in bytes.
    pub fn size(self) -> u64 {
        self.size
    }

    /// When it was last written.
    pub fn modified(self) -> SystemTime {
        self.modified
    }

    /// Three numbers from which [`Stamp::from_parts`] makes it again.
    pub fn parts(self) -> [u64; 3] {
        let nanoseconds = self.modified.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_nanos();
        [self.inode, self.size, nanoseconds.try_into().unwrap_or(u64::MAX)]
    }

    /// The reverse of [`Stamp::parts`].
    pub fn from_parts([inode, size, nanoseconds]: [u64; 3]) -> Self {
        Self { inode, size, modified: SystemTime::UNIX_EPOCH + std::time::Duration::from_nanos(nanoseconds) }
    }
}

/// A file's permissions, on a system where they are a number.
pub fn mode(_metadata: &Metadata) -> Option<u32> {
    #[cfg(unix)]
    return Some(std::os::unix::fs::MetadataExt::mode(_metadata));
    #[cfg(not(unix))]
    None
}
