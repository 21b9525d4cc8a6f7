//! Reading SVG's path data.

use kurbo::{BezPath, PathEl, Point};
use svgtypes::{PathParser, PathSegment, SimplePathSegment, SimplifyingPathParser};

use crate::{Error, Result, error::require, limits};

/// A subpath has up to two elements that add no point.
pub(super) const MAX_ELEMENTS: usize = 3 * limits::PATH_POINTS;

/// The larger an arc is, the more curves it becomes, so the limits are checked on the way. `room` counts elements down.
pub(super) fn read(data: &str, room: &mut usize) -> Result<BezPath> {
    let fit = |numbers: &[f64]| numbers.iter().all(|number| number.abs() <= limits::MAGNITUDE.into());
    let is_bounded = |segment| match segment {
        PathSegment::EllipticalArc { rx, ry, x, y, .. } => fit(&[rx, ry, x, y]),
        _ => true,
    };
    require!(PathParser::from(data).flatten().all(is_bounded), "an arc is past ±{}", limits::MAGNITUDE);
    let element = |segment: std::result::Result<_, svgtypes::Error>| {
        let element = match segment.map_err(|error| Error::Invalid(format!("not SVG path data: {error}")))? {
            SimplePathSegment::MoveTo { x, y } => PathEl::MoveTo((x, y).into()),
            SimplePathSegment::LineTo { x, y } => PathEl::LineTo((x, y).into()),
            SimplePathSegment::Quadratic { x1, y1, x, y } => PathEl::QuadTo((x1, y1).into(), (x, y).into()),
            SimplePathSegment::CurveTo { x1, y1, x2, y2, x, y } => {
                PathEl::CurveTo((x1, y1).into(), (x2, y2).into(), (x, y).into())
            }
            SimplePathSegment::ClosePath => PathEl::ClosePath,
        };
        let Point { x, y } = element.end_point().unwrap_or_default();
        require!(fit(&[x, y]), "a point of the path is past ±{}", limits::MAGNITUDE);
        require!(*room > 0, "a path may have {} points", limits::PATH_POINTS);
        *room -= 1;
        Ok(element)
    };
    SimplifyingPathParser::from(data).map(element).collect()
}
