//! A whole run: weave, baseline, plan, judge, and the outcome.

mod choice;
mod classes;
mod judgements;
mod roster;

use std::time::{Duration, Instant};

use anyhow::Result;
use rayon::prelude::*;

use crate::baseline::{Baseline, Listeners, Probed, Replayed, Survey, Usage};
use crate::cache::{Cache, Memory};
use crate::judge::{self, Case, FIRST_SCHEMA, Judged, Settings, Verdict};
use crate::jvm::{Forms, JavaHome, Launcher, Worker, WorkerSettings};
use crate::mutate::Mutant;
use crate::outcome::{Judgement, Outcome, Phase, Score, SetAside, Status};
use crate::plan::{Planner, Selection};
use crate::progress::Progress;
use crate::project::{Program, Project};
use crate::report::console::counted;
use crate::weave::coverage::Layout;
use crate::weave::weave_covering;
pub use choice::Choice;
use classes::Executed;
use judgements::{filtered, judgement, with_tests};
use roster::Roster;

/// A second JVM starts during the baseline if it is all but sure to be needed.
const MUTANTS_FOR_AN_EARLY_WORKER: usize = 300;

/// Times the phases of a run, one after the other.
pub struct Stopwatch {
    lap_start: Instant,
    phases: Vec<Phase>,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { lap_start: Instant::now(), phases: Vec::new() }
    }

    /// Ends a lap of which the last part has a name of its own.
    fn split_lap(&mut self, name: &str, last_name: &str, last: Duration) {
        self.lap_start += last;
        self.lap(name);
        self.phases.push(Phase { name: last_name.into(), seconds: last.as_secs_f64() });
    }

    pub fn lap(&mut self, name: &str) {
        let start = std::mem::replace(&mut self.lap_start, Instant::now());
        self.phases.push(Phase { name: name.into(), seconds: start.elapsed().as_secs_f64() });
    }
}

pub struct Run<'a> {
    pub project: &'a Project,
    pub java: &'a JavaHome,
    pub program: &'a Program<'a>,
    pub mutants: &'a [Mutant],
    pub settings: Settings,
}

/// The outcome for classes that have no tests of their own.
pub fn untested_classes(
    project: &Project,
    program: &Program,
    mutants: &[Mutant],
    settings: Settings,
    stopwatch: Stopwatch,
) -> Result<Outcome> {
    let covered = classes::to_cover(project, program, mutants)?;
    let layout = Layout::new(program, covered, program.method_count, settings.names_tests_by_block)?;
    let judge = |mutant: &Mutant| {
        judgement(mutant, program, filtered(mutant).unwrap_or(Verdict::new(Status::NoCoverage, None)))
    };
    let mutants: Vec<Judgement> = mutants.iter().map(judge).collect();
    Ok(Outcome {
        score: Score::of(&mutants),
        phases: stopwatch.phases,
        selection: settings.selection,
        has_matrix: settings.wants_every_killer,
        mutants,
        classes: Executed::default().describe(project, program, &layout)?,
        ..Outcome::empty()
    })
}

impl Run<'_> {
    /// The outcome, and what stopped the run if that is incomplete.
    pub fn execute_only(
        &self,
        choice: &Choice,
        workers: WorkerSettings,
        mut stopwatch: Stopwatch,
    ) -> Result<(Outcome, Option<anyhow::Error>)> {
        let Self { project, java, program, settings, .. } = *self;
        let progress = &Progress::new();
        let mutants: &[&Mutant] = &self.mutants.iter().filter(|mutant| mutant.filtered.is_none()).collect::<Vec<_>>();
        let covered = classes::to_cover(project, program, self.mutants)?;
        let woven = &weave_covering(program, mutants, covered, settings.names_tests_by_block)?;
        let classes: Vec<Forms> =
            program.classes.iter().zip(&woven.forms).map(|(class, forms)| (&*class.stored.name, &forms[..])).collect();
        let max_memory = workers.max_memory;
        let mut launcher = Launcher::new(project, java, program, &classes, woven.coverage.counters.end, workers)?;
        for agent in &launcher.dropped_agents {
            progress.note(&format!("Left out the coverage agent {agent}: it would block hot swaps."));
        }
        stopwatch.lap("weave");

        let candidates = &program.test_candidates(project)?;
        let open = |folder| Cache::open(folder, project, java, program, mutants, woven, max_memory);
        let cache = &project.cache_dir.as_deref().map(open).transpose()?;
        cache.iter().for_each(|_| launcher.watch(program.method_count));
        let replayed = cache.as_ref().map_or_default(|cache| cache.replay(candidates));
        stopwatch.lap("recall");

        let wanted = mutants.iter().filter(|mutant| choice.wanted.contains(&mutant.id)).count();
        let work = match candidates.len() - replayed.len() {
            _ if replayed.is_empty() => "Running the tests unmutated.",
            0 => "The cache has the tests' unmutated run.",
            _ => "Running the tests that the cache lacks, unmutated.",
        };
        progress.note(&format!("Found {}. {work}", counted(wanted, "mutant")));
        let needs_early = settings.most_workers() > 1 && wanted >= MUTANTS_FOR_AN_EARLY_WORKER && replayed.is_empty();
        let early = needs_early.then(|| launcher.start(FIRST_SCHEMA)).transpose()?;
        let started = Instant::now();
        let probe = |replayed| {
            let note = |class: &str, pass, sent: &[u8], recording: &_| {
                cache.iter().for_each(|cache| cache.note(class, pass, sent, recording));
            };
            let listeners = Listeners { on_class: &|class| progress.testing(class), on_recording: &note };
            Baseline::probed(&launcher, program, candidates, woven.coverage.counters.start, replayed, listeners)
        };
        let (mut probed, survey, usage) = self.baseline(cache.as_ref(), replayed, probe)?;
        let workers = (probed.worker.take(), early.into_iter().collect());
        stopwatch.lap("baseline");

        let planner = &Planner::new(program, mutants, woven, &survey, &probed, settings.selection);
        let (launcher, baseline, calls) = (&launcher, &probed.baseline, &survey.calls);
        let case = &Case { program, mutants, woven, launcher, baseline, planner, calls, started, settings };
        let is_chosen = &choice.of(case);
        let memory = cache.as_ref().zip(usage).map(|(cache, usage)| Memory::new(cache, case, usage));
        stopwatch.lap("plan");

        let mut judged = judge_chosen(case, is_chosen, memory.as_ref(), workers, progress);
        stopwatch.split_lap("judge", "explain", judged.explaining);
        if let Some(Err(error)) = memory.map(|memory| memory.save(candidates, &judged)) {
            progress.note(&format!("Cannot save the cache: {error:#}. --cache-dir chooses another place."));
        }
        if judged.stopped_by.is_none() && matches!(settings.selection, Selection::Covering | Selection::All) {
            let workers = WorkerSettings { max_memory, log: None };
            judged.stopped_by = judge::retry_unwoven(case, (project, java), workers, &mut judged.verdicts).err();
        }
        stopwatch.lap("save");

        let is_listed = |mutant: &Mutant, number: Option<usize>| {
            number.map_or(choice.wanted.contains(&mutant.id), |number| is_chosen[number])
        };
        let outcome = Outcome { phases: stopwatch.phases, ..self.outcome(case, &probed, &judged, is_listed)? };
        Ok((outcome, judged.stopped_by))
    }

    /// Runs all tests after all, if those that the cache lacked show that it cannot stand in for the others.
    fn baseline(
        &self,
        cache: Option<&Cache>,
        replayed: Replayed,
        probe: impl Fn(Replayed) -> Result<Probed>,
    ) -> Result<(Probed, Survey<'_>, Option<Usage>)> {
        let (program, is_partial) = (self.program, !replayed.is_empty());
        let (probed, survey) = std::thread::scope(|scope| {
            let scan = scope.spawn(|| Survey::of(program));
            (probe(replayed), scan.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let usage_of = |probed: &Probed| cache.map(|_| Usage::of(probed, program, &survey.footprints));
        let mut probed = probed?;
        let mut usage = usage_of(&probed);
        if is_partial
            && !cache.zip(usage.as_ref()).is_some_and(|(cache, usage)| cache.vouches_for(&probed.baseline.tree, usage))
        {
            drop(probed);
            probed = probe(Replayed::new())?;
            usage = usage_of(&probed);
        }
        Ok((probed, survey, usage))
    }

    /// `is_listed` takes a mutant, with its number in the case unless it is filtered.
    fn outcome(
        &self,
        case: &Case,
        probed: &Probed,
        judged: &Judged,
        is_listed: impl Fn(&Mutant, Option<usize>) -> bool,
    ) -> Result<Outcome> {
        let Self { project, program, settings, .. } = *self;
        let (tree, coverage) = (&probed.baseline.tree, &case.woven.coverage);
        let set_aside: Vec<_> = judged.set_aside.iter().map(|(node, _)| *node).collect();
        let roster = Roster::new(tree, &project.module, &set_aside);
        let classes = Executed::of(probed, program, coverage, &roster, &case.planner.focal)
            .describe(project, program, coverage)?;
        let mut numbers = 0..;
        let numbered =
            self.mutants.iter().map(|mutant| (mutant, mutant.filtered.is_none().then(|| numbers.next()).flatten()));
        let listed: Vec<_> = numbered.filter(|&(mutant, number)| is_listed(mutant, number)).collect();
        let judge = |&(mutant, number): &(&Mutant, Option<usize>)| match number {
            Some(number) => Some(with_tests(case, &roster, number, judged.verdicts[number].clone()?)),
            None => Some(judgement(mutant, program, filtered(mutant)?)),
        };
        let judgements: Vec<Judgement> = listed.par_iter().filter_map(judge).collect();
        let set_aside_later = judged.set_aside.iter().map(|(node, failure)| (tree.name(*node), failure.clone()));
        Ok(Outcome {
            score: Score::of(&judgements),
            unjudged: listed.len() - judgements.len(),
            tests: tree.usable_tests(),
            tests_set_aside: tree
                .set_aside()
                .chain(set_aside_later)
                .map(|(name, failure)| SetAside { name, failure })
                .collect(),
            selection: settings.selection,
            has_matrix: settings.wants_every_killer,
            mutants: judgements,
            classes,
            test_table: roster.table,
            ..Outcome::empty()
        })
    }
}

fn judge_chosen(
    case: &Case,
    is_chosen: &[bool],
    memory: Option<&Memory>,
    workers: (Option<Worker>, Vec<Worker>),
    progress: &Progress,
) -> Judged {
    let recall = |mutant: usize| memory.filter(|_| is_chosen[mutant])?.recall(mutant);
    let known: Vec<Option<Verdict>> = (0..is_chosen.len()).into_par_iter().map(recall).collect();
    let waiting: Vec<usize> = (0..known.len()).filter(|&mutant| is_chosen[mutant] && known[mutant].is_none()).collect();
    if let reused @ 1.. = known.iter().flatten().count() {
        progress.note(&format!("Reused {} from the cache.", counted(reused, "verdict")));
    }
    progress.judging(waiting.len());
    judge::judge_all(case, known, waiting, workers, &|mutant, verdict, is_first, executed| {
        memory.into_iter().for_each(|memory| memory.judged(mutant, verdict, executed));
        if is_first {
            progress.judged(verdict.status);
        }
    })
}
