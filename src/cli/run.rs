//! `mutabyte run`.

use std::io::{Write, stdout};

use anyhow::Result;

use super::args::RunArgs;
use super::{find_some_mutants, load_with_jvm, worker_settings};
use crate::exit::Exit;
use crate::outcome::Status;
use crate::project::Program;
use crate::report::console::write_summary;
use crate::run::{Run, Stopwatch};

pub fn run(args: RunArgs) -> Result<Exit> {
    let mut stopwatch = Stopwatch::start();
    let project = &args.project.into_project()?;
    let (java, classes) = &load_with_jvm(project)?;
    let program = &Program::parse(classes)?;
    stopwatch.lap("read");
    let mutants = &find_some_mutants(program, project)?;
    stopwatch.lap("mutate");

    let run = Run { project, java, program, mutants, selection: args.selection, settings: args.workers.settings() };
    let (outcome, stopped_by) = run.execute(worker_settings(&args.workers, project, "workers.log")?, stopwatch)?;
    let directory = &args.workers.report_dir;
    let written = args.format.iter().try_for_each(|format| format.write(&outcome, directory));
    // A closed pipe must not hide the exit code.
    let _ = write_summary(&mut stdout().lock(), &outcome, &project.sources);
    written?;
    for format in &args.format {
        let _ = writeln!(stdout(), "Wrote {}", format.path_in(directory).display());
    }
    match stopped_by {
        Some(error) => Err(error),
        None if outcome.mutants.iter().any(|mutant| mutant.status == Status::Error) => Ok(Exit::Unjudged),
        None => Ok(Exit::Done),
    }
}
