//! What the tests execute, by class, method and line. Lines, branches and complexity count as in JaCoCo.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Outcome, TestSet};

/// A class that the run was asked to mutate, whether or not it has mutants.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Class {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub module: String,
    /// As [`Change::class`](super::Change::class).
    pub name: String,
    /// As [`Change::file`](super::Change::file).
    pub file: Option<String>,
    /// Those that the source shows, lambdas included. One that the compiler made is left out.
    pub methods: Vec<Method>,
    /// Empty unless the run was asked to name the tests of each block.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub blocks: Vec<Block>,
    /// It belongs to another module than the tests, whose own outcome says whether it is wanted.
    #[serde(skip)]
    pub is_borrowed: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Method {
    pub name: String,
    pub descriptor: String,
    /// McCabe's: one more than the number of decisions.
    pub complexity: u32,
    /// Ascending. Without debug information there is one, numbered zero, which counts for branches only.
    /// Empty if the method is too large for probes.
    pub lines: Vec<Line>,
    /// The tests that execute it. What a class's set-up executes counts for each test of the class.
    #[serde(default, skip_serializing_if = "TestSet::is_empty")]
    pub tests: TestSet,
    /// Those of them that check what it does.
    #[serde(default, skip_serializing_if = "TestSet::is_empty")]
    pub focal_tests: TestSet,
}

/// Saved as its number, its parts and any branches: `12 110 10`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Line {
    pub number: u16,
    /// Whether each straight run of its instructions was executed.
    pub parts: Vec<bool>,
    /// Whether each way out of each of its decisions was taken.
    pub branches: Vec<bool>,
}

/// A block as Pitest cuts and numbers them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Block {
    /// Name and descriptor, as in `f(I)I`.
    pub method: String,
    pub number: u32,
    pub lines: Vec<u16>,
    /// The tests that enter it. A class initialiser counts for the test that set it off.
    #[serde(default, skip_serializing_if = "TestSet::is_empty")]
    pub tests: TestSet,
}

/// An exact fraction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Covered {
    pub covered: usize,
    pub total: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Coverage {
    pub lines: Covered,
    pub branches: Covered,
}

impl Covered {
    fn of(flags: impl IntoIterator<Item = bool>) -> Self {
        flags.into_iter().fold(Self::default(), |sum, flag| sum + Self { covered: flag.into(), total: 1 })
    }
}

impl std::ops::Add for Covered {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { covered: self.covered + other.covered, total: self.total + other.total }
    }
}

impl Line {
    /// Whether any of it was executed, which is what line coverage counts.
    pub fn is_covered(&self) -> bool {
        self.parts.contains(&true)
    }

    /// Whether all of it was executed, and each branch taken.
    pub fn is_fully_covered(&self) -> bool {
        !self.parts.contains(&false) && !self.branches.contains(&false)
    }

    /// The lines of methods of one source file, ascending, with those that several share joined.
    pub fn of_file<'a>(methods: impl IntoIterator<Item = &'a Method>) -> Vec<Self> {
        let mut lines: BTreeMap<u16, Self> = BTreeMap::new();
        for line in methods.into_iter().flat_map(|method| &method.lines) {
            let joined = lines.entry(line.number).or_insert_with(|| Self { number: line.number, ..Self::default() });
            joined.parts.extend(&line.parts);
            joined.branches.extend(&line.branches);
        }
        lines.into_values().collect()
    }
}

impl Coverage {
    pub fn of_lines(lines: &[Line]) -> Self {
        Self {
            lines: Covered::of(lines.iter().filter(|line| line.number != 0).map(Line::is_covered)),
            branches: Covered::of(lines.iter().flat_map(|line| &line.branches).copied()),
        }
    }

    /// A line that several classes of a file share counts once.
    pub fn of_classes<'a>(classes: impl IntoIterator<Item = &'a Class>) -> Self {
        let mut files: BTreeMap<(&str, &str), Vec<&Method>> = BTreeMap::new();
        for class in classes {
            files
                .entry((&class.module, class.file.as_ref().unwrap_or(&class.name)))
                .or_default()
                .extend(&class.methods);
        }
        let files = files.into_values().map(|methods| Self::of_lines(&Line::of_file(methods)));
        files.fold(Self::default(), |sum, file| Self {
            lines: sum.lines + file.lines,
            branches: sum.branches + file.branches,
        })
    }
}

impl Method {
    pub fn coverage(&self) -> Coverage {
        Coverage::of_lines(&self.lines)
    }

    /// Zero without debug information.
    pub fn first_line(&self) -> u16 {
        self.lines.first().map_or(0, |line| line.number)
    }
}

impl Class {
    /// Line coverage as Pitest counts it: the lines of the blocks that were entered. Needs `blocks`.
    pub fn pitest_line_coverage(&self) -> Covered {
        let lines = |holds: fn(&&Block) -> bool| {
            self.blocks.iter().filter(holds).flat_map(|block| &block.lines).collect::<BTreeSet<_>>().len()
        };
        Covered { covered: lines(|block| !block.tests.is_empty()), total: lines(|_| true) }
    }
}

impl Outcome {
    pub fn coverage(&self) -> Coverage {
        Coverage::of_classes(&self.classes)
    }

    /// Pitest's figure, which is over the classes with a mutant that it would report. `None` without blocks.
    pub fn pitest_line_coverage(&self) -> Option<Covered> {
        let scored = self.mutants.iter().filter(|mutant| mutant.status.is_scored());
        let mutated: BTreeSet<_> = scored.map(|mutant| (&mutant.change.module, &mutant.change.class)).collect();
        let counts = |class: &&Class| !class.blocks.is_empty() && mutated.contains(&(&class.module, &class.name));
        self.classes.iter().filter(counts).map(Class::pitest_line_coverage).reduce(|sum, class| sum + class)
    }
}

impl From<Line> for String {
    fn from(line: Line) -> Self {
        let digits = |flags: &[bool]| flags.iter().map(|&flag| if flag { '1' } else { '0' }).collect::<Self>();
        format!("{} {} {}", line.number, digits(&line.parts), digits(&line.branches)).trim_end().into()
    }
}

impl TryFrom<String> for Line {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let flags = |digits: &str| digits.chars().map(|digit| Some(digit.to_digit(2)? == 1)).collect::<Option<_>>();
        let parse = || {
            let (number, rest) = text.split_once(' ')?;
            let (parts, branches) = rest.split_once(' ').unwrap_or((rest, ""));
            Some(Self { number: number.parse().ok()?, parts: flags(parts)?, branches: flags(branches)? })
        };
        parse().ok_or("a line's coverage must read like 12 110 10")
    }
}
