//! A seeded series of edits, each of which changes some verdict in a way of its own.

use std::collections::BTreeSet;
use std::fs;

use proptest::prelude::{Just, Strategy};
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::verdicts;
use crate::support::{Fixture, JUNIT4, JUNIT5, succeed, tools};

/// A file, and two texts that take each other's place. Files that start with `$` stand for settings.
const EDITS: [(&str, &str, &str); 15] = [
    ("main/shop/Prices.java", "price > 100", "price > 200"),
    ("test/shop/PricesTest.java", "isDear(500)", "isDear(500) && !Prices.isDear(1)"),
    // Only a mutant gets as far as this method.
    ("main/shop/Fallback.java", "return -1", "return 7"),
    ("main/shop/Rates.java", "parseInt(\"2\")", "parseInt(\"1\")"),
    ("main/shop/Rates.java", "BONUS = 3", "BONUS = 0"),
    ("main/shop/Rates.java", "return 5;", "return 0;"),
    ("main/shop/Tips.java", "int usual;", "int usual = 5;"),
    ("main/shop/Special.java", "int unused(", "int fee("),
    ("test/shop/LabelsTest.java", "@Test public void trims", "@Ignore @Test public void trims"),
    ("test/shop/amount.txt", "4", "0"),
    ("work/extra.txt", "absent", "present"),
    ("library/Library.java", "return 6", "return 0"),
    ("$variable", "8", "0"),
    ("$property", "9", "0"),
    ("main/shop/Labels.java", "class Labels {", "class Labels { // A comment.\n"),
];

fn build_library(fixture: &Fixture) {
    succeed(tools::javac().arg(fixture.path("library/Library.java")));
    let mut jar = zip::ZipWriter::new(fs::File::create(fixture.path("library.jar")).unwrap());
    jar.start_file("Library.class", zip::write::SimpleFileOptions::default()).unwrap();
    std::io::copy(&mut fs::File::open(fixture.path("library/Library.class")).unwrap(), &mut jar).unwrap();
    jar.finish().unwrap();
}

fn check(seed: u8, rounds: usize) {
    let mut fixture = Fixture::new("cached", JUNIT4);
    fixture.libraries.push(fixture.path("library.jar"));
    build_library(&fixture);
    let mut random = TestRunner::new_with_rng(Config::default(), TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]));
    let order = Just((0..rounds * EDITS.len()).map(|step| step % EDITS.len()).collect::<Vec<_>>()).prop_shuffle();
    let mut applied = BTreeSet::new();
    let run = |applied: &BTreeSet<usize>, flags: &[&str]| {
        let setting = |name: &str| {
            let index = EDITS.iter().position(|edit| edit.0 == name).unwrap();
            if applied.contains(&index) { EDITS[index].2 } else { EDITS[index].1 }
        };
        let property = format!("--jvm-arg=-Dshop.extra={}", setting("$property"));
        succeed(fixture.command(&["run", &property]).args(flags).env("SHOP_EXTRA", setting("$variable")));
        let outcome = fixture.saved_outcome();
        (verdicts(&outcome), outcome.tests, outcome.coverage())
    };
    let mut before = run(&applied, &[]);
    for index in order.new_tree(&mut random).unwrap().current() {
        let (file, mut old, mut new) = EDITS[index];
        if !applied.insert(index) {
            applied.remove(&index);
            (old, new) = (new, old);
        }
        match (file, new) {
            (_, "present") => fixture.write(file, ""),
            (_, "absent") => fs::remove_file(fixture.path(file)).unwrap(),
            _ if file.starts_with('$') => {}
            _ => {
                fixture.edit(file, old, new);
                if file.starts_with("library") { build_library(&fixture) } else { fixture.compile("-g") }
            }
        }
        let (cached, fresh) = (run(&applied, &[]), run(&applied, &["--no-cache"]));
        assert_eq!(cached, fresh, "after {new} in {file}");
        assert_ne!(fresh, before, "{new} in {file} changes nothing, and so tests nothing");
        before = fresh;
    }
}

#[test]
fn after_each_edit_the_cache_agrees_with_a_run_without_it() {
    check(1, 1);
}

#[test]
#[ignore = "slow"]
fn also_when_edits_are_taken_back() {
    check(2, 3);
}

#[test]
fn an_edit_shows_through_an_annotation_a_lambda_and_deep_nesting() {
    let fixture = Fixture::new("cached_indirectly", JUNIT5);
    let negate =
        "{ default java.util.function.Predicate<String> negate() { return text -> text.isEmpty() || !test(text); } }";
    let mut before = verdicts(&fixture.run(&[]));
    for (file, old, new) in [
        ("test/AdultsTest.java", "18", "19"),
        ("main/Rule.java", "{}", negate),
        ("test/BirthdaysTest.java", "@Disabled", ""),
    ] {
        fixture.edit(file, old, new);
        fixture.compile("-g");
        let (cached, fresh) = (verdicts(&fixture.run(&[])), verdicts(&fixture.run(&["--no-cache"])));
        assert_eq!(cached, fresh, "after {new} in {file}");
        assert_ne!(std::mem::replace(&mut before, fresh), cached);
    }
}
