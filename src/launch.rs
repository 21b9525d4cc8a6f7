//! Running a toolset on its transport, until it is told to stop.

mod banner;
mod launch_secret;
mod listen;

use std::{sync::Arc, time::Duration};

use anyhow::Context;
use toolyard_http::Metrics;
use toolyard_mcp::{Server, Toolset};

use crate::{
    log::{AuditLog, CallLog},
    platform::Signals,
    settings::{LogLevel, Settings},
};

/// Why a command ended early.
pub(crate) enum Stop {
    /// The command line, the configuration or a document is wrong.
    Refused(anyhow::Error),
    /// The project is not there.
    Missing(anyhow::Error),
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
    // Calls that are cut off write their audit lines now. A read from a terminal cannot be
    // interrupted, so the wait is short.
    runtime.shutdown_timeout(Duration::from_millis(250));
    ended
}

/// Serves until the client goes or a signal comes. Over HTTP, `ready` is given the local URL.
pub(crate) async fn serve(
    toolset: impl Toolset,
    mut settings: Settings,
    ready: impl FnOnce(&str),
) -> Result<(), Stop> {
    let observers = &mut settings.server.observers;
    if let Some(path) = &settings.audit_log {
        observers.push(Arc::new(
            AuditLog::open(path).with_context(|| format!("--audit-log: {}", path.display()))?,
        ));
    }
    if settings.log.level == LogLevel::Debug {
        observers.push(Arc::new(CallLog));
    }
    if let Some(http) = &mut settings.http {
        observers.push(Arc::new(http.endpoint.metrics.insert(Metrics::default()).clone()));
    }
    let server = Server::new(toolset, settings.server.clone()).context("--tools")?;
    banner::tools(&server);
    let mut signals = Signals::listen(settings.http.is_none()).map_err(|error| Stop::Failed(error.into()))?;
    match settings.http.take() {
        Some(http) => listen::listen(server, http, &settings, signals, ready).await,
        None => tokio::select! {
            ended = toolyard_mcp::stdio::serve(server) => ended.context("stdio failed").map_err(Stop::Failed),
            () = signals.next() => Ok(()),
        },
    }
}
