//! Nodes, resolved and ready to be written in any format.

use std::{cell::RefCell, collections::BTreeMap};

use kurbo::{Affine, Rect};
use toolyard_fig::{Kind, Node, Scene};

use crate::{
    Images, Result,
    images::Picture,
    item::{Item, bounds_of},
    resolve::Resolver,
};

/// How nodes are looked at.
#[derive(Clone, Copy, Default)]
pub struct View {
    /// The part to show. By default it is all that they draw, shadows included.
    pub region: Option<Rect>,
    /// Each node stands upright at the origin, rather than as it does on its page.
    pub is_upright: bool,
    /// Layers have no names, so that those which look the same give the same SVG.
    pub is_nameless: bool,
    /// Layers that are smaller than this both ways are left out.
    pub finest: f64,
    /// Texts keep their characters, for formats in which those can be searched.
    pub has_text: bool,
}

/// A picture of some nodes, at no particular size.
pub struct Drawing<'i> {
    pub(crate) items: Vec<Item>,
    pub(crate) images: &'i Images,
    region: Rect,
    pub(crate) problems: Problems,
}

/// The nodes that each problem was found in.
#[derive(Default)]
pub(crate) struct Problems(RefCell<BTreeMap<String, Vec<Node>>>);

impl Problems {
    pub(crate) fn add(&self, problem: impl Into<String>, node: Node) {
        self.0.borrow_mut().entry(problem.into()).or_default().push(node);
    }
}

impl<'i> Drawing<'i> {
    /// Draws `nodes`, back to front. A page stands for what is on it, and a slice for what is under it.
    pub fn new(scene: &Scene<'_>, nodes: &[Node], images: &'i Images, view: View) -> Result<Self> {
        let problems = Problems::default();
        let mut resolver = Resolver::new(scene, images, &problems, view);
        let mut region = None::<Rect>;
        for &node in nodes {
            let start = resolver.items.len();
            let place = if view.is_upright { Affine::IDENTITY } else { scene.absolute(node) };
            let own = place.transform_rect_bbox(scene.get(node).size().to_rect());
            let shown = match scene.kind(node) {
                Kind::Page => {
                    resolver.children(node, place)?;
                    let frames =
                        scene.children(node)?.into_iter().filter(|&child| scene.get(child).is_visible());
                    frames
                        .map(|child| scene.bounds(child))
                        .chain(bounds_of(&resolver.items[start..]))
                        .reduce(union)
                }
                Kind::Slice => {
                    resolver.children(scene.page_of(node).unwrap_or(node), Affine::IDENTITY)?;
                    Some(own)
                }
                _ => {
                    resolver.node(node, place)?;
                    bounds_of(&resolver.items[start..]).into_iter().chain([own]).reduce(union)
                }
            };
            region = region.into_iter().chain(shown.filter(Rect::is_finite)).reduce(union);
        }
        Ok(Self {
            items: resolver.items,
            images,
            region: view.region.or(region).unwrap_or_default(),
            problems,
        })
    }

    /// An image's file, unless it is corrupt.
    pub(crate) fn sound_file(&self, picture: &Picture) -> Option<Vec<u8>> {
        self.images
            .pixels(picture, picture.size)
            .map_err(|problem| self.problems.add(problem, picture.owner))
            .ok()?;
        Some(picture.file.bytes().ok()??.into())
    }

    /// The part of the page that it shows.
    pub fn region(&self) -> Rect {
        self.region
    }

    /// Whether nothing is drawn.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// What has not been drawn as Figma would, each with the layers that have it. Ask after writing it.
    pub fn problems(&self) -> BTreeMap<String, Vec<Node>> {
        let mut problems = self.problems.0.borrow().clone();
        for nodes in problems.values_mut() {
            nodes.sort();
            nodes.dedup();
        }
        problems
    }
}

/// Rounding in a file's outlines is not allowed to add a pixel.
fn union(a: Rect, b: Rect) -> Rect {
    if b.inflate(0.02, 0.02).contains_rect(a) { b } else { a.union(b) }
}
