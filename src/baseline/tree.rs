//! All tests and their containers, in the order in which the suite runs them.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::Duration;

use super::recording::{Pass, Sample, Suite};
use crate::jvm::protocol::{NodeId, NodeKind};

const IMMUTABLE: [&str; 18] = [
    "boolean",
    "byte",
    "char",
    "short",
    "int",
    "long",
    "float",
    "double",
    "Boolean",
    "Byte",
    "Character",
    "Short",
    "Integer",
    "Long",
    "Float",
    "Double",
    "String",
    "Class",
];
/// Such a test waits until the cheaper ones have had their chance.
pub(super) const SLOW: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, PartialEq)]
pub enum Health {
    Sound,
    /// It failed in the shared JVM, and passed with its class in a new one.
    FreshOnly,
    /// It, or a container of it, fails without a mutant.
    Red,
}

pub struct Node {
    pub id: String,
    pub display_name: String,
    pub kind: NodeKind,
    pub parent: Option<NodeId>,
    pub children: Vec<NodeId>,
    suite: usize,
    pub health: Health,
    /// Whether it, or anything below it, may run in fresh state only.
    pub needs_fresh: bool,
    /// The most that it took in any pass, with all below it.
    pub steps: u64,
    pub longest: Duration,
    /// What it takes when warm, with all below it.
    pub cost: Duration,
    /// Its first two runs executed different code.
    pub is_uneven: bool,
    /// Each run did more than the last, so it works on something that it adds to.
    pub grows: bool,
    /// Its later runs differ in another way: it is random, or depends on the time.
    pub is_noisy: bool,
    /// Not empty if it is an invocation that had the same plain values each time, and can be called with them.
    pub arguments: Vec<u8>,
    /// It may pass alone and fail with its siblings: they may be given the same objects, or their container checks more.
    needs_siblings: bool,
    pub(super) samples: [Option<Sample>; 4],
    pub(super) changed_state: BTreeSet<String>,
}

/// One test class under one driver.
pub struct TestClass {
    pub name: String,
    pub driver: usize,
    /// The first is the class itself.
    pub nodes: Range<NodeId>,
    pub skipped: Vec<String>,
    pub uses_shared: bool,
    /// It shares fresh state with no other class: the build forks for each class, or it fails after
    /// the classes before it, and passes alone.
    pub is_isolated: bool,
}

#[derive(Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    pub classes: Vec<TestClass>,
    /// The names of the tests that end the JVM unmutated, with the cause.
    pub(super) crashed: Vec<(String, String)>,
    /// The most that a test took longer in a cold JVM than in a warm one.
    pub warm_up: Duration,
    pub forks_per_class: bool,
}

impl Node {
    pub fn is_slow(&self) -> bool {
        self.cost > SLOW
    }

    /// Whether its result counts.
    pub fn is_usable(&self) -> bool {
        self.health != Health::Red
    }

    pub(super) fn sample(&self, pass: Pass) -> Option<&Sample> {
        self.samples[pass as usize].as_ref()
    }

    /// How many more steps its first run took than its second, as filling a cache makes it.
    pub(super) fn one_time_steps(&self) -> u64 {
        let runs = self.sample(Pass::First).zip(self.sample(Pass::Second));
        runs.map_or(0, |(first, second)| first.steps.saturating_sub(second.steps))
    }

    /// Its first run in each JVM.
    pub(super) fn first_samples(&self) -> impl Iterator<Item = &Sample> {
        [Pass::First, Pass::Alone].into_iter().filter_map(|pass| self.sample(pass))
    }

    /// By program-wide number, perhaps with repeats.
    pub fn methods_executed(&self, method_count: usize) -> impl Iterator<Item = usize> {
        self.first_samples().flat_map(move |sample| sample.methods(method_count))
    }

    pub fn failure(&self) -> Option<&str> {
        self.samples.iter().rev().flatten().find_map(|sample| sample.failure.as_deref())
    }
}

impl Tree {
    /// Returns the number of its root.
    pub(super) fn add_suite(
        &mut self,
        name: String,
        driver: usize,
        skipped: Vec<String>,
        suite: Suite,
        ignored: &BTreeSet<u32>,
    ) -> NodeId {
        let root = self.nodes.len();
        let uses_shared = suite.uses_shared();
        let was_retried = suite.nodes[0].samples[Pass::Alone as usize].is_some();
        for observed in suite.nodes {
            let parent = observed.parent.map(|parent| root + parent);
            let samples = || observed.samples.iter().flatten();
            let [first, second, third, alone] = observed.samples.each_ref().map(Option::as_ref);
            let (cost, longest) = (
                samples().map(|sample| sample.time).min().unwrap_or_default(),
                samples().map(|sample| sample.time).max().unwrap_or_default(),
            );
            let is_uneven = Sample::differs(first, second, ignored);
            let grows = is_uneven && Sample::grows([first, second, third]);
            let health = match parent.map(|parent| &self.nodes[parent].health) {
                Some(Health::Red) => Health::Red,
                inherited if samples().all(|sample| sample.failure.is_none()) => {
                    inherited.cloned().unwrap_or(Health::Sound)
                }
                // A failure of set-up can have a node of its own, which is absent when it passes.
                _ if alone.map_or(was_retried, |sample| sample.failure.is_none()) => Health::FreshOnly,
                _ => Health::Red,
            };
            self.warm_up = self.warm_up.max(longest.saturating_sub(cost));
            let arguments = first
                .map(|first| &first.arguments)
                .filter(|&first| second.is_some() && samples().all(|sample| sample.arguments == *first));
            self.nodes.push(Node {
                arguments: arguments.cloned().unwrap_or_default(),
                needs_siblings: parent.map(|parent| &self.nodes[parent]).is_some_and(|parent| {
                    parent.kind == NodeKind::Audited || may_share_arguments(&observed.id, &parent.id)
                }),
                id: observed.id,
                display_name: observed.display_name,
                kind: observed.kind,
                parent,
                children: Vec::new(),
                suite: self.classes.len(),
                needs_fresh: health == Health::FreshOnly,
                health,
                steps: samples().map(|sample| sample.steps).max().unwrap_or_default(),
                longest,
                cost,
                is_uneven,
                grows,
                is_noisy: is_uneven && !grows && Sample::differs(second, third, ignored),
                samples: observed.samples,
                changed_state: observed.changed_state,
            });
        }
        for child in (root..self.nodes.len()).rev() {
            let Node { parent, steps, longest, cost, needs_fresh, .. } = self.nodes[child];
            if let Some(parent) = parent.map(|parent| &mut self.nodes[parent]) {
                parent.children.push(child);
                parent.steps += steps;
                parent.longest += longest;
                parent.cost += cost;
                parent.needs_fresh |= needs_fresh;
            }
        }
        self.nodes[root..].iter_mut().for_each(|node| node.children.reverse());
        let failed_at_first = |node: &Node| {
            node.health == Health::FreshOnly && node.sample(Pass::First).is_some_and(|sample| sample.failure.is_some())
        };
        let is_isolated = self.nodes[root..].iter().any(failed_at_first);
        self.classes.push(TestClass { is_isolated, name, driver, nodes: root..self.nodes.len(), skipped, uses_shared });
        root
    }

    /// For a build that gives each class its own JVM. A class that changes static state stays out of
    /// the warm state, where others would see the change.
    pub(super) fn isolate_all(&mut self) {
        for class in &mut self.classes {
            class.is_isolated = true;
            let nodes = &mut self.nodes[class.nodes.clone()];
            let changes_state = nodes.iter().any(|node| !node.changed_state.is_empty());
            nodes.iter_mut().for_each(|node| node.needs_fresh |= changes_state);
        }
        self.forks_per_class = true;
    }

    pub fn class_of(&self, node: NodeId) -> &TestClass {
        &self.classes[self.nodes[node].suite]
    }

    pub fn class_index(&self, node: NodeId) -> usize {
        self.nodes[node].suite
    }

    /// Whether the class, or one of its tests, ends the JVM unmutated.
    pub fn has_crashed(&self, class: &str) -> bool {
        self.crashed
            .iter()
            .any(|(name, _)| name.strip_prefix(class).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
    }

    pub fn root_of(&self, node: NodeId) -> NodeId {
        self.class_of(node).nodes.start
    }

    pub fn roots(&self) -> impl Iterator<Item = NodeId> {
        self.classes.iter().map(|class| class.nodes.start).filter(|&root| self.nodes[root].is_usable())
    }

    /// The node, then its containers.
    pub fn lineage(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// Whether `outer` is `inner`, or a container of it.
    pub fn holds(&self, outer: NodeId, inner: NodeId) -> bool {
        self.lineage(inner).any(|node| node == outer)
    }

    /// The node, then all below it.
    pub fn descendants(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let mut pending = vec![node];
        std::iter::from_fn(move || pending.pop().inspect(|&node| pending.extend(&self.nodes[node].children)))
    }

    /// The smallest part of the suite that holds `node` and can run by itself.
    pub fn unit_of(&self, node: NodeId) -> NodeId {
        let is_whole =
            |node: &Node| node.kind == NodeKind::Atomic || node.kind == NodeKind::Audited && node.needs_fresh;
        self.lineage(node).filter(|&ancestor| is_whole(&self.nodes[ancestor])).last().unwrap_or(node)
    }

    /// The container that must run whole before a mutant has passed this test.
    pub fn needs_siblings_in(&self, test: NodeId) -> Option<NodeId> {
        self.nodes[test].parent.filter(|&parent| self.nodes[test].needs_siblings && !self.nodes[parent].needs_fresh)
    }

    /// As Pitest names tests.
    pub fn name(&self, node: NodeId) -> String {
        let (class, id) = (&self.class_of(node).name, &self.nodes[node].id);
        if self.nodes[node].parent.is_none() || id == "*" { class.clone() } else { format!("{class}.{id}") }
    }

    pub fn usable_tests(&self) -> usize {
        self.nodes.iter().filter(|node| node.kind == NodeKind::Test && node.is_usable()).count()
    }

    /// The name and failure of each test that fails without a mutant.
    pub fn set_aside(&self) -> impl Iterator<Item = (String, String)> {
        let red = (0..self.nodes.len()).filter(|&node| !self.nodes[node].is_usable());
        red.filter_map(|node| Some((self.name(node), self.nodes[node].failure()?.to_owned())))
            .chain(self.crashed.iter().cloned())
    }
}

fn may_share_arguments(id: &str, parent_id: &str) -> bool {
    if !id.contains(":#") {
        // As JUnit 4 names a parameterised test.
        return id.contains("](");
    }
    // Jupiter's ids list the types of a method's parameters.
    let types = parent_id.rsplit_once('(').map_or("", |(_, types)| types.trim_end_matches([')', ']']));
    types.split(", ").any(|name| !IMMUTABLE.contains(&name.strip_prefix("java.lang.").unwrap_or(name)))
}
