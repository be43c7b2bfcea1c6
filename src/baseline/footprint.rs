//! Which lasting state each method can touch, read from its code and from the calls between methods.

use std::collections::{BTreeSet, HashSet};

use rayon::prelude::*;

use super::calls::called;
use super::{Dispatch, outside};
use crate::classfile::op::*;
use crate::classfile::{MemberRef, access, descriptor};
use crate::mutate::{Body, Mutant, is_logger};
use crate::project::{Class, Program};
use crate::weave::reads_field;

/// Among the classes with static state, these stand for the JDK's settings and for the files.
pub(super) const SETTINGS: usize = usize::MAX;
pub(super) const FILES: usize = usize::MAX - 1;

const FIELD_SOURCE: &[u8] = b"Lorg/junit/jupiter/params/provider/FieldSource";
/// How far calls are followed from one mutant.
const MAX_METHODS_FOLLOWED: usize = 300;

#[derive(Clone, Default)]
pub struct Footprint {
    /// The project classes whose static state it reads or writes.
    pub statics: BTreeSet<usize>,
    /// It may read any class's static state.
    pub reflects: bool,
    /// It is a test whose arguments Jupiter reads from a static field, of any class.
    pub has_field_source: bool,
    /// It assigns a static field, or calls the object in one for an effect. Without that, a test may leak into the next.
    pub writes_statics: bool,
    pub changes_jvm: bool,
    /// It calls a library only for the effect, which may last in that library's static state.
    pub tells_library: bool,
    pub makes_mock: bool,
    /// It returns a class loader, or asks for the system's.
    chooses_a_loader: bool,
}

impl Footprint {
    pub fn absorb(&mut self, other: &Self) {
        self.statics.extend(&other.statics);
        self.reflects |= other.reflects;
        self.has_field_source |= other.has_field_source;
        self.writes_statics |= other.writes_statics;
        self.changes_jvm |= other.changes_jvm;
        self.tells_library |= other.tells_library;
        self.makes_mock |= other.makes_mock;
        self.chooses_a_loader |= other.chooses_a_loader;
    }
}

struct Call {
    position: usize,
    callee: usize,
    is_for_effect: bool,
}

/// By program-wide method number.
pub struct Footprints<'p> {
    program: &'p Program<'p>,
    pub(super) of_method: Vec<Footprint>,
    calls: Vec<Vec<Call>>,
    callers: Vec<Vec<usize>>,
}

impl<'p> Footprints<'p> {
    pub fn scan(dispatch: &Dispatch<'p>) -> Self {
        let program = dispatch.program;
        let of_class = |class: usize| {
            let file = &program.classes[class].file;
            let handles = file.bootstrap_handles();
            (0..file.methods.len())
                .map(move |method| scan_method(dispatch, class, method, &handles).unwrap_or_default())
        };
        let (of_method, calls): (Vec<Footprint>, Vec<Vec<Call>>) =
            (0..program.classes.len()).into_par_iter().flat_map_iter(of_class).unzip();
        let mut callers = vec![Vec::new(); calls.len()];
        for class in program.classes.iter().filter(|class| class.stored.is_main) {
            for (caller, made) in calls.iter().enumerate().skip(class.first_method).take(class.file.methods.len()) {
                made.iter().for_each(|call| callers[call.callee].push(caller));
            }
        }
        Self { program, of_method, calls, callers }
    }

    fn methods_of(&self, mutant: &Mutant) -> impl Iterator<Item = usize> {
        mutant.methods().into_iter().map(|(class, method)| self.program.classes[class].first_method + method)
    }

    pub fn chooses_a_loader(&self, mutant: &Mutant) -> bool {
        self.methods_of(mutant).any(|method| self.of_method[method].chooses_a_loader)
    }

    /// The writes that a mutant can drop or change: those of its method, of what that calls, and
    /// of everything below the calls for effect that the mutant removes or can steer around.
    pub fn below(&self, mutant: &Mutant) -> Footprint {
        let (mut footprint, mut pending) = (Footprint::default(), Vec::new());
        for (index, method) in self.methods_of(mutant).enumerate() {
            footprint.absorb(&self.of_method[method]);
            for call in &self.calls[method] {
                footprint.statics.extend(&self.of_method[call.callee].statics);
                // Its sites are known in its own method only, which comes first.
                let is_dropped = if index == 0 { mutant.drops_call_at(call.position) } else { mutant.drops_writes() };
                pending.extend((is_dropped || call.is_for_effect && mutant.can_steer()).then_some(call.callee));
            }
        }
        let mut seen: HashSet<usize> = pending.iter().copied().collect();
        while let Some(method) = pending.pop().filter(|_| seen.len() < MAX_METHODS_FOLLOWED) {
            footprint.absorb(&self.of_method[method]);
            pending.extend(self.calls[method].iter().map(|call| call.callee).filter(|&callee| seen.insert(callee)));
        }
        footprint
    }

    /// The static state that the mutant's direct callers touch, perhaps with its result as a key.
    pub fn above(&self, mutant: &Mutant) -> impl Iterator<Item = usize> {
        self.methods_of(mutant)
            .flat_map(|method| &self.callers[method])
            .flat_map(|&caller| &self.of_method[caller].statics)
            .copied()
    }

    /// The static state that its callers at any distance touch, where they may keep what it computes.
    pub fn far_above(&self, mutant: &Mutant) -> BTreeSet<usize> {
        let mut pending: Vec<usize> = self.methods_of(mutant).collect();
        let mut seen: HashSet<usize> = pending.iter().copied().collect();
        while let Some(method) = pending.pop() {
            pending.extend(self.callers[method].iter().filter(|&&caller| seen.insert(caller)));
        }
        seen.into_iter().flat_map(|method| &self.of_method[method].statics).copied().collect()
    }
}

fn scan_method<'p>(
    dispatch: &Dispatch<'p>,
    class: usize,
    method: usize,
    handles: &[Vec<MemberRef<'p>>],
) -> Option<(Footprint, Vec<Call>)> {
    let program = dispatch.program;
    let file = &program.classes[class].file;
    let (mut footprint, mut calls) = (Footprint::default(), Vec::new());
    footprint
        .statics
        .extend(program.lineage(file.name()).into_iter().filter(|&above| is_read_unseen(&program.classes[above])));
    footprint.has_field_source =
        file.annotations(&file.methods[method].attributes).iter().any(|name| name.starts_with(FIELD_SOURCE));
    footprint.reflects = footprint.has_field_source;
    footprint.chooses_a_loader = descriptor::return_type(file.methods[method].descriptor) == b"Ljava/lang/ClassLoader;";
    let body = Body::decode(file, method).ok()??;
    for position in 0..body.code.insns.len() {
        let (op, member) = (body.op(position), body.member(position));
        match op {
            GETSTATIC..=PUTFIELD => {
                let lasts = |&(class, field): &(usize, usize)| {
                    let owner = &program.classes[class].file;
                    owner.fields[field].is(access::STATIC) || owner.is_enum()
                };
                footprint.writes_statics |= op == PUTSTATIC;
                footprint.statics.extend(program.resolve_field(member).filter(lasts).map(|(class, _)| class));
            }
            INVOKEVIRTUAL..=INVOKEINTERFACE => {
                let is_for_effect = member.name != b"<init>"
                    && (body.drops_result_of(position) || descriptor::return_type(member.descriptor) == b"V");
                calls.extend(dispatch.targets(op, member).map(|callee| Call { position, callee, is_for_effect }));
                footprint.writes_statics |=
                    is_for_effect && !footprint.statics.is_empty() && is_on_static(program, &body, position);
                footprint.reflects |= reads_field(member);
                footprint.changes_jvm |= outside::changes_jvm(op, member);
                footprint.makes_mock |= outside::makes_mock(member);
                footprint.chooses_a_loader |= outside::uses_system_loader(member);
                footprint.statics.extend(outside::uses_settings(member).then_some(SETTINGS));
                footprint.statics.extend(outside::makes_files(member).then_some(FILES));
                footprint.tells_library |= is_for_effect && outside::is_library(program, member.owner);
            }
            // Whoever makes a lambda stands in for its caller.
            INVOKEDYNAMIC => {
                let bodies = called(&body, position, handles).into_iter().flat_map(|(op, it)| dispatch.targets(op, it));
                calls.extend(bodies.map(|callee| Call { position, callee, is_for_effect: false }));
            }
            _ => {}
        }
    }
    Some((footprint, calls))
}

/// Whether a call's receiver comes straight from one of the project's static fields.
fn is_on_static(program: &Program, body: &Body, call: usize) -> bool {
    let is_static = |from: usize| body.op(from) == GETSTATIC && program.resolve_field(body.member(from)).is_some();
    body.op(call) != INVOKESTATIC && !is_logger(body.member(call).owner) && body.receivers(call).any(is_static)
}

/// The JDK hands out enum constants, and test frameworks read a test's static fields.
pub(super) fn is_read_unseen(class: &Class) -> bool {
    class.stored.is_test || class.file.is_enum()
}
