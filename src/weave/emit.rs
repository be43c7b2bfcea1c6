//! Emits instructions that need the constant pool: operators' steps and calls to the agent.

use anyhow::{Context, Result};

use crate::classfile::op::*;
use crate::classfile::{Code, Constant, Editor, Insn, Operand, Pool, TooLarge};
use crate::mutate::{Body, Step};

const PROBES: &str = "mutabyte/agent/Probes";
/// The most that inserted code holds on the stack: a result, two operands and a counter.
const EXTRA_STACK: u16 = 7;

pub(super) struct Emitter<'e, 'a> {
    pub editor: Editor<'e>,
    pub body: &'e Body<'e>,
    pool: &'e mut Pool<'a>,
    scratch_words: u16,
}

impl<'e, 'a> Emitter<'e, 'a> {
    pub fn new(body: &'e Body<'e>, pool: &'e mut Pool<'a>) -> Self {
        Self { editor: Editor::new(&body.code), body, pool, scratch_words: 0 }
    }

    pub fn op(&mut self, op: u8) {
        self.editor.push(Insn::plain(op));
    }

    /// Loads or stores a local beyond the method's own. No frame ever names one.
    pub fn scratch(&mut self, op: u8, word: u16) {
        self.scratch_words = self.scratch_words.max(word + 2);
        self.editor.push(Insn::new(op, Operand::Local(self.body.code.max_locals.saturating_add(word))));
    }

    pub fn int(&mut self, value: usize) -> Result<()> {
        let insn = match i16::try_from(value) {
            Ok(short) => Insn::new(SIPUSH, Operand::Int(short)),
            Err(_) => Insn::new(LDC_W, Operand::Pool(self.pool.add(Constant::Integer(value as u32))?)),
        };
        self.editor.push(insn);
        Ok(())
    }

    fn string(&mut self, text: &[u8]) -> Result<()> {
        let text = self.pool.add_utf8(text.to_vec())?;
        self.editor.push(Insn::new(LDC_W, Operand::Pool(self.pool.add(Constant::String(text))?)));
        Ok(())
    }

    pub fn steps(&mut self, steps: &[Step]) -> Result<()> {
        for step in steps {
            match *step {
                Step::Insn(ref insn) => self.editor.push(insn.clone()),
                Step::EmptyString => self.string(b"")?,
                Step::CallStatic { owner, name, descriptor, on_interface } => {
                    let kind = if on_interface { Constant::InterfaceMethod } else { Constant::Method };
                    self.editor.push(Insn::new(
                        INVOKESTATIC,
                        Operand::Pool(self.pool.add_member(kind, owner, name, descriptor)?),
                    ));
                }
            }
        }
        Ok(())
    }

    pub fn call(&mut self, name: &'static str, descriptor: &'static str) -> Result<()> {
        self.steps(&[Step::call(PROBES, name, descriptor)])
    }

    pub fn call_with(&mut self, last_argument: usize, name: &'static str, descriptor: &'static str) -> Result<()> {
        self.int(last_argument)?;
        self.call(name, descriptor)
    }

    pub fn call_with_class_name(&mut self, name: &'static str) -> Result<()> {
        self.string(self.body.class.name())?;
        self.call(name, "(Ljava/lang/String;)V")
    }

    pub fn active_mutant(&mut self) -> Result<()> {
        let field = self.pool.add_member(Constant::Field, PROBES, "activeMutant", "I")?;
        self.editor.push(Insn::new(GETSTATIC, Operand::Pool(field)));
        Ok(())
    }

    pub fn finish(self) -> Result<Code> {
        let mut code = self.editor.finish();
        code.max_stack = code.max_stack.checked_add(EXTRA_STACK).context(TooLarge)?;
        code.max_locals = code.max_locals.checked_add(self.scratch_words).context(TooLarge)?;
        Ok(code)
    }
}
