//! From sources to tools.

mod graphql;
mod openapi;

use std::{collections::BTreeSet, sync::Arc, time::SystemTime};

use foldhash::HashMap;
use tokio::runtime::Handle;
use toolyard_mcp::model::Resource;
use toolyard_openapi::{Document, Source};
use url::Url;

use self::graphql::GraphSource;
use crate::{
    ApiOrigin, ApiToolset, Options, auth,
    credentials::{self, Credentials},
    docs::Site,
    name::Names,
    toolset::Page,
    upstream::{Fetcher, Upstream},
    watch,
};

/// Why there can be no toolset.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(transparent)]
    Document(#[from] toolyard_openapi::Error),
    #[error("{file}: {fault}")]
    GraphQl { file: Source, fault: String },
    #[error("the security scheme {scheme}: {fault}")]
    Scheme { scheme: String, fault: String },
    #[error("{0}: the document has no operations under `paths`")]
    Empty(Source),
    #[error("{file}: no operation can be used: {first}")]
    AllBroken { file: Source, first: String },
    #[error("--base-url is given {given} times for {sources} sources; give it once, or once for each")]
    BaseUrls { given: usize, sources: usize },
    #[error("{0}")]
    Filter(String),
    #[error("--server-var: no server that is used has a variable called {0}")]
    UnknownVariable(String),
    #[error(
        "the sources are on different origins ({origins}), so a header or token must name the one that it is for: \
         {flag} ORIGIN=..."
    )]
    Unscoped { flag: &'static str, origins: String },
    #[error("{flag} names {origin}, but the API is at {origins}")]
    UnknownOrigin { flag: &'static str, origin: ApiOrigin, origins: String },
    #[error("the API token holds a line break or another control character")]
    Token,
    #[error("loading was interrupted")]
    Interrupted(#[from] tokio::task::JoinError),
}

enum Opened {
    OpenApi(Arc<Document>),
    GraphQl(GraphSource),
}

struct Loader<'o> {
    options: &'o Options,
    began: SystemTime,
    fetcher: Arc<Fetcher>,
    credentials: HashMap<ApiOrigin, Arc<Credentials>>,
    names: Names,
    pages: Names,
    toolset: ApiToolset,
}

pub(crate) fn load(sources: &[Source], options: &Options, runtime: Handle) -> Result<ApiToolset, Error> {
    let is_listing = |source: &&Source| {
        source.extension().as_deref() == Some("txt") && source.to_string().to_lowercase().contains("llms")
    };
    let (listings, sources): (Vec<_>, Vec<_>) = sources.iter().partition(is_listing);
    if ![0, 1, sources.len()].contains(&options.base_urls.len()) {
        return Err(Error::BaseUrls { given: options.base_urls.len(), sources: sources.len() });
    }
    let fetcher = Arc::new(Fetcher { upstream: Arc::new(Upstream::new(options.use_proxy)), runtime });
    let (credentials, names, pages, toolset) = Default::default();
    let mut loader =
        Loader { options, began: SystemTime::now(), fetcher, credentials, names, pages, toolset };
    loader.add_apis(&sources)?;
    for source in listings.into_iter().chain(&options.docs) {
        match loader.add_site(source) {
            // The API's tools are of use without it.
            Err(error) if !sources.is_empty() => {
                loader.toolset.warnings.push(format!("no documentation search: {error}"))
            }
            outcome => outcome?,
        }
    }
    Ok(loader.toolset)
}

impl Loader<'_> {
    fn add_apis(&mut self, sources: &[&Source]) -> Result<(), Error> {
        let options = self.options;
        let base = |at: usize| options.base_urls.get(at).or(options.base_urls.first()).map(|base| &base.0);
        let (mut documents, mut graphs) = (Vec::new(), Vec::new());
        for (at, source) in sources.iter().enumerate() {
            match self.open(source, base(at))? {
                Opened::OpenApi(document) => documents.push((document, base(at))),
                Opened::GraphQl(graph) => graphs.push(graph),
            }
        }
        let mut readers: Vec<_> = documents.iter().map(|(document, _)| document.reader()).collect();
        let mut located = Vec::new();
        for ((document, base), reader) in documents.iter().zip(&mut readers) {
            located.push(self.locate(document, reader, *base)?);
        }
        let plain: Vec<&Document> = documents.iter().map(|(document, _)| &**document).collect();
        openapi::check_options(&plain, &located, options)?;
        auth::check_names(&plain, options)?;
        let of_documents = located.iter().map(|all| all.iter().map(|one| one.origin.clone()).collect());
        let of_graphs =
            graphs.iter().filter_map(|graph| Some([ApiOrigin::of(graph.endpoint.as_ref()?)].into()));
        let origins: Vec<BTreeSet<ApiOrigin>> = of_documents.chain(of_graphs).collect();
        let key_headers: Vec<String> = plain.iter().flat_map(|document| document.key_headers()).collect();
        self.credentials = credentials::assign(&origins, &key_headers, options)?;

        for (((document, _), reader), operations) in documents.iter().zip(&mut readers).zip(located) {
            self.add_operations(document, reader, operations)?;
            document.sources().iter().for_each(|source| self.note_file(source));
        }
        self.toolset.credential = first_credential(&key_headers, &graphs, options);
        graphs.into_iter().try_for_each(|graph| self.add_graph(graph))?;
        self.toolset.passes_bearer = self.credentials.values().any(|one| one.takes_callers_bearer);
        self.toolset.origins = origins.into_iter().flatten().collect();
        Ok(())
    }

    fn open(&self, source: &Source, base: Option<&Url>) -> Result<Opened, Error> {
        if let Some(graph) = self.open_by_name(source, base)? {
            return Ok(Opened::GraphQl(graph));
        }
        match Document::load(source, self.fetcher.clone()) {
            Ok(document) => Ok(Opened::OpenApi(document.into())),
            Err(error) if error.is_other_kind() => {
                Ok(Opened::GraphQl(self.open_introspection(source, base).ok_or(error)?))
            }
            Err(error) => Err(error.into()),
        }
    }

    fn add_site(&mut self, source: &Source) -> Result<(), Error> {
        let (found, text) = source.read_text(self.fetcher.clone())?;
        let Fetcher { upstream, runtime } = &*self.fetcher;
        let (site, left_out) = Site::start(&found, &text, self.options, upstream, runtime);
        self.toolset.warnings.extend(left_out);
        self.toolset.tools.push(site.tool(self.names.claim(&site.tool_name())));
        for at in (0..site.pages.len()).filter(|_| self.options.resources) {
            self.toolset.add_page(Page::Documentation(Arc::clone(&site), at));
        }
        self.note_file(source);
        Ok(())
    }

    /// The link to the reference page of `name`, if there are pages.
    fn claim_page(&mut self, name: &str) -> Option<Resource> {
        let page = self.options.resources.then(|| self.pages.claim(&name.to_lowercase()))?;
        Some(Resource::new(format!("api-reference://{page}"), name).with_mime_type("text/markdown"))
    }

    fn note_file(&mut self, source: &Source) {
        if let Source::Path(path) = source {
            let stamp = watch::stamp(path).filter(|stamp| stamp.modified() < self.began);
            self.toolset.files.insert(path.clone(), stamp);
        }
    }
}

fn first_credential(key_headers: &[String], graphs: &[GraphSource], options: &Options) -> Option<String> {
    let header = options.headers.iter().find(|header| header.value.is_credential(key_headers));
    let bases =
        options.base_urls.iter().map(|base| &base.0).chain(graphs.iter().flat_map(|graph| &graph.endpoint));
    let mut keys = bases.flat_map(credentials::keys_in);
    (options.secrets.first().map(|given| format!("the secret for {}", given.value.scheme)))
        .or(header.map(|header| format!("the {} given with --header", header.value.name())))
        .or(keys.next().map(|(name, _)| format!("the {name} in the API's URL")))
}
