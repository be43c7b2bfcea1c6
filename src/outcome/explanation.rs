//! Why no test detected a mutant. Each case says only what was observed.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Displays as one plain sentence, with code between backticks. Names and values in it are the
/// user's text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "case", rename_all = "snake_case")]
pub enum Explanation {
    NeverExecuted,
    /// Tests execute it, but never with a value for which the change makes a difference.
    NoValueThatMatters {
        /// What is lacking, where that is known: "no test has `balance` equal to 10000".
        #[serde(default, skip_serializing_if = "Option::is_none")]
        lack: Option<String>,
        /// Values that reached it in a rerun.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        seen: Vec<String>,
        /// Whether there may have been others.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        is_sample: bool,
    },
    /// Tests ran with the change in effect, and passed.
    Unchecked {
        /// What a rerun saw change: "`total` returned 4 where the original returned 3".
        #[serde(default, skip_serializing_if = "Option::is_none")]
        difference: Option<String>,
    },
    /// In each test that could tell, the method returned the same values and left the same state, in
    /// another number of steps. A step is a call or a loop iteration.
    OnlyWork {
        original_steps: u64,
        mutant_steps: u64,
    },
    /// Tests that might detect it are outside the selection.
    TestsLeftOut,
}

impl Explanation {
    /// The case in a few words, for a heading or a filter.
    pub fn title(&self) -> &'static str {
        match self {
            Self::NeverExecuted => "never executed",
            Self::NoValueThatMatters { .. } => "executed, but never with a value that matters",
            Self::Unchecked { difference: Some(_) } => "changed a value that no test checks",
            Self::Unchecked { difference: None } => "no test checks what it may change",
            Self::OnlyWork { .. } => "changed only the amount of work",
            Self::TestsLeftOut => "tests that might detect it were not selected",
        }
    }

    /// What to do about it.
    pub fn advice(&self) -> &'static str {
        match self {
            Self::NeverExecuted => "Add a test that gets here, or delete the code.",
            Self::NoValueThatMatters { .. } => "Add a test with a value for which the change makes a difference.",
            Self::Unchecked { .. } => "Assert on the result in one of the closest tests.",
            Self::OnlyWork { .. } => "This is probably an optimisation: test the work done, or delete the branch.",
            Self::TestsLeftOut => "Run with --selection covering for its full verdict.",
        }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.title())?;
        match self {
            Self::NoValueThatMatters { lack, seen, is_sample } => {
                let seen = (!seen.is_empty())
                    .then(|| format!("seen{}: {}", if *is_sample { ", among others" } else { "" }, seen.join(", ")));
                let details: Vec<&str> = lack.iter().chain(&seen).map(String::as_str).collect();
                if details.is_empty() { Ok(()) } else { write!(formatter, ": {}", details.join("; ")) }
            }
            Self::Unchecked { difference: Some(difference) } => write!(formatter, ": {difference}"),
            Self::OnlyWork { original_steps, mutant_steps } => {
                write!(formatter, ": the same results and state in {mutant_steps} steps instead of {original_steps}")
            }
            Self::NeverExecuted | Self::Unchecked { difference: None } | Self::TestsLeftOut => Ok(()),
        }
    }
}
