//! From a document's nodes to the simple scene.

mod effects;
pub(crate) mod paint;
mod shapes;

use kurbo::{Affine, Vec2};
use toolyard_fig::{Kind, Node, Record, Scene};

use crate::{
    Images, Result, View,
    drawing::Problems,
    item::{BLACK, Blend, Item, Label, MaskKind, Shape, Step},
};

pub(crate) struct Resolver<'r, 'd> {
    scene: &'r Scene<'d>,
    images: &'r Images,
    problems: &'r Problems,
    view: View,
    /// All that is drawn so far, back to front. A group is made by taking its items off the end.
    pub(crate) items: Vec<Item>,
}

/// A node that is being drawn.
struct Layer {
    node: Node,
    kind: Kind,
    view: Record,
    place: Affine,
}

impl<'r, 'd> Resolver<'r, 'd> {
    pub(crate) fn new(scene: &'r Scene<'d>, images: &'r Images, problems: &'r Problems, view: View) -> Self {
        Self { scene, images, problems, view, items: Vec::new() }
    }

    /// Draws what is inside `parent`. A mask applies to the layers in front of it, up to the next mask.
    pub(crate) fn children(&mut self, parent: Node, place: Affine) -> Result<()> {
        let mut children = self.scene.children(parent)?;
        children.retain(|&child| self.scene.get(child).is_visible());
        if self.scene.is_stack(parent) && self.scene.get(parent)["stackReverseZIndex"].is_true() {
            children.reverse();
        }
        let scene = self.scene;
        let is_mask = |node: Node| scene.get(node)["mask"].is_true();
        for run in children.chunk_by(|_, &next| !is_mask(next)) {
            let start = self.items.len();
            let (mask, masked) = run.split_at(usize::from(is_mask(run[0])));
            let mask =
                mask.first().map(|&mask| self.mask(mask, place * scene.get(mask).transform())).transpose()?;
            masked.iter().try_for_each(|&child| self.node(child, place * scene.get(child).transform()))?;
            match mask {
                Some(Some(mask)) => self.wrap(start, mask),
                Some(None) => self.items.truncate(start),
                None => {}
            }
        }
        Ok(())
    }

    /// `None` if it hides everything.
    fn mask(&mut self, node: Node, place: Affine) -> Result<Option<Step>> {
        // With nothing behind it, or a blur of its background would hold every mask before it.
        let (behind, record) = (std::mem::take(&mut self.items), self.scene.get(node));
        self.node(node, place)?;
        let drawn = Item::group(Step::PLAIN, std::mem::replace(&mut self.items, behind));
        Ok(match record["maskType"].text() {
            "LUMINANCE" => drawn.map(|mask| Step::Mask(MaskKind::Luminance, mask)),
            kind if kind == "OUTLINE" || record["maskIsOutline"].is_true() => {
                match drawn.and_then(|mask| mask.silhouette(BLACK, Vec2::ZERO)) {
                    Some(mask) => Some(Step::Mask(MaskKind::Alpha, mask)),
                    None => Shape::of_areas(self.scene.fill_areas(node)?, place).map(Step::Clip),
                }
            }
            _ => drawn.map(|mask| Step::Mask(MaskKind::Alpha, mask)),
        })
    }

    pub(crate) fn node(&mut self, node: Node, place: Affine) -> Result<()> {
        let (kind, record) = (self.scene.kind(node), self.scene.get(node));
        let opacity = record["opacity"].or(1.0).min(1.0) as f32;
        if opacity <= 0.0 || !place.is_finite() || self.is_out_of_sight(kind, &record, place) {
            return Ok(());
        }
        if kind == Kind::Other {
            self.problems.add(format!("a {} is not drawn in full", record["type"].text()), node);
        }
        let (layer, start) = (Layer { node, kind, view: self.scene.view(node), place }, self.items.len());
        let text = toolyard_fig::deeper(|| self.content(&layer))?;
        let blend = self.blend(&layer.view, node);
        if opacity < 1.0 || blend.is_some_and(|blend| blend != Blend::NORMAL || kind.has_children()) {
            self.wrap(start, Step::Compose { opacity, blend: blend.unwrap_or(Blend::NORMAL) });
        }
        let name = if self.view.is_nameless { "" } else { layer.view["name"].text() };
        self.wrap(start, Step::Layer(Label { name: name.into(), text }));
        Ok(())
    }

    fn is_out_of_sight(&self, kind: Kind, record: &Record, place: Affine) -> bool {
        let is_whole = !kind.has_children() || kind.is_group() || clips(kind, record);
        let bounds = place.transform_rect_bbox(record.size().to_rect());
        let is_elsewhere = |region: kurbo::Rect| {
            let stroke = record["strokeWeight"].or(1.0);
            clips(kind, record)
                && record["effects"].list().is_empty()
                && !bounds.inflate(stroke, stroke).overlaps(region)
        };
        (is_whole && bounds.size().max_side() < self.view.finest)
            || self.view.region.is_some_and(is_elsewhere)
    }

    /// Draws a layer but for its opacity and blend mode. Returns a text's characters, if they are wanted.
    fn content(&mut self, layer: &Layer) -> Result<Option<shapes::Text>> {
        let (start, effects) = (self.items.len(), layer.view.shown("effects"));
        let (fills, text) = self.fills(layer)?;
        let strokes = self.strokes(layer)?;
        let body = Item::group(Step::PLAIN, fills.iter().chain(&strokes).cloned().collect());
        let is_filled = !fills.is_empty();
        let backdrops = self.backdrops(&effects, body.as_ref());
        self.items.extend(backdrops);
        let inner_start = self.items.len();
        self.items.extend(fills);
        if is_filled {
            self.inner_shadows(layer, &effects, inner_start);
        }
        if layer.kind.has_children() && layer.kind != Kind::Boolean {
            let children_start = self.items.len();
            self.children(layer.node, layer.place)?;
            if clips(layer.kind, &layer.view) && self.items.len() > children_start {
                match Shape::of_areas(self.scene.fill_areas(layer.node)?, layer.place) {
                    Some(edge) => self.wrap(children_start, Step::Clip(edge)),
                    None => self.items.truncate(children_start),
                }
            }
        }
        self.items.extend(strokes);
        if !is_filled {
            self.inner_shadows(layer, &effects, inner_start);
        }
        // A filled frame casts the shadow of its box; any other that of what is in it.
        self.drop_shadows(layer, &effects, inner_start, body.as_ref().filter(|_| is_filled));
        self.blurs(layer, &effects, start);
        Ok(text)
    }

    /// Puts the items from `start` on in a group.
    fn wrap(&mut self, start: usize, step: Step) {
        let group = Item::group(step, self.items.split_off(start));
        self.items.extend(group);
    }
}

fn clips(kind: Kind, record: &Record) -> bool {
    kind.is_frame() && !record["frameMaskDisabled"].is_true()
}
