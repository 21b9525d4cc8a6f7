//! The HTTP listeners, from binding their ports to draining them.

use std::{io, net::SocketAddr};

use anyhow::{Context, anyhow};
use axum::Router;
use toolyard_http::{Credential, Endpoint, HostRule, Limits, Listener, Oidc};
use toolyard_mcp::Server;
use tracing::{info, warn};

use super::{Stop, banner, launch_secret::LaunchSecret};
use crate::{
    platform::{self, Signals},
    settings::{BindSource, Gate, Http, Settings},
};

pub(super) async fn listen(
    server: Server,
    mut http: Http,
    settings: &Settings,
    mut signals: Signals,
    ready: impl FnOnce(&str),
) -> Result<(), Stop> {
    // Each connection may have another open upstream.
    platform::allow_open_files((http.limits.connections as u64).saturating_mul(2).saturating_add(256));
    // The port comes first, so that a launch which cannot have it touches nothing.
    let listener = Listener::bind(http.bind, http.limits)
        .map_err(|error| cannot_bind(http.bind, http.bind_source, &error))?;
    let admin = http.admin_bind.map(|address| {
        Listener::bind(address, Limits { connections: 64, ..http.limits })
            .with_context(|| format!("--admin-bind {address}"))
    });
    let (admin, address) = (admin.transpose()?, listener.address());
    let mut launch_secret = None;
    http.endpoint.access.credential = match &http.gate {
        Gate::None => Credential::None,
        Gate::PassOn => Credential::PassOn,
        Gate::Token(token) => Credential::Token(token.clone()),
        Gate::LaunchSecret => {
            let made = launch_secret.insert(LaunchSecret::publish(&settings.state_dir()?, address.port())?);
            info!("clients send the secret in {} as their bearer", made.path.display());
            Credential::Token(made.secret.clone())
        }
        Gate::Oidc(oidc) => {
            // Not a refusal: the issuer may be up by the time that a supervisor tries again.
            let found = Oidc::discover(*oidc.clone()).await.context("the OIDC issuer cannot be used");
            Credential::Oidc(found.map_err(Stop::Failed)?)
        }
    };

    let endpoint = Endpoint::new(server, http.endpoint.clone());
    let mut router = endpoint.router().merge(endpoint.health_router());
    match admin {
        Some(admin) => serve_admin(admin, &endpoint),
        None if http.gate.is_checked() || address.ip().is_loopback() => {
            router = router.merge(endpoint.metrics_router())
        }
        None => {}
    }
    ready(&banner::listening(&http, address));
    serve_until_signal(listener, router, &endpoint, &mut signals, http.limits).await;
    Ok(())
}

/// It goes on during the drain, so that health checks see that.
fn serve_admin(listener: Listener, endpoint: &Endpoint) {
    let address = listener.address();
    info!("health and metrics: http://{address}/health, http://{address}/metrics");
    let host = if address.ip().is_loopback() { HostRule::Names(Vec::new()) } else { HostRule::Any };
    tokio::spawn(listener.serve(endpoint.admin_router(&host), std::future::pending()));
}

async fn serve_until_signal(
    listener: Listener,
    router: Router,
    endpoint: &Endpoint,
    signals: &mut Signals,
    limits: Limits,
) {
    let (stop, stopped) = tokio::sync::oneshot::channel::<()>();
    let serving = async {
        listener.serve(router, async { drop(stopped.await) }).await;
        endpoint.finished().await;
    };
    let watching = async {
        signals.next().await;
        info!("finishing the calls in progress; a second signal stops at once");
        endpoint.close();
        drop(stop);
        if tokio::time::timeout(limits.drain_deadline, signals.next()).await.is_err() {
            warn!("stopped with calls unanswered");
        }
    };
    tokio::select! {
        () = serving => {}
        () = watching => {}
    }
}

fn cannot_bind(address: SocketAddr, source: BindSource, error: &io::Error) -> anyhow::Error {
    let how = match source {
        BindSource::Port => "with --port N, or any free one with --port 0",
        BindSource::Http => "with --http IP:PORT",
        BindSource::File => "in `http.bind`, or with --port N",
    };
    match error.kind() {
        io::ErrorKind::AddrInUse => {
            anyhow!("port {} is already in use; choose another {how}", address.port())
        }
        io::ErrorKind::PermissionDenied => {
            anyhow!("port {} needs privileges; choose one above 1023 {how}", address.port())
        }
        _ => anyhow!("cannot listen on {address}: {error}"),
    }
}
