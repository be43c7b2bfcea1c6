//! `mutabyte export`.

use std::fs;
use std::io::{Write, stdout};

use anyhow::Result;
use rayon::prelude::*;

use super::args::ExportArgs;
use super::{create_output_directory, find_some_mutants, load_without_jvm, with_ids};
use crate::exit::{Exit, bad_input};
use crate::project::Program;
use crate::report::console::counted;
use crate::weave;

pub fn export(args: ExportArgs) -> Result<Exit> {
    let project = &args.project.into_project()?;
    let classes = load_without_jvm(project)?;
    let program = &Program::parse(&classes)?;
    let mutants = find_some_mutants(program, project)?;
    let chosen = if args.ids.is_empty() {
        mutants.iter().filter(|mutant| mutant.filtered.is_none()).collect()
    } else {
        with_ids(&mutants, &args.ids)?
    };

    create_output_directory(&args.out, project)?;
    chosen.par_iter().try_for_each(|mutant| {
        let class = &program.classes[mutant.class];
        let bytes = weave::plain(program, mutant).map_err(|error| class.unreadable(&error))?;
        let path = args.out.join(mutant.id.to_string()).join(format!("{}.class", class.stored.name));
        let written = fs::create_dir_all(path.parent().unwrap_or(&args.out)).and_then(|()| fs::write(&path, bytes));
        written.map_err(|error| bad_input!("cannot write {}: {error}. Choose another --out.", path.display()))
    })?;
    writeln!(
        stdout(),
        "Wrote {} to {}. Put a mutant's folder first on a class path to use it.",
        counted(chosen.len(), "mutant"),
        args.out.display()
    )?;
    Ok(Exit::Done)
}
