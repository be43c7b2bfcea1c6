//! Real Maven.

use std::fs;
use std::path::Path;

use super::project::{Project, Tool, VERSION, assert_says, exits_with, other_jdk, require_release};
use crate::support::{files_in, succeed};

fn project(name: &str) -> Project {
    Project::new(name, Tool::Maven)
}

#[test]
fn the_tests_get_surefires_jvm_by_both_routes() {
    let project = project("single");
    project.check_both_routes(&[]);
    let failed = exits_with(1, &mut project.run_plugin(&["-Dmutabyte.args=--min-score=99 --format=json,pit-xml"]));
    assert_says(&failed, &["A Mutabyte gate failed", "Prices.java:9: changed conditional boundary"]);
    assert!(project.report("mutations.xml").exists());
}

#[test]
#[ignore = "slow"]
fn one_modules_tests_kill_anothers_mutants_in_a_parallel_build() {
    project("multi").check_both_routes(&["-T2"]);
}

#[test]
#[ignore = "slow"]
fn tests_run_inside_the_module() {
    project("jpms").check_without_edit();
}

#[test]
#[ignore = "slow"]
fn a_testng_suite_file_chooses_the_tests() {
    project("testng").check_without_edit();
}

#[test]
#[ignore = "slow"]
fn testng_without_a_suite_file_still_sets_the_suite_up() {
    let project = project("testng");
    project.edit("pom.xml", "<suiteXmlFile>suite.xml</suiteXmlFile>", "");
    let settings = "<includes><include>Opening</include><include>PriceChecks</include></includes><excludedGroups>slow</excludedGroups><systemPropertyVariables><price>40</price></systemPropertyVariables>";
    project.edit("pom.xml", "<enableAssertions>", &format!("{settings}<enableAssertions>"));
    project.check_without_edit();
}

#[test]
#[ignore = "slow"]
fn surefires_quirks_hold_and_no_secret_lies_among_the_reports() {
    let project = project("forks");
    let settings = "<excludes><exclude/></excludes><systemPropertyVariables><user.language>tr</user.language></systemPropertyVariables>";
    project.edit("pom.xml", "<reuseForks>", &format!("{settings}<reuseForks>"));
    let nested = "public static class InnerTest { @Test public void isTooLateForTheLocale() { assertEquals(\"I\", \"i\".toUpperCase()); } }";
    project.edit("src/test/java/shop/BaseTest.java", "    @Test", &format!("{nested}\n@Test"));
    succeed(&mut project.mutabyte(&["run", "--build-arg=-Dtoken=hunter2"]));
    let has_secret = |file: &std::path::PathBuf| fs::read(file).unwrap().windows(7).any(|bytes| bytes == b"hunter2");
    assert!(!files_in(&project.report("")).iter().any(has_secret));
    assert_eq!((project.take_outcome().tests, project.count_own_tests()), (3, 3));
}

#[test]
#[ignore = "slow"]
fn each_class_has_its_own_fork() {
    project("forks").check_without_edit();
}

#[test]
fn the_wrapper_runs_only_when_something_has_changed() {
    let project = project("forks");
    // It has lost its permission to run, as in a zip file.
    project.write("mvnw", "echo started >> ../starts\nexec mvn \"$@\"\n");
    let starts_after = |expected: usize| {
        let listed = succeed(&mut project.mutabyte(&["list"]));
        assert_eq!(project.read("../starts").lines().count(), expected);
        listed
    };
    starts_after(1);
    project.write("README.md", "Notes");
    project.write("mutabyte.toml", "operators = ['MATH']");
    assert_says(&starts_after(1), &["addition with subtraction"]);
    project.edit("src/main/java/shop/Settings.java", ") + Integer", ") * Integer");
    assert_says(&starts_after(2), &["multiplication with division"]);
    fs::remove_file(project.path("target/classes/shop/Settings.class")).unwrap();
    starts_after(3);

    project.edit("src/main/java/shop/Settings.java", "return LIMIT", "return MISSING");
    assert_says(&exits_with(2, &mut project.mutabyte(&["run"])), &["Maven could not compile", "MISSING"]);
}

#[test]
#[ignore = "slow"]
fn the_plugin_joins_a_phase_only_when_asked() {
    let project = project("multi");
    project.apply_plugin();
    assert!(!succeed(&mut project.build(&["verify"])).contains("Score: "));
    let bound =
        "<executions><execution><phase>verify</phase><goals><goal>run-no-fork</goal></goals></execution></executions>";
    project.edit("pom.xml", &format!("{VERSION}</version></plugin>"), &format!("{VERSION}</version>{bound}</plugin>"));
    assert!(!succeed(&mut project.build(&["verify", "-DskipTests"])).contains("Score: "));
    assert_eq!(succeed(&mut project.build(&["verify"])).matches("Score: ").count(), 1);
    project.assert_verdicts(&project.take_outcome());
}

#[test]
#[ignore = "slow"]
fn tests_that_are_a_module_themselves() {
    let project = project("jpms");
    fs::rename(project.path("src/test/descriptor/module-info.java"), project.path("src/test/java/module-info.java"))
        .unwrap();
    project.check_both_routes(&[]);
}

#[test]
#[ignore = "slow"]
fn the_oldest_and_the_newest_surefire() {
    for version in ["2.22.2", "3.7.0"] {
        let project = project("forks");
        project.edit("pom.xml", "3.5.3", version);
        project.check_without_edit();
    }
}

#[test]
#[ignore = "downloads a JDK"]
fn the_toolchain_runs_the_tests() {
    let (project, (home, release)) = (project("single"), other_jdk());
    require_release(&project, release);
    let provides = format!("<version>{release}</version>");
    project.edit("pom.xml", "<argLine>", &format!("<jdkToolchain>{provides}</jdkToolchain><argLine>"));
    let toolchain = format!(
        "<type>jdk</type><provides>{provides}</provides><configuration><jdkHome>{}</jdkHome></configuration>",
        home.display()
    );
    project.write("toolchains.xml", format!("<toolchains><toolchain>{toolchain}</toolchain></toolchains>"));
    succeed(&mut project.mutabyte(&["run", "--build-arg=--toolchains=toolchains.xml"]));
    project.assert_verdicts(&project.take_outcome());
}

#[test]
#[ignore = "downloads Kotlin"]
fn kotlin() {
    project("kotlin").check_both_routes(&[]);
}

#[test]
#[ignore = "downloads Spring"]
fn spring_boot() {
    project("spring_boot").check_both_routes(&[]);
}

#[test]
#[ignore = "downloads two real projects"]
fn commons_projects_run_with_their_published_poms() {
    let subjects = [
        ("commons-cli:commons-cli:1.11.0", "*.TypeHandlerTest,*.PatternOptionBuilderTest,*.ConverterTests", 829),
        ("org.apache.commons:commons-csv:1.14.1", "*PerformanceTest", 912),
    ];
    for (coordinates, excluded, tests) in subjects {
        let project = Project::empty(Tool::Maven);
        fs::create_dir(project.path("")).unwrap();
        let download = |suffix: &str| {
            let goal = "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy";
            let folder = project.path(&format!("../{suffix}"));
            succeed(
                project
                    .build(&[goal, &format!("-Dartifact={coordinates}:{suffix}")])
                    .arg(format!("-DoutputDirectory={}", folder.display())),
            );
            files_in(&folder).remove(0)
        };
        for (classifier, part) in [("sources", "main"), ("test-sources", "test")] {
            let (jar, unpacked) =
                (download(&format!("jar:{classifier}")), project.path(&format!("../{part}-unpacked")));
            zip::ZipArchive::new(fs::File::open(jar).unwrap()).unwrap().extract(&unpacked).unwrap();
            for file in files_in(&unpacked) {
                let relative: &Path = file.strip_prefix(&unpacked).unwrap();
                let kind =
                    if file.extension().is_some_and(|extension| extension == "java") { "java" } else { "resources" };
                if !relative.starts_with("META-INF") {
                    project.write(&format!("src/{part}/{kind}/{}", relative.display()), fs::read(&file).unwrap());
                }
            }
        }
        project.write("pom.xml", fs::read(download("pom")).unwrap());
        succeed(&mut project.mutabyte(&["run", "--exclude-tests", excluded]));
        let outcome = project.take_outcome();
        assert!(outcome.tests_set_aside.is_empty(), "{:?}", outcome.tests_set_aside);
        assert_eq!(outcome.tests, tests);
    }
}
