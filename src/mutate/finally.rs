//! Finds the copies that a compiler makes of a `finally` block, or of a lambda that Kotlin inlines
//! more than once: one edit in the source changes all.

use std::collections::{BTreeMap, BTreeSet};

use super::Body;
use crate::classfile::op::*;
use crate::classfile::{Handler, Operand};

pub struct Copies {
    /// For each position, an earlier copy of the same instruction, or the position itself.
    earlier: Vec<usize>,
    by_first: BTreeMap<usize, Vec<usize>>,
}

impl Copies {
    pub fn find(body: &Body) -> Self {
        let mut copies = Self { earlier: (0..body.len()).collect(), by_first: BTreeMap::new() };
        let mut ranges: BTreeMap<usize, Vec<&Handler>> = BTreeMap::new();
        let catch_alls =
            body.code.handlers.iter().filter(|handler| handler.catch_type == 0 && body.op(handler.target) == ASTORE);
        catch_alls.for_each(|handler| ranges.entry(handler.target).or_default().push(handler));
        for (handler, ranges) in ranges {
            for start in exits(body, &ranges).into_iter().filter(|&start| start != handler + 1) {
                copies.join(handler + 1, start, copy_length(body, handler, start));
            }
        }
        let mut lambdas = BTreeMap::new();
        for (name, scope) in
            body.inline_scopes().filter(|(name, scope)| name.starts_with(b"$i$a$") && !scope.is_empty())
        {
            let first = *lambdas.entry((name, scope.len())).or_insert(scope.start);
            if (0..scope.len()).all(|offset| same_instruction(body, first + offset, scope.start + offset)) {
                copies.join(first, scope.start, scope.len());
            }
        }
        for position in 0..body.len() {
            let first = copies.first(position);
            if first != position {
                copies.by_first.entry(first).or_insert_with(|| vec![first]).push(position);
            }
        }
        copies
    }

    fn join(&mut self, one: usize, other: usize, length: usize) {
        for offset in 0..length {
            let (a, b) = (self.first(one + offset), self.first(other + offset));
            self.earlier[a.max(b)] = a.min(b);
        }
    }

    fn first(&self, mut position: usize) -> usize {
        while self.earlier[position] != position {
            position = self.earlier[position];
        }
        position
    }

    /// `site` and its later copies; `None` if it is itself a later copy.
    pub fn starting_with(&self, site: usize) -> Option<Vec<usize>> {
        (self.earlier[site] == site).then(|| self.by_first.get(&site).cloned().unwrap_or_else(|| vec![site]))
    }
}

/// Where control leaves the protected ranges normally, which is where the copies stand.
fn exits(body: &Body, ranges: &[&Handler]) -> BTreeSet<usize> {
    let inside = |position: usize| ranges.iter().any(|range| (range.start..range.end).contains(&position));
    let jumps =
        ranges.iter().flat_map(|range| range.start..range.end).flat_map(|position| body.code.insns[position].targets());
    // An empty `catch` block has no range of its own: its copy follows the store of the exception.
    let catches = body
        .code
        .handlers
        .iter()
        .filter(|other| other.catch_type != 0 && inside(other.start))
        .map(|other| other.target + 1);
    ranges.iter().map(|range| range.end).chain(jumps).chain(catches).filter(|&position| !inside(position)).collect()
}

/// How many instructions from `start` repeat the block in the handler; zero if it is no copy.
fn copy_length(body: &Body, handler: usize, start: usize) -> usize {
    let original = |offset: usize| handler + 1 + offset;
    let rethrows =
        |position: usize| body.matches(position, &[ALOAD, ATHROW]) && body.local(position) == body.local(handler);
    let differs = |offset: &usize| {
        rethrows(original(*offset))
            || start + offset == handler
            || !same_instruction(body, original(*offset), start + offset)
    };
    let length = (0..body.len()).find(differs).unwrap_or_default();
    // A block that always returns or throws has no rethrow after it.
    let complete = rethrows(original(length)) || length > 0 && !falls_through(body.op(original(length - 1)));
    if complete { length } else { 0 }
}

/// Copies differ only in the locals that they declare and the places that they jump to.
fn same_instruction(body: &Body, a: usize, b: usize) -> bool {
    let (Some(first), Some(second)) = (body.code.insns.get(a), body.code.insns.get(b)) else { return false };
    let same_operand = match (&first.operand, &second.operand) {
        (Operand::Increment { by: first, .. }, Operand::Increment { by: second, .. }) => first == second,
        (Operand::Local(_) | Operand::Target(_) | Operand::Switch(_), _) => true,
        (first, second) => first == second,
    };
    first.op == second.op && same_operand && (body.line(a) == body.line(b) || first.op == GOTO)
}
