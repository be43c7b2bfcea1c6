//! What saves time, each beside the look-alikes for which it would give a wrong verdict.

use mutabyte::outcome::{Judgement, Outcome, State, Status};

use crate::support::{Fixture, JUNIT4, JUNIT5};

fn with_status(outcome: &Outcome, status: Status) -> Vec<&Judgement> {
    outcome.mutants.iter().filter(|mutant| mutant.status == status).collect()
}

fn is_all_warm(outcome: &Outcome) -> bool {
    outcome.mutants.iter().all(|mutant| mutant.state.is_none_or(|state| state == State::Warm))
}

#[test]
fn an_endless_loop_is_proved_and_a_long_one_finishes() {
    let outcome = Fixture::new("long_loops", JUNIT4).with(&["--timeout=2"]).check();
    let reasons: Vec<_> =
        with_status(&outcome, Status::TimedOut).iter().map(|mutant| mutant.reason.as_deref()).collect();
    assert_eq!(reasons, [Some("a loop comes round with nothing changed, and so never ends")]);
}

#[test]
fn a_hang_of_few_dear_steps_does_not_wait_for_the_clock() {
    let fixture = Fixture::new("dear_steps", JUNIT4);
    fixture.check();
    let outcome = fixture.run(&["--no-cache", "--timeout=20"]);
    let hang = with_status(&outcome, Status::TimedOut)[0];
    assert_eq!(hang.reason.as_deref(), Some("the test passed its limit of steps"));
}

#[test]
fn an_initializers_steps_and_time_do_not_count_against_the_test_that_sets_it_off() {
    let outcome = Fixture::new("dear_start", JUNIT4).run(&["--jobs=1", "--timeout=1", "--target-classes=Tables"]);
    assert_eq!(with_status(&outcome, Status::Killed).len(), 2);
}

#[test]
fn a_tests_own_cpu_time_does_not_make_a_slow_mutant_a_hang() {
    let outcome = Fixture::new("dear_test", JUNIT4).run(&["--operators=MATH"]);
    assert_eq!(with_status(&outcome, Status::Survived).len(), 1);
}

#[test]
fn a_wait_that_another_thread_will_end_is_no_deadlock() {
    Fixture::new("long_waits", JUNIT4).check();
}

#[test]
fn no_test_runs_for_a_result_that_every_caller_drops() {
    let outcome = Fixture::new("dropped_results", JUNIT4).check();
    assert_eq!(
        with_status(&outcome, Status::Survived).iter().map(|mutant| mutant.tests_run).collect::<Vec<_>>(),
        [0, 0]
    );
}

#[test]
fn an_invocation_is_replayed_with_the_very_same_arguments() {
    assert!(is_all_warm(&Fixture::new("plain_arguments", JUNIT5).check()));
}

#[test]
fn an_invocation_is_not_replayed_if_the_mutant_changes_its_arguments() {
    Fixture::new("changed_arguments", JUNIT5).check();
}

#[test]
fn a_constants_mutant_meets_the_readers_of_that_constant() {
    let outcome = Fixture::new("constant_objects", JUNIT4).check();
    // The test that runs the initialiser and the one that reflects, each at most twice, out of seven.
    assert!(with_status(&outcome, Status::Survived)[0].tests_run <= 4);
}

#[test]
fn an_initializers_mutant_meets_every_test_if_an_outside_cache_may_hold_its_work() {
    Fixture::new("cached_outside", JUNIT4).check();
}

#[test]
fn a_librarys_check_of_an_argument_leaves_no_state() {
    let libraries = [JUNIT4, &["org.apache.commons:commons-lang3:3.20.0"]].concat();
    assert!(is_all_warm(&Fixture::new("argument_checks", &libraries).check()));
}

#[test]
fn a_failed_test_leaves_no_jdk_setting_behind() {
    assert!(is_all_warm(&Fixture::new("settings_left_by_a_failure", JUNIT4).check()));
}

#[test]
fn a_test_that_reads_by_reflection_meets_an_initializers_mutant() {
    Fixture::new("read_by_reflection", JUNIT5).check();
}

#[test]
fn a_direct_call_heeds_what_composed_annotations_hold() {
    assert!(is_all_warm(&Fixture::new("composed_annotations", JUNIT5).check()));
}

#[test]
fn a_later_test_notices_an_earlier_ones_leak_whatever_the_two_cost() {
    Fixture::new("leaks_between_covering_tests", JUNIT4).check();
}

#[test]
fn mockitos_runner_runs_one_test_for_a_kill_and_all_for_its_check_of_stubs() {
    let outcome = Fixture::new("mockito_runner", &[JUNIT4, &["org.mockito:mockito-core:4.11.0"]].concat()).check();
    let tests_run = outcome.mutants.iter().map(|mutant| mutant.tests_run).collect::<Vec<_>>();
    assert_eq!(tests_run, [4, 1, 1]);
}
