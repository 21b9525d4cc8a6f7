//! Paths of files. Inside this crate they are from the project's folder, with `/` and without `res://`.

use crate::{Name, Result, require};

/// The project's settings.
pub const SETTINGS: &str = "project.godot";
/// Our own folder in a project.
pub const STATE: &str = ".godot-mcp";
/// The endings of the files that Godot keeps beside a file.
pub const SIDECARS: [&str; 2] = [".uid", ".import"];

/// Whether `path` has one of these extensions, in any case.
pub fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, own)| extensions.iter().any(|known| known.eq_ignore_ascii_case(own)))
}

/// The file that a sidecar belongs to.
pub fn owner(path: &str) -> Option<&str> {
    SIDECARS.iter().find_map(|ending| path.strip_suffix(ending))
}

/// The file that `written` names in the file at `from`. `None` if it is not one of the project's.
pub fn resolve(from: &str, written: &str) -> Option<Name> {
    let written = written.split_once("::").map_or(written, |(file, _)| file);
    let (folder, rest) = match written.strip_prefix("res://") {
        Some(rest) => ("", rest),
        None if written.contains("://") || written.starts_with('/') => return None,
        None => (crate::node_path::parent(from), written),
    };
    Some(crate::node_path::walk(folder, rest)).filter(|path| !crate::node_path::is_within(path, ".."))
}

/// Refuses what no tool may read or write.
pub(crate) fn guard(path: &str) -> Result<()> {
    for name in path.split(['/', '\\']) {
        // Windows drops dots and spaces from the end of a name.
        let is = |kept: &str| name.trim_end_matches(['.', ' ']).eq_ignore_ascii_case(kept);
        require!(!is(".git"), PermissionDenied, "{path} is in .git, which tools leave alone");
        require!(!is(STATE), PermissionDenied, "{path} is in Toolyard's own state folder");
        require!(
            !is("export_credentials.cfg"),
            PermissionDenied,
            "{path} holds export secrets, which tools leave alone"
        );
        require!(!is(".godot"), PermissionDenied, "{path} is in the engine's cache, which tools leave alone");
    }
    Ok(())
}

/// Refuses a name for a new file that Godot or another system could not use.
pub(crate) fn check_new(path: &str) -> Result<()> {
    let bad = path.chars().find(|&character| character.is_control() || ":*?\"<>|\\".contains(character));
    require!(
        bad.is_none(),
        InvalidInput,
        "{path:?} cannot name a file: it holds {:?}",
        bad.unwrap_or_default()
    );
    let is_fit =
        |name: &str| !name.is_empty() && name.len() <= 240 && name == name.trim() && !name.ends_with('.');
    require!(
        path.split('/').all(is_fit),
        InvalidInput,
        "{path:?} cannot name a file: each part needs 1 to 240 bytes, with no space at either end and no dot last"
    );
    Ok(())
}

/// The file that a sidecar belongs to; any other file itself.
pub fn subject(path: &str) -> &str {
    owner(path).unwrap_or(path)
}
