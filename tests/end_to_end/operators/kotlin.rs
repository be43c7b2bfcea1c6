//! Kotlin, as its real compiler writes it.

use crate::support::{Fixture, JUNIT4, files_in, succeed, tools};

fn compiled(name: &str) -> Fixture {
    let fixture = Fixture::sources_of(name, &[JUNIT4, &["org.jetbrains.kotlin:kotlin-stdlib:2.3.21"]].concat());
    std::fs::create_dir(fixture.path("test-classes")).unwrap();
    let parts = [("main", "classes"), ("test", "test-classes")];
    for (sources, output) in parts.into_iter().filter(|(sources, _)| !files_in(&fixture.path(sources)).is_empty()) {
        succeed(
            tools::kotlinc()
                .arg("-cp")
                .arg(fixture.class_path())
                .arg("-d")
                .arg(fixture.path(output))
                .arg(fixture.path(sources)),
        );
    }
    fixture
}

/// The comments name every mutant that counts, and each one is killed.
#[test]
#[ignore = "part of the matrix"]
fn thorough_tests_of_kotlin_score_in_full() {
    let fixture = compiled("kotlin");
    let outcome = fixture.check();
    assert_eq!(outcome.score.detected, outcome.score.out_of);

    let everything = fixture.with(&["--operators=everything", "--target-classes=shop.Inlined*,shop.User*"]);
    everything.run(&[]);
    everything.audit(30);
}

#[test]
#[ignore = "part of the matrix"]
fn what_only_looks_like_the_compilers_code_is_mutated() {
    let listed = succeed(&mut compiled("kotlin_by_hand").command(&["list"]));
    for mutant in [":7: replaced int return", ":13: Changed increment", ":21: replaced return value with null"] {
        assert!(listed.contains(mutant), "{mutant} in {listed}");
    }
    assert!(!listed.contains(":25:"), "{listed}");
}
