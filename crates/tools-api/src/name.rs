//! The names of tools and their reference pages, by xyd's rules. The kernel shortens them for listing.

use foldhash::HashMap;
use toolyard_openapi::Operation;

const LONGEST: usize = 128;

/// A name for an input of ours. An input of the API's own keeps its name.
pub(crate) fn beside(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut name = wanted.to_owned();
    while is_taken(&name) {
        name.push('_');
    }
    name
}

/// Hands out names, each once. A name that is taken gains `_2`, `_3` and so on.
#[derive(Default)]
pub(crate) struct Names {
    /// Each name in use, with the last suffix tried on it.
    taken: HashMap<String, usize>,
}

impl Names {
    pub(crate) fn is_taken(&self, name: &str) -> bool {
        self.taken.contains_key(name)
    }

    /// The first free name that starts from `wanted`, in at most `longest` bytes.
    pub(crate) fn claim_within(&mut self, wanted: &str, longest: usize) -> String {
        let mut name = wanted.to_owned();
        while self.is_taken(&name) {
            let count = self.taken.entry(wanted.to_owned()).and_modify(|count| *count += 1).or_insert(2);
            let suffix = format!("_{count}");
            name = format!("{}{suffix}", &wanted[..wanted.floor_char_boundary(longest - suffix.len())]);
        }
        self.taken.insert(name.clone(), 1);
        name
    }

    pub(crate) fn claim(&mut self, wanted: &str) -> String {
        self.claim_within(wanted, LONGEST)
    }
}

/// The name that an operation would like.
pub(crate) fn of_operation(operation: &Operation) -> String {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let id = operation.id.as_deref().unwrap_or_default();
    if (1..=LONGEST).contains(&id.len()) && id.chars().all(is_allowed) {
        return id.into();
    }
    let from_summary = || {
        let words = operation.summary.as_deref().unwrap_or_default().trim().to_lowercase();
        squeeze(
            &words.replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && !is_allowed(c), ""),
            is_allowed,
        )
    };
    let is_usable = |name: &String| name.contains(|c: char| c.is_ascii_alphanumeric());
    let mut name = (Some(squeeze(id, is_allowed)).filter(is_usable))
        .or_else(|| Some(from_summary()).filter(is_usable))
        .unwrap_or_else(|| {
            squeeze(&format!("{} {}", operation.method.as_str().to_lowercase(), operation.path), is_allowed)
        });
    name.truncate(LONGEST);
    name.trim_end_matches('_').into()
}

/// Each run of other characters becomes one underscore, and the outer underscores go.
pub(crate) fn squeeze(text: &str, is_allowed: impl Fn(char) -> bool) -> String {
    let runs: Vec<&str> = text.split(|c| !is_allowed(c)).filter(|run| !run.is_empty()).collect();
    runs.join("_").trim_matches('_').into()
}
