//! Making components and instances.

use foldhash::HashSet;

use crate::{Kind, Node, Record, Result, Scene, error::require, record, scene::usual};

/// Whether an instance has this field from its component. The others say where it stands, or belong to the component alone.
pub(super) fn is_inherited(field: &str) -> bool {
    const STARTS: [&str; 10] = [
        "fill",
        "stroke",
        "border",
        "corner",
        "rectangle",
        "stack",
        "styleIdFor",
        "inherit",
        "grid",
        "background",
    ];
    const OTHERS: [&str; 13] = [
        "size",
        "minSize",
        "maxSize",
        "opacity",
        "blendMode",
        "effects",
        "dashPattern",
        "miterLimit",
        "frameMaskDisabled",
        "layoutGrids",
        "variableConsumptionMap",
        "parameterConsumptionMap",
        "variableModeBySetMap",
    ];
    let is_placement = ["Child", "Positioning", "Anchor", "Span"].iter().any(|sign| field.contains(sign));
    OTHERS.contains(&field) || (!is_placement && STARTS.iter().any(|start| field.starts_with(start)))
}

impl Scene<'_> {
    /// Turns a frame into a component, or puts anything else inside a new one.
    pub fn make_component(&mut self, node: Node) -> Result<Node> {
        self.expect(node, "a layer that can become a component", |kind| {
            kind.is_layer() && kind != Kind::Section
        })?;
        self.check_whole(node)?;
        let other = self
            .stored_subtree(node)
            .0
            .into_iter()
            .chain(self.ancestors(node))
            .find(|&other| self.kind(other) == Kind::Component);
        require!(
            other.is_none(),
            "components cannot be nested, and {} is one already",
            self.describe(other.unwrap_or(node))
        );
        if !matches!(self.kind(node), Kind::Frame | Kind::Group) {
            self.settle()?;
            let component = self.wrap(Kind::Component, &[node])?;
            self.set(component, "name", self.name(node))?;
            self.set_all(
                node,
                &record! {"horizontalConstraint": "STRETCH", "verticalConstraint": "STRETCH"},
            )?;
            return Ok(component);
        }
        let mut record = self.get(node).with("type", Kind::Component.stored());
        if self.kind(node) == Kind::Group {
            record = record.with("resizeToFit", crate::Value::Absent).with("frameMaskDisabled", true);
        }
        self.store(node, Some(record))?;
        Ok(node)
    }

    /// A new instance of `master`, in front in `parent`.
    pub fn instantiate(&mut self, master: Node, parent: Node) -> Result<Node> {
        self.expect(master, "a component", |kind| kind == Kind::Component)?;
        self.settle()?;
        let (source, mut record) = (self.get(master), usual(Kind::Instance));
        source
            .fields()
            .filter(|(field, _)| is_inherited(field))
            .for_each(|(field, value)| record.set(field, value));
        let set = self.parent(master).filter(|&set| self.kind(set) == Kind::ComponentSet);
        record.set("name", self.name(set.unwrap_or(master)));
        record.set("symbolData", record! {"symbolID": self.guid(master), "symbolOverrides": Vec::<Record>::new(), "uniformScaleFactor": 1.0});
        let instance = self.add(record, parent, None)?;
        self.check_no_cycle(instance, parent)?;
        if self.has_chosen_mode(instance) || self.has_chosen_mode(master) {
            self.follow_modes(instance)?;
        }
        Ok(instance)
    }

    /// Fails if `node` shows, at any depth, a component that `parent` is in.
    pub(crate) fn check_no_cycle(&self, node: Node, parent: Node) -> Result<()> {
        let masters = |node: Node| {
            self.document
                .header(self.guid(node))
                .into_iter()
                .flat_map(|header| header.masters.iter().filter_map(|&guid| self.existing(guid)))
        };
        let mut left: Vec<_> = masters(node).collect();
        if left.is_empty() && self.kind(node) != Kind::Component {
            return Ok(());
        }
        let around: Vec<_> = [parent]
            .into_iter()
            .chain(self.ancestors(parent))
            .filter(|&above| self.kind(above) == Kind::Component)
            .collect();
        require!(
            around.is_empty() || self.kind(node) != Kind::Component,
            "components cannot be nested; use an instance of {}",
            self.describe(node)
        );
        let mut seen = HashSet::default();
        while let Some(master) = left.pop().filter(|_| !around.is_empty()) {
            require!(
                !around.contains(&master),
                "{} cannot contain an instance of itself",
                self.describe(master)
            );
            if seen.insert(master) {
                left.extend(self.stored_subtree(master).0.into_iter().flat_map(masters));
            }
        }
        Ok(())
    }
}
