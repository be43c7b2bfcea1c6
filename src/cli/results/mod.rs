//! The commands that present results.

use anyhow::Result;
use clap::Subcommand;

use crate::exit::Exit;

#[derive(Subcommand)]
pub enum Command {}

impl Command {
    pub fn execute(self) -> Result<Exit> {
        match self {}
    }
}
