//! The loaded toolset.

use std::{collections::BTreeSet, sync::Arc};

use foldhash::HashMap;
use toolyard_mcp::{
    Call, Failure, Tool, Toolset, async_trait,
    model::{Resource, ResourceContents},
};

use crate::{ApiOrigin, Error, Options, Source, endpoint::Endpoint, load, summary};

/// The operations of one or more API documents.
pub struct ApiToolset {
    tools: Vec<Tool>,
    endpoints: Vec<Arc<Endpoint>>,
    /// Positions in `endpoints`, by the URI of the reference page.
    pages: HashMap<String, usize>,
    pub(crate) warnings: Vec<String>,
    pub(crate) origins: BTreeSet<ApiOrigin>,
    pub(crate) credential: Option<String>,
    pub(crate) passes_bearer: bool,
}

impl ApiToolset {
    /// Reads the documents. An operation that cannot be used becomes a [warning](Self::warnings).
    pub async fn load(sources: Vec<Source>, options: Options) -> Result<Self, Error> {
        let runtime = tokio::runtime::Handle::current();
        tokio::task::spawn_blocking(move || load::load(&sources, &options, runtime)).await?
    }

    /// What is wrong in the documents, a line for each operation that it affects.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Where calls go.
    pub fn origins(&self) -> &BTreeSet<ApiOrigin> {
        &self.origins
    }

    /// Describes the first header or base URL parameter that looks like a credential.
    pub fn credential(&self) -> Option<&str> {
        self.credential.as_deref()
    }

    /// Whether a caller's own bearer is sent on to an API.
    pub fn passes_bearer(&self) -> bool {
        self.passes_bearer
    }

    pub(crate) fn empty() -> Self {
        let (tools, endpoints, pages, warnings, origins) = Default::default();
        Self { tools, endpoints, pages, warnings, origins, credential: None, passes_bearer: false }
    }

    pub(crate) fn add(&mut self, tool: Tool, endpoint: Arc<Endpoint>) {
        self.pages.extend(endpoint.link.iter().map(|link| (link.uri.clone(), self.endpoints.len())));
        self.tools.push(tool);
        self.endpoints.push(endpoint);
    }
}

#[async_trait]
impl Toolset for ApiToolset {
    fn tools(self: Arc<Self>) -> Vec<Tool> {
        self.tools.clone()
    }

    fn resources(&self) -> Vec<Resource> {
        let listed = |endpoint: &Arc<Endpoint>| {
            let link = endpoint.link.clone()?;
            let title = summary::title(&endpoint.operation, &link.name);
            Some(link.with_title(title).with_description(summary::description(&endpoint.operation)))
        };
        self.endpoints.iter().filter_map(listed).collect()
    }

    async fn read_resource(&self, uri: &str, _: &Call) -> Result<Vec<ResourceContents>, Failure> {
        let position = *self.pages.get(&uri.to_lowercase()).ok_or_else(Failure::not_found)?;
        Ok(vec![
            ResourceContents::text(self.endpoints[position].page().await?, uri)
                .with_mime_type("text/markdown"),
        ])
    }
}
