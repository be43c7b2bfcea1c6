//! `--since` and `--diff`.

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::ZlibDecoder;
use mutabyte::outcome::Covered;
use serde_json::Value;

use super::*;

const TOTAL: [&str; 2] = ["Cart:7 MATH killed", "Cart:7 PRIMITIVE killed"];

/// The files of an HTML report. A path starts with its source root only if the source was found.
fn paths_on_page(fixture: &Fixture, page: &str) -> Vec<Value> {
    let page = fs::read_to_string(fixture.path(page)).unwrap();
    let pack = page.split_once(r#"id="pack-overview">"#).unwrap().1.split_once('<').unwrap().0;
    let overview: Value = serde_json::from_reader(ZlibDecoder::new(&*BASE64_STANDARD.decode(pack).unwrap())).unwrap();
    overview["files"].as_array().unwrap().iter().map(|file| file["path"].clone()).collect()
}

#[test]
fn a_branch_answers_for_its_own_lines_whatever_the_settings_of_git() {
    let fixture = &shop();
    fixture.edit(CART, "price * count", "price + count");
    start_branch(fixture);
    git(fixture, &["checkout", "main"]);
    touch(fixture, "main/shop/Tax.java", "return price");
    git(fixture, &["commit", "-am", "Move on"]);
    git(fixture, &["checkout", "topic"]);

    fixture.edit(CART, "price + count", "price * count");
    git(fixture, &["commit", "-am", "Committed"]);
    touch(fixture, CART, "IntUnaryOperator lowered");
    git(fixture, &["add", CART]);
    touch(fixture, CART, "return weight");
    fixture.write("main/shop/Café.java", "package shop;\nclass Café {\n    int cups() { return 1; }\n}\n");
    fixture.compile("-g");
    fixture.write(".gitattributes", "*.java -diff\n");
    fixture.write(".git/info/exclude", "Caf*\n");
    for (key, value) in [("diff.noprefix", "true"), ("diff.external", "false"), ("color.ui", "always")] {
        git(fixture, &["config", key, value]);
    }

    let output =
        fixture.output(&["run", "--since=main", "--min-score=57", "--min-coverage=41", "--format=json,markdown"]);
    assert_ends(&output, 1, "line coverage is 40.0% (2 of 5)");
    assert!(!text(&output.stdout).contains("the score is"));
    let expected = [
        "Café:3 PRIMITIVE no coverage",
        "Cart$Shipping:20 MATH no coverage",
        "Cart$Shipping:20 PRIMITIVE no coverage",
        "Cart:11 MATH killed",
        "Cart:11 PRIMITIVE killed",
    ];
    assert_eq!(verdicts(&fixture.saved_outcome()), [&expected[..], &TOTAL].concat());
    assert_ends(&output, 1, "PARTIAL");
    assert!(fs::read_to_string(fixture.path("mutabyte-report/summary.md")).unwrap().contains("PARTIAL"));
}

#[test]
fn a_moved_file_and_new_line_endings_change_no_line() {
    let fixture = &shop();
    start_branch(fixture);
    fs::create_dir(fixture.path("main/é b")).unwrap();
    git(fixture, &["mv", CART, "main/é b/Cart.java"]);
    git(fixture, &["config", "diff.renames", "false"]);
    let tax = fs::read_to_string(fixture.path("main/shop/Tax.java")).unwrap();
    fixture.write("main/shop/Tax.java", tax.replace('\n', "\r\n"));

    // No JVM could start with this flag.
    let without_jvm = ["run", "--since=main", "--min-score=100", "--min-coverage=100", "--jvm-arg=-Xnonsense"];
    assert_ends(&fixture.output(&without_jvm), 0, "no mutant to judge");
    fixture.write("main/shop/Uncompiled.java", "package shop; class Uncompiled {}");
    assert_ends(&fixture.output(&without_jvm), 0, "1 changed source file that no class of this run was compiled from");
    touch(fixture, "main/é b/Cart.java", "return price * count");
    assert_eq!(verdicts(&fixture.run(&["--since=main"])), TOTAL);
}

#[test]
fn a_line_without_mutants_still_has_its_coverage_measured() {
    let fixture = &shop();
    start_branch(fixture);
    touch(fixture, "main/shop/Tax.java", "Object unused");
    let outcome = fixture.run(&["--since=main"]);
    assert_eq!((outcome.mutants.len(), outcome.coverage().lines.total), (0, 1));

    // `--sources` also serves a module that has no mutant in the result.
    succeed(fixture.bare_command().args(["report", "mutabyte-report", "--sources=main", "--report-dir=again"]));
    assert_eq!(paths_on_page(fixture, "again/index.html"), ["main/shop/Tax.java"]);

    touch(fixture, "main/shop/Tax.java", "public class Tax");
    touch(fixture, CART, "public class Cart");
    assert_ends(&fixture.output(&["run", "--since=main", "--min-coverage=50"]), 1, "(1 of 3)");
}

#[test]
fn a_changed_test_or_helper_brings_in_what_it_executes_and_only_new_survivors_count_against_it() {
    let fixture = &shop();
    fixture.edit("test/shop/Prices.java", "return 0", "return 50");
    fixture.compile("-g");
    start_branch(fixture);
    fixture.run(&[]);

    fixture.edit("test/shop/Prices.java", "return 50", "return 0");
    fixture.compile("-g");
    let outcome = fixture.run(&["--since=main", "--max-survivors=0", "--min-coverage=100"]);
    assert_eq!(verdicts(&outcome), ["Tax:5 MATH survived", "Tax:5 PRIMITIVE survived"]);
    let output = fixture.output(&["run", "--since=main", "--no-new-survivors=mutabyte-report/whole.json"]);
    assert_ends(&output, 1, "2 new survivors");
}

#[test]
fn what_a_removed_test_killed_is_judged_again() {
    let fixture = &shop();
    start_branch(fixture);
    fixture.run(&[]);
    fs::copy(fixture.path("mutabyte-report/mutabyte.json"), fixture.path("main.json")).unwrap();
    fixture.edit("test/shop/CartTest.java", "@Test\n    public void totals", "public void totals");
    fixture.compile("-g");
    assert_ends(&fixture.output(&["run", "--since=main", "--no-new-survivors=main.json"]), 1, "2 new survivors");

    // Reports of the kept result leave the newer one as it is.
    let newer = fs::read(fixture.path("mutabyte-report/mutabyte.json")).unwrap();
    succeed(fixture.bare_command().args(["report", "mutabyte-report/whole.json"]));
    assert_eq!(fs::read(fixture.path("mutabyte-report/mutabyte.json")).unwrap(), newer);
}

#[test]
fn a_line_that_continues_a_statement_has_its_mutants_and_its_coverage() {
    let fixture = &shop();
    fixture.edit(CART, "price * count;", "price * count\n + 1 * 0;");
    start_branch(fixture);
    fixture.edit(CART, "1 * 0", "2 * 0");
    fixture.compile("-g");
    let outcome = fixture.run(&["--since=main", "--min-coverage=100"]);
    assert_eq!(outcome.coverage().lines, Covered { covered: 1, total: 1 });
    assert!(verdicts(&outcome).iter().any(|verdict| verdict.contains("MATH")), "{:?}", verdicts(&outcome));
}

#[test]
fn what_git_cannot_answer_is_explained() {
    let fixture = &shop();
    let since = |reference: &str| {
        let mut command = fixture.command(&["run", &format!("--since={reference}")]);
        command.env("GIT_CEILING_DIRECTORIES", fixture.path("").parent().unwrap()).output().unwrap()
    };
    assert_ends(&since("main"), 2, "needs a Git checkout");
    start_branch(fixture);
    assert_ends(&since("mian"), 2, "knows no commit mian");
    assert_ends(&since("--output=written"), 2, "knows no commit --output=written");
    git(fixture, &["update-ref", "refs/remotes/origin/next", "HEAD"]);
    assert_ends(&since("next"), 2, "Use --since origin/next");

    git(fixture, &["commit", "--allow-empty", "-m", "More"]);
    fs::rename(fixture.path(".git"), fixture.path("upstream.git")).unwrap();
    git(fixture, &["init", "--initial-branch=unborn"]);
    git(fixture, &["fetch", "--depth=1", "./upstream.git", "main:main", "topic:topic"]);
    git(fixture, &["reset", "topic"]);
    assert_ends(&since("main"), 2, "shallow clone");
}

#[test]
fn a_diff_is_read_as_people_make_it_and_must_lead_to_these_files() {
    let fixture = &shop();
    start_branch(fixture);
    fixture.write("old/main/shop/Cart.txt", fs::read(fixture.path(CART)).unwrap());
    touch(fixture, CART, "return weight");
    let usual = git(fixture, &["diff"]);
    let plain =
        Command::new("diff").current_dir(fixture.path("")).args(["-u", "old/main/shop/Cart.txt", CART]).output();
    git(fixture, &["commit", "-am", "Change"]);
    let forms = [
        format!("\u{FEFF}{}", usual.replace('\n', "\r\n")),
        git(fixture, &["diff", "--no-prefix", "-U0", "main", "--"]),
        git(fixture, &["format-patch", "--stdout", "main..topic"]),
        text(&plain.unwrap().stdout),
    ];
    for form in forms {
        fixture.write("change.diff", &form);
        let expected = ["Cart$Shipping:20 MATH no coverage", "Cart$Shipping:20 PRIMITIVE no coverage"];
        assert_eq!(verdicts(&fixture.run(&["--diff=change.diff"])), expected, "{form}");
    }

    let with = |diff: &str| {
        fixture.write("change.diff", diff);
        fixture.output(&["run", "--diff=change.diff"])
    };
    assert_ends(&with(""), 0, "no mutant to judge");
    assert_ends(&with("M main/shop/Cart.java\n"), 2, "cannot use the diff");
    assert_ends(&with(&usual[..usual.find("/* new */").unwrap()]), 2, "cannot use the diff");
    assert_ends(&with(&usual.replace("Cart.java", "Gone.java")), 2, "not in this checkout");
    // As when CI has merged the branch into a base that has moved on.
    fixture.edit(CART, "package shop;", "package shop;\n");
    assert_ends(&with(&usual), 2, "is not what it shows");
}

#[test]
fn classes_are_matched_without_source_roots_and_without_debug_information() {
    let fixture = &shop();
    start_branch(fixture);
    touch(fixture, CART, "return price * count");
    let run = || {
        let mut command = fixture.bare_command();
        command.args(["run", "--since=main", "--classes=classes", "--test-classes=test-classes", "--classpath"]);
        succeed(command.arg(fixture.class_path()));
        fixture.saved_outcome()
    };
    assert_eq!(verdicts(&run()), TOTAL);
    fixture.compile("-g:none");
    let verdicts = verdicts(&run());
    assert!(verdicts.len() == 10 && verdicts.iter().all(|verdict| verdict.starts_with("Cart")), "{verdicts:?}");
}
