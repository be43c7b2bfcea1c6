//! A method as operators and filters see it.

use anyhow::Result;

use crate::classfile::{ClassFile, Code, Constant, Insn, Member, MemberRef, op, text};

/// Positions past the end read as `nop`, so that patterns need no bounds checks.
pub struct Body<'c> {
    pub class: &'c ClassFile<'c>,
    pub index: usize,
    pub method: &'c Member<'c>,
    pub code: Code,
    lines: Vec<u16>,
    jumped_to: Vec<bool>,
}

impl<'c> Body<'c> {
    pub fn decode(class: &'c ClassFile<'c>, index: usize) -> Result<Option<Self>> {
        let Some(code) = class.code(index)? else { return Ok(None) };
        let mut starts = vec![None; code.insns.len() + 1];
        code.line_starts().for_each(|(position, line)| starts[position] = Some(line));
        let mut line = 0;
        let lines = starts.iter().map(|start| {
            line = start.unwrap_or(line);
            line
        });
        let mut jumped_to = vec![false; code.insns.len()];
        code.jump_targets().for_each(|target| jumped_to[target] = true);
        Ok(Some(Self { class, index, method: &class.methods[index], lines: lines.collect(), jumped_to, code }))
    }

    pub fn decode_all(class: &'c ClassFile<'c>) -> Result<Vec<Self>> {
        (0..class.methods.len()).filter_map(|method| Self::decode(class, method).transpose()).collect()
    }

    pub(super) fn len(&self) -> usize {
        self.code.insns.len()
    }

    pub fn op(&self, position: usize) -> u8 {
        self.code.insns.get(position).map_or(op::NOP, |insn| insn.op)
    }

    pub fn line(&self, position: usize) -> u16 {
        self.lines.get(position).copied().unwrap_or_default()
    }

    pub fn local(&self, position: usize) -> Option<u16> {
        self.code.insns.get(position)?.local()
    }

    pub fn target(&self, position: usize) -> Option<usize> {
        self.code.insns.get(position)?.targets().next()
    }

    pub fn is_jump_target(&self, position: usize) -> bool {
        self.jumped_to.get(position) == Some(&true)
    }

    fn pool_index(&self, position: usize) -> u16 {
        self.code.insns.get(position).map_or(0, Insn::pool_index)
    }

    pub fn constant(&self, position: usize) -> &'c Constant<'c> {
        self.class.pool.get(self.pool_index(position))
    }

    pub fn member(&self, position: usize) -> MemberRef<'c> {
        self.class.pool.member(self.pool_index(position))
    }

    /// The string that an `ldc` pushes.
    pub fn string(&self, position: usize) -> Option<&'c [u8]> {
        match *self.constant(position) {
            Constant::String(text) => Some(self.class.pool.utf8(text)),
            _ => None,
        }
    }

    pub fn calls(&self, position: usize, name: &str) -> bool {
        self.is_call(position) && self.member(position).name == name.as_bytes()
    }

    /// Any invocation but a dynamic one.
    pub fn is_call(&self, position: usize) -> bool {
        matches!(self.op(position), op::INVOKEVIRTUAL..=op::INVOKEINTERFACE)
    }

    pub fn matches(&self, start: usize, ops: &[u8]) -> bool {
        ops.iter().enumerate().all(|(offset, &op)| self.op(start + offset) == op)
    }

    pub fn is_lambda(&self) -> bool {
        self.method.name.starts_with(b"lambda$")
    }

    /// `a/b/Class::method`.
    pub fn title(&self) -> String {
        format!("{}::{}", text(self.class.name()), text(self.method.name))
    }
}

/// For each method, the one that the source shows: a lambda belongs to the method it is written in.
pub(super) fn source_methods(class: &ClassFile, bodies: &[Body]) -> Vec<usize> {
    let mut creators: Vec<usize> = (0..class.methods.len()).collect();
    let handles = class.bootstrap_handles();
    let is_lambda = |handle: &&MemberRef| handle.owner == class.name() && handle.name.starts_with(b"lambda$");
    for body in bodies.iter().rev().filter(|body| body.method.name != b"$deserializeLambda$") {
        for position in 0..body.len() {
            let &Constant::InvokeDynamic(bootstrap, _) = body.constant(position) else { continue };
            let lambdas = handles.get(usize::from(bootstrap)).into_iter().flatten().filter(is_lambda);
            lambdas
                .filter_map(|lambda| class.find_method(lambda.name, lambda.descriptor))
                .for_each(|lambda| creators[lambda] = body.index);
        }
    }
    let outermost = |method| {
        std::iter::successors(Some(method), |&method: &usize| {
            Some(creators[method]).filter(|&creator| creator != method)
        })
        .take(64)
        .last()
    };
    (0..creators.len()).filter_map(outermost).collect()
}
