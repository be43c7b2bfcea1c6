//! One mutant in the terminal.

use std::io::{Result, Write};
use std::path::Path;

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use crate::outcome::{Change, Outcome, Status};
use crate::report::excerpt::Excerpt;
use crate::report::listing::{Listing, Placed, capitalised};
use crate::report::text::{TestName, printable};

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const RED: Style = AnsiColor::Red.on_default();
const GREEN: Style = AnsiColor::Green.on_default();

/// From the current directory, so that an editor can open it.
pub(super) fn openable(root: &Path, placed: Placed) -> String {
    if placed.file.source.is_none() {
        return printable(&placed.file.path);
    }
    let (path, here) = (root.join(&placed.file.path), std::env::current_dir().unwrap_or_default());
    printable(&path.strip_prefix(here).unwrap_or(&path).to_string_lossy())
}

pub(super) fn headline(outcome: &Outcome, placed: Placed) -> String {
    let (Change { description, id, .. }, line) = (&placed.mutant.change, placed.line());
    format!("{}:{line}: {} [{id}]", openable(&outcome.root, placed), printable(description))
}

pub(super) fn write_excerpt(out: &mut impl Write, placed: Placed) -> Result<()> {
    let Some(excerpt) = Excerpt::of(placed) else { return Ok(()) };
    let stressed = |colour: Style, text: &str| {
        let strong = colour.bold().underline();
        format!("{colour}{}{colour:#}", excerpt.with(&format!("{strong}{text}{strong:#}{colour}")))
    };
    let carets = |text: &str| " ".repeat(excerpt.before.width()) + &"^".repeat(text.width().max(1));
    match &excerpt.new {
        Some(new) => {
            writeln!(out, "    - {}\n    + {}", stressed(RED, &excerpt.old), stressed(GREEN, new))?;
            writeln!(out, "      {}", carets(new))
        }
        None if excerpt.is_exact => {
            writeln!(out, "    | {}\n      {}", stressed(RED, &excerpt.old), carets(&excerpt.old))
        }
        None => writeln!(out, "    | {}", excerpt.old),
    }
}

pub(super) fn write_indented(out: &mut impl Write, lines: impl IntoIterator<Item = String>) -> Result<()> {
    lines.into_iter().try_for_each(|line| writeln!(out, "    {}", printable(&line)))
}

/// All that is known of one mutant.
pub fn write_mutant(out: &mut impl Write, listing: &Listing, placed: Placed) -> Result<()> {
    let (outcome, mutant) = (listing.outcome, placed.mutant);
    writeln!(out, "{BOLD}{}{BOLD:#}", headline(outcome, placed))?;
    write_excerpt(out, placed)?;
    let Change { class, method, operator, .. } = &mutant.change;
    let mut lines = vec![format!("{}: {operator} in {class}.{method}.", capitalised(&mutant.status.to_string()))];
    lines.extend(listing.explain(mutant));
    if let Some(test) = &mutant.detected_by {
        lines.extend([format!("Test: {}", TestName::of(test).short()), format!("Full name: {test}")]);
    }
    let label = if mutant.status == Status::Killed { "Failure:" } else { "Reason:" };
    let reason = mutant.reason.iter().filter(|_| mutant.explanation.is_none()).flat_map(|reason| reason.lines());
    lines.extend(
        reason.enumerate().map(|(at, line)| format!("{} {}", if at == 0 { label } else { "  |" }, line.trim())),
    );
    if mutant.by_accident {
        lines.push("Detected by accident: none of the tests that check this method fails.".into());
    }
    if let Some(row) = mutant.matrix.as_ref().filter(|row| !row.killers.is_empty()) {
        lines.push(format!("Detected by {} of the {} that execute it:", row.killers.len(), row.covering.len()));
        lines.extend(outcome.test_names(&row.killers).map(|name| format!("  - {}", TestName::of(name).short())));
    }
    write_indented(out, lines)
}
