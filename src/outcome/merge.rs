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

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// One mutant of one method, as a suite with these tests saw it.
    fn suite(tests: &[&str], line: &str, covering: &str, verdict: &Value) -> Outcome {
        let mut mutant = json!({
            "id": "01fdaf620ed6a019", "class": "A", "method": "f", "descriptor": "()V", "line": 3, "operator": "MATH",
            "description": "", "indexes": [], "blocks": [], "tests_run": 1, "seconds": 0.0
        });
        mutant.as_object_mut().unwrap().extend(verdict.as_object().unwrap().clone());
        let method = json!({"name": "f", "descriptor": "()V", "complexity": 2, "lines": [line], "tests": covering});
        Outcome {
            tests: tests.len(),
            test_table: serde_json::from_value(tests.iter().map(|name| json!({"name": name})).collect()).unwrap(),
            classes: serde_json::from_value(json!([{"name": "A", "methods": [method]}])).unwrap(),
            mutants: vec![serde_json::from_value(mutant).unwrap()],
            ..Outcome::empty()
        }
    }

    #[test]
    fn a_later_suite_adds_its_tests_and_what_they_cover() {
        let survived = json!({
            "status": "survived", "explanation": {"case": "unchecked"}, "closest_tests": [1], "matrix": {"covering": "1"}
        });
        let killed = json!({"status": "killed", "matrix": {"covering": "0", "killers": "0"}});
        let mut outcome = suite(&["a", "b"], "3 10 10", "1", &survived);
        outcome.absorb(suite(&["c", "a"], "3 01 01", "0", &killed));

        assert_eq!(outcome.tests, 3);
        let (method, mutant) = (&outcome.classes[0].methods[0], &outcome.mutants[0]);
        assert!(method.lines[0].is_fully_covered());
        assert_eq!(outcome.test_names(&method.tests).collect::<Vec<_>>(), ["b", "c"]);
        assert_eq!((mutant.status, &mutant.explanation, mutant.closest_tests.len()), (Status::Killed, &None, 0));
        let row = mutant.matrix.as_ref().unwrap();
        assert_eq!((row.killers.to_string(), row.passing().to_string()), ("2".into(), "1".into()));
    }

    #[test]
    fn an_explanation_claims_only_what_holds_in_every_suite() {
        let explained =
            |explanation: &Value| suite(&["a"], "3 1", "0", &json!({"status": "survived", "explanation": explanation}));
        let joined = |first: &Value, second: &Value| {
            let mut outcome = explained(first);
            outcome.absorb(explained(second));
            serde_json::to_value(&outcome.mutants[0].explanation).unwrap()
        };
        let seen = |value: &str| json!({"case": "no_value_that_matters", "seen": [value]});
        let work = json!({"case": "only_work", "original_steps": 1, "mutant_steps": 2});
        let unchecked = json!({"case": "unchecked"});
        assert_eq!(joined(&seen("1"), &seen("2"))["is_sample"], true);
        assert_eq!(joined(&seen("1"), &work), work);
        assert_eq!((joined(&work, &unchecked), joined(&unchecked, &work)), (unchecked.clone(), unchecked));
    }

    #[test]
    fn a_class_of_another_module_joins_only_if_that_module_wanted_it() {
        let mut borrowed = suite(&["a"], "3 1", "0", &json!({"status": "killed"}));
        borrowed.classes[0].is_borrowed = true;
        let mut outcome = Outcome::empty();
        outcome.absorb(borrowed);
        assert!(outcome.classes.is_empty());
    }
}
