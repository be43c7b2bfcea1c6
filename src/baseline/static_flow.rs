//! Who builds, changes and reads each class's static state.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use rayon::prelude::*;

use super::constants::Readers;
use super::footprint::{FILES, Footprint, SETTINGS};
use super::recording::Sample;
use super::{Footprints, Node, Probed, Tree};
use crate::jvm::protocol::NodeId;
use crate::project::Program;
use crate::weave::Counters;

pub struct StaticFlow {
    nodes: Vec<NodeState>,
    /// By class.
    initializers: HashMap<usize, Initialization>,
    changed_by_tests: BTreeSet<usize>,
    /// The steps that the suite took only once, in initialisers and to fill caches. In fresh state they may fall to any test.
    pub one_time_steps: u64,
    /// What all initialisers took.
    pub initializer_time: Duration,
}

#[derive(Default)]
struct Initialization {
    touched: Footprint,
    /// The tests that set it off.
    triggers: Vec<NodeId>,
    /// The classes whose initialisers were under way. They are not watched yet, so a write to them shows as no change.
    within: BTreeSet<usize>,
}

struct NodeState {
    touched: Footprint,
    changed: BTreeSet<usize>,
    /// It may have left something behind that no project class holds: a JDK setting, or a library's cache.
    changed_elsewhere: bool,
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
        let mut initializers: HashMap<usize, Initialization> = HashMap::new();
        for initializer in &probed.initializers {
            if let Some(class) = program.find(initializer.class.as_bytes()) {
                let Initialization { touched, triggers, within } = initializers.entry(class).or_default();
                touched.absorb(&touched_in(&mut [&initializer.sample].into_iter()));
                triggers.extend(initializer.trigger);
                within.extend(initializer.within.iter().filter_map(|outer| program.find(outer.as_bytes())));
            }
        }
        let state_of = |node: &Node| {
            let touched = touched_in(&mut node.samples.iter().flatten());
            let find = |class: &String| if class.is_empty() { Some(SETTINGS) } else { program.find(class.as_bytes()) };
            let mut changed: BTreeSet<usize> = node.changed_state.iter().filter_map(find).collect();
            // No hash shows a change to a file, or the calls that a mock has had.
            let has_mock = |class| initializers.get(class).is_some_and(|it| it.touched.makes_mock);
            changed.extend(touched.statics.iter().filter(|&class| *class == FILES || has_mock(class)));
            // It filled a cache, or adds to a list. Even if it changed a static field too, nothing shows that this is there.
            let has_cached = node.is_uneven && !node.is_noisy;
            let changed_elsewhere = node.changed_state.contains("") || has_cached;
            NodeState { touched, changed, changed_elsewhere }
        };
        let mut nodes: Vec<NodeState> = probed.baseline.tree.nodes.par_iter().map(state_of).collect();
        // The field decides which invocations there are, so it is their container that reads it.
        for (invocation, node) in probed.baseline.tree.nodes.iter().enumerate() {
            if let Some(container) = node.parent.filter(|_| nodes[invocation].touched.has_field_source) {
                nodes[container].touched.reflects = true;
            }
        }
        // An initialiser runs in each of the baseline's JVMs, but only once in any state.
        let mut dearest: HashMap<&str, (u64, Duration)> = HashMap::new();
        for initializer in &probed.initializers {
            let (steps, time) = dearest.entry(&initializer.class).or_default();
            (*steps, *time) = (initializer.sample.steps.max(*steps), initializer.sample.time.max(*time));
        }
        let initializer_steps = dearest.values().map(|&(steps, _)| steps);
        Self {
            changed_by_tests: nodes.iter().flat_map(|node| &node.changed).copied().collect(),
            nodes,
            initializers,
            initializer_time: dearest.values().map(|&(_, time)| time).sum(),
            one_time_steps: initializer_steps.chain(probed.baseline.tree.nodes.iter().map(Node::one_time_steps)).sum(),
        }
    }

    /// Whether what the node left behind in the baseline could stand in for a mutant's work.
    pub fn leaves_state(&self, node: NodeId) -> bool {
        let state = &self.nodes[node];
        // Most files are put back or have new names, so they count only near a mutant.
        let mut changed = state.changed.iter().filter(|&&class| class != FILES);
        state.changed_elsewhere || changed.any(|class| state.touched.reflects || state.touched.statics.contains(class))
    }

    pub fn changes_jvm(&self, node: NodeId) -> bool {
        self.nodes[node].touched.changes_jvm
    }

    pub fn initializer_changes_jvm(&self, class: usize) -> bool {
        self.initializers.get(&class).is_some_and(|initialization| initialization.touched.changes_jvm)
    }

    /// The classes that tests change, and that this unit or its set-up touches.
    pub fn changing_state_touched_by(&self, tree: &Tree, unit: NodeId) -> BTreeSet<usize> {
        let nodes = tree.lineage(unit).chain(tree.descendants(unit));
        nodes.flat_map(|node| self.nodes[node].touched.statics.intersection(&self.changed_by_tests)).copied().collect()
    }

    /// Whether tests change the class, and one of these nodes touches it.
    pub fn is_changing_in(&self, class: usize, nodes: &[NodeId]) -> bool {
        self.changed_by_tests.contains(&class)
            && nodes.iter().any(|&node| self.nodes[node].touched.statics.contains(&class))
    }

    /// With the nodes that set off another class's initialiser which touches one of them.
    pub fn writers(&self, classes: &BTreeSet<usize>) -> impl Iterator<Item = NodeId> {
        let writes =
            |state: &NodeState| state.changed.intersection(classes).any(|class| state.touched.statics.contains(class));
        let registering = self
            .initializers
            .iter()
            .filter(|(own, it)| classes.iter().any(|class| class != *own && it.touched.statics.contains(class)));
        let triggers = registering.flat_map(|(_, it)| &it.triggers).copied();
        let triggers = triggers.filter(|&node| !self.nodes[node].changed.is_disjoint(classes));
        (0..self.nodes.len()).filter(move |&node| writes(&self.nodes[node])).chain(triggers)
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
            for (&initialized, Initialization { touched, triggers, within }) in &self.initializers {
                let is_tainted = tainted.contains(&initialized) || !touched.statics.is_disjoint(&tainted);
                if is_tainted || initialized == class {
                    if touched.changes_jvm
                        || touched.tells_library
                        || triggers.iter().any(|&trigger| self.nodes[trigger].changed_elsewhere)
                    {
                        return None;
                    }
                    dependents.extend(triggers);
                }
                if is_tainted {
                    tainted.insert(initialized);
                    tainted.extend(touched.statics.intersection(&self.changed_by_tests));
                    tainted.extend(touched.statics.intersection(within));
                }
            }
            for reader in self.readers(&tainted.clone()).chain(nodes.iter().copied()) {
                if self.nodes[reader].changed_elsewhere {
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
