//! What a server says when it starts.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

use toolyard_mcp::{Effect, Server};
use tracing::{info, warn};

use crate::settings::{Http, LOOPBACK};

/// Clients are reported to stop at this many tools.
const MANY_TOOLS: usize = 128;

pub(super) fn tools(server: &Server) {
    let tools = server.tools();
    let reading = tools.iter().filter(|(_, effect)| *effect == Effect::Read).count();
    let noun = if tools.len() == 1 { "tool" } else { "tools" };
    info!("{} {noun}: {reading} read, {} write", tools.len(), tools.len() - reading);
    if server.has_tool_search() {
        info!("they are not listed, but found with search_tools");
    } else if tools.len() > MANY_TOOLS {
        info!(
            "some clients stop at {MANY_TOOLS} tools or fewer; add --tool-search, or narrow the list with --tools or --read-only"
        );
    }
}

/// Says where to connect, and returns the first URL for this host.
pub(super) fn listening(http: &Http, address: SocketAddr) -> String {
    let (ip, port) = (address.ip(), address.port());
    let own = match ip {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => LOOPBACK,
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
        _ => ip,
    };
    let paths = &http.endpoint.paths;
    let urls: Vec<String> =
        paths.iter().map(|path| format!("http://{}{path}", SocketAddr::new(own, port))).collect();
    if http.is_open() {
        info!(
            "HTTP (open) listening on {address}{}",
            if ip.is_unspecified() { ", every interface" } else { "" }
        );
        urls.iter().for_each(|url| info!("this host: {url}"));
        if ip.is_unspecified() {
            let lan = lan_address().map_or_else(|| "<this host's LAN address>".into(), |lan| lan.to_string());
            paths.iter().for_each(|path| info!("other hosts: http://{lan}:{port}{path}"));
        }
    } else {
        let reach = if ip.is_unspecified() { ", and on every other interface" } else { "" };
        urls.iter().for_each(|url| info!("listening on {url}{reach}"));
    }
    if !ip.is_loopback() && !http.gate.is_checked() {
        warn!("no token; anyone who can reach this port can use every tool");
    }
    urls.into_iter().next().unwrap_or_default()
}

/// The address from which this machine reaches others. Connecting a UDP socket only looks up the
/// route, to an address that is reserved for examples; nothing is sent.
fn lan_address() -> Option<IpAddr> {
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0)).ok()?;
    socket.connect((Ipv4Addr::new(192, 0, 2, 1), 9)).ok()?;
    Some(socket.local_addr().ok()?.ip())
}
