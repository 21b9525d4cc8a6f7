//! What an operation says it answers. This informs `Accept` and the reference page, and is never
//! used to judge an answer.

use smol_str::SmolStr;

use crate::{Document, MediaKind, Operation, Schema, media::essence, tree::Node};

pub(crate) struct Response {
    pub(crate) status: SmolStr,
    pub(crate) description: Option<SmolStr>,
    pub(crate) headers: Vec<SmolStr>,
    /// By media type.
    pub(crate) content: Vec<(SmolStr, Schema)>,
}

impl Document {
    pub(crate) fn responses(&self, operation: &Operation) -> Vec<Response> {
        let declared = self.follow(operation.declaration.get("responses")).unwrap_or_default();
        let read = |(status, written): &(SmolStr, Node)| {
            let response = self.follow(written).unwrap_or_default();
            Response {
                status: status.clone(),
                description: written
                    .get("description")
                    .prose()
                    .or_else(|| response.get("description").prose()),
                headers: response.get("headers").members().iter().map(|(name, _)| name.clone()).collect(),
                content: self.content(&response, operation),
            }
        };
        declared.members().iter().filter(|(status, _)| !status.starts_with("x-")).map(read).collect()
    }

    fn content(&self, response: &Node, operation: &Operation) -> Vec<(SmolStr, Schema)> {
        if self.is_swagger {
            let schema = response.get("schema");
            let mut produces: Vec<_> =
                self.media_types(&operation.declaration, "produces").cloned().collect();
            if produces.is_empty() {
                produces.push(SmolStr::new_static("application/json"));
            }
            let described = produces.into_iter().filter(|_| !schema.is_null());
            return described.map(|media_type| (media_type, Schema::declared(schema))).collect();
        }
        let schema = |media: &Node| {
            let media = self.follow(media).unwrap_or_default();
            Schema::declared(
                Some(media.get("schema")).filter(|whole| !whole.is_null()).unwrap_or(media.get("itemSchema")),
            )
        };
        response
            .get("content")
            .members()
            .iter()
            .map(|(media_type, media)| (media_type.clone(), schema(media)))
            .collect()
    }

    /// The `Accept` header for an operation: JSON, unless it succeeds only with other types.
    pub fn accept(&self, operation: &Operation) -> String {
        let successes =
            self.responses(operation).into_iter().filter(|response| response.status.starts_with('2'));
        let mut offered: Vec<SmolStr> =
            successes.flat_map(|response| response.content).map(|(name, _)| name).collect();
        offered.extend(self.media_types(&operation.declaration, "produces").cloned());
        let plain = |name: &SmolStr| essence(name).eq_ignore_ascii_case("application/json");
        if offered.is_empty() || offered.iter().any(plain) {
            return "application/json".into();
        }
        if let Some(json) = offered.iter().find(|name| MediaKind::of(name) == MediaKind::Json) {
            return format!("{json}, application/json;q=0.9");
        }
        // An API may stray from its document, and its errors are often JSON.
        let mut seen = foldhash::HashSet::default();
        offered.retain(|name| essence(name) != "*/*" && seen.insert(name.clone()));
        match offered.join(", ") {
            named if named.is_empty() => "application/json, */*;q=0.8".into(),
            named => named + ", */*;q=0.8",
        }
    }
}
