//! Dropping the resources that an edit left unused, as Godot does when it saves.

use foldhash::HashSet;
use toolyard_tscn::Value;

use super::{Head, Scene};
use crate::Name;

/// Whether a resource is an external one, and its id.
type Key = (bool, Name);

/// A scene's resources before an edit.
#[derive(Clone, Debug, Default)]
pub(super) struct Start {
    /// Those that nothing used. They stay, since they are none of the edit's business.
    spare: HashSet<Key>,
    count: usize,
}

impl Scene {
    fn key(&self, at: usize) -> Option<Key> {
        match &self.heads[at] {
            Head::External(external) => Some((true, external.id.clone())),
            Head::Internal { id, .. } => Some((false, id.clone())),
            _ => None,
        }
    }

    /// The resources that a section names. One that is only named in a string counts too, which does no harm.
    fn mentions(&self, at: usize) -> impl Iterator<Item = Key> {
        let section = &self.sections()[at];
        section.attributes().iter().chain(section.properties()).flat_map(|entry| {
            let text = entry.text();
            memchr::memmem::find_iter(text.as_bytes(), "Resource").filter_map(move |at| {
                let (id, _) =
                    text[at + "Resource".len()..].trim_start().strip_prefix('(')?.split_once(')')?;
                Some((text[..at].ends_with("Ext"), id.trim().trim_matches('"').into()))
            })
        })
    }

    fn resources(&self) -> impl Iterator<Item = Key> {
        (0..self.heads.len()).filter_map(|at| self.key(at))
    }

    /// How many sections name a sub-resource.
    pub(crate) fn users(&self, id: &str) -> usize {
        (0..self.heads.len()).filter(|&at| self.mentions(at).any(|key| key == (false, id.into()))).count()
    }

    pub(crate) fn begin(mut self) -> Self {
        let used: HashSet<_> = (0..self.heads.len()).flat_map(|at| self.mentions(at)).collect();
        self.start = Start {
            spare: self.resources().filter(|key| !used.contains(key)).collect(),
            count: self.resources().count(),
        };
        self
    }

    pub(crate) fn tidy(&mut self) {
        // A resource is defined ahead of its uses, so one pass from the end finds them all.
        let mut used = self.start.spare.clone();
        for at in (0..self.heads.len()).rev() {
            match self.key(at) {
                Some(key) if !used.contains(&key) => self.remove(at),
                _ => used.extend(self.mentions(at)),
            }
        }
        let count = self.resources().count();
        if count != self.start.count && self.sections()[0].attribute("load_steps").is_some() {
            self.edit(0, |header| header.set_attribute("load_steps", &Value::Int(count as i64 + 1)));
        }
    }
}
