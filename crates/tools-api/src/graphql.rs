//! A GraphQL API: a tool for each root field, and tools that explore the schema and run any query.

mod field;

use std::sync::{Arc, OnceLock};

use http::{HeaderMap, HeaderValue, Method, header};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};
use toolyard_graphql::{INTROSPECTION, Schema};
use toolyard_mcp::{Answer, Call, Caller, Effect, Entry, Failure, Index, Selection, Tool};
use toolyard_openapi::Request;

pub(crate) use self::field::tool as field_tool;
use crate::{answer::Wishes, route::Route, summary};

const FOUND_PARTS: usize = 15;

pub(crate) struct Graph {
    pub(crate) schema: Schema,
    /// Without an endpoint, the schema can only be read.
    pub(crate) route: Option<Route>,
    /// Of the schema's parts, with the line that shows each. Made for the first search.
    index: OnceLock<(Index, Vec<String>)>,
}

/// Search the GraphQL schema's types and fields. Given a type's exact name, show its whole definition.
#[derive(Deserialize, JsonSchema)]
struct SearchSchema {
    #[schemars(length(min = 1, max = 1000))]
    query: String,
}

/// Run a GraphQL document of your own. It is checked against the schema first.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Run {
    query: String,
    /// Give values here, not in the document
    variables: Option<Map<String, Value>>,
    /// If the document has several
    operation_name: Option<String>,
    /// JMESPath for the part of the answer to keep, starting at `data`
    select: Option<String>,
}

fn request(route: &Route, body: &Value) -> Request {
    let json = HeaderValue::from_static("application/json");
    let headers = HeaderMap::from_iter([(header::CONTENT_TYPE, json.clone()), (header::ACCEPT, json)]);
    Request { method: Method::POST, url: route.base.clone(), headers, body: Some(body.to_string().into()) }
}

/// Asks an endpoint for its schema, with the operator's credentials.
pub(crate) async fn introspect(route: &Route) -> Result<String, String> {
    let wishes = Wishes { is_whole: true, ..Wishes::default() };
    let answer = route
        .exchange(request(route, &json!({"query": INTROSPECTION})), true, wishes, &Caller::local())
        .await;
    let answer = answer.map_err(|failure| failure.message().chars().take(300).collect::<String>())?;
    Ok(answer
        .content
        .iter()
        .find_map(|block| block.as_text())
        .map(|block| block.text.clone())
        .unwrap_or_default())
}

impl Graph {
    pub(crate) fn new(schema: Schema, route: Option<Route>) -> Arc<Self> {
        Arc::new(Self { schema, route, index: OnceLock::new() })
    }

    /// The tools that are not for one field. `claim` gives each a name that is free.
    pub(crate) fn tools(
        self: &Arc<Self>,
        may_mutate: bool,
        mut claim: impl FnMut(&str) -> String,
    ) -> Vec<Tool> {
        let mut tools = vec![Tool::new(claim("graphql_search_schema"), Effect::Read, self, Self::search)];
        if self.route.is_some() {
            let run = |mutates| move |graph: Arc<Self>, asked, call| graph.run(asked, mutates, call);
            tools.push(
                Tool::new(claim("graphql_query"), Effect::Read, self, run(false)).titled("Run a query"),
            );
            let mutate = || {
                Tool::new(claim("graphql_mutate"), Effect::Change, self, run(true)).titled("Run a mutation")
            };
            tools.extend(may_mutate.then(mutate));
        }
        tools
    }

    async fn search(self: Arc<Self>, asked: SearchSchema, _: Call) -> Result<Answer, Failure> {
        let search = move || {
            self.schema.definition(asked.query.trim()).unwrap_or_else(|| {
                let (index, lines) = self.index.get_or_init(|| self.indexed());
                let found: Vec<_> =
                    index.best(&asked.query, FOUND_PARTS).into_iter().map(|at| &*lines[at]).collect();
                if found.is_empty() {
                    "Nothing in the schema has these words; try others.".into()
                } else {
                    found.join("\n")
                }
            })
        };
        Ok(Answer::text(tokio::task::spawn_blocking(search).await?))
    }

    fn indexed(&self) -> (Index, Vec<String>) {
        let parts = self.schema.parts();
        let names: Vec<_> = parts.iter().map(|part| format!("{} {}", part.owner, part.field)).collect();
        let entries = parts.iter().zip(&names).map(|(part, name)| Entry {
            name,
            title: part.field,
            description: part.description,
            details: String::new(),
            effect: if part.owner == "Mutation" { Effect::Change } else { Effect::Read },
        });
        let lines = parts.iter().map(|part| match summary::sentence(part.description) {
            Some(sentence) => format!("{} # {sentence}", part.signature()),
            None => part.signature(),
        });
        (Index::new(entries), lines.collect())
    }

    async fn run(self: Arc<Self>, asked: Run, may_mutate: bool, call: Call) -> Result<Answer, Failure> {
        let Run { query, variables, operation_name, select } = asked;
        self.schema.check(&query, operation_name.as_deref(), may_mutate).map_err(Failure::invalid)?;
        let body = json!({"query": query, "variables": variables.unwrap_or_default(), "operationName": operation_name});
        self.send(&body, !may_mutate, Selection::parse(&select.unwrap_or_default())?, &call).await
    }

    async fn send(
        &self,
        body: &Value,
        reads: bool,
        selection: Option<Selection>,
        call: &Call,
    ) -> Result<Answer, Failure> {
        let route = self.route.as_ref().ok_or_else(|| Failure::new("this schema has no endpoint"))?;
        let selection = selection.or_else(|| call.take_selection());
        route
            .call(
                request(route, body),
                reads,
                Wishes { selection, is_graphql: true, ..Wishes::default() },
                call,
            )
            .await
    }
}

/// What to say of an answer that has `errors`. They may stand behind the cut, or outside a selection.
pub(crate) fn errors(body: &[u8]) -> Option<String> {
    #[derive(Deserialize)]
    struct Outcome {
        errors: Option<Vec<Value>>,
        data: Option<serde::de::IgnoredAny>,
    }
    let Ok(Outcome { errors, data }) = serde_json::from_slice(body) else {
        return Some("[this is not a GraphQL answer; check the endpoint and the credentials]".into());
    };
    let errors = errors.filter(|errors| !errors.is_empty())?;
    let messages: Vec<_> =
        errors.iter().take(5).map(|error| format!("{:.300}", error["message"].to_string())).collect();
    let rest = if data.is_some() { "`data` holds what did succeed" } else { "There is no data" };
    Some(format!("[the answer has {} GraphQL error(s): {}. {rest}]", errors.len(), messages.join(", ")))
}
