//! Finding sources, marking mutants in them, and explaining survivors.

use std::fs;

use mutabyte::outcome::Status;

use crate::support::{Fixture, JUNIT4, succeed, tools};

const DIFF: &str =
    "    - if (balance > 10000) { // café\n    + if (balance >= 10000) { // café\n                  ^^\n";

/// The compiler is the judge: each diff, made in the source, must behave as the mutated class does.
#[test]
fn each_diff_is_the_change_that_the_mutant_makes() {
    let fixture = Fixture::new("source_marks", JUNIT4).with(&[
        "--target-classes=Marks",
        "--no-filters",
        "--operators=standard,NEGATE_COMPARISONS,TRADITIONAL_MATH",
    ]);
    succeed(&mut fixture.command(&["run", "--format=stryker"]));
    succeed(&mut fixture.command(&["export", "--out=exported"]));
    let report = fixture.json_report("mutation-report.json");
    let file = &report["files"]["main/Marks.java"];
    let lines: Vec<&str> = file["source"].as_str().unwrap().lines().collect();

    let (mut ids, mut uncertain, mut edits) = (Vec::new(), Vec::new(), Vec::new());
    for mutant in file["mutants"].as_array().unwrap() {
        let place = |end: &str, part: &str| mutant["location"][end][part].as_u64().unwrap() as usize - 1;
        let (line, id) = (place("start", "line"), mutant["id"].as_str().unwrap());
        let Some(replacement) = mutant["replacement"].as_str() else {
            uncertain.extend((mutant["mutatorName"] != "NEGATE_COMPARISONS").then_some(lines[line]));
            continue;
        };
        let mut units: Vec<u16> = lines[line].encode_utf16().collect();
        units.splice(place("start", "column")..place("end", "column"), replacement.encode_utf16());
        let edited = String::from_utf16(&units).unwrap();
        fixture.write(
            format!("edited/{id}/Marks.java"),
            [&lines[..line], &[&edited], &lines[line + 1..]].concat().join("\n"),
        );
        ids.push(id);
        edits.push(edited);
    }
    uncertain.dedup();
    assert_eq!(uncertain, lines.iter().copied().filter(|line| line.ends_with("// uncertain")).collect::<Vec<_>>());

    let java = ["-XX:TieredStopAtLevel=1", "-cp", "test-classes", "DiffsTest"];
    let verdicts = succeed(tools::jdk_tool("java").current_dir(fixture.path("")).args(java).args(&ids));
    let wrong: Vec<_> = verdicts.lines().zip(&edits).filter(|(verdict, _)| !verdict.ends_with(" true")).collect();
    assert!(wrong.is_empty() && verdicts.lines().count() == ids.len() && ids.len() > 100, "{wrong:#?}");
}

#[test]
fn a_survivor_is_shown_alike_however_its_source_was_saved() {
    let fixture = Fixture::new("client_weakly_tested", JUNIT4);
    let path = "main/bank/Client.java";
    let source = fs::read_to_string(fixture.path(path)).unwrap().replace("killed: NEGATE; survived: BOUNDARY", "café");
    fixture.write(path, source.chars().map(|character| character as u8).collect::<Vec<u8>>());
    let summary = succeed(&mut fixture.command(&["run", "--source-encoding=ISO8859_1"]));
    assert!(summary.contains(DIFF) && summary.contains("no test has `balance` equal to 10000"), "{summary}");
    assert!(summary.contains("Never executed:\n  main/bank/Client.java: 1 mutant, on line 8\n"), "{summary}");
    assert!(fixture.on_saved(&["show"]).1.contains(DIFF));

    let mut outcome = fixture.saved_outcome();
    outcome.modules[0].encoding = None;
    // As when a later job has the result, and its own checkout.
    outcome.root = fixture.path("gone");
    fixture.write("mutabyte-report/mutabyte.json", serde_json::to_string(&outcome).unwrap());
    let marked = format!("\u{FEFF}{}", source.replace('\n', "\r\n"));
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [marked.into_bytes(), utf16, source.replace('\n', "\r").into(), source.replace("    ", "\t").into()] {
        fixture.write(path, saved);
        let (_, shown) = fixture.on_saved(&["show"]);
        assert!(shown.starts_with("main/bank/Client.java:5: ") && shown.contains(DIFF), "{shown}");
    }

    fixture.write(path, "package bank;");
    let (exit, shown) = fixture.on_saved(&["show"]);
    assert!(exit == 0 && shown.contains("]\n    Survived: CONDITIONALS_BOUNDARY in bank.Client.isVIP."), "{shown}");

    let killed = outcome.mutants.iter().find(|mutant| mutant.status == Status::Killed).unwrap();
    let (_, shown) = fixture.on_saved(&["show", &killed.change.id.to_string()]);
    assert!(
        shown.contains("Test: ClientTest.aLargeBalanceIsVIP\n") && shown.contains("Failure: java.lang.AssertionError"),
        "{shown}"
    );
    let (exit, error) = fixture.on_saved(&["show", "0123456789abcdef"]);
    assert!(exit == 2 && error.contains("has no mutant 0123456789abcdef"), "{error}");
}

#[test]
fn many_survivors_get_one_line_each() {
    let fixture = Fixture::empty(JUNIT4);
    fixture
        .write("main/Sums.java", format!("class Sums {{ static void f(int a) {{\n{}}} }}", "a = a * 3;\n".repeat(30)));
    fixture.write("test/SumsTest.java", "public class SumsTest { @org.junit.Test public void t() { Sums.f(0); } }");
    fixture.compile("-g");
    let summary = succeed(&mut fixture.command(&["run"]));
    assert!(summary.lines().skip(1).take(30).all(|line| line.starts_with("main/Sums.java:")), "{summary}");
    assert!(summary.contains("     30  executed, but never with a value that matters\n"), "{summary}");
    assert_eq!(fixture.on_saved(&["show"]).1.matches("    + a = a / 3;\n").count(), 30);

    let (_, annotations) = fixture.on_saved(&["report", "--format=github"]);
    assert_eq!(annotations.matches("\n::warning ").count(), 10);
    assert!(annotations.contains("The reports have 20 more undetected mutants."));
}

#[test]
fn a_result_of_the_first_release_gets_reports_and_stays_as_it_is() {
    let fixture = Fixture::sources_of("client_weakly_tested", &[]);
    let saved = include_str!("../../../fixtures/saved/format-1.json");
    fixture.write("old/mutabyte.json", saved);
    let (exit, summary) = fixture.on_saved(&["report", "old", "--sources=main"]);
    assert!(exit == 0 && summary.contains("    + if (balance >= 10000) {"), "{summary}");
    assert!(fixture.path("old/index.html").is_file());
    assert_eq!(fs::read_to_string(fixture.path("old/mutabyte.json")).unwrap(), saved);

    for (arguments, exit, message) in [
        (&["report", "old", "--min-coverage=1"][..], 1, "has no line coverage"),
        (&["report", "old", "--format=pit-coverage"], 2, "Give --format pit-coverage to `mutabyte run`"),
        (&["report", "old", "--sources=main", "--report-dir=main/out"], 2, "which Mutabyte only reads"),
        (&["report"], 2, "cannot read mutabyte-report/mutabyte.json"),
    ] {
        let (actual, printed) = fixture.on_saved(arguments);
        assert!(actual == exit && printed.contains(message), "{arguments:?}: {printed}");
    }
}
