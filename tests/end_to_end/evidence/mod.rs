//! Coverage, the kill matrix, focal methods and why mutants survive.

mod coverage;
mod explanations;
mod focal;

use mutabyte::outcome::{Judgement, Outcome, TestSet};

/// The only mutant of a method whose operator's name ends like this.
fn mutant<'o>(outcome: &'o Outcome, method: &str, operator: &str) -> &'o Judgement {
    let is_it = |mutant: &&Judgement| {
        mutant.change.method == method && mutant.change.operator.ends_with(operator) && mutant.status.is_scored()
    };
    let found: Vec<_> = outcome.mutants.iter().filter(is_it).collect();
    assert_eq!(found.len(), 1, "{method} {operator}");
    found[0]
}

/// From `a.FooTest.bar(a.FooTest)`, `bar`.
fn short_name(test: &str) -> &str {
    test.split('(').next().unwrap().rsplit('.').next().unwrap()
}

fn short_names<'o>(outcome: &'o Outcome, tests: &'o TestSet) -> Vec<&'o str> {
    let mut names: Vec<_> = outcome.test_names(tests).map(short_name).collect();
    names.sort_unstable();
    names
}
