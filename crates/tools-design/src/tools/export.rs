//! Pictures of a design.

use std::{collections::BTreeMap, path::PathBuf};

use base64::{Engine, prelude::BASE64_STANDARD};
use kurbo::Rect;
use toolyard_fig::Node;
use toolyard_fig_render::{Drawing, Format, View};
use toolyard_mcp::model::{ContentBlock, ResourceContents};

use super::prelude::*;
use crate::{require, values};

operations! {
    Replace: [export_image, export_svg, export_pdf],
}

/// The long edge of an inline picture, unless another is asked for.
const INLINE_EDGE: u32 = 1280;
/// Bytes of an inline file. In Base64 it stays under the 5 MB that models take.
const INLINE_BYTES: usize = 3_700_000;
/// Layers that are named for each problem.
const NAMED: usize = 8;

choice!(Picture: Png, Jpg, Webp);

const FORMATS: [(Picture, Format, &str, &[&str]); 3] = [
    (Picture::Png, Format::Png, "image/png", &["png"]),
    (Picture::Jpg, Format::Jpeg, "image/jpeg", &["jpg", "jpeg"]),
    (Picture::Webp, Format::Webp, "image/webp", &["webp"]),
];

/// In page coordinates
#[derive(Deserialize, JsonSchema)]
struct Region {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

impl Editor<'_> {
    /// The layers with these ids, back to front; or else a page.
    fn subjects(&self, ids: Option<&[String]>, page: Option<&str>) -> Outcome<Vec<Node>> {
        let (scene, mut nodes) = (&self.scene, Vec::new());
        for id in ids.unwrap_or_default() {
            let node = self.node(id)?;
            scene.expect(node, "a layer or a page", |kind| kind.is_layer() || kind == Kind::Page)?;
            nodes.extend((!nodes.contains(&node)).then_some(node));
        }
        if nodes.is_empty() {
            nodes.push(self.page_named(page)?);
        }
        Ok(nodes)
    }

    /// Those of [`Self::subjects`] as one picture shows them: each once, and in their order on the page.
    fn together(&self, mut nodes: Vec<Node>) -> Outcome<Vec<Node>> {
        let (scene, all) = (&self.scene, nodes.clone());
        require!(
            all.iter().all(|&node| scene.page_of(node) == scene.page_of(all[0])),
            "the nodes are on different pages; export each page by itself"
        );
        nodes.retain(|&node| scene.ancestors(node).all(|above| !all.contains(&above)));
        nodes.sort_by_cached_key(|&node| scene.paint_order(node));
        Ok(nodes)
    }

    /// Adds to `answer` what is not as in the design.
    pub(super) fn report(&self, answer: &mut Json, problems: &BTreeMap<String, Vec<Node>>) {
        let named = |(problem, nodes): (&String, &Vec<Node>)| {
            let layers = nodes
                .iter()
                .take(NAMED)
                .map(|&node| json!({"id": self.id(node), "name": format!("{:.60}", self.scene.name(node))}));
            json!({"problem": format!("{problem:.200}"), "count": nodes.len(), "layers": layers.collect::<Json>()})
        };
        if !problems.is_empty() {
            answer["problems"] = problems.iter().take(2 * NAMED).map(named).collect();
        }
    }
}

fn inline(file: &[u8], otherwise: &str) -> Outcome<String> {
    require!(
        file.len() <= INLINE_BYTES,
        "that is {} bytes, and {INLINE_BYTES} can be shown; give a path, or {otherwise}",
        file.len()
    );
    Ok(BASE64_STANDARD.encode(file))
}

/// Draws nodes, a page or a region of one, so that you can look at it. `problems` names what could not be drawn.
#[derive(Deserialize, JsonSchema)]
struct ExportImage {
    /// Default: all of the page
    ids: Option<Vec<String>>,
    /// Default: the current page
    page_id: Option<String>,
    /// Default: as the path ends, or PNG
    format: Option<Picture>,
    /// Pixels for each unit. Default: 1
    scale: Option<f64>,
    /// Scales it down to this many pixels. Default: 1280, or no limit with a path
    #[schemars(range(min = 1))]
    #[serde(rename = "maxEdge", alias = "max_edge")]
    max_edge: Option<u32>,
    region: Option<Region>,
    /// Write a file instead
    path: Option<PathBuf>,
}

fn export_image(editor: &mut Editor<'_>, given: ExportImage) -> Outcome {
    let scale = given.scale.unwrap_or(1.0);
    require!(scale > 0.0, "scale must be more than 0");
    let region = given.region.map(|Region { x, y, width, height }| {
        [x, y, width, height].iter().try_for_each(|side| values::read_number(&json!(side)).map(drop))?;
        require!(width > 0.0 && height > 0.0, "a region's width and height must be more than 0");
        Ok(Rect::new(x, y, x + width, y + height))
    });
    let ending = given.path.as_deref().map(crate::exports::extension).unwrap_or_default();
    let known = FORMATS
        .iter()
        .find(|(own, .., endings)| given.format.map_or(endings.contains(&&*ending), |format| format == *own));
    require!(
        known.is_some() || given.path.is_none(),
        "path must end in .png, .jpg or .webp; for other formats see export_svg and export_pdf"
    );
    let &(_, format, media_type, endings) = known.unwrap_or(&FORMATS[0]);
    let nodes = editor.together(editor.subjects(given.ids.as_deref(), given.page_id.as_deref())?)?;
    let drawing = Drawing::new(
        &editor.scene,
        &nodes,
        editor.images,
        View { region: region.transpose()?, ..View::default() },
    )?;
    let raster = drawing
        .raster(scale, given.max_edge.unwrap_or(if given.path.is_some() { u32::MAX } else { INLINE_EDGE }));
    let (file, (width, height)) = (raster.encode(format)?, raster.size());
    let mut answer = json!({
        "mimeType": media_type, "width": width, "height": height, "byteLength": file.len(),
        "scale": raster.scale() as f32, "region": values::rectangle(drawing.region()),
    });
    editor.report(&mut answer, &drawing.problems());
    match given.path {
        Some(path) => answer["path"] = json!(editor.export(&path, endings, file)?),
        None => editor
            .attachments
            .push(ContentBlock::image(inline(&file, "ask for JPG or a smaller maxEdge")?, media_type)),
    }
    Ok(answer)
}

/// Nodes or a page as one SVG. Text is outlines, and images are inside it.
#[derive(Deserialize, JsonSchema)]
struct ExportSvg {
    /// Default: all of the page
    ids: Option<Vec<String>>,
    page_id: Option<String>,
    /// Write a file instead
    path: Option<PathBuf>,
}

fn export_svg(editor: &mut Editor<'_>, ExportSvg { ids, page_id, path }: ExportSvg) -> Outcome {
    let nodes = editor.together(editor.subjects(ids.as_deref(), page_id.as_deref())?)?;
    let drawing =
        Drawing::new(&editor.scene, &nodes, editor.images, View { has_text: true, ..View::default() })?;
    let mut answer = json!({});
    editor.deliver(&mut answer, "svg", drawing.svg(), path.as_deref(), &["svg"])?;
    editor.report(&mut answer, &drawing.problems());
    Ok(answer)
}

/// A vector PDF with a page for each id. Its text can be searched.
#[derive(Deserialize, JsonSchema)]
struct ExportPdf {
    /// Default: all of the page, as one
    ids: Option<Vec<String>>,
    page_id: Option<String>,
    /// Write a file instead
    path: Option<PathBuf>,
}

fn export_pdf(editor: &mut Editor<'_>, ExportPdf { ids, page_id, path }: ExportPdf) -> Outcome {
    let draw = |node| {
        Drawing::new(&editor.scene, &[node], editor.images, View { has_text: true, ..View::default() })
    };
    let pages: Vec<_> = editor
        .subjects(ids.as_deref(), page_id.as_deref())?
        .into_iter()
        .map(draw)
        .collect::<Result<_, _>>()?;
    let (file, mut problems) = (Drawing::pdf(&pages)?, BTreeMap::<_, Vec<_>>::new());
    pages
        .iter()
        .flat_map(Drawing::problems)
        .for_each(|(problem, nodes)| problems.entry(problem).or_default().extend(nodes));
    let mut answer = json!({"mimeType": "application/pdf", "pages": pages.len(), "byteLength": file.len()});
    editor.report(&mut answer, &problems);
    match path {
        Some(path) => answer["path"] = json!(editor.export(&path, &["pdf"], file)?),
        None => {
            let blob = ResourceContents::blob(inline(&file, "ask for fewer nodes")?, "export://design.pdf");
            editor.attachments.push(ContentBlock::resource(blob.with_mime_type("application/pdf")));
        }
    }
    Ok(answer)
}
