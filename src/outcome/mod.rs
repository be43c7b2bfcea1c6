//! The result of a run. Every report is a function of it; `mutabyte.json` is it, serialised.

mod coverage;
mod explanation;
mod findings;
mod interval;
mod merge;
mod part;
mod tally;
mod test_set;

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::classfile::text;
use crate::mutate::{FilterKind, Mutant, MutantId};
use crate::project::{Build, Program};
pub use coverage::{Block, Class, Coverage, Covered, Line, Method};
pub use explanation::Explanation;
pub use findings::{MatrixRow, MethodSummary, Subsumed};
pub use part::{Part, Scope, Shard, ShardRun};
pub use tally::{Tally, fraction};
pub use test_set::{Test, TestId, TestSet};

/// Raised when a field changes its meaning or goes away; a new field leaves it alone.
pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Killed,
    TimedOut,
    Survived,
    NoCoverage,
    Equivalent,
    Ignored,
    Error,
}

impl Status {
    pub const ALL: [Self; 7] =
        [Self::Killed, Self::TimedOut, Self::Survived, Self::NoCoverage, Self::Equivalent, Self::Ignored, Self::Error];

    pub fn is_detected(self) -> bool {
        matches!(self, Self::Killed | Self::TimedOut)
    }

    pub fn is_undetected(self) -> bool {
        matches!(self, Self::Survived | Self::NoCoverage)
    }

    pub fn is_scored(self) -> bool {
        !matches!(self, Self::Equivalent | Self::Ignored)
    }
}

impl From<FilterKind> for Status {
    fn from(kind: FilterKind) -> Self {
        match kind {
            FilterKind::Ignored => Self::Ignored,
            FilterKind::Equivalent => Self::Equivalent,
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Killed => "killed",
            Self::TimedOut => "timed out",
            Self::Survived => "survived",
            Self::NoCoverage => "no coverage",
            Self::Equivalent => "equivalent",
            Self::Ignored => "ignored",
            Self::Error => "error",
        })
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub format_version: u32,
    pub mutabyte_version: String,
    /// The directory that was run.
    #[serde(default)]
    pub root: PathBuf,
    #[serde(default)]
    pub modules: Vec<Module>,
    pub score: Score,
    /// Which mutants the run took, if not all.
    #[serde(default, skip_serializing_if = "Part::is_whole")]
    pub part: Part,
    /// Mutants that are missing from the list, because the run was stopped first.
    pub unjudged: usize,
    pub tests: usize,
    pub tests_set_aside: Vec<SetAside>,
    pub phases: Vec<Phase>,
    #[serde(default)]
    pub selection: Selection,
    /// Whether each mutant faced all its tests, and has its [`Judgement::matrix`].
    #[serde(default)]
    pub has_matrix: bool,
    pub mutants: Vec<Judgement>,
    /// Coverage, complexity and focal tests.
    #[serde(default)]
    pub classes: Vec<Class>,
    /// The tests that count, which all else names by their place here.
    #[serde(default)]
    pub test_table: Vec<Test>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Selection {
    /// The tests that can tell the mutant from the original
    #[default]
    Covering,
    /// Only those of them that check the mutant's method: the score is a lower bound
    Focal,
    /// Only those of them in test classes named after the mutant's class: the score is a lower bound
    Class,
    /// Every test, in fresh state: slow, and also catches state that leaks into unrelated tests
    All,
}

/// Where a module's sources are, so that a saved result can show them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Module {
    /// Empty unless the build has several.
    pub name: String,
    /// Relative to the root where they lie below it.
    pub sources: Vec<PathBuf>,
    /// `None` for UTF-8.
    pub encoding: Option<String>,
}

/// An exact fraction.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Score {
    pub detected: usize,
    pub out_of: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct SetAside {
    pub name: String,
    pub failure: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Phase {
    pub name: String,
    pub seconds: f64,
}

/// What a mutant is, without reference to the classes that it came from.
#[derive(Debug, Serialize, Deserialize)]
pub struct Change {
    pub id: MutantId,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub module: String,
    pub class: String,
    pub method: String,
    pub descriptor: String,
    /// The source file below its root, as the class names it; `None` without debug information.
    pub file: Option<String>,
    pub line: u16,
    pub operator: String,
    pub description: String,
    /// Pitest's numbers for the instructions changed.
    pub indexes: Vec<u32>,
    pub blocks: Vec<u32>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Judgement {
    #[serde(flatten)]
    pub change: Change,
    pub status: Status,
    pub reason: Option<String>,
    pub detected_by: Option<String>,
    pub tests_run: usize,
    /// The dearest state that it was run in.
    pub state: Option<State>,
    pub seconds: f64,
    /// For a mutant that survived or has no coverage.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Explanation>,
    /// For a survivor, up to three tests that execute it, the likeliest place for a new check first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub closest_tests: Vec<TestId>,
    /// Its method has focal tests, none of them detects it, and another test does.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub by_accident: bool,
    /// With `--matrix`, for a mutant that tests execute.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub matrix: Option<Box<MatrixRow>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Warm,
    NewLoader,
    NewJvm,
}

impl Outcome {
    /// With no test run and no mutant judged.
    pub fn empty() -> Self {
        Self {
            format_version: FORMAT_VERSION,
            mutabyte_version: env!("CARGO_PKG_VERSION").into(),
            root: PathBuf::new(),
            modules: Vec::new(),
            score: Score::of(&[]),
            part: Part::default(),
            unjudged: 0,
            tests: 0,
            tests_set_aside: Vec::new(),
            phases: Vec::new(),
            selection: Selection::default(),
            has_matrix: false,
            mutants: Vec::new(),
            classes: Vec::new(),
            test_table: Vec::new(),
        }
    }

    /// Whether tests that were not selected might detect more mutants.
    pub fn is_lower_bound(&self) -> bool {
        matches!(self.selection, Selection::Focal | Selection::Class)
    }
}

impl Module {
    pub fn all_of(build: &Build) -> Vec<Self> {
        let relative = |path: &PathBuf| path.strip_prefix(&build.root).unwrap_or(path).to_owned();
        let modules = build.modules().map(|project| Self {
            name: project.module.clone(),
            sources: project.sources.iter().map(relative).collect(),
            encoding: project.source_encoding.clone(),
        });
        modules.collect()
    }
}

impl Change {
    pub fn of(mutant: &Mutant, program: &Program) -> Self {
        let class = &program.classes[mutant.class];
        let method = &class.file.methods[mutant.method];
        Self {
            id: mutant.id,
            module: class.stored.module.clone(),
            class: class.name.clone(),
            method: text(method.name).into(),
            descriptor: text(method.descriptor).into(),
            file: mutant.source_file.clone().or_else(|| class.source_path()),
            line: mutant.line,
            operator: mutant.operator.name.into(),
            description: mutant.description.clone(),
            indexes: mutant.pitest_positions.iter().map(|position| position.index).collect(),
            blocks: mutant.pitest_positions.iter().map(|position| position.block).collect(),
        }
    }
}

impl Score {
    pub fn of(mutants: &[Judgement]) -> Self {
        Tally::of(mutants).score()
    }
}

impl fmt::Display for Score {
    /// Rounds down, so that only a full score reads as 100%.
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if self.out_of == 0 {
            return formatter.write_str("none");
        }
        let tenths = self.detected * 1000 / self.out_of;
        write!(formatter, "{}.{}% ({} of {})", tenths / 10, tenths % 10, self.detected, self.out_of)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_score_never_rounds_up_to_full() {
        assert_eq!(Score { detected: 99_999, out_of: 100_000 }.to_string(), "99.9% (99999 of 100000)");
        assert_eq!(Score { detected: 4, out_of: 4 }.to_string(), "100.0% (4 of 4)");
    }
}
