//! What a toolset offers at one moment: filtered, named and serialised once.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use rmcp::model::Prompt;

use crate::{Effect, Options, Tool, Toolset, frame::SerializedList, name};

/// A name in [`Options::tools`] that no tool has.
#[derive(Debug, thiserror::Error)]
#[error("there is no tool called {0}")]
pub struct UnknownTool(pub String);

pub(crate) struct Listed {
    pub(crate) name: String,
    pub(crate) tool: Tool,
}

pub(crate) struct Catalog {
    /// The toolset's count of changes when this was made.
    pub(crate) generation: u64,
    pub(crate) tools: Vec<Listed>,
    /// Positions in `tools` by every name that may be called; `None` for a tool that is filtered out.
    positions: HashMap<String, Option<usize>>,
    pub(crate) tool_list: SerializedList,
    pub(crate) prompts: Vec<Prompt>,
    pub(crate) resource_list: OnceLock<SerializedList>,
}

impl Catalog {
    pub(crate) fn new(toolset: &Arc<dyn Toolset>, options: &Options) -> Self {
        let generation = toolset.changes().map_or(0, crate::Changes::generation);
        let all = named(Arc::clone(toolset).tools(), options.max_name_length);
        // Names are settled before filtering, so that a filter never changes what a name means.
        let mut owners = HashMap::default();
        let names =
            all.iter().enumerate().flat_map(|(at, listed)| [(&listed.name, at), (&listed.tool.name, at)]);
        let aliases = all
            .iter()
            .enumerate()
            .flat_map(|(at, listed)| listed.tool.aliases.iter().map(move |alias| (alias, at)));
        for (name, at) in names.chain(aliases) {
            owners.entry(name.clone()).or_insert(at);
        }
        let chosen: Option<HashSet<usize>> = options
            .tools
            .as_ref()
            .map(|names| names.iter().filter_map(|name| owners.get(name).copied()).collect());
        let (mut tools, mut moved) = (Vec::with_capacity(all.len()), Vec::with_capacity(all.len()));
        for (at, listed) in all.into_iter().enumerate() {
            let kept = chosen.as_ref().is_none_or(|chosen| chosen.contains(&at))
                && (!options.read_only || listed.tool.effect == Effect::Read);
            moved.push(kept.then_some(tools.len()));
            tools.extend(kept.then_some(listed));
        }
        let listings: Vec<_> = tools.iter().map(|listed| listed.tool.listing(&listed.name)).collect();
        let capacity = tools.iter().map(|listed| listed.tool.schema.json().get().len() + 512).sum();
        Self {
            generation,
            tool_list: SerializedList::new("tools", &listings, capacity),
            positions: owners.into_iter().map(|(name, at)| (name, moved[at])).collect(),
            tools,
            prompts: toolset.prompts(),
            resource_list: OnceLock::new(),
        }
    }

    pub(crate) fn tool(&self, name: &str) -> Option<&Listed> {
        self.tools.get((*self.positions.get(name)?)?)
    }

    /// Whether the toolset has such a tool, offered or not.
    pub(crate) fn knows(&self, name: &str) -> bool {
        self.positions.contains_key(name)
    }
}

/// A name that needs no change is never given away to one that does.
fn named(tools: Vec<Tool>, length: usize) -> Vec<Listed> {
    let mut taken: HashSet<String> = tools.iter().map(|tool| tool.name.clone()).collect();
    let list = |tool: Tool| {
        let name = name::listed(&tool.name, length, |name| taken.contains(name));
        taken.insert(name.clone());
        Listed { name, tool }
    };
    tools.into_iter().map(list).collect()
}
