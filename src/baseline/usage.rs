//! Which code each test class depends on, as far as the baseline shows.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rayon::prelude::*;

use super::recording::{Pass, Sample};
use super::{Footprints, Node, Probed};
use crate::jvm::protocol::NodeId;
use crate::project::{Program, top_level_name};

/// Methods go by their program-wide numbers, and test classes by their place in the tree.
pub struct Usage {
    /// For each test class: what it executes, and what builds the static state that it touches.
    pub methods: Vec<BTreeSet<usize>>,
    /// For each test class, those that change static state that it touches.
    pub writers: Vec<BTreeSet<usize>>,
    /// What runs once or sets up the JDK, so that any test may depend on it.
    pub shared: BTreeSet<usize>,
    /// The counters that only the first test to come along has hit.
    pub run_once: BTreeSet<usize>,
    /// The classes whose static state tests change; an empty name is the JDK.
    pub changed_state: BTreeSet<String>,
}

fn counters(sample: &Sample) -> impl Iterator<Item = usize> {
    sample.counts.iter().map(|entry| entry.0).chain(sample.covered.iter().copied()).map(|counter| counter as usize)
}

/// Randomness changes the counts from each run to the next; a cache only after the first.
fn lazy_counters(node: &Node) -> impl Iterator<Item = usize> {
    let count = |pass, counter| node.sample(pass).map_or(0, |sample| sample.count(counter));
    let first = node.sample(Pass::First).filter(|_| node.is_uneven).into_iter().flat_map(|sample| &sample.counts);
    first.map(|entry| entry.0 as usize).filter(move |&counter| {
        let second = count(Pass::Second, counter);
        count(Pass::First, counter) > second && second == count(Pass::Third, counter)
    })
}

impl Usage {
    pub fn of(probed: &Probed, program: &Program, footprints: &Footprints) -> Self {
        let tree = &probed.baseline.tree;
        let executed = |node: NodeId| {
            tree.nodes[node].samples.iter().flatten().flat_map(|sample| sample.methods(program.method_count))
        };
        let mut methods: Vec<BTreeSet<usize>> =
            tree.classes.par_iter().map(|class| class.nodes.clone().flat_map(executed).collect()).collect();

        let mut run_once: BTreeSet<usize> = tree.nodes.iter().flat_map(lazy_counters).collect();
        let mut users = users_of_test_classes(program);
        // An annotation can name another class's source of arguments in a string.
        for (class, executed) in tree.classes.iter().zip(&methods) {
            let user = top_level_name(&class.name);
            let owners: BTreeSet<&[u8]> = executed.iter().map(|&method| program.owner_of(method).file.name()).collect();
            if executed.iter().any(|&method| footprints.of_method[method].has_field_source) {
                users.values_mut().for_each(|users| users.push(user));
            }
            owners.into_iter().for_each(|owner| users.get_mut(owner).into_iter().for_each(|users| users.push(user)));
        }
        for initializer in &probed.initializers {
            let is_private = |&trigger: &NodeId| {
                let nest = top_level_name(&tree.class_of(trigger).name);
                users.get(initializer.class.as_bytes()).is_some_and(|users| users.iter().all(|user| *user == nest))
            };
            match initializer.trigger.filter(is_private) {
                Some(trigger) => {
                    methods[tree.class_index(trigger)].extend(initializer.sample.methods(program.method_count));
                }
                None => run_once.extend(counters(&initializer.sample)),
            }
        }
        let mut shared: BTreeSet<usize> = run_once.range(..program.method_count).copied().collect();

        // For each piece of state, the methods of the nodes that changed it, and their classes.
        let mut changes: BTreeMap<&str, (BTreeSet<usize>, BTreeSet<usize>)> = BTreeMap::new();
        for (id, node) in tree.nodes.iter().enumerate() {
            for state in &node.changed_state {
                let (methods, classes) = changes.entry(state).or_default();
                methods.extend(executed(id));
                classes.insert(tree.class_index(id));
            }
        }
        shared.extend(changes.get("").into_iter().flat_map(|(methods, _)| methods));
        let with_state = |own: &mut BTreeSet<usize>| {
            let touched = || own.iter().map(|&method| &footprints.of_method[method]);
            let statics: BTreeSet<usize> = touched().flat_map(|footprint| &footprint.statics).copied().collect();
            let reflects = touched().any(|footprint| footprint.reflects);
            let mut writers = BTreeSet::new();
            for (state, (methods, classes)) in &changes {
                if reflects || program.find(state.as_bytes()).is_none_or(|class| statics.contains(&class)) {
                    own.extend(methods);
                    writers.extend(classes);
                }
            }
            writers
        };
        let writers = methods.par_iter_mut().map(with_state).collect();
        Self { methods, writers, shared, run_once, changed_state: changes.into_keys().map(String::from).collect() }
    }
}

/// For each class that is only a test's, the top-level classes that name it.
fn users_of_test_classes<'p>(program: &'p Program) -> HashMap<&'p [u8], Vec<&'p str>> {
    let tests = || program.classes.iter().filter(|class| class.stored.is_test && !class.stored.is_main);
    let mut users: HashMap<&[u8], Vec<&str>> = tests().map(|class| (class.file.name(), Vec::new())).collect();
    for class in tests() {
        for named in class.file.pool.class_names() {
            users.get_mut(named).into_iter().for_each(|users| users.push(class.top_level_name()));
        }
    }
    users
}
