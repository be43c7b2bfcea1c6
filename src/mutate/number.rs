//! The numbers that code can push.

use std::fmt;

use super::{Body, Step};
use crate::classfile::op::*;
use crate::classfile::{Constant, Insn, Operand};

/// Floating-point numbers are held as bits, so that `-0.0` is not `0.0` and NaN is itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Int(i32),
    Long(i64),
    Float(u32),
    Double(u64),
}

impl Number {
    /// A small whole number, as the type with this descriptor holds it.
    pub fn of(descriptor: &[u8], value: i8) -> Self {
        match descriptor {
            b"J" => Self::Long(value.into()),
            b"F" => Self::float(value.into()),
            b"D" => Self::double(value.into()),
            _ => Self::Int(value.into()),
        }
    }

    pub fn float(value: f32) -> Self {
        Self::Float(value.to_bits())
    }

    pub fn double(value: f64) -> Self {
        Self::Double(value.to_bits())
    }

    pub fn descriptor(self) -> &'static [u8] {
        match self {
            Self::Int(_) => b"I",
            Self::Long(_) => b"J",
            Self::Float(_) => b"F",
            Self::Double(_) => b"D",
        }
    }

    pub fn is(self, value: i8) -> bool {
        self == Self::of(self.descriptor(), value)
    }

    pub fn whole(self) -> Option<i64> {
        match self {
            Self::Int(value) => Some(value.into()),
            Self::Long(value) => Some(value),
            Self::Float(_) | Self::Double(_) => None,
        }
    }

    #[must_use]
    pub fn plus(self, step: i8) -> Self {
        match self {
            Self::Int(value) => Self::Int(value.wrapping_add(step.into())),
            Self::Long(value) => Self::Long(value.wrapping_add(step.into())),
            Self::Float(bits) => Self::float(f32::from_bits(bits) + f32::from(step)),
            Self::Double(bits) => Self::double(f64::from_bits(bits) + f64::from(step)),
        }
    }

    #[must_use]
    pub fn negated(self) -> Self {
        match self {
            Self::Int(value) => Self::Int(value.wrapping_neg()),
            Self::Long(value) => Self::Long(value.wrapping_neg()),
            Self::Float(bits) => Self::float(-f32::from_bits(bits)),
            Self::Double(bits) => Self::double(-f64::from_bits(bits)),
        }
    }

    /// The shortest way to push it.
    pub fn push(self) -> Step {
        let with_operand = |op, value: i32| Step::Insn(Insn::new(op, Operand::Int(value as i16)));
        match self {
            Self::Int(value @ -1..=5) => Step::op(ICONST_M1 + (value + 1) as u8),
            Self::Int(value @ -128..=127) => with_operand(BIPUSH, value),
            Self::Int(value @ -32768..=32767) => with_operand(SIPUSH, value),
            Self::Long(value @ 0..=1) => Step::op(LCONST_0 + value as u8),
            Self::Float(_) if self.is(0) || self.is(1) => Step::op(FCONST_0 + u8::from(self.is(1))),
            Self::Double(_) if self.is(0) || self.is(1) => Step::op(DCONST_0 + u8::from(self.is(1))),
            Self::Int(value) => Step::Load(Constant::Integer(value as u32)),
            Self::Long(value) => Step::Load(Constant::Long(value as u64)),
            Self::Float(bits) => Step::Load(Constant::Float(bits)),
            Self::Double(bits) => Step::Load(Constant::Double(bits)),
        }
    }
}

/// As Java's `toString` writes it.
impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (size, plain, scientific) = match *self {
            Self::Int(value) => return value.fmt(formatter),
            Self::Long(value) => return value.fmt(formatter),
            Self::Float(bits) => {
                let value = f32::from_bits(bits);
                (f64::from(value.abs()), format!("{value:?}"), format!("{value:E}"))
            }
            Self::Double(bits) => {
                let value = f64::from_bits(bits);
                (value.abs(), format!("{value:?}"), format!("{value:E}"))
            }
        };
        formatter.write_str(&match size {
            _ if !size.is_finite() => plain.replace("inf", "Infinity"),
            0.0 | 1e-3..1e7 => plain,
            // Java gives at least two digits, which shows in the smallest numbers.
            _ if scientific.trim_start_matches('-') == "5E-324" => scientific.replace('5', "4.9"),
            _ if matches!(*self, Self::Float(1 | 0x8000_0001)) => scientific.replace('1', "1.4"),
            _ if scientific.contains('.') => scientific,
            _ => scientific.replace('E', ".0E"),
        })
    }
}

impl Body<'_> {
    /// The number that a constant instruction pushes.
    pub fn number(&self, position: usize) -> Option<Number> {
        let insn = self.code.insns.get(position)?;
        let from = |descriptor: &[u8], zero: u8| Number::of(descriptor, insn.op.wrapping_sub(zero) as i8);
        Some(match (insn.op, &insn.operand) {
            (ICONST_M1..=ICONST_5, _) => from(b"I", ICONST_0),
            (LCONST_0 | LCONST_1, _) => from(b"J", LCONST_0),
            (FCONST_0..=FCONST_2, _) => from(b"F", FCONST_0),
            (DCONST_0 | DCONST_1, _) => from(b"D", DCONST_0),
            (BIPUSH | SIPUSH, &Operand::Int(value)) => Number::Int(value.into()),
            (LDC..=LDC2_W, _) => match *self.constant(position) {
                Constant::Integer(bits) => Number::Int(bits as i32),
                Constant::Long(bits) => Number::Long(bits as i64),
                Constant::Float(bits) => Number::Float(bits),
                Constant::Double(bits) => Number::Double(bits),
                _ => return None,
            },
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_read_as_they_do_in_java() {
        let doubles = [0.0, -0.0, 0.001, 0.0001, 2.5, 1e7, 1.25e9, f64::NEG_INFINITY, f64::NAN];
        assert_eq!(
            doubles.map(|value| Number::double(value).to_string()),
            ["0.0", "-0.0", "0.001", "1.0E-4", "2.5", "1.0E7", "1.25E9", "-Infinity", "NaN"]
        );
    }
}
