//! A whole run: weave, baseline, plan, judge, and the outcome.

mod classes;
mod roster;

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::baseline::{Baseline, Survey};
use crate::judge::{self, Case, FIRST_SCHEMA, Settings, Verdict};
use crate::jvm::{Forms, JavaHome, Launcher, WorkerSettings};
use crate::mutate::Mutant;
use crate::outcome::{Change, Explanation, Judgement, MatrixRow, Outcome, Phase, Score, SetAside, State, Status};
use crate::plan::{Planner, Rung};
use crate::progress::Progress;
use crate::project::{Program, Project};
use crate::report::console::counted;
use crate::weave::coverage::Layout;
use crate::weave::weave_covering;
use classes::Executed;
use roster::Roster;

/// A second JVM starts during the baseline if it is all but sure to be needed.
const MUTANTS_FOR_AN_EARLY_WORKER: usize = 300;
const CLOSEST_TESTS: usize = 3;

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
        let covered = classes::to_cover(project, program, self.mutants)?;
        let woven = &weave_covering(program, mutants, covered, settings.names_tests_by_block)?;
        let coverage = &woven.coverage;

        let classes: Vec<Forms> =
            program.classes.iter().zip(&woven.forms).map(|(class, forms)| (&*class.stored.name, &forms[..])).collect();
        let launcher = &Launcher::new(project, self.java, &classes, coverage.counters.end, workers)?;
        for agent in &launcher.dropped_agents {
            progress.note(&format!("Left out the coverage agent {agent}: it would block hot swaps."));
        }
        stopwatch.lap("weave");

        progress.note(&format!("Found {}. Running the tests unmutated.", counted(mutants.len(), "mutant")));
        let early = (settings.most_workers() > 1 && mutants.len() >= MUTANTS_FOR_AN_EARLY_WORKER)
            .then(|| launcher.start(FIRST_SCHEMA))
            .transpose()?;
        let candidates = program.test_candidates(project)?;
        let started = Instant::now();
        let (probed, survey) = std::thread::scope(|scope| {
            let scan = scope.spawn(|| Survey::of(program));
            let on_class = |class: &str| progress.testing(class);
            let probed = Baseline::probed(launcher, program, &candidates, coverage.counters.start, &on_class);
            (probed, scan.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let mut probed = probed?;
        let warmed = probed.worker.take();
        stopwatch.lap("baseline");

        let planner = &Planner::new(program, mutants, woven, &survey, &probed, settings.selection);
        stopwatch.lap("plan");

        progress.judging(mutants.len());
        let case = Case {
            program,
            mutants,
            woven,
            launcher,
            baseline: &probed.baseline,
            planner,
            calls: &survey.calls,
            started,
            settings,
        };
        let judged =
            judge::judge_all(&case, warmed, early.into_iter().collect(), &|verdict| progress.judged(verdict.status));
        stopwatch.split_lap("judge", "explain", judged.explaining);

        let tree = &probed.baseline.tree;
        let set_aside: Vec<_> = judged.set_aside.iter().map(|(node, _)| *node).collect();
        let roster = Roster::new(tree, &project.module, &set_aside);
        let classes =
            Executed::of(&probed, program, coverage, &roster, &planner.focal).describe(project, program, coverage)?;
        let mut verdicts = judged.verdicts.into_iter().enumerate();
        let judge = |mutant: &Mutant| {
            if let Some(verdict) = filtered(mutant) {
                return Some(judgement(mutant, program, verdict));
            }
            let (number, verdict) = verdicts.next()?;
            Some(with_tests(&case, &roster, number, verdict?))
        };
        let judgements: Vec<Judgement> = self.mutants.iter().filter_map(judge).collect();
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
            selection: settings.selection,
            has_matrix: settings.wants_every_killer,
            mutants: judgements,
            classes,
            test_table: roster.table,

            ..Outcome::empty()
        };
        Ok((outcome, judged.stopped_by))
    }
}

/// A judgement, with all that names tests.
fn with_tests(case: &Case, roster: &Roster, mutant: usize, verdict: Verdict) -> Judgement {
    let planner = case.planner;
    let mut closest_tests = Vec::new();
    if verdict.status == Status::Survived {
        for test in planner.closest(mutant).into_iter().flat_map(|node| roster.below(node).iter()) {
            closest_tests.extend((!closest_tests.contains(&test)).then_some(test));
            if closest_tests.len() == CLOSEST_TESTS {
                break;
            }
        }
    }
    let has_row =
        case.settings.wants_every_killer && (verdict.status.is_detected() || verdict.status == Status::Survived);
    let matrix = has_row.then(|| {
        let killers = roster.set_of(verdict.killers.iter().copied());
        let untried = roster.set_of(verdict.untried.iter().copied().chain(planner.left_out(mutant))).without(&killers);
        Box::new(MatrixRow { killers, covering: roster.set_of(planner.covering(mutant)), untried })
    });
    let by_accident = matrix.as_ref().filter(|row| !row.killers.is_empty()).map_or(verdict.by_accident, |row| {
        let focal = roster.set_of(planner.focal_tests(mutant).iter().copied());
        !focal.is_empty() && focal.is_disjoint(&row.killers) && focal.is_disjoint(&row.untried)
    });
    let detected_by = verdict.killer.map(|node| planner.tree.name(node));
    Judgement {
        detected_by,
        closest_tests,
        by_accident,
        matrix,
        ..judgement(case.mutants[mutant], case.program, verdict)
    }
}

fn judgement(mutant: &Mutant, program: &Program, verdict: Verdict) -> Judgement {
    let is_dead = verdict.status == Status::NoCoverage && mutant.is_apparently_dead;
    let state = verdict.rung.map(|rung| match rung {
        Rung::Warm => State::Warm,
        Rung::Loader | Rung::LoaderInOrder => State::NewLoader,
        Rung::Jvm | Rung::WholeSuite => State::NewJvm,
    });

    Judgement {
        change: Change::of(mutant, program),
        status: verdict.status,
        reason: verdict
            .reason
            .or_else(|| is_dead.then(|| "apparently dead: the method is private, and nothing calls it".into())),
        detected_by: None,
        tests_run: verdict.tests_run,
        state,
        seconds: verdict.time.as_secs_f64(),
        explanation: verdict
            .explanation
            .or((verdict.status == Status::NoCoverage).then_some(Explanation::NeverExecuted)),
        closest_tests: Vec::new(),
        by_accident: false,
        matrix: None,
    }
}
