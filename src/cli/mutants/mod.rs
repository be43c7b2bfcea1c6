//! The commands about mutants and operators, which run no test.

mod ignore;
mod list;
mod operators;

use anyhow::Result;
use clap::Subcommand;

use crate::exit::Exit;
pub use ignore::warn_of_stale_declarations;

#[derive(Subcommand)]
pub enum Command {
    /// List the mutants without running anything
    List(Box<list::ListArgs>),
    /// List the operators and their groups, each with an example
    Operators(operators::OperatorsArgs),
    /// Declare mutants equivalent, in mutabyte-ignore.txt
    Ignore(Box<ignore::IgnoreArgs>),
}

impl Command {
    pub fn execute(self) -> Result<Exit> {
        match self {
            Self::List(args) => list::list(*args),
            Self::Ignore(args) => ignore::ignore(*args),
            Self::Operators(args) => operators::operators(&args),
        }
    }
}
