//! Reads class files out of directories and jars.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context, Result, ensure};
use percent_encoding::percent_decode_str;
use rayon::prelude::*;
use walkdir::WalkDir;
use zip::ZipArchive;

use super::Project;
use crate::exit::bad_input;
use crate::os;

const MAX_CLASS_BYTES: u64 = 64 << 20;
const MAX_ROOT_BYTES: u64 = 4 << 30;

#[derive(Default)]
pub struct StoredClass {
    /// The file, or the jar and entry, for messages.
    pub origin: String,
    /// Its path below the root, without `.class`.
    pub name: String,
    pub bytes: Vec<u8>,
    pub is_main: bool,
    pub is_test: bool,
    /// As [`Project::module`].
    pub module: String,
}

/// The tests of `tester` and the classes of `owners`, as a JVM of release `java_release` would see them.
pub fn load_classes(tester: &Project, owners: &[&Project], java_release: u32) -> Result<Vec<StoredClass>> {
    let tests = tester.test_classes.iter().map(|root| (root, tester));
    let main = owners.iter().flat_map(|&owner| owner.classes.iter().map(move |root| (root, owner)));
    let mut classes = BTreeMap::new();
    for (root, owner) in tests.chain(main) {
        let found = if root.is_dir() { read_directory(root) } else { read_jar(root, java_release) };
        let found = found.map_err(|error| {
            bad_input!(
                "cannot read {}: {error:#}. Give a directory of class files or a jar, and rebuild it if it is damaged.",
                root.display()
            )
        })?;
        for mut class in found {
            class.is_main = owner.classes.contains(root);
            class.is_test = tester.test_classes.contains(root);
            class.module.clone_from(&owner.module);
            // As on a class path, the first class of a name hides the others.
            classes.entry(class.name.clone()).or_insert(class);
        }
    }
    Ok(classes.into_values().collect())
}

/// The internal names of the classes below a directory.
pub fn class_names(root: &Path) -> impl Iterator<Item = String> {
    let files = WalkDir::new(root).follow_links(true).into_iter().filter_map(Result::ok);
    files.filter_map(move |file| Some(class_name(&relative_name(root, file.path())?)?.to_owned()))
}

fn relative_name(root: &Path, path: &Path) -> Option<String> {
    Some(path.strip_prefix(root).ok()?.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
}

/// Whether a class path entry has this file, or a jar that its manifest adds to the class path has.
pub fn holds_file(root: &Path, name: &str) -> bool {
    let (mut pending, mut seen) = (vec![root.to_owned()], HashSet::new());
    let mut in_jar = |path: &Path, pending: &mut Vec<PathBuf>| -> Result<bool> {
        ensure!(seen.insert(path.canonicalize()?), "seen before");
        let map = os::map_file(&File::open(path)?)?;
        let mut jar = ZipArchive::new(Cursor::new(&map[..]))?;
        for url in manifest_value(&mut jar, "Class-Path").unwrap_or_default().split_whitespace() {
            pending.push(
                path.with_file_name("").join(&*percent_decode_str(url.trim_start_matches("file:")).decode_utf8_lossy()),
            );
        }
        Ok(jar.index_for_name(name).is_some())
    };
    while let Some(entry) = pending.pop() {
        if entry.join(name).exists() || in_jar(&entry, &mut pending).unwrap_or(false) {
            return true;
        }
    }
    false
}

/// A file of a directory or a jar. In a jar, one for a later Java release will do.
pub fn read_file(root: &Path, name: &str) -> Option<Vec<u8>> {
    if root.is_dir() {
        return std::fs::read(root.join(name)).ok();
    }
    let map = os::map_file(&File::open(root).ok()?).ok()?;
    let mut jar = ZipArchive::new(Cursor::new(&map[..])).ok()?;
    let is_versioned = |entry: &str| {
        entry
            .strip_prefix("META-INF/versions/")
            .and_then(|rest| rest.split_once('/'))
            .is_some_and(|(_, file)| file == name)
    };
    let versioned = || jar.file_names().position(|entry| entry.is_ok_and(|entry| is_versioned(&entry)));
    let index = jar.index_for_name(name).or_else(versioned)?;
    let mut bytes = Vec::new();
    jar.by_index(index).ok()?.take(MAX_CLASS_BYTES).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

fn class_name(path: &str) -> Option<&str> {
    // macOS leaves `._Name.class` beside the real file on foreign file systems.
    let hidden = path.rsplit('/').next()?.starts_with('.');
    path.strip_suffix(".class").filter(|_| !hidden && !path.starts_with("META-INF/"))
}

fn read_class(source: impl Read, origin: String, name: &str, total: &AtomicU64) -> Result<StoredClass> {
    let mut bytes = Vec::new();
    let length = source.take(MAX_CLASS_BYTES + 1).read_to_end(&mut bytes).with_context(|| origin.clone())? as u64;
    ensure!(length <= MAX_CLASS_BYTES, "{name}.class is over the limit of {} MB for a class", MAX_CLASS_BYTES >> 20);
    ensure!(
        total.fetch_add(length, Ordering::Relaxed) <= MAX_ROOT_BYTES,
        "its classes are over the limit of {} GB",
        MAX_ROOT_BYTES >> 30
    );
    Ok(StoredClass { origin, name: name.to_owned(), bytes, ..StoredClass::default() })
}

fn read_directory(root: &Path) -> Result<Vec<StoredClass>> {
    let files: Vec<PathBuf> =
        WalkDir::new(root).follow_links(true).into_iter().map(|entry| Ok(entry?.into_path())).collect::<Result<_>>()?;
    let total = AtomicU64::new(0);
    let read = |path: &PathBuf| {
        let relative = relative_name(root, path)?;
        let name = class_name(&relative)?;
        let origin = path.display().to_string();
        Some(File::open(path).context(origin.clone()).and_then(|file| read_class(file, origin, name, &total)))
    };
    files.par_iter().filter_map(read).collect()
}

fn read_jar(path: &Path, java_release: u32) -> Result<Vec<StoredClass>> {
    let map = os::map_file(&File::open(path)?)?;
    let mut jar = ZipArchive::new(Cursor::new(&map[..]))?;
    let multi_release = java_release >= 9
        && manifest_value(&mut jar, "Multi-Release").is_some_and(|value| value.eq_ignore_ascii_case("true"));
    let mut newest: BTreeMap<String, (u32, usize)> = BTreeMap::new();
    for (index, entry) in jar.file_names().enumerate() {
        let entry = entry?;
        let versioned =
            entry.strip_prefix("META-INF/versions/").and_then(|rest| rest.split_once('/')).filter(|_| multi_release);
        let (release, file) =
            versioned.map_or((0, &*entry), |(release, file)| (release.parse().unwrap_or(u32::MAX), file));
        if let Some(name) = class_name(file).filter(|_| release <= java_release) {
            let chosen = newest.entry(name.to_owned()).or_default();
            *chosen = (release, index).max(*chosen);
        }
    }
    let total = AtomicU64::new(0);
    newest
        .par_iter()
        .map_init(
            || jar.clone(),
            |jar, (name, &(_, index))| {
                read_class(jar.by_index(index)?, format!("{name}.class in {}", path.display()), name, &total)
            },
        )
        .collect()
}

fn manifest_value(jar: &mut ZipArchive<Cursor<&[u8]>>, name: &str) -> Option<String> {
    let mut manifest = Vec::new();
    jar.by_name("META-INF/MANIFEST.MF").ok()?.take(MAX_CLASS_BYTES).read_to_end(&mut manifest).ok()?;
    manifest_attribute(&manifest, name)
}

pub fn manifest_attribute(manifest: &[u8], name: &str) -> Option<String> {
    let unfolded = String::from_utf8_lossy(manifest).replace("\r\n", "\n").replace("\n ", "");
    let mut attributes = unfolded.lines().filter_map(|line| line.split_once(": "));
    attributes.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim().to_owned())
}

/// Makes entries absolute, and expands `folder/*` to the jars in it as the `java` launcher does.
pub fn expand_class_path(entries: impl IntoIterator<Item = PathBuf>) -> Result<Vec<PathBuf>> {
    let mut expanded = Vec::new();
    for entry in entries.into_iter().filter(|entry| !entry.as_os_str().is_empty()) {
        let entry = std::path::absolute(entry)?;
        let Some(folder) = entry.parent().filter(|_| entry.ends_with("*")) else {
            expanded.push(entry);
            continue;
        };
        for file in WalkDir::new(folder).min_depth(1).max_depth(1).sort_by_file_name() {
            let file = file
                .map_err(|error| {
                    bad_input!("cannot list the jars in {}: {error}. Check the class path.", folder.display())
                })?
                .into_path();
            expanded.extend(
                Some(file)
                    .filter(|file| file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jar"))),
            );
        }
    }
    Ok(expanded)
}
