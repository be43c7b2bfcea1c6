//! Which test frameworks are on the class path.

use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;

use crate::exit::{Exit, no_tests};
use crate::project::{JUNIT4_ENGINE, TESTNG_ENGINE, TestFilter, holds_file};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Framework {
    Platform,
    JUnit4,
    TestNg,
}

impl Framework {
    pub(super) fn driver(self) -> &'static str {
        match self {
            Self::Platform => "mutabyte.drivers.PlatformDriver",
            Self::JUnit4 => "mutabyte.drivers.JUnit4Driver",
            Self::TestNg => "mutabyte.drivers.TestNgDriver",
        }
    }

    pub(super) fn find_all(class_path: &[PathBuf], filter: &TestFilter) -> Result<Vec<Self>> {
        let holder =
            |class: &str| class_path.par_iter().find_first(|entry| holds_file(entry, &format!("{class}.class")));
        let with_absent = |message: String| {
            let absent = class_path
                .iter()
                .filter(|entry| !entry.exists())
                .map(|entry| format!("\n{} is on the class path, but does not exist.", entry.display()));
            message + &absent.collect::<String>()
        };
        let cannot_run = |message: String| Err(Exit::TestsCannotRun.because(with_absent(message)));
        let mut frameworks = Vec::new();
        if filter.runs_other_engines()
            && holder("org/junit/jupiter/api/Test").is_some()
            && holder("org/junit/jupiter/engine/JupiterTestEngine").is_none()
            && holder("org/junit/platform/engine/TestEngine").is_none()
        {
            return cannot_run("the class path has JUnit Jupiter's API but no engine to run its tests. Add org.junit.jupiter:junit-jupiter-engine and org.junit.platform:junit-platform-launcher, of the same JUnit release, to --classpath.".into());
        }
        if let Some(engine) = holder("org/junit/platform/engine/TestEngine").filter(|_| filter.runs_other_engines()) {
            if holder("org/junit/platform/launcher/Launcher").is_none() {
                let name = engine.file_stem().unwrap_or_default().to_string_lossy();
                let version = name.strip_prefix("junit-platform-engine-").unwrap_or("VERSION");
                return cannot_run(format!(
                    "the class path has the JUnit Platform but not its launcher, which build tools add unseen. Add org.junit.platform:junit-platform-launcher:{version}, the version of junit-platform-engine, to --classpath."
                ));
            }
            frameworks.push(Self::Platform);
        }
        frameworks.extend(
            holder("org/junit/runner/Request").filter(|_| filter.runs_engine(JUNIT4_ENGINE)).map(|_| Self::JUnit4),
        );
        frameworks
            .extend(holder("org/testng/TestNG").filter(|_| filter.runs_engine(TESTNG_ENGINE)).map(|_| Self::TestNg));
        if frameworks.is_empty() {
            return Err(no_tests(with_absent("the class path has no test framework. Give the tests' libraries, with JUnit or TestNG among them, as --classpath.".into())));
        }
        Ok(frameworks)
    }
}
