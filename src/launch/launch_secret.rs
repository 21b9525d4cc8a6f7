//! The secret of mode `trusted_local`: new at each launch, in a file that only its user can read.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::Context;
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use secrecy::{ExposeSecret, SecretString};
use toolyard_files::private::{self, Lock};

const NAME: &str = "http-launch-secret";

/// The file is removed on drop.
pub(super) struct LaunchSecret {
    pub(super) secret: SecretString,
    pub(super) path: PathBuf,
    /// Shows other launches that the file is live. The system lets go of it if we crash.
    _lock: Lock,
}

impl LaunchSecret {
    /// Writes a new secret under the usual name or, while another launch holds that, beside it.
    pub(super) fn publish(folder: &Path, port: u16) -> anyhow::Result<Self> {
        let published = || -> io::Result<Self> {
            private::create_folder(folder)?;
            let others =
                (1..).map(|n| if n == 1 { format!("{NAME}-{port}") } else { format!("{NAME}-{port}-{n}") });
            let mut claims = [NAME.to_owned()].into_iter().chain(others).map(|name| claim(folder.join(name)));
            let (path, lock) = claims.find_map(Result::transpose).ok_or(io::ErrorKind::AlreadyExists)??;
            let mut bytes = [0; 32];
            getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
            let secret = SecretString::from(BASE64_URL_SAFE_NO_PAD.encode(bytes));
            private::replace(&path, |file| file.write_all(secret.expose_secret().as_bytes()))?;
            Ok(Self { secret, path, _lock: lock })
        };
        published().with_context(|| {
            format!("cannot write the launch secret in {}; choose a --state-dir", folder.display())
        })
    }
}

/// `None` if a live launch has `path`.
fn claim(path: PathBuf) -> io::Result<Option<(PathBuf, Lock)>> {
    Ok(Lock::try_take(&path.with_added_extension("lock"))?.map(|lock| (path, lock)))
}

impl Drop for LaunchSecret {
    fn drop(&mut self) {
        // If it stays, it opens nothing, and the next launch replaces it.
        let _ = std::fs::remove_file(&self.path);
    }
}
