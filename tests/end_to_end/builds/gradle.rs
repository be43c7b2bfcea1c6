//! Real Gradle.

use mutabyte::outcome::Status;

use super::project::{Project, Tool, assert_says, exits_with, other_jdk, require_release};
use crate::support::succeed;

fn project(name: &str) -> Project {
    Project::new(name, Tool::Gradle)
}

#[test]
#[ignore = "downloads Gradle"]
fn the_tests_get_the_test_tasks_jvm_by_both_routes() {
    let project = project("single");
    project.check_both_routes(&["--configuration-cache"]);
    let run = || succeed(&mut project.run_plugin(&["--configuration-cache"]));
    assert_says(&run(), &["Score: ", "Configuration cache entry reused"]);
    assert_says(&run(), &[":mutabyte UP-TO-DATE"]);
    project.edit("src/test/java/shop/PricesTest.java", "isDear(200)", "isDear(300)");
    assert_says(&run(), &["Score: "]);
    project.write("mutabyte.toml", "min-score = 99");
    assert_says(&exits_with(1, &mut project.run_plugin(&["--configuration-cache"])), &["A Mutabyte gate failed"]);
    succeed(&mut project.run_plugin(&["--arg=--min-score=10"]));
    assert!(!succeed(&mut project.build(&["check", "--dry-run"])).contains("mutabyte"));
}

#[test]
#[ignore = "downloads Gradle"]
fn one_modules_tests_kill_anothers_mutants_and_further_suites_join_in() {
    let project = project("multi");
    project.check_both_routes(&["--parallel", "--configuration-cache"]);
    let assert_name_is_checked = || {
        let outcome = project.take_outcome();
        assert_eq!(
            outcome.mutants.iter().find(|mutant| mutant.change.method == "name").unwrap().status,
            Status::Killed
        );
    };
    assert_says(&exits_with(0, &mut project.mutabyte(&["run"])), &["Left out these test tasks: integrationTest"]);
    assert_says(
        &exits_with(2, &mut project.mutabyte(&["run", "--test-tasks=nope"])),
        &["no Gradle test task nope", "integrationTest"],
    );
    succeed(&mut project.mutabyte(&["run", "--test-tasks=test,integrationTest"]));
    assert_name_is_checked();
    project.write(
        "build.gradle.kts",
        project.read("build.gradle.kts") + "mutabyte { testTasks = listOf(\"test\", \"integrationTest\") }",
    );
    succeed(&mut project.run_plugin(&[]));
    assert_name_is_checked();
}

#[test]
#[ignore = "downloads Gradle"]
fn tests_that_are_a_module() {
    project("jpms").check_both_routes(&[]);
}

#[test]
#[ignore = "downloads Gradle"]
fn a_testng_suite_file_chooses_the_tests() {
    project("testng").check_without_edit();
}

#[test]
#[ignore = "downloads Gradle"]
fn each_class_has_its_own_fork() {
    project("forks").check_without_edit();
}

#[test]
#[ignore = "downloads Gradle and a JDK"]
fn the_toolchain_runs_the_tests() {
    let (project, (home, release)) = (project("single"), other_jdk());
    require_release(&project, release);
    project.write("gradle.properties", format!("org.gradle.java.installations.paths={}", home.display()));
    project.write(
        "build.gradle",
        format!("{}java.toolchain.languageVersion = JavaLanguageVersion.of({release})", project.read("build.gradle")),
    );
    project.check_without_edit();
}

#[test]
#[ignore = "downloads Gradle and Kotlin"]
fn kotlin() {
    project("kotlin").check_both_routes(&[]);
}

#[test]
#[ignore = "downloads Gradle and Spring"]
fn spring_boot() {
    project("spring_boot").check_both_routes(&[]);
}
