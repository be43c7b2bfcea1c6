//! What the terminal shows.

use std::collections::HashMap;
use std::io::{Result, Write};
use std::path::PathBuf;

use crate::outcome::{Change, Judgement, Outcome, Status};

/// Escapes what a terminal or a CI log would act on, and what XML cannot hold.
pub fn printable(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if character.is_control() || matches!(character, '\u{FFFE}' | '\u{FFFF}') {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Writes mutants as `file:line: change`, with a path that an editor can open where one is found.
pub struct Locator<'a> {
    sources: &'a [PathBuf],
    paths: HashMap<String, String>,
}

impl<'a> Locator<'a> {
    pub fn new(sources: &'a [PathBuf]) -> Self {
        Self { sources, paths: HashMap::new() }
    }

    pub fn describe(&mut self, change: &Change) -> String {
        let find = |file: &String| {
            let path = self.sources.iter().map(|root| root.join(file)).find(|path| path.is_file())?;
            Some(path.strip_prefix(std::env::current_dir().ok()?).unwrap_or(&path).display().to_string())
        };
        let place = match &change.file {
            Some(file) => self.paths.entry(file.clone()).or_insert_with(|| find(file).unwrap_or_else(|| file.clone())),
            None => &change.class,
        };
        printable(&format!("{place}:{}: {}", change.line, change.description))
    }
}

pub fn write_summary(out: &mut impl Write, outcome: &Outcome, sources: &[PathBuf]) -> Result<()> {
    let mut locator = Locator::new(sources);
    let with_status = |status| outcome.mutants.iter().filter(move |mutant| mutant.status == status);
    for (status, heading) in [(Status::Survived, "Survived"), (Status::Error, "Could not be judged")] {
        let mut mutants: Vec<&Judgement> = with_status(status).collect();
        mutants.sort_by_key(|mutant| (&mutant.change.file, mutant.change.line));
        let lines = mutants.into_iter().map(|mutant| {
            let reason = mutant
                .reason
                .as_ref()
                .filter(|_| status == Status::Error)
                .map(|reason| format!(": {}", printable(reason)));
            format!("{} [{}]{}", locator.describe(&mutant.change), mutant.change.id, reason.unwrap_or_default())
        });
        write_section(out, heading, &lines.collect::<Vec<_>>())?;
    }
    let set_aside: Vec<String> = outcome
        .tests_set_aside
        .iter()
        .map(|test| printable(&format!("  {}: {}", test.name, test.failure.replace('\n', "; "))))
        .collect();
    write_section(out, "WARNING: these tests fail without a mutant, and were not allowed to kill any", &set_aside)?;

    let counts = Status::ALL.map(|status| (with_status(status).count(), status));
    let counts: Vec<String> =
        counts.iter().filter(|(count, _)| *count > 0).map(|(count, status)| format!("{count} {status}")).collect();
    writeln!(
        out,
        "{}{}{}",
        counted(outcome.mutants.len(), "mutant"),
        if counts.is_empty() { "" } else { ": " },
        counts.join(", ")
    )?;
    if outcome.unjudged > 0 {
        writeln!(out, "INCOMPLETE: the run was stopped before {} more were judged", outcome.unjudged)?;
    }
    let seconds: f64 = outcome.phases.iter().map(|phase| phase.seconds).sum();
    writeln!(out, "Score: {}, with {}, in {seconds:.1} s", outcome.score, counted(outcome.tests, "test"))
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn write_section(out: &mut impl Write, heading: &str, lines: &[String]) -> Result<()> {
    if lines.is_empty() { Ok(()) } else { writeln!(out, "{heading}:\n{}\n", lines.join("\n")) }
}
