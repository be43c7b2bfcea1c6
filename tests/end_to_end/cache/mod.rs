//! The cache. What it gives is compared with `--no-cache`, and what it saves is counted in JVMs and tests.

mod edits;
mod releases;

use std::collections::BTreeMap;
use std::fs;
use std::process::Stdio;

use mutabyte::outcome::{Outcome, Status};

use crate::support::{Fixture, JUNIT4, expectations, files_in, succeed, tools};

/// Whether a mutant is killed or timed out may differ from run to run.
fn verdicts(outcome: &Outcome) -> BTreeMap<String, Status> {
    let verdict = |status: Status| if status.is_detected() { Status::Killed } else { status };
    let name = |change: &mutabyte::outcome::Change| {
        format!("{}:{} {} {}", change.class, change.line, change.description, change.id)
    };
    outcome.mutants.iter().map(|mutant| (name(&mutant.change), verdict(mutant.status))).collect()
}

/// The test classes that a run started, as they say in their output, and its outcome.
fn run(fixture: &Fixture) -> (Vec<String>, Outcome) {
    let outcome = fixture.run(&[]);
    let log = fs::read_to_string(fixture.path("mutabyte-report/workers.log")).unwrap();
    let mut classes: Vec<String> =
        log.lines().filter_map(|line| line.strip_prefix("running ")).map(String::from).collect();
    classes.sort();
    classes.dedup();
    (classes, outcome)
}

#[test]
fn only_what_an_edit_touches_runs_again() {
    // Every JVM that starts prints its flags.
    let fixture = Fixture::new("cached", JUNIT4).with(&["--jvm-arg=-XX:+PrintCommandLineFlags"]);
    let (_, first) = run(&fixture);
    expectations::assert_met(&fixture, &first);

    fixture.edit("main/shop/Prices.java", "public class", "// A comment.\n\npublic class");
    fixture.compile("-g");
    let (_, second) = run(&fixture);
    assert_eq!(fs::read_to_string(fixture.path("mutabyte-report/workers.log")).unwrap(), "", "a JVM started");
    expectations::assert_met(&fixture, &second);
    assert_eq!((first.tests, first.coverage()), (second.tests, second.coverage()));

    // A survivor in code that runs once faces every test, and so is judged again after any edit.
    let fixture = fixture.with(&["--exclude-classes=shop.Rates"]);
    run(&fixture);
    fixture.edit("main/shop/Labels.java", "+ 1", "+ 2 - 1");
    fixture.compile("-g");
    assert_eq!(run(&fixture).0, ["LabelsTest"]);

    let survivor = |outcome: &Outcome| {
        outcome.mutants.iter().find(|mutant| mutant.change.description.contains("boundary")).unwrap().status
    };
    assert_eq!(survivor(&second), Status::Survived);
    let test = "package shop; public class EdgeTest { @org.junit.Test public void edge() { org.junit.Assert.assertFalse(Prices.isDear(100)); } }";
    fixture.write("test/shop/EdgeTest.java", test);
    fixture.compile("-g");
    let (classes, third) = run(&fixture);
    assert_eq!(survivor(&third), Status::Killed);
    assert!(!classes.contains(&"LabelsTest".into()), "{classes:?}");
}

#[test]
fn it_can_be_moved_shared_and_damaged() {
    let (original, copy) = (Fixture::new("cached", JUNIT4), Fixture::new("cached", JUNIT4));
    let at_once = ["a", "b"].map(|name| {
        let flags = ["run", "--cache-dir=mutabyte-report/cache", "--report-dir", name];
        original.command(&flags).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    });
    assert!(at_once.into_iter().all(|mut run| run.wait().unwrap().success()));
    let files = files_in(&original.path("mutabyte-report/cache"));
    let in_copy = |file: &std::path::Path| copy.path("mutabyte-report/cache").join(file.file_name().unwrap());
    files.iter().for_each(|file| copy.write(in_copy(file), fs::read(file).unwrap()));
    let (classes, outcome) = run(&copy);
    assert_eq!(classes, [""; 0]);
    expectations::assert_met(&copy, &outcome);

    files.iter().for_each(|file| copy.write(in_copy(file), "not a cache"));
    let (classes, outcome) = run(&copy);
    assert_eq!(classes.len(), 4);
    expectations::assert_met(&copy, &outcome);
}

#[test]
fn an_interrupted_run_goes_on_where_it_stopped() {
    let fixture = Fixture::new("cached", JUNIT4);
    // Only a mutant of the last class to be judged gets here, and it sleeps there, which leaves time to interrupt.
    let waits = "if (Labels.width(\"ab\") != 3 && Boolean.getBoolean(\"waits\") && Thread.currentThread().getName() != null) { System.out.println(\"waiting\"); Thread.sleep(1500); }\nassertEquals(3";
    fixture.edit("test/shop/LabelsTest.java", "assertEquals(3", waits);
    fixture.compile("-g");
    let fixture = fixture.with(&["--jvm-arg=-Dwaits=true", "--jobs=1"]);
    let mut first = fixture.command(&["run"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    tools::wait_until("a mutant waits", || {
        fs::read_to_string(fixture.path("mutabyte-report/workers.log")).is_ok_and(|log| log.contains("waiting"))
    });
    succeed(std::process::Command::new("kill").args(["-INT", &first.id().to_string()]));
    assert_eq!(first.wait().unwrap().code(), Some(130));
    let stopped = fixture.saved_outcome();
    let judged: Vec<_> =
        stopped.mutants.iter().filter(|mutant| mutant.tests_run > 0).map(|mutant| mutant.change.id).collect();
    assert!(stopped.unjudged > 0 && !judged.is_empty());

    let resumed = fixture.run(&[]);
    expectations::assert_met(&fixture, &resumed);
    assert!(
        resumed.mutants.iter().filter(|mutant| judged.contains(&mutant.change.id)).all(|mutant| mutant.seconds == 0.0)
    );
}
