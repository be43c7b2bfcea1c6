//! What Pitest prints at the end of a run.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Result, Write};

use super::{mutator, reported, status};
use crate::outcome::{Covered, Judgement, Outcome, Tally};
use crate::report::console::caveats;
use crate::report::gates::{Measure, Miss, Percent};
use crate::report::text::{TestName, printable};

const STATUSES: [&str; 10] = [
    "KILLED",
    "SURVIVED",
    "TIMED_OUT",
    "NON_VIABLE",
    "MEMORY_ERROR",
    "NOT_STARTED",
    "STARTED",
    "RUN_ERROR",
    "NO_COVERAGE",
    "EQUIVALENT",
];

/// Pitest's stages, and the phases of ours that do their work. The last takes all other phases.
const STAGES: [(&str, &[&str]); 5] = [
    ("pre-scan for mutations", &["mutate"]),
    ("scan classpath", &["read"]),
    ("coverage and dependency analysis", &["weave", "baseline"]),
    ("build mutation tests", &["plan"]),
    ("run mutation analysis", &[]),
];

fn percent(fraction: impl Into<Covered>) -> Percent {
    Percent::rounded_as_pitest(fraction.into(), 0)
}

fn time_span(seconds: f64) -> String {
    let whole = seconds as u64;
    match (whole / 3600, whole / 60 % 60, whole % 60) {
        (0, 0, 0) => "< 1 second".into(),
        (0, 0, seconds) => format!("{seconds} seconds"),
        (0, minutes, seconds) => format!("{minutes} minutes and {seconds} seconds"),
        (hours, minutes, seconds) => format!("{hours} hours, {minutes} minutes and {seconds} seconds"),
    }
}

pub fn write(out: &mut impl Write, outcome: &Outcome) -> Result<()> {
    let (rule, thin_rule) = ("=".repeat(80), "-".repeat(80));
    writeln!(out, "{rule}\n- Mutators\n{rule}")?;
    let mut by_mutator: BTreeMap<String, Vec<&Judgement>> = BTreeMap::new();
    reported(outcome).for_each(|mutant| by_mutator.entry(mutator(&mutant.change)).or_default().push(mutant));
    for (mutator, mutants) in by_mutator {
        let score = Tally::of(mutants.iter().copied()).score();
        writeln!(out, "> {}", printable(&mutator))?;
        writeln!(out, ">> Generated {} Killed {} ({}%)", score.out_of, score.detected, percent(score))?;
        for names in STATUSES.chunks(4) {
            let count = |&name: &&str| format!("{name} {} ", mutants.iter().filter(|it| status(it) == name).count());
            writeln!(out, "> {}", names.iter().map(count).collect::<String>())?;
        }
        writeln!(out, "{thin_rule}")?;
    }

    writeln!(out, "{rule}\n- Timings\n{rule}")?;
    let mut seconds = [0.0; STAGES.len()];
    for phase in &outcome.phases {
        let stage = STAGES.iter().position(|(_, phases)| phases.contains(&&*phase.name));
        seconds[stage.unwrap_or(STAGES.len() - 1)] += phase.seconds;
    }
    STAGES
        .iter()
        .zip(seconds)
        .try_for_each(|((stage, _), seconds)| writeln!(out, "> {stage} : {}", time_span(seconds)))?;
    writeln!(out, "{thin_rule}\n> Total  : {}\n{thin_rule}", time_span(seconds.iter().sum()))?;

    writeln!(out, "{rule}\n- Statistics\n{rule}")?;
    write_statistics(out, outcome)?;
    caveats(outcome).iter().try_for_each(|caveat| writeln!(out, ">> {caveat}"))
}

fn write_statistics(out: &mut impl Write, outcome: &Outcome) -> Result<()> {
    if let Some(lines @ Covered { covered, total }) = outcome.pitest_line_coverage() {
        writeln!(out, ">> Line Coverage (for mutated classes only): {covered}/{total} ({}%)", percent(lines))?;
    }
    let classes: BTreeSet<_> =
        outcome.test_table.iter().map(|test| (&test.module, TestName::of(&test.name).class)).collect();
    writeln!(out, ">> {} tests examined", classes.len())?;
    let tally = Tally::of(&outcome.mutants);
    let (score, strength) = (tally.score(), tally.strength());
    writeln!(out, ">> Generated {} mutations Killed {} ({}%)", score.out_of, score.detected, percent(score))?;
    let uncovered = score.out_of - strength.out_of;
    writeln!(out, ">> Mutations with no coverage {uncovered}. Test strength {}%", percent(strength))?;
    let tests_run: usize = reported(outcome).map(|mutant| mutant.tests_run).sum();
    let hundredths = (200 * tests_run + score.out_of).checked_div(2 * score.out_of).unwrap_or_default();
    let ratio = format!("{}.{:02}", hundredths / 100, hundredths % 100);
    writeln!(out, ">> Ran {tests_run} tests ({} tests per mutation)", ratio.trim_end_matches('0').trim_end_matches('.'))
}

/// `None` for a gate that Pitest lacks.
pub fn wording(miss: &Miss) -> Option<String> {
    match *miss {
        Miss::Below { place: None, measure, actual, rounded, minimum } => {
            let name = match measure {
                Measure::Score => "Mutation score",
                Measure::Strength => "Test strength score",
                Measure::Coverage => "Line coverage",
            };
            // Pitest's rounding, unless it would make the sentence untrue.
            let rounded =
                rounded.or(Some(percent(actual)).filter(|whole| minimum.is_whole() && whole.is_below(minimum)));
            let shown = rounded.map_or_else(|| minimum.in_like_digits(actual), |rounded| rounded.to_string());
            Some(format!("{name} of {shown} is below threshold of {minimum}"))
        }
        Miss::Survivors { place: None, actual, maximum } => {
            Some(format!("Had {actual} surviving mutants, but only {maximum} survivors allowed"))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_rounded_as_pitest_rounds_them() {
        let percents =
            [(0, 0), (1, 8), (2, 3), (999, 1000)].map(|(covered, total)| percent(Covered { covered, total }));
        assert_eq!(percents.map(|percent| percent.to_string()), ["100", "13", "67", "99"]);
        assert_eq!([0.9, 61.0].map(time_span), ["< 1 second", "1 minutes and 1 seconds"]);
    }
}
