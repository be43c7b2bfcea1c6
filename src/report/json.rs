//! Writes JSON, and reads a saved result.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::ser::{Formatter, Serializer};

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

/// Compact, but with a line for each item of the outermost arrays, so that grep and diff work on it.
#[derive(Default)]
struct LinePerItem {
    depth: usize,
}

impl Formatter for LinePerItem {
    fn begin_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth += 1;
        out.write_all(b"[")
    }

    fn end_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth -= 1;
        out.write_all(if self.depth == 0 { b"\n]" } else { b"]" })
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        out.write_all(if first { b"" } else { b"," })?;
        out.write_all(if self.depth == 1 { b"\n" } else { b"" })
    }
}

pub fn write(out: &mut impl Write, value: &impl Serialize) -> Result<()> {
    value.serialize(&mut Serializer::with_formatter(&mut *out, LinePerItem::default()))?;
    Ok(writeln!(out)?)
}
