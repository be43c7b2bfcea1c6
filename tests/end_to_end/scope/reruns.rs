//! `--only`, `--survivors` and `--sample`.

use super::*;

#[test]
fn reruns_go_back_to_the_whole_result_and_keep_it() {
    let fixture = &shop();
    assert_ends(&fixture.output(&["run", "--survivors"]), 2, "`mutabyte run` writes it");
    let whole = fixture.check();
    let id = whole.mutants[0].change.id.to_string();
    let only = fixture.run(&["--only", &id]);
    assert_eq!((only.mutants.len(), only.mutants[0].change.id), (1, whole.mutants[0].change.id));
    assert_ends(&fixture.output(&["run", "--only=0123456789abcdef"]), 2, "there is no mutant 0123456789abcdef");

    fixture.edit("test/shop/Prices.java", "return 0", "return 50");
    fixture.compile("-g");
    let expected = [
        "Cart$Shipping:17 CONDITIONALS survived",
        "Cart$Shipping:20 MATH no coverage",
        "Cart$Shipping:20 PRIMITIVE no coverage",
        "Tax:5 MATH killed",
        "Tax:5 PRIMITIVE killed",
    ];
    for _ in 0..2 {
        assert_ends(&fixture.output(&["run", "--survivors"]), 0, "PARTIAL");
        assert_eq!(verdicts(&fixture.saved_outcome()), expected);
    }
    assert_eq!(verdicts(&fixture.read_outcome("mutabyte-report/whole.json")), verdicts(&whole));
    assert_ends(
        &fixture.output(&["run", "--survivors", "--exclude-classes=shop.Tax"]),
        0,
        "Left out 2 earlier survivors",
    );
}

#[test]
fn a_sample_follows_its_seed_and_says_how_sure_it_is() {
    let fixture = &shop();
    assert_ends(&fixture.output(&["run", "--sample=99"]), 0, "the whole score is from 58.3% to 58.4%");
    let all = verdicts(&fixture.saved_outcome());
    let sample = |seed: &str| verdicts(&fixture.run(&["--sample=6", seed]));
    let (first, other) = (sample("--seed=1"), sample("--seed=2"));
    assert!(first.len() == 6 && first != other && first.iter().all(|verdict| all.contains(verdict)));
    assert_eq!(sample("--seed=1"), first);
    let report = fixture.bare_command().arg("report").output().unwrap();
    assert_ends(&report, 0, "ESTIMATE: a sample of 6 of 12 mutants, with seed 1. With 95% confidence");

    // The survivors are those of the sample, even after another rerun.
    fixture.run(&["--only", &fixture.saved_outcome().mutants[0].change.id.to_string()]);
    let undetected: Vec<String> = first.into_iter().filter(|verdict| !verdict.ends_with("killed")).collect();
    assert_eq!(verdicts(&fixture.run(&["--survivors"])), undetected);
}
