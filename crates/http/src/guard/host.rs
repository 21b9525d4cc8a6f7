//! The `Host` check, which stops a web page from reaching the server by rebinding its own name.

use http::{StatusCode, header, request::Parts};

use crate::refusal::Refusal;

/// The `Host` that a request may name. Letter case never counts.
#[derive(Clone, Debug)]
pub enum HostRule {
    /// Any.
    Any,
    /// A loopback name or address, or one of these names. Ports are ignored.
    Names(Vec<String>),
    /// This authority, port included.
    Exactly(String),
}

impl HostRule {
    pub(crate) fn check(&self, request: &Parts) -> Result<(), Refusal> {
        let host = authority(request).unwrap_or_default();
        let name = without_port(host);
        let advice = match self {
            Self::Any => return Ok(()),
            Self::Exactly(only) if only.eq_ignore_ascii_case(host) => return Ok(()),
            Self::Names(_) if is_loopback(host) => return Ok(()),
            Self::Names(names)
                if names.iter().any(|known| without_port(known).eq_ignore_ascii_case(name)) =>
            {
                return Ok(());
            }
            Self::Exactly(_) => "it must equal `http.host`, port included",
            Self::Names(_) => {
                "add it with --allowed-hosts, or pass --disable-host-check behind a proxy that checks it"
            }
        };
        Err(Refusal::new(StatusCode::FORBIDDEN, format!("the Host \"{host:.256}\" is not allowed; {advice}")))
    }
}

/// The authority that a request names, unless it names several.
pub(super) fn authority(request: &Parts) -> Option<&str> {
    let mut hosts = request.headers.get_all(header::HOST).into_iter();
    match (request.uri.authority(), hosts.next(), hosts.next()) {
        (Some(authority), _, None) => Some(authority.as_str()),
        (None, Some(host), None) => host.to_str().ok(),
        _ => None,
    }
}

pub(super) fn is_loopback(authority: &str) -> bool {
    let name = without_port(authority);
    let address = name.strip_prefix('[').and_then(|name| name.strip_suffix(']')).unwrap_or(name);
    name.eq_ignore_ascii_case("localhost")
        || address.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback())
}

fn without_port(authority: &str) -> &str {
    match authority.rsplit_once(':') {
        Some((name, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => name,
        _ => authority,
    }
}
