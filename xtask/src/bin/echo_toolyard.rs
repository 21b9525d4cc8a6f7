//! A benchmark subject: `echo_toolyard PORT TOOLS stateless|sessions`, with every guard, a token and metrics.

use std::{net::Ipv4Addr, sync::Arc};

use futures_util::future::BoxFuture;
use toolyard_http::{Credential, Endpoint, Limits, Listener, Metrics, SessionLimits, Settings};
use toolyard_mcp::{
    Answer, Arguments, Call, Effect, Failure, Handler, InputSchema, Options, Server, Tool, Toolset,
};

#[path = "../bench/echo.rs"]
mod echo;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

struct Echo(Vec<Tool>);

impl Toolset for Echo {
    fn tools(self: Arc<Self>) -> Vec<Tool> {
        self.0.clone()
    }
}

impl Handler for Echo {
    fn call(self: Arc<Self>, arguments: Arguments, _: Call) -> BoxFuture<'static, Result<Answer, Failure>> {
        Box::pin(async move { Ok(Answer::text(arguments["text"].as_str().unwrap_or_default())) })
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let echo::Launch { port, tools, has_sessions } = echo::Launch::read()?;
    let tool = |(name, description, schema): (String, String, serde_json::Value)| {
        Ok(Tool::with_schema(
            name,
            description,
            Effect::Read,
            InputSchema::new(schema.to_string())?,
            Arc::new(Echo(Vec::new())),
        ))
    };
    let (mut options, mut settings, metrics) = (Options::default(), Settings::default(), Metrics::default());
    options.observers.push(Arc::new(metrics.clone()));
    settings.metrics = Some(metrics);
    settings.access.credential = Credential::Token(echo::TOKEN.into());
    settings.sessions = has_sessions.then(|| SessionLimits { most: usize::MAX, ..SessionLimits::default() });
    let toolset = Echo(echo::tools(tools).map(tool).collect::<anyhow::Result<_>>()?);
    let endpoint = Endpoint::new(Server::new(toolset, options)?, settings);
    let listener = Listener::bind((Ipv4Addr::LOCALHOST, port).into(), Limits::default())?;
    listener.serve(endpoint.router().merge(endpoint.health_router()), std::future::pending()).await;
    Ok(())
}
