//! The one settings type that every command fills.

mod flags;

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

pub(crate) use self::flags::Flags;

/// How to serve a toolset, whichever it is.
pub(crate) struct Settings {
    pub(crate) server: toolyard_mcp::Options,
    /// `None` for stdio.
    pub(crate) http: Option<Http>,
}

pub(crate) struct Http {
    pub(crate) bind: SocketAddr,
    pub(crate) endpoint: toolyard_http::Settings,
    pub(crate) limits: toolyard_http::Limits,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Transport {
    Stdio,
    Http,
}

pub(crate) const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
