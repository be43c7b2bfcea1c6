//! Which of a build's mutants an outcome has, and what its score then means.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::interval::confidence_interval;
use super::{Judgement, Outcome, Score, Tally};
use crate::mutate::MutantId;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub scope: Scope,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<ShardRun>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Scope {
    #[default]
    Whole,
    /// Coverage is that of the changed lines.
    Changes {
        /// As in `since main`.
        source: String,
        /// The mutants that are not on changed lines, but that changed tests execute.
        through_tests: BTreeSet<MutantId>,
    },
    /// `--only` or `--survivors`.
    Rerun {
        /// The file beside this one that has the last result that was no rerun.
        earlier: Option<String>,
    },
    Sample {
        population: usize,
        seed: u64,
    },
}

/// The `number`th of `count`, from one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Shard {
    pub number: usize,
    pub count: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShardRun {
    pub place: Shard,
    pub is_finished: bool,
    /// A digest of each kind of input. The shards of one run have the same.
    pub inputs: BTreeMap<String, String>,
}

impl Part {
    pub fn is_whole(&self) -> bool {
        *self == Self::default()
    }
}

impl Outcome {
    /// Those that limits on the score and on survivors count. Changing a test does not make one answer for all
    /// the old code that it runs.
    pub fn gated_mutants(&self) -> impl Iterator<Item = &Judgement> {
        self.mutants.iter().filter(|mutant| match &self.part.scope {
            Scope::Changes { through_tests, .. } => !through_tests.contains(&mutant.change.id),
            _ => true,
        })
    }

    /// What must be said wherever the score is shown. Plain text, with nothing of the user's in it.
    pub fn part_caveats(&self) -> Vec<String> {
        let scope = match &self.part.scope {
            Scope::Whole => None,
            Scope::Changes { .. } => Some(self.changes_caveat()),
            Scope::Rerun { .. } => Some("PARTIAL: only the mutants that --only or --survivors chose".into()),
            Scope::Sample { population, seed } => Some(self.sample_caveat(*population, *seed)),
        };
        let shard = self.part.shard.as_ref().map(|ShardRun { place: Shard { number, count }, .. }| {
            format!("PARTIAL: shard {number} of {count}. `mutabyte merge` joins the shards, and applies the gates")
        });
        scope.into_iter().chain(shard).collect()
    }

    fn changes_caveat(&self) -> String {
        let on_lines = Tally::of(self.gated_mutants()).score();
        match (on_lines.out_of, self.score.out_of.saturating_sub(on_lines.out_of)) {
            (0, 0) => "PARTIAL: only changed lines count, and they have no mutant to judge".into(),
            (_, 0) => "PARTIAL: the score, coverage and gates are those of the changed lines".into(),
            (0, _) => "PARTIAL: only the mutants that changed tests execute. \
                Coverage and gates are those of the changed lines, which have no mutant"
                .into(),
            (_, others) => format!(
                "PARTIAL: the mutants on changed lines, and {others} more that changed tests execute. \
                Coverage and gates are those of the changed lines, which score {on_lines}"
            ),
        }
    }

    fn sample_caveat(&self, population: usize, seed: u64) -> String {
        let Score { detected, out_of } = self.score;
        let sample = format!("ESTIMATE: a sample of {out_of} of {population} mutants, with seed {seed}");
        // What a stopped run has judged is no random sample.
        if self.unjudged > 0 || self.part.shard.is_some() || detected > out_of || !(1..=population).contains(&out_of) {
            return sample;
        }
        let (low, high) = confidence_interval(detected, out_of, population);
        let percent = |tenths: u128| format!("{}.{}%", tenths / 10, tenths % 10);
        let low = percent(low as u128 * 1000 / population as u128);
        let high = percent((high as u128 * 1000).div_ceil(population as u128));
        format!("{sample}. With 95% confidence, the whole score is from {low} to {high}")
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = |text: &str| text.trim().parse::<u16>().ok().map(usize::from);
        let numbers = text.split_once('/').and_then(|(number, count)| parse(number).zip(parse(count)));
        match numbers {
            Some((0, count @ 1..)) => Err(format!(
                "shards are numbered from 1/{count} to {count}/{count}. Add 1 to an index that starts at 0"
            )),
            Some((number, count)) if (1..=count).contains(&number) => Ok(Self { number, count }),
            _ => Err(format!("give K/N, as in 2/4, with K from 1 to N and N up to {}", u16::MAX)),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.number, self.count)
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}
