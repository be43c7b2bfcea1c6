//! One lane's workers and the states in them. Gives each trial the state that it asks for, and
//! replaces whatever is no longer fit.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};

use crate::baseline::{Baseline, Tree};
use crate::exit::Exit;
use crate::jvm::protocol::{Ending, Launch, Limits, NodeDescription, NodeId, Request, Sightings, Slot, TrialReport};
use crate::jvm::{LAST_FORM, Launcher, Worker};
use crate::plan::Rung;
use crate::project::Program;
use crate::weave::Soloist;

/// Frameworks keep spent loaders alive, so a JVM gets only so many.
const MAX_LOADERS: usize = 1000;
const LOADERS_PER_MEMORY_CHECK: usize = 16;

/// What all lanes share.
pub struct Workshop<'a> {
    launcher: &'a Launcher<'a>,
    baseline: &'a Baseline,
    default_form: usize,
    /// `None` if the classes have no lean forms.
    soloist: Option<Soloist<'a>>,
    red: Vec<NodeId>,
    /// Tests that are set aside, and that a mutant has made exit or block. They no longer run.
    skipped: Mutex<Vec<NodeId>>,
}

#[derive(Clone, Copy)]
pub struct Switch<'a> {
    pub number: usize,
    pub program: &'a Program<'a>,
    /// Each class that it changes, with the form that holds the change.
    pub forms: &'a [(usize, usize)],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    Warm,
    /// Warm, for tests that pass only in the application class loader.
    WarmApplication,
    NewLoader,
    /// The loader of the last trial in [`Place::NewLoader`], if that has the mutant's switch; or else a new one.
    SameLoader,
    NewJvm,
}

impl Place {
    pub fn of(rung: Rung, needs_application: bool) -> Self {
        match rung {
            Rung::Warm if needs_application => Self::WarmApplication,
            Rung::Warm => Self::Warm,
            Rung::Loader | Rung::LoaderInOrder => Self::NewLoader,
            Rung::Jvm | Rung::WholeSuite => Self::NewJvm,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub place: Place,
    pub mutant: Option<Switch<'a>>,
    pub limits: Limits,
    pub launches: &'a [Launch],
    /// Tests whose failure does not count, beside those that the baseline set aside.
    pub set_aside: &'a [NodeId],
    /// Tests that count, but whose failure does not end this trial.
    pub may_fail: &'a [NodeId],
}

/// A worker, with what it has been told.
struct Jvm {
    worker: Worker,
    /// Each class's root, with how many of its tests were skipped when it was described.
    described: HashSet<(NodeId, usize)>,
    forms: HashMap<usize, usize>,
    /// `None` once the warm state is spoiled.
    warm: Option<Slot>,
    /// The one mutant that the fresh loader has a switch for. An unmutated trial keeps the last, to be switched on again.
    fresh_mutant: Option<usize>,
    loaders: usize,
}

pub struct Bench<'a> {
    workshop: &'a Workshop<'a>,
    main: Option<Jvm>,
    /// Started ahead of need, and never used.
    spare: Option<Worker>,
    /// Changes whenever the warm state is replaced.
    pub warm_generation: usize,
    /// The methods that have run since this was last taken; `None` if a JVM died before it could tell.
    executed: Option<BTreeSet<usize>>,
}

impl<'a> Workshop<'a> {
    pub fn new(
        launcher: &'a Launcher<'a>,
        baseline: &'a Baseline,
        default_form: usize,
        soloist: Option<Soloist<'a>>,
    ) -> Self {
        let red = (0..baseline.tree.nodes.len()).filter(|&node| !baseline.tree.nodes[node].is_usable()).collect();
        Self { launcher, baseline, default_form, soloist, red, skipped: Mutex::default() }
    }

    /// What fresh state loads in place of the lean forms.
    fn own_classes(&self, mutant: Option<usize>) -> Result<Vec<(&'a str, Vec<u8>)>> {
        self.soloist.as_ref().zip(mutant).map_or(Ok(Vec::new()), |(soloist, mutant)| soloist.classes(mutant))
    }

    fn skipped(&self) -> MutexGuard<'_, Vec<NodeId>> {
        self.skipped.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<'a> Bench<'a> {
    pub fn new(workshop: &'a Workshop<'a>, started: Option<Worker>) -> Self {
        Self {
            workshop,
            main: started.map(|worker| Jvm::new(workshop, worker)),
            spare: None,
            warm_generation: 0,
            executed: Some(BTreeSet::new()),
        }
    }

    /// Takes over the baseline's JVM, swapping all its probes for switches in one go.
    pub fn adopting_baseline(workshop: &'a Workshop<'a>, mut worker: Worker, mutated_classes: &[&str]) -> Self {
        worker.send(&Request::Swap { classes: mutated_classes, form: workshop.default_form });
        Self::new(workshop, Some(worker))
    }

    pub fn take_executed(&mut self) -> Option<BTreeSet<usize>> {
        self.executed.replace(BTreeSet::new())
    }

    pub fn spoil_warm_state(&mut self) {
        self.main.iter_mut().for_each(|jvm| jvm.warm = None);
        self.warm_generation += 1;
    }

    pub fn retire(&mut self) {
        self.main = None;
        self.warm_generation += 1;
    }

    /// Whether it has a JVM whose warm state is ready for use.
    pub fn is_warm(&self) -> bool {
        self.main.as_ref().is_some_and(|jvm| jvm.warm.is_some())
    }

    /// Sends a request that gets no reply, to the JVM that the next warm trial runs in.
    pub fn tell(&mut self, request: &Request) -> Result<()> {
        let jvm = self.take_main()?;
        self.main.insert(jvm).worker.send(request);
        Ok(())
    }

    /// `None` if the JVM that saw them is gone.
    pub fn sightings(&mut self) -> Result<Option<Sightings>> {
        let Some(jvm) = &mut self.main else { return Ok(None) };
        Ok(jvm.worker.ask(&Request::Collect, Sightings::decode, &|| true)?.ok())
    }

    pub fn run(&mut self, trial: Trial) -> Result<TrialReport> {
        let mut obstacles = Vec::new();
        loop {
            let report = self.run_or_retry(trial)?;
            self.executed.take_if(|_| report.setback.as_ref().is_some_and(|setback| setback.ending == Ending::Died));
            self.executed.iter_mut().for_each(|executed| executed.extend(&report.executed));
            let node = report.setback.as_ref().map(|setback| setback.node);
            let Some(node) = node.filter(|node| self.workshop.red.contains(node) || trial.set_aside.contains(node))
            else {
                return Ok(report);
            };
            ensure!(
                !obstacles.contains(&node),
                "{} is set aside, but stops the tests around it",
                self.workshop.baseline.tree.name(node)
            );
            obstacles.push(node);
            self.workshop.skipped().push(node);
        }
    }

    /// An earlier mutant may have broken the JVM, so a failure of ours gets one new start.
    fn run_or_retry(&mut self, trial: Trial) -> Result<TrialReport> {
        match self.run_once(trial) {
            Err(error) if Exit::of(&error) == Exit::Internal => self.run_once(trial),
            result => result,
        }
    }

    fn run_once(&mut self, trial: Trial) -> Result<TrialReport> {
        if trial.place == Place::NewJvm {
            return self.jvm_for_one_trial(trial)?.run(self.workshop, trial, Slot::Application, false);
        }
        if trial.place == Place::WarmApplication
            && self.main.as_ref().is_some_and(|jvm| jvm.warm != Some(Slot::Application))
        {
            self.retire();
        }
        let mut jvm = self.take_main()?;
        let (slot, renew) = match trial.place {
            Place::Warm | Place::WarmApplication => (jvm.warm.unwrap_or(Slot::Warm), jvm.warm.is_none()),
            Place::NewLoader | Place::SameLoader | Place::NewJvm => (Slot::Fresh, jvm.claim_fresh_loader(trial)),
        };
        jvm.warm = jvm.warm.or(Some(slot).filter(|&slot| slot == Slot::Warm));
        jvm.loaders += usize::from(renew);
        let report = jvm.run(self.workshop, trial, slot, renew);

        let ran_out_of_memory = |report: &TrialReport| {
            report.setback.as_ref().is_some_and(|setback| setback.message.contains("OutOfMemoryError"))
        };
        let is_worn = jvm.loaders >= MAX_LOADERS
            || renew && jvm.loaders % LOADERS_PER_MEMORY_CHECK == 0 && jvm.worker.is_bloated();
        if jvm.worker.is_fit && !is_worn && report.as_ref().is_ok_and(|report| !ran_out_of_memory(report)) {
            self.main = Some(jvm);
        } else {
            self.retire();
        }
        report
    }

    /// The JVM that warm trials and loaders use.
    fn take_main(&mut self) -> Result<Jvm> {
        let start = || Ok(Jvm::new(self.workshop, self.workshop.launcher.start(self.workshop.default_form)?));
        self.main.take().map_or_else(start, Ok)
    }

    /// One new JVM tends to be followed by another.
    fn jvm_for_one_trial(&mut self, trial: Trial) -> Result<Jvm> {
        let Workshop { launcher, soloist, default_form, .. } = self.workshop;
        let start = || launcher.start(if soloist.is_some() { LAST_FORM } else { *default_form });
        let mut worker = self.spare.take().map_or_else(start, Ok)?;
        self.spare = Some(start()?);
        let own_classes = self.workshop.own_classes(trial.mutant.map(|switch| switch.number))?;
        if !own_classes.is_empty() {
            worker.send(&Request::Define(&own_classes));
        }
        Ok(Jvm::new(self.workshop, worker))
    }
}

impl Jvm {
    fn new(workshop: &Workshop, mut worker: Worker) -> Self {
        worker.send(&Request::Permit(&workshop.baseline.permits));
        Self {
            worker,
            described: HashSet::new(),
            forms: HashMap::new(),
            warm: Some(Slot::Application),
            fresh_mutant: None,
            loaders: 0,
        }
    }

    /// Whether it takes a new one.
    fn claim_fresh_loader(&mut self, trial: Trial) -> bool {
        let mutant = trial.mutant.map(|switch| switch.number).or(self.fresh_mutant);
        let can_stay = trial.place == Place::SameLoader && mutant.is_some() && mutant == self.fresh_mutant;
        self.fresh_mutant = mutant;
        !can_stay
    }

    fn run(&mut self, workshop: &Workshop, trial: Trial, slot: Slot, renew: bool) -> Result<TrialReport> {
        let tree = &workshop.baseline.tree;
        let skipped = workshop.skipped().clone();
        trial.launches.iter().for_each(|launch| self.describe(tree, launch.root, &skipped));
        if let Some(Switch { program, forms, .. }) = trial.mutant {
            for &(class, form) in forms {
                if self.forms.insert(class, form).unwrap_or(workshop.default_form) != form {
                    self.worker.send(&Request::Swap { classes: &[&program.classes[class].stored.name], form });
                }
            }
        }
        let masked = &[&workshop.red, trial.set_aside, trial.may_fail].concat();
        let own_classes =
            &if renew && slot == Slot::Fresh { workshop.own_classes(self.fresh_mutant)? } else { Vec::new() };
        let request = Request::Trial {
            slot,
            renew,
            own_classes,
            needs_turn: trial.launches.iter().any(|launch| tree.class_of(launch.root).uses_shared),
            mutant: trial.mutant.map(|switch| switch.number),
            limits: &trial.limits,
            masked,
            launches: trial.launches,
        };
        self.worker.ask(&request, TrialReport::decode, &|| true)?.or_else(|death| {
            let complaint = format!("{} before a test had started", death.cause);
            TrialReport::of_death(death, trial.launches, |node| (node < tree.nodes.len()).then(|| tree.root_of(node)))
                .context(complaint)
        })
    }

    fn describe(&mut self, tree: &Tree, root: NodeId, skipped: &[NodeId]) {
        let class = tree.class_of(root);
        let skipped = skipped.iter().filter(|node| class.nodes.contains(node)).map(|&node| &tree.nodes[node].id);
        let skipped: Vec<String> = skipped.chain(&class.skipped).cloned().collect();
        if self.described.insert((root, skipped.len())) {
            let describe = |node: NodeId| {
                let known = &tree.nodes[node];
                NodeDescription {
                    node,
                    id: &known.id,
                    display_name: &known.display_name,
                    steps: known.steps,
                    time: known.longest,
                    arguments: &known.arguments,
                }
            };
            let nodes: Vec<_> = class.nodes.clone().map(describe).collect();
            self.worker.send(&Request::Describe {
                root,
                class: &class.name,
                driver: class.driver,
                skipped: &skipped,
                nodes: &nodes,
            });
        }
    }
}
