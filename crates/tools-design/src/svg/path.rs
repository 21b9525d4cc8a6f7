//! An SVG path as vectors, with their fills and strokes.

use kurbo::{Affine, BezPath, PathEl, Point, Rect, Shape};
use serde_json::json;
use toolyard_fig_render::path_data;
use usvg::{Paint, tiny_skia_path::PathSegment};

use super::{Reader, affine, name};
use crate::{Json, properties::matrix, values};

fn rgba(color: usvg::Color, opacity: usvg::Opacity) -> Json {
    let [r, g, b] = [color.red, color.green, color.blue].map(|level| f32::from(level) / 255.0);
    values::color([r, g, b, opacity.get()])
}

fn curves(path: &usvg::tiny_skia_path::Path, place: Affine) -> BezPath {
    let at = |point: usvg::tiny_skia_path::Point| place * Point::new(point.x.into(), point.y.into());
    path.segments()
        .map(|segment| match segment {
            PathSegment::MoveTo(to) => PathEl::MoveTo(at(to)),
            PathSegment::LineTo(to) => PathEl::LineTo(at(to)),
            PathSegment::QuadTo(control, to) => PathEl::QuadTo(at(control), at(to)),
            PathSegment::CubicTo(first, second, to) => PathEl::CurveTo(at(first), at(second), at(to)),
            PathSegment::Close => PathEl::ClosePath,
        })
        .collect()
}

impl Reader<'_, '_> {
    pub(super) fn path(&mut self, path: &usvg::Path, place: Affine) -> Vec<Json> {
        let line = curves(path.data(), place);
        // SVG fills an open path as if it were closed, and strokes it as it is.
        let (closed, bounds, scale) =
            (toolyard_fig::closed(&line), line.bounding_box(), place.determinant().abs().sqrt());
        let fill = path.fill().filter(|_| bounds.area() > 0.0).and_then(|fill| {
            let rule = (fill.rule() == usvg::FillRule::EvenOdd).then_some("evenodd");
            Some(json!({"d": path_data(&closed), "fillRule": rule, "fills": [self.paint(fill.paint(), fill.opacity(), place, bounds)?]}))
        });
        let stroke = path.stroke().and_then(|stroke| {
            let [a, b, c, d, ..] = place.as_coeffs();
            let is_even = (a.hypot(b) - c.hypot(d)).abs().max((a * c + b * d).abs() / scale) < 0.01 * scale;
            // Figma's strokes have one width, and their dashes no offset.
            if !is_even || (stroke.dasharray().is_some() && stroke.dashoffset() != 0.0) {
                let own = stroke.to_tiny_skia();
                let dashed = own.dash.as_ref().map_or_else(|| Some(path.data().clone()), |dash| path.data().dash(dash, 1.0))?;
                let outline = curves(&dashed.stroke(&own, scale as f32)?, place);
                return Some(json!({"d": path_data(&outline), "fills": [self.paint(stroke.paint(), stroke.opacity(), place, outline.bounding_box())?]}));
            }
            let cap = match stroke.linecap() {
                usvg::LineCap::Butt => "NONE",
                usvg::LineCap::Round => "ROUND",
                usvg::LineCap::Square => "SQUARE",
            };
            let join = match stroke.linejoin() {
                usvg::LineJoin::Miter | usvg::LineJoin::MiterClip => "MITER",
                usvg::LineJoin::Round => "ROUND",
                usvg::LineJoin::Bevel => "BEVEL",
            };
            let dashes = stroke.dasharray().map(|dashes| dashes.iter().map(|&dash| scale * f64::from(dash)).collect::<Json>());
            Some(json!({
                "d": path_data(&line), "strokes": [self.paint(stroke.paint(), stroke.opacity(), place, bounds)?], "strokeCap": cap, "strokeJoin": join,
                "strokeWeight": scale * f64::from(stroke.width().get()), "strokeMiterLimit": stroke.miterlimit().get(), "dashPattern": dashes,
            }))
        });
        let mut parts: Vec<_> = fill.into_iter().chain(stroke).collect();
        if path.paint_order() == usvg::PaintOrder::StrokeAndFill {
            parts.reverse();
        } else if let [Json::Object(fill), Json::Object(stroke)] = &mut parts[..]
            && closed == line
            && stroke.contains_key("strokes")
        {
            fill.append(stroke);
            parts.pop();
        }
        let vector = |mut props: Json| {
            (props["name"], props["constraints"]) =
                (json!(name(path.id())), json!({"horizontal": "SCALE", "vertical": "SCALE"}));
            json!({"type": "vector", "props": props})
        };
        parts.into_iter().map(vector).collect()
    }

    fn paint(&mut self, paint: &Paint, opacity: usvg::Opacity, place: Affine, bounds: Rect) -> Option<Json> {
        let (kind, gradient, own): (_, &usvg::BaseGradient, _) = match paint {
            Paint::Color(color) => return Some(json!({"color": rgba(*color, opacity)})),
            Paint::LinearGradient(line) => {
                let [x, y, across, down] =
                    [line.x1(), line.y1(), line.x2() - line.x1(), line.y2() - line.y1()].map(f64::from);
                (
                    "GRADIENT_LINEAR",
                    line,
                    Affine::new([across, down, -down, across, x, y]) * Affine::translate((0.0, -0.5)),
                )
            }
            Paint::RadialGradient(round) => {
                self.left_out.extend(
                    ((round.fx(), round.fy()) != (round.cx(), round.cy()))
                        .then_some("the focal points of gradients"),
                );
                let [x, y, radius] = [round.cx(), round.cy(), round.r().get()].map(f64::from);
                (
                    "GRADIENT_RADIAL",
                    round,
                    Affine::new([2.0 * radius, 0.0, 0.0, 2.0 * radius, x - radius, y - radius]),
                )
            }
            Paint::Pattern(_) => {
                self.left_out.insert("patterns");
                return None;
            }
        };
        self.left_out.extend(
            (gradient.spread_method() != usvg::SpreadMethod::Pad).then_some("the repeats of gradients"),
        );
        let unit = Affine::new([
            bounds.width().max(0.01),
            0.0,
            0.0,
            bounds.height().max(0.01),
            bounds.x0,
            bounds.y0,
        ]);
        let transform = Some((place * affine(gradient.transform()) * own).inverse() * unit)
            .filter(|by| by.is_finite() && by.determinant().abs() > 1e-9);
        let stops = gradient.stops().iter().map(
            |stop| json!({"position": stop.offset().get(), "color": rgba(stop.color(), stop.opacity())}),
        );
        Some(
            json!({"type": kind, "gradientStops": stops.collect::<Json>(), "gradientTransform": transform.map(matrix), "opacity": opacity.get()}),
        )
    }
}
