//! A whole run: weave, baseline, plan, judge, and the outcome.

use std::time::Instant;

use anyhow::Result;

use crate::baseline::{Baseline, Footprints, Tree};
use crate::judge::{self, Case, FIRST_SCHEMA, Settings, Verdict};
use crate::jvm::{Forms, JavaHome, Launcher, WorkerSettings};
use crate::mutate::Mutant;
use crate::outcome::{Change, Explanation, Judgement, Outcome, Phase, Score, SetAside, State, Status};
use crate::plan::{Planner, Rung};
use crate::progress::Progress;
use crate::project::{Program, Project};
use crate::report::console::counted;
use crate::weave::weave_program;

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
pub fn untested(program: &Program, mutants: &[Mutant], stopwatch: Stopwatch) -> Outcome {
    let judge = |mutant: &Mutant| {
        let verdict = filtered(mutant).unwrap_or(Verdict::new(Status::NoCoverage, None));
        judgement(Change::of(mutant, program), verdict, &Tree::default())
    };
    let mutants: Vec<Judgement> = mutants.iter().map(judge).collect();
    Outcome { score: Score::of(&mutants), phases: stopwatch.phases, mutants, ..Outcome::empty() }
}

fn filtered(mutant: &Mutant) -> Option<Verdict> {
    mutant.filtered.as_ref().map(|filtered| Verdict::new(filtered.kind.into(), Some(filtered.reason.to_string())))
}

impl Run<'_> {
    /// The outcome, and what stopped the run if that is incomplete.
    pub fn execute(
        &self,
        workers: WorkerSettings,
        mut stopwatch: Stopwatch,
    ) -> Result<(Outcome, Option<anyhow::Error>)> {
        let Self { project, program, settings, .. } = *self;
        let progress = Progress::new();
        let mutants: &[&Mutant] = &self.mutants.iter().filter(|mutant| mutant.filtered.is_none()).collect::<Vec<_>>();
        let woven = &weave_program(program, mutants)?;

        let classes: Vec<Forms> =
            program.classes.iter().zip(&woven.forms).map(|(class, forms)| (&*class.stored.name, &forms[..])).collect();
        let launcher = &Launcher::new(project, self.java, &classes, woven.counters.total(), workers)?;
        for agent in &launcher.dropped_agents {
            progress.note(&format!("Left out the coverage agent {agent}: it would block hot swaps."));
        }
        stopwatch.lap("weave");

        progress.note(&format!("Found {}. Running the tests unmutated.", counted(mutants.len(), "mutant")));
        let early = (settings.most_workers() > 1 && mutants.len() >= MUTANTS_FOR_AN_EARLY_WORKER)
            .then(|| launcher.start(FIRST_SCHEMA))
            .transpose()?;
        let candidates = program.test_candidates(project)?;
        let (probed, footprints) = std::thread::scope(|scope| {
            let scan = scope.spawn(|| Footprints::scan(program));
            let probed = Baseline::probed(launcher, program, &candidates, &|class| progress.testing(class));
            (probed, scan.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let mut probed = probed?;
        let warmed = probed.worker.take();
        stopwatch.lap("baseline");

        let planner = &Planner::new(program, mutants, woven, &footprints, &probed, settings.selection);
        stopwatch.lap("plan");

        progress.judging(mutants.len());
        let case = Case { program, mutants, woven, launcher, baseline: &probed.baseline, planner, settings };
        let judged =
            judge::judge_all(&case, warmed, early.into_iter().collect(), &|verdict| progress.judged(verdict.status));
        stopwatch.lap("judge");

        let tree = &probed.baseline.tree;
        let mut verdicts = judged.verdicts.into_iter();
        let verdict_of = |mutant: &Mutant| filtered(mutant).or_else(|| verdicts.next().flatten());
        let judgements: Vec<Judgement> = self
            .mutants
            .iter()
            .map(verdict_of)
            .zip(self.mutants)
            .filter_map(|(verdict, mutant)| Some(judgement(Change::of(mutant, program), verdict?, tree)))
            .collect();
        let set_aside_later = judged.set_aside.into_iter().map(|(node, failure)| (tree.name(node), failure));
        let outcome = Outcome {
            score: Score::of(&judgements),
            unjudged: self.mutants.len() - judgements.len(),
            tests: tree.usable_tests(),
            tests_set_aside: tree
                .set_aside()
                .chain(set_aside_later)
                .map(|(name, failure)| SetAside { name, failure })
                .collect(),
            phases: stopwatch.phases,
            mutants: judgements,
            ..Outcome::empty()
        };
        Ok((outcome, judged.stopped_by))
    }
}

fn judgement(change: Change, verdict: Verdict, tree: &Tree) -> Judgement {
    let state = verdict.rung.map(|rung| match rung {
        Rung::Warm => State::Warm,
        Rung::Loader | Rung::LoaderInOrder => State::NewLoader,
        Rung::Jvm | Rung::WholeSuite => State::NewJvm,
    });
    let detected_by = verdict.killer.map(|node| tree.name(node));
    Judgement {
        change,
        status: verdict.status,
        reason: verdict.reason,
        detected_by,
        tests_run: verdict.tests_run,
        state,
        seconds: verdict.time.as_secs_f64(),
        explanation: (verdict.status == Status::NoCoverage).then_some(Explanation::NeverExecuted),
        closest_tests: Vec::new(),
        by_accident: false,
        matrix: None,
    }
}
