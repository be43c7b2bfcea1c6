//! Which tests are a mutant's own: its focal tests, those of its class, and the closest.

use super::{Planner, Rung, Selection, Stage};
use crate::jvm::protocol::NodeId;
use crate::project::top_level_name;

const TEST_CLASS_SUFFIXES: [&str; 5] = ["Test", "Tests", "TestCase", "IT", "Spec"];

impl Planner<'_> {
    /// Empty if no selected test could tell the mutant from the original. Warm focal tests have a
    /// stage to themselves, so that a later kill is known to be one that they all missed.
    pub fn stages(&self, mutant: usize) -> Vec<Stage> {
        let mut stages = Vec::new();
        for Stage { mut rung, mut tests, keeps_order } in self.covering_stages(mutant) {
            if self.leaves_tests_out() {
                tests.retain(|&unit| self.is_selected(mutant, unit));
                rung = rung.min(Rung::Jvm);
            }
            let focal = if rung == Rung::Warm {
                tests.iter().take_while(|&&unit| self.is_focal(mutant, unit)).count()
            } else {
                0
            };
            let others = tests.split_off(focal);
            stages.extend([tests, others].map(|tests| Stage { rung, tests, keeps_order }));
        }
        stages.retain(|stage| !stage.tests.is_empty());
        stages
    }

    /// The tests that could tell the mutant from the original, and that the selection keeps from it.
    pub fn left_out(&self, mutant: usize) -> Vec<NodeId> {
        if !self.leaves_tests_out() {
            return Vec::new();
        }
        let tests = self.covering_stages(mutant).into_iter().flat_map(|stage| stage.tests);
        tests.filter(|&unit| !self.is_selected(mutant, unit)).collect()
    }

    /// With the nodes that are set aside.
    pub fn reached_by(&self, mutant: usize) -> &[NodeId] {
        &self.evidence[mutant].reached_by
    }

    /// The nodes that execute the mutant.
    pub fn covering(&self, mutant: usize) -> impl Iterator<Item = NodeId> {
        let evidence = &self.evidence[mutant];
        let nodes = evidence.reached_by.iter().chain(&evidence.triggers).copied();
        nodes.filter(|&node| self.tree.nodes[node].is_usable())
    }

    /// The nodes in which the mutant makes a difference, or failing that those that execute it, likeliest first.
    pub fn closest(&self, mutant: usize) -> Vec<NodeId> {
        let infected = self.evidence[mutant].infected.iter().copied();
        let infected: Vec<NodeId> = infected.filter(|&node| self.tree.nodes[node].is_usable()).collect();
        self.likeliest_first(mutant, if infected.is_empty() { self.covering(mutant).collect() } else { infected })
    }

    /// Those of the mutant's method.
    pub fn focal_tests(&self, mutant: usize) -> &[NodeId] {
        let mutant = self.mutants[mutant];
        self.focal.of(self.program.classes[mutant.class].first_method + mutant.method)
    }

    /// Whether the unit is a focal test of the mutant's method, or holds one.
    pub fn is_focal(&self, mutant: usize, unit: NodeId) -> bool {
        let tests = self.focal_tests(mutant);
        let from_unit = &tests[tests.partition_point(|&test| test < unit)..];
        if self.tree.nodes[unit].children.is_empty() {
            return from_unit.first() == Some(&unit);
        }
        let mut in_class = from_unit.iter().take_while(|&&test| test < self.tree.class_of(unit).nodes.end);
        in_class.any(|&test| self.tree.holds(unit, test))
    }

    fn leaves_tests_out(&self) -> bool {
        matches!(self.selection, Selection::Focal | Selection::Class)
    }

    fn is_selected(&self, mutant: usize, unit: NodeId) -> bool {
        match self.selection {
            Selection::Covering | Selection::All => true,
            Selection::Focal => self.is_focal(mutant, unit),
            Selection::Class => {
                let class = simple_name(&self.program.classes[self.mutants[mutant].class].name);
                let test = simple_name(&self.tree.class_of(unit).name);
                test.strip_prefix("Test") == Some(class)
                    || test.strip_prefix(class).is_some_and(|suffix| TEST_CLASS_SUFFIXES.contains(&suffix))
            }
        }
    }
}

/// That of the top-level class.
pub(super) fn simple_name(class: &str) -> &str {
    top_level_name(class.rsplit('.').next().unwrap_or_default())
}
