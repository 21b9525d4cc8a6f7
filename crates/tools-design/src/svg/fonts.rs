//! Fonts for the text in an SVG.

use std::sync::Arc;

use parking_lot::Mutex;
use toolyard_fig::{FontName, Fonts};
use usvg::{FontData, FontKey};

/// The toolset's fonts, as usvg asks for them. A key is a place in `used`.
pub(super) struct FontFiles<'f> {
    pub(super) fonts: &'f Fonts,
    pub(super) used: Mutex<Vec<FontData>>,
}

impl FontFiles<'_> {
    fn key(&self, font: &usvg::Font, character: Option<char>) -> Option<FontKey> {
        let style = if font.style() == usvg::FontStyle::Normal { "Regular" } else { "Italic" };
        let named = |family: &str| {
            FontName { family: family.into(), style: style.into() }.with_weight(font.weight().into())
        };
        let mut names = font.families().iter().filter_map(|family| {
            if let usvg::FontFamily::Named(family) = family { Some(named(family)) } else { None }
        });
        let (data, index) = self.fonts.file(
            &names.find(|name| self.fonts.has(name)).unwrap_or_else(|| named(Fonts::BUNDLED)),
            character,
        )?;
        let mut used = self.used.lock();
        let at = used.iter().position(|known| Arc::ptr_eq(&known.data, &data)).unwrap_or(used.len());
        if at == used.len() {
            used.push(FontData { data, index });
        }
        Some(FontKey(at as u64))
    }
}

impl usvg::FontResolver for FontFiles<'_> {
    fn select_font(&self, font: &usvg::Font) -> Option<FontKey> {
        self.key(font, None)
    }

    fn select_fallback(&self, character: char, font: &usvg::Font, used: &[FontKey]) -> Option<FontKey> {
        self.key(font, Some(character)).filter(|key| !used.contains(key))
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        self.used.lock().get(key.0 as usize).cloned()
    }
}
