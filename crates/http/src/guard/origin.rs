//! The `Origin` check. Browsers attach the header to what a page sends; other clients send none.

use http::{StatusCode, header, request::Parts};

use super::host;
use crate::refusal::Refusal;

/// The web pages that may call. A request with no `Origin` always passes.
#[derive(Clone, Debug)]
pub struct OriginRule {
    /// One origin, such as `https://app.example.com`. It also gets CORS headers.
    pub allowed: Option<String>,
    /// Whether a page at the request's own `Host` passes, if that is on loopback.
    pub own_loopback: bool,
}

impl OriginRule {
    pub(super) fn check(&self, request: &Parts) -> Result<(), Refusal> {
        for origin in request.headers.get_all(header::ORIGIN) {
            let origin = origin.to_str().unwrap_or_default();
            let is_own = self.own_loopback && is_own_loopback(origin, request);
            if !is_own && !self.is_configured(origin) {
                let reason = format!(
                    "the Origin \"{origin:.256}\" is not allowed; name it with --origin if you trust that page"
                );
                return Err(Refusal::new(StatusCode::FORBIDDEN, reason));
            }
        }
        Ok(())
    }

    pub(crate) fn is_configured(&self, origin: &str) -> bool {
        let same =
            |allowed: &str| allowed.trim_end_matches('/').eq_ignore_ascii_case(origin.trim_end_matches('/'));
        self.allowed.as_deref().is_some_and(same)
    }
}

fn is_own_loopback(origin: &str, request: &Parts) -> bool {
    let page = origin.strip_prefix("http://").or_else(|| origin.strip_prefix("https://"));
    page.zip(host::authority(request))
        .is_some_and(|(page, own)| page.eq_ignore_ascii_case(own) && host::is_loopback(own))
}
