//! The code that the compiler adds, which coverage leaves out, or counts once, as JaCoCo does.
//! That is less than the filters on mutants take: loop counters and logging are the user's.

use std::ops::Range;

use crate::classfile::access;
use crate::classfile::op::*;
use crate::mutate::{Body, Copies, declarations, javac};

pub fn is_made_by_compiler(body: &Body, siblings: &[Body]) -> bool {
    let is_bare_constructor = |descriptor: &[u8], ops: &[u8]| {
        body.method.name == b"<init>"
            && body.method.is(access::PRIVATE)
            && body.method.descriptor == descriptor
            && body.matches(0, ops)
    };
    // Written out or not.
    let is_plain_accessor_of_record = body.class.super_name() == b"java/lang/Record"
        && body.matches(0, &[ALOAD, GETFIELD])
        && is_return(body.op(2))
        && body.member(1).name == body.method.name;
    !body.is_in_source()
        || declarations::generated(body, body.method, siblings).is_some()
        || is_plain_accessor_of_record
        || is_bare_constructor(b"()V", &[ALOAD, INVOKESPECIAL, RETURN])
        || body.class.is_enum()
            && is_bare_constructor(b"(Ljava/lang/String;I)V", &[ALOAD, ALOAD, ILOAD, INVOKESPECIAL, RETURN])
}

/// For each instruction, the one that it counts as: itself, the first copy of a `finally` block, or none.
pub fn counts_as(body: &Body) -> Vec<Option<usize>> {
    let length = body.code.insns.len();
    let mut counts_as: Vec<Option<usize>> = (0..length).map(Some).collect();
    let copies = Copies::find(body);
    for first in 0..length {
        copies.starting_with(first).into_iter().flatten().for_each(|copy| counts_as[copy] = Some(first));
    }
    let mut left_out: Vec<Range<usize>> = Vec::new();
    for handler in body.code.handlers.iter().filter(|handler| body.op(handler.target) == ASTORE) {
        left_out.extend(handler_plumbing(body, handler.target, handler.catch_type == 0, &counts_as));
    }
    for at in 0..length {
        let close = javac::resource_close(body, at).or_else(|| javac::resource_close_before_11(body, at));
        left_out.extend(close.map(|close| close.start..close.end + usize::from(body.op(close.end) == GOTO)));
        left_out.extend(javac::string_switch(body, at).map(|hashing| hashing.start + 5..hashing.end));
        left_out.extend(javac::assertion_status(body, at).map(|_| at.saturating_sub(1)..at + 6));
        left_out.extend(javac::assertion(body, at).map(|_| at + 1..at + 2));
        left_out.extend(impossible_case(body, at));
    }
    for position in left_out.into_iter().flatten().filter(|&position| position < length) {
        counts_as[position] = None;
    }
    counts_as
}

/// The parts of a handler that only pass the exception on, and the jumps around it.
fn handler_plumbing(body: &Body, start: usize, catches_all: bool, first_copies: &[Option<usize>]) -> Vec<Range<usize>> {
    let rethrows = |&at: &usize| body.matches(at, &[ALOAD, ATHROW]) && body.local(at) == body.local(start);
    let is_monitor = catches_all && body.matches(start + 1, &[ALOAD, MONITOREXIT]);
    let closes_resource = javac::resource_close(body, start + 1).is_some()
        || javac::resource_close_before_11(body, start + 1).is_some()
        || body.matches(start + 1, &[ALOAD, ASTORE]) && rethrows(&(start + 3));
    let rethrow = || (start..first_copies.len()).find(rethrows);
    match (is_monitor || closes_resource || catches_all).then(rethrow).flatten() {
        None => Vec::new(),
        Some(rethrow) if is_monitor || closes_resource => std::iter::once(start..rethrow + 2).collect(),
        Some(rethrow) => {
            let ends_copy = |&at: &usize| first_copies[at] == first_copies[rethrow - 1] && body.op(at + 1) == GOTO;
            let jumps = (0..first_copies.len()).filter(ends_copy).map(|at| at + 1..at + 2);
            jumps.chain([start..start + 1, rethrow..rethrow + 2]).collect()
        }
    }
}

/// What an exhaustive switch or a record pattern throws when a class has changed under it.
fn impossible_case(body: &Body, at: usize) -> Option<Range<usize>> {
    let start = if body.op(at) == ASTORE { at + 1 } else { at };
    if !body.matches(start, &[NEW, DUP]) {
        return None;
    }
    let thrown = body.class.pool.class_name(body.code.insns[start].pool_index());
    let is_the_compilers = thrown == b"java/lang/MatchException"
        || thrown == b"java/lang/IncompatibleClassChangeError" && body.op(start + 2) == INVOKESPECIAL;
    let throw = (start..start + 8).find(|&position| body.op(position) == ATHROW)?;
    (is_the_compilers && body.is_jump_target(at)).then_some(at..throw + 1)
}
