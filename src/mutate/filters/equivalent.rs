//! Mutants that change nothing.

use super::Filtered;
use crate::classfile::op::*;
use crate::classfile::{Constant, MemberRef};
use crate::mutate::{Body, Infection, Mutation, Step};

pub fn label(body: &Body, site: usize, mutation: &Mutation) -> Option<Filtered> {
    let equivalent = |reason| Some(Filtered::equivalent(reason));
    match &mutation.infection {
        Infection::ValueIsNot(_, constant) if is_return(body.op(site)) => {
            let producer = producer(body, site)?;
            if pushes(body, producer, constant) {
                equivalent("it returns that value already")
            } else {
                // These differ from the replacement only in how they treat null and identity.
                let ignored = Filtered::ignored("it returns an empty collection already");
                (constant != &[Step::op(ACONST_NULL)] && is_empty_factory(body.member(producer))).then_some(ignored)
            }
        }
        Infection::OtherResult
            if matches!((body.op(site), &mutation.replacement[..]), (IMUL..=DMUL, [Step::Insn(other)]) if matches!(other.op, IDIV..=DDIV))
                && is_minus_one(body, producer(body, site)?) =>
        {
            equivalent("dividing by -1 is multiplying by -1")
        }
        _ => None,
    }
}

/// The only instruction that can have pushed the top operand of `consumer`, looking through one
/// local: that is how a `return` inside `try` passes its value around the `finally` block.
fn producer(body: &Body, consumer: usize) -> Option<usize> {
    let before = |position: usize| position.checked_sub(1).filter(|_| !body.is_jump_target(position));
    let load = before(consumer)?;
    if !matches!(body.op(load), ILOAD..=ALOAD) {
        return Some(load);
    }
    let writes = |&position: &usize| {
        matches!(body.op(position), ISTORE..=ASTORE | IINC) && body.local(position) == body.local(load)
    };
    let store = (0..load).rfind(writes).filter(|&store| body.op(store) != IINC)?;
    let between = store + 1..=load;
    let mut outside = body.code.insns.iter().enumerate().filter(|(position, _)| !between.contains(position));
    let jumped_into = outside.any(|(_, insn)| insn.targets().any(|target| between.contains(&target)));
    let caught_into = body
        .code
        .handlers
        .iter()
        .any(|handler| between.contains(&handler.target) && (handler.start <= store || handler.end > load));
    before(store).filter(|_| !jumped_into && !caught_into)
}

/// Whether the instructions that end at `last` push what `constant` does.
fn pushes(body: &Body, last: usize, constant: &[Step]) -> bool {
    let is_step = |position: usize, step: &Step| match *step {
        Step::Insn(ref insn) => body.code.insns[position] == *insn,
        Step::String(text) => body.string(position) == Some(text.as_bytes()),
        Step::Call { owner, name, descriptor, .. } => {
            body.member(position)
                == MemberRef { owner: owner.as_bytes(), name: name.as_bytes(), descriptor: descriptor.as_bytes() }
        }
        _ => false,
    };
    let field = body.member(last);
    match constant {
        [Step::Insn(value), _] if body.op(last) == GETSTATIC && field.owner == b"java/lang/Boolean" => {
            field.name == if value.op == ICONST_1 { &b"TRUE"[..] } else { b"FALSE" }
        }
        [value] => is_step(last, value),
        [value, boxing] => last > 0 && !body.is_jump_target(last) && is_step(last - 1, value) && is_step(last, boxing),
        _ => false,
    }
}

fn is_empty_factory(member: MemberRef) -> bool {
    match member.owner {
        b"java/util/List" | b"java/util/Set" | b"java/util/Map" => {
            member.name == b"of" && member.descriptor.starts_with(b"()")
        }
        b"java/util/Collections" => member.name.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(b"empty")),
        _ => false,
    }
}

fn is_minus_one(body: &Body, position: usize) -> bool {
    let constants = [Constant::Long(u64::MAX), Constant::Float((-1f32).to_bits()), Constant::Double((-1f64).to_bits())];
    body.op(position) == ICONST_M1 || constants.contains(body.constant(position))
}
