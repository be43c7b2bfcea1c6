//! Whatever a mutant does, and however a run ends, nothing is damaged and nothing lives on.

use std::fs;
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};

use mutabyte::outcome::State;

use crate::support::tools::wait_until;
use crate::support::{Fixture, JUNIT4, expectations, files_in, succeed};

#[test]
fn exits_crashes_floods_and_leaks_cost_only_a_worker() {
    let fixture = Fixture::new("containment", JUNIT4).with(&["--max-memory=512m", "--timeout=2"]);
    let outcome = fixture.check();
    let reason = |method: &str| {
        outcome
            .mutants
            .iter()
            .find(|mutant| mutant.change.method == method && mutant.status.is_detected())
            .unwrap()
            .reason
            .clone()
            .unwrap()
    };
    assert_eq!(reason("exit"), "the JVM exited with status 0");
    assert_eq!(reason("halt"), "the JVM exited with status 0");
    assert!(reason("allocate").to_lowercase().replace(' ', "").contains("outofmemory"), "{}", reason("allocate"));
    assert!(fs::metadata(fixture.path("mutabyte-report/workers.log")).unwrap().len() <= 8 << 20);
    assert_eq!(files_in(&fixture.path("work")).len(), 1, "a crash left files behind");
    wait_until("the children are gone", || fixture.processes().is_empty());
}

#[test]
fn workers_that_need_one_port_or_file_take_turns() {
    let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [first, second] = listeners.map(|listener| listener.local_addr().unwrap().port());
    let ports = [format!("--jvm-arg=-Dfirst.port={first}"), format!("--jvm-arg=-Dsecond.port={second}")];
    assert!(Fixture::new("shared_resources", JUNIT4).with(&[&ports[0], &ports[1]]).check().tests_set_aside.is_empty());
}

#[test]
fn a_test_does_not_see_what_another_workers_test_does_to_a_file() {
    let fixture = Fixture::new("contested_files", JUNIT4);
    let outcome = fixture.run(&["--jobs=2"]);
    expectations::assert_met(&fixture, &outcome);
    assert!(outcome.tests_set_aside.is_empty(), "{:?}", outcome.tests_set_aside);
    // A failure that is not confirmed would have sent its mutant to fresh state.
    assert!(outcome.mutants.iter().all(|mutant| mutant.state == Some(State::Warm)), "{:#?}", outcome.mutants);
}

#[test]
fn a_mutant_cannot_damage_the_checkout() {
    let fixture = Fixture::new("destructive", JUNIT4);
    fixture.write("work/.git/HEAD", "main");
    let outcome = fixture.check();
    assert_eq!(
        files_in(&fixture.path("work")),
        [".git/HEAD", "precious.txt"].map(|file| fixture.path("work").join(file))
    );
    assert_eq!(fs::read_to_string(fixture.path("work/precious.txt")).unwrap(), "precious");
    assert!(
        outcome.mutants.iter().filter(|mutant| mutant.status.is_detected()).all(|mutant| mutant
            .reason
            .as_ref()
            .unwrap()
            .contains("Mutabyte refused"))
    );
}

#[test]
fn files_that_the_tests_change_are_put_back() {
    let fixture = Fixture::new("changed_files", JUNIT4);
    let before = fs::metadata(fixture.path("work/precious.txt")).unwrap();
    assert!(fixture.check().tests_set_aside.is_empty());
    assert_eq!(fs::read_dir(fixture.path("work")).unwrap().count(), 1);
    assert_eq!(fs::read_to_string(fixture.path("work/precious.txt")).unwrap(), "precious");
    let after = fs::metadata(fixture.path("work/precious.txt")).unwrap();
    assert_eq!((after.permissions(), after.modified().unwrap()), (before.permissions(), before.modified().unwrap()));
}

#[test]
fn a_refusal_that_no_test_notices_is_an_error() {
    let fixture = Fixture::new("swallowed_refusal", JUNIT4);
    assert_eq!(fixture.output(&["run"]).status.code(), Some(4));
    expectations::assert_met(&fixture, &fixture.saved_outcome());
    assert_eq!(fs::read_to_string(fixture.path("work/precious.txt")).unwrap(), "precious");
}

#[test]
fn a_closed_pipe_does_not_cost_the_report() {
    let fixture = Fixture::new("client_weakly_tested", JUNIT4);
    let (_, closed) = std::io::pipe().unwrap();
    assert!(fixture.command(&["run"]).stdout(closed.try_clone().unwrap()).stderr(closed).status().unwrap().success());
    expectations::assert_met(&fixture, &fixture.saved_outcome());
}

/// Returns once a mutant is blocked on a child process.
fn start_and_get_stuck(fixture: &Fixture) -> Child {
    let run = fixture
        .command(&["run", "--jobs=1", "--timeout=600"])
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until("the mutant waits", || {
        fs::read_to_string(fixture.path("mutabyte-report/workers.log"))
            .is_ok_and(|log| log.matches("the mutant is waiting").count() == 2)
    });
    assert!(fixture.processes().len() >= 3, "the coordinator, a worker and its child");
    run
}

#[test]
fn after_ctrl_c_the_results_so_far_are_written() {
    let fixture = Fixture::new("waits_for_a_signal", JUNIT4);
    let mut run = start_and_get_stuck(&fixture);
    succeed(Command::new("sh").args(["-c", &format!("kill -INT {}", run.id())]));
    assert_eq!(run.wait().unwrap().code(), Some(130));
    let outcome = fixture.saved_outcome();
    assert_eq!(outcome.score.detected, 2);
    assert!(outcome.unjudged > 0);
    wait_until("no process is left", || fixture.processes().is_empty());
    assert_eq!(fs::read_to_string(fixture.path("work/precious.txt")).unwrap(), "precious");
    assert_eq!(fs::read_dir(fixture.path("tmp")).unwrap().count(), 0);
}

#[test]
fn after_kill_9_no_worker_lives_on() {
    let fixture = Fixture::new("waits_for_a_signal", JUNIT4);
    let mut run = start_and_get_stuck(&fixture);
    run.kill().unwrap();
    run.wait().unwrap();
    wait_until("no process is left", || fixture.processes().is_empty());
    assert_eq!(fs::read_to_string(fixture.path("work/precious.txt")).unwrap(), "precious");
}
