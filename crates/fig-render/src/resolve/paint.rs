//! Paints and blend modes.

use std::rc::Rc;

use kurbo::{Affine, Rect, Size};
use toolyard_fig::{Node, Record};

use super::{Layer, Resolver};
use crate::{
    images::PLACEHOLDER,
    item::{Blend, Gradient, GradientKind, ImagePaint, Item, Paint, Shape, Step},
};

const UNIT: Rect = Rect::new(0.0, 0.0, 1.0, 1.0);

/// Where a gradient lies in a box. A linear one runs from (0, 0) to (1, 0) of this space. The others start at its
/// origin and end 1 away, or go clockwise from its x axis.
pub fn gradient_space(paint: &Record, size: Size) -> Affine {
    let own = match paint["type"].text() {
        "GRADIENT_LINEAR" => Affine::translate((0.0, 0.5)),
        _ => Affine::scale(0.5).then_translate((0.5, 0.5).into()),
    };
    // A line has no height.
    Affine::scale_non_uniform(size.width.max(0.01), size.height.max(0.01))
        * paint["transform"].affine().inverse()
        * own
}

/// Where a square of side 1 that holds an image of size `image`, or one tile of it, lies in a box.
pub fn image_space(paint: &Record, image: Size, size: Size) -> Affine {
    let whole = |size: Size| Affine::scale_non_uniform(size.width, size.height);
    let turned = Affine::rotate(paint["rotation"].or(0.0).to_radians()) * whole(image);
    let extent = turned.transform_rect_bbox(UNIT);
    let (across, down) = (size.width / extent.width(), size.height / extent.height());
    let centred = |scale| {
        turned
            .then_translate(-extent.center().to_vec2())
            .then_scale(scale)
            .then_translate(size.to_vec2() / 2.0)
    };
    match paint["imageScaleMode"].text() {
        "FILL" => centred(across.max(down)),
        "FIT" => centred(across.min(down)),
        "TILE" => turned.then_translate(-extent.origin().to_vec2()).then_scale(paint["scale"].or(1.0)),
        _ => whole(size) * paint["transform"].affine().inverse(),
    }
}

fn is_usable(place: Affine) -> bool {
    place.is_finite() && place.inverse().is_finite()
}

impl Resolver<'_, '_> {
    /// A shape with each of `paints` on it.
    pub(super) fn painted(&self, layer: &Layer, shape: &Shape, paints: &[Record]) -> Vec<Item> {
        let one = |paint: &Record| {
            let (fill, mut opacity) = (|paint| Some(Item::Fill(shape.clone(), paint)), 1.0);
            let item = match paint["type"].text() {
                "SOLID" | "" => fill(Paint::Solid(paint.paint_color())),
                "GRADIENT_LINEAR" => fill(gradient(layer, paint, GradientKind::Linear)?),
                "GRADIENT_RADIAL" => fill(gradient(layer, paint, GradientKind::Radial)?),
                "GRADIENT_ANGULAR" => fill(gradient(layer, paint, GradientKind::Angular)?),
                "GRADIENT_DIAMOND" => fill(gradient(layer, paint, GradientKind::Diamond)?),
                "IMAGE" => {
                    opacity = paint["opacity"].or(1.0).min(1.0) as f32;
                    self.image(layer, shape, paint)
                }
                other => {
                    self.problems.add(format!("a {other} paint is not drawn"), layer.node);
                    None
                }
            }?;
            match self.blend(paint, layer.node).unwrap_or(Blend::NORMAL) {
                Blend::NORMAL if opacity == 1.0 => Some(item),
                blend => item.under(Step::Compose { opacity, blend }),
            }
        };
        paints.iter().filter_map(one).collect()
    }

    fn image(&self, layer: &Layer, shape: &Shape, paint: &Record) -> Option<Item> {
        let picture = match self.images.picture(self.scene, paint, layer.node) {
            Ok(picture) => picture,
            Err(problem) => {
                self.problems.add(problem, layer.node);
                return Some(Item::Fill(shape.clone(), Paint::Solid(PLACEHOLDER)));
            }
        };
        let adjustments = ["paintFilter", "filterColorAdjust"].map(|field| paint[field].record());
        if adjustments.iter().flat_map(Record::fields).any(|(_, amount)| amount.or(0.0) != 0.0) {
            self.problems.add("an image's exposure, contrast and the like are not applied", layer.node);
        }
        let (own, is_tiled) =
            (image_space(paint, picture.size, layer.view.size()), paint["imageScaleMode"].text() == "TILE");
        let place = Some(layer.place * own).filter(|&place| is_usable(place))?;
        let covers = UNIT
            .inflate(1e-3, 1e-3)
            .contains_rect(own.inverse().transform_rect_bbox(layer.view.size().to_rect()));
        let item = Item::Fill(
            shape.clone(),
            Paint::Image(Rc::new(ImagePaint { picture: Rc::new(picture), place, is_tiled })),
        );
        if is_tiled || covers { Some(item) } else { item.under(Step::Clip(Shape::of_rect(UNIT, place))) }
    }

    /// The blend mode of a node, a paint or an effect; `None` if it passes through.
    pub(super) fn blend(&self, record: &Record, node: Node) -> Option<Blend> {
        if record["blendMode"].text() == "LINEAR_BURN" {
            self.problems.add("linear burn is drawn as multiply", node);
        }
        Blend::named(record["blendMode"].text())
    }
}

fn gradient(layer: &Layer, paint: &Record, kind: GradientKind) -> Option<Paint> {
    let (stops, place) = (paint.stops(), layer.place * gradient_space(paint, layer.view.size()));
    if stops.len() < 2 || !is_usable(place) {
        return stops.last().map(|(_, color)| Paint::Solid(*color));
    }
    Some(Paint::Gradient(Rc::new(Gradient { kind, stops, place })))
}
