//! Where state that tests share can sway a verdict, and which tests must run together then.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use super::Planner;
use crate::baseline::Footprint;
use crate::jvm::protocol::NodeId;

/// How many of the first and of the latest writers of some state keep a test company.
const COMPANY: usize = 3;

impl Planner<'_> {
    /// If a kill by this test could depend on state that tests write: some of the earlier
    /// tests that may write it, and then the test itself.
    pub fn company(&self, mutant: usize, killer: NodeId) -> Option<Vec<NodeId>> {
        let (tree, change, initializers) = (self.tree, self.mutants[mutant], &self.evidence[mutant].initializers);
        let touched = self.flow.changing_state_touched_by(tree, killer);
        let removes_call = change.drops_writes();
        let below =
            if touched.is_empty() && !removes_call { Footprint::default() } else { self.footprints.below(change) };
        let is_key =
            matches!(self.program.classes[change.class].file.methods[change.method].name, b"hashCode" | b"equals");
        let drifting = || self.run_by(killer, &self.evidence[mutant].drifts_in);
        let grows = tree.lineage(killer).chain(tree.descendants(killer)).any(|node| tree.nodes[node].grows);
        let is_near_all = is_key || grows || drifting().next().is_some();
        let near = |class: &usize| {
            is_near_all || below.statics.contains(class) || self.footprints.above(change).any(|above| above == *class)
        };
        let changing: BTreeSet<usize> = touched.into_iter().filter(near).collect();
        let is_stateful = grows
            || !changing.is_empty()
            || removes_call && below.tells_library
            || drifting().any(|node| !node.is_noisy);
        if !is_stateful && initializers.is_empty() {
            return None;
        }
        // A write that changed nothing in the baseline can still repair a mutated initialiser.
        let readers = self.flow.readers(initializers).filter(|_| !initializers.is_empty());
        let mut tests = self.ahead_of(killer, self.flow.writers(&changing).chain(readers));
        tests.push(killer);
        (is_stateful || tests.len() > 1).then_some(tests)
    }

    /// The tests that could pass only because of a write that an unmutated run left behind, or out of the suite's order.
    pub(super) fn misled_by_warm_state(&self, mutant: usize) -> Vec<NodeId> {
        let (change, infected) = (self.mutants[mutant], &self.evidence[mutant].infected);
        let Some(&last) = infected.last() else { return Vec::new() };
        let around = self.footprints.below(change);
        let near = around.statics.iter().copied().chain(self.footprints.above(change));
        let changing: BTreeSet<usize> = near.filter(|&class| self.flow.is_changing_in(class, infected)).collect();
        let is_stateful = around.tells_library || around.writes_statics || !changing.is_empty();
        // Only the first of several equal writes shows as a change, so one such test speaks for all.
        if !is_stateful && !infected.iter().any(|&node| self.flow.leaves_state(node)) {
            return Vec::new();
        }
        let mut tests = infected.clone();
        if !changing.is_empty() {
            tests.extend(self.ahead_of(last, self.flow.writers(&changing)));
        }
        let above = LazyCell::new(|| self.footprints.far_above(change));
        let may_hold_its_work = |class: &usize| {
            self.program.classes.get(*class).is_some_and(|class| class.stored.is_test)
                || around.statics.contains(class)
                || above.contains(class)
        };
        let changed = infected.iter().flat_map(|&node| self.flow.changed_by(node));
        let written: BTreeSet<usize> = changed.copied().filter(may_hold_its_work).collect();
        if !written.is_empty() {
            tests.extend(self.flow.readers(&written));
        }
        tests
    }

    /// The first and the latest of those `nodes` that run before `test`. A container's first test stands for its set-up.
    fn ahead_of(&self, test: NodeId, nodes: impl Iterator<Item = NodeId>) -> Vec<NodeId> {
        let tree = self.tree;
        let first_test = |node: NodeId| {
            tree.descendants(node).filter(|&it| tree.nodes[it].children.is_empty() && tree.nodes[it].is_usable()).min()
        };
        let mut tests = self.units(nodes.filter(|&node| node < test && !tree.holds(node, test)).filter_map(first_test));
        let (root, is_isolated) = (tree.root_of(test), tree.class_of(test).is_isolated);
        tests.retain(|&other| other != test && (!is_isolated || tree.root_of(other) == root));
        if tests.len() > 2 * COMPANY {
            tests.drain(COMPANY..tests.len() - COMPANY);
        }
        tests
    }
}
