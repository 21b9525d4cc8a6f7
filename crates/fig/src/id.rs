//! Naming nodes.

use std::{fmt, str::FromStr};

use smallvec::SmallVec;

use crate::{Error, Value, record};

/// Figma's id of a record, written `12:34`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Guid(pub u32, pub u32);

impl Guid {
    /// What Figma writes for "none".
    pub(crate) const NONE: Self = Self(u32::MAX, u32::MAX);
}

impl Value {
    /// A `GUID`, unless it means "none".
    pub fn guid(&self) -> Option<Guid> {
        let half = |name| u32::try_from(self[name].uint()?).ok();
        Some(Guid(half("sessionID")?, half("localID")?)).filter(|guid| *guid != Guid::NONE)
    }
}

impl From<Guid> for Value {
    fn from(guid: Guid) -> Self {
        record! {"sessionID": guid.0, "localID": guid.1}.into()
    }
}

impl fmt::Display for Guid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.0, self.1)
    }
}

impl FromStr for Guid {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (session, local) = text.split_once([':', '-']).ok_or(())?;
        Ok(Self(session.parse().map_err(drop)?, local.parse().map_err(drop)?))
    }
}

/// A node, or a layer inside an instance: `I12:34;56:78`, with a step for each instance on the way.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NodeId {
    pub(crate) root: Guid,
    pub(crate) path: SmallVec<[Guid; 2]>,
}

impl From<Guid> for NodeId {
    fn from(root: Guid) -> Self {
        Self { root, path: SmallVec::new() }
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.path.is_empty() { "" } else { "I" }, self.root)?;
        self.path.iter().try_for_each(|step| write!(f, ";{step}"))
    }
}

impl FromStr for NodeId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut steps = text.trim().trim_start_matches('I').split(';').map(str::parse);
        let root = steps.next().and_then(Result::ok);
        let id = root.zip(steps.collect::<Result<_, ()>>().ok()).map(|(root, path)| Self { root, path });
        id.ok_or_else(|| Error::NotFound(format!("{text:.80}")))
    }
}
