//! Pages cut into passages, and ranked.

use std::sync::Arc;

use pulldown_cmark::{Event, Parser, Tag};
use toolyard_mcp::{Effect, Entry, Index};

const PASSAGE_BYTES: usize = 1200;

pub(super) struct Passage {
    pub(super) page: usize,
    pub(super) heading: String,
    pub(super) text: String,
}

#[derive(Default)]
pub(super) struct Passages {
    /// How many they come from.
    pub(super) pages: usize,
    all: Vec<Passage>,
    index: Index,
}

impl Passages {
    /// From each page's position, title and text.
    pub(super) fn new(pages: &[(usize, String, Arc<str>)]) -> Self {
        let (mut all, mut titles) = (Vec::new(), Vec::new());
        for (page, title, text) in pages {
            for (heading, body) in sections(text) {
                let passage =
                    |text: &str| Passage { page: *page, heading: heading.into(), text: text.into() };
                all.extend(pieces(body).map(passage));
            }
            titles.resize(all.len(), title);
        }
        let index = Index::new(all.iter().zip(titles).map(|(passage, title)| Entry {
            name: "",
            title: &passage.heading,
            description: &passage.text,
            details: title.clone(),
            effect: Effect::Read,
        }));
        Self { pages: pages.len(), all, index }
    }

    pub(super) fn best(&self, query: &str, most: usize) -> impl Iterator<Item = &Passage> {
        self.index.best(query, most).into_iter().map(|at| &self.all[at])
    }
}

/// Each heading with the text below it.
fn sections(text: &str) -> Vec<(&str, &str)> {
    let (mut sections, mut heading, mut start) = (Vec::new(), "", 0);
    for (event, range) in Parser::new(text).into_offset_iter() {
        if let Event::Start(Tag::Heading { .. }) = event {
            sections.push((heading, &text[start..range.start]));
            start = range.end;
            heading = text[range].lines().next().unwrap_or_default().trim_matches(['#', ' ', '\r']);
        }
    }
    sections.push((heading, &text[start..]));
    sections
}

/// Cut after a paragraph if there is one, else after a line or a word.
fn pieces(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim();
        let most = &rest[..rest.floor_char_boundary(PASSAGE_BYTES)];
        let gap =
            ["\n\n", "\n", " "].into_iter().find_map(|gap| most.rfind(gap).filter(|at| *at > most.len() / 3));
        let piece;
        (piece, rest) = rest.split_at(gap.filter(|_| most.len() < rest.len()).unwrap_or(most.len()));
        Some(piece).filter(|piece| !piece.is_empty())
    })
}
