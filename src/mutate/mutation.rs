//! What an operator says about one instruction. Probes, switches and plain mutants derive from it.

use crate::classfile::op::*;
use crate::classfile::{Constant, Insn, Operand, descriptor};

pub struct Mutation {
    /// Takes and leaves the same operands as the instruction it replaces.
    pub replacement: Vec<Step>,
    /// Other instructions that change with it, each with its replacement.
    pub further: Vec<(usize, Vec<Step>)>,
    pub infection: Infection,
    pub description: String,
    /// Tells apart an operator's mutations of one instruction, and is part of their ids.
    pub variant: i32,
}

/// An instruction whose constants the class's pool need not hold yet.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Insn(Insn),
    /// A number.
    Load(Constant<'static>),
    String(&'static str),
    Call {
        op: u8,
        owner: &'static str,
        name: &'static str,
        descriptor: &'static str,
        on_interface: bool,
    },
    /// A load or store of a local beyond the method's own.
    Scratch(u8, u16),
    /// The method reference that is being replaced, to this instance method.
    ReferenceTo {
        owner: &'static str,
        name: &'static str,
        descriptor: &'static str,
    },
    /// Sends this key to the default of the switch that is being replaced. The switch itself follows.
    WithoutCase(i32),
}

/// How two operands can compare, as bits. References that are not the same count as either order.
pub mod order {
    pub const LESS: u8 = 1;
    pub const EQUAL: u8 = 2;
    pub const GREATER: u8 = 4;
    pub const ANY: u8 = LESS | EQUAL | GREATER;
}

/// When the replacement behaves differently from the original.
#[derive(Clone, Debug, PartialEq)]
pub enum Infection {
    Always,
    /// Always; and the way that the original jump goes shows whether it guards run-once code.
    OtherBranch,
    /// When the operands of a jump compare in one of these [`order`]s.
    OperandsAre(u8),
    /// When a switch has this key.
    KeyIs(i32),
    /// When the replacement of this arithmetic gives another result, or either one throws.
    OtherResult,
    /// When the value on the stack, of this descriptor, is not what the steps push.
    ValueIsNot(&'static [u8], Vec<Step>),
    /// The same, for the value that the instruction leaves.
    ResultIsNot(&'static [u8], Vec<Step>),
    /// When the two values that the steps push, of this descriptor, differ.
    Differ(&'static [u8], Vec<Step>),
    /// When the call has any effect, throwing included, or gives anything but zero or null.
    CallHasEffect,
}

impl Mutation {
    pub(super) fn new(replacement: Vec<Step>, infection: Infection, description: impl Into<String>) -> Self {
        Self { replacement, further: Vec::new(), infection, description: description.into(), variant: 0 }
    }

    pub(super) fn variant(self, variant: impl Into<i32>) -> Self {
        Self { variant: variant.into(), ..self }
    }
}

impl Step {
    pub const fn op(op: u8) -> Self {
        Self::Insn(Insn::plain(op))
    }

    pub const fn jump(op: u8, target: usize) -> Self {
        Self::Insn(Insn::new(op, Operand::Target(target)))
    }

    pub const fn local(op: u8, local: u16) -> Self {
        Self::Insn(Insn::new(op, Operand::Local(local)))
    }

    /// Of a class's static method.
    pub const fn call(owner: &'static str, name: &'static str, descriptor: &'static str) -> Self {
        Self::Call { op: INVOKESTATIC, owner, name, descriptor, on_interface: false }
    }

    /// Drops a value of this type.
    pub fn pop(field: &[u8]) -> Self {
        Self::op(if descriptor::words(field) == 2 { POP2 } else { POP })
    }

    /// Pushes zero, false or null.
    pub fn zero(field: &[u8]) -> Self {
        Self::op([ICONST_0, LCONST_0, FCONST_0, DCONST_0, ACONST_NULL][usize::from(descriptor::kind(field))])
    }
}
