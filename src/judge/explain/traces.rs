//! Compares the calls of a survivor's method with the mutant on and off: another result that no
//! test checks, or the same results for another amount of work.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::classfile::{descriptor, text};
use crate::judge::FIRST_SCHEMA;
use crate::judge::bench::Switch;
use crate::judge::rules::Judge;
use crate::jvm::protocol::{NodeId, Request, Trace};
use crate::outcome::Explanation;
use crate::weave::watch::{Traced, trace_calls};

/// With more tests than this, only the result is looked at, and in the closest.
const MAX_TESTS_FOR_STATE: usize = 200;
const TESTS_FOR_A_RESULT: usize = 3;
/// Unmutated, mutated, and unmutated again.
const RUNS: u32 = 3;
/// What a test costs here beyond its time in the baseline.
const OVERHEAD: Duration = Duration::from_micros(300);

/// What it costs to swap one more class, and to run it uncompiled.
const SWAP: Duration = Duration::from_millis(5);

struct Subject<'a> {
    switch: Switch<'a>,
    class: usize,
    method: usize,
    tests: Vec<NodeId>,
    /// If `tests` are all that could tell, and a trace sees all that the method can change: the static fields among that.
    statics: Option<Vec<usize>>,
    cost: Duration,
}

impl<'a> Judge<'a> {
    pub(super) fn trace(
        &mut self,
        survivors: &[usize],
        deadline: Instant,
        improve: &impl Fn(usize, Explanation),
    ) -> Result<()> {
        let program = self.case.program;
        let mut subjects: Vec<Subject> = survivors.iter().filter_map(|&mutant| self.subject(mutant)).collect();
        subjects.sort_by_key(|subject| subject.cost);
        let (mut left, mut swapped) = (deadline.saturating_duration_since(Instant::now()), BTreeSet::new());
        subjects.retain(|subject| {
            let cost = subject.cost + SWAP * u32::from(!swapped.contains(&subject.class));
            let Some(rest) = left.checked_sub(cost) else { return false };
            left = rest;
            swapped.insert(subject.class);
            true
        });

        let mut by_class: BTreeMap<usize, BTreeMap<usize, Traced>> = BTreeMap::new();
        for Subject { class, method, statics, .. } in &subjects {
            let number = program.classes[*class].first_method + method;
            let traced = by_class.entry(*class).or_default().entry(number);
            let traced = traced.or_insert(Traced { method: *method, number, statics: &[] });
            traced.statics = statics.as_deref().unwrap_or(traced.statics);
        }
        let weave = |(class, traced): (usize, BTreeMap<usize, Traced>)| {
            let traced: Vec<Traced> = traced.into_values().collect();
            let bytes = trace_calls(&self.case.woven.forms[class][FIRST_SCHEMA], &traced).ok()?;
            Some((&*program.classes[class].stored.name, bytes))
        };
        let classes: Vec<_> = by_class.into_iter().filter_map(weave).collect();
        if classes.is_empty() {
            return Ok(());
        }
        self.bench.tell(&Request::Define(&classes))?;
        let generation = self.bench.warm_generation;
        for subject in &subjects {
            if Instant::now() >= deadline || self.bench.warm_generation != generation {
                break;
            }
            if let Some(explanation) = self.compare(subject)? {
                improve(subject.switch.number, explanation);
            }
        }
        Ok(())
    }

    /// `None` if a trace could show nothing.
    fn subject(&self, mutant: usize) -> Option<Subject<'a>> {
        let (case, change) = (self.case, self.case.mutants[mutant]);
        let (class, method) = (change.class, change.method);
        let switch = case
            .switch(mutant)
            .filter(|switch| switch.forms == [(class, FIRST_SCHEMA)] && change.methods().len() == 1)?;
        let declared = &case.program.classes[class].file.methods[method];
        let mut tests: Vec<NodeId> = case.planner.stages(mutant).into_iter().flat_map(|stage| stage.tests).collect();
        let statics = case.calls.contained_with(class, method).filter(|_| tests.len() <= MAX_TESTS_FOR_STATE);
        if declared.name.starts_with(b"<") || statics.is_none() && descriptor::return_type(declared.descriptor) == b"V"
        {
            return None;
        }
        if statics.is_none() {
            tests.truncate(TESTS_FOR_A_RESULT);
        }
        let cost = tests.iter().map(|&test| (self.tree.nodes[test].cost + OVERHEAD) * RUNS).sum();
        (!tests.is_empty()).then_some(Subject { switch, class, method, tests, statics, cost })
    }

    fn compare(&mut self, subject: &Subject) -> Result<Option<Explanation>> {
        let Some(original) = self.traced_run(subject, None)? else { return Ok(None) };
        let Some(mutated) = self.traced_run(subject, Some(subject.switch))? else { return Ok(None) };
        let name = text(self.case.program.classes[subject.class].file.methods[subject.method].name);
        let name = if name.starts_with("lambda$") { "the lambda".into() } else { format!("`{name}`") };
        let sees_state = original.is_complete && mutated.is_complete;
        let other_result = original.results.iter().zip(&mutated.results).find(|(before, after)| before != after);
        // A call or a write that is gone was there for a purpose, most often to check something.
        let is_removal = self.case.mutants[subject.switch.number].drops_writes();
        let explanation = match other_result {
            Some((before, after)) => Explanation::Unchecked {
                difference: Some(format!("{name} returned {after} where the original returned {before}")),
            },
            None if !sees_state || original.results.len() != mutated.results.len() => return Ok(None),
            None if original.fingerprint != mutated.fingerprint => Explanation::Unchecked {
                difference: Some(format!("{name} left its object, an argument or its result in another state")),
            },
            None if original.steps != mutated.steps && !is_removal => {
                Explanation::OnlyWork { original_steps: original.steps, mutant_steps: mutated.steps }
            }
            None => Explanation::NoValueThatMatters {
                lack: Some(format!("{name} returned the same values and left the same state in each test")),
                seen: Vec::new(),
                is_sample: false,
            },
        };
        // A difference is the mutant's only if the original repeats itself.
        Ok(self.traced_run(subject, None)?.is_some_and(|again| again == original).then_some(explanation))
    }

    /// `None` unless the tests passed, and the method returned at least once.
    fn traced_run(&mut self, subject: &Subject, mutant: Option<Switch>) -> Result<Option<Trace>> {
        let method = self.case.program.classes[subject.class].first_method + subject.method;
        self.bench.tell(&Request::Trace { method, deeply: subject.statics.is_some() })?;
        let passed = self.rerun(mutant, &subject.tests)?;
        let trace = self.bench.sightings()?.map(|sightings| sightings.trace);
        Ok(trace.filter(|trace| passed && !trace.results.is_empty()))
    }
}
