//! The HTTP listeners, from binding their ports to draining them.

use std::{io, net::SocketAddr};

use anyhow::{Context, anyhow};
use toolyard_http::{Credential, Endpoint, HostRule, Limits, Listener, Oidc};
use tracing::{Instrument, Span, info, warn};

use super::{
    Service, Stop, banner,
    launch_secret::LaunchSecret,
    routes::{self, Mounted},
    with_progress,
};
use crate::{
    platform::{self, Signals},
    settings::{BindSource, Gate, Settings},
};

pub(super) async fn listen(
    services: Vec<Service>,
    mut signals: Signals,
    ready: impl FnOnce(&[String]),
) -> Result<(), Stop> {
    let all = || services.iter().filter_map(|service| service.settings.http.as_ref());
    let http = all().next().context("there is nothing to serve")?;
    let drain_deadline = all().map(|http| http.limits.drain_deadline).max().unwrap_or_default();
    let header_deadline = all().map(|http| http.limits.header_deadline).max().unwrap_or_default();
    let limits = Limits { drain_deadline, header_deadline, ..http.limits };
    // Each connection may have another open upstream.
    platform::allow_open_files((limits.connections as u64).saturating_mul(2).saturating_add(256));
    // The port comes first, so that a launch which cannot have it touches nothing.
    let listener = Listener::bind(http.bind, limits)
        .map_err(|error| cannot_bind(http.bind, http.bind_source, &error))?;
    let admin = http.admin_bind.map(|address| {
        Listener::bind(address, Limits { connections: 64, ..limits })
            .with_context(|| format!("--admin-bind {address}"))
    });
    let (admin, address) = (admin.transpose()?, listener.address());

    let (mut mounts, mut spans, mut secrets) = (Vec::new(), Vec::new(), Vec::new());
    for Service { server, mut settings, .. } in services {
        let (Some(mut http), span) = (settings.http.take(), settings.role.span()) else { continue };
        http.endpoint.access.credential =
            credential(&http.gate, &settings, address.port(), &mut secrets).instrument(span.clone()).await?;
        mounts.push(Mounted { endpoint: Endpoint::new(server, http.endpoint.clone()), http });
        spans.push(span);
    }
    admin.into_iter().for_each(|admin| serve_admin(admin, &mounts));
    let announce =
        |(mount, span): (&Mounted, Span)| span.in_scope(|| banner::listening(&mount.http, address));
    ready(&mounts.iter().zip(spans).map(announce).collect::<Vec<_>>());
    serve_until_signal(listener, &mounts, &mut signals, limits).await;
    Ok(())
}

/// A launch secret is added to `secrets`, and lasts as long as they do.
async fn credential(
    gate: &Gate,
    settings: &Settings,
    port: u16,
    secrets: &mut Vec<LaunchSecret>,
) -> Result<Credential, Stop> {
    Ok(match gate {
        Gate::None => Credential::None,
        Gate::PassOn => Credential::PassOn,
        Gate::Token(token) => Credential::Token(token.clone()),
        Gate::LaunchSecret => {
            let made = secrets.push_mut(LaunchSecret::publish(&settings.own_state_dir()?, port)?);
            info!("clients send the secret in {} as their bearer", made.path.display());
            Credential::Token(made.secret.clone())
        }
        Gate::Oidc(oidc) => {
            let found = with_progress(
                || format!("asking {} for its keys", oidc.issuer),
                Oidc::discover(*oidc.clone()),
            )
            .await;
            // Not a refusal: the issuer may be up by the time that a supervisor tries again.
            Credential::Oidc(found.context("the OIDC issuer cannot be used").map_err(Stop::Failed)?)
        }
    })
}

/// It goes on during the drain, so that health checks see that.
fn serve_admin(listener: Listener, mounts: &[Mounted]) {
    let address = listener.address();
    for prefix in mounts.iter().map(|mount| &mount.http.prefix) {
        info!("health and metrics: http://{address}{prefix}/health, http://{address}{prefix}/metrics");
    }
    let host = if address.ip().is_loopback() { HostRule::Names(Vec::new()) } else { HostRule::Any };
    tokio::spawn(listener.serve(routes::admin(mounts, &host), std::future::pending()));
}

async fn serve_until_signal(listener: Listener, mounts: &[Mounted], signals: &mut Signals, limits: Limits) {
    let (stop, stopped) = tokio::sync::oneshot::channel::<()>();
    let serving = async {
        listener.serve(routes::public(mounts), async { drop(stopped.await) }).await;
        for mount in mounts {
            mount.endpoint.finished().await;
        }
    };
    let watching = async {
        signals.next().await;
        info!("finishing the calls in progress; a second signal stops at once");
        mounts.iter().for_each(|mount| mount.endpoint.close());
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
