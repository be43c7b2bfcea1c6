//! The source's types for what the JVM calls an `int`, as far as the class file tells them.

use super::{Body, Number};
use crate::classfile::op::*;
use crate::classfile::{Consumer, access, descriptor, effect, text};

const MAX_STEPS_BACK: usize = 3;

impl<'c> Body<'c> {
    /// The local and the descriptor of each parameter.
    pub(super) fn parameters(&self) -> impl Iterator<Item = (u16, &'c [u8])> + use<'c> {
        let first = u16::from(!self.method.is(access::STATIC));
        descriptor::parameters(self.method.descriptor).scan(first, |next, parameter| {
            let local = std::mem::replace(next, next.saturating_add(descriptor::words(parameter) as u16));
            Some((local, parameter))
        })
    }

    pub(super) fn variable_name(&self, local: u16, position: usize) -> Option<&'c [u8]> {
        self.code.variable_name(local, position).map(|name| self.class.pool.utf8(name))
    }

    /// How a description refers to a local.
    pub(super) fn variable_title(&self, local: u16, position: usize) -> String {
        self.variable_name(local, position).map_or_else(|| format!("#{local}"), |name| text(name).into())
    }

    fn variable_type(&self, local: u16, position: usize) -> Option<&'c [u8]> {
        let declared = self.code.variable_type(local, position).map(|name| self.class.pool.utf8(name));
        declared.or_else(|| self.parameters().find(|parameter| parameter.0 == local).map(|parameter| parameter.1))
    }

    /// The descriptor of what an instruction pushes; `?` for an object of unknown class.
    pub(super) fn pushed_type(&self, position: usize) -> &'c [u8] {
        self.type_within(position, MAX_STEPS_BACK)
    }

    pub(super) fn is_boolean_operand(&self, consumer: usize) -> bool {
        self.values().producers(consumer, 0).any(|producer| self.pushed_type(producer) == b"Z")
    }

    fn type_within(&self, position: usize, steps: usize) -> &'c [u8] {
        let Some(insn) = self.code.insns.get(position) else { return b"?" };
        let operand = |consumer: usize, words_above: usize| {
            Some(self.type_within(self.values().producers(consumer, words_above).next()?, steps.checked_sub(1)?))
        };
        let is_flag = |&store: &usize| {
            self.op(store) == ISTORE
                && (operand(store, 0) == Some(b"Z")
                    || self.values().producers(store, 0).all(|value| matches!(self.op(value), ICONST_0 | ICONST_1)))
        };
        let declared = || self.variable_type(insn.local()?, position);
        let known: Option<&[u8]> = match insn.op {
            ILOAD => declared().or_else(|| self.stores_seen_by(position)?.iter().all(is_flag).then_some(b"Z")),
            ALOAD => declared(),
            BALOAD | AALOAD => operand(position, 1).and_then(|array| array.strip_prefix(b"[")),
            NEWARRAY if insn.operand == crate::classfile::Operand::Int(4) => Some(b"[Z"),
            CALOAD | I2C => Some(b"C"),
            SALOAD | I2S => Some(b"S"),
            I2B => Some(b"B"),
            INSTANCEOF => Some(b"Z"),
            IAND | IOR | IXOR => operand(position, 0).into_iter().chain(operand(position, 1)).find(|&it| it == b"Z"),
            _ if steps > 0 && matches!(self.number(position), Some(Number::Int(_))) => {
                self.values().consumers(position).find_map(|consumer| self.expected_type(consumer, steps - 1))
            }
            _ => None,
        };
        known.unwrap_or_else(|| effect(insn, &self.class.pool).1)
    }

    fn expected_type(&self, Consumer { position, words_above }: Consumer, steps: usize) -> Option<&'c [u8]> {
        let operand = |words_above| Some(self.type_within(self.producer(position, words_above)?, steps));
        match self.op(position) {
            IRETURN => Some(descriptor::return_type(self.method.descriptor)),
            PUTFIELD | PUTSTATIC => Some(self.member(position).descriptor),
            ISTORE => self.variable_type(self.local(position)?, position + 1),
            IFEQ | IFNE => Some(b"Z"),
            BASTORE if words_above == 0 => operand(2)?.strip_prefix(b"["),
            IAND | IOR | IXOR | IF_ICMPEQ | IF_ICMPNE => operand(1 - words_above).filter(|&other| other == b"Z"),
            INVOKEVIRTUAL..=INVOKEDYNAMIC => {
                let parameters: Vec<_> = descriptor::parameters(self.member(position).descriptor).collect();
                let mut above = 0;
                let mut from_top = parameters.into_iter().rev();
                from_top.find(|parameter| {
                    above += descriptor::words(parameter);
                    above > words_above
                })
            }
            _ => None,
        }
    }
}
