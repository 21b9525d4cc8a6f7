//! The stdio transport: one JSON-RPC message on each line.

mod streams;

use std::{io, sync::Arc, time::Duration};

use bytes::{Buf, Bytes, BytesMut};
use futures_util::StreamExt;
use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt, BufWriter},
    sync::mpsc,
    task::JoinSet,
};
use tokio_util::codec::{AnyDelimiterCodec, AnyDelimiterCodecError, Decoder, FramedRead};

use tokio_util::task::AbortOnDropHandle;

use crate::{Caller, Exchange, Frame, Handling, Incoming, Message, Outbox, Peer, Server};

/// The longest line that a client may send.
pub const MAX_LINE_BYTES: usize = 64 << 20;
/// How long calls may go on once the input has ended, for scripts that pipe requests in.
const GRACE: Duration = Duration::from_secs(2);

/// Serves the process's standard streams until the client goes.
///
/// On Unix, whatever else the process writes to its standard output from now on goes to standard error.
pub async fn serve(server: Server) -> io::Result<()> {
    let (input, output) = streams::take()?;
    // As a task, so that waking it never costs an extra poll of the reactor.
    AbortOnDropHandle::new(tokio::spawn(serve_on(server, input, output))).await?
}

/// Serves any pair of streams until the input ends or the output is closed.
pub async fn serve_on(
    server: Server,
    input: impl AsyncRead + Unpin,
    output: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    let (outbox, frames) = mpsc::channel(1024);
    let (reading, writing) = (read(&server, input, outbox), write(output, frames));
    tokio::pin!(reading, writing);
    let ended = tokio::select! {
        ended = &mut reading => ended.and(tokio::time::timeout(GRACE, writing).await.unwrap_or(Ok(()))),
        ended = &mut writing => ended,
    };
    let is_hang_up = |error: &io::Error| {
        matches!(error.kind(), io::ErrorKind::BrokenPipe | io::ErrorKind::ConnectionReset)
    };
    ended.or_else(|error| if is_hang_up(&error) { Ok(()) } else { Err(error) })
}

async fn read(server: &Server, input: impl AsyncRead + Unpin, outbox: Outbox) -> io::Result<()> {
    let peer = Arc::new(Peer::default());
    let exchange = Exchange {
        caller: Caller::local(),
        peer: Some(Arc::clone(&peer)),
        outbox: Some(outbox.clone()),
        revision: None,
    };
    let announcing = server.announce_changes(peer, outbox.clone());
    let _announcing = AbortOnDropHandle::new(tokio::spawn(announcing));
    let mut calls = JoinSet::new();
    let mut lines = FramedRead::new(input, Lines::new());
    while let Some(line) = lines.next().await {
        while calls.try_join_next().is_some() {}
        let incoming = match line? {
            Some(line) if line.trim_ascii().is_empty() => continue,
            Some(line) => Incoming::parse(&line),
            None => Incoming::Single(Message::invalid(
                None,
                format!("a line is over {} MiB", MAX_LINE_BYTES >> 20),
            )),
        };
        match server.handle(incoming, exchange.clone()) {
            done @ Handling::Done(_) => deliver(done, outbox.clone()).await,
            running => drop(calls.spawn(deliver(running, outbox.clone()))),
        }
    }
    server.close();
    let _ = tokio::time::timeout(GRACE, calls.join_all()).await;
    Ok(())
}

async fn deliver(handling: Handling, outbox: Outbox) {
    if let Some(reply) = handling.reply().await {
        // If the output is closed, the writer has already ended the connection.
        let _ = outbox.send(reply.frame).await;
    }
}

async fn write(output: impl AsyncWrite + Unpin, mut frames: mpsc::Receiver<Frame>) -> io::Result<()> {
    let mut output = BufWriter::with_capacity(64 << 10, output);
    while let Some(frame) = frames.recv().await {
        for part in frame.into_parts() {
            output.write_all(&part).await?;
        }
        output.write_all(b"\n").await?;
        if frames.is_empty() {
            output.flush().await?;
        }
    }
    Ok(())
}

/// Splits at line feeds. A line that is too long is skipped and comes out as `None`, where the
/// plain codec's error would end the stream.
struct Lines(AnyDelimiterCodec);

impl Lines {
    fn new() -> Self {
        Self(AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), MAX_LINE_BYTES))
    }
}

impl Decoder for Lines {
    type Item = Option<Bytes>;
    type Error = io::Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Self::Item>> {
        match self.0.decode(buffer) {
            Ok(line) => Ok(line.map(Some)),
            Err(AnyDelimiterCodecError::MaxChunkLengthExceeded) => Ok(Some(None)),
            Err(AnyDelimiterCodecError::Io(error)) => Err(error),
        }
    }

    fn decode_eof(&mut self, buffer: &mut BytesMut) -> io::Result<Option<Self::Item>> {
        let rest = |buffer: &mut BytesMut| buffer.has_remaining().then(|| Some(buffer.split().freeze()));
        match self.decode(buffer)? {
            Some(line) => Ok(Some(line)),
            None => {
                *self = Self::new();
                Ok(rest(buffer))
            }
        }
    }
}
