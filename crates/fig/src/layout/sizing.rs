//! How a node gets its size on each axis.

use kurbo::Size;

use crate::{Kind, Node, Record, Result, Scene, Value, error::require, record};

/// A direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Axis {
    Horizontal,
    Vertical,
}

/// Where a side's length comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sizing {
    /// It was given.
    Fixed,
    /// From the content.
    Hug,
    /// From the room in an auto-layout parent.
    Fill,
}

impl Axis {
    /// Horizontal, then vertical.
    pub const BOTH: [Self; 2] = [Self::Horizontal, Self::Vertical];

    /// The width or the height.
    pub fn of(self, size: Size) -> f64 {
        [size.width, size.height][self as usize]
    }

    /// Its field in a `Vector`.
    pub(crate) fn coordinate(self) -> &'static str {
        ["x", "y"][self as usize]
    }
}

impl Record {
    /// The direction in which a frame stacks its children. A grid's counts as horizontal.
    pub fn primary_axis(&self) -> Axis {
        if self["stackMode"].text() == "VERTICAL" { Axis::Vertical } else { Axis::Horizontal }
    }

    /// A node's `minSize` or `maxSize` on one axis.
    pub fn limit(&self, field: &str, axis: Axis) -> Option<f64> {
        self[field]["value"][axis.coordinate()].number().filter(|&limit| limit > 0.0)
    }

    pub(super) fn clamp(&self, axis: Axis, side: f64) -> f64 {
        side.min(self.limit("maxSize", axis).unwrap_or(side)).max(self.limit("minSize", axis).unwrap_or(0.0))
    }

    /// The field that says whether a frame hugs on this axis.
    pub(super) fn sizing_field(&self, axis: Axis) -> &'static str {
        if axis == self.primary_axis() { "stackPrimarySizing" } else { "stackCounterSizing" }
    }

    /// How a child aligns across its parent, if not as the others.
    pub fn own_alignment(&self) -> &str {
        if self["stackChildAlignSelf"].is_absent() {
            self["stackCounterAlign"].text()
        } else {
            self["stackChildAlignSelf"].text()
        }
    }

    /// Whether it would fill an auto-layout parent on either axis.
    pub(super) fn may_fill(&self) -> bool {
        self["stackChildPrimaryGrow"].or(0.0) > 0.0 || self.own_alignment() == "STRETCH"
    }

    /// Whether it takes room in an auto-layout parent.
    pub(super) fn flows(&self) -> bool {
        self.is_visible() && self["stackPositioning"].text() != "ABSOLUTE"
    }

    /// The axis of a node that lies along its parent's `axis`; `None` if it is at a slant.
    pub(super) fn axis_along(&self, axis: Axis) -> Option<Axis> {
        let [m00, m10, ..] = self.transform().as_coeffs();
        if m10.abs() < 1e-3 {
            Some(axis)
        } else {
            (m00.abs() < 1e-3).then_some(Axis::BOTH[1 - axis as usize])
        }
    }
}

impl Scene<'_> {
    /// Whether it is a frame with auto-layout.
    pub fn is_stack(&self, node: Node) -> bool {
        self.kind(node).is_frame()
            && matches!(self.get(node)["stackMode"].text(), "HORIZONTAL" | "VERTICAL" | "GRID")
    }

    /// Whether its parent's auto-layout places it.
    pub fn is_in_flow(&self, node: Node) -> bool {
        self.parent(node).is_some_and(|parent| self.is_stack(parent))
            && self.get(node)["stackPositioning"].text() != "ABSOLUTE"
    }

    /// How it gets its width or its height.
    pub fn sizing(&self, node: Node, axis: Axis) -> Sizing {
        let record = self.get(node);
        let fills = |field| {
            if field == "stackChildPrimaryGrow" {
                record[field].or(0.0) > 0.0
            } else {
                record.own_alignment() == "STRETCH"
            }
        };
        if record.may_fill() && self.fill_field(node, axis).is_some_and(fills) {
            Sizing::Fill
        } else if self.hugs(node, axis) {
            Sizing::Hug
        } else {
            Sizing::Fixed
        }
    }

    /// Sets how it gets its width or its height.
    pub fn set_sizing(&mut self, node: Node, axis: Axis, sizing: Sizing) -> Result<()> {
        let (record, fills, hugs) = (self.get(node), sizing == Sizing::Fill, sizing == Sizing::Hug);
        match self.fill_field(node, axis) {
            _ if fills == (self.sizing(node, axis) == Sizing::Fill) => {}
            Some(field @ "stackChildPrimaryGrow") => self.set(node, field, f64::from(u8::from(fills)))?,
            Some(field) => self.set(node, field, if fills { "STRETCH" } else { "AUTO" })?,
            None => {
                require!(!fills, "{} can fill only if an auto-layout frame places it", self.describe(node))
            }
        }
        if self.hugs(node, axis) == hugs {
            Ok(())
        } else if self.kind(node) == Kind::Text {
            let mode = match (axis, hugs) {
                (Axis::Horizontal, true) => "WIDTH_AND_HEIGHT",
                (Axis::Horizontal, false) | (Axis::Vertical, true) => "HEIGHT",
                (Axis::Vertical, false) => "NONE",
            };
            self.set(node, "textAutoResize", mode)
        } else {
            require!(
                self.is_stack(node),
                "{} cannot hug; only text and auto-layout frames can",
                self.describe(node)
            );
            self.set(
                node,
                record.sizing_field(axis),
                if hugs { "RESIZE_TO_FIT_WITH_IMPLICIT_SIZE" } else { "FIXED" },
            )
        }
    }

    /// Sets its width, its height or both. A side that is given no longer hugs or fills.
    pub fn resize(&mut self, node: Node, width: Option<f64>, height: Option<f64>) -> Result<()> {
        self.expect(node, "a layer", Kind::is_layer)?;
        // Constraints start from the size that its children were placed in.
        if self.entry(node).is_new && !self.document.index.children(self.guid(node)).is_empty() {
            self.settle()?;
        }
        let height = height.filter(|_| self.kind(node) != Kind::Line);
        for (axis, side) in Axis::BOTH.into_iter().zip([width, height]) {
            require!(side.is_none_or(|side| side >= 0.0), "a size cannot be negative");
            side.map_or(Ok(()), |_| self.set_sizing(node, axis, Sizing::Fixed))?;
        }
        let now = self.get(node).size();
        self.set(node, "size", Size::new(width.unwrap_or(now.width), height.unwrap_or(now.height)))
    }

    /// Sets or clears `minSize` or `maxSize` on one axis.
    pub fn set_limit(&mut self, node: Node, field: &str, axis: Axis, limit: Option<f64>) -> Result<()> {
        self.set(node, field, limited(&self.get(node), field, axis, limit))
    }

    /// Turns auto-layout on or off, or turns it round. Each side, and each child, is sized as before.
    pub fn set_layout_mode(&mut self, node: Node, mode: &str) -> Result<()> {
        self.expect(node, "a frame", |kind| {
            kind.is_frame() || (kind == Kind::Group && !self.is_layer(node))
        })?;
        if self.kind(node) == Kind::Group {
            self.store(
                node,
                Some(
                    self.get(node)
                        .with("type", "FRAME")
                        .with("resizeToFit", Value::Absent)
                        .with("frameMaskDisabled", true),
                ),
            )?;
        }
        let hugs = Axis::BOTH.map(|axis| self.hugs(node, axis));
        let flowing = self.children(node)?.into_iter().filter(|&child| self.is_in_flow(child));
        let children: Vec<_> =
            flowing.map(|child| (child, Axis::BOTH.map(|axis| self.sizing(child, axis)))).collect();
        self.set(node, "stackMode", mode)?;
        if self.is_stack(node) {
            Axis::BOTH.into_iter().try_for_each(|axis| {
                self.set(
                    node,
                    self.get(node).sizing_field(axis),
                    if hugs[axis as usize] { "RESIZE_TO_FIT_WITH_IMPLICIT_SIZE" } else { "FIXED" },
                )
            })?;
            for (child, sizings) in children {
                Axis::BOTH
                    .into_iter()
                    .try_for_each(|axis| self.set_sizing(child, axis, sizings[axis as usize]))?;
            }
        }
        self.complete_grid(node)
    }

    pub(super) fn hugs(&self, node: Node, axis: Axis) -> bool {
        let record = self.get(node);
        match (self.kind(node), record["textAutoResize"].text()) {
            (Kind::Text, "WIDTH_AND_HEIGHT") => true,
            (Kind::Text, mode) => mode == "HEIGHT" && axis == Axis::Vertical,
            _ if !self.is_stack(node) => false,
            _ => match record[record.sizing_field(axis)].text() {
                "" => axis == record.primary_axis(),
                mode => mode != "FIXED",
            },
        }
    }

    /// The field that has it fill its parent on its own `axis`.
    fn fill_field(&self, node: Node, axis: Axis) -> Option<&'static str> {
        let parent = self.parent(node).filter(|_| self.is_in_flow(node))?;
        let along = self.get(node).axis_along(self.get(parent).primary_axis())?;
        Some(if along == axis { "stackChildPrimaryGrow" } else { "stackChildAlignSelf" })
    }
}

/// A node's `minSize` or `maxSize`, with one side changed.
pub(crate) fn limited(record: &Record, field: &str, axis: Axis, limit: Option<f64>) -> Value {
    let unset = if field == "maxSize" { f64::INFINITY } else { 0.0 };
    let [x, y] =
        Axis::BOTH.map(|side| if side == axis { limit } else { record.limit(field, side) }.unwrap_or(unset));
    record! {"value": record! {"x": x, "y": y}}.into()
}
