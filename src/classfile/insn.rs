//! One instruction, and its encoding.

use anyhow::{Context, Result, bail, ensure};

use super::op::*;
use crate::bytes::{Put, Reader};

/// `iload_0` and `wide iload 0` are both `ILOAD` with `Local(0)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Insn {
    pub op: u8,
    pub operand: Operand,
}

/// Targets are positions in the instruction list, not byte offsets.
#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    None,
    Int(i16),
    Local(u16),
    Increment {
        local: u16,
        by: i16,
    },
    Pool(u16),
    /// `invokeinterface` and `multianewarray`.
    PoolAndCount(u16, u8),
    Target(usize),
    Switch(Box<Switch>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Switch {
    pub default: usize,
    pub cases: Vec<(i32, usize)>,
}

impl Insn {
    pub const fn new(op: u8, operand: Operand) -> Self {
        Self { op, operand }
    }

    pub const fn plain(op: u8) -> Self {
        Self::new(op, Operand::None)
    }

    pub fn local(&self) -> Option<u16> {
        match self.operand {
            Operand::Local(local) | Operand::Increment { local, .. } => Some(local),
            _ => None,
        }
    }

    /// Zero, which names no constant, for an instruction without a pool operand.
    pub fn pool_index(&self) -> u16 {
        match self.operand {
            Operand::Pool(index) | Operand::PoolAndCount(index, _) => index,
            _ => 0,
        }
    }

    pub fn targets(&self) -> impl Iterator<Item = usize> {
        let (first, cases) = match &self.operand {
            Operand::Target(target) => (Some(*target), &[][..]),
            Operand::Switch(switch) => (Some(switch.default), &switch.cases[..]),
            _ => (None, &[][..]),
        };
        first.into_iter().chain(cases.iter().map(|case| case.1))
    }

    pub(super) fn targets_mut(&mut self) -> impl Iterator<Item = &mut usize> {
        let (first, cases) = match &mut self.operand {
            Operand::Target(target) => (Some(target), &mut [][..]),
            Operand::Switch(switch) => (Some(&mut switch.default), &mut switch.cases[..]),
            _ => (None, &mut [][..]),
        };
        first.into_iter().chain(cases.iter_mut().map(|case| &mut case.1))
    }

    /// Reads the instruction at `offset`. Its targets are still byte offsets.
    pub(super) fn read(reader: &mut Reader, offset: usize) -> Result<Self> {
        let target = |delta: i32| offset.checked_add_signed(delta as isize).context("a jump leaves its method");
        let wide_target = |reader: &mut Reader| target(reader.u32()? as i32);
        let op = reader.u8()?;
        let operand = match op {
            ILOAD_0..=ALOAD_3 => return Ok(Self::short_form(ILOAD, op - ILOAD_0)),
            ISTORE_0..=ASTORE_3 => return Ok(Self::short_form(ISTORE, op - ISTORE_0)),
            WIDE => return Self::read_wide(reader),
            BIPUSH | NEWARRAY => Operand::Int((reader.u8()? as i8).into()),
            SIPUSH => Operand::Int(reader.u16()? as i16),
            LDC => Operand::Pool(reader.u8()?.into()),
            ILOAD..=ALOAD | ISTORE..=ASTORE | RET => Operand::Local(reader.u8()?.into()),
            IINC => Operand::Increment { local: reader.u8()?.into(), by: (reader.u8()? as i8).into() },
            LDC_W | LDC2_W | GETSTATIC..=INVOKESTATIC | NEW | ANEWARRAY | CHECKCAST | INSTANCEOF => {
                Operand::Pool(reader.u16()?)
            }
            INVOKEINTERFACE => Operand::PoolAndCount(reader.u16()?, reader.take(2)?[0]),
            INVOKEDYNAMIC => Operand::Pool((reader.u32()? >> 16) as u16),
            MULTIANEWARRAY => Operand::PoolAndCount(reader.u16()?, reader.u8()?),
            IFEQ..=JSR | IFNULL | IFNONNULL => Operand::Target(target((reader.u16()? as i16).into())?),
            GOTO_W | JSR_W => Operand::Target(wide_target(reader)?),
            TABLESWITCH | LOOKUPSWITCH => {
                reader.take(switch_padding(offset))?;
                let default = wide_target(reader)?;
                let cases = if op == TABLESWITCH {
                    let (low, high) = (reader.u32()? as i32, reader.u32()? as i32);
                    ensure!(low <= high, "a switch has no cases");
                    (low..=high).map(|key| Ok((key, wide_target(reader)?))).collect::<Result<_>>()?
                } else {
                    reader.list(|reader| Ok((reader.u32()? as i32, wide_target(reader)?)))?
                };
                Operand::Switch(Box::new(Switch { default, cases }))
            }
            202.. => bail!("it uses the unknown opcode {op}"),
            _ => Operand::None,
        };
        Ok(Self { op, operand })
    }

    fn short_form(family: u8, position: u8) -> Self {
        Self::new(family + position / 4, Operand::Local((position % 4).into()))
    }

    fn read_wide(reader: &mut Reader) -> Result<Self> {
        let (op, local) = (reader.u8()?, reader.u16()?);
        let operand = match op {
            IINC => Operand::Increment { local, by: reader.u16()? as i16 },
            ILOAD..=ALOAD | ISTORE..=ASTORE | RET => Operand::Local(local),
            _ => bail!("opcode {op} cannot be wide"),
        };
        Ok(Self { op, operand })
    }

    /// Appends the shortest encoding to `code`. `offset_of` maps a target to its byte offset.
    pub(super) fn write(&self, code: &mut Vec<u8>, offset_of: impl Fn(usize) -> usize) {
        let (op, offset) = (self.op, code.len());
        let delta = |target| offset_of(target).wrapping_sub(offset) as u32;
        match self.operand {
            Operand::None => code.u8(op),
            Operand::Int(value) if op != SIPUSH => code.raw(&[op, value as u8]),
            Operand::Int(value) => op_and_u16(code, op, value as u16),
            Operand::Local(local @ 0..4) if op != RET => {
                let (family, short) = if op <= ALOAD { (ILOAD, ILOAD_0) } else { (ISTORE, ISTORE_0) };
                code.u8(short + (op - family) * 4 + local as u8);
            }
            Operand::Local(local @ 0..256) => code.raw(&[op, local as u8]),
            Operand::Local(local) => {
                code.u8(WIDE);
                op_and_u16(code, op, local);
            }
            Operand::Increment { local: local @ 0..256, by: by @ -128..128 } => code.raw(&[op, local as u8, by as u8]),
            Operand::Increment { local, by } => {
                code.u8(WIDE);
                op_and_u16(code, op, local);
                code.u16(by as u16);
            }
            Operand::Pool(index) if op == LDC => code.raw(&[op, index as u8]),
            Operand::Pool(index) => {
                op_and_u16(code, op, index);
                if op == INVOKEDYNAMIC {
                    code.u16(0);
                }
            }
            Operand::PoolAndCount(index, count) => {
                op_and_u16(code, op, index);
                code.u8(count);
                if op == INVOKEINTERFACE {
                    code.u8(0);
                }
            }
            Operand::Target(target) if matches!(op, GOTO_W | JSR_W) => {
                code.u8(op);
                code.u32(delta(target));
            }
            Operand::Target(target) => op_and_u16(code, op, delta(target) as u16),
            Operand::Switch(ref switch) => {
                code.u8(op);
                code.raw(&[0; 3][..switch_padding(offset)]);
                code.u32(delta(switch.default));
                if let (TABLESWITCH, Some(low), Some(high)) = (op, switch.cases.first(), switch.cases.last()) {
                    code.u32(low.0 as u32);
                    code.u32(high.0 as u32);
                    switch.cases.iter().for_each(|case| code.u32(delta(case.1)));
                } else {
                    code.list(&switch.cases, |code, &(key, target)| {
                        code.u32(key as u32);
                        code.u32(delta(target));
                    });
                }
            }
        }
    }
}

fn op_and_u16(code: &mut Vec<u8>, op: u8, value: u16) {
    code.u8(op);
    code.u16(value);
}

fn switch_padding(offset: usize) -> usize {
    3 - offset % 4
}
