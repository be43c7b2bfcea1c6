//! `mutabyte list`.

use std::io::{BufWriter, Write, stdout};
use std::sync::Mutex;

use anyhow::Result;
use clap::Args;
use rayon::prelude::*;
use serde::Serialize;

use crate::cli::load::each_module;
use crate::cli::project::ProjectArgs;
use crate::exit::Exit;
use crate::mutate::Mutant;
use crate::outcome::{Change, Status};
use crate::project::Program;
use crate::report::console::{Locator, printable};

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
    apparently_dead: bool,
}

pub fn list(args: ListArgs) -> Result<Exit> {
    let build = &args.project.into_build()?;
    let mut out = BufWriter::new(stdout().lock());
    let tally = each_module(build, |project, program, mutants| {
        let shown: Vec<&Mutant> = mutants.iter().filter(|mutant| args.filtered || mutant.filtered.is_none()).collect();
        let locator = Mutex::new(Locator::new(&project.sources));
        let of_class = |mutants: &[&Mutant]| {
            if args.json { as_json(program, mutants) } else { Ok(as_text(program, mutants, &locator)) }
        };
        let texts: Vec<Vec<u8>> = shown.par_chunk_by(|a, b| a.class == b.class).map(of_class).collect::<Result<_>>()?;
        texts.iter().try_for_each(|text| out.write_all(text))?;
        // The process is about to end, and freeing them takes one core for a while.
        std::mem::forget(mutants);

        Ok(())
    })?;
    out.flush()?;
    super::warn_of_stale_declarations(build)?;
    if !args.filtered {
        tally.require_some()?;
    }
    Ok(Exit::Done)
}

fn as_json(program: &Program, mutants: &[&Mutant]) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    for mutant in mutants {
        let listed = Listed {
            change: Change::of(mutant, program),
            status: mutant.filtered.as_ref().map(|filtered| filtered.kind.into()),
            reason: mutant.filtered.as_ref().map(|filtered| &*filtered.reason),
            apparently_dead: mutant.is_apparently_dead,
        };
        serde_json::to_writer(&mut out, &listed)?;
        out.push(b'\n');
    }
    Ok(out)
}

/// The mutants are of one class, so they share their file.
fn as_text(program: &Program, mutants: &[&Mutant], locator: &Mutex<Locator>) -> Vec<u8> {
    let bare = Change { line: 0, description: String::new(), ..Change::of(mutants[0], program) };
    let place = locator.lock().expect("no thread panics while it holds the lock").describe(&bare);
    let place = place.trim_end_matches(":0: ");
    let mut out = Vec::with_capacity(mutants.len() * (place.len() + 128));
    for Mutant { line, description, id, filtered, is_apparently_dead, .. } in mutants {
        let is_plain = description.bytes().all(|byte| matches!(byte, b' '..=b'~'));
        let escaped = (!is_plain).then(|| printable(description));
        let _ = write!(out, "{place}:{line}: {} [{id}]", escaped.as_ref().unwrap_or(description));
        let _ = match filtered {
            Some(filtered) => writeln!(out, " ({}: {})", Status::from(filtered.kind), printable(&filtered.reason)),
            None if *is_apparently_dead => writeln!(out, " (apparently dead)"),
            None => writeln!(out),
        };
    }
    out
}
