//! What to test, and the classes that it consists of.

mod glob;
mod program;
mod roots;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use glob::Selector;
pub use program::{Class, Program};
pub use roots::{StoredClass, expand_class_path, holds_file, load_classes};

/// Every way of describing a project produces this and nothing else. Paths are absolute.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Project {
    pub classes: Vec<PathBuf>,
    pub test_classes: Vec<PathBuf>,
    pub classpath: Vec<PathBuf>,
    pub sources: Vec<PathBuf>,
    pub target_classes: Vec<String>,
    pub exclude_classes: Vec<String>,
    pub exclude_methods: Vec<String>,
    pub target_tests: Vec<String>,
    pub exclude_tests: Vec<String>,
    pub include_tags: Vec<String>,
    pub exclude_tags: Vec<String>,
    pub operators: Vec<String>,
    pub no_filters: bool,
    pub java_home: Option<PathBuf>,
    pub jvm_args: Vec<String>,
    pub working_dir: PathBuf,
}

impl Project {
    /// The test JVM's class path, in the order that Maven and Gradle use.
    pub fn class_path(&self) -> impl Iterator<Item = &PathBuf> {
        self.test_classes.iter().chain(&self.classes).chain(&self.classpath)
    }
}
