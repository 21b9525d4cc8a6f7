//! From sources to tools.

use std::{collections::BTreeSet, sync::Arc};

use http::Method;
use tokio::{runtime::Handle, sync::OnceCell};
use toolyard_mcp::{Effect, InputSchema, Tool, model::Resource};
use toolyard_openapi::{Document, Fault, Operation, Reader, Source};
use url::Url;

use crate::{
    ApiOrigin, ApiToolset, Options,
    credentials::{self, Credentials},
    endpoint::{Api, Endpoint},
    inputs::Layout,
    name::{self, Names},
    summary,
    upstream::{Fetcher, Upstream},
};

/// Why there can be no toolset.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(transparent)]
    Document(#[from] toolyard_openapi::Error),
    #[error("{0}: GraphQL schemas and llms.txt files are not supported; name an OpenAPI document")]
    Unsupported(Source),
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

pub(crate) fn load(sources: &[Source], options: &Options, runtime: Handle) -> Result<ApiToolset, Error> {
    if ![0, 1, sources.len()].contains(&options.base_urls.len()) {
        return Err(Error::BaseUrls { given: options.base_urls.len(), sources: sources.len() });
    }
    let upstream = Arc::new(Upstream::new(options.use_proxy));
    let fetcher = Arc::new(Fetcher { upstream: Arc::clone(&upstream), runtime });
    let open = |source: &Source| {
        if matches!(source.extension().as_deref(), Some("graphql" | "graphqls"))
            || source.to_string().ends_with("llms.txt")
        {
            return Err(Error::Unsupported(source.clone()));
        }
        let (document, upstream) = (Document::load(source, fetcher.clone())?, Arc::clone(&upstream));
        Ok(Arc::new(Api { document, upstream, max_bytes: options.max_bytes, timeout: options.timeout }))
    };
    let apis = sources.iter().map(open).collect::<Result<Vec<_>, Error>>()?;

    let mut loader =
        Loader { options, names: Names::default(), pages: Names::default(), toolset: ApiToolset::empty() };
    let mut readers: Vec<_> = apis.iter().map(|api| api.document.reader()).collect();
    let mut located = Vec::new();
    for (index, (api, reader)) in apis.iter().zip(&mut readers).enumerate() {
        let base = options.base_urls.get(index).or(options.base_urls.first()).map(|base| &base.0);
        located.push(loader.locate(&api.document, reader, base)?);
    }
    check_variables(&apis, &located, options)?;
    if let Some(fault) = options.filter.fault(&located.iter().flatten().map(|one| &one.operation)) {
        return Err(Error::Filter(fault));
    }
    let origins: Vec<BTreeSet<ApiOrigin>> = located
        .iter()
        .map(|operations| operations.iter().map(|located| located.origin.clone()).collect())
        .collect();
    let credentials = credentials::assign(&origins, options)?;

    for ((api, reader), operations) in apis.iter().zip(&mut readers).zip(located) {
        for Located { operation, base, origin } in operations {
            loader.add(api, reader, operation, base, &credentials[&origin]);
        }
        api.document.check_limits()?;
    }
    let key_headers: Vec<String> = apis.iter().flat_map(|api| api.document.key_headers()).collect();
    let mut toolset = loader.toolset;
    let mut secret = options.headers.iter().filter(|header| header.value.is_credential(&key_headers));
    let mut parameters = options.base_urls.iter().flat_map(|base| base.0.query_pairs()).map(|(name, _)| name);
    let in_url = parameters
        .find(|name| credentials::sounds_secret(name))
        .map(|name| format!("the {name} in --base-url"));
    toolset.credential =
        secret.next().map(|header| format!("the {} given with --header", header.value.name())).or(in_url);
    toolset.passes_bearer = credentials.values().any(|credentials| credentials.takes_callers_bearer);
    toolset.origins = origins.into_iter().flatten().collect();
    Ok(toolset)
}

/// An operation and the server that it is sent to.
struct Located {
    operation: Operation,
    base: Url,
    origin: ApiOrigin,
}

struct Loader<'o> {
    options: &'o Options,
    names: Names,
    pages: Names,
    toolset: ApiToolset,
}

impl Loader<'_> {
    /// The operations that can be called. The others are reported.
    fn locate(
        &mut self,
        document: &Document,
        reader: &mut Reader<'_>,
        base: Option<&Url>,
    ) -> Result<Vec<Located>, Error> {
        let (mut located, mut broken) = (Vec::<Located>::new(), Vec::new());
        for operation in reader.operations() {
            let found = operation.map_err(|error| error.to_string()).and_then(|operation| {
                let served = base
                    .cloned()
                    .map_or_else(|| document.server(&operation, &self.options.server_variables), Ok);
                let base =
                    served.map_err(|fault| format!("{}: {fault}; give --base-url", operation.place()))?;
                let same = located.last().filter(|last| last.base == base).map(|last| last.origin.clone());
                Ok(Located { origin: same.unwrap_or_else(|| ApiOrigin::of(&base)), operation, base })
            });
            match found {
                Ok(found) => located.push(found),
                Err(reason) => broken.push(reason),
            }
        }
        document.check_limits()?;
        let file = document.source();
        if located.is_empty() {
            let file = file.clone();
            return Err(broken
                .into_iter()
                .next()
                .map_or(Error::Empty(file.clone()), |first| Error::AllBroken { file, first }));
        }
        self.toolset.warnings.extend(broken.iter().map(|reason| format!("{file}: no tool for {reason}")));
        Ok(located)
    }

    fn add(
        &mut self,
        api: &Arc<Api>,
        reader: &mut Reader<'_>,
        mut operation: Operation,
        base: Url,
        credentials: &Arc<Credentials>,
    ) {
        for parameter in &mut operation.parameters {
            parameter.keeps_slashes |= self.options.keep_slashes.iter().any(|name| *name == parameter.name);
        }
        let name = self.names.claim(&name::of_operation(&operation));
        // Names are claimed first, so that a filter never changes what one means.
        let page = self.options.resources.then(|| self.pages.claim(&name.to_lowercase()));
        if !self.options.filter.keeps(&operation) {
            return;
        }
        let (title, description) = (summary::title(&operation, &name), summary::description(&operation));
        let mut layout = Layout::new(reader, &operation, &credentials.headers, self.options);
        let file = api.document.source();
        let schema = layout.schema(Tool::room_for_schema(&title, &description)).and_then(|inlined| {
            let report = |fault: Fault| {
                format!("{file}: {}: part of its input is unchecked: {fault}", operation.place())
            };
            self.toolset.warnings.extend(inlined.fault.map(report));
            InputSchema::new(inlined.json).ok()
        });
        let Some(schema) = schema else {
            return self
                .toolset
                .warnings
                .push(format!("{file}: no tool for {}: its input schema is too large", operation.place()));
        };
        let (schema, inputs) = (schema.with_aliases(layout.aliases), layout.inputs);
        let link = page.map(|page| {
            Resource::new(format!("api-reference://{page}"), &name).with_mime_type("text/markdown")
        });
        let (effect, id) = (effect(&operation.method), operation.id.clone().filter(|id| *id != name));
        let (api, credentials) = (Arc::clone(api), Arc::clone(credentials));
        let (accept, page) = (OnceCell::new(), OnceCell::new());
        let endpoint = Arc::new(Endpoint { api, operation, base, credentials, inputs, link, accept, page });
        let tool = Tool::with_schema(name, description, effect, schema, endpoint.clone()).titled(title);
        self.toolset.add(id.into_iter().fold(tool, Tool::also_called), endpoint);
    }
}

fn effect(method: &Method) -> Effect {
    match method.as_str() {
        "GET" | "HEAD" | "OPTIONS" | "TRACE" | "QUERY" => Effect::Read,
        "POST" => Effect::Add,
        "PUT" | "DELETE" => Effect::Replace,
        _ => Effect::Change,
    }
}

/// A misspelt variable would silently send calls to the default server.
fn check_variables(apis: &[Arc<Api>], located: &[Vec<Located>], options: &Options) -> Result<(), Error> {
    let is_used = |name: &str| {
        let mut operations = apis
            .iter()
            .zip(located)
            .flat_map(|(api, located)| located.iter().map(move |one| (api, &one.operation)));
        options.base_urls.is_empty()
            && operations
                .any(|(api, operation)| api.document.server_variables(operation).any(|known| known == name))
    };
    match options.server_variables.iter().find(|(name, _)| !is_used(name)) {
        Some((name, _)) => Err(Error::UnknownVariable(name.clone())),
        None => Ok(()),
    }
}
