//! Breaking glyphs into lines, and placing those in a text's box.

use std::ops::Range;

use kurbo::{Point, Size};
use unicode_bidi::BidiInfo;
use unicode_linebreak::{BreakOpportunity, linebreaks};

use super::{
    Shaped,
    shape::{Glyph, Metrics, is_break},
    share,
};
use crate::{Record, Value, record};

/// A line may be this much too long: Figma rounds glyphs' places, and sizes its boxes from those.
const SLACK: f64 = 0.05;
/// Of a list, for each level, in ems.
const LIST_INDENT: f64 = 1.5;

pub(super) struct Lines<'s> {
    shaped: &'s Shaped,
    text: &'s Record,
    lines: Vec<Line>,
    /// The first character that does not fit, if the text is cut short.
    cut: Option<usize>,
}

#[derive(Default)]
struct Line {
    characters: Range<usize>,
    indent: f64,
    /// Without the spaces at which it was broken.
    width: f64,
    top: f64,
    metrics: Metrics,
    ends_paragraph: bool,
}

impl Line {
    fn bottom(&self) -> f64 {
        self.top + self.metrics.above + self.metrics.below
    }
}

impl<'s> Lines<'s> {
    pub(super) fn new(shaped: &'s Shaped, text: &'s Record, width: Option<f64>) -> Self {
        let characters = &shaped.characters;
        // The width of the first n characters.
        let mut reach = vec![0.0; characters.len() + 1];
        shaped.glyphs.iter().for_each(|glyph| reach[glyph.character + 1] += glyph.advance);
        (1..reach.len()).for_each(|at| reach[at] += reach[at - 1]);
        let ink = |Range { start, end }: Range<usize>| {
            reach[end - characters[start..end].iter().rev().take_while(|it| it.is_whitespace()).count()]
                - reach[start]
        };

        let (mut all, mut paragraph) = (Self { shaped, text, lines: Vec::new(), cut: None }, 0);
        let room = |indent: f64| width.unwrap_or(f64::INFINITY) - indent + SLACK;
        let bytes: Vec<_> = text.characters().char_indices().map(|(byte, _)| byte).collect();
        let (mut start, mut fitting) = (0, 0);
        for (byte, opportunity) in linebreaks(text.characters()) {
            let end = bytes.partition_point(|&start| start < byte);
            loop {
                let indent = all.indent(paragraph, start);
                if ink(start..end) <= room(indent) || end - start <= 1 {
                    break;
                }
                // A word that is too long for a line is broken anywhere.
                let inside = || {
                    start
                        + reach[start + 1..end]
                            .partition_point(|&at| at - reach[start] <= room(indent))
                            .max(1)
                };
                let at = if fitting > start { fitting } else { inside() };
                all.push(Line { characters: start..at, indent, width: ink(start..at), ..Line::default() });
                start = at;
            }
            fitting = end;
            if opportunity == BreakOpportunity::Mandatory {
                let (indent, whole) = (all.indent(paragraph, start), reach[end] - reach[start]);
                all.push(Line {
                    characters: start..end,
                    indent,
                    width: if whole <= room(indent) { whole } else { ink(start..end) },
                    ends_paragraph: true,
                    ..Line::default()
                });
                (start, paragraph) = (end, paragraph + usize::from(characters[..end].last() == Some(&'\n')));
            }
        }
        if characters.last().is_none_or(|&last| is_break(last)) {
            all.push(Line { characters: start..start, ends_paragraph: true, ..Line::default() });
        }
        if let Some(last) = all.truncate() {
            let dots = shaped.ellipsis.as_ref().map_or(0.0, |glyph| glyph.advance);
            let Range { start, end } = last.characters;
            last.characters.end =
                (start..=end).rfind(|&end| ink(start..end) + dots <= room(last.indent)).unwrap_or(start);
            last.width = ink(last.characters.clone()) + dots;
            all.cut = Some(last.characters.end);
        }
        all
    }

    fn indent(&self, paragraph: usize, start: usize) -> f64 {
        let level = self.text["textData"]["lines"]
            .list()
            .get(paragraph)
            .map_or(0.0, |line| line["indentationLevel"].or(0.0));
        let is_first = start == 0 || self.shaped.characters[start - 1] == '\n';
        level * LIST_INDENT * self.text["fontSize"].or(0.0)
            + if is_first { self.text["paragraphIndent"].or(0.0) } else { 0.0 }
    }

    fn push(&mut self, mut line: Line) {
        let Range { start, end } = line.characters;
        let tallest =
            |a: Metrics, b: Metrics| Metrics { above: a.above.max(b.above), below: a.below.max(b.below) };
        line.metrics = self.shaped.metrics[start..end.max(start + 1)]
            .iter()
            .copied()
            .reduce(tallest)
            .unwrap_or_default();
        let gap = if self.shaped.characters[..start].last() == Some(&'\n') {
            self.text["paragraphSpacing"].or(0.0)
        } else {
            0.0
        };
        line.top = self.lines.last().map_or(0.0, |last| last.bottom() + gap);
        self.lines.push(line);
    }

    /// Drops the lines that a truncated text has no room for, and returns the last one left.
    fn truncate(&mut self) -> Option<&mut Line> {
        self.shaped.ellipsis.as_ref()?;
        let is_fixed = matches!(self.text["textAutoResize"].text(), "" | "NONE");
        let fitting =
            self.lines.partition_point(|line| !is_fixed || line.bottom() <= self.text.size().height + SLACK);
        let kept = self.text["maxLines"]
            .number()
            .filter(|&most| most > 0.0)
            .map_or(fitting, |most| fitting.min(most as usize))
            .max(1);
        (kept < self.lines.len()).then(|| self.lines.truncate(kept))?;
        self.lines.last_mut()
    }

    pub(super) fn size(&self) -> Size {
        let width = self.lines.iter().map(|line| line.indent + line.width).fold(0.0, f64::max);
        Size::new(
            (width - SLACK / 2.0).ceil().max(0.0),
            (self.lines.last().map_or(0.0, Line::bottom) - SLACK).ceil().max(0.0),
        )
    }

    /// The lines as the file stores them. `keep` stores an outline, and gives its number.
    pub(super) fn stored(&self, mut keep: impl FnMut(&[u8]) -> usize) -> Record {
        let (frame, align, runs) =
            (self.text.size(), self.text["textAlignHorizontal"].text(), self.text.runs());
        let drop = (frame.height - self.size().height) * share(self.text["textAlignVertical"].text());
        let (mut glyphs, mut baselines, mut decorations) = (Vec::new(), Vec::new(), Vec::new());
        for (number, line) in self.lines.iter().enumerate() {
            let at =
                |character: usize| self.shaped.glyphs.partition_point(|glyph| glyph.character < character);
            let own = &self.shaped.glyphs[at(line.characters.start)..at(line.characters.end)];
            let is_space = |glyph: &Glyph| self.shaped.characters[glyph.character].is_whitespace();
            let inked = own.len() - own.iter().rev().take_while(|glyph| is_space(glyph)).count();
            let (spare, gaps) = (
                frame.width - line.indent - line.width,
                own[..inked].iter().filter(|glyph| is_space(glyph)).count(),
            );
            let stretch = if align == "JUSTIFIED" && !line.ends_paragraph && gaps > 0 {
                spare / gaps as f64
            } else {
                0.0
            };
            let mut pen =
                Point::new(line.indent + spare * share(align), drop + line.top + line.metrics.above);
            baselines.push(record! {
                "position": pen, "width": line.width, "lineY": drop + line.top, "lineHeight": line.bottom() - line.top,
                "lineAscent": line.metrics.above, "firstCharacter": line.characters.start, "endCharacter": line.characters.end,
            });
            let order =
                BidiInfo::reorder_visual(&own[..inked].iter().map(|glyph| glyph.level).collect::<Vec<_>>());
            let dots =
                self.shaped.ellipsis.iter().filter(|_| self.cut.is_some() && number + 1 == self.lines.len());
            let mut rules: Vec<(Value, kurbo::Rect)> = Vec::new();
            for (count, glyph) in
                order.into_iter().map(|at| &own[at]).chain(dots).chain(&own[inked..]).enumerate()
            {
                let blob = glyph
                    .outline
                    .as_deref()
                    .map(&mut keep)
                    .map_or_else(|| glyph.fields["commandsBlob"].clone(), Value::from);
                glyphs.push(
                    glyph.fields.clone().with("commandsBlob", blob).with("position", pen + glyph.offset),
                );
                let advance = glyph.advance + if is_space(glyph) { stretch } else { 0.0 };
                let (_, style) = &runs[runs.partition_point(|(range, _)| range.end <= glyph.character)];
                let decoration = if style["textDecoration"].is_absent() {
                    &self.text["textDecoration"]
                } else {
                    &style["textDecoration"]
                };
                match (
                    rule(decoration.text(), pen, advance, glyph.fields["fontSize"].or(0.0))
                        .filter(|_| count < inked),
                    rules.last_mut(),
                ) {
                    (Some(rule), Some((id, last))) if *id == style["styleID"] && last.x1 == rule.x0 => {
                        last.x1 = rule.x1
                    }
                    (rule, _) => rules.extend(rule.map(|rule| (style["styleID"].clone(), rule))),
                }
                pen.x += advance;
            }
            let decoration = |(id, rule): (Value, kurbo::Rect)| record! {"rects": vec![record! {"x": rule.x0, "y": rule.y0, "w": rule.width(), "h": rule.height()}], "styleID": id};
            decorations.extend(rules.into_iter().map(decoration));
        }
        record! {
            "layoutSize": frame, "baselines": baselines, "glyphs": glyphs, "decorations": (!decorations.is_empty()).then_some(decorations),
            "fontMetaData": &self.shaped.fonts, "truncationStartIndex": self.cut.map(|at| at as i32),
        }
    }
}

/// The part of an underline or a strike that goes with one glyph.
fn rule(decoration: &str, pen: Point, advance: f64, size: f64) -> Option<kurbo::Rect> {
    let below = match decoration {
        "UNDERLINE" => 0.13,
        "STRIKETHROUGH" => -0.33,
        _ => return None,
    };
    Some(kurbo::Rect::new(pen.x, pen.y + below * size, pen.x + advance, pen.y + (below + 0.07) * size))
}
