//! Running toolsets on their transport, until they are told to stop.

mod banner;
mod launch_secret;
mod listen;
mod progress;
mod routes;

use std::{process::ExitCode, sync::Arc, time::Duration};

use anyhow::Context;
use toolyard_http::Metrics;
use toolyard_mcp::{Server, Toolset};
use toolyard_tools_design::DesignToolset;

pub(crate) use self::{progress::with_progress, routes::check as check_paths};
use crate::{
    log::{self, AuditLog, CallLog},
    platform::Signals,
    settings::{LogLevel, Settings},
};

/// Why a command ended early.
pub(crate) enum Stop {
    /// A tool was called, and failed.
    Declined(anyhow::Error),
    /// The command line, the configuration or a document is wrong.
    Refused(anyhow::Error),
    /// A check ran, and did not pass.
    Found(anyhow::Error),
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

impl Stop {
    /// The same, saying where it happened.
    pub(crate) fn at(self, place: String) -> Self {
        match self {
            Self::Refused(error) => Self::Refused(error.context(place)),
            Self::Missing(error) => Self::Missing(error.context(place)),
            other => other,
        }
    }

    pub(crate) fn report(self) -> ExitCode {
        let (status, error) = match self {
            Self::Declined(error) => (1, error),
            Self::Refused(error) => (2, error),
            Self::Found(error) => (3, error),
            Self::Missing(error) => (69, error),
            Self::Failed(error) => (70, error),
        };
        log::fatal(&error);
        ExitCode::from(status)
    }
}

/// A toolset that is ready for a transport.
pub(crate) struct Service {
    pub(crate) server: Server,
    pub(crate) settings: Settings,
    /// Open documents, whose unsaved edits must be kept when it stops.
    pub(crate) designs: Option<DesignToolset>,
}

impl Service {
    pub(crate) fn new(toolset: impl Toolset, mut settings: Settings) -> anyhow::Result<Self> {
        let observers = &mut settings.server.observers;
        if let Some(path) = &settings.audit_log {
            let opened = AuditLog::open(path, settings.role.mount());
            observers.push(Arc::new(opened.with_context(|| format!("--audit-log: {}", path.display()))?));
        }
        if settings.log.level == LogLevel::Debug {
            observers.push(Arc::new(CallLog));
        }
        if let Some(http) = &mut settings.http {
            observers.push(Arc::new(http.endpoint.metrics.insert(Metrics::default()).clone()));
        }
        let server = Server::new(toolset, settings.server.clone()).context("--tools")?;
        banner::tools(&server);
        Ok(Self { server, settings, designs: None })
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

/// Serves until the client goes or a signal comes. Several services share the first one's listener, and
/// `ready` is given the local URL of each.
pub(crate) async fn serve(services: Vec<Service>, ready: impl FnOnce(&[String])) -> Result<(), Stop> {
    let designs: Vec<_> = services.iter().filter_map(|service| service.designs.clone()).collect();
    let on_stdio = services.iter().find(|service| service.settings.http.is_none());
    let mut signals = Signals::listen(on_stdio.is_some()).map_err(|error| Stop::Failed(error.into()))?;
    let ended = match on_stdio.map(|service| service.server.clone()) {
        None => listen::listen(services, signals, ready).await,
        Some(server) => tokio::select! {
            ended = toolyard_mcp::stdio::serve(server) => ended.context("stdio failed").map_err(Stop::Failed),
            () = signals.next() => Ok(()),
        },
    };
    for documents in designs {
        documents.flush().await;
    }
    ended
}
