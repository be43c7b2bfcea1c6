//! Emits instructions that need the constant pool: operators' steps and calls to the agent.

use anyhow::{Context, Result, bail, ensure};

use crate::classfile::descriptor::{parameters, words};
use crate::classfile::op::*;
use crate::classfile::{Code, Constant, Editor, Insn, Operand, Pool, TooLarge};
use crate::mutate::{Body, Number, Step};

const PROBES: &str = "mutabyte/agent/Probes";
/// The most that inserted code holds on the stack: a result, two operands and a counter.
const EXTRA_STACK: u16 = 9;
/// Beyond these sizes of the constant pool, counters are computed, and mutants wait for another schema.
/// That leaves room for the constants without which no method can be woven.
const POOL_FOR_COUNTERS: usize = 30_000;
const POOL_FOR_MUTANTS: usize = 60_000;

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
        let short = |value: usize| Step::Insn(Insn::new(SIPUSH, Operand::Int(value as i16)));
        match value {
            ..0x8000 => self.step(&short(value)),
            _ if self.pool.size() < POOL_FOR_COUNTERS => self.step(&Step::Load(Constant::Integer(value as u32))),
            _ => self.steps(&[short(value >> 15), short(15), Step::op(ISHL), short(value & 0x7FFF), Step::op(IOR)]),
        }
    }

    fn string(&mut self, text: &[u8]) -> Result<()> {
        let text = self.pool.add_utf8(text.to_vec())?;
        self.editor.push(Insn::new(LDC_W, Operand::Pool(self.pool.add(Constant::String(text))?)));
        Ok(())
    }

    pub fn steps(&mut self, steps: &[Step]) -> Result<()> {
        steps.iter().try_for_each(|step| self.step(step))
    }

    fn step(&mut self, step: &Step) -> Result<()> {
        match *step {
            Step::Insn(ref insn) => self.editor.push(insn.clone()),
            Step::Load(ref number) => {
                ensure!(self.pool.size() < POOL_FOR_MUTANTS.max(self.body.class.pool.size() + 8), TooLarge);
                let op = if matches!(number, Constant::Long(_) | Constant::Double(_)) { LDC2_W } else { LDC_W };
                self.editor.push(Insn::new(op, Operand::Pool(self.pool.add(number.clone())?)));
            }
            Step::String(text) => self.string(text.as_bytes())?,
            Step::Call { op, owner, name, descriptor, on_interface } => {
                let kind = if on_interface { Constant::InterfaceMethod } else { Constant::Method };
                let method = self.pool.add_member(kind, owner, name, descriptor)?;
                let operand = if op == INVOKEINTERFACE {
                    Operand::PoolAndCount(method, 1 + parameters(descriptor.as_bytes()).map(words).sum::<usize>() as u8)
                } else {
                    Operand::Pool(method)
                };
                self.editor.push(Insn::new(op, operand));
            }
            Step::Scratch(op, word) => self.scratch(op, word),
            Step::ReferenceTo { owner, name, descriptor } => self.reference(owner, name, descriptor)?,
            Step::WithoutCase(key) => {
                let default = self.body.target(self.editor.current()).context("a case has no switch")?;
                let other_key = self.editor.label();
                self.steps(&[Step::op(DUP), Number::Int(key).push()])?;
                self.editor.jump(IF_ICMPNE, other_key);
                self.steps(&[Step::op(POP), Step::jump(GOTO, default)])?;
                self.editor.bind(other_key);
            }
        }
        Ok(())
    }

    fn reference(&mut self, owner: &'static str, name: &'static str, descriptor: &'static str) -> Result<()> {
        const INVOKES_VIRTUAL: u8 = 5;
        let site = self.editor.current();
        let (Some(&[factory, erased, _, exact]), &Constant::InvokeDynamic(_, signature)) =
            (self.body.bootstrap(site).as_deref(), self.body.constant(site))
        else {
            bail!("a method reference has no bootstrap method");
        };
        let method = self.pool.add_member(Constant::Method, owner, name, descriptor)?;
        let handle = self.pool.add(Constant::MethodHandle(INVOKES_VIRTUAL, method))?;
        let bootstrap =
            self.pool.add_bootstrap(self.body.class.bootstrap_count(), vec![factory, erased, handle, exact])?;
        let call_site = self.pool.add(Constant::InvokeDynamic(bootstrap, signature))?;
        self.editor.push(Insn::new(INVOKEDYNAMIC, Operand::Pool(call_site)));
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
        self.static_field(GETSTATIC, PROBES, "activeMutant", "I")
    }

    pub fn static_field(
        &mut self,
        op: u8,
        owner: &'static str,
        name: &'static str,
        descriptor: &'static str,
    ) -> Result<()> {
        let field = self.pool.add_member(Constant::Field, owner, name, descriptor)?;
        self.editor.push(Insn::new(op, Operand::Pool(field)));
        Ok(())
    }

    pub fn class_literal(&mut self, name: &[u8]) -> Result<()> {
        self.editor.push(Insn::new(LDC_W, Operand::Pool(self.pool.add_class(name.to_vec())?)));
        Ok(())
    }

    pub fn finish(self) -> Result<Code> {
        let mut code = self.editor.finish();
        code.max_stack = code.max_stack.checked_add(EXTRA_STACK).context(TooLarge)?;
        code.max_locals = code.max_locals.checked_add(self.scratch_words).context(TooLarge)?;
        Ok(code)
    }
}
