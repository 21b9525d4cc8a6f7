//! `toolyard demo`.

mod shed;

use anyhow::Context;
use serde_json::json;
use toolyard_http::{Limits, Listener};
use toolyard_tools_api::{ApiToolset, Options};

use crate::{
    launch::{self, Stop},
    log,
    settings::{Defaults, Flags, LOOPBACK, Settings, Transport},
};

/// Start a small sample API and serve its tools on loopback
#[derive(clap::Args)]
pub(crate) struct Command {
    #[command(flatten)]
    flags: Flags,
}

impl Command {
    pub(crate) fn run(self) -> Result<(), Stop> {
        let defaults = Defaults { named: Some(Transport::Http), ..Defaults::new(Transport::Http, 3000) };
        let settings = Settings::new(self.flags, &defaults)?;
        log::start("demo", &settings.log)?;
        launch::block_on(true, async {
            let api = Listener::bind((LOOPBACK, 0).into(), Limits::default())
                .context("cannot start the sample API")?;
            let document = format!("http://{}/openapi.yaml", api.address());
            tokio::spawn(api.serve(shed::router(), std::future::pending()));
            let mut options = Options::default();
            options.use_proxy = false;
            let toolset = ApiToolset::load(vec![document.parse()?], options).await?;
            launch::serve(toolset, settings, |url| welcome(url, &document)).await
        })
    }
}

fn welcome(url: &str, document: &str) {
    let configuration = json!({"mcpServers": {"toolyard-demo": {"type": "http", "url": url}}});
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "listItems"}});
    println!(
        "
The sample API is a shed that lends things out. Its tools are at {url}
and its document is at {document}

Give your MCP client this configuration, then ask it what is in the shed:

{configuration:#}

Or call a tool from another terminal:

curl {url} -H 'content-type: application/json' -d '{call}'

Ctrl-C stops it."
    );
}
