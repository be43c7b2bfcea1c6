//! Digests of what a shard's verdicts depend on. They go by content, since each shard may have its own machine,
//! checkout and build.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;
use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use blake3::Hasher;
use flate2::CrcWriter;
use rayon::prelude::*;
use regex::Regex;
use walkdir::WalkDir;
use zip::ZipArchive;

use crate::project::{Build, Project};

/// Build tools write the time and the machine into these.
const STAMPED: [&str; 4] =
    ["META-INF/MANIFEST.MF", "META-INF/maven/", "META-INF/build-info.properties", "git.properties"];

/// From its start to the next separator of a list.
static ABSOLUTE_PATH: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(^|[=:;,@])([A-Za-z]:)?[/\\][^=:;,]*").expect("the pattern is valid"));

#[derive(Default)]
pub struct Inputs {
    kinds: BTreeMap<&'static str, Hasher>,
    roots: HashMap<PathBuf, blake3::Hash>,
}

impl Inputs {
    /// `kind` is what `merge` calls it where two shards differ.
    pub fn add(&mut self, kind: &'static str, value: &impl Debug) {
        self.kinds.entry(kind).or_default().update(format!("{value:?}\n").as_bytes());
    }

    pub fn add_project(&mut self, project: &Project, build: &Build, java_release: u32) {
        let is_own = |root: &PathBuf| project.classes.contains(root) || project.test_classes.contains(root);
        let is_module = |root: &PathBuf| build.projects.iter().any(|other| other.classes.contains(root));
        let libraries: Vec<PathBuf> =
            project.class_path.iter().filter(|root| !is_own(root) && !is_module(root)).cloned().collect();
        let reports = build.report_dir.canonicalize().ok();
        for (kind, roots) in [
            ("classes or resources", &project.classes),
            ("tests or test resources", &project.test_classes),
            ("libraries", &libraries),
        ] {
            let new = roots.par_iter().filter(|root| !self.roots.contains_key(*root));
            let digests: Vec<_> = new.map(|root| (root.clone(), digest(root, reports.as_deref()))).collect();
            self.roots.extend(digests);
            self.add(kind, &roots.iter().map(|root| self.roots[root]).collect::<Vec<_>>());
        }
        self.add("Java releases", &java_release);
        let mut filter = project.test_filter.clone();
        filter.suite_files = filter.suite_files.iter().map(|file| without_paths(file)).collect();
        self.add("test filters", &(&project.target_tests, &project.exclude_tests, filter));
        let flags: Vec<String> = project.jvm_args.iter().map(|flag| without_paths(flag)).collect();
        let variables: Vec<_> =
            project.environment.iter().map(|(name, value)| (name, value.as_deref().map(without_paths))).collect();
        self.add("JVM flags or variables", &(flags, variables, project.forks_per_class));
    }

    pub fn finish(self) -> BTreeMap<String, String> {
        self.kinds.into_iter().map(|(kind, hasher)| (kind.into(), hasher.finalize().to_hex()[..16].into())).collect()
    }
}

fn without_paths(text: &str) -> String {
    ABSOLUTE_PATH.replace_all(text, "$1").into_owned()
}

/// Of the names and checksums of its files, which a jar has at hand. What the JVM could not read is empty.
fn digest(root: &Path, reports: Option<&Path>) -> blake3::Hash {
    let mut files = if root.is_dir() { files_below(root, reports) } else { files_in_jar(root).unwrap_or_default() };
    files.retain(|(name, _)| !name.ends_with('/') && !STAMPED.iter().any(|stamped| name.starts_with(stamped)));
    files.sort_unstable();
    blake3::hash(format!("{files:?}").as_bytes())
}

fn files_below(root: &Path, reports: Option<&Path>) -> Vec<(String, u32)> {
    let root = &root.canonicalize().unwrap_or_else(|_| root.to_owned());
    // A class path may name a whole checkout.
    let entries = (WalkDir::new(root).follow_links(true).into_iter())
        .filter_entry(|entry| Some(entry.path()) != reports && entry.file_name() != ".git");
    let files: Vec<_> = entries.flatten().filter(|entry| entry.file_type().is_file()).collect();
    let checksum = |file: &walkdir::DirEntry| {
        let mut sink = CrcWriter::new(io::sink());
        io::copy(&mut File::open(file.path()).ok()?, &mut sink).ok()?;
        let name = file.path().strip_prefix(root).ok()?.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        Some((name, sink.crc().sum()))
    };
    files.par_iter().filter_map(checksum).collect()
}

fn files_in_jar(path: &Path) -> anyhow::Result<Vec<(String, u32)>> {
    let mut jar = ZipArchive::new(BufReader::new(File::open(path)?))?;
    let entries = 0..jar.len();
    let checksum = |index| {
        let entry = jar.by_index_raw(index)?;
        Ok((String::from_utf8_lossy(entry.name_raw()).into_owned(), entry.crc32()))
    };
    entries.map(checksum).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_are_compared_without_their_absolute_paths() {
        for (flag, expected) in [
            ("-javaagent:/home/a b/x.jar=out=/tmp/1,all=true", "-javaagent:=out=,all=true"),
            (r"-Dbase=C:\work\7", "-Dbase="),
            ("-Duser.timezone=Asia/Tokyo", "-Duser.timezone=Asia/Tokyo"),
            ("--add-opens=java.base/java.lang=ALL-UNNAMED", "--add-opens=java.base/java.lang=ALL-UNNAMED"),
        ] {
            assert_eq!(without_paths(flag), expected);
        }
    }
}
