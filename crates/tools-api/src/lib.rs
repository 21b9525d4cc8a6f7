//! An MCP toolset for web APIs: a tool and a reference page for each operation of an OpenAPI document or a
//! GraphQL schema, and a search of the documentation that an llms.txt lists.
//!
//! ```no_run
//! # async fn run() -> Result<(), Box<dyn std::error::Error>> {
//! use toolyard_tools_api::{ApiToolset, Options};
//!
//! let toolset = ApiToolset::load(vec!["openapi.yaml".parse()?], Options::default()).await?;
//! let server = toolyard_mcp::Server::new(toolset, toolyard_mcp::Options::default())?;
//! # Ok(()) }
//! ```

mod answer;
mod auth;
mod conceal;
mod credentials;
mod docs;
mod endpoint;
mod files;
mod filter;
mod graphql;
mod guidance;
mod inputs;
mod load;
mod name;
mod options;
mod redirect;
mod route;
mod summary;
mod toolset;
mod upstream;
mod watch;

pub use auth::SchemeSecret;
pub use credentials::{ApiOrigin, Header, Scoped};
pub use filter::{Filter, PathPattern};
pub use http::Method;
pub use load::Error;
pub use options::{BaseUrl, Options};
pub use toolset::ApiToolset;
pub use toolyard_files::Root;
pub use toolyard_openapi::Source;
pub use watch::Watched;
