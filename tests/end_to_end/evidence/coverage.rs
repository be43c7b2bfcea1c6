//! Coverage, against the real JaCoCo.

use std::fs;

use mutabyte::outcome::{Line, Outcome};
use regex::Regex;

use super::short_names;
use crate::support::{Fixture, JUNIT4, join_paths, succeed, tools};

/// For each line, as [`describe`] gives it, and then the sum of all methods' complexity.
fn by_jacoco(fixture: &Fixture, test: &str) -> (Vec<String>, u32) {
    let jar = |coordinate, classifier: &str| {
        tools::resolve(&[coordinate]).into_iter().find(|jar| jar.to_string_lossy().contains(classifier)).unwrap()
    };
    let agent = jar("org.jacoco:org.jacoco.agent:0.8.16:runtime", "-runtime.jar");
    let class_path = [&[fixture.path("classes"), fixture.path("test-classes")], &fixture.libraries[..]].concat();
    let java = || {
        let mut java = tools::jdk_tool("java");
        java.current_dir(fixture.path(""));
        java
    };
    let agent = format!("-javaagent:{}", agent.display());
    succeed(
        java().args([&agent, "-ea", "-cp"]).arg(join_paths(&class_path)).args(["org.junit.runner.JUnitCore", test]),
    );
    let reporter = jar("org.jacoco:org.jacoco.cli:0.8.16:nodeps", "-nodeps.jar");
    succeed(java().arg("-jar").arg(reporter).args([
        "report",
        "jacoco.exec",
        "--classfiles=classes",
        "--xml=jacoco.xml",
    ]));

    let report = fs::read_to_string(fixture.path("jacoco.xml")).unwrap();
    let numbers = |pattern: &str| -> Vec<Vec<usize>> {
        let numbers_in = |found: regex::Captures| {
            found.iter().skip(1).map(|number| number.unwrap().as_str().parse().unwrap()).collect()
        };
        Regex::new(pattern).unwrap().captures_iter(&report).map(numbers_in).collect()
    };
    let lines = numbers(r#"<line nr="(\d+)" mi="(\d+)" ci="(\d+)" mb="(\d+)" cb="(\d+)"/>"#);
    let complexity = numbers(r#""COMPLEXITY" missed="(\d+)" covered="(\d+)""#).pop().unwrap().iter().sum::<usize>();
    (
        lines.iter().map(|line| describe(line[0], line[2] > 0, line[1] > 0, line[4], line[3])).collect(),
        complexity as u32,
    )
}

fn describe(number: usize, has_covered: bool, has_missed: bool, taken: usize, not_taken: usize) -> String {
    format!("{number}: covered {has_covered}, missed {has_missed}, branches {taken}/{}", taken + not_taken)
}

/// The fixture has one source file.
fn assert_agrees_with_jacoco(fixture: &Fixture, test: &str, outcome: &Outcome) {
    let methods = || outcome.classes.iter().flat_map(|class| &class.methods);
    let line = |line: &Line| {
        let taken = line.branches.iter().filter(|&&taken| taken).count();
        describe(line.number.into(), line.is_covered(), line.parts.contains(&false), taken, line.branches.len() - taken)
    };
    let ours: Vec<String> = Line::of_file(methods()).iter().map(line).collect();
    let (theirs, complexity) = by_jacoco(fixture, test);
    let only = |these: &[String], those: &[String]| {
        these.iter().filter(|line| !those.contains(line)).cloned().collect::<Vec<_>>()
    };
    assert!(ours == theirs, "only ours: {:#?}\nonly JaCoCo's: {:#?}", only(&ours, &theirs), only(&theirs, &ours));
    assert_eq!(methods().map(|method| method.complexity).sum::<u32>(), complexity);
}

#[test]
fn lines_branches_and_complexity_are_jacocos() {
    let fixture = Fixture::new("coverage", JUNIT4);
    let outcome = &fixture.run(&["--operators=MATH", "--format=json,pit-coverage"]);
    assert_agrees_with_jacoco(&fixture, "PathsTest", outcome);

    let paths = outcome.classes.iter().find(|class| class.name == "Paths").unwrap();
    let tests_of =
        |name: &str| short_names(outcome, &paths.methods.iter().find(|method| method.name == name).unwrap().tests);
    assert_eq!(tests_of("bySize"), ["switches"]);
    assert_eq!(tests_of("onlyInARedTest"), [] as [&str; 0]);
    let expected_to_throw = paths.methods.iter().find(|method| method.name == "cutShort").unwrap();
    assert_eq!(short_names(outcome, &expected_to_throw.focal_tests), ["throwsHalfWay"]);
    // Each call ends a block, and the second call throws.
    let blocks = paths.blocks.iter().filter(|block| block.method.starts_with("cutShort("));
    let entered: Vec<_> = blocks.map(|block| (block.number, short_names(outcome, &block.tests))).collect();
    assert_eq!(entered, [(0, vec!["throwsHalfWay"]), (1, vec!["throwsHalfWay"]), (2, vec![])]);
}

#[test]
fn the_compilers_code_counts_as_in_jacoco() {
    let constructs = Fixture::new("compiler_constructs", JUNIT4);
    assert_agrees_with_jacoco(&constructs, "ConstructsTest", &constructs.run(&["--operators=MATH"]));
    if !tools::is_older_than(21) {
        let modern = Fixture::new("modern_java", &[JUNIT4, &["org.jspecify:jspecify:1.0.0"]].concat());
        assert_agrees_with_jacoco(&modern, "ShapesTest", &modern.run(&["--operators=MATH"]));
    }
}
