//! Pitest's `mutations.xml`, down to its quoting and its one line per mutant, which scripts grep.

use std::io::{Result, Write};

use super::console::printable;
use crate::mutate::OPERATORS;
use crate::outcome::{Judgement, Outcome, Status};

const MUTATORS: &str = "org.pitest.mutationtest.engine.gregor.mutators";

pub fn write(out: &mut impl Write, outcome: &Outcome) -> Result<()> {
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<mutations partial="true">"#)?;
    outcome.mutants.iter().try_for_each(|mutant| write_mutant(out, mutant))?;
    write!(out, "</mutations>")
}

fn element(name: &str, text: &str) -> String {
    format!("<{name}>{}</{name}>", quick_xml::escape::escape(printable(text)))
}

fn write_mutant(out: &mut impl Write, mutant: &Judgement) -> Result<()> {
    let status = match mutant.status {
        Status::Killed => "KILLED",
        Status::TimedOut => "TIMED_OUT",
        Status::Survived => "SURVIVED",
        Status::NoCoverage => "NO_COVERAGE",
        Status::Error => "RUN_ERROR",
        Status::Equivalent | Status::Ignored => return Ok(()),
    };
    let change = &mutant.change;
    let mutator =
        OPERATORS.iter().find(|operator| operator.name == change.operator).map_or("", |operator| operator.pitest_class);
    let numbers =
        |name, numbers: &[u32]| numbers.iter().map(|number| element(name, &number.to_string())).collect::<String>();
    let killer = mutant.detected_by.as_ref().filter(|_| mutant.status == Status::Killed);
    let elements = [
        element(
            "sourceFile",
            change.file.as_ref().and_then(|file| file.rsplit('/').next()).unwrap_or("unknown_source"),
        ),
        element("mutatedClass", &change.class),
        element("mutatedMethod", &change.method),
        element("methodDescription", &change.descriptor),
        element("lineNumber", &change.line.to_string()),
        element("mutator", &format!("{MUTATORS}.{mutator}")),
        format!("<indexes>{}</indexes>", numbers("index", &change.indexes)),
        format!("<blocks>{}</blocks>", numbers("block", &change.blocks)),
        killer.map_or_else(|| "<killingTest/>".to_owned(), |killer| element("killingTest", killer)),
        element("description", &change.description),
    ];
    writeln!(
        out,
        "<mutation detected='{}' status='{status}' numberOfTestsRun='{}'>{}</mutation>",
        mutant.status.is_detected(),
        mutant.tests_run,
        elements.concat()
    )
}
