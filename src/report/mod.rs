//! Writes an outcome for people and for other tools.

mod ci;
pub mod console;
pub mod density;
mod excerpt;
pub mod gates;
mod html;
mod json;
pub mod listing;
mod percent;
mod pitest;
pub mod source;
mod text;

use std::fs::File;
use std::io::{BufWriter, IntoInnerError, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::NamedTempFile;

use crate::exit::bad_input;
use gates::Miss;
pub use json::load;
use listing::Listing;
pub use pitest::summary::wording as pitest_wording;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Format {
    /// index.html, a page that needs no other file
    Html,
    /// mutabyte.json, which `show`, `report` and `verify --sample` read
    Json,
    /// summary.md, for a pull request
    Markdown,
    /// mutation-report.json, for Stryker's viewer and dashboard
    Stryker,
    /// mutabyte.sarif, for code scanning
    Sarif,
    /// gl-code-quality-report.json
    Gitlab,
    /// Annotations for GitHub Actions, on standard output
    Github,
    /// Pitest's mutations.xml
    PitXml,
    /// Pitest's mutations.csv
    PitCsv,
    /// Pitest's linecoverage.xml
    PitCoverage,
    /// Pitest's closing sections, on standard output
    PitSummary,
}

impl Format {
    /// `None` for those that go to standard output.
    pub fn file_name(self) -> Option<&'static str> {
        Some(match self {
            Self::Html => "index.html",
            Self::Json => "mutabyte.json",
            Self::Markdown => "summary.md",
            Self::Stryker => "mutation-report.json",
            Self::Sarif => "mutabyte.sarif",
            Self::Gitlab => "gl-code-quality-report.json",
            Self::PitXml => "mutations.xml",
            Self::PitCsv => "mutations.csv",
            Self::PitCoverage => "linecoverage.xml",
            Self::Github | Self::PitSummary => return None,
        })
    }

    /// For a format that has a file.
    pub fn path_in(self, directory: &Path) -> PathBuf {
        directory.join(self.file_name().unwrap_or_default())
    }

    pub fn write(self, out: &mut impl Write, listing: &Listing, misses: &[Miss]) -> Result<()> {
        let outcome = listing.outcome;
        match self {
            Self::Html => html::write(out, listing, misses)?,
            Self::Json => json::write(out, outcome)?,
            Self::Markdown => ci::markdown::write(out, listing, misses)?,
            Self::Stryker => serde_json::to_writer(out, &ci::stryker::report(listing))?,
            Self::Sarif => serde_json::to_writer(out, &ci::sarif::report(listing))?,
            Self::Gitlab => json::write(out, &ci::gitlab::report(listing))?,
            Self::Github => ci::github::write(out, listing)?,
            Self::PitXml => pitest::xml::write_mutations(out, outcome)?,
            Self::PitCsv => pitest::write_csv(out, outcome)?,
            Self::PitCoverage => pitest::xml::write_coverage(out, outcome)?,
            Self::PitSummary => pitest::summary::write(out, outcome)?,
        }
        Ok(())
    }
}

/// Replaces an earlier report only once the new one is whole.
pub fn save(path: &Path, write: impl FnOnce(&mut BufWriter<NamedTempFile>) -> Result<()>) -> Result<()> {
    let save = || -> Result<()> {
        let directory = path.parent().unwrap_or(path);
        let mut out = BufWriter::new(tempfile::Builder::new().make_in(directory, |path| File::create_new(path))?);
        write(&mut out)?;
        out.into_inner().map_err(IntoInnerError::into_error)?.persist(path)?;
        Ok(())
    };
    save().map_err(|error| bad_input!("cannot write {}: {error}. Choose another --report-dir.", path.display()))
}
