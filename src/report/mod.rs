//! Writes an outcome for people and for other tools.

pub mod console;
mod json;
mod pit_xml;

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::NamedTempFile;

use crate::exit::bad_input;
use crate::outcome::Outcome;
pub use json::load;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// mutabyte.json
    Json,
    /// Pitest's mutations.xml
    PitXml,
}

impl Format {
    pub fn path_in(self, directory: &Path) -> PathBuf {
        directory.join(match self {
            Self::Json => "mutabyte.json",
            Self::PitXml => "mutations.xml",
        })
    }

    /// Replaces an earlier report only once the new one is whole.
    pub fn write(self, outcome: &Outcome, directory: &Path) -> Result<()> {
        let path = self.path_in(directory);
        let write = || -> Result<()> {
            let mut out =
                BufWriter::new(tempfile::Builder::new().make_in(directory, |path| std::fs::File::create_new(path))?);
            match self {
                Self::Json => serde_json::to_writer_pretty(&mut out, outcome)?,
                Self::PitXml => pit_xml::write(&mut out, outcome)?,
            }
            writeln!(out)?;
            NamedTempFile::persist(out.into_inner().map_err(std::io::IntoInnerError::into_error)?, &path)?;
            Ok(())
        };
        write().map_err(|error| bad_input!("cannot write {}: {error}. Choose another --report-dir.", path.display()))
    }
}
