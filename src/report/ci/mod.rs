//! Reports for code hosts and for other tools' viewers.

pub mod github;
pub mod gitlab;
pub mod markdown;
pub mod sarif;
pub mod stryker;

use crate::outcome::{Explanation, Judgement, Status};

/// Names a kind of finding. Users filter by it, so it must not change.
fn rule(mutant: &Judgement) -> &'static str {
    match (mutant.status, &mutant.explanation) {
        (Status::NoCoverage, _) | (_, Some(Explanation::NeverExecuted)) => "never-executed",
        (_, Some(Explanation::NoValueThatMatters { .. })) => "no-value-that-matters",
        (_, Some(Explanation::Unchecked { .. })) => "unchecked",
        (_, Some(Explanation::OnlyWork { .. })) => "only-work",
        (_, Some(Explanation::TestsLeftOut)) => "tests-left-out",
        (_, None) => "survived",
    }
}

/// Whether it may well be no gap in the tests.
fn is_minor(mutant: &Judgement) -> bool {
    matches!(mutant.explanation, Some(Explanation::OnlyWork { .. } | Explanation::TestsLeftOut))
}
