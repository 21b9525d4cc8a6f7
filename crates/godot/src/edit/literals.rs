//! Keeping `$Path`, `%Name` and `get_node("Path")` right in scripts when a node is renamed, moved or removed.
//!
//! A script may run on several nodes. A literal is rewritten only if all that it finds a node from agree on its new text.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;
use toolyard_gdscript::{NodeLiteral, Script};

use super::frame::{Fate, Frame};
use crate::{Link, Name, Remark, Result, View};

/// New paths by script and old path.
pub(super) type Rewrites = BTreeMap<Name, BTreeMap<Name, Name>>;
/// What each node that runs a literal needs it to become, by script and path.
type Votes = BTreeMap<(Name, Name), (u32, Vec<Fate>)>;

impl View {
    /// Adds the votes of one scene's nodes, and returns the scripts there that cannot be rewritten.
    fn vote(&self, frame: &Frame, votes: &mut Votes) -> BTreeSet<Name> {
        let mut unread = BTreeSet::new();
        for (path, placed) in frame
            .tree
            .iter()
            .filter(|(path, placed)| frame.mapped(path).is_some() && placed.get("script").is_some())
        {
            let object = self.object(placed);
            unread.extend(object.unread);
            for source in &object.scripts {
                for literal in source.script.node_literals.iter().filter(|literal| literal.is_own) {
                    let fate = frame.fate(path, &literal.path);
                    if fate != Fate::Same || frame.is_live(path, &literal.path) {
                        let (_, fates) = votes
                            .entry((source.path.clone(), literal.path.clone()))
                            .or_insert((literal.line, Vec::new()));
                        fates.extend(Some(fate).filter(|fate| !fates.contains(fate)));
                    }
                }
            }
        }
        unread
    }

    pub(super) fn plan_literals(
        &self,
        frames: &[(Name, Frame)],
        names: &HashSet<&str>,
        remarks: &mut Vec<Remark>,
    ) -> Result<Rewrites> {
        let (mut votes, mut rewrites) = (Votes::new(), Rewrites::new());
        let unread: BTreeSet<_> = frames.iter().flat_map(|(_, frame)| self.vote(frame, &mut votes)).collect();
        votes.retain(|_, (_, fates)| *fates != [Fate::Same]);
        let (scripts, mut others): (Vec<_>, _) =
            (votes.keys().map(|(script, _)| script.clone()).collect(), Votes::new());
        let runs = |link| matches!(link, Link::SceneInstance | Link::ScriptAttachment | Link::Extends);
        for path in if scripts.is_empty() { BTreeSet::new() } else { self.scenes_using(&scripts, runs) } {
            if let Some(scene) = self
                .find_scene(&path)
                .filter(|_| frames.binary_search_by(|(done, _)| done.cmp(&path)).is_err())
            {
                self.vote(&Frame::new(self.tree(&scene)?, Vec::new()), &mut others);
            }
        }
        for (key, (line, fates)) in votes {
            let (script, old) = &key;
            let is_built_in = crate::Kind::of(script) != crate::Kind::Script;
            let why = match &fates[..] {
                [Fate::Gone] => "leads to a node that was removed".into(),
                [Fate::To(new)] if is_built_in => format!("in a built-in script must become `{new}`"),
                [Fate::To(new)] if others.contains_key(&key) => format!(
                    "must become `{new}` here, but other scenes that run this script need it as it is"
                ),
                [Fate::To(new)] => {
                    rewrites.entry(script.clone()).or_default().insert(old.clone(), new.clone());
                    continue;
                }
                _ => "no longer leads to its node from all the nodes that run this script".into(),
            };
            remarks.push(Remark::new(script, if is_built_in { 0 } else { line }, format!("`{old}` {why}")));
        }
        remarks.extend(self.mentions(names, &unread.into_iter().collect::<Vec<_>>()));
        Ok(rewrites)
    }

    /// The places that may mean a node with one of these names, and where we cannot tell.
    fn mentions(&self, names: &HashSet<&str>, unread: &[Name]) -> Vec<Remark> {
        let remarks = |file: &str, line, path: &str| {
            let named: BTreeSet<_> =
                path.split(['/', '%', ':']).filter(|step| names.contains(step)).collect();
            named
                .into_iter()
                .map(|name| Remark::new(file, line, format!("this may mean the node `{name}`; check it")))
                .collect::<Vec<_>>()
        };
        let is_doubtful = |literal: &&NodeLiteral| !literal.is_own || literal.path.starts_with('/');
        let mut found = Vec::new();
        for (path, script) in self.index().files.iter().filter_map(|file| Some((&file.path, file.script()?)))
        {
            let doubtful = script.node_literals.iter().filter(is_doubtful);
            found.extend(doubtful.flat_map(|literal| remarks(path, literal.line, &literal.path)));
        }
        for file in unread.iter().filter_map(|path| self.find(path).ok()?) {
            for (line, text) in (1..).zip(file.text.as_deref().unwrap_or_default().lines()) {
                found.extend(remarks(
                    &file.path,
                    line,
                    &text.split('"').skip(1).step_by(2).collect::<Vec<_>>().join("/"),
                ));
            }
        }
        found
    }

    pub(super) fn remark_on_mentions(&mut self, name: &str) {
        self.remarks.extend(self.mentions(&HashSet::from_iter([name]), &[]));
    }

    pub(super) fn rewrite_literals(&mut self, rewrites: Rewrites) -> Result<()> {
        for (path, paths) in rewrites {
            let mut text = self.drafted_text(&path)?;
            let mut literals = Script::parse(&text).node_literals;
            literals.sort_by_key(|literal| std::cmp::Reverse(literal.span.start));
            for (literal, new) in literals
                .iter()
                .filter(|literal| literal.is_own)
                .filter_map(|literal| Some((literal, paths.get(&literal.path)?)))
            {
                text.replace_range(literal.span.clone(), &literal.respelled(&text, new));
            }
            self.write(&path, text.into())?;
        }
        Ok(())
    }
}
