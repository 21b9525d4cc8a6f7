//! Outlines: those that the file stores for each shape, and making them again after an edit.

mod blob;
mod combine;
mod corners;
mod network;
mod path_data;
mod shapes;
mod stroke;

use kurbo::{Affine, BezPath, PathEl, Rect, Shape};

pub(crate) use self::blob::{read_path, write_path};
pub use self::network::{Network, Region, Segment, Vertex};
use crate::{Kind, Letter, Node, Record, Result, Scene, Value, record};

/// How far a curve may stray from the true one, in pixels.
const TOLERANCE: f64 = 0.01;

/// The unbroken parts of a path.
fn subpaths(path: &BezPath) -> impl Iterator<Item = &[PathEl]> {
    path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)))
}

/// The same path, with each of its parts closed.
pub fn closed(path: &BezPath) -> BezPath {
    let open = |subpath: &[PathEl]| {
        subpath.iter().copied().filter(|element| *element != PathEl::ClosePath).collect::<Vec<_>>()
    };
    subpaths(path).flat_map(|subpath| open(subpath).into_iter().chain([PathEl::ClosePath])).collect()
}

/// A part of what a node fills.
#[derive(Clone, Default)]
pub struct Area {
    /// In the node's own coordinates.
    pub path: BezPath,
    /// Its winding rule is even-odd rather than nonzero.
    pub is_even_odd: bool,
    /// If not 0, the entry of a vector's `styleOverrideTable` that may have other paints for it.
    pub style: u32,
}

impl From<BezPath> for Area {
    fn from(path: BezPath) -> Self {
        Self { path, ..Self::default() }
    }
}

/// What a node fills, and the line that its stroke follows.
#[derive(Default)]
struct Outline {
    areas: Vec<Area>,
    line: BezPath,
    /// The stroke cap at each end of the line, where that is not the node's own.
    caps: Vec<(kurbo::Point, smol_str::SmolStr)>,
}

impl From<Area> for Outline {
    fn from(area: Area) -> Self {
        Self { line: area.path.clone(), areas: vec![area], caps: Vec::new() }
    }
}

impl Scene<'_> {
    /// A vector's network, in its own coordinates.
    pub fn network(&self, node: Node) -> Result<Network> {
        self.expect(node, "a vector; flatten it first", |kind| kind == Kind::Vector)?;
        let record = self.get(node);
        let data = &record["vectorData"];
        if data["vectorNetworkBlob"].is_absent() {
            return Ok(Network::of(&self.stored_areas(&record["fillGeometry"])));
        }
        let network = blob::read_network(self.document.blob(&data["vectorNetworkBlob"]));
        let mut network = network.ok_or_else(|| {
            crate::error::damaged(format!("the network of {} cannot be read", self.describe(node)))
        })?;
        let (size, normal) = (record.size(), data["normalizedSize"].point());
        let ratio = |side: f64, normal: f64| if normal > 0.0 { side / normal } else { 1.0 };
        network
            .transform(Affine::scale_non_uniform(ratio(size.width, normal.x), ratio(size.height, normal.y)));
        Ok(network)
    }

    /// Replaces a vector's network. Its box moves to fit, so the points stay where they were given.
    pub fn set_network(&mut self, node: Node, mut network: Network) -> Result<()> {
        self.expect(node, "a vector; flatten it first", |kind| kind == Kind::Vector)?;
        self.check_whole(node)?;
        network.check()?;
        let (record, bounds) = (self.get(node), network.bounds());
        network.transform(Affine::translate(-bounds.origin().to_vec2()));
        let blob = self.document.add_blob(blob::write_network(&network));
        self.set(
            node,
            "vectorData",
            record["vectorData"]
                .record()
                .with("vectorNetworkBlob", blob)
                .with("normalizedSize", bounds.size()),
        )?;
        self.set(node, "transform", record.transform() * Affine::translate(bounds.origin().to_vec2()))?;
        self.set(node, "size", bounds.size())
    }

    /// The paths of a node's `fillGeometry` or `strokeGeometry`.
    pub fn stored_outlines(&self, node: Node, field: &str) -> Vec<BezPath> {
        self.stored_areas(&self.get(node)[field]).into_iter().map(|area| area.path).collect()
    }

    /// What a node fills: as Figma stored it, or else worked out.
    pub fn fill_areas(&self, node: Node) -> Result<Vec<Area>> {
        match self.current_areas(node, "fillGeometry") {
            Some(stored) => Ok(stored),
            None => Ok(self.outline(node)?.unwrap_or_default().areas),
        }
    }

    /// What a node's stroke covers. An inside or outside stroke has double width, to be cut at the fill's edge.
    pub fn stroke_areas(&self, node: Node) -> Result<Vec<Area>> {
        let stroke = |outline| stroke::outline(self.kind(node), &self.get(node), &outline);
        match self.current_areas(node, "strokeGeometry") {
            Some(stored) => Ok(stored),
            None => Ok(self.outline(node)?.map(stroke).into_iter().collect()),
        }
    }

    /// The line that a node's stroke follows.
    pub fn stroke_line(&self, node: Node) -> Result<BezPath> {
        Ok(match self.kind(node) {
            Kind::Boolean => self.fill_areas(node)?.into_iter().flat_map(|area| area.path).collect(),
            _ => self.outline(node)?.unwrap_or_default().line,
        })
    }

    /// A layer that an instance has resized may still have its component's outlines.
    fn current_areas(&self, node: Node, field: &str) -> Option<Vec<Area>> {
        let (record, source) = (self.get(node), self.get(self.node(self.guid(node))));
        let is_stale = record.size() != source.size() && record[field] == source[field];
        (!is_stale && !record[field].list().is_empty()).then(|| self.stored_areas(&record[field]))
    }

    /// Stores a node's fill and stroke outlines anew.
    pub(crate) fn redraw(&mut self, node: Node) -> Result<()> {
        let (kind, record) = (self.kind(node), self.get(node));
        let is_wanted = |paints, geometry| record.is_painted(paints) || !record[geometry].list().is_empty();
        let (fills, strokes) = (
            kind != Kind::Text && is_wanted("fillPaints", "fillGeometry"),
            is_wanted("strokePaints", "strokeGeometry"),
        );
        if let Some(outline) = if fills || strokes { self.outline(node)? } else { None } {
            if strokes {
                let stroke = self.stored(&[stroke::outline(kind, &record, &outline)]);
                self.derive(node, "strokeGeometry", stroke)?;
            }
            if fills {
                let fill = self.stored(&outline.areas);
                self.derive(node, "fillGeometry", fill)?;
            }
        }
        self.need_room(
            self.parent(node)
                .filter(|&parent| self.kind(parent) == Kind::Boolean && self.entry(parent).needs.is_empty()),
        );
        Ok(())
    }

    pub(crate) fn outline_bounds(&self, node: Node) -> Result<Option<Rect>> {
        Ok(self
            .outline(node)?
            .filter(|outline| !outline.line.is_empty())
            .map(|outline| outline.line.bounding_box()))
    }

    /// `None` for a kind that has none.
    fn outline(&self, node: Node) -> Result<Option<Outline>> {
        let record = self.get(node);
        Ok(match self.kind(node) {
            Kind::Boolean => Some(self.combined(node)?.into()),
            Kind::Vector => Some(self.network(node)?.outline(&record)),
            Kind::Text => Some(self.glyph_outlines(node)),
            Kind::Line => Some(Outline { line: shapes::line(&record), ..Outline::default() }),
            kind => shapes::closed(kind, &record).map(Outline::from),
        })
    }

    fn glyph_outlines(&self, text: Node) -> Outline {
        let placed = |letter: &Letter| Area::from(letter.place * &*letter.outline);
        let areas: Vec<_> = self.letters(text).iter().map(placed).collect();
        Outline { line: areas.iter().flat_map(|area| area.path.iter()).collect(), areas, caps: Vec::new() }
    }

    fn stored_areas(&self, geometry: &Value) -> Vec<Area> {
        let area = |path: &Record| Area {
            path: read_path(self.document.blob(&path["commandsBlob"])),
            is_even_odd: path["windingRule"].text() == "ODD",
            style: path["styleID"].or(0.0) as u32,
        };
        geometry.records().map(area).collect()
    }

    fn stored(&mut self, areas: &[Area]) -> Value {
        let stored = |area: &Area| {
            let blob = self.document.add_blob(write_path(&area.path));
            record! {"windingRule": if area.is_even_odd { "ODD" } else { "NONZERO" }, "commandsBlob": blob, "styleID": area.style}
        };
        areas.iter().filter(|area| !area.path.is_empty()).map(stored).collect()
    }
}
