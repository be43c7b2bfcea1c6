//! The HTML report. `web/types.d.ts` describes the same data for the scripts that draw it.

mod findings;
mod methods;
pub(super) mod page;

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::Result;
use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Value, json};

use super::console::caveats;
use super::gates::Miss;
use super::listing::{ListedFile, Listing, Placed, capitalised};
use super::source::utf16_columns;
use super::text::TestName;
use crate::mutate::MutantId;
use crate::outcome::{Coverage, Covered, Explanation, Line, Status, Tally};
use methods::MethodRow;
use page::{Highlighted, Pack};

const FIRST_STEPS: usize = 3;
const MOST_NAMED_TESTS: usize = 20;

#[derive(Serialize)]
struct MutantRow<'a> {
    id: MutantId,
    line: usize,
    status: Status,
    operator: &'a str,
    description: &'a str,
    columns: Option<[usize; 2]>,
    replacement: Option<&'a str>,
    cause: Option<&'static str>,
    notes: Vec<String>,
    test: Option<String>,
    reason: Option<&'a str>,
    by_accident: bool,
    killers: Vec<String>,
    killer_count: usize,
}

#[derive(Serialize)]
struct FilePack<'a> {
    source: Option<Highlighted<'a>>,
    /// For each line with code: its number, whether any and all of it ran, and its branches.
    coverage: Vec<(u16, bool, bool, [usize; 2])>,
    mutants: Vec<MutantRow<'a>>,
    methods: &'a [MethodRow],
}

fn pair(Covered { covered, total }: Covered) -> [usize; 2] {
    [covered, total]
}

fn cause(placed: Placed) -> Option<&'static str> {
    placed.mutant.explanation.as_ref().map(Explanation::title)
}

impl<'a> MutantRow<'a> {
    fn of(listing: &Listing, placed: Placed<'a>) -> Self {
        let mutant = placed.mutant;
        let columns = placed.mark.zip(placed.source_line()).map(|(mark, line)| utf16_columns(line, &mark.columns));
        let killers = mutant.matrix.iter().flat_map(|row| listing.outcome.test_names(&row.killers));
        Self {
            id: mutant.change.id,
            line: placed.line(),
            status: mutant.status,
            operator: &mutant.change.operator,
            description: &mutant.change.description,
            columns: columns.map(|columns| [columns.start, columns.end]),
            replacement: placed.edit().map(|(_, new)| new),
            cause: cause(placed),
            notes: listing.explain(mutant),
            test: mutant.detected_by.as_deref().map(|name| TestName::of(name).short()),
            reason: mutant.reason.as_deref().filter(|_| mutant.explanation.is_none()),
            by_accident: mutant.by_accident,
            killers: killers.take(MOST_NAMED_TESTS).map(|name| TestName::of(name).short()).collect(),
            killer_count: mutant.matrix.as_ref().map_or(0, |row| row.killers.len()),
        }
    }
}

fn file_pack<'a>(listing: &Listing, listed: &'a ListedFile, methods: &'a [MethodRow]) -> FilePack<'a> {
    let lines = Line::of_file(listed.classes.iter().flat_map(|class| &class.methods));
    let coverage = |line: &Line| {
        let branches = Coverage::of_lines(std::slice::from_ref(line)).branches;
        (line.number, line.is_covered(), line.is_fully_covered(), pair(branches))
    };
    FilePack {
        source: listed.file.source.as_ref().map(Highlighted::of),
        coverage: lines.iter().map(coverage).collect(),
        mutants: listed.mutants().map(|placed| MutantRow::of(listing, placed)).collect(),
        methods,
    }
}

/// Every mutant in brief, for search.
fn index<'a>(listing: &'a Listing) -> impl Serialize + 'a {
    let row = |file: usize, placed: Placed<'a>| {
        let (change, status) = (&placed.mutant.change, placed.mutant.status);
        (change.id, file, placed.line(), status, &change.operator, &change.description, cause(placed), placed.edit())
    };
    let files = listing.files.iter().enumerate();
    files.flat_map(|(file, listed)| listed.mutants().map(move |placed| row(file, placed))).collect::<Vec<_>>()
}

fn overview(listing: &Listing, misses: &[Miss], findings: &[findings::List]) -> Value {
    let outcome = listing.outcome;
    let file = |listed: &ListedFile| {
        let coverage = Coverage::of_classes(listed.classes.iter().copied());
        json!({
            "path": listed.file.path,
            "module": listed.file.module,
            "package": listed.file.package,
            "tally": Tally::of(listed.mutants().map(|placed| placed.mutant)),
            "lines": pair(coverage.lines),
            "branches": pair(coverage.branches),
        })
    };
    let undetected = listing.undetected_by_priority();
    let mut causes: BTreeMap<&str, usize> = BTreeMap::new();
    undetected.iter().filter_map(|&placed| cause(placed)).for_each(|cause| *causes.entry(cause).or_default() += 1);
    let step = |&placed: &Placed| {
        let file = listing.files.iter().position(|listed| std::ptr::eq(&raw const listed.file, placed.file));
        json!({ "file": file, "text": placed.source_line(), "mutant": MutantRow::of(listing, placed) })
    };
    let gates = misses.iter().map(|miss| format!("Gate failed: {miss}"));
    json!({
        "project": outcome.root.file_name().map(|name| name.to_string_lossy()),
        "version": outcome.mutabyte_version,
        "tests": outcome.tests,
        "seconds": outcome.phases.iter().map(|phase| phase.seconds).sum::<f64>(),
        "warnings": caveats(outcome).into_iter().chain(gates).collect::<Value>(),
        "files": listing.files.iter().map(file).collect::<Value>(),
        "causes": causes.into_iter().map(|(cause, count)| json!([cause, capitalised(cause), count])).collect::<Value>(),
        "first_steps": undetected.iter().take(FIRST_STEPS).map(step).collect::<Value>(),
        "findings": findings.iter().map(|list| json!([list.title, list.items.len()])).collect::<Value>(),
    })
}

pub fn write(out: &mut impl Write, listing: &Listing, misses: &[Miss]) -> Result<()> {
    let places = &methods::Places::of(listing);
    let methods = &methods::by_file(listing, places);
    let whole = || -> Result<Vec<Pack>> {
        let findings = findings::lists(listing, places);
        Ok(vec![
            Pack::of("overview", &overview(listing, misses, &findings))?,
            Pack::of("findings", &findings)?,
            Pack::of("methods", &methods.iter().flatten().collect::<Vec<_>>())?,
            Pack::of("index", &index(listing))?,
        ])
    };
    let each_file = || -> Result<Vec<Pack>> {
        let pack =
            |(file, listed): (usize, _)| Pack::of(format!("file-{file}"), &file_pack(listing, listed, &methods[file]));
        listing.files.par_iter().enumerate().map(pack).collect()
    };
    let (whole, each_file) = rayon::join(whole, each_file);
    page::write(out, "result.js", &whole?.into_iter().chain(each_file?).collect::<Vec<_>>())
}
