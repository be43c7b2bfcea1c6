//! `mutabyte show`.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::saved::SavedArgs;
use crate::exit::{Exit, bad_input};
use crate::mutate::MutantId;
use crate::report::console::write_mutant;
use crate::report::listing::{Listing, Placed};

#[derive(Args)]
pub struct ShowArgs {
    /// The mutants to explain [default: all that survived]
    #[arg(value_name = "ID")]
    ids: Vec<MutantId>,
    /// A mutabyte.json, or its directory
    #[arg(long, value_name = "FILE", conflicts_with = "report_dir")]
    result: Option<PathBuf>,
    #[command(flatten)]
    saved: SavedArgs,
}

pub fn show(args: &ShowArgs) -> Result<Exit> {
    let (path, outcome) = &args.saved.load(args.result.as_deref())?;
    let listing = &Listing::of(outcome);
    let find = |&id: &MutantId| {
        listing.mutants().find(|placed| placed.mutant.change.id == id).ok_or_else(|| {
            bad_input!("{} has no mutant {id}. Give the result of the run that printed this id.", path.display())
        })
    };
    let mutants: Vec<Placed> = if args.ids.is_empty() {
        listing.mutants().filter(|placed| placed.mutant.status == crate::outcome::Status::Survived).collect()
    } else {
        args.ids.iter().map(find).collect::<Result<_>>()?
    };
    let mut out = BufWriter::new(anstream::stdout().lock());
    if mutants.is_empty() {
        writeln!(out, "No mutant survived.")?;
    }
    for (number, placed) in mutants.into_iter().enumerate() {
        write!(out, "{}", if number == 0 { "" } else { "\n" })?;
        write_mutant(&mut out, listing, placed)?;
    }
    out.flush()?;
    Ok(Exit::Done)
}
