//! Hands reports to the scripts in `web`, which open them in Chromium and hold them to their schemas.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::run_with_markup;
use crate::support::{Fixture, JUNIT4, succeed};

fn check_with(script: &str, fixture: &Fixture) {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR"));
    let lock = File::create(Path::new(env!("CARGO_TARGET_TMPDIR")).join("web.lock")).unwrap();
    lock.lock().unwrap();
    succeed(Command::new(repository.join(".ci/web")).arg("--install"));
    drop(lock);
    let printed = succeed(
        Command::new("node")
            .arg(repository.join("tests/end_to_end/reports/web").join(script))
            .current_dir(fixture.path("mutabyte-report"))
            .env("NODE_PATH", repository.join("target/web/node_modules"))
            .env("CHROMIUM", which::which("chromium").expect("chromium must be on PATH")),
    );
    println!("{printed}");
}

#[test]
#[ignore = "needs Node.js and Chromium; .ci/web runs it"]
fn the_pages_work_and_the_formats_are_valid() {
    let (fixture, _) = run_with_markup();
    succeed(&mut fixture.command(&["density"]));
    check_with("formats.cjs", &fixture);
    check_with("pages.cjs", &fixture);
}

/// With `--nocapture` it prints how long each view takes.
#[test]
#[ignore = "needs Node.js and Chromium; .ci/web runs it"]
fn a_page_holds_a_quarter_of_a_million_mutants() {
    const MUTANTS: usize = 250_000;
    let fixture = Fixture::new("source_marks", JUNIT4);
    fixture.run(&["--target-classes=Marks"]);
    let source = fs::read_to_string(fixture.path("main/Marks.java")).unwrap();
    let mut outcome = fixture.json_report("mutabyte.json");
    let (originals, class) = (outcome["mutants"].take(), outcome["classes"][0].take());
    let originals = originals.as_array().unwrap();

    let (mut mutants, mut classes) = (Vec::new(), Vec::<Value>::new());
    for (number, original) in originals.iter().cycle().take(MUTANTS).enumerate() {
        let package = format!("p{}", number / originals.len());
        let (name, file) = (json!(format!("{package}.Marks")), json!(format!("{package}/Marks.java")));
        if number % originals.len() == 0 {
            fixture.write(format!("main/{package}/Marks.java"), format!("package {package}; {source}"));
            let mut class = class.clone();
            (class["name"], class["file"]) = (name.clone(), file.clone());
            classes.push(class);
        }
        let mut mutant = original.clone();
        (mutant["class"], mutant["file"]) = (name, file);
        mutant["id"] = json!(blake3::hash(&number.to_le_bytes()).to_hex()[..16]);
        mutants.push(mutant.to_string());
    }
    outcome["classes"] = classes.into();
    let saved = outcome.to_string().replacen(r#""mutants":null"#, &format!(r#""mutants":[{}]"#, mutants.join(",")), 1);
    fixture.write("mutabyte-report/mutabyte.json", saved);
    assert_eq!(fixture.on_saved(&["report"]).0, 0);
    check_with("large.cjs", &fixture);
}
