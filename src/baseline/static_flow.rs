//! Who builds, changes and reads each class's static state.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use rayon::prelude::*;

use super::constants::Readers;
use super::footprint::Footprint;
use super::recording::Sample;
use super::{Footprints, Node, Probed, Tree};
use crate::classfile::access;
use crate::jvm::protocol::NodeId;
use crate::project::Program;
use crate::weave::Counters;

pub struct StaticFlow {
    nodes: Vec<NodeState>,
    /// By class: what its initialiser touched, and the tests that set it off.
    initializers: HashMap<usize, (Footprint, Vec<NodeId>)>,
    changed_by_tests: BTreeSet<usize>,
    /// The steps and the time of all initialisers, which any test may have to take in fresh state.
    pub initializer_steps: u64,
    pub initializer_time: Duration,
}

struct NodeState {
    touched: Footprint,
    changed: BTreeSet<usize>,
    /// It left something behind that no project class holds: a JDK setting, or a library's cache.
    changed_elsewhere: bool,
    /// What a JDK setting, or a cache outside the project, now holds for any test to see.
    cached: Option<Cached>,
}

/// What the project's code has made, and was not asked for again.
struct Cached {
    /// The static state that it was made from.
    statics: BTreeSet<usize>,
    /// It may have been made from anything else that the test had.
    has_inputs: bool,
}

impl Cached {
    fn by(node: &Node, program: &Program, footprints: &Footprints) -> Option<Self> {
        let takes_nothing = |method: usize| {
            let class = program.owner_of(method);
            let lineage = program.lineage(class.file.name()).into_iter();
            class.file.methods[method - class.first_method].descriptor.starts_with(b"()")
                && lineage.flat_map(|above| &program.classes[above].file.fields).all(|field| field.is(access::STATIC))
        };
        let spared: Vec<usize> = node.more_at_first().filter(|&counter| counter < program.method_count).collect();
        let touched = || spared.iter().map(|&method| &footprints.of_method[method]);
        (!spared.is_empty()).then(|| Self {
            statics: touched().flat_map(|touched| &touched.statics).copied().collect(),
            has_inputs: touched().any(|touched| touched.reflects) || !spared.iter().copied().all(takes_nothing),
        })
    }
}

impl StaticFlow {
    pub fn trace(probed: &Probed, program: &Program, footprints: &Footprints, counters: Counters) -> Self {
        let touched_in = |samples: &mut dyn Iterator<Item = &Sample>| {
            let mut touched = Footprint::default();
            let mut reads_statics = false;
            for &(counter, _) in samples.flat_map(|sample| &sample.counts) {
                footprints.of_method.get(counter as usize).into_iter().for_each(|footprint| touched.absorb(footprint));
                reads_statics |= counter as usize >= counters.reflected(0);
            }
            touched.reflects = reads_statics;
            touched
        };
        let mut initializers: HashMap<usize, (Footprint, Vec<NodeId>)> = HashMap::new();
        for initializer in &probed.initializers {
            if let Some(class) = program.find(initializer.class.as_bytes()) {
                let (touched, triggers) = initializers.entry(class).or_default();
                touched.absorb(&touched_in(&mut [&initializer.sample].into_iter()));
                triggers.extend(initializer.trigger);
            }
        }
        let state_of = |node: &Node| {
            let touched = touched_in(&mut node.samples.iter().flatten());
            let changed: BTreeSet<usize> =
                node.changed_state.iter().filter_map(|class| program.find(class.as_bytes())).collect();
            let changed_setting = node.changed_state.contains("");
            let has_cached = node.is_uneven && !node.is_noisy && changed.is_empty();
            let cached = if changed_setting {
                Some(Cached { statics: BTreeSet::new(), has_inputs: true })
            } else {
                has_cached.then(|| Cached::by(node, program, footprints)).flatten()
            };
            NodeState { touched, changed, changed_elsewhere: changed_setting || has_cached, cached }
        };
        let mut nodes: Vec<NodeState> = probed.baseline.tree.nodes.par_iter().map(state_of).collect();
        // The field decides which invocations there are, so it is their container that reads it.
        for (invocation, node) in probed.baseline.tree.nodes.iter().enumerate() {
            if let Some(container) = node.parent.filter(|_| nodes[invocation].touched.has_field_source) {
                nodes[container].touched.reflects = true;
            }
        }
        Self {
            changed_by_tests: nodes.iter().flat_map(|node| &node.changed).copied().collect(),
            nodes,
            initializers,
            initializer_time: probed.initializers.iter().map(|initializer| initializer.sample.time).sum(),
            initializer_steps: probed.initializers.iter().map(|initializer| initializer.sample.steps).sum(),
        }
    }

    /// Whether what the node left behind in the baseline could stand in for a mutant's work.
    pub fn leaves_state(&self, node: NodeId) -> bool {
        let state = &self.nodes[node];
        state.changed_elsewhere
            || state.touched.reflects && !state.changed.is_empty()
            || !state.changed.is_disjoint(&state.touched.statics)
    }

    pub fn changes_jvm(&self, node: NodeId) -> bool {
        self.nodes[node].touched.changes_jvm
    }

    pub fn initializer_changes_jvm(&self, class: usize) -> bool {
        self.initializers.get(&class).is_some_and(|(touched, _)| touched.changes_jvm)
    }

    /// The classes that tests change, and that this unit or its set-up touches.
    pub fn changing_state_touched_by(&self, tree: &Tree, unit: NodeId) -> BTreeSet<usize> {
        let nodes = tree.lineage(unit).chain(tree.descendants(unit));
        nodes.flat_map(|node| self.nodes[node].touched.statics.intersection(&self.changed_by_tests)).copied().collect()
    }

    pub fn writers(&self, classes: &BTreeSet<usize>) -> impl Iterator<Item = NodeId> {
        let writes =
            |state: &NodeState| state.changed.intersection(classes).any(|class| state.touched.statics.contains(class));
        (0..self.nodes.len()).filter(move |&node| writes(&self.nodes[node]))
    }

    pub fn changed_by(&self, node: NodeId) -> &BTreeSet<usize> {
        &self.nodes[node].changed
    }

    pub fn readers(&self, classes: &BTreeSet<usize>) -> impl Iterator<Item = NodeId> {
        (0..self.nodes.len())
            .filter(|&node| self.nodes[node].touched.reflects || !self.nodes[node].touched.statics.is_disjoint(classes))
    }

    /// The nodes that may see what a class's initialiser built, however it is passed on. `None`
    /// where it escapes to state that is not traced, so that any test may.
    /// `confined` are the readers of the only fields that matter, if those are known.
    pub fn dependents(&self, class: usize, confined: Option<Readers>) -> Option<Vec<NodeId>> {
        let Readers { nodes, initializers } =
            confined.unwrap_or(Readers { nodes: Vec::new(), initializers: vec![class] });
        let mut tainted = BTreeSet::from_iter(initializers);
        let mut dependents = BTreeSet::new();
        loop {
            let before = tainted.len();
            for (&initialized, (touched, triggers)) in &self.initializers {
                let is_tainted = tainted.contains(&initialized) || !touched.statics.is_disjoint(&tainted);
                if is_tainted || initialized == class {
                    if touched.changes_jvm
                        || touched.tells_library
                        || triggers.iter().any(|&trigger| self.nodes[trigger].cached.is_some())
                    {
                        return None;
                    }
                    dependents.extend(triggers);
                }
                if is_tainted {
                    tainted.insert(initialized);
                    tainted.extend(touched.statics.intersection(&self.changed_by_tests));
                }
            }
            for reader in self.readers(&tainted.clone()).chain(nodes.iter().copied()) {
                let is_tainted = |cached: &Cached| {
                    cached.has_inputs || cached.statics.contains(&class) || !cached.statics.is_disjoint(&tainted)
                };
                if self.nodes[reader].cached.as_ref().is_some_and(is_tainted) {
                    return None;
                }
                tainted.extend(&self.nodes[reader].changed);
                dependents.insert(reader);
            }
            if tainted.len() == before {
                return Some(dependents.into_iter().collect());
            }
        }
    }
}
