//! One matcher per construct that a compiler expands, written to read like its bytecode.

use std::ops::Range;

use crate::classfile::op::*;
use crate::mutate::Body;

fn only(position: usize) -> Range<usize> {
    position..position + 1
}

/// Whether a local has no name in the source. Without debug information none has.
fn is_hidden(body: &Body, load: usize) -> bool {
    let name = body.local(load).and_then(|local| body.code.variable_name(local, load));
    name.is_none_or(|name| body.class.pool.utf8(name).ends_with(b"$"))
}

fn calls_close(body: &Body, position: usize) -> bool {
    body.calls(position, "close") && body.member(position).descriptor == b"()V"
}

pub fn assertion(body: &Body, at: usize) -> Option<Range<usize>> {
    if !body.matches(at, &[GETSTATIC, IFNE]) || body.member(at).name != b"$assertionsDisabled" {
        return None;
    }
    // The jump may be threaded past an `else` block, so the statement ends with its own throw.
    let throws = |&position: &usize| {
        body.op(position + 1) == ATHROW && body.member(position).owner == b"java/lang/AssertionError"
    };
    Some(at..(at..body.len()).find(throws)?)
}

pub fn assertion_status(body: &Body, at: usize) -> Option<Range<usize>> {
    let found = body.matches(at, &[INVOKEVIRTUAL, IFNE, ICONST_1, GOTO, ICONST_0, PUTSTATIC])
        && body.member(at + 5).name == b"$assertionsDisabled";
    found.then(|| only(at + 1))
}

pub fn iterator_loop(body: &Body, at: usize) -> Option<Range<usize>> {
    let test = body.matches(at, &[ALOAD, INVOKEINTERFACE]) && body.calls(at + 1, "hasNext") && is_hidden(body, at);
    if !test {
        return None;
    }
    let takes_next = |position: usize| {
        body.op(position) == ALOAD && body.local(position) == body.local(at) && body.calls(position + 1, "next")
    };
    let found = match body.op(at + 2) {
        IFEQ => takes_next(at + 3) && at > 0 && body.op(at - 1) == ASTORE && body.line(at - 1) == body.line(at + 4),
        // ecj tests at the bottom.
        IFNE => takes_next(body.target(at + 2)?),
        _ => false,
    };
    found.then(|| only(at + 2))
}

pub fn array_loop_test(body: &Body, at: usize) -> Option<Range<usize>> {
    if !body.matches(at, &[ARRAYLENGTH, ISTORE, ICONST_0, ISTORE]) {
        return None;
    }
    // ecj tests at the bottom.
    let test = if body.op(at + 4) == GOTO { body.target(at + 4)? } else { at + 4 };
    let compares = body.matches(test, &[ILOAD, ILOAD])
        && body.local(test) == body.local(at + 3)
        && body.local(test + 1) == body.local(at + 1);
    let first = if body.op(test + 2) == IF_ICMPLT { at + 5 } else { test + 3 };
    let copies_array = at >= 2 && (body.matches(at - 2, &[ASTORE, ALOAD]) || body.matches(at - 2, &[DUP, ASTORE]));
    let takes_element = body.matches(first, &[ALOAD, ILOAD])
        && matches!(body.op(first + 2), IALOAD..=SALOAD)
        && body.line(first) == body.line(at);
    let found = compares
        && copies_array
        && takes_element
        && matches!(body.op(test + 2), IF_ICMPGE | IF_ICMPLT)
        && is_hidden(body, test)
        && is_hidden(body, test + 1);
    found.then(|| only(test + 2))
}

/// The update clause of a `for` statement. It is told from the last statement of a `while` loop by
/// standing above the body or, on one line, by a counter whose scope ends with the loop.
pub fn loop_counter(body: &Body, at: usize) -> Option<Range<usize>> {
    if body.op(at) != IINC {
        return None;
    }
    let test = if body.op(at + 1) == GOTO { body.target(at + 1).filter(|&head| head < at)? } else { at + 1 };
    let jump = (test..body.len()).find(|&position| is_conditional(body.op(position)))?;
    let tests_counter =
        (test..jump).any(|position| body.op(position) == ILOAD && body.local(position) == body.local(at));
    let loops = test < at || body.is_jump_target(test) && body.target(jump)? < at;
    let is_in_scope =
        |position: usize| body.local(at).and_then(|local| body.code.variable_name(local, position)).is_some();
    let is_declared_there = is_in_scope(at) && !is_in_scope(jump.max(at + 1) + 1);
    let belongs_to_for_each =
        (test.saturating_sub(4)..at).any(|start| array_loop_test(body, start) == Some(only(jump)));
    let in_header = at > 0 && body.line(at) < body.line(at - 1)
        || body.line(at) == body.line(test) && is_declared_there
        || belongs_to_for_each;
    (tests_counter && loops && in_header).then(|| only(at))
}

pub fn string_switch(body: &Body, at: usize) -> Option<Range<usize>> {
    let hashes = body.matches(at, &[ASTORE, ICONST_M1, ISTORE, ALOAD]) && body.calls(at + 4, "hashCode");
    let second_switch =
        body.target(at + 5).filter(|_| hashes && matches!(body.op(at + 5), TABLESWITCH | LOOKUPSWITCH))?;
    (body.op(second_switch) == ILOAD && body.local(second_switch) == body.local(at + 2)).then_some(at..second_switch)
}

/// `[if (resource != null)] resource.close()` at `at`: the resource's local, and the end.
fn guarded_close(body: &Body, at: usize) -> Option<(u16, usize)> {
    let load = if body.matches(at, &[ALOAD, IFNULL]) { at + 2 } else { at };
    let found = body.op(load) == ALOAD && body.local(load) == body.local(at) && calls_close(body, load + 1);
    Some((body.local(load).filter(|_| found)?, load + 2))
}

fn suppresses(body: &Body, at: usize) -> bool {
    body.matches(at, &[GOTO, ASTORE, ALOAD, ALOAD])
        && body.calls(at + 4, "addSuppressed")
        && body.line(at + 4) == body.line(at)
}

/// A close that follows a protected range whose handler closes the same resource and suppresses.
pub fn resource_close(body: &Body, at: usize) -> Option<Range<usize>> {
    let (resource, end) = guarded_close(body, at)?;
    let closes_and_suppresses = |handler: usize| {
        guarded_close(body, handler + 1).is_some_and(|(closed, end)| closed == resource && suppresses(body, end))
    };
    // An empty block has no handler, and its close no line of its own to be told by.
    let mut handlers = body.code.handlers.iter().filter(|handler| handler.end == at || handler.target + 1 == at);
    handlers.any(|handler| closes_and_suppresses(handler.target)).then_some(at..end)
}

pub fn resource_close_before_11(body: &Body, at: usize) -> Option<Range<usize>> {
    let test = if body.matches(at, &[ALOAD, IFNULL, ALOAD, IFNULL]) { at + 2 } else { at };
    let inline = body.matches(test, &[ALOAD, IFNULL, ALOAD])
        && calls_close(body, test + 3)
        && suppresses(body, test + 4)
        && calls_close(body, test + 11);
    // javac 9 and 10 call a helper.
    let call = if body.matches(at, &[ALOAD, IFNULL]) { at + 4 } else { at };
    if inline { Some(at..test + 12) } else { body.calls(call, "$closeResource").then_some(at..call + 1) }
}

pub fn suppression(body: &Body, at: usize) -> Option<Range<usize>> {
    (calls_close(body, at) && suppresses(body, at + 1)).then_some(at..at + 6)
}

/// A record pattern tests a primitive component against a constant `true`. In hand-written code,
/// the compiler folds such a test away.
pub fn record_component_test(body: &Body, at: usize) -> Option<Range<usize>> {
    (body.matches(at, &[ISTORE, ICONST_1, IFEQ]) && !body.is_jump_target(at + 2)).then(|| only(at + 2))
}

pub fn lombok_null_check(body: &Body, at: usize) -> Option<Range<usize>> {
    let found = body.matches(at, &[ALOAD, IFNONNULL, NEW, DUP])
        && body.string(at + 4)?.ends_with(b"is marked non-null but is null");
    found.then(|| only(at + 1))
}

pub fn kotlin_without_line(body: &Body, at: usize) -> Option<Range<usize>> {
    (body.line(at) == 0 && body.class.source_file()?.ends_with(b".kt")).then(|| only(at))
}
