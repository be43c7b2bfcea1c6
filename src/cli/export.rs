//! `mutabyte export`.

use std::fs;
use std::io::{Write, stdout};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use rayon::prelude::*;

use super::load::{each_module, unknown_id};
use super::output::create_output_directory;
use super::project::ProjectArgs;
use crate::exit::{Exit, bad_input};
use crate::mutate::{Mutant, MutantId};
use crate::report::console::counted;
use crate::weave;

#[derive(Args)]
pub struct ExportArgs {
    /// The mutants to write [default: all]
    #[arg(value_name = "ID")]
    pub ids: Vec<MutantId>,
    /// Where to write them
    #[arg(long, default_value = "mutabyte-report/export", value_name = "DIR")]
    pub out: PathBuf,
    #[command(flatten)]
    pub project: ProjectArgs,
}

pub fn export(args: ExportArgs) -> Result<Exit> {
    let build = &args.project.into_build()?;
    let is_chosen =
        |mutant: &Mutant| if args.ids.is_empty() { mutant.filtered.is_none() } else { args.ids.contains(&mutant.id) };
    let mut written = Vec::new();
    let tally = each_module(build, |_, program, mut chosen| {
        chosen.retain(is_chosen);
        written.extend(chosen.iter().map(|mutant| mutant.id));
        create_output_directory(&args.out, build)?;
        chosen.par_iter().try_for_each(|mutant| {
            for (class, bytes) in weave::plain(program, mutant)? {
                let path =
                    args.out.join(mutant.id.to_string()).join(format!("{}.class", program.classes[class].stored.name));
                let written =
                    fs::create_dir_all(path.parent().unwrap_or(&args.out)).and_then(|()| fs::write(&path, bytes));
                written
                    .map_err(|error| bad_input!("cannot write {}: {error}. Choose another --out.", path.display()))?;
            }
            Ok(())
        })
    })?;
    tally.require_some()?;
    if let Some(&id) = args.ids.iter().find(|id| !written.contains(id)) {
        return Err(unknown_id(id));
    }
    writeln!(
        stdout(),
        "Wrote {} to {}. Put a mutant's folder first on a class path to use it.",
        counted(written.len(), "mutant"),
        args.out.display()
    )?;
    Ok(Exit::Done)
}
