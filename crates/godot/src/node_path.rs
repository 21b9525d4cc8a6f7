//! Paths of nodes from a scene's root, whose own path is empty. One that leaves the scene starts with `..`.

use compact_str::format_compact;

use crate::Name;

/// `path` as Godot writes it.
pub fn shown(path: &str) -> &str {
    if path.is_empty() { "." } else { path }
}

/// The path of `path`'s parent.
pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

/// The last name in `path`.
pub fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// `rest`, below `base`.
pub fn join(base: &str, rest: &str) -> Name {
    let slash = if base.is_empty() || rest.is_empty() { "" } else { "/" };
    format_compact!("{base}{slash}{rest}")
}

/// What is left of `path` below `ancestor`. `None` if it is neither that nor below it.
pub fn below<'p>(path: &'p str, ancestor: &str) -> Option<&'p str> {
    let rest = path.strip_prefix(ancestor)?;
    if rest.is_empty() || ancestor.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// Whether `path` is `ancestor` or below it.
pub fn is_within(path: &str, ancestor: &str) -> bool {
    below(path, ancestor).is_some()
}

/// Where the names, dots and double dots in `steps` lead from `base`.
pub fn walk(base: &str, steps: &str) -> Name {
    let mut at = Name::from(base);
    for step in steps.split('/') {
        match step {
            "" | "." => {}
            ".." if !at.is_empty() && name(&at) != ".." => at.truncate(parent(&at).len()),
            _ => at.extend([if at.is_empty() { "" } else { "/" }, step]),
        }
    }
    at
}

/// The shortest steps from `base` to `target`.
pub fn relative(base: &str, target: &str) -> Name {
    let (mut shared, mut steps) = (base, Name::default());
    loop {
        if let Some(rest) = below(target, shared) {
            return shown(&join(&steps, rest)).into();
        }
        (shared, steps) = (parent(shared), join(&steps, ".."));
    }
}

/// `path`, its parent, and so on, short of the root.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(parent(path))).take_while(|path| !path.is_empty())
}

/// A node's path, and where it goes. `None` is away.
pub(crate) type Shift = (Name, Option<Name>);

/// Where the node at `path` ends up once each of `shifts` has sent a node elsewhere, or away.
pub(crate) fn shifted<'s>(path: &str, shifts: impl IntoIterator<Item = &'s Shift>) -> Option<Name> {
    shifts.into_iter().try_fold(path.into(), |path: Name, (from, to)| match below(&path, from) {
        Some(rest) => Some(join(to.as_ref()?, rest)),
        None => Some(path),
    })
}
