//! Partial runs of a build in which one module's tests reach another's classes.

use serde_json::json;

use super::*;
use crate::support::{files_in, join_paths, tools};

const SUMS: &str = "build/core/main/core/Sums.java";

/// `core` checks `twice`, and only executes `half`. With `app` it is the other way round.
fn two_modules() -> Fixture {
    let fixture = Fixture::empty(JUNIT4);
    fixture.write(
        SUMS,
        "package core; public class Sums {\n\
         public static int twice(int x) { return x * 2; }\n\
         public static int half(int x) { return x / 2; }\n}\n",
    );
    for (module, checks) in [
        ("core", "core.Sums.half(8); org.junit.Assert.assertEquals(8, core.Sums.twice(4));"),
        ("app", "core.Sums.twice(8); org.junit.Assert.assertEquals(4, core.Sums.half(8));"),
    ] {
        let file = |name: &str| fixture.path("build").join(module).join(name);
        fixture.write(file("main/Version.java"), "class Version {\nint number() { return 1; }\n}\n");
        fixture.write(
            file("test/SumsTest.java"),
            format!("public class SumsTest {{ @org.junit.Test public void sums() {{ {checks} }} }}\n"),
        );
        let own = [file("test-classes"), file("classes"), fixture.path("build/core/classes")];
        let class_path = [&own[..], &fixture.libraries].concat();
        for (sources, classes) in [("main", "classes"), ("test", "test-classes")] {
            fs::create_dir_all(file(classes)).unwrap();
            let mut javac = tools::javac();
            javac.arg("-cp").arg(join_paths(&class_path));
            succeed(javac.arg("-d").arg(file(classes)).args(files_in(&file(sources))));
        }
        let task = json!({
            "name": "test", "framework": "junit4", "testClasses": [file("test-classes")], "classPath": class_path,
            "java": tools::java_home().join("bin/java"), "workingDirectory": file(""),
        });
        let description = json!({
            "tool": "Gradle", "name": module, "directory": file(""), "buildDirectory": file("out"), "inputs": [],
            "classes": [file("classes")], "sources": [file("main")], "suites": [{ "gradle": task }],
        });
        fixture.write(format!("{module}.json"), description.to_string());
    }
    start_branch(&fixture);
    fixture
}

/// The build lies below the root of the repository.
fn run(fixture: &Fixture, flag: &str) {
    let build = ["run", "--dir=build", "--described=core.json", "--described=app.json", "--report-dir=mutabyte-report"];
    succeed(fixture.bare_command().args(build).arg(flag));
}

#[test]
fn a_chosen_mutant_faces_the_tests_of_every_module() {
    let fixture = &two_modules();
    let sums = ["Sums:2 MATH killed", "Sums:2 PRIMITIVE killed", "Sums:3 MATH killed", "Sums:3 PRIMITIVE killed"];
    for test in ["build/core/test/SumsTest.java", "build/app/test/SumsTest.java"] {
        touch(fixture, test, "public class");
        run(fixture, "--since=main");
        assert_eq!(verdicts(&fixture.saved_outcome()), sums, "{test}");
        git(fixture, &["checkout", "."]);
    }

    touch(fixture, SUMS, "return x / 2");
    touch(fixture, "build/app/main/Version.java", "return 1");
    fixture.write("change.diff", git(fixture, &["diff"]));
    run(fixture, "--diff=change.diff");
    let outcome = fixture.saved_outcome();
    assert_eq!(verdicts(&outcome), [sums[2], sums[3], "Version:2 PRIMITIVE no coverage"]);
    assert!(outcome.mutants.iter().all(|mutant| (mutant.change.class == "Version") == (mutant.change.module == "app")));

    run(fixture, "--min-coverage=0");
    let whole = fixture.saved_outcome();
    ["--shard=1/3", "--shard=2/3", "--shard=3/3"].iter().for_each(|shard| run(fixture, shard));
    succeed(fixture.bare_command().args(["merge", "mutabyte-report", "--report-dir=merged"]));
    let merged = fixture.read_outcome("merged/mutabyte.json");
    assert_eq!((verdicts(&merged), merged.coverage(), merged.tests), (verdicts(&whole), whole.coverage(), 2));

    // Tests that cannot be found are named, and are an error once no module is left that might have some.
    fixture.edit("app.json", "junit4", "testng");
    let mut command = fixture.bare_command();
    command.args(["run", "--dir=build", "--described=core.json", "--described=app.json", "--since=main"]);
    git(fixture, &["checkout", SUMS]);
    assert_ends(&command.output().unwrap(), 0, "No test ran for the chosen mutants");
    fixture.edit("core.json", "junit4", "testng");
    touch(fixture, SUMS, "return x / 2");
    assert_ends(&command.output().unwrap(), 3, "no test framework");
}
