//! Reads a saved result.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

use crate::exit::bad_input;
use crate::outcome::{FORMAT_VERSION, Outcome};

#[derive(Deserialize)]
struct Header {
    format_version: u32,
}

pub fn load(path: &Path) -> Result<Outcome> {
    let unreadable = |error: &dyn std::error::Error| {
        bad_input!(
            "cannot read {}: {error}. `mutabyte run` writes it, given the same --report-dir and the format json.",
            path.display()
        )
    };
    let text = std::fs::read_to_string(path).map_err(|error| unreadable(&error))?;
    let text = text.trim_start_matches('\u{FEFF}');
    let Header { format_version } = serde_json::from_str(text).map_err(|error| unreadable(&error))?;
    if format_version > FORMAT_VERSION {
        return Err(bad_input!(
            "{} has format version {format_version}, and this Mutabyte reads up to {FORMAT_VERSION}. Use a newer Mutabyte.",
            path.display()
        ));
    }
    serde_json::from_str(text).map_err(|error| unreadable(&error))
}
