//! A scene's nodes, with those of the scenes that it instances or inherits.

use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexMap;
use smallvec::SmallVec;
use toolyard_tscn::{Section, Value};

use crate::{
    Name, Result, View,
    node_path::{ancestors, below, join, parent},
    require,
    scene::{self, Head, Node, Scene},
};

/// Nodes in a scene, with its instances expanded.
pub(crate) const MAX_NODES: usize = 500_000;
/// Scenes within scenes.
const MAX_NESTING: usize = 600;

/// What one scene says of a node.
#[derive(Clone, Debug)]
pub struct Layer {
    /// The scene.
    pub scene: Arc<Scene>,
    /// The position of the node's section.
    pub at: usize,
    /// Where that scene's root is in the tree.
    pub mount: Name,
}

/// A node in a tree.
#[derive(Clone, Debug, Default)]
pub struct Placed {
    /// From the scene that makes it, out to the one that was asked for.
    pub layers: SmallVec<[Layer; 1]>,
    /// The file that it instances, if we cannot look inside that.
    pub opaque: Option<Name>,
}

/// Nodes by path. A parent comes before its children.
pub type Tree = IndexMap<Name, Placed, foldhash::fast::RandomState>;

impl Layer {
    /// The node's section.
    pub fn section(&self) -> &Section {
        &self.scene.sections()[self.at]
    }

    /// What its header says.
    pub fn node(&self) -> &Node {
        let Head::Node(node) = &self.scene.heads()[self.at] else {
            unreachable!("a layer is made of a node")
        };
        node
    }
}

impl Placed {
    /// The outermost layer.
    pub fn top(&self) -> &Layer {
        self.layers.last().expect("a node has a layer")
    }

    /// A property's value, with the layer that has the last word on it.
    pub fn get(&self, key: &str) -> Option<(Value, &Layer)> {
        self.layers.iter().rev().find_map(|layer| Some((layer.section().get(key)?, layer)))
    }

    /// The same as it is written.
    pub fn text(&self, key: &str) -> Option<(&str, &Layer)> {
        self.layers.iter().rev().find_map(|layer| Some((layer.section().property(key)?.text(), layer)))
    }

    /// Its groups.
    pub fn groups(&self) -> impl Iterator<Item = &Name> {
        self.layers.iter().flat_map(|layer| &layer.node().groups)
    }

    /// Its class, where a scene names that.
    pub fn class(&self) -> Option<&Name> {
        self.layers.iter().find_map(|layer| layer.node().class.as_ref())
    }

    /// The layer that gives it its name and parent. For the root, that is the outermost.
    pub fn origin(&self) -> &Layer {
        self.layers.iter().find(|layer| !layer.node().path.is_empty()).unwrap_or(self.top())
    }
}

impl View {
    /// Every node of `scene`.
    pub fn tree(&self, scene: &Arc<Scene>) -> Result<Tree> {
        self.branch(scene, None)
    }

    /// The node at `path` and its ancestors, as far as they exist; with no path, every node.
    pub fn branch(&self, scene: &Arc<Scene>, path: Option<&str>) -> Result<Tree> {
        let mut tree = Tree::default();
        self.expand(scene, "", path, &mut tree, &mut vec![scene.path.clone()])?;
        Ok(tree)
    }

    /// The node at `path`.
    pub fn node(&self, scene: &Arc<Scene>, path: &str) -> Result<Option<Placed>> {
        Ok(self.branch(scene, Some(path))?.swap_remove(path))
    }

    /// The node whose section is at `at`. That is quick for all but overrides.
    pub fn node_at(&self, scene: &Arc<Scene>, at: usize) -> Result<Placed> {
        let layer = Layer { scene: Arc::clone(scene), at, mount: Name::default() };
        let (node, mut tree) = (layer.node(), Tree::default());
        match node.is_declared() {
            true => self.place(layer.clone(), Some(""), &mut tree, &mut vec![scene.path.clone()])?,
            false => tree = self.branch(scene, Some(&node.path))?,
        }
        Ok(tree.swap_remove(&node.path).unwrap_or_default())
    }

    fn expand(
        &self,
        scene: &Arc<Scene>,
        mount: &str,
        wanted: Option<&str>,
        tree: &mut Tree,
        open: &mut Vec<Name>,
    ) -> Result<()> {
        for (at, node) in scene.nodes() {
            let rest = wanted.map(|wanted| below(wanted, &node.path));
            if rest != Some(None) {
                self.place(
                    Layer { scene: Arc::clone(scene), at, mount: mount.into() },
                    rest.flatten(),
                    tree,
                    open,
                )?;
            }
        }
        Ok(())
    }

    fn place(&self, layer: Layer, wanted: Option<&str>, tree: &mut Tree, open: &mut Vec<Name>) -> Result<()> {
        let (path, mut opaque) = (join(&layer.mount, &layer.node().path), layer.node().placeholder.clone());
        if let Some(id) = &layer.node().instance {
            let file = layer
                .scene
                .external(id)
                .map_or_else(|| id.clone(), |external| self.external(&layer.scene, external));
            match self.find_scene(&file).filter(|inner| inner.is_scene() && !open.contains(&file)) {
                Some(inner) => {
                    require!(
                        open.len() < MAX_NESTING,
                        Unsupported,
                        "{} nests scenes more than {MAX_NESTING} deep",
                        open[0]
                    );
                    open.push(file);
                    self.expand(&inner, &path, wanted, tree, open)?;
                    open.pop();
                }
                None => opaque = Some(file),
            }
        }
        require!(
            tree.len() < MAX_NODES,
            Unsupported,
            "{} has more than {MAX_NODES} nodes, counting its instances",
            open[0]
        );
        let placed = tree.entry(path).or_default();
        // Or two instances of one name would double the work at each level, and add no node.
        require!(
            placed.layers.len() <= 2 * MAX_NESTING,
            Unsupported,
            "{} declares one node too many times",
            open[0]
        );
        placed.opaque = opaque.or(placed.opaque.take());
        placed.layers.push(layer);
        Ok(())
    }

    /// The text scene or resource at `path`, if there is a sound one.
    pub fn find_scene(&self, path: &str) -> Option<Arc<Scene>> {
        let is_there = self.drafts.contains_key(path) || self.find(path).is_ok_and(|file| file.is_some());
        is_there.then(|| self.scene(path).ok()).flatten()
    }

    /// The positions in `tree` of each node's children, in the engine's order, by the parent's path.
    pub fn children(tree: &Tree) -> HashMap<&str, Vec<usize>> {
        let mut children = HashMap::<_, Vec<_>>::default();
        for (at, (path, placed)) in tree.iter().enumerate().filter(|(_, (path, _))| !path.is_empty()) {
            // The parent of an override inside an opaque node may have no section.
            let above = ancestors(parent(path)).find(|path| tree.contains_key(*path));
            let siblings = children.entry(above.unwrap_or_default()).or_default();
            let index =
                scene::attribute(placed.origin().section(), "index").and_then(|index| index.parse().ok());
            siblings.insert(index.unwrap_or(usize::MAX).min(siblings.len()), at);
        }
        children
    }
}
