//! The verdict rules: what makes a failure a kill, and a pass a survival. Whatever a rung leaves
//! in doubt goes to a dearer one. See `docs/verdicts.md`.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::time::Instant;

use anyhow::{Result, bail, ensure};

use super::bench::{Bench, Place, Switch, Trial};
use super::confirm::is_failure;
use super::knowledge::Knowledge;
use super::{Case, Verdict, limits};
use crate::baseline::Tree;
use crate::jvm::protocol::{Ending, Launch, Limits, NodeId, Setback, TrialReport};
use crate::outcome::Status;
use crate::plan::{Rung, Stage, isolate, launches};

/// Suspected hangs that may wait while other tests get their chance to fail.
const MAX_SUSPICIONS: usize = 6;

/// A stage comes round again when something has been learned, which cannot go on for ever.
const MAX_REPEATS_OF_A_STAGE: usize = 5;

pub struct Judge<'a> {
    pub(super) case: &'a Case<'a>,
    pub(super) tree: &'a Tree,
    pub(super) knowledge: &'a Knowledge<'a>,
    pub(super) bench: Bench<'a>,
    history: WarmHistory,
    /// Survivors that may have spoiled the warm state, each with the test that noticed.
    pub(super) suspects: Vec<(usize, NodeId)>,
    /// While the matrix looks for the current mutant's further killers.
    pub(super) known_killers: Vec<NodeId>,
}

/// What has happened in the current warm state.
#[derive(Default)]
struct WarmHistory {
    generation: usize,
    survivors: Vec<usize>,
    /// For each test, how many survivors there were when it last passed.
    last_passed: HashMap<NodeId, usize>,
}

/// The progress of one mutant.
pub(super) struct Hearing<'a> {
    pub switch: Switch<'a>,
    /// Each stage, and whether its limits are the deciding ones.
    agenda: VecDeque<(Stage, bool)>,
    /// The tests that were planned for warm state.
    warm_tests: Vec<NodeId>,
    /// All the tests that were on the agenda at first.
    planned: Vec<NodeId>,
    suspicions: usize,
    /// Tests whose warm failure was not confirmed.
    pub unexplained: Vec<NodeId>,
    reached: bool,
    refusal: Option<String>,
    pub tests_run: usize,
    /// The dearest so far.
    rung: Option<Rung>,
    /// The stage that ran last.
    last: Stage,
    /// A kill was checked in company, in a new class loader.
    had_company_in_loader: bool,
}

/// One stage, as it is being run.
pub(super) struct Attempt {
    pub stage: Stage,
    pub launches: Vec<Launch>,
    pub place: Place,
    pub limits: Limits,
    pub is_patient: bool,
}

impl<'a> Hearing<'a> {
    pub(super) fn new(switch: Switch<'a>, stages: Vec<Stage>) -> Self {
        Self {
            switch,
            warm_tests: stages
                .iter()
                .filter(|stage| stage.rung == Rung::Warm)
                .flat_map(|stage| &stage.tests)
                .copied()
                .collect(),
            planned: stages.iter().flat_map(|stage| &stage.tests).copied().collect(),
            agenda: stages.into_iter().map(|stage| (stage, false)).collect(),
            suspicions: 0,
            unexplained: Vec::new(),
            reached: false,
            refusal: None,
            tests_run: 0,
            rung: None,
            last: Stage::new(Rung::Warm, Vec::new()),
            had_company_in_loader: false,
        }
    }

    /// The tests that have not been seen to pass for good.
    fn unsettled(&self) -> impl Iterator<Item = NodeId> {
        self.agenda.iter().map(|(stage, _)| stage).chain([&self.last]).flat_map(|stage| &stage.tests).copied()
    }

    /// Whether the invocations among these tests still get the arguments that they had in the baseline. The mutant may
    /// change what a planned container gives them.
    fn keeps_arguments(&self, tree: &Tree, tests: &[NodeId]) -> bool {
        let invocations = tests.iter().filter(|&&test| !tree.nodes[test].arguments.is_empty());
        let containers: BTreeSet<NodeId> = invocations.flat_map(|&test| tree.lineage(test).skip(1)).collect();
        !self.planned.iter().any(|test| containers.contains(test))
    }

    /// Has it pass all its warm tests in a new loader and in the suite's order, where one sees what another leaks.
    pub fn distrust_warm_state(&mut self) {
        let stage = Stage::in_suite_order(Rung::Loader, std::mem::take(&mut self.warm_tests));
        self.agenda.extend((!stage.tests.is_empty()).then_some((stage, false)));
    }

    pub fn repeat(&mut self, stage: &Stage, is_patient: bool) {
        self.agenda.push_front((stage.clone(), is_patient));
    }

    pub fn next(&mut self, rung: Rung, tests: Vec<NodeId>, is_patient: bool) {
        if !tests.is_empty() {
            self.agenda.push_front((Stage::new(rung, tests), is_patient));
        }
    }
}

impl<'a> Judge<'a> {
    pub fn new(case: &'a Case<'a>, knowledge: &'a Knowledge<'a>, bench: Bench<'a>) -> Self {
        Self {
            case,
            tree: &case.baseline.tree,
            knowledge,
            bench,
            history: WarmHistory::default(),
            suspects: Vec::new(),
            known_killers: Vec::new(),
        }
    }

    /// Records this mutant's verdict, and new ones for any survivors that it casts doubt on.
    pub fn judge(&mut self, mutant: usize, record: &impl Fn(usize, Verdict, Option<BTreeSet<usize>>)) -> Result<()> {
        record(
            mutant,
            Verdict::or_error(self.verdict(mutant, self.case.planner.stages(mutant)))?,
            self.bench.take_executed(),
        );
        while let Some((suspect, noticed_by)) = self.suspects.pop() {
            let planned = self.case.planner.stages(suspect).into_iter().flat_map(|stage| stage.tests);
            let mut stage = Stage::in_suite_order(Rung::Loader, planned.collect());
            stage.tests.push(noticed_by);
            let verdict = Verdict::or_error(self.verdict(suspect, vec![stage]));
            record(
                suspect,
                verdict.inspect_err(|_| self.suspects.push((suspect, noticed_by)))?,
                self.bench.take_executed(),
            );
        }
        Ok(())
    }

    fn verdict(&mut self, mutant: usize, mut stages: Vec<Stage>) -> Result<Verdict> {
        let Some(switch) = self.case.switch(mutant) else {
            bail!("its method is too close to the JVM's limit of 64 KB to hold a switch")
        };
        // What a test that does not count built once, one that counts may read.
        let (is_lazy, _) = self.case.planner.run_once_in(mutant);
        if !is_lazy && !self.case.planner.is_covered(mutant, |_| false) {
            return Ok(Verdict::new(Status::NoCoverage, None));
        }
        if stages.iter().all(|stage| stage.tests.is_empty()) {
            let reason = if self.case.planner.left_out(mutant).is_empty() {
                "no test reaches it with a value that the change would affect"
            } else {
                "no selected test can tell it from the original"
            };
            return Ok(Verdict::new(Status::Survived, Some(reason.into())));
        }
        let start = Instant::now();
        let neighbourhood = (self.case.mutants[mutant].class, Some(self.case.mutants[mutant].method));
        for stage in stages.iter_mut().filter(|stage| !stage.keeps_order && stage.rung <= Rung::Loader) {
            self.knowledge.prefer_killers(neighbourhood, &mut stage.tests);
        }

        let mut for_matrix = self.case.settings.wants_every_killer.then(|| stages.clone());
        let mut hearing = Hearing::new(switch, stages);
        let mut detection = self.detect(&mut hearing)?;
        if detection.is_none() && !hearing.reached && hearing.rung < Some(Rung::Jvm) {
            // Something that outlives a class loader answered in its place.
            hearing.next(Rung::Jvm, hearing.planned.clone(), true);
            for_matrix.iter_mut().flatten().for_each(|stage| stage.rung = stage.rung.max(Rung::Jvm));
            detection = self.hear(&mut hearing)?;
        }
        if detection.is_none()
            && let Some(test) = self.knowledge.broken_among(&hearing.planned)
        {
            bail!(
                "{} now fails without a mutant, even in a new JVM. Something outside the JVM, such as a file or a database, has changed since the baseline: restore it, and have the test clean up after a failure",
                self.tree.name(test)
            );
        }
        let killer = detection.as_ref().map(|setback| self.tree.unit_of(setback.node));
        self.audit_unexplained(&hearing, killer)?;
        match killer {
            Some(killer) => self.knowledge.killed(neighbourhood, killer),
            None if hearing.rung == Some(Rung::Warm) => self.history().survivors.push(mutant),
            None => {}
        }
        let planner = self.case.planner;
        let by_accident = killer.is_some_and(|killer| {
            !planner.focal_tests(mutant).is_empty()
                && !hearing.unsettled().chain([killer]).any(|test| planner.is_focal(mutant, test))
        });
        let verdict = Verdict::of(detection.clone(), hearing.refusal);
        let mut verdict = Verdict {
            tests_run: hearing.tests_run,
            rung: hearing.rung,
            is_by_loader: hearing.had_company_in_loader || Place::of(hearing.last.rung, false) == Place::NewLoader,
            by_accident: by_accident && verdict.status.is_detected(),
            ..verdict
        };
        if let (Some(stages), Some(first), true) = (for_matrix, detection, verdict.status.is_detected()) {
            self.find_every_killer(switch, &stages, &first, &mut verdict)?;
        }
        Ok(Verdict { time: start.elapsed(), ..verdict })
    }

    /// The first detection that holds.
    pub(super) fn detect(&mut self, hearing: &mut Hearing) -> Result<Option<Setback>> {
        match self.hear(hearing)? {
            Some(setback) if !self.holds_in_company(hearing, &setback)? => {
                hearing.agenda.retain(|(stage, _)| stage.rung > Rung::LoaderInOrder);
                hearing.next(Rung::LoaderInOrder, hearing.planned.clone(), true);
                self.hear(hearing)
            }
            detection => Ok(detection),
        }
    }

    pub(super) fn audit_unexplained(&mut self, hearing: &Hearing, killer: Option<NodeId>) -> Result<()> {
        hearing.unexplained.iter().filter(|&&test| Some(test) != killer).try_for_each(|&test| self.audit(test))
    }

    /// A kill can rest on static state that the suite would not have built by then, or that an
    /// earlier test would have put right. Where it might, it must hold after those tests alone.
    fn holds_in_company(&mut self, hearing: &mut Hearing, kill: &Setback) -> Result<bool> {
        let company = self.case.planner.company(hearing.switch.number, self.tree.unit_of(kill.node));
        let Some(tests) = company.filter(|_| hearing.last.rung < Rung::LoaderInOrder) else { return Ok(true) };
        let admitted = self.knowledge.admit(Stage::new(Rung::Loader, tests.clone())).0;
        let rung = admitted.last().map_or(Rung::Loader, |stage| stage.rung);
        let attempt = self.prepare(Stage::in_suite_order(rung, tests), is_failure(kill), false);
        let Attempt { place, mut limits, launches, stage, .. } = attempt;
        limits.replays = hearing.keeps_arguments(self.tree, &stage.tests);
        hearing.rung = hearing.rung.max(Some(rung));
        if self.knowledge.passes(rung, &launches) == 0 {
            // If they fail there without the mutant, only the suite's order can tell.
            if self.run(place, None, limits, &launches)?.setback.is_some() {
                return Ok(false);
            }
            self.knowledge.passed(rung, &launches);
        }
        let holds = self.run(place, Some(hearing.switch), limits, &launches)?.setback.is_some();
        hearing.had_company_in_loader = holds && place == Place::NewLoader;
        Ok(holds)
    }

    /// Works through the agenda, up to a confirmed detection.
    fn hear(&mut self, hearing: &mut Hearing) -> Result<Option<Setback>> {
        let mut attempts = HashMap::new();
        while let Some((stage, is_patient)) = hearing.agenda.pop_front() {
            let (admitted, needs_application) = self.knowledge.admit(stage);
            let mut admitted = admitted.into_iter().flat_map(|stage| isolate(self.tree, stage));
            let Some(stage) = admitted.next() else { continue };
            hearing.agenda.extend(admitted.map(|dearer| (dearer, is_patient)));
            (hearing.rung, hearing.last) = (hearing.rung.max(Some(stage.rung)), stage.clone());
            let repeats = attempts.entry((stage.clone(), self.knowledge.masked().len())).or_insert(0);
            *repeats += 1;
            ensure!(*repeats <= MAX_REPEATS_OF_A_STAGE, "its tests behave differently in each run");
            let attempt = self.prepare(stage, is_patient, needs_application);
            if let Some(detection) = self.attempt(hearing, attempt)? {
                return Ok(Some(detection));
            }
        }
        Ok(None)
    }

    pub(super) fn prepare(&self, stage: Stage, is_patient: bool, needs_application: bool) -> Attempt {
        let place = Place::of(stage.rung, needs_application);
        let is_patient = is_patient || stage.rung >= Rung::LoaderInOrder;
        let (timeout, warm_up) = (self.case.settings.timeout, self.case.warm_up());
        let limits = if is_patient { limits::patient(timeout, warm_up) } else { limits::hasty(timeout, warm_up) };
        let limits = if place == Place::NewJvm { limits } else { limits::with_early_clock(limits, warm_up) };
        Attempt { launches: launches(self.tree, &stage), stage, place, limits, is_patient }
    }

    pub(super) fn run(
        &mut self,
        place: Place,
        mutant: Option<Switch>,
        limits: Limits,
        launches: &[Launch],
    ) -> Result<TrialReport> {
        let may_fail = if mutant.is_some() { &self.known_killers[..] } else { &[] };
        self.bench.run(Trial { place, mutant, limits, launches, set_aside: &self.knowledge.masked(), may_fail })
    }

    fn attempt(&mut self, hearing: &mut Hearing, mut attempt: Attempt) -> Result<Option<Setback>> {
        attempt.limits.replays = hearing.keeps_arguments(self.tree, &attempt.stage.tests);
        let report = self.run(attempt.place, Some(hearing.switch), attempt.limits, &attempt.launches)?;
        hearing.tests_run += report.tests_run;
        hearing.reached |= report.reached;
        hearing.refusal = hearing.refusal.take().or_else(|| report.refusal.clone());
        self.follow_up_passes(hearing, &attempt, &report);
        let Some(setback) = report.setback else { return Ok(None) };
        // An invocation that got its arguments from their source must get them there again: the mutant may change them.
        attempt.limits.replays &= self.tree.nodes[setback.node].arguments.is_empty()
            || attempt.launches[setback.launch].selected.contains(&setback.node);
        let attempt = &attempt;
        let only_suspected = match setback.ending {
            Ending::OutOfSteps => !attempt.is_patient,
            Ending::OutOfTime => attempt.stage.rung < Rung::Jvm,
            Ending::Failed | Ending::Died => false,
        };
        if only_suspected {
            self.postpone(hearing, attempt, &setback);
            Ok(None)
        } else if attempt.stage.rung == Rung::Warm {
            self.confirm_warm(hearing, attempt, setback)
        } else {
            self.confirm_fresh(hearing, attempt, setback)
        }
    }

    /// A pass counts only if the test really ran, and really executed the mutant.
    fn follow_up_passes(&mut self, hearing: &mut Hearing, attempt: &Attempt, report: &TrialReport) {
        if attempt.stage.rung == Rung::Warm {
            let cached = report
                .unreached
                .iter()
                .copied()
                .filter(|&test| self.case.planner.always_reaches(hearing.switch.number, test));
            hearing.next(Rung::Loader, cached.collect(), attempt.is_patient);
            let passed = report.setback.as_ref().map_or(attempt.launches.len(), |setback| setback.launch);
            self.note_passed(&attempt.launches[..passed]);
        }
        if !report.missing.is_empty() {
            self.knowledge.cannot_select(&report.missing);
            hearing.next(attempt.stage.rung, report.missing.clone(), attempt.is_patient);
        }
    }

    /// Lets the quick ones of the untried tests go first, and then runs the suspect to the deciding limit.
    fn postpone(&self, hearing: &mut Hearing, attempt: &Attempt, setback: &Setback) {
        let selected = &attempt.launches[setback.launch].selected;
        let holder = self.tree.lineage(setback.node).find(|node| selected.contains(node));
        let suspects = holder.map_or_else(|| selected.clone(), |holder| vec![holder]);
        let untried = attempt.launches[setback.launch..].iter().flat_map(|launch| &launch.selected).copied();
        let untried = untried.filter(|test| !suspects.contains(test));
        // The clock's verdict needs a new JVM, and waiting for the clock is dear.
        let (rung, weight) =
            if setback.ending == Ending::OutOfTime { (Rung::Jvm, MAX_SUSPICIONS) } else { (attempt.stage.rung, 1) };
        let may_wait = hearing.suspicions < MAX_SUSPICIONS && !attempt.is_patient;
        // A slow test that hangs too costs more than the suspect does.
        let (before, after) = untried.partition(|&test| may_wait && !self.tree.nodes[test].is_slow());
        if attempt.stage.keeps_order && attempt.stage.tests != suspects {
            // If the suspect passes after all, the order is still to be tried.
            hearing.repeat(&Stage { rung, ..attempt.stage.clone() }, true);
        } else {
            hearing.next(attempt.stage.rung, after, true);
        }
        hearing.next(rung, suspects, true);
        hearing.next(attempt.stage.rung, before, false);
        hearing.suspicions += weight;
    }

    /// Any survivor since the test last passed may have spoiled the state for it.
    pub(super) fn suspect_survivors(&mut self, test: NodeId) {
        let history = self.history();
        let since = history.last_passed.get(&test).copied().unwrap_or_default();
        let suspects: Vec<_> = history.survivors.drain(since..).map(|survivor| (survivor, test)).collect();
        self.suspects.extend(suspects);
    }

    fn history(&mut self) -> &mut WarmHistory {
        if self.history.generation != self.bench.warm_generation {
            self.history = WarmHistory { generation: self.bench.warm_generation, ..WarmHistory::default() };
        }
        &mut self.history
    }

    pub(super) fn note_passed(&mut self, launches: &[Launch]) {
        let history = self.history();
        let survivors = history.survivors.len();
        history.last_passed.extend(launches.iter().flat_map(|launch| &launch.selected).map(|&test| (test, survivors)));
    }
}
