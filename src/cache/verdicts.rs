//! A verdict holds while its mutant, the tests that decided it, and all that ran with the mutant on are the same.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::facts::{Fact, Facts, hash_of};
use crate::baseline::{Tree, Usage};
use crate::judge::{Case, Settings, Verdict};
use crate::jvm::protocol::NodeId;
use crate::outcome::Status;
use crate::plan::Rung;

/// A node, by its class's fingerprint and its place in the class.
type NodeName = (u64, usize);

#[derive(Clone, Serialize, Deserialize)]
pub struct KeptVerdict {
    /// A hash of the test classes that decided it.
    grounds: u64,
    /// What ran only with the mutant on.
    strays: Vec<Fact>,
    status: Status,
    reason: Option<String>,
    rung: Option<Rung>,
    tests_run: usize,
    by_accident: bool,
    is_by_loader: bool,
    /// As JSON, since its layout needs a format that describes itself.
    explanation: String,
    killer: Option<NodeName>,
    killers: Vec<NodeName>,
    untried: Vec<NodeName>,
}

/// The test classes of one baseline.
pub struct Witnesses {
    /// For each, a hash of its tests and all that they depend on.
    fingerprints: Vec<u64>,
    by_fingerprint: HashMap<u64, usize>,
    /// For each method, the classes that depend on it.
    dependents: Vec<Vec<usize>>,
}

impl Witnesses {
    pub fn new(tree: &Tree, usage: &Usage, grounds: &[Vec<Fact>], method_count: usize) -> Self {
        let fingerprint = |(class, grounds): (&crate::baseline::TestClass, &Vec<Fact>)| {
            let nodes = tree.nodes[class.nodes.clone()]
                .iter()
                .map(|node| (&node.id, node.kind as u8, node.health.clone() as u8));
            hash_of((&class.name, class.driver, &class.skipped, grounds, nodes.collect::<Vec<_>>()))
        };
        let fingerprints: Vec<u64> = tree.classes.iter().zip(grounds).map(fingerprint).collect();
        let mut dependents = vec![Vec::new(); method_count];
        for (class, methods) in usage.methods.iter().enumerate() {
            methods.iter().for_each(|&method| dependents[method].push(class));
        }
        Self { by_fingerprint: fingerprints.iter().copied().zip(0..).collect(), fingerprints, dependents }
    }

    /// The test classes whose change could change the verdict. A new test that covers a survivor is one of them.
    pub fn of(case: &Case, mutant: usize, verdict: &Verdict) -> BTreeSet<usize> {
        let (planner, tree) = (case.planner, case.planner.tree);
        let mut nodes: Vec<NodeId> = verdict.killer.into_iter().chain(verdict.killers.iter().copied()).collect();
        let stands_alone = |killer: NodeId| {
            verdict.rung == Some(Rung::Warm)
                && !verdict.by_accident
                && planner.company(mutant, tree.unit_of(killer)).is_none()
        };
        if case.settings.wants_every_killer || !verdict.killer.is_some_and(stands_alone) {
            nodes.extend(
                planner.covering(mutant).chain(planner.stages(mutant).into_iter().flat_map(|stage| stage.tests)),
            );
            nodes.extend(
                verdict.killer.and_then(|killer| planner.company(mutant, tree.unit_of(killer))).unwrap_or_default(),
            );
            nodes.extend(tree.roots().filter(|_| verdict.rung == Some(Rung::WholeSuite)));
        }
        nodes.into_iter().map(|node| tree.class_index(node)).collect()
    }

    /// Whether these classes depend on the method anyway. `None` if no test does.
    pub fn depend_on(&self, classes: &BTreeSet<usize>, method: usize) -> Option<bool> {
        let dependents = &self.dependents[method];
        (!dependents.is_empty()).then(|| dependents.iter().any(|class| classes.contains(class)))
    }

    fn grounds(&self, case: &Case, mutant: usize, classes: &BTreeSet<usize>) -> u64 {
        let fingerprints: Vec<u64> = classes.iter().map(|&class| self.fingerprints[class]).collect();
        let Settings { selection, wants_every_killer, timeout, explain_for, .. } = case.settings;
        hash_of((
            fingerprints,
            case.planner.run_once_in(mutant),
            selection as u8,
            wants_every_killer,
            timeout,
            explain_for,
        ))
    }

    /// `None` if one of the `flaky` classes had a part in it.
    pub fn keep(
        &self,
        case: &Case,
        mutant: usize,
        verdict: &Verdict,
        strays: Vec<Fact>,
        flaky: &BTreeSet<usize>,
    ) -> Option<KeptVerdict> {
        let tree = case.planner.tree;
        let classes = Some(Self::of(case, mutant, verdict)).filter(|classes| classes.is_disjoint(flaky))?;
        let name = |&node: &NodeId| (self.fingerprints[tree.class_index(node)], node - tree.root_of(node));
        Some(KeptVerdict {
            grounds: self.grounds(case, mutant, &classes),
            strays,
            status: verdict.status,
            reason: verdict.reason.clone(),
            rung: verdict.rung,
            tests_run: verdict.tests_run,
            by_accident: verdict.by_accident,
            is_by_loader: verdict.is_by_loader,
            explanation: serde_json::to_string(&verdict.explanation).ok()?,
            killer: verdict.killer.as_ref().map(name),
            killers: verdict.killers.iter().map(name).collect(),
            untried: verdict.untried.iter().map(name).collect(),
        })
    }

    /// `None` unless it still holds.
    pub fn recall(&self, case: &Case, mutant: usize, kept: &KeptVerdict, facts: &Facts) -> Option<Verdict> {
        let node = |(class, place): &NodeName| {
            Some(case.planner.tree.classes[*self.by_fingerprint.get(class)?].nodes.start + place)
        };
        let nodes = |names: &[NodeName]| names.iter().map(node).collect::<Option<Vec<_>>>();
        let verdict = Verdict {
            killer: nodes(kept.killer.as_slice())?.pop(),
            tests_run: kept.tests_run,
            rung: kept.rung,
            time: Duration::ZERO,
            explanation: serde_json::from_str(&kept.explanation).ok()?,
            by_accident: kept.by_accident,
            is_by_loader: kept.is_by_loader,
            killers: nodes(&kept.killers)?,
            untried: nodes(&kept.untried)?,
            is_reused: true,
            ..Verdict::new(kept.status, kept.reason.clone())
        };
        let holds =
            facts.hold(&kept.strays) && kept.grounds == self.grounds(case, mutant, &Self::of(case, mutant, &verdict));
        holds.then_some(verdict)
    }
}
