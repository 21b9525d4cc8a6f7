//! CORS for the one configured origin. It is not a layer of its own, because a preflight must pass
//! the Host and Origin guards first.

use axum::response::{IntoResponse, Response};
use http::{HeaderValue, Method, StatusCode, header, request::Parts};

use crate::OriginRule;

const METHODS: HeaderValue = HeaderValue::from_static("GET, POST, DELETE, OPTIONS");
const HEADERS: HeaderValue = HeaderValue::from_static(
    "accept, authorization, content-type, last-event-id, mcp-method, mcp-name, mcp-protocol-version, \
     mcp-session-id, traceparent, tracestate, x-mcp-token",
);
const EXPOSED: HeaderValue =
    HeaderValue::from_static("mcp-protocol-version, mcp-session-id, retry-after, www-authenticate");

pub(crate) fn preflight() -> Response {
    (StatusCode::NO_CONTENT, [(header::ALLOW, METHODS)]).into_response()
}

/// Lets the configured page read `response`, refusals included.
pub(crate) fn allow(rule: &OriginRule, request: &Parts, response: &mut Response) {
    if rule.allowed.is_none() {
        return;
    }
    let headers = response.headers_mut();
    headers.append(header::VARY, HeaderValue::from_static("origin"));
    let is_configured =
        |origin: &&HeaderValue| origin.to_str().is_ok_and(|origin| rule.is_configured(origin));
    let Some(origin) = request.headers.get(header::ORIGIN).filter(is_configured) else { return };
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone());
    headers.insert(header::ACCESS_CONTROL_EXPOSE_HEADERS, EXPOSED);
    if request.method == Method::OPTIONS {
        headers.insert(header::ACCESS_CONTROL_ALLOW_METHODS, METHODS);
        headers.insert(header::ACCESS_CONTROL_ALLOW_HEADERS, HEADERS);
        headers.insert(header::ACCESS_CONTROL_MAX_AGE, 600.into());
    }
}
