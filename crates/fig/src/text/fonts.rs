//! Finding fonts: bundled Inter, then folders that were named, then the system's.

use std::{
    collections::BTreeSet,
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use foldhash::HashMap;
use kurbo::BezPath;
use parking_lot::Mutex;
use skrifa::{
    FontRef, GlyphId, MetadataProvider,
    instance::{Location, Size},
    outline::{DrawSettings, OutlinePen},
};
use smol_str::SmolStr;

use crate::{Value, geometry::write_path};

const BUNDLED: &str = "Inter";
/// Outlines that are remembered for each face.
const KEPT: usize = 4096;
/// Longer names first, since they hold the shorter.
const WEIGHTS: [(&str, u16); 14] = [
    ("Extra Light", 200),
    ("Semi Bold", 600),
    ("Extra Bold", 800),
    ("Thin", 100),
    ("Medium", 500),
    ("Black", 900),
    ("Ultra Light", 200),
    ("Demi Bold", 600),
    ("Ultra Bold", 800),
    ("Heavy", 900),
    ("Hairline", 100),
    ("Light", 300),
    ("Bold", 700),
    ("Regular", 400),
];

/// A font as Figma names it, such as `Inter` and `Semi Bold Italic`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct FontName {
    pub family: SmolStr,
    pub style: SmolStr,
}

impl FontName {
    /// From a `fontName` field.
    pub fn of(value: &Value) -> Self {
        let part =
            |field, usual| Some(value[field].text()).filter(|text| !text.is_empty()).unwrap_or(usual).into();
        Self { family: part("family", BUNDLED), style: part("style", "Regular") }
    }

    /// From 100 to 900.
    pub fn weight(&self) -> u16 {
        let squeezed = |name: &str| name.to_lowercase().replace([' ', '-'], "");
        let style = squeezed(&self.style);
        WEIGHTS.iter().find(|(name, _)| style.contains(&squeezed(name))).map_or(400, |(_, weight)| *weight)
    }

    /// Whether it slants.
    pub fn is_italic(&self) -> bool {
        ["italic", "oblique"].iter().any(|sign| self.style.to_lowercase().contains(sign))
    }

    /// The same family and slant, at the nearest weight that has a name.
    #[must_use]
    pub fn with_weight(self, weight: f64) -> Self {
        let name = WEIGHTS
            .iter()
            .min_by_key(|(_, known)| known.abs_diff(weight as u16))
            .map_or("Regular", |(name, _)| name);
        let style = match (name, self.is_italic()) {
            ("Regular", true) => "Italic".into(),
            (_, true) => format!("{name} Italic").into(),
            (_, false) => name.into(),
        };
        Self { style, ..self }
    }
}

/// The fonts that text is shaped with. Folders are read when a font other than Inter is first needed.
#[derive(Default)]
pub struct Fonts {
    folders: Vec<PathBuf>,
    database: OnceLock<fontdb::Database>,
    faces: Mutex<HashMap<FaceKey, Option<Arc<Face>>>>,
    /// For a character that its own font lacks.
    fallbacks: Mutex<HashMap<char, Option<fontdb::ID>>>,
}

type FontFile = Arc<dyn AsRef<[u8]> + Send + Sync>;
/// An installed face or the bundled one, its weight, and whether it slants.
type FaceKey = (Option<fontdb::ID>, u16, bool);

pub(super) struct Face {
    data: FontFile,
    index: u32,
    location: Location,
    pub(super) font: harfrust::Font,
    /// Font units in an em.
    pub(super) em: f64,
    /// In ems, as is `descent`, which is positive.
    pub(super) ascent: f64,
    pub(super) descent: f64,
    pub(super) line_height: f64,
    outlines: Mutex<HashMap<u32, Arc<[u8]>>>,
}

impl Fonts {
    /// With the fonts in these folders, besides the system's.
    pub fn with_folders(folders: Vec<PathBuf>) -> Self {
        Self { folders, ..Self::default() }
    }

    /// The family that is always there, and stands in for any that is not.
    pub const BUNDLED: &str = BUNDLED;

    /// The bundled family's variable font file.
    pub fn bundled(is_italic: bool) -> &'static [u8] {
        if is_italic {
            damascene_fonts_inter::INTER_VARIABLE_ITALIC
        } else {
            damascene_fonts_inter::INTER_VARIABLE
        }
    }

    /// Whether text can be shaped in this family.
    pub fn has(&self, name: &FontName) -> bool {
        name.family.eq_ignore_ascii_case(BUNDLED) || self.installed(name).is_some()
    }

    /// The families that text can be shaped in.
    pub fn families(&self) -> BTreeSet<&str> {
        let installed = self.database().faces().filter_map(|face| Some(&*face.families.first()?.0));
        installed.chain([BUNDLED]).collect()
    }

    /// The file of a font, and its index there; or those of one that has `character`.
    pub fn file(&self, name: &FontName, character: Option<char>) -> Option<(FontFile, u32)> {
        let face =
            character.map_or_else(|| Some(self.face(name).0), |character| self.fallback(character, name))?;
        Some((Arc::clone(&face.data), face.index))
    }

    /// The font, and whether it is the one that was asked for.
    pub(super) fn face(&self, name: &FontName) -> (Arc<Face>, bool) {
        let is_bundled = name.family.eq_ignore_ascii_case(BUNDLED);
        let installed =
            if is_bundled { None } else { self.installed(name).and_then(|id| self.load(Some(id), name)) };
        let is_found = is_bundled || installed.is_some();
        (installed.or_else(|| self.load(None, name)).expect("the bundled font is sound"), is_found)
    }

    /// A font that has `character`.
    pub(super) fn fallback(&self, character: char, name: &FontName) -> Option<Arc<Face>> {
        let has = |data: &[u8], index| {
            FontRef::from_index(data, index).is_ok_and(|font| font.charmap().map(character).is_some())
        };
        let search = || {
            self.database()
                .faces()
                .map(|face| face.id)
                .find(|&id| self.database().with_face_data(id, has) == Some(true))
        };
        let bundled = self.load(None, name).filter(|face| face.has(character));
        bundled.or_else(|| {
            let any = (*self.fallbacks.lock().entry(character).or_insert_with(search))?;
            let family = self.database().face(any)?.families.first()?.0.as_str().into();
            let nearest =
                self.installed(&FontName { family, ..name.clone() }).and_then(|id| self.load(Some(id), name));
            nearest.filter(|face| face.has(character)).or_else(|| self.load(Some(any), name))
        })
    }

    fn database(&self) -> &fontdb::Database {
        self.database.get_or_init(|| {
            let mut database = fontdb::Database::new();
            self.folders.iter().for_each(|folder| database.load_fonts_dir(folder));
            database.load_system_fonts();
            database
        })
    }

    fn installed(&self, name: &FontName) -> Option<fontdb::ID> {
        let mut families = self.database().faces().flat_map(|face| &face.families);
        let (family, _) = families.find(|(family, _)| family.eq_ignore_ascii_case(&name.family))?;
        let style = if name.is_italic() { fontdb::Style::Italic } else { fontdb::Style::Normal };
        self.database().query(&fontdb::Query {
            families: &[fontdb::Family::Name(family)],
            weight: fontdb::Weight(name.weight()),
            style,
            ..Default::default()
        })
    }

    /// An installed face or, with `None`, the bundled one.
    fn load(&self, id: Option<fontdb::ID>, name: &FontName) -> Option<Arc<Face>> {
        let (weight, is_italic) = (name.weight(), name.is_italic());
        let read = || match id {
            Some(id) => self
                .database()
                .with_face_data(id, |data, index| Face::new(Arc::new(data.to_vec()), index, weight))?,
            None => Face::new(Arc::new(Self::bundled(is_italic)), 0, weight),
        };
        self.faces.lock().entry((id, weight, is_italic)).or_insert_with(|| read().map(Arc::new)).clone()
    }
}

impl Face {
    fn new(data: FontFile, index: u32, weight: u16) -> Option<Self> {
        let (reader, axes) =
            (FontRef::from_index((*data).as_ref(), index).ok()?, [("wght", f32::from(weight))]);
        let location = reader.axes().location(axes);
        let metrics = reader.metrics(Size::unscaled(), &location);
        let em = f64::from(metrics.units_per_em.max(1));
        let [ascent, descent, gap] =
            [metrics.ascent, -metrics.descent, metrics.leading].map(|units| f64::from(units) / em);
        let font = harfrust::Font::new(Arc::clone(&data), index)?.instance_builder().variations(axes).build();
        Some(Self {
            data,
            index,
            location,
            font,
            em,
            ascent,
            descent,
            line_height: ascent + descent + gap,
            outlines: Mutex::default(),
        })
    }

    fn reader(&self) -> Option<FontRef<'_>> {
        FontRef::from_index((*self.data).as_ref(), self.index).ok()
    }

    pub(super) fn has(&self, character: char) -> bool {
        self.reader().is_some_and(|font| font.charmap().map(character).is_some())
    }

    /// A glyph's outline as the file stores it: in ems, with y up.
    pub(super) fn outline(&self, glyph: u32) -> Arc<[u8]> {
        let mut outlines = self.outlines.lock();
        if outlines.len() > KEPT {
            outlines.clear();
        }
        let draw = || {
            let mut pen = Pen(BezPath::new());
            let outline = self.reader().and_then(|font| font.outline_glyphs().get(GlyphId::new(glyph)));
            let drawn = outline.is_some_and(|outline| {
                outline.draw(DrawSettings::unhinted(Size::unscaled(), &self.location), &mut pen).is_ok()
            });
            write_path(&if drawn { kurbo::Affine::scale(1.0 / self.em) * pen.0 } else { BezPath::new() })
                .into()
        };
        Arc::clone(outlines.entry(glyph).or_insert_with(draw))
    }
}

struct Pen(BezPath);

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to((x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to((x, y));
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        self.0.quad_to((cx, cy), (x, y));
    }

    fn curve_to(&mut self, cx0: f32, cy0: f32, cx1: f32, cy1: f32, x: f32, y: f32) {
        self.0.curve_to((cx0, cy0), (cx1, cy1), (x, y));
    }

    fn close(&mut self) {
        self.0.close_path();
    }
}
