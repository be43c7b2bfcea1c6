//! The cache once the baseline is known: it recalls verdicts, hears of new ones, and saves.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::Mutex;

use anyhow::Result;
use rayon::prelude::*;

use super::facts::{Fact, hash_of};
use super::verdicts::Witnesses;
use super::{Cache, Kept, KeptClass, Whole, locked};
use crate::baseline::{Pass, Usage};
use crate::judge::{Case, Judged, Verdict};
use crate::outcome::Status;

pub struct Memory<'a> {
    cache: &'a Cache<'a>,
    case: &'a Case<'a>,
    usage: Usage,
    /// For each test class in the tree.
    grounds: Vec<Vec<Fact>>,
    witnesses: Witnesses,
    /// For each mutant that was judged: what ran only with it on.
    strays: Mutex<HashMap<usize, Vec<Fact>>>,
    /// What no test runs unmutated. Under one mutant, it may have built state that others met.
    unexplored: Mutex<BTreeSet<Fact>>,
}

impl<'a> Memory<'a> {
    pub fn new(cache: &'a Cache<'a>, case: &'a Case<'a>, usage: Usage) -> Self {
        let tree = case.planner.tree;
        let grounds_of = |(class, methods): (&crate::baseline::TestClass, &BTreeSet<usize>)| {
            let facts = methods.difference(&usage.shared).map(|&method| cache.facts.of_method[method]);
            facts.chain(cache.shape_of(&class.name)).collect::<BTreeSet<Fact>>().into_iter().collect()
        };
        let grounds: Vec<Vec<Fact>> = tree.classes.par_iter().zip(&usage.methods).map(grounds_of).collect();
        let witnesses = Witnesses::new(tree, &usage, &grounds, cache.program.method_count);
        Self { cache, case, usage, grounds, witnesses, strays: Mutex::default(), unexplored: Mutex::default() }
    }

    fn key(&self, mutant: usize) -> u64 {
        let facts = &self.cache.facts;
        let methods = self.case.mutants[mutant].methods().into_iter();
        let methods: Vec<Fact> = methods
            .map(|(class, method)| facts.of_method[self.cache.program.classes[class].first_method + method])
            .collect();
        hash_of((facts.names[self.case.woven.counters.reached(mutant)], methods))
    }

    pub fn recall(&self, mutant: usize) -> Option<Verdict> {
        self.witnesses.recall(self.case, mutant, self.cache.kept.verdicts.get(&self.key(mutant))?, &self.cache.facts)
    }

    /// `executed` are the methods that ran while it was judged; `None` if a JVM died before it could tell.
    pub fn judged(&self, mutant: usize, verdict: &Verdict, executed: Option<&BTreeSet<usize>>) {
        let facts = &self.cache.facts;
        let mut strays = Vec::from_iter(executed.is_none().then_some(facts.everything));
        if let Some(executed) = executed.filter(|executed| !executed.is_empty()) {
            let classes = Witnesses::of(self.case, mutant, verdict);
            let mut has_initialized = false;
            for &method in executed.difference(&self.usage.shared) {
                match self.witnesses.depend_on(&classes, method) {
                    Some(true) => {}
                    Some(false) => strays.push(facts.of_method[method]),
                    None => {
                        has_initialized |= facts.initializers.contains(&method);
                        locked(&self.unexplored).insert(facts.of_method[method]);
                    }
                }
            }
            if has_initialized {
                locked(&self.unexplored).extend(executed.iter().map(|&method| facts.of_method[method]));
            }
        }
        locked(&self.strays).insert(mutant, strays);
    }

    /// Every worker must have ended, so that all that they read is known.
    pub fn save(self, candidates: &[String], judged: &Judged) -> Result<()> {
        let (cache, tree) = (self.cache, self.case.planner.tree);
        let strays = std::mem::take(&mut *locked(&self.strays));
        let flaky: BTreeSet<usize> = judged.set_aside.iter().map(|(node, _)| tree.class_index(*node)).collect();
        let keep = |(mutant, strays): (usize, Vec<Fact>)| {
            let verdict = judged.verdicts[mutant]
                .as_ref()
                .filter(|verdict| verdict.status.is_detected() || verdict.status == Status::Survived)?;
            Some((
                self.key(mutant),
                self.witnesses.keep(self.case, mutant, verdict, strays, &flaky).filter(|_| !verdict.is_by_clock)?,
            ))
        };
        let verdicts: Vec<_> = strays.into_par_iter().filter_map(keep).collect();
        if verdicts.is_empty() && flaky.is_empty() && locked(&cache.transcripts).is_empty() {
            return Ok(());
        }
        let permits = &self.case.baseline.permits;
        let may_change = |path: &Path| {
            permits
                .files
                .iter()
                .chain(&permits.trees)
                .any(|own| path.canonicalize().is_ok_and(|path| path.starts_with(own)))
        };
        let is_edited = |path: &Path, modified| modified > cache.opened && !may_change(path);
        let Some((inputs, scans)) = cache.world.inputs(self.case.launcher.take_readings(), cache.program, is_edited)
        else {
            return Ok(());
        };

        let mut shared = std::mem::take(&mut *locked(&self.unexplored));
        shared.extend(self.usage.shared.iter().map(|&method| cache.facts.of_method[method]));
        let sees_all = scans || cache.world.has_own_jars();
        let shapes = cache.program.classes.iter().zip(&cache.facts.of_class);
        shared.extend(shapes.filter(|(class, _)| sees_all || class.name.ends_with("-info")).map(|(_, shape)| shape));
        shared.extend(sees_all.then_some(cache.facts.class_names));
        let classes = self.classes(candidates, &flaky);
        let current: BTreeSet<u64> =
            (0..self.case.mutants.len()).into_par_iter().map(|mutant| self.key(mutant)).collect();
        cache.store.write(|latest| {
            // Another run, such as another shard, may have saved meanwhile.
            let mut kept =
                Kept { classes, whole: Whole::of(tree, &self.usage, &cache.facts), ..cache.if_valid(latest) };
            kept.inputs.extend(cache.kept.inputs.clone().into_iter().chain(inputs));
            kept.shared.extend(cache.kept.shared.iter().chain(&shared));
            kept.verdicts.extend(verdicts);
            kept.verdicts.retain(|key, _| current.contains(key));
            kept
        })
    }

    /// A class with a test that is set aside runs every time, since the cause may lie outside.
    fn classes(&self, candidates: &[String], flaky: &BTreeSet<usize>) -> BTreeMap<String, KeptClass> {
        let (cache, tree) = (self.cache, self.case.planner.tree);
        let mut transcripts = locked(&cache.transcripts);
        let with_transcript = |name: &String| {
            let transcript =
                transcripts.remove(name).or_else(|| Some(cache.kept.classes.get(name)?.transcript.clone()))?;
            let grounds = cache.shape_of(name).into_iter().collect();
            Some((name.clone(), KeptClass { transcript, grounds, writers: BTreeSet::new() }))
        };
        let mut classes: BTreeMap<String, KeptClass> =
            candidates.iter().filter(|name| !tree.has_crashed(name)).filter_map(with_transcript).collect();
        for (index, class) in tree.classes.iter().enumerate() {
            let Some(kept) = classes.get_mut(&class.name) else { continue };
            kept.grounds.extend(&self.grounds[index]);
            kept.writers.extend(self.usage.writers[index].iter().map(|&writer| tree.classes[writer].name.clone()));
            let is_red = tree.nodes[class.nodes.clone()].iter().any(|node| !node.is_usable());
            if is_red || flaky.contains(&index) || !kept.transcript.has(Pass::Second) {
                classes.remove(&class.name);
            }
        }
        classes
    }
}

impl Cache<'_> {
    fn shape_of(&self, class: &str) -> Option<Fact> {
        Some(self.facts.of_class[self.program.find(class.replace('.', "/").as_bytes())?])
    }
}
