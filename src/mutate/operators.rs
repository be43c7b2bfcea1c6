//! The mutation operators, under Pitest's names.

use anyhow::Result;

use super::{Body, Infection, Mutation, Step, returns};
use crate::classfile::op::*;
use crate::classfile::{Insn, Operand, descriptor, text};
use crate::exit::bad_input;

pub struct Operator {
    pub name: &'static str,
    /// Below `org.pitest.mutationtest.engine.gregor.mutators`.
    pub pitest_class: &'static str,
    apply: fn(&Body, usize) -> Option<Mutation>,
}

impl Operator {
    pub fn mutate(&self, body: &Body, site: usize) -> Option<Mutation> {
        (self.apply)(body, site)
    }
}

const fn operator(
    name: &'static str,
    pitest_class: &'static str,
    apply: fn(&Body, usize) -> Option<Mutation>,
) -> Operator {
    Operator { name, pitest_class, apply }
}

pub static OPERATORS: [Operator; 11] = [
    operator("CONDITIONALS_BOUNDARY", "ConditionalsBoundaryMutator", move_boundary),
    operator("NEGATE_CONDITIONALS", "NegateConditionalsMutator", negate_conditional),
    operator("INCREMENTS", "IncrementsMutator", negate_increment),
    operator("INVERT_NEGS", "InvertNegsMutator", remove_negation),
    operator("MATH", "MathMutator", replace_arithmetic),
    operator("VOID_METHOD_CALLS", "VoidMethodCallMutator", remove_void_call),
    operator("TRUE_RETURNS", "returns.BooleanTrueReturnValsMutator", returns::always_true),
    operator("FALSE_RETURNS", "returns.BooleanFalseReturnValsMutator", returns::always_false),
    operator("PRIMITIVE_RETURNS", "returns.PrimitiveReturnsMutator", returns::zero),
    operator("EMPTY_RETURNS", "returns.EmptyObjectReturnValsMutator", returns::empty),
    operator("NULL_RETURNS", "returns.NullReturnValsMutator", returns::null),
];

/// The operators named, less those named with a minus sign. With only the latter, all the others.
pub(super) fn select(names: &[String]) -> Result<Vec<&'static Operator>> {
    let covers = |name: &str, operator: &Operator| {
        name.eq_ignore_ascii_case(operator.name)
            || name.eq_ignore_ascii_case("RETURNS") && operator.name.ends_with("_RETURNS")
    };
    let removed: Vec<&str> = names.iter().filter_map(|name| name.strip_prefix('-')).collect();
    let added: Vec<&str> = names.iter().map(String::as_str).filter(|name| !name.starts_with('-')).collect();
    if let Some(unknown) =
        added.iter().chain(&removed).find(|name| !OPERATORS.iter().any(|operator| covers(name, operator)))
    {
        let known: Vec<&str> = OPERATORS.iter().map(|operator| operator.name).collect();
        return Err(bad_input!(
            "there is no operator {unknown}. Choose from {}, or the group RETURNS.",
            known.join(", ")
        ));
    }
    let named = |names: &[&str], operator: &Operator| names.iter().any(|name| covers(name, operator));
    Ok(OPERATORS
        .iter()
        .filter(|operator| (added.is_empty() || named(&added, operator)) && !named(&removed, operator))
        .collect())
}

fn swap_opcode(body: &Body, site: usize, op: u8, infection: Infection, description: impl Into<String>) -> Mutation {
    let replacement = vec![Step::Insn(Insn::new(op, body.code.insns[site].operand.clone()))];
    Mutation { replacement, infection, description: description.into() }
}

fn move_boundary(body: &Body, site: usize) -> Option<Mutation> {
    let op = match body.op(site) {
        op @ (IFLT | IF_ICMPLT) => op + (IFLE - IFLT),
        op @ (IFLE | IF_ICMPLE) => op - (IFLE - IFLT),
        op @ (IFGE | IF_ICMPGE) => op + (IFGT - IFGE),
        op @ (IFGT | IF_ICMPGT) => op - (IFGT - IFGE),
        _ => return None,
    };
    Some(swap_opcode(body, site, op, Infection::OperandsEqual, "changed conditional boundary"))
}

fn negate_conditional(body: &Body, site: usize) -> Option<Mutation> {
    let op = body.op(site);
    is_conditional(op).then(|| swap_opcode(body, site, negated(op), Infection::OtherBranch, "negated conditional"))
}

fn negate_increment(body: &Body, site: usize) -> Option<Mutation> {
    let Operand::Increment { local, by } = body.code.insns[site].operand else { return None };
    let negated = by.checked_neg()?;
    Some(Mutation {
        replacement: vec![Step::Insn(Insn::new(IINC, Operand::Increment { local, by: negated }))],
        infection: Infection::Always,
        description: format!("Changed increment from {by} to {negated}"),
    })
}

fn remove_negation(body: &Body, site: usize) -> Option<Mutation> {
    let infection = match body.op(site) {
        INEG => Infection::ValueIsNot(b"I", vec![Step::op(ICONST_0)]),
        LNEG => Infection::ValueIsNot(b"J", vec![Step::op(LCONST_0)]),
        // Even zero changes its sign.
        FNEG | DNEG => Infection::Always,
        _ => return None,
    };
    Some(swap_opcode(body, site, NOP, infection, "removed negation"))
}

fn replace_arithmetic(body: &Body, site: usize) -> Option<Mutation> {
    let op = body.op(site);
    // Opcodes come in families, one member per type; `family` is the member for int.
    let family = match op {
        IADD..=DREM => op - (op - IADD) % 4,
        ISHL..=LXOR => op - (op - ISHL) % 2,
        _ => return None,
    };
    let (other_family, change) = match family {
        IADD => (ISUB, "addition with subtraction"),
        ISUB => (IADD, "subtraction with addition"),
        IMUL => (IDIV, "multiplication with division"),
        IDIV => (IMUL, "division with multiplication"),
        IREM => (IMUL, "modulus with multiplication"),
        IAND => (IOR, "bitwise AND with OR"),
        IOR => (IAND, "bitwise OR with AND"),
        IXOR => (IAND, "XOR with AND"),
        ISHL => (ISHR, "Shift Left with Shift Right"),
        ISHR => (ISHL, "Shift Right with Shift Left"),
        _ => (ISHL, "Unsigned Shift Right with Shift Left"),
    };
    let type_name = if op <= DREM { ["integer ", "long ", "float ", "double "][usize::from(op - family)] } else { "" };
    let other = other_family + (op - family);
    Some(swap_opcode(body, site, other, Infection::OtherResultFrom(other), format!("Replaced {type_name}{change}")))
}

fn remove_void_call(body: &Body, site: usize) -> Option<Mutation> {
    if !body.is_call(site) {
        return None;
    }
    let callee = body.member(site);
    if callee.name == b"<init>" || descriptor::return_type(callee.descriptor) != b"V" {
        return None;
    }
    let receiver = (body.op(site) != INVOKESTATIC).then_some(POP);
    let arguments = descriptor::parameters(callee.descriptor).map(returns::pop);
    let mut replacement: Vec<Step> = receiver.into_iter().chain(arguments).map(Step::op).collect();
    // The `nop` keeps a protected range from becoming empty.
    replacement.insert(0, Step::op(NOP));
    replacement.reverse();
    let description = format!("removed call to {}::{}", text(callee.owner), text(callee.name));
    Some(Mutation { replacement, infection: Infection::CallHasEffect, description })
}
