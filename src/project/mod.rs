//! What to test, and the classes that it consists of.

mod glob;
mod program;
mod roots;
mod test_filter;
mod testng;
mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

pub use glob::Selector;
pub use program::{Class, Program, folder_of, top_level_name};
pub use roots::{StoredClass, class_names, expand_class_path, holds_file, load_classes, manifest_attribute, read_file};
pub use test_filter::{JUNIT4_ENGINE, TESTNG_ENGINE, TestFilter};
pub use testng::set_up_classes;
pub use words::split_words;

/// Every way of describing what to test produces this and nothing else. Paths are absolute.
#[derive(Clone, Debug, Default)]
pub struct Build {
    /// Where the user's settings lie, and where the paths in reports count from.
    pub root: PathBuf,
    pub report_dir: PathBuf,
    /// For what only Mutabyte reads, and can do without.
    pub work_dir: PathBuf,
    /// Those with the fewest dependencies first, so that a mutant meets its own module's tests first.
    pub projects: Vec<Project>,
}

/// Some classes, some tests, and the JVM that those run in: a module, or a further test suite of one.
#[derive(Clone, Debug, Default)]
pub struct Project {
    /// Empty unless the build has several.
    pub module: String,
    /// As [`Build::root`].
    pub root: PathBuf,
    pub classes: Vec<PathBuf>,
    pub test_classes: Vec<PathBuf>,
    /// The test JVM's whole class path.
    pub class_path: Vec<PathBuf>,
    /// The other projects whose classes these tests can reach, by their place in the build.
    pub dependencies: Vec<usize>,
    /// The folders and jars in which those have their classes.
    pub dependency_roots: Vec<PathBuf>,
    /// Its classes whose names another module has too. Their mutants' ids tell the module.
    pub namesakes: BTreeSet<String>,
    pub sources: Vec<PathBuf>,
    /// `None` for UTF-8.
    pub source_encoding: Option<String>,
    pub target_classes: Vec<String>,
    pub exclude_classes: Vec<String>,
    pub exclude_methods: Vec<String>,
    pub target_tests: Vec<String>,
    pub exclude_tests: Vec<String>,
    pub test_filter: TestFilter,
    pub operators: Vec<String>,
    pub no_filters: bool,
    pub java_home: Option<PathBuf>,
    pub jvm_args: Vec<String>,
    /// Changes to the variables that the tests inherit; `None` removes one.
    pub environment: BTreeMap<String, Option<String>>,
    pub working_dir: PathBuf,
    /// Whether the build gives each test class a JVM of its own.
    pub forks_per_class: bool,
    /// `None` to reuse and to keep nothing.
    pub cache_dir: Option<PathBuf>,
}

/// The environment, without the variables that differ from shell to shell.
pub fn lasting_variables() -> BTreeMap<OsString, OsString> {
    const OF_THE_SHELL: [&str; 7] = ["_", "OLDPWD", "PWD", "SHLVL", "COLUMNS", "LINES", "TERM"];
    std::env::vars_os().filter(|(name, _)| !OF_THE_SHELL.iter().any(|ignored| name == ignored)).collect()
}

/// The root of the Git repository that a folder lies in.
pub fn repository_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

/// Java also writes ISO-8859-1 as `ISO8859_1`.
pub fn encoding_named(label: &str) -> Option<&'static Encoding> {
    Encoding::for_label(label.as_bytes()).or(Encoding::for_label(label.replace('_', "-").as_bytes()))
}

impl Build {
    /// The projects whose mutants these tests may kill, their own first.
    pub fn tested_by<'b>(&'b self, tester: &'b Project) -> Vec<&'b Project> {
        let dependencies = tester.dependencies.iter().map(|&index| &self.projects[index]);
        std::iter::once(tester).chain(dependencies).filter(|project| !project.classes.is_empty()).collect()
    }

    /// The projects that have classes of their own, which is one for each module.
    pub fn modules(&self) -> impl Iterator<Item = &Project> {
        self.projects.iter().filter(|project| !project.classes.is_empty())
    }
}
