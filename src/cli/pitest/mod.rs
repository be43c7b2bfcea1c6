//! Pitest's options, from its command line or from its block in a build, in our terms.

mod command_line;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;

use super::invocation::Flag;
use crate::build_tool::{Setting, java_home_of, split_arg_line};
use crate::exit::bad_input;
use crate::project::Project;
pub use command_line::{PitestArgs, translate};

/// The names that Pitest's command line and its two plugins have for the same thing; ours, as a flag.
const OPTIONS: [(&[&str], &str); 27] = [
    (&["targetClasses"], "target-classes"),
    (&["excludedClasses"], "exclude-classes"),
    (&["excludedMethods"], "exclude-methods"),
    (&["targetTests"], "target-tests"),
    (&["excludedTestClasses"], "exclude-tests"),
    (&["includedGroups"], "include-tags"),
    (&["excludedGroups"], "exclude-tags"),
    (&["mutators"], "operators"),
    (&["jvmArgs"], "jvm-arg"),
    (&["jvmPath", "jvm"], "java-home"),
    (&["inputEncoding", "inputCharset"], "source-encoding"),
    (&["additionalClasspathElements"], "classpath"),
    (&["additionalSources", "sourceDirs"], "sources"),
    (&["threads"], "jobs"),
    (&["timeoutConst", "timeoutConstant", "timeoutConstInMillis"], "timeout"),
    (&["mutationThreshold"], "min-score"),
    (&["testStrengthThreshold"], "min-strength"),
    (&["coverageThreshold"], "min-coverage"),
    (&["maxSurviving"], "max-survivors"),
    (&["outputFormats"], "format"),
    (&["fullMutationMatrix"], "matrix"),
    (&["reportDir", "reportsDirectory"], "report-dir"),
    (&["testSourceSets"], "test-tasks"),
    (&["argLine", "environmentVariables", "includedTestMethods", "exportLineCoverage"], ""),
    (&["thresholdPrecision", "failWhenNoMutations", "skip", "additionalTestSources"], ""),
    (&["classPath", "classPathFile", "includeLaunchClasspath", "mutableCodePaths"], ""),
    // These only say how Pitest itself is fetched and started.
    (
        &[
            "pitestVersion",
            "junit5PluginVersion",
            "testPlugin",
            "useClasspathJar",
            "useClasspathFile",
            "fileExtensionsToFilter",
        ],
        "",
    ),
];

/// With these values, an option asks for what Mutabyte does anyway.
const AS_ALWAYS: [(&str, &[&str]); 18] = [
    ("detectInlinedCode", &["true"]),
    ("skipFailingTests", &["true"]),
    ("parseSurefireConfig", &["true"]),
    ("parseSurefireArgLine", &["true"]),
    ("addJUnitPlatformLauncher", &["true"]),
    ("crossModule", &["true"]),
    ("timestampedReports", &["false"]),
    ("verbose", &["false"]),
    ("dryRun", &["false"]),
    ("skipTests", &["false"]),
    ("withHistory", &["false"]),
    ("enableDefaultIncrementalAnalysis", &["false"]),
    ("verbosity", &["DEFAULT", "NO_SPINNER"]),
    ("mutationEngine", &["gregor"]),
    ("mutationUnitSize", &["0"]),
    ("mainSourceSets", &["main"]),
    ("outputEncoding", &["UTF-8"]),
    ("outputCharset", &["UTF-8"]),
];

const FORMATS: [(&str, &str, &str); 3] =
    [("XML", "pit-xml", "mutations.xml"), ("CSV", "pit-csv", "mutations.csv"), ("HTML", "html", "index.html")];

#[derive(Clone)]
pub enum Dialect {
    CommandLine,
    Block { default_dir: PathBuf },
}

#[derive(Clone)]
pub struct Options {
    settings: Setting,
    /// Where relative paths count from.
    base: PathBuf,
    dialect: Dialect,
}

/// Our flag for one of Pitest's options.
pub fn flag_for(option: &str) -> Option<&'static str> {
    OPTIONS.iter().find(|(names, _)| names.contains(&option)).map(|(_, flag)| *flag).filter(|flag| !flag.is_empty())
}

impl Options {
    pub fn new(settings: Vec<(String, Setting)>, base: &Path, dialect: Dialect) -> Self {
        Self { settings: Setting::Members(settings), base: base.to_owned(), dialect }
    }

    /// Under whichever name it has here.
    fn of(&self, flag: &str) -> &Setting {
        let named = self.settings.members().iter().find(|(name, _)| flag_for(name) == Some(flag));
        named.map_or(&Setting::Unset, |(_, setting)| setting)
    }

    pub fn skips(&self) -> bool {
        self.settings.get("skip").flag() == Some(true)
    }

    pub fn allows_no_mutants(&self) -> bool {
        self.settings.get("failWhenNoMutations").flag() == Some(false)
    }

    /// Sets what concerns one module, and notes each option that cannot be honoured.
    pub fn apply(&self, project: &mut Project, notes: &mut BTreeSet<String>) {
        for (flag, setting) in [
            ("target-classes", &mut project.target_classes),
            ("exclude-classes", &mut project.exclude_classes),
            ("exclude-methods", &mut project.exclude_methods),
            ("target-tests", &mut project.target_tests),
            ("exclude-tests", &mut project.exclude_tests),
            ("include-tags", &mut project.test_filter.include_tags),
            ("exclude-tags", &mut project.test_filter.exclude_tags),
            ("operators", &mut project.operators),
        ] {
            *setting = Some(self.of(flag).list()).filter(|given| !given.is_empty()).unwrap_or(std::mem::take(setting));
        }
        let methods = self.settings.get("includedTestMethods").list();
        project
            .test_filter
            .include_methods
            .extend(methods.iter().map(|method| format!(".*#{}", regex::escape(method))));
        for flag in self.of("jvm-arg").list() {
            let is_placeholder = flag.starts_with("@{") || flag.starts_with("${");
            project.jvm_args.extend(if is_placeholder {
                split_arg_line(&flag, &BTreeMap::new(), notes)
            } else {
                vec![flag]
            });
        }
        project.jvm_args.extend(split_arg_line(
            self.settings.get("argLine").text().unwrap_or_default(),
            &BTreeMap::new(),
            notes,
        ));
        project
            .environment
            .extend(self.settings.get("environmentVariables").entries().map(|(name, value)| (name, Some(value))));
        project.java_home =
            self.of("java-home").text().and_then(|java| java_home_of(Path::new(java))).or(project.java_home.take());
        project.source_encoding =
            self.of("source-encoding").text().map(String::from).or(project.source_encoding.take());
        let paths = |flag| self.of(flag).list().into_iter().map(|path| self.base.join(path));
        project.class_path.extend(paths("classpath"));
        let sources: Vec<PathBuf> =
            paths("sources").filter(|root| root.is_dir() && !project.sources.contains(root)).collect();
        project.sources.extend(sources);

        let is_honoured = |name: &str, setting: &Setting| {
            let is_as_always = |(option, values): &(&str, &[&str])| {
                *option == name
                    && setting.list().iter().all(|given| values.iter().any(|value| value.eq_ignore_ascii_case(given)))
            };
            setting.text().is_none() && setting.members().is_empty()
                || OPTIONS.iter().any(|(names, _)| names.contains(&name))
                || AS_ALWAYS.iter().any(is_as_always)
        };
        let unhonoured = self.settings.members().iter().filter(|(name, setting)| !is_honoured(name, setting));
        notes.extend(
            unhonoured.map(|(name, _)| format!("Cannot honour Pitest's option {name}, and goes on without it.")),
        );
        let formats = self
            .of("format")
            .list()
            .into_iter()
            .filter(|format| !FORMATS.iter().any(|known| known.0.eq_ignore_ascii_case(format)));
        notes.extend(
            formats.map(|format| format!("Cannot write Pitest's output format {format}, and goes on without it.")),
        );
    }

    /// Each format that is asked for, with its file.
    fn formats(&self) -> Vec<(&'static str, &'static str)> {
        let named = Some(self.of("format").list()).filter(|named| !named.is_empty()).unwrap_or(vec!["HTML".into()]);
        let chosen = FORMATS.iter().filter(|format| named.iter().any(|name| name.eq_ignore_ascii_case(format.0)));
        let coverage = (self.settings.get("exportLineCoverage").flag() == Some(true))
            .then_some(("pit-coverage", "linecoverage.xml"));
        chosen.map(|format| (format.1, format.2)).chain(coverage).collect()
    }

    /// What concerns the whole run.
    pub fn flags(&self) -> Result<Vec<Flag>> {
        let number = |setting: &Setting| {
            let parse = |text: &str| {
                text.parse::<f64>()
                    .map_err(|_| bad_input!("one of Pitest's options is {text}, where it takes a number. Correct it."))
            };
            setting.text().map(parse).transpose()
        };
        let formats: Vec<&str> = self
            .formats()
            .into_iter()
            .map(|format| format.0)
            .chain(["json", "pit-summary"])
            .chain(matches!(self.dialect, Dialect::Block { .. }).then_some("html"))
            .collect();
        let mut values = vec![("format", Some(formats.join(",")))];
        values.push((
            "jobs",
            number(self.of("jobs"))?.filter(|&threads| threads >= 1.0).map(|threads| threads.to_string()),
        ));
        values.push(("timeout", number(self.of("timeout"))?.map(|millis| (millis.max(1.0) / 1000.0).to_string())));
        values.push((
            "max-survivors",
            number(self.of("max-survivors"))?.filter(|&most| most >= 0.0).map(|most| most.to_string()),
        ));
        for flag in ["min-score", "min-strength", "min-coverage"] {
            values.push((flag, number(self.of(flag))?.filter(|&least| least > 0.0).map(|least| least.to_string())));
        }
        let places = number(self.settings.get("thresholdPrecision"))?.unwrap_or_default();
        values.push(("pitest-rounding", Some(places.to_string())));
        let mut flags: Vec<Flag> =
            values.into_iter().filter_map(|(flag, value)| Some((flag.into(), vec![value?.into()]))).collect();
        flags.extend((self.of("matrix").flag() == Some(true)).then(|| ("matrix".into(), vec![])));
        Ok(flags)
    }

    /// Scripts look for the reports where Pitest's plugin would have put them.
    pub fn copy_reports(&self, report_dir: &Path, written_since: SystemTime) -> Result<()> {
        let Dialect::Block { default_dir } = &self.dialect else { return Ok(()) };
        let chosen = self.of("report-dir").text().map(|folder| self.base.join(folder));
        // One module's own folder, as Gradle's plugin has it by default, is no place for the whole run.
        let folder = chosen.filter(|folder| !folder.ends_with("reports/pitest")).unwrap_or(default_dir.clone());
        for (_, file) in self.formats() {
            let (from, to) = (report_dir.join(file), folder.join(file));
            let is_new = from.metadata().and_then(|report| report.modified()).is_ok_and(|time| time >= written_since);
            if is_new && from.canonicalize().ok() != to.canonicalize().ok() {
                fs::create_dir_all(&folder).and_then(|()| fs::copy(&from, &to)).map_err(|error| {
                    bad_input!("cannot write {}: {error}. Choose another folder for Pitest's reports.", to.display())
                })?;
            }
        }
        Ok(())
    }
}
