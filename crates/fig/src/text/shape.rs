//! Characters as glyphs, not yet broken into lines.

use std::{collections::BTreeSet, ops::Range, sync::Arc};

use harfrust::{Buffer, Direction, ShapeOptions, ShaperFont};
use kurbo::Vec2;
use unicode_bidi::{BidiInfo, Level};
use unicode_script::{Script, UnicodeScript};

use super::{FontName, Fonts, fonts::Face};
use crate::{Record, Value, record};

/// A text's glyphs, in the order of its characters.
#[derive(Default)]
pub(crate) struct Shaped {
    pub(super) characters: Vec<char>,
    pub(super) glyphs: Vec<Glyph>,
    /// The line that each character asks for, and one more for an empty last line.
    pub(super) metrics: Vec<Metrics>,
    pub(super) fonts: Value,
    /// The glyph that ends a text which is cut short.
    pub(super) ellipsis: Option<Glyph>,
}

#[derive(Clone)]
pub(super) struct Glyph {
    pub(super) character: usize,
    /// In pixels, with letter spacing.
    pub(super) advance: f64,
    pub(super) offset: Vec2,
    pub(super) level: Level,
    /// Its stored fields, but for its place and any new outline.
    pub(super) fields: Record,
    pub(super) outline: Option<Arc<[u8]>>,
}

/// How far a line reaches above and below its baseline.
#[derive(Clone, Copy, Default)]
pub(super) struct Metrics {
    pub(super) above: f64,
    pub(super) below: f64,
}

/// Characters, with the fields of the text as they hold there.
type Run = (Range<usize>, Record);

fn font_size(style: &Record) -> f64 {
    style["fontSize"].or(12.0)
}

fn letter_spacing(style: &Record) -> f64 {
    let spacing = &style["letterSpacing"];
    spacing["value"].or(0.0)
        * if spacing["units"].text() == "PERCENT" { font_size(style) / 100.0 } else { 1.0 }
}

fn metrics(style: &Record, face: &Face) -> Metrics {
    let (size, given) = (font_size(style), &style["lineHeight"]);
    let height = match (given["units"].text(), given["value"].or(100.0)) {
        ("PIXELS", pixels) => pixels,
        ("RAW", times) => (times * size).round(),
        (_, percent) => (face.line_height * size * percent / 100.0).round(),
    };
    let above = (height + (face.ascent - face.descent) * size) / 2.0;
    Metrics { above, below: height - above }
}

/// A character as a text case shows it.
fn cased(character: char, case: &str, starts_word: bool) -> Vec<char> {
    match case {
        "UPPER" => character.to_uppercase().collect(),
        "TITLE" if starts_word => character.to_uppercase().collect(),
        "LOWER" => character.to_lowercase().collect(),
        _ if character == '\t' => vec![' '; 4],
        _ => vec![character],
    }
}

pub(super) fn is_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

impl Shaped {
    /// Shapes a text, and adds the fonts that are missing to `missing`.
    pub(super) fn new(text: &Record, runs: &[Run], fonts: &Fonts, missing: &mut BTreeSet<String>) -> Self {
        let mut shaped = Self { characters: text.characters().chars().collect(), ..Self::default() };
        let bidi = BidiInfo::new(text.characters(), None);
        let levels: Vec<_> = text.characters().char_indices().map(|(byte, _)| bidi.levels[byte]).collect();
        let (last, mut used) = (
            (
                shaped.characters.len()..shaped.characters.len(),
                runs.last().map_or(text, |(_, style)| style).clone(),
            ),
            Vec::new(),
        );
        for (range, style) in runs.iter().chain([&last]) {
            let name = FontName::of(&style["fontName"]);
            let (face, is_found) = fonts.face(&name);
            missing.extend((!is_found).then(|| format!("{} {}", name.family, name.style)));
            shaped.metrics.extend(std::iter::repeat_n(metrics(style, &face), range.len().max(1)));
            let slant = if name.is_italic() { "ITALIC" } else { "NORMAL" };
            let described = record! {"key": &name, "fontLineHeight": face.line_height, "fontStyle": slant, "fontWeight": i32::from(name.weight())};
            used.extend((!used.contains(&described)).then_some(described));

            // A piece has one font, direction and script, and no line break.
            let mut pieces: Vec<(Range<usize>, Arc<Face>, Script)> = Vec::new();
            for at in range.clone().filter(|&at| !is_break(shaped.characters[at])) {
                let (character, open) = (
                    shaped.characters[at],
                    pieces
                        .last_mut()
                        .filter(|(piece, ..)| piece.end == at && levels[piece.start] == levels[at]),
                );
                let script = character.script();
                let own = match &open {
                    Some((_, face, _)) if script == Script::Inherited => Arc::clone(face),
                    _ if character.is_ascii() || face.has(character) => Arc::clone(&face),
                    _ => fonts.fallback(character, &name).unwrap_or_else(|| {
                        missing.insert(format!("a font for {} characters", script.full_name()));
                        Arc::clone(&face)
                    }),
                };
                match open {
                    Some((piece, face, known))
                        if Arc::ptr_eq(face, &own)
                            && (script == *known || matches!(script, Script::Common | Script::Inherited)) =>
                    {
                        piece.end += 1
                    }
                    Some((piece, face, known @ Script::Common)) if Arc::ptr_eq(face, &own) => {
                        (piece.end, *known) = (at + 1, script)
                    }
                    _ => pieces.push((at..at + 1, own, script)),
                }
            }
            for (piece, face, _) in pieces {
                let cased = piece.clone().flat_map(|at| {
                    let starts_word = at == 0 || shaped.characters[at - 1].is_whitespace();
                    cased(shaped.characters[at], style["textCase"].text(), starts_word)
                        .into_iter()
                        .map(move |character| (character, at))
                });
                let glyphs = glyphs(cased, &face, style, levels[piece.start]);
                shaped.glyphs.extend(glyphs);
            }
            if range.is_empty() && text["textTruncation"].text() == "ENDING" {
                shaped.ellipsis = glyphs([('…', 0)], &face, style, Level::ltr()).pop();
            }
        }
        shaped.add_markers(text, fonts);
        Self { fonts: used.into(), ..shaped }
    }

    /// Puts a bullet or a number ahead of each item of a list. It takes no room of its own, and stands in the indent.
    fn add_markers(&mut self, text: &Record, fonts: &Fonts) {
        let starts = (0..self.characters.len()).filter(|&at| at == 0 || self.characters[at - 1] == '\n');
        let (mut markers, mut counts, size) = (Vec::new(), Vec::new(), font_size(text));
        for (start, line) in starts.zip(text["textData"]["lines"].records()) {
            counts.resize(line["indentationLevel"].or(0.0).clamp(0.0, 16.0) as usize, 0);
            let (marker, is_bullet) = match (line["lineType"].text(), counts.last_mut()) {
                ("UNORDERED_LIST", _) => ("•".into(), true),
                ("ORDERED_LIST", Some(count)) => {
                    *count += 1;
                    (format!("{count}."), false)
                }
                _ => continue,
            };
            let (face, _) = fonts.face(&FontName::of(&text["fontName"]));
            let glyphs =
                glyphs(marker.chars().map(|character| (character, start)), &face, text, Level::ltr());
            let width: f64 = glyphs.iter().map(|glyph| glyph.advance).sum();
            let mut x = if is_bullet { -0.75 * size - width / 2.0 } else { -0.3 * size - width };
            for mut glyph in glyphs {
                glyph.fields.set("firstCharacter", Value::Absent);
                (glyph.offset.x, x, glyph.advance) = (x, x + glyph.advance, 0.0);
                markers.push(glyph);
            }
        }
        self.glyphs.splice(0..0, markers);
        self.glyphs.sort_by_key(|glyph| glyph.character);
    }

    /// The glyphs that the file has, if they are all there and simply follow one another.
    pub(super) fn stored(text: &Record, runs: &[Run]) -> Option<Self> {
        let (typeset, characters) = (text.typeset(), text.characters().chars().collect::<Vec<_>>());
        let stored: Vec<_> = typeset["glyphs"].records().collect();
        // A list's marker has no character, and goes with the next glyph that has.
        let owners: Vec<_> = (0..stored.len())
            .map(|at| stored[at..].iter().find(|glyph| !glyph["firstCharacter"].is_absent()))
            .collect::<Option<_>>()?;
        let starts: Vec<_> = owners
            .iter()
            .map(|glyph| glyph["firstCharacter"].index().filter(|&at| at < characters.len()))
            .collect::<Option<_>>()?;
        let is_cut =
            typeset["truncationStartIndex"].or(-1.0) >= 0.0 || text["textTruncation"].text() == "ENDING";
        if stored.is_empty()
            || is_cut
            || !starts.is_sorted()
            || BidiInfo::new(text.characters(), None).has_rtl()
        {
            return None;
        }
        let glyph = |(at, fields): (usize, &&Record)| {
            let (here, character) = (fields["position"].point(), starts[at]);
            let offset = here - owners[at]["position"].point();
            let style = &runs[runs.partition_point(|(range, _)| range.end <= character)].1;
            let next = stored
                .get(at + 1)
                .map(|next| next["position"].point())
                .filter(|next| next.y == here.y && !characters[character].is_whitespace());
            let advance = next.map(|next| next.x - here.x).or(fields["advance"]
                .number()
                .map(|ems| ems * fields["fontSize"].or(0.0) + letter_spacing(style)))?;
            Some(Glyph {
                character,
                advance: if fields["firstCharacter"].is_absent() { 0.0 } else { advance },
                offset,
                level: Level::ltr(),
                fields: (*fields).clone(),
                outline: None,
            })
        };
        let glyphs = stored.iter().enumerate().map(glyph).collect::<Option<_>>()?;
        let lines: Vec<_> = typeset["baselines"].records().collect();
        let metrics = (0..=characters.len()).map(|at| {
            let line = lines.get(
                lines.partition_point(|line| line["firstCharacter"].index() <= Some(at)).saturating_sub(1),
            )?;
            let above = line["position"]["y"].number()? - line["lineY"].number()?;
            Some(Metrics { above, below: line["lineHeight"].number()? - above })
        });
        Some(Self {
            glyphs,
            metrics: metrics.collect::<Option<_>>()?,
            characters,
            fonts: typeset["fontMetaData"].clone(),
            ellipsis: None,
        })
    }
}

fn glyphs(
    characters: impl IntoIterator<Item = (char, usize)>,
    face: &Face,
    style: &Record,
    level: Level,
) -> Vec<Glyph> {
    let mut buffer = Buffer::new();
    characters.into_iter().for_each(|(character, at)| buffer.push(character.into(), at as u32));
    buffer.set_direction(if level.is_rtl() { Direction::RightToLeft } else { Direction::LeftToRight });
    buffer.guess_segment_properties();
    if harfrust::shape(&ShaperFont::new(&face.font), &mut buffer, ShapeOptions::new()).is_err() {
        return Vec::new();
    }
    let (size, spacing) = (font_size(style), letter_spacing(style));
    let ems = |units: i32| f64::from(units) / face.em;
    let glyphs = buffer.glyph_infos().iter().zip(buffer.glyph_positions()).map(|(info, place)| Glyph {
        character: info.cluster as usize,
        advance: ems(place.x_advance) * size + if place.x_advance == 0 { 0.0 } else { spacing },
        offset: Vec2::new(ems(place.x_offset), -ems(place.y_offset)) * size,
        level,
        fields: record! {"styleID": &style["styleID"], "fontSize": size, "firstCharacter": info.cluster, "advance": ems(place.x_advance)},
        outline: Some(face.outline(info.glyph_id)),
    });
    if level.is_rtl() { glyphs.rev().collect() } else { glyphs.collect() }
}
