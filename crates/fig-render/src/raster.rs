//! A drawing as pixels, and those as a file.

mod painter;

use image::{
    ExtendedColorType, ImageEncoder,
    codecs::{
        jpeg::JpegEncoder,
        png::{CompressionType, FilterType, PngEncoder},
        webp::WebPEncoder,
    },
};
use kurbo::{Affine, Rect};
use vello_cpu::peniko::ImageAlphaType;

use crate::{Drawing, Result, item::Item};

/// The most pixels in one picture. A larger one is scaled down.
pub const MAX_PIXELS: u32 = 32 << 20;
/// What WebP allows.
const MAX_EDGE: u32 = 16_383;
/// Pixels for each unit, and along an edge, of what a vector format cannot say.
const FALLBACK: (f64, u32) = (2.0, 2048);

/// A kind of picture file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Lossless.
    Png,
    /// On white, since it has no transparency.
    Jpeg,
    /// Lossless.
    Webp,
}

/// Pixels, transparent where nothing is drawn.
pub struct Raster {
    pub(crate) rgba: Vec<u8>,
    size: (u32, u32),
    scale: f64,
}

impl Drawing<'_> {
    /// Draws it at `scale` pixels for each unit, or as near as `max_edge` and [`MAX_PIXELS`] allow.
    pub fn raster(&self, scale: f64, max_edge: u32) -> Raster {
        self.raster_of(&self.items, self.region(), scale, max_edge)
    }

    /// Pixels in place of an item, and where a square of side 1 that holds them lies.
    pub(crate) fn fallback(&self, item: &Item) -> (Raster, Affine) {
        let region = item.bounds().intersect(self.region()).expand();
        let raster = self.raster_of(std::slice::from_ref(item), region, FALLBACK.0, FALLBACK.1);
        let [width, height] = [raster.size.0, raster.size.1].map(|pixels| f64::from(pixels) / raster.scale);
        (raster, Affine::new([width, 0.0, 0.0, height, region.x0, region.y0]))
    }

    fn raster_of(&self, items: &[Item], region: Rect, scale: f64, max_edge: u32) -> Raster {
        let (max_edge, extent) = (f64::from(max_edge.clamp(1, MAX_EDGE)), region.size());
        let scale =
            scale.min(max_edge / extent.max_side()).min((f64::from(MAX_PIXELS) / extent.area()).sqrt());
        let [width, height] = [extent.width, extent.height]
            .map(|side| (side * scale - 1e-3).ceil().clamp(1.0, max_edge) as u16);
        let view = Affine::translate(-region.origin().to_vec2()).then_scale(scale);
        let pixels = painter::paint(self, items, view, width, height);
        Raster { rgba: pixels.take_rgba8(ImageAlphaType::Alpha), size: (width.into(), height.into()), scale }
    }
}

impl Raster {
    /// Its width and height.
    pub fn size(&self) -> (u32, u32) {
        self.size
    }

    /// The pixels for each unit of the page that it came to.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// Its file.
    pub fn encode(&self, format: Format) -> Result<Vec<u8>> {
        let (mut file, (width, height), rgba) = (Vec::new(), self.size, ExtendedColorType::Rgba8);
        match format {
            Format::Png => PngEncoder::new_with_quality(&mut file, CompressionType::Level(1), FilterType::Up)
                .write_image(&self.rgba, width, height, rgba),
            Format::Webp => WebPEncoder::new_lossless(&mut file).write_image(&self.rgba, width, height, rgba),
            Format::Jpeg => {
                let on_white = |&[r, g, b, a]: &[u8; 4]| {
                    [r, g, b].map(|level| 255 - (u16::from(255 - level) * u16::from(a) / 255) as u8)
                };
                let rgb: Vec<_> = self.rgba.as_chunks().0.iter().flat_map(on_white).collect();
                JpegEncoder::new_with_quality(&mut file, 90).write_image(
                    &rgb,
                    width,
                    height,
                    ExtendedColorType::Rgb8,
                )
            }
        }?;
        Ok(file)
    }
}
