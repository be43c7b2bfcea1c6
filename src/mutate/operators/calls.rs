//! The operators that drop, repeat or rearrange a call. Its arguments are always still evaluated.

use crate::classfile::op::*;
use crate::classfile::{descriptor, text};
use crate::mutate::{Body, Infection, Mutation, Step};

const OBJECT: &[u8] = b"Ljava/lang/Object;";

/// The types that a call pops, from the deepest.
fn operands<'c>(body: &Body<'c>, site: usize) -> Vec<&'c [u8]> {
    let receiver = body.has_receiver(site).then_some(OBJECT);
    receiver.into_iter().chain(descriptor::parameters(body.member(site).descriptor)).collect()
}

fn pops(operands: &[&[u8]]) -> Vec<Step> {
    // The `nop` keeps a protected range from becoming empty.
    operands.iter().rev().map(|operand| Step::pop(operand)).chain([Step::op(NOP)]).collect()
}

fn callee(body: &Body, site: usize) -> String {
    let callee = body.member(site);
    [&text(callee.owner), "::", &text(callee.name)].concat()
}

/// What a call of anything but a constructor returns.
fn result<'c>(body: &Body<'c>, site: usize) -> Option<&'c [u8]> {
    let callee = body.is_call(site).then(|| body.member(site)).filter(|callee| callee.name != b"<init>")?;
    Some(descriptor::return_type(callee.descriptor))
}

fn removal(body: &Body, site: usize, replacement: Vec<Step>, infection: Infection) -> Mutation {
    Mutation::new(replacement, infection, ["removed call to ", &callee(body, site)].concat())
}

pub(super) fn remove_void(body: &Body, site: usize) -> Option<Mutation> {
    (result(body, site)? == b"V").then(|| removal(body, site, pops(&operands(body, site)), Infection::CallHasEffect))
}

pub(super) fn remove_non_void(body: &Body, site: usize) -> Option<Mutation> {
    let zero = Step::zero(result(body, site).filter(|&result| result != b"V")?);
    Some(removal(body, site, [pops(&operands(body, site)), vec![zero]].concat(), Infection::CallHasEffect))
}

pub(super) fn remove_constructor(body: &Body, site: usize) -> Option<Mutation> {
    let words = body.calls(site, "<init>").then(|| body.words_popped(site))?;
    let values = body.values();
    // In a conditional expression, the arms' objects count as one value.
    let new = values
        .producers(site, words.checked_sub(1)?)
        .filter(|&new| new < site)
        .max()
        .filter(|&new| body.op(new) == NEW)?;
    let has_copy_below = values.producers(site, words).any(|producer| producer == new);
    let mut replacement = pops(&operands(body, site));
    match values.depth(site)?.checked_sub(values.depth(new)? + words)? {
        // ecj keeps no reference to an object that is not used.
        0 if !has_copy_below => {}
        1 if has_copy_below && body.op(new + 1) == DUP => replacement.extend([Step::op(POP), Step::op(ACONST_NULL)]),
        _ => return None,
    }
    Some(removal(body, site, replacement, Infection::Always))
}

pub(super) fn keep_argument(body: &Body, site: usize) -> Option<Mutation> {
    let (result, operands) = (result(body, site)?, operands(body, site));
    let kept = operands.iter().rposition(|&operand| operand == result)?;
    if kept == 0 && body.has_receiver(site) {
        return None;
    }
    let mut replacement = pops(&operands[kept + 1..]);
    if kept > 0 {
        let scratch = Scratch::new(&operands[kept..=kept]);
        replacement.extend([scratch.store(), pops(&operands[..kept]), scratch.load(0..1), scratch.clear()].concat());
    }
    Some(Mutation::new(
        replacement,
        Infection::Always,
        format!("replaced call to {} with argument", callee(body, site)),
    ))
}

fn returns_own_type(body: &Body, site: usize) -> bool {
    body.has_receiver(site) && result(body, site).and_then(descriptor::class_name) == Some(body.member(site).owner)
}

/// For an instance call that returns its receiver's type.
pub(super) fn skip(body: &Body, site: usize, description: impl FnOnce(String) -> String) -> Option<Mutation> {
    returns_own_type(body, site)
        .then(|| Mutation::new(pops(&operands(body, site)[1..]), Infection::Always, description(callee(body, site))))
}

pub(super) fn keep_receiver(body: &Body, site: usize) -> Option<Mutation> {
    skip(body, site, |callee| format!("replaced call to {callee} with receiver"))
}

pub(super) fn remove_link(body: &Body, site: usize) -> Option<Mutation> {
    // The JDK's values and streams chain too, but build nothing.
    let owner = body.is_call(site).then(|| body.member(site).owner)?;
    if owner.starts_with(b"java/") && !owner.ends_with(b"Builder") && !owner.ends_with(b"StringBuffer") {
        return None;
    }
    let follows_call = || {
        let receiver = body.producer(site, body.words_popped(site).saturating_sub(1));
        receiver.is_some_and(|receiver| body.is_call(receiver) || body.op(receiver) == NEW)
    };
    skip(body, site, |callee| format!("removed chained call to {callee}"))
        .filter(|_| body.call_on(site).is_some() || follows_call())
}

pub(super) fn repeat_void(body: &Body, site: usize) -> Option<Mutation> {
    result(body, site).filter(|&result| result == b"V")?;
    let operands = operands(body, site);
    let scratch = Scratch::new(&operands);
    let (load, call) = (scratch.load(0..operands.len()), vec![body.step(site)]);
    let replacement = [scratch.store(), load.clone(), call.clone(), load, scratch.clear(), call].concat();
    Some(Mutation::new(replacement, Infection::CallHasEffect, format!("repeated call to {}", callee(body, site))))
}

/// Each argument with the next one of its type.
pub(super) fn swap_arguments(body: &Body, site: usize) -> Option<Vec<Mutation>> {
    let descriptor = body.is_call(site).then(|| body.member(site).descriptor)?;
    let parameters: Vec<&[u8]> = descriptor::parameters(descriptor).collect();
    let swap = |first: usize| {
        let moved = &parameters[first..];
        let second = 1 + moved[1..].iter().position(|parameter| *parameter == moved[0])?;
        let (scratch, mut order) = (Scratch::new(moved), (0..moved.len()).collect::<Vec<_>>());
        order.swap(0, second);
        let replacement = [scratch.store(), scratch.load(order), scratch.clear(), vec![body.step(site)]].concat();
        let both = [scratch.store(), scratch.load((0..moved.len()).chain([0, second])), scratch.clear()].concat();
        let description =
            format!("swapped arguments {} and {} of {}", first + 1, first + second + 1, callee(body, site));
        let infection = Infection::Differ(descriptor::on_stack(moved[0]), both);
        Some(Mutation::new(replacement, infection, description).variant(first as i32))
    };
    Some((0..parameters.len()).filter_map(swap).collect())
}

/// Spare locals for the top operands: the kind of each one, and its place.
struct Scratch(Vec<(u8, u16)>);

impl Scratch {
    fn new(operands: &[&[u8]]) -> Self {
        Self(operands.iter().zip((0..=u16::MAX).step_by(2)).map(|(it, word)| (descriptor::kind(it), word)).collect())
    }

    fn store(&self) -> Vec<Step> {
        self.0.iter().rev().map(|&(kind, word)| Step::Scratch(ISTORE + kind, word)).collect()
    }

    fn load(&self, operands: impl IntoIterator<Item = usize>) -> Vec<Step> {
        let places = operands.into_iter().filter_map(|operand| self.0.get(operand));
        places.map(|&(kind, word)| Step::Scratch(ILOAD + kind, word)).collect()
    }

    /// Or a test that waits for an object to be collected would fail.
    fn clear(&self) -> Vec<Step> {
        let references = self.0.iter().filter(|place| ISTORE + place.0 == ASTORE);
        references.flat_map(|place| [Step::op(ACONST_NULL), Step::Scratch(ASTORE, place.1)]).collect()
    }
}
