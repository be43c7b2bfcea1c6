//! The operators that act on entry to a method.

use super::returns;
use crate::classfile::descriptor;
use crate::classfile::op::*;
use crate::mutate::{Body, Infection, Mutation, Number, Step};

/// Initialisers must run, and a lambda's parameters include the variables that it captures.
fn is_ordinary(body: &Body) -> bool {
    !body.method.name.starts_with(b"<") && !body.is_lambda() && !body.is_kotlin_lambda()
}

pub(super) fn nullify_parameters(body: &Body, _: usize) -> Option<Vec<Mutation>> {
    let is_declared_object = |&(local, parameter): &(u16, &[u8])| {
        parameter.len() > 1 && !body.variable_name(local, 0).is_some_and(|name| name.starts_with(b"$"))
    };
    let nullify = |(local, _): (u16, &[u8])| {
        let infection = Infection::Differ(b"L", vec![Step::local(ALOAD, local), Step::op(ACONST_NULL)]);
        let description = format!("replaced parameter {} of {} with null", body.variable_title(local, 0), body.title());
        Mutation::new(vec![Step::op(ACONST_NULL), Step::local(ASTORE, local)], infection, description).variant(local)
    };
    is_ordinary(body).then(|| body.parameters().filter(is_declared_object).map(nullify).collect())
}

pub(super) fn replace_body(body: &Body, _: usize) -> Option<Vec<Mutation>> {
    if !is_ordinary(body) || body.is_accessor() || body.op(0) == RETURN {
        return None;
    }
    let returned = descriptor::return_type(body.method.descriptor);
    let number = |number: Number| (vec![number.push()], number.to_string());
    let named = |step: Step, name: &str| (vec![step], name.to_owned());
    let values = match returned {
        b"V" => vec![(vec![], String::new())],
        b"Z" => vec![named(Step::op(ICONST_0), "false"), named(Step::op(ICONST_1), "true")],
        b"Ljava/lang/Boolean;" => vec![(returns::boxed(false), "false".into()), (returns::boxed(true), "true".into())],
        b"C" => vec![named(Number::Int(32).push(), "' '"), named(Number::Int(65).push(), "'A'")],
        b"Ljava/lang/String;" => vec![named(Step::String(""), "\"\""), named(Step::String("A"), "\"A\"")],
        [_] => vec![number(Number::of(returned, 0)), number(Number::of(returned, 1))],
        _ => match returns::empty_value(body, returned) {
            Some((steps, change)) => vec![(steps, change.rsplit(' ').next()?.to_owned())],
            None => vec![named(Step::op(ACONST_NULL), "null")],
        },
    };
    let mutation = |(variant, (value, name)): (i32, (Vec<Step>, String))| {
        let (op, description) = match returned {
            b"V" => (RETURN, format!("removed the body of {}", body.title())),
            _ => (
                IRETURN + descriptor::kind(returned),
                format!("replaced the body of {} with return {name}", body.title()),
            ),
        };
        // The jump is never taken. It keeps the old body reachable for the verifier.
        let replacement = [vec![Step::op(ICONST_0), Step::jump(IFNE, 0)], value, vec![Step::op(op)]].concat();
        Mutation::new(replacement, Infection::Always, description).variant(variant)
    };
    Some((0..).zip(values).map(mutation).collect())
}
