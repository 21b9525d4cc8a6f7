//! A benchmark subject: `echo_rmcp PORT TOOLS stateless|sessions`, on rmcp's own server. It checks no
//! credential and no argument, and has the allocator and the socket option that Toolyard has.

use std::{net::Ipv4Addr, sync::Arc};

use axum::serve::ListenerExt;
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult,
        PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
    },
    service::RequestContext,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::local::LocalSessionManager,
    },
};

#[path = "../bench/echo.rs"]
mod echo;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Clone)]
struct Echo(Arc<Vec<Tool>>);

impl ServerHandler for Echo {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.0.to_vec()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let text = request.arguments.as_ref().and_then(|arguments| arguments.get("text")?.as_str());
        Ok(CallToolResult::success(vec![ContentBlock::text(text.unwrap_or_default())]).into())
    }
}

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let echo::Launch { port, tools, has_sessions } = echo::Launch::read()?;
    let tool = |(name, description, schema): (String, String, serde_json::Value)| {
        let annotations =
            ToolAnnotations::new().read_only(true).destructive(false).idempotent(true).open_world(false);
        Tool::new(name, description, schema.as_object().cloned().unwrap_or_default())
            .with_annotations(annotations)
    };
    let echo = Echo(Arc::new(echo::tools(tools).map(tool).collect()));
    let mut config = StreamableHttpServerConfig::default();
    (config.legacy_session_mode, config.json_response) = (has_sessions, true);
    let service = StreamableHttpService::new(
        move || Ok(echo.clone()),
        Arc::new(LocalSessionManager::default()),
        config,
    );
    let listener = tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
    Ok(axum::serve(
        listener.tap_io(|stream| drop(stream.set_nodelay(true))),
        axum::Router::new().nest_service("/mcp", service),
    )
    .await?)
}
