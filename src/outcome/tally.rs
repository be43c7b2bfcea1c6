//! Counts of mutants by status, and the fractions that follow from them.

use super::{Covered, Judgement, Score, Status};

/// In the order of [`Status::ALL`].
#[derive(Clone, Copy, Default, serde::Serialize)]
pub struct Tally([usize; Status::ALL.len()]);

impl Tally {
    pub fn of<'a>(mutants: impl IntoIterator<Item = &'a Judgement>) -> Self {
        let mut tally = Self::default();
        mutants.into_iter().for_each(|mutant| tally.add(mutant.status));
        tally
    }

    pub fn add(&mut self, status: Status) {
        self.0[status as usize] += 1;
    }

    pub fn count(&self, holds: impl Fn(Status) -> bool) -> usize {
        Status::ALL.into_iter().filter(|&status| holds(status)).map(|status| self.0[status as usize]).sum()
    }

    pub fn score(&self) -> Score {
        Score { detected: self.count(Status::is_detected), out_of: self.count(Status::is_scored) }
    }

    /// The score among the mutants that tests execute.
    pub fn strength(&self) -> Score {
        Score { out_of: self.count(|status| status.is_scored() && status != Status::NoCoverage), ..self.score() }
    }

    /// As in `2 killed, 1 survived`.
    pub fn in_words(&self) -> String {
        let present = Status::ALL.into_iter().filter(|&status| self.0[status as usize] > 0);
        present.map(|status| format!("{} {status}", self.0[status as usize])).collect::<Vec<_>>().join(", ")
    }
}

impl From<Score> for Covered {
    fn from(score: Score) -> Self {
        Self { covered: score.detected, total: score.out_of }
    }
}

/// As a score reads: `66.6% (2 of 3)`.
pub fn fraction(Covered { covered, total }: Covered) -> String {
    Score { detected: covered, out_of: total }.to_string()
}
