//! Labels the mutants that no test should have to kill. A filter never takes hand-written code
//! along with the construct that it is after.

pub mod declarations;
mod equivalent;
pub mod javac;
mod logging;

use std::borrow::Cow;
use std::ops::Range;

use super::{Body, Mutation, Operator};
use crate::classfile::Member;
use crate::project::Program;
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

/// Recognises a construct at a position, and gives the instructions that belong to it.
type Matcher = fn(&Body, usize) -> Option<Range<usize>>;

const CONSTRUCTS: [(Matcher, &str); 13] = [
    (javac::assertion, "assert statement"),
    (javac::assertion_status, "assert statement"),
    (javac::iterator_loop, "compiler's code for a for-each loop"),
    (javac::array_loop_test, "compiler's code for a for-each loop"),
    (javac::loop_counter, "counter of a for loop"),
    (javac::string_switch, "compiler's code for a string switch"),
    (javac::resource_close, "compiler's code for try-with-resources"),
    (javac::resource_close_before_11, "compiler's code for try-with-resources"),
    (javac::suppression, "compiler's code for try-with-resources"),
    (javac::record_component_test, "compiler's code for a record pattern"),
    (javac::lombok_null_check, "Lombok's null check"),
    (javac::kotlin_without_line, "Kotlin code with no source line"),
    (logging::guard, "logging"),
];

pub(super) struct Filters<'b> {
    body: &'b Body<'b>,
    reasons: Vec<Option<&'static str>>,
    never_returns_null: bool,
}

impl<'b> Filters<'b> {
    /// `host` is the method that the source shows, and `siblings` are all bodies of the class.
    pub fn scan(program: &Program, body: &'b Body<'b>, host: &Member, siblings: &[Body]) -> Self {
        let mut reasons = vec![declarations::generated(body, host, siblings); body.len()];
        let mut mark = |range: Range<usize>, reason| {
            reasons.iter_mut().take(range.end).skip(range.start).for_each(|marked| *marked = marked.or(Some(reason)));
        };
        for position in 0..body.len() {
            CONSTRUCTS
                .iter()
                .filter_map(|(matcher, reason)| Some((matcher(body, position)?, *reason)))
                .for_each(|(range, reason)| mark(range, reason));
        }
        logging::statements(body).into_iter().for_each(|range| mark(range, "logging"));
        Self { body, reasons, never_returns_null: declarations::never_returns_null(program, body) }
    }

    pub fn label(&self, site: usize, operator: &Operator, mutation: &Mutation) -> Option<Filtered> {
        let null_marked =
            (operator.name == "NULL_RETURNS" && self.never_returns_null).then_some("declared non-null by @NullMarked");
        let ignored = self.reasons[site].or(null_marked).map(Filtered::ignored);
        ignored.or_else(|| equivalent::label(self.body, site, mutation))
    }
}
