//! Children that no auto-layout places: a frame's follow their constraints, and a group fits around its own.

use kurbo::{Affine, Point, Rect, Size};

use super::{Axis, is_near};
use crate::{Kind, Node, Result, Scene};

/// Where a span goes when its frame's side changes from `old` to `new`.
fn constrained(constraint: &str, (start, end): (f64, f64), old: f64, new: f64) -> (f64, f64) {
    let growth = new - old;
    match constraint {
        "MAX" | "FIXED_MAX" => (start + growth, end + growth),
        "CENTER" => (start + growth / 2.0, end + growth / 2.0),
        "STRETCH" => (start, (end + growth).max(start)),
        "SCALE" if old > 0.0 => (start * new / old, end * new / old),
        _ => (start, end),
    }
}

impl Scene<'_> {
    pub(super) fn constrain_children(&mut self, frame: Node, old: Size, new: Size) -> Result<()> {
        let free: Vec<_> =
            self.children(frame)?.into_iter().filter(|&child| !self.is_in_flow(child)).collect();
        free.into_iter().try_for_each(|child| self.constrain(child, Affine::IDENTITY, old, new))
    }

    pub(super) fn scale_children(&mut self, group: Node, old: Size, new: Size) -> Result<()> {
        self.children(group)?
            .into_iter()
            .try_for_each(|child| self.fit(child, Affine::IDENTITY, ["SCALE"; 2], old, new))
    }

    /// A group has no constraints of its own; those of its children reach through it to the frame.
    fn constrain(&mut self, node: Node, to_frame: Affine, old: Size, new: Size) -> Result<()> {
        let record = self.get(node);
        if self.kind(node) != Kind::Group {
            return self.fit(
                node,
                to_frame,
                ["horizontalConstraint", "verticalConstraint"].map(|field| record[field].text()),
                old,
                new,
            );
        }
        let children = self.children(node)?;
        let boxes =
            |scene: &Self| children.iter().map(|&child| scene.get(child).bounds()).collect::<Vec<_>>();
        let before = boxes(self);
        children
            .iter()
            .try_for_each(|&child| self.constrain(child, to_frame * record.transform(), old, new))?;
        if boxes(self) == before { Ok(()) } else { self.refit(node) }
    }

    fn fit(
        &mut self,
        node: Node,
        to_frame: Affine,
        constraints: [&str; 2],
        old: Size,
        new: Size,
    ) -> Result<()> {
        let record = self.get(node);
        let (whole, size) = (to_frame * record.transform(), record.size());
        let before = whole.transform_rect_bbox(size.to_rect());
        let (x0, x1) = constrained(constraints[0], (before.x0, before.x1), old.width, new.width);
        let (y0, y1) = constrained(constraints[1], (before.y0, before.y1), old.height, new.height);
        let after = Rect { x0, y0, x1, y1 };
        let [wider, taller] = Axis::BOTH.map(|axis| {
            Some(axis.of(after.size()) / axis.of(before.size()))
                .filter(|ratio| ratio.is_finite())
                .unwrap_or(1.0)
        });
        // Each of its own sides grows as the direction in which it lies.
        let [m00, m10, m01, m11, ..] = whole.as_coeffs();
        let sides = [(size.width, m00, m10), (size.height, m01, m11)];
        let known = sides.map(|(side, x, y)| {
            Some(side * (x * wider).hypot(y * taller) / x.hypot(y))
                .filter(|grown| grown.is_finite() && !is_near(*grown, side))
        });
        let known = Axis::BOTH.map(|axis| known[axis as usize].filter(|_| !self.hugs(node, axis)));
        if known != [None; 2] {
            let size = self.measure(node, known)?;
            self.place(node, size)?;
        }
        let now =
            (to_frame * self.get(node).transform()).transform_rect_bbox(self.get(node).size().to_rect());
        let back = to_frame.inverse();
        // What hugs has not taken the size of its span, and keeps to the side that it is held by.
        let [x, y] = constraints
            .map(|constraint| if constraint == "SCALE" { 0.5 } else { crate::text::share(constraint) });
        let anchor = |bounds: Rect| back * (bounds.origin() + (bounds.width() * x, bounds.height() * y));
        self.shift(node, anchor(after) - anchor(now))
    }

    /// Makes a group's box that of its children, and a boolean's that of its result.
    pub(super) fn refit(&mut self, group: Node) -> Result<()> {
        let children = self.children(group)?;
        let shown = children.iter().map(|&child| self.get(child)).filter(|child| child.is_visible());
        let around = shown.map(|child| child.bounds()).reduce(|a, b| a.union(b));
        let result = if self.kind(group) == Kind::Boolean { self.outline_bounds(group)? } else { None };
        let Some(bounds) = result.or(around) else { return Ok(()) };
        let offset = bounds.origin() - Point::ORIGIN;
        children.into_iter().try_for_each(|child| self.shift(child, -offset))?;
        self.transform_to(group, self.get(group).transform() * Affine::translate(offset))?;
        if !super::is_same(bounds.size(), self.get(group).size()) {
            self.derive(group, "size", bounds.size())?;
        }
        self.entry_mut(group).settled = bounds.size();
        self.redraw(group)
    }
}
