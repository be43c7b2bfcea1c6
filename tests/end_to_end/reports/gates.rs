//! Gates and their exit codes.

use std::fs;

use mutabyte::outcome::Status;

use crate::support::{Fixture, JUNIT4, text};

/// Beside `bank.Client`, with 2 of its 4 mutants killed and 2 of its 4 lines executed, it has a class with all 2
/// of each: 4 of 6 mutants in all, one of the others without coverage.
fn two_packages() -> Fixture {
    let fixture = Fixture::sources_of("client_weakly_tested", JUNIT4);
    fixture.write("main/shop/Tax.java", "package shop; public class Tax {\npublic int on(int a) { return a / 5; } }");
    let test = "@org.junit.Test public void t() { org.junit.Assert.assertEquals(2, new shop.Tax().on(10)); }";
    fixture.write("test/TaxTest.java", format!("public class TaxTest {{ {test} }}"));
    fixture.compile("-g");
    fixture
}

#[test]
fn a_gate_holds_at_its_limit_and_fails_just_past_it() {
    let fixture = two_packages();
    let output = fixture.output(&["run", "--min-score=67", "--format=json,pit-summary"]);
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stdout).ends_with("\nMutation score of 66 is below threshold of 67\n"));

    for (flag, holds, fails, message) in [
        ("--min-score", "66.66", "66.67", "the score is 66.6% (4 of 6), below the minimum of 66.67%"),
        ("--min-strength", "80", "80.001", "test strength is 80.0% (4 of 5)"),
        ("--min-coverage", "66", "67", "line coverage is 66.6% (4 of 6)"),
        ("--max-survivors", "2", "1", "2 mutants survived or had no coverage, above the maximum of 1"),
        ("--min-score", "60,package=50", "60,package=51", "the score in package bank is 50.0% (2 of 4)"),
        ("--min-coverage", "class=50", "class=51", "line coverage in class bank.Client is 50.0% (2 of 4)"),
        ("--max-survivors", "class=2", "class=0", "2 mutants in class bank.Client survived"),
    ] {
        assert_eq!(fixture.on_saved(&["report", flag, holds]).0, 0, "{flag} {holds}");
        let (exit, printed) = fixture.on_saved(&["report", flag, fails]);
        assert!(exit == 1 && printed.contains(message) && printed.matches("GATE FAILED").count() == 1, "{printed}");
    }
    for (gate, wording) in [
        ("--min-score=80", "Mutation score of 67 is below threshold of 80\n"),
        ("--min-strength=80.5", "Test strength score of 80.0 is below threshold of 80.5\n"),
        ("--min-coverage=90", "Line coverage of 67 is below threshold of 90\n"),
        ("--max-survivors=0", "Had 2 surviving mutants, but only 0 survivors allowed\n"),
    ] {
        let (exit, printed) = fixture.on_saved(&["report", "--format=pit-summary", gate]);
        assert!(exit == 1 && printed.ends_with(wording), "{printed}");
    }
    assert_eq!(fixture.on_saved(&["report", "--pitest-rounding=0", "--min-score=67"]).0, 0);
    let (exit, printed) =
        fixture.on_saved(&["report", "--format=pit-summary", "--pitest-rounding=1", "--min-score=67"]);
    assert!(exit == 1 && printed.ends_with("Mutation score of 66.7 is below threshold of 67\n"), "{printed}");
    assert_eq!(fixture.on_saved(&["report", "--min-score=101"]).0, 2);

    let mut outcome = fixture.saved_outcome();
    outcome.mutants[0].status = Status::Error;
    fixture.write("mutabyte-report/mutabyte.json", serde_json::to_string(&outcome).unwrap());
    assert_eq!(fixture.on_saved(&["report", "--min-score=100"]).0, 4);
}

#[test]
fn a_known_survivor_may_move_but_a_new_one_fails() {
    let fixture = two_packages();
    fixture.run(&[]);
    let client = fs::read_to_string(fixture.path("main/bank/Client.java")).unwrap();
    let added = "public class Client {\n    static int fee() { return 3; }\n\n";
    fixture.write("main/bank/Client.java", client.replace("public class Client {\n", added));
    fixture.compile("-g");
    let refused = fixture.output(&["run", "--no-new-survivors=mutabyte-report/mutabyte.json"]);
    assert!(text(&refused.stderr).contains("this run would replace"));
    fs::copy(fixture.path("mutabyte-report/mutabyte.json"), fixture.path("before.json")).unwrap();
    let output = fixture.output(&["run", "--no-new-survivors=before.json"]);
    let printed = text(&output.stdout);
    assert_eq!(output.status.code(), Some(1));
    assert!(
        printed.contains("1 new survivor since the saved result\n  main/bank/Client.java:4: replaced int"),
        "{printed}"
    );
    assert_eq!(fixture.on_saved(&["report", "--no-new-survivors=mutabyte-report/mutabyte.json"]).0, 0);
    assert_eq!(fixture.on_saved(&["report", "--no-new-survivors=missing.json"]).0, 2);
}
