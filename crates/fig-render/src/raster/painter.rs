//! Hands the simple scene to Vello.

use std::sync::Arc;

use kurbo::{Affine, BezPath, Point, Rect, Shape as _, Size, Vec2};
use vello_cpu::{
    Image, ImageSource, Pixmap, RenderContext, Resources,
    color::PremulRgba8,
    filter_effects::{Filter, FilterFunction},
    peniko::{
        self, BlendMode, Color, Compose, Extend, Fill, ImageQuality, ImageSampler, InterpolationAlphaSpace,
        Mix,
    },
};

use crate::{
    Drawing,
    images::PLACEHOLDER,
    item::{
        BLUR_REACH, Blend, Gradient, GradientKind, Group, ImagePaint, Item, MaskKind, Paint, Shape, Step,
    },
};

/// A wider blur, in pixels, is drawn smaller and then enlarged, so that it costs no more.
const WIDEST_BLUR: f64 = 3.0;

struct Painter<'p> {
    drawing: &'p Drawing<'p>,
    context: RenderContext,
    /// From the drawing to pixels. It only moves and scales.
    view: Affine,
    /// The part of the drawing that can show.
    visible: Rect,
}

pub(super) fn paint(drawing: &Drawing<'_>, items: &[Item], view: Affine, width: u16, height: u16) -> Pixmap {
    let mut painter = Painter::new(drawing, view, width, height);
    painter.items(items);
    painter.finish()
}

impl<'p> Painter<'p> {
    fn new(drawing: &'p Drawing<'p>, view: Affine, width: u16, height: u16) -> Self {
        let visible = view.inverse().transform_rect_bbox(Size::new(width.into(), height.into()).to_rect());
        Self { drawing, context: RenderContext::new(width, height), view, visible }
    }

    fn finish(mut self) -> Pixmap {
        let mut pixels = Pixmap::new(self.context.width(), self.context.height());
        self.context.flush();
        self.context.render(&mut pixels, &mut Resources::new());
        pixels
    }

    fn items(&mut self, items: &[Item]) {
        for item in items {
            match item {
                _ if !item.bounds().overlaps(self.visible) => {}
                Item::Fill(shape, paint) => self.fill(shape, paint),
                Item::Group(group) => toolyard_fig::deeper(|| self.group(group)),
            }
        }
    }

    /// Sets its winding rule, and returns it in pixels.
    fn path(&mut self, shape: &Shape) -> BezPath {
        self.context.set_fill_rule(if shape.is_even_odd { Fill::EvenOdd } else { Fill::NonZero });
        shape.path(self.view)
    }

    fn fill(&mut self, shape: &Shape, paint: &Paint) {
        let path = self.path(shape);
        match paint {
            Paint::Solid(color) => self.context.set_paint(Color::new(*color)),
            Paint::Gradient(gradient) if gradient.kind == GradientKind::Diamond => {
                return self.diamond(&path, gradient);
            }
            Paint::Gradient(gradient) => self.use_gradient(gradient, Affine::IDENTITY),
            Paint::Image(image) => self.use_image(image),
        }
        self.context.fill_path(&path);
    }

    fn use_gradient(&mut self, gradient: &Gradient, turn: Affine) {
        let mut own = match gradient.kind {
            GradientKind::Linear => peniko::Gradient::new_linear(Point::ORIGIN, (1.0, 0.0)),
            GradientKind::Diamond => peniko::Gradient::new_linear(Point::ORIGIN, (0.5, 0.5)),
            GradientKind::Radial => peniko::Gradient::new_radial(Point::ORIGIN, 1.0),
            GradientKind::Angular => peniko::Gradient::new_sweep(Point::ORIGIN, 0.0, std::f32::consts::TAU),
        };
        own.interpolation_alpha_space = InterpolationAlphaSpace::Unpremultiplied;
        let stops = gradient.stops.iter().map(|&(at, color)| (at, Color::new(color)));
        self.context.set_paint(own.with_stops(&stops.collect::<Vec<_>>()[..]));
        self.context.set_paint_transform(self.view * gradient.place * turn);
    }

    /// A linear gradient in each quarter. Those meet on whole pixels, so that no seam shows.
    fn diamond(&mut self, path: &BezPath, gradient: &Gradient) {
        let reach = gradient.place.inverse().transform_rect_bbox(self.visible);
        let reach =
            [reach.x0, reach.y0, reach.x1, reach.y1].into_iter().fold(1.0, |far, side| side.abs().max(far));
        self.context.push_clip_path(path);
        self.context.set_aliasing_threshold(Some(127));
        for (x, y) in [(1.0, 1.0), (-1.0, 1.0), (1.0, -1.0), (-1.0, -1.0)] {
            let turn = Affine::scale_non_uniform(x, y);
            self.use_gradient(gradient, turn);
            let quarter = Rect::new(0.0, 0.0, reach, reach).to_path(0.0);
            self.context.fill_path(&(self.view * gradient.place * turn * quarter));
        }
        self.context.set_aliasing_threshold(None);
        self.context.pop_clip();
    }

    fn use_image(&mut self, image: &ImagePaint) {
        let place = self.view * image.place;
        let [a, b, c, d, ..] = place.as_coeffs();
        match self.drawing.images.pixels(&image.picture, Size::new(a.hypot(b), c.hypot(d))) {
            Ok(pixels) => {
                let place = place
                    .pre_scale_non_uniform(1.0 / f64::from(pixels.width()), 1.0 / f64::from(pixels.height()));
                self.use_pixels(pixels, place, if image.is_tiled { Extend::Repeat } else { Extend::Pad });
            }
            Err(problem) => {
                self.drawing.problems.add(problem, image.picture.owner);
                self.context.set_paint(Color::new(PLACEHOLDER));
            }
        }
    }

    fn use_pixels(&mut self, pixels: Arc<Pixmap>, place: Affine, extend: Extend) {
        let sampler = ImageSampler::new().with_extend(extend).with_quality(ImageQuality::Medium);
        self.context.set_paint(Image { image: ImageSource::Pixmap(pixels), sampler });
        self.context.set_paint_transform(place);
    }

    fn group(&mut self, group: &Group) {
        let outer = self.visible;
        self.visible = outer.intersect(group.bounds);
        match &group.step {
            Step::Layer(_) | Step::Effect => self.items(&group.items),
            Step::Compose { opacity, blend } => {
                let blend = match *blend {
                    Blend::Mix(mix) => BlendMode::new(mix, Compose::SrcOver),
                    Blend::Add => BlendMode::new(Mix::Normal, Compose::Plus),
                };
                self.context.push_layer(None, Some(blend), Some(*opacity), None, None);
                self.items(&group.items);
                self.context.pop_layer();
            }
            Step::Clip(shape) => {
                let path = self.path(shape);
                self.context.push_clip_path(&path);
                self.items(&group.items);
                self.context.pop_clip();
            }
            Step::Mask(kind, mask) => self.masked(&group.items, *kind, mask),
            Step::Blur(sigma) => self.blurred(&group.items, *sigma),
        }
        self.visible = outer;
    }

    /// The whole pixels that can show.
    fn window(&self) -> Rect {
        self.view.transform_rect_bbox(self.visible).expand()
    }

    fn masked(&mut self, items: &[Item], kind: MaskKind, mask: &Item) {
        let compose = if kind == MaskKind::Inverse { Compose::DestOut } else { Compose::DestIn };
        self.context.push_clip_layer(&self.window().to_path(0.0));
        self.items(items);
        self.context.push_blend_layer(BlendMode::new(Mix::Normal, compose));
        if kind == MaskKind::Luminance {
            self.aside(
                1.0,
                0.0,
                |painter| painter.items(std::slice::from_ref(mask)),
                |pixels| {
                    for pixel in pixels.data_mut() {
                        let weighed =
                            54 * u16::from(pixel.r) + 183 * u16::from(pixel.g) + 19 * u16::from(pixel.b);
                        *pixel = PremulRgba8 { r: 0, g: 0, b: 0, a: (weighed >> 8) as u8 };
                    }
                },
            );
        } else {
            self.items(std::slice::from_ref(mask));
        }
        self.context.pop_layer();
        self.context.pop_layer();
    }

    fn blurred(&mut self, items: &[Item], sigma: f64) {
        let sigma = sigma * self.view.as_coeffs()[0];
        if sigma < 0.3 {
            return self.items(items);
        }
        let (shrink, radius) = ((WIDEST_BLUR / sigma).min(1.0), sigma.min(WIDEST_BLUR));
        let draw = |painter: &mut Painter<'_>| {
            painter
                .context
                .push_filter_layer(Filter::from_function(FilterFunction::Blur { radius: radius as f32 }));
            painter.items(items);
            painter.context.pop_layer();
        };
        self.aside(shrink, (radius * BLUR_REACH).ceil(), draw, |_| {});
    }

    /// Draws on pixels of their own, `shrink` times as many across and with a margin, and then puts those here.
    fn aside(
        &mut self,
        shrink: f64,
        margin: f64,
        draw: impl FnOnce(&mut Painter<'_>),
        change: impl FnOnce(&mut Pixmap),
    ) {
        let window = self.window();
        let onto = Affine::translate(-window.origin().to_vec2())
            .then_scale(shrink)
            .then_translate(Vec2::splat(margin));
        let [width, height] = [window.width(), window.height()]
            .map(|side| ((side * shrink).ceil() + 2.0 * margin).max(1.0) as u16);
        let mut painter = Painter::new(self.drawing, onto * self.view, width, height);
        draw(&mut painter);
        let mut pixels = painter.finish();
        change(&mut pixels);
        pixels.set_may_have_transparency(true);
        self.use_pixels(Arc::new(pixels), onto.inverse(), Extend::Pad);
        self.context.fill_rect(&window);
    }
}
