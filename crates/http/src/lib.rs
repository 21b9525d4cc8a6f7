//! Streamable HTTP for a [`toolyard_mcp::Server`], with sessions or without.
//!
//! An [`Endpoint`] gives an axum router, to mount in an app of your own or to hand to a
//! [`Listener`], which adds deadlines, a cap on connections and a drain.
//!
//! ```no_run
//! # async fn run(server: toolyard_mcp::Server) -> Result<(), Box<dyn std::error::Error>> {
//! use toolyard_http::{Endpoint, Limits, Listener, Settings};
//!
//! let endpoint = Endpoint::new(server, Settings::default());
//! let listener = Listener::bind("127.0.0.1:3000".parse()?, Limits::default())?;
//! listener.serve(endpoint.router().merge(endpoint.health_router()), std::future::pending()).await;
//! # Ok(()) }
//! ```

mod accept;
mod body;
mod cors;
mod endpoint;
mod guard;
mod listener;
mod metrics;
mod mirror;
mod oidc;
mod operations;
mod post;
mod refusal;
mod response;
mod session;
mod settings;
mod work;

pub use endpoint::Endpoint;
pub use guard::{Credential, HostRule, OriginRule};
pub use listener::{Limits, Listener};
pub use metrics::Metrics;
pub use oidc::{Algorithm, Oidc, OidcError, OidcSettings};
pub use settings::{Access, MountPath, Rate, SessionLimits, Settings};
