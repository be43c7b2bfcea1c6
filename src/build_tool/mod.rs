//! Maven and Gradle. A describer inside the tool states facts, whether a plugin or this module has
//! loaded it, and all that follows from them is decided here.

mod assemble;
mod description;
mod freshness;
mod gradle;
mod invoke;
mod java_modules;
mod patterns;
mod surefire;
mod surefire_tests;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fmt, fs};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::exit::bad_input;
use crate::os;
pub use assemble::Assembled;
use description::Module;
pub use description::Setting;
pub use surefire::split_arg_line;

/// Apart from the reports, which people publish.
const SAVED: &str = "mutabyte-build.json";

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, clap::ValueEnum)]
pub enum Tool {
    Maven,
    Gradle,
}

pub struct Request<'a> {
    pub tool: Tool,
    pub root: &'a Path,
    pub arguments: &'a [String],
    pub test_tasks: &'a [String],
    /// Where the user has Mutabyte write.
    pub own_folders: &'a [PathBuf],
    pub may_reuse: bool,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    stamp: String,
    descriptions: Vec<String>,
}

impl fmt::Display for Tool {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, formatter)
    }
}

impl Tool {
    fn all_in(directory: &Path) -> Vec<Self> {
        let files = |tool| match tool {
            Self::Maven => &["pom.xml"][..],
            Self::Gradle => &["settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts"],
        };
        [Self::Maven, Self::Gradle]
            .into_iter()
            .filter(|&tool| files(tool).iter().any(|file| directory.join(file).is_file()))
            .collect()
    }

    /// Of two, the one with a wrapper, or else Maven.
    pub fn find(directory: &Path) -> Option<Self> {
        Self::all_in(directory).into_iter().min_by_key(|tool| tool.wrapper(directory).is_none())
    }

    /// Looks above the directory only as far as builds of this tool go.
    fn wrapper(self, directory: &Path) -> Option<PathBuf> {
        let name = os::script_name(if self == Self::Maven { "mvnw" } else { "gradlew" });
        let builds = directory.ancestors().filter(|folder| Self::all_in(folder).contains(&self));
        builds.flat_map(|folder| name.iter().map(|name| folder.join(name))).find(|wrapper| wrapper.is_file())
    }

    fn executable(self) -> &'static str {
        if self == Self::Maven { "mvn" } else { "gradle" }
    }

    fn usual_output(self) -> &'static str {
        if self == Self::Maven { "target" } else { "build" }
    }

    fn report_folder(self) -> &'static str {
        if self == Self::Maven { "mutabyte" } else { "reports/mutabyte" }
    }

    /// Where a run puts its reports, as far as that can be told without starting the tool.
    pub fn report_dir(self, root: &Path) -> PathBuf {
        self.earlier_output(root).join(self.report_folder())
    }

    /// A build may have moved its output folder, which then holds what an earlier run has saved.
    fn earlier_output(self, root: &Path) -> PathBuf {
        let usual = root.join(self.usual_output());
        let others = fs::read_dir(root).into_iter().flatten().flatten().map(|entry| entry.path());
        [usual.clone()].into_iter().chain(others).find(|folder| folder.join(SAVED).is_file()).unwrap_or(usual)
    }
}

/// Starts the build tool, unless nothing has changed since it last ran. `on_start` hears of that.
pub fn ask(request: &Request, on_start: impl Fn()) -> Result<Assembled> {
    let saved = || {
        let file = fs::read(request.tool.earlier_output(request.root).join(SAVED)).ok()?;
        let saved: Saved = serde_json::from_slice(&file).ok()?;
        parse(&saved.descriptions).ok().filter(|modules| freshness::stamp(request, modules).hash == saved.stamp)
    };
    let modules = if let Some(modules) = request.may_reuse.then(saved).flatten() {
        modules
    } else {
        on_start();
        let start = SystemTime::now();
        let descriptions = invoke::describe(request)?;
        let modules = parse(&descriptions)?;
        let stamp = freshness::stamp(request, &modules);
        // What was edited while the tool ran may not have been compiled.
        let stamp = if stamp.last_edit < start { stamp.hash } else { String::new() };
        let file = assemble::output_directory(request.root, &modules, request.tool).join(SAVED);
        // Without it, the next run only takes longer.
        let _ = save(&file, &Saved { stamp, descriptions });
        modules
    };
    assemble::assemble(request.root, &modules, request.test_tasks)
}

/// For the plugins, which have had the project compiled and described already.
pub fn read(root: &Path, files: &[PathBuf], test_tasks: &[String]) -> Result<Assembled> {
    let read = |file: &PathBuf| {
        fs::read_to_string(file)
            .map_err(|error| bad_input!("cannot read {}: {error}. Run the build again.", file.display()))
    };
    assemble::assemble(root, &parse(&files.iter().map(read).collect::<Result<Vec<_>>>()?)?, test_tasks)
}

fn parse(descriptions: &[String]) -> Result<Vec<Module>> {
    let unreadable = |error| {
        bad_input!(
            "cannot read the build's description: {error}. Use a plugin of this binary's version, {}.",
            env!("CARGO_PKG_VERSION")
        )
    };
    descriptions.iter().map(|text| serde_json::from_str(text).map_err(unreadable)).collect()
}

/// Only its owner can read it: the tests' properties may hold passwords.
fn save(file: &Path, saved: &Saved) -> Result<()> {
    let folder = file.with_file_name("");
    fs::create_dir_all(&folder)?;
    let mut temporary = tempfile::NamedTempFile::new_in(folder)?;
    temporary.write_all(&serde_json::to_vec(saved)?)?;
    temporary.persist(file)?;
    Ok(())
}

/// The JDK of a `java` executable, which may be a link or a name on PATH.
pub fn java_home_of(java: &Path) -> Option<PathBuf> {
    let found = which::which(java).ok().and_then(|java| dunce::canonicalize(java).ok());
    Some(found.as_deref().unwrap_or(java).parent()?.parent()?.to_owned())
}
