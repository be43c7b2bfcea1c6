//! Reuses a test class's baseline and a mutant's verdict while nothing that they rest on has changed.
//! When in doubt, it forgets: a stale verdict is a wrong verdict. `docs/cache.md` has the rules.

mod declarations;
mod facts;
mod memory;
mod store;
mod transcript;
mod verdicts;
mod world;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::baseline::{Health, Pass, Replayed, Tree, Usage};
use crate::jvm::JavaHome;
use crate::jvm::protocol::Recording;
use crate::mutate::Mutant;
use crate::project::{Program, Project};
use crate::weave::Woven;
use facts::{CounterName, Fact, Facts};
pub use memory::Memory;
use store::Store;
use transcript::Transcript;
use verdicts::KeptVerdict;
use world::{Inputs, World};

/// One file's contents.
#[derive(Default, Serialize, Deserialize)]
struct Kept {
    /// All else is void once one of these two has changed.
    inputs: Inputs,
    shared: BTreeSet<Fact>,
    /// What a baseline of only some classes must come out with.
    whole: Whole,
    classes: BTreeMap<String, KeptClass>,
    verdicts: HashMap<u64, KeptVerdict>,
}

#[derive(Default, Serialize, Deserialize)]
struct Whole {
    run_once: BTreeSet<CounterName>,
    changed_state: BTreeSet<String>,
    /// The tests that failed, each with whether it passes in a JVM of its own.
    failures: BTreeSet<(String, bool)>,
}

#[derive(Clone, Serialize, Deserialize)]
struct KeptClass {
    transcript: Transcript,
    grounds: Vec<Fact>,
    /// The classes that change static state that it touches.
    writers: BTreeSet<String>,
}

pub struct Cache<'a> {
    program: &'a Program<'a>,
    world: World<'a>,
    facts: Facts,
    store: Store,
    kept: Kept,
    opened: SystemTime,
    /// By the name of the class.
    transcripts: Mutex<HashMap<String, Transcript>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Whole {
    fn of(tree: &Tree, usage: &Usage, facts: &Facts) -> Self {
        let failing = (0..tree.nodes.len()).filter(|&node| tree.nodes[node].health != Health::Sound);
        let failures = failing.map(|node| (tree.name(node), tree.nodes[node].health == Health::FreshOnly));
        Self {
            run_once: usage.run_once.iter().map(|&counter| facts.names[counter]).collect(),
            changed_state: usage.changed_state.clone(),
            failures: failures.chain(tree.set_aside().map(|(name, _)| (name, false))).collect(),
        }
    }
}

impl<'a> Cache<'a> {
    pub fn open(
        folder: &Path,
        project: &'a Project,
        java: &'a JavaHome,
        program: &'a Program<'a>,
        mutants: &[&Mutant],
        woven: &Woven,
        max_memory: Option<u64>,
    ) -> Result<Self> {
        let (opened, world) = (SystemTime::now(), World::new(project, java));
        let read = || world.key(max_memory).map(|key| Store::new(folder, key)).map(|store| (store.read(), store));
        let (read, facts) = rayon::join(read, || Facts::of(program, mutants, woven));
        let (kept, store) = read?;
        let mut cache =
            Self { program, world, facts: facts?, store, kept: Kept::default(), opened, transcripts: Mutex::default() };
        cache.kept = cache.if_valid(kept);
        Ok(cache)
    }

    fn if_valid(&self, kept: Option<Kept>) -> Kept {
        kept.filter(|kept| self.facts.hold(&kept.shared) && self.world.is_unchanged(&kept.inputs)).unwrap_or_default()
    }

    /// The recordings of the candidates that need not run again.
    pub fn replay(&self, candidates: &[String]) -> Replayed {
        let replay = |(index, name): (usize, &String)| {
            let kept = self.kept.classes.get(name).filter(|kept| self.facts.hold(&kept.grounds))?;
            Some((index, kept.transcript.replay(&self.facts, &self.world)?))
        };
        let mut replayed: Replayed = candidates.par_iter().enumerate().filter_map(replay).collect();
        // Which tests spoil the state for one that passes alone is not known.
        if replayed.len() < candidates.len() && self.kept.whole.failures.iter().any(|failure| failure.1) {
            return Replayed::new();
        }
        // A class that runs takes along those that prepare state for it, and a new one may need any of them.
        let all_writers: BTreeSet<String> =
            self.kept.classes.values().flat_map(|kept| &kept.writers).cloned().collect();
        let mut pending: Vec<usize> = (0..candidates.len()).filter(|index| !replayed.contains_key(index)).collect();
        let places: HashMap<&String, usize> = candidates.iter().zip(0..).collect();
        while let Some(index) = pending.pop() {
            let writers = self.kept.classes.get(&candidates[index]).map_or(&all_writers, |kept| &kept.writers);
            pending.extend(
                writers.iter().filter_map(|name| places.get(name)).filter(|place| replayed.remove(place).is_some()),
            );
        }
        replayed
    }

    pub fn note(&self, class: &str, pass: Pass, sent: &[u8], recording: &Recording) {
        locked(&self.transcripts).entry(class.to_owned()).or_default().add(
            pass,
            sent,
            recording,
            &self.facts,
            &self.world,
        );
    }

    /// Whether a baseline that was partly replayed is as good as a whole one. It is not if a test fails without
    /// the others, if state is shared in a new way, or if code that ran once has lost the test that ran it.
    pub fn vouches_for(&self, tree: &Tree, usage: &Usage) -> bool {
        let (before, now) = (&self.kept.whole, Whole::of(tree, usage, &self.facts));
        let transcripts = locked(&self.transcripts);
        let has_run = |class: usize| transcripts.contains_key(&tree.classes[class].name);
        let names: BTreeSet<&String> = tree.classes.iter().map(|class| &class.name).collect();
        let mut ran = (0..tree.classes.len()).filter(|&class| has_run(class));
        now.failures.is_subset(&before.failures)
            && now.changed_state.is_subset(&before.changed_state)
            && now.run_once.is_superset(&before.run_once)
            && ran.all(|class| usage.writers[class].iter().copied().all(has_run))
            && self.kept.classes.values().flat_map(|kept| &kept.writers).all(|name| names.contains(name))
    }
}
