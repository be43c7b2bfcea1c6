//! A summary for a pull request or a job's page. The user's text goes only into code spans and blocks, where no
//! markup, link or mention is read.

use std::cmp::Reverse;
use std::io::{Result, Write};

use crate::outcome::{Status, Tally, fraction};
use crate::report::console::caveats;
use crate::report::excerpt::Excerpt;
use crate::report::gates::Miss;
use crate::report::listing::{Listing, Placed};
use crate::report::text::{clipped, counted, printable};

/// With these, the whole stays below the 65,536 characters of a comment on GitHub.
const MOST_IN_A_LIST: usize = 20;
const LONGEST_TEXT: usize = 300;

/// Longer than any run of backticks in the text.
fn fence(text: &str, shortest: usize) -> String {
    "`".repeat(text.split(|character| character != '`').map(|run| run.len() + 1).fold(shortest, usize::max))
}

fn safe(text: &str) -> String {
    clipped(&printable(text), LONGEST_TEXT)
}

fn code(text: &str) -> String {
    let text = safe(text);
    let fence = fence(&text, 1);
    format!("{fence} {text} {fence}")
}

fn write_mutant(out: &mut impl Write, listing: &Listing, placed: Placed) -> Result<()> {
    let mutant = placed.mutant;
    let place = format!("{}:{}", listing.path_in_repository(placed), placed.line());
    writeln!(out, "\n**{}** at {}, `{}`", mutant.status, code(&place), mutant.change.id)?;
    let mut lines = vec![format!("# {}", safe(&mutant.change.description))];
    if let Some(excerpt) = Excerpt::of(placed) {
        match &excerpt.new {
            Some(new) => {
                lines.extend([format!("- {}", excerpt.with(&excerpt.old)), format!("+ {}", excerpt.with(new))]);
            }
            None => lines.push(format!("! {}", excerpt.with(&excerpt.old))),
        }
    }
    lines.extend(listing.explain(mutant).iter().map(|sentence| format!("# {}", safe(sentence))));
    let block = lines.join("\n");
    writeln!(out, "{0}diff\n{block}\n{0}", fence(&block, 3))
}

pub fn write(out: &mut impl Write, listing: &Listing, misses: &[Miss]) -> Result<()> {
    let outcome = listing.outcome;
    let (tally, coverage) = (Tally::of(&outcome.mutants), outcome.coverage());
    writeln!(out, "## Mutation score: {}\n", fraction(outcome.score.into()))?;
    caveats(outcome).iter().try_for_each(|caveat| writeln!(out, "**{caveat}**\n"))?;
    for miss in misses.iter().take(MOST_IN_A_LIST) {
        writeln!(out, "**Gate failed:** {}\n", code(&miss.to_string()))?;
    }
    let figures = [tally.strength().into(), coverage.lines, coverage.branches];
    let figures = figures.map(fraction);
    writeln!(out, "| Mutants | Test strength | Line coverage | Branch coverage |\n|---|---|---|---|")?;
    writeln!(out, "| {} | {} |", tally.in_words(), figures.join(" | "))?;

    let mutants = listing.undetected_by_priority();
    if mutants.is_empty() {
        return Ok(());
    }
    let mut files: Vec<(&str, Tally)> =
        listing.files.iter().map(|it| (&*it.file.path, Tally::of(it.mutants().map(|placed| placed.mutant)))).collect();
    files.retain(|(_, tally)| tally.count(Status::is_undetected) > 0);
    files.sort_by_key(|(_, tally)| Reverse(tally.count(Status::is_undetected)));
    writeln!(out, "\n| File | Survived | No coverage | Score |\n|---|--:|--:|--:|")?;
    for (path, tally) in files.iter().take(MOST_IN_A_LIST) {
        let [survived, uncovered] = [Status::Survived, Status::NoCoverage].map(|status| tally.count(|it| it == status));
        // A table splits at a bar even in a code span.
        let path = code(&path.replace('|', "\\u{7c}"));
        writeln!(out, "| {path} | {survived} | {uncovered} | {} |", tally.score())?;
    }
    let shown = &mutants[..mutants.len().min(MOST_IN_A_LIST)];
    writeln!(out, "\n### {} of {}", shown.len(), counted(mutants.len(), "undetected mutant"))?;
    shown.iter().try_for_each(|&placed| write_mutant(out, listing, placed))
}
