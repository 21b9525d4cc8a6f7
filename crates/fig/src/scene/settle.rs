//! Bringing everything in step with the edits, and writing it to the document.

use std::collections::BTreeSet;

use super::{Needs, Node, Scene};
use crate::{Error, Kind, Record, Result, limits};

impl Scene<'_> {
    /// Lays out, shapes and redraws what the edits so far have reached, instances included.
    pub fn settle(&mut self) -> Result<()> {
        // Each round goes one component further out.
        for _ in 0..=limits::DEPTH {
            while let Some((_, node)) = self.pending.pop_last() {
                self.update(node)?;
            }
            self.write()?;
            if self.changed_masters.is_empty() {
                self.changed_texts.clear();
                return Ok(());
            }
            self.refresh_instances()?;
        }
        Err(Error::Invalid("a component contains an instance of itself".into()))
    }

    /// Settles, and makes the transaction one step of the document's history. Returns the fonts
    /// that were missing, for which Inter stood in.
    pub fn commit(mut self) -> Result<BTreeSet<String>> {
        self.settle()?;
        self.document.keep(std::mem::take(&mut self.step));
        Ok(self.substituted.take())
    }

    fn update(&mut self, node: Node) -> Result<()> {
        let needs = self.entry(node).needs;
        match needs {
            _ if needs.is_empty() || self.document.header(self.guid(node)).is_none() => Ok(()),
            Needs::OUTLINE => {
                self.entry_mut(node).needs = Needs::empty();
                self.entry_mut(node).is_new = false;
                self.redraw(node)
            }
            _ if self.waits_for_parent(node) => Ok(()),
            _ => self.lay_out(node),
        }
    }

    /// A parent that is to be laid out will place it, and knows how much room there is.
    fn waits_for_parent(&self, node: Node) -> bool {
        let is_due = self.parent(node).is_some_and(|parent| self.entry(parent).needs.contains(Needs::LAYOUT));
        is_due && self.is_in_flow(node) && self.get(node).is_visible() && !self.kind(node).is_group()
    }

    fn write(&mut self) -> Result<()> {
        let (layers, _): (Vec<_>, Vec<_>) = self.unwritten.iter().partition(|&&node| self.is_layer(node));
        self.keep_derived(&layers)?;
        for node in std::mem::take(&mut self.unwritten) {
            if !self.is_layer(node) && self.document.header(self.guid(node)).is_some() {
                self.store(node, Some(self.get(node)))?;
            }
        }
        Ok(())
    }

    /// Writes a node through to the document, or with `None` deletes it.
    pub(crate) fn store(&mut self, node: Node, record: Option<Record>) -> Result<()> {
        let guid = self.guid(node);
        let new_parent =
            record.as_ref().and_then(|record| self.existing(record["parentIndex"]["guid"].guid()?));
        let old_parent = self.parent(node).filter(|&old| Some(old) != new_parent);
        let around = old_parent
            .into_iter()
            .chain(new_parent)
            .flat_map(|parent| [parent].into_iter().chain(self.ancestors(parent)));
        let masters: Vec<_> =
            around.chain([node]).filter(|&master| self.kind(master) == Kind::Component).collect();
        for master in masters {
            self.note_master_change(master, guid, record.as_ref());
        }
        self.document.put(guid, record.as_ref(), &mut self.step)?;
        let mut entry = self.entry_mut(node);
        if entry.record.is_none() {
            entry.settled = record.as_ref().map(Record::size).unwrap_or_default();
        }
        entry.record = record;
        Ok(())
    }
}
