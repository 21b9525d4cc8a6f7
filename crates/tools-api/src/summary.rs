//! A tool's title and its one-line description.

use toolyard_openapi::Operation;

const LONGEST: usize = 240;

pub(crate) fn title(operation: &Operation, name: &str) -> String {
    clip(operation.summary.as_deref().or(operation.id.as_deref()).unwrap_or(name).trim(), LONGEST)
}

/// The first sentence that the document has on it, then its method and path.
pub(crate) fn description(operation: &Operation) -> String {
    let mut texts = [&operation.description, &operation.summary].into_iter().flatten();
    let route = format!("{} {}", operation.method, clip(&operation.path, 2048));
    match texts.find_map(|text| sentence(text)) {
        Some(sentence) => format!("{sentence} — {route}"),
        None => route,
    }
}

/// The first of a text.
pub(crate) fn sentence(text: &str) -> Option<String> {
    let paragraph = first_paragraph(text);
    (!paragraph.is_empty())
        .then(|| clip(first_sentence(&paragraph[..paragraph.floor_char_boundary(8 * LONGEST)]), LONGEST))
}

/// On one line, without HTML. Headings and notes in the margin do not say what an operation does.
fn first_paragraph(text: &str) -> String {
    let is_aside = |line: &&str| line.is_empty() || line.starts_with(['>', '#']);
    let mut lines = text.lines().map(str::trim).skip_while(is_aside);
    let continues = |line: &&str| {
        !is_aside(line) && !["- ", "* ", "|", "```", "<p>"].iter().any(|block| line.starts_with(block))
    };
    let paragraph: Vec<&str> = lines.next().into_iter().chain(lines.take_while(continues)).collect();
    without_tags(&paragraph.join(" ")).trim().into()
}

fn without_tags(text: &str) -> String {
    const BREAKS: [&str; 3] = ["p", "br", "div"];
    const INLINE: [&str; 7] = ["a", "b", "code", "em", "i", "span", "strong"];
    let mut pieces = text.split('<');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let tag = piece
            .split_once('>')
            .and_then(|(tag, rest)| Some((tag.trim_matches('/').split(' ').next()?, rest)));
        plain.extend(match tag {
            Some((name, rest)) if BREAKS.contains(&name) => {
                [if plain.ends_with(' ') { "" } else { " " }, rest]
            }
            Some((name, rest)) if INLINE.contains(&name) => ["", rest],
            _ => ["<", piece],
        });
    }
    plain
}

fn first_sentence(paragraph: &str) -> &str {
    let ends_here = |&(at, _): &(usize, &str)| {
        let word = paragraph[..at].rsplit([' ', '(']).next().unwrap_or_default();
        let is_shortened =
            word.split('.').all(|part| part.len() == 1 && part.chars().all(char::is_alphabetic))
                || ["approx", "cf", "incl", "no", "vs"].iter().any(|short| word.eq_ignore_ascii_case(short));
        let next = paragraph[at + 1..].strip_prefix(' ').and_then(|rest| rest.trim_start().chars().next());
        next.is_some_and(|next| !next.is_lowercase()) && !is_shortened
    };
    paragraph.match_indices(['.', '!', '?']).find(ends_here).map_or(paragraph, |(at, _)| &paragraph[..=at])
}

fn clip(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters - 1) {
        Some((end, last)) if end + last.len_utf8() < text.len() => format!("{}…", text[..end].trim_end()),
        _ => text.into(),
    }
}
