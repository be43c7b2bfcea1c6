//! Builds fixtures, and runs Mutabyte on them.

pub mod exercise;
pub mod expectations;
pub mod tools;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use mutabyte::outcome::Outcome;
use tempfile::TempDir;
use walkdir::WalkDir;

pub const JUNIT4: &[&str] = &["junit:junit:4.13.2"];
pub const JUNIT5: &[&str] =
    &["org.junit.jupiter:junit-jupiter:5.13.4", "org.junit.platform:junit-platform-launcher:1.13.4"];

/// A compiled copy of a fixture. Its path has a space, brackets and an accent, as users' paths do.
pub struct Fixture {
    home: TempDir,
    pub libraries: Vec<PathBuf>,
    flags: Vec<String>,
}

pub fn files_in(directory: &Path) -> Vec<PathBuf> {
    WalkDir::new(directory)
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file())
        .collect()
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// Returns its standard output.
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{command:?}: {}\n{}{}",
        output.status,
        text(&output.stdout),
        text(&output.stderr)
    );
    text(&output.stdout)
}

/// It must exit with this code, and have all these words in its standard error.
#[track_caller]
pub fn assert_stops(command: &mut Command, code: i32, words: &[&str]) {
    let output = command.output().unwrap();
    let message = text(&output.stderr);
    assert_eq!(output.status.code(), Some(code), "{message}");
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} in {message}");
}

pub fn join_paths(paths: &[PathBuf]) -> OsString {
    std::env::join_paths(paths).unwrap()
}

impl Fixture {
    pub fn new(name: &str, libraries: &[&str]) -> Self {
        let fixture = Self::sources_of(name, libraries);
        fixture.compile("-g");
        fixture
    }

    pub fn empty(libraries: &[&str]) -> Self {
        let home = tempfile::Builder::new().prefix("my [café] ").tempdir().unwrap();
        let fixture = Self { home, libraries: tools::resolve(libraries), flags: Vec::new() };
        fixture.write("work/precious.txt", "precious");
        ["main", "test"].iter().for_each(|sources| fs::create_dir(fixture.path(sources)).unwrap());
        fixture
    }

    pub fn sources_of(name: &str, libraries: &[&str]) -> Self {
        let fixture = Self::empty(libraries);
        let original = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name);
        for file in files_in(&original) {
            fixture.write(file.strip_prefix(&original).unwrap(), fs::read(&file).unwrap());
        }
        fixture
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.home.path().join(relative)
    }

    pub fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Replaces the first `old`, which must be there.
    pub fn edit(&self, relative: impl AsRef<Path>, old: &str, new: &str) {
        let before = fs::read_to_string(self.path(&relative)).unwrap();
        assert!(before.contains(old), "{old} in {before}");
        self.write(relative, before.replacen(old, new, 1));
    }

    /// What the tests are compiled against.
    pub fn class_path(&self) -> OsString {
        join_paths(&[&[self.path("classes")], &self.libraries[..]].concat())
    }

    pub fn compile(&self, debug_flag: &str) {
        for (sources, output) in [("main", "classes"), ("test", "test-classes")] {
            fs::create_dir_all(self.path(output)).unwrap();
            let (java, others): (Vec<_>, Vec<_>) =
                files_in(&self.path(sources)).into_iter().partition(|file| file.extension().unwrap() == "java");
            for resource in others {
                self.write(
                    Path::new(output).join(resource.strip_prefix(self.path(sources)).unwrap()),
                    fs::read(resource).unwrap(),
                );
            }
            if !java.is_empty() {
                let flags = [debug_flag, "-proc:none", "-encoding", "UTF-8", "-cp"];
                succeed(tools::javac().args(flags).arg(self.class_path()).arg("-d").arg(self.path(output)).args(java));
            }
        }
    }

    /// Adds flags to every command.
    pub fn with(mut self, flags: &[&str]) -> Self {
        self.flags.extend(flags.iter().map(ToString::to_string));
        self
    }

    /// The binary, in the fixture's folder, with a temporary directory of its own.
    pub fn bare_command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mutabyte"));
        fs::create_dir_all(self.path("tmp")).unwrap();
        command
            .current_dir(self.home.path())
            .env("TMPDIR", self.path("tmp"))
            .env("JAVA_HOME", tools::java_home())
            .env("LC_ALL", "C.UTF-8");
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.bare_command();
        command.args(arguments).args([
            "--classes=classes",
            "--test-classes=test-classes",
            "--sources=main",
            "--working-dir=work",
        ]);
        command.arg("--classpath").arg(join_paths(&self.libraries)).args(&self.flags);
        command
    }

    pub fn output(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    pub fn run(&self, flags: &[&str]) -> Outcome {
        succeed(self.command(&["run"]).args(flags));
        self.saved_outcome()
    }

    pub fn saved_outcome(&self) -> Outcome {
        self.read_outcome("mutabyte-report/mutabyte.json")
    }

    pub fn read_outcome(&self, relative: impl AsRef<Path>) -> Outcome {
        serde_json::from_slice(&fs::read(self.path(relative)).unwrap()).unwrap()
    }

    pub fn check(&self) -> Outcome {
        self.check_running_with(&[])
    }

    /// The verdicts must be those in the sources, however the work is shared out and ordered, and from the cache too.
    /// In a full audit, fresh JVMs must confirm every one.
    pub fn check_running_with(&self, flags: &[&str]) -> Outcome {
        let outcome = self.run(&[flags, &["--jobs=1"]].concat());
        expectations::assert_met(self, &outcome);
        {
            let _load = tools::load_the_machine();
            expectations::assert_met(
                self,
                &self.run(&[flags, &["--jobs=2", "--reverse-order", "--no-cache"]].concat()),
            );
        }
        expectations::assert_met(self, &self.run(flags));
        if tools::audits_fully() {
            self.audit(outcome.score.out_of);
        }
        assert_eq!(fs::read_dir(self.path("tmp")).unwrap().count(), 0, "temporary files are left");
        outcome
    }

    /// Fresh JVMs must confirm this many of the last run's verdicts.
    pub fn audit(&self, count: usize) {
        let audit = succeed(&mut self.command(&["verify", &format!("--sample={count}")]));
        assert!(audit.ends_with(&format!("Fresh JVMs confirm {count} of {count} verdicts.\n")), "{audit}");
    }

    /// The processes whose working directory lies in this fixture.
    pub fn processes(&self) -> Vec<PathBuf> {
        let processes = fs::read_dir("/proc").unwrap().map(|entry| entry.unwrap().path());
        processes
            .filter(|process| fs::read_link(process.join("cwd")).is_ok_and(|cwd| cwd.starts_with(self.home.path())))
            .collect()
    }
}
