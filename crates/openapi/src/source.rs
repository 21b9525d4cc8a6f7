//! Where a document's files are.

use std::{
    convert::Infallible,
    fmt, io,
    path::{Path, PathBuf},
    str::FromStr,
};

use percent_encoding::percent_decode_str;
use url::Url;

/// A local path or an HTTP URL. It displays without the parts of a URL that may hold a secret.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Source {
    /// A local file.
    Path(PathBuf),
    /// A file on a server.
    Url(Url),
}

impl Source {
    /// The file that `reference` (without a fragment) names, seen from this one.
    pub fn join(&self, reference: &str) -> Option<Self> {
        let url = match self {
            Self::Url(base) => base.join(reference).ok()?,
            Self::Path(path) => {
                let joined =
                    Url::from_file_path(std::path::absolute(path).ok()?).ok()?.join(reference).ok()?;
                // Windows paths with a drive letter parse as a one-letter scheme.
                if joined.scheme().len() == 1 {
                    return Some(Self::Path(
                        percent_decode_str(reference).decode_utf8().ok()?.as_ref().into(),
                    ));
                }
                joined
            }
        };
        match url.scheme() {
            "file" => url.to_file_path().ok().map(Self::Path),
            "http" | "https" => Some(Self::Url(url)),
            _ => None,
        }
    }

    /// Whether this file may refer to `other`. A server's document gets no say over local files or
    /// other servers.
    pub(crate) fn may_refer_to(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Path(_), _) => true,
            (Self::Url(own), Self::Url(other)) => own.origin() == other.origin(),
            (Self::Url(_), Self::Path(_)) => false,
        }
    }

    /// The URL, unless this is a local file.
    pub fn url(&self) -> Option<&Url> {
        match self {
            Self::Url(url) => Some(url),
            Self::Path(_) => None,
        }
    }

    /// The extension of the file's name, in lower case.
    pub fn extension(&self) -> Option<String> {
        let path = match self {
            Self::Path(path) => path,
            Self::Url(url) => Path::new(url.path()),
        };
        Some(path.extension()?.to_str()?.to_ascii_lowercase())
    }
}

impl FromStr for Source {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(match Url::parse(text) {
            Ok(url) if matches!(url.scheme(), "http" | "https") => Self::Url(url),
            Ok(url) if url.scheme() == "file" => {
                Self::Path(url.to_file_path().unwrap_or_else(|()| text.into()))
            }
            _ => Self::Path(text.into()),
        })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => path.display().fmt(f),
            Self::Url(url) => f.write_str(&redacted(url)),
        }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A URL without its user, password and query, for messages.
pub fn redacted(url: &Url) -> String {
    url.origin().ascii_serialization() + url.path()
}

/// Gets files from servers. It is called while a document loads, and later for files that only a
/// reference page needs.
pub trait Fetch: Send + Sync {
    /// One GET, following no redirect. It may stop reading once it has more than `limit` bytes.
    fn fetch(&self, url: &Url, limit: usize) -> io::Result<Fetched>;
}

/// A server's answer to [`Fetch::fetch`].
pub enum Fetched {
    /// The file.
    Body(Vec<u8>),
    /// The file is elsewhere.
    Redirect(Url),
}
