//! Adding, moving, copying and removing nodes.

use super::{Needs, Node, Scene, usual};
use crate::{Guid, Kind, Record, Result, Value, error::require, limits, position, record};

/// Fields that say which node this is, to libraries and to instances. A copy is another node.
const IDENTITY: [&str; 9] = [
    "overrideKey",
    "key",
    "componentKey",
    "publishID",
    "publishFile",
    "publishedVersion",
    "sharedSymbolReference",
    "gridRowAnchor",
    "gridColumnAnchor",
];

impl Scene<'_> {
    /// A new node in `parent`, at `index` or in front.
    pub fn create(&mut self, kind: Kind, parent: Node, index: Option<usize>) -> Result<Node> {
        let node = self.add(usual(kind), parent, index)?;
        if kind.is_layer() {
            self.entry_mut(node).is_new = true;
            self.need(node, if kind == Kind::Text { Needs::all() } else { Needs::OUTLINE });
        }
        Ok(node)
    }

    pub(crate) fn add(&mut self, record: Record, parent: Node, index: Option<usize>) -> Result<Node> {
        self.check_parent(Kind::of(&record), parent, 0)?;
        let (guid, place) = (self.document.new_guid(&[]), self.place_in(parent, index, None)?);
        let (node, mut whole) =
            (self.node(guid), record! {"guid": guid, "phase": "CREATED", "parentIndex": place.clone()});
        whole.overlay(&record.with("guid", guid).with("parentIndex", place));
        self.store(node, Some(whole))?;
        self.need_room(Some(parent));
        Ok(node)
    }

    /// Where it stands among its siblings.
    pub fn index(&self, node: Node) -> usize {
        self.document.header(self.guid(node)).map_or(0, |header| self.document.index.rank(header))
    }

    /// Moves `node` into `parent`, ahead of what is at `index`, or in front. Its own coordinates stay.
    pub fn insert(&mut self, node: Node, parent: Node, index: Option<usize>) -> Result<()> {
        if self.attach(node, parent, index)? { self.follow_modes(node) } else { Ok(()) }
    }

    /// Returns whether it may now be in another mode.
    fn attach(&mut self, node: Node, parent: Node, index: Option<usize>) -> Result<bool> {
        self.check_whole(node)?;
        require!(
            node != parent && self.ancestors(parent).all(|above| above != node),
            "{} cannot go inside itself",
            self.describe(node)
        );
        let (inside, depth) = self.stored_subtree(node);
        self.check_parent(self.kind(node), parent, depth)?;
        inside.iter().try_for_each(|&inner| self.check_no_cycle(inner, parent))?;
        let (old, place) = (self.parent(node), self.place_in(parent, index, Some(node))?);
        let (mut record, had_mode) = (self.get(node).with("parentIndex", place), self.has_chosen_mode(node));
        if old != Some(parent) {
            record.retain(|field| !field.ends_with("Anchor"));
        }
        self.store(node, Some(record))?;
        self.need_room(Some(parent));
        self.left(old)?;
        Ok(had_mode || self.has_chosen_mode(node))
    }

    /// Like [`Scene::insert`], but it stays where it is on the page.
    pub fn reparent(&mut self, node: Node, parent: Node, index: Option<usize>) -> Result<()> {
        if self.carry(node, parent, index)? { self.follow_modes(node) } else { Ok(()) }
    }

    /// Like [`Scene::reparent`], but only says whether modes may have changed.
    pub(super) fn carry(&mut self, node: Node, parent: Node, index: Option<usize>) -> Result<bool> {
        let relative = self.absolute(parent).inverse() * self.absolute(node);
        let has_modes = self.attach(node, parent, index)?;
        if self.kind(node).is_layer() {
            self.assign(node, "transform", relative.into())?;
        }
        Ok(has_modes)
    }

    /// Deletes it and all inside it. A component that instances still show moves out of sight instead, as in Figma.
    pub fn remove(&mut self, node: Node) -> Result<()> {
        self.check_whole(node)?;
        require!(self.pages()? != [node], "a document needs one page at least");
        require!(
            !self.get(node)["internalOnly"].is_true(),
            "the hidden page holds variables and deleted components, and stays"
        );
        let parent = self.parent(node);
        let is_doomed = |scene: &Self, guid| {
            [scene.node(guid)].into_iter().chain(scene.ancestors(scene.node(guid))).any(|above| above == node)
        };
        let is_shown = |scene: &Self, master: Node| {
            scene.document.index.instances(scene.guid(master)).any(|instance| !is_doomed(scene, instance))
        };
        // A component that is kept may show another.
        while let Some(master) = self
            .stored_subtree(node)
            .0
            .into_iter()
            .find(|&inner| self.kind(inner) == Kind::Component && is_shown(self, inner))
        {
            let page = self.internal_page()?;
            let place = self.place_in(page, None, None)?;
            self.store(
                master,
                Some(self.get(master).with("parentIndex", place).with("isSoftDeleted", true)),
            )?;
            if master == node {
                return self.left(parent);
            }
        }
        self.stored_subtree(node).0.into_iter().rev().try_for_each(|inner| self.store(inner, None))?;
        self.left(parent)
    }

    /// A copy, just in front of it.
    pub fn duplicate(&mut self, node: Node) -> Result<Node> {
        self.check_whole(node)?;
        self.settle()?;
        self.copy(node, self.parent(node).unwrap_or(node), Some(self.index(node) + 1))
    }

    fn copy(&mut self, node: Node, parent: Node, index: Option<usize>) -> Result<Node> {
        let mut record = self.get(node);
        record.retain(|field| !IDENTITY.contains(&field) || (index.is_none() && field.ends_with("Anchor")));
        let copy = self.add(record, parent, index)?;
        self.stored_children(node)
            .into_iter()
            .try_for_each(|child| self.copy(child, copy, None).map(drop))?;
        // It is laid out already.
        self.entry_mut(copy).needs = Needs::empty();
        Ok(copy)
    }

    /// The hidden page that holds variables, styles and deleted components. It is made if need be.
    pub(crate) fn internal_page(&mut self) -> Result<Node> {
        let found = self.internal_pages().next();
        let hidden = || {
            usual(Kind::Page)
                .with("name", "Internal Only Canvas")
                .with("visible", false)
                .with("internalOnly", true)
        };
        found.map_or_else(|| self.add(hidden(), self.root(), None), Ok)
    }

    pub(crate) fn internal_nodes(&self) -> Vec<Node> {
        self.internal_pages().flat_map(|page| self.stored_children(page)).collect()
    }

    fn internal_pages(&self) -> impl Iterator<Item = Node> {
        self.stored_children(self.root()).into_iter().filter(|&page| self.get(page)["internalOnly"].is_true())
    }

    /// A node and the records below it, each ahead of its children; and how many levels those take.
    pub(crate) fn stored_subtree(&self, node: Node) -> (Vec<Node>, usize) {
        let (mut all, mut level, mut depth) = (vec![node], self.stored_children(node), 0);
        while !level.is_empty() {
            all.extend(&level);
            (level, depth) = (level.iter().flat_map(|&node| self.stored_children(node)).collect(), depth + 1);
        }
        (all, depth)
    }

    /// A group goes with its last child.
    fn left(&mut self, parent: Option<Node>) -> Result<()> {
        match parent {
            Some(group)
                if self.kind(group).is_group()
                    && self.document.index.children(self.guid(group)).is_empty() =>
            {
                self.remove(group)
            }
            _ => {
                self.need_room(parent);
                Ok(())
            }
        }
    }

    pub(crate) fn check_whole(&self, node: Node) -> Result<()> {
        require!(
            !self.is_layer(node),
            "{} is inside an instance; change the component's structure, or hide the layer",
            self.describe(node)
        );
        require!(self.parent(node).is_some(), "{} is not in a page", self.describe(node));
        Ok(())
    }

    fn check_parent(&self, kind: Kind, parent: Node, levels_below: usize) -> Result<()> {
        let holder = self.kind(parent);
        require!(
            !self.is_layer(parent) && holder != Kind::Instance,
            "nothing can be added inside an instance, such as {}; add it to the component",
            self.describe(parent)
        );
        let fits = match kind {
            Kind::Page => holder == Kind::Document,
            Kind::Section => matches!(holder, Kind::Page | Kind::Section),
            Kind::Variable | Kind::Collection => self.get(parent)["internalOnly"].is_true(),
            _ => holder.has_children(),
        };
        require!(fits, "a {} cannot go in {}", kind.name(), self.describe(parent));
        require!(
            self.ancestors(parent).count() + levels_below < limits::DEPTH,
            "layers may be nested {} deep",
            limits::DEPTH
        );
        Ok(())
    }

    /// A `parentIndex` that puts a node ahead of the child at `index`.
    fn place_in(&mut self, parent: Node, index: Option<usize>, moving: Option<Node>) -> Result<Value> {
        let (guid, moving) = (self.guid(parent), moving.map(|node| self.guid(node)));
        let siblings = self.document.index.children(guid);
        let (before, after) =
            siblings.split_at(index.map_or(siblings.len(), |index| index.min(siblings.len())));
        let is_other = |guid: Guid| Some(guid) != moving;
        let neighbours =
            [before.iter().rfind(|it| is_other(it.guid)), after.iter().find(|it| is_other(it.guid))];
        let [before, after] = neighbours.map(|header| header.map(|header| header.position.as_str()));
        if let Some(position) = position::between(before, after) {
            return Ok(record! {"guid": guid, "position": position}.into());
        }
        // Two siblings share a position, so all get new ones.
        let mut last = None;
        for child in self.stored_children(parent) {
            last = position::between(last.as_deref(), None);
            self.store(
                child,
                Some(self.get(child).with("parentIndex", record! {"guid": guid, "position": last.clone()})),
            )?;
        }
        self.place_in(parent, index, moving.map(|guid| self.node(guid)))
    }
}
