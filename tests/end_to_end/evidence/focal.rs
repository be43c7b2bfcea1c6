//! Focal methods, the selections that rest on them, and the kill matrix.

use mutabyte::outcome::{Explanation, Judgement, Outcome, Status};
use regex::Regex;

use super::{mutant, short_names};
use crate::support::{Fixture, JUNIT4, expectations, join_paths, succeed, text, tools};

fn fixture() -> Fixture {
    Fixture::new("focal_methods", JUNIT4).with(&["--operators=MATH"])
}

fn methods_of(outcome: &Outcome, holds: fn(&Judgement) -> bool) -> Vec<&str> {
    outcome.mutants.iter().filter(|mutant| holds(mutant)).map(|mutant| &*mutant.change.method).collect()
}

#[test]
fn tests_are_linked_to_what_they_check_and_selected_by_it() {
    let fixture = fixture();
    let outcome = &fixture.run(&[]);
    expectations::assert_met(&fixture, outcome);
    let focal_tests = |name: &str| {
        let mut methods = outcome.classes.iter().flat_map(|class| &class.methods);
        short_names(outcome, &methods.find(|method| method.name.starts_with(name)).unwrap().focal_tests)
    };
    assert_eq!(focal_tests("withdraw"), ["addsUp", "takesAFee", "takesAFeeAgain"]);
    assert_eq!(focal_tests("withFee"), focal_tests("withdraw"));
    assert_eq!(focal_tests("lambda$doubledPayments"), ["addsUp"]);
    assert_eq!(focal_tests("refuse"), ["hasACeiling"]);
    assert_eq!(focal_tests("limit"), ["allowsSomething"]);
    let unchecked = outcome.methods_without_focal_test();
    assert_eq!(
        unchecked.iter().map(|found| &*found.method.name).collect::<Vec<_>>(),
        ["deposit", "rounded", "unchecked"]
    );
    assert_eq!(methods_of(outcome, |mutant| mutant.by_accident), ["limit"]);
    assert!(!outcome.is_lower_bound());

    let left_out = |mutant: &Judgement| mutant.explanation == Some(Explanation::TestsLeftOut);
    let focal = &fixture.run(&["--selection=focal"]);
    assert!(focal.is_lower_bound());
    assert_eq!(methods_of(focal, left_out), ["deposit", "limit", "rounded", "unchecked"]);
    assert_eq!(focal.score.detected, outcome.score.detected - 3);
    let class = &fixture.run(&["--selection=class"]);
    assert!(class.is_lower_bound());
    assert_eq!(methods_of(class, left_out), ["limit", "rounded"]);
    assert_eq!(class.score.detected, outcome.score.detected - 2);
}

#[test]
fn the_matrix_has_the_tests_that_fail_with_each_plain_mutant() {
    let fixture = fixture();
    let outcome = &fixture.run(&["--matrix"]);
    expectations::assert_met(&fixture, outcome);
    succeed(&mut fixture.command(&["export", "--out=plain"]));
    let failure = Regex::new(r"(?m)^\d+\) (\w+)\(").unwrap();
    for mutant in &outcome.mutants {
        let own = ["classes", "test-classes"].map(|folder| fixture.path(folder));
        let class_path =
            [&[fixture.path(format!("plain/{}", mutant.change.id))][..], &own, &fixture.libraries].concat();
        let mut junit = tools::jdk_tool("java");
        junit.arg("-cp").arg(join_paths(&class_path)).args(["org.junit.runner.JUnitCore", "AccountTest", "LoanTest"]);
        let printed = text(&junit.output().unwrap().stdout);
        let mut failed: Vec<_> = failure.captures_iter(&printed).map(|found| found.get(1).unwrap().as_str()).collect();
        failed.sort_unstable();
        assert_eq!(failed.is_empty(), mutant.status == Status::Survived, "{printed}");
        assert_eq!(short_names(outcome, &mutant.matrix.as_ref().unwrap().killers), failed, "{}", mutant.change.method);
    }
    let limit = mutant(outcome, "limit", "MATH");
    assert!(limit.by_accident);
    assert_eq!(short_names(outcome, &limit.matrix.as_ref().unwrap().passing()), ["allowsSomething"]);
    assert_eq!(short_names(outcome, &outcome.tests_that_kill_nothing()), ["allowsSomething"]);
    assert_eq!(outcome.redundant_tests().len(), 2);
    let subsumed: Vec<_> = outcome
        .subsumed_mutants()
        .iter()
        .map(|found| (&*found.mutant.change.method, &*found.by.change.method))
        .collect();
    assert_eq!(subsumed, [("withdraw", "deposit"), ("withFee", "deposit"), ("rounded", "limit"), ("offer", "limit")]);
}

/// Each of these has mutants that need fresh state, hang, or spoil the warm state.
#[test]
fn the_matrix_changes_no_verdict() {
    for name in ["class_initializers", "spoiled_state", "hangs"] {
        let fixture = Fixture::new(name, JUNIT4);
        let outcome = fixture.run(&["--matrix", "--timeout=2"]);
        expectations::assert_met(&fixture, &outcome);
        for mutant in outcome.mutants.iter().filter(|mutant| mutant.status.is_detected()) {
            let killers = &mutant.matrix.as_ref().unwrap().killers;
            assert!(
                outcome.test_names(killers).any(|test| test.starts_with(mutant.detected_by.as_ref().unwrap())),
                "{mutant:?}"
            );
        }
    }
}

#[test]
fn an_invocation_that_fails_only_after_another_is_a_killer() {
    let fixture = Fixture::new("shared_arguments", crate::support::JUNIT5);
    fixture.check();
    let outcome = fixture.run(&["--matrix"]);
    let killers = outcome.test_names(&outcome.mutants[0].matrix.as_ref().unwrap().killers);
    assert_eq!(killers.map(|name| name.rsplit_once('#').unwrap().1).collect::<Vec<_>>(), ["2]", "4]"]);
}
