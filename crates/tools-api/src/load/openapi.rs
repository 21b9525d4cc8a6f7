//! From an OpenAPI document to tools.

use std::sync::Arc;

use http::Method;
use tokio::sync::OnceCell;
use toolyard_mcp::{Effect, InputSchema, Tool};
use toolyard_openapi::{Body, Document, Fault, Operation, Reader};
use url::Url;

use super::{Error, Loader};
use crate::{
    ApiOrigin, Options, auth::Prover, endpoint::Endpoint, files, inputs::Layout, name, route::Route, summary,
    toolset::Page,
};

/// An operation and the server that it is sent to.
pub(super) struct Located {
    operation: Operation,
    base: Url,
    pub(super) origin: ApiOrigin,
}

impl Loader<'_> {
    /// The operations that can be called. The others are reported.
    pub(super) fn locate(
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

    pub(super) fn add_operations(
        &mut self,
        document: &Arc<Document>,
        reader: &mut Reader<'_>,
        operations: Vec<Located>,
    ) -> Result<(), Error> {
        let mut prover = Prover::new(document, self.options);
        for Located { operation, base, origin } in operations {
            let mut route =
                Route::new(base, &self.credentials[&origin], &self.fetcher.upstream, self.options);
            route.proofs = prover.proofs(&operation, &route.base)?;
            self.add(document, reader, operation, route);
        }
        Ok(document.check_limits()?)
    }

    fn add(
        &mut self,
        document: &Arc<Document>,
        reader: &mut Reader<'_>,
        mut operation: Operation,
        route: Route,
    ) {
        operation
            .parameters
            .retain(|one| !route.proofs.iter().any(|proof| proof.fills(one.location, &one.name)));
        for parameter in &mut operation.parameters {
            parameter.keeps_slashes |= self.options.keep_slashes.iter().any(|name| *name == parameter.name);
        }
        let name = self.names.claim(&name::of_operation(&operation));
        // Names are claimed first, so that a filter never changes what one means.
        let link = self.claim_page(&name);
        if !self.options.filter.keeps(&operation) {
            return;
        }
        let (title, mut description) = (summary::title(&operation, &name), summary::description(&operation));
        if self.options.files.is_some() && operation.body.as_ref().is_some_and(Body::has_files) {
            description += &format!(". A file may be given as \"{}PATH\".", files::PREFIX);
        }
        let mut layout = Layout::new(reader, &operation, &route.credentials.headers, self.options);
        let file = document.source();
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
        let (effect, id) = (effect(&operation.method), operation.id.clone().filter(|id| *id != name));
        let (document, files) = (Arc::clone(document), self.options.files.clone());
        let (accept, page) = (OnceCell::new(), OnceCell::new());
        let endpoint = Arc::new(Endpoint { document, operation, route, files, inputs, link, accept, page });
        let tool = Tool::with_schema(name, description, effect, schema, endpoint.clone()).titled(title);
        self.toolset.tools.push(id.into_iter().fold(tool, Tool::also_called));
        self.toolset.add_page(Page::Operation(endpoint));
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

/// A misspelt filter would silently drop tools, and a misspelt variable send calls to the default server.
pub(super) fn check_options(
    apis: &[&Document],
    located: &[Vec<Located>],
    options: &Options,
) -> Result<(), Error> {
    if let Some(fault) = options.filter.fault(&located.iter().flatten().map(|one| &one.operation)) {
        return Err(Error::Filter(fault));
    }
    let is_used = |name: &str| {
        let mut operations = apis
            .iter()
            .zip(located)
            .flat_map(|(api, located)| located.iter().map(move |one| (api, &one.operation)));
        options.base_urls.is_empty()
            && operations.any(|(api, operation)| api.server_variables(operation).any(|known| known == name))
    };
    match options.server_variables.iter().find(|(name, _)| !is_used(name)) {
        Some((name, _)) => Err(Error::UnknownVariable(name.clone())),
        None => Ok(()),
    }
}
