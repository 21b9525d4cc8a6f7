//! Finding nodes, their children and a component's instances without decoding anything.

use std::{collections::BTreeSet, sync::Arc};

use foldhash::HashMap;
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::Slot;
use crate::{Error, Guid, Kind, Record, Result, error::damaged, limits};

/// What is known of every node at all times.
#[derive(Debug, PartialEq)]
pub(crate) struct Header {
    pub(crate) guid: Guid,
    pub(crate) parent: Option<Guid>,
    pub(crate) position: SmolStr,
    pub(crate) kind: Kind,
    pub(crate) name: SmolStr,
    /// A record that only says that its node was deleted.
    is_removed: bool,
    /// The components that it shows: its own, and any swapped in below.
    pub(crate) masters: SmallVec<[Guid; 1]>,
}

impl Header {
    /// The fields that it is made from.
    pub(super) const FIELDS: &[(&str, &[&str])] = &[
        (
            "NodeChange",
            &[
                "guid",
                "phase",
                "parentIndex",
                "type",
                "name",
                "resizeToFit",
                "isStateGroup",
                "stackMode",
                "symbolData",
                "overriddenSymbolID",
                "componentPropAssignments",
            ],
        ),
        ("ComponentPropValue", &["guidValue"]),
        ("VariableAnyValue", &["symbolIdValue"]),
    ];

    pub(super) fn of(record: &Record) -> Self {
        let mut masters = SmallVec::<[Guid; 1]>::new();
        for field in ["symbolData", "componentPropAssignments"] {
            record[field].visit(&mut |name, value| match name {
                "symbolID" | "overriddenSymbolID" | "guidValue" => masters.extend(value.guid()),
                "symbolIdValue" => masters.extend(value["guid"].guid()),
                _ => {}
            });
        }
        Self {
            guid: record["guid"].guid().unwrap_or(Guid::NONE),
            parent: record["parentIndex"]["guid"].guid(),
            position: record["parentIndex"]["position"].text().into(),
            kind: Kind::of(record),
            name: record["name"].text().into(),
            is_removed: record["phase"].text() == "REMOVED",
            masters,
        }
    }

    fn order(&self) -> (&str, Guid) {
        (&self.position, self.guid)
    }
}

#[derive(Default)]
pub(crate) struct Index {
    slots: HashMap<Guid, usize>,
    /// In their order, back to front.
    children: HashMap<Guid, Vec<Arc<Header>>>,
    /// Each component with each instance that shows it.
    instances: BTreeSet<(Guid, Guid)>,
    pub(crate) root: Guid,
}

impl Index {
    pub(super) fn new(slots: &[Option<Slot>]) -> Result<Self> {
        let mut index = Self::default();
        let headers = || {
            slots
                .iter()
                .flatten()
                .map(|slot| &slot.header)
                .enumerate()
                .filter(|(_, header)| !header.is_removed)
        };
        index.slots = headers().map(|(at, header)| (header.guid, at)).collect();
        // Of two records with one id, the later counts. The other is kept, and not shown.
        for (_, header) in headers().filter(|(at, header)| index.slots[&header.guid] == *at) {
            header
                .parent
                .into_iter()
                .for_each(|parent| index.children.entry(parent).or_default().push(Arc::clone(header)));
            index.instances.extend(header.masters.iter().map(|&master| (master, header.guid)));
        }
        index
            .children
            .values_mut()
            .for_each(|children| children.sort_unstable_by(|a, b| a.order().cmp(&b.order())));
        let root = headers().find(|(_, header)| header.kind == Kind::Document);
        index.root = root.ok_or_else(|| damaged("it has no DOCUMENT node"))?.1.guid;
        index.check_tree(slots)?;
        Ok(index)
    }

    /// Every node must hang, not too deeply, from one that has no parent in the file.
    fn check_tree(&self, slots: &[Option<Slot>]) -> Result<()> {
        let header = |at: &usize| slots[*at].as_ref().map(|slot| &slot.header);
        let is_top =
            |header: &&Arc<Header>| header.parent.is_none_or(|parent| !self.slots.contains_key(&parent));
        let (mut level, mut reached): (Vec<_>, _) =
            (self.slots.values().filter_map(header).filter(is_top).collect(), 0);
        for _ in 0..=limits::DEPTH {
            reached += level.len();
            level = level.iter().flat_map(|header| self.children(header.guid)).collect();
        }
        if !level.is_empty() {
            return Err(Error::TooLarge(format!("its layers are nested more than {} deep", limits::DEPTH)));
        }
        if reached < self.slots.len() {
            let parent = |guid: &Guid| header(self.slots.get(guid)?)?.parent;
            let looping = self
                .slots
                .keys()
                .filter_map(|&guid| std::iter::successors(Some(guid), parent).nth(2 * limits::DEPTH))
                .min();
            return Err(damaged(format!(
                "it has a parent cycle, at or below node {}",
                looping.unwrap_or_default()
            )));
        }
        Ok(())
    }

    pub(super) fn len(&self) -> usize {
        self.slots.len()
    }

    pub(super) fn slot(&self, guid: Guid) -> Option<usize> {
        self.slots.get(&guid).copied()
    }

    pub(crate) fn children(&self, parent: Guid) -> &[Arc<Header>] {
        self.children.get(&parent).map_or(&[], Vec::as_slice)
    }

    /// Where a node stands among its siblings, or would.
    pub(crate) fn rank(&self, header: &Header) -> usize {
        header.parent.map_or(0, |parent| {
            self.children(parent).partition_point(|sibling| sibling.order() < header.order())
        })
    }

    pub(crate) fn instances(&self, master: Guid) -> impl Iterator<Item = Guid> {
        self.instances.range((master, Guid(0, 0))..=(master, Guid::NONE)).map(|(_, instance)| *instance)
    }

    pub(super) fn replace(&mut self, at: usize, old: Option<&Arc<Header>>, new: Option<&Arc<Header>>) {
        if old == new {
            return;
        }
        if let Some(old) = old {
            let rank = self.rank(old);
            old.parent
                .and_then(|parent| self.children.get_mut(&parent))
                .map(|siblings| siblings.remove(rank));
            for &master in &old.masters {
                self.instances.remove(&(master, old.guid));
            }
            self.slots.remove(&old.guid);
        }
        if let Some(new) = new {
            let rank = self.rank(new);
            new.parent
                .into_iter()
                .for_each(|parent| self.children.entry(parent).or_default().insert(rank, Arc::clone(new)));
            self.instances.extend(new.masters.iter().map(|&master| (master, new.guid)));
            self.slots.insert(new.guid, at);
        }
    }
}
