//! Moving from Pitest.

use std::ffi::OsString;
use std::fs;
use std::process::Command;

use super::project::{Project, Tool, assert_says, exits_with};
use crate::support::{Fixture, JUNIT4, join_paths, succeed};

const BLOCK: &str =
    "<plugin><groupId>org.pitest</groupId><artifactId>pitest-maven</artifactId><version>1.30.2</version><configuration>
    <mutators><mutator>MATH</mutator><mutator>CONDITIONALS_BOUNDARY</mutator></mutators>
    <outputFormats>XML,CSV</outputFormats>
    <exportLineCoverage>true</exportLineCoverage>
    <fullMutationMatrix>true</fullMutationMatrix>
    <mutationThreshold>60</mutationThreshold>
    <avoidCallsTo><avoidCallsTo>my.log</avoidCallsTo></avoidCallsTo>
</configuration></plugin></plugins>";

fn class_path(fixture: &Fixture) -> OsString {
    join_paths(&[&[fixture.path("classes"), fixture.path("test-classes")], &fixture.libraries[..]].concat())
}

fn pitest(fixture: &Fixture, options: &[&str]) -> Command {
    let mut command = fixture.bare_command();
    command
        .env("CLASSPATH", class_path(fixture))
        .args(["pitest", "--reportDir", "pit", "--targetClasses=bank.*", "--sourceDirs", "main"])
        .args(options);
    command
}

#[test]
fn its_command_line_gives_its_reports_and_thresholds() {
    let fixture = Fixture::new("client_weakly_tested", JUNIT4);
    let options = [
        "--outputFormats=XML,CSV",
        "--exportLineCoverage",
        "--threads",
        "2",
        "--jvmArgs",
        "-Da=1,{-Db=2,3}",
        "--features=+EXPORT",
    ];
    let said = exits_with(0, &mut pitest(&fixture, &options));
    assert_says(&said, &[">> Generated 4 mutations Killed 2 (50%)", "Cannot honour Pitest's option features"]);
    for report in ["mutations.xml", "mutations.csv", "linecoverage.xml"] {
        assert_says(&fs::read_to_string(fixture.path("pit").join(report)).unwrap(), &["bank.Client"]);
    }
    // Two of three is 67% to Pitest.
    let without_uncovered = |threshold| {
        pitest(
            &fixture,
            &["--mutators=NEGATE_CONDITIONALS,CONDITIONALS_BOUNDARY,FALSE_RETURNS", "--mutationThreshold", threshold],
        )
    };
    // An option without a value does not take the launcher's flag for one.
    exits_with(0, without_uncovered("67").env_remove("CLASSPATH").args(["--verbose", "-cp"]).arg(class_path(&fixture)));
    assert_says(&exits_with(1, &mut without_uncovered("68")), &["Mutation score of 67 is below threshold of 68"]);
    exits_with(2, &mut pitest(&fixture, &["--mutators=MATH"]));
    exits_with(0, &mut pitest(&fixture, &["--mutators=MATH", "--failWhenNoMutations=false"]));
}

#[test]
#[ignore = "slow"]
fn its_maven_block_holds_where_we_have_no_setting() {
    let project = Project::new("single", Tool::Maven);
    project.edit("pom.xml", "</plugins>", BLOCK);
    let said = exits_with(1, &mut project.mutabyte(&["run"]));
    assert_says(
        &said,
        &["Generated 2 mutations Killed 1", "below threshold of 60", "Cannot honour Pitest's option avoidCallsTo"],
    );
    assert_says(&project.read("target/pit-reports/mutations.xml"), &["<killingTests>shop.PricesTest", "MathMutator"]);
    project.write("mutabyte.toml", "operators = 'MATH'");
    assert_says(&exits_with(0, &mut project.mutabyte(&["run"])), &["Generated 1 mutations Killed 1"]);
}

#[test]
#[ignore = "downloads Pitest"]
fn its_aggregator_reads_our_xml() {
    let project = Project::new("single", Tool::Maven);
    // It cannot read the elements of a full matrix.
    project.edit("pom.xml", "</plugins>", &BLOCK.replace(">60<", ">0<").replace("Matrix>true", "Matrix>false"));
    succeed(&mut project.mutabyte(&["run"]));
    // It gathers the reports of the modules that its own depends on.
    let pom = |name: &str, rest: &str| {
        format!(
            "<project><modelVersion>4.0.0</modelVersion><groupId>fixture</groupId><artifactId>{name}</artifactId><version>1</version><packaging>pom</packaging>{rest}</project>"
        )
    };
    project.write("../pom.xml", pom("top", "<modules><module>project</module><module>all</module></modules>"));
    let gathers = "<dependencies><dependency><groupId>fixture</groupId><artifactId>single</artifactId><version>1</version></dependency></dependencies>
        <build><plugins><plugin><groupId>org.pitest</groupId><artifactId>pitest-maven</artifactId><version>1.30.2</version>
        <executions><execution><phase>compile</phase><goals><goal>report-aggregate</goal></goals></execution></executions></plugin></plugins></build>";
    project.write("../all/pom.xml", pom("all", gathers));
    let aggregate = |least: &str| {
        project.build(&["--file=../pom.xml", "compile", &format!("-DaggregatedMutationThreshold={least}")])
    };
    succeed(&mut aggregate("50"));
    assert_says(
        &project.read("../all/target/pit-reports/shop/Prices.java.html"),
        &["changed conditional boundary", "SURVIVED", "KILLED"],
    );
    assert_says(&exits_with(1, &mut aggregate("51")), &["Mutation score of 50 is below threshold of 51"]);
}

#[test]
#[ignore = "downloads Gradle and Pitest"]
fn its_gradle_block_holds_too() {
    let mut project = Project::new("single", Tool::Gradle);
    // This release of its plugin does not run on Gradle 9.
    project.gradle_version = "8.11.1".into();
    let script = format!(
        "buildscript {{ repositories.mavenCentral(); dependencies {{ classpath 'info.solidsoft.gradle.pitest:gradle-pitest-plugin:1.15.0' }} }}\n{}
        apply plugin: 'info.solidsoft.pitest'
        pitest {{ mutators = ['MATH', 'CONDITIONALS_BOUNDARY']; outputFormats = ['XML']; mutationThreshold = 60; timeoutFactor = 2.5 }}",
        project.read("build.gradle")
    );
    project.write("build.gradle", script);
    let said = exits_with(1, &mut project.mutabyte(&["run"]));
    assert_says(&said, &["Generated 2 mutations Killed 1", "Cannot honour Pitest's option timeoutFactor"]);
    assert_eq!(said.matches("Cannot honour").count(), 1, "{said}");
    assert_says(&project.read("build/reports/pitest/mutations.xml"), &["MathMutator"]);
}
