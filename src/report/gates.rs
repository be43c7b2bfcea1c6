//! The limits that a result must keep to.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::str::FromStr;

pub use super::percent::Percent;
use super::source::package_of;
use super::text::counted;
use crate::mutate::MutantId;
use crate::outcome::{Class, Coverage, Covered, Judgement, Outcome, Status, Tally, fraction};
use crate::project::top_level_name;

/// What a limit applies to. A nested class counts as part of its top-level class.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    Overall,
    EachPackage,
    EachClass,
}

/// Written `80`, `package=70` or `class=50`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit<T> {
    scope: Scope,
    value: T,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    Score,
    Strength,
    Coverage,
}

#[derive(Default)]
pub struct Gates {
    pub minimums: Vec<(Measure, Limit<Percent>)>,
    pub max_survivors: Vec<Limit<usize>>,
    /// The mutants that an earlier run left undetected, if no other may be.
    pub known_survivors: Option<HashSet<MutantId>>,
    /// Overall line coverage is the figure in Pitest's summary, which is over mutated classes only.
    pub counts_lines_as_pitest: bool,
    /// Overall figures are first rounded as Pitest rounds them, to this many decimals.
    pub pitest_rounding: Option<u32>,
}

/// A gate that failed. It has no place if it is about the whole run.
pub enum Miss<'a> {
    Below { place: Option<String>, measure: Measure, actual: Covered, rounded: Option<Percent>, minimum: Percent },
    Survivors { place: Option<String>, actual: usize, maximum: usize },
    NewSurvivors(Vec<&'a Judgement>),
    NoLines,
}

impl<T: FromStr<Err: fmt::Display>> FromStr for Limit<T> {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (scope, value) = match text.split_once('=').map(|(scope, value)| (scope.trim(), value)) {
            None => (Scope::Overall, text),
            Some(("package", value)) => (Scope::EachPackage, value),
            Some(("class", value)) => (Scope::EachClass, value),
            Some(_) => return Err("give a number for the whole run, or package=NUMBER or class=NUMBER for each".into()),
        };
        Ok(Self { scope, value: value.trim().parse().map_err(|error: T::Err| error.to_string())? })
    }
}

/// The mutants and classes that one limit is held against.
#[derive(Default)]
struct Group<'a> {
    tally: Tally,
    classes: Vec<&'a Class>,
}

impl Scope {
    fn groups(self, outcome: &Outcome) -> Vec<(Option<String>, Group<'_>)> {
        fn key<'a>(scope: Scope, module: &'a str, class: &'a str) -> (&'a str, &'a str) {
            match scope {
                Scope::Overall => ("", ""),
                Scope::EachPackage => ("", package_of(class)),
                Scope::EachClass => (module, top_level_name(class)),
            }
        }
        let mut groups: BTreeMap<(&str, &str), Group> = BTreeMap::new();
        for mutant in outcome.gated_mutants() {
            groups.entry(key(self, &mutant.change.module, &mutant.change.class)).or_default().tally.add(mutant.status);
        }
        for class in &outcome.classes {
            groups.entry(key(self, &class.module, &class.name)).or_default().classes.push(class);
        }
        let place = |key| match (self, key) {
            (Self::Overall, _) => None,
            (Self::EachPackage, (_, "")) => Some("the unnamed package".to_owned()),
            (Self::EachPackage, (_, package)) => Some(format!("package {package}")),
            (Self::EachClass, ("", class)) => Some(format!("class {class}")),
            (Self::EachClass, (module, class)) => Some(format!("class {class} of {module}")),
        };
        groups.into_iter().map(|(key, group)| (place(key), group)).collect()
    }
}

impl Gates {
    pub fn misses<'a>(&self, outcome: &'a Outcome) -> Vec<Miss<'a>> {
        let mut misses = Vec::new();
        // Gates are for the merged result.
        if outcome.part.shard.is_some() {
            return misses;
        }
        let has_mutants = outcome.gated_mutants().any(|mutant| mutant.status.is_scored());
        let is_of_changes = matches!(outcome.part.scope, crate::outcome::Scope::Changes { .. });
        for &(measure, Limit { scope, value: minimum }) in &self.minimums {
            // A gate that has nothing to measure must not pass for that reason.
            if measure == Measure::Coverage
                && !minimum.is_met_by(Covered { covered: 0, total: 1 })
                && has_mutants
                && outcome.coverage().lines.total == 0
            {
                misses.push(Miss::NoLines);
                continue;
            }
            for (place, group) in scope.groups(outcome) {
                let actual = match measure {
                    Measure::Score => group.tally.score().into(),
                    Measure::Strength => group.tally.strength().into(),
                    Measure::Coverage => (self.counts_lines_as_pitest && !is_of_changes && scope == Scope::Overall)
                        .then(|| outcome.pitest_line_coverage())
                        .flatten()
                        .unwrap_or_else(|| Coverage::of_classes(group.classes).lines),
                };
                let places = self.pitest_rounding.filter(|_| scope == Scope::Overall);
                let rounded = places.map(|places| Percent::rounded_as_pitest(actual, places));
                let fails = rounded.map_or(!minimum.is_met_by(actual), |rounded| rounded.is_below(minimum));
                misses.extend(fails.then_some(Miss::Below { place, measure, actual, rounded, minimum }));
            }
        }
        for &Limit { scope, value: maximum } in &self.max_survivors {
            for (place, group) in scope.groups(outcome) {
                let actual = group.tally.count(Status::is_undetected);
                misses.extend((actual > maximum).then_some(Miss::Survivors { place, actual, maximum }));
            }
        }
        if let Some(known) = &self.known_survivors {
            let is_new = |mutant: &&Judgement| mutant.status.is_undetected() && !known.contains(&mutant.change.id);
            let new: Vec<&Judgement> = outcome.mutants.iter().filter(is_new).collect();
            misses.extend((!new.is_empty()).then_some(Miss::NewSurvivors(new)));
        }
        misses
    }
}

impl fmt::Display for Miss<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let within = |place: &Option<String>| place.as_ref().map_or_default(|place| format!(" in {place}"));
        match self {
            Self::Below { place, measure, actual, minimum, .. } => {
                let name = match measure {
                    Measure::Score => "the score",
                    Measure::Strength => "test strength",
                    Measure::Coverage => "line coverage",
                };
                write!(formatter, "{name}{} is {}, below the minimum of {minimum}%", within(place), fraction(*actual))
            }
            Self::Survivors { place, actual, maximum } => {
                let mutants = counted(*actual, "mutant");
                write!(
                    formatter,
                    "{mutants}{} survived or had no coverage, above the maximum of {maximum}",
                    within(place)
                )
            }
            Self::NewSurvivors(new) => {
                write!(formatter, "{} since the saved result", counted(new.len(), "new survivor"))
            }
            Self::NoLines => formatter.write_str(
                "the result has no line coverage to hold to --min-coverage. Compile with line numbers, and run again",
            ),
        }
    }
}
