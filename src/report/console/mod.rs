//! What the terminal shows. Colours are for a stream that strips them where they are not wanted.

mod mutant;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::{Result, Write};
use std::path::PathBuf;

use super::gates::Miss;
use super::listing::{Listing, Placed};
use super::source::{Origin, Sources};
pub use super::text::{counted, printable};
use crate::outcome::{Change, Covered, Module, Outcome, Status, Tally, fraction};
pub use mutant::write_mutant;
use mutant::{BOLD, RED, headline, openable, write_excerpt, write_indented};

/// With more survivors than this, each gets one line.
const MOST_EXPLAINED: usize = 20;
const MOST_IN_A_LIST: usize = 10;

/// Writes mutants as `file:line: change`, with a path that an editor can open where one is found.
pub struct Locator {
    sources: Sources,
    paths: HashMap<String, String>,
}

impl Locator {
    /// For the classes of one module.
    pub fn new(sources: &[PathBuf]) -> Self {
        let module = Module { name: String::new(), sources: sources.to_vec(), encoding: None };
        Self { sources: Sources::new(&std::env::current_dir().unwrap_or_default(), &[module]), paths: HashMap::new() }
    }

    pub fn describe(&mut self, change: &Change) -> String {
        let place = self.paths.entry(change.class.clone()).or_insert_with(|| {
            let found = self.sources.find(Origin { module: "", ..Origin::of(change) });
            found.map_or_else(
                || change.file.as_ref().unwrap_or(&change.class).clone(),
                |(path, _)| self.sources.relative(path),
            )
        });
        printable(&format!("{place}:{}: {}", change.line, change.description))
    }
}

fn write_survivors(out: &mut impl Write, listing: &Listing) -> Result<()> {
    let survivors: Vec<Placed> = listing.mutants().filter(|placed| placed.mutant.status == Status::Survived).collect();
    if survivors.is_empty() {
        return Ok(());
    }
    writeln!(out, "{BOLD}Survived:{BOLD:#}")?;
    if survivors.len() <= MOST_EXPLAINED {
        for placed in survivors {
            writeln!(out, "{BOLD}{}{BOLD:#}", headline(listing.outcome, placed))?;
            write_excerpt(out, placed)?;
            write_indented(out, listing.explain(placed.mutant))?;
            writeln!(out)?;
        }
        return Ok(());
    }
    let mut cases: BTreeMap<&str, usize> = BTreeMap::new();
    for placed in survivors {
        writeln!(out, "{}", headline(listing.outcome, placed))?;
        placed.mutant.explanation.iter().for_each(|explanation| *cases.entry(explanation.title()).or_default() += 1);
    }
    let mut cases: Vec<_> = cases.into_iter().collect();
    cases.sort_by_key(|&(_, count)| Reverse(count));
    writeln!(out)?;
    write_section(out, "Why they survived", cases.iter().map(|(title, count)| format!("{count:>7}  {title}")))?;
    writeln!(out, "`mutabyte show ID` explains one, and `mutabyte show` explains them all.\n")
}

/// By file, since one missing test leaves many of them.
fn never_executed(listing: &Listing) -> Vec<String> {
    let mut files: Vec<Vec<Placed>> = (listing.files.iter())
        .map(|file| file.mutants().filter(|placed| placed.mutant.status == Status::NoCoverage).collect())
        .filter(|mutants: &Vec<_>| !mutants.is_empty())
        .collect();
    files.sort_by_key(|mutants| Reverse(mutants.len()));
    let describe = |mutants: &Vec<Placed>| {
        let mut lines: Vec<u16> = mutants.iter().map(|placed| placed.mutant.change.line).collect();
        lines.dedup();
        let shown: Vec<String> = lines.iter().take(MOST_IN_A_LIST).map(u16::to_string).collect();
        let (plural, more) =
            (if lines.len() > 1 { "s" } else { "" }, if lines.len() > shown.len() { ", …" } else { "" });
        let (path, count) = (openable(&listing.outcome.root, mutants[0]), counted(mutants.len(), "mutant"));
        format!("  {path}: {count}, on line{plural} {}{more}", shown.join(", "))
    };
    let mut lines: Vec<String> = files.iter().take(MOST_IN_A_LIST).map(describe).collect();
    lines.extend(
        (files.len() > lines.len()).then(|| format!("  and {}", counted(files.len() - lines.len(), "more file"))),
    );
    lines
}

/// How much each list of findings holds; the HTML report has the lists themselves.
fn findings(outcome: &Outcome) -> Vec<String> {
    let counts = [
        (outcome.methods_without_focal_test().len(), "method", "that tests execute and none checks"),
        (outcome.killed_by_accident().count(), "mutant", "killed only by accident"),
        (outcome.tests_that_kill_nothing().len(), "test", "without a kill"),
        (outcome.redundant_tests().len(), "redundant test", ""),
        (outcome.subsumed_mutants().len(), "subsumed mutant", ""),
    ];
    let found = counts.into_iter().filter(|(count, ..)| *count > 0);
    found.map(|(count, noun, rest)| format!("  {} {rest}", counted(count, noun)).trim_end().to_owned()).collect()
}

/// `None` unless conditions were forced both to true and to false.
fn conditions_checked_both_ways(outcome: &Outcome) -> Option<Covered> {
    let forced = || {
        let scored = outcome.mutants.iter().filter(|mutant| mutant.status.is_scored());
        scored.filter(|mutant| mutant.change.operator.starts_with("REMOVE_CONDITIONALS_"))
    };
    let mut conditions: HashMap<_, bool> = HashMap::new();
    for mutant in forced() {
        let Change { module, class, method, descriptor, indexes, .. } = &mutant.change;
        *conditions.entry((module, class, method, descriptor, indexes)).or_insert(true) &= mutant.status.is_detected();
    }
    let has = |way| forced().any(|mutant| mutant.change.operator.ends_with(way));
    let covered = conditions.values().filter(|&&is_checked| is_checked).count();
    (has("_IF") && has("_ELSE")).then_some(Covered { covered, total: conditions.len() })
}

pub fn write_summary(out: &mut impl Write, listing: &Listing) -> Result<()> {
    let outcome = listing.outcome;
    write_survivors(out, listing)?;
    write_section(out, "Never executed", never_executed(listing))?;
    let errors = listing.mutants().filter(|placed| placed.mutant.status == Status::Error).map(|placed| {
        let reason = placed.mutant.reason.as_ref().map(|reason| format!(": {}", printable(reason)));
        headline(outcome, placed) + &reason.unwrap_or_default()
    });
    write_section(out, "Could not be judged", errors)?;
    write_section(out, "Also found, and listed in the HTML report", findings(outcome))?;
    let set_aside = (outcome.tests_set_aside.iter())
        .map(|test| printable(&format!("  {}: {}", test.name, test.failure.replace('\n', "; "))));
    write_section(out, "WARNING: these tests fail without a mutant, and are set aside", set_aside)?;

    let (tally, coverage) = (Tally::of(&outcome.mutants), outcome.coverage());
    let figures = [
        ("Line coverage", coverage.lines),
        ("Branch coverage", coverage.branches),
        ("Test strength", tally.strength().into()),
    ];
    for (name, figure) in figures.into_iter().filter(|(_, figure)| figure.total > 0) {
        writeln!(out, "{name}: {}", fraction(figure))?;
    }
    if let Some(Covered { covered, total }) = conditions_checked_both_ways(outcome) {
        writeln!(out, "Branches: {covered} of {total} conditions checked both ways")?;
    }
    let colon = if outcome.mutants.is_empty() { "" } else { ": " };
    writeln!(out, "{}{colon}{}", counted(outcome.mutants.len(), "mutant"), tally.in_words())?;
    caveats(outcome).iter().try_for_each(|caveat| writeln!(out, "{caveat}"))?;
    let seconds: f64 = outcome.phases.iter().map(|phase| phase.seconds).sum();
    writeln!(
        out,
        "{BOLD}Score: {}{BOLD:#}, with {}, in {seconds:.1} s",
        fraction(outcome.score.into()),
        counted(outcome.tests, "test")
    )
}

/// What a reader must know before trusting the score.
pub fn caveats(outcome: &Outcome) -> Vec<String> {
    let incomplete = format!("INCOMPLETE: the run was stopped before {} more were judged", outcome.unjudged);
    let lower_bound = "LOWER BOUND: --selection left out tests that might detect more".to_owned();
    [(outcome.unjudged > 0).then_some(incomplete), outcome.is_lower_bound().then_some(lower_bound)]
        .into_iter()
        .flatten()
        .chain(outcome.part_caveats())
        .collect()
}

pub fn write_miss(out: &mut impl Write, listing: &Listing, miss: &Miss) -> Result<()> {
    let alarm = RED.bold();
    writeln!(out, "{alarm}GATE FAILED:{alarm:#} {}", printable(&miss.to_string()))?;
    let Miss::NewSurvivors(new) = miss else { return Ok(()) };
    let ids: HashSet<_> = new.iter().map(|mutant| mutant.change.id).collect();
    let mut new = listing.mutants().filter(|placed| ids.contains(&placed.mutant.change.id));
    new.try_for_each(|placed| writeln!(out, "  {}", headline(listing.outcome, placed)))
}

fn write_section(out: &mut impl Write, heading: &str, lines: impl IntoIterator<Item = String>) -> Result<()> {
    let lines: Vec<String> = lines.into_iter().collect();
    if lines.is_empty() { Ok(()) } else { writeln!(out, "{BOLD}{heading}:{BOLD:#}\n{}\n", lines.join("\n")) }
}
