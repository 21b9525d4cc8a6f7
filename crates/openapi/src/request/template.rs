//! Path templates.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;
use smol_str::SmolStr;

use super::{InvalidValue, Reason, style};
use crate::{Fault, Parameter};

/// What a URL parser would drop from a path, or turn into something else.
const UNSAFE_LITERALS: &AsciiSet = &CONTROLS.add(b' ').add(b'\\');

#[derive(Debug)]
pub(crate) struct Template {
    pieces: Vec<Piece>,
    /// Documents put a fixed query in the path to tell operations apart.
    query: Option<SmolStr>,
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
    pub(crate) fn parse(path: &str) -> Result<Self, Fault> {
        // A fragment too only tells operations apart, as does RFC 6570's list of query names.
        let path = path.split('#').next().unwrap_or_default();
        let path = path.split("{?").next().unwrap_or_default();
        let (mut rest, query) = path.split_once('?').unwrap_or((path, ""));
        let fixed: Vec<&str> =
            query.split('&').filter(|pair| !pair.is_empty() && !pair.contains('{')).collect();
        let literal = |text| Piece::Literal(utf8_percent_encode(text, UNSAFE_LITERALS).collect());
        let mut pieces = Vec::from_iter((!rest.starts_with('/')).then(|| literal("/")));
        while let Some((before, after)) = rest.split_once('{') {
            let (written, after) =
                (after.split_once('}').filter(|(name, _)| !name.is_empty())).ok_or_else(|| {
                    Fault::Invalid("the path has a placeholder that is empty or not closed".into())
                })?;
            // Routers' own forms carry a pattern after the name: `{name=projects/*}`.
            let name = written.split('=').next().unwrap_or_default().trim_matches(['+', '*']);
            pieces
                .extend([literal(before), Piece::Placeholder { name: name.into(), spans: name != written }]);
            rest = after;
        }
        pieces.push(literal(rest));
        Ok(Self { pieces, query: (!fixed.is_empty()).then(|| fixed.join("&").into()) })
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().filter_map(|piece| match piece {
            Piece::Placeholder { name, .. } => Some(name.as_str()),
            Piece::Literal(_) => None,
        })
    }

    pub(super) fn query(&self) -> Option<&str> {
        self.query.as_deref()
    }

    /// Appends the path to `url`.
    pub(super) fn expand<'v>(
        &self,
        url: &mut String,
        value_of: impl Fn(&str) -> Option<(&'v Parameter, &'v Value)>,
    ) -> Result<(), InvalidValue> {
        let mut filled = smallvec::SmallVec::<[_; 4]>::new();
        for piece in &self.pieces {
            match piece {
                Piece::Literal(text) => url.push_str(text),
                Piece::Placeholder { name, spans } => {
                    let (parameter, value) = value_of(name).ok_or_else(|| Reason::Missing.about(name))?;
                    let start = url.len();
                    style::segment(url, name, value, parameter.serialization, *spans)
                        .map_err(|reason| reason.about(name))?;
                    filled.push((name, start..url.len()));
                }
            }
        }
        // Judged once the path is whole, since neighbours share a segment.
        for (name, range) in filled {
            let start = url[..range.start].rfind('/').map_or(0, |slash| slash + 1);
            let end = url[range.end..].find('/').map_or(url.len(), |slash| range.end + slash);
            if url[start..end].split('/').any(|segment| segment == "." || segment == "..") {
                return Err(Reason::DotSegment.about(name));
            }
        }
        Ok(())
    }
}
