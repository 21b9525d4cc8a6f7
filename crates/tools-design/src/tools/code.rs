//! A design as code.

use std::path::{Path, PathBuf};

use toolyard_fig_code::{ASSETS, Asset, MARK, Page, Styling, Tokens};

use super::prelude::*;
use crate::exports::extension;

operations! {
    Replace: [get_jsx, get_html, design_to_tokens, export_assets(AlwaysWrites)],
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Styles {
    Css,
    Tailwind,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum TokenFormat {
    Css,
    Tailwind,
    Json,
}

choice!(TokenKind: Color, Float, String, Boolean, Text, Effect);

impl Editor<'_> {
    fn export_assets(&mut self, folder: &Path, assets: &[Asset]) -> Outcome<()> {
        assets.iter().try_for_each(|asset| {
            let path = folder.join(&asset.name);
            self.export(&path, &[&extension(&path)], &asset.bytes[..]).map(drop)
        })
    }
}

/// A node as JSX that `render` builds again. Instances become frames, and hidden layers are left out.
#[derive(Deserialize, JsonSchema)]
struct GetJsx {
    id: String,
    /// Write a .jsx file instead
    path: Option<PathBuf>,
}

fn get_jsx(editor: &mut Editor<'_>, GetJsx { id, path }: GetJsx) -> Outcome {
    let node = editor.layer(&id)?;
    let (jsx, mut answer) =
        (editor.jsx(node, true)?, json!({"id": editor.id(node), "name": editor.name(node)}));
    let jsx = if path.is_some() { format!("// {MARK}\n{jsx}") } else { jsx };
    editor.deliver(&mut answer, "jsx", jsx, path.as_deref(), &["jsx", "tsx"])?;
    Ok(answer)
}

/// A node as an HTML page. Auto-layout becomes flexbox or grid, and bound variables become custom properties.
/// Icons, images and the font are files in `assets/`: a path writes those too, and so does export_assets.
#[derive(Deserialize, JsonSchema)]
struct GetHtml {
    id: String,
    /// Default: css
    styles: Option<Styles>,
    /// Write an .html file instead
    path: Option<PathBuf>,
}

fn get_html(editor: &mut Editor<'_>, GetHtml { id, styles, path }: GetHtml) -> Outcome {
    let page = Page::new(&editor.scene, editor.layer(&id)?, editor.images)?;
    let html = page.html(if styles == Some(Styles::Tailwind) { Styling::Tailwind } else { Styling::Css });
    let mut answer = json!({"assets": page.assets.len()});
    editor.deliver(&mut answer, "html", html, path.as_deref(), &["html", "htm"])?;
    if let Some(path) = path {
        editor.export_assets(&path.with_file_name(ASSETS), &page.assets)?;
    }
    editor.report(&mut answer, &page.problems);
    Ok(answer)
}

/// Writes a node's images as they are stored, and its icons as SVG, to a folder. The names are those that get_html uses.
#[derive(Deserialize, JsonSchema)]
struct ExportAssets {
    id: String,
    /// The folder
    path: PathBuf,
}

fn export_assets(editor: &mut Editor<'_>, ExportAssets { id, path }: ExportAssets) -> Outcome {
    let page = Page::new(&editor.scene, editor.layer(&id)?, editor.images)?;
    editor.export_assets(&path, &page.assets)?;
    let mut answer = json!({"path": editor.store.place(&path)?.path(), "count": page.assets.len()});
    editor.report(&mut answer, &page.asset_problems);
    let shown = |asset: &Asset| json!({"name": asset.name, "ids": asset.nodes.iter().take(3).map(|&node| editor.id(node)).collect::<Json>()});
    Ok(editor.done_to(answer, "files", &page.assets, shown))
}

/// The document's variables, with their modes and aliases, and its colour, text and effect styles, as design tokens.
#[derive(Deserialize, JsonSchema)]
struct DesignToTokens {
    /// Custom properties (the default), a Tailwind 4 theme, or the W3C format
    format: Option<TokenFormat>,
    /// A part of a collection's name. This leaves out styles
    collection: Option<String>,
    #[serde(rename = "type")]
    kind: Option<TokenKind>,
    /// Write a file instead
    path: Option<PathBuf>,
}

fn design_to_tokens(
    editor: &mut Editor<'_>,
    DesignToTokens { format, collection, kind, path }: DesignToTokens,
) -> Outcome {
    let (mut tokens, collection) = (Tokens::of(&editor.scene), collection.map(|name| name.to_lowercase()));
    tokens.retain(|token| {
        let is_in = |wanted: &String| {
            token.collection.as_ref().is_some_and(|own| own.to_lowercase().contains(wanted))
        };
        collection.as_ref().is_none_or(is_in) && kind.is_none_or(|kind| json!(kind) == token.kind)
    });
    let (output, endings): (_, &[_]) = match format.unwrap_or(TokenFormat::Css) {
        TokenFormat::Css => (tokens.stylesheet(Styling::Css), &["css"]),
        TokenFormat::Tailwind => (tokens.stylesheet(Styling::Tailwind), &["css"]),
        TokenFormat::Json => (tokens.w3c(), &["json", "tokens"]),
    };
    let mut answer = json!({"tokenCount": tokens.count(), "modeCount": tokens.mode_count()});
    editor.deliver(&mut answer, "output", output, path.as_deref(), endings)?;
    Ok(answer)
}
