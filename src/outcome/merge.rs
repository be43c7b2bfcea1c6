//! Joins the outcomes of several test suites or shards into one, in which everything counts once.

use std::collections::{HashMap, HashSet};

use super::{Class, Explanation, Judgement, MatrixRow, Outcome, Score, Status, TestId, TestSet};

/// What one suite has shown stands, whatever another fails to show.
fn weight(mutant: &Judgement) -> (u8, u8) {
    let status = match mutant.status {
        Status::NoCoverage | Status::Equivalent | Status::Ignored => 0,
        Status::Survived => 1,
        Status::Error => 2,
        Status::Killed | Status::TimedOut => 3,
    };
    // Each of these speaks of all tests, and is refuted by any that comes after it.
    let detail = match mutant.explanation {
        None => u8::from(status == 3 && !mutant.by_accident),
        Some(Explanation::NeverExecuted) => 0,
        Some(Explanation::NoValueThatMatters { .. }) => 1,
        Some(Explanation::OnlyWork { .. }) => 2,
        Some(Explanation::Unchecked { difference: None }) => 3,
        Some(Explanation::Unchecked { .. }) => 4,
        Some(Explanation::TestsLeftOut) => 5,
    };
    (status, detail)
}

impl Outcome {
    /// Adds what other tests found out about the same mutants, or about others.
    pub fn absorb(&mut self, mut other: Self) {
        let repeated_tests = self.adopt_tests(&mut other);
        let places: HashMap<_, _> = self.mutants.iter().map(|mutant| mutant.change.id).zip(0..).collect();
        for later in other.mutants {
            match places.get(&later.change.id) {
                Some(&place) => self.mutants[place].absorb(later),
                None => self.mutants.push(later),
            }
        }
        let key = |class: &Class| (class.module.clone(), class.name.clone());
        let places: HashMap<_, _> = self.classes.iter().map(key).zip(0..).collect();
        for later in other.classes {
            match places.get(&key(&later)) {
                Some(&place) => self.classes[place].absorb(later),
                None if later.is_borrowed => {}
                None => self.classes.push(later),
            }
        }
        for phase in other.phases {
            match self.phases.iter_mut().find(|known| known.name == phase.name) {
                Some(known) => known.seconds += phase.seconds,
                None => self.phases.push(phase),
            }
        }
        self.unjudged += other.unjudged;
        self.tests += other.tests.saturating_sub(repeated_tests);
        let set_aside: HashSet<String> = self.tests_set_aside.iter().map(|test| test.name.clone()).collect();
        self.tests_set_aside.extend(other.tests_set_aside.into_iter().filter(|test| !set_aside.contains(&test.name)));
        if other.selection != super::Selection::default() && !self.is_lower_bound() {
            self.selection = other.selection;
        }
        self.has_matrix |= other.has_matrix;
        self.score = Score::of(&self.mutants);
    }

    /// Makes `other` go by this table, and gives the number of tests that both have.
    fn adopt_tests(&mut self, other: &mut Self) -> usize {
        let known: HashMap<_, TestId> = self.test_table.iter().cloned().zip(0..).collect();
        let (before, offered) = (self.test_table.len(), other.test_table.len());
        let number = |test| {
            known.get(&test).copied().unwrap_or_else(|| {
                self.test_table.push(test);
                self.test_table.len() as TestId - 1
            })
        };
        let numbers: Vec<TestId> = other.test_table.drain(..).map(number).collect();
        if !numbers.iter().copied().eq(0..offered as TestId) {
            for mutant in &mut other.mutants {
                mutant.closest_tests =
                    mutant.closest_tests.iter().filter_map(|&test| numbers.get(test as usize)).copied().collect();
                mutant.matrix.iter_mut().flat_map(|row| row.sets()).for_each(|set| set.renumber(&numbers));
            }
            other.classes.iter_mut().flat_map(Class::sets).for_each(|set| set.renumber(&numbers));
        }
        offered - (self.test_table.len() - before)
    }
}

impl Judgement {
    fn absorb(&mut self, mut other: Self) {
        if weight(&other) > weight(self) {
            std::mem::swap(self, &mut other);
        }
        self.tests_run += other.tests_run;
        self.seconds += other.seconds;
        if let Some(mut row) = other.matrix {
            let kept = self.matrix.get_or_insert_default();
            kept.sets().into_iter().zip(row.sets()).for_each(|(kept, added)| kept.absorb(added));
        }
        if let (
            Some(Explanation::NoValueThatMatters { lack, seen, is_sample }),
            Some(Explanation::NoValueThatMatters { lack: also_lacking, seen: also_seen, is_sample: is_other_sample }),
        ) = (&mut self.explanation, other.explanation)
        {
            *is_sample |=
                is_other_sample || also_seen.is_empty() || also_seen.iter().any(|value| !seen.contains(value));
            if *lack != also_lacking {
                *lack = None;
            }
        }
    }
}

impl MatrixRow {
    fn sets(&mut self) -> [&mut TestSet; 3] {
        [&mut self.killers, &mut self.covering, &mut self.untried]
    }
}

impl Class {
    fn sets(&mut self) -> impl Iterator<Item = &mut TestSet> {
        let of_methods = self.methods.iter_mut().flat_map(|method| [&mut method.tests, &mut method.focal_tests]);
        of_methods.chain(self.blocks.iter_mut().map(|block| &mut block.tests))
    }

    /// Both describe the same class file, so their methods, lines and blocks pair up.
    fn absorb(&mut self, other: Self) {
        let either =
            |kept: &mut [bool], added: &[bool]| kept.iter_mut().zip(added).for_each(|(kept, added)| *kept |= added);
        for (kept, added) in self.methods.iter_mut().zip(other.methods) {
            kept.tests.absorb(&added.tests);
            kept.focal_tests.absorb(&added.focal_tests);
            for (kept, added) in kept.lines.iter_mut().zip(&added.lines) {
                either(&mut kept.parts, &added.parts);
                either(&mut kept.branches, &added.branches);
            }
            if kept.lines.is_empty() {
                kept.lines = added.lines;
            }
        }
        self.blocks.iter_mut().zip(&other.blocks).for_each(|(kept, added)| kept.tests.absorb(&added.tests));
        if self.blocks.is_empty() {
            self.blocks = other.blocks;
        }
    }
}
