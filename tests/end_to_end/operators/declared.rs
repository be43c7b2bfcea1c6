//! Mutants that users declare equivalent.

use std::fs;

use mutabyte::outcome::Status;

use super::listed;
use crate::support::{Fixture, JUNIT4, assert_stops, succeed, text};

const FILE: &str = "mutabyte-ignore.txt";
const SOURCE: &str = "package shop;
public class Prices {
    public static int larger(int a, int b) {
        return a > b ? a : b; // mutabyte-ignore CONDITIONALS_BOUNDARY: equal ones are the same, déjà vu
    }
    public static int capacity(int size) {
        // mutabyte-ignore: only a hint
        return size * 2;
    }
    public static int sum(int a, int b) {
        return a + b;
    }
}
";
const TEST: &str = "public class PricesTest {
    @org.junit.Test public void larger() { org.junit.Assert.assertEquals(2, shop.Prices.larger(1, 2)); }
}";

fn shop() -> Fixture {
    let fixture = Fixture::empty(JUNIT4);
    // The folder is not the package's.
    fixture.write("main/Prices.java", SOURCE);
    fixture.write("test/PricesTest.java", TEST);
    fixture.compile("-g");
    fixture
}

fn declared(fixture: &Fixture) -> Vec<String> {
    let mutants = listed(fixture, &[]);
    let declared = mutants.iter().filter(|mutant| mutant["status"] == "equivalent");
    declared.map(|it| format!("{} {} {}", it["line"], it["operator"], it["reason"]).replace('"', "")).collect()
}

fn warnings(fixture: &Fixture, flags: &[&str]) -> String {
    let output = fixture.command(&["list", "--filtered"]).args(flags).output().unwrap();
    assert!(output.status.success(), "{}", text(&output.stderr));
    text(&output.stderr)
}

#[track_caller]
fn assert_refused(fixture: &Fixture, arguments: &[&str], message: &str) {
    assert_stops(&mut fixture.command(arguments), 2, &[message]);
}

#[test]
fn comments_declare_mutants_however_the_source_is_saved() {
    let fixture = shop();
    let expected = [
        "4 CONDITIONALS_BOUNDARY declared: equal ones are the same, déjà vu",
        "8 MATH declared: only a hint",
        "8 PRIMITIVE_RETURNS declared: only a hint",
    ];
    let outcome = fixture.run(&[]);
    assert_eq!(outcome.mutants.iter().filter(|mutant| mutant.status == Status::Equivalent).count(), 3);
    assert_eq!((outcome.score.detected, outcome.score.out_of), (2, 4));
    let utf16 = format!("\u{FEFF}{SOURCE}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in [SOURCE.into(), format!("\u{FEFF}{}", SOURCE.replace('\n', "\r\n")).into_bytes(), utf16] {
        fixture.write("main/Prices.java", saved);
        assert_eq!(declared(&fixture), expected);
    }
    assert!(listed(&fixture, &["--no-filters"]).iter().all(|mutant| mutant["status"].is_null()));
    assert_eq!(warnings(&fixture, &["--operators=INCREMENTS", "--exclude-methods=larger"]), "");

    // Java's own name for Latin-1.
    let fixture = fixture.with(&["--source-encoding=ISO8859_1"]);
    fixture.write("main/Prices.java", SOURCE.chars().map(|character| character as u8).collect::<Vec<u8>>());
    assert_eq!(declared(&fixture), expected);

    fixture.write("main/Prices.java", SOURCE.replace("CONDITIONALS_BOUNDARY", "MATH"));
    assert!(warnings(&fixture, &[]).contains("main/Prices.java:4: this declaration matches no mutant"));
    fixture.write("main/Prices.java", SOURCE.replace("CONDITIONALS_BOUNDARY", "MATHS"));
    assert_refused(&fixture, &["list"], "main/Prices.java:4: there is no operator MATHS");
    fixture.write("main/Prices.java", SOURCE.replace(": only a hint", ""));
    assert_refused(&fixture, &["list"], "main/Prices.java:7: the comment gives no reason");
}

#[test]
fn the_ignore_file_declares_mutants_until_their_code_changes() {
    let fixture = shop();
    let id_of = |operator: &str| {
        let mutants = listed(&fixture, &[&format!("--operators={operator}")]);
        mutants.iter().find(|mutant| mutant["method"] == "sum").unwrap()["id"].as_str().unwrap().to_owned()
    };
    let (math, body) = (id_of("MATH"), id_of("METHOD_BODY"));
    let saved = || fs::read_to_string(fixture.path(FILE)).unwrap();
    assert_refused(
        &fixture,
        &["ignore", &math, "0123456789abcdef", "--reason=x"],
        "there is no mutant 0123456789abcdef",
    );
    assert_refused(&fixture, &["ignore", &math, "--reason= "], "--reason is empty");
    assert!(!fixture.path(FILE).exists());

    succeed(&mut fixture.command(&["ignore", &math, "--reason", "b is\nalways: 0"]));
    let first = saved();
    let entry =
        format!("\n# sum, line 11: Replaced integer addition with subtraction\n{math} shop.Prices: b is always: 0\n");
    assert!(first.ends_with(&entry), "{first}");
    succeed(&mut fixture.command(&["ignore", &math, "--reason=again"]));
    assert_eq!(saved(), first);

    // As an editor on Windows leaves it.
    fixture.write(FILE, format!("\u{FEFF}{}", first.trim_end().replace('\n', "\r\n")));
    succeed(&mut fixture.command(&["ignore", &body, "--reason=of another operator"]));
    assert!(!saved().replace("\r\n", "").contains('\n'));
    assert_eq!(declared(&fixture).last().unwrap(), "11 MATH declared: b is always: 0");
    assert_eq!(warnings(&fixture, &["--target-classes=other.*"]), "");

    fixture.write("main/Prices.java", SOURCE.replace("a + b", "a * b"));
    fixture.compile("-g");
    let stale = warnings(&fixture, &[]);
    assert!(
        stale.starts_with("WARNING: mutabyte-ignore.txt:4: this declaration") && stale.lines().count() == 1,
        "{stale}"
    );
    fixture.write(FILE, format!("# fine\n{math} no colon\n"));
    assert_refused(&fixture, &["list"], "mutabyte-ignore.txt:2 is not of the form");
}
