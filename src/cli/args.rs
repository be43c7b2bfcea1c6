//! The command line, and its one conversion into a checked [`Project`].

use std::env;
use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::{Args, Parser};

use crate::exit::bad_input;
use crate::judge::Settings;
use crate::mutate::MutantId;
use crate::plan::Selection;
use crate::project::{Project, expand_class_path};
use crate::report::Format;

const MIN_MEMORY: u64 = 256 << 20;
const MAX_TIMEOUT: Duration = Duration::from_hours(24);

/// Mutation testing for the JVM, on compiled classes
#[derive(Parser)]
#[command(name = "mutabyte", version)]
pub enum Command {
    /// Judge every mutant, and report the survivors
    Run(RunArgs),
    /// List the mutants without running anything
    List(ListArgs),
    /// Judge mutants the slow way: the plain mutant, a fresh JVM, every test
    Verify(VerifyArgs),
    /// Write mutants as class files, to OUT/ID/package/Class.class
    Export(ExportArgs),
}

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
}

#[derive(Args)]
#[command(next_help_heading = "Running")]
pub struct WorkerArgs {
    /// How many JVMs judge at once [default: as many as pay, up to one per core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Seconds that a test may block, beyond twice its usual time
    #[arg(long, default_value = "5", value_parser = parse_seconds, value_name = "SECONDS")]
    timeout: Duration,
    /// The memory limit of each JVM, as in 2g or 512m; half of it is heap [default: half the machine's]
    #[arg(long, value_parser = parse_memory, value_name = "SIZE")]
    pub max_memory: Option<u64>,
    /// Where reports and the workers' log go
    #[arg(long, default_value = "mutabyte-report", value_name = "DIR")]
    pub report_dir: PathBuf,
    /// Judge the mutants in the opposite order, which must change no verdict
    #[arg(long, hide = true)]
    reverse_order: bool,
}

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub project: ProjectArgs,
    #[command(flatten)]
    pub workers: WorkerArgs,
    /// The reports to write
    #[arg(long, value_delimiter = ',', default_value = "json", value_name = "FORMATS")]
    pub format: Vec<Format>,
    /// Which tests each mutant faces
    #[arg(long, default_value = "covering")]
    pub selection: Selection,
    /// Reuse nothing from an earlier run. No run does yet
    #[arg(long)]
    no_cache: bool,
}

#[derive(Args)]
pub struct ListArgs {
    /// Also list the ignored and the equivalent mutants, each with its reason
    #[arg(long)]
    pub filtered: bool,
    /// Print JSON, one mutant to a line
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub project: ProjectArgs,
}

#[derive(Args)]
pub struct VerifyArgs {
    /// The mutants to judge
    #[arg(required_unless_present = "sample", value_name = "ID")]
    pub ids: Vec<MutantId>,
    /// Audit this many verdicts of the run in --report-dir, half of them undetected; exit 1 if any is wrong
    #[arg(long, conflicts_with = "ids", value_name = "N")]
    pub sample: Option<NonZeroUsize>,
    /// Chooses the sample
    #[arg(long, default_value_t = 0, requires = "sample")]
    pub seed: u64,
    #[command(flatten)]
    pub project: ProjectArgs,
    #[command(flatten)]
    pub workers: WorkerArgs,
}

#[derive(Args)]
pub struct ExportArgs {
    /// The mutants to write [default: all]
    #[arg(value_name = "ID")]
    pub ids: Vec<MutantId>,
    /// Where to write them
    #[arg(long, default_value = "mutabyte-report/export", value_name = "DIR")]
    pub out: PathBuf,
    #[command(flatten)]
    pub project: ProjectArgs,
}

impl ProjectArgs {
    pub fn into_project(self) -> Result<Project> {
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
        Ok(Project {
            classes: existing("--classes", &self.classes)?,
            test_classes: existing("--test-classes", &self.test_classes)?,
            // Like `java`, and like the class paths that build tools print, it may name what is not there.
            classpath: paths(&self.classpath)?,
            sources: existing("--sources", &self.sources)?,
            target_classes: names(self.target_classes),
            exclude_classes: names(self.exclude_classes),
            exclude_methods: names(self.exclude_methods),
            target_tests: names(self.target_tests),
            exclude_tests: names(self.exclude_tests),
            include_tags: names(self.include_tags),
            exclude_tags: names(self.exclude_tags),
            operators: names(self.operators),
            no_filters: self.no_filters,
            java_home: self.java_home,
            jvm_args: self.jvm_arg,
            working_dir: std::path::absolute(self.working_dir)?,
        })
    }
}

impl WorkerArgs {
    pub fn settings(&self) -> Settings {
        Settings { jobs: self.jobs.map(NonZeroUsize::get), timeout: self.timeout, reversed: self.reverse_order }
    }
}

fn parse_seconds(text: &str) -> Result<Duration, String> {
    let duration =
        text.trim_end_matches('s').parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration
        .filter(|duration| !duration.is_zero() && *duration <= MAX_TIMEOUT)
        .ok_or_else(|| "give seconds, above zero and up to a day, as in 5 or 0.5".into())
}

fn parse_memory(text: &str) -> Result<u64, String> {
    let text = text.to_ascii_lowercase();
    let in_unit = |unit: char, bytes: u64| {
        text.trim_end_matches('b').strip_suffix(unit)?.trim().parse::<u64>().ok()?.checked_mul(bytes)
    };
    in_unit('m', 1 << 20)
        .or(in_unit('g', 1 << 30))
        .filter(|&bytes| bytes >= MIN_MEMORY)
        .ok_or_else(|| format!("give at least {}m, as in 512m or 2g", MIN_MEMORY >> 20))
}
