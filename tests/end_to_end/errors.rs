//! Bad input gets one message, with its cause and its cure, and the right exit code.

use std::fs;

use crate::support::{Fixture, JUNIT4, JUNIT5, assert_stops};

#[test]
fn bad_flags_and_paths() {
    let fixture = Fixture::new("client_weakly_tested", JUNIT4);
    let cases: [(&[&str], i32, &[&str]); 10] = [
        (&["run", "--classes=nowhere"], 2, &["nowhere (from --classes) does not exist"]),
        (&["run", "--target-classes=bank"], 2, &["found no mutants", "whole name"]),
        (&["run", "--target-tests=*.Nothing"], 3, &["found no tests", "--target-tests"]),
        (&["run", "--operators=MATHS"], 2, &["no operator MATHS", "MATH,"]),
        (&["list", "--target-classes=~("], 2, &["regular expression"]),
        (&["run", "--java-home=main"], 2, &["holds no JVM", "bin/java"]),
        (&["run", "--jvm-arg=-XX:Nonsense"], 3, &["did not start", "Nonsense"]),
        (&["run", "--report-dir=classes/report"], 2, &["only reads"]),
        (&["verify", "0123456789abcdef"], 2, &["no mutant 0123456789abcdef", "mutabyte list"]),
        (&["verify", "--sample=1"], 2, &["mutabyte.json", "mutabyte run"]),
    ];
    for (arguments, code, words) in cases {
        assert_stops(&mut fixture.command(arguments), code, words);
    }
    assert!(!fixture.path("classes/report").exists());
}

#[test]
fn no_jvm_or_one_of_another_architecture() {
    let fixture = Fixture::new("client_weakly_tested", JUNIT4);
    assert_stops(
        fixture.command(&["run"]).env_remove("JAVA_HOME").env("PATH", ""),
        2,
        &["found no JVM", "--java-home"],
    );

    // The header of a 32-bit library for SPARC.
    fixture.write("foreign/lib/server/libjvm.so", b"\x7fELF\x01\x01\x01\0\0\0\0\0\0\0\0\0\x03\0\x02\0");
    assert_stops(&mut fixture.command(&["run", "--java-home=foreign"]), 2, &["another architecture"]);
}

#[test]
fn a_damaged_class_or_jar() {
    let fixture = Fixture::new("client_weakly_tested", JUNIT4);
    fixture.write("broken.jar", "not a zip");
    assert_stops(&mut fixture.command(&["list", "--classes=broken.jar"]), 2, &["cannot read", "broken.jar", "rebuild"]);

    let class = fs::read(fixture.path("classes/bank/Client.class")).unwrap();
    fixture.write("classes/bank/Client.class", &class[..class.len() / 2]);
    assert_stops(&mut fixture.command(&["run"]), 2, &["cannot read", "Client.class", "ends too early", "Rebuild"]);

    fs::File::create(fixture.path("classes/bank/Client.class")).unwrap().set_len(65 << 20).unwrap();
    assert_stops(&mut fixture.command(&["run"]), 2, &["over the limit of 64 MB"]);
}

#[test]
fn a_missing_launcher_or_framework() {
    let mut fixture = Fixture::new("client_well_tested", JUNIT5);
    fixture.libraries.retain(|jar| !jar.to_string_lossy().contains("launcher"));
    assert_stops(&mut fixture.command(&["run"]), 3, &["org.junit.platform:junit-platform-launcher:1.13.4"]);
    fixture.libraries = vec![fixture.path("mistyped.jar")];
    assert_stops(
        &mut fixture.command(&["run"]),
        3,
        &["no test framework", "mistyped.jar is on the class path, but does not exist"],
    );
    assert_stops(
        fixture.bare_command().args(["run", "--classes=classes", "--test-classes=test"]),
        2,
        &["holds no class files"],
    );
}

#[test]
fn when_no_test_can_run_the_real_exception_is_shown() {
    let mut fixture = Fixture::new("client_weakly_tested", JUNIT4);
    fixture.libraries.retain(|jar| !jar.to_string_lossy().contains("hamcrest"));
    assert_stops(
        &mut fixture.command(&["run"]),
        3,
        &["no test passes", "org.hamcrest.SelfDescribing", "add its jar to --classpath"],
    );
}
