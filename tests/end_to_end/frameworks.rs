//! Test frameworks, agents and JVM flags, with their real jars.

use std::fs;

use crate::support::{Fixture, JUNIT4, JUNIT5, expectations, files_in, succeed, text, tools};

fn check_without_warnings(fixture: &Fixture) {
    let outcome = fixture.check();
    fixture.audit(2);
    assert!(outcome.tests_set_aside.is_empty(), "{:#?}", outcome.tests_set_aside);
}

fn jupiter(version: &str, platform: &str) {
    let libraries = [
        format!("org.junit.jupiter:junit-jupiter:{version}"),
        format!("org.junit.platform:junit-platform-launcher:{platform}"),
    ];
    check_without_warnings(
        &Fixture::new("jupiter_features", &[&libraries[0], &libraries[1]]).with(&["--exclude-tags=slow"]),
    );
}

#[test]
fn junit_4_and_3() {
    check_without_warnings(&Fixture::new("junit4_features", JUNIT4).with(&["--exclude-tags=Slow"]));
}

#[test]
#[ignore = "part of the matrix"]
fn an_old_junit_4() {
    check_without_warnings(&Fixture::new("junit4_features", &["junit:junit:4.11"]).with(&["--exclude-tags=Slow"]));
}

#[test]
#[ignore = "part of the matrix"]
fn junit_5() {
    jupiter("5.13.4", "1.13.4");
}

#[test]
#[ignore = "part of the matrix"]
fn an_old_junit_5() {
    jupiter("5.5.2", "1.5.2");
}

#[test]
fn junit_6() {
    if !tools::is_older_than(17) {
        jupiter("6.1.3", "6.1.3");
    }
}

#[test]
fn testng() {
    let version = if tools::is_older_than(11) { "org.testng:testng:7.5.1" } else { "org.testng:testng:7.12.0" };
    check_without_warnings(&Fixture::new("testng", &[version]).with(&["--exclude-tags=slow"]));
}

#[test]
#[ignore = "part of the matrix"]
fn an_old_testng() {
    check_without_warnings(&Fixture::new("testng", &["org.testng:testng:6.14.3"]).with(&["--exclude-tags=slow"]));
}

#[test]
fn mockito_inline() {
    if !tools::is_older_than(11) {
        check_without_warnings(&Fixture::new(
            "mockito",
            &[JUNIT5, &["org.mockito:mockito-junit-jupiter:5.20.0"]].concat(),
        ));
    }
}

#[test]
#[ignore = "part of the matrix"]
fn jqwik() {
    let fixture = Fixture::new("jqwik", &[JUNIT5, &["net.jqwik:jqwik:1.9.3"]].concat());
    check_without_warnings(&fixture);
    assert_eq!(files_in(&fixture.path("work")).len(), 1, "no file of stored failures");
}

#[test]
#[ignore = "part of the matrix"]
fn cucumber_through_a_suite() {
    let libraries = [
        "org.junit.platform:junit-platform-suite:1.14.2",
        "org.junit.platform:junit-platform-launcher:1.14.2",
        "io.cucumber:cucumber-java:7.34.8",
        "io.cucumber:cucumber-junit-platform-engine:7.34.8",
    ];
    check_without_warnings(&Fixture::new("cucumber", &libraries));
}

#[test]
#[ignore = "part of the matrix"]
fn spock() {
    let libraries = [
        "org.spockframework:spock-core:2.4-groovy-4.0",
        "org.apache.groovy:groovy:4.0.32",
        "org.junit.platform:junit-platform-launcher:1.14.2",
        "org.junit.platform:junit-platform-engine:1.14.2",
    ];
    let fixture = Fixture::new("spock", &libraries);
    let compiler = ["org.codehaus.groovy.tools.FileSystemCompiler", "-d"];
    succeed(
        tools::jdk_tool("java")
            .arg("-cp")
            .arg(fixture.class_path())
            .args(compiler)
            .arg(fixture.path("test-classes"))
            .arg(fixture.path("test/MathsSpec.groovy")),
    );
    check_without_warnings(&fixture);
}

#[test]
#[ignore = "part of the matrix"]
fn kotest() {
    if tools::is_older_than(11) {
        return;
    }
    let fixture =
        Fixture::new("kotest", &["io.kotest:kotest-runner-junit5-jvm:6.2.4", "io.kotest:kotest-property-jvm:6.2.4"]);
    succeed(
        tools::kotlinc()
            .args(["-jvm-target", "11", "-cp"])
            .arg(fixture.class_path())
            .arg("-d")
            .arg(fixture.path("test-classes"))
            .arg(fixture.path("test/MathsSpec.kt")),
    );
    check_without_warnings(&fixture);
}

#[test]
#[ignore = "part of the matrix"]
fn spring_boot_with_a_cached_context() {
    if !tools::is_older_than(17) {
        check_without_warnings(&Fixture::new(
            "spring_boot",
            &[JUNIT5, &["org.springframework.boot:spring-boot-starter-test:3.5.16"]].concat(),
        ));
    }
}

#[test]
fn a_named_module_with_a_service() {
    if !tools::is_older_than(9) {
        let fixture = Fixture::new("modules", JUNIT4);
        check_without_warnings(&fixture.with(&[
            "--jvm-arg=-p",
            "--jvm-arg=../classes",
            "--jvm-arg=--add-modules=shop",
        ]));
    }
}

#[test]
fn a_coverage_agent_is_left_out_and_named() {
    let fixture = Fixture::new("client_weakly_tested", JUNIT4);
    let agent = format!(
        "--jvm-arg=-javaagent:{}=destfile=jacoco.exec",
        tools::resolve(&["org.jacoco:org.jacoco.agent:0.8.14:runtime"])[0].display()
    );
    let output = fixture.output(&["run", &agent]);
    assert!(text(&output.stderr).contains("Left out the coverage agent"), "{}", text(&output.stderr));
    expectations::assert_met(&fixture, &fixture.saved_outcome());
}

#[test]
fn flags_that_only_the_java_launcher_understands() {
    let mut fixture = Fixture::new("jvm_flags", JUNIT4);
    for jar in std::mem::take(&mut fixture.libraries) {
        fixture.write(format!("lib/{}", jar.file_name().unwrap().display()), fs::read(jar).unwrap());
    }
    let opens = if tools::is_older_than(9) {
        ["", ""]
    } else {
        ["--add-opens java.base/java.lang=ALL-UNNAMED", "--add-opens java.base/java.util=ALL-UNNAMED"]
    };
    fixture
        .write("work/flags", format!("\u{FEFF}# as Windows saves it\r\n-Dfirst=\"from a file\"\r\n{}\r\n", opens[0]));
    let flags =
        ["run", "--jvm-arg=-server", "--jvm-arg=@flags", "--jvm-arg=-Dsecond=é", "--jvm-arg=-cp", "--jvm-arg=../lib/*"];
    succeed(fixture.command(&flags).env("JDK_JAVA_OPTIONS", opens[1]));
    expectations::assert_met(&fixture, &fixture.saved_outcome());
    assert_eq!(
        fs::read_to_string(fixture.path("mutabyte-report/workers.log")).unwrap(),
        "",
        "the JVM printed a warning"
    );
}
