//! A method as operators and filters see it.

use std::ops::Range;
use std::sync::OnceLock;

use anyhow::Result;

use super::Step;
use super::conditions::Conditions;
use crate::classfile::{
    ClassFile, Code, Constant, Insn, Member, MemberRef, Operand, Switch, Values, access, descriptor, op, text,
};

/// Positions past the end read as `nop`, so that patterns need no bounds checks.
pub struct Body<'c> {
    pub class: &'c ClassFile<'c>,
    pub index: usize,
    pub method: &'c Member<'c>,
    pub code: Code,
    lines: Vec<u16>,
    jumped_to: Vec<bool>,
    /// Each target with a jump to it, sorted.
    jumps: Vec<(usize, usize)>,
    values: OnceLock<Values>,
    conditions: OnceLock<Conditions>,
    is_kotlin: OnceLock<bool>,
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
        let mut jumps = Vec::new();
        for (jump, insn) in code.insns.iter().enumerate() {
            jumps.extend(insn.targets().map(|target| (target, jump)));
        }
        jumps.sort_unstable();
        Ok(Some(Self {
            class,
            index,
            method: &class.methods[index],
            lines: lines.collect(),
            jumped_to,
            jumps,
            code,
            values: OnceLock::new(),
            conditions: OnceLock::new(),
            is_kotlin: OnceLock::new(),
        }))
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

    /// The first instruction that has a line, if any has. Kotlin's checks of arguments come before it.
    pub(super) fn first_with_line(&self) -> usize {
        self.lines.iter().position(|&line| line != 0).unwrap_or_default()
    }

    pub(super) fn first_line(&self) -> u16 {
        self.line(self.first_with_line())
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

    /// The jumps and switches that lead to a position, in order.
    pub(super) fn jumps_to(&self, position: usize) -> impl Iterator<Item = usize> {
        let first = if self.is_jump_target(position) {
            self.jumps.partition_point(|jump| jump.0 < position)
        } else {
            self.jumps.len()
        };
        self.jumps[first..].iter().take_while(move |jump| jump.0 == position).map(|jump| jump.1)
    }

    pub fn values(&self) -> &Values {
        self.values.get_or_init(|| Values::trace(&self.code, &self.class.pool))
    }

    /// The instructions that may have produced the object of an instance call.
    pub fn receivers(&self, call: usize) -> impl Iterator<Item = usize> {
        self.values().producers(call, descriptor::parameters(self.member(call).descriptor).map(descriptor::words).sum())
    }

    pub(super) fn conditions(&self) -> &Conditions {
        self.conditions.get_or_init(|| Conditions::find(self))
    }

    pub(super) fn switch(&self, position: usize) -> Option<&Switch> {
        match &self.code.insns.get(position)?.operand {
            Operand::Switch(switch) => Some(switch),
            _ => None,
        }
    }

    /// The instruction as it stands.
    pub(super) fn step(&self, position: usize) -> Step {
        Step::Insn(self.code.insns[position].clone())
    }

    /// The bootstrap method of an `invokedynamic` and its arguments, as pool indexes.
    pub fn bootstrap(&self, position: usize) -> Option<Vec<u16>> {
        let &Constant::InvokeDynamic(bootstrap, _) = self.constant(position) else { return None };
        self.class.bootstrap(bootstrap)
    }

    /// The method behind a lambda or a method reference.
    pub(super) fn referenced_method(&self, position: usize) -> Option<MemberRef<'c>> {
        let &[factory, _, method, _] = &self.bootstrap(position)?[..] else { return None };
        let handle = |index| match *self.class.pool.get(index) {
            Constant::MethodHandle(_, member) => Some(self.class.pool.member(member)),
            _ => None,
        };
        handle(method).filter(|_| handle(factory).is_some_and(|factory| factory.name == b"metafactory"))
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

    /// The class that a `new` or a cast names.
    pub(super) fn class_operand(&self, position: usize) -> &'c [u8] {
        self.class.pool.class_name(self.pool_index(position))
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

    /// Whether it was written, rather than made by the compiler.
    pub fn is_in_source(&self) -> bool {
        !self.method.is(access::SYNTHETIC) || self.is_lambda()
    }

    /// Whether the call at `position` has a result, and that is popped at once.
    pub fn drops_result_of(&self, position: usize) -> bool {
        matches!(self.op(position + 1), op::POP | op::POP2)
            && descriptor::return_type(self.member(position).descriptor) != b"V"
    }

    /// Any invocation but a dynamic one.
    pub fn is_call(&self, position: usize) -> bool {
        matches!(self.op(position), op::INVOKEVIRTUAL..=op::INVOKEINTERFACE)
    }

    pub(super) fn has_receiver(&self, position: usize) -> bool {
        self.is_call(position) && self.op(position) != op::INVOKESTATIC
    }

    pub fn matches(&self, start: usize, ops: &[u8]) -> bool {
        ops.iter().enumerate().all(|(offset, &op)| self.op(start + offset) == op)
    }

    pub fn is_lambda(&self) -> bool {
        self.method.name.starts_with(b"lambda$")
    }

    pub(super) fn is_kotlin(&self) -> bool {
        *self
            .is_kotlin
            .get_or_init(|| self.class.annotations(&self.class.attributes).contains(&&b"Lkotlin/Metadata;"[..]))
    }

    /// The variables with which Kotlin marks inlined functions and lambdas, and their scopes.
    pub(super) fn inline_scopes(&self) -> impl Iterator<Item = (&'c [u8], Range<usize>)> {
        let scopes = self.code.variable_scopes().map(|(name, scope)| (self.class.pool.utf8(name), scope));
        scopes.filter(|(name, _)| name.starts_with(b"$i$"))
    }

    pub(super) fn is_kotlin_lambda(&self) -> bool {
        self.method.name.windows(8).any(|part| part == b"$lambda$") || self.method.name == b"invokeSuspend"
    }

    /// Whether it only returns a field, or only sets one to its argument.
    pub(super) fn is_accessor(&self) -> bool {
        let code: Vec<u8> = self.code.insns.iter().take(5).map(|insn| insn.op).collect();
        let is_own = self.local(0) == Some(0);
        match code[..] {
            [op::GETSTATIC, op::IRETURN..=op::ARETURN] => self.member(0).owner == self.class.name(),
            [op::ALOAD, op::GETFIELD, op::IRETURN..=op::ARETURN]
            | [op::ALOAD, op::ILOAD..=op::ALOAD, op::PUTFIELD, op::RETURN]
            | [op::ILOAD..=op::ALOAD, op::PUTSTATIC, op::RETURN] => is_own,
            _ => false,
        }
    }

    /// `a/b/Class::method`.
    pub fn title(&self) -> String {
        [&text(self.class.name()), "::", &text(self.method.name)].concat()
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
