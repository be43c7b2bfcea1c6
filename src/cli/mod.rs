//! The commands.

mod config;
mod earlier;
mod export;
mod invocation;
mod judging;
mod load;
mod manual;
mod merge;
mod mutants;
mod output;
mod pitest;
mod project;
mod publish;
mod results;
mod run;
mod scope;
mod tour;
mod verify;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::exit::Exit;
use crate::jvm;
use crate::report::console::printable;
use invocation::{Invocation, words_of};

/// Mutation testing for the JVM, on compiled classes
#[derive(Parser)]
#[command(name = "mutabyte", version)]
enum Command {
    /// Judge every mutant, and report the survivors
    Run(Box<run::RunArgs>),
    /// Join the shards of a run into one result, write its reports, and check its gates
    Merge(merge::MergeArgs),
    #[command(flatten)]
    Mutants(mutants::Command),
    #[command(flatten)]
    Results(results::Command),
    /// Judge mutants the slow way: the plain mutant, a fresh JVM, every test
    Verify(verify::VerifyArgs),
    /// Write mutants as class files, to OUT/ID/package/Class.class
    Export(export::ExportArgs),
    /// Run with Pitest's command line, and write its reports
    Pitest(pitest::PitestArgs),
    /// Print the script that completes commands and flags in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
}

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
    let invocation = Invocation::parse(std::env::args_os().collect())?;
    match invocation.command()? {
        Command::Run(_) => run::run(invocation, None),
        Command::Pitest(args) => {
            let (options, flags) = pitest::translate(&args)?;
            let words = ["mutabyte".into(), "run".into()].into_iter().chain(flags.iter().flat_map(words_of));
            run::run(Invocation::without_config(words.collect()), Some(options))
        }
        Command::Completions { shell } => manual::completions(shell),
        Command::Merge(args) => merge::merge(args),
        Command::Man => manual::man(),
        Command::Mutants(command) => command.execute(),
        Command::Results(command) => command.execute(),
        Command::Verify(args) => verify::verify(args),
        Command::Export(args) => export::export(args),
    }
}
