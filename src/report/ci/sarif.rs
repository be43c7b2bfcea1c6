//! SARIF 2.1.0, within what GitHub's code scanning accepts.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{is_minor, rule};
use crate::report::console::caveats;
use crate::report::listing::{Listing, Placed};
use crate::report::source::utf16_columns;
use crate::report::text::printable;

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";

/// GitHub rejects a file with more.
const MOST_RESULTS: usize = 25_000;

const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

const RULES: [(&str, &str, &str); 6] = [
    ("never-executed", "No test executes a mutant", "Add a test that gets here, or delete the code."),
    ("no-value-that-matters", "No test reaches a mutant with a value that matters", "Add a test with such a value."),
    ("unchecked", "No test checks what a mutant changes", "Assert on the result in one of the closest tests."),
    ("only-work", "A mutant changes only the amount of work", "Test the work done, or delete the branch."),
    ("tests-left-out", "The selected tests miss a mutant", "Run with --selection covering for its full verdict."),
    ("survived", "A mutant survived", "Add a test, delete the code, or declare the mutant equivalent."),
];

/// Even a plain message has `{0}` for placeholders and `[text](target)` for links.
fn plain(text: &str) -> String {
    printable(text).replace('{', "{{").replace('}', "}}").replace("](", "] (")
}

fn result(listing: &Listing, placed: Placed) -> Value {
    let mut region = json!({ "startLine": placed.line().max(1), "endLine": placed.line().max(1) });
    if let Some((line, bytes)) = placed.source_line().zip(placed.columns()) {
        let columns = utf16_columns(line, &bytes);
        region["startColumn"] = json!(columns.start + 1);
        region["endColumn"] = json!(columns.end + 1);
    }
    let uri = utf8_percent_encode(&listing.path_in_repository(placed), NOT_IN_A_PATH).to_string();
    json!({
        "ruleId": rule(placed.mutant),
        "level": if is_minor(placed.mutant) { "note" } else { "warning" },
        "message": { "text": plain(&listing.message(placed)) },
        "locations": [{ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": region } }],
        // The only key that GitHub reads. Its own hash of the line would merge the mutants of a line.
        "partialFingerprints": { "primaryLocationLineHash": placed.mutant.change.id },
    })
}

pub fn report(listing: &Listing) -> Value {
    let rules = RULES.map(|(id, title, help)| {
        json!({
            "id": id,
            "shortDescription": { "text": title },
            "fullDescription": { "text": format!("{title}: the tests pass although the code was changed.") },
            "help": { "text": help },
        })
    });
    let mutants = listing.undetected_by_priority();
    let mut notes = caveats(listing.outcome);
    notes.extend((mutants.len() > MOST_RESULTS).then(|| format!("Lists {MOST_RESULTS} of {} mutants", mutants.len())));
    let notes: Value = notes.iter().map(|note| json!({ "level": "warning", "message": { "text": note } })).collect();
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": { "name": "Mutabyte", "version": listing.outcome.mutabyte_version, "rules": rules } },
            "invocations": [{ "executionSuccessful": listing.outcome.unjudged == 0, "toolExecutionNotifications": notes }],
            "columnKind": "utf16CodeUnits",
            "results": mutants.into_iter().take(MOST_RESULTS).map(|placed| result(listing, placed)).collect::<Value>(),
        }],
    })
}
