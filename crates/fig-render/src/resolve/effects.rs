//! Shadows and blurs, made of silhouettes, masks and one kind of blur.

use kurbo::{Affine, Join, Stroke, StrokeOpts, Vec2};
use toolyard_fig::{Color, Record};

use super::{Layer, Resolver};
use crate::item::{BLACK, BLUR_REACH, Blend, Item, MaskKind, Paint, Shape, Step};

fn of_type<'e>(effects: &'e [Record], kind: &'e str) -> impl Iterator<Item = &'e Record> {
    effects.iter().filter(move |effect| effect["type"].text() == kind)
}

/// Figma's radius is twice the standard deviation, as in a CSS shadow.
fn sigma(effect: &Record) -> f64 {
    effect["radius"].or(0.0).clamp(0.0, 1e5) / 2.0
}

fn blurred(item: Item, effect: &Record) -> Option<Item> {
    if sigma(effect) > 0.0 { item.under(Step::Blur(sigma(effect))) } else { Some(item) }
}

fn opaque(effect: &Record) -> Color {
    let [r, g, b, _] = effect["color"].color();
    [r, g, b, 1.0]
}

impl Resolver<'_, '_> {
    /// What is behind `body`, blurred and cut to it.
    pub(super) fn backdrops(&self, effects: &[Record], body: Option<&Item>) -> Vec<Item> {
        let backdrop = |effect: &Record| {
            let (mask, reach) = (body?.silhouette(BLACK, Vec2::ZERO)?, sigma(effect) * BLUR_REACH);
            let behind =
                self.items.iter().filter_map(|item| item.backdrop(mask.bounds().inflate(reach, reach)));
            Item::group(Step::Blur(sigma(effect)), behind.collect())?
                .under(Step::Mask(MaskKind::Alpha, mask))?
                .under(Step::Effect)
        };
        of_type(effects, "BACKGROUND_BLUR")
            .filter(|effect| sigma(effect) > 0.0)
            .filter_map(backdrop)
            .collect()
    }

    /// Adds those that the items from `start` on receive.
    pub(super) fn inner_shadows(&mut self, layer: &Layer, effects: &[Record], start: usize) {
        let shadow = |effect: &Record| {
            let body = Item::group(Step::PLAIN, self.items[start..].to_vec())?;
            let reach = sigma(effect) * BLUR_REACH + 1.0;
            let around = Shape::of_rect(body.bounds().inflate(reach, reach), Affine::IDENTITY);
            let around = Item::Fill(around, Paint::Solid(opaque(effect)));
            let hole = self.cast(layer, &body, effect, -effect["spread"].or(0.0))?;
            let shadow = blurred(around.under(Step::Mask(MaskKind::Inverse, hole))?, effect)?;
            self.faded(
                layer,
                shadow.under(Step::Mask(MaskKind::Alpha, body.silhouette(BLACK, Vec2::ZERO)?))?,
                effect,
            )
        };
        let shadows: Vec<_> = of_type(effects, "INNER_SHADOW").filter_map(shadow).collect();
        self.items.extend(shadows);
    }

    /// Puts those that `body` casts, or else the items from `start` on, behind those items.
    pub(super) fn drop_shadows(
        &mut self,
        layer: &Layer,
        effects: &[Record],
        start: usize,
        body: Option<&Item>,
    ) {
        let shadow = |effect: &Record| {
            let body = body.cloned().or_else(|| Item::group(Step::PLAIN, self.items[start..].to_vec()))?;
            let mut shadow = blurred(self.cast(layer, &body, effect, effect["spread"].or(0.0))?, effect)?;
            if effect["showShadowBehindNode"].is_false() && !is_opaque(&layer.view) {
                shadow = shadow.under(Step::Mask(MaskKind::Inverse, body.silhouette(BLACK, Vec2::ZERO)?))?;
            }
            self.faded(layer, shadow, effect)
        };
        let shadows: Vec<_> = of_type(effects, "DROP_SHADOW").filter_map(shadow).collect();
        self.items.splice(start..start, shadows);
    }

    /// The silhouette of `body` in a shadow's colour and place, grown by `spread`.
    fn cast(&self, layer: &Layer, body: &Item, effect: &Record, spread: f64) -> Option<Item> {
        let (color, offset) = (opaque(effect), effect["offset"].point().to_vec2());
        let silhouette = body.silhouette(color, offset)?;
        let rim = || {
            let style = Stroke::new(2.0 * spread.abs()).with_join(Join::Miter);
            let areas = self.scene.fill_areas(layer.node).ok()?.into_iter();
            let rims =
                areas.map(|area| kurbo::stroke(area.path, &style, &StrokeOpts::default(), 0.05).into());
            Some(Item::Fill(Shape::of_areas(rims, layer.place.then_translate(offset))?, Paint::Solid(color)))
        };
        match (spread != 0.0).then(rim).flatten() {
            Some(rim) if spread > 0.0 => Item::group(Step::PLAIN, vec![silhouette, rim]),
            Some(rim) => silhouette.under(Step::Mask(MaskKind::Inverse, rim)),
            None => Some(silhouette),
        }
    }

    fn faded(&self, layer: &Layer, shadow: Item, effect: &Record) -> Option<Item> {
        let (opacity, blend) =
            (effect["color"].color()[3], self.blend(effect, layer.node).unwrap_or(Blend::NORMAL));
        shadow.under(Step::Compose { opacity, blend })?.under(Step::Effect)
    }

    /// Blurs the items from `start` on, and notes the effects that are not drawn.
    pub(super) fn blurs(&mut self, layer: &Layer, effects: &[Record], start: usize) {
        for effect in effects {
            if effect["blurOpType"].text() == "PROGRESSIVE" {
                self.problems.add("a progressive blur is drawn as an even one", layer.node);
            }
            match effect["type"].text() {
                "FOREGROUND_BLUR" if sigma(effect) > 0.0 => self.wrap(start, Step::Blur(sigma(effect))),
                "FOREGROUND_BLUR" | "BACKGROUND_BLUR" | "DROP_SHADOW" | "INNER_SHADOW" => {}
                other => self.problems.add(format!("a {other} effect is not drawn"), layer.node),
            }
        }
    }
}

/// Whether a fill of its own hides all that is behind it.
fn is_opaque(view: &Record) -> bool {
    let hides = |paint: &Record| {
        paint["type"].text() == "SOLID"
            && paint.paint_color()[3] >= 1.0
            && matches!(paint["blendMode"].text(), "" | "NORMAL")
    };
    view.shown("fillPaints").iter().any(hides)
}
