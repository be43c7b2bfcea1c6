//! The operators that change arithmetic, bitwise and shift operations.

use crate::classfile::descriptor::NUMERIC;
use crate::classfile::op::*;
use crate::mutate::{Body, Infection, Mutation, Step};

const ARITHMETIC: [u8; 5] = [IADD, ISUB, IMUL, IDIV, IREM];
const BITWISE: [u8; 3] = [IAND, IOR, IXOR];
const SHIFTS: [u8; 3] = [ISHL, ISHR, IUSHR];

fn word(family: u8) -> &'static str {
    match family {
        IADD => "addition",
        ISUB => "subtraction",
        IMUL => "multiplication",
        IDIV => "division",
        IREM => "modulus",
        IAND => "bitwise AND",
        IOR => "bitwise OR",
        IXOR => "XOR",
        ISHL => "Shift Left",
        ISHR => "Shift Right",
        _ => "Unsigned Shift Right",
    }
}

fn title(family: u8, kind: u8) -> String {
    let type_name = if family <= IREM { ["integer ", "long ", "float ", "double "][usize::from(kind)] } else { "" };
    [type_name, word(family)].concat()
}

fn replace((family, kind): (u8, u8), other: u8) -> Mutation {
    // Pitest says "bitwise" only once.
    let description =
        ["Replaced ", &title(family, kind), " with ", word(other).trim_start_matches("bitwise ")].concat();
    Mutation::new(vec![Step::op(other + kind)], Infection::OtherResult, description)
}

/// Kotlin writes `!flag` as `flag ^ 1`.
pub(super) fn is_boolean_not(body: &Body, site: usize) -> bool {
    site > 0 && body.matches(site - 1, &[ICONST_1, IXOR]) && body.pushed_type(site) == b"Z"
}

pub(super) fn opposite(body: &Body, site: usize) -> Option<Mutation> {
    let operation = binary(body.op(site))?;
    let other = match operation.0 {
        IADD => ISUB,
        ISUB => IADD,
        IMUL => IDIV,
        IDIV | IREM => IMUL,
        IAND => IOR,
        IOR | IXOR => IAND,
        ISHL => ISHR,
        _ => ISHL,
    };
    Some(replace(operation, other))
}

pub(super) fn traditional(body: &Body, site: usize) -> Option<Mutation> {
    let operation = binary(body.op(site)).filter(|_| !is_boolean_not(body, site))?;
    match operation.0 {
        IREM => Some(replace(operation, IDIV)),
        IOR => Some(replace(operation, IXOR)),
        IUSHR => Some(replace(operation, ISHR)),
        _ => opposite(body, site),
    }
}

fn every_other(body: &Body, site: usize, families: &[u8]) -> Option<Vec<Mutation>> {
    let operation = binary(body.op(site)).filter(|operation| families.contains(&operation.0))?;
    let others = families.iter().filter(|&&other| other != operation.0);
    Some(others.map(|&other| replace(operation, other).variant(other)).collect())
}

pub(super) fn every_arithmetic(body: &Body, site: usize) -> Option<Vec<Mutation>> {
    every_other(body, site, &ARITHMETIC)
}

pub(super) fn every_bitwise(body: &Body, site: usize) -> Option<Vec<Mutation>> {
    every_other(body, site, &BITWISE).or_else(|| every_other(body, site, &SHIFTS))
}

pub(super) fn each_operand(body: &Body, site: usize) -> Option<Vec<Mutation>> {
    let (family, kind) = binary(body.op(site))?;
    let keep = |ops: &[u8], which: &str| {
        let description = format!("Replaced {} with its {which} operand", title(family, kind));
        Mutation::new(ops.iter().copied().map(Step::op).collect(), Infection::OtherResult, description)
    };
    Some(match kind % 2 {
        // A shift's distance is no stand-in for its result.
        _ if SHIFTS.contains(&family) => vec![keep(&[POP], "first")],
        0 => vec![keep(&[POP], "first"), keep(&[SWAP, POP], "second").variant(1)],
        _ => vec![keep(&[POP2], "first"), keep(&[DUP2_X2, POP2, POP2], "second").variant(1)],
    })
}

pub(super) fn remove_negation(body: &Body, site: usize) -> Option<Mutation> {
    let infection = match body.op(site) {
        op @ (INEG | LNEG) => {
            let value = NUMERIC[usize::from(op - INEG)];
            Infection::ValueIsNot(value, vec![Step::zero(value)])
        }
        // Even zero changes its sign.
        FNEG | DNEG => Infection::Always,
        _ => return None,
    };
    Some(Mutation::new(vec![Step::op(NOP)], infection, "removed negation"))
}
