//! The operators that replace a returned value with a constant. The expression is still evaluated.

use crate::classfile::descriptor;
use crate::classfile::op::*;
use crate::mutate::{Body, Infection, Mutation, Step};

const REFERENCE: &[u8] = b"Ljava/lang/Object;";
const BOOLEAN: &[u8] = b"Ljava/lang/Boolean;";

fn returned_type<'c>(body: &Body<'c>, site: usize) -> Option<&'c [u8]> {
    matches!(body.op(site), IRETURN..=ARETURN).then(|| descriptor::return_type(body.method.descriptor))
}

fn return_constant(body: &Body, site: usize, constant: Vec<Step>, change: &str) -> Mutation {
    let op = body.op(site);
    let value = [b"I", b"J", b"F", b"D", REFERENCE][usize::from(op - IRETURN)];
    let replacement = [&[Step::pop(value)], &constant[..], &[Step::op(op)]].concat();
    Mutation::new(
        replacement,
        Infection::ValueIsNot(value, constant),
        ["replaced ", change, " for ", &body.title()].concat(),
    )
}

pub(super) fn boxed(value: bool) -> Vec<Step> {
    vec![Step::op(ICONST_0 + u8::from(value)), Step::call("java/lang/Boolean", "valueOf", "(Z)Ljava/lang/Boolean;")]
}

fn boolean(body: &Body, site: usize, value: bool, change: &str, boxed_change: &str) -> Option<Mutation> {
    match returned_type(body, site)? {
        b"Z" => Some(return_constant(body, site, vec![Step::op(ICONST_0 + u8::from(value))], change)),
        BOOLEAN => Some(return_constant(body, site, boxed(value), boxed_change)),
        _ => None,
    }
}

pub(super) fn always_true(body: &Body, site: usize) -> Option<Mutation> {
    boolean(body, site, true, "boolean return with true", "Boolean return with True")
}

pub(super) fn always_false(body: &Body, site: usize) -> Option<Mutation> {
    boolean(body, site, false, "boolean return with false", "Boolean return with False")
}

pub(super) fn zero(body: &Body, site: usize) -> Option<Mutation> {
    let (constant, change) = match returned_type(body, site)? {
        b"B" => (ICONST_0, "byte return with 0"),
        b"S" => (ICONST_0, "short return with 0"),
        b"C" => (ICONST_0, "char return with 0"),
        b"I" => (ICONST_0, "int return with 0"),
        b"J" => (LCONST_0, "long return with 0"),
        b"F" => (FCONST_0, "float return with 0.0f"),
        b"D" => (DCONST_0, "double return with 0.0d"),
        _ => return None,
    };
    Some(return_constant(body, site, vec![Step::op(constant)], change))
}

pub(super) fn empty_value(body: &Body, returned: &[u8]) -> Option<(Vec<Step>, &'static str)> {
    let boxed = |zero, owner, descriptor| vec![Step::op(zero), Step::call(owner, "valueOf", descriptor)];
    let collection = |name, descriptor| vec![Step::call("java/util/Collections", name, descriptor)];
    Some(match descriptor::class_name(returned)? {
        b"java/lang/Integer" => {
            (boxed(ICONST_0, "java/lang/Integer", "(I)Ljava/lang/Integer;"), "Integer return value with 0")
        }
        b"java/lang/Short" => (boxed(ICONST_0, "java/lang/Short", "(S)Ljava/lang/Short;"), "Short return value with 0"),
        b"java/lang/Character" => {
            (boxed(ICONST_0, "java/lang/Character", "(C)Ljava/lang/Character;"), "Character return value with 0")
        }
        b"java/lang/Long" => (boxed(LCONST_0, "java/lang/Long", "(J)Ljava/lang/Long;"), "Long return value with 0L"),
        b"java/lang/Float" => (boxed(FCONST_0, "java/lang/Float", "(F)Ljava/lang/Float;"), "Float return value with 0"),
        b"java/lang/Double" => {
            (boxed(DCONST_0, "java/lang/Double", "(D)Ljava/lang/Double;"), "Double return value with 0")
        }
        b"java/lang/String" => (vec![Step::String("")], "return value with \"\""),
        b"java/util/Optional" => (
            vec![Step::call("java/util/Optional", "empty", "()Ljava/util/Optional;")],
            "return value with Optional.empty",
        ),
        // Older class files may not call a static method of an interface.
        b"java/util/stream/Stream" if body.class.major >= 52 => {
            let call = Step::Call {
                op: INVOKESTATIC,
                owner: "java/util/stream/Stream",
                name: "empty",
                descriptor: "()Ljava/util/stream/Stream;",
                on_interface: true,
            };
            (vec![call], "return value with Stream.empty")
        }
        b"java/util/List" | b"java/util/Collection" | b"java/lang/Iterable" => {
            (collection("emptyList", "()Ljava/util/List;"), "return value with Collections.emptyList")
        }
        b"java/util/Set" => (collection("emptySet", "()Ljava/util/Set;"), "return value with Collections.emptySet"),
        b"java/util/Map" => (collection("emptyMap", "()Ljava/util/Map;"), "return value with Collections.emptyMap"),
        _ => return None,
    })
}

pub(super) fn empty(body: &Body, site: usize) -> Option<Mutation> {
    let (constant, change) = empty_value(body, returned_type(body, site)?)?;
    Some(return_constant(body, site, constant, change))
}

pub(super) fn null(body: &Body, site: usize) -> Option<Mutation> {
    let returned = returned_type(body, site).filter(|_| body.op(site) == ARETURN)?;
    let never_null =
        || body.class.annotations(&body.method.attributes).iter().any(|annotation| annotation.ends_with(b"NotNull;"));
    let left_to_others = returned == BOOLEAN || empty_value(body, returned).is_some();
    if left_to_others || never_null() { None } else { any_null(body, site) }
}

pub(super) fn any_null(body: &Body, site: usize) -> Option<Mutation> {
    (body.op(site) == ARETURN)
        .then(|| return_constant(body, site, vec![Step::op(ACONST_NULL)], "return value with null"))
}
