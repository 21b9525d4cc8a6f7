//! Draws Figma documents as PNG, JPEG, WebP, SVG and PDF.
//!
//! A [`Drawing`] is what is left when instances, variables, styles, text and effects have been resolved: filled
//! shapes in groups that fade, blend, clip, mask or blur. Each format is a short walk over that.
//!
//! ```
//! use toolyard_fig::{Document, Fonts, Kind};
//! use toolyard_fig_render::{Drawing, Format, Images, View};
//!
//! let (mut document, fonts, images) = (Document::blank(), Fonts::default(), Images::default());
//! let mut scene = document.scene(&fonts);
//! let star = scene.create(Kind::Star, scene.pages()?[0], None)?;
//! scene.settle()?;
//!
//! let drawing = Drawing::new(&scene, &[star], &images, View::default())?;
//! assert_eq!(drawing.raster(2.0, 4096).size(), (200, 200));
//! assert!(drawing.raster(1.0, 64).encode(Format::Png)?.starts_with(b"\x89PNG"));
//! assert!(drawing.svg().starts_with("<svg"));
//! # Ok::<(), toolyard_fig_render::Error>(())
//! ```
//!
//! What it cannot draw, [`Drawing::problems`] names: noise, texture and glass effects, progressive blurs, pattern and
//! video paints, adjustments to images, emoji, linear burn, and the nodes of FigJam and Slides.

mod blend;
mod drawing;
mod images;
mod item;
mod pdf;
mod raster;
mod resolve;
mod svg;
mod thumbnail;

pub use blend::css_blend_mode;
pub use drawing::{Drawing, View};
pub use images::{Images, Kind as ImageKind};
pub use raster::{Format, MAX_PIXELS, Raster};
pub use resolve::paint::{gradient_space, image_space};
pub use svg::{hex, number, path_data};
pub use thumbnail::thumbnail;

/// Why there is no picture.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The document cannot be read that far.
    #[error(transparent)]
    Document(#[from] toolyard_fig::Error),
    /// An image cannot be read or written.
    #[error(transparent)]
    Image(#[from] image::ImageError),
    /// The PDF cannot be written.
    #[error("the PDF cannot be written: {0}")]
    Pdf(String),
}

/// A result with this crate's error.
pub type Result<T> = std::result::Result<T, Error>;
