//! `/health` and `/metrics`, beside the MCP endpoint or on a listener of their own.

use axum::{
    Router,
    extract::State,
    response::{IntoResponse, Response},
    routing::get,
};
use http::{StatusCode, header, request::Parts};
use serde_json::json;

use crate::{Credential, Endpoint, HostRule, response};

impl Endpoint {
    /// `/health`, behind every guard but the credential.
    pub fn health_router(&self) -> Router {
        let health = async |State(endpoint): State<Self>, request: Parts| {
            let answered = endpoint.0.guards.check_address(&request).map(|()| endpoint.health());
            endpoint.wrap(&request, std::future::ready(answered)).await
        };
        Router::new().route("/health", get(health).options(health)).with_state(self.clone())
    }

    /// `/metrics`, behind every guard.
    pub fn metrics_router(&self) -> Router {
        let metrics = async |State(endpoint): State<Self>, request: Parts| {
            endpoint
                .wrap(&request, async { endpoint.0.guards.admit(&request).await.map(|_| endpoint.metrics()) })
                .await
        };
        Router::new().route("/metrics", get(metrics)).with_state(self.clone())
    }

    /// Both, behind nothing but `host`, for a listener that only operators can reach.
    pub fn admin_router(&self, host: &HostRule) -> Router {
        let route = |answer: fn(&Self) -> Response| {
            let (endpoint, host) = (self.clone(), host.clone());
            get(async move |request: Parts| host.check(&request).map(|()| answer(&endpoint)))
        };
        Router::new().route("/health", route(Self::health)).route("/metrics", route(Self::metrics))
    }

    fn health(&self) -> Response {
        let is_closing = self.is_closing();
        let mut body = json!({
            "status": if is_closing { "stopping" } else { "ok" },
            "version": env!("CARGO_PKG_VERSION"),
            "authRequired": !matches!(self.0.guards.access.credential, Credential::None | Credential::PassOn),
        });
        self.0.settings.health.iter().for_each(|(key, value)| body[key] = value.clone());
        response::value(if is_closing { StatusCode::SERVICE_UNAVAILABLE } else { StatusCode::OK }, &body)
    }

    fn metrics(&self) -> Response {
        let sessions = self.0.sessions.as_ref().map_or(0, |sessions| sessions.len());
        match self.0.settings.metrics.as_ref().and_then(|metrics| metrics.render(sessions).ok()) {
            Some(text) => {
                ([(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text)
                    .into_response()
            }
            None => StatusCode::NOT_FOUND.into_response(),
        }
    }
}
