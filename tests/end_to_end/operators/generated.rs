//! A property test of every operator, on random methods.

use std::collections::BTreeSet;

use mutabyte::mutate::FilterKind;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::forms::{Bench, assert_forms_agree};
use crate::support::{Fixture, JUNIT4};

const ROWS: usize = 12;

/// `<x>` stands for any choice from the rule `x`. The first three choices of a rule end the recursion.
#[rustfmt::skip]
const GRAMMAR: [(char, &[&str]); 7] = [
    ('i', &[
        "a", "b", "z", "0", "1", "(-1)", "7", "field", "k", "(<i> + <i>)", "(<i> - 1)", "(<i> * <i>)", "(<i> / <i>)",
        "(<i> % <i>)", "(<i> & <i>)", "(<i> | z)", "(<i> ^ <i>)", "(<i> << <i>)", "(<i> >>> <i>)", "(- <i>)",
        "(<b> ? <i> : <i>)", "(int) <l>", "(int) <d>", "numbers[<i> & 1]", "numbers.length", "a++", "small",
        "Trace.mix(<i>, <l>, <i>)", "pure(<i>, <i>)", "Math.max(<i>, <i>)", "<s>.length()",
    ]),
    ('l', &["l", "0L", "1L", "(<l> + <l>)", "(<l> * <i>)", "(<l> % <l>)", "(<l> >> <i>)", "(<l> & <l>)", "(- <l>)"]),
    ('d', &["d", "0.0", "1.0", "(<d> + <d>)", "(<d> * <d>)", "(<d> / -1f)", "(<d> - <i>)", "(- <d>)"]),
    ('s', &["s", "\"\"", "\"ab\"", "(<b> ? <s> : null)", "<s>.trim()", "new String(<s>)", "(s + <i>)", "name"]),
    ('b', &[
        "flag", "a > 0", "a == b", "<i> < <i>", "<i> != <i>", "<l> >= <l>", "<d> <= <d>", "(<b> && <b>)", "(<b> || <b>)",
        "(<b> && <b> || <b>)", "!(<b>)", "s == null", "s != name", "(flag ^ (<b>))", "numbers.length > 0", "z == 0",
    ]),
    ('v', &["a", "b", "z", "k", "field"]),
    ('S', &[
        "<v> = <i>;", "Trace.log(<i>);", "b += 2;", "l = <l>;", "d = <d>;", "s = <s>;", "flag = <b>;", "check(<i>);",
        "Trace.mix(z, l, 0);", "Trace.log(<b> ? new String(<s>) : new StringBuilder(<s>));",
        "if (<b>) {\n<S>\n}", "if (<b>) {\n<S>\n} else {\n<S>\n}", "if (<b>) return <i>;", "if (<b>) return z;",
        "while (flag && <b>) {\nTrace.tick();\n<S>\nif (a > b || <b>) break;\n}",
        "do {\nTrace.tick();\n<S>\n} while (a++ < 2 && <b>);",
        "switch (<i>) {\ncase 0:\n<S>\ncase 1:\nbreak;\ncase 7:\n<S>\nbreak;\ndefault:\n<S>\n}",
        "try {\n<S>\n<S>\n} catch (RuntimeException eDEPTH) {\n<S>\n}", "try {\n<S>\n} finally {\n<S>\n}",
    ]),
];

/// Ticks end the loops that a mutant makes endless.
const TEMPLATE: &str = "class NAME {
    int field;
    final String name;
    NAME(int field, String name) { this.field = field; this.name = name; }
    static Object run(int row) {
        int[] numbers = {0, 1, -1, 2, 7, Integer.MIN_VALUE};
        double[] doubles = {0.0, -0.0, 1.5, Double.NaN};
        String[] strings = {null, \"\", \" x\"};
        NAME made = new NAME(row % 2, strings[row / 2 % 3]);
        try {
            return made.f(numbers[row % 6], numbers[row / 2], row % 3, doubles[row % 4], strings[row % 3], row % 5 < 3, (byte) (row * 64), new int[] {row, 0});
        } finally {
            Trace.log(made.field);
        }
    }
    private static int pure(int a, int b) { return a < b ? 0 : a; }
    private static void check(int a) { if (a == 7) throw new IllegalStateException(); }
    int f(int a, int b, long l, double d, String s, boolean flag, byte small, int[] numbers) {
        int z = 0, k = 1;
        <S>
        <S>
        <S>
        Trace.log(<l>);
        Trace.log(<d>);
        return <i>;
    }
}
";

fn expand(text: &str, depth: usize, random: &mut TestRng) -> String {
    let rule_at = |at: usize| GRAMMAR.iter().find(|rule| text[at..].starts_with(&format!("<{}>", rule.0)));
    let Some((at, (_, choices))) = text.match_indices('<').find_map(|(at, _)| Some((at, rule_at(at)?))) else {
        return text.into();
    };
    let choice = choices[random.next_u32() as usize % if depth == 0 { 3 } else { choices.len() }];
    let choice = &choice.replace("DEPTH", &depth.to_string());
    [&text[..at], &expand(choice, depth.saturating_sub(1), random), &expand(&text[at + 3..], depth, random)].concat()
}

fn check(seed: u8, methods: usize) {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]);
    let fixture = Fixture::empty(JUNIT4);
    for name in (0..methods).map(|number| format!("Random{number}")) {
        fixture.write(format!("main/{name}.java"), expand(&TEMPLATE.replace("NAME", &name), 3, &mut random));
    }
    let trials = Bench::new(fixture).run(ROWS, |class, mutant| {
        let is_in_helper = mutant.method == 2 || mutant.method == 3;
        !mutant.description.contains("Trace::tick") && (class == "Random0" || !is_in_helper)
    });
    assert_forms_agree(&trials);

    // Or the properties could hold for want of cases.
    let rows = || trials.iter().flat_map(|trial| (0..ROWS).map(move |row| (trial, row)));
    let partly_infected = rows().filter(|(trial, row)| !trial.infected[*row] && trial.infected.contains(&true)).count();
    let changed = rows().filter(|(trial, row)| trial.plain[*row] != trial.original[*row]).count();
    let proven =
        trials.iter().filter_map(|trial| trial.filtered.as_ref()).filter(|it| it.kind == FilterKind::Equivalent);
    let proofs: BTreeSet<&str> = proven.map(|filtered| &*filtered.reason).collect();
    assert!(
        partly_infected > trials.len() && changed > trials.len() && proofs.len() >= 6,
        "{partly_infected} {changed} {proofs:?}"
    );
}

#[test]
fn all_forms_of_random_methods_agree() {
    check(1, 30);
}

#[test]
#[ignore = "part of the matrix"]
fn all_forms_of_many_random_methods_agree() {
    (2..6).for_each(|seed| check(seed, 60));
}
