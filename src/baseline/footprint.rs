//! Which lasting state each method can touch, read from its code and from the calls between methods.

use std::collections::{BTreeSet, HashSet};

use rayon::prelude::*;

use super::Dispatch;
use super::calls::called;
use crate::classfile::op::*;
use crate::classfile::{MemberRef, access, descriptor};
use crate::mutate::{Body, Mutant, is_logger};
use crate::project::{Class, Program};
use crate::weave::reads_field;

/// JDK state that outlives a class loader and that the agent cannot put back, beside what any
/// static `set` or `register` method changes: an owner, and the start of a method's name.
const JVM_WIDE: [(&str, &str); 10] = [
    ("java/lang/Runtime", "addShutdownHook"),
    ("java/lang/Runtime", "load"),
    ("java/lang/System", "load"),
    ("java/security/Security", "addProvider"),
    ("java/security/Security", "insertProviderAt"),
    ("java/security/Security", "removeProvider"),
    ("java/util/logging/Logger", "addHandler"),
    ("java/util/logging/Logger", "setLevel"),
    ("javax/management/MBeanServer", "registerMBean"),
    ("javax/swing/UIManager", "put"),
];
/// Their static setters change only their arguments, or what the agent puts back for each loader.
const HARMLESS_SETTERS: [&[u8]; 8] = [
    b"java/lang/System",
    b"java/lang/Thread",
    b"java/lang/reflect/Array",
    b"java/lang/reflect/AccessibleObject",
    b"java/nio/file/Files",
    b"java/util/Arrays",
    b"java/util/Locale",
    b"java/util/TimeZone",
];
const JDK_PACKAGES: [&[u8]; 7] = [b"java/", b"javax/", b"jdk/", b"sun/", b"org/w3c/", b"org/xml/", b"["];
/// JDK interfaces in front of a library that keeps state.
const SERVICE_PACKAGES: [&[u8]; 5] =
    [b"java/sql/", b"javax/sql/", b"javax/naming/", b"javax/persistence/", b"javax/cache/"];
/// Their calls for effect throw or do nothing. Kotlin starts each public function with some.
const CHECKERS: [&[u8]; 7] = [
    b"kotlin/jvm/internal/Intrinsics",
    b"kotlin/ResultKt",
    b"com/google/common/base/Preconditions",
    b"com/google/common/base/Verify",
    b"org/apache/commons/lang/Validate",
    b"org/apache/commons/lang3/Validate",
    b"org/springframework/util/Assert",
];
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
}

impl Footprint {
    pub fn absorb(&mut self, other: &Self) {
        self.statics.extend(&other.statics);
        self.reflects |= other.reflects;
        self.has_field_source |= other.has_field_source;
        self.writes_statics |= other.writes_statics;
        self.changes_jvm |= other.changes_jvm;
        self.tells_library |= other.tells_library;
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
                footprint.changes_jvm |= changes_jvm(op, member);
                footprint.tells_library |= is_for_effect && is_library(program, member.owner);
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

fn is_in(packages: &[&[u8]], class: &[u8]) -> bool {
    packages.iter().any(|package| class.starts_with(package))
}

fn changes_jvm(op: u8, callee: MemberRef) -> bool {
    let is_setter = op == INVOKESTATIC && (callee.name.starts_with(b"set") || callee.name.starts_with(b"register"));
    is_setter && is_in(&JDK_PACKAGES, callee.owner) && !HARMLESS_SETTERS.contains(&callee.owner)
        || JVM_WIDE
            .iter()
            .any(|(owner, name)| callee.owner == owner.as_bytes() && callee.name.starts_with(name.as_bytes()))
}

fn is_library(program: &Program, class: &[u8]) -> bool {
    is_in(&SERVICE_PACKAGES, class)
        || program.find(class).is_none()
            && !is_in(&JDK_PACKAGES, class)
            && !is_logger(class)
            && !CHECKERS.contains(&class)
}
