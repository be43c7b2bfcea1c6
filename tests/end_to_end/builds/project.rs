//! A copy of a project in `fixtures/builds`, with the real build tool.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::Once;
use std::{env, iter};

use mutabyte::outcome::Outcome;

use crate::support::{Fixture, expectations, files_in, succeed, text, tools};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Maven,
    Gradle,
}

pub struct Project {
    fixture: Fixture,
    tool: Tool,
    /// Starts as `MUTABYTE_TEST_GRADLE`, where that is set.
    pub gradle_version: String,
    /// Maven's local repository is not safe for two builds at once.
    _turn: File,
}

fn shared(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

fn gradle_folder(version: &str) -> PathBuf {
    let prefix = shared(&format!("gradle-{version}"));
    if !prefix.join("bin/gradle").exists() {
        // Gradle 8 does not run on JDK 25.
        let jdk = if version.starts_with("8.") { "openjdk=21" } else { "--no-deps" };
        let flags = ["create", "--quiet", "--yes", "--channel=conda-forge", "--prefix"];
        succeed(Command::new("micromamba").args(flags).arg(&prefix).args([&format!("gradle={version}"), jdk]));
    }
    fs::create_dir_all(shared("gradle-home")).unwrap();
    let properties = shared("gradle-home/gradle.properties");
    if !properties.exists() {
        fs::write(
            properties,
            "org.gradle.daemon.idletimeout=40000\norg.gradle.jvmargs=-Xmx1g -XX:TieredStopAtLevel=1\n",
        )
        .unwrap();
    }
    prefix.join("bin")
}

impl Project {
    pub fn new(name: &str, tool: Tool) -> Self {
        let project = Self::empty(tool);
        let original = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/builds").join(name);
        for file in files_in(&original) {
            let relative = file.strip_prefix(&original).unwrap().to_str().unwrap();
            let is_others =
                if tool == Tool::Maven { relative.contains("gradle") } else { relative.ends_with("pom.xml") };
            if !is_others {
                project.write(relative, fs::read(&file).unwrap());
            }
        }
        project
    }

    pub fn empty(tool: Tool) -> Self {
        let turn = File::create(shared("builds.lock")).unwrap();
        turn.lock().unwrap();
        let gradle_version = env::var("MUTABYTE_TEST_GRADLE").unwrap_or("9.3.1".into());
        Self { fixture: Fixture::empty(&[]), tool, gradle_version, _turn: turn }
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.fixture.path("project").join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        self.fixture.write(self.path(relative), content);
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    pub fn edit(&self, relative: &str, old: &str, new: &str) {
        self.fixture.edit(self.path(relative), old, new);
    }

    /// In the project, with repositories of the tests' own. `MUTABYTE_TEST_MAVEN` is the folder of another `mvn`.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let tools = env::var_os("MUTABYTE_TEST_MAVEN")
            .map(PathBuf::from)
            .into_iter()
            .chain((self.tool == Tool::Gradle).then(|| gradle_folder(&self.gradle_version)));
        let path = env::join_paths(tools.chain(env::split_paths(&env::var_os("PATH").unwrap()))).unwrap();
        let mut command = Command::new(program.as_ref());
        let maven = format!("-XX:TieredStopAtLevel=1 -Dmaven.repo.local={}", shared("maven").display());
        command.current_dir(self.path("")).env("PATH", path).env_remove("JAVA_HOME").env("LC_ALL", "C.UTF-8");
        command.env("MAVEN_OPTS", maven).env("GRADLE_USER_HOME", shared("gradle-home"));
        command
    }

    pub fn mutabyte(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_mutabyte"));
        command.args(arguments);
        command
    }

    pub fn build(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(if self.tool == Tool::Maven { "mvn" } else { "gradle" });
        command
            .args(if self.tool == Tool::Maven {
                &["--batch-mode"][..]
            } else {
                &["--console=plain", "--warning-mode=fail"]
            })
            .args(arguments);
        command
    }

    pub fn report(&self, file: &str) -> PathBuf {
        self.path(if self.tool == Tool::Maven { "target/mutabyte" } else { "build/reports/mutabyte" }).join(file)
    }

    /// Takes the result away, so that the next run must write its own.
    pub fn take_outcome(&self) -> Outcome {
        let outcome = self.fixture.read_outcome(self.report("mutabyte.json"));
        fs::remove_file(self.report("mutabyte.json")).unwrap();
        outcome
    }

    /// Adds the plugin to the build, and publishes it as a team would.
    pub fn apply_plugin(&self) {
        static PUBLISHED: [Once; 2] = [Once::new(), Once::new()];
        PUBLISHED[self.tool as usize].call_once(|| {
            let release = Path::new(env!("CARGO_MANIFEST_DIR")).join("plugins/release");
            succeed(self.command(release).env("MUTABYTE_BINARY", env!("CARGO_BIN_EXE_mutabyte")));
            let pom = Path::new(env!("CARGO_MANIFEST_DIR")).join("plugins/maven/pom.xml");
            let installed =
                format!("maven/org/mutabyte/mutabyte-maven-plugin/{VERSION}/mutabyte-maven-plugin-{VERSION}.pom");
            let inode = |file: PathBuf| file.metadata().unwrap().ino();
            assert_ne!(inode(pom), inode(shared(&installed)), "the repository must hold a copy, not a link");
        });
        if self.tool == Tool::Maven {
            let plugin = format!(
                "<plugin><groupId>org.mutabyte</groupId><artifactId>mutabyte-maven-plugin</artifactId><version>{VERSION}</version></plugin>"
            );
            return self.edit("pom.xml", "</plugins>", &format!("{plugin}</plugins>"));
        }
        let dsl = if self.path("build.gradle.kts").exists() { ".kts" } else { "" };
        let repository = format!(
            "pluginManagement {{ repositories {{ maven {{ url = uri(\"{}\"); content {{ includeGroup(\"org.mutabyte\") }} }}; mavenCentral() }} }}",
            shared("maven").display()
        );
        // Gradle is stricter with the local repository than with any other.
        let repository = if dsl.is_empty() {
            self.write(
                "gradle.properties",
                format!(
                    "{}\nsystemProp.maven.repo.local={}",
                    fs::read_to_string(self.path("gradle.properties")).unwrap_or_default(),
                    shared("maven").display()
                ),
            );
            "pluginManagement.repositories { mavenLocal { content { includeGroup 'org.mutabyte' } }; mavenCentral() }"
                .into()
        } else {
            repository
        };
        let settings = format!("settings.gradle{dsl}");
        let rest = self.read(&settings).split_once('\n').unwrap().1.to_owned();
        self.write(&settings, format!("{repository}\n{rest}"));
        self.edit(
            &format!("build.gradle{dsl}"),
            "plugins {",
            &format!("plugins {{\n    id(\"org.mutabyte\") version \"{VERSION}\""),
        );
    }

    pub fn run_plugin(&self, arguments: &[&str]) -> Command {
        self.build(&[&[if self.tool == Tool::Maven { "mutabyte:run" } else { "mutabyte" }], arguments].concat())
    }

    /// The verdicts must be those in the sources.
    pub fn assert_verdicts(&self, outcome: &Outcome) {
        for file in files_in(&self.path("")) {
            let name = file.to_str().unwrap();
            if let Some((_, source)) = iter::once("java")
                .chain(["kotlin"])
                .find_map(|language| name.split_once(&format!("/src/main/{language}/")))
            {
                // Two modules have this class, and the expectations go by file name.
                let claims = fs::read_to_string(&file)
                    .unwrap()
                    .replace("no coverage: PRIMITIVE", "no coverage: PRIMITIVE PRIMITIVE");
                self.fixture.write(
                    format!("main/{source}"),
                    if source.ends_with("Version.java") { claims } else { fs::read_to_string(&file).unwrap() },
                );
            }
        }
        expectations::assert_met(&self.fixture, outcome);
        assert!(outcome.tests_set_aside.is_empty(), "{:?}", outcome.tests_set_aside);
    }

    /// How many tests the build itself runs.
    pub fn count_own_tests(&self) -> usize {
        succeed(&mut self.build(&["test"]));
        let is_report = |file: &PathBuf| {
            file.file_name().unwrap().to_string_lossy().starts_with("TEST-")
                && !file.to_string_lossy().contains("junitreports")
        };
        let reports =
            files_in(&self.path("")).into_iter().filter(is_report).map(|file| fs::read_to_string(file).unwrap());
        reports.map(|report| report.matches("<testcase ").count() - report.matches("<skipped").count()).sum()
    }

    /// From a clean checkout: the tests of the build, and verdicts that fresh JVMs confirm.
    pub fn check_without_edit(&self) -> Outcome {
        succeed(&mut self.mutabyte(&["run"]));
        succeed(&mut self.mutabyte(&["verify", if tools::audits_fully() { "--sample=100" } else { "--sample=2" }]));
        let outcome = self.take_outcome();
        self.assert_verdicts(&outcome);
        assert_eq!(outcome.tests, self.count_own_tests());
        outcome
    }

    pub fn check_both_routes(&self, plugin_arguments: &[&str]) {
        let first = self.check_without_edit();
        self.apply_plugin();
        succeed(&mut self.build(&["clean"]));
        let log = succeed(&mut self.run_plugin(plugin_arguments));
        assert_eq!(log.matches("Score: ").count(), 1, "{log}");
        let second = self.take_outcome();
        self.assert_verdicts(&second);
        let ids = |outcome: &Outcome| {
            outcome.mutants.iter().map(|mutant| mutant.change.id).collect::<std::collections::BTreeSet<_>>()
        };
        assert_eq!((first.tests, ids(&first), first.mutants.len()), (second.tests, ids(&second), ids(&second).len()));
    }
}

/// All that it printed.
pub fn exits_with(code: i32, command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let said = text(&[stdout, stderr].concat());
    assert_eq!(status.code(), Some(code), "{said}");
    said
}

#[track_caller]
pub fn assert_says(said: &str, words: &[&str]) {
    assert!(words.iter().all(|word| said.contains(word)), "{words:?} in {said}");
}

/// A JDK of another release than the one on the path, with that release.
pub fn other_jdk() -> (PathBuf, u32) {
    let prefix = shared("jdk-21");
    if !prefix.join("lib/jvm").exists() {
        succeed(
            Command::new("micromamba")
                .args(["create", "--quiet", "--yes", "--channel=conda-forge", "openjdk=21", "--prefix"])
                .arg(&prefix),
        );
    }
    (prefix.join("lib/jvm"), 21)
}

pub fn require_release(project: &Project, release: u32) {
    let check = format!("assertEquals({release}, Runtime.version().feature());\nassertEquals(\"open\"");
    project.edit("src/test/java/shop/PricesTest.java", "assertEquals(\"open\"", &check);
}
