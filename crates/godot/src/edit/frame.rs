//! A tree in which some nodes are about to move, and what that does to the paths that lead to them.

use foldhash::HashMap;
use toolyard_tscn::Value;

use crate::{
    Name, Tree,
    node_path::{self, Shift, is_within, join, relative, walk},
};

pub(super) struct Frame {
    pub(super) tree: Tree,
    /// Each node that moves, by its path.
    pub(super) shifts: HashMap<Name, Shift>,
    /// The nodes that answer to `%Name`, each with the root of the scene in which it does.
    uniques: Vec<(Name, Name)>,
}

/// What becomes of a path.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Fate {
    Same,
    To(Name),
    Gone,
}

impl Frame {
    pub(super) fn new(tree: Tree, shifts: Vec<Shift>) -> Self {
        let shifts = shifts.into_iter().map(|shift| (shift.0.clone(), shift)).collect();
        let unique = tree.iter().filter(|(_, placed)| {
            placed.get("unique_name_in_owner").is_some_and(|(flag, _)| flag == Value::Bool(true))
        });
        Self {
            uniques: unique.map(|(path, placed)| (path.clone(), placed.origin().mount.clone())).collect(),
            tree,
            shifts,
        }
    }

    /// Whether a node besides the one at `path` answers to `%name` in the outermost scene.
    pub(super) fn has_other_unique(&self, path: &str, name: &str) -> bool {
        self.uniques
            .iter()
            .any(|(other, owner)| owner.is_empty() && other != path && node_path::name(other) == name)
    }

    /// Whether a path leads from `base` to a node that is there, and will still have to.
    pub(super) fn is_live(&self, base: &str, text: &str) -> bool {
        let target = self.find(base, text.split(':').next().unwrap_or_default());
        self.mapped(base).is_some() && target.is_some_and(|target| self.tree.contains_key(&target))
    }

    /// Where the node at `path` will be.
    pub(super) fn mapped(&self, path: &str) -> Option<Name> {
        // The innermost first: one instance of a scene may sit below a node of another.
        node_path::shifted(path, node_path::ancestors(path).filter_map(|above| self.shifts.get(above)))
    }

    /// Where `steps` lead from `base` now. `None` for a path from the game's root, which a scene cannot know.
    pub(super) fn find(&self, base: &str, steps: &str) -> Option<Name> {
        let step = |at: Name, step: &str| {
            let Some(name) = step.strip_prefix('%') else { return Some(walk(&at, step)) };
            let named = self
                .uniques
                .iter()
                .filter(|(path, owner)| node_path::name(path) == name && is_within(&at, owner));
            named.max_by_key(|(_, owner)| owner.len()).map(|(path, _)| path.clone())
        };
        steps.split('/').try_fold(base.into(), step).filter(|_| !steps.starts_with('/'))
    }

    /// What becomes of a path, with any `:property`, that starts at `base`.
    pub(super) fn fate(&self, base: &str, text: &str) -> Fate {
        let (steps, properties) = text.split_at(text.find(':').unwrap_or(text.len()));
        if self.mapped(base).is_none() || self.find(base, steps).is_none() {
            return Fate::Same;
        }
        match self.respelled(base, steps) {
            Some(new) if new == steps => Fate::Same,
            Some(new) => Fate::To(format!("{new}{properties}").into()),
            None => Fate::Gone,
        }
    }

    fn respelled(&self, base: &str, steps: &str) -> Option<Name> {
        let (from, target) = (self.mapped(base)?, self.mapped(&self.find(base, steps)?)?);
        let Some(sign) = steps.rfind('%') else {
            return Some(if walk(&from, steps) == target { steps.into() } else { relative(&from, &target) });
        };
        let (head, rest) = steps.split_at(sign + steps[sign..].find('/').unwrap_or(steps.len() - sign));
        let (Some(anchor), Some(before)) =
            (self.mapped(&self.find(base, head)?), self.respelled(base, steps[..sign].trim_end_matches('/')))
        else {
            return Some(relative(&from, &target));
        };
        let rest = if walk(&anchor, rest) == target {
            rest.trim_start_matches('/').into()
        } else {
            relative(&anchor, &target)
        };
        Some(join(&join(&before, &format!("%{}", node_path::name(&anchor))), &rest))
    }
}
