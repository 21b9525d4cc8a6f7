//! Sizes and positions. A node is laid out only if an edit reached it, or its size has to change.

mod constraints;
mod grid;
mod sizing;
mod stack;

use foldhash::HashMap;
use kurbo::{Affine, Size, Vec2};

pub(crate) use self::sizing::limited;
pub use self::{
    grid::Track,
    sizing::{Axis, Sizing},
};
use crate::{Kind, Node, Result, Scene, deeper, scene::Needs};

/// A width and a height, where they are given.
pub(crate) type Known = [Option<f64>; 2];
/// Sizes that have been worked out since the last change.
pub(crate) type Measures = HashMap<(Node, [Option<u64>; 2]), Size>;

/// Differences below this are rounding, and are not written.
const NOISE: f64 = 2e-3;

pub(crate) fn is_near(a: f64, b: f64) -> bool {
    (a - b).abs() <= NOISE.max(a.abs() * 2e-7)
}

fn is_same(a: Size, b: Size) -> bool {
    is_near(a.width, b.width) && is_near(a.height, b.height)
}

impl Scene<'_> {
    /// Gives a node the size that it wants, and tells its parent if that is news.
    pub(crate) fn lay_out(&mut self, node: Node) -> Result<()> {
        self.measures.get_mut().clear();
        let (before, settled, is_new) = (self.get(node), self.entry(node).settled, self.entry(node).is_new);
        let fills = Axis::BOTH.map(|axis| self.sizing(node, axis) == Sizing::Fill);
        let size =
            self.measure(node, Axis::BOTH.map(|axis| fills[axis as usize].then(|| axis.of(before.size()))))?;
        self.place(node, size)?;
        if self.kind(node) == Kind::Text && before["textAutoResize"].text() == "WIDTH_AND_HEIGHT" && !is_new {
            // It grows from the side that it is aligned to.
            let share = crate::text::share(before["textAlignHorizontal"].text());
            self.transform_to(
                node,
                before.transform() * Affine::translate(((settled.width - size.width) * share, 0.0)),
            )?;
        }
        // What a parent hugs may be the content of a child that fills it.
        let is_hugged = |axis: Axis| {
            fills[axis as usize] && self.parent(node).is_some_and(|parent| self.hugs(parent, axis))
        };
        if [settled, before.size()].into_iter().any(|old| !is_same(old, self.get(node).size()))
            || self.get(node)["transform"] != before["transform"]
            || Axis::BOTH.into_iter().any(is_hugged)
        {
            self.need_room(self.parent(node));
        }
        Ok(())
    }

    /// The size that a node takes where the `known` sides are given.
    fn measure(&self, node: Node, known: Known) -> Result<Size> {
        let record = self.get(node);
        // What fills a parent which hugs it asks for the size of its content.
        let has_content = self.is_stack(node) || self.kind(node) == Kind::Text;
        let hugs = Axis::BOTH
            .map(|axis| self.hugs(node, axis) || (has_content && self.sizing(node, axis) == Sizing::Fill));
        let stored = record.size();
        let known = Axis::BOTH.map(|axis| {
            known[axis as usize]
                .or((!hugs[axis as usize]).then(|| axis.of(stored)))
                .map(|side| record.clamp(axis, side))
        });
        if let [Some(width), Some(height)] = known {
            return Ok(Size::new(width, height));
        }
        let is_as_stored = |axis: Axis| {
            known[axis as usize]
                .map_or_else(|| self.sizing(node, axis) == Sizing::Hug, |side| is_near(side, axis.of(stored)))
        };
        if !self.entry(node).needs.contains(Needs::LAYOUT) && Axis::BOTH.into_iter().all(is_as_stored) {
            return Ok(stored);
        }
        let key = (node, known.map(|side| side.map(f64::to_bits)));
        if let Some(size) = self.measures.borrow().get(&key) {
            return Ok(*size);
        }
        let content = if self.kind(node) == Kind::Text {
            self.measure_text(node, known[0])?
        } else {
            deeper(|| self.content_size(node, known))?
        };
        let [width, height] = Axis::BOTH
            .map(|axis| known[axis as usize].unwrap_or_else(|| record.clamp(axis, axis.of(content))));
        self.measures.borrow_mut().insert(key, Size::new(width, height));
        Ok(Size::new(width, height))
    }

    /// Gives a node this size, and brings what is inside it in step.
    fn place(&mut self, node: Node, size: Size) -> Result<()> {
        let stored = self.get(node).size();
        let (old, needs) = (self.entry(node).settled, self.entry(node).needs);
        let size = if is_same(size, stored) { stored } else { size };
        self.derive(node, "size", size)?;
        let is_resized = !is_same(old, size);
        if !is_resized && needs.is_empty() {
            return Ok(());
        }
        self.entry_mut(node).settled = size;
        let has_grown = !std::mem::take(&mut self.entry_mut(node).is_new) && is_resized;
        match self.kind(node) {
            Kind::Text => self.typeset(node)?,
            kind if kind.is_group() => {
                if has_grown {
                    self.scale_children(node, old, size)?;
                }
                self.refit(node)?;
            }
            kind if kind.is_frame() => {
                if has_grown {
                    self.constrain_children(node, old, size)?;
                }
                if self.is_stack(node) {
                    deeper(|| self.stack_children(node, size))?;
                }
            }
            _ => {}
        }
        self.entry_mut(node).needs = Needs::empty();
        if is_resized || needs.contains(Needs::OUTLINE) || self.kind(node) == Kind::Text {
            self.redraw(node)
        } else {
            Ok(())
        }
    }

    fn shift(&mut self, node: Node, by: Vec2) -> Result<()> {
        self.transform_to(node, self.get(node).transform().then_translate(by))
    }

    fn transform_to(&mut self, node: Node, transform: Affine) -> Result<()> {
        let is_there = self
            .get(node)
            .transform()
            .as_coeffs()
            .into_iter()
            .zip(transform.as_coeffs())
            .all(|(a, b)| is_near(a, b));
        if is_there { Ok(()) } else { self.derive(node, "transform", transform) }
    }
}
