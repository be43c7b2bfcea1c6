//! The flags that say what to test, and their one conversion into a checked [`Build`].

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::io::{Write, stderr};
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;

use super::pitest::{Dialect, Options};
use crate::build_tool::{self, Assembled, Request, Tool};
use crate::exit::bad_input;
use crate::project::{Build, Project, expand_class_path, set_up_classes};
use crate::report::console::printable;

const REPORT_DIR: &str = "mutabyte-report";

#[derive(Args)]
#[command(next_help_heading = "Project")]
pub struct ProjectArgs {
    /// The Maven or Gradle project, and where mutabyte.toml lies [default: the current directory]
    #[arg(long, short = 'C', value_name = "DIR")]
    dir: Option<PathBuf>,
    /// Which tool to ask, where a project has files for both
    #[arg(long, ignore_case = true, value_name = "TOOL")]
    build_tool: Option<Tool>,
    /// An argument for Maven or Gradle, such as -Pci; repeat it for more
    #[arg(long, allow_hyphen_values = true, value_name = "ARGUMENT")]
    build_arg: Vec<String>,
    /// The Gradle test tasks whose tests run [default: test]
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    test_tasks: Vec<String>,
    /// A module, as a plugin has described it
    #[arg(long, hide = true)]
    described: Vec<PathBuf>,
    /// The classes to mutate, directories or jars, in place of asking a build tool
    #[arg(long, value_name = "PATHS")]
    classes: Vec<OsString>,
    /// The compiled tests that go with --classes: directories or jars
    #[arg(long, value_name = "PATHS")]
    test_classes: Vec<OsString>,
    /// The libraries that the tests need, written as for `java -cp`
    #[arg(long, value_name = "PATHS")]
    classpath: Vec<OsString>,
    /// Source roots, so that reports can show the code
    #[arg(long, value_name = "DIRS")]
    sources: Vec<OsString>,
    /// The sources' encoding [default: the build's, or UTF-8]
    #[arg(long, value_name = "NAME")]
    source_encoding: Option<String>,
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
    /// The operators and groups to use, as `mutabyte operators` lists them; -NAME leaves one out
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true, value_name = "NAMES")]
    operators: Vec<String>,
    /// Keep the mutants that would be ignored or called equivalent
    #[arg(long)]
    no_filters: bool,
    /// The JDK to run the tests on [default: the build's, or JAVA_HOME, or the java on PATH]
    #[arg(long, value_name = "DIR")]
    java_home: Option<PathBuf>,
    /// A flag for the test JVM; repeat it for more
    #[arg(long, allow_hyphen_values = true, value_name = "FLAG")]
    jvm_arg: Vec<String>,
    /// Where the tests run [default: as in the build, or the current directory]
    #[arg(long, value_name = "DIR")]
    working_dir: Option<PathBuf>,
    /// Judge as if each test class had a JVM of its own [default: as in the build]
    #[arg(long)]
    fork_per_class: bool,
    /// Where reports and logs go [default: below the build's output folder, or mutabyte-report]
    #[arg(long, value_name = "DIR")]
    report_dir: Option<PathBuf>,
    /// Where the cache goes [default: below the build's output folder, or the report folder]
    #[arg(long, value_name = "DIR")]
    cache_dir: Option<PathBuf>,
    /// Reuse nothing from an earlier run, and keep no verdicts for a later one
    #[arg(long)]
    pub no_cache: bool,
}

/// Where a run in this directory puts its reports, unless it is told otherwise.
pub fn default_report_dir(directory: &Path) -> PathBuf {
    let with_classes = directory.join(REPORT_DIR);
    let Some(with_build) = Tool::find(directory).map(|tool| tool.report_dir(directory)) else { return with_classes };
    let last_run = |folder: &Path| folder.join("workers.log").metadata().and_then(|log| log.modified()).ok();
    if last_run(&with_classes) > last_run(&with_build) { with_classes } else { with_build }
}

pub fn note(text: &str) {
    // Nobody may be listening.
    let _ = writeln!(stderr(), "{}", printable(text));
}

impl ProjectArgs {
    /// As far as that can be told without asking the build tool.
    pub fn likely_report_dir(&self) -> PathBuf {
        let directory = self.dir.as_deref().unwrap_or(Path::new("."));
        let tool = self.build_tool.or(Tool::find(directory)).filter(|_| self.classes.is_empty());
        self.report_dir
            .clone()
            .unwrap_or_else(|| tool.map_or(directory.join(REPORT_DIR), |tool| tool.report_dir(directory)))
    }

    pub fn into_build(self) -> Result<Build> {
        self.load(None).map(|(build, _)| build)
    }

    /// Also gives the options for Pitest that apply to the whole run: these, or else the build's.
    pub fn load(&self, mut pitest: Option<Options>) -> Result<(Build, Option<Options>)> {
        let directory = self.dir.as_deref().unwrap_or(Path::new("."));
        let root = dunce::canonicalize(directory).ok().filter(|root| root.is_dir());
        let root =
            root.ok_or_else(|| bad_input!("{} is not a directory. Name the project's folder.", directory.display()))?;
        let mut notes = BTreeSet::new();
        let mut build = if self.classes.is_empty() {
            let mut assembled = self.ask_build_tool(&root)?;
            notes.append(&mut assembled.notes);
            pitest = follow_pitest_blocks(&mut assembled, &mut notes);
            assembled.build
        } else {
            let mut project = self.explicit_project(&root)?;
            pitest.iter().for_each(|options| options.apply(&mut project, &mut notes));
            let report_dir = self.report_dir.clone().unwrap_or_else(|| directory.join(REPORT_DIR));
            let report_dir = report_dir.strip_prefix(".").unwrap_or(&report_dir).to_owned();
            Build { root, work_dir: report_dir.clone(), report_dir, projects: vec![project] }
        };
        notes.iter().for_each(|text| note(text));
        let current = env::current_dir()?;
        let usual = build.report_dir.strip_prefix(current).unwrap_or(&build.report_dir).to_owned();
        build.report_dir = self.report_dir.clone().unwrap_or(usual);
        let cache_dir = self.cache_dir.clone().unwrap_or_else(|| build.work_dir.join("cache"));
        if self.cache_dir.is_some() {
            super::output::create_output_directory(&cache_dir, &build)?;
        }
        for project in &mut build.projects {
            project.cache_dir = (!self.no_cache).then(|| cache_dir.clone());
            self.overrule(project)?;
            project.test_filter.set_up_classes = set_up_classes(project)?;
        }
        Ok((build, pitest))
    }

    fn ask_build_tool(&self, root: &Path) -> Result<Assembled> {
        if !self.test_classes.is_empty() {
            return Err(bad_input!(
                "--test-classes needs --classes. Give both, or neither in a Maven or Gradle project."
            ));
        }
        if !self.described.is_empty() {
            return build_tool::read(root, &self.described, &self.test_tasks);
        }
        let tool = self.build_tool.or(Tool::find(root)).ok_or_else(|| {
            bad_input!(
                "{} has no pom.xml, build.gradle or settings.gradle. Run this in a Maven or Gradle project, or give --classes, --test-classes and --classpath.",
                root.display()
            )
        })?;
        let own_folders: Vec<PathBuf> =
            self.report_dir.iter().chain(&self.cache_dir).flat_map(std::path::absolute).collect();
        let request = Request {
            tool,
            root,
            arguments: &self.build_arg,
            test_tasks: &self.test_tasks,
            own_folders: &own_folders,
            may_reuse: !self.no_cache,
        };
        build_tool::ask(&request, || note(&format!("Compiling with {tool}.")))
    }

    fn explicit_project(&self, root: &Path) -> Result<Project> {
        let (classes, test_classes) =
            (existing("--classes", &self.classes)?, existing("--test-classes", &self.test_classes)?);
        Ok(Project {
            root: root.to_owned(),
            class_path: [&test_classes[..], &classes].concat(),
            classes,
            test_classes,
            working_dir: root.to_owned(),
            ..Project::default()
        })
    }

    /// Paths and JVM flags add to the build's, and the other flags replace what it says.
    fn overrule(&self, project: &mut Project) -> Result<()> {
        // Like `java`, and like the class paths that build tools print, it may name what is not there.
        project.class_path.extend(paths(&self.classpath)?);
        project.sources.extend(existing("--sources", &self.sources)?);
        project.jvm_args.extend(self.jvm_arg.iter().cloned());
        for (given, setting) in [
            (&self.target_classes, &mut project.target_classes),
            (&self.exclude_classes, &mut project.exclude_classes),
            (&self.exclude_methods, &mut project.exclude_methods),
            (&self.target_tests, &mut project.target_tests),
            (&self.exclude_tests, &mut project.exclude_tests),
            (&self.include_tags, &mut project.test_filter.include_tags),
            (&self.exclude_tags, &mut project.test_filter.exclude_tags),
            (&self.operators, &mut project.operators),
        ] {
            if !given.is_empty() {
                *setting = given.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect();
            }
        }
        project.no_filters = self.no_filters;
        project.forks_per_class |= self.fork_per_class;
        project.java_home = self.java_home.clone().or(project.java_home.take());
        project.source_encoding = self.source_encoding.clone().or(project.source_encoding.take());
        match &self.working_dir {
            Some(chosen) if !chosen.is_dir() => {
                return Err(bad_input!(
                    "{} is not a directory. Give an existing one as --working-dir.",
                    chosen.display()
                ));
            }
            Some(chosen) => project.working_dir = std::path::absolute(chosen)?,
            // Build tools make it when they need it.
            None => std::fs::create_dir_all(&project.working_dir)?,
        }
        Ok(())
    }
}

/// Each module follows its own block. The first one also speaks for the whole run.
fn follow_pitest_blocks(assembled: &mut Assembled, notes: &mut BTreeSet<String>) -> Option<Options> {
    let dialect = Dialect::Block { default_dir: assembled.pitest_dir.clone() };
    let blocks = assembled
        .pitest_blocks
        .iter()
        .map(|block| block.as_ref().map(|(block, base)| Options::new(block.members().to_vec(), base, dialect.clone())));
    let blocks: Vec<Option<Options>> = blocks.collect();
    // A build that skips Pitest everywhere does so to keep it out of everyday builds.
    let skips_all = blocks.iter().all(|options| options.as_ref().is_some_and(Options::skips));
    for (project, options) in assembled.build.projects.iter_mut().zip(&blocks) {
        if let Some(options) = options {
            notes.insert(
                "Following the build's settings for Pitest, where no flag or mutabyte.toml says otherwise.".into(),
            );
            options.apply(project, notes);
            project.exclude_classes.extend((options.skips() && !skips_all).then(|| "*".into()));
        }
    }
    blocks.into_iter().flatten().min_by_key(Options::skips)
}

fn paths(lists: &[OsString]) -> Result<Vec<PathBuf>> {
    expand_class_path(lists.iter().flat_map(env::split_paths))
}

fn existing(flag: &str, lists: &[OsString]) -> Result<Vec<PathBuf>> {
    let paths = paths(lists)?;
    match paths.iter().find(|path| !path.exists()) {
        Some(missing) => Err(bad_input!(
            "{} (from {flag}) does not exist. Check the path, and build the project first.",
            missing.display()
        )),
        None => Ok(paths),
    }
}
