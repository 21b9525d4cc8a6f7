//! What a toolset offers at one moment: filtered, named and serialised once.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use rmcp::model::Prompt;

use crate::{Effect, Options, Tool, Toolset, frame::SerializedList, name, search::Search};

/// A name in [`Options::tools`] that no tool has.
#[derive(Debug, thiserror::Error)]
#[error("there is no tool called {0}")]
pub struct UnknownTool(pub String);

pub(crate) struct Listed {
    pub(crate) name: String,
    pub(crate) tool: Tool,
}

/// The tools that may be called.
pub(crate) struct Offered {
    pub(crate) tools: Vec<Listed>,
    /// Positions in `tools` by every name that may be called; `None` for a tool that is filtered out.
    positions: HashMap<String, Option<usize>>,
}

pub(crate) struct Catalog {
    /// The toolset's count of changes when this was made.
    pub(crate) generation: u64,
    pub(crate) offered: Arc<Offered>,
    /// With tool search, what is listed in their place.
    pub(crate) search: Option<Search>,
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
        let positions = owners.into_iter().map(|(name, at)| (name, moved[at])).collect();
        let offered = Arc::new(Offered { tools, positions });
        let search = options.tool_search.then(|| Search::new(&offered));
        let tool_list =
            search.as_ref().map_or_else(|| offered.list(), |search| search.list(options.read_only));
        Self {
            generation,
            offered,
            search,
            tool_list,
            prompts: toolset.prompts(),
            resource_list: OnceLock::new(),
        }
    }
}

impl Offered {
    fn list(&self) -> SerializedList {
        let listings: Vec<_> = self.tools.iter().map(|listed| listed.tool.listing(&listed.name)).collect();
        let capacity = self.tools.iter().map(|listed| listed.tool.schema.json().get().len() + 512).sum();
        SerializedList::new("tools", &listings, capacity)
    }

    /// The tool, or why there is none.
    pub(crate) fn tool(&self, name: &str) -> Result<&Listed, String> {
        let name = match self.positions.get(name) {
            Some(Some(at)) => return Ok(&self.tools[*at]),
            Some(None) => return Err(format!("{name} is switched off on this server")),
            None => &name[..name.floor_char_boundary(200)],
        };
        let likeness = |listed: &Listed| {
            strsim::normalized_damerau_levenshtein(&listed.name.to_lowercase(), &name.to_lowercase())
        };
        let nearest = self
            .tools
            .iter()
            .map(|listed| (likeness(listed), &listed.name))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        let hint = nearest
            .filter(|(likeness, _)| *likeness >= 0.7)
            .map(|(_, near)| format!(" (did you mean {near}?)"));
        Err(format!("{name} is not a tool here{}", hint.unwrap_or_default()))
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
