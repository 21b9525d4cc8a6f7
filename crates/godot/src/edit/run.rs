//! Removals and renames in a row that do not touch each other. They are done as one, since each must look at every
//! scene and script that could name a node.

use foldhash::HashSet;

use super::{Editor, Operation};
use crate::{
    Name, Result,
    node_path::{Shift, ancestors},
};

#[derive(Default)]
pub(super) struct Run {
    /// The position in the batch of the first.
    first: usize,
    shifts: Vec<Shift>,
    /// Every old and new path, and every path above those.
    paths: HashSet<Name>,
    above: HashSet<Name>,
}

impl Run {
    /// Takes the operation at `at`, unless it is of another kind, is faulty, or may depend on one that was taken.
    pub(super) fn take(&mut self, editor: &Editor<'_>, at: usize, operation: &Operation) -> bool {
        let shift = match operation {
            Operation::RemoveNode { node } => editor.own_node(node).ok().map(|path| (path, None)),
            Operation::RenameNode { node, name } => {
                editor.node(node).and_then(|path| editor.renaming(&path, name)).ok().flatten()
            }
            _ => None,
        };
        let Some(shift) = shift else { return false };
        let ends = || [&shift.0].into_iter().chain(&shift.1);
        if ends()
            .any(|path| self.above.contains(path) || ancestors(path).any(|path| self.paths.contains(path)))
        {
            return false;
        }
        self.above.extend(ancestors(&shift.0).map(Name::from));
        self.paths.extend(ends().cloned());
        self.first = at - self.shifts.len();
        self.shifts.push(shift);
        true
    }

    pub(super) fn finish(&mut self, editor: &mut Editor<'_>) -> Result<()> {
        let Self { first, shifts, .. } = std::mem::take(self);
        let place = match shifts.len() {
            0 => return Ok(()),
            1 => format!("operation {first}"),
            count => format!("operations {first} to {}", first + count - 1),
        };
        editor
            .shift(&shifts)
            .map_err(|error| error.at(format_args!("{}, {place}", editor.path)).with("operation", first))
    }
}
