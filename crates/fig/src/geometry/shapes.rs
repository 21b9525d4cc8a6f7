//! The outlines of the shapes that a few numbers describe.

use std::f64::consts::{FRAC_PI_2, TAU};

use kurbo::{Arc, BezPath, Line, Point, Shape, Vec2};

use super::{Area, TOLERANCE, corners};
use crate::{Kind, Record};

const MAX_POINTS: usize = 1000;

/// A line's stroke lies above its box.
pub(super) fn line(record: &Record) -> BezPath {
    let y = -record["strokeWeight"].or(1.0) / 2.0;
    Line::new((0.0, y), (record.size().width, y)).to_path(TOLERANCE)
}

pub(super) fn closed(kind: Kind, record: &Record) -> Option<Area> {
    let count = |usual| record["count"].index().unwrap_or(usual).clamp(3, MAX_POINTS);
    let path = match kind {
        Kind::Ellipse => ellipse(record),
        Kind::Polygon => radial(record, count(3), 1.0),
        Kind::Star => radial(record, 2 * count(5), record["starInnerScale"].or(0.382)),
        _ if kind.is_frame() || matches!(kind, Kind::Rectangle | Kind::Section) => corners::rectangle(
            record.size().to_rect(),
            record.corner_radii(),
            record["cornerSmoothing"].or(0.0),
        ),
        _ => return None,
    };
    Some(path.into())
}

/// Points around the box's ellipse from its top, every second one drawn in to `inner`.
fn radial(record: &Record, count: usize, inner: f64) -> BezPath {
    let half = record.size() / 2.0;
    let point = |at: usize| {
        let way = Vec2::from_angle(TAU * (at % count) as f64 / count as f64 - FRAC_PI_2)
            * if at % count % 2 == 1 { inner } else { 1.0 };
        Point::new(half.width * (1.0 + way.x), half.height * (1.0 + way.y))
    };
    let sides: Vec<_> = (0..count)
        .map(|at| (Line::new(point(at), point(at + 1)).into(), record["cornerRadius"].or(0.0)))
        .collect();
    corners::rounded(&sides, true)
}

impl Record {
    /// Whether an ellipse is a ring or a slice.
    pub fn is_arc(&self) -> bool {
        let data = &self["arcData"];
        let sweep = data["endingAngle"].number().map_or(TAU, |end| end - data["startingAngle"].or(0.0));
        sweep.abs() < TAU - 1e-4 || data["innerRadius"].or(0.0) > 0.0
    }
}

fn ellipse(record: &Record) -> BezPath {
    let (data, radii) = (&record["arcData"], record.size().to_vec2() / 2.0);
    let (start, inner) = (data["startingAngle"].or(0.0), data["innerRadius"].or(0.0));
    let sweep = (data["endingAngle"].or(start + TAU) - start).clamp(-TAU, TAU);
    let arc = |scale: f64, start, sweep| {
        Arc::new(radii.to_point(), radii * scale, start, sweep, 0.0).to_path(TOLERANCE)
    };
    let (mut path, back) = (arc(1.0, start, sweep), arc(inner, start + sweep, -sweep));
    if sweep.abs() < TAU - 1e-4 {
        path.line_to(back.elements()[0].end_point().unwrap_or_default());
        path.extend(back.iter().skip(1).filter(|_| inner > 0.0));
    } else if inner > 0.0 {
        path.close_path();
        path.extend(back);
    }
    path.close_path();
    path
}
