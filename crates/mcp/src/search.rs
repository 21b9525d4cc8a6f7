//! Tool search: four tools that stand for all the others.

mod index;
mod words;

use std::{borrow::Cow, sync::Arc};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json, value::RawValue};

pub use self::index::{Entry, Index};
use crate::{
    Answer, Call, Effect, Failure, InputSchema, Selection, Tool,
    catalog::{Listed, Offered},
    frame::SerializedList,
    tool::Listing,
};

const CALL_READ_TOOL: &str = "call_read_tool";
const CALL_TOOL: &str = "call_tool";
const USUAL_RESULTS: usize = 8;

/// Find tools by what they do. This server has more tools than it lists: search here, get a tool's inputs
/// from describe_tool, then run it with call_read_tool or call_tool.
#[derive(Deserialize, JsonSchema)]
struct SearchTools {
    /// An action and what it acts on, such as "list open issues". If nothing fits, try other words
    #[schemars(length(min = 1, max = 1000))]
    query: String,
    /// The most results. Default: 8
    #[schemars(range(min = 1, max = 50))]
    limit: Option<usize>,
}

/// Get the input schema of a tool that search_tools found.
#[derive(Deserialize, JsonSchema)]
struct DescribeTool {
    name: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CallTool<'a> {
    /// As search_tools gave it
    name: String,
    /// As describe_tool has them
    #[serde(borrow)]
    #[schemars(with = "Option<Map<String, Value>>")]
    arguments: Option<&'a RawValue>,
    /// A JMESPath expression that keeps only part of a JSON answer, such as items[].{id: id, name: name}
    select: Option<String>,
}

/// What `call_tool` or `call_read_tool` was asked to do.
pub(crate) struct Relayed<'a> {
    pub(crate) name: String,
    /// As they were sent, so that the real tool's checks see each digit.
    pub(crate) arguments: Option<Cow<'a, [u8]>>,
    pub(crate) selection: Option<Selection>,
    pub(crate) may_write: bool,
}

impl<'a> Relayed<'a> {
    /// `None` if `tool` is neither of the two.
    pub(crate) fn read(tool: &str, raw: Option<&'a [u8]>) -> Option<Result<Self, Failure>> {
        let read = || {
            let CallTool { name, arguments, select } =
                serde_json::from_slice(raw.unwrap_or(b"{}")).map_err(Failure::invalid)?;
            // Models also write the object as a string.
            let arguments = arguments.map(|raw| match serde_json::from_str::<String>(raw.get()) {
                Ok(text) => Cow::Owned(text.into_bytes()),
                Err(_) => Cow::Borrowed(raw.get().as_bytes()),
            });
            let selection = Selection::parse(select.as_deref().unwrap_or_default())?;
            Ok(Self { name, arguments, selection, may_write: tool == CALL_TOOL })
        };
        [CALL_READ_TOOL, CALL_TOOL].contains(&tool).then(read)
    }
}

/// The tools that find the others.
pub(crate) struct Search {
    own: [Listed; 2],
}

struct Finder {
    offered: Arc<Offered>,
    index: Index,
}

impl Search {
    pub(crate) fn new(offered: &Arc<Offered>) -> Self {
        let entries = offered.tools.iter().map(|Listed { tool, .. }| Entry {
            name: &tool.name,
            title: tool.title.as_deref().unwrap_or_default(),
            description: &tool.description,
            details: tool.handler.details(),
            effect: tool.effect,
        });
        let finder = Arc::new(Finder { index: Index::new(entries), offered: Arc::clone(offered) });
        let own = [
            Tool::new("search_tools", Effect::Read, &finder, Finder::search),
            Tool::new("describe_tool", Effect::Read, &finder, Finder::describe),
        ];
        Self { own: own.map(|tool| Listed { name: tool.name.clone(), tool }) }
    }

    pub(crate) fn tool(&self, name: &str) -> Option<&Listed> {
        self.own.iter().find(|listed| listed.name == name)
    }

    pub(crate) fn list(&self, read_only: bool) -> SerializedList {
        let (schema, _) = InputSchema::of::<CallTool<'_>>();
        let mut listings: Vec<_> = self.own.iter().map(|listed| listed.tool.listing(&listed.name)).collect();
        let reading = "Run a tool that search_tools marks read_only. It refuses any other.";
        listings.push(Listing::new(CALL_READ_TOOL, reading, &schema, Effect::Read));
        let any = "Run any tool that search_tools found, also one that changes or deletes something.";
        listings.extend((!read_only).then(|| Listing::new(CALL_TOOL, any, &schema, Effect::Change)));
        SerializedList::new("tools", &listings, 0)
    }
}

impl Finder {
    async fn search(self: Arc<Self>, asked: SearchTools, _: Call) -> Result<Answer, Failure> {
        let found = self.index.best(&asked.query, asked.limit.unwrap_or(USUAL_RESULTS));
        let shown = |at: usize| {
            let Listed { name, tool } = &self.offered.tools[at];
            json!({"name": name, "description": tool.description, "read_only": tool.effect == Effect::Read})
        };
        let mut answer = json!({"tools": found.iter().copied().map(shown).collect::<Value>()});
        if found.is_empty() {
            let count = self.offered.tools.len();
            answer["note"] = format!("none of the {count} tools has these words; try others").into();
        }
        Ok(Answer::text(answer.to_string()))
    }

    async fn describe(self: Arc<Self>, asked: DescribeTool, _: Call) -> Result<Answer, Failure> {
        let listed = self.offered.tool(&asked.name).map_err(lacking)?;
        Ok(Answer::text(serde_json::to_string(&listed.tool.listing(&listed.name))?))
    }
}

/// The failure for a name that leads to no tool.
pub(crate) fn lacking(problem: impl std::fmt::Display) -> Failure {
    Failure::invalid(format!("{problem}; find one with search_tools"))
}
