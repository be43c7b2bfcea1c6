//! The limits that a result must keep to.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::str::FromStr;

use super::source::package_of;
use super::tally::{Tally, fraction};
use super::text::counted;
use crate::mutate::MutantId;
use crate::outcome::{Class, Coverage, Covered, Judgement, Outcome, Status};

/// A decimal number, held exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Percent {
    digits: u64,
    places: u32,
}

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
}

/// A gate that failed. It has no place if it is about the whole run.
pub enum Miss<'a> {
    Below { place: Option<String>, measure: Measure, actual: Covered, minimum: Percent },
    Survivors { place: Option<String>, actual: usize, maximum: usize },
    NewSurvivors(Vec<&'a Judgement>),
    NoLines,
}

impl Percent {
    const MAX_PLACES: usize = 12;

    pub fn is_whole(self) -> bool {
        self.places == 0
    }

    /// Nothing out of nothing meets any.
    pub fn is_met_by(self, actual: Covered) -> bool {
        actual.covered as u128 * 100 * 10_u128.pow(self.places) >= u128::from(self.digits) * actual.total as u128
    }

    /// A fraction as a percentage with as many decimals, rounded down.
    pub fn in_like_digits(self, actual: Covered) -> String {
        let digits = (actual.covered as u128 * 100 * 10_u128.pow(self.places)).checked_div(actual.total as u128);
        Self { digits: digits.unwrap_or_default() as u64, ..self }.to_string()
    }
}

impl FromStr for Percent {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text.strip_suffix('%').unwrap_or(text);
        let (whole, decimals) = number.split_once('.').unwrap_or((number, ""));
        let decimals = decimals.trim_end_matches('0');
        let digits = format!("{whole}{decimals}").parse().ok().filter(|_| decimals.len() <= Self::MAX_PLACES);
        (digits.map(|digits| Self { digits, places: decimals.len() as u32 }))
            .filter(|percent| percent.is_met_by(Covered { covered: 1, total: 1 }))
            .ok_or("give a percentage from 0 to 100, such as 80 or 92.5")
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (unit, places) = (10_u64.pow(self.places), self.places as usize);
        write!(formatter, "{}", self.digits / unit)?;
        if self.is_whole() { Ok(()) } else { write!(formatter, ".{:0places$}", self.digits % unit) }
    }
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
                Scope::EachClass => (module, class.split('$').next().unwrap_or(class)),
            }
        }
        let mut groups: BTreeMap<(&str, &str), Group> = BTreeMap::new();
        for mutant in &outcome.mutants {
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
        for &(measure, Limit { scope, value: minimum }) in &self.minimums {
            // A gate that has nothing to measure must not pass for that reason.
            if measure == Measure::Coverage
                && minimum.digits > 0
                && outcome.score.out_of > 0
                && outcome.coverage().lines.total == 0
            {
                misses.push(Miss::NoLines);
                continue;
            }
            for (place, group) in scope.groups(outcome) {
                let actual = match measure {
                    Measure::Score => group.tally.score().into(),
                    Measure::Strength => group.tally.strength().into(),
                    Measure::Coverage => (self.counts_lines_as_pitest && scope == Scope::Overall)
                        .then(|| outcome.pitest_line_coverage())
                        .flatten()
                        .unwrap_or_else(|| Coverage::of_classes(group.classes).lines),
                };
                misses.extend((!minimum.is_met_by(actual)).then_some(Miss::Below { place, measure, actual, minimum }));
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
        let within = |place: &Option<String>| place.as_ref().map(|place| format!(" in {place}")).unwrap_or_default();
        match self {
            Self::Below { place, measure, actual, minimum } => {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentages_are_compared_exactly() {
        for (minimum, covered, total, expected) in [
            ("80", 4, 5, true),
            ("80", 79_999, 100_000, false),
            ("66.666666666666", 2, 3, true),
            ("66.666666666667", 2, 3, false),
            ("57.0%", 57, 100, true),
            ("0.05", 1, 2000, true),
            ("100", 0, 0, true),
        ] {
            assert_eq!(
                minimum.parse::<Percent>().unwrap().is_met_by(Covered { covered, total }),
                expected,
                "{minimum}"
            );
        }
        assert_eq!("0.050".parse::<Percent>().unwrap().to_string(), "0.05");
        for text in ["", "100.1", "-1", "1e2", "NaN", "8 0", "1.2.3", "method=3", "class="] {
            assert!(text.parse::<Limit<Percent>>().is_err(), "{text}");
        }
    }
}
