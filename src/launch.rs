//! Running a toolset on its transport, until it is told to stop.

use std::{io, net::SocketAddr};

use anyhow::{Context, anyhow};
use toolyard_http::{Endpoint, Listener};
use toolyard_mcp::{Effect, Server, Toolset};
use tracing::{info, warn};

use crate::{
    platform::{self, Signals},
    settings::{Http, LOOPBACK, Settings},
};

/// Clients are reported to stop at this many tools.
const MANY_TOOLS: usize = 128;

/// Why a command ended early.
pub(crate) enum Stop {
    /// The command line, the configuration or a document is wrong.
    Refused(anyhow::Error),
    /// Something broke while serving.
    Failed(anyhow::Error),
}

impl<E: Into<anyhow::Error>> From<E> for Stop {
    fn from(error: E) -> Self {
        Self::Refused(error.into())
    }
}

/// Runs a command's async part. One client needs one thread, and is answered sooner on it.
pub(crate) fn block_on(is_http: bool, work: impl Future<Output = Result<(), Stop>>) -> Result<(), Stop> {
    use tokio::runtime::Builder;
    let mut builder = if is_http { Builder::new_multi_thread() } else { Builder::new_current_thread() };
    let runtime = builder.enable_all().build().map_err(|error| Stop::Failed(error.into()))?;
    let ended = runtime.block_on(work);
    // A read from a terminal cannot be interrupted, so it is not waited for.
    runtime.shutdown_background();
    ended
}

/// Serves until the client goes or a signal comes. Over HTTP, `ready` is given the local URL.
pub(crate) async fn serve(
    toolset: impl Toolset,
    settings: Settings,
    ready: impl FnOnce(&str),
) -> Result<(), Stop> {
    let server = Server::new(toolset, settings.server).context("--tools")?;
    report_tools(&server);
    match settings.http {
        Some(http) => listen(server, http, ready).await,
        None => toolyard_mcp::stdio::serve(server).await.context("stdio failed").map_err(Stop::Failed),
    }
}

fn report_tools(server: &Server) {
    let tools = server.tools();
    let reading = tools.iter().filter(|(_, effect)| *effect == Effect::Read).count();
    let noun = if tools.len() == 1 { "tool" } else { "tools" };
    info!("{} {noun}: {reading} read, {} write", tools.len(), tools.len() - reading);
    if tools.len() > MANY_TOOLS {
        warn!(
            "some clients stop at {MANY_TOOLS} tools or fewer; narrow the list with --tools or --read-only"
        );
    }
}

async fn listen(server: Server, http: Http, ready: impl FnOnce(&str)) -> Result<(), Stop> {
    // Each connection may have another open upstream.
    platform::allow_open_files(2 * http.limits.connections as u64 + 256);
    let mut signals = Signals::listen().map_err(|error| Stop::Failed(error.into()))?;
    let listener = Listener::bind(http.bind, http.limits).map_err(|error| cannot_bind(http.bind, &error))?;
    let address = listener.address();
    let local =
        SocketAddr::new(if address.ip().is_unspecified() { LOOPBACK } else { address.ip() }, address.port());
    let urls: Vec<String> = http.endpoint.paths.iter().map(|path| format!("http://{local}{path}")).collect();
    urls.iter().for_each(|url| info!("listening on {url}"));
    if !address.ip().is_loopback() {
        warn!("no token; anyone who can reach this port can use every tool");
    }
    urls.first().map(String::as_str).map(ready);

    let endpoint = Endpoint::new(server, http.endpoint);
    let (stop, stopped) = tokio::sync::oneshot::channel::<()>();
    let serving = async {
        listener.serve(endpoint.router(), async { drop(stopped.await) }).await;
        let _ = tokio::time::timeout(http.limits.drain_deadline, endpoint.finished()).await;
    };
    let watching = async {
        signals.next().await;
        info!("finishing the calls in progress; a second signal stops at once");
        endpoint.close();
        drop(stop);
        signals.next().await;
    };
    tokio::select! {
        () = serving => {}
        () = watching => {}
    }
    Ok(())
}

fn cannot_bind(address: SocketAddr, error: &io::Error) -> anyhow::Error {
    let port = address.port();
    match error.kind() {
        io::ErrorKind::AddrInUse => anyhow!(
            "port {port} is already in use; choose another with --port N, or any free one with --port 0"
        ),
        io::ErrorKind::PermissionDenied => {
            anyhow!("port {port} needs privileges; choose one above 1023 with --port N")
        }
        _ => anyhow!("cannot listen on {address}: {error}; check --host"),
    }
}
