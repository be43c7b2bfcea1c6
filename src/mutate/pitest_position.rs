//! Where Pitest says an instruction is, so that its reports and ours can be laid side by side.

use crate::classfile::{Code, op};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PitestPosition {
    /// From 1, in ASM's list of nodes: labels, line entries and frames count as instructions do.
    pub index: u32,
    pub block: u32,
}

pub fn of_each_instruction(code: &Code) -> Vec<PitestPosition> {
    let mut nodes_before: Vec<u32> = code.referenced_positions().into_iter().map(u32::from).collect();
    code.line_starts()
        .map(|line| line.0)
        .chain(code.frame_positions())
        .for_each(|position| nodes_before[position] += 1);

    let mut starts_block = vec![false; code.insns.len() + 1];
    code.jump_targets().for_each(|target| starts_block[target] = true);
    for (position, insn) in code.insns.iter().enumerate() {
        let is_call = matches!(insn.op, op::INVOKEVIRTUAL..=op::INVOKEINTERFACE);
        starts_block[position + 1] |= is_call || insn.targets().next().is_some() || !op::falls_through(insn.op);
    }

    let mut current = PitestPosition { index: 0, block: 0 };
    let advance = |position: usize| {
        current.index += nodes_before[position] + 1;
        current.block += u32::from(position > 0 && starts_block[position]);
        current
    };
    (0..code.insns.len()).map(advance).collect()
}
