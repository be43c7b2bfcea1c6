//! Logging calls with their arguments, and the guards in front of them.

use std::ops::Range;

use crate::classfile::{descriptor, op, stack_depths};
use crate::mutate::Body;

const PACKAGES: [&[u8]; 6] = [
    b"java/util/logging/",
    b"org/apache/log4j/",
    b"org/apache/logging/log4j/",
    b"org/slf4j/",
    b"org/apache/commons/logging/",
    b"org/jboss/logging/",
];

pub fn is_logger(class: &[u8]) -> bool {
    let is_emitter = [&b"Logger"[..], b"/Log", b"/Category", b"LoggingEventBuilder", b"LogBuilder"]
        .iter()
        .any(|name| class.ends_with(name));
    is_emitter && PACKAGES.iter().any(|package| class.starts_with(package))
}

fn calls_logger(body: &Body, position: usize) -> bool {
    body.is_call(position) && is_logger(body.member(position).owner)
}

pub fn guard(body: &Body, at: usize) -> Option<Range<usize>> {
    let asks = op::is_conditional(body.op(at + 1)) && calls_logger(body, at) && body.member(at).name.starts_with(b"is");
    asks.then_some(at..at + 2)
}

/// Each statement that ends in a void call to a logger, however many lines it takes.
pub fn statements(body: &Body) -> Vec<Range<usize>> {
    let logs = |&position: &usize| {
        calls_logger(body, position)
            && descriptor::return_type(body.member(position).descriptor) == b"V"
            && !body.calls(position, "<init>")
    };
    let calls: Vec<usize> = (0..body.len()).filter(logs).collect();
    if calls.is_empty() {
        return vec![];
    }
    let depths = stack_depths(&body.code, &body.class.pool);
    calls
        .into_iter()
        .filter_map(|call| Some(depths[..=call].iter().rposition(|&depth| depth == Some(0))?..call + 1))
        .collect()
}
