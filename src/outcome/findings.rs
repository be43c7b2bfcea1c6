//! Lists that follow from an outcome: about methods, and from `--matrix` about tests and mutants.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{Class, Judgement, Method, Outcome, Score, Tally, TestId, TestSet};

/// One mutant against each test.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MatrixRow {
    /// The tests that detect it, each confirmed. A failure of a class's set-up counts for each of its tests.
    #[serde(default, skip_serializing_if = "TestSet::is_empty")]
    pub killers: TestSet,
    /// The tests that execute it.
    #[serde(default, skip_serializing_if = "TestSet::is_empty")]
    pub covering: TestSet,
    /// Tests that might detect it and did not run: outside the selection, or after it had hung several.
    #[serde(default, skip_serializing_if = "TestSet::is_empty")]
    pub untried: TestSet,
}

impl MatrixRow {
    /// The covering tests that pass, or that it cannot affect.
    pub fn passing(&self) -> TestSet {
        self.covering.without(&TestSet::union([&self.killers, &self.untried]))
    }
}

/// A method with its mutants.
pub struct MethodSummary<'a> {
    pub class: &'a Class,
    pub method: &'a Method,
    pub mutants: Vec<&'a Judgement>,
}

impl MethodSummary<'_> {
    pub fn score(&self) -> Score {
        Tally::of(self.mutants.iter().copied()).score()
    }

    /// The score among the mutants that tests execute.
    pub fn test_strength(&self) -> Score {
        Tally::of(self.mutants.iter().copied()).strength()
    }
}

/// Each test that kills `by` also kills `mutant`, which therefore asks nothing more of the tests.
pub struct Subsumed<'a> {
    pub mutant: &'a Judgement,
    /// It is not itself subsumed.
    pub by: &'a Judgement,
}

impl Outcome {
    /// Empty for a number that the table lacks.
    pub fn test_name(&self, test: TestId) -> &str {
        self.test_table.get(test as usize).map_or("", |test| &test.name)
    }

    /// In the table's order.
    pub fn test_names<'a>(&'a self, tests: &'a TestSet) -> impl Iterator<Item = &'a str> {
        tests.iter().map_while(|test| Some(&*self.test_table.get(test as usize)?.name))
    }

    /// Every method, in the order of `classes`.
    pub fn methods(&self) -> Vec<MethodSummary<'_>> {
        let mut mutants: HashMap<[&str; 4], Vec<&Judgement>> = HashMap::new();
        for mutant in &self.mutants {
            let change = &mutant.change;
            mutants
                .entry([&change.module, &change.class, &change.method, &change.descriptor])
                .or_default()
                .push(mutant);
        }
        let methods = self.classes.iter().flat_map(|class| class.methods.iter().map(move |method| (class, method)));
        methods
            .map(|(class, method)| {
                let key: [&str; 4] = [&class.module, &class.name, &method.name, &method.descriptor];
                MethodSummary { class, method, mutants: mutants.remove(&key).unwrap_or_default() }
            })
            .collect()
    }

    /// The methods with mutants that tests execute, and that none of them checks.
    pub fn methods_without_focal_test(&self) -> Vec<MethodSummary<'_>> {
        let is_unchecked =
            |method: &Method| !method.tests.is_empty() && method.focal_tests.is_empty() && method.name != "<clinit>";
        self.methods().into_iter().filter(|found| is_unchecked(found.method) && found.score().out_of > 0).collect()
    }

    pub fn killed_by_accident(&self) -> impl Iterator<Item = &Judgement> {
        self.mutants.iter().filter(|mutant| mutant.by_accident)
    }

    /// Whether the matrix has all mutants, so that it shows what a test is good for.
    fn has_all_rows(&self) -> bool {
        self.has_matrix && self.part.is_whole() && self.unjudged == 0
    }

    /// Empty without the matrix of all mutants, and where a selection kept tests from their mutants.
    pub fn tests_that_kill_nothing(&self) -> TestSet {
        let killers = TestSet::union(self.rows().map(|(_, row)| &row.killers));
        let known = if self.has_all_rows() && !self.is_lower_bound() { self.test_table.len() } else { 0 };
        let is_set_aside = |test: TestId| self.tests_set_aside.iter().any(|aside| aside.name == self.test_name(test));
        (0..known as TestId).filter(|&test| !killers.contains(test) && !is_set_aside(test)).collect()
    }

    /// Tests that kill something, and that could all go together without a kill being lost. Those
    /// that kill least go first. Empty without the matrix of all mutants.
    pub fn redundant_tests(&self) -> TestSet {
        if !self.has_all_rows() {
            return TestSet::default();
        }
        let mut kills = vec![Vec::new(); self.test_table.len()];
        let mut killers_left = Vec::new();
        for (mutant, (_, row)) in self.rows().enumerate() {
            let known = row.killers.iter().take_while(|&test| (test as usize) < self.test_table.len());
            killers_left.push(known.inspect(|&test| kills[test as usize].push(mutant)).count());
        }
        let mut tests: Vec<usize> = (0..kills.len()).rev().filter(|&test| !kills[test].is_empty()).collect();
        tests.sort_by_key(|&test| kills[test].len());
        tests.retain(|&test| {
            let is_spare = kills[test].iter().all(|&mutant| killers_left[mutant] > 1);
            kills[test].iter().for_each(|&mutant| killers_left[mutant] -= usize::from(is_spare));
            is_spare
        });
        tests.into_iter().map(|test| test as TestId).collect()
    }

    /// In the order of `mutants`. Of several with the same killers, the first subsumes the others.
    /// Empty without the matrix.
    pub fn subsumed_mutants(&self) -> Vec<Subsumed<'_>> {
        let killed = self.rows().filter(|(_, row)| !row.killers.is_empty());
        let mut rows: Vec<(usize, (&Judgement, &MatrixRow))> = killed.enumerate().collect();
        rows.sort_by_cached_key(|(_, (_, row))| (row.killers.len(), !row.untried.is_empty()));
        // By their first killer, which any mutant that they subsume must have too.
        let mut dominant: HashMap<TestId, Vec<(&Judgement, &TestSet)>> = HashMap::new();
        let mut subsumed = Vec::new();
        for (place, (mutant, row)) in rows {
            let known = row.killers.iter().take(self.test_table.len());
            let mut candidates = known.filter_map(|test| dominant.get(&test)).flatten();
            if let Some(&(by, _)) = candidates.find(|(_, killers)| killers.is_subset(&row.killers)) {
                subsumed.push((place, Subsumed { mutant, by }));
            } else if let Some(first) = row.killers.iter().next().filter(|_| row.untried.is_empty()) {
                dominant.entry(first).or_default().push((mutant, &row.killers));
            }
        }
        subsumed.sort_by_key(|(place, _)| *place);
        subsumed.into_iter().map(|(_, found)| found).collect()
    }

    fn rows(&self) -> impl Iterator<Item = (&Judgement, &MatrixRow)> {
        self.mutants.iter().filter_map(|mutant| Some((mutant, mutant.matrix.as_deref()?)))
    }
}
