//! Finds a saved result, and the sources that go with it.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use crate::cli::project::default_report_dir;
use crate::exit::bad_input;
use crate::outcome::{Module, Outcome};
use crate::report::{self, Format};

#[derive(Args)]
pub struct SavedArgs {
    /// Where the reports are [default: where `run` puts them]
    #[arg(long, value_name = "DIR")]
    pub report_dir: Option<PathBuf>,
    /// Source roots, if not those of the run
    #[arg(long, value_name = "DIRS")]
    sources: Vec<OsString>,
}

impl SavedArgs {
    /// `given` is a result, or the directory of one.
    pub fn load(&self, given: Option<&Path>) -> Result<(PathBuf, Outcome)> {
        let here = env::current_dir()?;
        let path = match (given, &self.report_dir) {
            (Some(file), _) if !file.is_dir() => file.to_owned(),
            (Some(directory), _) => Format::Json.path_in(directory),
            (None, Some(directory)) => Format::Json.path_in(directory),
            (None, None) => {
                let directory = default_report_dir(&here);
                Format::Json.path_in(directory.strip_prefix(&here).unwrap_or(&directory))
            }
        };
        let mut outcome = report::load(&path)?;
        // It was saved in another checkout, as by an earlier job.
        if !outcome.root.is_dir() {
            outcome.root.clone_from(&here);
        }
        let sources: Vec<PathBuf> = self.sources.iter().flat_map(env::split_paths).collect();
        if let Some(missing) = sources.iter().find(|root| !root.is_dir()) {
            return Err(bad_input!("{} (from --sources) is not a directory. Check the path.", missing.display()));
        }
        if !sources.is_empty() {
            outcome.root = here;
            let with_mutants = outcome.mutants.iter().map(|mutant| &mutant.change.module);
            let names: BTreeSet<&String> =
                with_mutants.chain(outcome.classes.iter().map(|class| &class.module)).collect();
            let module = |name: &String| {
                let saved = outcome.modules.iter().find(|module| module.name == *name);
                Module {
                    name: name.clone(),
                    sources: sources.clone(),
                    encoding: saved.and_then(|it| it.encoding.clone()),
                }
            };
            outcome.modules = names.into_iter().map(module).collect();
        }
        Ok((path, outcome))
    }
}
