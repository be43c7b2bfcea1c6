//! What an operator says about one instruction. Probes, switches and plain mutants derive from it.

use crate::classfile::Insn;

pub struct Mutation {
    /// Takes and leaves the same operands as the instruction it replaces.
    pub replacement: Vec<Step>,
    pub infection: Infection,
    pub description: String,
}

/// An instruction that does not depend on any class's constant pool.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Insn(Insn),
    EmptyString,
    CallStatic { owner: &'static str, name: &'static str, descriptor: &'static str, on_interface: bool },
}

/// When the replacement behaves differently from the original.
#[derive(Clone, Debug, PartialEq)]
pub enum Infection {
    Always,
    /// Always; and the way that the original jump goes shows whether it guards run-once code.
    OtherBranch,
    /// When the operands of an ordered comparison are equal.
    OperandsEqual,
    /// When this arithmetic opcode gives another result, or either one throws.
    OtherResultFrom(u8),
    /// When the value on the stack, of this descriptor, is not what the steps push.
    ValueIsNot(&'static [u8], Vec<Step>),
    /// When the call has any effect, throwing included.
    CallHasEffect,
}

impl Step {
    pub const fn op(op: u8) -> Self {
        Self::Insn(Insn::plain(op))
    }

    pub const fn call(owner: &'static str, name: &'static str, descriptor: &'static str) -> Self {
        Self::CallStatic { owner, name, descriptor, on_interface: false }
    }
}
