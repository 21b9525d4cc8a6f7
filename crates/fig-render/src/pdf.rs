//! A drawing as a page of PDF. Blurs, and angular and diamond gradients, become images; all else stays sharp.

use foldhash::HashMap;
use krilla::{
    Document,
    blend::BlendMode,
    color::rgb,
    geom::{self, PathBuilder, Transform},
    image::Image,
    mask::{Mask, MaskType},
    num::NormalizedF32,
    page::PageSettings,
    paint::{self, Fill, FillRule, SpreadMethod},
    surface::Surface,
    text::{Font, GlyphId, KrillaGlyph},
};
use kurbo::{Affine, PathEl};
use skrifa::MetadataProvider;
use toolyard_fig::{Color, Fonts};
use vello_cpu::{Pixmap, peniko::ImageAlphaType};

use crate::{
    Drawing, Error, Result,
    images::{PLACEHOLDER, Picture},
    item::{Blend, Gradient, GradientKind, Group, ImagePaint, Item, MaskKind, Mix, Paint, Shape, Step},
};

/// The longest side that readers allow a page.
const MAX_SIDE: f64 = 14_400.0;

struct Writer<'w> {
    drawing: &'w Drawing<'w>,
    view: Affine,
    font: Option<&'w Font>,
    images: HashMap<Vec<u8>, Option<Image>>,
}

impl Drawing<'_> {
    /// A PDF file with a page for each drawing, at a point for each unit.
    pub fn pdf(pages: &[Self]) -> Result<Vec<u8>> {
        let (mut document, font) = (Document::new(), Font::new(Fonts::bundled(false).into(), 0));
        for drawing in pages {
            let region = drawing.region();
            let scale = (MAX_SIDE / region.size().max_side()).min(1.0);
            let [width, height] =
                [region.width(), region.height()].map(|side| (side * scale).max(3.0) as f32);
            let settings =
                PageSettings::from_wh(width, height).ok_or_else(|| Error::Pdf("it has no size".into()))?;
            let view = Affine::translate(-region.origin().to_vec2()).then_scale(scale);
            let mut writer = Writer { drawing, view, font: font.as_ref(), images: HashMap::default() };
            writer.items(&mut document.start_page_with(settings).surface(), &drawing.items);
        }
        document.finish().map_err(|error| Error::Pdf(format!("{error:?}")))
    }
}

fn share(share: f32) -> NormalizedF32 {
    NormalizedF32::new(share.clamp(0.0, 1.0)).unwrap_or(NormalizedF32::ZERO)
}

fn color(color: Color) -> rgb::Color {
    let [r, g, b, _] = color.map(|level| (level * 255.0).round() as u8);
    rgb::Color::new(r, g, b)
}

fn rule(shape: &Shape) -> FillRule {
    if shape.is_even_odd { FillRule::EvenOdd } else { FillRule::NonZero }
}

fn draw_in_unit_square(surface: &mut Surface<'_>, image: Image) {
    if let Some(unit) = geom::Size::from_wh(1.0, 1.0) {
        surface.draw_image(image, unit);
    }
}

impl Writer<'_> {
    fn transform(&self, place: Affine) -> Transform {
        let [a, b, c, d, x, y] = (self.view * place).as_coeffs().map(|cell| cell as f32);
        Transform::from_row(a, b, c, d, x, y)
    }

    fn path(&self, shape: &Shape) -> Option<geom::Path> {
        let mut path = PathBuilder::new();
        for element in shape.path(self.view) {
            match element {
                PathEl::MoveTo(to) => path.move_to(to.x as f32, to.y as f32),
                PathEl::LineTo(to) => path.line_to(to.x as f32, to.y as f32),
                PathEl::QuadTo(a, to) => path.quad_to(a.x as f32, a.y as f32, to.x as f32, to.y as f32),
                PathEl::CurveTo(a, b, to) => {
                    path.cubic_to(a.x as f32, a.y as f32, b.x as f32, b.y as f32, to.x as f32, to.y as f32)
                }
                PathEl::ClosePath => path.close(),
            }
        }
        path.finish()
    }

    fn items(&mut self, surface: &mut Surface<'_>, items: &[Item]) {
        for item in items {
            match item {
                Item::Group(group) if matches!(group.step, Step::Blur(_)) => self.pixels(surface, item),
                Item::Fill(shape, paint) => self.fill(surface, shape, paint),
                Item::Group(group) => toolyard_fig::deeper(|| self.group(surface, group)),
            }
        }
    }

    fn pixels(&self, surface: &mut Surface<'_>, item: &Item) {
        let (pixels, place) = self.drawing.fallback(item);
        let (width, height) = pixels.size();
        surface.push_transform(&self.transform(place));
        draw_in_unit_square(surface, Image::from_rgba8(pixels.rgba, width, height));
        surface.pop();
    }

    fn fill(&mut self, surface: &mut Surface<'_>, shape: &Shape, paint: &Paint) {
        let Some(path) = self.path(shape) else { return };
        let (paint, opacity) = match paint {
            Paint::Solid(solid) => (color(*solid).into(), solid[3]),
            Paint::Gradient(gradient)
                if matches!(gradient.kind, GradientKind::Angular | GradientKind::Diamond) =>
            {
                surface.push_clip_path(&path, &rule(shape));
                self.pixels(surface, &Item::field(gradient, shape));
                return surface.pop();
            }
            Paint::Gradient(gradient) => (self.gradient(gradient), 1.0),
            Paint::Image(paint) => match self.image(&paint.picture) {
                Some(image) if paint.is_tiled => (self.tiles(surface, image, paint), 1.0),
                Some(image) => {
                    surface.push_clip_path(&path, &rule(shape));
                    surface.push_transform(&self.transform(paint.place));
                    draw_in_unit_square(surface, image);
                    surface.pop();
                    return surface.pop();
                }
                None => (color(PLACEHOLDER).into(), 1.0),
            },
        };
        surface.set_fill(Some(Fill { paint, opacity: share(opacity), rule: rule(shape) }));
        surface.draw_path(&path);
    }

    fn gradient(&self, gradient: &Gradient) -> paint::Paint {
        let stop = |&(at, own): &(f32, Color)| paint::Stop {
            offset: share(at),
            color: color(own).into(),
            opacity: share(own[3]),
        };
        let (stops, transform) = (gradient.stops.iter().map(stop).collect(), self.transform(gradient.place));
        let (spread_method, anti_alias, cx, cy) = (SpreadMethod::Pad, false, 0.0, 0.0);
        match gradient.kind {
            GradientKind::Radial => paint::RadialGradient {
                fx: cx,
                fy: cy,
                fr: 0.0,
                cx,
                cy,
                cr: 1.0,
                transform,
                spread_method,
                stops,
                anti_alias,
            }
            .into(),
            _ => paint::LinearGradient {
                x1: 0.0,
                y1: 0.0,
                x2: 1.0,
                y2: 0.0,
                transform,
                spread_method,
                stops,
                anti_alias,
            }
            .into(),
        }
    }

    fn tiles(&self, surface: &mut Surface<'_>, image: Image, paint: &ImagePaint) -> paint::Paint {
        let mut tile = surface.stream_builder();
        draw_in_unit_square(&mut tile.surface(), image);
        paint::Pattern {
            stream: tile.finish(),
            transform: self.transform(paint.place),
            width: 1.0,
            height: 1.0,
        }
        .into()
    }

    /// A JPEG goes in as it is.
    fn image(&mut self, picture: &Picture) -> Option<Image> {
        let read = || {
            let file = self.drawing.sound_file(picture)?;
            let is_plain = picture.kind.media_type() == "image/jpeg" && !picture.kind.is_turned;
            is_plain.then(|| Image::from_jpeg(file.into(), true).ok()).flatten().or_else(|| {
                let pixels = Pixmap::clone(&*self.drawing.images.pixels(picture, picture.size).ok()?);
                let (width, height) = (pixels.width().into(), pixels.height().into());
                Some(Image::from_rgba8(pixels.take_rgba8(ImageAlphaType::Alpha), width, height))
            })
        };
        self.images.entry(picture.file.hash().into()).or_insert_with(read).clone()
    }

    fn group(&mut self, surface: &mut Surface<'_>, group: &Group) {
        let pushed = match &group.step {
            Step::Layer(label) => {
                label.text.iter().for_each(|(text, places)| self.hidden_text(surface, text, places));
                0
            }
            Step::Effect | Step::Blur(_) => 0,
            Step::Compose { opacity, blend } => {
                surface.push_blend_mode(blend_mode(*blend));
                surface.push_opacity(share(*opacity));
                surface.push_isolated();
                3
            }
            Step::Clip(shape) => {
                let Some(path) = self.path(shape) else { return };
                surface.push_clip_path(&path, &rule(shape));
                1
            }
            Step::Mask(kind, mask) => {
                let mut stream = surface.stream_builder();
                let items =
                    if *kind == MaskKind::Inverse { mask.inverted(group.bounds) } else { vec![mask.clone()] };
                self.items(&mut stream.surface(), &items);
                let mask = Mask::new(
                    stream.finish(),
                    if *kind == MaskKind::Alpha { MaskType::Alpha } else { MaskType::Luminosity },
                );
                surface.push_mask(mask);
                1
            }
        };
        self.items(surface, &group.items);
        (0..pushed).for_each(|_| surface.pop());
    }

    /// Transparent text where the outlines are, so that it can be searched and copied without its font.
    fn hidden_text(&self, surface: &mut Surface<'_>, text: &str, places: &[(usize, Affine)]) {
        let (Some(font), Ok(face)) = (self.font, skrifa::FontRef::new(Fonts::bundled(false))) else { return };
        let starts: Vec<_> = text.char_indices().map(|(byte, _)| byte).chain([text.len()]).collect();
        let (charmap, shown) = (
            face.charmap(),
            places.iter().map(|(character, _)| *character).collect::<std::collections::BTreeSet<_>>(),
        );
        surface.set_fill(Some(Fill { opacity: NormalizedF32::ZERO, ..Fill::default() }));
        let step = |from: &Affine, to: &Affine| from.inverse() * to.translation().to_point();
        for line in places.chunk_by(|(_, a), (_, b)| step(a, b).y.abs() < 0.3) {
            let first = line[0].1;
            let glyph = |(at, &(character, place)): (usize, &(usize, Affine))| {
                let next = line.get(at + 1);
                // A ligature stands for the characters up to the next glyph's.
                let end = shown
                    .range(character + 1..)
                    .next()
                    .map_or(character + 1, |&next| next.min(character + 3));
                let range = *starts.get(character)?..*starts.get(end)?;
                let id = text[range.clone()]
                    .chars()
                    .next()
                    .and_then(|own| charmap.map(own))
                    .or(charmap.map('?'))?;
                let advance = next.map_or(0.5, |(_, next)| step(&first, next).x - step(&first, &place).x);
                Some(KrillaGlyph::new(GlyphId::new(id.to_u32()), advance as f32, 0.0, 0.0, 0.0, range, None))
            };
            let glyphs: Vec<_> = line.iter().enumerate().filter_map(glyph).collect();
            surface.push_transform(&self.transform(first * Affine::FLIP_Y));
            surface.draw_glyphs(geom::Point::from_xy(0.0, 0.0), &glyphs, font.clone(), text, 1.0, false);
            surface.pop();
        }
    }
}

fn blend_mode(blend: Blend) -> BlendMode {
    match blend {
        Blend::Mix(Mix::Multiply) => BlendMode::Multiply,
        // The nearest that PDF has to adding.
        Blend::Mix(Mix::Screen) | Blend::Add => BlendMode::Screen,
        Blend::Mix(Mix::Overlay) => BlendMode::Overlay,
        Blend::Mix(Mix::Darken) => BlendMode::Darken,
        Blend::Mix(Mix::Lighten) => BlendMode::Lighten,
        Blend::Mix(Mix::ColorDodge) => BlendMode::ColorDodge,
        Blend::Mix(Mix::ColorBurn) => BlendMode::ColorBurn,
        Blend::Mix(Mix::HardLight) => BlendMode::HardLight,
        Blend::Mix(Mix::SoftLight) => BlendMode::SoftLight,
        Blend::Mix(Mix::Difference) => BlendMode::Difference,
        Blend::Mix(Mix::Exclusion) => BlendMode::Exclusion,
        Blend::Mix(Mix::Hue) => BlendMode::Hue,
        Blend::Mix(Mix::Saturation) => BlendMode::Saturation,
        Blend::Mix(Mix::Color) => BlendMode::Color,
        Blend::Mix(Mix::Luminosity) => BlendMode::Luminosity,
        Blend::Mix(Mix::Normal) => BlendMode::Normal,
    }
}
