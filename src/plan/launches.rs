//! Groups tests into launches. Each launch has a fixed cost, and its own order of running.

use std::collections::{BTreeMap, BTreeSet};

use super::{Rung, Stage};
use crate::baseline::Tree;
use crate::jvm::protocol::{Launch, NodeId, NodeKind};

/// Most mutants die on one of the first tests, so those go singly and later batches grow.
const BATCH_SIZES: [usize; 6] = [1, 1, 2, 8, 32, 128];
/// After this many launches, a test that needs its siblings runs with them at once.
const LONE_LAUNCHES: usize = 4;
/// A framework compares each invocation with each selected one.
const MAX_SELECTED_SIBLINGS: usize = 200;

pub fn alone(tree: &Tree, unit: NodeId) -> Launch {
    Launch { root: tree.root_of(unit), selected: vec![unit] }
}

/// Gives each class that cannot share fresh state with others a stage of its own.
pub fn isolate(tree: &Tree, stage: Stage) -> Vec<Stage> {
    let (mut stages, mut places) = (Vec::new(), BTreeMap::new());
    for test in stage.tests {
        let is_isolated = stage.rung != Rung::Warm && tree.class_of(test).is_isolated;
        let place = *places.entry(is_isolated.then(|| tree.root_of(test))).or_insert(stages.len());
        if place == stages.len() {
            stages.push(Stage { tests: Vec::new(), ..stage });
        }
        stages[place].tests.push(test);
    }
    stages
}

pub fn launches(tree: &Tree, stage: &Stage) -> Vec<Launch> {
    let whole_classes = |roots: Vec<NodeId>| outermost(tree, roots).into_iter().map(|root| alone(tree, root)).collect();
    match stage.rung {
        Rung::WholeSuite if !stage.tests.iter().any(|&test| tree.class_of(test).is_isolated) => {
            whole_classes(tree.roots().filter(|&root| !tree.class_of(root).is_isolated).collect())
        }
        Rung::WholeSuite | Rung::Jvm | Rung::LoaderInOrder => {
            whole_classes(stage.tests.iter().map(|&test| tree.root_of(test)).collect())
        }
        // A further launch of a class would set it up anew, and so hide what its tests leak.
        Rung::Loader if stage.keeps_order => {
            let with_siblings = stage.tests.iter().map(|&test| tree.needs_siblings_in(test).unwrap_or(test));
            by_class(tree, &with_siblings.collect::<Vec<_>>())
        }
        Rung::Loader | Rung::Warm => in_batches(tree, &stage.tests),
    }
}

/// Tests that need their siblings all run with them before a mutant survives.
fn in_batches(tree: &Tree, tests: &[NodeId]) -> Vec<Launch> {
    let (mut launches, mut has_run) = (Vec::new(), BTreeSet::<NodeId>::new());
    let mut launch = |batch: &[NodeId], is_last: bool| {
        let with_siblings = is_last || launches.len() >= LONE_LAUNCHES;
        let units = batch.iter().map(|&test| tree.needs_siblings_in(test).filter(|_| with_siblings).unwrap_or(test));
        let waiting: Vec<NodeId> =
            units.filter(|&unit| !tree.lineage(unit).any(|node| has_run.contains(&node))).collect();
        let launched = by_class(tree, &waiting);
        has_run.extend(
            launched.iter().flat_map(|launch| &launch.selected).filter(|&&unit| !tree.nodes[unit].children.is_empty()),
        );
        launches.extend(launched);
    };
    // A slow test must not get ahead of quick ones by sharing a class with an earlier one.
    let (mut rest, slow) = tests.split_at(tests.iter().take_while(|&&test| !tree.nodes[test].is_slow()).count());
    for size in BATCH_SIZES.into_iter().chain([usize::MAX]) {
        let batch;
        (batch, rest) = rest.split_at(size.min(rest.len()));
        launch(batch, false);
    }
    launch(slow, false);
    launch(&tests.iter().filter_map(|&test| tree.needs_siblings_in(test)).collect::<Vec<_>>(), true);
    launches
}

/// Classes come in the order of their first test.
fn by_class(tree: &Tree, tests: &[NodeId]) -> Vec<Launch> {
    let mut launches: Vec<Launch> = Vec::new();
    let mut index_of = BTreeMap::new();
    for &test in tests {
        let root = tree.root_of(test);
        let index = *index_of.entry(root).or_insert(launches.len());
        match launches.get_mut(index) {
            Some(launch) => launch.selected.push(test),
            None => launches.push(alone(tree, test)),
        }
    }
    for launch in launches.iter_mut().filter(|launch| launch.selected.len() > 1) {
        let mut siblings: BTreeMap<NodeId, usize> = BTreeMap::new();
        launch
            .selected
            .iter()
            .map(|&test| &tree.nodes[test])
            .filter(|test| test.arguments.is_empty())
            .filter_map(|test| test.parent)
            .for_each(|parent| *siblings.entry(parent).or_default() += 1);
        let is_cheaper_whole = |&(parent, count): &(NodeId, usize)| {
            let parent = &tree.nodes[parent];
            parent.kind == NodeKind::Container
                && !parent.needs_fresh
                && (count > MAX_SELECTED_SIBLINGS || count == parent.children.len() && count > 1)
        };
        launch.selected.extend(siblings.into_iter().filter(is_cheaper_whole).map(|(parent, _)| parent));
        let kept = outermost(tree, launch.selected.clone());
        let mut unused = vec![true; kept.len()];
        launch.selected.retain(|test| kept.binary_search(test).is_ok_and(|index| std::mem::take(&mut unused[index])));
    }
    launches
}

/// Sorted, without repeats, and without the nodes that lie inside another of them.
pub(super) fn outermost(tree: &Tree, mut nodes: Vec<NodeId>) -> Vec<NodeId> {
    nodes.sort_unstable();
    nodes.dedup();
    let containers: Vec<NodeId> = nodes.iter().copied().filter(|&node| !tree.nodes[node].children.is_empty()).collect();
    nodes.retain(|&node| !tree.lineage(node).skip(1).any(|above| containers.binary_search(&above).is_ok()));
    nodes
}
