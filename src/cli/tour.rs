//! A run across the projects of a build, one test JVM after the other.

use std::collections::HashSet;
use std::fs::File;

use anyhow::Result;

use super::judging::JudgingArgs;
use super::load::{Tally, load_with_jvm};
use crate::exit::is_no_tests;
use crate::judge::Settings;
use crate::jvm::WorkerSettings;
use crate::mutate::{Mutant, MutantId};
use crate::outcome::{Judgement, Module, Outcome};
use crate::project::{Build, Program, Project};
use crate::run::{Choice, Run, Stopwatch, untested_classes};
use crate::scope::Chosen;

pub struct Tour<'a> {
    pub build: &'a Build,
    pub judging: &'a JudgingArgs,
    pub settings: Settings,
    pub chosen: &'a Chosen,
    /// Whether tests run for their coverage where they have no mutant to judge.
    pub needs_coverage: bool,
    pub log: File,
}

/// What a tour has found.
pub struct Findings {
    pub tally: Tally,
    pub outcome: Outcome,
    /// Why the first project that should have had tests had none.
    pub no_tests: Option<anyhow::Error>,
    /// Whether a project's tests were not run, for lack of a mutant to judge.
    pub has_skipped_tests: bool,
    /// What stopped the run, if it left verdicts worth writing.
    pub stopped_by: Option<anyhow::Error>,
    /// For each project.
    suites: Vec<Suite>,
}

#[derive(Clone, Default)]
struct Suite {
    has_tests: bool,
    has_run: bool,
    /// The mutants that its tests can reach, and have not faced.
    unfaced: HashSet<MutantId>,
}

impl Suite {
    fn was_skipped(&self) -> bool {
        self.has_tests && !self.has_run
    }
}

impl Tour<'_> {
    pub fn go(&self) -> Result<Findings> {
        let build = self.build;
        let mut found = Findings {
            tally: Tally::default(),
            outcome: Outcome { root: build.root.clone(), modules: Module::all_of(build), ..Outcome::empty() },
            no_tests: None,
            has_skipped_tests: false,
            stopped_by: None,
            suites: vec![Suite::default(); build.projects.len()],
        };
        for place in 0..build.projects.len() {
            if found.stopped_by.is_none() {
                self.visit(place, true, &mut found)?;
            }
        }
        // A mutant that a later project's changed test brought in has yet to face the earlier projects' tests.
        for place in 0..build.projects.len() {
            let mut open = found.outcome.mutants.iter().filter(|mutant| !self.is_settled(mutant));
            if found.stopped_by.is_none() && open.any(|it| found.suites[place].unfaced.contains(&it.change.id)) {
                self.visit(place, false, &mut found)?;
            }
        }
        found.has_skipped_tests = found.suites.iter().any(Suite::was_skipped);
        if !self.chosen.part.is_whole() {
            let unmeasured = self.unmeasured_modules(&found.suites);
            found.outcome.classes.retain(|class| !unmeasured.contains(&*class.module));
        }
        self.chosen.label(&mut found.outcome, found.stopped_by.is_none());
        Ok(found)
    }

    fn is_settled(&self, mutant: &Judgement) -> bool {
        mutant.status.is_detected() && !self.settings.wants_every_killer
    }

    fn choice(&self, place: usize, is_first_visit: bool, mutants: &[Mutant], found: &Findings) -> Choice {
        let (settled, open): (Vec<_>, Vec<_>) = found.outcome.mutants.iter().partition(|it| self.is_settled(it));
        let [settled, open] =
            [settled, open].map(|mutants| mutants.iter().map(|it| it.change.id).collect::<HashSet<_>>());
        let candidates = (mutants.iter().map(|mutant| mutant.id))
            .filter(|id| !settled.contains(id) && (is_first_visit || found.suites[place].unfaced.contains(id)));
        let (wanted, mut if_covered): (HashSet<_>, HashSet<_>) =
            candidates.partition(|&id| self.chosen.wants(id) || open.contains(&id));
        let by_tests = self.chosen.changed_tests.get(place).filter(|_| is_first_visit).cloned().unwrap_or_default();
        if_covered.retain(|id| !by_tests.is_empty() && self.chosen.if_covered.contains(id));
        Choice { wanted, if_covered, by_tests }
    }

    fn visit(&self, place: usize, is_first_visit: bool, found: &mut Findings) -> Result<()> {
        let tester = &self.build.projects[place];
        let mut stopwatch = Stopwatch::start();
        let (owners, java, classes) = &load_with_jvm(self.build, tester)?;
        let program = &Program::parse(classes)?;
        stopwatch.lap("read");
        let mutants = &found.tally.find(program, tester, owners)?;
        let choice = &self.choice(place, is_first_visit, mutants, found);
        stopwatch.lap("mutate");

        let suite = &mut found.suites[place];
        suite.has_tests = self.build.projects.len() == 1 || !program.test_candidates(tester)?.is_empty();
        let unfiltered = || mutants.iter().filter(|mutant| mutant.filtered.is_none()).map(|mutant| mutant.id);
        let has_work = unfiltered().any(|id| choice.wanted.contains(&id)) || !choice.if_covered.is_empty();
        if suite.has_tests && is_first_visit {
            let is_undecided = |id: &MutantId| self.chosen.if_covered.contains(id) && !choice.wanted.contains(id);
            suite.unfaced = unfiltered().filter(is_undecided).collect();
        }
        if suite.has_tests && (has_work || self.needs_coverage && self.has_lines_to_cover(tester, program)?) {
            let workers =
                WorkerSettings { max_memory: self.judging.workers.max_memory, log: Some(self.log.try_clone()?) };
            let run = Run { project: tester, java, program, mutants, settings: self.settings };
            match run.execute_only(choice, workers, stopwatch) {
                Ok((outcome, stopped_by)) => {
                    suite.has_run = true;
                    for mutant in &outcome.mutants {
                        suite.unfaced.remove(&mutant.change.id);
                    }
                    found.outcome.absorb(outcome);
                    found.stopped_by = stopped_by;
                    return Ok(());
                }
                Err(error) if is_no_tests(&error) => {
                    *suite = Suite::default();
                    found.no_tests.get_or_insert(error);
                }
                Err(error) => return Err(error),
            }
            stopwatch = Stopwatch::start();
        }
        let mut outcome = untested_classes(tester, program, mutants, self.settings, stopwatch)?;
        outcome.mutants.retain(|mutant| choice.wanted.contains(&mutant.change.id));
        found.outcome.absorb(outcome);
        Ok(())
    }

    fn has_lines_to_cover(&self, tester: &Project, program: &Program) -> Result<bool> {
        let mut classes = untested_classes(tester, program, &[], self.settings, Stopwatch::start())?.classes;
        self.chosen.narrow(&mut classes);
        Ok(!classes.is_empty())
    }

    /// Their lines would read as uncovered only because their tests were not run.
    fn unmeasured_modules(&self, suites: &[Suite]) -> HashSet<&str> {
        let projects = &self.build.projects;
        let skipped = suites.iter().zip(projects).filter(|(suite, _)| suite.was_skipped());
        let left_alone = skipped.flat_map(|(_, tester)| {
            let untested = tester.dependencies.iter().filter(|&&place| !suites[place].has_tests);
            untested.map(|&place| &projects[place]).chain([tester])
        });
        left_alone.filter(|project| !project.classes.is_empty()).map(|project| &*project.module).collect()
    }
}
