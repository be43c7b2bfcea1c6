//! Labels the mutants that no test should have to kill. A filter never takes hand-written code
//! along with the construct that it is after.

mod coroutines;
pub mod declarations;
mod expressions;
pub mod javac;
mod kotlin;
mod logging;
mod lombok;
mod loops;
mod resources;
mod switches;

use std::borrow::Cow;
use std::sync::LazyLock;

use super::{Body, Mutation, Operator, Step};
use crate::classfile::op::*;
use crate::classfile::{Insn, Member};
use crate::project::Program;
pub(super) use kotlin::holds_source_code;
pub use logging::is_logger;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FilterKind {
    Ignored,
    Equivalent,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Filtered {
    pub kind: FilterKind,
    pub reason: Cow<'static, str>,
}

impl Filtered {
    pub(super) fn ignored(reason: impl Into<Cow<'static, str>>) -> Self {
        Self { kind: FilterKind::Ignored, reason: reason.into() }
    }

    pub(super) fn equivalent(reason: impl Into<Cow<'static, str>>) -> Self {
        Self { kind: FilterKind::Equivalent, reason: reason.into() }
    }
}

/// The instructions that belong to a construct.
type Found = Option<Vec<usize>>;

/// The opcodes at which a construct is looked for, its matcher, and the reason given.
type Construct = (&'static [u8], fn(&Body, usize) -> Found, &'static str);

const ASSERT: &str = "assert statement";
const FOR_EACH: &str = "compiler's code for a for-each loop";
const STRING_SWITCH: &str = "compiler's code for a string switch";
const RESOURCES: &str = "compiler's code for try-with-resources";
const RECORD_PATTERN: &str = "compiler's code for a record pattern";
const CONCATENATION: &str = "compiler's code for string concatenation";
const EXHAUSTIVE: &str = "compiler's default for an exhaustive switch";
const COROUTINE: &str = "Kotlin's code for a coroutine";
const CALLS: &[u8] = &[INVOKEVIRTUAL, INVOKESPECIAL, INVOKESTATIC, INVOKEINTERFACE];

const CONSTRUCTS: &[Construct] = &[
    (&[GETSTATIC], |body, at| javac::assertion(body, at).map(|found| (at..=found.end).collect()), ASSERT),
    (&[INVOKEVIRTUAL], |body, at| javac::assertion_status(body, at).map(|_| (at..at + 6).collect()), ASSERT),
    (&[ALOAD], loops::over_iterator, FOR_EACH),
    (&[ARRAYLENGTH], loops::over_array, FOR_EACH),
    (&[IINC], loops::over_range, FOR_EACH),
    (&[IINC], loops::counter, "counter of a for loop"),
    (&[ASTORE], |body, at| javac::string_switch(body, at).map(|found| (at..=found.end).collect()), STRING_SWITCH),
    (&[TABLESWITCH, LOOKUPSWITCH], switches::on_hash_code, STRING_SWITCH),
    (&[IALOAD], switches::on_enum, "compiler's code for an enum switch"),
    (&[INVOKEDYNAMIC], switches::on_pattern, "compiler's code for a pattern switch"),
    (&[NEW], switches::hidden_default, EXHAUSTIVE),
    (&[ISTORE], javac::record_component_test, RECORD_PATTERN),
    (&[NEW], switches::record_accessors, RECORD_PATTERN),
    (&[ALOAD], |body, at| javac::resource_close(body, at).map(Vec::from_iter), RESOURCES),
    (&[ALOAD, INVOKESTATIC], |body, at| javac::resource_close_before_11(body, at).map(Vec::from_iter), RESOURCES),
    (CALLS, |body, at| javac::suppression(body, at).map(Vec::from_iter), RESOURCES),
    (&[ASTORE], resources::ecj_statement, RESOURCES),
    (&[INVOKEVIRTUAL, INVOKESTATIC], expressions::null_check, "compiler's null check"),
    (&[PUTFIELD], expressions::implicit_assignment, "compiler's assignment to a field"),
    (&[NEW], expressions::enum_constant, "compiler's code for an enum"),
    (&[PUTSTATIC], expressions::enum_values, "compiler's code for an enum"),
    (&[NEW], expressions::concatenation, CONCATENATION),
    (&[INVOKESTATIC], expressions::conversion, CONCATENATION),
    (&[NEWARRAY, ANEWARRAY], expressions::array_initializer, "size or index in an array initialiser"),
    (&[ILOAD, LLOAD, FLOAD, DLOAD], expressions::temporary, "compiler's temporary variable"),
    (&[ALOAD], lombok::null_check, "Lombok's null check"),
    (&[ALOAD], lombok::cleanup, "Lombok's code for @Cleanup"),
    (&[INVOKESTATIC], kotlin::intrinsic, "Kotlin's own check"),
    (&[ISTORE], kotlin::inline_marker, "Kotlin's marker for inlined code"),
    (&[INVOKESTATIC], coroutines::state_machine, COROUTINE),
    (CALLS, coroutines::runtime_call, COROUTINE),
    (CALLS, logging::statement, "logging"),
    (CALLS, logging::guard, "logging"),
];

static BY_OPCODE: LazyLock<Vec<Vec<&Construct>>> = LazyLock::new(|| {
    (0..=u8::MAX).map(|op| CONSTRUCTS.iter().filter(|construct| construct.0.contains(&op)).collect()).collect()
});

/// What holds for all methods of a class.
pub(super) struct ClassFilters<'b> {
    program: &'b Program<'b>,
    bodies: &'b [Body<'b>],
    kotlin: Option<kotlin::Class<'b>>,
}

pub(super) struct Filters<'b> {
    program: &'b Program<'b>,
    body: &'b Body<'b>,
    whole_method: Option<&'static str>,
    reasons: Vec<Option<&'static str>>,
}

impl<'b> ClassFilters<'b> {
    pub fn new(program: &'b Program<'b>, bodies: &'b [Body<'b>]) -> Self {
        Self { program, bodies, kotlin: kotlin::Class::of(bodies) }
    }

    /// `host` is the method that the source shows.
    pub fn scan(&self, body: &'b Body<'b>, host: &Member) -> Filters<'b> {
        let whole_method = declarations::generated(body, host, self.bodies)
            .or_else(|| declarations::plumbing(body))
            .or_else(|| self.kotlin.as_ref()?.generated(body));
        let mut reasons = vec![whole_method; body.len()];
        let mut mark = |found: Vec<usize>, reason| {
            for position in found.into_iter().filter(|&position| position < body.len()) {
                reasons[position].get_or_insert(reason);
            }
        };
        for position in (0..body.len()).filter(|_| whole_method.is_none()) {
            for (_, matcher, reason) in &BY_OPCODE[usize::from(body.op(position))] {
                matcher(body, position).into_iter().for_each(|found| mark(found, *reason));
            }
        }
        if let Some(class) = &self.kotlin {
            mark(kotlin::default_arguments(body).unwrap_or_default(), "Kotlin's code for default arguments");
            mark(kotlin::unit_returns(body), "Kotlin's return of Unit");
            mark(class.without_line(body), "Kotlin code with no source line");
        }
        Filters { program: self.program, body, whole_method, reasons }
    }
}

impl Filters<'_> {
    pub fn label(&self, site: usize, operator: &Operator, mutation: &Mutation) -> Option<Filtered> {
        let body = self.body;
        let reason = if operator.is_at_entry() { self.whole_method } else { self.reasons[site] };
        let by_change = || match mutation.replacement[..] {
            _ if operator.name == "NULL_RETURNS" => {
                declarations::never_returns_null(self.program, body).then_some("declared non-null by @NullMarked")
            }
            [Step::Insn(Insn { op: POP | POP2, .. })] => kotlin::is_last_test_of_when(body, site).then_some(EXHAUSTIVE),
            [Step::WithoutCase(key)] => switches::leads_to_default(body, site, key).then_some(STRING_SWITCH),
            _ => None,
        };
        reason.or_else(by_change).map(Filtered::ignored)
    }
}
