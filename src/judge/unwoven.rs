//! A test with a time limit of its own may fail only because probes slow it. It still gets to kill, on unwoven classes.

use std::collections::{BTreeSet, HashMap};
use std::sync::Mutex;

use anyhow::Result;

use super::{Case, Reference, Verdict};
use crate::baseline::Tree;
use crate::exit::Exit;
use crate::jvm::protocol::NodeId;
use crate::jvm::{JavaHome, WorkerSettings};
use crate::mutate::Mutant;
use crate::outcome::Status;
use crate::plan::Rung;
use crate::project::Project;

fn is_time_limit(failure: &str) -> bool {
    let failure = failure.to_lowercase();
    failure.contains("timeout") || failure.contains("timed out")
}

/// Puts the undetected mutants that such a test executes before its class, as `verify` would.
pub fn retry_unwoven(
    case: &Case,
    (project, java): (&Project, &JavaHome),
    workers: WorkerSettings,
    verdicts: &mut [Option<Verdict>],
) -> Result<()> {
    let tree = &case.baseline.tree;
    let is_late =
        |&node: &NodeId| !tree.nodes[node].is_usable() && tree.nodes[node].failure().is_some_and(is_time_limit);
    let late: HashMap<String, NodeId> =
        (0..tree.nodes.len()).filter(is_late).map(|node| (tree.name(node), node)).collect();
    if late.is_empty() {
        return Ok(());
    }
    let is_open = |verdict: &Verdict| matches!(verdict.status, Status::Survived | Status::NoCoverage);
    let open = (0..verdicts.len()).filter(|&mutant| {
        verdicts[mutant].as_ref().is_some_and(is_open) && case.planner.reached_by(mutant).iter().any(is_late)
    });
    let numbers: HashMap<_, usize> = open.map(|mutant| (case.mutants[mutant].id, mutant)).collect();
    if numbers.is_empty() {
        return Ok(());
    }
    let classes: BTreeSet<String> = late.values().map(|&node| tree.class_of(node).name.clone()).collect();
    let (program, settings, test_classes) = (case.program, case.settings, &Vec::from_iter(classes));
    let mutants: Vec<&Mutant> = numbers.values().map(|&mutant| case.mutants[mutant]).collect();
    let one_passes = |plain: &Tree| {
        (0..plain.nodes.len()).any(|node| plain.nodes[node].is_usable() && late.contains_key(&plain.name(node)))
    };
    let verdicts = Mutex::new(verdicts);
    let hear = |mutant: &Mutant, verdict: Verdict, killer: Option<String>| {
        // A test that is this close to its limit may pass it by chance.
        let is_sure = verdict.status.is_detected() && !verdict.reason.as_deref().is_some_and(is_time_limit);
        if let Some(&killer) = killer.and_then(|name| late.get(&name)).filter(|_| is_sure) {
            verdicts.lock().expect("no thread panics while it holds the lock")[numbers[&mutant.id]] =
                Some(Verdict { killer: Some(killer), rung: Some(Rung::Jvm), ..verdict });
        }
    };
    match (Reference { project, java, program, test_classes, settings }).verify(&mutants, workers, one_passes, &hear) {
        Err(error) if Exit::of(&error) == Exit::TestsCannotRun => Ok(()),
        result => result,
    }
}
