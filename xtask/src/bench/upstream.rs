//! The API behind the servers: it answers everything with one small JSON object, which
//! shows the credential and the path that it was asked with. `/many/N` gives a list of those, and `/` is for GraphQL.

use std::net::Ipv4Addr;

use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;

/// Shows that an answer came from here.
pub(super) const MARK: &str = "Rex-from-upstream";

/// Starts it on the current runtime, and returns its URL.
pub(super) async fn start() -> anyhow::Result<String> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let url = format!("http://{}", listener.local_addr()?);
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let answer = service_fn(|request: http::Request<hyper::body::Incoming>| {
                let credential = request
                    .headers()
                    .get("authorization")
                    .and_then(|value| value.to_str().ok())
                    .unwrap_or_default();
                let path = request.uri().path();
                let item = |id| format!(r#"{{"id":{id},"name":"{MARK}","asked":"<{credential} {path}>"}}"#);
                let body = match path.strip_prefix("/many/").and_then(|count| count.parse().ok()) {
                    Some(count) => format!("[{}]", (0..count).map(item).collect::<Vec<_>>().join(",")),
                    None if path == "/" => r#"{"data":{}}"#.into(),
                    None => item(1),
                };
                let mut response = http::Response::new(Full::new(Bytes::from(body)));
                response
                    .headers_mut()
                    .insert(http::header::CONTENT_TYPE, http::HeaderValue::from_static("application/json"));
                async { request.into_body().collect().await.map(|_| response) }
            });
            let _ = stream.set_nodelay(true);
            tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), answer));
        }
    });
    Ok(url)
}
