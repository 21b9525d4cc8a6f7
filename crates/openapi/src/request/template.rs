//! Path templates.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;
use smol_str::SmolStr;

use super::{InvalidValue, Reason, style};
use crate::{Fault, Location, Parameter};

/// What a URL parser would drop from a path, or turn into something else.
const UNSAFE_LITERALS: &AsciiSet = &CONTROLS.add(b' ').add(b'\\');

#[derive(Debug)]
pub(crate) struct Template {
    path: Vec<Piece>,
    /// Documents put a query in the path, often to tell operations apart. Each pair comes with its key.
    query: Vec<(SmolStr, Vec<Piece>)>,
}

#[derive(Debug)]
enum Piece {
    Literal(SmolStr),
    /// `spans` is for `{+name}` and `{name+}`, which take several segments.
    Placeholder {
        name: SmolStr,
        spans: bool,
    },
}

impl Template {
    pub(crate) fn parse(written: &str, parameters: &[Parameter]) -> Result<Self, Fault> {
        // A fragment is never sent. It may tell operations apart, but must not hide a part of the path.
        let (written, fragment) = written.split_once('#').unwrap_or((written, ""));
        if fragment.contains('/') && !fragment.contains('=') {
            return Err(Fault::Invalid("the path goes on after a #, and that part cannot be sent".into()));
        }
        // RFC 6570's list of query names only repeats the parameters.
        let written = written.split("{?").next().unwrap_or_default();
        let (path, query) = written.split_once('?').unwrap_or((written, ""));
        let mut template = Self { path: pieces(path)?, query: Vec::new() };
        if !path.starts_with('/') {
            template.path.insert(0, Piece::Literal(SmolStr::new_static("/")));
        }
        let in_query = |name: &str| {
            parameters.iter().any(|known| known.location == Location::Query && known.name == name)
        };
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (key, pair) = (pair.split('=').next().unwrap_or_default(), pieces(pair)?);
            if !names(&pair).any(|name| in_query(name) || in_query(key)) {
                template.query.push((key.into(), pair));
            }
        }
        Ok(template)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        names(&self.path).chain(self.query.iter().flat_map(|(_, pair)| names(pair)))
    }

    /// Appends the path to `url` and the fixed pairs to `query`. `given` finds a parameter's value.
    pub(super) fn expand<'v>(
        &self,
        url: &mut String,
        query: &mut style::Pairs,
        given: impl Fn(Location, &str) -> Option<(&'v Parameter, &'v Value)>,
    ) -> Result<(), InvalidValue> {
        let fill = |out: &mut String, piece: &Piece| match piece {
            Piece::Literal(text) => {
                out.push_str(text);
                Ok(())
            }
            Piece::Placeholder { name, spans } => {
                let (parameter, value) =
                    given(Location::Path, name).ok_or_else(|| Reason::Missing.about(name))?;
                let spans = *spans || parameter.keeps_slashes;
                style::segment(out, name, value, parameter.serialization, spans)
                    .map_err(|reason| reason.about(name))
            }
        };
        let mut filled = smallvec::SmallVec::<[_; 4]>::new();
        for piece in &self.path {
            let start = url.len();
            fill(url, piece)?;
            filled.extend(names(std::slice::from_ref(piece)).map(|name| (name, start..url.len())));
        }
        // Judged once the path is whole, since neighbours share a segment.
        for (name, range) in filled {
            let start = url[..range.start].rfind('/').map_or(0, |slash| slash + 1);
            let end = url[range.end..].find('/').map_or(url.len(), |slash| range.end + slash);
            if url[start..end].split('/').any(|segment| segment == "." || segment == "..") {
                return Err(Reason::DotSegment.about(name));
            }
        }
        for (_, pair) in self.query.iter().filter(|(key, _)| given(Location::Query, key).is_none()) {
            query.push_written("");
            pair.iter().try_for_each(|piece| fill(&mut query.text, piece))?;
        }
        Ok(())
    }
}

fn pieces(mut rest: &str) -> Result<Vec<Piece>, Fault> {
    let literal = |text| Piece::Literal(utf8_percent_encode(text, UNSAFE_LITERALS).collect());
    let mut pieces = Vec::new();
    while let Some((before, after)) = rest.split_once('{') {
        let (written, after) = (after.split_once('}').filter(|(name, _)| !name.is_empty()))
            .ok_or_else(|| Fault::Invalid("the path has a placeholder that is empty or not closed".into()))?;
        // Routers' own forms carry a pattern after the name: `{name=projects/*}`.
        let name = written.split('=').next().unwrap_or_default().trim_matches(['+', '*']);
        pieces.extend([literal(before), Piece::Placeholder { name: name.into(), spans: name != written }]);
        rest = after;
    }
    pieces.push(literal(rest));
    Ok(pieces)
}

fn names(pieces: &[Piece]) -> impl Iterator<Item = &str> {
    pieces.iter().filter_map(|piece| match piece {
        Piece::Placeholder { name, .. } => Some(name.as_str()),
        Piece::Literal(_) => None,
    })
}
