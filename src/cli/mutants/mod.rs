//! The commands about mutants and operators, which run no test.

mod list;

use anyhow::Result;
use clap::Subcommand;

use crate::exit::Exit;

#[derive(Subcommand)]
pub enum Command {
    /// List the mutants without running anything
    List(list::ListArgs),
}

impl Command {
    pub fn execute(self) -> Result<Exit> {
        match self {
            Self::List(args) => list::list(args),
        }
    }
}
