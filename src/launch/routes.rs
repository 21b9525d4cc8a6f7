//! Which endpoint answers at which path of a listener.

use std::collections::{HashMap, HashSet};

use anyhow::ensure;
use axum::{Json, Router, http::StatusCode, routing::get};
use serde_json::json;
use toolyard_http::{Endpoint, HostRule};

use crate::settings::{Gate, Http};

/// An endpoint on a listener.
pub(super) struct Mounted {
    pub(super) endpoint: Endpoint,
    pub(super) http: Http,
}

impl Mounted {
    /// Adds routes such as `/health`, under its prefix.
    fn place(&self, router: Router, own: Router) -> Router {
        if self.http.prefix.is_empty() { router.merge(own) } else { router.nest(&self.http.prefix, own) }
    }
}

/// Refuses two things at one path.
pub(crate) fn check<'h>(all: impl IntoIterator<Item = &'h Http>) -> anyhow::Result<()> {
    let (mut taken, mut issuers) = (HashSet::new(), HashMap::new());
    for http in all {
        let own = ["health", "metrics"].map(|page| format!("{}/{page}", http.prefix));
        for path in
            http.endpoint.paths.iter().map(ToString::to_string).collect::<HashSet<_>>().into_iter().chain(own)
        {
            ensure!(taken.insert(path.clone()), "two mounts would answer at {path}; change `http.paths`");
        }
        if let Gate::Oidc(oidc) = &http.gate {
            let (path, asked) = (oidc.metadata_path(), (&oidc.resource, &oidc.issuer, &oidc.scopes));
            ensure!(
                *issuers.entry(path).or_insert(asked) == asked,
                "mounts with different issuers or scopes each need their own path in `http.external_resource_url`"
            );
        }
    }
    Ok(())
}

/// The public listener's routes. `/metrics` is there only if callers are checked or local, and there is no admin listener.
pub(super) fn public(mounts: &[Mounted]) -> Router {
    let (mut router, mut described) = (Router::new().without_v07_checks(), HashSet::new());
    for mount @ Mounted { endpoint, http } in mounts {
        router = router.merge(if mounts.len() == 1 { endpoint.router() } else { endpoint.mcp_router() });
        if let (Gate::Oidc(oidc), [_, _, ..]) = (&http.gate, mounts)
            && described.insert(oidc.metadata_path())
        {
            router = router.route(&oidc.metadata_path(), endpoint.metadata_route());
        }
        let mut own = endpoint.health_router();
        if http.admin_bind.is_none() && (http.gate.is_checked() || http.bind.ip().is_loopback()) {
            own = own.merge(endpoint.metrics_router());
        }
        router = mount.place(router, own);
    }
    with_health(router, mounts)
}

pub(super) fn admin(mounts: &[Mounted], host: &HostRule) -> Router {
    let add = |router, mount: &Mounted| mount.place(router, mount.endpoint.admin_router(host));
    with_health(mounts.iter().fold(Router::new(), add), mounts)
}

/// Where no mount has `/health`, one that speaks for the process. No mount's guards fit it, so it tells nothing else.
fn with_health(router: Router, mounts: &[Mounted]) -> Router {
    let Some(first) = mounts.first().filter(|_| mounts.iter().all(|mount| !mount.http.prefix.is_empty()))
    else {
        return router;
    };
    let endpoint = first.endpoint.clone();
    let health = async move || match endpoint.is_closing() {
        true => (StatusCode::SERVICE_UNAVAILABLE, Json(json!({"status": "stopping"}))),
        false => (StatusCode::OK, Json(json!({"status": "ok"}))),
    };
    router.route("/health", get(health))
}
