//! What differs between operating systems.

use std::io;

/// Requests to stop: SIGTERM, or Ctrl-C.
pub(crate) struct Signals {
    #[cfg(unix)]
    streams: [tokio::signal::unix::Signal; 2],
}

#[cfg(unix)]
impl Signals {
    pub(crate) fn listen() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self { streams: [signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?] })
    }

    pub(crate) async fn next(&mut self) {
        let [terminate, interrupt] = &mut self.streams;
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    }
}

#[cfg(not(unix))]
impl Signals {
    pub(crate) fn listen() -> io::Result<Self> {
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
