//! Pitest's formats, for the scripts and plugins that read them.

pub mod summary;
pub mod xml;

use std::io::Write;

use anyhow::Result;

use super::text::cell;
use crate::mutate::pitest_mutator;
use crate::outcome::{Change, Judgement, Outcome, Status};

/// Pitest leaves out what its filters drop.
fn reported(outcome: &Outcome) -> impl Iterator<Item = &Judgement> {
    outcome.mutants.iter().filter(|mutant| mutant.status.is_scored())
}

fn status(mutant: &Judgement) -> &'static str {
    match mutant.status {
        Status::Killed => "KILLED",
        Status::TimedOut => "TIMED_OUT",
        Status::Survived => "SURVIVED",
        Status::NoCoverage => "NO_COVERAGE",
        Status::Error => "RUN_ERROR",
        Status::Equivalent | Status::Ignored => "EQUIVALENT",
    }
}

fn mutator(change: &Change) -> String {
    pitest_mutator(&change.operator, &change.description)
}

fn source_file(change: &Change) -> &str {
    change.file.as_ref().and_then(|file| file.rsplit('/').next()).unwrap_or("unknown_source")
}

fn killer(mutant: &Judgement) -> Option<&str> {
    mutant.detected_by.as_deref().filter(|_| mutant.status == Status::Killed)
}

pub fn write_csv(out: &mut impl Write, outcome: &Outcome) -> Result<()> {
    let mut rows = csv::Writer::from_writer(out);
    for mutant in reported(outcome) {
        let change = &mutant.change;
        let (mutator, line, killer) = (mutator(change), change.line.to_string(), killer(mutant).unwrap_or("none"));
        let row = [source_file(change), &change.class, &mutator, &change.method, &line, status(mutant), killer];
        rows.write_record(row.map(cell))?;
    }
    Ok(rows.flush()?)
}
