//! Why mutants survive.

use mutabyte::outcome::Explanation;

use super::{mutant, short_name};
use crate::support::{Fixture, JUNIT4, expectations, succeed, tools};

#[test]
fn each_survivor_is_explained_by_what_was_observed() {
    let fixture = Fixture::new("explanations", JUNIT4)
        .with(&["--operators=MATH,CONDITIONALS_BOUNDARY,branches", "--target-classes=Bank"]);
    let outcome = &fixture.run(&["--explain-for=100"]);
    expectations::assert_met(&fixture, outcome);
    if tools::audits_fully() {
        succeed(&mut fixture.command(&["verify", "--sample=100"]));
    }
    let explanation = |method, operator| mutant(outcome, method, operator).explanation.clone().unwrap();
    let sentence = |method, operator| explanation(method, operator).to_string();

    assert_eq!(explanation("neverCalled", "MATH"), Explanation::NeverExecuted);
    assert_eq!(
        sentence("isVip", "BOUNDARY"),
        "executed, but never with a value that matters: no test has `balance` equal to 10000; seen: 9000, 15000"
    );
    assert_eq!(sentence("plusNothing", "MATH"), "executed, but never with a value that matters: seen: (5, 0)");
    assert_eq!(
        sentence("fee", "MATH"),
        "changed a value that no test checks: `fee` returned 4 where the original returned 16"
    );
    let closest = mutant(outcome, "fee", "MATH").closest_tests.iter().map(|&test| short_name(outcome.test_name(test)));
    assert_eq!(closest.collect::<Vec<_>>(), ["chargesSomething", "aBystander"]);
    // A call of `power` is a step, and so are a call of `byLoop` and each turn of its loop.
    assert_eq!(
        explanation("power", "EQUAL_ELSE"),
        Explanation::OnlyWork { original_steps: 1 + 4, mutant_steps: 3 + 4 }
    );
    assert!(
        matches!(explanation("holds", "EQUAL_ELSE"), Explanation::OnlyWork { original_steps, mutant_steps } if mutant_steps > original_steps)
    );

    assert!(sentence("powerWithNote", "EQUAL_ELSE").ends_with("in another state"));
    assert_eq!(explanation("powerWithOutput", "EQUAL_ELSE"), Explanation::Unchecked { difference: None });
    assert_eq!(explanation("stamp", "MATH"), Explanation::Unchecked { difference: None });

    let unexplained = &fixture.run(&["--explain-for=0"]);
    expectations::assert_met(&fixture, unexplained);
    let without_rerun = |method, operator| mutant(unexplained, method, operator).explanation.clone().unwrap();
    assert!(without_rerun("isVip", "BOUNDARY").to_string().ends_with("no test has `balance` equal to 10000"));
    assert_eq!(without_rerun("power", "EQUAL_ELSE"), Explanation::Unchecked { difference: None });
}
