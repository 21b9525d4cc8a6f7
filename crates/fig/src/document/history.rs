//! Undo and redo: a step is the bytes that it replaced.

use std::collections::VecDeque;

use foldhash::HashSet;

use super::{Document, Slot};

const STEPS: usize = 1000;
/// The latest step is kept whatever its size.
const BYTES: usize = 128 << 20;

/// What the slots held before a transaction.
#[derive(Default)]
pub(crate) struct Step {
    slots: Vec<(usize, Option<Slot>)>,
    seen: HashSet<usize>,
    bytes: usize,
    /// How many slots and blobs there were before it.
    marks: Option<(usize, usize)>,
    /// The document's state before it.
    state: u64,
}

#[derive(Default)]
pub(super) struct History {
    done: VecDeque<Step>,
    undone: Vec<Step>,
    bytes: usize,
    state: u64,
    states: u64,
}

impl Step {
    pub(super) fn remember(&mut self, at: usize, old: Option<Slot>) {
        if self.seen.insert(at) {
            self.bytes += 200 + old.as_ref().map_or(0, |slot| slot.bytes.len());
            self.slots.push((at, old));
        }
    }
}

impl History {
    pub(super) fn memory(&self) -> usize {
        self.bytes
    }
}

impl Document {
    /// Names the present content: each edit gives a new number, and an undo the earlier one.
    pub fn state(&self) -> u64 {
        self.history.state
    }

    /// How many steps can be undone, and how many redone.
    pub fn steps(&self) -> (usize, usize) {
        (self.history.done.len(), self.history.undone.len())
    }

    /// Takes back the last transaction, if there is one.
    pub fn undo(&mut self) -> bool {
        self.history
            .done
            .pop_back()
            .map(|step| self.revert(step))
            .map(|step| self.history.undone.push(step))
            .is_some()
    }

    /// Makes the last undone transaction again, if there is one.
    pub fn redo(&mut self) -> bool {
        self.history
            .undone
            .pop()
            .map(|step| self.revert(step))
            .map(|step| self.history.done.push_back(step))
            .is_some()
    }

    pub(crate) fn begin(&self) -> Step {
        Step { marks: Some((self.slots.len(), self.blobs.len())), ..Step::default() }
    }

    pub(crate) fn keep(&mut self, mut step: Step) {
        let history = &mut self.history;
        if step.slots.is_empty() {
            return;
        }
        history.states += 1;
        (step.state, step.seen) = (std::mem::replace(&mut history.state, history.states), HashSet::default());
        history.bytes += step.bytes;
        history.bytes -= history.undone.drain(..).map(|step| step.bytes).sum::<usize>();
        history.done.push_back(step);
        while history.done.len() > STEPS || (history.bytes > BYTES && history.done.len() > 1) {
            history.bytes -= history.done.pop_front().map_or(0, |step| step.bytes);
        }
    }

    /// Takes back a transaction that was not committed.
    pub(crate) fn discard(&mut self, step: Step) {
        let Some((slots, blobs)) = step.marks else { return };
        self.revert(Step { state: self.history.state, ..step });
        self.slots.truncate(slots);
        for blob in self.blobs.drain(blobs..) {
            self.bytes -= blob.len();
            self.added_blobs.remove(&blob);
        }
        self.image_blobs.retain(|_, blob| *blob < blobs);
    }

    /// Puts back what `step` holds, and returns the step that reverses that.
    fn revert(&mut self, mut step: Step) -> Step {
        step.slots.reverse();
        for (at, slot) in &mut step.slots {
            *slot = self.swap(*at, slot.take());
        }
        std::mem::swap(&mut step.state, &mut self.history.state);
        step
    }
}
