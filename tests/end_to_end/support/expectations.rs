//! Compares a run with the comments in a fixture's sources; `fixtures/README.md` has the syntax.

use std::fs;

use mutabyte::mutate::{OPERATORS, Operator, STANDARD};
use mutabyte::outcome::{Outcome, Status};

use super::{Fixture, files_in};

/// The operator of that name, or else the one whose name contains it: a standard one, if there is any.
fn operator_for(word: &str) -> Option<&'static Operator> {
    let mut named: Vec<&Operator> = OPERATORS.iter().filter(|operator| operator.name.contains(word)).collect();
    if named.iter().any(|operator| operator.answers_to(STANDARD)) {
        named.retain(|operator| operator.answers_to(STANDARD));
    }
    Operator::named(word).or_else(|| (named.len() == 1).then(|| named[0]))
}

/// As `file:line OPERATOR status`. The status `kept` stands for any mutant that is not filtered.
pub fn claims_in(fixture: &Fixture) -> Vec<String> {
    let mut expected = Vec::new();
    for file in files_in(&fixture.path("main")) {
        let name = file.strip_prefix(fixture.path("main")).unwrap().display();
        for (line, code) in (1..).zip(fs::read_to_string(&file).unwrap().lines()) {
            let claims = code
                .split_once("// ")
                .into_iter()
                .flat_map(|(_, comment)| comment.split("; "))
                .filter_map(|claim| claim.split_once(": "));
            for (status, words) in claims {
                let is_known = status == "kept" || Status::ALL.iter().any(|known| known.to_string() == status);
                assert!(is_known, "{name}:{line}: {status}?");
                for word in words.split(' ') {
                    let named =
                        operator_for(word).unwrap_or_else(|| panic!("{name}:{line}: {word} must name one operator"));
                    expected.push(format!("{name}:{line} {} {status}", named.name));
                }
            }
        }
    }
    expected
}

pub fn assert_met(fixture: &Fixture, outcome: &Outcome) {
    let mut unmet = claims_in(fixture);
    let mut unexpected = Vec::new();
    for mutant in &outcome.mutants {
        let change = &mutant.change;
        let found = format!("{}:{} {} {}", change.file.as_ref().unwrap(), change.line, change.operator, mutant.status);
        match unmet.iter().position(|expected| *expected == found) {
            Some(index) => drop(unmet.remove(index)),
            None if mutant.status.is_scored() => {
                unexpected.push(format!("{found} ({:?}, {:?})", mutant.state, mutant.reason));
            }
            None => {}
        }
    }
    assert!(
        unmet.is_empty() && unexpected.is_empty(),
        "expected {unmet:#?}\nfound {unexpected:#?}\nset aside {:#?}",
        outcome.tests_set_aside
    );
}
