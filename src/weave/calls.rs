//! What the baseline notes of calls: results that are dropped, and static fields that are read by reflection.

use anyhow::Result;

use super::effects::Effects;
use super::{Counters, Emitter};
use crate::classfile::op::*;
use crate::classfile::{MemberRef, access, descriptor};
use crate::mutate::{Body, Step};
use crate::project::Program;

/// The first version of class files that can name a class as a constant.
const CLASS_LITERALS: u16 = 49;

pub(super) struct CallProbes<'p> {
    pub program: &'p Program<'p>,
    pub effects: &'p Effects<'p>,
    pub counters: Counters,
    /// By program-wide method number. Calls to methods without mutants are not counted.
    pub mutants: &'p [Vec<usize>],
}

impl CallProbes<'_> {
    pub fn before(&self, emitter: &mut Emitter, caller: usize, site: usize) -> Result<()> {
        if emitter.body.op(site) == INVOKEVIRTUAL && reads_field(emitter.body.member(site)) {
            emitter.steps(&[Step::op(DUP2), Step::op(POP)])?;
            emitter.call_with(self.counters.reflected(caller), "countIfStatic", "(Ljava/lang/reflect/Field;I)V")?;
        }
        self.count_discard(emitter, site)
    }

    /// Where a test drops the result of each call of a method, no change to that result can reach the test.
    fn count_discard(&self, emitter: &mut Emitter, site: usize) -> Result<()> {
        let Some((method, is_virtual)) = self.callee(emitter.body, site) else { return Ok(()) };
        let counter = self.counters.discarded(method);
        if !is_virtual {
            return emitter.call_with(counter, "count", "(I)V");
        }
        // A subclass or a proxy may stand between, and use the result.
        let callee = emitter.body.member(site);
        let arguments: Vec<(u8, u16)> =
            descriptor::parameters(callee.descriptor).map(descriptor::kind).zip((0..).step_by(2)).collect();
        arguments.iter().rev().for_each(|&(kind, word)| emitter.scratch(ISTORE + kind, word));
        emitter.op(DUP);
        emitter.class_literal(callee.owner)?;
        emitter.call_with(counter, "countIfExactly", "(Ljava/lang/Object;Ljava/lang/Class;I)V")?;
        arguments.iter().for_each(|&(kind, word)| emitter.scratch(ILOAD + kind, word));
        Ok(())
    }

    /// The method whose result is dropped here, and whether that depends on the receiver's class.
    fn callee(&self, caller: &Body, site: usize) -> Option<(usize, bool)> {
        let is_dropped = matches!(caller.op(site), INVOKEVIRTUAL..=INVOKESTATIC) && caller.drops_result_of(site);
        let (class, method) = is_dropped.then(|| self.program.resolve_method(caller.member(site)))??;
        let class = &self.program.classes[class];
        let is_bound = class.file.methods[method].is(access::PRIVATE | access::STATIC);
        let is_virtual = !is_bound && caller.op(site) == INVOKEVIRTUAL;
        let is_unseen = !self.effects.calls_are_observed && (is_bound || !self.effects.objects_are_mocked);
        (is_unseen
            && class.file.access & access::INTERFACE == 0
            && caller.class.major >= CLASS_LITERALS
            && !self.mutants[class.first_method + method].is_empty())
        .then_some((class.first_method + method, is_virtual))
    }
}

pub fn reads_field(callee: MemberRef) -> bool {
    callee.owner == b"java/lang/reflect/Field"
        && callee.name.starts_with(b"get")
        && callee.descriptor.starts_with(b"(Ljava/lang/Object;)")
}
