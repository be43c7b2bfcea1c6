//! The commands.

mod args;
mod export;
mod list;
mod run;
mod verify;

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::exit::{Exit, bad_input};
use crate::jvm::{self, JavaHome, WorkerSettings};
use crate::mutate::{Mutant, MutantId, find_mutants};
use crate::project::{Program, Project, StoredClass, load_classes};
use crate::report::console::printable;
use args::{Command, WorkerArgs};

pub fn main() -> ExitCode {
    let exit = match std::panic::catch_unwind(dispatch) {
        Ok(Ok(exit)) => exit,
        // Whoever read our output, such as `head`, has seen enough.
        Ok(Err(error))
            if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            Exit::Done
        }
        Ok(Err(error)) => {
            let lines: Vec<String> = format!("{error:#}").lines().map(printable).collect();
            let _ = writeln!(io::stderr(), "mutabyte: {}", lines.join("\n  "));
            Exit::of(&error)
        }
        Err(_) => Exit::Internal,
    };
    ExitCode::from(exit as u8)
}

fn dispatch() -> Result<Exit> {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == jvm::WORKER_ARGUMENT) {
        return jvm::serve().map(|()| Exit::Done);
    }
    match Command::parse() {
        Command::Run(args) => run::run(args),
        Command::List(args) => list::list(args),
        Command::Verify(args) => verify::verify(args),
        Command::Export(args) => export::export(args),
    }
}

/// For the commands that start no JVM. One is only asked which classes of a multi-release jar count.
fn load_without_jvm(project: &Project) -> Result<Vec<StoredClass>> {
    let release = match JavaHome::locate(project.java_home.as_deref()) {
        Err(_) if project.java_home.is_none() => 0,
        java => java?.release,
    };
    load_classes(project, release)
}

fn load_with_jvm(project: &Project) -> Result<(JavaHome, Vec<StoredClass>)> {
    if project.test_classes.is_empty() {
        return Err(bad_input!(
            "there are no tests to run. Give the compiled tests as --test-classes, and their libraries as --classpath."
        ));
    }
    crate::interrupt::listen()?;
    let java = JavaHome::locate(project.java_home.as_deref())?;
    let classes = load_classes(project, java.release)?;
    if !classes.iter().any(|class| class.is_test) {
        return Err(bad_input!(
            "{} holds no class files. Give the compiled tests, such as target/test-classes, as --test-classes.",
            project.test_classes[0].display()
        ));
    }
    Ok((java, classes))
}

/// At least one of them is not filtered.
fn find_some_mutants(program: &Program, project: &Project) -> Result<Vec<Mutant>> {
    let mutants = find_mutants(program, project)?;
    let classes = program.classes.iter().filter(|class| class.stored.is_main).count();
    match mutants.len() {
        _ if mutants.iter().any(|mutant| mutant.filtered.is_none()) => Ok(mutants),
        _ if classes == 0 => Err(bad_input!(
            "found no classes to mutate. Give --classes a jar, or the directory at the root of the compiled packages, such as target/classes."
        )),
        0 => Err(bad_input!(
            "found no mutants in {classes} classes. Check --target-classes, --exclude-classes, --exclude-methods and --operators; a glob must match a whole name, as com.example.* does."
        )),
        count => Err(bad_input!(
            "all {count} mutants are filtered out. `mutabyte list --filtered` shows why, and --no-filters keeps them."
        )),
    }
}

fn with_ids<'m>(mutants: &'m [Mutant], ids: &[MutantId]) -> Result<Vec<&'m Mutant>> {
    let by_id: HashMap<MutantId, &Mutant> = mutants.iter().map(|mutant| (mutant.id, mutant)).collect();
    let unknown = |id| {
        bad_input!(
            "there is no mutant {id} in these classes. Give the same flags as when it was found; if its code has changed since, `mutabyte list` shows the new ids."
        )
    };
    ids.iter().map(|id| by_id.get(id).copied().ok_or_else(|| unknown(id))).collect()
}

/// Makes a directory for our output, unless it lies among the user's classes or sources.
fn create_output_directory(directory: &Path, project: &Project) -> Result<()> {
    let cannot =
        |error: io::Error| bad_input!("cannot create the directory {}: {error}. Choose another.", directory.display());
    let absolute = std::path::absolute(directory).map_err(cannot)?;
    let real = absolute
        .ancestors()
        .find_map(|existing| Some(existing.canonicalize().ok()?.join(absolute.strip_prefix(existing).ok()?)))
        .unwrap_or_default();
    let mut inputs = project.classes.iter().chain(&project.test_classes).chain(&project.sources);
    if let Some(input) = inputs.find(|input| input.canonicalize().is_ok_and(|input| real.starts_with(input))) {
        return Err(bad_input!(
            "the output directory {} lies inside {}, which Mutabyte only reads. Choose one outside it.",
            directory.display(),
            input.display()
        ));
    }
    fs::create_dir_all(directory).map_err(cannot)
}

fn worker_settings(args: &WorkerArgs, project: &Project, log_name: &str) -> Result<WorkerSettings> {
    create_output_directory(&args.report_dir, project)?;
    let path = args.report_dir.join(log_name);
    let log = File::create(&path)
        .map_err(|error| bad_input!("cannot write {}: {error}. Choose another --report-dir.", path.display()))?;
    Ok(WorkerSettings { max_memory: args.max_memory, log: Some(log) })
}
