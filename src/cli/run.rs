//! `mutabyte run`.

use std::fs;
use std::time::{Duration, SystemTime};

use anyhow::{Result, bail};
use clap::Args;

use super::Command;
use super::earlier::publish_keeping;
use super::invocation::Invocation;
use super::judging::JudgingArgs;
use super::load::require_tests;
use super::output::create_log;
use super::pitest::Options;
use super::project::{ProjectArgs, note};
use super::publish::PublishArgs;
use super::scope::ScopeArgs;
use super::tour::Tour;
use crate::exit::Exit;
use crate::judge::Settings;
use crate::project::Build;
use crate::report::Format;

/// File systems keep times coarsely.
const CLOCK_GRAIN: Duration = Duration::from_secs(1);

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    project: ProjectArgs,
    #[command(flatten)]
    judging: JudgingArgs,
    #[command(flatten)]
    scope: ScopeArgs,
    #[command(flatten)]
    publish: PublishArgs,
}

fn arguments(invocation: &Invocation) -> Result<RunArgs> {
    let Command::Run(args) = invocation.command()? else { bail!("this is no run") };
    Ok(*args)
}

pub fn run(mut invocation: Invocation, pitest: Option<Options>) -> Result<Exit> {
    let start = SystemTime::now() - CLOCK_GRAIN;
    let args = arguments(&invocation)?;
    // A mistake should show before the build tool has taken its time.
    args.publish.check()?;
    if args.scope.shard.is_some() {
        // If this shard fails, a merge must not take its last result for its new one.
        let _ = fs::remove_file(Format::Json.path_in(&args.scope.output_dir(&args.project.likely_report_dir())));
    }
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
    let mut publisher = args.publish.check()?;
    require_tests(build)?;
    let settings = Settings { names_tests_by_block: publisher.needs_tests_by_block(), ..args.judging.settings() };
    let chosen = &args.scope.choose(build, settings, &publisher.known_killers)?;
    let directory = &args.scope.output_dir(&build.report_dir);
    publisher.keep_earlier_result(directory)?;
    if args.scope.shard.is_some() {
        publisher.also_write(Format::Json);
    }
    // A merge or a saved result may be given any gate, so one shard measures all coverage, and any run that of changed lines.
    let needs_coverage =
        args.scope.shard.map_or(publisher.needs_coverage() || chosen.has_changes(), |shard| shard.number == 1);
    let log = create_log(&Build { report_dir: directory.clone(), ..build.clone() }, "workers.log")?;
    let found = Tour { build, judging: &args.judging, settings, chosen, needs_coverage, log }.go()?;
    match found.tally.require_some() {
        Err(error) if allows_no_mutants => note(&error.to_string()),
        found => found?,
    }
    if let Some(error) = found.no_tests.filter(|_| found.outcome.tests == 0) {
        if chosen.part.is_whole() || !found.has_skipped_tests {
            return Err(error);
        }
        // The modules that were passed over may have tests.
        note(&format!("No test ran for the chosen mutants: {error}"));
    }
    super::mutants::warn_of_stale_declarations(build)?;
    let exit = publish_keeping(&publisher, found.outcome, directory)?;
    found.stopped_by.map_or(Ok(exit), Err)
}
