//! Searching text, and choosing files by globs.

use globset::{GlobBuilder, GlobSet};
use rayon::prelude::*;
use regex::{Regex, RegexBuilder};

use super::prelude::*;

pub(super) fn tools() -> Vec<Declared> {
    vec![Declared::read::<_, Page>("project.search", EVERY, search)]
}

/// The files that match one of some globs, if there are any, and none of others.
pub(super) struct Selection(GlobSet, GlobSet);

impl Selection {
    /// A glob with no `/` matches a name in any folder.
    pub(super) fn new(include: &[String], exclude: &[String]) -> Result<Self> {
        let set = |globs: &[String]| {
            require!(
                globs.len() <= 64 && globs.iter().all(|glob| glob.len() <= 1024),
                InvalidInput,
                "give at most 64 globs, of at most 1,024 bytes"
            );
            let mut set = GlobSet::builder();
            for glob in globs.iter().map(|glob| glob.trim_start_matches("res://")) {
                let whole = format!(
                    "{}{glob}{}",
                    if glob.contains('/') { "" } else { "**/" },
                    if glob.ends_with('/') { "**" } else { "" }
                );
                set.add(
                    GlobBuilder::new(&whole)
                        .literal_separator(true)
                        .backslash_escape(true)
                        .build()
                        .map_err(|error| error!(InvalidInput, "{error}"))?,
                );
            }
            set.build().map_err(|error| error!(InvalidInput, "{error}"))
        };
        Ok(Self(set(include)?, set(exclude)?))
    }

    pub(super) fn has(&self, path: &str) -> bool {
        (self.0.is_empty() || self.0.is_match(path)) && !self.1.is_match(path)
    }
}

/// A match: its file, its line from 0, and its bytes in that line.
type Hit<'i> = (&'i File, usize, std::ops::Range<usize>);

fn hits<'i>(file: &'i File, text: &str, pattern: &Regex, most: usize) -> Vec<Hit<'i>> {
    let text = text.trim_start_matches('\u{feff}');
    let lines = text.lines().enumerate().take(if pattern.is_match(text) { usize::MAX } else { 0 });
    lines
        .flat_map(|(line, text)| pattern.find_iter(text).map(move |found| (file, line, found.range())))
        .take(most)
        .collect()
}

/// Search the project's text files.
#[derive(Deserialize, JsonSchema)]
struct Search {
    #[schemars(length(min = 1, max = 1024))]
    query: String,
    #[serde(default)]
    regex: bool,
    #[serde(default)]
    case_sensitive: bool,
    #[serde(default)]
    whole_word: bool,
    /// Globs; one with no / matches in any folder
    #[serde(default)]
    include: Vec<String>,
    #[serde(default)]
    exclude: Vec<String>,
    /// Lines on each side
    #[schemars(range(max = 10))]
    context: Option<usize>,
    #[schemars(range(min = 1, max = 10_000))]
    max_matches: Option<usize>,
}

fn search(cx: &mut Context, given: Search) -> Result<Json> {
    let (selection, most) =
        (Selection::new(&given.include, &given.exclude)?, given.max_matches.unwrap_or(1000));
    let source = if given.regex { given.query } else { regex::escape(&given.query) };
    let source =
        if given.whole_word { format!(r"\b{{start-half}}(?:{source})\b{{end-half}}") } else { source };
    let pattern = RegexBuilder::new(&source)
        .case_insensitive(!given.case_sensitive)
        .multi_line(true)
        .crlf(true)
        .size_limit(4 << 20)
        .build();
    let pattern = pattern.map_err(|error| error!(InvalidInput, "`query`: {error}"))?;
    let (project, index) = (&cx.view.project, cx.view.index());
    let chosen: Vec<_> = index.files.iter().filter(|file| selection.has(&file.path)).collect();
    let count = |is: fn(&Content) -> bool| chosen.iter().filter(|file| is(&file.content)).count();
    let skipped = json!({"excluded": index.files.len() - chosen.len(), "binary": count(|it| matches!(it, Content::Binary)), "too_large": count(|it| matches!(it, Content::TooLarge))});
    let mut found = Vec::new();
    for files in chosen.chunks(1024) {
        let readable = files
            .par_iter()
            .with_min_len(256)
            .filter(|file| !matches!(file.content, Content::Binary | Content::TooLarge));
        let search = |(view, pattern): &mut (View, Regex), file: &&'_ Arc<File>| {
            view.text(file)
                .map(|text| {
                    hits(file, &text, pattern, most + 1)
                        .into_iter()
                        .map(|(_, line, span)| (Arc::clone(file), line, span))
                        .collect()
                })
                .unwrap_or_else(|_| Vec::new())
        };
        found.par_extend(
            readable.map_init(|| (project.view_of(index), pattern.clone()), search).flatten_iter(),
        );
        if found.len() > most {
            break;
        }
    }
    let answer = json!({"match_limit_reached": found.len() > most, "skipped": skipped});
    found.truncate(most);
    let (around, mut open) = (given.context.unwrap_or(0), (Name::default(), Vec::<String>::new()));
    Ok(cx.paged(answer, "matches", &found, |(file, line, span)| {
        if open.0 != file.path {
            open = (file.path.clone(), cx.view.text(file).unwrap_or_default().trim_start_matches('\u{feff}').lines().map(Into::into).collect());
        }
        let (text, lines) = (open.1.get(*line).map_or("", String::as_str), |range: std::ops::Range<usize>| open.1.iter().take(range.end).skip(range.start).map(|text| cut(text, 200)).collect::<Vec<_>>());
        let [column, length] = [0..span.start, span.clone()].map(|range| text.get(range).map_or(0, |part| part.chars().count()));
        let start = if text.len() > 500 { text.floor_char_boundary(span.start.saturating_sub(200)) } else { 0 };
        let mut shown = json!({"path": file.path, "line": line + 1, "column": column + 1, "length": length, "text": cut(&text[start..], 500)});
        if around > 0 {
            (shown["before"], shown["after"]) = (json!(lines(line.saturating_sub(around)..*line)), json!(lines(line + 1..line + 1 + around)));
        }
        shown
    }))
}
