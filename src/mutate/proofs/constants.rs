//! Follows operands back to the constants that they come from.

use super::{MAX_HOPS, Proofs};
use crate::classfile::MemberRef;
use crate::classfile::op::*;
use crate::mutate::{Body, Number, Step};

impl Proofs<'_> {
    /// The instructions that can have made an operand, looking through locals and casts.
    pub(super) fn sources(&self, consumer: usize, words_above: usize, hops: usize) -> Option<Vec<usize>> {
        let (body, mut sources) = (self.body, Vec::new());
        for producer in body.values().producers(consumer, words_above) {
            let earlier = match body.op(producer) {
                CHECKCAST => vec![producer],
                ILOAD..=ALOAD if self.may_be_constant.contains(&body.local(producer)?) => {
                    body.stores_seen_by(producer)?
                }
                ILOAD..=ALOAD => return None,
                // Each copy of a Kotlin inline function has a real value in this one's place.
                _ if body.calls(producer.wrapping_sub(1), "reifiedOperationMarker") => return None,
                _ => {
                    sources.push(producer);
                    continue;
                }
            };
            for store in earlier {
                sources.extend(self.sources(store, 0, hops.checked_sub(1).filter(|_| body.op(store) != IINC)?)?);
                (sources.len() <= MAX_HOPS * MAX_HOPS).then_some(())?;
            }
        }
        (!sources.is_empty()).then_some(sources)
    }

    pub(super) fn always(&self, consumer: usize, holds: impl Fn(usize) -> bool) -> bool {
        self.sources(consumer, 0, MAX_HOPS).is_some_and(|sources| sources.into_iter().all(holds))
    }

    pub(super) fn number(&self, consumer: usize, words_above: usize) -> Option<Number> {
        let sources = self.sources(consumer, words_above, MAX_HOPS)?;
        self.body.number(sources[0]).filter(|&first| sources.iter().all(|&it| self.body.number(it) == Some(first)))
    }
}

/// Whether the instructions that end at `last` push what `constant` does.
pub(super) fn pushes(body: &Body, last: usize, constant: &[Step]) -> bool {
    let is_step = |position: usize, step: &Step| match *step {
        Step::Insn(ref insn) if body.code.insns.get(position) == Some(insn) => true,
        Step::String(text) => body.string(position) == Some(text.as_bytes()),
        Step::Call { owner, name, descriptor, .. } => {
            body.member(position)
                == MemberRef { owner: owner.as_bytes(), name: name.as_bytes(), descriptor: descriptor.as_bytes() }
        }
        _ => false,
    };
    let field = body.member(last);
    match constant {
        [Step::Insn(value), Step::Call { owner: "java/lang/Boolean", .. }]
            if body.op(last) == GETSTATIC && field.owner == b"java/lang/Boolean" =>
        {
            field.name == if value.op == ICONST_1 { &b"TRUE"[..] } else { b"FALSE" }
        }
        [value] => is_step(last, value),
        [value, boxing] => last > 0 && !body.is_jump_target(last) && is_step(last - 1, value) && is_step(last, boxing),
        _ => false,
    }
}
