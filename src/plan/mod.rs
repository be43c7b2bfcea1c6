//! For each mutant: which tests, in what order, warm or fresh. Pure.

mod launches;
mod selection;
mod state;

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use rayon::prelude::*;

use crate::baseline::{Evidence, FocalTests, Footprints, Node, Probed, StaticFlow, Survey, Tree, readers_of_constants};
use crate::jvm::protocol::{NodeId, NodeKind};
use crate::mutate::Mutant;
pub use crate::outcome::Selection;
use crate::project::Program;
use crate::weave::Woven;
pub use launches::{alone, isolate, launches};

/// What a launch through the framework costs beyond its tests.
const LAUNCH_COST: Duration = Duration::from_micros(300);
/// Beyond this many candidates, reading each one's name costs more than it saves.
const MAX_NAMES_READ: usize = 1000;
/// How long the likeliest killers get ahead of a stage that runs them anyway: in a new loader, and warm.
const QUICK_TRY: Duration = Duration::from_millis(30);
const WARM_TRY: Duration = Duration::from_millis(100);

/// Ways to run tests, from the cheapest to the one that defines the right verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub enum Rung {
    /// Single tests, in state that other mutants have used.
    Warm,
    /// Single tests, in a new class loader.
    Loader,
    /// Whole classes in the suite's order, in a new class loader.
    LoaderInOrder,
    /// The same, in a new JVM.
    Jvm,
    /// Every test, in a new JVM.
    WholeSuite,
}

/// Tests that a mutant must pass to survive.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Stage {
    pub rung: Rung,
    pub tests: Vec<NodeId>,
    /// One may notice what an earlier one leaks, so they have passed only once they have done so in this order.
    pub keeps_order: bool,
}

impl Stage {
    /// The likeliest killer comes first.
    pub fn new(rung: Rung, tests: Vec<NodeId>) -> Self {
        Self { rung, tests, keeps_order: false }
    }

    pub fn in_suite_order(rung: Rung, mut tests: Vec<NodeId>) -> Self {
        tests.sort_unstable();
        Self { rung, tests, keeps_order: true }
    }
}

/// A class whose initialiser a mutant infects, and the mutant's method if that is a constructor.
type Spoiled = (usize, Option<(usize, usize)>);

fn spoiled_by<'e>(
    program: &Program,
    mutant: &Mutant,
    evidence: &'e Evidence,
) -> impl Iterator<Item = Spoiled> + use<'e> {
    let is_constructor =
        program.classes[mutant.class].file.methods[mutant.method].name == b"<init>" && mutant.methods().len() == 1;
    let constructor = is_constructor.then_some((mutant.class, mutant.method));
    evidence.initializers.iter().map(move |&class| (class, constructor))
}

pub struct Planner<'a> {
    pub tree: &'a Tree,
    pub flow: StaticFlow,
    pub focal: FocalTests,
    program: &'a Program<'a>,
    mutants: &'a [&'a Mutant],
    evidence: Vec<Evidence>,
    footprints: &'a Footprints<'a>,
    /// Of all that some mutant can spoil; `None` is every test.
    dependents: HashMap<Spoiled, Option<Vec<NodeId>>>,
    selection: Selection,
}

impl<'a> Planner<'a> {
    pub fn new(
        program: &'a Program<'a>,
        mutants: &'a [&'a Mutant],
        woven: &Woven,
        survey: &'a Survey<'a>,
        probed: &'a Probed,
        selection: Selection,
    ) -> Self {
        let (tree, footprints) = (&probed.baseline.tree, &survey.footprints);
        let (evidence, flow) = rayon::join(
            || Evidence::gather(probed, program, mutants, woven),
            || StaticFlow::trace(probed, program, footprints, woven.counters),
        );
        let spoiled: BTreeSet<Spoiled> = mutants
            .iter()
            .zip(&evidence)
            .flat_map(|(mutant, evidence)| spoiled_by(program, mutant, evidence))
            .collect();
        let spoiled = Vec::from_iter(spoiled);
        let dependents_of = |of_class: &[Spoiled]| {
            let of_whole_class = LazyCell::new(|| flow.dependents(of_class[0].0, None));
            let narrow = |&(class, constructor): &Spoiled| {
                let readers = constructor.and_then(|it| readers_of_constants(probed, program, footprints, class, it));
                let dependents = readers.map_or_else(|| of_whole_class.clone(), |it| flow.dependents(class, Some(it)));
                ((class, constructor), dependents)
            };
            of_class.iter().map(narrow).collect::<Vec<_>>()
        };
        let dependents = spoiled.par_chunk_by(|a, b| a.0 == b.0).flat_map_iter(dependents_of).collect();
        let focal = survey.oracles.link(tree);
        Self { tree, flow, focal, program, mutants, evidence, footprints, dependents, selection }
    }

    /// Whether a test that counts executes the mutant. `is_flaky` names further tests that do not.
    pub fn is_covered(&self, mutant: usize, is_flaky: impl Fn(NodeId) -> bool) -> bool {
        let evidence = &self.evidence[mutant];
        evidence.reached_by_initializer
            || evidence.reached_by.iter().any(|&node| self.tree.nodes[node].is_usable() && !is_flaky(node))
    }

    /// What fresh state may cost the first test in it: the longest start-up of a test, and all initialisers.
    pub fn warm_up_time(&self) -> Duration {
        self.tree.warm_up + self.flow.initializer_time
    }

    /// Whether running `unit` must execute the mutant, unless a cache answers in its place.
    pub fn always_reaches(&self, mutant: usize, unit: NodeId) -> bool {
        self.run_by(unit, &self.evidence[mutant].reached_by).any(|node| !node.is_noisy)
    }

    /// Those of `nodes` that run when `unit` does: its containers, itself, and all below it.
    fn run_by(&self, unit: NodeId, nodes: &[NodeId]) -> impl Iterator<Item = &Node> {
        let nodes = nodes.iter().filter(move |&&node| self.tree.holds(unit, node) || self.tree.holds(node, unit));
        nodes.map(|&node| &self.tree.nodes[node])
    }

    /// A rough cost of judging the mutant, were it to survive.
    pub fn effort(&self, mutant: usize) -> Duration {
        const FRESH_STATE: Duration = Duration::from_millis(20);
        let evidence = &self.evidence[mutant];
        let cost =
            |nodes: &[NodeId]| nodes.iter().map(|&node| self.tree.nodes[node].cost + LAUNCH_COST).sum::<Duration>();
        let infected = cost(&evidence.infected);
        if evidence.is_run_once() { FRESH_STATE + infected.max(cost(&self.readers(mutant))) } else { infected }
    }

    /// The smallest runnable parts of the suite that execute the mutant, likeliest first, and whether
    /// running them warm executes it in every way that the suite does.
    pub fn warm_covering_units(&self, mutant: usize) -> (Vec<NodeId>, bool) {
        let mut units = self.units(self.covering(mutant));
        let all = units.len();
        units.retain(|&unit| !self.tree.nodes[unit].needs_fresh);
        let is_all = units.len() == all
            && !self.evidence[mutant].reached_by_initializer
            && self.covering(mutant).all(|node| !self.tree.nodes[node].is_uneven);
        (self.likeliest_first(mutant, units), is_all)
    }

    /// Whether it lies in lazy code, and the classes whose initialisers it infects.
    pub fn run_once_in(&self, mutant: usize) -> (bool, Vec<&str>) {
        let evidence = &self.evidence[mutant];
        (evidence.is_lazy, evidence.initializers.iter().map(|&class| &*self.program.classes[class].name).collect())
    }

    /// Whether it may change a value in a test or a class initialiser.
    pub fn infects(&self, mutant: usize) -> bool {
        let evidence = &self.evidence[mutant];
        !evidence.initializers.is_empty() || evidence.infected.iter().any(|&node| self.tree.nodes[node].is_usable())
    }

    /// Empty if no test could tell the mutant from the original.
    fn covering_stages(&self, mutant: usize) -> Vec<Stage> {
        let evidence = &self.evidence[mutant];
        let infected = self.likeliest_first(mutant, self.units(evidence.infected.iter().copied()));
        let is_run_once = evidence.is_run_once();

        let mut stages = if infected.is_empty() && !is_run_once {
            vec![]
        } else if self.selection == Selection::All {
            vec![Stage::new(Rung::LoaderInOrder, self.tree.roots().collect())]
        } else if is_run_once {
            // One test may repair what was built before another looks, so the likeliest killers get
            // a quick try, and then only the suite's order can show a survivor.
            let mut quick = self.with_readers(mutant, infected);
            let in_order = self.units(quick.iter().copied());
            let likeliest = quick.first().copied();
            self.keep_within(QUICK_TRY, &mut quick, |test| Some(test) != likeliest);
            let is_repeat = quick == in_order && quick.len() == 1;
            vec![
                Stage::new(Rung::Loader, quick),
                Stage::in_suite_order(Rung::Loader, if is_repeat { vec![] } else { in_order }),
            ]
        } else {
            let (mut fresh, mut warm): (Vec<NodeId>, Vec<NodeId>) =
                infected.into_iter().partition(|&unit| self.tree.nodes[unit].needs_fresh);
            fresh.extend(self.misled_by_warm_state(mutant));
            if self.outweigh_a_loader(&warm) {
                // The quick ones too, since a slow one may notice what they leak.
                fresh.extend(&warm);
            }
            let fresh = self.units(fresh);
            self.keep_within(WARM_TRY, &mut warm, |test| {
                self.tree.lineage(test).any(|node| fresh.binary_search(&node).is_ok())
            });
            vec![Stage::new(Rung::Warm, warm), Stage::in_suite_order(Rung::Loader, fresh)]
        };
        if self.tree.forks_per_class {
            // What a class does to its JVM must not reach another class.
            let changes_jvm = |&unit: &NodeId| {
                self.tree.descendants(unit).chain(self.tree.lineage(unit)).any(|node| self.flow.changes_jvm(node))
            };
            let tests = stages
                .iter_mut()
                .flat_map(|stage| stage.tests.extract_if(.., |unit| changes_jvm(unit)))
                .collect::<Vec<_>>();
            stages.push(Stage::new(Rung::Jvm, self.units(tests)));
        }
        if evidence.initializers.iter().any(|&class| self.flow.initializer_changes_jvm(class)) {
            stages.push(Stage::new(Rung::WholeSuite, self.tree.roots().collect()));
        } else if !self.tree.forks_per_class {
            stages.push(Stage::new(
                Rung::Jvm,
                self.units(evidence.infected.iter().copied().filter(|&node| self.flow.changes_jvm(node))),
            ));
        }
        if self.footprints.chooses_a_loader(self.mutants[mutant]) {
            // Only a new JVM has the tests in the system's loader, as the build does.
            let tests =
                stages.iter_mut().filter(|stage| stage.rung < Rung::Jvm).flat_map(|stage| stage.tests.drain(..));
            let stage = Stage::new(Rung::Jvm, self.units(tests));
            stages.insert(0, stage);
        }
        stages.retain(|stage| !stage.tests.is_empty());
        stages
    }

    /// Whether a new loader is cheap beside the slow ones of these tests. They run faster on its lean forms,
    /// and need not run again when the warm state turns out to be spoiled.
    fn outweigh_a_loader(&self, tests: &[NodeId]) -> bool {
        let slow = tests.iter().map(|&test| &self.tree.nodes[test]).filter(|test| test.is_slow());
        slow.map(|test| test.cost).sum::<Duration>() > self.warm_up_time() * 2
    }

    /// Of the tests that will run again in any case, drops those that do not fit in the budget.
    fn keep_within(&self, mut budget: Duration, tests: &mut Vec<NodeId>, runs_again: impl Fn(NodeId) -> bool) {
        tests.retain(|&test| {
            !runs_again(test)
                || budget.checked_sub(self.tree.nodes[test].cost + LAUNCH_COST).map(|left| budget = left).is_some()
        });
    }

    /// For a run-once mutant: all nodes that may read what the code built.
    fn readers(&self, mutant: usize) -> Vec<NodeId> {
        let evidence = &self.evidence[mutant];
        let traced: Option<Vec<&[NodeId]>> = spoiled_by(self.program, self.mutants[mutant], evidence)
            .map(|spoiled| self.dependents[&spoiled].as_deref())
            .collect();
        traced.filter(|_| !evidence.is_lazy).map_or_else(|| self.tree.roots().collect(), |traced| traced.concat())
    }

    fn with_readers(&self, mutant: usize, mut tests: Vec<NodeId>) -> Vec<NodeId> {
        let readers = self.units(self.readers(mutant));
        let chosen: BTreeSet<NodeId> = tests.iter().copied().collect();
        tests.extend(self.likeliest_first(mutant, readers).into_iter().filter(|unit| !chosen.contains(unit)));
        tests
    }

    /// The smallest runnable parts of the suite that hold these nodes, in the suite's order.
    fn units(&self, nodes: impl IntoIterator<Item = NodeId>) -> Vec<NodeId> {
        let tree = self.tree;
        let mut pending: Vec<NodeId> =
            nodes.into_iter().filter(|&node| tree.nodes[node].is_usable()).map(|node| tree.unit_of(node)).collect();
        let mut units = Vec::with_capacity(pending.len());
        while let Some(unit) = pending.pop() {
            match tree.nodes[unit].kind {
                NodeKind::Transparent => {
                    pending.extend(tree.nodes[unit].children.iter().filter(|&&child| tree.nodes[child].is_usable()));
                }
                _ => units.push(unit),
            }
        }
        launches::outermost(tree, units)
    }

    /// Slow tests last, and focal tests first. Then cheap tests, and those named after the mutant's class or method.
    fn likeliest_first(&self, mutant: usize, mut units: Vec<NodeId>) -> Vec<NodeId> {
        let class = &self.program.classes[self.mutants[mutant].class];
        let simple_name = selection::simple_name(&class.name);
        let method = String::from_utf8_lossy(class.file.methods[self.mutants[mutant].method].name);
        // Without its first letter, `parse` is found in `testParse`.
        let method = method.get(1..).filter(|_| units.len() <= MAX_NAMES_READ);
        let mut last_class = (usize::MAX, false);
        units.sort_by_cached_key(|&unit| {
            let (node, root) = (&self.tree.nodes[unit], self.tree.root_of(unit));
            if last_class.0 != root {
                last_class = (root, self.tree.class_of(unit).name.contains(simple_name));
            }
            let odds = if last_class.1 { 8 } else { 1 }
                * if method.is_some_and(|method| node.id.contains(method)) { 4 } else { 1 };
            (node.is_slow(), !self.is_focal(mutant, unit), (node.cost + LAUNCH_COST) / odds)
        });
        units
    }
}
