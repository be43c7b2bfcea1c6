//! What `run`, `list`, `verify` and `export` print and write.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use mutabyte::outcome::{Change, Status};

use crate::support::{Fixture, JUNIT4, expectations, files_in, join_paths, succeed, text, tools};

fn list(fixture: &Fixture, flags: &[&str]) -> Vec<Change> {
    succeed(fixture.command(&["list", "--json"]).args(flags))
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// The one check that shares nothing with our workers: `java`, and JUnit's own runner.
#[test]
fn exported_mutants_get_the_same_verdicts_from_plain_java() {
    let fixture = Fixture::new("operators", JUNIT4);
    let outcome = fixture.run(&[]);
    succeed(&mut fixture.command(&["export", "--out=exported"]));
    for mutant in outcome.mutants.iter().filter(|mutant| mutant.status.is_scored()) {
        let roots = [
            fixture.path(format!("exported/{}", mutant.change.id)),
            fixture.path("classes"),
            fixture.path("test-classes"),
        ];
        let class_path = join_paths(&[&roots[..], &fixture.libraries].concat());
        let output = tools::jdk_tool("java")
            .arg("-cp")
            .arg(class_path)
            .args(["org.junit.runner.JUnitCore", "OperatorsTest"])
            .output()
            .unwrap();
        assert_eq!(!output.status.success(), mutant.status.is_detected(), "{mutant:?}");
        assert!(!text(&output.stdout).contains("VerifyError"));
    }
}

#[test]
fn the_summary_and_the_reports() {
    let fixture = Fixture::new("client_weakly_tested", JUNIT4);
    let summary = succeed(&mut fixture.command(&["run", "--format=json,pit-xml"]));
    assert!(summary.starts_with("Survived:\nmain/bank/Client.java:5: changed conditional boundary ["), "{summary}");
    assert!(summary.contains("2 killed, 1 survived, 1 no coverage, 2 equivalent\nScore: 50.0% (2 of 4)"), "{summary}");

    let outcome = fixture.saved_outcome();
    assert_eq!(outcome.format_version, 1);
    assert_eq!(
        outcome.phases.iter().map(|phase| &*phase.name).collect::<Vec<_>>(),
        ["read", "mutate", "weave", "recall", "baseline", "plan", "judge", "explain", "save"]
    );

    let xml = fs::read_to_string(fixture.path("mutabyte-report/mutations.xml")).unwrap();
    let negated = "<mutation detected='true' status='KILLED' numberOfTestsRun='1'><sourceFile>Client.java</sourceFile>\
        <mutatedClass>bank.Client</mutatedClass><mutatedMethod>isVIP</mutatedMethod><methodDescription>(I)Z</methodDescription>\
        <lineNumber>5</lineNumber><mutator>org.pitest.mutationtest.engine.gregor.mutators.NegateConditionalsMutator</mutator>\
        <indexes><index>5</index></indexes><blocks><block>0</block></blocks>\
        <killingTest>bank.ClientTest.aLargeBalanceIsVIP(bank.ClientTest)</killingTest><description>negated conditional</description></mutation>";
    assert!(xml.lines().any(|line| line == negated), "{xml}");
    assert_eq!(xml.matches("<mutation ").count(), 4);
}

#[test]
fn markup_in_a_name_stays_text_in_the_xml() {
    let fixture = Fixture::sources_of("junit4_features", JUNIT4);
    let source = fs::read_to_string(fixture.path("test/RowsTest.java")).unwrap();
    fixture.write("test/RowsTest.java", source.replace("\"{0}\"", r#""</killingTest>&\0{0}""#));
    fixture.compile("-g");
    succeed(&mut fixture.command(&["run", "--format=pit-xml"]));
    let xml = fs::read_to_string(fixture.path("mutabyte-report/mutations.xml")).unwrap();
    assert!(xml.contains(r"row[&lt;/killingTest&gt;&amp;\u{0}1") && xml.contains("replaced int return"), "{xml}");
}

#[test]
fn an_audit_catches_a_wrong_verdict() {
    let fixture = Fixture::new("client_weakly_tested", JUNIT4);
    let mut outcome = fixture.run(&[]);
    outcome
        .mutants
        .iter_mut()
        .filter(|mutant| mutant.status == Status::Survived)
        .for_each(|mutant| mutant.status = Status::Killed);
    fixture.write("mutabyte-report/mutabyte.json", serde_json::to_string(&outcome).unwrap());
    let output = fixture.output(&["verify", "--sample=4"]);
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stdout).contains("survived, BUT THE RUN SAID killed"), "{}", text(&output.stdout));
}

#[test]
fn flags_narrow_the_mutants() {
    let fixture = Fixture::new("operators", JUNIT4);
    let operators =
        |flags: &[&str]| list(&fixture, flags).into_iter().map(|change| change.operator).collect::<BTreeSet<_>>();
    assert_eq!(
        operators(&["--operators=math,RETURNS,-NULL_RETURNS", "--exclude-methods=boxed*,s*,op*"]),
        ["MATH", "PRIMITIVE_RETURNS"].map(String::from).into()
    );
    assert_eq!(
        operators(&["--operators", "-MATH", "--target-classes=*$Child"]),
        ["CONDITIONALS_BOUNDARY", "NEGATE_CONDITIONALS"].map(String::from).into()
    );
    assert!(list(&fixture, &["--exclude-classes=*$Child"]).iter().all(|change| change.class == "Operators"));

    let fixture = Fixture::new("client_weakly_tested", JUNIT4);
    assert_eq!((list(&fixture, &[]).len(), list(&fixture, &["--no-filters"]).len()), (4, 6));
    assert!(
        succeed(&mut fixture.command(&["list", "--filtered"])).contains("(equivalent: it returns that value already)")
    );
}

#[test]
fn an_edit_elsewhere_neither_changes_an_id_nor_passes_it_on() {
    let method = |name: &str| {
        format!(
            "void {name}(int a) {{ Runnable r = () -> f(a + 1); new Object() {{ int g() {{ return a + 1; }} }}; f(a + 1); f(a + 1); }}\n"
        )
    };
    let fixture = Fixture::empty(JUNIT4);
    let ids_on_last_line = |before: &str| {
        fixture
            .write("main/Sample.java", format!("class Sample {{ void f(Object a) {{}}\n{before}{}}}", method("kept")));
        fixture.compile("-g");
        let changes = list(&fixture, &[]);
        assert_eq!(changes.iter().map(|change| change.id).collect::<BTreeSet<_>>().len(), changes.len());
        let line = 2 + before.lines().count() as u16;
        changes.iter().filter(|change| change.line == line).map(|change| change.id).collect::<BTreeSet<_>>()
    };
    let original = ids_on_last_line("");
    assert_eq!(original.len(), 8);
    assert_eq!(ids_on_last_line(&method("added")), original);
}

#[test]
fn classes_without_debug_information_still_work() {
    let fixture = Fixture::sources_of("client_weakly_tested", JUNIT4);
    fixture.compile("-g:none");
    let summary = succeed(&mut fixture.command(&["run"]));
    assert!(
        summary.contains("bank.Client:0: changed conditional boundary") && summary.contains("(2 of 4)"),
        "{summary}"
    );
}

#[test]
fn a_multi_release_jar_gives_the_class_that_the_jvm_would_load() {
    let fixture = Fixture::new("client_weakly_tested", JUNIT4);
    let decoy = Fixture::sources_of("client_weakly_tested", JUNIT4);
    decoy.write(
        "main/bank/Client.java",
        "package bank; public class Client { static boolean isVIP(int balance) { throw new Error(); } }",
    );
    decoy.compile("-g");
    let (base, versioned) = if tools::is_older_than(9) { (&fixture, &decoy) } else { (&decoy, &fixture) };
    let class = |fixture: &Fixture| fs::read(&files_in(&fixture.path("classes"))[0]).unwrap();
    let entries = [
        ("META-INF/MANIFEST.MF", b"Manifest-Version: 1.0\r\nMulti-Release: true\r\n".to_vec()),
        ("bank/Client.class", class(base)),
        ("META-INF/versions/9/bank/Client.class", class(versioned)),
        ("META-INF/versions/999/bank/Client.class", class(&decoy)),
    ];
    let mut jar = zip::ZipWriter::new(fs::File::create(fixture.path("client.jar")).unwrap());
    for (name, bytes) in entries {
        jar.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        jar.write_all(&bytes).unwrap();
    }
    jar.finish().unwrap();
    succeed(
        fixture
            .bare_command()
            .args(["run", "--classes=client.jar", "--test-classes=test-classes", "--classpath"])
            .arg(join_paths(&fixture.libraries)),
    );
    expectations::assert_met(&fixture, &fixture.saved_outcome());
}

#[test]
fn a_jar_that_only_lists_the_class_path_is_followed() {
    let mut fixture = Fixture::new("class_initializers", JUNIT4);
    let jars = std::mem::replace(&mut fixture.libraries, vec![PathBuf::from("pathing.jar")]);
    for (number, jar) in jars.iter().enumerate() {
        fixture.write(format!("my libs/{number}.jar"), fs::read(jar).unwrap());
    }
    fixture.write("manifest", "Class-Path: my%20libs/0.jar my%20l\r\n ibs/1.jar\r\n");
    succeed(tools::jdk_tool("jar").current_dir(fixture.path("")).args(["cfm", "pathing.jar", "manifest"]));
    expectations::assert_met(&fixture, &fixture.run(&[]));
}

/// `fixtures/saved` holds one result in each format version that was released.
#[test]
fn saved_results_still_open_and_their_ids_still_hold() {
    let fixture = Fixture::new("client_weakly_tested", JUNIT4);
    for saved in files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/saved")) {
        fixture.write("mutabyte-report/mutabyte.json", fs::read(saved).unwrap());
        fixture.audit(4);
    }
}
