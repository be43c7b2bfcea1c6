//! The flags that choose reports and gates, and what they do with an outcome.

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use crate::exit::Exit;
use crate::outcome::{Outcome, Status};
use crate::report::Format;
use crate::report::console::write_summary;

#[derive(Args)]
#[command(next_help_heading = "Reports")]
pub struct PublishArgs {
    /// The reports to write
    #[arg(long, value_delimiter = ',', default_value = "json", value_name = "FORMATS")]
    format: Vec<Format>,
}

/// Checked before a run, so that a mistake does not show only at its end.
pub struct Publisher {
    format: Vec<Format>,
}

impl PublishArgs {
    pub fn check(self) -> Result<Publisher> {
        Ok(Publisher { format: self.format })
    }
}

impl Publisher {
    /// Whether a report needs to know, for each block of code, which tests executed it.
    pub fn needs_tests_by_block(&self) -> bool {
        false
    }

    pub fn publish(&self, outcome: &Outcome, directory: &Path) -> Result<Exit> {
        let written = self.format.iter().try_for_each(|format| format.write(outcome, directory));
        let sources: Vec<PathBuf> =
            outcome.modules.iter().flat_map(|module| &module.sources).map(|path| outcome.root.join(path)).collect();
        // A closed pipe must not hide the exit code.
        let _ = write_summary(&mut stdout().lock(), outcome, &sources);
        written?;
        for format in &self.format {
            let _ = writeln!(stdout(), "Wrote {}", format.path_in(directory).display());
        }
        let has_errors = outcome.mutants.iter().any(|mutant| mutant.status == Status::Error);
        Ok(if has_errors { Exit::Unjudged } else { Exit::Done })
    }
}
