//! Putting nodes inside a new one, and taking them out again.

use kurbo::Affine;

use super::{Node, Scene, usual};
use crate::{Kind, Result, error::require};

impl Scene<'_> {
    /// Puts `nodes` in a new node of this kind, where the frontmost of them was. They keep their order and their places on the page.
    pub fn wrap(&mut self, kind: Kind, nodes: &[Node]) -> Result<Node> {
        let nodes = self.in_paint_order(nodes)?;
        let front = nodes[nodes.len() - 1];
        let parent = self.parent(front).unwrap_or(front);
        let into_parent = self.absolute(parent).inverse();
        let boxes = nodes.iter().map(|&node| {
            (into_parent * self.absolute(node)).transform_rect_bbox(self.get(node).size().to_rect())
        });
        let bounds = boxes.reduce(|a, b| a.union(b)).unwrap_or_default();
        let record = usual(kind)
            .with("size", bounds.size())
            .with("transform", Affine::translate(bounds.origin().to_vec2()));
        let wrapper = self.add(record, parent, Some(self.index(front) + 1))?;
        if nodes.iter().all(|&node| self.is_in_flow(node) == self.is_in_flow(front)) {
            self.take_role(wrapper, front, nodes.len() == 1)?;
        }
        nodes.into_iter().try_for_each(|node| self.carry(node, wrapper, None).map(drop))?;
        Ok(wrapper)
    }

    /// Puts a group's or a frame's children in its place, and returns them.
    pub fn ungroup(&mut self, node: Node) -> Result<Vec<Node>> {
        self.expect(node, "a group or a frame", |kind| {
            kind.is_group() || matches!(kind, Kind::Frame | Kind::Section)
        })?;
        self.check_whole(node)?;
        let (parent, children) = (self.parent(node).unwrap_or(node), self.stored_children(node));
        let (group, mut in_other_modes) = (self.get(node), Vec::new());
        for &child in &children {
            // What the group did to its children stays with them.
            let own = self.get(child);
            self.assign(child, "opacity", (own["opacity"].or(1.0) * group["opacity"].or(1.0)).into())?;
            self.assign(child, "visible", (own.is_visible() && group.is_visible()).into())?;
            self.assign(child, "stackPositioning", group["stackPositioning"].clone())?;
            in_other_modes.extend(self.carry(child, parent, Some(self.index(node)))?.then_some(child));
        }
        if self.existing(self.guid(node)).is_some() {
            self.remove(node)?;
        }
        in_other_modes.into_iter().try_for_each(|child| self.follow_modes(child))?;
        Ok(children)
    }

    /// Distinct layers of one page, none inside another, back to front.
    pub(crate) fn in_paint_order(&self, nodes: &[Node]) -> Result<Vec<Node>> {
        require!(!nodes.is_empty(), "name one node at least");
        let all: foldhash::HashSet<_> = nodes.iter().copied().collect();
        for &node in nodes {
            self.expect(node, "a layer", Kind::is_layer)?;
            self.check_whole(node)?;
            require!(self.page_of(node) == self.page_of(nodes[0]), "the nodes are on different pages");
            require!(
                self.ancestors(node).all(|above| !all.contains(&above)),
                "{} is inside another of the nodes",
                self.describe(node)
            );
        }
        let mut nodes: Vec<_> = all.into_iter().collect();
        nodes.sort_by_cached_key(|&node| self.paint_order(node));
        Ok(nodes)
    }

    /// A key that sorts nodes back to front.
    pub fn paint_order(&self, node: Node) -> Vec<usize> {
        let mut path: Vec<_> =
            [node].into_iter().chain(self.ancestors(node)).map(|node| self.index(node)).collect();
        path.reverse();
        path
    }

    /// Has `new` stand in its parent's layout as `old` does: absolute or in a cell, and with `sizes` filling too.
    pub fn take_role(&mut self, new: Node, old: Node, sizes: bool) -> Result<()> {
        let mut role = self.get(old);
        let is_role = |field: &str| {
            ["Positioning", "Anchor", "Span", "Constraint"].iter().any(|end| field.ends_with(end))
        };
        role.retain(|field| {
            (is_role(field) || (sizes && field.contains("Child"))) && self.get(new)[field].is_absent()
        });
        self.set_all(new, &role)
    }
}
