//! The lists about focal tests and from the kill matrix.

use serde::Serialize;

use super::methods::{Places, class_name, signature};
use crate::mutate::MutantId;
use crate::outcome::{Change, Judgement, MethodSummary, TestSet};
use crate::report::listing::Listing;
use crate::report::text::{TestName, counted};

#[derive(Serialize)]
pub struct List {
    pub title: &'static str,
    about: &'static str,
    pub items: Vec<Item>,
}

#[derive(Default, Serialize)]
pub struct Item {
    label: String,
    detail: String,
    file: Option<usize>,
    line: u16,
    mutant: Option<MutantId>,
}

fn label(change: &Change) -> String {
    format!("{}:{}: {}", change.class.rsplit('.').next().unwrap_or_default(), change.line, change.description)
}

/// Only those that have something in them.
pub fn lists(listing: &Listing, places: &Places) -> Vec<List> {
    let outcome = listing.outcome;
    let method = |summary: MethodSummary| Item {
        label: format!("{}.{}", class_name(&summary), signature(&summary)),
        detail: format!("Executed by {}. Score: {}", counted(summary.method.tests.len(), "test"), summary.score()),
        file: Some(places.file_of(&summary.class.module, &summary.class.name)),
        line: summary.method.first_line(),
        mutant: None,
    };
    let mutant = |Judgement { change, .. }: &Judgement, detail: String| Item {
        label: label(change),
        detail,
        file: Some(places.file_of(&change.module, &change.class)),
        line: change.line,
        mutant: Some(change.id),
    };
    let test =
        |name: &str, detail: &str| Item { label: TestName::of(name).short(), detail: detail.into(), ..Item::default() };
    let tests = |tests: TestSet| outcome.test_names(&tests).map(|name| test(name, TestName::of(name).class)).collect();
    let accident = |killed: &Judgement| {
        let killer = TestName::of(killed.detected_by.as_deref().unwrap_or_default()).short();
        mutant(killed, format!("Killed by {killer}"))
    };
    let lists = [
        List {
            title: "Tests that fail without a mutant",
            about: "They are set aside. Code that only they execute has no coverage.",
            items: outcome.tests_set_aside.iter().map(|red| test(&red.name, &red.failure)).collect(),
        },
        List {
            title: "Methods with no focal test",
            about: "Tests execute them on the way to something else, and none checks what they do.",
            items: outcome.methods_without_focal_test().into_iter().map(method).collect(),
        },
        List {
            title: "Mutants killed only by accident",
            about: "The tests that check their method pass, and a test of something else fails.",
            items: outcome.killed_by_accident().map(accident).collect(),
        },
        List {
            title: "Tests that kill nothing",
            about: "They detect none of these mutants. They may check code that was not mutated, or nothing at all.",
            items: tests(outcome.tests_that_kill_nothing()),
        },
        List {
            title: "Redundant tests",
            about: "They could all go without a kill being lost. They may still find faults that no mutant stands for.",
            items: tests(outcome.redundant_tests()),
        },
        List {
            title: "Subsumed mutants",
            about: "Each test that kills the other mutant kills these too, so they ask nothing more of the tests.",
            items: (outcome.subsumed_mutants().iter())
                .map(|found| mutant(found.mutant, format!("By {}", label(&found.by.change))))
                .collect(),
        },
    ];
    lists.into_iter().filter(|list| !list.items.is_empty()).collect()
}
