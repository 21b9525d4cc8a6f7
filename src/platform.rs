//! What differs between operating systems.

use std::{fs::File, io, path::Path};

/// Requests to stop: SIGTERM, or Ctrl-C.
pub(crate) struct Signals {
    #[cfg(unix)]
    streams: Vec<tokio::signal::unix::Signal>,
}

#[cfg(unix)]
impl Signals {
    /// `is_attached` adds SIGHUP, which a listener must go on ignoring under `nohup`.
    pub(crate) fn listen(is_attached: bool) -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        let kinds = [SignalKind::terminate(), SignalKind::interrupt()]
            .into_iter()
            .chain(is_attached.then(SignalKind::hangup));
        Ok(Self { streams: kinds.map(signal).collect::<io::Result<_>>()? })
    }

    pub(crate) async fn next(&mut self) {
        use std::task::Poll;
        std::future::poll_fn(|cx| {
            if self.streams.iter_mut().any(|stream| stream.poll_recv(cx).is_ready()) {
                Poll::Ready(())
            } else {
                Poll::Pending
            }
        })
        .await;
    }
}

#[cfg(not(unix))]
impl Signals {
    pub(crate) fn listen(_: bool) -> io::Result<Self> {
        Ok(Self {})
    }

    pub(crate) async fn next(&mut self) {
        if tokio::signal::ctrl_c().await.is_err() {
            std::future::pending().await
        }
    }
}

/// Asks for room for `wanted` open files. The usual soft limit of 1,024 is less than a listener needs.
#[cfg(unix)]
pub(crate) fn allow_open_files(wanted: u64) {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    if current.is_some_and(|current| current < wanted) {
        // With fewer, the listener closes idle connections sooner.
        let _ = setrlimit(
            Resource::Nofile,
            Rlimit { current: Some(wanted.min(maximum.unwrap_or(wanted))), maximum },
        );
    }
}

#[cfg(not(unix))]
pub(crate) fn allow_open_files(_: u64) {}

/// Gives `program` another name.
pub(crate) fn link(program: &Path, name: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(program, name);
    // A symbolic link takes a privilege there, and a hard one the same drive.
    #[cfg(not(unix))]
    return std::fs::hard_link(program, name).or_else(|_| std::fs::copy(program, name).map(drop));
}

/// Opens a file that holds a secret, if nobody else could have read it or put it there.
pub(crate) fn open_secret(path: &Path) -> io::Result<File> {
    let refuse = |reason: String| Err(io::Error::other(reason));
    if let Some(link) = std::path::absolute(path)?.ancestors().find(|part| part.is_symlink()) {
        return refuse(format!("{} is a symbolic link; name the file by its real path", link.display()));
    }
    if !std::fs::metadata(path)?.is_file() {
        return refuse("it is not a regular file".into());
    }
    let file = File::open(path)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let opened = file.metadata()?;
        if opened.uid() != rustix::process::geteuid().as_raw() {
            return refuse("it belongs to another user".into());
        }
        if opened.mode() & 0o077 != 0 {
            return refuse("other users may access it; run `chmod 600` on it".into());
        }
    }
    Ok(file)
}
