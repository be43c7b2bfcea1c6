//! Finds the JVM that the tests are to run on.

use std::env::{self, consts};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::exit::bad_input;
use crate::os;

const OLDEST_RELEASE: u32 = 8;

pub struct JavaHome {
    pub home: PathBuf,
    pub library: PathBuf,
    /// The feature release: 8, 17, 25.
    pub release: u32,
}

impl JavaHome {
    pub fn locate(chosen: Option<&Path>) -> Result<Self> {
        let from_variable =
            || Some((PathBuf::from(env::var_os("JAVA_HOME").filter(|home| !home.is_empty())?), "JAVA_HOME"));
        let from_path = || {
            Some((
                dunce::canonicalize(which::which("java").ok()?).ok()?.parent()?.parent()?.to_owned(),
                "the `java` on PATH",
            ))
        };
        let found = chosen.map(|home| (home.to_owned(), "--java-home")).or_else(from_variable).or_else(from_path);
        let (home, source) = found.ok_or_else(|| {
            bad_input!(
                "found no JVM. Install a JDK, and give its folder as --java-home or JAVA_HOME, or put `java` on PATH."
            )
        })?;
        let cure = "Give the folder of a JDK, the one that holds bin/java, as --java-home.";

        let file = format!("server/{}jvm{}", consts::DLL_PREFIX, consts::DLL_SUFFIX);
        let library =
            os::JVM_FOLDERS.iter().map(|folder| home.join(folder).join(&file)).find(|library| library.is_file());
        let library = std::path::absolute(
            library.ok_or_else(|| bad_input!("{} (from {source}) holds no JVM. {cure}", home.display()))?,
        )?;
        if os::architecture(&library)
            .zip(os::architecture(&env::current_exe()?))
            .is_some_and(|(theirs, ours)| theirs != ours)
        {
            return Err(bad_input!(
                "the JVM in {} (from {source}) is for another architecture than this program's, {}. Give a JDK for {1} as --java-home.",
                home.display(),
                consts::ARCH
            ));
        }
        // Some builds lack the `release` file, and have to be asked.
        let release = library
            .ancestors()
            .take(6)
            .find_map(|folder| parse_release(&fs::read_to_string(folder.join("release")).ok()?, "JAVA_VERSION=\""))
            .or_else(|| library.ancestors().take(6).find_map(ask_release))
            .ok_or_else(|| bad_input!("{} (from {source}) does not tell its version. {cure}", home.display()))?;
        if release < OLDEST_RELEASE {
            return Err(bad_input!(
                "{} (from {source}) is Java {release}, and the oldest that works is {OLDEST_RELEASE}. {cure}",
                home.display()
            ));
        }
        Ok(Self { home: dunce::canonicalize(home)?, library, release })
    }
}

fn ask_release(home: &Path) -> Option<u32> {
    let answer = Command::new(home.join("bin/java")).arg("-version").output().ok()?;
    parse_release(&String::from_utf8_lossy(&answer.stderr), " version \"")
}

fn parse_release(text: &str, label: &str) -> Option<u32> {
    let (_, version) = text.split_once(label)?;
    version
        .strip_prefix("1.")
        .unwrap_or(version)
        .split(|character: char| !character.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}
