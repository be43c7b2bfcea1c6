//! Density as tables, CSV, JSON and a page.

use std::io::Write;

use anyhow::Result;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::{DenseFile, DenseLine, Density, average};
use crate::report::html::page::{self, Highlighted, Pack};
use crate::report::text::{cell, clipped, counted, printable};

const DENSEST_LINES_IN_A_PAGE: usize = 1000;
const LONGEST_SOURCE_LINE: usize = 100;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum DensityFormat {
    /// density.html, with a chart and heat maps
    Html,
    /// density.csv, with a row for each file
    Csv,
    /// density-lines.csv, with a row for each line
    LinesCsv,
    /// density.json
    Json,
}

impl DensityFormat {
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Html => "density.html",
            Self::Csv => "density.csv",
            Self::LinesCsv => "density-lines.csv",
            Self::Json => "density.json",
        }
    }

    pub fn write(self, out: &mut impl Write, density: &Density) -> Result<()> {
        match self {
            Self::Html => write_page(out, density),
            Self::Csv => {
                let rows = density.files.iter().map(|file| {
                    let figures =
                        [format!("{:.4}", file.average), file.relevant_lines.to_string(), file.has_source.to_string()];
                    (file, figures, &file.mutants)
                });
                write_csv(out, density, ["average", "relevant_lines", "has_source"], rows)
            }
            Self::LinesCsv => {
                let figures = |line: &DenseLine| {
                    [line.line.to_string(), line.density().to_string(), line.is_relevant.to_string()]
                };
                let rows = (density.files.iter())
                    .flat_map(|file| file.lines.iter().map(move |line| (file, figures(line), &line.mutants)));
                write_csv(out, density, ["line", "density", "is_relevant"], rows)
            }
            Self::Json => {
                let with_lines = |file: &DenseFile| {
                    let mut entry = json!(file);
                    entry["lines"] = json!(file.lines);
                    entry
                };
                let files: Value = density.files.iter().map(with_lines).collect();
                crate::report::json::write(out, &json!({ "series": density.series, "files": files }))
            }
        }
    }
}

fn write_csv<'a>(
    out: &mut impl Write,
    density: &Density,
    headings: [&str; 3],
    rows: impl Iterator<Item = (&'a DenseFile<'a>, [String; 3], &'a Vec<usize>)>,
) -> Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(["module", "file"].into_iter().chain(headings).chain(density.series.iter().map(String::as_str)))?;
    for (file, figures, mutants) in rows {
        let names = [cell(file.module), cell(&file.path)];
        csv.write_record(names.into_iter().chain(figures).chain(mutants.iter().map(usize::to_string)))?;
    }
    Ok(csv.flush()?)
}

fn notes(density: &Density) -> Vec<String> {
    let without_source = density.files.iter().filter(|file| !file.has_source).count();
    let lines = density.files.iter().flat_map(|file| &file.lines);
    let outside: usize = lines.filter(|line| !line.is_relevant).map(DenseLine::density).sum();
    let notes = [
        (without_source > 0).then(|| {
            format!(
                "* No Java or Kotlin source was found for {}, so line tables stand in. They lack most braces and \
                 continued lines, and averages read higher. Give the source roots as --sources.",
                counted(without_source, "file")
            )
        }),
        (outside > 0)
            .then(|| format!("Averages leave out {} outside methods and constructors.", counted(outside, "mutant"))),
    ];
    notes.into_iter().flatten().collect()
}

fn write_page(out: &mut impl Write, density: &Density) -> Result<()> {
    let dense_line = |(file, line): (usize, &DenseLine)| json!({ "file": file, "line": line.line, "mutants": line.mutants, "text": density.files[file].text_of(line) });
    let overview = json!({
        "project": density.project,
        "series": density.series,
        "notes": notes(density),
        "files": density.files,
        "densest_lines": density.densest_lines(DENSEST_LINES_IN_A_PAGE).into_iter().map(dense_line).collect::<Value>(),
    });
    let pack = |(number, file): (usize, &DenseFile)| {
        let data = json!({ "source": file.source.as_ref().map(Highlighted::of), "lines": file.lines });
        Pack::of(format!("file-{number}"), &data)
    };
    let mut packs: Vec<Pack> = density.files.par_iter().enumerate().map(pack).collect::<Result<_>>()?;
    packs.push(Pack::of("overview", &overview)?);
    page::write(out, "density.js", &packs)
}

/// The `top` densest files and lines.
pub fn write_tables(out: &mut impl Write, density: &Density, top: usize) -> Result<()> {
    let columns = |counts: &[usize]| {
        let cells = density.series.iter().zip(counts).map(|(name, count)| format!("{count:>0$}", name.len().max(5)));
        cells.collect::<Vec<_>>().join("  ")
    };
    let series = density.series.iter().map(|name| format!("{name:>5}")).collect::<Vec<_>>().join("  ");
    writeln!(out, "Average  {series}  Lines  File")?;
    for file in density.files.iter().take(top) {
        let (path, star) = (printable(&file.path), if file.has_source { "" } else { " *" });
        writeln!(out, "{:>7.2}  {}  {:>5}  {path}{star}", file.average, columns(&file.mutants), file.relevant_lines)?;
    }
    if density.files.len() > top {
        writeln!(out, "and {}; --top shows more", counted(density.files.len() - top, "more file"))?;
    }

    writeln!(out, "\nDensity  {series}  Line")?;
    for (file, line) in density.densest_lines(top) {
        let file = &density.files[file];
        let text =
            file.text_of(line).map(|text| format!(": {}", clipped(&text.replace('\t', " "), LONGEST_SOURCE_LINE)));
        let place = printable(&format!("{}:{}{}", file.path, line.line, text.unwrap_or_default()));
        writeln!(out, "{:>7}  {}  {place}", line.density(), columns(&line.mutants))?;
    }

    writeln!(out)?;
    notes(density).iter().try_for_each(|note| writeln!(out, "{note}"))?;
    let mutants: usize = density.files.iter().flat_map(|file| &file.mutants).sum();
    let lines: usize = density.files.iter().map(|file| file.relevant_lines).sum();
    let (mean, mutants, lines) = (average(mutants, lines), counted(mutants, "mutant"), counted(lines, "line"));
    Ok(writeln!(out, "Average: {mean:.2}, from {mutants} on {lines} inside methods and constructors")?)
}
