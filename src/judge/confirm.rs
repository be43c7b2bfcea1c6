//! What makes a test's failure the mutant's doing.

use anyhow::Result;

use super::bench::Place;
use super::control::AUDIT_RUNS;
use super::rules::{Attempt, Hearing, Judge};
use crate::jvm::protocol::{Ending, Setback};
use crate::plan::{Rung, alone};

/// Chances for a failure in fresh state to happen a second time.
const REPEATS: usize = 3;

impl Judge<'_> {
    /// The test must pass with the mutant off, and fail again with it on.
    pub(super) fn confirm_warm(
        &mut self,
        hearing: &mut Hearing,
        attempt: &Attempt,
        setback: Setback,
    ) -> Result<Option<Setback>> {
        let test = self.tree.unit_of(setback.node);
        let launch = [alone(self.tree, test)];
        if self.run(attempt.place, None, attempt.limits, &launch)?.setback.is_some() {
            self.suspect_survivors(test);
        } else {
            self.note_passed(&launch);
            // A hang has been seen twice already: under the hasty limit, and under this one.
            if setback.ending == Ending::OutOfSteps {
                return Ok(Some(setback));
            }
            let again = self.run(attempt.place, Some(hearing.switch), attempt.limits, &launch)?.setback;
            if let Some(again) = again.filter(is_failure) {
                return Ok(Some(again));
            }
        }
        self.bench.spoil_warm_state();
        hearing.unexplained.push(test);
        hearing.next(Rung::Loader, vec![test], attempt.is_patient);
        hearing.distrust_warm_state();
        Ok(None)
    }

    /// The same tests must pass unmutated in the same kind of state, and the failure must repeat.
    pub(super) fn confirm_fresh(
        &mut self,
        hearing: &mut Hearing,
        attempt: &Attempt,
        setback: Setback,
    ) -> Result<Option<Setback>> {
        let (rung, test) = (attempt.stage.rung, self.tree.unit_of(setback.node));
        let launches = if rung == Rung::Loader {
            vec![alone(self.tree, test)]
        } else {
            attempt.launches[..=setback.launch].to_vec()
        };
        let ran_the_same = attempt.launches[..=setback.launch] == launches;
        let needs_fresh = self.tree.nodes[test].needs_fresh;
        let runs = if needs_fresh || hearing.unexplained.contains(&test) {
            // A test that has behaved oddly must first show that it is not flaky.
            AUDIT_RUNS
        } else if attempt.place == Place::NewLoader {
            // The order of a hash set of enum constants is chance in each loader, so each kill adds one to the audit.
            AUDIT_RUNS.min(self.knowledge.passes(rung, &launches) + 1)
        } else {
            1
        };
        if !self.control(rung, &launches, runs)? {
            hearing.repeat(&attempt.stage, attempt.is_patient);
            return Ok(None);
        }
        if ran_the_same && !is_failure(&setback) {
            return Ok(Some(setback));
        }
        let repeats = |again: &Setback| is_failure(again) || again.ending == setback.ending;
        let same_loader = (ran_the_same && rung == Rung::Loader && !needs_fresh).then_some(Place::SameLoader);
        let chances = if ran_the_same { REPEATS } else { 1 };
        for (passes, place) in same_loader.into_iter().chain(std::iter::repeat_n(attempt.place, chances)).enumerate() {
            if let Some(again) =
                self.run(place, Some(hearing.switch), attempt.limits, &launches)?.setback.filter(repeats)
            {
                if passes == 0 || self.control(rung, &launches, AUDIT_RUNS)? {
                    return Ok(Some(again));
                }
                hearing.repeat(&attempt.stage, attempt.is_patient);
                return Ok(None);
            }
        }
        if rung == Rung::Loader {
            // It may take an earlier test to set the failure up, and then the suite's order decides.
            hearing.unexplained.push(test);
            hearing.next(Rung::LoaderInOrder, attempt.stage.tests.clone(), true);
        } else if self.control(rung, &launches, AUDIT_RUNS)? {
            // It failed once in several runs, as a test with random input may. The rest must run.
            let rest = attempt.launches[setback.launch + 1..].iter().map(|launch| launch.root).collect();
            hearing.next(rung.min(Rung::Jvm), rest, true);
        } else {
            hearing.repeat(&attempt.stage, true);
        }
        Ok(None)
    }
}

pub(super) fn is_failure(setback: &Setback) -> bool {
    matches!(setback.ending, Ending::Failed | Ending::Died)
}
