//! Operators, filters, and equivalent mutants.

mod declared;
mod filters;
mod forms;
mod generated;
mod kotlin;

use std::collections::BTreeSet;
use std::fs;

use mutabyte::mutate::{GROUPS, OPERATORS};
use mutabyte::outcome::Status;
use serde_json::Value;

use crate::support::{Fixture, JUNIT4, succeed};
use forms::Bench;

/// With the filtered ones.
fn listed(fixture: &Fixture, flags: &[&str]) -> Vec<Value> {
    let lines = succeed(fixture.command(&["list", "--json", "--filtered"]).args(flags));
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn each_operator_makes_the_change_that_it_describes() {
    let bench = Bench::new(Fixture::sources_of("each_operator", JUNIT4));
    let source = fs::read_to_string(bench.fixture.path("main/Samples.java")).unwrap();
    let trials = bench.run(1, |class, mutant| class == mutant.operator.name);
    for operator in &OPERATORS {
        let header = format!("class {} {{ // ", operator.name);
        let expected = source.lines().find_map(|line| line.strip_prefix(&header));
        let own: Vec<_> = trials.iter().filter(|trial| trial.class == operator.name).collect();
        let results: Vec<&str> = own.iter().filter(|it| it.filtered.is_none()).map(|it| &*it.plain[0]).collect();
        assert_eq!(Some(&*format!("{} -> {}", own[0].original[0], results.join("; "))), expected, "{}", operator.name);
    }
    forms::assert_forms_agree(&trials);
}

#[test]
fn fresh_jvms_confirm_a_run_with_every_operator() {
    let fixture = Fixture::new("operators", JUNIT4).with(&["--operators=everything"]);
    let outcome = fixture.run(&["--jobs=1"]);
    let survivors = outcome.mutants.iter().filter(|mutant| mutant.status == Status::Survived);
    assert!(survivors.map(|mutant| &mutant.change.operator).collect::<BTreeSet<_>>().len() > 10);
    fixture.audit(20);
}

#[test]
fn the_command_and_the_manual_list_every_operator_and_group() {
    let fixture = Fixture::empty(JUNIT4);
    let listing = succeed(fixture.bare_command().arg("operators"));
    let manual = include_str!("../../../docs/operators.md");
    for name in OPERATORS.iter().map(|operator| operator.name).chain(GROUPS.iter().map(|group| group.name)) {
        assert!(listing.lines().any(|line| line.trim().starts_with(&format!("{name} "))), "{name}");
        assert!(manual.contains(&format!("`{name}`")), "{name}");
    }
    assert_eq!(
        succeed(
            fixture.bare_command().args([
                "operators",
                "traditional,-standard,-classic,-Traditional_Math,-NEGATE_COMPARISONS,-REMOVE_NOT"
            ])
        ),
        "AND_OR (traditional, everything)\n    Swaps && and ||:  a && b  ->  a || b\n"
    );
}
