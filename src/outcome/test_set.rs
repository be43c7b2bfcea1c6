//! Sets of tests, small enough to save one for each method and each mutant.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A place in [`Outcome::test_table`](super::Outcome::test_table).
pub type TestId = u32;

/// One test, or one invocation of a parameterised one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Test {
    /// As Pitest names tests.
    pub name: String,
    /// The module whose suite it is in.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub module: String,
}

/// Saved as runs of numbers, such as `0-4,7`: the tests of a class mostly go together.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct TestSet {
    /// Ascending, with a gap between each two.
    runs: Vec<Range<TestId>>,
}

impl TestSet {
    /// The runs may overlap, and come in any order.
    pub fn of_runs(runs: impl IntoIterator<Item = Range<TestId>>) -> Self {
        let mut runs: Vec<_> = runs.into_iter().filter(|run| !run.is_empty()).collect();
        runs.sort_by_key(|run| run.start);
        runs.dedup_by(|later, kept| {
            let touches = later.start <= kept.end;
            if touches {
                kept.end = kept.end.max(later.end);
            }
            touches
        });
        runs.shrink_to_fit();
        Self { runs }
    }

    pub fn union<'a>(sets: impl IntoIterator<Item = &'a Self>) -> Self {
        Self::of_runs(sets.into_iter().flat_map(|set| set.runs.iter().cloned()))
    }

    pub fn len(&self) -> usize {
        self.runs.iter().map(ExactSizeIterator::len).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// Ascending.
    pub fn iter(&self) -> impl Iterator<Item = TestId> {
        self.runs.iter().cloned().flatten()
    }

    pub fn contains(&self, test: TestId) -> bool {
        self.holds(&(test..test.saturating_add(1)))
    }

    pub fn is_subset(&self, other: &Self) -> bool {
        self.runs.iter().all(|run| other.holds(run))
    }

    pub fn is_disjoint(&self, other: &Self) -> bool {
        self.runs.iter().all(|run| other.run_past(run.start).is_none_or(|next| next.start >= run.end))
    }

    #[must_use]
    pub fn without(&self, other: &Self) -> Self {
        self.iter().filter(|&test| !other.contains(test)).collect()
    }

    fn run_past(&self, test: TestId) -> Option<&Range<TestId>> {
        self.runs.get(self.runs.partition_point(|run| run.end <= test))
    }

    fn holds(&self, wanted: &Range<TestId>) -> bool {
        self.run_past(wanted.start).is_some_and(|run| run.start <= wanted.start && wanted.end <= run.end)
    }

    /// Gives each test the number at its place in `numbers`, and drops those that have none.
    pub(super) fn renumber(&mut self, numbers: &[TestId]) {
        *self = self.iter().map_while(|test| numbers.get(test as usize).copied()).collect();
    }

    pub(super) fn absorb(&mut self, other: &Self) {
        *self = Self::union([&*self, other]);
    }
}

impl FromIterator<TestId> for TestSet {
    fn from_iter<I: IntoIterator<Item = TestId>>(tests: I) -> Self {
        Self::of_runs(tests.into_iter().map(|test| test..test.saturating_add(1)))
    }
}

impl fmt::Display for TestSet {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for (index, run) in self.runs.iter().enumerate() {
            write!(formatter, "{}{}", if index == 0 { "" } else { "," }, run.start)?;
            if run.len() > 1 {
                write!(formatter, "-{}", run.end - 1)?;
            }
        }
        Ok(())
    }
}

impl From<TestSet> for String {
    fn from(set: TestSet) -> Self {
        set.to_string()
    }
}

impl TryFrom<String> for TestSet {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let run = |run: &str| {
            let (first, last) = run.split_once('-').unwrap_or((run, run));
            Some(first.parse().ok()?..last.parse::<TestId>().ok()?.checked_add(1)?).filter(|run| !run.is_empty())
        };
        let runs: Option<Vec<_>> = text.split_terminator(',').map(run).collect();
        runs.map(Self::of_runs).ok_or_else(|| "a set of tests must read like 0-4,7".into())
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::btree_set;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

        #[test]
        fn behaves_as_a_plain_set(a in btree_set(0..12u32, 0..9), b in btree_set(0..12u32, 0..12)) {
            let (first, second): (TestSet, TestSet) = (a.iter().copied().collect(), b.iter().rev().copied().collect());
            prop_assert_eq!(&TestSet::try_from(first.to_string()).unwrap(), &first);
            prop_assert_eq!(first.len(), a.len());
            prop_assert_eq!(first.is_subset(&second), a.is_subset(&b));
            prop_assert_eq!(first.is_disjoint(&second), a.is_disjoint(&b));
            prop_assert!(first.without(&second).iter().eq(a.difference(&b).copied()));
            prop_assert!(TestSet::union([&first, &second]).iter().eq(a.union(&b).copied()));
        }
    }

    #[test]
    fn a_malformed_set_is_refused() {
        for text in ["3-1", "a", "1,,2", "-1", "4294967295"] {
            assert!(TestSet::try_from(text.to_owned()).is_err(), "{text}");
        }
    }
}
