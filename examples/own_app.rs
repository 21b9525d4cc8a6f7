//! The API toolset mounted in an axum app of one's own, at /agents/mcp:
//! `cargo run --example own_app -- DOCUMENT API_URL PORT`.

use anyhow::{anyhow, bail};
use axum::{Router, routing::get, serve::ListenerExt};
use toolyard_http::{Credential, Endpoint, Settings};
use toolyard_mcp::Server;
use toolyard_tools_api::ApiToolset;

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let [_, document, api_url, port] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: own_app DOCUMENT API_URL PORT");
    };
    let mut api = toolyard_tools_api::Options::default();
    api.base_urls.push(api_url.parse().map_err(|reason| anyhow!("API_URL: {reason}"))?);
    let toolset = ApiToolset::load(vec![document.parse()?], api).await?;

    let mut options = toolyard_mcp::Options::default();
    options.read_only = true;
    let mut settings = Settings::default();
    settings.sessions = None;
    settings.access.credential = Credential::PassOn;
    let endpoint = Endpoint::new(Server::new(toolset, options)?, settings);

    let app = Router::new().route("/", get("My own page")).nest("/agents", endpoint.router());
    let listener = tokio::net::TcpListener::bind(("127.0.0.1", port.parse()?)).await?;
    eprintln!("listening on http://{}/agents/mcp", listener.local_addr()?);
    // axum leaves Nagle's algorithm on, which would add 40 ms to a streamed answer.
    Ok(axum::serve(listener.tap_io(|stream| drop(stream.set_nodelay(true))), app).await?)
}
