//! Toolyard's outgoing HTTP, set up in one place.

mod download;

use std::{error::Error, io, sync::Arc};

pub use download::{Download, Downloaded};
use reqwest::{ClientBuilder, Response, redirect::Policy};

/// A client that trusts the system's roots (or `SSL_CERT_FILE` and `SSL_CERT_DIR`) and obeys the
/// proxy variables. It neither follows redirects nor retries: whether a request may be sent again,
/// and where, is its owner's decision.
///
/// This reads the roots from disk, which takes some milliseconds.
pub fn builder() -> ClientBuilder {
    // A machine without roots can still reach plain HTTP.
    let mut roots = rustls::RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    let mut tls =
        rustls::ClientConfig::builder_with_provider(Arc::new(rustls::crypto::aws_lc_rs::default_provider()))
            .with_safe_default_protocol_versions()
            .expect("the provider supports the default protocol versions")
            .with_root_certificates(roots)
            .with_no_client_auth();
    tls.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    reqwest::Client::builder()
        .tls_backend_preconfigured(tls)
        .redirect(Policy::none())
        .retry(reqwest::retry::never())
        .user_agent(concat!("toolyard/", env!("CARGO_PKG_VERSION")))
}

/// Reads a body into `bytes` until it ends or more than `limit` bytes are there. What was read stays
/// if the body breaks off or the future is dropped.
pub async fn read_past(response: &mut Response, bytes: &mut Vec<u8>, limit: usize) -> io::Result<()> {
    while bytes.len() <= limit
        && let Some(chunk) = response.chunk().await.map_err(explain)?
    {
        bytes.extend_from_slice(&chunk);
    }
    Ok(())
}

/// Where a response redirects to, if it does and the place is an HTTP URL.
pub fn redirect_target(response: &Response) -> Option<reqwest::Url> {
    let is_redirect = matches!(response.status().as_u16(), 301..=303 | 307 | 308);
    let location = response.headers().get(reqwest::header::LOCATION).filter(|_| is_redirect)?;
    let url = response.url().join(str::from_utf8(location.as_bytes()).ok()?).ok()?;
    matches!(url.scheme(), "http" | "https").then_some(url)
}

/// The root cause of a failed request, without its URL, which may hold a secret.
pub fn explain(error: reqwest::Error) -> io::Error {
    let error = error.without_url();
    let cause =
        std::iter::successors(Some(&error as &dyn Error), |error| (*error).source()).last().unwrap_or(&error);
    match () {
        () if error.is_timeout() => io::Error::new(io::ErrorKind::TimedOut, "no answer in time"),
        () if error.is_connect() => {
            io::Error::new(io::ErrorKind::NotConnected, format!("could not connect: {cause}"))
        }
        () => io::Error::other(cause.to_string()),
    }
}

/// Whether a request to `url` stays on this machine.
pub fn is_loopback(url: &url::Url) -> bool {
    match url.host() {
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(url::Host::Domain("localhost")),
    }
}
