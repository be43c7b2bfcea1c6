//! How values travel through a method's stack and locals.

use std::collections::HashSet;

use super::Body;
use crate::classfile::op::*;
use crate::classfile::{Consumer, effect};

/// A search through the code gives up after this many instructions, so that its cost is bounded.
const MAX_SEARCH: usize = 400;

impl Body<'_> {
    /// The one instruction that pushed the word with `words_above` others on top of it.
    pub(super) fn producer(&self, consumer: usize, words_above: usize) -> Option<usize> {
        only(self.values().producers(consumer, words_above))
    }

    /// The one instruction that pops what `producer` pushes.
    pub(super) fn consumer(&self, producer: usize) -> Option<Consumer> {
        only(self.values().consumers(producer))
    }

    pub(super) fn words_popped(&self, position: usize) -> usize {
        self.code.insns.get(position).map_or(0, |insn| effect(insn, &self.class.pool).0)
    }

    /// The call that is made on what `producer` pushes, if nothing else is done with it.
    pub(super) fn call_on(&self, producer: usize) -> Option<usize> {
        let Consumer { position, words_above } = self.consumer(producer)?;
        (self.has_receiver(position) && words_above + 1 == self.words_popped(position)).then_some(position)
    }

    /// Where the code starts that works out the operands of `consumer`.
    pub(super) fn operands_start(&self, consumer: usize) -> Option<usize> {
        let values = self.values();
        let base = values.depth(consumer)?.checked_sub(self.words_popped(consumer))?;
        let at_base = |from: usize| {
            (0..=from).rev().take(MAX_SEARCH).find(|&at| values.depth(at).is_some_and(|depth| depth <= base))
        };
        let mut start = at_base(consumer)?;
        // The stack comes down to the same depth in each arm of a conditional expression.
        while let Some(jump) =
            (start + 1..=consumer).flat_map(|at| self.jumps_to(at)).min().filter(|&jump| jump < start)
        {
            start = at_base(jump)?;
        }
        Some(start)
    }

    /// The stores and increments whose value a load may see. `None` if it may see an argument.
    pub(super) fn stores_seen_by(&self, load: usize) -> Option<Vec<usize>> {
        let local = self.local(load)?;
        // Each pending position stands for the moment before its instruction.
        let (mut pending, mut seen, mut stores) = (vec![load], HashSet::new(), Vec::new());
        while let Some(position) = pending.pop() {
            if position == 0 || seen.len() > MAX_SEARCH || matches!(self.op(position - 1), JSR | JSR_W) {
                return None;
            }
            let previous = falls_through(self.op(position - 1)).then_some(position - 1);
            for before in self.jumps_to(position).chain(previous) {
                if self.writes(before, local) {
                    stores.push(before);
                } else if seen.insert(before) {
                    pending.push(before);
                }
            }
            for handler in self.code.handlers.iter().filter(|handler| handler.target == position) {
                pending.extend((handler.start..handler.end).filter(|&thrower| seen.insert(thrower)));
            }
        }
        Some(stores)
    }

    /// Whether what a local holds just before `from` is certainly never read.
    pub(super) fn is_dead(&self, local: u16, from: usize) -> bool {
        let (mut pending, mut seen) = (vec![from], HashSet::from([from]));
        while let Some(position) = pending.pop() {
            let Some(insn) = self.code.insns.get(position) else { continue };
            let is_read = matches!(insn.op, ILOAD..=ALOAD) && insn.local() == Some(local);
            if is_read || seen.len() > MAX_SEARCH || matches!(insn.op, JSR | JSR_W | RET) {
                return false;
            }
            let handlers = self.code.handlers.iter().filter(|handler| (handler.start..handler.end).contains(&position));
            let goes_on = falls_through(insn.op) && (insn.op == IINC || !self.writes(position, local));
            let next = insn.targets().chain(goes_on.then_some(position + 1));
            pending.extend(next.chain(handlers.map(|handler| handler.target)).filter(|&next| seen.insert(next)));
        }
        true
    }

    pub(super) fn writes(&self, position: usize, local: u16) -> bool {
        matches!(self.op(position), ISTORE..=ASTORE | IINC) && self.local(position) == Some(local)
    }

    /// Where control ends up from a position, once it has followed any `goto`.
    pub(super) fn past_gotos(&self, position: usize) -> usize {
        let next = |&position: &usize| self.target(position).filter(|_| self.op(position) == GOTO);
        std::iter::successors(Some(position), next).take(8).last().unwrap_or(position)
    }
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
