//! Rebuilds the `&&` and `||` of the source from the jumps that they were compiled to.
//!
//! `!(a && b)` and `!a || !b` compile alike, and read here as the latter.

use std::collections::HashMap;

use super::Body;
use crate::classfile::op::*;

/// Bounds the work on generated code.
const MAX_TESTS: usize = 64;

#[derive(Default)]
pub(super) struct Conditions {
    /// By jump: the truth of its test in the source when the jump is taken.
    jumps_when: HashMap<usize, bool>,
    /// By the last jump of the left operand.
    connectives: HashMap<usize, Connective>,
}

pub(super) struct Connective {
    pub is_and: bool,
    /// The jumps of the left operand.
    pub left: Vec<usize>,
    /// The last jump of the right operand.
    pub last: usize,
    /// The exit that only the right operand leads to.
    pub far_exit: usize,
}

/// A test, or several joined. It leaves by its last jump's target, or by falling past that jump.
struct Part {
    start: usize,
    jumps: Vec<usize>,
    last: usize,
    operands: Option<(usize, usize)>,
}

impl Conditions {
    pub fn find(body: &Body) -> Self {
        let parts = parts(body);
        let mut conditions = Self::default();
        let mut truths = vec![None; parts.len()];
        for (index, part) in parts.iter().enumerate().rev() {
            let truth = truths[index].unwrap_or_else(|| ends_loop(body, part.last));
            let Some((left, right)) = part.operands else {
                conditions.jumps_when.insert(part.last, truth);
                continue;
            };
            let shares_target = exit(body, parts[left].last) == exit(body, part.last);
            let is_and = truth != shares_target;
            (truths[left], truths[right]) = (Some(!is_and), Some(truth));
            // One `if` directly inside another compiles like `&&`, but starts a line.
            let start = parts[right].start;
            if !(is_and && body.line(start) != body.line(start - 1) && !body.is_call(start)) {
                let far_exit = body.target(part.last).filter(|_| !shares_target).unwrap_or(part.last + 1);
                let connective = Connective { is_and, left: parts[left].jumps.clone(), last: part.last, far_exit };
                conditions.connectives.insert(parts[left].last, connective);
            }
        }
        conditions
    }

    pub fn jumps_when(&self, jump: usize) -> bool {
        self.jumps_when.get(&jump) == Some(&true)
    }

    pub fn after(&self, jump: usize) -> Option<&Connective> {
        self.connectives.get(&jump)
    }
}

fn exit(body: &Body, jump: usize) -> Option<usize> {
    body.target(jump).map(|target| body.past_gotos(target))
}

/// A test at the bottom of a loop jumps back when it holds. Any other jumps away when it fails.
fn ends_loop(body: &Body, jump: usize) -> bool {
    body.target(jump).is_some_and(|head| head <= jump && body.jumps_to(head).all(|other| other <= jump))
}

/// Each part comes after its operands.
fn parts(body: &Body) -> Vec<Part> {
    let (mut parts, mut open) = (Vec::<Part>::new(), Vec::<usize>::new());
    for jump in (0..body.len()).filter(|&position| is_conditional(body.op(position))) {
        let start = body.operands_start(jump).unwrap_or(jump);
        // Those within this test's operands belong to a conditional expression.
        while open.pop_if(|part| parts[*part].last >= start).is_some() {}
        parts.push(Part { start, jumps: vec![jump], last: jump, operands: None });
        while let Some(left) = open.pop_if(|left| joins(body, &parts[*left], &parts[parts.len() - 1])) {
            let right = parts.len() - 1;
            let jumps = [&parts[left].jumps[..], &parts[right].jumps].concat();
            parts.push(Part { start: parts[left].start, jumps, last: jump, operands: Some((left, right)) });
        }
        open.push(parts.len() - 1);
    }
    parts
}

fn joins(body: &Body, left: &Part, right: &Part) -> bool {
    left.last + 1 == right.start
        && left.jumps.len() + right.jumps.len() <= MAX_TESTS
        && body.jumps_to(right.start).all(|jump| left.jumps.contains(&jump))
        && [exit(body, right.last), Some(body.past_gotos(right.last + 1))].contains(&exit(body, left.last))
}
