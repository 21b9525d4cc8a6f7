//! Blend modes.

pub(crate) use vello_cpu::peniko::Mix;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Blend {
    Mix(Mix),
    Add,
}

/// Each mode, with its names in Figma and in CSS.
const MODES: [(Blend, &str, &str); 18] = [
    (Blend::NORMAL, "NORMAL", "normal"),
    (Blend::Mix(Mix::Darken), "DARKEN", "darken"),
    (Blend::Mix(Mix::Multiply), "MULTIPLY", "multiply"),
    (Blend::Mix(Mix::Multiply), "LINEAR_BURN", "multiply"),
    (Blend::Mix(Mix::ColorBurn), "COLOR_BURN", "color-burn"),
    (Blend::Mix(Mix::Lighten), "LIGHTEN", "lighten"),
    (Blend::Mix(Mix::Screen), "SCREEN", "screen"),
    (Blend::Add, "LINEAR_DODGE", "plus-lighter"),
    (Blend::Mix(Mix::ColorDodge), "COLOR_DODGE", "color-dodge"),
    (Blend::Mix(Mix::Overlay), "OVERLAY", "overlay"),
    (Blend::Mix(Mix::SoftLight), "SOFT_LIGHT", "soft-light"),
    (Blend::Mix(Mix::HardLight), "HARD_LIGHT", "hard-light"),
    (Blend::Mix(Mix::Difference), "DIFFERENCE", "difference"),
    (Blend::Mix(Mix::Exclusion), "EXCLUSION", "exclusion"),
    (Blend::Mix(Mix::Hue), "HUE", "hue"),
    (Blend::Mix(Mix::Saturation), "SATURATION", "saturation"),
    (Blend::Mix(Mix::Color), "COLOR", "color"),
    (Blend::Mix(Mix::Luminosity), "LUMINOSITY", "luminosity"),
];

impl Blend {
    pub(crate) const NORMAL: Self = Self::Mix(Mix::Normal);

    /// `None` for passing through.
    pub(crate) fn named(name: &str) -> Option<Self> {
        MODES.iter().find(|(_, known, _)| *known == name).map(|(blend, ..)| *blend)
    }

    pub(crate) fn css(self) -> &'static str {
        MODES.iter().find(|(blend, ..)| *blend == self).map_or("normal", |(.., css)| css)
    }
}

/// What CSS calls a `blendMode` of Figma's.
pub fn css_blend_mode(name: &str) -> &'static str {
    Blend::named(name).unwrap_or(Blend::NORMAL).css()
}
