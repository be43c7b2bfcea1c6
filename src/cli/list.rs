//! `mutabyte list`.

use std::io::{BufWriter, Write, stdout};

use anyhow::Result;
use serde::Serialize;

use super::args::ListArgs;
use super::{find_some_mutants, load_without_jvm};
use crate::exit::Exit;
use crate::mutate::find_mutants;
use crate::outcome::{Change, Status};
use crate::project::Program;
use crate::report::console::Locator;

#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    change: Change,
    status: Option<Status>,
    reason: Option<&'static str>,
}

pub fn list(args: ListArgs) -> Result<Exit> {
    let project = &args.project.into_project()?;
    let classes = load_without_jvm(project)?;
    let program = &Program::parse(&classes)?;
    let mutants = if args.filtered { find_mutants(program, project)? } else { find_some_mutants(program, project)? };

    let mut out = BufWriter::new(stdout().lock());
    let mut locator = Locator::new(&project.sources);
    for mutant in mutants.iter().filter(|mutant| args.filtered || mutant.filtered.is_none()) {
        let listed = Listed {
            change: Change::of(mutant, program),
            status: mutant.filtered.map(|filtered| filtered.kind.into()),
            reason: mutant.filtered.map(|filtered| filtered.reason),
        };
        if args.json {
            writeln!(out, "{}", serde_json::to_string(&listed)?)?;
        } else {
            let label = listed.status.zip(listed.reason).map(|(status, reason)| format!(" ({status}: {reason})"));
            writeln!(out, "{} [{}]{}", locator.describe(&listed.change), mutant.id, label.unwrap_or_default())?;
        }
    }
    out.flush()?;
    Ok(Exit::Done)
}
