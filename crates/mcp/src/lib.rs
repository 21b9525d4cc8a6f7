//! A Model Context Protocol kernel, for revisions 2024-11-05 to 2026-07-28.
//!
//! Write a [`Toolset`], wrap it in a [`Server`], and hand that to a transport: [`stdio::serve`]
//! here, or the `toolyard-http` crate. A tool is an argument struct and a function; its schema,
//! description and validation come from the struct.
//!
//! ```no_run
//! use std::sync::Arc;
//! use toolyard_mcp::{Answer, Call, Effect, Failure, Options, Server, Tool, Toolset};
//!
//! struct Calculator;
//!
//! /// Adds two numbers.
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! struct Add {
//!     left: f64,
//!     right: f64,
//! }
//!
//! impl Calculator {
//!     async fn add(self: Arc<Self>, Add { left, right }: Add, _: Call) -> Result<Answer, Failure> {
//!         Ok(Answer::text((left + right).to_string()))
//!     }
//! }
//!
//! impl Toolset for Calculator {
//!     fn tools(self: Arc<Self>) -> Vec<Tool> {
//!         vec![Tool::new("add", Effect::Read, &self, Self::add)]
//!     }
//! }
//!
//! # async fn run() -> Result<(), Box<dyn std::error::Error>> {
//! toolyard_mcp::stdio::serve(Server::new(Calculator, Options::default())?).await?;
//! # Ok(()) }
//! ```

mod answer;
mod arguments;
mod call;
mod caller;
mod catalog;
mod changes;
mod frame;
mod message;
mod name;
mod observer;
mod peer;
mod queue;
mod revision;
mod search;
mod select;
mod server;
pub mod stdio;
mod tool;
mod toolset;

pub use answer::{Answer, Failure};
pub use arguments::{Arguments, InputSchema};
pub use async_trait::async_trait;
pub use call::{Call, LogLevel, Question};
pub use caller::{Caller, Principal};
pub use catalog::UnknownTool;
pub use changes::{Change, Changes};
pub use frame::{Frame, Outbox, Reply};
pub use message::{Incoming, Message, Request};
pub use name::{MAX_NAME_LENGTH, shorten};
pub use observer::{CallRecord, Observer, Outcome};
pub use peer::Peer;
pub use revision::Revision;
pub use search::{Entry, Index};
pub use select::Selection;
pub use server::{Exchange, Handling, Options, Server};
pub use tool::{Effect, Handler, MAX_TOOL_BYTES, Tool};
pub use toolset::{Completing, Toolset};

/// The protocol's data types that toolsets and transports use, from `rmcp`.
pub mod model {
    pub use rmcp::model::{
        ContentBlock, ErrorCode, ErrorData, Prompt, PromptArgument, PromptMessage, Resource,
        ResourceContents, ResourceTemplate, Role,
    };
}
