//! Finds the values that reach the survivors which no test infects. One unmutated rerun serves them all.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::Uninfected;
use crate::judge::rules::Judge;
use crate::jvm::protocol::{NodeId, OperandsSeen, Request};
use crate::outcome::Explanation;
use crate::weave::watch::{Operands, watch_operands};

const MAX_TESTS_EACH: usize = 40;
const MAX_VALUES_SHOWN: usize = 6;
/// How much testing goes between two looks at the clock.
const BATCH_COST: Duration = Duration::from_millis(10);
const MAX_BATCH: usize = 32;

impl Judge<'_> {
    pub(super) fn watch_operands(
        &mut self,
        survivors: &[Uninfected],
        deadline: Instant,
        improve: &mut impl FnMut(usize, Explanation),
    ) -> Result<()> {
        let (case, tree) = (self.case, self.tree);
        let class_of = |watched: &(usize, &Operands)| case.mutants[survivors[watched.0].mutant].class;
        let watched: Vec<_> = survivors.iter().map(|survivor| &survivor.operands).enumerate().collect();
        let weave = |watched: &[(usize, &Operands)]| {
            let class = &case.program.classes[class_of(&watched[0])];
            Some((&*class.stored.name, watch_operands(&class.file, watched).ok()?))
        };
        let classes: Vec<_> = watched.chunk_by(|a, b| class_of(a) == class_of(b)).filter_map(weave).collect();
        if classes.is_empty() {
            return Ok(());
        }
        self.bench.tell(&Request::Define(&classes))?;

        // Each survivor gets its first test before any gets its second.
        let covering: Vec<_> =
            survivors.iter().map(|survivor| case.planner.warm_covering_units(survivor.mutant)).collect();
        let mut chosen = HashSet::new();
        let by_rank =
            (0..MAX_TESTS_EACH).flat_map(|rank| covering.iter().filter_map(move |(tests, _)| tests.get(rank)));
        let mut waiting = by_rank.copied().filter(|&test| chosen.insert(test)).peekable();
        let (mut passed, generation) = (HashSet::<NodeId>::new(), self.bench.warm_generation);
        while waiting.peek().is_some() && (passed.is_empty() || Instant::now() < deadline) {
            let (mut batch, mut cost) = (Vec::new(), Duration::ZERO);
            while let Some(test) = waiting.next_if(|_| cost < BATCH_COST && batch.len() < MAX_BATCH) {
                // One slow test must not use up the budget.
                if Instant::now() + tree.nodes[test].cost < deadline + BATCH_COST {
                    cost += tree.nodes[test].cost;
                    batch.push(test);
                }
            }
            // The values in a test that fails here are not those of the suite.
            if !batch.is_empty() && !self.rerun(None, &batch)? || self.bench.warm_generation != generation {
                return Ok(());
            }
            passed.extend(batch);
        }
        for seen in self.bench.sightings()?.unwrap_or_default().operands {
            let Some(survivor) = survivors.get(seen.number) else { continue };
            let (tests, is_all) = &covering[seen.number];
            let ran_all = *is_all && tests.iter().all(|test| passed.contains(test));
            if let Some(explanation) = describe(&survivor.operands, seen, ran_all) {
                improve(survivor.mutant, explanation);
            }
        }
        Ok(())
    }
}

/// `None` if the values contradict the baseline, as those of a random test can.
fn describe(operands: &Operands, mut seen: OperandsSeen, ran_all: bool) -> Option<Explanation> {
    let number =
        |values: &[String], index: usize| values.get(index).map_or(0.0, |text| text.parse().unwrap_or(f64::NAN));
    let gap = |values: &[String]| f64::abs(number(values, 0) - number(values, 1));
    if operands.needs_equality {
        let is_equal =
            |values: &Vec<String>| values[0] == *values.get(1).map_or("0", String::as_str) && values[0] != "NaN";
        if seen.values.iter().any(is_equal) {
            return None;
        }
        seen.values.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
    }
    let is_sample = !ran_all || seen.is_sample || seen.values.len() > MAX_VALUES_SHOWN;
    seen.values.truncate(MAX_VALUES_SHOWN);
    seen.values.sort_by(|a, b| number(a, 0).total_cmp(&number(b, 0)).then(number(a, 1).total_cmp(&number(b, 1))));
    let show = |values: Vec<String>| match (&values[..], &operands.constants[..]) {
        ([varying, _], [None, Some(_)]) | ([_, varying], [Some(_), None]) | ([varying], _) => varying.clone(),
        _ => format!("({})", values.join(", ")),
    };
    let seen = seen.values.into_iter().map(show).collect();
    Some(Explanation::NoValueThatMatters { lack: operands.lack.clone(), seen, is_sample })
}
