//! Frames as HTTP responses: one as JSON, or several as server-sent events.

use std::{
    convert::Infallible,
    pin::Pin,
    task::{Context, Poll},
    time::Duration,
};

use axum::{
    body::Body,
    response::{IntoResponse, Response},
};
use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};
use http::{HeaderName, HeaderValue, StatusCode, header};
use toolyard_mcp::Frame;

/// Proxies drop a stream that is silent for long.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

pub(crate) fn json(status: StatusCode, frame: Frame) -> Response {
    let mut response = Response::new(Body::new(Parts { left: frame.size(), parts: frame.into_parts() }));
    *response.status_mut() = status;
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}

/// A body that is not a protocol message.
pub(crate) fn value(status: StatusCode, value: &serde_json::Value) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json")], value.to_string()).into_response()
}

pub(crate) fn events(frames: impl Stream<Item = Frame> + Send + 'static) -> Response {
    let text = |text: &'static str| Bytes::from_static(text.as_bytes());
    let events = stream::unfold(Box::pin(frames), move |mut frames| async move {
        let event = match tokio::time::timeout(KEEP_ALIVE, frames.next()).await {
            Ok(frame) => [text("event: message\ndata: ")]
                .into_iter()
                .chain(frame?.into_parts())
                .chain([text("\n\n")])
                .collect(),
            Err(_) => vec![text(": keep-alive\n\n")],
        };
        Some((stream::iter(event), frames))
    });
    let mut response = Response::new(Body::from_stream(events.flatten().map(Ok::<_, Infallible>)));
    response.headers_mut().extend([
        (header::CONTENT_TYPE, HeaderValue::from_static("text/event-stream")),
        (header::CACHE_CONTROL, HeaderValue::from_static("no-cache, no-transform")),
        (HeaderName::from_static("x-accel-buffering"), HeaderValue::from_static("no")),
    ]);
    response
}

/// A body of known length that is sent in parts, without joining them.
struct Parts<I> {
    parts: I,
    left: usize,
}

impl<I: Iterator<Item = Bytes> + Unpin> http_body::Body for Parts<I> {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
    ) -> Poll<Option<Result<http_body::Frame<Bytes>, Infallible>>> {
        let part = self.parts.next();
        self.left -= part.as_ref().map_or(0, Bytes::len);
        Poll::Ready(part.map(|part| Ok(http_body::Frame::data(part))))
    }

    fn is_end_stream(&self) -> bool {
        self.left == 0
    }

    fn size_hint(&self) -> http_body::SizeHint {
        http_body::SizeHint::with_exact(self.left as u64)
    }
}
