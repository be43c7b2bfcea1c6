//! The code that compilers add to expressions and initialisers.

use super::Found;
use super::loops::is_hidden;
use crate::classfile::access;
use crate::classfile::op::*;
use crate::mutate::{Body, Number};

/// The last version for which compilers concatenate strings with a builder.
const JAVA_8: u16 = 52;

/// Before a bound method reference, a pattern switch or `outer.new Inner()`, and in that class's constructor.
pub(super) fn null_check(body: &Body, at: usize) -> Found {
    if body.op(at + 1) != POP || !(body.calls(at, "getClass") || body.calls(at, "requireNonNull")) {
        return None;
    }
    let checks_outer =
        at == 1 && body.method.name == b"<init>" && body.class.name().contains(&b'$') && body.line(1) == body.line(4);
    (body.op(at.checked_sub(1)?) == DUP || checks_outer).then(|| vec![at])
}

/// Of a captured variable or the outer object, or of a record's component.
pub(super) fn implicit_assignment(body: &Body, at: usize) -> Found {
    let name = (body.method.name == b"<init>").then(|| body.member(at).name)?;
    let is_captured = body.class.fields.iter().any(|field| field.name == name && field.is(access::SYNTHETIC));
    let is_component = body.class.super_name() == b"java/lang/Record"
        && body.line(at) == body.line(0)
        && matches!(body.op(at.checked_sub(1)?), ILOAD..=ALOAD);
    (is_captured || is_component).then(|| vec![at - at.min(1), at])
}

fn initializes_enum(body: &Body) -> bool {
    body.method.name == b"<clinit>" && body.class.is_enum()
}

/// Its name and ordinal, and the constructor call unless that has arguments from the source.
pub(super) fn enum_constant(body: &Body, at: usize) -> Found {
    let found = initializes_enum(body)
        && body.class_operand(at).starts_with(body.class.name())
        && body.string(at + 2).is_some_and(|name| body.class.fields.iter().any(|field| field.name == name))
        && body.number(at + 3).is_some();
    found.then(|| (at + 2..at + 4).chain(body.calls(at + 4, "<init>").then_some(at + 4)).collect())
}

pub(super) fn enum_values(body: &Body, at: usize) -> Found {
    let found = initializes_enum(body) && matches!(body.member(at).name, b"$VALUES" | b"ENUM$VALUES" | b"$ENTRIES");
    Some((found.then(|| body.operands_start(at))??..at).collect())
}

/// A builder that is only appended to and read, in one expression. Calls on later lines are written by hand.
pub(super) fn concatenation(body: &Body, at: usize) -> Found {
    if body.class.major > JAVA_8 || body.class_operand(at) != b"java/lang/StringBuilder" {
        return None;
    }
    let mut calls: Vec<usize> = body.values().consumers(at).map(|consumer| consumer.position).collect();
    let &[constructor, mut last] = &calls[..] else { return None };
    match body.member(constructor).descriptor {
        b"()V" => {}
        // ecj starts with the first string.
        b"(Ljava/lang/String;)V" => {
            calls.extend(constructor.checked_sub(1).filter(|&call| body.calls(call, "valueOf")));
        }
        _ => return None,
    }
    let first = last;
    while body.calls(last, "append") && body.line(last) <= body.line(last.checked_sub(1)?) {
        last = body.call_on(last).filter(|&next| next > last)?;
        calls.push(last);
    }
    (last != first && body.calls(last, "toString")).then_some(calls)
}

/// Since version 19, javac turns objects into strings before it concatenates them.
pub(super) fn conversion(body: &Body, at: usize) -> Found {
    let is_concatenated =
        || body.member(body.consumer(at).map_or(at, |it| it.position)).name == b"makeConcatWithConstants";
    (body.calls(at, "valueOf")
        && body.member(at).descriptor == b"(Ljava/lang/Object;)Ljava/lang/String;"
        && is_concatenated())
    .then(|| vec![at])
}

/// Of `{a, b}` and of varargs.
pub(super) fn array_initializer(body: &Body, at: usize) -> Found {
    let size = at.checked_sub(1).filter(|&size| body.number(size).is_some() && body.op(at + 1) == DUP)?;
    let stores = body.values().consumers(at).filter(|store| matches!(body.op(store.position), IASTORE..=SASTORE));
    let is_index =
        |&index: &usize| matches!(body.number(index), Some(Number::Int(_))) && body.op(index.max(1) - 1) == DUP;
    let indexes: Vec<usize> = stores
        .filter_map(|store| body.producer(store.position, store.words_above.checked_sub(1)?))
        .filter(is_index)
        .collect();
    (!indexes.is_empty()).then(|| [indexes, vec![size]].concat())
}

/// The read of a local that the debug information gives no name, or of the ordinal in an enum's constructor.
pub(super) fn temporary(body: &Body, at: usize) -> Found {
    let is_ordinal = (at, body.local(at)) == (2, Some(2)) && body.method.name == b"<init>" && body.class.is_enum();
    (is_ordinal || is_hidden(body, at) && body.code.variable_scopes().next().is_some()).then(|| vec![at])
}
