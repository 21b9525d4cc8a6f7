//! The process's standard streams, for async use.
//!
//! Tokio's own hand every read and write to another thread, which costs more than the rest of a
//! call. Pipes, and the socket pairs that Node gives its children, can be polled directly.

use std::io;

use tokio::io::{AsyncRead, AsyncWrite};

type Input = Box<dyn AsyncRead + Unpin + Send>;
type Output = Box<dyn AsyncWrite + Unpin + Send>;

#[cfg(not(unix))]
pub(super) fn take() -> io::Result<(Input, Output)> {
    Ok((Box::new(tokio::io::stdin()), Box::new(tokio::io::stdout())))
}

#[cfg(unix)]
pub(super) fn take() -> io::Result<(Input, Output)> {
    use std::os::fd::{AsFd, OwnedFd};

    use rustix::fs::{FileType, fstat};
    use tokio::net::{UnixStream, unix::pipe};

    let socket = |fd: OwnedFd| {
        let socket = std::os::unix::net::UnixStream::from(fd);
        socket.set_nonblocking(true).and_then(|()| UnixStream::from_std(socket))
    };
    let (input, output) =
        (io::stdin().as_fd().try_clone_to_owned()?, io::stdout().as_fd().try_clone_to_owned()?);
    rustix::stdio::dup2_stdout(io::stderr())?;
    let input: Input = match FileType::from_raw_mode(fstat(&input)?.st_mode) {
        FileType::Fifo => Box::new(pipe::Receiver::from_owned_fd(input)?),
        FileType::Socket => Box::new(socket(input)?),
        _ => Box::new(tokio::io::stdin()),
    };
    let output: Output = match FileType::from_raw_mode(fstat(&output)?.st_mode) {
        FileType::Fifo => Box::new(pipe::Sender::from_owned_fd(output)?),
        FileType::Socket => Box::new(socket(output)?),
        _ => Box::new(tokio::fs::File::from_std(output.into())),
    };
    Ok((input, output))
}
