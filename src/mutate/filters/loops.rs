//! The parts of `for` loops that a compiler writes.

use super::Found;
use crate::classfile::op::*;
use crate::mutate::Body;

/// Whether a local has no name in the source. Without debug information none has.
pub(super) fn is_hidden(body: &Body, load: usize) -> bool {
    body.local(load).and_then(|local| body.variable_name(local, load)).is_none_or(|name| name.ends_with(b"$"))
}

pub(super) fn over_iterator(body: &Body, at: usize) -> Found {
    if !(body.op(at + 1) == INVOKEINTERFACE && body.calls(at + 1, "hasNext") && is_hidden(body, at)) {
        return None;
    }
    let (store, take) = match body.op(at + 2) {
        IFEQ => (at.checked_sub(1).filter(|&store| body.line(store) == body.line(at + 4))?, at + 3),
        // ecj tests at the bottom.
        IFNE => (body.target(at + 2)?.checked_sub(2)?, body.target(at + 2)?),
        _ => return None,
    };
    let takes_next = body.op(take) == ALOAD && body.local(take) == body.local(at) && body.calls(take + 1, "next");
    let start = store.checked_sub(1).filter(|&call| body.calls(call, "iterator"));
    (takes_next && body.op(store) == ASTORE).then(|| [at + 1, at + 2, take + 1].into_iter().chain(start).collect())
}

pub(super) fn over_array(body: &Body, at: usize) -> Found {
    let copies_array = at >= 2 && (body.matches(at - 2, &[ASTORE, ALOAD]) || body.matches(at - 2, &[DUP, ASTORE]));
    let (zero, test) = if body.matches(at, &[ARRAYLENGTH, ISTORE, ICONST_0, ISTORE]) && copies_array {
        // ecj tests at the bottom.
        (at + 2, if body.op(at + 4) == GOTO { body.target(at + 4)? } else { at + 4 })
    } else if at >= 3 && body.matches(at - 3, &[ICONST_0, ISTORE, ALOAD, ARRAYLENGTH, ISTORE]) && body.is_kotlin() {
        (at - 3, at + 2)
    } else {
        return None;
    };
    let compares = body.matches(test, &[ILOAD, ILOAD])
        && body.local(test) == body.local(zero + 1)
        && body.local(test + 1) == body.local(at + 1)
        && matches!(body.op(test + 2), IF_ICMPGE | IF_ICMPLT);
    let first = if body.op(test + 2) == IF_ICMPLT { at + 5 } else { test + 3 };
    let takes_element = body.matches(first, &[ALOAD, ILOAD])
        && matches!(body.op(first + 2), IALOAD..=SALOAD)
        && body.line(first) == body.line(at);
    // ecj does not load an element that is not used.
    let is_unused = body.op(test + 2) == IF_ICMPLT && body.op(at.max(2) - 2) == DUP;
    if !(compares && (takes_element || is_unused) && is_hidden(body, test) && is_hidden(body, test + 1)) {
        return None;
    }
    let step = (first..body.len()).find(|&step| body.op(step) == IINC && body.local(step) == body.local(test));
    let element = [first + 1, first + 2].into_iter().filter(|_| takes_element);
    Some([zero, test, test + 1, test + 2].into_iter().chain(element).chain(step).collect())
}

/// Kotlin's `for (i in a..b)` tests once on entry, and then for the last value, so that it cannot overflow.
pub(super) fn over_range(body: &Body, at: usize) -> Found {
    let last = at.checked_sub(3).filter(|_| body.is_kotlin())?;
    let found = body.matches(last, &[ILOAD, ILOAD, IF_ICMPEQ, IINC, GOTO])
        && body.local(last) == body.local(at)
        && body.target(last + 2) == Some(at + 2);
    let entry = body.target(at + 1).filter(|&head| found && head < at)?.checked_sub(1)?;
    (body.target(entry) == Some(at + 2)).then(|| (last..=at).chain([entry]).collect())
}

/// The update clause of a `for` statement. It is told from the last statement of a `while` loop by
/// standing above the body or, on one line, by a counter whose scope ends with the loop.
pub(super) fn counter(body: &Body, at: usize) -> Found {
    let test = if body.op(at + 1) == GOTO { body.target(at + 1).filter(|&head| head < at)? } else { at + 1 };
    let jump = (test..body.len()).find(|&position| is_conditional(body.op(position)))?;
    let tests_counter =
        (test..jump).any(|position| body.op(position) == ILOAD && body.local(position) == body.local(at));
    let loops = test < at || body.is_jump_target(test) && body.target(jump)? < at;
    let is_in_scope = |position: usize| body.local(at).and_then(|local| body.variable_name(local, position)).is_some();
    let is_declared_there = || is_in_scope(at) && !is_in_scope(jump.max(at + 1) + 1);
    // Code that Kotlin inlines has lines past the end of the file.
    let is_above_body =
        at > 0 && body.line(at) < body.line(at - 1) && (!body.is_kotlin() || body.line(at) <= body.line(jump));
    let in_header = is_above_body || body.line(at) == body.line(test) && is_declared_there();
    (tests_counter && loops && in_header).then(|| vec![at])
}
