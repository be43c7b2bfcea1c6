//! The commands about mutants and operators, which run no test.

mod list;
mod operators;

use anyhow::Result;
use clap::Subcommand;

use crate::exit::Exit;

#[derive(Subcommand)]
pub enum Command {
    /// List the mutants without running anything
    List(Box<list::ListArgs>),
    /// List the operators and their groups, each with an example
    Operators(operators::OperatorsArgs),
}

impl Command {
    pub fn execute(self) -> Result<Exit> {
        match self {
            Self::List(args) => list::list(*args),
            Self::Operators(args) => operators::operators(&args),
        }
    }
}
