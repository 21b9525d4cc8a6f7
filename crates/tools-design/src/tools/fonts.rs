//! Which fonts there are, and whether a page has what it needs.

use toolyard_fig::{FontName, Node};

use super::{analysis::tally, prelude::*};

operations! {
    Read: [get_font_status, list_available_fonts],
}

/// Whether the current page's fonts are here. Text in a missing one is drawn rightly until it is edited; then Inter stands in.
#[derive(Deserialize, JsonSchema)]
struct GetFontStatus {}

fn get_font_status(editor: &mut Editor<'_>, GetFontStatus {}: GetFontStatus) -> Outcome {
    let mut fonts = tally(editor.type_in_use(|_, run| FontName::of(&run["fontName"]))?);
    fonts.iter_mut().for_each(|(_, nodes)| nodes.dedup());
    let is_here = |font: &FontName| editor.scene.fonts().has(font);
    let show = |(font, nodes): &(FontName, Vec<Node>)| json!({"family": font.family.as_str(), "style": font.style.as_str(), "available": is_here(font), "count": nodes.len(), "nodeIds": nodes.iter().take(5).map(|&node| editor.id(node)).collect::<Json>()});
    Ok(editor.paged(
        json!({"faithful": fonts.iter().all(|(font, _)| is_here(font))}),
        "faces",
        &fonts,
        None,
        show,
    ))
}

/// The font families that text can be set in.
#[derive(Deserialize, JsonSchema)]
struct ListAvailableFonts {
    /// A part of the name
    family: Option<String>,
    offset: Option<usize>,
}

fn list_available_fonts(
    editor: &mut Editor<'_>,
    ListAvailableFonts { family, offset }: ListAvailableFonts,
) -> Outcome {
    let wanted = family.unwrap_or_default().to_lowercase();
    let families: Vec<_> = editor
        .scene
        .fonts()
        .families()
        .into_iter()
        .filter(|family| family.to_lowercase().contains(&wanted))
        .collect();
    Ok(editor.paged(json!({"count": families.len()}), "fonts", &families, offset, |family| json!(family)))
}
