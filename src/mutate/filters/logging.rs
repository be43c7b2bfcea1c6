//! Logging calls with their arguments, and the guards in front of them.

use super::Found;
use crate::classfile::{descriptor, op};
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
    let emitters = [&b"Logger"[..], b"/Log", b"/Category", b"LoggingEventBuilder", b"LogBuilder"];
    is_in_logging_package(class) && emitters.iter().any(|name| class.ends_with(name))
}

fn is_in_logging_package(class: &[u8]) -> bool {
    PACKAGES.iter().any(|package| class.starts_with(package))
}

fn calls_logger(body: &Body, position: usize) -> bool {
    body.is_call(position) && is_logger(body.member(position).owner)
}

pub(super) fn guard(body: &Body, at: usize) -> Found {
    let asks = op::is_conditional(body.op(at + 1)) && calls_logger(body, at) && body.member(at).name.starts_with(b"is");
    asks.then(|| vec![at, at + 1])
}

/// A void call to a logger, or the call that gets one, with its arguments, however many lines they take.
pub(super) fn statement(body: &Body, at: usize) -> Found {
    let callee = body.member(at);
    let found = is_in_logging_package(callee.owner)
        && match descriptor::return_type(callee.descriptor) {
            b"V" => is_logger(callee.owner) && callee.name != b"<init>",
            result => callee.name.starts_with(b"getLog") && descriptor::class_name(result).is_some_and(is_logger),
        };
    Some((found.then(|| body.operands_start(at))??..=at).collect())
}
