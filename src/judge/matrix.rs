//! `--matrix`: finds the further killers of a detected mutant. A sweep confirms the plain failures
//! all at once, and whatever it leaves goes through the same rules as the first kill.

use std::collections::{BTreeSet, VecDeque};

use anyhow::Result;

use super::bench::{Switch, Trial};
use super::rules::{Hearing, Judge};
use super::{Verdict, is_ours};
use crate::jvm::protocol::{Ending, NodeId, Setback};
use crate::plan::{Rung, Stage, isolate};

/// Each hang or crash costs up to a second, or a JVM, and a mutant that hangs one test tends to hang all.
const MAX_HANGS: usize = 3;

impl Judge<'_> {
    /// Leaves the verdict's status and its first killer as they are.
    pub(super) fn find_every_killer(
        &mut self,
        switch: Switch,
        stages: &[Stage],
        first: &Setback,
        verdict: &mut Verdict,
    ) -> Result<()> {
        let mut waiting: VecDeque<(Rung, NodeId)> =
            stages.iter().flat_map(|stage| stage.tests.iter().map(|&test| (stage.rung, test))).collect();
        let result = self
            .sweep_all(switch, stages, first, verdict)
            .and_then(|()| self.work_through(switch, &mut waiting, first, verdict));
        self.known_killers.push(first.node);
        verdict.untried.extend(waiting.into_iter().map(|(_, test)| test));
        verdict.killers = std::mem::take(&mut self.known_killers);
        result.or_else(|error| if is_ours(&error) { Ok(()) } else { Err(error) })
    }

    fn sweep_all(&mut self, switch: Switch, stages: &[Stage], first: &Setback, verdict: &mut Verdict) -> Result<()> {
        // A sweep would only end the same way.
        if matches!(first.ending, Ending::Died | Ending::OutOfTime) {
            return Ok(());
        }
        let mut pending: VecDeque<Stage> = stages.iter().cloned().collect();
        while let Some(mut stage) = pending.pop_front() {
            let known: BTreeSet<NodeId> = self.known_killers.iter().copied().chain([first.node]).collect();
            stage.tests.retain(|test| !known.contains(test));
            stage.tests.sort_unstable();
            if stage.tests.is_empty() {
                continue;
            }
            let (admitted, needs_application) = self.knowledge.admit(stage);
            for stage in admitted.into_iter().flat_map(|stage| isolate(self.tree, stage)).collect::<Vec<_>>() {
                match self.sweep(switch, &stage, needs_application, verdict)? {
                    Some(killers) => self.known_killers.extend(killers),
                    None => pending.push_front(Stage { rung: Rung::Loader, ..stage }),
                }
            }
        }
        Ok(())
    }

    /// The nodes that fail with the mutant on, pass with it off, and fail again with it on, this
    /// time in the opposite order. `None` if it takes fresh state to tell.
    fn sweep(
        &mut self,
        switch: Switch,
        stage: &Stage,
        needs_application: bool,
        verdict: &mut Verdict,
    ) -> Result<Option<Vec<NodeId>>> {
        let (tree, planner, is_warm) = (self.tree, self.case.planner, stage.rung == Rung::Warm);
        let mut failures = |mutant: Option<Switch>, tests: Vec<NodeId>| -> Result<Option<BTreeSet<NodeId>>> {
            let attempt = self.prepare(Stage::new(stage.rung, tests), false, needs_application);
            let may_fail: Vec<NodeId> = attempt
                .launches
                .iter()
                .map(|launch| launch.root)
                .collect::<BTreeSet<_>>()
                .into_iter()
                .flat_map(|root| tree.class_of(root).nodes.clone())
                .collect();
            let set_aside = &self.knowledge.masked();
            let (place, limits, launches) = (attempt.place, attempt.limits, &attempt.launches);
            let report = self.bench.run(Trial { place, mutant, limits, launches, set_aside, may_fail: &may_fail })?;
            verdict.tests_run += if mutant.is_some() { report.tests_run } else { 0 };
            let counts = |node: &NodeId| tree.nodes[*node].is_usable() && !set_aside.contains(node);
            let is_whole = report.setback.is_none() && (mutant.is_some() || report.missing.is_empty());
            Ok(is_whole.then(|| report.masked_failures.into_iter().filter(counts).collect()))
        };
        let Some(suspects) = failures(Some(switch), stage.tests.clone())?.filter(|failed| !failed.is_empty()) else {
            return Ok(Some(Vec::new()));
        };
        let with_siblings = |unit: NodeId| tree.needs_siblings_in(unit).unwrap_or(unit);
        let mut units: Vec<NodeId> = suspects.iter().map(|&node| with_siblings(tree.unit_of(node))).collect();
        units.dedup();
        let Some(innocent) = failures(None, units.clone())? else { return Ok(Some(Vec::new())) };
        if is_warm && !innocent.is_empty() {
            self.bench.spoil_warm_state();
            return Ok(None);
        }
        if is_warm && units.iter().any(|&unit| planner.company(switch.number, unit).is_some()) {
            return Ok(None);
        }
        units.reverse();
        let again = failures(Some(switch), units)?.unwrap_or_default();
        let is_confirmed =
            |node: &NodeId| again.contains(node) && !tree.lineage(*node).any(|above| innocent.contains(&above));
        Ok(Some(suspects.into_iter().filter(is_confirmed).collect()))
    }

    fn work_through(
        &mut self,
        switch: Switch,
        waiting: &mut VecDeque<(Rung, NodeId)>,
        first: &Setback,
        verdict: &mut Verdict,
    ) -> Result<()> {
        let tree = self.tree;
        let swept: BTreeSet<NodeId> = self.known_killers.iter().copied().collect();
        waiting.retain(|&(_, test)| !tree.lineage(test).any(|node| swept.contains(&node)));
        self.known_killers.retain(|&node| node != first.node);
        let (mut kill, mut hangs, mut size) = (Some(first.clone()), 0, usize::MAX);
        loop {
            if let Some(Setback { node, ending, .. }) = kill.take() {
                // A test that does not end by itself keeps those that run with it from being tried.
                let is_obstacle = ending != Ending::Failed || self.known_killers.contains(&node);
                let holds_obstacle = |test: NodeId| is_obstacle && test != node && tree.holds(test, node);
                verdict.untried.extend(waiting.iter().map(|&(_, test)| test).filter(|&test| holds_obstacle(test)));
                waiting.retain(|&(_, test)| !holds_obstacle(test) && !tree.holds(node, test));
                self.known_killers.push(node);
                hangs += usize::from(is_obstacle);
            }
            let Some(&(rung, _)) = waiting.front().filter(|_| hangs < MAX_HANGS) else { return Ok(()) };
            // A batch runs again after a kill, so from then on batches grow only while tests pass.
            let batch = waiting.iter().take(size).take_while(|(other, _)| *other == rung);
            let tests: Vec<NodeId> = batch.map(|&(_, test)| test).collect();
            let mut hearing = Hearing::new(switch, vec![Stage::new(rung, tests.clone())]);
            kill = self.detect(&mut hearing)?;
            self.audit_unexplained(&hearing, kill.as_ref().map(|kill| tree.unit_of(kill.node)))?;
            verdict.tests_run += hearing.tests_run;
            if kill.is_none() {
                waiting.drain(..tests.len());
            }
            size = if kill.is_none() { size.saturating_mul(2) } else { 1 };
        }
    }
}
