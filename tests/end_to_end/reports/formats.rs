//! The formats for other tools.

use std::collections::BTreeSet;
use std::fs;

use super::run_with_markup;
use crate::support::{Fixture, JUNIT4, join_paths, succeed, tools};

#[test]
fn markup_commands_and_formulas_stay_text() {
    let (fixture, printed) = run_with_markup();
    let annotations: Vec<&str> = printed.lines().filter(|line| line.trim_start().starts_with("::")).collect();
    assert_eq!(annotations.len(), 3, "{printed}");
    let boundary =
        "::warning file=main/=1%2C<b>|%25.java,line=5,col=92,endColumn=92,title=Undetected mutant::Survived: ";
    assert!(annotations[0].starts_with(boundary), "{printed}");
    assert!(!printed.contains("##["), "{printed}");

    let reports = ["summary.md", "mutations.xml", "mutations.csv", "linecoverage.xml"].map(|name| fixture.report(name));
    for output in reports.iter().chain([&printed]) {
        assert!(!output.contains(|it: char| it.is_control() && it != '\n' || it == '\u{202E}'), "{output}");
    }
    let [_, mutations, csv, coverage] = reports;
    assert!(
        !mutations.contains("<img") && !coverage.contains("<img") && !fixture.report("index.html").contains("<img")
    );
    let test = |row| {
        format!(
            "shop.PricesTest.dear[<img src=x onerror=alert(1)>[a](b),\"@all\"\\n::error::\\u{{1b}}[2J{row}](shop.PricesTest)"
        )
    };
    let [cheap, dear] = [50, 150].map(|row| quick_xml::escape::escape(test(row)).into_owned());
    let matrix = format!(
        "<killingTests>{cheap}</killingTests><succeedingTests>{dear}</succeedingTests><coveringTests>{cheap}|{dear}</coveringTests>"
    );
    assert!(mutations.contains(&matrix) && coverage.contains(&format!("<test name='{cheap}'/>")), "{mutations}");
    let mut rows = csv::ReaderBuilder::new().has_headers(false).from_reader(csv.as_bytes()).into_records();
    assert!(rows.any(|row| row.is_ok_and(|row| row[0] == *"'=1,<b>|%.java" && row[6] == test(50))), "{csv}");

    // GitLab publishes no schema; these are the fields that its documentation requires.
    let issue = &fixture.json_report("gl-code-quality-report.json")[0];
    assert_eq!(issue["location"], serde_json::json!({ "path": "main/=1,<b>|%.java", "lines": { "begin": 5 } }));
    assert_eq!([&issue["check_name"], &issue["severity"]], ["mutabyte/no-value-that-matters", "major"]);
    assert!(issue["description"].as_str().unwrap().contains(issue["fingerprint"].as_str().unwrap()));

    // Code hosts count paths from the root of the repository.
    let mut outcome = fixture.saved_outcome();
    outcome.root = fixture.path("main");
    outcome.modules[0].sources = vec!["".into()];
    fixture.write("mutabyte-report/mutabyte.json", serde_json::to_string(&outcome).unwrap());
    fs::create_dir(fixture.path(".git")).unwrap();
    assert_eq!(fixture.on_saved(&["report", "--format=sarif"]).0, 0);
    let location = &fixture.json_report("mutabyte.sarif")["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "main/%3D1%2C%3Cb%3E%7C%25.java");
    assert_eq!(location["region"]["startColumn"], 93);

    // So they do for sources beside the build's folder.
    outcome.root = fixture.path("work");
    outcome.modules[0].sources = vec![fixture.path("main")];
    fixture.write("mutabyte-report/mutabyte.json", serde_json::to_string(&outcome).unwrap());
    assert_eq!(fixture.on_saved(&["report", "--format=gitlab"]).0, 0);
    assert_eq!(fixture.json_report("gl-code-quality-report.json")[0]["location"]["path"], "main/=1,<b>|%.java");
}

#[test]
#[ignore = "downloads Pitest"]
fn pitests_formats_are_those_that_pitest_writes() {
    if tools::is_older_than(11) {
        return;
    }
    let fixture = Fixture::new("client_weakly_tested", JUNIT4);
    let ours = succeed(&mut fixture.command(&["run", "--matrix", "--format=pit-xml,pit-csv,pit-coverage,pit-summary"]));
    let pitest = tools::resolve(&["org.pitest:pitest-command-line:1.30.2"]);
    let class_path =
        join_paths(&[&["classes".into(), "test-classes".into()], &fixture.libraries[..], &pitest].concat());
    let theirs = succeed(tools::jdk_tool("java").current_dir(fixture.path("")).arg("-cp").arg(class_path).args([
        "org.pitest.mutationtest.commandline.MutationCoverageReport",
        "--reportDir=pit",
        "--targetClasses=bank.Client",
        "--targetTests=*Test",
        "--features=-BASIC_TEST_STATS",
        "--sourceDirs=main",
        "--outputFormats=XML,CSV",
        "--exportLineCoverage",
        "--fullMutationMatrix",
    ]));
    // We run fewer tests, and Pitest's order of lines is not ours.
    let lines = |text: &str| -> BTreeSet<String> {
        let text = regex::Regex::new(r"numberOfTestsRun='\d+'|>> Ran .*|: .* seconds?").unwrap().replace_all(text, "");
        text.lines().map(String::from).collect()
    };
    for name in ["mutations.xml", "mutations.csv", "linecoverage.xml"] {
        assert_eq!(lines(&fixture.report(name)), lines(&fs::read_to_string(fixture.path("pit").join(name)).unwrap()));
    }
    let sections = |printed: &str| {
        let mut lines = lines(printed.split_once("- Mutators").unwrap().1);
        lines.retain(|line| line.starts_with(['>', '-', '=']));
        lines
    };
    assert_eq!(sections(&ours), sections(&theirs));
}
