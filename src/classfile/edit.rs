//! Builds a new method body from an old one, keeping jumps and tables on their instructions.

use super::code::Use;
use super::{Code, Insn, Operand};

/// A place in the new body, possibly not reached yet.
#[derive(Clone, Copy)]
pub struct Label(usize);

/// Push any prologue, then for each old position in turn call [`Editor::begin`] and push what
/// takes its place. Pushed jumps name old positions, as the old instructions do.
pub struct Editor<'c> {
    old: &'c Code,
    insns: Vec<Insn>,
    /// Old positions first, then labels.
    places: Vec<usize>,
    originals: Vec<usize>,
    current: usize,
}

impl<'c> Editor<'c> {
    pub fn new(old: &'c Code) -> Self {
        let places = vec![0; old.insns.len() + 1];
        Self { old, insns: Vec::with_capacity(old.insns.len() * 2), originals: places.clone(), places, current: 0 }
    }

    /// Jumps to `position`, and ranges that start there, now lead to what is pushed next.
    pub fn begin(&mut self, position: usize) {
        self.current = position;
        self.places[position] = self.insns.len();
        self.originals[position] = self.insns.len();
    }

    /// The old position that is being rewritten.
    pub fn current(&self) -> usize {
        self.current
    }

    /// Pushes the old instruction at the current position.
    pub fn keep(&mut self) {
        self.originals[self.current] = self.insns.len();
        self.push(self.old.insns[self.current].clone());
    }

    pub fn push(&mut self, insn: Insn) {
        self.insns.push(insn);
    }

    pub fn label(&mut self) -> Label {
        self.places.push(0);
        Label(self.places.len() - 1)
    }

    pub fn jump(&mut self, op: u8, label: Label) {
        self.push(Insn::new(op, Operand::Target(label.0)));
    }

    pub fn bind(&mut self, label: Label) {
        self.places[label.0] = self.insns.len();
    }

    pub fn finish(mut self) -> Code {
        self.begin(self.old.insns.len());
        let Self { old, insns, places, originals, .. } = self;
        let mut code = Code { insns, handlers: old.handlers.clone(), tables: old.tables.clone(), ..*old };
        code.relocate(|position, usage| match usage {
            // The prologue belongs to the first line, and parameters are in scope there.
            Use::Debug if position == 0 => 0,
            Use::Flow | Use::Debug => places[position],
            Use::New | Use::Annotated => originals[position],
        });
        code
    }
}
