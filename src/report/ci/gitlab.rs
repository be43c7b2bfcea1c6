//! GitLab's Code Quality report.

use serde_json::{Value, json};

use super::{is_minor, rule};
use crate::outcome::Status;
use crate::report::listing::{Listing, Placed};
use crate::report::text::printable;

pub fn report(listing: &Listing) -> Value {
    let issue = |placed: Placed| {
        let severity = match placed.mutant.status {
            _ if is_minor(placed.mutant) => "info",
            Status::Survived => "major",
            _ => "minor",
        };
        json!({
            "check_name": format!("mutabyte/{}", rule(placed.mutant)),
            "description": printable(&listing.message(placed)),
            // GitLab calls new whatever has a new fingerprint, and an id outlives edits elsewhere.
            "fingerprint": placed.mutant.change.id,
            "severity": severity,
            "location": { "path": listing.path_in_repository(placed), "lines": { "begin": placed.line().max(1) } },
        })
    };
    listing.undetected_by_priority().into_iter().map(issue).collect()
}
