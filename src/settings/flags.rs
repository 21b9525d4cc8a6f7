//! The flags that every serving command takes.

use std::{
    net::{IpAddr, SocketAddr, ToSocketAddrs},
    num::NonZeroUsize,
    time::Duration,
};

use anyhow::Context;
use toolyard_http::{HostRule, MountPath, SessionLimits};

use super::{Http, LOOPBACK, Settings, Transport};

#[derive(clap::Args)]
pub(crate) struct Flags {
    /// Offer only the tools that change nothing
    #[arg(long, help_heading = "Tools")]
    read_only: bool,
    /// Offer only these tools (comma-separated)
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = "Tools")]
    tools: Option<Vec<String>>,
    /// List longer tool names shortened, for clients that add a prefix [default: 64]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(16..=64), help_heading = "Tools")]
    max_name_length: Option<u8>,
    /// The server name that clients are told [default: toolyard]
    #[arg(long, help_heading = "Tools")]
    name: Option<String>,

    /// The port; 0 takes any that is free [default: $PORT, else 3000]
    #[arg(long, value_name = "N", help_heading = "HTTP")]
    port: Option<u16>,
    /// The interface to listen on [default: 127.0.0.1]
    #[arg(long, value_parser = interface, help_heading = "HTTP")]
    host: Option<IpAddr>,
    /// A mount path; repeatable or comma-separated [default: /mcp]
    #[arg(long, value_delimiter = ',', help_heading = "HTTP")]
    path: Vec<MountPath>,
    /// Keep no sessions, so that any replica can answer any request
    #[arg(long, help_heading = "HTTP")]
    stateless: bool,
    /// Close a session after this long without a request; 0 never does [default: 1800]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "HTTP")]
    session_idle_timeout: Option<Duration>,
    /// The most sessions open at once [default: 1000]
    #[arg(long, value_name = "N", help_heading = "HTTP")]
    max_sessions: Option<NonZeroUsize>,
    /// Host names to accept besides loopback's (comma-separated)
    #[arg(long, value_name = "NAMES", value_delimiter = ',', help_heading = "HTTP")]
    allowed_hosts: Vec<String>,
    /// Accept any Host, behind a proxy that checks it
    #[arg(long, help_heading = "HTTP")]
    disable_host_check: bool,
}

impl Flags {
    pub(crate) fn settings(self, transport: Transport) -> anyhow::Result<Settings> {
        let mut server = toolyard_mcp::Options::default();
        server.name = self.name.unwrap_or(server.name);
        server.read_only = self.read_only;
        server.tools = self.tools.map(words);
        server.max_name_length = self.max_name_length.map_or(server.max_name_length, usize::from);
        if transport == Transport::Stdio {
            return Ok(Settings { server, http: None });
        }
        let mut endpoint = toolyard_http::Settings::default();
        if !self.path.is_empty() {
            endpoint.paths = self.path;
        }
        let usual = SessionLimits::default();
        endpoint.sessions = (!self.stateless).then(|| SessionLimits {
            most: self.max_sessions.map_or(usual.most, NonZeroUsize::get),
            idle: self.session_idle_timeout.or(usual.idle).filter(|idle| !idle.is_zero()),
            ..usual
        });
        endpoint.access.host =
            if self.disable_host_check { HostRule::Any } else { HostRule::Names(words(self.allowed_hosts)) };
        let port = match (self.port, std::env::var("PORT")) {
            (Some(port), _) => port,
            (None, Ok(text)) if !text.trim().is_empty() => {
                text.trim().parse().context("$PORT is not a port number")?
            }
            _ => 3000,
        };
        let bind = SocketAddr::new(self.host.unwrap_or(LOOPBACK), port);
        Ok(Settings { server, http: Some(Http { bind, endpoint, limits: toolyard_http::Limits::default() }) })
    }
}

fn words(list: Vec<String>) -> Vec<String> {
    list.into_iter().map(|word| word.trim().to_owned()).filter(|word| !word.is_empty()).collect()
}

fn seconds(text: &str) -> anyhow::Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

/// An address, or a name for one. IPv4 wins, since more clients reach it.
fn interface(text: &str) -> anyhow::Result<IpAddr> {
    let addresses = (text.trim_matches(['[', ']']), 0).to_socket_addrs()?;
    addresses.map(|address| address.ip()).min_by_key(IpAddr::is_ipv6).context("that name has no address")
}
