//! Joins the outcomes of several test suites into one, in which each mutant counts once.

use std::collections::HashMap;

use super::{Outcome, Score, Status};

/// What one suite has shown stands, whatever another fails to show.
fn weight(status: Status) -> u8 {
    match status {
        Status::NoCoverage | Status::Equivalent | Status::Ignored => 0,
        Status::Survived => 1,
        Status::Error => 2,
        Status::Killed | Status::TimedOut => 3,
    }
}

impl Outcome {
    /// Adds what other tests found out about the same mutants, or about others.
    pub fn absorb(&mut self, other: Self) {
        let places: HashMap<_, _> = self.mutants.iter().map(|mutant| mutant.change.id).zip(0..).collect();
        for mut later in other.mutants {
            let Some(&place) = places.get(&later.change.id) else {
                self.mutants.push(later);
                continue;
            };
            let kept = &mut self.mutants[place];
            if weight(later.status) > weight(kept.status) {
                std::mem::swap(kept, &mut later);
            }
            kept.tests_run += later.tests_run;
            kept.seconds += later.seconds;
        }
        for phase in other.phases {
            match self.phases.iter_mut().find(|known| known.name == phase.name) {
                Some(known) => known.seconds += phase.seconds,
                None => self.phases.push(phase),
            }
        }
        self.unjudged += other.unjudged;
        self.tests += other.tests;
        self.tests_set_aside.extend(other.tests_set_aside);
        self.score = Score::of(&self.mutants);
    }
}
