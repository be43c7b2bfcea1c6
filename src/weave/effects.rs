//! Recognises calls that only check their arguments. Removing one changes nothing for a test in
//! which it never throws, and such mutants are otherwise the dearest survivors.

use crate::classfile::op::*;
use crate::classfile::{Constant, MemberRef, access};
use crate::mutate::Body;
use crate::project::Program;

const MAX_CALL_DEPTH: usize = 3;
/// Longer methods are not mere checks, and would make the search slow.
const MAX_INSTRUCTIONS: usize = 100;
/// Tests that use these can verify that a static or private method was called.
const CALL_VERIFIERS: [&[u8]; 4] = [b"org/mockito/MockedStatic", b"org/powermock/", b"mockit/", b"io/mockk/"];

/// Tests that use these can mock an object, or spy on it, without changing its class.
const INLINE_MOCKS: [&[u8]; 2] = [b"mockito", b"spockframework"];

pub(super) struct Effects<'p> {
    program: &'p Program<'p>,
    pub calls_are_observed: bool,
    pub objects_are_mocked: bool,
}

impl<'p> Effects<'p> {
    pub fn new(program: &'p Program<'p>) -> Self {
        let referenced = || {
            program.classes.iter().filter(|class| class.stored.is_test).flat_map(|class| class.file.pool.class_names())
        };
        Self {
            program,
            calls_are_observed: referenced().any(|name| CALL_VERIFIERS.iter().any(|prefix| name.starts_with(prefix))),
            objects_are_mocked: referenced()
                .flat_map(|name| name.split(|&byte| byte == b'/'))
                .any(|package| INLINE_MOCKS.contains(&package)),
        }
    }

    pub fn can_only_throw(&self, caller: &Body, site: usize) -> bool {
        !self.calls_are_observed && self.is_inert_call(caller, site, MAX_CALL_DEPTH).is_some()
    }

    fn is_inert_call(&self, caller: &Body, site: usize, depth: usize) -> Option<()> {
        if is_pure_in_jdk(caller.member(site)) {
            return Some(());
        }
        let (class, method) = self.program.resolve_method(caller.member(site))?;
        let body = Body::decode(&self.program.classes[class].file, method).ok()??;
        let candidate = body.method.is(access::STATIC | access::PRIVATE)
            && !body.method.is(access::SYNCHRONIZED)
            && body.method.name != b"<init>";
        let simple = body.code.handlers.is_empty() && body.code.insns.len() <= MAX_INSTRUCTIONS;
        if !candidate || !simple || self.may_initialize(caller, class) {
            return None;
        }
        let depth = depth.checked_sub(1)?;
        let returns = leads_to_return(&body);
        (0..returns.len())
            .filter(|&position| returns[position])
            .all(|position| self.is_inert(&body, position, depth))
            .then_some(())
    }

    fn is_inert(&self, body: &Body, position: usize, depth: usize) -> bool {
        match body.op(position) {
            LDC | LDC_W | LDC2_W => !matches!(body.constant(position), Constant::Dynamic(..)),
            IASTORE..=SASTORE | JSR | RET => false,
            NOP..=RETURN | ARRAYLENGTH | CHECKCAST | INSTANCEOF | IFNULL | IFNONNULL => true,
            GETSTATIC | GETFIELD => self.program.resolve_field(body.member(position)).is_some_and(|(class, field)| {
                !self.program.classes[class].file.fields[field].is(access::VOLATILE)
                    && (body.op(position) == GETFIELD || !self.may_initialize(body, class))
            }),
            INVOKEVIRTUAL..=INVOKESTATIC => self.is_inert_call(body, position, depth).is_some(),
            _ => false,
        }
    }

    /// Whether using `class` from `user` could run a class initialiser.
    fn may_initialize(&self, user: &Body, class: usize) -> bool {
        let name = self.program.classes[class].file.name();
        let has_or_hides_one = |ancestor: usize| {
            let file = &self.program.classes[ancestor].file;
            file.find_method(b"<clinit>", b"()V").is_some()
                || !file.super_name().starts_with(b"java/") && self.program.find(file.super_name()).is_none()
        };
        name != user.class.name() && self.program.lineage(name).into_iter().any(has_or_hides_one)
    }
}

/// Methods of final JDK classes that read their arguments and call nothing of the user's.
fn is_pure_in_jdk(method: MemberRef) -> bool {
    match method.owner {
        b"java/lang/String" => matches!(
            method.name,
            b"length" | b"isEmpty" | b"charAt" | b"trim" | b"equals" | b"startsWith" | b"endsWith" | b"indexOf"
        ),
        b"java/lang/Double" | b"java/lang/Float" => matches!(method.name, b"isNaN" | b"isInfinite" | b"isFinite"),
        b"java/util/Objects" => {
            method.name == b"requireNonNull" && !method.descriptor.ends_with(b"Supplier;)Ljava/lang/Object;")
        }
        _ => false,
    }
}

/// Which instructions lie on a path to a normal return. The others only build the exception.
fn leads_to_return(body: &Body) -> Vec<bool> {
    let insns = &body.code.insns;
    let mut leads: Vec<bool> = insns.iter().map(|insn| is_return(insn.op)).collect();
    let mut grew = true;
    while std::mem::take(&mut grew) {
        for (position, insn) in insns.iter().enumerate().rev() {
            let mut successors = insn.targets().chain(falls_through(insn.op).then_some(position + 1));
            if !leads[position] && successors.any(|next| leads.get(next) == Some(&true)) {
                (leads[position], grew) = (true, true);
            }
        }
    }
    leads
}
