//! What Kotlin's compiler adds, but for coroutines and inlined code.

use super::Found;
use crate::classfile::op::*;
use crate::classfile::{access, descriptor};
use crate::mutate::Body;
use crate::mutate::kotlin::declared_functions;

const INTRINSICS: &[u8] = b"kotlin/jvm/internal/Intrinsics";
const DEFAULT_CONSTRUCTOR: &[u8] = b"ILkotlin/jvm/internal/DefaultConstructorMarker;)V";

pub(super) struct Class<'c> {
    has_lines: bool,
    /// `None` where the metadata does not tell.
    functions: Option<Vec<&'c [u8]>>,
}

impl<'c> Class<'c> {
    pub fn of(bodies: &[Body<'c>]) -> Option<Self> {
        let class = bodies.first().filter(|body| body.is_kotlin())?.class;
        // A class that is all the compiler's has no lines either, but it names its source.
        let has_lines = class.source_file().is_some() || bodies.iter().any(|body| body.first_line() != 0);
        Some(Self { has_lines, functions: declared_functions(class) })
    }

    /// Why a whole method is left alone, if it is.
    pub fn generated(&self, body: &Body) -> Option<&'static str> {
        let parent = body.class.super_name();
        let is_coroutine = parent.starts_with(b"kotlin/coroutines/jvm/internal/")
            && (parent.ends_with(b"ContinuationImpl") || body.method.name != b"invokeSuspend");
        if self.has_lines && body.first_line() == 0 {
            Some("Kotlin code with no source line")
        } else if is_coroutine {
            Some(super::COROUTINE)
        } else if parent.starts_with(b"kotlin/jvm/internal/") && body.class.access & access::SYNTHETIC != 0 {
            Some("Kotlin's class for a callable reference")
        } else {
            self.is_default_accessor(body).then_some("Kotlin's accessor of a property")
        }
    }

    fn is_default_accessor(&self, body: &Body) -> bool {
        let name = body.method.name;
        let is_late = body.len() <= 10 && (0..body.len()).any(|at| is_lateinit_failure(body, at));
        let is_of_companion = body.len() == 2 && body.member(0).name.ends_with(b"$cp");
        let gets = (name.starts_with(b"get") || name.starts_with(b"is"))
            && (body.is_accessor() && reads_own_field(body)
                || is_of_companion
                || is_late && !(0..3).any(|at| body.is_call(at)));
        gets && self.functions.as_ref().is_some_and(|functions| !functions.contains(&name))
            || body.parameters().last().is_some_and(|(local, _)| body.variable_name(local, 0) == Some(b"<set-?>"))
    }

    pub fn without_line(&self, body: &Body) -> Vec<usize> {
        (0..body.len()).filter(|&position| self.has_lines && body.line(position) == 0).collect()
    }
}

/// A getter that the source spells out usually reads a field of another name.
fn reads_own_field(getter: &Body) -> bool {
    // The compiler adds to the names of internal members, and of those with value classes.
    let name = getter.method.name.split(|byte| b"$-".contains(byte)).next().unwrap_or_default();
    let field = getter.member(getter.len().saturating_sub(2)).name;
    name.strip_prefix(b"get").unwrap_or(name).eq_ignore_ascii_case(field)
}

fn fills_in_defaults(body: &Body) -> bool {
    body.method.is(access::SYNTHETIC)
        && (body.method.name.ends_with(b"$default") || body.method.descriptor.ends_with(DEFAULT_CONSTRUCTOR))
}

/// The synthetic methods that hold the source's code: default values, reified functions, and open suspend functions.
pub fn holds_source_code(body: &Body) -> bool {
    let is_inline = || body.inline_scopes().any(|(name, _)| name.strip_prefix(b"$i$f$") == Some(body.method.name));
    body.is_kotlin() && (fills_in_defaults(body) || body.method.name.ends_with(b"$suspendImpl") || is_inline())
}

/// All of such a method but the default values, each of which follows a test of one bit.
pub(super) fn default_arguments(body: &Body) -> Found {
    let mut is_value = fills_in_defaults(body).then(|| vec![false; body.len()])?;
    let mut at = 0;
    while at < body.len() {
        let tests_bit = body.op(at) == ILOAD && body.number(at + 1).is_some() && body.matches(at + 2, &[IAND, IFEQ]);
        match body.target(at + 3).filter(|&end| tests_bit && end > at + 3) {
            Some(end) => {
                is_value[at + 4..end].fill(true);
                at = end;
            }
            None => at += 1,
        }
    }
    Some((0..body.len()).filter(|&position| !is_value[position]).collect())
}

fn is_lateinit_failure(body: &Body, at: usize) -> bool {
    body.calls(at, "throwUninitializedPropertyAccessException")
}

/// Null checks, `!!`, `lateinit` and the markers of reified types, with their messages and tests.
pub(super) fn intrinsic(body: &Body, at: usize) -> Found {
    let callee = body.member(at);
    if callee.owner != INTRINSICS {
        return None;
    }
    let start = match callee.name {
        b"reifiedOperationMarker" => at.checked_sub(2)?,
        // These stand for operators of the source, and take its strings.
        b"areEqual" | b"compare" | b"stringPlus" => at,
        _ => at.checked_sub(usize::from(
            descriptor::parameters(callee.descriptor).last() == Some(b"Ljava/lang/String;"),
        ))?,
    };
    let mut found: Vec<usize> = (start..=at).collect();
    if callee.name.starts_with(b"throw") {
        let block = start - usize::from(start > 0 && body.op(start - 1) == POP);
        let tests = body.jumps_to(block).chain(block.checked_sub(1));
        found.extend(tests.filter(|&test| matches!(body.op(test), IFNULL | IFNONNULL)));
        found.extend(body.matches(at + 1, &[ACONST_NULL, ARETURN]).then_some(at + 2));
    }
    Some(found)
}

pub(super) fn inline_marker(body: &Body, at: usize) -> Found {
    let zero = at.checked_sub(1).filter(|&zero| body.op(zero) == ICONST_0 && body.is_kotlin())?;
    body.variable_name(body.local(at)?, at + 1)?.starts_with(b"$i$").then(|| vec![zero])
}

/// A function without a result returns the one `Unit`, or passes on what another such function returns.
pub(super) fn unit_returns(body: &Body) -> Vec<usize> {
    const SUSPENDS_FOR_UNIT: &[u8] = b"Lkotlin/coroutines/Continuation<-Lkotlin/Unit;>;)Ljava/lang/Object;";
    let always = descriptor::return_type(body.method.descriptor) == b"Lkotlin/Unit;"
        || body.class.signature(body.method).is_some_and(|signature| signature.ends_with(SUSPENDS_FOR_UNIT));
    let returns_unit = |&at: &usize| {
        body.op(at) == ARETURN
            && (always || body.producer(at, 0).is_some_and(|it| body.member(it).owner == b"kotlin/Unit"))
    };
    (0..body.len()).filter(returns_unit).collect()
}

/// In an exhaustive `when`, the last test cannot fail.
pub(super) fn is_last_test_of_when(body: &Body, at: usize) -> bool {
    is_conditional(body.op(at))
        && body.target(at).is_some_and(|target| body.class_operand(target) == b"kotlin/NoWhenBranchMatchedException")
}
