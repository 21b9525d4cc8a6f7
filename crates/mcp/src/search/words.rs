//! English, as far as finding a tool needs it.

use foldhash::HashMap;
use heck::ToSnakeCase;
use rust_stemmers::{Algorithm, Stemmer};

const FILLERS: &str = "a an and are as at be by can do does for from has have i in into is it its me my of on or our \
    please s that the their there these this to was we will with you your";
const QUESTIONS: &str = "how what when where which who";
const READING: &str = "check compare count describe display download fetch find get inspect list look read retrieve \
    search see show view";
/// What tools do.
const VERBS: &str = "create delete get run update";
/// What means something else than its words.
const PHRASES: [(&str, &str); 9] = [
    (" my ", " own "),
    (" who ", " who people "),
    (" get rid of ", " delete "),
    (" set up ", " create "),
    (" kick off ", " trigger "),
    (" logged in ", " authenticated user "),
    (" signed in ", " authenticated user "),
    (" pr ", " pull request "),
    (" prs ", " pull requests "),
];
/// What people say, and after the colon what interfaces call it.
const RELATED: &str = include_str!("related.txt");

fn has(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

/// Splits text into the stems of its words, and remembers each.
#[derive(Default)]
pub(super) struct Stems(HashMap<String, Option<String>>);

impl Stems {
    pub(super) fn of(&mut self, text: &str) -> Vec<String> {
        let stem = |word: &String| {
            (!has(FILLERS, word)).then(|| Stemmer::create(Algorithm::English).stem(word).into_owned())
        };
        let words = text.to_snake_case();
        // Chinese and Japanese put no space between words, so there each character is one.
        let words = words
            .split('_')
            .flat_map(|word| word.split_inclusive(|c| ('\u{3040}'..='\u{9fff}').contains(&c)));
        let words = words.filter(|word| !word.is_empty());
        words.filter_map(|word| self.0.entry(word.into()).or_insert_with_key(stem).clone()).collect()
    }
}

/// For a stem, those that a tool may have in its place.
pub(super) fn related(stems: &mut Stems) -> HashMap<String, Vec<String>> {
    let mut related: HashMap<String, Vec<String>> = HashMap::default();
    for (said, meant) in RELATED.lines().filter_map(|line| line.split_once(':')) {
        let meant = stems.of(meant);
        for word in stems.of(said) {
            related.entry(word).or_default().extend(meant.iter().cloned());
        }
    }
    related
}

/// What is asked for.
pub(super) struct Query {
    /// Each once.
    pub(super) stems: Vec<String>,
    /// Whether it is a question, or begins with a verb that reads.
    pub(super) reads: bool,
}

impl Query {
    pub(super) fn new(text: &str, related: &HashMap<String, Vec<String>>) -> Self {
        let spaced = format!(" {} ", text.to_snake_case().replace('_', " "));
        let plain = PHRASES.iter().fold(spaced, |plain, (said, meant)| plain.replace(said, meant));
        let first = plain.split_whitespace().find(|word| !has(FILLERS, word)).unwrap_or_default();
        let reads = has(QUESTIONS, first) || has(READING, first) || text.contains('?');
        let [mut stems, verbs] = [&plain, VERBS].map(|words| Stems::default().of(words));
        // Most of the verbs that no list could hold, such as "file" or "book", make something.
        let is_verb = |stem: &String| {
            related.get(stem).is_some_and(|meant| meant.iter().any(|one| verbs.contains(one)))
        };
        if !reads
            && plain.split_whitespace().nth(1).is_some_and(|word| has("a an", word))
            && !stems.iter().any(is_verb)
        {
            stems.extend(Stems::default().of("create"));
        }
        stems.iter_mut().filter(|stem| has(QUESTIONS, stem)).for_each(|stem| *stem = "list".into());
        stems.sort();
        stems.dedup();
        Self { stems, reads }
    }
}
