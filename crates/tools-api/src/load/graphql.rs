//! From a GraphQL schema or endpoint to tools.

use std::sync::Arc;

use toolyard_graphql::Schema;
use toolyard_openapi::Source;
use url::Url;

use super::{Error, Loader};
use crate::{
    ApiOrigin,
    graphql::{self, Graph},
    route::Route,
    toolset::Page,
};

pub(super) struct GraphSource {
    source: Source,
    /// `None` if the endpoint has to be asked for it.
    text: Option<String>,
    pub(super) endpoint: Option<Url>,
}

impl Loader<'_> {
    /// The source, if its name or the options say that it is GraphQL.
    pub(super) fn open_by_name(
        &self,
        source: &Source,
        base: Option<&Url>,
    ) -> Result<Option<GraphSource>, Error> {
        let extension = source.extension().unwrap_or_default();
        let is_schema = ["graphql", "graphqls", "gql"].contains(&&*extension);
        let is_endpoint = |url: &&Url| {
            let is_named = url.path().trim_end_matches('/').to_lowercase().ends_with("/graphql");
            is_named || self.options.graphql && !is_schema && extension != "json"
        };
        let (text, endpoint) = match source.url().filter(is_endpoint) {
            Some(url) => (None, base.or(Some(url))),
            None if is_schema || self.options.graphql => {
                (Some(source.read_text(self.fetcher.clone())?.1), base)
            }
            None => return Ok(None),
        };
        Ok(Some(GraphSource { source: source.clone(), text, endpoint: endpoint.cloned() }))
    }

    /// The source, if it is a saved introspection answer.
    pub(super) fn open_introspection(&self, source: &Source, base: Option<&Url>) -> Option<GraphSource> {
        let (_, text) =
            source.read_text(self.fetcher.clone()).ok().filter(|(_, text)| text.contains("\"__schema\""))?;
        Some(GraphSource { source: source.clone(), text: Some(text), endpoint: base.cloned() })
    }

    pub(super) fn add_graph(&mut self, opened: GraphSource) -> Result<(), Error> {
        let (GraphSource { source, text, endpoint }, options) = (opened, self.options);
        let route = endpoint.map(|url| {
            let credentials = &self.credentials[&ApiOrigin::of(&url)];
            Route::new(url, credentials, &self.fetcher.upstream, options)
        });
        let failed = |fault: String| Error::GraphQl { file: source.clone(), fault };
        let text = match (text, &route) {
            (None, Some(route)) => {
                self.fetcher.runtime.block_on(graphql::introspect(route)).map_err(failed)?
            }
            (text, _) => text.unwrap_or_default(),
        };
        let graph = Graph::new(Schema::parse(&text).map_err(|error| failed(error.to_string()))?, route);
        let warnings = &mut self.toolset.warnings;
        warnings.extend(
            graph.schema.flaws().map(|flaws| format!("{source}: the schema is used, but not valid: {flaws}")),
        );
        warnings.extend(
            graph
                .route
                .is_none()
                .then(|| format!("{source}: give the endpoint with --base-url to run queries")),
        );
        self.toolset.tools.extend(graph.tools(options.allow_mutations, |name| self.names.claim(name)));
        for field in graph.schema.fields() {
            let is_twin = field.mutates() && self.names.is_taken(field.name());
            let name = self.names.claim(&format!("{}{}", if is_twin { "mutate_" } else { "" }, field.name()));
            let link = self.claim_page(&name);
            if let Some(link) = link.clone() {
                self.toolset.add_page(Page::Field(link, Arc::clone(&graph), field.clone()));
            }
            if graph.route.is_some() && (options.allow_mutations || !field.mutates()) {
                match graphql::field_tool(&graph, field, name.clone(), link, options.select) {
                    Some(tool) => self.toolset.tools.push(tool),
                    None => self
                        .toolset
                        .warnings
                        .push(format!("{source}: no tool for {name}: it has too many arguments")),
                }
            }
        }
        for part in graph.schema.parts().into_iter().filter(|part| part.field.is_empty()) {
            if let Some(link) = self.claim_page(part.owner) {
                self.toolset.add_page(Page::Type(link, Arc::clone(&graph)));
            }
        }
        self.note_file(&source);
        Ok(())
    }
}
