//! The state machine that Kotlin's compiler makes of a suspend function or block.

use super::Found;
use crate::classfile::op::*;
use crate::mutate::Body;

fn is_suspended_marker(body: &Body, at: usize) -> bool {
    body.calls(at, "getCOROUTINE_SUSPENDED")
}

/// The state, and the locals that are kept across a suspension, such as `L$0`.
fn is_saved(body: &Body, at: usize) -> bool {
    let field = body.member(at);
    matches!(body.op(at), GETFIELD | PUTFIELD) && matches!(field.name, b"label" | [b'A'..=b'Z', b'$', b'0'..=b'9', ..])
}

pub(super) fn state_machine(body: &Body, at: usize) -> Found {
    if !is_suspended_marker(body, at) {
        return None;
    }
    // Without a state machine, the result of a last call is compared on the spot.
    if body.op(at + 1) == IF_ACMPNE {
        let returns = body.op(at + 2) == ARETURN;
        return Some((at..at + 2 + usize::from(returns)).collect());
    }
    let switch = at + 4;
    if !body.matches(at + 2, &[ALOAD, GETFIELD, TABLESWITCH]) || !is_saved(body, at + 3) {
        return None;
    }
    let (machine, illegal_state) = (body.member(at + 3).owner, body.target(switch)?);
    let mut found: Vec<usize> = (0..=switch).chain(illegal_state..illegal_state + 4).collect();
    for position in switch..body.len() {
        let is_marker = body.op(position) == ALOAD && body.local(position) == body.local(at + 1);
        if is_marker && body.op(at + 1) == ASTORE && matches!(body.op(position + 1), IF_ACMPNE | ARETURN) {
            found.push(position + 1);
        } else if is_saved(body, position) && body.member(position).owner == machine {
            found.extend([position, position - 1].into_iter().take(1 + usize::from(body.op(position) == PUTFIELD)));
        }
    }
    Some(found)
}

/// The calls into the library that only the compiler makes.
pub(super) fn runtime_call(body: &Body, at: usize) -> Found {
    let callee = body.member(at);
    let found = callee.owner.starts_with(b"kotlin/coroutines/jvm/internal/") && callee.name != b"<init>"
        || callee.owner == b"kotlin/coroutines/SafeContinuation"
        || callee.name == b"intercepted" && body.member(at + 1).owner == b"kotlin/coroutines/SafeContinuation"
        || callee.owner == b"kotlin/Result" && callee.name == b"constructor-impl"
        || callee.owner == b"kotlin/ResultKt" && callee.name == b"throwOnFailure" && checks_resumption(body, at);
    found.then(|| vec![at])
}

/// The source's own `getOrThrow` makes the same call.
fn checks_resumption(body: &Body, call: usize) -> bool {
    let can_suspend = body.method.name == b"invokeSuspend"
        || body.parameters().any(|(_, parameter)| parameter == b"Lkotlin/coroutines/Continuation;");
    let load = call.saturating_sub(1);
    can_suspend
        && body.local(load).and_then(|local| body.variable_name(local, load)).is_none_or(|name| name == b"$result")
}
