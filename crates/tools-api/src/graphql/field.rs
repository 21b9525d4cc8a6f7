//! One query or mutation field, as something to call.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde_json::{Value, json};
use toolyard_graphql::Field;
use toolyard_mcp::{
    Answer, Arguments, Call, Effect, Failure, Handler, InputSchema, Selection, Tool,
    model::{ContentBlock, Resource},
};

use super::Graph;
use crate::{inputs::SELECT_NOTE, summary};

const FIELDS_NOTE: &str =
    "What to get, as a GraphQL selection such as \"id author { name }\". Default: the plain fields.";
/// What our own two inputs take up.
const OWN_BYTES: usize = 400;

struct Operation {
    graph: Arc<Graph>,
    field: Field,
    link: Option<Resource>,
    /// The names of the inputs that are ours, and not arguments.
    fields: Option<String>,
    select: Option<String>,
}

/// `None` if its arguments are too many to list.
pub(crate) fn tool(
    graph: &Arc<Graph>,
    field: Field,
    name: String,
    link: Option<Resource>,
    selects: bool,
) -> Option<Tool> {
    let route = format!("{} {}", field.kind(), field.name());
    let description =
        summary::sentence(field.description()).map_or(route.clone(), |said| format!("{said} — {route}"));
    let mut schema =
        graph.schema.inputs(&field, Tool::room_for_schema("", &description).saturating_sub(OWN_BYTES))?;
    let mut add = |wanted: &str, note: &str| {
        let name = crate::name::beside(wanted, |name| !schema["properties"][name].is_null());
        schema["properties"][&name] = json!({"type": "string", "description": note});
        name
    };
    let fields = graph.schema.has_selection(&field).then(|| add("fields", FIELDS_NOTE));
    let select = selects.then(|| add("select", SELECT_NOTE));
    let effect = if field.mutates() { Effect::Change } else { Effect::Read };
    let operation = Operation { graph: Arc::clone(graph), field, link, fields, select };
    Some(Tool::with_schema(
        name,
        description,
        effect,
        InputSchema::new(schema.to_string()).ok()?,
        Arc::new(operation),
    ))
}

impl Handler for Operation {
    /// Only in a mutation does null mean something.
    fn adjust(&self, arguments: &mut Arguments) {
        let is_own =
            |name: &String| [&self.fields, &self.select].iter().any(|own| own.as_ref() == Some(name));
        arguments.retain(|name, value| !value.is_null() || self.field.mutates() && !is_own(name));
    }

    fn details(&self) -> String {
        self.field.description().into()
    }

    fn call(
        self: Arc<Self>,
        mut arguments: Arguments,
        call: Call,
    ) -> BoxFuture<'static, Result<Answer, Failure>> {
        Box::pin(async move {
            let [fields, select] =
                [&self.fields, &self.select].map(|name| arguments.shift_remove(name.as_ref()?));
            let selection = Selection::parse(select.as_ref().and_then(Value::as_str).unwrap_or_default())?;
            let given: Vec<_> = arguments.keys().map(String::as_str).collect();
            let query = self.graph.schema.query(&self.field, &given, fields.as_ref().and_then(Value::as_str));
            let body = json!({"query": query.map_err(Failure::invalid)?, "variables": arguments});
            let mut answer = self.graph.send(&body, !self.field.mutates(), selection, &call).await?;
            answer.content.extend(self.link.clone().map(ContentBlock::resource_link));
            Ok(answer)
        })
    }
}
