//! `mutabyte run`.

use std::collections::HashSet;
use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use anyhow::{Result, bail};
use clap::Args;

use super::Command;
use super::invocation::Invocation;
use super::judging::JudgingArgs;
use super::load::{Tally, load_with_jvm, require_tests};
use super::output::create_log;
use super::pitest::Options;
use super::project::{ProjectArgs, note};
use super::publish::PublishArgs;
use crate::exit::{Exit, is_no_tests};
use crate::judge::Settings;
use crate::jvm::WorkerSettings;
use crate::mutate::MutantId;
use crate::outcome::{Module, Outcome};
use crate::project::{Build, Program, Project};
use crate::run::{Run, Stopwatch, untested_classes};

/// File systems keep times coarsely.
const CLOCK_GRAIN: Duration = Duration::from_secs(1);

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    project: ProjectArgs,
    #[command(flatten)]
    judging: JudgingArgs,

    #[command(flatten)]
    publish: PublishArgs,
}

/// A run across the projects of a build, one test JVM after the other.
struct Tour<'a> {
    build: &'a Build,
    judging: &'a JudgingArgs,
    settings: Settings,
    log: File,
    tally: Tally,
    outcome: Outcome,
    /// Why the first project that should have had tests had none.
    no_tests: Option<anyhow::Error>,
}

fn arguments(invocation: &Invocation) -> Result<RunArgs> {
    let Command::Run(args) = invocation.command()? else { bail!("this is no run") };
    Ok(args)
}

pub fn run(mut invocation: Invocation, pitest: Option<Options>) -> Result<Exit> {
    let start = SystemTime::now() - CLOCK_GRAIN;
    let args = arguments(&invocation)?;
    // A mistake should show before the build tool has taken its time.
    args.publish.check()?;
    crate::interrupt::listen()?;
    let (build, pitest) = &args.project.load(pitest)?;
    if let Some(options) = pitest {
        invocation = invocation.or(options.flags()?)?;
    }
    if invocation.has("described") {
        mark_for_rerun(build, invocation.reaches_outside());
    }
    let exit = judge(arguments(&invocation)?, build, pitest.as_ref().is_some_and(Options::allows_no_mutants));
    pitest.iter().try_for_each(|options| options.copy_reports(&build.report_dir, start))?;
    exit
}

/// Gradle's task is never up to date while this file exists.
fn mark_for_rerun(build: &Build, is_needed: bool) {
    let marker = build.work_dir.join("rerun");
    let _ = if is_needed { fs::write(marker, "") } else { fs::remove_file(marker) };
}

fn judge(args: RunArgs, build: &Build, allows_no_mutants: bool) -> Result<Exit> {
    let publisher = args.publish.check()?;
    require_tests(build)?;
    let mut tour = Tour {
        build,
        judging: &args.judging,
        settings: Settings { names_tests_by_block: publisher.needs_tests_by_block(), ..args.judging.settings() },
        log: create_log(build, "workers.log")?,
        tally: Tally::default(),
        outcome: Outcome { root: build.root.clone(), modules: Module::all_of(build), ..Outcome::empty() },
        no_tests: None,
    };
    let mut stopped_by = None;
    for tester in &build.projects {
        stopped_by = tour.visit(tester)?;
        if stopped_by.is_some() {
            break;
        }
    }
    match tour.tally.require_some() {
        Err(error) if allows_no_mutants => note(&error.to_string()),
        found => found?,
    }
    if let Some(error) = tour.no_tests.filter(|_| tour.outcome.tests == 0) {
        return Err(error);
    }
    super::mutants::warn_of_stale_declarations(build)?;
    let exit = publisher.publish(&tour.outcome, &build.report_dir)?;
    stopped_by.map_or(Ok(exit), Err)
}

impl Tour<'_> {
    /// Gives what stopped the run, if it left verdicts worth writing.
    fn visit(&mut self, tester: &Project) -> Result<Option<anyhow::Error>> {
        let mut stopwatch = Stopwatch::start();
        let (owners, java, classes) = &load_with_jvm(self.build, tester)?;
        let program = &Program::parse(classes)?;
        stopwatch.lap("read");
        let mut mutants = self.tally.find(program, tester, owners)?;
        if !self.judging.wants_every_killer() {
            let detected = self.outcome.mutants.iter().filter(|mutant| mutant.status.is_detected());
            let detected: HashSet<MutantId> = detected.map(|mutant| mutant.change.id).collect();
            mutants.retain(|mutant| !detected.contains(&mutant.id));
        }
        stopwatch.lap("mutate");

        let has_tests = self.build.projects.len() == 1 || !program.test_candidates(tester)?.is_empty();
        if has_tests && mutants.iter().any(|mutant| mutant.filtered.is_none()) {
            let workers =
                WorkerSettings { max_memory: self.judging.workers.max_memory, log: Some(self.log.try_clone()?) };
            let run = Run { project: tester, java, program, mutants: &mutants, settings: self.settings };
            match run.execute(workers, stopwatch) {
                Ok((outcome, stopped_by)) => {
                    self.outcome.absorb(outcome);
                    return Ok(stopped_by);
                }
                Err(error) if is_no_tests(&error) => self.no_tests = self.no_tests.take().or(Some(error)),
                Err(error) => return Err(error),
            }
            stopwatch = Stopwatch::start();
        }
        self.outcome.absorb(untested_classes(tester, program, &mutants, self.settings, stopwatch)?);
        Ok(None)
    }
}
