//! Proves that a mutant changes nothing. What cannot be proved is left to the tests.

mod arithmetic;
mod branches;
mod constants;

use std::cell::OnceCell;

use super::operators::Changes;
use super::{Body, Filtered, Infection, Mutation, Operator, Step};
use crate::classfile::op::*;
use crate::classfile::{MemberRef, access, descriptor};
use constants::pushes;

/// How many locals, casts or operations a value is followed through.
const MAX_HOPS: usize = 6;

pub(super) struct Proofs<'b> {
    body: &'b Body<'b>,
    /// The locals that are ever given what may be a constant.
    may_be_constant: Vec<u16>,
    reachable: OnceCell<Vec<bool>>,
}

impl<'b> Proofs<'b> {
    pub fn new(body: &'b Body<'b>) -> Self {
        let is_candidate = |&store: &usize| {
            matches!(body.op(store), ISTORE..=ASTORE)
                && matches!(
                    body.op(store - 1),
                    ACONST_NULL
                        ..=ALOAD | DUP | DUP2 | GETSTATIC | INVOKESTATIC | CHECKCAST | ARRAYLENGTH | INVOKEVIRTUAL
                )
        };
        let may_be_constant = (1..body.len()).filter(is_candidate).filter_map(|store| body.local(store)).collect();
        Self { body, may_be_constant, reachable: OnceCell::new() }
    }

    pub fn label(&self, site: usize, operator: &Operator, mutation: &Mutation) -> Option<Filtered> {
        let (body, steps) = (self.body, &mutation.replacement[..]);
        let reason = match (operator.changes, &mutation.infection) {
            (Changes::WholeMethod, _) => self.is_whole_body(steps.get(2..)?).then_some("the method does only that"),
            (Changes::Argument, _) => body.is_dead(mutation.variant as u16, 0).then_some("the parameter is never read"),
            _ if !self.reachable()[site] => Some("the code is unreachable"),
            (Changes::FieldWrite, _) => self.writes_default(site).then_some("the final field holds that value already"),
            (Changes::Call, Infection::Differ(..)) => self.same_call(site, mutation.variant as usize),
            (Changes::Call | Changes::VoidCall, _) => None,
            (_, Infection::ValueIsNot(_, constant)) if is_return(body.op(site)) => {
                return self.same_result(site, constant);
            }
            _ if body.target(site).is_some() => self.same_branch(site, mutation),
            (_, Infection::ValueIsNot(_, zero)) if self.always(site, |source| pushes(body, source, zero)) => {
                Some("the value is always zero")
            }
            (_, Infection::OtherResult) if self.is_neutral(site, steps) => {
                Some("the constant operand makes both the same")
            }
            _ => self.is_unobserved(site, steps).then_some("the value is never used"),
        };
        reason.map(Filtered::equivalent)
    }

    fn same_result(&self, site: usize, constant: &[Step]) -> Option<Filtered> {
        let (body, sources) = (self.body, self.sources(site, 0, MAX_HOPS)?);
        if sources.iter().all(|&source| pushes(body, source, constant)) {
            return Some(Filtered::equivalent("it returns that value already"));
        }
        // These differ from the replacement only in how they treat null and identity.
        (constant != [Step::op(ACONST_NULL)] && sources.iter().all(|&source| is_empty_factory(body.member(source))))
            .then(|| Filtered::ignored("it returns an empty collection already"))
    }

    fn is_whole_body(&self, steps: &[Step]) -> bool {
        let length = self.body.len();
        length == steps.len()
            && length >= 2
            && is_return(self.body.op(length - 1))
            && pushes(self.body, length - 2, &steps[..length - 1])
    }

    /// A final field is written once, so it still holds zero or null.
    fn writes_default(&self, site: usize) -> bool {
        let (body, field) = (self.body, self.body.member(site));
        field.owner == body.class.name()
            && body.class.fields.iter().any(|own| own.name == field.name && own.is(access::FINAL))
            && self.always(site, |source| pushes(body, source, &[Step::zero(field.descriptor)]))
    }

    /// Whether swapping an argument with the next of its type leaves the call as it is.
    fn same_call(&self, site: usize, first: usize) -> Option<&'static str> {
        let (body, callee) = (self.body, self.body.member(site));
        let is_commutative = callee.owner == b"java/lang/Math"
            && matches!(callee.name, b"min" | b"max" | b"addExact" | b"multiplyExact")
            && matches!(callee.descriptor, b"(II)I" | b"(JJ)J");
        if is_commutative {
            return Some("the order of the arguments does not matter");
        }
        let types: Vec<&[u8]> = descriptor::parameters(callee.descriptor).collect();
        let second = (first + 1..types.len()).find(|&second| types[second] == types[first])?;
        let sources = |index: usize| {
            self.sources(site, types[index + 1..].iter().copied().map(descriptor::words).sum(), MAX_HOPS)
        };
        let sources = [sources(first)?, sources(second)?].concat();
        let is_same = |&source: &usize| {
            matches!(body.op(source), ACONST_NULL..=LDC2_W) && body.step(source) == body.step(sources[0])
        };
        sources.iter().all(is_same).then_some("both arguments are the same constant")
    }

    /// Whether all that a mutation changes is a value, or a local, that nothing goes on to use.
    fn is_unobserved(&self, site: usize, steps: &[Step]) -> bool {
        let body = self.body;
        let op = |step: &Step| if let Step::Insn(insn) = step { insn.op } else { LDC };
        if steps.iter().map(op).chain([body.op(site)]).any(may_divide_by_zero) {
            return false;
        }
        let writes_local = body.op(site) == IINC || steps.iter().any(|step| matches!(op(step), IINC | ISTORE..=DSTORE));
        let keeps_value = body.op(site) == IINC || writes_local && steps.last() != Some(&body.step(site));
        (keeps_value || self.is_unused(site, MAX_HOPS))
            && (!writes_local || body.local(site).is_some_and(|local| body.is_dead(local, site + 1)))
    }

    fn is_unused(&self, producer: usize, hops: usize) -> bool {
        let body = self.body;
        body.values().consumers(producer).map(|consumer| consumer.position).all(|at| match body.op(at) {
            POP | POP2 => true,
            ISTORE..=ASTORE => body.local(at).is_some_and(|local| body.is_dead(local, at + 1)),
            op @ (IADD..=LXOR | I2L..=DCMPG) => !may_divide_by_zero(op) && hops > 0 && self.is_unused(at, hops - 1),
            _ => false,
        })
    }
}

fn may_divide_by_zero(op: u8) -> bool {
    matches!(op, IDIV | LDIV | IREM | LREM)
}

fn is_empty_factory(member: MemberRef) -> bool {
    match member.owner {
        b"java/util/List" | b"java/util/Set" | b"java/util/Map" => {
            member.name == b"of" && member.descriptor.starts_with(b"()")
        }
        b"java/util/Collections"
        | b"kotlin/collections/CollectionsKt"
        | b"kotlin/collections/SetsKt"
        | b"kotlin/collections/MapsKt" => {
            member.name.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(b"empty"))
        }
        _ => false,
    }
}
