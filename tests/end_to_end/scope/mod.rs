//! Pull requests, reruns, shards and samples.

mod changes;
mod modules;
mod recipes;
mod reruns;
mod shards;

use std::fs;
use std::process::{Command, Output};

use mutabyte::outcome::Outcome;

use crate::support::{Fixture, JUNIT4, succeed, text};

const CART: &str = "main/shop/Cart.java";

fn shop() -> Fixture {
    Fixture::new("pull_request", JUNIT4)
}

fn git(fixture: &Fixture, arguments: &[&str]) -> String {
    let mut command = Command::new("git");
    command.current_dir(fixture.path("")).env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
    // The tests may be run by a hook of this repository.
    command.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE");
    succeed(command.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(arguments))
}

/// Commits the sources to `main`, and goes on to a branch.
fn start_branch(fixture: &Fixture) {
    fixture.write(".gitignore", "*\n!*/\n!*.java\n");
    git(fixture, &["init", "--initial-branch=main"]);
    git(fixture, &["add", "."]);
    git(fixture, &["commit", "-m", "Start"]);
    git(fixture, &["checkout", "-b", "topic"]);
}

/// Changes the line with this text, and not its code, so that the classes still hold.
fn touch(fixture: &Fixture, file: &str, code: &str) {
    fixture.edit(file, code, &format!("/* new */ {code}"));
}

/// As in `Cart:7 MATH killed`, sorted.
fn verdicts(outcome: &Outcome) -> Vec<String> {
    let describe = |mutant: &mutabyte::outcome::Judgement| {
        let change = &mutant.change;
        let operator = change.operator.split('_').next().unwrap();
        format!("{}:{} {operator} {}", change.class.rsplit('.').next().unwrap(), change.line, mutant.status)
    };
    let mut verdicts: Vec<String> = outcome.mutants.iter().map(describe).collect();
    verdicts.sort();
    verdicts
}

#[track_caller]
fn assert_ends(output: &Output, code: i32, words: &str) {
    let said = text(&output.stdout) + &text(&output.stderr);
    assert!(
        output.status.code() == Some(code) && said.contains(words),
        "{}, without {words:?}:\n{said}",
        output.status
    );
}
