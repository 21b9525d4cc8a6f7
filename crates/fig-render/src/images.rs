//! A document's images, decoded no larger than they are drawn and kept for the next picture.

use std::{
    cell::RefCell,
    collections::VecDeque,
    io::Cursor,
    sync::{Arc, Weak},
};

use foldhash::HashMap;
use image::{DynamicImage, ImageDecoder, ImageReader, ImageResult, metadata::Orientation};
use kurbo::Size;
use toolyard_fig::{Color, Image, Node, Record, Scene};
use vello_cpu::{PixelMetadata, Pixmap, peniko::ImageAlphaType};

/// Stands in for an image that cannot be read.
pub(crate) const PLACEHOLDER: Color = [0.85, 0.7, 0.85, 1.0];
const KEPT_BYTES: usize = 32 << 20;
const MAX_SIDE: u32 = 16_384;

/// Keep one for each document.
#[derive(Default)]
pub struct Images {
    kinds: RefCell<HashMap<Vec<u8>, Kind>>,
    /// For as long as any picture or `kept` holds them.
    pixels: RefCell<HashMap<Version, Weak<Pixmap>>>,
    /// The newest last.
    kept: RefCell<VecDeque<Arc<Pixmap>>>,
}

/// A hash, and how many times smaller.
type Version = (Vec<u8>, u32);

/// What the start of an image file says.
#[derive(Clone, Copy)]
pub struct Kind {
    /// In pixels, once it is upright.
    pub size: Size,
    format: image::ImageFormat,
    has_alpha: bool,
    /// Its pixels are not stored upright.
    pub(crate) is_turned: bool,
}

/// The image of one paint.
pub(crate) struct Picture {
    pub(crate) size: Size,
    pub(crate) has_alpha: bool,
    pub(crate) file: Image,
    pub(crate) kind: Kind,
    /// A smaller copy that Figma keeps.
    preview: Option<Image>,
    pub(crate) owner: Node,
}

fn decoder(bytes: &[u8]) -> ImageResult<impl ImageDecoder> {
    let (mut reader, mut limits) =
        (ImageReader::with_format(Cursor::new(bytes), image::guess_format(bytes)?), image::Limits::default());
    (limits.max_image_width, limits.max_image_height) = (Some(MAX_SIDE), Some(MAX_SIDE));
    reader.limits(limits.clone());
    let decoder = reader.into_decoder()?;
    limits.reserve(decoder.total_bytes())?;
    Ok(decoder)
}

fn decode(bytes: &[u8]) -> ImageResult<DynamicImage> {
    let mut decoder = decoder(bytes)?;
    let orientation = decoder.orientation()?;
    let mut image = DynamicImage::from_decoder(decoder)?;
    image.apply_orientation(orientation);
    Ok(image)
}

impl Kind {
    fn of(bytes: &[u8]) -> ImageResult<Self> {
        let mut decoder = decoder(bytes)?;
        let ((width, height), orientation) = (decoder.dimensions(), decoder.orientation()?);
        let is_sideways = orientation.to_exif() >= 5;
        let (width, height) = if is_sideways { (height, width) } else { (width, height) };
        Ok(Self {
            size: Size::new(width.into(), height.into()),
            format: image::guess_format(bytes)?,
            has_alpha: decoder.color_type().has_alpha(),
            is_turned: orientation != Orientation::NoTransforms,
        })
    }

    /// Reads all of a PNG, JPEG, GIF or WebP file, and so fails if any of it is corrupt.
    pub fn checked(bytes: &[u8]) -> crate::Result<Self> {
        Ok(decode(bytes).and_then(|_| Self::of(bytes))?)
    }

    /// Such as `image/png`.
    pub fn media_type(&self) -> &'static str {
        self.format.to_mime_type()
    }

    /// Such as `png`.
    pub fn extension(&self) -> &'static str {
        self.format.extensions_str()[0]
    }
}

/// Reads an image's file with `read`. The error is for [`Drawing::problems`](crate::Drawing::problems).
fn with_file<T>(image: &Image, read: impl FnOnce(&[u8]) -> ImageResult<T>) -> Result<T, String> {
    let unreadable = |cause: &dyn std::fmt::Display| {
        format!("a placeholder stands for an image that cannot be read: {cause}")
    };
    let bytes =
        image.bytes().map_err(|error| unreadable(&error))?.ok_or_else(|| unreadable(&"the file lacks it"))?;
    read(&bytes).map_err(|error| unreadable(&error))
}

impl Images {
    /// What an image is, or why it cannot be read.
    pub fn kind(&self, image: &Image) -> Result<Kind, String> {
        let known = self.kinds.borrow().get(image.hash()).copied();
        let kind = known.map_or_else(|| with_file(image, Kind::of), Ok)?;
        self.kinds.borrow_mut().insert(image.hash().into(), kind);
        Ok(kind)
    }

    pub(crate) fn picture(&self, scene: &Scene<'_>, paint: &Record, owner: Node) -> Result<Picture, String> {
        let file = scene
            .image(&paint["image"])
            .ok_or("a placeholder stands for an image paint that has no image")?;
        let (kind, preview) = (self.kind(&file)?, scene.image(&paint["imageThumbnail"]));
        Ok(Picture { size: kind.size, has_alpha: kind.has_alpha, file, kind, preview, owner })
    }

    /// Its pixels, at a size that is no less than `wanted` if it has that many.
    pub(crate) fn pixels(&self, picture: &Picture, wanted: Size) -> Result<Arc<Pixmap>, String> {
        let excess = |size: Size| (size.width / wanted.width).min(size.height / wanted.height);
        let preview = picture.preview.as_ref().filter(|_| excess(picture.size) >= 2.0);
        let preview = preview.and_then(|image| Some((image, excess(self.kind(image).ok()?.size))));
        let (image, excess) =
            preview.filter(|(_, excess)| *excess >= 1.0).unwrap_or((&picture.file, excess(picture.size)));
        // Whole steps, and few of them, so that a copy serves many sizes.
        let times = (excess as u32).clamp(1, MAX_SIDE);
        let times = if times < 4 { times } else { 1 << times.ilog2() };
        let key = (image.hash().to_vec(), times);
        if let Some(pixels) = self.pixels.borrow().get(&key).and_then(Weak::upgrade) {
            return Ok(pixels);
        }
        let (pixels, mut kept) = (Arc::new(shrunk(with_file(image, decode)?, times)), self.kept.borrow_mut());
        self.pixels.borrow_mut().insert(key, Arc::downgrade(&pixels));
        kept.push_back(Arc::clone(&pixels));
        while kept.iter().map(|pixels| pixels.data_as_u8_slice().len()).sum::<usize>() > KEPT_BYTES {
            kept.pop_front();
        }
        Ok(pixels)
    }
}

fn shrunk(mut image: DynamicImage, times: u32) -> Pixmap {
    let has_alpha = image.color().has_alpha();
    // Before pixels are mixed, or the colours of transparent ones would show.
    if has_alpha {
        let mut rgba = image.into_rgba8();
        for pixel in rgba.pixels_mut() {
            let [r, g, b, a] = pixel.0;
            pixel.0 = [r, g, b, 255].map(|level| ((u16::from(level) * u16::from(a) + 127) / 255) as u8);
        }
        image = rgba.into();
    }
    if times > 1 {
        image = image.thumbnail_exact(image.width().div_ceil(times), image.height().div_ceil(times));
    }
    let (width, height) = (image.width() as u16, image.height() as u16);
    let metadata = PixelMetadata::new(ImageAlphaType::AlphaPremultiplied, has_alpha);
    Pixmap::from_parts(image.into_rgba8().into_raw(), width, height, metadata)
}
