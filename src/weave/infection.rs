//! The probes that tell whether a mutant would have behaved differently.
//!
//! A probe has no branch, never throws and never calls the user's code.

use anyhow::{Context, Result};

use super::Emitter;
use super::probes::Probe;
use crate::classfile::descriptor::{NUMERIC, kind, on_stack, return_type, words};
use crate::classfile::op::*;
use crate::mutate::{Edit, Infection, Number, Step, order};

/// By [`kind`]: two values, and a counter.
const COMPARISONS: [&str; 5] = ["(III)V", "(JJI)V", "(FFI)V", "(DDI)V", "(Ljava/lang/Object;Ljava/lang/Object;I)V"];
const OBJECT: &[u8] = b"Ljava/lang/Object;";

/// Emits the test of the operands that are on the stack, and leaves them there.
pub(super) fn before(emitter: &mut Emitter, edit: &Edit, signal: usize) -> Result<Probe> {
    let op = emitter.body.op(emitter.editor.current());
    match &edit.infection {
        Infection::Always | Infection::OtherBranch | Infection::CallHasEffect => return Ok(Probe::WhenReached),
        Infection::ResultIsNot(..) => {}
        &Infection::OperandsAre(orders) => compare_operands(emitter, op, orders, signal)?,
        &Infection::KeyIs(key) => compare_top(emitter, b"I", &[Number::Int(key).push()], "countIfSame", signal)?,
        Infection::ValueIsNot(value, other) => {
            compare_top(emitter, value, other, "countIfDifferent", signal)?;
            if is_return(op) {
                return Ok(Probe::WhenResultDiffers);
            }
        }
        Infection::Differ(value, both) => {
            emitter.steps(both)?;
            compare(emitter, value, "countIfDifferent", signal)?;
        }
        Infection::OtherResult => compare_results(emitter, op, &edit.replacement, signal)?,
    }
    Ok(Probe::WhenSignalled)
}

/// Emits what must follow the original instruction.
pub(super) fn after(emitter: &mut Emitter, infection: &Infection, probe: Probe, signal: usize) -> Result<()> {
    match infection {
        Infection::OtherBranch => emitter.call_with(signal, "count", "(I)V"),
        Infection::ResultIsNot(value, other) => compare_top(emitter, value, other, "countIfDifferent", signal),
        _ if probe == Probe::UnlessSignalled => {
            match return_type(emitter.body.member(emitter.editor.current()).descriptor) {
                b"V" => emitter.call_with(signal, "count", "(I)V"),
                result => compare_top(emitter, on_stack(result), &[Step::zero(result)], "countIfSame", signal),
            }
        }
        _ => Ok(()),
    }
}

fn compare(emitter: &mut Emitter, value: &[u8], counts: &'static str, signal: usize) -> Result<()> {
    emitter.call_with(signal, counts, COMPARISONS[usize::from(kind(value))])
}

fn compare_top(emitter: &mut Emitter, value: &[u8], other: &[Step], counts: &'static str, signal: usize) -> Result<()> {
    emitter.op(if words(value) == 2 { DUP2 } else { DUP });
    emitter.steps(other)?;
    compare(emitter, value, counts, signal)
}

fn compare_operands(emitter: &mut Emitter, op: u8, orders: u8, signal: usize) -> Result<()> {
    let copy: &[u8] = match op {
        IFEQ..=IFLE => &[DUP, ICONST_0],
        IFNULL | IFNONNULL => &[DUP, ACONST_NULL],
        _ => &[DUP2],
    };
    copy.iter().for_each(|&op| emitter.op(op));
    let value = if op <= IF_ICMPLE { b"I" } else { OBJECT };
    if orders == order::EQUAL {
        compare(emitter, value, "countIfSame", signal)
    } else if orders == order::LESS | order::GREATER {
        compare(emitter, value, "countIfDifferent", signal)
    } else {
        emitter.int(orders.into())?;
        emitter.call_with(signal, "countIfOrdered", "(IIII)V")
    }
}

fn compare_results(emitter: &mut Emitter, op: u8, replacement: &[Step], signal: usize) -> Result<()> {
    let (family, left) = binary(op).context("only arithmetic has another result")?;
    let right = if (ISHL..=IUSHR).contains(&family) { 0 } else { left };
    let load_operands = [Step::Scratch(ILOAD + left, 0), Step::Scratch(ILOAD + right, 2)];
    emitter.steps(&[Step::Scratch(ISTORE + right, 2), Step::Scratch(ISTORE + left, 0)])?;
    for steps in [&[Step::op(op)], replacement] {
        emitter.steps(&load_operands)?;
        match steps {
            [Step::Insn(insn)] if matches!(insn.op, IDIV | IREM) => {
                emitter.call_with(signal, "safeDivisor", "(II)I")?;
            }
            [Step::Insn(insn)] if matches!(insn.op, LDIV | LREM) => {
                emitter.call_with(signal, "safeDivisor", "(JI)J")?;
            }
            _ => {}
        }
        emitter.steps(steps)?;
    }
    compare(emitter, NUMERIC[usize::from(left)], "countIfDifferent", signal)?;
    emitter.steps(&load_operands)
}
