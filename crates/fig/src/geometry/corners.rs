//! Rounding corners.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use kurbo::{Affine, BezPath, ParamCurve, PathSeg, Point, Rect};

/// A path along `curves`, each given with the radius of the corner at its start. Only corners between straight lines are rounded.
pub(super) fn rounded(curves: &[(PathSeg, f64)], is_closed: bool) -> BezPath {
    let corner = |at: usize| {
        let before = curves.get(at.checked_sub(1).or(is_closed.then(|| curves.len() - 1))?)?;
        let ((PathSeg::Line(before), _), (PathSeg::Line(after), radius)) = (before, curves.get(at)?) else {
            return None;
        };
        let (back, on) = (before.p0 - after.p0, after.p1 - after.p0);
        let angle = back.cross(on).abs().atan2(back.dot(on));
        let reach = (radius / (angle / 2.0).tan()).min(back.length().min(on.length()) / 2.0);
        let handle = reach * (1.0 - 4.0 / 3.0 * ((PI - angle) / 4.0).tan() * (angle / 2.0).tan());
        let points = [(back, reach), (back, handle), (on, handle), (on, reach)]
            .map(|(way, far)| after.p0 + way.normalize() * far);
        (reach > 1e-6 && angle < PI - 1e-6).then_some(points)
    };
    let mut path = BezPath::new();
    for (at, (curve, _)) in curves.iter().enumerate() {
        if at == 0 {
            path.move_to(corner(0).map_or(curve.start(), |[.., end]| end));
        }
        match corner(if is_closed { (at + 1) % curves.len() } else { at + 1 }) {
            Some([start, a, b, end]) => {
                path.line_to(start);
                path.curve_to(a, b, end);
            }
            None => path.push(curve.as_path_el()),
        }
    }
    if is_closed && !curves.is_empty() {
        path.close_path();
    }
    path
}

/// A rectangle with these radii, clockwise from the top left. `smoothing`, from 0 to 1, eases each corner into its sides.
pub(super) fn rectangle(bounds: Rect, radii: [f64; 4], smoothing: f64) -> BezPath {
    let Rect { x0, y0, x1, y1 } = bounds;
    let sides = [bounds.width(), bounds.height()];
    let mut path = BezPath::new();
    for (at, corner) in [(x0, y0), (x1, y0), (x1, y1), (x0, y1)].into_iter().enumerate() {
        // Two corners share a side in proportion to their radii.
        let room = |other: usize, side: f64| side * radii[at] / (radii[at] + radii[other]);
        let budget = room((at + 1) % 4, sides[at % 2]).min(room((at + 3) % 4, sides[(at + 1) % 2]));
        let place = Affine::new(
            [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, -1.0, 0.0], [-1.0, 0.0, 0.0, -1.0], [0.0, -1.0, 1.0, 0.0]]
                .map(|[a, b, c, d]| [a, b, c, d, corner.0, corner.1])[at],
        );
        let points = if radii[at] > 0.0 && budget > 0.0 {
            top_left(radii[at].min(budget), smoothing, budget)
        } else {
            vec![Point::ORIGIN]
        };
        if at == 0 {
            path.move_to(place * points[0])
        } else {
            path.line_to(place * points[0])
        }
        points[1..]
            .chunks_exact(3)
            .for_each(|curve| path.curve_to(place * curve[0], place * curve[1], place * curve[2]));
    }
    path.close_path();
    path
}

/// A corner at the origin, from the left side to the top: its first point, and then three for each curve.
fn top_left(radius: f64, smoothing: f64, budget: f64) -> Vec<Point> {
    let smoothing = smoothing.clamp(0.0, 1.0).min(budget / radius - 1.0);
    let (reach, turn, sweep) =
        (radius * (1.0 + smoothing), FRAC_PI_4 * smoothing, FRAC_PI_2 * (1.0 - smoothing));
    let along = radius * (turn / 2.0).tan() * turn.cos();
    let (across, chord) = (along * turn.tan(), (sweep / 2.0).sin() * radius * SQRT_2);
    let ease = (reach - chord - along - across) / 3.0;
    let arc = Point::new(across, chord + across);
    let handle = arc + kurbo::Vec2::new(turn.sin(), -turn.cos()) * (4.0 / 3.0 * (sweep / 4.0).tan() * radius);
    let easing = [reach, reach - 2.0 * ease, reach - 3.0 * ease].map(|y| Point::new(0.0, y));
    let half: Vec<_> = easing.into_iter().filter(|_| smoothing > 0.0).chain([arc, handle]).collect();
    half.iter().copied().chain(half.iter().rev().map(|point| Point::new(point.y, point.x))).collect()
}
