//! Mutant density: how many mutants a line has, and a file on average. It needs no tests.

mod write;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use super::source::{File, Origin, Source, Sources, lines_in_methods};
pub use write::{DensityFormat, write_tables};

/// What a class file says about a line.
#[derive(Clone, Copy)]
pub enum Sighting {
    /// A method or constructor has instructions on it.
    Code { line: u16 },
    /// It has a mutant of the series with this number.
    Mutant { line: u16, series: usize },
}

pub struct Density<'a> {
    pub project: Option<String>,
    /// The operators or groups that are shown apart.
    pub series: &'a [String],
    /// The densest first.
    pub files: Vec<DenseFile<'a>>,
}

#[derive(Serialize)]
pub struct DenseFile<'a> {
    path: String,
    module: &'a str,
    package: &'a str,
    /// If not, the class files' line tables say which lines are relevant.
    has_source: bool,
    average: f64,
    /// Lines of code inside methods and constructors.
    relevant_lines: usize,
    /// For each series, those on relevant lines.
    mutants: Vec<usize>,
    #[serde(skip)]
    lines: Vec<DenseLine>,
    #[serde(skip)]
    source: Option<Source>,
}

/// A line that is relevant or has mutants.
#[derive(Serialize)]
struct DenseLine {
    line: usize,
    is_relevant: bool,
    mutants: Vec<usize>,
}

impl DenseLine {
    fn density(&self) -> usize {
        self.mutants.iter().sum()
    }
}

#[expect(clippy::cast_precision_loss, reason = "the counts are far below 2^52")]
fn average(mutants: usize, lines: usize) -> f64 {
    mutants as f64 / lines.max(1) as f64
}

impl<'a> DenseFile<'a> {
    fn of(File { module, package, path, source, items }: File<'a, Sighting>, series_count: usize) -> Self {
        let in_methods = source.as_ref().and_then(lines_in_methods);
        let mut lines: BTreeMap<usize, DenseLine> = BTreeMap::new();
        let blank = |line| DenseLine { line, is_relevant: false, mutants: vec![0; series_count] };
        for (line, _) in (1..).zip(in_methods.iter().flatten()).filter(|(_, is_inside)| **is_inside) {
            lines.insert(line, DenseLine { is_relevant: true, ..blank(line) });
        }
        for sighting in items {
            let (Sighting::Code { line } | Sighting::Mutant { line, .. }) = sighting;
            let entry = lines.entry(line.into()).or_insert_with(|| blank(line.into()));
            match sighting {
                Sighting::Code { .. } => entry.is_relevant |= in_methods.is_none() && line > 0,
                Sighting::Mutant { series, .. } => entry.mutants[series] += 1,
            }
        }
        let lines: Vec<DenseLine> = lines.into_values().filter(|line| line.is_relevant || line.density() > 0).collect();
        let relevant = || lines.iter().filter(|line| line.is_relevant);
        let mutants: Vec<usize> = (0..series_count).map(|at| relevant().map(|line| line.mutants[at]).sum()).collect();
        let relevant_lines = relevant().count();
        let (has_source, average) = (in_methods.is_some(), average(mutants.iter().sum(), relevant_lines));
        Self { path, module, package, has_source, average, relevant_lines, mutants, lines, source }
    }

    fn text_of(&self, line: &DenseLine) -> Option<&str> {
        self.source.as_ref()?.line(line.line).map(str::trim)
    }
}

impl<'a> Density<'a> {
    pub fn of(
        sources: &Sources,
        series: &'a [String],
        sightings: impl Iterator<Item = (Origin<'a>, Sighting)>,
    ) -> Self {
        let mut files: Vec<DenseFile> =
            sources.gather(sightings).into_par_iter().map(|file| DenseFile::of(file, series.len())).collect();
        files.retain(|file| !file.lines.is_empty());
        files.sort_by(|a, b| b.average.total_cmp(&a.average));
        Self { project: sources.project_name(), series, files }
    }

    pub fn has_lines(&self) -> bool {
        self.files.iter().any(|file| file.relevant_lines > 0)
    }

    /// Each with the number of its file.
    fn densest_lines(&self, count: usize) -> Vec<(usize, &DenseLine)> {
        let lines = self.files.iter().enumerate().flat_map(|(at, file)| file.lines.iter().map(move |line| (at, line)));
        let mut lines: Vec<_> = lines.filter(|(_, line)| line.line > 0 && line.density() > 0).collect();
        lines.sort_by_cached_key(|(_, line)| Reverse(line.density()));
        lines.truncate(count);
        lines
    }
}
