//! One transaction on a document: the nodes that it has reached, and how to read them.

mod edit;
mod grouping;
mod placement;
mod settle;
mod styles;
mod tree;
mod usual;

use std::{
    cell::{Ref, RefCell, RefMut},
    collections::{BTreeSet, VecDeque},
    rc::Rc,
};

use foldhash::HashMap;
use kurbo::{BezPath, Size};
use smol_str::SmolStr;

pub(crate) use self::{edit::Needs, usual::usual};
use crate::{
    Document, Error, Fonts, Guid, Kind, NodeId, Record, Result,
    document::Step,
    instance::{Layer, MasterChange},
    layout::Measures,
    limits,
    text::Shaped,
};

/// Records that a skimming scene keeps decoded: enough for the components and ancestors that it comes back to.
const SKIMMED: usize = 4096;

/// A node in a [`Scene`], or a layer inside an instance. It means nothing in another scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Node(u32);

/// A transaction. Edits take effect at once; what follows from them, such as layout, waits for
/// [`Scene::settle`]. Dropping it without [`Scene::commit`] takes everything back.
pub struct Scene<'d> {
    pub(crate) document: &'d mut Document,
    pub(crate) fonts: &'d Fonts,
    /// The outlines of glyphs, by their blobs.
    pub(crate) glyphs: RefCell<HashMap<Option<usize>, Rc<BezPath>>>,
    step: Step,
    entries: RefCell<Vec<Entry>>,
    by_guid: RefCell<HashMap<Guid, Node>>,
    /// Nodes with [`Needs`], by their depth.
    pending: BTreeSet<(usize, Node)>,
    /// Nodes whose records differ from the document's.
    unwritten: BTreeSet<Node>,
    pub(crate) changed_masters: HashMap<Guid, MasterChange>,
    /// Texts that were edited, with what that makes out of date in instances.
    pub(crate) changed_texts: HashMap<Guid, Needs>,
    pub(crate) measures: RefCell<Measures>,
    pub(crate) substituted: RefCell<BTreeSet<String>>,
    /// Variables and styles that were copied from libraries, by their keys.
    library: std::cell::OnceCell<HashMap<SmolStr, Guid>>,
    pub(crate) shortcuts: crate::variables::Shortcuts,
    /// If it is skimming, the nodes whose records it has decoded, the oldest first.
    skimmed: Option<RefCell<VecDeque<Node>>>,
}

pub(crate) struct Entry {
    /// Its own id or, for a layer, that of the component's node which it shows.
    pub(crate) guid: Guid,
    record: Option<Record>,
    /// The size that its children and its geometry are made for.
    pub(crate) settled: Size,
    pub(crate) needs: Needs,
    /// It was created and has not been laid out, so its size so far means nothing.
    pub(crate) is_new: bool,
    pub(crate) layer: Option<Box<Layer>>,
    /// The layers directly inside an instance or a layer, once they have been asked for.
    pub(crate) layers: Option<Vec<Node>>,
    pub(crate) shaped: Option<Rc<Shaped>>,
    /// The size of the text whose glyphs it was given. At that size they stay where they are.
    pub(crate) borrowed: Option<Size>,
}

impl<'d> Scene<'d> {
    pub(crate) fn new(document: &'d mut Document, fonts: &'d Fonts) -> Self {
        let (step, (entries, by_guid, pending, unwritten)) = (document.begin(), Default::default());
        let (changed_masters, changed_texts, measures, substituted, library, shortcuts) = Default::default();
        Self {
            document,
            fonts,
            glyphs: RefCell::default(),
            step,
            entries,
            by_guid,
            pending,
            unwritten,
            changed_masters,
            changed_texts,
            measures,
            substituted,
            library,
            shortcuts,
            skimmed: None,
        }
    }

    /// Has it keep only the records that it decoded last, so that reading a whole document takes little memory. It must then
    /// make no edit.
    pub fn skim(&mut self) {
        self.skimmed = Some(RefCell::default());
    }

    /// The fonts that it shapes text with.
    pub fn fonts(&self) -> &'d Fonts {
        self.fonts
    }

    /// The `DOCUMENT` node.
    pub fn root(&self) -> Node {
        self.node(self.document.index.root)
    }

    /// The pages that people see.
    pub fn pages(&self) -> Result<Vec<Node>> {
        self.children(self.root())
    }

    /// The node or layer with this id.
    pub fn find(&self, id: &NodeId) -> Result<Node> {
        let found = self.existing(id.root).map(|root| {
            id.path.iter().try_fold(Some(root), |within, &step| {
                within.map_or(Ok(None), |instance| self.layer_showing(instance, step))
            })
        });
        found.transpose()?.flatten().ok_or_else(|| Error::NotFound(id.to_string()))
    }

    /// Its id.
    pub fn id(&self, node: Node) -> NodeId {
        let entry = self.entry(node);
        match &entry.layer {
            Some(layer) => {
                let mut id = self.id(layer.owner);
                id.path.push(entry.guid);
                id
            }
            None => entry.guid.into(),
        }
    }

    /// What it is.
    pub fn kind(&self, node: Node) -> Kind {
        self.document.header(self.guid(node)).map_or(Kind::Other, |header| header.kind)
    }

    /// Its name.
    pub fn name(&self, node: Node) -> SmolStr {
        let entry = self.entry(node);
        match &entry.record {
            Some(record) => record["name"].text().into(),
            None => self.document.header(entry.guid).map(|header| header.name.clone()).unwrap_or_default(),
        }
    }

    /// Its fields as they are stored, with an instance's overrides applied. See also [`Scene::view`].
    pub fn get(&self, node: Node) -> Record {
        if let Some(record) = &self.entry(node).record {
            return record.clone();
        }
        if let Some(mut skimmed) = self.skimmed.as_ref().map(RefCell::borrow_mut) {
            skimmed.push_back(node);
            let surplus = skimmed.len().saturating_sub(SKIMMED);
            skimmed.drain(..surplus).for_each(|oldest| self.entry_mut(oldest).record = None);
        }
        let mut entry = self.entry_mut(node);
        let record = self.document.record(entry.guid).unwrap_or_default();
        (entry.settled, entry.record) = (record.size(), Some(record.clone()));
        record
    }

    /// What it is inside.
    pub fn parent(&self, node: Node) -> Option<Node> {
        let holder = self.entry(node).layer.as_ref().map(|layer| layer.parent);
        holder.or_else(|| self.existing(self.document.header(self.guid(node))?.parent?))
    }

    /// Its parent, and so on up to the document.
    pub fn ancestors(&self, node: Node) -> impl Iterator<Item = Node> {
        std::iter::successors(self.parent(node), |&node| self.parent(node))
    }

    /// The page that it is on, or is.
    pub fn page_of(&self, node: Node) -> Option<Node> {
        [node].into_iter().chain(self.ancestors(node)).find(|&node| self.kind(node) == Kind::Page)
    }

    /// What is directly inside it, back to front.
    pub fn children(&self, node: Node) -> Result<Vec<Node>> {
        if self.is_layer(node) || self.kind(node) == Kind::Instance {
            return self.layers(node);
        }
        let mut children = self.stored_children(node);
        if self.kind(node) == Kind::Document {
            children
                .retain(|&page| self.kind(page) == Kind::Page && !self.get(page)["internalOnly"].is_true());
        }
        Ok(children)
    }

    /// Everything inside it, each node ahead of its children. `enter` says whether to look inside a node.
    pub fn descendants(&self, node: Node, enter: impl Fn(Node) -> bool) -> Result<Vec<Node>> {
        let (mut found, mut left) = (Vec::new(), self.children(node)?);
        left.reverse();
        while let Some(next) = left.pop() {
            found.push(next);
            if enter(next) {
                left.extend(self.children(next)?.into_iter().rev());
            }
        }
        Ok(found)
    }

    /// Whether it is inside an instance, and so has no record of its own.
    pub fn is_layer(&self, node: Node) -> bool {
        self.entry(node).layer.is_some()
    }

    pub(crate) fn stored_children(&self, node: Node) -> Vec<Node> {
        self.document.index.children(self.guid(node)).iter().map(|child| self.node(child.guid)).collect()
    }

    pub(crate) fn guid(&self, node: Node) -> Guid {
        self.entry(node).guid
    }

    pub(crate) fn existing(&self, guid: Guid) -> Option<Node> {
        self.document.header(guid).map(|_| self.node(guid))
    }

    pub(crate) fn node(&self, guid: Guid) -> Node {
        *self.by_guid.borrow_mut().entry(guid).or_insert_with(|| self.enter(guid, None, None))
    }

    pub(crate) fn add_layer(&self, guid: Guid, record: Record, layer: Layer) -> Result<Node> {
        if self.entries.borrow().len() >= limits::NODES {
            return Err(Error::TooLarge(format!(
                "one call may reach {} layers; ask for a smaller part",
                limits::NODES
            )));
        }
        Ok(self.enter(guid, Some(record), Some(Box::new(layer))))
    }

    fn enter(&self, guid: Guid, record: Option<Record>, layer: Option<Box<Layer>>) -> Node {
        let (mut entries, settled) =
            (self.entries.borrow_mut(), record.as_ref().map(Record::size).unwrap_or_default());
        entries.push(Entry {
            guid,
            record,
            settled,
            needs: Needs::default(),
            is_new: false,
            layer,
            layers: None,
            shaped: None,
            borrowed: None,
        });
        Node(entries.len() as u32 - 1)
    }

    pub(crate) fn entry(&self, node: Node) -> Ref<'_, Entry> {
        Ref::map(self.entries.borrow(), |entries| &entries[node.0 as usize])
    }

    pub(crate) fn entry_mut(&self, node: Node) -> RefMut<'_, Entry> {
        RefMut::map(self.entries.borrow_mut(), |entries| &mut entries[node.0 as usize])
    }

    /// How a message names it.
    pub(crate) fn describe(&self, node: Node) -> String {
        format!("{} \"{}\"", self.kind(node).name(), self.id(node))
    }
}

impl Drop for Scene<'_> {
    fn drop(&mut self) {
        self.document.discard(std::mem::take(&mut self.step));
    }
}
