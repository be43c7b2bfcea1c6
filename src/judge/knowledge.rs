//! What the lanes learn about the tests, and share. It changes how a verdict is reached, and what
//! that costs, but not the verdict.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::baseline::Tree;
use crate::jvm::protocol::{Launch, NodeId};
use crate::plan::{Rung, Stage};

const KILLERS_REMEMBERED: usize = 6;
const KILLERS_TRIED: usize = 4;

/// A method, or with `None` a whole class.
pub type Neighbourhood = (usize, Option<usize>);

/// Why a test that passed the baseline cannot be used after all.
#[derive(Clone, Copy, PartialEq)]
pub enum Defect {
    /// It fails now and then, so its kills mean nothing.
    Flaky,
    /// It has come to fail every time. Its earlier kills stand.
    Broken,
}

pub struct Knowledge<'a> {
    tree: &'a Tree,
    lowest_floor: Rung,
    learned: Mutex<Learned>,
}

#[derive(Default)]
struct Learned {
    /// The cheapest fresh rung on which a node passes unmutated, where that is not the first.
    floors: HashMap<NodeId, Rung>,
    /// The same, for a container that holds such a node.
    floors_below: HashMap<NodeId, Rung>,
    /// Containers that fail in a new loader unless all their tests run, which warm state may hide.
    whole_when_fresh: HashSet<NodeId>,
    set_aside: BTreeMap<NodeId, (Defect, String)>,
    /// Nodes that cannot be selected, and run with their parent.
    unselectable: HashSet<NodeId>,
    /// How often these launches have passed unmutated.
    passes: HashMap<(Rung, Vec<Launch>), usize>,
    /// The latest first.
    killers: HashMap<Neighbourhood, Vec<NodeId>>,
}

impl<'a> Knowledge<'a> {
    pub fn new(tree: &'a Tree, needs_application_loader: bool) -> Self {
        Self {
            tree,
            lowest_floor: if needs_application_loader { Rung::Jvm } else { Rung::Loader },
            learned: Mutex::default(),
        }
    }

    fn learned(&self) -> MutexGuard<'_, Learned> {
        self.learned.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Drops the tests that are set aside, and splits the others by the rung that they need. The second value is
    /// whether the warm ones need the application class loader.
    pub fn admit(&self, stage: Stage) -> (Vec<Stage>, bool) {
        let learned = self.learned();
        if learned.floors.is_empty()
            && learned.set_aside.is_empty()
            && learned.unselectable.is_empty()
            && self.lowest_floor == Rung::Loader
        {
            return (vec![stage], false);
        }
        let mut by_rung: BTreeMap<Rung, Vec<NodeId>> = BTreeMap::new();
        let mut needs_application = false;
        for test in stage
            .tests
            .into_iter()
            .filter(|&test| !self.tree.lineage(test).any(|node| learned.set_aside.contains_key(&node)))
        {
            let test = self.tree.lineage(test).find(|node| !learned.unselectable.contains(node)).unwrap_or(test);
            let floor = self
                .tree
                .lineage(test)
                .filter_map(|node| learned.floors.get(&node))
                .chain(learned.floors_below.get(&test))
                .fold(self.lowest_floor, |a, &b| a.max(b));
            // What fails only in a new loader can still run warm in the first one.
            let stays_warm = stage.rung == Rung::Warm && matches!(floor, Rung::Loader | Rung::Jvm);
            needs_application |= stays_warm && floor == Rung::Jvm;
            let is_whole = self.tree.lineage(test).any(|node| learned.whole_when_fresh.contains(&node));
            let floor = if is_whole { floor.max(Rung::LoaderInOrder) } else { floor };
            by_rung.entry(if stays_warm { Rung::Warm } else { stage.rung.max(floor) }).or_default().push(test);
        }
        (by_rung.into_iter().map(|(rung, tests)| Stage { rung, tests, ..stage }).collect(), needs_application)
    }

    /// `node` fails on this rung without a mutant, every time.
    pub fn fails_on(&self, rung: Rung, node: NodeId, failure: String) {
        let (node, floor) = match rung {
            Rung::Warm | Rung::Loader => (self.tree.unit_of(node), Rung::LoaderInOrder),
            Rung::LoaderInOrder => (self.tree.root_of(node), Rung::Jvm),
            Rung::Jvm => (self.tree.root_of(node), Rung::WholeSuite),
            Rung::WholeSuite => return self.set_aside(node, Defect::Broken, failure),
        };
        let learned = &mut *self.learned();
        let raise = |floors: &mut HashMap<NodeId, Rung>, node| {
            let known = floors.entry(node).or_insert(floor);
            *known = floor.max(*known);
        };
        raise(&mut learned.floors, node);
        self.tree.lineage(node).for_each(|container| raise(&mut learned.floors_below, container));
    }

    /// `test` ran alone in a new loader, and `node` failed without a mutant: the test, or a container of it.
    pub fn fails_alone(&self, test: NodeId, node: NodeId, failure: String) {
        self.fails_on(Rung::Loader, test, failure);
        if node != test && self.tree.holds(node, test) {
            self.learned().whole_when_fresh.insert(node);
        }
    }

    pub fn set_aside(&self, node: NodeId, defect: Defect, failure: String) {
        self.learned().set_aside.entry(node).or_insert((defect, failure));
    }

    pub fn is_flaky(&self, node: NodeId) -> bool {
        let learned = self.learned();
        self.tree.lineage(node).any(|node| matches!(learned.set_aside.get(&node), Some((Defect::Flaky, _))))
    }

    /// Whether its class has turned out to need a new JVM, so that a failure in a new loader may be the loader's doing.
    pub fn fails_in_loaders(&self, node: NodeId) -> bool {
        self.learned().floors.get(&self.tree.root_of(node)).is_some_and(|&floor| floor >= Rung::Jvm)
    }

    /// A broken test that these tests hold, or lie in.
    pub fn broken_among(&self, tests: &[NodeId]) -> Option<NodeId> {
        let learned = self.learned();
        let mut broken =
            learned.set_aside.iter().filter(|(_, (defect, _))| *defect == Defect::Broken).map(|(&node, _)| node);
        broken.find(|&broken| tests.iter().any(|&test| self.tree.holds(test, broken) || self.tree.holds(broken, test)))
    }

    /// The nodes that are set aside, and all below them.
    pub fn masked(&self) -> Vec<NodeId> {
        self.learned().set_aside.keys().flat_map(|&node| self.tree.descendants(node)).collect()
    }

    /// Each node that was set aside, and why.
    pub fn take_set_aside(&self) -> Vec<(NodeId, String)> {
        let explain = |(node, (defect, failure))| match defect {
            Defect::Flaky => (node, format!("flaky: {failure}")),
            Defect::Broken => (node, format!("passed at first, and now fails every time: {failure}")),
        };
        std::mem::take(&mut self.learned().set_aside).into_iter().map(explain).collect()
    }

    pub fn cannot_select(&self, nodes: &[NodeId]) {
        self.learned().unselectable.extend(nodes);
    }

    pub fn passes(&self, rung: Rung, launches: &[Launch]) -> usize {
        self.learned().passes.get(&(rung, launches.to_vec())).copied().unwrap_or_default()
    }

    pub fn passed(&self, rung: Rung, launches: &[Launch]) {
        *self.learned().passes.entry((rung, launches.to_vec())).or_default() += 1;
    }

    pub fn killed(&self, (class, method): Neighbourhood, killer: NodeId) {
        if self.tree.nodes[killer].is_slow() {
            return;
        }
        let mut learned = self.learned();
        for neighbourhood in [(class, method), (class, None)] {
            let killers = learned.killers.entry(neighbourhood).or_default();
            killers.retain(|&known| known != killer);
            killers.insert(0, killer);
            killers.truncate(KILLERS_REMEMBERED);
        }
    }

    /// Moves to the front the tests that killed neighbours, as far as they are among `tests`.
    pub fn prefer_killers(&self, (class, method): Neighbourhood, tests: &mut Vec<NodeId>) {
        let known: Vec<NodeId> = {
            let learned = self.learned();
            [(class, method), (class, None)]
                .iter()
                .filter_map(|neighbourhood| learned.killers.get(neighbourhood))
                .flatten()
                .copied()
                .collect()
        };
        let mut first = Vec::new();
        for killer in known {
            if first.len() < KILLERS_TRIED
                && !first.contains(&killer)
                && self.tree.lineage(killer).any(|node| tests.contains(&node))
            {
                first.push(killer);
            }
        }
        tests.retain(|test| !first.contains(test));
        tests.splice(..0, first);
    }
}
