//! Auto-layout, one frame at a time, on taffy. Children are leaves that are measured on demand, so
//! that those which have not changed keep the sizes that Figma gave them.

use kurbo::{Point, Size};
use taffy::{
    AlignContent, AlignItems, AvailableSpace, Dimension, FlexDirection, FlexWrap, LayoutInput,
    LengthPercentage, LengthPercentageAuto, Style, TaffyError, TaffyTree,
};

use super::{Axis, Known, Sizing};
use crate::{Error, Kind, Node, Record, Result, Scene, text::share};

struct Arrangement {
    size: Size,
    /// Each child, with the corner and the size of its box.
    boxes: Vec<(Node, Point, Size)>,
}

impl From<TaffyError> for Error {
    fn from(error: TaffyError) -> Self {
        Self::Invalid(format!("layout failed: {error}"))
    }
}

pub(super) fn sides<T>(each: impl FnMut(Axis) -> T) -> taffy::Size<T> {
    let [width, height] = Axis::BOTH.map(each);
    taffy::Size { width, height }
}

fn length(length: Option<f64>) -> Dimension {
    length.map_or(Dimension::auto(), |length| Dimension::length(length as f32))
}

fn limit(limit: Option<f64>) -> LengthPercentageAuto {
    limit.map_or(LengthPercentageAuto::auto(), |limit| LengthPercentageAuto::length(limit as f32))
}

pub(super) fn alignment(name: &str) -> Option<AlignItems> {
    match name {
        "MIN" => Some(AlignItems::START),
        "CENTER" => Some(AlignItems::CENTER),
        "MAX" => Some(AlignItems::END),
        "BASELINE" => Some(AlignItems::BASELINE),
        _ => None,
    }
}

fn distribution(name: &str, children: usize) -> AlignContent {
    match name {
        "CENTER" => AlignContent::CENTER,
        "MAX" => AlignContent::END,
        // The older of Figma's two names for "space between" centres a single child.
        "SPACE_EVENLY" if children == 1 => AlignContent::CENTER,
        "SPACE_EVENLY" | "SPACE_BETWEEN" => AlignContent::SPACE_BETWEEN,
        _ => AlignContent::START,
    }
}

impl Record {
    /// The share of a node's stroke that lies inside it.
    pub fn stroke_inside(&self) -> f64 {
        match self["strokeAlign"].text() {
            "INSIDE" => 1.0,
            "OUTSIDE" => 0.0,
            _ => 0.5,
        }
    }

    /// The room that an auto-layout frame keeps for its stroke, clockwise from the top.
    pub fn border(&self) -> [f64; 4] {
        if self["bordersTakeSpace"].is_true() { stroke_widths(self)[0] } else { [0.0; 4] }
    }
}

/// How much of a node's stroke lies inside it, and how much outside, clockwise from the top.
fn stroke_widths(record: &Record) -> [[f64; 4]; 2] {
    let weights = if record.is_painted("strokePaints") { record.stroke_weights() } else { [0.0; 4] };
    [record.stroke_inside(), 1.0 - record.stroke_inside()].map(|part| weights.map(|weight| weight * part))
}

fn insets(frame: &Record) -> [f64; 4] {
    let (padding, border) = (frame.padding(), frame.border());
    std::array::from_fn(|side| padding[side] + border[side])
}

fn frame_style(frame: &Record, known: Known, children: usize) -> Style {
    let (primary, justify, align) = (
        frame.primary_axis(),
        frame["stackPrimaryAlignItems"].text(),
        frame["stackCounterAlignItems"].text(),
    );
    let (wraps, spreads) =
        (frame["stackWrap"].text() == "WRAP", frame["stackCounterAlignContent"].text() == "SPACE_BETWEEN");
    let spacing = frame["stackSpacing"].or(0.0);
    let gap = |axis| match axis == primary {
        true if justify.starts_with("SPACE") => 0.0,
        true => spacing,
        false if spreads => 0.0,
        false => frame["stackCounterSpacing"].or(spacing),
    };
    let [top, right, bottom, left] = insets(frame).map(|inset| LengthPercentage::length(inset as f32));
    Style {
        flex_direction: if primary == Axis::Horizontal { FlexDirection::Row } else { FlexDirection::Column },
        flex_wrap: if wraps { FlexWrap::Wrap } else { FlexWrap::NoWrap },
        size: sides(|axis| length(known[axis as usize])),
        min_size: sides(|axis| limit(frame.limit("minSize", axis))),
        max_size: sides(|axis| limit(frame.limit("maxSize", axis))),
        padding: taffy::Rect { left, right, top, bottom },
        gap: sides(|axis| LengthPercentage::length(gap(axis) as f32)),
        justify_content: distribution(justify, children),
        align_items: alignment(align).unwrap_or(AlignItems::START),
        align_content: distribution(if spreads { "SPACE_BETWEEN" } else { align }, children),
        ..Style::DEFAULT
    }
}

impl Scene<'_> {
    pub(super) fn stack_children(&mut self, node: Node, size: Size) -> Result<()> {
        self.anchor_children(node)?;
        for (child, corner, room) in self.arrange(node, [Some(size.width), Some(size.height)])?.boxes {
            if !self.keeps_size(child) {
                let size = self.measure(child, self.given(child, [Some(room.width), Some(room.height)]))?;
                self.place(child, size)?;
            }
            self.shift(child, corner - self.get(child).bounds().origin())?;
        }
        Ok(())
    }

    /// Whether no edit has reached a child, and its size does not depend on its parent's.
    fn keeps_size(&self, child: Node) -> bool {
        self.entry(child).needs.is_empty() && !self.get(child).may_fill()
    }

    pub(super) fn flowing(&self, node: Node) -> Result<Vec<Node>> {
        Ok(self.children(node)?.into_iter().filter(|&child| self.get(child).flows()).collect())
    }

    pub(super) fn content_size(&self, node: Node, known: Known) -> Result<Size> {
        let Arrangement { size, boxes } = self.arrange(node, known)?;
        // A child that fills the width may have another height once that is known.
        if known == [None; 2]
            && boxes.iter().any(|(child, ..)| self.sizing(*child, Axis::Horizontal) == Sizing::Fill)
        {
            return Ok(self.arrange(node, [Some(size.width), None])?.size);
        }
        Ok(size)
    }

    fn arrange(&self, node: Node, known: Known) -> Result<Arrangement> {
        let (frame, children) = (self.get(node), self.flowing(node)?);
        if children.is_empty() {
            return Ok(Arrangement { size: frame.size(), boxes: Vec::new() });
        }
        let is_grid = frame["stackMode"].text() == "GRID";
        let mut tree = TaffyTree::with_capacity(children.len() + 1);
        tree.disable_rounding();
        let (mut leaves, cells) = (Vec::new(), is_grid.then(|| super::grid::Cells::of(&frame)));
        for &child in &children {
            let mut style = self.child_style(&frame, child, known);
            if let Some(cells) = &cells {
                self.place_in_grid(cells, child, &mut style);
            }
            leaves.push(tree.new_leaf_with_context(style, child)?);
        }
        let mut style = frame_style(&frame, known, children.len());
        if is_grid {
            super::grid::add_tracks(
                &frame,
                Axis::BOTH.map(|axis| self.sizing(node, axis) == Sizing::Hug),
                &mut style,
            );
        }
        let by_baseline = style.align_items == AlignItems::BASELINE;
        let across = Axis::BOTH[1 - frame.primary_axis() as usize];
        // Such a child has no size of its own across the frame, and takes that of the others.
        let only_stretches = |child: Node| {
            self.sizing(child, across) == Sizing::Fill
                && !self.is_stack(child)
                && self.kind(child) != Kind::Text
        };
        let others_decide = (known[across as usize].is_none()
            || (is_grid && self.sizing(node, across) == Sizing::Hug))
            && !children.iter().all(|&child| only_stretches(child));
        let (root, mut failure) = (tree.new_with_children(style, &leaves)?, None);
        let measure = |input: LayoutInput, _, child: Option<&mut Node>, style: &Style| {
            let child = child.map_or(node, |child| *child);
            let mut output = taffy::compute_leaf_layout(
                input,
                style,
                |_, _| 0.0,
                |given, _| {
                    let given = [
                        given.width.or(input.known_dimensions.width),
                        given.height.or(input.known_dimensions.height),
                    ];
                    let size = self.measure(child, self.given(child, given.map(|side| side.map(f64::from))));
                    let size = size.map_err(|error| failure = Some(error)).unwrap_or_default();
                    let size = self.get(child).transform().transform_rect_bbox(size.to_rect()).size();
                    sides(|axis| {
                        if axis == across && others_decide && only_stretches(child) {
                            0.0
                        } else {
                            axis.of(size) as f32
                        }
                    })
                },
            );
            output.baselines.first = by_baseline.then(|| self.baseline(child)).flatten().map(|y| y as f32);
            output
        };
        let room = sides(|axis| {
            known[axis as usize]
                .or(frame.limit("maxSize", axis))
                .map_or(AvailableSpace::MaxContent, |side| AvailableSpace::Definite(side as f32))
        });
        tree.compute_layout_with_measure(root, room, measure)?;
        failure.map_or(Ok(()), Err)?;

        let size_of = |layout: &taffy::Layout| Size::new(layout.size.width.into(), layout.size.height.into());
        let size = size_of(tree.layout(root)?);
        let size = Size::new(known[0].unwrap_or(size.width), known[1].unwrap_or(size.height));
        let mut boxes = Vec::new();
        for (child, leaf) in children.into_iter().zip(leaves) {
            let layout = tree.layout(leaf)?;
            let mut corner = [layout.location.x, layout.location.y].map(f64::from);
            if !is_grid && frame["stackWrap"].text() != "WRAP" {
                self.realign(&frame, size, child, size_of(layout), &mut corner);
            }
            boxes.push((child, Point::new(corner[0], corner[1]), size_of(layout)));
        }
        Ok(Arrangement { size, boxes })
    }

    /// Unlike CSS, Figma aligns a stretched child that its limit holds back, and lets padding overlap.
    fn realign(&self, frame: &Record, size: Size, child: Node, taken: Size, corner: &mut [f64; 2]) {
        let across = Axis::BOTH[1 - frame.primary_axis() as usize];
        let [top, right, bottom, left] = insets(frame);
        let (start, end) = [(left, right), (top, bottom)][across as usize];
        let (record, shared) = (self.get(child), frame["stackCounterAlignItems"].text());
        let align = Some(record.own_alignment()).filter(|own| alignment(own).is_some()).unwrap_or(shared);
        if share(align) > 0.0 {
            corner[across as usize] =
                start + (across.of(size) - start - end - across.of(taken)) * share(align);
        }
    }

    fn child_style(&self, frame: &Record, child: Node, known: Known) -> Style {
        let (record, primary) = (self.get(child), frame.primary_axis());
        let own = Axis::BOTH.map(|axis| record.axis_along(axis));
        let own = |axis: Axis| own[axis as usize];
        let (is_kept, size) = (self.keeps_size(child), record.bounds().size());
        let fills = |axis| !is_kept && own(axis).is_some_and(|own| self.sizing(child, own) == Sizing::Fill);
        let is_measured =
            |axis| fills(axis) || (!is_kept && own(axis).is_some_and(|own| self.hugs(child, own)));
        let outside = if frame["bordersTakeSpace"].is_true() && self.kind(child) != Kind::Text {
            stroke_widths(&record)[1]
        } else {
            [0.0; 4]
        };
        let [top, right, bottom, left] = outside.map(|width| limit(Some(width)));
        Style {
            size: sides(|axis| length((!is_measured(axis)).then(|| axis.of(size)))),
            min_size: sides(|axis| {
                limit(own(axis).and_then(|own| record.limit("minSize", own)).or(Some(0.0)))
            }),
            max_size: sides(|axis| limit(own(axis).and_then(|own| record.limit("maxSize", own)))),
            margin: taffy::Rect { left, right, top, bottom },
            flex_shrink: 0.0,
            flex_grow: if fills(primary) { record["stackChildPrimaryGrow"].or(1.0) as f32 } else { 0.0 },
            flex_basis: length((fills(primary) && known[primary as usize].is_some()).then_some(0.0)),
            align_self: if fills(Axis::BOTH[1 - primary as usize]) {
                Some(AlignItems::STRETCH)
            } else {
                alignment(record.own_alignment())
            },
            ..Style::DEFAULT
        }
    }

    /// The sides of a child that it takes from the room in its parent.
    fn given(&self, child: Node, room: Known) -> Known {
        let record = self.get(child);
        Axis::BOTH.map(|own| {
            record
                .axis_along(own)
                .filter(|_| self.sizing(child, own) == Sizing::Fill)
                .and_then(|axis| room[axis as usize])
        })
    }

    /// From its top to its first line of text.
    fn baseline(&self, node: Node) -> Option<f64> {
        if self.kind(node) == Kind::Text {
            return self.get(node).typeset()["baselines"].list().first()?["position"]["y"].number();
        }
        let first = *self.flowing(node).ok().filter(|_| self.is_stack(node))?.first()?;
        Some(self.get(first).bounds().y0 + self.baseline(first)?)
    }
}
