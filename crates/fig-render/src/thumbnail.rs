//! The picture that a saved file carries.

use toolyard_fig::{Node, Scene, Thumbnail};

use crate::{Drawing, Format, Images, Result, View};

/// As Figma's.
const EDGE: u32 = 400;

/// A thumbnail of all that is on a page.
pub fn thumbnail(scene: &Scene<'_>, page: Node, images: &Images) -> Result<Thumbnail> {
    let boxes = scene.children(page)?.into_iter().filter(|&child| scene.get(child).is_visible());
    let extent = boxes.map(|child| scene.bounds(child)).reduce(|a, b| a.union(b)).unwrap_or_default();
    let view = View { finest: extent.size().max_side() / f64::from(EDGE), ..View::default() };
    let drawing = Drawing::new(scene, &[page], images, view)?;
    let raster = drawing.raster(1.0, EDGE);
    Ok(Thumbnail {
        png: raster.encode(Format::Png)?,
        size: raster.size(),
        region: drawing.region(),
        background: scene.get(page)["backgroundColor"].color(),
    })
}
