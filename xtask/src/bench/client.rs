//! The least MCP client that will do, so that the load leaves the processors to the server.

use std::{
    net::Ipv4Addr,
    sync::atomic::{AtomicU64, Ordering},
    time::Instant,
};

use anyhow::{Context, ensure};
use bytes::Bytes;
use futures_util::future::try_join_all;
use http::{HeaderMap, HeaderValue, Method, Response, StatusCode};
use http_body_util::{BodyExt, Full};
use hyper::{body::Incoming, client::conn::http1};
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
    process::{ChildStdin, ChildStdout},
};

use super::process::Process;

const REVISION: &str = "2025-11-25";
const INITIALIZED: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;

pub(super) enum Client {
    Stdio(ChildStdin, BufReader<ChildStdout>),
    Http(Box<Connection>),
}

pub(super) struct Connection {
    sender: http1::SendRequest<Full<Bytes>>,
    pub(super) headers: HeaderMap,
    port: u16,
    path: &'static str,
    /// For a server that answers on the GET stream rather than to the POST.
    stream: Option<Incoming>,
}

impl Client {
    pub(super) fn stdio(process: &mut Process) -> anyhow::Result<Self> {
        let (input, output) = process.0.stdin.take().zip(process.0.stdout.take()).context("no pipes")?;
        Ok(Self::Stdio(input, BufReader::with_capacity(1 << 16, output)))
    }

    pub(super) async fn http(port: u16, bearer: Option<&str>) -> anyhow::Result<Self> {
        Self::http_at(port, "/mcp", bearer).await
    }

    pub(super) async fn http_at(port: u16, path: &'static str, bearer: Option<&str>) -> anyhow::Result<Self> {
        let mut headers = HeaderMap::new();
        headers.insert("host", format!("127.0.0.1:{port}").parse()?);
        headers.insert("content-type", HeaderValue::from_static("application/json"));
        headers.insert("accept", HeaderValue::from_static("application/json, text/event-stream"));
        headers.insert("mcp-protocol-version", HeaderValue::from_static(REVISION));
        if let Some(bearer) = bearer {
            headers.insert("authorization", format!("Bearer {bearer}").parse()?);
        }
        Ok(Self::Http(Box::new(Connection {
            sender: connect(port).await?,
            headers,
            port,
            path,
            stream: None,
        })))
    }

    pub(super) async fn initialize(&mut self) -> anyhow::Result<()> {
        let params = json!({"protocolVersion": REVISION, "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}});
        if let Self::Http(connection) = self {
            connection.headers.remove("mcp-session-id");
        }
        self.request("initialize", &params.to_string()).await?;
        match self {
            Self::Stdio(input, _) => input.write_all(format!("{INITIALIZED}\n").as_bytes()).await?,
            Self::Http(connection) => drop(connection.post(INITIALIZED.into()).await?.collect().await?),
        }
        Ok(())
    }

    /// The reply, as it came.
    pub(super) async fn request(&mut self, method: &str, params: &str) -> anyhow::Result<Bytes> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let message =
            format!("{{\"jsonrpc\":\"2.0\",\"id\":{id},\"method\":\"{method}\",\"params\":{params}}}\n");
        match self {
            Self::Stdio(input, output) => {
                input.write_all(message.as_bytes()).await?;
                loop {
                    let mut line = Vec::new();
                    ensure!(output.read_until(b'\n', &mut line).await? > 0, "the server has ended");
                    if !line.starts_with(br#"{"jsonrpc":"2.0","method":"notifications/"#) {
                        return Ok(line.into());
                    }
                }
            }
            Self::Http(connection) => connection.exchange(message).await,
        }
    }
}

impl Connection {
    async fn post(&mut self, message: String) -> anyhow::Result<Response<Incoming>> {
        if self.sender.is_closed() {
            self.sender = connect(self.port).await?;
        }
        let response = send(&mut self.sender, Method::POST, self.path, &self.headers, message).await?;
        if let Some(session) = response.headers().get("mcp-session-id") {
            self.headers.insert("mcp-session-id", session.clone());
        }
        Ok(response)
    }

    async fn exchange(&mut self, message: String) -> anyhow::Result<Bytes> {
        let response = self.post(message.clone()).await?;
        let (status, body) = (response.status(), response.collect().await?.to_bytes());
        if status != StatusCode::ACCEPTED {
            ensure!(status == StatusCode::OK, "HTTP {status}: {}", String::from_utf8_lossy(&body));
            return Ok(body);
        }
        if self.stream.is_none() {
            // The first answer may have been lost while no stream was open.
            let (mut other, path, headers) = (connect(self.port).await?, self.path, self.headers.clone());
            let opening =
                tokio::spawn(
                    async move { send(&mut other, Method::GET, path, &headers, String::new()).await },
                );
            tokio::time::sleep(std::time::Duration::from_millis(200)).await;
            self.post(message).await?.collect().await?;
            self.stream = Some(opening.await??.into_body());
        }
        let stream = self.stream.as_mut().context("no stream")?;
        loop {
            let event =
                stream.frame().await.context("the stream has ended")??.into_data().unwrap_or_default();
            if holds(&event, "jsonrpc") {
                return Ok(event);
            }
        }
    }
}

async fn connect(port: u16) -> anyhow::Result<http1::SendRequest<Full<Bytes>>> {
    let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await?;
    stream.set_nodelay(true)?;
    let (sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
    tokio::spawn(connection);
    Ok(sender)
}

async fn send(
    sender: &mut http1::SendRequest<Full<Bytes>>,
    method: Method,
    path: &str,
    headers: &HeaderMap,
    body: String,
) -> anyhow::Result<Response<Incoming>> {
    let mut request = http::Request::builder().method(method).uri(path).body(Full::from(body))?;
    *request.headers_mut() = headers.clone();
    sender.ready().await?;
    Ok(sender.send_request(request).await?)
}

pub(super) fn holds(reply: &[u8], text: &str) -> bool {
    str::from_utf8(reply).is_ok_and(|reply| reply.contains(text))
}

/// The result in a reply, which may be the last event of a stream.
pub(super) fn result(reply: &[u8]) -> anyhow::Result<Value> {
    let last = str::from_utf8(reply)?.lines().rfind(|line| line.contains("jsonrpc")).context("no message")?;
    Ok(serde_json::from_str::<Value>(last.trim_start_matches("data:"))?["result"].take())
}

/// Repeats a request on each client until `end`, and counts the replies. Each must hold `mark`.
pub(super) async fn repeat(
    clients: &mut [Client],
    (method, params): (&str, &str),
    mark: &str,
    end: Instant,
) -> anyhow::Result<u32> {
    let one = async |client: &mut Client| {
        let mut calls = 0;
        while Instant::now() < end {
            let reply = client.request(method, params).await?;
            let start = &reply[..reply.len().min(4096)];
            let start = String::from_utf8_lossy(start);
            ensure!(start.contains(mark) && !start.contains(r#""isError":true"#), "a call failed: {start}");
            calls += 1;
        }
        Ok(calls)
    };
    Ok(try_join_all(clients.iter_mut().map(one)).await?.into_iter().sum())
}
