//! A stroke, as the outline to fill. As in Figma, an inside or outside stroke is stored at double
//! width, for a renderer to cut at the shape's edge.

use kurbo::{
    Affine, BezPath, Cap, Circle, Insets, Join, ParamCurve, PathEl, Point, Shape, Stroke, StrokeOpts,
};

use super::{Area, Outline, TOLERANCE, corners};
use crate::{Kind, Record};

/// More dashes than this could not be told from a solid line.
const MAX_DASHES: f64 = 20_000.0;

pub(super) fn outline(kind: Kind, record: &Record, outline: &Outline) -> Area {
    let is_closed = outline.areas.iter().any(|area| !area.path.is_empty());
    let factor =
        if is_closed && matches!(record["strokeAlign"].text(), "INSIDE" | "OUTSIDE") { 2.0 } else { 1.0 };
    if record["borderStrokeWeightsIndependent"].is_true() && (kind.is_frame() || kind == Kind::Rectangle) {
        return borders(record, factor / 2.0);
    }
    let width = record["strokeWeight"].or(1.0) * factor;
    if width <= 0.0 {
        return Area::default();
    }
    let subpaths = super::subpaths(&outline.line);
    let dashes: Vec<_> = record["dashPattern"].list().iter().map(|dash| dash.or(0.0).max(0.0)).collect();
    let is_dashed =
        outline.line.perimeter(1.0) / dashes.iter().sum::<f64>() * (dashes.len() as f64) < MAX_DASHES;
    let join = match record["strokeJoin"].text() {
        "ROUND" => Join::Round,
        "BEVEL" => Join::Bevel,
        _ => Join::Miter,
    };
    let style = Stroke::new(width)
        .with_join(join)
        .with_miter_limit(record["miterLimit"].or(4.0))
        .with_dashes(0.0, dashes.into_iter().filter(|_| is_dashed));
    let cap_at = |point: Point| {
        outline.caps.iter().find(|(at, _)| *at == point).map_or(record["strokeCap"].text(), |(_, cap)| cap)
    };
    let plain = |point: Option<Point>| match cap_at(point.unwrap_or_default()) {
        "ROUND" => Cap::Round,
        "SQUARE" => Cap::Square,
        _ => Cap::Butt,
    };
    let mut path = BezPath::new();
    for subpath in subpaths {
        let (start, end) = (subpath[0].end_point(), subpath[subpath.len() - 1].end_point());
        let style = style.clone().with_start_cap(plain(start)).with_end_cap(plain(end));
        let body = kurbo::stroke(subpath.iter().copied(), &style, &StrokeOpts::default(), TOLERANCE);
        let curves = || kurbo::segments(subpath.iter().copied()).filter(|_| end.is_some());
        for curve in curves().next().map(|first| first.reverse()).into_iter().chain(curves().last()) {
            let place = Affine::scale(width)
                .then_rotate((curve.end() - curve.eval(0.999)).atan2())
                .then_translate(curve.end().to_vec2());
            // It has to wind as the line does, or the two would cancel.
            let head = place * head(cap_at(curve.end()));
            path.extend(if head.area() * body.area() < 0.0 { head.reverse_subpaths() } else { head });
        }
        path.extend(body);
    }
    path.into()
}

/// An arrowhead for a line one unit wide that ends at the origin, coming from the left.
fn head(cap: &str) -> BezPath {
    let corners: &[(f64, f64)] = match cap {
        "ARROW_LINES" => &[(0.7, 0.0), (-3.2, 3.9), (-3.9, 3.2), (-0.7, 0.0), (-3.9, -3.2), (-3.2, -3.9)],
        "ARROW_EQUILATERAL" => &[(0.0, 0.0), (-5.0, 2.9), (-5.0, -2.9)],
        "TRIANGLE_FILLED" => &[(-5.0, 0.0), (0.0, -2.9), (0.0, 2.9)],
        "DIAMOND_FILLED" => &[(2.9, 0.0), (0.0, 2.9), (-2.9, 0.0), (0.0, -2.9)],
        "CIRCLE_FILLED" => return Circle::new(Point::ORIGIN, 2.7).to_path(TOLERANCE),
        _ => return BezPath::new(),
    };
    let sides = corners.iter().enumerate().map(|(at, &corner)| {
        if at == 0 { PathEl::MoveTo(corner.into()) } else { PathEl::LineTo(corner.into()) }
    });
    sides.chain([PathEl::ClosePath]).collect()
}

/// A box whose sides have weights of their own. `reach` is how many of those it extends to either side of the edge.
fn borders(record: &Record, reach: f64) -> Area {
    let weights = record.stroke_weights().map(|weight| weight * reach);
    let ring = |sign: f64| {
        let [top, right, bottom, left] = weights.map(|weight| weight * sign);
        let radii = record.corner_radii();
        let radii = std::array::from_fn(|at| {
            if radii[at] > 0.0 {
                (radii[at] + sign * weights[at].max(weights[(at + 3) % 4])).max(0.0)
            } else {
                0.0
            }
        });
        let bounds = record.size().to_rect() + Insets::new(left, top, right, bottom);
        if bounds.width().min(bounds.height()) > 0.0 {
            corners::rectangle(bounds, radii, 0.0)
        } else {
            BezPath::new()
        }
    };
    Area { path: ring(1.0).into_iter().chain(ring(-1.0)).collect(), is_even_odd: true, style: 0 }
}
