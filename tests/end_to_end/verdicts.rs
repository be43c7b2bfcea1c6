//! Operators, filters and the verdict rules.

use std::fmt::Write;

use mutabyte::outcome::{State, Status};

use crate::support::{Fixture, JUNIT4, JUNIT5, expectations, succeed, text, tools};

#[test]
fn a_weak_test_leaves_the_boundary_alive() {
    let outcome = Fixture::new("client_weakly_tested", JUNIT4).check();
    assert_eq!((outcome.score.detected, outcome.score.out_of), (2, 4));
    let survivor = outcome.mutants.iter().find(|mutant| mutant.status == Status::Survived).unwrap();
    assert_eq!(survivor.tests_run, 0, "a test that cannot infect is not run");
}

#[test]
fn an_assert_at_the_boundary_kills_all_four() {
    let fixture = Fixture::new("client_well_tested", JUNIT5);
    let outcome = fixture.check();
    fixture.audit(4);
    assert_eq!((outcome.score.detected, outcome.score.out_of), (4, 4));
}

#[test]
fn each_operator_makes_its_change() {
    let outcome = Fixture::new("operators", JUNIT4).check();
    assert!(outcome.mutants.iter().all(|mutant| mutant.state.is_none_or(|state| state == State::Warm)));
}

#[test]
fn filters_take_the_compilers_code_and_leave_hand_written_code() {
    let outcome = Fixture::new("compiler_constructs", JUNIT4).check();
    let in_finally: Vec<_> = outcome
        .mutants
        .iter()
        .filter(|mutant| {
            mutant.change.method == "returnsThroughFinally" && mutant.change.operator == "VOID_METHOD_CALLS"
        })
        .collect();
    assert_eq!(in_finally.iter().map(|mutant| mutant.change.indexes.len()).collect::<Vec<_>>(), [2]);
}

#[test]
fn records_patterns_and_nullness_annotations() {
    if !tools::is_older_than(21) {
        Fixture::new("modern_java", &[JUNIT4, &["org.jspecify:jspecify:1.0.0"]].concat()).check();
    }
}

#[test]
fn flexible_constructors_scoped_values_and_virtual_threads() {
    if !tools::is_older_than(25) {
        Fixture::new("java_25", JUNIT4).check();
    }
}

#[test]
fn woven_code_can_recurse_as_deeply_as_the_original() {
    // Compiled frames are the ones that grow, and this compiles them from the first call on.
    let flags = ["--jvm-arg=-Xcomp", "--jvm-arg=-XX:CompileCommand=compileonly,Sums::*"];
    let fixture = Fixture::new("deep_recursion", JUNIT4).with(&flags);
    assert!(fixture.check().tests_set_aside.is_empty());
}

#[test]
fn hangs_time_out_and_slow_mutants_survive() {
    let outcome = Fixture::new("hangs", JUNIT4).with(&["--timeout=2"]).check();
    let deadlock = outcome
        .mutants
        .iter()
        .find(|mutant| mutant.status == Status::TimedOut && mutant.change.method == "readThenWrite");
    assert_eq!(deadlock.unwrap().reason.as_deref(), Some("the test waits, and no thread is left to wake it"));
}

#[test]
fn class_initializers_run_again_under_the_mutant() {
    Fixture::new("class_initializers", JUNIT4).check();
    Fixture::new("nested_initializers", JUNIT4).check();
}

#[test]
fn an_object_that_tests_share_hides_no_mutant() {
    Fixture::new("shared_objects", JUNIT5).check();
}

#[test]
fn a_kill_must_hold_after_what_earlier_tests_prepare() {
    Fixture::new("prepared_by_earlier_tests", JUNIT5).check();
}

#[test]
fn what_later_tests_leave_behind_sways_no_verdict() {
    Fixture::new("left_by_later_tests", JUNIT5).with(&["--jvm-arg=-Duser.timezone=UTC"]).check();
}

#[test]
fn a_new_class_loader_is_no_reason_for_a_kill() {
    Fixture::new("system_loader", JUNIT4).check();
}

#[test]
fn skipped_and_red_tests_hide_no_mutant() {
    let fixture = Fixture::new("skipped_tests", JUNIT5);
    // `verify` must keep the skipped class too.
    fixture.audit(fixture.check().score.out_of);
}

#[test]
fn caches_and_guards_hide_no_mutant() {
    Fixture::new("lazy_state", JUNIT4).check();
}

#[test]
fn the_baselines_writes_do_not_stand_in_for_a_mutants() {
    Fixture::new("registries", JUNIT4).check();
}

#[test]
fn spoiled_state_kills_no_later_mutant() {
    Fixture::new("spoiled_state", JUNIT4).check();
}

#[test]
fn a_kill_does_not_rest_on_state_from_earlier_runs() {
    Fixture::new("leftover_state", JUNIT4).check();
    Fixture::new("grown_state", JUNIT4).check();
    Fixture::new("grown_in_one_loader", JUNIT4).check();
    Fixture::new("growing_outside", JUNIT4).check();
}

#[test]
fn the_suites_order_decides_where_tests_write_what_an_initializer_built() {
    Fixture::new("repaired_initializers", JUNIT4).check();
}

#[test]
#[ignore = "part of the matrix"]
fn a_librarys_state_hides_no_mutant() {
    let outcome = Fixture::new("library_state", &[JUNIT4, &["com.h2database:h2:2.2.224"]].concat()).check();
    assert!(outcome.tests_set_aside.is_empty(), "{:?}", outcome.tests_set_aside);
}

#[test]
fn a_test_that_fails_in_some_loaders_kills_nothing() {
    let fixture = Fixture::new("differs_by_loader", JUNIT4);
    let outcome = fixture.check();
    assert!(outcome.tests_set_aside.is_empty());
    let reversed = fixture.run(&["--jobs=1", "--reverse-order", "--no-cache"]);
    assert_eq!(reversed.score.detected, outcome.score.detected);
    assert!(reversed.mutants.iter().any(|mutant| mutant.state == Some(State::NewJvm)), "no loader failed");
}

#[test]
fn selecting_all_tests_catches_leaks() {
    Fixture::new("leaks", JUNIT4).check_running_with(&["--selection=all"]);
}

#[test]
fn a_test_gets_the_company_and_the_loader_that_it_needs() {
    assert!(Fixture::new("tests_that_need_more", JUNIT4).check().tests_set_aside.is_empty());
}

#[test]
fn a_suite_that_needs_a_jvm_for_each_class() {
    assert!(Fixture::new("fork_per_class", JUNIT4).check().tests_set_aside.is_empty());
}

#[test]
fn where_the_build_forks_no_class_sees_anothers_state() {
    let fixture = Fixture::new("separate_jvms", JUNIT4);
    let shared = fixture.run(&[]);
    let forked = fixture.with(&["--fork-per-class"]).check();
    assert_eq!(
        forked.tests_set_aside.iter().map(|test| &*test.name).collect::<Vec<_>>(),
        ["BetaTest.reliesOnAnotherClass(BetaTest)"]
    );
    assert!(shared.tests_set_aside.is_empty(), "{:?}", shared.tests_set_aside);
}

#[test]
fn a_slow_start_is_no_timeout() {
    Fixture::new("slow_start", JUNIT4).with(&["--timeout=1"]).check();
}

#[test]
fn every_loaders_copy_of_a_class_is_mutated() {
    assert!(Fixture::new("private_loaders", JUNIT4).check().tests_set_aside.is_empty());
}

#[test]
fn red_tests_are_named_and_never_kill() {
    let fixture = Fixture::new("red_tests", JUNIT4);
    fixture.check();
    let summary = succeed(&mut fixture.command(&["run"]));
    assert!(summary.contains("WARNING: these tests fail without a mutant"), "{summary}");
    assert!(
        summary.contains("MathsTest.aRedOne(MathsTest): java.lang.AssertionError: <wrong> & \\u{1b}[31m"),
        "{summary}"
    );
    assert!(summary.contains("MathsTest.exits(MathsTest): the JVM exited with status 0"), "{summary}");
}

#[test]
fn a_test_that_probes_take_past_its_own_time_limit_still_kills() {
    Fixture::new("own_time_limit", JUNIT4).check();
}

#[test]
fn a_flaky_test_is_found_out() {
    let fixture = Fixture::new("flaky_test", JUNIT4);
    let outcome = fixture.run(&["--jobs=1"]);
    expectations::assert_met(&fixture, &outcome);
    assert_eq!(
        outcome.tests_set_aside.iter().map(|test| &*test.name).collect::<Vec<_>>(),
        ["MathsTest.flaky(MathsTest)"]
    );
}

#[test]
fn a_damaged_environment_is_an_error_and_no_kill() {
    let fixture = Fixture::new("damaged_environment", JUNIT4);
    let output = fixture.output(&["run"]);
    expectations::assert_met(&fixture, &fixture.saved_outcome());
    assert_eq!(output.status.code(), Some(4));
    assert!(text(&output.stdout).contains("outside the JVM"), "{}", text(&output.stdout));
}

/// The method fits in 64 KB, but not with its probes or with all of its switches. The condition
/// around it needs a wide jump once it has grown.
#[test]
fn a_huge_method_is_woven_a_part_at_a_time() {
    let fixture = Fixture::empty(JUNIT4);
    let mut source =
        "public class Sample {\nstatic int sum(int sum, int one, int zero) {\nif (one != 0) { // killed: NEGATE\n"
            .to_owned();
    for line in 0..4000 {
        let (operand, status) = if line % 100 == 0 { ("zero", "survived") } else { ("one", "killed") };
        writeln!(source, "sum = sum + {operand}; // {status}: MATH").unwrap();
    }
    fixture.write("main/Sample.java", source + "}\nreturn sum; // killed: PRIMITIVE\n}\n}\n");
    fixture.write("test/SampleTest.java", "public class SampleTest { @org.junit.Test public void sums() { org.junit.Assert.assertEquals(3960, Sample.sum(0, 1, 0)); } }");
    fixture.compile("-g");
    expectations::assert_met(&fixture, &fixture.run(&[]));
    succeed(&mut fixture.command(&["verify", "--sample=6"]));
}
