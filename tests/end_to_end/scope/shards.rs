//! `--shard` and `merge`.

use std::process::Stdio;

use super::*;
use crate::support::{expectations, tools};

fn merge(fixture: &Fixture, arguments: &[&str]) -> Output {
    fixture.bare_command().arg("merge").args(arguments).output().unwrap()
}

#[test]
fn shards_that_run_side_by_side_merge_into_the_whole_run() {
    let fixture = &shop();
    let whole = fixture.run(&["--matrix"]);
    fixture.write("mutabyte.toml", "min-score = 100\n");
    let start = |number| {
        let mut command = fixture.command(&["run", "--matrix", "--format=html", &format!("--shard={number}/4")]);
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    for (shard, number) in [1, 2, 3, 4].map(start).into_iter().zip(1..) {
        assert_ends(&shard.wait_with_output().unwrap(), 0, &format!("PARTIAL: shard {number} of 4"));
    }
    assert!(fixture.saved_outcome().part.is_whole());
    fs::remove_file(fixture.path("mutabyte-report/mutabyte.json")).unwrap();

    assert_ends(&merge(fixture, &[]), 1, "the score is 58.3% (7 of 12), below the minimum of 100%");
    let merged = fixture.saved_outcome();
    expectations::assert_met(fixture, &merged);
    assert!(merged.part.is_whole());
    assert_eq!((verdicts(&merged), merged.tests, merged.coverage()), (verdicts(&whole), 4, whole.coverage()));
    assert_eq!(merged.tests_that_kill_nothing(), whole.tests_that_kill_nothing());
    assert_ends(&merge(fixture, &["--min-score=58"]), 0, "Score: 58.3%");

    let [first, second] = ["mutabyte-report/shard-1-of-4", "mutabyte-report/shard-2-of-4/mutabyte.json"];
    assert_ends(&merge(fixture, &[first, second]), 2, "shards are missing: 3/4, 4/4.");
    assert_ends(&merge(fixture, &["mutabyte-report", second]), 2, "shard 2/4 is repeated");
    assert_ends(&merge(fixture, &["mutabyte-report/mutabyte.json"]), 2, "is no shard");
    assert_ends(&merge(fixture, &["main"]), 2, "found no shard");
    assert_ends(&merge(fixture, &["mutabyte-report", "--report-dir", first]), 2, "would replace");
    fixture.edit(second, r#""is_finished":true"#, r#""is_finished":false"#);
    assert_ends(&merge(fixture, &[]), 2, "was stopped");
    assert_ends(&fixture.output(&["run", "--shard=0/4"]), 2, "numbered from 1/4 to 4/4");
    assert_ends(&fixture.output(&["run", "--shard=5/4"]), 2, "K from 1 to N");
}

#[test]
fn shards_are_compared_by_content_and_not_by_place_or_time() {
    let [here, there] = &[0, 1].map(|age| {
        let mut fixture = shop();
        fixture.write("library/data.txt", "data");
        let file = fs::File::options().write(true).open(fixture.path("library/data.txt")).unwrap();
        file.set_modified(std::time::SystemTime::now() - std::time::Duration::from_hours(age)).unwrap();
        succeed(tools::jdk_tool("jar").current_dir(fixture.path("library")).args(["cf", "../library.jar", "data.txt"]));
        fixture.libraries.push(fixture.path("library.jar"));
        let flag = format!("--jvm-arg=-Dhome={}", fixture.path("").display());
        fixture.with(&[&flag])
    });
    succeed(&mut here.command(&["run", "--shard=1/2"]));
    let elsewhere = there.path("mutabyte-report");
    let merged_with = |flags: &[&str]| {
        succeed(there.command(&["run", "--shard=2/2"]).args(flags));
        merge(here, &["mutabyte-report", elsewhere.to_str().unwrap()])
    };
    assert_ends(&merged_with(&[]), 0, "Score: 58.3% (7 of 12)");
    assert_ends(&merged_with(&["--sample=2"]), 2, "different inputs: choices of mutants.");

    there.write("classes/rate.txt", "7");
    there.write("test-classes/prices.txt", "7");
    let flags = ["--jvm-arg=-Dx=1", "--exclude-tests=*Tax*", "--classpath=library", "--operators=MATH"];
    let kinds =
        "JVM flags or variables; choices of mutants; classes or resources; libraries; mutants; test filters; tests or";
    assert_ends(&merged_with(&flags), 2, kinds);
    succeed(&mut here.command(&["run", "--shard=1/99"]));
    assert_ends(&merge(here, &[]), 2, "Remove the shards of the earlier run");
}

#[test]
fn shards_of_a_change_merge_into_that_change() {
    let fixture = &shop();
    start_branch(fixture);
    touch(fixture, CART, "return price * count");
    touch(fixture, "test/shop/TaxTest.java", "assertEquals(Prices");
    let unsharded = fixture.run(&["--since=main"]);
    for shard in ["--shard=1/3", "--shard=2/3", "--shard=3/3"] {
        succeed(&mut fixture.command(&["run", "--since=main", shard]));
    }
    let gates = ["--min-score=100", "--min-coverage=100", "--report-dir=merged", "mutabyte-report"];
    assert_ends(&merge(fixture, &gates), 0, "and 2 more that changed tests execute");
    let merged = fixture.read_outcome("merged/mutabyte.json");
    assert_eq!((verdicts(&merged), merged.coverage()), (verdicts(&unsharded), unsharded.coverage()));
}
