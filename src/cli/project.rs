//! The flags that say what to test, and their one conversion into a checked [`Build`].

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::exit::bad_input;
use crate::project::{Build, Project, TestFilter, expand_class_path};

#[derive(Args)]
#[command(next_help_heading = "Project")]
pub struct ProjectArgs {
    /// The classes to mutate: directories or jars
    #[arg(long, required = true, value_name = "PATHS")]
    classes: Vec<OsString>,
    /// The compiled tests: directories or jars
    #[arg(long, value_name = "PATHS")]
    test_classes: Vec<OsString>,
    /// The libraries that the tests need, written as for `java -cp`
    #[arg(long, value_name = "PATHS")]
    classpath: Vec<OsString>,
    /// Source roots, so that reports can show real paths
    #[arg(long, value_name = "DIRS")]
    sources: Vec<OsString>,
    /// Mutate only these classes, as in com.example.*
    #[arg(long, value_delimiter = ',', value_name = "GLOBS")]
    target_classes: Vec<String>,
    /// Do not mutate these classes
    #[arg(long, value_delimiter = ',', value_name = "GLOBS")]
    exclude_classes: Vec<String>,
    /// Do not mutate methods of these names
    #[arg(long, value_delimiter = ',', value_name = "GLOBS")]
    exclude_methods: Vec<String>,
    /// Run only these test classes
    #[arg(long, value_delimiter = ',', value_name = "GLOBS")]
    target_tests: Vec<String>,
    /// Do not run these test classes
    #[arg(long, value_delimiter = ',', value_name = "GLOBS")]
    exclude_tests: Vec<String>,
    /// Run only tests with one of these JUnit tags, JUnit 4 categories or TestNG groups
    #[arg(long, value_delimiter = ',', value_name = "TAGS")]
    include_tags: Vec<String>,
    /// Do not run tests with these tags, categories or groups
    #[arg(long, value_delimiter = ',', value_name = "TAGS")]
    exclude_tags: Vec<String>,
    /// The operators to use, by Pitest's names; -NAME leaves one out
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true, value_name = "NAMES")]
    operators: Vec<String>,
    /// Keep the mutants that would be ignored or called equivalent
    #[arg(long)]
    no_filters: bool,
    /// The JDK to run the tests on [default: JAVA_HOME, or the java on PATH]
    #[arg(long, value_name = "DIR")]
    java_home: Option<PathBuf>,
    /// A flag for the test JVM; repeat it for more
    #[arg(long, allow_hyphen_values = true, value_name = "FLAG")]
    jvm_arg: Vec<String>,
    /// Where the tests run
    #[arg(long, default_value = ".", value_name = "DIR")]
    working_dir: PathBuf,
    /// Where reports and logs go
    #[arg(long, default_value = "mutabyte-report", value_name = "DIR")]
    report_dir: PathBuf,
}

impl ProjectArgs {
    pub fn into_build(self) -> Result<Build> {
        let paths = |lists: &[OsString]| expand_class_path(lists.iter().flat_map(env::split_paths));
        let existing = |flag: &str, lists: &[OsString]| {
            let paths = paths(lists)?;
            match paths.iter().find(|path| !path.exists()) {
                Some(missing) => Err(bad_input!(
                    "{} (from {flag}) does not exist. Check the path, and build the project first.",
                    missing.display()
                )),
                None => Ok(paths),
            }
        };
        let names = |names: Vec<String>| {
            names.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect()
        };
        if !self.working_dir.is_dir() {
            return Err(bad_input!(
                "{} is not a directory. Give an existing one as --working-dir.",
                self.working_dir.display()
            ));
        }
        let (classes, test_classes) =
            (existing("--classes", &self.classes)?, existing("--test-classes", &self.test_classes)?);
        let root = env::current_dir()?;
        let project = Project {
            root: root.clone(),
            class_path: [&test_classes[..], &classes, &paths(&self.classpath)?].concat(),
            classes,
            test_classes,
            sources: existing("--sources", &self.sources)?,
            target_classes: names(self.target_classes),
            exclude_classes: names(self.exclude_classes),
            exclude_methods: names(self.exclude_methods),
            target_tests: names(self.target_tests),
            exclude_tests: names(self.exclude_tests),
            test_filter: TestFilter { include_tags: names(self.include_tags), exclude_tags: names(self.exclude_tags) },
            operators: names(self.operators),
            no_filters: self.no_filters,
            java_home: self.java_home,
            jvm_args: self.jvm_arg,
            working_dir: std::path::absolute(self.working_dir)?,
            ..Project::default()
        };
        Ok(Build { root, report_dir: self.report_dir, projects: vec![project] })
    }
}
