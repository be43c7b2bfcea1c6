//! The figures of each method.

use std::collections::HashMap;

use serde::Serialize;

use super::pair;
use crate::classfile::{descriptor, text};
use crate::outcome::MethodSummary;
use crate::report::listing::Listing;
use crate::report::text::TestName;

const MOST_NAMED_TESTS: usize = 5;

#[derive(Serialize)]
pub struct MethodRow {
    file: usize,
    line: u16,
    class: String,
    name: String,
    score: [usize; 2],
    strength: [usize; 2],
    lines: [usize; 2],
    branches: [usize; 2],
    complexity: u32,
    tests: usize,
    focal_count: usize,
    focal_tests: Vec<String>,
}

/// The number of each class's file.
pub struct Places<'a>(HashMap<(&'a str, &'a str), usize>);

impl<'a> Places<'a> {
    pub fn of(listing: &'a Listing) -> Self {
        let mut places = HashMap::new();
        for (file, listed) in listing.files.iter().enumerate() {
            let mutated = listed.mutants().map(|placed| &*placed.mutant.change.class);
            let names = listed.classes.iter().map(|class| &*class.name).chain(mutated);
            places.extend(names.map(|name| ((listed.file.module, name), file)));
        }
        Self(places)
    }

    pub fn file_of(&self, module: &str, class: &str) -> usize {
        self.0[&(module, class)]
    }
}

fn last_part(name: &str) -> &str {
    name.rsplit(['.', '/', '$']).next().unwrap_or(name)
}

fn type_name(field: &str) -> String {
    let name = match field.split_at_checked(1).unwrap_or_default() {
        ("[", element) => return type_name(element) + "[]",
        ("L", class) => last_part(class.trim_end_matches(';')),
        ("Z", _) => "boolean",
        ("B", _) => "byte",
        ("C", _) => "char",
        ("S", _) => "short",
        ("J", _) => "long",
        ("F", _) => "float",
        ("D", _) => "double",
        _ => "int",
    };
    name.to_owned()
}

/// Without its package.
pub fn class_name<'a>(summary: &MethodSummary<'a>) -> &'a str {
    summary.class.name.rsplit('.').next().unwrap_or_default()
}

/// As the source would name it: `deposit(int)`.
pub fn signature(MethodSummary { class, method, .. }: &MethodSummary) -> String {
    if let Some(host) = method.name.strip_prefix("lambda$").and_then(|rest| rest.split('$').next()) {
        return format!("lambda in {host}");
    }
    let name = match &*method.name {
        "<clinit>" => return "static initialiser".into(),
        "<init>" => last_part(&class.name),
        name => name,
    };
    let parameters = descriptor::parameters(method.descriptor.as_bytes()).map(|field| type_name(&text(field)));
    format!("{name}({})", parameters.collect::<Vec<_>>().join(", "))
}

/// For each file, in the order of lines.
pub fn by_file(listing: &Listing, places: &Places) -> Vec<Vec<MethodRow>> {
    let mut files: Vec<Vec<MethodRow>> = listing.files.iter().map(|_| Vec::new()).collect();
    for summary in listing.outcome.methods() {
        let (method, coverage) = (summary.method, summary.method.coverage());
        let file = places.file_of(&summary.class.module, &summary.class.name);
        let focal_tests = listing.outcome.test_names(&method.focal_tests).take(MOST_NAMED_TESTS);
        files[file].push(MethodRow {
            file,
            line: method.first_line(),
            class: class_name(&summary).to_owned(),
            name: signature(&summary),
            score: pair(summary.score().into()),
            strength: pair(summary.test_strength().into()),
            lines: pair(coverage.lines),
            branches: pair(coverage.branches),
            complexity: method.complexity,
            tests: method.tests.len(),
            focal_count: method.focal_tests.len(),
            focal_tests: focal_tests.map(|name| TestName::of(name).short()).collect(),
        });
    }
    files.iter_mut().for_each(|methods| methods.sort_by_key(|method| method.line));
    files
}
