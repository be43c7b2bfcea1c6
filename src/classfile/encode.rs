//! Lays a method body out as bytes, widening the jumps that no longer reach.

use std::fmt;

use anyhow::{Result, ensure};

use super::op::{GOTO, GOTO_W, JSR, JSR_W, negated};
use super::{ClassFile, Code, Editor, Insn, Operand, typing};
use crate::bytes::Put;

/// An edit outgrew the 64 KB of a method, or the constant pool.
#[derive(Debug)]
pub struct TooLarge;

impl fmt::Display for TooLarge {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("the method or its class is at the JVM's size limit")
    }
}

impl std::error::Error for TooLarge {}

pub(super) fn encode(class: &mut ClassFile, method: usize, mut code: Code) -> Result<Vec<u8>> {
    let offsets = loop {
        let offsets = lay_out(&code)?;
        let too_far = |position: usize| match code.insns[position] {
            Insn { op: GOTO_W | JSR_W, .. } => false,
            Insn { operand: Operand::Target(target), .. } => {
                i16::try_from(offsets[target] as isize - offsets[position] as isize).is_err()
            }
            _ => false,
        };
        if !(0..code.insns.len()).any(too_far) {
            break offsets;
        }
        code = widen(&code, too_far);
    };
    typing::add_missing_frames(class, method, &mut code)?;

    let mut bytes = Vec::with_capacity(offsets[code.insns.len()]);
    for insn in std::mem::take(&mut code.insns) {
        insn.write(&mut bytes, |target| offsets[target]);
    }
    code.relocate(|position, _| offsets[position]);
    let mut out = Vec::new();
    out.u16(code.max_stack);
    out.u16(code.max_locals);
    out.blob(&bytes);
    code.write_tables(&mut out);
    Ok(out)
}

/// The byte offset of each instruction, and of the end.
fn lay_out(code: &Code) -> Result<Vec<usize>> {
    let mut draft = Vec::new();
    let mut offsets = vec![0];
    for insn in &code.insns {
        insn.write(&mut draft, |_| 0);
        offsets.push(draft.len());
    }
    ensure!(draft.len() <= 0xFFFF, TooLarge);
    Ok(offsets)
}

fn widen(code: &Code, too_far: impl Fn(usize) -> bool) -> Code {
    let mut editor = Editor::new(code);
    for (position, insn) in code.insns.iter().enumerate() {
        editor.begin(position);
        match insn.op {
            _ if !too_far(position) => editor.keep(),
            GOTO => editor.push(Insn::new(GOTO_W, insn.operand.clone())),
            JSR => editor.push(Insn::new(JSR_W, insn.operand.clone())),
            conditional => {
                editor.push(Insn::new(negated(conditional), Operand::Target(position + 1)));
                editor.push(Insn::new(GOTO_W, insn.operand.clone()));
            }
        }
    }
    editor.finish()
}
