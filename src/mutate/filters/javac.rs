//! The statements that javac expands, each with a matcher written to read like its bytecode.

use std::ops::Range;

use crate::classfile::op::*;
use crate::mutate::Body;

fn only(position: usize) -> Range<usize> {
    position..position + 1
}

fn calls_close(body: &Body, position: usize) -> bool {
    body.calls(position, "close") && body.member(position).descriptor == b"()V"
}

pub fn assertion(body: &Body, at: usize) -> Option<Range<usize>> {
    let in_java = body.matches(at, &[GETSTATIC, IFNE]) && body.member(at).name == b"$assertionsDisabled";
    let in_kotlin = body.matches(at, &[GETSTATIC, IFEQ]) && body.member(at).owner == b"kotlin/_Assertions";
    if !in_java && !in_kotlin {
        return None;
    }
    // The jump may be threaded past an `else` block, so the statement ends with its own throw.
    let throws = |&position: &usize| {
        body.op(position + 1) == ATHROW && body.member(position).owner == b"java/lang/AssertionError"
    };
    let end = body.target(at + 1).filter(|&target| target > at).unwrap_or(body.len());
    Some(at..(at..end).find(throws)?)
}

pub fn assertion_status(body: &Body, at: usize) -> Option<Range<usize>> {
    let found = body.matches(at, &[INVOKEVIRTUAL, IFNE, ICONST_1, GOTO, ICONST_0, PUTSTATIC])
        && body.member(at + 5).name == b"$assertionsDisabled";
    found.then(|| only(at + 1))
}

pub fn string_switch(body: &Body, at: usize) -> Option<Range<usize>> {
    let hashes = body.matches(at, &[ASTORE, ICONST_M1, ISTORE, ALOAD]) && body.calls(at + 4, "hashCode");
    let second_switch =
        body.target(at + 5).filter(|_| hashes && matches!(body.op(at + 5), TABLESWITCH | LOOKUPSWITCH))?;
    (body.op(second_switch) == ILOAD && body.local(second_switch) == body.local(at + 2)).then_some(at..second_switch)
}

/// `[if (resource != null)] resource.close()` at `at`: the resource's local, and the end.
pub(super) fn guarded_close(body: &Body, at: usize) -> Option<(u16, usize)> {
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
pub(super) fn record_component_test(body: &Body, at: usize) -> Option<Vec<usize>> {
    (body.matches(at, &[ISTORE, ICONST_1, IFEQ]) && !body.is_jump_target(at + 2)).then(|| vec![at + 1, at + 2])
}
