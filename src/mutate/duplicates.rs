//! Finds the mutants that make the same change as another.

use super::{Body, Filtered, Mutant, Mutation, Step};
use crate::classfile::op::*;

/// A change, written the one way that it can be compared in.
#[derive(PartialEq)]
pub(super) struct Effect {
    /// `None` on entry.
    site: Option<usize>,
    steps: Vec<Step>,
}

impl Effect {
    /// A changed constant counts as the change that it makes to the return or the sum that takes it.
    pub fn of(body: &Body, mutant: &Mutant, mutation: Mutation) -> Option<Self> {
        let (site, steps) = (mutant.sites[0], mutation.replacement);
        if mutant.filtered.is_some() || !mutation.further.is_empty() {
            return None;
        } else if mutant.operator.is_at_entry() {
            return Some(Self { site: None, steps });
        }
        let (number, next) = (body.number(site), body.op(site + 1));
        let makes_call = |step: &Step| *step == body.step(site) || matches!(step, Step::Call { .. });
        if body.is_call(site)
            && body.consumer(site).is_some_and(|it| matches!(body.op(it.position), POP | POP2))
            && !steps.iter().any(makes_call)
        {
            // What stands in for a result that is dropped makes no difference.
            return Some(Self { site: Some(site), steps: Vec::new() });
        }
        let is_constant = number.is_some() || body.string(site).is_some();
        let moved = match (next, number, &steps[..]) {
            _ if !is_constant || body.is_jump_target(site + 1) || mutant.sites.len() > 1 => None,
            (IRETURN..=ARETURN, _, [value]) => {
                Some(vec![Step::pop(body.pushed_type(site)), value.clone(), Step::op(next)])
            }
            (IADD | LADD | ISUB | LSUB, Some(old), [new]) if *new == old.negated().push() => {
                Some(vec![Step::op(if next < ISUB { next + (ISUB - IADD) } else { next - (ISUB - IADD) })])
            }
            (IADD | LADD | ISUB | LSUB, Some(old), [new]) if *new == Step::zero(old.descriptor()) => {
                Some(vec![Step::pop(old.descriptor())])
            }
            _ => None,
        };
        Some(moved.map_or(Self { site: Some(site), steps }, |steps| Self { site: Some(site + 1), steps }))
    }
}

/// Of the mutants of one method that have the same effect, keeps the one whose operator comes first.
pub(super) fn label(mutants: &mut [Mutant], effects: &[Option<Effect>]) {
    let mut candidates: Vec<(usize, &Effect)> =
        effects.iter().enumerate().filter_map(|(index, effect)| Some((index, effect.as_ref()?))).collect();
    candidates.sort_by_key(|&(index, effect)| (effect.site, mutants[index].operator.rank()));
    for at_site in candidates.chunk_by(|a, b| a.1.site == b.1.site) {
        for (earlier, &(index, effect)) in at_site.iter().enumerate() {
            if let Some(&(original, _)) = at_site[..earlier].iter().find(|other| other.1 == effect) {
                mutants[index].filtered = Some(Filtered::ignored(format!("duplicate of {}", mutants[original].id)));
            }
        }
    }
}
