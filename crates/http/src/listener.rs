//! The accept loop: deadlines, a cap on connections, and a drain that loses no request.

mod occupancy;
mod watched;

use std::{io, net::SocketAddr, pin::pin, sync::Arc, time::Duration};

use axum::{Router, body::Body};
use futures_util::FutureExt;
use http::{HeaderValue, header};
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    io::AsyncWriteExt,
    net::{TcpListener, TcpSocket, TcpStream},
    time::timeout,
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tower::ServiceExt;

pub(crate) use self::occupancy::{Occupied, Purpose};
use self::{
    occupancy::{Occupancy, Seat},
    watched::Watched,
};

/// After the port closes, idle connections stay this long. A proxy may be about to use one, and it
/// cannot safely repeat a POST that meets a closed connection.
const LINGER: Duration = Duration::from_secs(1);
const FULL: &[u8] =
    b"HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\nconnection: close\r\ncontent-length: 0\r\n\r\n";

/// What a listener puts up with.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Open connections. At the cap, the one that has waited longest without a request in progress
    /// makes way, or else the oldest stream of changes; if there is neither, the newcomer gets 503.
    pub connections: usize,
    /// How long a connection may take to send a request's headers, idle time included.
    pub header_deadline: Duration,
    /// How long running calls may take once the listener is told to stop.
    pub drain_deadline: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            connections: 4096,
            header_deadline: Duration::from_secs(20),
            drain_deadline: Duration::from_secs(35),
        }
    }
}

/// A bound port.
pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
    limits: Limits,
}

struct Serving {
    router: Router,
    http: http1::Builder,
    occupancy: Arc<Occupancy>,
    connections: TaskTracker,
    /// Answers now close their connections.
    draining: CancellationToken,
    /// Idle connections now close too.
    closing: CancellationToken,
}

impl Listener {
    /// Binds the port. It must be called inside a Tokio runtime.
    pub fn bind(address: SocketAddr, limits: Limits) -> io::Result<Self> {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        // On Windows this would let another process take the port.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        let socket = socket.listen(4096)?;
        Ok(Self { address: socket.local_addr()?, socket, limits })
    }

    /// The address, with the port that the system chose if 0 was asked for.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves `router` until `stop` resolves, and then until the requests in progress have their answers.
    pub async fn serve(self, router: Router, stop: impl Future<Output = ()>) {
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new())
            .header_read_timeout(self.limits.header_deadline)
            .max_buf_size(128 << 10);
        let serving = Arc::new(Serving {
            router,
            http,
            occupancy: Occupancy::new(self.limits.connections),
            connections: TaskTracker::new(),
            draining: CancellationToken::new(),
            closing: CancellationToken::new(),
        });
        let mut stop = pin!(stop);
        loop {
            tokio::select! {
                () = &mut stop => break,
                accepted = self.socket.accept() => match accepted {
                    Ok((stream, _)) => serving.take(stream),
                    Err(error) => serving.recover(&error).await,
                },
            }
        }
        // Closing the port would reset the connections that wait to be accepted.
        let waiting: Vec<_> = self
            .socket
            .into_std()
            .iter()
            .flat_map(|socket| socket.incoming().map_while(Result::ok))
            .collect();
        for stream in waiting {
            if let Ok(stream) = stream.set_nonblocking(true).and_then(|()| TcpStream::from_std(stream)) {
                serving.take(stream);
            }
        }
        serving.draining.cancel();
        serving.connections.close();
        let _ = timeout(LINGER, serving.connections.wait()).await;
        serving.closing.cancel();
        if timeout(self.limits.drain_deadline, serving.connections.wait()).await.is_err() {
            tracing::warn!("stopped with {} requests unanswered", serving.connections.len());
        }
    }
}

impl Serving {
    fn take(self: &Arc<Self>, mut stream: TcpStream) {
        // Or each answer in two writes would wait 40 ms for an acknowledgement.
        let _ = stream.set_nodelay(true);
        match self.occupancy.seat() {
            Some(seat) => drop(self.connections.spawn(Arc::clone(self).converse(stream, seat))),
            None => drop(tokio::spawn(timeout(Duration::from_millis(200), async move {
                stream.write_all(FULL).await?;
                stream.shutdown().await?;
                tokio::io::copy(&mut stream, &mut tokio::io::sink()).await
            }))),
        }
    }

    /// An accept fails when the client has already gone, or when descriptors have run out.
    async fn recover(&self, error: &io::Error) {
        if !matches!(error.kind(), io::ErrorKind::ConnectionAborted | io::ErrorKind::ConnectionReset) {
            tracing::debug!("cannot accept a connection: {error}");
            self.occupancy.evict();
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }

    async fn converse(self: Arc<Self>, stream: TcpStream, seat: Seat) {
        let service = service_fn(|request: http::Request<hyper::body::Incoming>| {
            let mut request = request.map(Body::new);
            request.extensions_mut().insert(seat.connection());
            self.router.clone().oneshot(request).map(|answered| {
                let Ok(mut response) = answered;
                if self.draining.is_cancelled() {
                    response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
                }
                Ok::<_, std::convert::Infallible>(response)
            })
        });
        let mut connection =
            pin!(self.http.serve_connection(TokioIo::new(Watched(stream, seat.connection())), service));
        // A child token, so that connections do not contend for one lock each time they are polled.
        let closing = self.closing.child_token();
        tokio::select! {
            biased;
            _ = &mut connection => {}
            () = seat.evicted() => {}
            () = closing.cancelled() => {
                connection.as_mut().graceful_shutdown();
                tokio::select! {
                    _ = connection => {}
                    () = seat.stalled() => {}
                }
            }
        }
    }
}
