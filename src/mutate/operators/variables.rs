//! The operators that change how locals and fields are read and written.

use crate::classfile::op::*;
use crate::classfile::{Insn, Operand, access, descriptor, text};
use crate::mutate::{Body, Infection, Mutation, Number, Step};

fn increment(local: u16, by: i16) -> Step {
    Step::Insn(Insn::new(IINC, Operand::Increment { local, by }))
}

pub(super) fn negate_increment(body: &Body, site: usize) -> Option<Mutation> {
    let Operand::Increment { local, by } = body.code.insns[site].operand else { return None };
    let negated = by.checked_neg()?;
    let description = format!("Changed increment from {by} to {negated}");
    Some(Mutation::new(vec![increment(local, negated)], Infection::Always, description))
}

pub(super) fn remove_increment(body: &Body, site: usize) -> Option<Mutation> {
    let Operand::Increment { by, .. } = body.code.insns[site].operand else { return None };
    Some(Mutation::new(vec![Step::op(NOP)], Infection::Always, format!("Removed increment {by}")))
}

pub(super) fn remove_field_write(body: &Body, site: usize) -> Option<Mutation> {
    let field = (body.op(site) == PUTFIELD).then(|| body.member(site))?;
    let infection = if sets_up_own_field(body, site) {
        let read = Insn::new(GETFIELD, body.code.insns[site].operand.clone());
        Infection::ValueIsNot(descriptor::on_stack(field.descriptor), vec![Step::local(ALOAD, 0), Step::Insn(read)])
    } else {
        // Where the object may be shared, the value may be there only because another test wrote it.
        Infection::Always
    };
    let description = format!("Removed assignment to member variable {}", text(field.name));
    Some(Mutation::new(vec![Step::pop(field.descriptor), Step::op(POP)], infection, description))
}

/// Whether a constructor writes a plain field of its own object, at a point where it may also read it.
fn sets_up_own_field(body: &Body, site: usize) -> bool {
    let is_on_this = |position: usize| {
        let receiver = body.producer(position, body.words_popped(position).saturating_sub(1));
        receiver.is_some_and(|load| body.op(load) == ALOAD && body.local(load) == Some(0))
    };
    let field = body.member(site);
    body.method.name == b"<init>"
        && field.owner == body.class.name()
        && body.class.fields.iter().any(|own| own.name == field.name && !own.is(access::VOLATILE))
        && is_on_this(site)
        && (0..site).any(|position| body.calls(position, "<init>") && is_on_this(position))
}

/// The kind of a number's type, and the conversion that keeps a result within that type.
fn numeric(value: &[u8]) -> Option<(u8, Option<Step>)> {
    let narrowing = match value {
        b"I" | b"J" | b"F" | b"D" => None,
        b"B" => Some(I2B),
        b"C" => Some(I2C),
        b"S" => Some(I2S),
        _ => return None,
    };
    Some((descriptor::kind(value), narrowing.map(Step::op)))
}

pub(super) fn negate_read(body: &Body, site: usize) -> Option<Mutation> {
    let name = match body.op(site) {
        ILOAD..=DLOAD => format!("variable {}", body.variable_title(body.local(site)?, site)),
        GETSTATIC | GETFIELD => format!("field {}", text(body.member(site).name)),
        IALOAD..=DALOAD | BALOAD..=SALOAD => "array element".into(),
        _ => return None,
    };
    let value = body.pushed_type(site);
    let (kind, narrowing) = numeric(value)?;
    let infection = match value {
        b"F" | b"D" => Infection::Always,
        _ => Infection::ResultIsNot(descriptor::on_stack(value), vec![Step::zero(value)]),
    };
    let replacement = [body.step(site), Step::op(INEG + kind)].into_iter().chain(narrowing).collect();
    Some(Mutation::new(replacement, infection, format!("negated {name}")))
}

pub(super) fn step_read(body: &Body, site: usize) -> Option<Vec<Mutation>> {
    let local = body.local(site).filter(|_| matches!(body.op(site), ILOAD..=DLOAD))?;
    let value = body.pushed_type(site);
    let (kind, narrowing) = numeric(value).filter(|(kind, _)| ILOAD + kind == body.op(site))?;
    let name = body.variable_title(local, site);
    let change = |by: i8| match value {
        b"I" => vec![increment(local, by.into())],
        _ => [body.step(site), Number::of(value, by).push(), Step::op(IADD + kind)]
            .into_iter()
            .chain(narrowing.clone())
            .chain([Step::local(ISTORE + kind, local)])
            .collect(),
    };
    let read = || vec![body.step(site)];
    let forms = [
        ([read(), change(1)], format!("{name}++")),
        ([read(), change(-1)], format!("{name}--")),
        ([change(1), read()], format!("++{name}")),
        ([change(-1), read()], format!("--{name}")),
    ];
    let mutation = |(variant, (steps, form)): (i32, ([Vec<Step>; 2], String))| {
        Mutation::new(steps.concat(), Infection::Always, format!("replaced {name} with {form}")).variant(variant)
    };
    Some((0..).zip(forms).map(mutation).collect())
}
