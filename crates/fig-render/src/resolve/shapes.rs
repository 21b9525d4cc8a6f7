//! A layer's own fills and strokes.

use std::{collections::BTreeMap, rc::Rc};

use kurbo::Affine;
use smol_str::SmolStr;
use toolyard_fig::Kind;

use super::{Layer, Resolver};
use crate::{
    Result,
    item::{BLACK, Item, MaskKind, Paint, Shape, Step},
};

/// See [`Label::text`](crate::item::Label::text).
pub(super) type Text = (SmolStr, Vec<(usize, Affine)>);

impl Resolver<'_, '_> {
    pub(super) fn fills(&self, layer: &Layer) -> Result<(Vec<Item>, Option<Text>)> {
        if layer.kind == Kind::Text {
            return Ok(self.text(layer));
        }
        let styles = &layer.view["vectorData"]["styleOverrideTable"];
        if layer.kind == Kind::Group
            || (layer.view.shown("fillPaints").is_empty() && styles.list().is_empty())
        {
            return Ok((Vec::new(), None));
        }
        let fill = |area: toolyard_fig::Area| {
            let paints = self.scene.part_fills(layer.node, &layer.view, area.style);
            Shape::of_areas([area], layer.place).map(|shape| self.painted(layer, &shape, &paints))
        };
        Ok((self.scene.fill_areas(layer.node)?.into_iter().filter_map(fill).flatten().collect(), None))
    }

    fn text(&self, layer: &Layer) -> (Vec<Item>, Option<Text>) {
        let (letters, mut runs) = (self.scene.letters(layer.node), BTreeMap::<_, Vec<_>>::new());
        for letter in &letters {
            if letter.is_emoji {
                self.problems.add("emoji are not drawn", layer.node);
            }
            // Rules may wind against glyphs, so they are filled apart.
            let key = (letter.style, letter.character.is_none());
            runs.entry(key).or_default().push((Rc::clone(&letter.outline), letter.place));
        }
        let fill = |((style, _), parts): (_, Vec<_>)| {
            let paints = self.scene.part_fills(layer.node, &layer.view, style);
            Shape::new(parts.into(), false, layer.place).map(|shape| self.painted(layer, &shape, &paints))
        };
        let places =
            letters.iter().filter_map(|letter| Some((letter.character?, layer.place * letter.place)));
        let text = self.view.has_text.then(|| (layer.view.characters().into(), places.collect()));
        (runs.into_iter().filter_map(fill).flatten().collect(), text)
    }

    pub(super) fn strokes(&self, layer: &Layer) -> Result<Vec<Item>> {
        let paints = layer.view.shown("strokePaints");
        if paints.is_empty() || layer.kind == Kind::Group {
            return Ok(Vec::new());
        }
        let shapes = self
            .scene
            .stroke_areas(layer.node)?
            .into_iter()
            .filter_map(|area| Shape::of_areas([area], layer.place));
        let strokes = shapes.flat_map(|shape| self.painted(layer, &shape, &paints)).collect();
        let align = layer.view["strokeAlign"].text();
        let inside = if matches!(align, "INSIDE" | "OUTSIDE") {
            self.scene.fill_areas(layer.node)?
        } else {
            Vec::new()
        };
        let step = match Shape::of_areas(inside, layer.place) {
            Some(edge) if align == "INSIDE" => Step::Clip(edge),
            Some(edge) => Step::Mask(MaskKind::Inverse, Item::Fill(edge, Paint::Solid(BLACK))),
            None => return Ok(strokes),
        };
        Ok(Item::group(step, strokes).into_iter().collect())
    }
}
