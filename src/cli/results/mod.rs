//! The commands that present results.

mod density;
mod report;
mod saved;
mod show;

use anyhow::Result;
use clap::Subcommand;

use crate::exit::Exit;
pub(super) use saved::SavedArgs;

#[derive(Subcommand)]
pub enum Command {
    /// Explain mutants of a saved result: the change, and why it survived or what killed it
    Show(show::ShowArgs),
    /// Write reports, and check gates, from a saved result
    Report(report::ReportArgs),
    /// Rank files and lines by how many mutants they have, without running anything
    Density(Box<density::DensityArgs>),
}

impl Command {
    pub fn execute(self) -> Result<Exit> {
        match self {
            Self::Show(args) => show::show(&args),
            Self::Report(args) => report::report(args),
            Self::Density(args) => density::density(*args),
        }
    }
}
