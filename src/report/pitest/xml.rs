//! `mutations.xml` and `linecoverage.xml`, down to their quoting and their one line per item, which scripts grep.

use std::io::{Result, Write};

use super::{killer, mutator, reported, source_file, status};
use crate::outcome::{Judgement, MatrixRow, Outcome, TestSet};
use crate::report::text::printable;

const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;

pub fn write_mutations(out: &mut impl Write, outcome: &Outcome) -> Result<()> {
    writeln!(out, "{DECLARATION}\n<mutations partial=\"true\">")?;
    reported(outcome).try_for_each(|mutant| write_mutant(out, outcome, mutant))?;
    writeln!(out, "</mutations>")
}

pub fn write_coverage(out: &mut impl Write, outcome: &Outcome) -> Result<()> {
    writeln!(out, "{DECLARATION}\n<coverage>")?;
    let tests: Vec<String> = outcome.test_table.iter().map(|test| escaped(&test.name)).collect();
    for class in &outcome.classes {
        for block in class.blocks.iter().filter(|block| !block.tests.is_empty()) {
            let (class, method) = (escaped(&class.name), escaped(&block.method));
            writeln!(out, "<block classname='{class}' method='{method}' number='{}'><tests>", block.number)?;
            let mut names: Vec<&String> = block.tests.iter().map_while(|test| tests.get(test as usize)).collect();
            names.sort_unstable();
            names.iter().try_for_each(|name| writeln!(out, "<test name='{name}'/>"))?;
            writeln!(out, "</tests>\n</block>")?;
        }
    }
    writeln!(out, "</coverage>")
}

fn escaped(text: &str) -> String {
    quick_xml::escape::escape(printable(text)).into_owned()
}

fn element(name: &str, text: &str) -> String {
    format!("<{name}>{}</{name}>", escaped(text))
}

fn tests(outcome: &Outcome, mutant: &Judgement) -> String {
    if !outcome.has_matrix {
        return killer(mutant).map_or_else(|| "<killingTest/>".to_owned(), |killer| element("killingTest", killer));
    }
    let list = |name, tests: fn(&MatrixRow) -> TestSet| {
        let tests = mutant.matrix.as_deref().map_or_default(tests);
        element(name, &outcome.test_names(&tests).collect::<Vec<_>>().join("|"))
    };
    list("killingTests", |row| row.killers.clone())
        + &list("succeedingTests", MatrixRow::passing)
        + &list("coveringTests", |row| row.covering.clone())
}

fn write_mutant(out: &mut impl Write, outcome: &Outcome, mutant: &Judgement) -> Result<()> {
    let change = &mutant.change;
    let numbers =
        |name, numbers: &[u32]| numbers.iter().map(|number| element(name, &number.to_string())).collect::<String>();
    let elements = [
        element("sourceFile", source_file(change)),
        element("mutatedClass", &change.class),
        element("mutatedMethod", &change.method),
        element("methodDescription", &change.descriptor),
        element("lineNumber", &change.line.to_string()),
        element("mutator", &mutator(change)),
        format!("<indexes>{}</indexes>", numbers("index", &change.indexes)),
        format!("<blocks>{}</blocks>", numbers("block", &change.blocks)),
        tests(outcome, mutant),
        element("description", &change.description),
    ];
    writeln!(
        out,
        "<mutation detected='{}' status='{}' numberOfTestsRun='{}'>{}</mutation>",
        mutant.status.is_detected(),
        status(mutant),
        mutant.tests_run,
        elements.concat()
    )
}
