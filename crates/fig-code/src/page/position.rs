//! Absolute places, which follow a frame as its constraints say.

use kurbo::{Affine, Insets, Rect};
use toolyard_fig::{Axis, Record};
use toolyard_fig_render::{Result, number};

use super::{Builder, Frame, Layer, flow::SIDES};
use crate::css::{Style, percent, px};

/// For an element that is as large as its frame.
pub(super) fn covering() -> Style {
    let mut style = Style::default();
    style.set("position", "absolute");
    style.set("inset", "0");
    style
}

/// Offsets start inside a border.
pub(super) fn padding_box(view: &Record, is_stack: bool) -> Frame {
    let [top, right, bottom, left] = if is_stack { view.border() } else { [0.0; 4] };
    let inside = view.size().to_rect() - Insets::new(left, top, right, bottom);
    Frame { size: inside.size(), from_parent: Affine::translate(-inside.origin().to_vec2()) }
}

/// A `transform` about the centre, if it is turned or mirrored.
pub(super) fn turn(place: &Affine) -> Option<String> {
    let [a, b, c, d, ..] = place.as_coeffs();
    if (a - 1.0).abs().max(b.abs()).max(c.abs()).max((d - 1.0).abs()) < 1e-4 {
        return None;
    }
    Some(if (a - d).abs().max((b + c).abs()) < 1e-4 {
        format!("rotate({}deg)", number(b.atan2(a).to_degrees(), 2))
    } else {
        format!("matrix({}, 0, 0)", [a, b, c, d].map(|cell| number(cell, 4)).join(", "))
    })
}

impl Builder<'_, '_> {
    pub(super) fn pin(&mut self, layer: &mut Layer, frame: Frame) -> Result<()> {
        let (place, size) = (frame.from_parent * layer.view.transform(), layer.view.size());
        let (own, turned) = (Rect::from_center_size(place * size.to_rect().center(), size), turn(&place));
        let sides = [
            ("left", "right", "horizontalConstraint", own.x0),
            ("top", "bottom", "verticalConstraint", own.y0),
        ];
        let (Layer { view, style, .. }, mut is_given) = (&mut *layer, [false; 2]);
        style.set("position", "absolute");
        for (axis, (near, far, field, start)) in Axis::BOTH.into_iter().zip(sides) {
            let (whole, side) = (axis.of(frame.size), axis.of(size));
            let end = whole - start - side;
            match view[field].text() {
                "MAX" => style.set(far, px(end)),
                "CENTER" => style.set(
                    near,
                    format!("calc(50% + {}px)", number(start - whole / 2.0, 2)).replace("+ -", "- "),
                ),
                "STRETCH" if turned.is_none() => {
                    style.set(near, px(start));
                    style.set(far, px(end));
                    is_given[axis as usize] = true;
                }
                "SCALE" if turned.is_none() && whole > 0.0 => {
                    style.set(near, percent(start / whole));
                    style.set(SIDES[axis as usize], percent(side / whole));
                    is_given[axis as usize] = true;
                }
                _ => style.set(near, px(start)),
            }
        }
        turned.into_iter().for_each(|turned| style.set("transform", turned));
        self.size(layer, is_given)
    }
}
