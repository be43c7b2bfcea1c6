//! `--matrix`: finds the further killers of a detected mutant, each confirmed by the same rules as the first.

use std::collections::VecDeque;

use anyhow::Result;

use super::bench::Switch;
use super::rules::{Hearing, Judge};
use super::{Verdict, is_ours};
use crate::jvm::protocol::{Ending, NodeId, Setback};
use crate::plan::{Rung, Stage};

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
        let result = self.work_through(switch, &mut waiting, first, verdict);
        verdict.untried.extend(waiting.into_iter().map(|(_, test)| test));
        verdict.killers = std::mem::take(&mut self.known_killers);
        result.or_else(|error| if is_ours(&error) { Ok(()) } else { Err(error) })
    }

    fn work_through(
        &mut self,
        switch: Switch,
        waiting: &mut VecDeque<(Rung, NodeId)>,
        first: &Setback,
        verdict: &mut Verdict,
    ) -> Result<()> {
        let tree = self.tree;
        let (mut kill, mut hangs, mut size) = (Some(first.clone()), 0, 1);
        loop {
            if let Some(Setback { node, ending, .. }) = kill.take() {
                // A test that does not end by itself keeps those that run with it from being tried.
                let is_obstacle = ending != Ending::Failed || self.known_killers.contains(&node);
                let holds_obstacle =
                    |test: NodeId| is_obstacle && tree.lineage(node).skip(1).any(|above| above == test);
                verdict.untried.extend(waiting.iter().map(|&(_, test)| test).filter(|&test| holds_obstacle(test)));
                waiting.retain(|&(_, test)| !holds_obstacle(test) && !tree.lineage(test).any(|above| above == node));
                self.known_killers.push(node);
                hangs += usize::from(is_obstacle);
            }
            let Some(&(rung, _)) = waiting.front().filter(|_| hangs < MAX_HANGS) else { return Ok(()) };
            // A batch runs again after a kill, so batches grow only while tests pass.
            let batch = waiting.iter().take(size).take_while(|(other, _)| *other == rung);
            let tests: Vec<NodeId> = batch.map(|&(_, test)| test).collect();
            let mut hearing = Hearing::new(switch, vec![Stage { rung, tests: tests.clone() }]);
            kill = self.detect(&mut hearing, &tests)?;
            self.audit_unexplained(&hearing, kill.as_ref().map(|kill| tree.unit_of(kill.node)))?;
            verdict.tests_run += hearing.tests_run;
            if kill.is_none() {
                waiting.drain(..tests.len());
            }
            size = if kill.is_none() { size.saturating_mul(2) } else { 1 };
        }
    }
}
