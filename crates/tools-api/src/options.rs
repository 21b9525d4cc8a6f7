//! How documents become tools, and how calls are sent.

use std::{num::NonZeroU64, str::FromStr, sync::Arc, time::Duration};

use secrecy::SecretString;
use toolyard_files::Root;
use url::Url;

use crate::{ApiOrigin, Filter, Header, SchemeSecret, Scoped, Source};

/// How documents become tools, and how calls are sent.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// In place of every server that the documents name: one for all sources, or one for each.
    pub base_urls: Vec<BaseUrl>,
    /// Values for server variables, in place of their defaults.
    pub server_variables: Vec<(String, String)>,
    /// Path parameters whose slashes are sent as they are, though the document does not say so.
    pub keep_slashes: Vec<String>,
    /// Sent with every call.
    pub headers: Vec<Scoped<Header>>,
    /// Sent with every call, as bearers.
    pub tokens: Vec<Scoped<SecretString>>,
    /// Sent with the operations that the documents say need them.
    pub secrets: Vec<Scoped<SchemeSecret>>,
    /// In place of the documents' OAuth token URLs.
    pub token_url: Option<BaseUrl>,
    /// Whether every source is GraphQL, and a URL with no schema's extension an endpoint.
    pub graphql: bool,
    /// Whether GraphQL mutations may run.
    pub allow_mutations: bool,
    /// The llms.txt files to search.
    pub docs: Vec<Source>,
    /// Where their pages may come from, besides each file's own origin.
    pub docs_origins: Vec<ApiOrigin>,
    /// The folder in which inputs may name files, and answers may be saved.
    pub files: Option<Arc<Root>>,
    /// Where a caller's own bearer may go when the sources are on different origins.
    pub bearer_origins: Vec<ApiOrigin>,
    /// The most that an integer `limit` may be.
    pub limit_cap: Option<NonZeroU64>,
    /// Bytes of an answer. Without this, 256 KiB, or 3 MiB for a picture.
    pub max_bytes: Option<usize>,
    /// Whether each tool has a `select` input.
    pub select: bool,
    /// Which operations get a tool.
    pub filter: Filter,
    /// Whether inputs sit under `pathParams`, `queryParams` and the like.
    pub grouped: bool,
    /// Whether each operation has a reference page.
    pub resources: bool,
    /// How long a call may take, from the request to the last byte.
    pub timeout: Duration,
    /// Whether to obey `HTTPS_PROXY` and its kin.
    pub use_proxy: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            base_urls: Vec::new(),
            server_variables: Vec::new(),
            keep_slashes: Vec::new(),
            headers: Vec::new(),
            tokens: Vec::new(),
            secrets: Vec::new(),
            token_url: None,
            graphql: false,
            allow_mutations: false,
            docs: Vec::new(),
            docs_origins: Vec::new(),
            files: None,
            bearer_origins: Vec::new(),
            limit_cap: None,
            max_bytes: None,
            select: false,
            filter: Filter::default(),
            grouped: false,
            resources: true,
            timeout: Duration::from_secs(30),
            use_proxy: true,
        }
    }
}

/// An HTTP URL to which operations' paths are appended.
#[derive(Clone, Debug)]
pub struct BaseUrl(pub(crate) Url);

impl FromStr for BaseUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match Url::parse(text) {
            Ok(url) if !url.username().is_empty() || url.password().is_some() => {
                Err("it must hold no user or password; send those in an Authorization header")
            }
            Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(Self(url)),
            _ => Err("it must be a URL that starts with http:// or https://"),
        }
    }
}
