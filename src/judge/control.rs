//! Unmutated runs in fresh state. They show whether a failure is the mutant's doing, and where not,
//! whether the test needs a dearer rung or is flaky.

use anyhow::Result;

use super::bench::Place;
use super::knowledge::Defect;
use super::limits;
use super::rules::Judge;
use crate::jvm::protocol::{Launch, NodeId};
use crate::plan::{Rung, Stage, alone, launches};

/// Unmutated passes that clear a test of being flaky, once there is reason to ask.
pub const AUDIT_RUNS: usize = 8;
/// Unmutated failures in a row that show a test not to work on a rung.
const STEADY_FAILURES: usize = 4;

impl Judge<'_> {
    /// Finds out whether a test that failed for no known reason is flaky.
    pub(super) fn audit(&mut self, test: NodeId) -> Result<()> {
        for stage in self.knowledge.admit(Stage::new(Rung::Loader, vec![test])).0 {
            let launches = launches(self.tree, &stage);
            if self.knowledge.passes(stage.rung, &launches) < AUDIT_RUNS {
                self.control(stage.rung, &launches, AUDIT_RUNS)?;
            }
        }
        Ok(())
    }

    /// Whether the launches pass unmutated now, and have done so `runs` times. If not, learns why.
    pub(super) fn control(&mut self, rung: Rung, launches: &[Launch], runs: usize) -> Result<bool> {
        let (place, limits) =
            (Place::of(rung, false), limits::patient(self.case.settings.timeout, self.case.warm_up()));
        let mut needed = runs.saturating_sub(self.knowledge.passes(rung, launches));
        // Known to work in a new loader, it only has to show that the world outside is as it was.
        if needed == 0 && rung == Rung::Loader && !self.tree.nodes[launches[0].selected[0]].needs_fresh {
            if self.run(Place::Warm, None, limits, launches)?.setback.is_none() {
                return Ok(true);
            }
            self.bench.spoil_warm_state();
        }
        let (mut passes, mut failures) = (0, Vec::new());
        let mut is_excused = place == Place::NewLoader;
        while (passes < needed.max(1) && failures.is_empty()) || (passes == 0 && failures.len() < STEADY_FAILURES) {
            match self.run(place, None, limits, launches)?.setback {
                None => {
                    passes += 1;
                    self.knowledge.passed(rung, launches);
                }
                // A mutant may have spoiled the JVM beneath the loaders. If so, this will not recur.
                Some(_) if std::mem::take(&mut is_excused) => {
                    self.bench.retire();
                    needed = passes + AUDIT_RUNS;
                }
                Some(setback) => failures.push(setback),
            }
        }
        match failures.pop() {
            None => return Ok(true),
            // What outlives a loader, such as a JDBC driver's registration, can look like flakiness.
            Some(setback) if passes > 0 && place == Place::NewLoader => {
                self.knowledge.fails_on(Rung::LoaderInOrder, setback.node, setback.message);
                self.control(Rung::Jvm, &[alone(self.tree, self.tree.root_of(setback.node))], AUDIT_RUNS)?;
            }
            Some(setback) if passes > 0 => self.knowledge.set_aside(setback.node, Defect::Flaky, setback.message),
            Some(setback) if rung == Rung::Loader => {
                self.knowledge.fails_alone(launches[0].selected[0], setback.node, setback.message);
            }
            Some(setback) => self.knowledge.fails_on(rung, setback.node, setback.message),
        }
        Ok(false)
    }
}
