//! The loaded toolset.

use std::{collections::BTreeSet, sync::Arc};

use foldhash::HashMap;
use toolyard_graphql::Field;
use toolyard_mcp::{
    Call, Failure, Tool, Toolset, async_trait,
    model::{Resource, ResourceContents},
};

use crate::{
    ApiOrigin, Error, Options, Source, docs::Site, endpoint::Endpoint, graphql::Graph, load, summary,
    watch::Stamps,
};

/// The operations of one or more API documents, and their documentation.
#[derive(Default)]
pub struct ApiToolset {
    pub(crate) tools: Vec<Tool>,
    pages: Vec<Page>,
    /// Positions in `pages`, by URI.
    positions: HashMap<String, usize>,
    pub(crate) warnings: Vec<String>,
    pub(crate) origins: BTreeSet<ApiOrigin>,
    pub(crate) credential: Option<String>,
    pub(crate) passes_bearer: bool,
    /// The local ones that it was read from.
    pub(crate) files: Stamps,
}

/// What a resource is about.
pub(crate) enum Page {
    Operation(Arc<Endpoint>),
    Field(Resource, Arc<Graph>, Field),
    /// The resource has the type's name.
    Type(Resource, Arc<Graph>),
    Documentation(Arc<Site>, usize),
}

impl Page {
    fn link(&self) -> Option<&Resource> {
        match self {
            Self::Operation(endpoint) => endpoint.link.as_ref(),
            Self::Field(link, ..) | Self::Type(link, _) => Some(link),
            Self::Documentation(site, at) => Some(&site.pages[*at].resource),
        }
    }

    fn listing(&self) -> Option<Resource> {
        let link = self.link()?.clone();
        let Self::Operation(endpoint) = self else { return Some(link) };
        let title = summary::title(&endpoint.operation, &link.name);
        Some(link.with_title(title).with_description(summary::description(&endpoint.operation)))
    }

    async fn text(&self) -> Result<String, Failure> {
        Ok(match self {
            Self::Operation(endpoint) => endpoint.page().await?.clone(),
            Self::Field(_, graph, field) => graph.schema.field_page(field),
            Self::Type(link, graph) => graph.schema.type_page(&link.name),
            Self::Documentation(site, at) => site.text(*at).await.map_err(Failure::new)?.to_string(),
        })
    }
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

    /// Describes the first of the operator's secrets, or the first header or base URL parameter that looks like one.
    pub fn credential(&self) -> Option<&str> {
        self.credential.as_deref()
    }

    /// Whether a caller's own bearer is sent on to an API.
    pub fn passes_bearer(&self) -> bool {
        self.passes_bearer
    }

    /// Whether any of it comes from a local file.
    pub fn has_files(&self) -> bool {
        !self.files.is_empty()
    }

    /// Of two with one URI, the first stays.
    pub(crate) fn add_page(&mut self, page: Page) {
        if let Some(link) = page.link().filter(|link| !self.positions.contains_key(&link.uri)) {
            self.positions.insert(link.uri.clone(), self.pages.len());
            self.pages.push(page);
        }
    }
}

#[async_trait]
impl Toolset for ApiToolset {
    fn tools(self: Arc<Self>) -> Vec<Tool> {
        self.tools.clone()
    }

    fn resources(&self) -> Vec<Resource> {
        self.pages.iter().filter_map(Page::listing).collect()
    }

    async fn read_resource(&self, uri: &str, _: &Call) -> Result<Vec<ResourceContents>, Failure> {
        let position = self.positions.get(uri).or_else(|| self.positions.get(&uri.to_lowercase()));
        let text = self.pages[*position.ok_or_else(Failure::not_found)?].text().await?;
        Ok(vec![ResourceContents::text(text, uri).with_mime_type("text/markdown")])
    }
}
