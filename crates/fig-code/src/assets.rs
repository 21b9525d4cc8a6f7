//! The files that a page needs besides itself: images, and what only SVG can say.

use indexmap::IndexMap;
use sha2::{Digest, Sha256};
use toolyard_fig::{Kind, Node, Record, Result, Scene};

use crate::css::slug;

/// The longest side of a frame that is taken for one icon, whatever is in it.
const ICON: f64 = 64.0;

/// A file.
pub struct Asset {
    /// After its first layer and its content, so that files of different exports can share a folder.
    pub name: String,
    /// Its content.
    pub bytes: Vec<u8>,
    /// The layers that show it.
    pub nodes: Vec<Node>,
}

/// By a digest of their content.
#[derive(Default)]
pub(crate) struct Assets(pub(crate) IndexMap<Vec<u8>, Asset>);

impl Assets {
    /// Returns its address from the page.
    pub(crate) fn add(&mut self, name: &str, extension: &str, bytes: Vec<u8>, node: Option<Node>) -> String {
        let asset = self.0.entry(Sha256::digest(&bytes).to_vec()).or_insert_with_key(|digest| Asset {
            name: format!(
                "{}-{:02x}{:02x}{:02x}.{extension}",
                slug(name, "asset"),
                digest[0],
                digest[1],
                digest[2]
            ),
            bytes,
            nodes: Vec::new(),
        });
        asset.nodes.extend(node);
        format!("{}/{}", crate::ASSETS, asset.name)
    }
}

/// Whether CSS cannot draw it as a box.
fn is_drawn(kind: Kind, record: &Record) -> bool {
    match kind {
        Kind::Vector | Kind::Boolean | Kind::Star | Kind::Polygon | Kind::Line | Kind::Other => true,
        Kind::Ellipse => record.is_arc(),
        _ => false,
    }
}

/// Whether it is best as one SVG: a shape, a small frame of shapes, or any group or frame with nothing but shapes in it.
pub fn is_graphic(scene: &Scene<'_>, node: Node) -> Result<bool> {
    let (kind, record) = (scene.kind(node), scene.get(node));
    if is_drawn(kind, &record) || !kind.has_children() || scene.is_stack(node) {
        return Ok(is_drawn(kind, &record));
    }
    let (is_small, mut has_drawn, mut left) =
        (record.size().max_side() <= ICON, false, scene.children(node)?);
    let has_image =
        |record: &Record| record.shown("fillPaints").iter().any(|paint| paint["type"].text() == "IMAGE");
    while let Some(inner) = left.pop() {
        let (kind, record) = (scene.kind(inner), scene.get(inner));
        if !record.is_visible() {
            continue;
        }
        if kind == Kind::Text || has_image(&record) || (kind.is_frame() && !is_small) {
            return Ok(false);
        }
        has_drawn |= is_drawn(kind, &record);
        left.extend(scene.children(inner)?);
    }
    Ok(has_drawn && !has_image(&record))
}
