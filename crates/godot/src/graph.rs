//! Which file uses which.

use foldhash::HashMap;
use rayon::prelude::*;

use crate::{Index, Link, Name, Reference, path::SETTINGS, settings};

/// One file's use of another. Files are given by their positions in the index.
#[derive(Clone, Copy, Debug)]
pub struct Edge {
    /// The file that names the other.
    pub from: usize,
    /// The other, if it is in the index.
    pub to: Option<usize>,
    /// How.
    pub link: Link,
    reference: usize,
}

/// All the uses.
#[derive(Debug)]
pub struct Graph {
    /// In the order of the files that they come from.
    pub edges: Vec<Edge>,
    /// The autoloads' files, by name.
    pub autoloads: HashMap<Name, usize>,
    /// Positions in `edges`, in the order of the files that they lead to.
    incoming: Vec<usize>,
}

impl Edge {
    /// The mention that makes it.
    pub fn reference(self, index: &Index) -> &Reference {
        &index.files[self.from].references[self.reference]
    }
}

impl Graph {
    pub(crate) fn new(index: &Index) -> Self {
        let located = |autoload: settings::Autoload| {
            let by_uid = autoload.path.parse().ok().and_then(|uid| index.by_uid(uid, None));
            Some((
                autoload.name,
                by_uid.or_else(|| index.position(&crate::path::resolve("", &autoload.path)?))?,
            ))
        };
        let listed =
            index.get(SETTINGS).and_then(|file| file.config()).map(settings::autoloads).unwrap_or_default();
        let (autoloads, classes): (HashMap<_, _>, _) =
            (listed.into_iter().filter_map(located).collect(), index.classes());
        let edge = |from: usize, at: usize, named: &Reference| {
            let to = if named.is_name {
                Some(
                    *classes
                        .get(&named.written)
                        .or_else(|| autoloads.get(&named.written))
                        .filter(|&&to| to != from)?,
                )
            } else {
                index.target(named)
            };
            Some(Edge { from, to, link: named.link, reference: at })
        };
        let files = index
            .files
            .par_iter()
            .enumerate()
            .filter(|(_, file)| file.kind != crate::Kind::Sidecar || file.references.len() > 1);
        let edges: Vec<_> = files
            .flat_map_iter(|(from, file)| {
                file.references.iter().enumerate().filter_map(move |(at, named)| edge(from, at, named))
            })
            .collect();
        let mut incoming: Vec<_> = (0..edges.len()).collect();
        incoming.sort_by_key(|&at| edges[at].to);
        Self { edges, autoloads, incoming }
    }

    /// What `file` uses.
    pub fn from(&self, file: usize) -> &[Edge] {
        &self.edges[self.edges.partition_point(|edge| edge.from < file)
            ..self.edges.partition_point(|edge| edge.from <= file)]
    }

    /// What uses `file`.
    pub fn to(&self, file: usize) -> impl Iterator<Item = Edge> {
        let start = self.incoming.partition_point(|&at| self.edges[at].to < Some(file));
        self.incoming[start..].iter().map(|&at| self.edges[at]).take_while(move |edge| edge.to == Some(file))
    }

    /// The files that use those at `start`, directly or not, by links that `follows` takes. Each comes with the edge
    /// by which it was found, nearest first.
    pub fn dependents(&self, start: &[usize], follows: impl Fn(Link) -> bool) -> Vec<Edge> {
        let (mut seen, mut queue): (foldhash::HashSet<_>, _) =
            (start.iter().copied().collect(), start.to_vec());
        let (mut found, mut next) = (Vec::new(), 0);
        while let Some(&file) = queue.get(next) {
            for edge in self.to(file).filter(|edge| follows(edge.link) && seen.insert(edge.from)) {
                queue.push(edge.from);
                found.push(edge);
            }
            next += 1;
        }
        found
    }
}
