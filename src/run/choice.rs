//! Which of the mutants a run judges. All are woven regardless, so that any run can use another's baseline.

use std::collections::HashSet;

use crate::baseline::{Node, TestClass};
use crate::judge::Case;
use crate::mutate::{Mutant, MutantId};

#[derive(Default)]
pub struct Choice {
    pub wanted: HashSet<MutantId>,
    /// These too, if a test class executes them that runs code of one of `by_tests`.
    pub if_covered: HashSet<MutantId>,
    /// Binary names of test classes, their helpers and their base classes.
    pub by_tests: HashSet<String>,
}

impl Choice {
    /// For each mutant of the case.
    pub(super) fn of(&self, case: &Case) -> Vec<bool> {
        let tree = case.planner.tree;
        let is_named = |method: usize| self.by_tests.contains(&case.program.owner_of(method).name);
        let runs_named = |node: &Node| node.methods_executed(case.program.method_count).any(is_named);
        let is_changed =
            |class: &TestClass| !self.if_covered.is_empty() && tree.nodes[class.nodes.clone()].iter().any(runs_named);
        let is_changed: Vec<bool> = tree.classes.iter().map(is_changed).collect();
        let is_chosen = |(number, mutant): (usize, &&Mutant)| {
            self.wanted.contains(&mutant.id)
                || self.if_covered.contains(&mutant.id)
                    && case.planner.covering(number).any(|node| is_changed[tree.class_index(node)])
        };
        case.mutants.iter().enumerate().map(is_chosen).collect()
    }
}
