//! Text.

use super::prelude::*;

operations! {
    Replace: [set_text, set_font, set_font_range, set_text_resize, set_text_properties],
}

choice!(Resize: None, WidthAndHeight, Height, Truncate);
choice!(Horizontal: Left, Center, Right, Justified);
choice!(Vertical: Top, Center, Bottom);
choice!(Decoration: None, Underline, Strikethrough);

/// Replaces a text's characters.
#[derive(Deserialize, JsonSchema)]
struct SetText {
    id: String,
    text: String,
}

fn set_text(editor: &mut Editor<'_>, SetText { id, text }: SetText) -> Outcome {
    let node = editor.layer(&id)?;
    editor.scene.set_characters(node, &text)?;
    Ok(json!({"id": editor.id(node), "text": text[..text.floor_char_boundary(editor.room() / 8)]}))
}

/// Sets the font of a whole text.
#[derive(Deserialize, JsonSchema)]
struct SetFont {
    id: String,
    family: Option<String>,
    #[schemars(range(min = 1))]
    size: Option<f64>,
    /// Such as Regular, Semi Bold or Bold Italic
    style: Option<String>,
}

fn set_font(editor: &mut Editor<'_>, SetFont { id, family, size, style }: SetFont) -> Outcome {
    editor.update(&id, &json!({"fontFamily": family, "fontStyle": style}))?;
    editor.update_showing(&id, &json!({"fontName": null, "fontSize": size}))
}

/// Sets the font or the colour of a part of a text.
#[derive(Deserialize, JsonSchema)]
struct SetFontRange {
    id: String,
    /// Counted from 0, as in JavaScript
    start: usize,
    /// The first character after the part
    end: usize,
    family: Option<String>,
    #[schemars(range(min = 1))]
    size: Option<f64>,
    /// Such as Bold
    style: Option<String>,
    color: Option<String>,
}

fn set_font_range(editor: &mut Editor<'_>, given: SetFontRange) -> Outcome {
    let node = editor.layer(&given.id)?;
    let fields = [
        ("fontFamily", json!(given.family)),
        ("fontStyle", json!(given.style)),
        ("fontSize", json!(given.size)),
        ("fills", json!(given.color.map(|color| [color]))),
    ];
    crate::require!(
        fields.iter().any(|(_, value)| !value.is_null()),
        "give a family, a size, a style or a color"
    );
    fields
        .iter()
        .filter(|(_, value)| !value.is_null())
        .try_for_each(|(name, value)| editor.set_range(node, given.start..given.end, name, value))?;
    Ok(json!({"id": editor.id(node), "range": {"start": given.start, "end": given.end}}))
}

/// Sets which sides of a text's box follow its content.
#[derive(Deserialize, JsonSchema)]
struct SetTextResize {
    id: String,
    mode: Resize,
}

fn set_text_resize(editor: &mut Editor<'_>, SetTextResize { id, mode }: SetTextResize) -> Outcome {
    editor.update(&id, &json!({"textAutoResize": mode}))
}

/// Sets a text's alignment, resizing and decoration.
#[derive(Deserialize, JsonSchema)]
struct SetTextProperties {
    id: String,
    align_horizontal: Option<Horizontal>,
    align_vertical: Option<Vertical>,
    auto_resize: Option<Resize>,
    text_decoration: Option<Decoration>,
}

fn set_text_properties(
    editor: &mut Editor<'_>,
    SetTextProperties { id, align_horizontal, align_vertical, auto_resize, text_decoration }: SetTextProperties,
) -> Outcome {
    let fields = json!({"textAlignHorizontal": align_horizontal, "textAlignVertical": align_vertical, "textAutoResize": auto_resize, "textDecoration": text_decoration});
    editor.update_some(&id, &fields)
}
