//! What compilers put around a switch on anything but a number. javac's string switch is in `javac`.

use super::Found;
use crate::classfile::op::*;
use crate::mutate::Body;

const ENUM_TABLES: [&[u8]; 3] = [b"$SwitchMap$", b"$SWITCH_TABLE$", b"$EnumSwitchMapping$"];

pub(super) fn is_enum_table(name: &[u8]) -> bool {
    ENUM_TABLES.iter().any(|prefix| name.starts_with(prefix))
}

/// ecj and Kotlin switch on the hash code, and then compare strings on the same line.
pub(super) fn on_hash_code(body: &Body, at: usize) -> Found {
    let hash = at.checked_sub(1).filter(|&hash| body.calls(hash, "hashCode"))?;
    let mut found = Vec::new();
    for &(_, mut test) in body.switch(at)?.cases.iter().filter(|case| Some(case.1) != body.target(at)) {
        let before = found.len();
        while body.op(test) == ALOAD
            && body.string(test + 1).is_some()
            && body.calls(test + 2, "equals")
            && matches!(body.op(test + 3), IFEQ | IFNE)
            && body.line(test + 3) == body.line(at)
        {
            found.extend(test + 1..test + 4);
            test += 4;
        }
        if found.len() == before {
            return None;
        }
    }
    Some([found, vec![hash]].concat())
}

/// In such a switch, a case that shares the default's code still has its comparison.
pub(super) fn leads_to_default(body: &Body, at: usize, key: i32) -> bool {
    let case = body.switch(at).and_then(|switch| switch.cases.iter().find(|case| case.0 == key));
    case.is_some_and(|&(_, test)| {
        body.matches(test + 3, &[IFNE, GOTO])
            && body.target(test + 3) == body.target(at)
            && on_hash_code(body, at).is_some()
    })
}

pub(super) fn on_enum(body: &Body, at: usize) -> Found {
    let ordinal = at.checked_sub(1).filter(|&call| body.calls(call, "ordinal"))?;
    let table = body.producer(at, 1).filter(|&table| is_enum_table(body.member(table).name))?;
    Some(vec![table, ordinal, at])
}

/// The index of the case to try first, which starts at zero and moves on when a guard fails.
pub(super) fn on_pattern(body: &Body, at: usize) -> Found {
    let index = at.checked_sub(1).filter(|_| matches!(body.member(at).name, b"typeSwitch" | b"enumSwitch"))?;
    let stores = body.stores_seen_by(index).unwrap_or_default();
    Some(stores.into_iter().filter_map(|store| store.checked_sub(1)).chain([index]).collect())
}

fn up_to_throw(body: &Body, at: usize) -> Found {
    Some((at..(at..at + 8).find(|&position| body.op(position) == ATHROW)?).collect())
}

/// One that is written by hand has a line of its own.
pub(super) fn hidden_default(body: &Body, at: usize) -> Found {
    let is_default = |jump: usize| {
        body.switch(jump).is_some() && (body.line(jump) == body.line(at) || body.line(at) == body.line(at.max(1) - 1))
    };
    let found = match body.class_operand(at) {
        b"kotlin/NoWhenBranchMatchedException" => true,
        b"java/lang/MatchException" | b"java/lang/IncompatibleClassChangeError" => body.jumps_to(at).any(is_default),
        _ => false,
    };
    if found { up_to_throw(body, at) } else { None }
}

/// A record pattern wraps what its accessors throw.
pub(super) fn record_accessors(body: &Body, at: usize) -> Found {
    if body.class_operand(at) != b"java/lang/MatchException" || !(at..at + 6).any(|call| body.calls(call, "toString")) {
        return None;
    }
    let handlers = || body.code.handlers.iter().filter(|handler| handler.target == at || handler.target + 1 == at);
    if handlers().next().is_none() || !handlers().all(|handler| handler.end == handler.start + 1) {
        return None;
    }
    Some(handlers().map(|handler| handler.start).chain(up_to_throw(body, at)?).collect())
}
