//! The operators that know particular classes of the JDK.

use super::calls;
use crate::classfile::op::*;
use crate::classfile::text;
use crate::mutate::{Body, Infection, Mutation, Step};

/// Each with the descriptor of its `anyMatch`.
const STREAMS: [(&str, &str); 4] = [
    ("java/util/stream/Stream", "(Ljava/util/function/Predicate;)Z"),
    ("java/util/stream/IntStream", "(Ljava/util/function/IntPredicate;)Z"),
    ("java/util/stream/LongStream", "(Ljava/util/function/LongPredicate;)Z"),
    ("java/util/stream/DoubleStream", "(Ljava/util/function/DoublePredicate;)Z"),
];

pub(super) fn remove_stage(body: &Body, site: usize) -> Option<Mutation> {
    let callee = body.is_call(site).then(|| body.member(site))?;
    let is_stage = matches!(callee.name, b"filter" | b"distinct" | b"sorted" | b"limit" | b"skip")
        && (callee.owner == b"java/util/Optional" || STREAMS.iter().any(|stream| stream.0.as_bytes() == callee.owner));
    if is_stage { calls::skip(body, site, |callee| format!("removed stage {callee}")) } else { None }
}

pub(super) fn swap_match(body: &Body, site: usize) -> Option<Mutation> {
    let callee = (body.op(site) == INVOKEINTERFACE).then(|| body.member(site))?;
    let name = match callee.name {
        b"anyMatch" => "allMatch",
        b"allMatch" => "anyMatch",
        _ => return None,
    };
    let &(owner, descriptor) = STREAMS.iter().find(|stream| stream.0.as_bytes() == callee.owner)?;
    let call = Step::Call { op: INVOKEINTERFACE, owner, name, descriptor, on_interface: true };
    Some(Mutation::new(vec![call], Infection::Always, format!("replaced {} with {name}", text(callee.name))))
}

/// A descriptor, and the methods that have it, each with its replacement.
type Swaps = (&'static str, &'static [(&'static str, &'static str)]);

const OPPOSITES: &[(&str, &str)] = &[
    ("add", "subtract"),
    ("subtract", "add"),
    ("multiply", "divide"),
    ("divide", "multiply"),
    ("remainder", "multiply"),
    ("max", "min"),
    ("min", "max"),
];

pub(super) fn big_decimal(body: &Body, site: usize) -> Option<Mutation> {
    const SWAPS: [Swaps; 2] = [
        ("(Ljava/math/BigDecimal;)Ljava/math/BigDecimal;", OPPOSITES),
        ("()Ljava/math/BigDecimal;", &[("negate", "plus"), ("plus", "negate"), ("abs", "negate")]),
    ];
    swap_method(body, site, "java/math/BigDecimal", &SWAPS)
}

pub(super) fn big_integer(body: &Body, site: usize) -> Option<Mutation> {
    const BINARY: &str = "(Ljava/math/BigInteger;)Ljava/math/BigInteger;";
    const WITH_INT: &str = "(I)Ljava/math/BigInteger;";
    const SWAPS: [Swaps; 5] = [
        (BINARY, OPPOSITES),
        (BINARY, &[("mod", "multiply"), ("and", "or"), ("or", "and"), ("xor", "and"), ("andNot", "and")]),
        (WITH_INT, &[("shiftLeft", "shiftRight"), ("shiftRight", "shiftLeft")]),
        (WITH_INT, &[("setBit", "clearBit"), ("clearBit", "setBit"), ("flipBit", "setBit")]),
        ("()Ljava/math/BigInteger;", &[("negate", "not"), ("not", "negate"), ("abs", "negate")]),
    ];
    swap_method(body, site, "java/math/BigInteger", &SWAPS)
}

/// In a call, or in a method reference.
fn swap_method(body: &Body, site: usize, owner: &'static str, swaps: &[Swaps]) -> Option<Mutation> {
    let callee = match body.op(site) {
        INVOKEVIRTUAL => body.member(site),
        INVOKEDYNAMIC => body.referenced_method(site)?,
        _ => return None,
    };
    let fitting =
        swaps.iter().filter(|swaps| callee.owner == owner.as_bytes() && callee.descriptor == swaps.0.as_bytes());
    let (descriptor, &(old, name)) = fitting
        .flat_map(|&(descriptor, names)| names.iter().map(move |names| (descriptor, names)))
        .find(|(_, names)| names.0.as_bytes() == callee.name)?;
    let step = match body.op(site) {
        INVOKEVIRTUAL => Step::Call { op: INVOKEVIRTUAL, owner, name, descriptor, on_interface: false },
        _ => Step::ReferenceTo { owner, name, descriptor },
    };
    let class = owner.trim_start_matches("java/math/");
    Some(Mutation::new(vec![step], Infection::Always, format!("Replaced {class}#{old} with {class}#{name}.")))
}
