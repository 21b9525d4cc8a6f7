//! Choosing operations by tag, method and path.

use std::str::FromStr;

use globset::{GlobBuilder, GlobMatcher};
use http::Method;
use toolyard_openapi::Operation;

/// Which operations get a tool: those that match one of each list that is not empty.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Tags, in any letter case.
    pub tags: Vec<String>,
    /// Methods.
    pub methods: Vec<Method>,
    /// Patterns for the path.
    pub paths: Vec<PathPattern>,
}

/// A path as the document has it, in which `*` stands for part of one segment and `**` for any number of them.
#[derive(Clone, Debug)]
pub struct PathPattern {
    text: String,
    matcher: GlobMatcher,
}

impl FromStr for PathPattern {
    type Err = globset::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        // Braces are a parameter here, not a choice.
        let pattern = text.split('*').map(globset::escape).collect::<Vec<_>>().join("*");
        let glob = GlobBuilder::new(&pattern).literal_separator(true).backslash_escape(false).build()?;
        Ok(Self { text: text.into(), matcher: glob.compile_matcher() })
    }
}

impl PathPattern {
    fn matches(&self, operation: &Operation) -> bool {
        self.matcher.is_match(operation.path.as_str())
            || self.text.strip_suffix("/**") == Some(&operation.path)
    }
}

fn has_tag(operation: &Operation, tag: &str) -> bool {
    operation.tags().any(|own| own.to_lowercase() == tag.to_lowercase())
}

impl Filter {
    pub(crate) fn keeps(&self, operation: &Operation) -> bool {
        (self.tags.is_empty() || self.tags.iter().any(|tag| has_tag(operation, tag)))
            && (self.methods.is_empty() || self.methods.contains(&operation.method))
            && (self.paths.is_empty() || self.paths.iter().any(|path| path.matches(operation)))
    }

    /// What is wrong if a part of it matches nothing, as a misspelling would.
    pub(crate) fn fault<'o>(&self, all: &(impl Iterator<Item = &'o Operation> + Clone)) -> Option<String> {
        if let Some(tag) = self.tags.iter().find(|tag| !all.clone().any(|one| has_tag(one, tag))) {
            let known: std::collections::BTreeSet<_> = all.clone().flat_map(Operation::tags).collect();
            let known: Vec<_> = known.into_iter().collect();
            return Some(format!(
                "--tags: no operation has the tag {tag}; the tags are [{}]",
                known.join(", ")
            ));
        }
        if let Some(path) = self.paths.iter().find(|path| !all.clone().any(|one| path.matches(one))) {
            return Some(format!("--paths: no operation's path matches {}", path.text));
        }
        if let Some(method) =
            self.methods.iter().find(|method| !all.clone().any(|one| one.method == **method))
        {
            return Some(format!("--methods: no operation has the method {method}"));
        }
        let is_set = !(self.tags.is_empty() && self.methods.is_empty() && self.paths.is_empty());
        let is_empty = is_set && !all.clone().any(|one| self.keeps(one));
        is_empty.then(|| "no operation matches --tags, --methods and --paths together".into())
    }
}
