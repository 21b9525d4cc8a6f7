//! Bringing in pictures from elsewhere.

use std::{io::Read, path::PathBuf};

use base64::{Engine, engine::general_purpose::STANDARD_PAD_INDIFFERENT};
use toolyard_mcp::Failure;

use super::prelude::*;
use crate::{
    svg,
    values::{read_color, within},
};

operations! {
    Add: [import_svg],
    Replace: [set_image_fill],
}

choice!(ScaleMode: Fill, Fit, Crop, Tile);

impl Editor<'_> {
    /// Adds an image file to the document, and returns its hash as paints show it.
    pub(crate) fn add_image(&mut self, bytes: Vec<u8>) -> Outcome<String> {
        within(
            "it is not a sound PNG, JPEG, GIF or WebP image",
            toolyard_fig_render::ImageKind::checked(&bytes).map_err(Into::into),
        )?;
        let image = self.scene.add_image(bytes)?;
        Ok(self.scene.image(&image.into()).map(|image| hex::encode(image.hash())).unwrap_or_default())
    }
}

/// Makes a frame of editable vectors from SVG markup. Text becomes outlines. Nothing outside the markup is loaded.
#[derive(Deserialize, JsonSchema)]
struct ImportSvg {
    svg: String,
    name: Option<String>,
    /// For currentColor. Default: black
    color: Option<String>,
    parent_id: Option<String>,
    x: Option<f64>,
    y: Option<f64>,
}

fn import_svg(editor: &mut Editor<'_>, given: ImportSvg) -> Outcome {
    let (parent, color) = (
        editor.node_or_page(given.parent_id.as_deref())?,
        given.color.map(|color| read_color(&json!(color))).transpose()?,
    );
    let (frame, left_out) = svg::read(editor, &given.svg, color)?;
    let (root, mut answer) = editor.build(&frame, parent, None)?;
    editor.set_given(root, &json!({"name": given.name, "x": given.x, "y": given.y}))?;
    answer["name"] = editor.name(root).into();
    if !left_out.is_empty() {
        answer["leftOut"] = json!(left_out);
    }
    Ok(answer)
}

/// Replaces a node's fills with a PNG, JPEG, GIF or WebP image.
#[derive(Deserialize, JsonSchema)]
struct SetImageFill {
    id: String,
    /// In Base64
    image_data: Option<String>,
    /// A file, in place of image_data
    path: Option<PathBuf>,
    /// Default: FILL
    scale_mode: Option<ScaleMode>,
}

fn set_image_fill(
    editor: &mut Editor<'_>,
    SetImageFill { id, image_data, path, scale_mode }: SetImageFill,
) -> Outcome {
    let (node, mode) = (editor.layer(&id)?, scale_mode.unwrap_or(ScaleMode::Fill));
    let bytes = match (image_data, path) {
        (Some(data), None) => {
            let data: String =
                data.rsplit(";base64,").next().unwrap_or_default().split_whitespace().collect();
            within("image_data is not Base64", STANDARD_PAD_INDIFFERENT.decode(data).map_err(Into::into))?
        }
        (None, Some(path)) => {
            let file = editor
                .store
                .place(&path)?
                .open()?
                .ok_or_else(|| Failure::new(format!("{} does not exist", path.display())))?;
            let mut bytes = Vec::new();
            file.take(toolyard_fig::limits::IMAGE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
            bytes
        }
        _ => return Err(Failure::new("give either image_data or path")),
    };
    let hash = editor.add_image(bytes)?;
    editor.set(node, "fills", &json!([{"type": "IMAGE", "imageHash": hash, "scaleMode": mode}]))?;
    Ok(json!({"id": editor.id(node), "imageHash": hash, "scaleMode": mode}))
}
