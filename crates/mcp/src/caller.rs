//! Who sent a request, as the transport knows it.

use std::{fmt, sync::Arc};

use secrecy::SecretString;
use smol_str::SmolStr;
use tokio::time::Instant;

/// A party that can own things: sessions, documents, artifacts. Its name is safe to log.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Principal(SmolStr);

impl Principal {
    /// The principal with this name.
    pub fn new(name: impl AsRef<str>) -> Self {
        Self(SmolStr::new(name))
    }

    /// Its name.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Principal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The sender of one request.
#[derive(Clone, Debug)]
pub struct Caller {
    /// The owner of what the request creates.
    pub principal: Principal,
    /// Whom limits and the audit log charge. It differs from the principal where callers bring a
    /// bearer that the server does not check.
    pub account: Principal,
    /// How the caller came in: `stdio`, or the listener's access mode.
    pub mode: &'static str,
    /// When the credential that let the caller in runs out.
    pub expiry: Option<Instant>,
    /// A bearer meant for whatever the toolset calls.
    pub bearer: Option<Arc<SecretString>>,
    /// The W3C `traceparent` that came with the request.
    pub traceparent: Option<SmolStr>,
    /// The W3C `tracestate` that came with it.
    pub tracestate: Option<SmolStr>,
}

impl Caller {
    /// A caller with nothing but a principal.
    pub fn new(principal: Principal, mode: &'static str) -> Self {
        Self {
            account: principal.clone(),
            principal,
            mode,
            expiry: None,
            bearer: None,
            traceparent: None,
            tracestate: None,
        }
    }

    /// Waits until the caller's credential has run out, which may be never.
    pub fn expired(&self) -> impl Future<Output = ()> + Send + use<> {
        let expiry = self.expiry;
        async move {
            match expiry {
                Some(expiry) => tokio::time::sleep_until(expiry).await,
                None => std::future::pending().await,
            }
        }
    }

    /// The person who started this process.
    pub fn local() -> Self {
        Self::new(Principal::new("local"), "stdio")
    }
}
