//! Carrying an edit of a component to its instances.

use std::collections::BTreeMap;

use foldhash::HashSet;
use kurbo::Size;

use super::{components::is_inherited, key_of, overrides::DERIVED, path_of};
use crate::{Axis, Guid, Kind, Node, Record, Result, Scene, Value, layout::is_near, scene::Needs};

/// How a component has changed since its instances last followed it.
pub(crate) struct MasterChange {
    before: Record,
    /// Whether what was derived for its instances may be out of date.
    has_moved: bool,
}

/// The fields in which two records differ.
fn differences<'r>(old: &'r Record, new: &'r Record) -> impl Iterator<Item = &'r str> {
    let changed = new.fields().filter(|(field, value)| old[field] != **value);
    changed.chain(old.fields().filter(|(field, _)| new[field].is_absent())).map(|(field, _)| field)
}

impl Scene<'_> {
    /// Notes that the node `guid`, which is `master` or inside it, is about to be written.
    pub(crate) fn note_master_change(&mut self, master: Node, guid: Guid, new: Option<&Record>) {
        let own = self.guid(master);
        if self.document.index.instances(own).next().is_none()
            || self.changed_masters.get(&own).is_some_and(|change| change.has_moved)
        {
            return;
        }
        let has_moved = self.document.record(guid).zip(new).is_none_or(|(old, new)| {
            differences(&old, new).any(|field| match field {
                "transform" | "parentIndex" | "visible" => guid != own,
                "symbolData" | "derivedSymbolData" | "fillGeometry" | "strokeGeometry" => true,
                _ => Needs::after(field, new) != (Needs::empty(), false),
            })
        });
        self.change_of(own).has_moved |= has_moved;
    }

    fn change_of(&mut self, master: Guid) -> &mut MasterChange {
        self.changed_masters.entry(master).or_insert_with(|| MasterChange {
            before: self.document.record(master).unwrap_or_default(),
            has_moved: false,
        })
    }

    pub(crate) fn refresh_instances(&mut self) -> Result<()> {
        let mut instances = BTreeMap::<Guid, bool>::new();
        for (guid, MasterChange { before, has_moved }) in std::mem::take(&mut self.changed_masters) {
            let Some(master) = self.existing(guid) else { continue };
            let now = self.get(master);
            let changed: Vec<_> =
                differences(&before, &now).filter(|&field| is_inherited(field) || field == "name").collect();
            for guid in self.document.index.instances(guid).collect::<Vec<_>>() {
                let instance = self.node(guid);
                if self.master_of(instance) == Some(master) {
                    self.inherit(instance, &before, &now, &changed)?;
                }
                *instances.entry(guid).or_default() |= has_moved;
            }
        }
        for (guid, has_moved) in instances {
            let instance = self.node(guid);
            self.entry_mut(instance).layers = None;
            if has_moved {
                self.derive_afresh(instance)?;
            }
            self.note_change_within(instance, has_moved);
        }
        Ok(())
    }

    /// Has the instances of the component around `node` follow it, though its record may be the same.
    pub(crate) fn note_change_within(&mut self, node: Node, has_moved: bool) {
        let master = [node]
            .into_iter()
            .chain(self.ancestors(node))
            .find(|&outer| self.kind(outer) == Kind::Component)
            .map(|outer| self.guid(outer));
        if let Some(master) = master.filter(|&master| self.document.index.instances(master).next().is_some())
        {
            self.change_of(master).has_moved |= has_moved;
        }
    }

    /// An instance's own fields are copies of its component's.
    fn inherit(&mut self, instance: Node, before: &Record, now: &Record, changed: &[&str]) -> Result<()> {
        let record = self.get(instance);
        let is_own = |patch: &&Record| matches!(path_of(patch)[..], [only] if only == key_of(now) || Some(only) == now["guid"].guid());
        let overridden: HashSet<_> = record["symbolData"]["symbolOverrides"]
            .records()
            .filter(is_own)
            .flat_map(Record::fields)
            .map(|(field, _)| field)
            .collect();
        let is_alike = record.size() == before.size()
            && overridden.iter().all(|field| Needs::after(field, now).0.is_empty());
        // Each side follows for itself, while it is the component's.
        let [width, height] = Axis::BOTH.map(|axis| {
            axis.of(if is_near(axis.of(record.size()), axis.of(before.size())) {
                now.size()
            } else {
                record.size()
            })
        });
        if overridden.contains("size") {
            self.assign(instance, "size", Size::new(width, height).into())?;
        }
        self.derive(instance, "size", Size::new(width, height))?;
        for &field in changed.iter().filter(|&&field| field != "size" && !overridden.contains(field)) {
            let follows = match field {
                "name" => record[field] == before[field],
                "fillGeometry" | "strokeGeometry" => is_alike,
                _ => true,
            };
            if follows {
                self.derive(instance, field, &now[field])?;
                self.need(instance, if is_alike { Needs::empty() } else { Needs::after(field, &record).0 });
            }
        }
        if self.get(instance).size() != record.size() {
            self.entry_mut(instance).settled = now.size();
            self.need_room(self.parent(instance));
        }
        self.follow_bindings(instance)
    }

    /// Lays an instance out again, starting from its component.
    pub(crate) fn derive_afresh(&mut self, instance: Node) -> Result<()> {
        self.entry_mut(instance).layers = None;
        let (record, Some(master)) = (self.get(instance), self.master_of(instance)) else { return Ok(()) };
        let (data, size) = (
            &record["symbolData"],
            self.get(master).size() * record["symbolData"]["uniformScaleFactor"].or(1.0),
        );
        let patches =
            [&data["symbolOverrides"], &record["derivedSymbolData"], &record["componentPropAssignments"]];
        if record.size() == size
            && !self.has_chosen_mode(instance)
            && patches.iter().all(|patches| patches.list().is_empty())
        {
            return Ok(());
        }
        for node in self.descendants(instance, |_| true)? {
            self.start_afresh(node)?;
        }
        self.entry_mut(instance).settled = size;
        self.need(instance, Needs::LAYOUT);
        Ok(())
    }

    fn start_afresh(&mut self, node: Node) -> Result<()> {
        let layer = self
            .entry(node)
            .layer
            .as_ref()
            .map(|layer| (layer.inherited.clone(), layer.overridden.clone(), layer.scope.scale));
        let (Some((inherited, overridden, scale)), record) = (layer, self.get(node)) else { return Ok(()) };
        let is_text = self.kind(node) == Kind::Text;
        // Glyphs that Figma made are better than ours, while they last.
        let has_own_glyphs = is_text
            && ["derivedTextData", "textData"].iter().any(|&field| record[field] != overridden[field]);
        let edited = self.changed_texts.get(&self.guid(node)).copied().unwrap_or_default();
        let keeps_glyphs = has_own_glyphs && !edited.contains(Needs::GLYPHS);
        for field in
            DERIVED.into_iter().filter(|&field| field != "effects" && (field == "transform" || !keeps_glyphs))
        {
            self.derive(node, field, Value::from(&overridden[field]))?;
        }
        let swapped = self
            .master_of(node)
            .filter(|_| overridden["overriddenSymbolID"] != inherited["overriddenSymbolID"]);
        self.entry_mut(node).settled = match swapped {
            Some(master) => self.get(master).size(),
            None if keeps_glyphs => record.size(),
            None => inherited.size(),
        };
        let mut needs = if (scale - 1.0).abs() > 1e-6 { Needs::all() } else { Needs::empty() };
        let mut moves = keeps_glyphs;
        for (own, parents) in
            differences(&inherited, &overridden).map(|field| Needs::after(field, &overridden))
        {
            (needs, moves) = (needs | own, moves || parents);
        }
        needs.set(Needs::LAYOUT, needs.contains(Needs::LAYOUT) || swapped.is_some() || has_own_glyphs);
        needs.set(
            Needs::GLYPHS,
            is_text && !keeps_glyphs && (has_own_glyphs || needs.contains(Needs::GLYPHS)),
        );
        self.need(node, if keeps_glyphs && self.get(node).size() == record.size() { edited } else { needs });
        self.need_room(self.parent(node).filter(|_| moves));
        Ok(())
    }
}
