//! Groups tests into launches. Each launch has a fixed cost, and its own order of running.

use std::collections::BTreeMap;

use super::{Rung, Stage};
use crate::baseline::Tree;
use crate::jvm::protocol::{Launch, NodeId, NodeKind};

/// Most mutants die on one of the first tests, so those go singly and later batches grow.
const BATCH_SIZES: [usize; 6] = [1, 1, 2, 8, 32, 128];
/// A framework compares each invocation with each selected one.
const MAX_SELECTED_SIBLINGS: usize = 200;

const IMMUTABLE: &str =
    "boolean byte char short int long float double Boolean Byte Character Short Integer Long Float Double String Class";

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
            stages.push(Stage { rung: stage.rung, tests: Vec::new() });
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
        Rung::Loader | Rung::Warm => {
            let (mut rest, mut launches) = (&stage.tests[..], Vec::new());
            for size in BATCH_SIZES.into_iter().chain([usize::MAX]) {
                let batch;
                (batch, rest) = rest.split_at(size.min(rest.len()));
                launches.extend(by_class(tree, batch));
            }
            let sharing =
                outermost(tree, stage.tests.iter().filter_map(|&test| shares_arguments_in(tree, test)).collect());
            let has_run = |parent: &NodeId| launches.iter().any(|launch| launch.selected.contains(parent));
            let last: Vec<NodeId> = sharing.into_iter().filter(|parent| !has_run(parent)).collect();
            launches.extend(by_class(tree, &last));
            launches
        }
    }
}

/// The container of an invocation, if its siblings may be given the same changeable objects. One can then fail
/// only after another, so they run together before a mutant survives.
pub fn shares_arguments_in(tree: &Tree, test: NodeId) -> Option<NodeId> {
    let (node, parent) = (&tree.nodes[test], tree.nodes[test].parent?);
    let may_share = if node.id.contains(":#") {
        // Jupiter's ids list the types of a method's parameters.
        let types = tree.nodes[parent].id.rsplit_once('(').map_or("", |(_, types)| types.trim_end_matches([')', ']']));
        types
            .split(", ")
            .any(|name| !IMMUTABLE.split(' ').any(|known| name.strip_prefix("java.lang.").unwrap_or(name) == known))
    } else {
        // As JUnit 4 names a parameterised test.
        node.id.contains("](")
    };
    (may_share && !tree.nodes[parent].needs_fresh).then_some(parent)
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
            .filter_map(|&test| tree.nodes[test].parent)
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
