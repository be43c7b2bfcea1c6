//! Which ways a branch can go, and so which code can run.

use super::{MAX_HOPS, Proofs};
use crate::classfile::op::*;
use crate::mutate::operators::taken_when;
use crate::mutate::order::{ANY, EQUAL, GREATER, LESS};
use crate::mutate::{Infection, Mutation, Number, Step};

impl Proofs<'_> {
    pub(super) fn same_branch(&self, site: usize, mutation: &Mutation) -> Option<&'static str> {
        let body = self.body;
        let leads_to = |other: usize| Some(body.past_gotos(other)) == body.target(site).map(|it| body.past_gotos(it));
        match mutation.infection {
            Infection::KeyIs(key) => {
                let case = body.switch(site)?.cases.iter().find(|case| case.0 == key)?;
                leads_to(case.1).then_some("the case does what the default does")
            }
            Infection::OperandsAre(orders) if orders & self.possible_orders(site) == 0 => {
                Some("the operands never compare that way")
            }
            _ => {
                let stays_here = |step: &Step| matches!(step, Step::Insn(insn) if insn.targets().all(leads_to));
                let is_moot = is_conditional(body.op(site)) && leads_to(site + 1) && mutation.further.is_empty();
                (is_moot && mutation.replacement.iter().all(stays_here))
                    .then_some("both branches lead to the same place")
            }
        }
    }

    /// How the operands of a conditional jump can compare.
    fn possible_orders(&self, site: usize) -> u8 {
        let body = self.body;
        let (left, right) = match body.op(site) {
            IFNULL | IFNONNULL if self.always(site, |source| body.op(source) == ACONST_NULL) => return EQUAL,
            IFEQ..=IFLE => (0, Some(0)),
            IF_ICMPEQ..=IF_ICMPLE => (1, self.number(site, 0).and_then(Number::whole)),
            _ => return ANY,
        };
        let (Some(right), Some(sources)) = (right, right.and_then(|_| self.sources(site, left, MAX_HOPS))) else {
            return ANY;
        };
        let orders = |source: usize| {
            let is_length = body.op(source) == ARRAYLENGTH
                || body.calls(source, "length") && body.member(source).owner == b"java/lang/String";
            let (least, most) = match body.number(source).and_then(Number::whole) {
                Some(value) => (value, value),
                None if is_length => (0, i64::MAX),
                None => return ANY,
            };
            LESS * u8::from(least < right)
                + EQUAL * u8::from((least..=most).contains(&right))
                + GREATER * u8::from(most > right)
        };
        sources.into_iter().map(orders).fold(0, |all, orders| all | orders)
    }

    /// Follows only the branches that the operands allow.
    pub(super) fn reachable(&self) -> &[bool] {
        self.reachable.get_or_init(|| {
            let body = self.body;
            let mut reachable = vec![false; body.len()];
            let mut pending: Vec<usize> = body.code.handlers.iter().map(|handler| handler.target).chain([0]).collect();
            while let Some(at) = pending.pop() {
                let Some(seen @ false) = reachable.get_mut(at) else { continue };
                *seen = true;
                let op = body.op(at);
                let (jumps, goes_on) = if is_conditional(op) {
                    let possible = self.possible_orders(at);
                    (possible & taken_when(op) != 0, possible & !taken_when(op) != 0)
                } else {
                    (true, falls_through(op))
                };
                pending.extend(body.code.insns[at].targets().filter(|_| jumps).chain(goes_on.then_some(at + 1)));
            }
            reachable
        })
    }
}
