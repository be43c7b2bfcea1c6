//! What is filtered and what is left, in the output of real compilers.

use std::fs;
use std::process::Command;

use serde_json::Value;

use super::listed;
use crate::support::expectations::claims_in;
use crate::support::{Fixture, JUNIT4, files_in, succeed, tools};

/// The others only vary these at the same instructions, or depend on how a compiler numbers its cases.
const AT_EVERY_KIND_OF_SITE: &str =
    "--operators=ALL,-REMOVE_CONDITIONALS,-REMOVE_SWITCH,STRING_CONSTANTS,NEGATION_INSERTION";
const ECJ: &str = "org.eclipse.jdt:ecj:3.38.0";

fn text(mutant: &Value, field: &str) -> String {
    mutant[field].as_str().unwrap_or("kept").to_owned()
}

/// The comments must name each mutant that `must_be_named`, and no other.
fn assert_as_commented(fixture: &Fixture, operators: &str, must_be_named: impl Fn(&Value) -> bool) {
    let claim = |mutant: &Value| {
        format!("{}:{} {} {}", text(mutant, "file"), mutant["line"], text(mutant, "operator"), text(mutant, "status"))
    };
    let mut missing = claims_in(fixture);
    let mut extra = Vec::new();
    for mutant in listed(fixture, &[operators]).iter().filter(|mutant| must_be_named(mutant)) {
        match missing.iter().position(|expected| *expected == claim(mutant)) {
            Some(index) => drop(missing.remove(index)),
            None => extra.push(format!("{}: {}", claim(mutant), mutant["description"])),
        }
    }
    assert!(missing.is_empty() && extra.is_empty(), "missing {missing:#?}\nextra {extra:#?}");
}

fn assert_only_the_source_is_mutated(fixture: &Fixture) {
    assert_as_commented(fixture, AT_EVERY_KIND_OF_SITE, |mutant| mutant["status"].is_null());
}

fn compile_with(name: &str, compiler: &mut Command) -> Fixture {
    let fixture = Fixture::sources_of(name, JUNIT4);
    ["classes", "test-classes"].iter().for_each(|folder| fs::create_dir(fixture.path(folder)).unwrap());
    succeed(compiler.args(["-g", "-nowarn", "-d"]).arg(fixture.path("classes")).args(files_in(&fixture.path("main"))));
    fixture
}

fn ecj(release: &str) -> Command {
    let mut command = tools::jdk_tool("java");
    command.args(["-XX:TieredStopAtLevel=1", "-jar"]).arg(&tools::resolve(&[ECJ])[0]).arg(release);
    command
}

#[test]
fn javac_leaves_no_junk_and_needs_no_debug_information() {
    let fixture = Fixture::new("compilers", JUNIT4);
    assert_only_the_source_is_mutated(&fixture);

    let kept = || {
        let mutants = listed(&fixture, &[AT_EVERY_KIND_OF_SITE]);
        let kept = mutants.iter().filter(|mutant| mutant["status"].is_null() && mutant["method"] != "handWrittenLoop");
        kept.map(|mutant| text(mutant, "id") + &text(mutant, "description")).collect::<Vec<_>>()
    };
    let with_information = kept();
    fixture.compile("-g:none");
    assert_eq!(kept(), with_information);
}

#[test]
fn ecj_leaves_no_junk() {
    if !tools::is_older_than(17) {
        assert_only_the_source_is_mutated(&compile_with("compilers", &mut ecj("-8")));
    }
}

#[test]
fn patterns_and_records_leave_no_junk() {
    if !tools::is_older_than(21) {
        assert_only_the_source_is_mutated(&Fixture::new("modern_compilers", JUNIT4));
        assert_only_the_source_is_mutated(&compile_with("modern_compilers", &mut ecj("-21")));
    }
}

#[test]
fn lombok_leaves_no_junk() {
    let lombok = &tools::resolve(&["org.projectlombok:lombok:1.18.42"])[0];
    let mut javac = tools::javac();
    javac.arg("-cp").arg(lombok).arg("-processorpath").arg(lombok);
    assert_only_the_source_is_mutated(&compile_with("lombok", &mut javac));
}

#[test]
fn only_what_is_proven_is_called_equivalent() {
    let fixture = Fixture::new("proofs", JUNIT4);
    let operators = "--operators=standard,INLINE_CONSTS,EXPERIMENTAL_MEMBER_VARIABLE";
    assert_as_commented(&fixture, operators, |mutant| !text(mutant, "reason").starts_with("compiler's"));

    let mutants = listed(&fixture, &[operators]);
    let in_duplicate = |operator: &str| {
        mutants.iter().find(|mutant| mutant["method"] == "duplicate" && mutant["operator"] == operator).unwrap()
    };
    assert_eq!(
        text(in_duplicate("INLINE_CONSTS"), "reason"),
        format!("duplicate of {}", text(in_duplicate("FALSE_RETURNS"), "id"))
    );
    let dead = mutants.iter().filter(|mutant| mutant["apparently_dead"] == true);
    assert_eq!(dead.map(|mutant| text(mutant, "method")).collect::<Vec<_>>(), ["neverCalled"]);
}
