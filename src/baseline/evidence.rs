//! Reads the baseline's samples: who executed and infected each mutant.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::recording::{Pass, Sample};
use super::{Node, Probed};
use crate::jvm::protocol::NodeId;
use crate::mutate::Mutant;
use crate::project::Program;
use crate::weave::{Placement, Probe, Woven};

#[derive(Clone, Default)]
pub struct Evidence {
    pub reached_by: Vec<NodeId>,
    /// The nodes in which it would have changed something, or might have.
    pub infected: Vec<NodeId>,
    pub reached_by_initializer: bool,
    /// The nodes that set off those initialisers.
    pub triggers: Vec<NodeId>,
    /// The classes whose initialisers it infects.
    pub initializers: BTreeSet<usize>,
    /// It infects in code that a test ran only the first time.
    pub is_lazy: bool,
    /// The other nodes whose second run met it differently from their first, as warm runs then may.
    pub drifts_in: Vec<NodeId>,
}

/// How one node met one mutant.
#[derive(Default)]
struct Meeting {
    infects: bool,
    is_lazy: bool,
    drifts: bool,
}

/// Reads a mutant's counters out of samples.
struct Gauges<'a> {
    woven: &'a Woven,
    /// For each counter, the mutants whose visits it counts.
    visited: Vec<Vec<usize>>,
    /// For each mutant that changes only a result, its method's counter.
    result_of: Vec<Option<usize>>,
}

impl Gauges<'_> {
    fn reached_in(&self, sample: &Sample) -> impl Iterator<Item = usize> {
        sample.counts.iter().flat_map(|entry| &self.visited[entry.0 as usize]).copied()
    }

    fn read(&self, mutant: usize, sample: Option<&Sample>) -> (u32, u32) {
        let signal = self.woven.counters.signal(mutant);
        let placed = self.woven.placements[mutant].as_ref().zip(sample);
        placed.map_or((0, 0), |(placement, sample)| (sample.count(placement.gauge.reached), sample.count(signal)))
    }

    fn infected(&self, mutant: usize, (reached, signal): (u32, u32)) -> bool {
        self.woven.placements[mutant].as_ref().is_some_and(|placement| placement.gauge.probe.infected(reached, signal))
    }

    /// Whether the mutant changes only a result, and each caller in these samples dropped that.
    fn is_discarded<'s>(&self, mutant: usize, samples: impl IntoIterator<Item = &'s Sample>) -> bool {
        let drops_all = |method: usize, sample: &Sample| {
            let dropped = sample.count(self.woven.counters.discarded(method));
            // A call that another thread began earlier can return here.
            sample.count(method) == dropped && self.read(mutant, Some(sample)).0 <= dropped
        };
        self.result_of[mutant].is_some_and(|method| samples.into_iter().all(|sample| drops_all(method, sample)))
    }

    /// With each mutant that the node reached.
    fn of_node(&self, node: &Node) -> Vec<(usize, Meeting)> {
        let mut reached: Vec<usize> =
            node.samples.iter().flatten().flat_map(|sample| self.reached_in(sample)).collect();
        reached.sort_unstable();
        reached.dedup();
        let judge = |mutant: usize| {
            if self.is_discarded(mutant, node.samples.iter().flatten()) {
                return (mutant, Meeting::default());
            }
            let [first, second, third, alone] =
                [Pass::First, Pass::Second, Pass::Third, Pass::Alone].map(|pass| self.read(mutant, node.sample(pass)));
            // Randomness changes the counts from each run to the next; a cache only after the first.
            let is_lazy = first != second && second == third && self.infected(mutant, first);
            let infects = node.is_uneven || self.infected(mutant, first) || self.infected(mutant, alone);
            (mutant, Meeting { infects, is_lazy, drifts: first != second && !is_lazy })
        };
        reached.into_iter().map(judge).collect()
    }
}

impl Evidence {
    pub fn is_run_once(&self) -> bool {
        self.is_lazy || !self.initializers.is_empty()
    }

    pub fn gather(probed: &Probed, program: &Program, mutants: &[&Mutant], woven: &Woven) -> Vec<Self> {
        let visited = vec![Vec::new(); woven.counters.total()];
        let mut gauges = Gauges { woven, visited, result_of: vec![None; mutants.len()] };
        for (number, mutant) in mutants.iter().enumerate() {
            let Some(Placement { gauge, .. }) = woven.placements[number] else { continue };
            gauges.visited[gauge.reached].push(number);
            if gauge.probe == Probe::WhenResultDiffers && mutant.methods().len() == 1 {
                gauges.result_of[number] = Some(program.classes[mutant.class].first_method + mutant.method);
            }
        }
        let mut all = vec![Self::default(); mutants.len()];
        let by_node: Vec<_> = probed.baseline.tree.nodes.par_iter().map(|node| gauges.of_node(node)).collect();
        for (node, reached) in by_node.into_iter().enumerate() {
            for (mutant, Meeting { infects, is_lazy, drifts }) in reached {
                all[mutant].reached_by.push(node);
                all[mutant].infected.extend(infects.then_some(node));
                all[mutant].drifts_in.extend(drifts.then_some(node));
                all[mutant].is_lazy |= is_lazy;
            }
        }
        for initializer in &probed.initializers {
            for mutant in gauges.reached_in(&initializer.sample) {
                all[mutant].reached_by_initializer = true;
                all[mutant].triggers.extend(initializer.trigger);
                if gauges.infected(mutant, gauges.read(mutant, Some(&initializer.sample)))
                    && !gauges.is_discarded(mutant, [&initializer.sample])
                {
                    all[mutant].initializers.extend(program.find(initializer.class.as_bytes()));
                }
            }
        }
        all
    }
}
