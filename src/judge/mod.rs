//! Runs the plan on workers, and applies the verdict rules.

mod bench;
mod confirm;
mod control;
mod explain;
mod knowledge;
mod limits;
mod matrix;
mod reference;
mod rules;
mod unwoven;

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::baseline::{Baseline, CallGraph};
use crate::exit::Exit;
use crate::jvm::protocol::{Ending, NodeId, Setback};
use crate::jvm::{Launcher, Worker};
use crate::mutate::Mutant;
use crate::outcome::{Explanation, Status};
use crate::plan::{Planner, Rung, Selection};
use crate::project::Program;
use crate::weave::{Soloist, Woven};
use bench::{Bench, Switch, Workshop};
use knowledge::Knowledge;
use limits::WarmUp;
pub use reference::Reference;
use rules::Judge;
pub use unwoven::retry_unwoven;

/// The form that a worker loads classes in when it is started for mutants.
pub const FIRST_SCHEMA: usize = 1;
/// Neighbours share a worker, so that each can start with the last one's killer.
const MAX_NEIGHBOURS: usize = 12;
/// Planned effort, were every mutant to survive, that pays for warming up one more JVM.
const EFFORT_PER_WORKER: Duration = Duration::from_secs(1);

#[derive(Clone, Debug)]
pub struct Verdict {
    pub status: Status,
    pub killer: Option<NodeId>,
    pub reason: Option<String>,
    pub tests_run: usize,
    /// The dearest way in which it was run.
    pub rung: Option<Rung>,
    pub time: Duration,
    /// For a survivor.
    pub explanation: Option<Explanation>,
    /// Its method's focal tests all missed it.
    pub by_accident: bool,
    /// For the matrix: every node that detects it, and those that might and were not tried.
    pub killers: Vec<NodeId>,
    pub untried: Vec<NodeId>,
    /// Only the clock stopped its test.
    pub is_by_clock: bool,
    /// Its killer failed in a new class loader.
    pub is_by_loader: bool,
    /// It comes from the cache.
    pub is_reused: bool,
}

impl Verdict {
    pub fn new(status: Status, reason: Option<String>) -> Self {
        Self {
            status,
            killer: None,
            reason,
            tests_run: 0,
            rung: None,
            time: Duration::ZERO,
            explanation: None,
            by_accident: false,
            killers: Vec::new(),
            untried: Vec::new(),
            is_by_clock: false,
            is_by_loader: false,
            is_reused: false,
        }
    }

    /// A test that fails on a refusal has met a mutant that turns on the user's files. If all pass
    /// regardless, nobody knows what they would have done had it been let through.
    fn of(detection: Option<Setback>, refusal: Option<String>) -> Self {
        let Some(setback) = detection else {
            return Self::new(if refusal.is_some() { Status::Error } else { Status::Survived }, refusal);
        };
        let status = match setback.ending {
            Ending::Failed if setback.message.starts_with("java.lang.VerifyError") => {
                return Self::new(Status::Error, Some(setback.message));
            }
            Ending::Failed | Ending::Died => Status::Killed,
            Ending::OutOfSteps | Ending::OutOfTime => Status::TimedOut,
        };
        Self {
            killer: Some(setback.node),
            is_by_clock: setback.ending == Ending::OutOfTime,
            ..Self::new(status, Some(setback.message))
        }
    }

    /// Our own failure earns the mutant no credit. Only an error with a known cause ends the run.
    fn or_error(result: Result<Self>) -> Result<Self> {
        result.or_else(|error| {
            if is_ours(&error) { Ok(Self::new(Status::Error, Some(format!("{error:#}")))) } else { Err(error) }
        })
    }
}

/// Whether it is a failure of ours, rather than bad input or an interruption.
fn is_ours(error: &anyhow::Error) -> bool {
    Exit::of(error) == Exit::Internal
}

#[derive(Clone, Copy)]
pub struct Settings {
    /// `None` for as many as pay, up to one per core.
    pub jobs: Option<usize>,
    /// Added to twice a test's own time, to give its limit on the clock.
    pub timeout: Duration,
    pub reversed: bool,
    pub selection: Selection,
    /// Whether the outcome is to name the tests that execute each block of code.
    pub names_tests_by_block: bool,
    pub wants_every_killer: bool,
    /// How long the rerun that explains survivors may take; `None` for a small share of the run.
    pub explain_for: Option<Duration>,
}

impl Settings {
    pub fn most_workers(self) -> usize {
        self.jobs.unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from))
    }
}

/// Everything that judging reads.
pub struct Case<'a> {
    pub program: &'a Program<'a>,
    pub mutants: &'a [&'a Mutant],
    pub woven: &'a Woven,
    pub launcher: &'a Launcher<'a>,
    pub baseline: &'a Baseline,
    pub planner: &'a Planner<'a>,
    pub calls: &'a CallGraph<'a>,
    /// When the baseline started.
    pub started: Instant,
    pub settings: Settings,
}

pub struct Judged {
    /// `None` for the mutants that were still waiting when the run was stopped.
    pub verdicts: Vec<Option<Verdict>>,
    /// The tests that passed the baseline and later failed without a mutant, with the failure.
    pub set_aside: Vec<(NodeId, String)>,
    pub stopped_by: Option<anyhow::Error>,
    /// Of the time taken, what went into explaining survivors.
    pub explaining: Duration,
}

/// Hears of a mutant's verdict, of whether that is its first, and of the methods that ran on the way to it.
pub type OnVerdict<'a> = &'a (dyn Fn(usize, &Verdict, bool, Option<&BTreeSet<usize>>) + Sync);

/// Judges the `waiting` mutants, and adds them to the `known` verdicts. `warmed` is the baseline's JVM, and
/// `started` are further ones that load the first schema.
pub fn judge_all(
    case: &Case,
    known: Vec<Option<Verdict>>,
    mut waiting: Vec<usize>,
    (mut warmed, mut started): (Option<Worker>, Vec<Worker>),
    on_verdict: OnVerdict,
) -> Judged {
    let workshop = Workshop::new(
        case.launcher,
        case.baseline,
        FIRST_SCHEMA,
        Some(Soloist::new(case.program, case.mutants, case.woven)),
    );
    let knowledge = Knowledge::new(&case.baseline.tree, case.launcher.uses_modules);
    let verdicts = Mutex::new(known);
    let lock = || verdicts.lock().expect("no thread panics while it holds the lock");
    let record = |mutant: usize, verdict: Verdict, executed: Option<BTreeSet<usize>>| {
        let is_first = lock()[mutant].is_none();
        on_verdict(mutant, &verdict, is_first, executed.as_ref());
        lock()[mutant] = Some(verdict);
    };
    let (mut stopped_by, mut judges) = (None, Vec::new());
    // A test that proves flaky, or flaky in new loaders, takes its kills with it, and those mutants go round again.
    while !waiting.is_empty() && stopped_by.is_none() {
        let (batches, effort) = batches(case, &waiting);
        let paying = 1 + effort.div_duration_f32(EFFORT_PER_WORKER) as usize;
        let workers = case.settings.jobs.unwrap_or(paying.min(case.settings.most_workers())).min(batches.len());
        let bench = |_| match warmed.take() {
            Some(worker) => Bench::adopting_baseline(&workshop, worker, &mutated_classes(case)),
            None => Bench::new(&workshop, started.pop()),
        };
        judges.clear();
        judges.extend((0..workers).map(bench).map(|bench| Judge::new(case, &knowledge, bench)));
        started.clear();
        stopped_by = share_out(judges.iter_mut().collect(), batches, |judge, batch| {
            batch.into_iter().try_for_each(|mutant| judge.judge(mutant, &record))
        })
        .err();
        // A run that was stopped leaves survivors in doubt.
        judges.iter().flat_map(|judge| &judge.suspects).for_each(|suspect| lock()[suspect.0] = None);

        let verdicts = lock();
        let is_tainted = |verdict: &Verdict| {
            verdict.killer.is_some_and(|killer| {
                knowledge.is_flaky(killer) || verdict.is_by_loader && knowledge.fails_in_loaders(killer)
            })
        };
        waiting = (0..verdicts.len()).filter(|&mutant| verdicts[mutant].as_ref().is_some_and(is_tainted)).collect();
    }
    let mut verdicts = verdicts.into_inner().expect("the workers have finished");
    waiting.into_iter().for_each(|mutant| verdicts[mutant] = None);
    for (mutant, verdict) in verdicts.iter_mut().enumerate() {
        if verdict.as_ref().is_some_and(|verdict| verdict.status == Status::Survived)
            && !case.planner.is_covered(mutant, |node| knowledge.is_flaky(node))
        {
            *verdict = Some(Verdict::new(Status::NoCoverage, None));
        }
    }
    let start = Instant::now();
    judges.retain(|_| stopped_by.is_none());
    let explained = explain::explain(case, judges, &mut verdicts);
    Judged {
        verdicts,
        set_aside: knowledge.take_set_aside(),
        stopped_by: stopped_by.or(explained.err()),
        explaining: start.elapsed(),
    }
}

fn mutated_classes<'a>(case: &Case<'a>) -> Vec<&'a str> {
    let classes = case.program.classes.iter().zip(&case.woven.forms);
    classes.filter(|(_, forms)| forms.len() > FIRST_SCHEMA).map(|(class, _)| &*class.stored.name).collect()
}

/// Runs of neighbours, the dearest first so that no worker is left with a long one at the end.
fn batches(case: &Case, mutants: &[usize]) -> (Vec<Vec<usize>>, Duration) {
    let method = |mutant: usize| (case.mutants[mutant].class, case.mutants[mutant].method);
    let runs = mutants.chunk_by(|&a, &b| method(a) == method(b)).flat_map(|run| run.chunks(MAX_NEIGHBOURS));
    let mut batches: Vec<(Duration, Vec<usize>)> =
        runs.map(|run| (run.iter().map(|&mutant| case.planner.effort(mutant)).sum(), run.to_vec())).collect();
    batches.sort_by_key(|(effort, _)| std::cmp::Reverse(*effort));
    if case.settings.reversed {
        batches.reverse();
        batches.iter_mut().for_each(|(_, batch)| batch.reverse());
    }
    let effort = batches.iter().map(|(effort, _)| effort).sum();
    (batches.into_iter().map(|(_, batch)| batch).collect(), effort)
}

/// Gives each lane a thread, and each item to the next lane that is free. The first error stops all.
fn share_out<L: Send, T: Send>(
    lanes: Vec<L>,
    items: Vec<T>,
    work: impl Fn(&mut L, T) -> Result<()> + Sync,
) -> Result<()> {
    let (sender, queue) = crossbeam_channel::unbounded();
    items.into_iter().for_each(|item| drop(sender.send(item)));
    let drain = |mut lane: L| {
        queue.try_iter().try_for_each(|item| work(&mut lane, item)).inspect_err(|_| queue.try_iter().for_each(drop))
    };
    thread::scope(|scope| {
        let threads: Vec<_> = lanes.into_iter().map(|lane| scope.spawn(|| drain(lane))).collect();
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

impl Case<'_> {
    fn warm_up(&self) -> WarmUp {
        WarmUp { time: self.planner.warm_up_time(), steps: self.planner.flow.one_time_steps }
    }

    /// `None` if the mutant could not be woven.
    fn switch(&self, mutant: usize) -> Option<Switch<'_>> {
        Some(Switch { number: mutant, program: self.program, forms: &self.woven.placements[mutant].as_ref()?.forms })
    }
}
