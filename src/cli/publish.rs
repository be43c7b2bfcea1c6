//! The flags that choose reports and gates, and what they do with an outcome.

use std::collections::HashMap;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use rayon::prelude::*;

use crate::exit::{Exit, bad_input};
use crate::mutate::MutantId;
use crate::outcome::{Outcome, Status};
use crate::report::console::{printable, write_miss, write_summary};
use crate::report::gates::{Gates, Limit, Measure, Miss, Percent};
use crate::report::listing::Listing;
use crate::report::{self, Format};

#[derive(Args)]
#[command(next_help_heading = "Reports and gates")]
pub struct PublishArgs {
    /// The reports to write
    #[arg(long, value_delimiter = ',', default_values = ["html", "json"], value_name = "FORMATS", ignore_case = true)]
    format: Vec<Format>,
    /// Fail below this mutation score; package=PERCENT and class=PERCENT hold each one to it
    #[arg(long, value_delimiter = ',', value_name = "PERCENT")]
    min_score: Vec<Limit<Percent>>,
    /// Fail below this score among the mutants that tests execute; also package=PERCENT and class=PERCENT
    #[arg(long, value_delimiter = ',', value_name = "PERCENT")]
    min_strength: Vec<Limit<Percent>>,
    /// Fail below this line coverage; also package=PERCENT and class=PERCENT
    #[arg(long, value_delimiter = ',', value_name = "PERCENT")]
    min_coverage: Vec<Limit<Percent>>,
    /// Fail if more mutants survive or have no coverage; also package=COUNT and class=COUNT
    #[arg(long, value_delimiter = ',', value_name = "COUNT")]
    max_survivors: Vec<Limit<usize>>,
    /// Fail if a mutant survives or has no coverage that did not in this saved mutabyte.json
    #[arg(long, value_name = "FILE")]
    no_new_survivors: Option<PathBuf>,
    /// Round overall figures as Pitest does, to this many decimals, before holding them to their minimums
    #[arg(long, hide = true, value_name = "PLACES", value_parser = clap::value_parser!(u32).range(..=12))]
    pitest_rounding: Option<u32>,
}

/// Checked before a run, so that a mistake does not show only at its end.
pub struct Publisher {
    formats: Vec<Format>,
    gates: Gates,
    /// The result that new survivors are told by, and the test that detected each mutant there.
    earlier: Option<PathBuf>,
    pub known_killers: HashMap<MutantId, String>,
}

impl PublishArgs {
    pub fn check(self) -> Result<Publisher> {
        let mut formats = self.format;
        formats.sort_unstable();
        formats.dedup();
        let minimums = [
            (Measure::Score, self.min_score),
            (Measure::Strength, self.min_strength),
            (Measure::Coverage, self.min_coverage),
        ];

        let earlier = self.no_new_survivors.as_deref().map(report::load).transpose()?;
        if let Some(path) =
            self.no_new_survivors.as_ref().filter(|_| earlier.as_ref().is_some_and(|earlier| earlier.unjudged > 0))
        {
            return Err(bad_input!(
                "{} is of a run that was stopped, and lacks some survivors. Give --no-new-survivors a finished one.",
                path.display()
            ));
        }
        let mutants = earlier.iter().flat_map(|earlier| &earlier.mutants);
        let known_killers =
            mutants.filter_map(|mutant| Some((mutant.change.id, mutant.detected_by.clone()?))).collect();
        let gates = Gates {
            minimums: minimums.iter().flat_map(|(measure, limits)| limits.iter().map(|&it| (*measure, it))).collect(),
            max_survivors: self.max_survivors,
            known_survivors: earlier.map(|earlier| {
                let survivors = earlier.mutants.iter().filter(|mutant| mutant.status.is_undetected());
                survivors.map(|mutant| mutant.change.id).collect()
            }),
            pitest_rounding: self.pitest_rounding,
            counts_lines_as_pitest: formats.contains(&Format::PitSummary),
        };
        Ok(Publisher { formats, gates, earlier: self.no_new_survivors, known_killers })
    }
}

impl Publisher {
    /// Whether a report needs to know, for each block of code, which tests executed it.
    pub fn needs_tests_by_block(&self) -> bool {
        self.formats.iter().any(|format| matches!(format, Format::PitCoverage | Format::PitSummary))
    }

    /// Whether a gate or a report is wrong unless the tests run, even with no mutant to judge.
    pub fn needs_coverage(&self) -> bool {
        self.needs_tests_by_block() || self.gates.minimums.iter().any(|(measure, _)| *measure == Measure::Coverage)
    }

    /// A run that replaced the result that it is held to would pass when it is repeated.
    pub fn keep_earlier_result(&self, directory: &Path) -> Result<()> {
        let output = Format::Json.path_in(directory).canonicalize().ok().filter(|_| self.writes(Format::Json));
        match &self.earlier {
            Some(earlier) if earlier.canonicalize().ok() == output => Err(bad_input!(
                "this run would replace {}, which --no-new-survivors compares with. Copy it to another name first.",
                earlier.display()
            )),
            _ => Ok(()),
        }
    }

    pub fn writes(&self, format: Format) -> bool {
        self.formats.contains(&format)
    }

    pub fn also_write(&mut self, format: Format) {
        if !self.writes(format) {
            self.formats.push(format);
        }
    }

    /// Prepares to publish a saved result, which stays as it is, and may lack what a format needs.
    pub fn for_saved(mut self, outcome: &Outcome, saved: &Path, directory: &Path) -> Result<Self> {
        let has_no_blocks = outcome.score.out_of > 0 && outcome.classes.iter().all(|class| class.blocks.is_empty());
        if has_no_blocks && self.formats.contains(&Format::PitCoverage) {
            return Err(bad_input!(
                "{} does not say which tests executed each block. Give --format pit-coverage to `mutabyte run`.",
                saved.display()
            ));
        }
        // Beside the saved result, a mutabyte.json is either that one or a later run's.
        let saved = saved.canonicalize().ok();
        let is_beside = saved.as_deref().and_then(Path::parent) == directory.canonicalize().ok().as_deref();
        self.formats.retain(|&format| {
            !(is_beside && format == Format::Json) && format.path_in(directory).canonicalize().ok() != saved
        });
        Ok(self)
    }

    pub fn publish(&self, outcome: &Outcome, directory: &Path) -> Result<Exit> {
        let (listing, misses) = (&Listing::of(outcome), &self.gates.misses(outcome));
        let files: Vec<Format> = self.formats.iter().copied().filter(|format| format.file_name().is_some()).collect();
        // One that cannot be written does not cost the others.
        let written: Vec<Result<PathBuf>> = (files.par_iter())
            .map(|format| {
                let path = format.path_in(directory);
                report::save(&path, |out| format.write(out, listing, misses)).map(|()| path)
            })
            .collect();
        // A closed pipe must not hide the exit code.
        let _ = self.print(listing, misses, written.iter().flatten());
        written.into_iter().collect::<Result<Vec<_>>>()?;
        Ok(if outcome.unjudged > 0 || outcome.mutants.iter().any(|mutant| mutant.status == Status::Error) {
            Exit::Unjudged
        } else if misses.is_empty() {
            Exit::Done
        } else {
            Exit::GateFailed
        })
    }

    fn print<'p>(&self, listing: &Listing, misses: &[Miss], written: impl Iterator<Item = &'p PathBuf>) -> Result<()> {
        let mut out = BufWriter::new(anstream::stdout().lock());
        write_summary(&mut out, listing)?;
        for path in written {
            writeln!(out, "Wrote {}", printable(&path.to_string_lossy()))?;
        }
        for format in self.formats.iter().filter(|format| format.file_name().is_none()) {
            format.write(&mut out, listing, misses)?;
        }
        for miss in misses {
            match report::pitest_wording(miss).filter(|_| self.formats.contains(&Format::PitSummary)) {
                Some(wording) => writeln!(out, "{wording}")?,
                None => write_miss(&mut out, listing, miss)?,
            }
        }
        Ok(out.flush()?)
    }
}
