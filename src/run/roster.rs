//! Numbers the tests for the outcome, which knows nothing of their containers.

use crate::baseline::Tree;
use crate::jvm::protocol::{NodeId, NodeKind};
use crate::outcome::{Test, TestId, TestSet};

#[derive(Default)]
pub struct Roster {
    pub table: Vec<Test>,
    /// For each node, the tests that count in and below it.
    below: Vec<TestSet>,
}

impl Roster {
    /// What is `set_aside` stays in the table, and is in no set.
    pub fn new(tree: &Tree, module: &str, set_aside: &[NodeId]) -> Self {
        let (mut table, mut below) = (Vec::new(), vec![Vec::new(); tree.nodes.len()]);
        for (id, node) in tree.nodes.iter().enumerate() {
            if node.kind == NodeKind::Test && node.is_usable() {
                if !tree.lineage(id).any(|node| set_aside.contains(&node)) {
                    tree.lineage(id).for_each(|node| below[node].push(table.len() as TestId));
                }
                table.push(Test { name: tree.name(id), module: module.into() });
            }
        }
        Self { table, below: below.into_iter().map(TestSet::from_iter).collect() }
    }

    pub fn below(&self, node: NodeId) -> &TestSet {
        &self.below[node]
    }

    pub fn set_of(&self, nodes: impl IntoIterator<Item = NodeId>) -> TestSet {
        TestSet::union(nodes.into_iter().map(|node| self.below(node)))
    }
}
