//! Ranking tools for a query: BM25 over weighted fields, with related words.

use foldhash::{HashMap, HashSet};

use super::words::{self, Stems};
use crate::Effect;

/// How much a word counts in the name, the title, the description and the details.
const WEIGHTS: [f32; 4] = [0.9, 2.0, 1.0, 0.3];
/// BM25's k1 and b.
const SATURATION: f32 = 1.5;
const LENGTH_BIAS: f32 = 0.75;
/// What a related word counts, against the word itself.
const RELATED: f32 = 0.75;
/// What a tool gains if the query accounts for the whole of its name or title. It puts the plain tool before its variants.
const COVERAGE: f32 = 2.0;
/// What a tool gains if it reads or writes, as the query seems to want.
const INTENT: f32 = 0.3;

/// Something to be found.
pub struct Entry<'t> {
    /// A query that equals it finds it first.
    pub name: &'t str,
    /// Its words count most.
    pub title: &'t str,
    /// What it is or does.
    pub description: &'t str,
    /// Words that count least.
    pub details: String,
    /// Whether it suits a query that wants to read, or one that wants to change.
    pub effect: Effect,
}

struct Posting {
    entry: usize,
    score: f32,
    /// The word's part in the entry's name, and in its title.
    shares: [f32; 2],
}

/// The ranking behind tool search, for toolsets that have other things to find.
#[derive(Default)]
pub struct Index {
    postings: HashMap<String, Vec<Posting>>,
    related: HashMap<String, Vec<String>>,
    /// For each entry: its name in lower case, and whether it only reads.
    entries: Vec<(String, bool)>,
}

impl Index {
    /// Reads the entries, and keeps none of them.
    pub fn new<'t>(entries: impl Iterator<Item = Entry<'t>>) -> Self {
        let (mut stems, mut facts) = (Stems::default(), Vec::new());
        let analysed: Vec<[Vec<String>; 4]> = entries
            .map(|entry| {
                facts.push((entry.name.to_lowercase(), entry.effect == Effect::Read));
                [entry.name, entry.title, entry.description, &entry.details].map(|text| stems.of(text))
            })
            .collect();
        let count = analysed.len() as f32;
        let usual =
            [0, 1, 2, 3].map(|at| analysed.iter().map(|all| all[at].len() as f32).sum::<f32>() / count);
        let mut spread: HashMap<&String, f32> = HashMap::default();
        for fields in &analysed {
            let distinct: HashSet<_> = fields.iter().flatten().collect();
            distinct.into_iter().for_each(|word| *spread.entry(word).or_default() += 1.0);
        }
        // The root keeps a rare word that is beside the point from outweighing the common ones that are not.
        let rarity = |word: &String| ((count + 1.0) / (spread[word] + 0.5)).ln().sqrt();
        let mut postings: HashMap<String, Vec<Posting>> = HashMap::default();
        for (entry, fields) in analysed.iter().enumerate() {
            let mut frequencies: HashMap<&String, f32> = HashMap::default();
            for ((field, weight), usual) in fields.iter().zip(WEIGHTS).zip(usual) {
                let each = weight / (1.0 - LENGTH_BIAS + LENGTH_BIAS * field.len() as f32 / usual);
                field.iter().for_each(|word| *frequencies.entry(word).or_default() += each);
            }
            let headings =
                [&fields[0], &fields[1]].map(|field| (field, field.iter().map(rarity).sum::<f32>()));
            for (word, frequency) in frequencies {
                let shares = headings.map(|(field, all)| {
                    field.iter().filter(|own| *own == word).map(|own| rarity(own) / all).sum()
                });
                let score = rarity(word) * frequency / (frequency + SATURATION);
                postings.entry(word.into()).or_default().push(Posting { entry, score, shares });
            }
        }
        Self { postings, related: words::related(&mut stems), entries: facts }
    }

    /// The positions of the best entries, best first.
    pub fn best(&self, query: &str, most: usize) -> Vec<usize> {
        let words::Query { stems: asked, reads } = words::Query::new(query, &self.related);
        let zeros = || vec![0.0_f32; self.entries.len()];
        let (mut scores, mut covered, mut counted) = (zeros(), [zeros(), zeros()], HashSet::default());
        for word in &asked {
            // Of a word and its relatives, only the best counts.
            let mut best = zeros();
            let relatives = self.related.get(word).into_iter().flatten().map(|other| (other, RELATED));
            for (word, weight) in relatives.chain([(word, 1.0)]) {
                let is_new = counted.insert(word);
                for Posting { entry, score, shares } in self.postings.get(word).into_iter().flatten() {
                    best[*entry] = best[*entry].max(score * weight);
                    covered
                        .iter_mut()
                        .zip(shares)
                        .filter(|_| is_new)
                        .for_each(|(all, share)| all[*entry] += share);
                }
            }
            scores.iter_mut().zip(best).for_each(|(score, best)| *score += best);
        }
        let exact = query.trim().to_lowercase();
        let rate = |(at, (name, is_read)): (usize, &(String, bool))| {
            let intent = if reads == *is_read { INTENT } else { 0.0 };
            let score = scores[at] * (1.0 + COVERAGE * covered[0][at].max(covered[1][at])) * (1.0 + intent);
            (at, if !name.is_empty() && *name == exact { f32::INFINITY } else { score })
        };
        let mut found: Vec<_> = self.entries.iter().enumerate().map(rate).filter(|one| one.1 > 0.0).collect();
        found.sort_by(|a, b| b.1.total_cmp(&a.1));
        found.into_iter().take(most).map(|(at, _)| at).collect()
    }
}
