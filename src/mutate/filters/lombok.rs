//! What Lombok adds to hand-written methods. Whole methods of its own are annotated as generated.

use super::Found;
use crate::classfile::op::*;
use crate::mutate::Body;

pub(super) fn null_check(body: &Body, at: usize) -> Found {
    let found = body.matches(at, &[ALOAD, IFNONNULL, NEW, DUP])
        && body.string(at + 4)?.ends_with(b"is marked non-null but is null");
    found.then(|| (at..at + 6).collect())
}

/// The detour through a list is there to hide the null check from analysers.
pub(super) fn cleanup(body: &Body, at: usize) -> Found {
    let found = body.matches(at, &[ALOAD, INVOKESTATIC, ICONST_0, INVOKEINTERFACE, IFNULL, ALOAD])
        && body.calls(at + 1, "singletonList")
        && body.local(at + 5) == body.local(at);
    found.then(|| (at..at + 7).collect())
}
