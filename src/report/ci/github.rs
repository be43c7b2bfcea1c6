//! Workflow commands that make GitHub Actions annotate a pull request.

use std::io::{Result, Write};

use crate::report::listing::Listing;
use crate::report::text::{counted, printable};

/// GitHub drops a step's warnings after these.
const MOST_WARNINGS: usize = 10;

fn data(text: &str) -> String {
    printable(text).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

pub fn write(out: &mut impl Write, listing: &Listing) -> Result<()> {
    let mutants = listing.undetected_by_priority();
    for &placed in mutants.iter().take(MOST_WARNINGS) {
        write!(out, "::warning file={},line={}", property(&listing.path_in_repository(placed)), placed.line().max(1))?;
        if let Some((mark, line)) = placed.mark.zip(placed.source_line()) {
            let [before, last] = [mark.columns.start, mark.columns.end].map(|end| line[..end].chars().count());
            write!(out, ",col={},endColumn={last}", before + 1)?;
        }
        writeln!(out, ",title=Undetected mutant::{}", data(&listing.message(placed)))?;
    }
    if mutants.len() > MOST_WARNINGS {
        let more = counted(mutants.len() - MOST_WARNINGS, "more undetected mutant");
        writeln!(
            out,
            "::notice title=Mutabyte::GitHub shows {MOST_WARNINGS} warnings for a step. The reports have {more}."
        )?;
    }
    Ok(())
}
