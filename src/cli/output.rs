//! Where commands write.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use anyhow::Result;

use crate::exit::bad_input;
use crate::project::Build;

/// Makes a directory for our output, unless it lies among the user's classes or sources.
pub fn create_output_directory(directory: &Path, build: &Build) -> Result<()> {
    let cannot =
        |error: io::Error| bad_input!("cannot create the directory {}: {error}. Choose another.", directory.display());
    let absolute = std::path::absolute(directory).map_err(cannot)?;
    let real = absolute
        .ancestors()
        .find_map(|existing| Some(existing.canonicalize().ok()?.join(absolute.strip_prefix(existing).ok()?)))
        .unwrap_or_default();
    let mut inputs = build
        .projects
        .iter()
        .flat_map(|project| project.classes.iter().chain(&project.test_classes).chain(&project.sources));
    if let Some(input) = inputs.find(|input| input.canonicalize().is_ok_and(|input| real.starts_with(input))) {
        return Err(bad_input!(
            "the output directory {} lies inside {}, which Mutabyte only reads. Choose one outside it.",
            directory.display(),
            input.display()
        ));
    }
    fs::create_dir_all(directory).map_err(cannot)
}

pub fn create_log(build: &Build, name: &str) -> Result<File> {
    create_output_directory(&build.report_dir, build)?;
    let path = build.report_dir.join(name);
    File::create(&path)
        .map_err(|error| bad_input!("cannot write {}: {error}. Choose another --report-dir.", path.display()))
}
