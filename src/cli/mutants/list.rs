//! `mutabyte list`.

use std::io::{BufWriter, Write, stdout};

use anyhow::Result;
use clap::Args;
use serde::Serialize;

use crate::cli::load::each_module;
use crate::cli::project::ProjectArgs;
use crate::exit::Exit;
use crate::outcome::{Change, Status};
use crate::report::console::Locator;

#[derive(Args)]
pub struct ListArgs {
    /// Also list the ignored and the equivalent mutants, each with its reason
    #[arg(long)]
    pub filtered: bool,
    /// Print JSON, one mutant to a line
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub project: ProjectArgs,
}

#[derive(Serialize)]
struct Listed<'m> {
    #[serde(flatten)]
    change: Change,
    status: Option<Status>,
    reason: Option<&'m str>,
}

pub fn list(args: ListArgs) -> Result<Exit> {
    let build = &args.project.into_build()?;
    let mut out = BufWriter::new(stdout().lock());
    let tally = each_module(build, |project, program, mutants| {
        let mut locator = Locator::new(&project.sources);
        for mutant in mutants.iter().filter(|mutant| args.filtered || mutant.filtered.is_none()) {
            let listed = Listed {
                change: Change::of(mutant, program),
                status: mutant.filtered.as_ref().map(|filtered| filtered.kind.into()),
                reason: mutant.filtered.as_ref().map(|filtered| &*filtered.reason),
            };
            if args.json {
                writeln!(out, "{}", serde_json::to_string(&listed)?)?;
            } else {
                let label = listed.status.zip(listed.reason).map(|(status, reason)| format!(" ({status}: {reason})"));
                writeln!(out, "{} [{}]{}", locator.describe(&listed.change), mutant.id, label.unwrap_or_default())?;
            }
        }
        Ok(())
    })?;
    out.flush()?;
    super::warn_of_stale_declarations(build)?;
    if !args.filtered {
        tally.require_some()?;
    }
    Ok(Exit::Done)
}
