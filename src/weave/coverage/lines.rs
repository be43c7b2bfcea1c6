//! Turns the probes that were hit into a method's lines, branches and complexity.

use std::collections::BTreeMap;

use super::compiler::counts_as;
use super::flow::{Flow, Way};
use crate::classfile::Operand;
use crate::classfile::op::NEW;
use crate::mutate::Body;

#[derive(Default)]
pub struct Measured {
    pub complexity: u32,
    pub lines: BTreeMap<u16, MeasuredLine>,
}

#[derive(Default)]
pub struct MeasuredLine {
    pub parts: Vec<bool>,
    pub branches: Vec<bool>,
}

/// `was_hit` takes the number of a probe within the method.
pub(super) fn measure(body: &Body, flow: &Flow, was_hit: impl Fn(usize) -> bool) -> Measured {
    let (mut taken, counts_as) = (flow.taken(was_hit), counts_as(body));
    for (copy, &first) in counts_as.iter().enumerate() {
        if let Some(first) = first.filter(|&first| first != copy) {
            let of_copy = std::mem::take(&mut taken[copy]);
            taken[first].iter_mut().zip(of_copy).for_each(|(taken, in_copy)| *taken |= in_copy);
        }
    }
    let counts = |position: usize| counts_as[position] == Some(position);
    let mut measured = Measured { complexity: 1, lines: BTreeMap::new() };
    for position in (0..taken.len()).filter(|&position| counts(position)) {
        let continues_part = position.checked_sub(1).is_some_and(|previous| {
            let runs_on =
                matches!(flow.edges_from(previous), [only] if only.way == Way::Onward && only.probe.is_none());
            runs_on && counts(previous) && body.line(previous) == body.line(position)
        });
        let line = measured.lines.entry(body.line(position)).or_default();
        if !continues_part {
            line.parts.push(taken[position].contains(&true));
        }
        let impossible = match &body.code.insns[position].operand {
            Operand::Switch(switch) if counts_as[switch.default].is_none() && body.op(switch.default) == NEW => {
                Some(Way::Jump(switch.default))
            }
            _ => None,
        };
        let ways =
            flow.edges_from(position).iter().zip(&taken[position]).filter(|(edge, _)| Some(edge.way) != impossible);
        if ways.clone().count() > 1 {
            measured.complexity += ways.clone().count() as u32 - 1;
            line.branches.extend(ways.map(|(_, &taken)| taken));
        }
    }
    measured
}
