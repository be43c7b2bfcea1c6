//! Finds the values that reach the survivors which no test infects. One unmutated rerun serves them all.

use std::collections::{BTreeSet, HashSet};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::Uninfected;
use crate::judge::rules::Judge;
use crate::jvm::protocol::{NodeId, Request};
use crate::outcome::Explanation;
use crate::weave::watch::{Operands, watch_operands};

const MAX_TESTS_EACH: usize = 40;
const MAX_VALUES_KEPT: usize = 256;
const MAX_VALUES_SHOWN: usize = 6;
/// How much testing goes between two looks at the clock.
const BATCH_COST: Duration = Duration::from_millis(10);
const MAX_BATCH: usize = 32;

#[derive(Clone, Default)]
struct Seen {
    values: BTreeSet<Vec<String>>,
    is_sample: bool,
}

impl Judge<'_> {
    pub(super) fn watch_operands(
        &mut self,
        survivors: &[Uninfected],
        deadline: Instant,
        improve: &impl Fn(usize, Explanation),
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
        let (mut seen, mut is_first) = (vec![Seen::default(); survivors.len()], true);
        while waiting.peek().is_some()
            && self.bench.warm_generation == generation
            && (std::mem::take(&mut is_first) || Instant::now() < deadline)
        {
            let (mut batch, mut cost) = (Vec::new(), Duration::ZERO);
            while let Some(test) = waiting.next_if(|_| cost < BATCH_COST && batch.len() < MAX_BATCH) {
                // One slow test must not use up the budget.
                if tree.nodes[test].cost < deadline.saturating_duration_since(Instant::now()) + BATCH_COST {
                    cost += tree.nodes[test].cost;
                    batch.push(test);
                }
            }
            let passes = !batch.is_empty() && self.rerun(None, &batch)?;
            // The values in a test that fails here are not those of the suite.
            let Some(sightings) = self.bench.sightings()?.filter(|_| passes) else { continue };
            passed.extend(batch);
            for sighting in sightings.operands {
                let Some(seen) = seen.get_mut(sighting.number) else { continue };
                seen.is_sample |= sighting.is_sample;
                if seen.values.len() < MAX_VALUES_KEPT {
                    seen.values.extend(sighting.values);
                }
            }
        }
        for ((survivor, (tests, is_all)), mut seen) in survivors.iter().zip(covering.iter()).zip(seen) {
            seen.is_sample |= !is_all || !tests.iter().all(|test| passed.contains(test));
            if let Some(explanation) = describe(&survivor.operands, seen) {
                improve(survivor.mutant, explanation);
            }
        }
        Ok(())
    }
}

/// `None` without values, or if they contradict the baseline, as those of a random test can.
fn describe(operands: &Operands, seen: Seen) -> Option<Explanation> {
    let mut values = Some(Vec::from_iter(seen.values)).filter(|values| !values.is_empty())?;
    let number =
        |values: &[String], index: usize| values.get(index).map_or(0.0, |text| text.parse().unwrap_or(f64::NAN));
    let gap = |values: &[String]| f64::abs(number(values, 0) - number(values, 1));
    if operands.needs_equality {
        let is_equal =
            |values: &Vec<String>| values[0] == *values.get(1).map_or("0", String::as_str) && values[0] != "NaN";
        if values.iter().any(is_equal) {
            return None;
        }
        values.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
    }
    let is_sample = seen.is_sample || values.len() > MAX_VALUES_SHOWN;
    values.truncate(MAX_VALUES_SHOWN);
    values.sort_by(|a, b| number(a, 0).total_cmp(&number(b, 0)).then(number(a, 1).total_cmp(&number(b, 1))));
    let show = |values: Vec<String>| match (&values[..], &operands.constants[..]) {
        ([varying, _], [None, Some(_)]) | ([_, varying], [Some(_), None]) | ([varying], _) => varying.clone(),
        _ => format!("({})", values.join(", ")),
    };
    let seen = values.into_iter().map(show).collect();
    Some(Explanation::NoValueThatMatters { lack: operands.lack.clone(), seen, is_sample })
}
