//! Reports, gates and density.

mod density;
mod formats;
mod gates;
mod sources;
mod web;

use std::fs;

use serde_json::Value;

use crate::support::{Fixture, JUNIT4, succeed, text};

impl Fixture {
    fn report(&self, name: &str) -> String {
        fs::read_to_string(self.path("mutabyte-report").join(name)).unwrap()
    }

    fn json_report(&self, name: &str) -> Value {
        serde_json::from_str(&self.report(name)).unwrap()
    }

    /// For a command that reads the saved result: its exit code, and all that it printed.
    fn on_saved(&self, arguments: &[&str]) -> (i32, String) {
        let output = self.bare_command().args(arguments).output().unwrap();
        (output.status.code().unwrap(), text(&[output.stdout, output.stderr].concat()))
    }
}

/// Runs a project whose source, file name and test names hold markup, commands and a formula, with every format.
fn run_with_markup() -> (Fixture, String) {
    let fixture = Fixture::sources_of("markup", JUNIT4);
    fs::rename(fixture.path("main/Prices.java"), fixture.path("main/=1,<b>|%.java")).unwrap();
    fixture.compile("-g");
    let formats = "--format=html,json,markdown,stryker,sarif,gitlab,github,pit-xml,pit-csv,pit-coverage,pit-summary";
    let printed = succeed(&mut fixture.command(&["run", "--matrix", formats]));
    (fixture, printed)
}
