//! The JSON of Stryker's mutation-testing-report-schema, which its viewer and dashboard read.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Map, Value, json};

use crate::outcome::Status;
use crate::report::listing::{ListedFile, Listing, Placed};
use crate::report::source::{Language, utf16_columns};
use crate::report::text::TestName;

/// Numbers the tests as they come. A killer may be a class's set-up, which the outcome's table lacks.
#[derive(Default)]
struct Tests<'a> {
    ids: HashMap<&'a str, usize>,
    by_class: BTreeMap<&'a str, Vec<Value>>,
}

impl<'a> Tests<'a> {
    fn ids(&mut self, names: impl Iterator<Item = &'a str>) -> Value {
        let id = |name| {
            let next = self.ids.len();
            let id = self.ids.entry(name).or_insert_with(|| {
                let name = TestName::of(name);
                self.by_class
                    .entry(name.class)
                    .or_default()
                    .push(json!({ "id": next.to_string(), "name": name.short() }));
                next
            });
            id.to_string()
        };
        names.map(id).collect()
    }
}

fn mutant<'a>(listing: &'a Listing, placed: Placed<'a>, last_line: usize, tests: &mut Tests<'a>) -> Value {
    let (mutant, line) = (placed.mutant, placed.line().clamp(1, last_line));
    let columns = placed.source_line().zip(placed.columns()).map_or(0..0, |(line, bytes)| utf16_columns(line, &bytes));
    let mut entry = json!({
        "id": mutant.change.id,
        "mutatorName": mutant.change.operator,
        "description": mutant.change.description,
        "location": {
            "start": { "line": line, "column": columns.start + 1 },
            "end": { "line": line, "column": columns.end + 1 },
        },
        "status": match mutant.status {
            Status::Killed => "Killed",
            Status::TimedOut => "Timeout",
            Status::Survived => "Survived",
            Status::NoCoverage => "NoCoverage",
            Status::Equivalent | Status::Ignored => "Ignored",
            Status::Error => "RuntimeError",
        },
        "testsCompleted": mutant.tests_run,
    });
    if let Some((_, new)) = placed.edit() {
        entry["replacement"] = json!(new);
    }
    let reasons: Vec<String> = listing.explain(mutant).into_iter().chain(mutant.reason.clone()).collect();
    if !reasons.is_empty() {
        entry["statusReason"] = json!(reasons.join(" "));
    }
    if let Some(row) = &mutant.matrix {
        entry["killedBy"] = tests.ids(listing.outcome.test_names(&row.killers));
        entry["coveredBy"] = tests.ids(listing.outcome.test_names(&row.covering));
    } else if let Some(killer) = &mutant.detected_by {
        entry["killedBy"] = tests.ids(std::iter::once(&**killer));
    }
    entry
}

fn file<'a>(listing: &'a Listing, listed: &'a ListedFile, tests: &mut Tests<'a>) -> Value {
    // The viewer needs a line for each mutant to sit on.
    let (text, last_line) = listed.file.source.as_ref().map_or_else(
        || {
            let last_line = listed.mutants().map(Placed::line).fold(1, usize::max);
            ("\n".repeat(last_line), last_line)
        },
        |source| (source.text.clone(), source.line_count()),
    );
    json!({
        "language": if Language::of(listed.file.path.as_ref()) == Language::Kotlin { "kotlin" } else { "java" },
        "source": text,
        "mutants": listed.mutants().map(|placed| mutant(listing, placed, last_line, tests)).collect::<Value>(),
    })
}

pub fn report(listing: &Listing) -> Value {
    let (mut files, mut tests) = (Map::new(), Tests::default());
    for listed in listing.files.iter().filter(|listed| !listed.file.items.is_empty()) {
        let (module, path) = (listed.file.module, &listed.file.path);
        let name = if files.contains_key(path) { format!("{module}/{path}") } else { path.clone() };
        files.insert(name, file(listing, listed, &mut tests));
    }
    let test_files: Map<String, Value> =
        tests.by_class.into_iter().map(|(class, tests)| (class.replace('.', "/"), json!({ "tests": tests }))).collect();
    let mut report = json!({
        "schemaVersion": "2",
        "thresholds": { "high": 80, "low": 60 },
        "framework": { "name": "Mutabyte", "version": listing.outcome.mutabyte_version },
        "testFiles": test_files,
    });
    // The macro would copy them.
    report["files"] = files.into();
    report
}
